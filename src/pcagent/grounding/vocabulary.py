"""The words that people use for kinds of elements and for places on a screen."""

from dataclasses import dataclass

from pcagent.core.words import words


@dataclass(frozen=True)
class Kind:
    """The roles that fit a word. People call anything a button or an item, so only a `strict` kind excludes."""

    roles: frozenset[str]
    strict: bool = False


def _kind(roles: str, strict: bool = False) -> Kind:
    return Kind(frozenset(roles.split(", ")), strict)


FIELD = _kind("entry, text, password text, spin button, text box, combo box, paragraph", strict=True)
_MENU_ITEMS = "menu item, check menu item, radio menu item, menu"

_KINDS = {
    "button, toggle button, icon, icon button, toolbar button, toolbar icon, tool, toggle": _kind(
        "button, toggle button"
    ),
    "field, text field, input, input field, input box, box, text box, textbox, text area, entry field, "
    "placeholder, spin button, spin box, password text, bar": FIELD,
    "checkbox, check box, tick box": _kind("check box, check menu item", strict=True),
    "radio button, radio option, radio": _kind("radio button, radio menu item", strict=True),
    "dropdown, drop down, drop down list, dropdown list, dropdown menu, combo box, combobox, selector": _kind(
        "combo box, toggle button"
    ),
    "menu, submenu": _kind("menu"),
    "menu item, menu entry, menu option, check menu item, radio menu item, command": _kind(_MENU_ITEMS),
    "item, option, entry, choice": _kind(f"{_MENU_ITEMS}, list item, tree item, table cell, radio button"),
    "list item, tree item, thumbnail, folder, file": _kind("list item, tree item, table cell, panel, shape"),
    "link, hyperlink": _kind("link"),
    "tab, page tab": _kind("page tab"),
    "cell, table cell": _kind("table cell"),
    "header, heading, column header, table column header": _kind("heading, column header, table column header"),
    "image, picture, photo, logo": _kind("image, icon"),
    "text, label, paragraph, static": _kind("static, label, paragraph, text box, heading"),
    "slider, scroll bar, scrollbar": _kind("slider, scroll bar"),
    "list, list box, table, grid": _kind("list, list box, table, tree table, tree"),
    "page, web page, document, area, pane, panel, shape": _kind(
        "document web, document text, document frame, document presentation, document spreadsheet, panel, shape, "
        "scroll pane, drawing area, canvas"
    ),
    "toolbar, tool bar": _kind("tool bar"),
}
KINDS = {words(phrase): kind for phrases, kind in _KINDS.items() for phrase in phrases.split(", ")}

# Each word's pull across and down the screen.
PLACES = {"top": (0, -1), "upper": (0, -1), "bottom": (0, 1), "lower": (0, 1), "left": (-1, 0), "right": (1, 0)}

ORDINALS = dict(zip(words("first second third fourth fifth sixth seventh eighth ninth tenth"), range(10), strict=True))
ORDINALS["last"] = -1

ARTICLES = frozenset(words("the a an this its"))
LOOKS = frozenset(words("red green blue yellow orange purple black white grey gray small large big main empty"))
NAMING = frozenset(words("labelled labeled named called titled reading saying says that with showing"))
PREPOSITIONS = frozenset(words("in on at of inside within under below above beside near from for to"))
CLAUSES = frozenset(words("which that next located"))
