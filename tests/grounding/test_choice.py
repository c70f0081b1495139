import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcagent.core.geometry import Size
from pcagent.grounding.choice import choose
from pcagent.grounding.describe import describe
from pcagent.grounding.description import Description
from tests.support.samples import element

TOOLBAR, DIALOG = [("tool bar", "Standard")], [("dialog", "Export")]
SCREEN = {
    "toolbar save": element("button", "Save", (90, 40), TOOLBAR, size=(24, 24)),
    "dialog save": element("button", "Save", (900, 700), DIALOG),
    "don't save": element("button", "Don't Save", (800, 700), DIALOG),
    "copy image": element("menu item", "Copy image", (400, 300)),
    "copy address": element("menu item", "Copy image address", (400, 320)),
    "export": element("button", "Export", (150, 40), TOOLBAR),
    "first slide": element("button", "Start from First Slide", (210, 40), TOOLBAR),
    "format menu": element("menu", "Format", (200, 10)),
    "format list": element("combo box", "A4", (900, 100), label="Format:"),
    "format label": element("label", "Format:", (830, 100)),
    "search": element("entry", "Address and search bar", (300, 70), editable=True),
    "title": element("text box", "PresentationTitle", (300, 200), text="Click to add Title", editable=True),
    "body": element("text box", "PresentationOutliner", (300, 230), text="Click to add Text", editable=True),
    "paste": element("button", "Paste", (270, 40), TOOLBAR, enabled=False),
    "print": element("button", "Print", (330, 40), TOOLBAR, covered=True),
    "quoted": element("link", 'The "best" page', (300, 500)),
    **{f"slide {n}": element("list item", f"Slide {n}", (10, 100 * n)) for n in (1, 2, 3)},
    "width label": element("label", "Width", (600, 400)),
    "width": element("spin button", "", (670, 400), label="Width", editable=True),
    "height": element("spin button", "", (670, 430), label="Height", editable=True),
    "lyon": element("table cell", "Lyon", (300, 600)),
    "nice": element("table cell", "Nice", (300, 630)),
    "delete lyon": element("button", "Delete", (400, 600)),
    "delete nice": element("button", "Delete", (400, 630)),
    "orders": element("link", "我的订单", (500, 10)),
    "wrap": element("check box", "Gift wrap this order", (500, 500)),
    "sharp": element("link", "C#", (700, 540)),
    "menu": element("toggle button", "Menu", (960, 90), size=(24, 24)),
    "notes": element("icon", "", (100, 700), text="notes.txt"),
    "plus": element("button", "+", (300, 540)),
}


def chosen(text):
    result = choose(Description(text), list(SCREEN.values()), Size(1000, 800))
    return next((key for key, candidate in SCREEN.items() if candidate is result), None) or result.verdict


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the Save button in the dialog", "dialog save"),
        ('the "Save" icon on the Standard toolbar', "toolbar save"),
        ("the Save button at the bottom right", "dialog save"),
        ("the button labelled ‘Don’t Save’", "don't save"),
        ("Copy image", "copy image"),
        ("the Copy image address menu item", "copy address"),
        ("Start from First Slide", "first slide"),
        ("the Format menu", "format menu"),
        ("the Format dropdown", "format list"),
        ("the address bar", "search"),
        ("the title placeholder", "title"),
        ("the content placeholder", "body"),
        ('"Click to add Title"', "title"),
        ("the second Save button", "dialog save"),
        ("the third Save button", "absent"),
        ("the Save button", "dialog save"),
        ("the floppy disk icon", "toolbar save"),
        ("the third slide thumbnail", "slide 3"),
        ("the last slide in the left pane", "slide 3"),
        ("the thumbnail of slide 3 in the left pane", "slide 3"),
        ("the thumbnail for slide 4", "absent"),
        ('the "notes.txt" file', "notes"),
        ("the field next to Width", "width"),
        ("Delete in the row of Lyon", "delete lyon"),
        ('the "Delete" button in the Nice row', "delete nice"),
        ("the gift wrap checkbox", "wrap"),
        ("工具栏上的保存按钮", "toolbar save"),
        ("“Nice”那一行的“Delete”按钮", "delete nice"),
        ("第二张幻灯片的缩略图", "slide 2"),
        ("Width旁边的输入框", "width"),
        ("我的订单链接", "orders"),
        ('the "C++" link', "absent"),
        ("the C link", "absent"),
        ("the last item of the Format menu", "copy address"),
        ("the Delete button", "ambiguous"),
        ("the fourth slide thumbnail", "absent"),
        ("Delete in the row of Paris", "absent"),
        ("the Save button in the Print dialog", "absent"),
        ("the Export menu", "absent"),
        ("the button that sends the form", "absent"),
        ("the Paste button", "unusable"),
        ("the Print button", "unusable"),
        ("Export to PDF", "absent"),
        ('the "Save As" button', "absent"),
        ("Copy", "absent"),
        ("the Save checkbox", "absent"),
        ("the Undo button next to Export", "absent"),
    ],
)
def test_descriptions(text, expected):
    assert chosen(text) == expected


@pytest.mark.parametrize(
    "key", [key for key, e in SCREEN.items() if e.enabled and not e.covered and "delete" not in key]
)
def test_a_description_by_rule_leads_back_to_its_element(key):
    assert chosen(describe(SCREEN[key])) == key


def test_an_absent_target_comes_with_the_nearest_names():
    result = choose(Description('the "Copy link address" item'), list(SCREEN.values()), Size(1000, 800))
    assert 'nearest names: the menu item "Copy image address"' in result.reason


PIECES = [
    *'"“”()的>+',
    *[
        "the",
        "Save",
        "button",
        "in",
        "of",
        "row",
        "next",
        "to",
        "second",
        "last",
        "第三个",
        "按钮",
        "对话框",
        "旁边",
        "menu",
        "Lyon",
        "slide",
    ],
]


@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from(["", " "]))
def test_any_description_gets_a_usable_element_or_a_verdict(pieces, gap):
    answer = chosen(gap.join(pieces))
    assert answer in ("absent", "ambiguous", "unusable") or (SCREEN[answer].enabled and not SCREEN[answer].covered)
