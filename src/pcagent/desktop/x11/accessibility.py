"""Finds elements on an X screen: asks X which window is where, and that window's program what is in it."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice, product, takewhile

from PIL.Image import Image

from pcagent.core.geometry import Box, Point
from pcagent.core.roles import Role
from pcagent.core.screen import Element, cell_address, keyboard_holder
from pcagent.desktop.x11 import placement, quirks
from pcagent.desktop.x11.atspi import Bus, Ref, attribute, method
from pcagent.desktop.x11.naming import CONTROLS, clicked, elements_of, is_shape, listing
from pcagent.desktop.x11.node import FOCUSED, SHOWING, VISIBLE, Node
from pcagent.desktop.x11.options import Options, is_select_menu
from pcagent.desktop.x11.rows import rows_alike
from pcagent.desktop.x11.texts import block_of, locate_text, read_shortcuts, read_texts, whole_text
from pcagent.desktop.x11.toolkits import Toolkit
from pcagent.desktop.x11.tree import MAX_DEPTH, expand, hit, read_nodes, read_windows
from pcagent.desktop.x11.waking import wake
from pcagent.desktop.x11.windows import Surface, surface_at

# Chromium answers a hit test with a guess, and has the true answer a moment later.
WEB_HIT_SECONDS = 0.03
# That button is narrower than this, and the whole file input is more than this wider.
CHOOSE_FILE_WIDTH = 130
MAX_NUDGES = 4
MAX_CELLS = 2_500

_EVERYWHERE = Box(0, 0, 1 << 16, 1 << 16)
_READ_WHOLE = (CONTROLS | {Role.PARAGRAPH, Role.DATE_EDITOR}) - {Role.PAGE_TAB, Role.TABLE_CELL}
_SAMPLES = ((0.5, 0.5), (0.1, 0.5), (0.9, 0.5), (0.5, 0.1), (0.5, 0.9))


class Accessibility:
    """`nudge` moves the pointer to a point and back; without it, a misplaced LibreOffice window stays so.

    `picture` gives the screen; without it, a drop-down list that scrolls in Chromium has no options.
    """

    def __init__(
        self,
        environ: Mapping[str, str],
        nudge: Callable[[Point], None] | None = None,
        picture: Callable[[], Image] | None = None,
    ) -> None:
        self.bus = Bus.open(environ)
        self._nudge = nudge
        self._options = Options(picture)
        self._woken: set[str] = set()

    def elements(self, stack: list[Surface], screen: Box, blocked: bool) -> list[Element]:
        found = []
        for number, surface in enumerate(_showing(stack)):
            if _blocked(surface, stack) == blocked and (root := self._read(surface, _may_hold_more, stack)):
                # Swing draws its menus inside the window, where X cannot see them.
                menus = [n.box for n in root.walk() if n.role == Role.POPUP_MENU and n.toolkit == Toolkit.JAVA]
                for node, element in listing(root, screen, number):
                    points = [element.box.point_at(*sample) for sample in _SAMPLES]
                    if menus and not node.drops_down:
                        points = [point for point in points if not any(menu.contains(point) for menu in menus)]
                    exposed = any(_reaches(point, node, surface, stack) for point in points)
                    found.append(replace(element, covered=blocked or node.behind_dialog or not exposed))
        return found

    def element_at(self, point: Point, stack: list[Surface]) -> Element | None:
        found = self._at(point, stack)
        return found[1] if found else None

    def text_at(self, point: Point, stack: list[Surface]) -> str | None:
        if self.bus is None or (found := self._at(point, stack)) is None or found[0].may_be_secret:
            return None
        node = block_of(found[0])
        if node.run or node.role == Role.DATE_EDITOR:
            return node.run or node.text
        node.children.clear()
        expand(self.bus, node, lambda _: True, state=VISIBLE if node.in_page else SHOWING)
        text = whole_text(self.bus, node)
        # An empty cell's name is its address.
        return "" if node.parent and node.parent.is_sheet and text == node.name and cell_address(node.name) else text

    def rows_alike(self, point: Point, text: str, stack: list[Surface]) -> frozenset[int]:
        found = self._at(point, stack)
        return rows_alike(self.bus, found[0], text) if self.bus and found else frozenset()

    def focused(self, active: Surface | None, stack: list[Surface]) -> Element | None:
        root = self._read(active, _may_hold_more, stack) if active else None
        holders = [element for node, element in elements_of(root, _EVERYWHERE) if node.states & FOCUSED] if root else []
        return keyboard_holder(holders)

    def cells(self, stack: list[Surface], screen: Box, only: tuple[int, int] | None) -> list[Element]:
        for surface in _showing(stack):
            root = self._read(surface, lambda node: node.role not in (Role.TOOL_BAR, Role.MENU_BAR), stack)
            for grid in root.walk() if root else ():
                if self.bus and grid.is_sheet:
                    places = [only] if only else _places_in_view(self.bus, grid)
                    refs = self.bus.ask([method(grid.ref, "Table.GetAccessibleAt", "ii", *place) for place in places])
                    read_nodes(self.bus, [(Ref(*ref), grid) for ref in refs if ref])
                    read_texts(self.bus, grid)
                    return [replace(cell, covered=_blocked(surface, stack)) for _, cell in elements_of(grid, screen)]
        return []

    def find_text(self, text: str, stack: list[Surface]) -> list[tuple[Box, Box]]:
        found = []
        for surface in _showing(stack):
            if self.bus and not _blocked(surface, stack) and (root := self._read(surface, lambda node: True, stack)):
                for node, first, last in locate_text(self.bus, root, text):
                    point = first.centre
                    in_view = node.visible_box(_EVERYWHERE).contains(point) and not node.behind_dialog
                    if in_view and _reaches(point, node, surface, stack):
                        found.append((first, last))
        # A web page reports its text both for a paragraph and for each run in it.
        return list({first.centre: (first, last) for first, last in found}.values())

    def window_of(self, surface: Surface) -> Node | None:
        """The accessible window that is this X window, with nothing below it read yet."""
        if self.bus is None or surface.pid is None:
            return None
        self.bus.begin_query()
        windows = []
        for program in self.bus.programs(surface.pid):
            self.bus.go_direct(program)
            windows += read_windows(self.bus, program)
        title = surface.window.title
        for window in windows:
            _place(window, surface)

        def misfit(window: Node) -> int:
            return placement.misfit(window.box, surface)

        if surface.popup:
            # A GTK 4 popover is no window of its own, and one of about its size must not stand in for it.
            windows = [w for w in windows if misfit(w) <= placement.MARGIN and w.toolkit != Toolkit.GTK4]
        elif surface.window.dialog:
            # Chromium does not report its file chooser, and its main window must not stand in for that.
            windows = [window for window in windows if misfit(window) <= placement.MARGIN or window.name == title]
        # Maximised windows of one program differ only in their titles.
        return min(windows, key=lambda window: (misfit(window) // 8, window.name != title), default=None)

    def close(self) -> None:
        if self.bus:
            self.bus.close()

    def _at(self, point: Point, stack: list[Surface]) -> tuple[Node, Element] | None:
        top = surface_at(stack, point)
        if top is None:
            return None
        # A menu bar's menus have X windows of their own, but belong to the main window's tree.
        owners = [surface for surface in stack if top.popup and not surface.popup and surface.pid == top.pid]
        for surface in (top, *owners[:1]):
            probe = _Probe(self.bus, point)
            if root := self._read(surface, probe.leads_there if surface is top else _may_hold_menus, stack):
                hits = [
                    (node, element)
                    for node, element in elements_of(root, _EVERYWHERE)
                    if element.box.contains(point)
                    and (surface is not top or probe.allows(node))
                    and _reaches(point, node, surface, stack)
                ]
                if hits:
                    node, element = clicked(hits)
                    return node, replace(element, covered=node.behind_dialog or _blocked(surface, stack))
        return None

    def _read(
        self, surface: Surface, enter: Callable[[Node], bool], stack: list[Surface], nudges: int = 0
    ) -> Node | None:
        root = self.window_of(surface)
        if self.bus is None or root is None:
            return None
        if root.ref.bus not in self._woken:
            self._woken.add(root.ref.bus)
            wake(self.bus, root)
            return self._read(surface, enter, stack, nudges)
        popups = [other.window.box for other in stack if other.popup and other.pid == surface.pid]

        def is_entered(node: Node) -> bool:
            return not (quirks.is_closed(node, popups) or is_select_menu(node, popups)) and enter(node)

        expand(self.bus, root, is_entered, popups)
        self._options.read(self.bus, root, popups)
        misplaced = next(filter(_is_misplaced, root.walk()), None)
        # An open menu holds the pointer.
        if misplaced and self._nudge and not (nudges == MAX_NUDGES or popups or _blocked(surface, stack)):
            self._nudge(misplaced.box.centre)
            return self._read(surface, enter, stack, nudges + 1)
        read_texts(self.bus, root)
        read_shortcuts(self.bus, root)
        return root


class _Probe:
    """Chooses the branches that may hold the element at one point.

    The toolkits' own hit tests miss open menus, sidebars and tabbed dialogs, so we descend by geometry. They are
    asked only where geometry cannot do: in a web page, whose layers overlap, and in a grid too big to list.
    """

    def __init__(self, bus: Bus | None, point: Point) -> None:
        self._bus, self._point = bus, point
        self._web_path: set[Ref] = set()

    def leads_there(self, node: Node) -> bool:
        inside = node.box.contains(self._point)
        if self._bus and inside and node.is_sheet and (ref := hit(self._bus, node, self._point)):
            self._web_path.add(ref)
            read_nodes(self._bus, [(ref, node)])
        if node.in_page:
            return node.ref in self._web_path or _in_control(node)
        if self._bus and inside and node.role == Role.DOCUMENT_WEB:
            self._trace(self._bus, node)
        # A tab's page lies outside the tab, and Firefox's suggestions outside the address bar that holds them.
        overflows = node.role == Role.PAGE_TAB or (node.toolkit == Toolkit.FIREFOX and not node.is_web)
        return inside or overflows or _in_control(node) or not node.box.area

    def allows(self, node: Node) -> bool:
        return not node.in_page or node.ref in self._web_path

    def _trace(self, bus: Bus, page: Node) -> None:
        hit(bus, page, self._point)
        time.sleep(WEB_HIT_SECONDS)
        ref: Ref | None = page.ref
        for _ in range(MAX_DEPTH):
            if ref is None or (deeper := hit(bus, page, self._point, ref)) in (None, ref):
                break
            ref = deeper
        if ref == page.ref:
            ref = self._file_input(bus, page) or ref
        if ref == page.ref:  # Its own text is at the point, if anything.
            self._web_path.add(ref)
        while ref and ref != page.ref and ref not in self._web_path:
            self._web_path.add(ref)
            parent = bus.ask_one(attribute(ref, "Accessible.Parent"))
            ref = Ref(*parent) if parent else None

    def _file_input(self, bus: Bus, page: Node) -> Ref | None:
        """Chromium's hit test finds nothing on "Choose File", and finds the whole control on the words beside it."""
        if page.toolkit != Toolkit.CHROMIUM:
            return None
        beside = Point(self._point.x + round(CHOOSE_FILE_WIDTH * page.placement.scale), self._point.y)
        hit(bus, page, beside)
        time.sleep(WEB_HIT_SECONDS)
        ref = hit(bus, page, beside)
        found = read_nodes(bus, [(ref, replace(page, children=[]))]) if ref else []
        return next((node.ref for node in found if node.role == Role.BUTTON and node.box.contains(self._point)), None)


