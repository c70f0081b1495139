"""The grammar words of a description: kinds of element, parts of a window, places, order and states.

What any other word means comes from the lexicon.
"""

from dataclasses import dataclass
from enum import StrEnum, auto

from pcagent.core.roles import Role
from pcagent.core.words import words

Words = tuple[str, ...]


@dataclass(frozen=True)
class Kind:
    """`roles` are what the word means. People also use it loosely for the `tolerated` ones, and for no others."""

    roles: frozenset[Role]
    tolerated: frozenset[Role] = frozenset()


def _roles(text: str) -> frozenset[Role]:
    return frozenset(map(Role, filter(None, text.split(", "))))


def _kind(roles: str, tolerated: str = "") -> Kind:
    return Kind(_roles(roles), _roles(tolerated))


_BUTTONS = "button, toggle button"
_MENU_ITEMS = "menu item, check menu item, radio menu item, menu"
_LIST_ITEMS = "list item, tree item, table cell"
_TEXTS = "static, label, paragraph, text box, heading"
_ENTRIES = "entry, text, password text, spin button, date editor"
_HEADERS = "column header, row header, table column header, table row header"

MENU_ITEMS = _roles(_MENU_ITEMS)
DIALOGS = _roles("dialog, alert, file chooser")
LISTS = _roles("list, list box, table, tree table, tree")
CELLS = _roles(f"table cell, {_HEADERS}")
# Their names repeat those of the controls in them or beside them.
PASSIVE = _roles(
    "label, static, paragraph, heading, panel, table cell, tool bar, list, list item, table row, section, "
    "page tab list, filler, landmark, table, statusbar"
)

BUTTON = _kind(_BUTTONS, "link, combo box, radio button, check box, static, list item, page tab")
ICON = _kind(_BUTTONS, "link, image, icon, list item, page tab, check box, radio button")
FIELD = _kind(f"{_ENTRIES}, text box", "combo box, paragraph")
DROPDOWN = _kind("combo box", f"{_BUTTONS}, menu")
CHECKBOX = _kind("check box, check menu item", "toggle button")
MENU = _kind("menu", "menu item")
MENU_ITEM = _kind(_MENU_ITEMS)
ITEM = _kind(f"{_MENU_ITEMS}, {_LIST_ITEMS}, radio button, check box", f"link, page tab, icon, {_BUTTONS}")
THUMBNAIL = _kind("list item", "image, link, table cell, icon, drawing area")
TAB = _kind("page tab", "link, toggle button")
CELL = _kind("table cell", _HEADERS)
TEXT = _kind(_TEXTS, f"link, {_LIST_ITEMS}")
AREA = _kind(
    "document web, document text, document frame, document presentation, document spreadsheet, panel, shape, "
    "scroll pane, drawing area, canvas, text box, text",
    "link, page tab, list item",
)

_KINDS = {
    "button, toggle button, push button, toolbar button, expander, sidebar section": BUTTON,
    "icon, icon button, toolbar icon, tool, arrow, chevron, symbol": ICON,
    "toggle, switch, toggle switch": _kind("toggle button, check box", "button, check menu item, radio button"),
    "field, text field, input, input field, input box, text input, text box, textbox, text area, textarea, "
    "entry field, placeholder, edit box": FIELD,
    "box, bar": _kind(f"{_ENTRIES}, text box, combo box, check box, check menu item"),
    "spin button, spin box, spinbox, spinner, stepper, number field, spin field": _kind("spin button", _ENTRIES),
    "checkbox, check box, tick box": CHECKBOX,
    "radio button, radio option, radio": _kind("radio button, radio menu item", "check menu item, menu item"),
    "dropdown, drop down, drop down list, dropdown list, dropdown menu, drop down menu, combo box, combobox, "
    "selector, select box, picker": DROPDOWN,
    "menu, submenu, sub menu": MENU,
    "menu item, menu entry, submenu item, submenu entry, menu option, command": MENU_ITEM,
    "item, option, entry, choice, tile": ITEM,
    "thumbnail, preview thumbnail, preview": THUMBNAIL,
    "list item, tree item, row, category, folder, file": _kind(f"{_LIST_ITEMS}, table row", "image, link, icon"),
    "link, hyperlink": _kind("link", "button"),
    "tab, page tab, sheet tab": TAB,
    "cell, table cell, header cell": CELL,
    "value": _kind("table cell", f"{_ENTRIES}, label, static"),
    "header, heading, title, headline, section header, section": _kind(
        f"heading, {_HEADERS}", f"toggle button, link, table cell, {_TEXTS}"
    ),
    "column header, column heading": _kind("column header, table column header", "table cell, button, link, label"),
    "row header": _kind("row header, table row header"),
    "image, picture, photo, logo": _kind("image, icon", "link"),
    "text, label, paragraph, line, sentence, bullet, bullet point, caption, message": TEXT,
    "slider": _kind("slider"),
    "scroll bar, scrollbar": _kind("scroll bar"),
    "list, list box, table, grid": Kind(LISTS, _roles("combo box")),
    "page, web page, document, area, editing area, canvas, pane, panel, shape": AREA,
    "toolbar, tool bar": _kind("tool bar"),
}
KINDS = {words(phrase): kind for phrases, kind in _KINDS.items() for phrase in phrases.split(", ")}


