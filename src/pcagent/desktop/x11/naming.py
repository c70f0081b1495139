"""Turns a raw accessibility tree into the elements that a person sees, each with the name they would use."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from pcagent.core.geometry import Box
from pcagent.core.roles import MENU_ITEMS, Role
from pcagent.core.screen import MAX_ANCESTORS, MAX_TEXT, Ancestor, Element
from pcagent.desktop.x11.node import CHECKED, EDITABLE, ENABLED, FOCUSED, READ_ONLY, SELECTED, SENSITIVE, SHOWING, Node
from pcagent.desktop.x11.toolkits import Toolkit

# A click on the words or picture inside one of these is a click on it.
CONTROLS = {
    *(
        Role.BUTTON,
        Role.TOGGLE_BUTTON,
        Role.CHECK_BOX,
        Role.RADIO_BUTTON,
        Role.LINK,
        Role.PAGE_TAB,
        Role.HEADING,
        Role.LABEL,
    ),
    *(*MENU_ITEMS, Role.LIST_ITEM, Role.TREE_ITEM, Role.COMBO_BOX),
    *(Role.TABLE_CELL, Role.COLUMN_HEADER, Role.ROW_HEADER, Role.TABLE_COLUMN_HEADER, Role.ENTRY),
}
_PRESSABLE = {Role.BUTTON, Role.LINK, Role.RADIO_BUTTON, *MENU_ITEMS}
_CONTENT = {Role.STATIC, Role.LABEL, Role.ICON, Role.IMAGE}
_FIELDS = {
    Role.ENTRY,
    Role.TEXT,
    Role.PASSWORD_TEXT,
    Role.SPIN_BUTTON,
    Role.COMBO_BOX,
    Role.SLIDER,
    Role.TOGGLE_BUTTON,
    Role.CHECK_BOX,
}
_SCAFFOLDING = {
    Role.FILLER,
    Role.PANEL,
    Role.SECTION,
    Role.SEPARATOR,
    Role.VIEWPORT,
    Role.SPLIT_PANE,
    Role.ROOT_PANE,
    Role.SCROLL_PANE,
    Role.LAYERED_PANE,
}
_DRAWN = {Role.CANVAS, Role.DRAWING_AREA}
_PANES = {Role.SECTION, Role.PANEL, Role.LANDMARK, Role.FORM, Role.DIALOG}
_SMALLEST_PANE, _OVERFLOW = 40, 8
# How far a caption may stand from its field.
_LABEL_LEFT, _LABEL_ABOVE = 160, 24
# Fields that their program leaves nameless, by the toolbar that holds them and their role.
_NAMELESS_FIELDS = {("Formula Tool Bar", Role.TEXT): "Name Box", ("Formula Tool Bar", Role.VIEWPORT): "Input line"}


def elements_of(root: Node, screen: Box) -> Iterator[tuple[Node, Element]]:
    for node in root.walk():
        box = node.visible_box(screen)
        if node is not root and box.area and not _is_part(node) and not _is_scaffolding(node):
            yield node, _element(node, box)


def listing(root: Node, screen: Box, number: int) -> Iterator[tuple[Node, Element]]:
    """The elements of a whole window, with their places in its tree, and the panes that scroll."""
    paths: dict[Node, tuple[int, ...]] = {root: (number,)}
    elements = dict(elements_of(root, screen))
    for node in root.walk():
        paths |= {child: (*paths[node], index) for index, child in enumerate(node.children)}
        element, scrolls = elements.get(node), _scrolls(node)
        if element is None and scrolls and (box := node.visible_box(screen)).area:
            element = _element(node, box)
        if element:
            yield node, replace(element, focused=bool(node.states & FOCUSED), scrolls=scrolls, path=paths[node])


def clicked(hits: Sequence[tuple[Node, Element]]) -> tuple[Node, Element]:
    """Which of the elements at a point takes a click there: the innermost, or the control that it is a part of."""
    elements = dict(hits)
    # Swing draws a menu over the window's other widgets, with no X window of its own.
    hits = [hit for hit in hits if hit[0].toolkit == Toolkit.JAVA and hit[0].drops_down] or hits
    outer = {above for node, _ in hits for above in node.ancestors()}
    # Firefox draws its suggestions over the page.
    own = [hit for hit in hits if hit[0].toolkit == Toolkit.FIREFOX and hit[0] not in outer and not hit[0].is_web]
    hits = own or hits
    innermost = min((hit for hit in reversed(hits) if hit[0] not in outer), key=lambda hit: hit[1].box.area)
    whole = innermost[0].parent
    if whole in elements and whole.role == Role.DATE_EDITOR and innermost[0].role != Role.BUTTON:
        return whole, elements[whole]
    if innermost[0].role in _FIELDS | _PRESSABLE:
        return innermost
    around = (above for above in innermost[0].ancestors() if above in elements and above.role in _PRESSABLE)
    return next(((above, elements[above]) for above in around), innermost)


def is_shape(node: Node) -> bool:
    """LibreOffice shows a text shape as a named panel of paragraphs, whose own boxes ignore their alignment."""
    in_drawing = node.parent is not None and node.parent.role in (Role.DOCUMENT_PRESENTATION, Role.DOCUMENT_FRAME)
    return in_drawing and node.role in (Role.PANEL, "shape") and bool(node.name)


def _element(node: Node, box: Box) -> Element:
    holds_text = is_shape(node) and bool(node.children)
    said = (part for part in node.walk() if part is not node and (_is_part(part) or part.role == Role.LINK))
    parts = (part.name or part.text for part in said if part.parent is node or not _is_in_link(part))
    has_parts = holds_text or (node.role in CONTROLS and not node.name)
    name_source, known_as = _name_source(node), _known_as(node)
    places = [Ancestor(above.role, above.name) for above in node.ancestors() if _tells_place(above)]
    return Element(
        role=Role.TEXT_BOX
        if holds_text
        else Role.LIST_ITEM
        if _is_thumbnail(node)
        else Role.TEXT
        if known_as
        else node.role,
        name=node.name or (name_source.name if name_source else known_as),
        box=box,
        label=_label(node) if node.role in _FIELDS | {Role.DATE_EDITOR, Role.LIST_BOX} else "",
        text=node.text or (" ".join(filter(None, parts))[:MAX_TEXT] if has_parts else ""),
        tip=node.tip or (name_source.tip if name_source else ""),
        ancestors=_nearest(places),
        # LibreOffice reports the contents of a document as insensitive, and Chromium a read-only field.
        enabled=bool(node.states & (ENABLED | SENSITIVE | (READ_ONLY if node.role == Role.ENTRY else 0)))
        or node.role not in CONTROLS | _FIELDS | {Role.MENU},
        editable=bool(node.states & EDITABLE or holds_text or known_as or node.role == Role.DATE_EDITOR),
        checked=bool(node.states & CHECKED),
        selected=bool(node.states & (SELECTED | FOCUSED if node.role == Role.TABLE_CELL else SELECTED)),
        shortcut=node.shortcut,
    )


def _nearest(places: list[Ancestor]) -> tuple[Ancestor, ...]:
    """However deep it lies, its document and its window are kept."""
    outer = [place for place in places[:-1] if place.role.startswith("document")][-1:] + places[-1:]
    inner = [place for place in places if place not in outer][: MAX_ANCESTORS - len(outer)]
    return tuple(place for place in places if place in outer or place in inner)[-MAX_ANCESTORS:]


def _scrolls(node: Node) -> bool:
    """Whether the wheel would show more of it, and do nothing else. Over a drawing it may zoom, or turn the page."""
    if node.role == Role.SCROLL_PANE:
        inside = {inner.role for inner in node.walk()}
        return Role.SCROLL_BAR in inside and not any(role in _DRAWN or role.startswith("document") for role in inside)
    if not (node.in_page and node.states & SHOWING and node.role in _PANES and node.box.height >= _SMALLEST_PANE):
        return False
    page = next((above for above in node.ancestors() if above.role == Role.DOCUMENT_WEB), None)
    if page and node.box.height > page.box.height:  # The page scrolls for it.
        return False
    room, boxes = node.box.grown(_OVERFLOW), (child.box for child in node.children if child.box.area)
    return any(box.top < room.top or box.bottom > room.bottom for box in boxes) or (
        len(node.children) < node.child_count and node.visible_box(node.box) == node.box
    )


def _is_in_link(node: Node) -> bool:
    return node.parent is not None and node.parent.role == Role.LINK and bool(node.parent.name)


def _known_as(node: Node) -> str:
    if node.name or node.role not in (Role.TEXT, Role.VIEWPORT):
        return ""
    toolbar = next((above.name for above in node.ancestors() if above.role == Role.TOOL_BAR), "")
    return _NAMELESS_FIELDS.get((toolbar, node.role), "")


def _is_thumbnail(node: Node) -> bool:
    return is_shape(node) and node.parent is not None and node.parent.role == Role.DOCUMENT_FRAME


def _is_scaffolding(node: Node) -> bool:
    if node.role in (Role.ROOT_PANE, Role.POPUP_MENU) or (node.role == Role.STATIC and not node.name):
        return True
    return node.role in _SCAFFOLDING and not node.name and not _known_as(node)


def _tells_place(node: Node) -> bool:
    return (
        bool(node.name and node.role != Role.ROOT_PANE)
        or node.parent is None
        or node.pops_up
        or node.role in (Role.TOOL_BAR, Role.MENU_BAR, Role.MENU, Role.STATUS_BAR, Role.DIALOG, Role.DOCUMENT_WEB)
    )


def _is_part(node: Node) -> bool:
    """Whether the node is only the inside of another element, or the wrapping round one."""
    if node.parent and is_shape(node.parent):
        return True
    if node.role in (Role.PARAGRAPH, Role.STATIC) and any(above.role == Role.ENTRY for above in node.ancestors()):
        return True
    if node.role in _CONTENT:
        owner = next((above for above in node.ancestors() if above.role not in _SCAFFOLDING), None)
        # A tab's page is its child too, but lies outside it.
        within = (
            owner is not None
            and owner.role in CONTROLS | {Role.MENU}
            and owner.box.grown(_LABEL_ABOVE).contains(node.box.centre)
        )
        # An expander's box holds its contents, whose captions are not its own.
        folded = owner is not None and owner.role == Role.TOGGLE_BUTTON and owner.name not in ("", node.name)
        return within and (node.role != Role.LABEL or not (node.children or folded))
    return any(_name_source(inner) is node for inner in islice(node.walk(), 1, 4)) if node.child_count == 1 else False


def _name_source(node: Node) -> Node | None:
    """GTK often puts a button's name on a wrapper that holds nothing else."""
    if not node.name and node.role in (Role.BUTTON, Role.TOGGLE_BUTTON):
        for above in islice(node.ancestors(), 3):
            if above.child_count != 1:
                break
            if above.name:
                return above
    return None


