"""Turns UI Automation's controls into elements, with the roles that they would have on any other desktop."""

from collections.abc import Sequence

from pcagent.core.geometry import Box
from pcagent.core.screen import MAX_ANCESTORS, MAX_TEXT, Ancestor, Element
from pcagent.desktop.windows.uia import Control

# A control, then each that holds it, ending with its top-level window.
Lineage = Sequence[Control]

_ROLES = {
    "Button": "button", "SplitButton": "button", "CheckBox": "check box", "RadioButton": "radio button",
    "Edit": "entry", "ComboBox": "combo box", "Spinner": "spin button", "Slider": "slider", "Hyperlink": "link",
    "Menu": "menu", "MenuBar": "menu bar", "MenuItem": "menu item", "Tab": "page tab list", "TabItem": "page tab",
    "List": "list", "ListItem": "list item", "Tree": "tree", "TreeItem": "tree item", "Separator": "separator",
    "Table": "table", "DataGrid": "table", "DataItem": "table cell", "HeaderItem": "column header",
    "Text": "label", "Image": "image", "ToolBar": "tool bar", "AppBar": "tool bar", "StatusBar": "statusbar",
    "ScrollBar": "scroll bar", "ProgressBar": "progress bar", "Custom": "unknown", "Window": "frame",
}  # fmt: skip
# A click on the words or the picture inside one of these is a click on it.
_WHOLES = {"Button", "SplitButton", "CheckBox", "RadioButton", "Hyperlink", "MenuItem", "TabItem", "Edit"}
_WHOLES |= {"ListItem", "TreeItem", "DataItem", "HeaderItem", "ComboBox"}
# A link's value is its address, and a web page's too.
_SHOW_THEIR_VALUE = {"Edit", "ComboBox", "Spinner", "DataItem"}
_PLACES = {"tool bar", "menu bar", "menu", "statusbar", "dialog"}


def shows_value(control: Control) -> bool:
    return control.kind in _SHOW_THEIR_VALUE or (control.kind == "Document" and not control.read_only)


def is_element(lineage: Lineage) -> bool:
    """Not so a window, the scaffolding in it, or a mere part of a control."""
    control, role = lineage[0], _role(lineage)
    is_part = control.kind in ("Text", "Image") and len(lineage) > 1 and lineage[1].kind in _WHOLES
    scaffolding = control.kind in ("Menu", "TitleBar", "Separator") or (role == "panel" and not control.name)
    return len(lineage) > 1 and not (scaffolding or (is_part and _repeats(control, lineage[1])))


def element_of(lineage: Lineage, value: str | None, screen: Box, in_dialog: bool) -> Element:
    """`screen` is where the frame lies on the system."""
    control = lineage[0]
    name, _, shortcut = control.name.partition("\t") if control.kind == "MenuItem" else (control.name, "", "")
    *between, top = (Ancestor(_role(lineage[depth:]), lineage[depth].name) for depth in range(1, len(lineage)))
    places = [above for above in between if above.name or above.role in _PLACES]
    top = top if top.role == "menu" else top._replace(role="dialog" if in_dialog else "frame")
    takes_text = control.password or (control.kind in ("Edit", "Document") and not control.has_value)
    return Element(
        role=_role(lineage),
        name=name.strip(),
        box=control.box.intersection(screen).moved(-screen.left, -screen.top),
        text=" ".join((value or "")[: 4 * MAX_TEXT].split())[:MAX_TEXT],
        tip=control.tip,
        ancestors=(*places[: MAX_ANCESTORS - 1], top),
        enabled=control.enabled,
        editable=takes_text or (shows_value(control) and not control.read_only),
        checked=bool(control.toggled) or (control.kind == "RadioButton" and control.selected),
        selected=control.selected,
        shortcut=control.shortcut or shortcut,
    )


def _repeats(part: Control, whole: Control) -> bool:
    """A list's row may hold texts of its own, and a button with no name is known only by its words."""
    return part.name in whole.name or (part.kind == "Image" and bool(whole.name))


def _role(lineage: Lineage) -> str:
    control = lineage[0]
    match control.kind:
        case _ if control.password:
            return "password text"
        case "Document":
            return "document text" if not control.has_value else "document web" if control.read_only else "text"
        case "MenuItem" if len(lineage) > 1 and lineage[1].kind == "MenuBar":
            return "menu"
        case "MenuItem" if control.toggled:
            return "check menu item"
        case "Button" if control.toggled is not None:
            return "toggle button"
    return _ROLES.get(control.kind, "panel")
