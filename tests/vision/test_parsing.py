"""The parser, on real screenshots from the grounding benchmark and on drawn ones."""

import functools
import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pcagent.core.geometry import Box
from pcagent.core.locator import Locator
from pcagent.core.roles import Role
from pcagent.evaluation.scene import IN_CHECKOUT, BenchmarkScene
from pcagent.grounding.locating import find_all
from pcagent.vision import recognition
from pcagent.vision.parsing import screens
from pcagent.vision.parsing.screens import parse

NEAR_MISSES = ["Dana Reyes", "Dana Reyes-Lund", "INV-104", "INV-1040", "Bolt M1", "Bolt M11", "depot_north", "-12.5"]


@functools.cache
def frame(name):
    return BenchmarkScene.load(IN_CHECKOUT / "dev" / f"{name}.toml").frame()


def found(scene, **locator):
    return find_all(Locator.model_validate(locator), parse(frame(scene)).elements)


def one(scene, **locator):
    [element] = found(scene, **locator)
    return element


def listing(texts, size=13, ink="black", ground="white", font="DejaVuSans.ttf"):
    picture = Image.new("RGB", (30 * size, 2 * size * (len(texts) + 1)), ground)
    for row, text in enumerate(texts):
        ImageDraw.Draw(picture).text((20, size + 2 * size * row), text, ink, ImageFont.truetype(font, size))
    return picture


def test_fields_have_their_labels_and_values():
    assert [field.text for field in found("chromium-booking", role="dropdown", label="Port")] == [
        "North Quay",
        "Seal Island",
    ]
    filled, prompting = found("chromium-booking", role="field", label="Date")
    assert (filled.text, prompting.text, prompting.name) == ("14 June", "", "Choose a day")
    assert one("django-customer", role="field", label="Email").box.contains(Box(519, 312, 793, 341).centre)


def test_a_caret_is_not_read_as_a_letter():
    assert one("calc-find-replace", role="field", label="Find").text == "total"


def test_tick_boxes_and_radio_buttons_have_their_state():
    states = {e.name: (e.role, e.checked) for e in parse(frame("chromium-booking")).elements}
    assert [states[name] for name in ("One way", "Round trip", "Bring a bicycle", "Travelling with a pet")] == [
        (Role.RADIO_BUTTON, False),
        (Role.RADIO_BUTTON, True),
        (Role.CHECK_BOX, True),
        (Role.CHECK_BOX, False),
    ]


def test_a_dialog_holds_its_controls_and_covers_the_rest():
    inside = {"role": "dialog", "name": "Find and Replace"}
    assert one("calc-find-replace", role="button", name="Replace All", **{"in": inside}).enabled
    assert not one("calc-find-replace", role="button", name="Similarities...").enabled
    assert [e.covered for e in parse(frame("calc-find-replace")).elements if e.name == "Format"] == [True]


def test_an_open_menu_has_items_with_shortcuts_and_greyed_ones():
    item = one("writer-format-menu", name="Page Style...", **{"in": {"role": "menu", "name": "Format"}})
    assert (item.role, item.shortcut, item.enabled) == (Role.MENU_ITEM, "Shift+Alt+P", True)
    assert not one("writer-format-menu", role="menu item", name="Sections...").enabled
    assert [above.name for above in one("writer-format-menu", name="Small capitals").ancestors][:2] == [
        "Text",
        "Format",
    ]


def test_a_cell_is_found_by_its_row_and_column():
    def amount(company):
        row = {"role": "row", "has": {"name": company, "column": "Company"}}
        return [cell.name for cell in found("django-invoices", role="cell", column="Amount", **{"in": row})]

    assert [amount(name) for name in ("Cedar Foods", "Cedar Foods East", "Cedar")] == [["114.00"], ["131.00"], []]


def test_a_role_alone_matches_only_what_looks_like_it():
    assert not found("django-invoices", role="dialog")
    assert not found("django-invoices", role="field", name="Elm Tools")
    assert found("django-invoices", role="link", name="INV-105")


def test_a_spreadsheet_s_cells_have_addresses():
    cells = {cell.name: cell.text for cell in parse(frame("calc-sheet")).cells}
    assert (cells["A1"], cells["B7"], cells["H15"]) == ("Product", "Ghent", "")


@pytest.mark.parametrize(
    "style",
    [{}, {"size": 28}, {"ink": "#eee", "ground": "#222"}, {"font": "DejaVuSansMono.ttf", "size": 14}],
    ids=["plain", "doubled", "dark", "typewriter"],
)
def test_names_that_differ_little_are_read_whole(style):
    assert [element.name for element in parse(listing(NEAR_MISSES, **style)).elements] == NEAR_MISSES


def test_a_cell_of_two_lines_is_not_known_by_its_first():
    picture, font = Image.new("RGB", (420, 260), "white"), ImageFont.truetype("DejaVuSans.ttf", 13)
    rows = [("TITLE", "OWNER"), ("VPN drops", "anna"), ("Mail is late\nagain", "boris"), ("New chairs", "chloe")]
    for number, (title, owner) in enumerate([*rows, ("Fridge", "dmitri")]):
        ImageDraw.Draw(picture).text((20, 14 + 48 * number), title, "black", font)
        ImageDraw.Draw(picture).text((240, 14 + 48 * number), owner, "black", font)
    names = {element.name for element in parse(picture).elements}
    assert ("Mail is late again" in names, "Mail is late" in names) == (True, False)


def test_a_jpeg_is_parsed_too():
    frame("chromium-booking").crop((0, 100, 1280, 700)).save(file := io.BytesIO(), "JPEG", quality=80)
    fields = {(e.label, e.text) for e in parse(Image.open(file)).elements}
    assert {("Date", "14 June"), ("Time", "17:45")} <= fields


def test_a_window_on_a_wallpaper_is_parsed_and_the_wallpaper_s_text_read():
    noise = np.random.default_rng(0).integers(0, 255, (50, 80, 3), np.uint8)
    picture = Image.fromarray(noise).resize((640, 400), Image.Resampling.BICUBIC)
    picture.paste(listing(NEAR_MISSES[:3]), (200, 200))
    ImageDraw.Draw(picture).text((40, 40), "Recycle Bin", "white", font_size=20, stroke_width=1, stroke_fill="black")
    assert {"Recycle Bin", *NEAR_MISSES[:3]} <= {element.name for element in parse(picture).elements}


@pytest.mark.parametrize("size", [(1, 1), (5, 300), (300, 5), (64, 64)])
def test_a_tiny_or_blank_picture_has_nothing(size):
    assert not parse(Image.new("RGB", size, "grey")).elements


@pytest.fixture
def read(monkeypatch):
    """What the recogniser has been given since the test began, with nothing remembered from before."""
    lines, original = [], recognition._read
    recognition.forget()
    screens.forget()
    monkeypatch.setattr(recognition, "_read", lambda *line: lines.append(line) or original(*line))
    return lines


def test_only_new_lines_are_read_even_if_the_others_have_moved(read):
    parse(listing(NEAR_MISSES))
    read.clear()
    assert parse(listing(["Added on top", *NEAR_MISSES])).elements[0].name == "Added on top"
    assert len(read) == 1


def test_lines_that_cannot_be_the_sought_label_are_not_read(read):
    texts = ["Save", "This sentence is far too long to be that label", "And so is this one, by a long way"]
    assert parse(listing(texts), sought="Save").elements[0].name == "Save"
    assert len(read) == 1
