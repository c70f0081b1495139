"""Mends what each toolkit reports differently, so that every tree reads like GTK 3's or Chromium's."""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import islice
from operator import sub

from pcagent.core.geometry import Box
from pcagent.core.roles import MENU_ITEMS, Role
from pcagent.desktop.x11.atspi import Bus, Ref, method
from pcagent.desktop.x11.node import CHECKABLE, CHECKED, EDITABLE, ENABLED, PRESSED, SELECTED, SENSITIVE, Node
from pcagent.desktop.x11.placement import Placement
from pcagent.desktop.x11.toolkits import Toolkit

# No widget is this wide. GTK 4.22 gives a hidden page's size from memory that it never set.
_ABSURD_WIDTH = 1 << 17
# Things that adjoin or line up do so to within this.
_BORDER = 6
# A menu too long for the screen starts no lower than this, which leaves room for a panel.
_SCREEN_TOP = 100
_SLIMMEST_FIELD, _TALLEST_FIELD = 10, 64
_ICON_SIZES = range(8, 41)
_CLASS_NAME = re.compile(r"Gjs_\w+|(?:[A-Z][a-z0-9]+){2,}")
_BUTTONS = Role.BUTTON, Role.TOGGLE_BUTTON
_PANELS = Role.PANEL, Role.ALERT, Role.DIALOG
_USABLE = ENABLED | SENSITIVE
_NAMED_BY_A_LABEL = *_BUTTONS, *MENU_ITEMS, Role.MENU, Role.CHECK_BOX, Role.RADIO_BUTTON, Role.PAGE_TAB


def is_never_showing(toolkit: Toolkit, parent: Node | None) -> bool:
    """Whether a child of `parent` is at most called visible, as in GTK 2's menus and anywhere in GTK 4.8."""
    return toolkit == Toolkit.GTK4 or (toolkit == Toolkit.GTK2 and parent is not None and parent.role == Role.MENU)


def is_closed(node: Node, popups: Sequence[Box]) -> bool:
    """Whether it is a menu that would give items which are not on the screen."""
    if node.role == Role.MENU and node.toolkit == Toolkit.GTK2:
        return not any(popup.grown(_BORDER).intersection(node.box).area for popup in popups)
    in_menu = node.parent is not None and node.parent.role in (Role.MENU_BAR, Role.MENU)
    if node.role == Role.MENU and in_menu and node.toolkit == Toolkit.GTK:
        return not node.states & SELECTED
    return node.role == Role.MENU_BAR and not node.box.area  # LibreOffice keeps a second one, of no height.


def normalise(node: Node, placeless: bool) -> bool:
    """Corrects a node that has just been read. False if it is not on the screen, whatever its state says."""
    if node.parent is None:
        return True
    # An icon that a style sheet draws is an empty box.
    is_small = node.box.width in _ICON_SIZES and node.box.height in _ICON_SIZES
    if (
        node.role == Role.SECTION
        and is_small
        and not (node.child_count or node.name)
        and node.toolkit == Toolkit.CHROMIUM
    ):
        node.role = Role.ICON
    # It is `contenteditable`, and its page has given it no role.
    if node.role == Role.SECTION and node.states & ~node.parent.states & EDITABLE and node.in_page:
        node.role = Role.ENTRY
    if node.role == Role.TOGGLE_BUTTON and node.states & CHECKABLE and node.in_page:  # A switch.
        node.role = Role.CHECK_BOX
    # A drop-down list that a page draws itself takes its keys through a field that is too small to see.
    if node.role == Role.COMBO_BOX and node.box.width < _SLIMMEST_FIELD and node.in_page:
        drawn = next((above.box for above in node.ancestors() if above.box.width >= _SLIMMEST_FIELD), node.box)
        node.box = drawn if drawn.height <= _TALLEST_FIELD else node.box
    match node.toolkit:
        case Toolkit.QT:
            return _normalise_qt(node, node.parent)
        case Toolkit.GTK4:
            return _normalise_gtk4(node, node.parent, placeless)
        case Toolkit.FIREFOX:
            return _normalise_firefox(node, node.parent)
        case Toolkit.JAVA:
            return _normalise_java(node, node.parent)
    return True


