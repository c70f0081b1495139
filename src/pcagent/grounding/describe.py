"""The reverse of grounding: words an element so that the grounder finds it again."""

from pcagent.core.roles import Role
from pcagent.core.screen import Element

_EVERYDAY_ROLES = {
    Role.TOGGLE_BUTTON: "button",
    Role.ENTRY: "field",
    Role.PASSWORD_TEXT: "field",
    Role.SPIN_BUTTON: "field",
    Role.CHECK_MENU_ITEM: "menu item",
    Role.RADIO_MENU_ITEM: "menu item",
    Role.PAGE_TAB: "tab",
    Role.TABLE_CELL: "cell",
    Role.STATIC: "text",
    Role.TOOL_BAR: "toolbar",
    Role.FILE_CHOOSER: "dialog",
    Role.ALERT: "dialog",
    Role.DRAWING_AREA: "area",
    Role.CANVAS: "area",
    Role.SCROLL_PANE: "area",
}
_PLACES = (Role.TOOL_BAR, Role.MENU, Role.LIST, Role.PAGE_TAB, Role.DIALOG, Role.FILE_CHOOSER, Role.ALERT)


def describe(element: Element, with_place: bool = True) -> str:
    """For example: the "Save" button in the "Standard" toolbar."""
    # What a field holds changes as the work goes on; its name does not.
    caption = (element.label or element.name) if element.editable or element.label else element.caption
    kind = "field" if element.role == Role.TEXT and element.editable else _everyday(element.role)
    holder = next((a for a in element.ancestors if a.role in _PLACES and a.name), None)
    place = f" in the {quoted(holder.name)} {_everyday(holder.role)}" if holder and with_place else ""
    return f"the {quoted(caption)} {kind}{place}" if caption else f"the {kind}{place}"


def _everyday(role: Role) -> str:
    return "document" if role.startswith("document") else _EVERYDAY_ROLES.get(role, role)


def quoted(name: str) -> str:
    return f"“{name}”" if '"' in name else f'"{name}"'
