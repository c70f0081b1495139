"""Lists, counts, amounts and conditions, as people write them in a cell."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcagent.workflow.conditions import by_value
from pcagent.workflow.schema import Condition
from pcagent.workflow.templates import BadValue, count_of, items_of
from pcagent.workflow.values import may_be_misread, number_of


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("Red, Dark blue,Green", ["Red", "Dark blue", "Green"]),
        ("Kay, Alan; Hopper, Grace;", ["Kay, Alan", "Hopper, Grace"]),
        ("one; two\r\nthree\r\n", ["one; two", "three"]),
        ('"Kay, Alan", Liskov', ["Kay, Alan", "Liskov"]),
        ('"a; b", c', ["a; b", "c"]),
        ("红、绿，蓝", ["红", "绿", "蓝"]),
        ("Salt and pepper", ["Salt and pepper"]),
        (" , ", []),
    ],
)
def test_a_list_is_parted_by_its_strongest_separator(text, items):
    assert items_of(text) == items


@given(st.lists(st.text("ab ,;\n").map(str.strip).filter(bool)), st.sampled_from([",", ", ", "; ", "\n"]))
def test_quoted_items_come_back_whatever_they_hold(items, separator):
    assert items_of(separator.join(f'"{item}"' for item in items)) == items


@pytest.mark.parametrize(("text", "count"), [("3", 3), (" 3.0 ", 3), ("", 0), ("10000", 10_000)])
def test_a_count_is_read_as_a_spreadsheet_saves_it(text, count):
    assert count_of(text) == count


@pytest.mark.parametrize("text", ["-1", "2.5", "1,000", "1.000", "three", "10001", "9" * 5000])
def test_anything_else_is_no_count(text):
    with pytest.raises(BadValue, match="not a count"):
        count_of(text)


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from(["{}", "{:,}", "${:,}", "{:,} kg"]))
def test_an_amount_is_its_number(number, form):
    assert number_of(form.format(number)) == number


@pytest.mark.parametrize("text", ["1.200", "1,2", "(40)", "40-", "3k", "", "2024-03-25"])
def test_an_amount_that_could_be_two_numbers_is_refused(text):
    with pytest.raises(BadValue, match="not plainly a number"):
        number_of(text)


def test_a_small_fraction_is_not_taken_for_thousands():
    assert number_of("0.125") == Decimal("0.125")


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("Yes", True),
        ("", False),
        ({"not": "0"}, True),
        ({"value": "Late", "is": "late"}, True),
        ({"value": "Late", "is": "lat"}, False),
        ({"value": "$1,000", "more_than": "999.5", "less_than": "1001"}, True),
        ({"value": "100", "more_than": "100"}, False),
        ({"not": {"visible": "Save"}}, None),
    ],
)
def test_a_condition_on_a_value_needs_no_screen(condition, holds):
    assert by_value(Condition.model_validate(condition)) is holds


@pytest.mark.parametrize(
    ("seen", "meant", "may_be"),
    [
        ("Zoe 0'Neil", "Zoë O'Neil", True),
        ("Street, Springfield", "742 Evergreen Street, Springfield", True),
        ("•••••", "hunter2", True),
        ("", "Ada", False),
        ("Zo O'Neil", "Zoë O'Neil", False),
        ("Ada Lovelac", "Ada Lovelace", False),
        ("Ada Lovelace", "Alan Kay", False),
        ("250 Main", "260 Main", False),
        ("1000", "10000", False),
    ],
)
def test_only_what_ocr_may_have_done_to_a_value_is_forgiven(seen, meant, may_be):
    assert may_be_misread(seen, meant, room=20) == may_be
