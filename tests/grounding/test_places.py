"""Whatever a description says beside the name must pick the element out, or at least not contradict it."""

import pytest

from pcagent.core.geometry import Size
from pcagent.grounding.choice import choose
from pcagent.grounding.description import Description
from tests.support.samples import element

ICON = (30, 30)
TOOLBAR, MENU = [("tool bar", "Standard")], [("menu", "Edit"), ("menu bar", "")]
PAGE = [("document web", "Shop")]
SHARE = [("dialog", ""), *PAGE]
SHEET = [["Item", "Stock"], ["Lamp", "12"], ["Desk", "7"]]

OFFICE = {
    "edit": element("menu", "Edit", (0, 0), [("menu bar", "")]),
    "data": element("menu", "Data", (60, 0), [("menu bar", "")]),
    "help": element("menu", "Help", (120, 0), [("menu bar", "")]),
    "copy": element("menu item", "Copy", (0, 100), MENU, shortcut="Ctrl+C"),
    "paste": element("menu item", "Paste", (0, 120), MENU, shortcut="Ctrl+V", selected=True),
    "wrap": element("check menu item", "Wrap", (0, 140), MENU, checked=True),
    "grid": element("toggle button", "Grid", (200, 30), TOOLBAR, ICON),
    "table": element("button", "Table", (230, 30), TOOLBAR, ICON),
    "chart": element("button", "Chart", (260, 30), TOOLBAR, ICON),
    "increase": element("button", "Increase", (290, 30), TOOLBAR, ICON),
    "font": element("text", "", (400, 30), TOOLBAR, label="Font Name", text="Carlito", editable=True),
    "size": element("check box", "Size", (800, 200), [("panel", "Protect")], checked=True),
    "position": element("check box", "Position", (800, 230), [("panel", "Protect")]),
    "ratio": element("check box", "Keep ratio", (800, 300), [("panel", "Scale")]),
    "slide 1": element("list item", "Slide 1", (100, 400), text="Costs"),
    "slide 2": element("list item", "Slide 2", (100, 500), text="Risks", selected=True),
    **{
        f"{letter}{row + 1}": element(
            "table cell", f"{letter}{row + 1}", (300 + 60 * column, 200 + 20 * row), text=text, editable=True
        )
        for row, texts in enumerate(SHEET)
        for column, (letter, text) in enumerate(zip("AB", texts, strict=True))
    },
}
WEB = {
    "new tab": element("button", "New Tab", (200, 0), size=ICON),
    "page": element("document web", "Shop", (0, 50), size=(1000, 750)),
    "help": element("link", "Help", (900, 60), PAGE),
    "fare": element("heading", "Your fare", (600, 100), PAGE, (300, 20)),
    "apply": element("button", "Apply", (600, 140), PAGE),
    "date": element("entry", "Date", (50, 140), [("panel", "Outbound"), *PAGE], text="14 June", editable=True),
    "return date": element("entry", "Date", (50, 200), [("panel", "Return"), *PAGE], editable=True),
    "clear": element("button", "Clear form", (50, 700), PAGE),
    "find": element("button", "Find sailings", (120, 700), PAGE),
    "title": element("static", "Share this trip", (600, 400), SHARE),
    "close": element("button", "Close", (800, 400), SHARE, ICON),
    **{name: element("static", name, (600, top), SHARE) for name, top in (("Ann", 450), ("Bob", 500), ("Eve", 550))},
    **{f"remove {n}": element("button", "Remove", (800, 395 + 50 * n), SHARE, ICON) for n in (1, 2, 3)},
}


def chosen(text, screen):
    result = choose(Description(text), list(screen.values()), Size(1000, 800))
    return next((key for key, candidate in screen.items() if candidate is result), None) or result.verdict


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the menu between Edit and Help", "data"),
        ("the leftmost menu in the menu bar", "edit"),
        ("the item with the shortcut Ctrl+C", "copy"),
        ("the highlighted item in the open menu", "paste"),
        ("the checked item in the open menu", "wrap"),
        ("the ticked checkbox in the Protect group", "size"),
        ('the box next to "Keep ratio"', "ratio"),
        ("the checkbox that locks the size", "size"),
        ("the grid icon for inserting a table", "table"),
        ('the field in the toolbar that currently reads "Carlito"', "font"),
        ("the highlighted slide", "slide 2"),
        ('the thumbnail of the "Costs" slide', "slide 1"),
        ("the Stock cell in the row of Desk", "B3"),
        ('the cell directly below "Lamp"', "A3"),
        ("the item with the shortcut Ctrl+Q", "absent"),
        ("Paste with the shortcut Ctrl+Shift+V", "absent"),
        ('the unchecked "Size" checkbox', "absent"),
        ("the Position checkbox under Scale", "absent"),
        ("the Grid checkbox under Scale", "absent"),
        ("the font name box showing Arial", "absent"),
        ("the button that exports the chart", "absent"),
        ("the word that opens data", "absent"),
        ("the chart on the slide", "absent"),
        ("the Chart button in the status bar", "absent"),
        ("the Format Table button", "absent"),
        ("the plus at the end of the zoom slider", "absent"),
        ('"Data" in the context menu', "absent"),
        ("the Stock cell in the row of Chair", "absent"),
    ],
)
def test_in_an_office_program(text, expected):
    assert chosen(text, OFFICE) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the link in the page", "help"),
        ("the field in the page", "ambiguous"),
        ("the return date field", "return date"),
        ('the button to the left of "Find sailings"', "clear"),
        ('the button in the "Your fare" card', "apply"),
        ("the X that removes Bob from the list", "remove 2"),
        ("the second Remove button from the bottom", "remove 2"),
        ("the third Remove button from the bottom", "remove 1"),
        ("the X in the Share dialog at the top", "close"),
        ("the Close button in the Delete dialog", "absent"),
        ("the close button of the cookie banner", "absent"),
        ('the Date field in the "Your fare" card', "absent"),
        ('the Date field showing "20 June"', "absent"),
        ("the Help link in the footer", "absent"),
        ("the plus button next to Infants", "absent"),
        ("the plus icon on the page", "absent"),
    ],
)
def test_on_a_web_page(text, expected):
    assert chosen(text, WEB) == expected


def test_a_whole_name_comes_before_a_shorter_one_that_its_row_completes():
    screen = {
        "groups": element("link", "Groups", (40, 280), PAGE),
        "add": element("link", "Add", (250, 280), PAGE, tip="Groups"),
        "add group": element("link", "ADD GROUP", (800, 200), PAGE, (110, 26)),
    }
    assert chosen("the Add group link", screen) == "add group"
