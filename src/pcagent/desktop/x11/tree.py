"""Reads the showing part of an accessibility tree, a whole level at a time."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import islice, product

from pcagent.core.geometry import Box, Point
from pcagent.core.roles import Role
from pcagent.desktop.x11 import quirks
from pcagent.desktop.x11.atspi import NULL_PATH, Bus, Call, Ref, attribute, method
from pcagent.desktop.x11.node import SHOWING, VISIBLE, Node, tidy
from pcagent.desktop.x11.placement import Placement
from pcagent.desktop.x11.toolkits import Toolkit

MAX_NODES = 20_000
MAX_DEPTH = 100
# Past this many children only those in view are looked for, which assumes that they are laid out in order.
LONG = 300
# A page's style may lay children out in any order, and a browser says cheaply which are out of view.
LONG_IN_A_PAGE = 2_000

# A long list is read outwards from a child in view, this many at a time, until none of them is in view.
_STRIDE = 32
_AT_EACH_END = 4
_SHARES = 0.5, 0.2, 0.1, 0.05, 0.02, 0.35, 0.8
_NOWHERE = -1, -1, -1, -1
_UNCOUNTED = 1 << 20

# A part of a page that is out of view may hold what is in view: content that overflows it, or has a fixed place.
_HOLDERS = {Role.SECTION, Role.PANEL, Role.LANDMARK, Role.FORM, Role.ARTICLE, Role.DIALOG, Role.FOOTER, Role.HEADER}
_HOLDERS |= {Role.LABEL}  # Firefox calls one with `display: contents` out of view.
# So many of those are looked into at each level, which keeps a long page from being read whole.
_HOLDERS_A_LEVEL = 16
_FEW_SIBLINGS = 40


def read_windows(bus: Bus, program: Ref) -> list[Node]:
    """A program's showing windows, where it says they are, with nothing below them read yet."""
    name, refs = bus.ask([attribute(program, "Application.ToolkitName"), method(program, "Accessible.GetChildren")])
    return _read(bus, [(Ref(*ref), None) for ref in refs or ()], Toolkit(name), SHOWING)


def read_nodes(bus: Bus, wanted: Sequence[tuple[Ref, Node]], state: int = SHOWING) -> list[Node]:
    """Those of one program's objects that are showing, each added to its parent. One that has vanished is left out."""
    return _read(bus, wanted, wanted[0][1].toolkit, state) if wanted else []


def expand(
    bus: Bus, root: Node, enter: Callable[[Node], bool], popups: Sequence[Box] = (), state: int = SHOWING
) -> None:
    """Reads the children of `root`, and of each node below it for which `enter` holds.

    `popups` are the program's pop-up X windows. With the `state` VISIBLE, what is scrolled out of view is read too.
    """
    level, budget = [root], MAX_NODES
    for _ in range(MAX_DEPTH):
        parents = [node for node in level if node.child_count and not node.is_sheet]
        if not parents or budget <= 0:
            break
        _doubt_counts(bus, [node for node in parents if node.toolkit == Toolkit.QT and node.role == Role.LIST])
        short = [node for node in parents if not _is_long(node)]
        listed = dict(zip(short, bus.ask([method(node.ref, "Accessible.GetChildren") for node in short]), strict=True))
        wanted = [
            (Ref(*ref), node)
            for node in parents
            for ref in (listed[node] or () if node in listed else _children_in_view(bus, node, root.box))
        ]
        found = read_nodes(bus, wanted[:budget], state)
        quirks.place_popovers(found, popups)
        quirks.tell_popups(found, popups)
        level = [node for node in found if enter(node)]
        budget -= len(wanted)
    if state == SHOWING:
        _fit_holders(root)
    quirks.normalise_tree(bus, root, popups)


def hit(bus: Bus, node: Node, point: Point, below: Ref | None = None) -> Ref | None:
    """The program's own answer to which child of `node`, or of an object `below` it, is at a point of the screen."""
    x, y = node.placement.reported(point)
    found = bus.ask_one(method(below or node.ref, "Component.GetAccessibleAtPoint", "iiu", x, y, coordinates(node)))
    return Ref(*found) if found and found[1] != NULL_PATH else None


def coordinates(node: Node) -> int:
    return _coordinates(node.toolkit)


def _coordinates(toolkit: Toolkit) -> int:
    """The AtspiCoordType to ask in. GTK 4 knows only the window's, and Qt gets only the screen's right."""
    return int(toolkit == Toolkit.GTK4)


def _read(bus: Bus, wanted: Sequence[tuple[Ref, Node | None]], toolkit: Toolkit, state: int) -> list[Node]:
    wanted = [(ref, parent) for ref, parent in wanted if ref.path != NULL_PATH]
    states = bus.ask([method(ref, "Accessible.GetState") for ref, _ in wanted])
    known = [(*each, bits[0] | sum(bits[1:2]) << 32) for each, bits in zip(wanted, states, strict=True) if bits]
    holders = _holders(bus, known) if state == SHOWING else set()
    showing = [
        (ref, parent, bits)
        for ref, parent, bits in known
        if ref in holders or bits & (VISIBLE if quirks.is_never_showing(toolkit, parent) else state)
    ]
    answers = iter(bus.ask([call for ref, _, _ in showing for call in _questions(ref, toolkit)]))
    nodes = []
    for ref, parent, bits in showing:
        role, name, tip, count, extents = islice(answers, 5)
        if role is None or count is None:
            continue
        placement = parent.placement if parent else Placement()
        # What only groups other objects may have no place of its own.
        placeless = extents is None or tuple(extents) == _NOWHERE
        box = Box(0, 0, 0, 0) if placeless else placement.on_screen(Box.at(*extents))
        node = Node(ref, parent, bits, Role.numbered(role), tidy(name or ""), box, count, tidy(tip or ""), toolkit)
        node.placement = placement
        if quirks.normalise(node, placeless):
            nodes.append(node)
            if parent:
                parent.children.append(node)
    return nodes


