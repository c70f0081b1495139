"""Locators and read-back, on made-up elements."""

import pytest

from pcagent.core.geometry import Box
from pcagent.core.locator import Locator
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.core.steps import MASK
from pcagent.grounding.locating import choice_of, find_all
from pcagent.workflow.values import holds, is_placeholder, shows_option
from tests.support.samples import element


def locator(**keys):
    return Locator.model_validate(keys)


@pytest.mark.parametrize(
    ("name", "found"),
    [("Yes", ["Yes"]), ("OK", ["ok"]), ("Alice Grey", []), ("Alice", []), ("Inbox ({#})", ["Inbox (3)"])],
)
def test_a_name_matches_whole_and_in_its_own_case_first(name, found):
    names = "yes", "Yes", "ok", "Alice Gray", "Inbox (3)"
    elements = [element("button", each, at=(0, 30 * row)) for row, each in enumerate(names)]
    assert [each.name for each in find_all(locator(name=name), elements)] == found


def test_a_card_with_no_button_does_not_borrow_its_neighbours():
    ann, bob = element("static", "Ann", path=(0, 0, 0)), element("static", "Bob", (10, 40), path=(0, 1, 0))
    button = element("button", "Approve", (90, 40), path=(0, 1, 1))
    found = [
        find_all(locator(name="Approve", **{"in": {"role": "group", "has": name, "up": 1}}), [ann, bob, button])
        for name in ("Ann", "Bob")
    ]
    assert found == [[], [button]]


def test_where_no_rows_are_reported_a_row_is_a_line_and_may_have_a_name_in_two_cells():
    lines = ("Ann", "Lee", "7"), ("Ann", "Leeds", "8")
    cells = [
        element("table cell", text, (70 * x, 30 * y)) for y, line in enumerate(lines) for x, text in enumerate(line)
    ]
    [found] = find_all(locator(name="{#}", **{"in": {"role": "row", "has": "Ann Lee"}}), cells)
    assert found.name == "7"


def test_an_ordinal_counts_only_among_as_many_as_it_names():
    icons = [element("image", at=(70 * n, 0)) for n in range(3)]
    assert [find_all(locator(role="image", nth=2, of=count), icons) for count in (3, 4)] == [[icons[1]], []]


@pytest.mark.parametrize(
    ("held", "typed", "is_held"),
    [
        ("1,200.00", "1200", True),
        ("$12.50", "12.5", True),
        ("640 px", "640", True),
        ("(555) 010-9999", "5550109999", True),
        ("03/25/2024", "03252024", True),
        ("AB-12", "ab12", True),
        ("15", "1.5", False),
        ("7", "007", False),
        ("5", "-5", False),
        ("100", "250", False),
        ("ONeil", "O'Neil", False),
        ("Alice", "Al", False),
    ],
)
def test_a_field_may_format_its_text_and_not_change_it(held, typed, is_held):
    assert holds(held, typed) == is_held


def test_a_longer_option_does_not_pass_for_the_one_that_was_chosen():
    offered = ["Big Globex", "Globex"]
    assert [shows_option(choice, "Globex", offered) for choice in ("×Globex", "Big Globex")] == [True, False]


def test_a_list_whose_inner_text_is_masked_is_read_by_its_name():
    control = Element(Role.COMBO_BOX, "× Hooli", Box(0, 0, 260, 30))
    assert choice_of(control, [control, Element(Role.ENTRY, "Hooli", Box(1, 1, 259, 29), text=MASK)]) == "Hooli"


def test_placeholders_are_told_from_values():
    assert all(map(is_placeholder, ["Loading…", "Please wait", "Counting rooms...", "—", ""]))
    assert not any(map(is_placeholder, ["Reading", "Working capital", "0", "North gallery"]))
