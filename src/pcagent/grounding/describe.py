"""The reverse of grounding: words an element so that the grounder finds it again."""

from pcagent.core.screen import Element

_EVERYDAY_ROLES = {
    "toggle button": "button",
    "entry": "field",
    "password text": "field",
    "spin button": "field",
    "check menu item": "menu item",
    "radio menu item": "menu item",
    "page tab": "tab",
    "table cell": "cell",
    "static": "text",
    "tool bar": "toolbar",
    "file chooser": "dialog",
    "alert": "dialog",
    "drawing area": "area",
    "canvas": "area",
    "scroll pane": "area",
}
_PLACES = ("tool bar", "menu", "list", "page tab", "dialog", "file chooser", "alert")


def describe(element: Element) -> str:
    """For example: the "Save" button in the "Standard" toolbar."""
    # What a field holds changes as the work goes on; its name does not.
    caption = (element.label or element.name) if element.editable or element.label else element.caption
    kind = "field" if element.role == "text" and element.editable else _everyday(element.role)
    holder = next((a for a in element.ancestors if a.role in _PLACES and a.name), None)
    place = f" in the {quoted(holder.name)} {_everyday(holder.role)}" if holder else ""
    return f"the {quoted(caption)} {kind}{place}" if caption else f"the {kind}{place}"


def _everyday(role: str) -> str:
    return "document" if role.startswith("document") else _EVERYDAY_ROLES.get(role, role)


def quoted(name: str) -> str:
    return f"“{name}”" if '"' in name else f'"{name}"'