def _holders(bus: Bus, known: Sequence[tuple[Ref, Node | None, int]]) -> set[Ref]:
    """The parts of a page that are looked into though out of view. A wrapper has few siblings, and a row has many."""
    unseen = [
        (parent.child_count, ref)
        for ref, parent, bits in known
        if bits & (VISIBLE | SHOWING) == VISIBLE and parent and parent.child_count <= _FEW_SIBLINGS and parent.is_web
    ]
    refs = [ref for _, ref in sorted(unseen, key=lambda entry: entry[0])[: 4 * _HOLDERS_A_LEVEL]]
    roles = bus.ask([method(ref, "Accessible.GetRole") for ref in refs])
    holders = (ref for ref, role in zip(refs, roles, strict=True) if role and Role.numbered(role) in _HOLDERS)
    return set(islice(holders, _HOLDERS_A_LEVEL))


def _fit_holders(root: Node) -> None:
    """Each is put round what it holds in view, or is dropped if it holds nothing."""
    for node in reversed(list(root.walk())):
        if not node.states & SHOWING and node.parent and node.role in _HOLDERS and node.in_page:
            if node.children:
                node.box = reduce(Box.union, (child.box for child in node.children))
            else:
                node.parent.children.remove(node)


def _questions(ref: Ref, toolkit: Toolkit) -> tuple[Call, ...]:
    """One property at a time. `Properties.GetAll` crashes Qt 5 (QTBUG-107897).

    It also reads an object's attributes, as `GetAttributes` does, which kills Impress on a table in a placeholder.
    """
    return (
        method(ref, "Accessible.GetRole"),
        *(attribute(ref, f"Accessible.{name}") for name in ("Name", "Description", "ChildCount")),
        _extents(ref, toolkit),
    )


def _extents(ref: Ref, toolkit: Toolkit) -> Call:
    return method(ref, "Component.GetExtents", "u", _coordinates(toolkit))


def _doubt_counts(bus: Bus, lists: Sequence[Node]) -> None:
    """A Qt list that shows one branch of a tree, such as a folder, counts the top of that tree, yet gives each item."""
    beyond = bus.ask([method(node.ref, "Accessible.GetChildAtIndex", "i", node.child_count) for node in lists])
    for node, ref in zip(lists, beyond, strict=True):
        if ref and ref[1] != NULL_PATH:
            node.child_count = _UNCOUNTED


def _is_long(node: Node) -> bool:
    return node.child_count > (LONG_IN_A_PAGE if node.is_web else LONG)


def _children_in_view(bus: Bus, node: Node, window: Box) -> list[Ref]:
    view = node.visible_box(node.box if node.drops_down else window)
    if not view.area:
        return []
    found: dict[int, Ref] = {}

    def look(indices: Sequence[int]) -> bool:
        seen = {at: ref for at, ref, box in _children_at(bus, node, indices) if box.intersection(view).area}
        found.update(seen)
        return bool(seen)

    # In a table the children are cells, and a whole row of them may lie between two that are in view.
    columns = 0 if node.is_web else bus.ask_one(attribute(node.ref, "Table.NColumns")) or 0
    stride = min(max(_STRIDE, columns + 1), LONG_IN_A_PAGE)
    start = _first_row_in_view(bus, node, view) if node.is_web else _child_hit(bus, node, view)
    if start is not None:
        low = high = start
        while len(found) < MAX_NODES and look(range(low - stride, low)):
            low -= stride
        while len(found) < MAX_NODES and look(range(high, high + stride)):
            high += stride
    # Headers and totals stay in view while the rows scroll.
    look([*range(columns + _AT_EACH_END), *range(node.child_count - _AT_EACH_END, node.child_count)])
    return [found[at] for at in sorted(found)]


def _children_at(bus: Bus, node: Node, indices: Sequence[int]) -> list[tuple[int, Ref, Box]]:
    indices = [at for at in indices if 0 <= at < node.child_count]
    refs = bus.ask([method(node.ref, "Accessible.GetChildAtIndex", "i", at) for at in indices])
    children = [(at, Ref(*ref)) for at, ref in zip(indices, refs, strict=True) if ref and ref[1] != NULL_PATH]
    boxes = bus.ask([_extents(ref, node.toolkit) for _, ref in children])
    return [(*child, node.placement.on_screen(Box.at(*box))) for child, box in zip(children, boxes, strict=True) if box]


def _first_row_in_view(bus: Bus, node: Node, view: Box) -> int:
    """A browser gives true boxes for what is out of view, and its hit test takes 35 ms in a table of 10,000 rows."""

    def reaches_the_view(at: int) -> bool:
        boxes = [box for _, _, box in _children_at(bus, node, range(at, at + _AT_EACH_END)) if box.area]
        return not boxes or boxes[0].bottom > view.top

    return bisect_left(range(node.child_count - 1), True, key=reaches_the_view)


def _child_hit(bus: Bus, node: Node, view: Box) -> int | None:
    """GTK puts every cell that is out of view in one place, so its list cannot be bisected."""
    for down, across in product(_SHARES[:3], _SHARES):
        if (ref := hit(bus, node, view.point_at(across, down))) and ref != node.ref:
            index: int | None = bus.ask_one(method(ref, "Accessible.GetIndexInParent"))
            return index
    return None