def _label(field: Node) -> str:
    """The nearest caption on the left or just above, among close relatives."""
    if field.name and field.role in (Role.TOGGLE_BUTTON, Role.CHECK_BOX, Role.ENTRY, Role.PASSWORD_TEXT):
        return ""
    for above in islice(field.ancestors(), 7):
        gaps, fields = [], [other for other in above.children if other.role in _FIELDS]
        for other in (near for child in above.children for near in (child, *child.children)):
            box, words = other.box, other.name or other.text
            if not words or not _may_caption(other, field):
                continue
            if _is_left_of(box, field.box, _LABEL_LEFT):
                gaps.append((field.box.left - box.right, words))
            elif (
                abs(box.left - field.box.left) <= _LABEL_ABOVE
                and 0 <= field.box.top - box.bottom <= _LABEL_ABOVE
                and not any(words == rival.name or _is_left_of(box, rival.box, _LABEL_ABOVE) for rival in fields)
            ):
                gaps.append((_LABEL_LEFT + field.box.top - box.bottom, words))
        if gaps:
            return min(gaps)[1]
        if above.role == Role.TABLE_CELL and not field.name and (heading := _heading_of(above)):
            return heading
        wraps = above.role in _SCAFFOLDING and above.box.height <= 1.5 * field.box.height
        if wraps and above.role != Role.ROOT_PANE and not field.name and (above.name or above.tip):
            return above.name or above.tip  # A font box has its name, or only its tooltip, on a wrapper.
    return ""


def _heading_of(cell: Node) -> str:
    """What the cell on its left says, if that is a header or only text. A cell with a field is named by its value."""
    row = cell.parent.children if cell.parent and cell.in_page else [cell]
    if place := row.index(cell):
        left = row[place - 1]
        if left.role in (Role.ROW_HEADER, Role.COLUMN_HEADER) or not left.child_count:
            return left.name or left.text
    return ""


def _may_caption(node: Node, field: Node) -> bool:
    # Qt stretches a label to the height of its row.
    if field.name and node.box.height > 1.5 * field.box.height and field.toolkit != Toolkit.QT:
        return False
    # A check box that switches a number on is its caption too.
    return node.role in (Role.LABEL, Role.STATIC) or (node.role, field.role) == (Role.CHECK_BOX, Role.SPIN_BUTTON)


def _is_left_of(caption: Box, field: Box, reach: int) -> bool:
    return caption.top <= field.centre.y < caption.bottom and -4 <= field.left - caption.right <= reach