def place_popovers(nodes: Sequence[Node], popups: Sequence[Box]) -> None:
    """GTK 4 reports a popover as if it were inside its button. It is the size of its X window, which is elsewhere."""
    for node in (node for node in nodes if node.toolkit == Toolkit.GTK4 and node.child_count):
        taken = [above.box for above in node.ancestors() if above.role == Role.POPUP_MENU]
        for popup in (popup for popup in popups if popup not in taken):
            if max(abs(popup.width - node.box.width), abs(popup.height - node.box.height)) <= node.placement.scale:
                old, dx, dy = node.placement, popup.left - node.box.left, popup.top - node.box.top
                node.role, node.box = Role.POPUP_MENU, popup
                node.placement = Placement(old.scale, old.dx + dx, old.dy + dy)
                break


def tell_popups(nodes: Sequence[Node], popups: Sequence[Box]) -> None:
    """Firefox reports a pop-up panel, such as its list of tabs, as one more part of the window that it covers."""
    for node in (node for node in nodes if node.toolkit == Toolkit.FIREFOX and node.role in _PANELS):
        is_a_window = any(max(map(abs, map(sub, node.box, popup))) <= _BORDER for popup in popups)
        if is_a_window and not node.in_page and not node.drops_down:
            node.pops_up = True
            node.role = Role.POPUP_MENU if node.role == Role.PANEL else node.role


def normalise_tree(bus: Bus, root: Node, popups: Sequence[Box]) -> None:
    """Corrects what can be told only from a node's children."""
    for node in reversed(list(root.walk())):
        if node.toolkit == Toolkit.GTK4:
            _name_by_label(node)
            _unwrap_button(node)
        elif node.toolkit == Toolkit.GTK2 and node.role == Role.MENU:
            _drop_stale_items(node, popups)
        elif node.toolkit == Toolkit.JAVA and node.role == Role.POPUP_MENU:
            _centre_items(node)
        elif node.toolkit == Toolkit.FIREFOX and node.role == Role.PANEL:
            _tell_panel(node)
        elif node.role in (Role.TABLE, Role.TREE_TABLE, Role.TREE):
            _clip_to_headers(node)
            if node.toolkit == Toolkit.QT:
                _drop_misplaced_headers(bus, node)


def _normalise_qt(node: Node, parent: Node) -> bool:
    if node.role == Role.MENU_ITEM and (node.child_count or parent.role == Role.MENU_BAR):
        node.role = Role.MENU
    elif node.role in (Role.FRAME, Role.LAYERED_PANE):  # Any widget with a border, or with pages.
        node.role = Role.PANEL
    if not node.box.area:
        return node.role != Role.LIST  # A closed drop-down list, whose items claim to be showing.
    # Qt also calls showing what is scrolled out of its parent: cells, tabs and whole widgets.
    if parent.box.area and parent.role not in (Role.MENU, Role.COMBO_BOX):
        node.box = node.box.intersection(parent.box)
    return bool(node.box.area)


def _normalise_gtk4(node: Node, parent: Node, placeless: bool) -> bool:
    if node.role == Role.MENU_ITEM and parent.role == Role.MENU_BAR:
        node.role = Role.MENU
    elif node.role == Role.GROUPING:
        node.role = Role.PANEL
    if node.role in _BUTTONS and node.states & PRESSED:
        node.states |= CHECKED
    if parent.parent and not parent.states & _USABLE:  # Only the greyed box says so, and not what is in it.
        node.states &= ~_USABLE
    # In 4.8 a widget with no name gives that of its class. A true name like it comes back from the label.
    if _CLASS_NAME.fullmatch(node.name) and (node.role != Role.LABEL or node.name == "GtkLabel"):
        node.name = ""
    if placeless:  # A stack's page.
        node.name, node.box = "", parent.box
    return bool(node.box.area) and node.box.width < _ABSURD_WIDTH


def _normalise_firefox(node: Node, parent: Node) -> bool:
    # These names repeat all that is inside, such as a list's bullet or the chosen option of a label's field.
    if node.role in (Role.LABEL, Role.LIST_ITEM) and node.in_page and parent.role != Role.LIST_BOX:
        node.name = ""
    # An open list belongs to the browser's window. The one in the page is never drawn.
    return not (node.role == Role.MENU and parent.role == Role.COMBO_BOX and node.in_page)


def _normalise_java(node: Node, parent: Node) -> bool:
    if parent.role == Role.POPUP_MENU:
        node.role = {Role.CHECK_BOX: Role.CHECK_MENU_ITEM, Role.RADIO_BUTTON: Role.RADIO_MENU_ITEM}.get(
            node.role, node.role
        )
    elif node.role == Role.LABEL and parent.role == Role.LIST:
        node.role = Role.LIST_ITEM
    return parent.role != Role.MENU  # An open menu's items are listed again under a pop-up, which says where it is.