def _places_in_view(bus: Bus, grid: Node) -> list[tuple[int, int]]:
    """The rows and columns between the cells at the grid's corners, whose names are their addresses."""
    corners = [hit(bus, grid, grid.box.grown(-2).point_at(share, share)) for share in (0, 1)]
    names = bus.ask([attribute(ref, "Accessible.Name") for ref in corners if ref])
    addresses = [address for name in names if (address := cell_address(name or ""))]
    if len(addresses) < 2:
        return []
    (top, left), (bottom, right) = addresses
    return list(islice(product(range(top, bottom + 1), range(left, right + 1)), MAX_CELLS))


def _place(window: Node, surface: Surface) -> None:
    """Puts an accessible window where it would be if it were that X window."""
    same_title = window.name == surface.window.title
    if window.toolkit == Toolkit.GTK4:
        window.placement = placement.from_corner(window.box, surface)
        window.role = Role.DIALOG if surface.window.dialog else Role.FRAME  # It may call itself a filler.
    else:
        window.placement = placement.from_screen(window.box, surface, same_title)
    # Java gives its windows no place.
    window.box = surface.content if same_title and not window.box.area else window.placement.on_screen(window.box)


def _may_hold_more(node: Node) -> bool:
    """What is inside a named button or link only repeats its name, but GTK 4 keeps a button's popover there."""
    if node.toolkit == Toolkit.GTK4:
        return True
    return not (node.name and node.role in (Role.BUTTON, Role.LINK, Role.CHECK_BOX, Role.RADIO_BUTTON, Role.MENU_ITEM))