class Region(StrEnum):
    DIALOG = auto()
    MENU = auto()
    SUBMENU = auto()
    MENU_BAR = auto()
    TOOLBAR = auto()
    STATUS_BAR = auto()
    TITLE_BAR = auto()
    SIDEBAR = auto()
    PAGE = auto()
    BROWSER = auto()
    BROWSER_BARS = auto()
    DOCUMENT = auto()
    LIST = auto()
    TABS = auto()


_REGIONS = {
    Region.DIALOG: "dialog, modal",
    Region.MENU: "menu, context menu, right click menu, popover",
    Region.SUBMENU: "submenu, sub menu",
    Region.MENU_BAR: "menu bar, menubar",
    Region.TOOLBAR: "toolbar, tool bar, toolbox",
    Region.STATUS_BAR: "status bar, statusbar",
    Region.TITLE_BAR: "title bar, titlebar",
    Region.SIDEBAR: "sidebar, side bar, side pane, side panel",
    Region.PAGE: "page, site, website, form, card",
    Region.BROWSER: "browser",
    Region.BROWSER_BARS: "browser tab, browser toolbar",
    Region.DOCUMENT: "document, slide, canvas, sheet, spreadsheet",
    Region.LIST: "list, table, grid, tree",
    Region.TABS: "tabs, tab bar, tab strip",
}
REGIONS = {words(phrase): region for region, phrases in _REGIONS.items() for phrase in phrases.split(", ")}

ORDINALS = dict(zip(words("first second third fourth fifth sixth seventh eighth ninth tenth"), range(10), strict=True))
ORDINALS |= {f"{n}{({1: 'st', 2: 'nd', 3: 'rd'}).get(n, 'th')}": n - 1 for n in range(1, 21)}
ORDINALS |= {"last": -1, "penultimate": -2}

# Each word's pull across and down the screen.
SIDES = {
    **dict.fromkeys(("top", "upper", "topmost"), (0, -1)),
    **dict.fromkeys(("bottom", "lower", "bottommost", "footer"), (0, 1)),
    **dict.fromkeys(("left", "leftmost"), (-1, 0)),
    **dict.fromkeys(("right", "rightmost"), (1, 0)),
}

STATES = {
    **dict.fromkeys(("checked", "ticked"), "checked"),
    **dict.fromkeys(("unchecked", "unticked", "unselected"), "unchecked"),
    **dict.fromkeys(("selected", "active", "current"), "selected"),
    "highlighted": "highlighted",
    "empty": "empty",
}

ARTICLES = frozenset(words("the a an this its"))
GLUE = ARTICLES | frozenset(words("as to and or of for in on at by from with do is are it be that which you"))
NEGATIONS = frozenset(words("not no don't never without"))
# Names that differ by one of these are alike in every way but the one that matters.
OPPOSITES = [
    *[("in", "out"), ("up", "down"), ("next", "previous"), ("first", "last"), ("left", "right"), ("back", "forward")],
    *[("increase", "decrease"), ("plus", "minus"), ("add", "delete"), ("add", "remove"), ("import", "export")],
    *[("show", "hide"), ("open", "close"), ("undo", "redo"), ("width", "height"), ("row", "column")],
]
NAMING = frozenset(words("labelled labeled named called"))
# They say how a thing looks or lies, which no program reports.
ADJECTIVES = frozenset(
    words(
        "red green blue yellow orange purple pink black white gray small little tiny large big wide round plain shaped "
        "main only currently just directly immediately very far one"
    )
)
# A control's name may leave these out: the button that inserts a chart is named Chart.
LIGHT_VERBS = frozenset(words("insert add open show display toggle set choose select change make turn use enter go"))
# Words for a place that do not say which it is.
VAGUE = frozenset(
    words(
        "open popup box window section group panel pane area row record column corner screen side start end middle "
        "center bar edge strip header vertical horizontal"
    )
)