def _tell_panel(panel: Node) -> None:
    """Firefox calls a time field a panel, and also the dialog that it draws over a page for `confirm()` and its kin."""
    frame = panel.parent
    if panel.in_page:
        if panel.states & EDITABLE and any(child.role == Role.SPIN_BUTTON for child in panel.children):
            panel.role = Role.DATE_EDITOR
    elif frame and frame.parent and frame.role == Role.INTERNAL_FRAME:
        others = (other for other in frame.parent.children if other is not frame and other.role == frame.role)
        if page := next((other for other in others if other.box.contains(frame.box.centre)), None):
            panel.role, frame.role = Role.DIALOG, Role.PANEL
            for node in page.walk():
                node.behind_dialog = True


def _drop_stale_items(menu: Node, popups: Sequence[Box]) -> None:
    """GTK 2 reports a closed menu's items where they last were. Those of an open one fill a pop-up, or scroll in it."""
    if menu.children:
        items = reduce(Box.union, (item.box for item in menu.children))

        def fill(popup: Box) -> bool:
            across = max(abs(items.left - popup.left), abs(items.right - popup.right))
            down = max(abs(items.top - popup.top), abs(items.bottom - popup.bottom))
            return across <= _BORDER and (down <= _BORDER or (items.height > popup.height and popup.top <= _SCREEN_TOP))

        if not any(map(fill, popups)):
            menu.children.clear()


def _centre_items(popup: Node) -> None:
    """Java counts the places of a menu's items from the menu's title, and not from the pop-up that holds them."""
    if boxes := [item.box for item in popup.children if item.box.area]:
        centre, wanted = reduce(Box.union, boxes).centre, popup.box.centre
        for node in islice(popup.walk(), 1, None):
            node.box = node.box.moved(wanted.x - centre.x, wanted.y - centre.y)


def _clip_to_headers(table: Node) -> None:
    """A row that is scrolled under the column headers still claims its whole box."""
    if bottoms := [child.box.bottom for child in table.children if child.role == Role.TABLE_COLUMN_HEADER]:
        for cell in (node for node in table.walk() if node.role in (Role.TABLE_CELL, Role.TREE_ITEM)):
            cell.box = cell.box._replace(top=max(cell.box.top, *bottoms))


def _drop_misplaced_headers(bus: Bus, table: Node) -> None:
    """Qt reports a table's headers where they would be if it were not scrolled."""
    cell = next((child for child in table.children if child.role == Role.TABLE_CELL), None)
    index = cell and bus.ask_one(method(cell.ref, "Accessible.GetIndexInParent"))
    if cell is None or index is None:
        return
    for role, line, edge in (Role.TABLE_COLUMN_HEADER, "Column", 0), (Role.TABLE_ROW_HEADER, "Row", 1):
        number = bus.ask_one(method(table.ref, f"Table.Get{line}AtIndex", "i", index))
        header = number is not None and bus.ask_one(method(table.ref, f"Table.Get{line}Header", "i", number))
        refs = [cell.ref, Ref(*header)] if header else []
        edges = [box[edge] for box in bus.ask([method(ref, "Component.GetExtents", "u", 0) for ref in refs]) if box]
        if len(edges) == 2 and abs(edges[0] - edges[1]) > _BORDER:
            table.children = [child for child in table.children if child.role != role]


def _name_by_label(node: Node) -> None:
    """GTK 4 gives names such as `_Save Save`, and a menu item's shortcut as its second label."""
    if node.role not in _NAMED_BY_A_LABEL:
        return
    labels = [child.name for child in node.children if child.role == Role.LABEL and child.name]
    if labels and node.name.replace("_", "") in ("", labels[0], f"{labels[0]} {labels[0]}"):
        node.name = labels[0]
    if node.role in MENU_ITEMS and len(labels) == 2:
        node.shortcut = labels[1]


def _unwrap_button(node: Node) -> None:
    """A menu button or a drop-down list holds another button, which fills it."""
    if node.role in (*_BUTTONS, Role.COMBO_BOX):
        for inner in node.walk():
            if inner is not node and inner.role in _BUTTONS and inner.box.contains(node.box.centre):
                if not any(above.role == Role.POPUP_MENU for above in inner.ancestors()) or node.drops_down:
                    node.name = node.name or ("" if node.role == Role.COMBO_BOX else inner.name)
                    node.states &= inner.states | ~_USABLE  # With no menu to open, only the inner one is greyed.
                    inner.role, inner.name = Role.PANEL, ""
                return