def _showing(stack: list[Surface]) -> Iterator[Surface]:
    for depth, surface in enumerate(stack):
        if not any(above.window.box.encloses(surface.window.box) for above in stack[:depth]):
            yield surface


def _may_hold_menus(node: Node) -> bool:
    """LibreOffice's root pane holds the document and no menu. Other toolkits keep drop-down lists anywhere."""
    if node.toolkit == Toolkit.GTK:
        return node.role not in (Role.TOOL_BAR, Role.ROOT_PANE, Role.STATUS_BAR)
    return True


def _in_control(node: Node) -> bool:
    """A control or a paragraph is read whole, since its words may come from any part of it."""
    return any(above.role in _READ_WHOLE or is_shape(above) for above in node.ancestors())


def _is_misplaced(node: Node) -> bool:
    """Until the pointer has moved over a new LibreOffice window, it places its widgets a menu bar too high."""
    return node.role == Role.ROOT_PANE and node.parent is not None and node.box.top < node.parent.box.top


def _reaches(point: Point, node: Node, surface: Surface, stack: list[Surface]) -> bool:
    """A program answers for covered points too, so X decides whether a click there would reach the node."""
    top = surface_at(stack, point)
    if top is None or top is surface:
        return top is surface
    return node.drops_down and top.popup and top.pid == surface.pid and top.window.box.grown(2).encloses(node.box)


def _blocked(surface: Surface, stack: list[Surface]) -> bool:
    """A dialog that is modal for no window on the screen, as Qt's may be, holds up its whole program."""
    shown = {other.id for other in stack}
    above = takewhile(lambda other: other is not surface, stack)
    return any(other.modal_for == surface.id for other in stack) or any(
        other.modal_for and other.modal_for not in shown and other.pid == surface.pid for other in above
    )
