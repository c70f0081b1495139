"""Descriptions that share no word with their target: translations, near meanings and looks."""

import pytest
from PIL import Image, ImageDraw

from pcagent.core.geometry import Box, Size
from pcagent.grounding.choice import choose
from pcagent.grounding.description import Description
from pcagent.vision.icons import name_icon
from tests.support.samples import element

MENU, TOOLBAR, ICON = [("menu", "Playlist"), ("menu bar", "")], [("tool bar", "")], (30, 30)
PLAYER = {
    "rename": element("menu item", "Rename Song…", (0, 120), MENU, (160, 20)),
    "export": element("menu item", "Export Song…", (0, 140), MENU, (160, 20)),
    "zoom out": element("button", "Zoom out", (300, 30), TOOLBAR, ICON),
    "delete": element("button", "Delete", (330, 30), TOOLBAR, ICON),
    "volume": element("slider", "Volume", (400, 30), TOOLBAR),
    "help": element("menu", "帮助(H)", (200, 0), [("menu bar", "")]),
    "song": element("table column header", "Song", (300, 200), size=(100, 20)),
    "price": element("table column header", "Price", (400, 200), size=(100, 20)),
    **{
        text: element("table cell", text, (300 + 100 * column, 220 + 20 * row), size=(100, 20))
        for row, texts in enumerate([("Blue Moon Rising", "0.99"), ("Red Sky", "1.29")])
        for column, text in enumerate(texts)
    },
}


def chosen(text, screen, looks=None):
    result = choose(Description(text), list(screen.values()), Size(1000, 800), looks)
    return next((key for key, candidate in screen.items() if candidate is result), None) or result.verdict


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("菜单中的“导出歌曲”", "export"),
        ("重命名歌曲的菜单项", "rename"),
        ("音量滑块", "volume"),
        ("the Help menu", "help"),
        ("“帮助”菜单", "help"),
        ("the trash can icon", "delete"),
        ("the entry that renames the song", "rename"),
        ("the price of Red Sky", "1.29"),
        ("Red Sky 那一行的价格", "1.29"),
        ("the Price column header", "price"),
        ("菜单中的“导入歌曲”", "absent"),
        ("the entry that deletes the song", "absent"),
        ("the zoom in button", "absent"),
        ("the gear icon", "absent"),
        ("亮度滑块", "absent"),
        ('the Price cell in the row of "Blue Moon"', "absent"),
    ],
)
def test_by_meaning(text, expected):
    assert chosen(text, PLAYER) == expected


def toolbar(paper, ink, scale):
    """A magnifier, a plus, a left arrow and a right arrow, drawn by nobody whose icons the network has seen."""
    frame = Image.new("RGB", (8 * 160, 8 * 40), paper)
    draw, pen = ImageDraw.Draw(frame), {"fill": ink, "width": 16}
    draw.ellipse((90, 90, 200, 200), outline=ink, width=16)
    draw.line((185, 185, 235, 235), **pen)
    for line in (410, 160, 550, 160), (480, 90, 480, 230), (735, 160, 875, 160), (1045, 160, 1185, 160):
        draw.line(line, **pen)
    draw.line((795, 98, 733, 160, 795, 222), joint="curve", **pen)
    draw.line((1125, 98, 1187, 160, 1125, 222), joint="curve", **pen)
    return frame.reduce(8 // scale)


@pytest.mark.parametrize(("paper", "ink", "scale"), [("white", "black", 1), ("#2b2b2b", "#dddddd", 2)])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the search icon", "magnifier"),
        ("搜索图标", "magnifier"),
        ("the plus button", "plus"),
        ("the left arrow", "left"),
        ("the right arrow", "right"),
        ("the printer icon", "absent"),
        ("the down arrow", "absent"),
    ],
)
def test_an_icon_with_no_name_is_known_by_its_look(paper, ink, scale, text, expected):
    frame, names = toolbar(paper, ink, scale), ("magnifier", "plus", "left", "right")
    icons = {name: element("button", "", (40 * scale * at, 0), size=(40 * scale,) * 2) for at, name in enumerate(names)}
    assert chosen(text, icons, lambda box: name_icon(frame, box)) == expected


@pytest.mark.parametrize("box", [Box(0, 0, 8, 8), Box(0, 0, 1, 1), Box(-50, -50, -10, -10)])
def test_a_blank_place_or_one_off_the_screen_shows_no_icon(box):
    assert not name_icon(toolbar("white", "black", 1), box)
