"""What stands round each element of a screen: its groups, row, column, heading and part of the window."""

from collections.abc import Sequence
from functools import cached_property, reduce

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Ancestor, Element, cell_address
from pcagent.grounding.layout import ADJACENT, NEAR, level, section_under
from pcagent.grounding.lexicon import Words, terms
from pcagent.grounding.names import bears, is_icon, is_in_a_popup, kind_terms, names_in, names_of
from pcagent.grounding.tokens import Token, plain
from pcagent.grounding.vocabulary import CELLS, DIALOGS, LISTS, MENU_ITEMS, REGIONS, Region

_COLUMN_HEADERS = (Role.COLUMN_HEADER, Role.TABLE_COLUMN_HEADER)
_ROWS = (Role.TABLE_ROW, Role.LIST_ITEM, Role.TREE_ITEM)
_TITLED = (Role.FRAME, Role.WINDOW, Role.DOCUMENT_WEB)
_SURFACES = DIALOGS | {Role.DOCUMENT_WEB, Role.FRAME}
_CAPTIONS = (Role.LABEL, Role.STATIC, Role.SEEN_TEXT)
# A title is shared by all that its window or page holds, so it says less of any one element.
_TITLE = 0.4
# A weaker likeness to something nearby is chance.
_LEAST_LIKENESS = 0.45
# Of two captions, the nearer is the one that is meant. Each pixel takes this much from a caption's worth.
_FADING = 1 / 5000
_TALLEST_ROW = 140
_SIDEBAR_SHARE = 0.3


class Surroundings:
    def __init__(self, elements: Sequence[Element]) -> None:
        self.elements = elements
        self.visible = [element for element in elements if not element.covered]
        self._bearers: dict[Token, list[tuple[Element, float]]] = {}
        self._sections: dict[Box, set[Box]] = {}
        self._extents: dict[Ancestor | None, Box] = {}
        self._lists: dict[Box, Box | None] = {}

    @cached_property
    def captions(self) -> frozenset[Words]:
        titles = {above.name for element in self.elements for above in element.ancestors}
        every = (*map(names_of, self.elements), names_in(tuple(sorted(titles))))
        return frozenset(name for names in every for name in names.whole)

    def support(self, token: Token, element: Element) -> float:
        """From 0 to 1, how surely that word is said of something that the element belongs to."""
        best = title = 0.0
        for above in element.ancestors:
            if above.role in _TITLED:
                title = max(title, _TITLE * bears(names_in((above.name,)), token))
            else:
                best = max(best, bears(names_in((above.name,)), token))
        for other, strength in self.bearers(token):
            if strength > best and other is not element:
                best = max(best, strength * self._tie(element, other))
        if (region := REGIONS.get(token.words)) and self.is_in(element, region):
            return 1
        return (
            1 if kind_terms(element.role).issuperset(terms(token.words)) else best if best >= _LEAST_LIKENESS else title
        )

    def bearers(self, token: Token) -> list[tuple[Element, float]]:
        if token not in self._bearers:
            strengths = ((element, bears(names_of(element), token)) for element in self.visible)
            self._bearers[token] = [each for each in strengths if each[1] >= _LEAST_LIKENESS]
        return self._bearers[token]

    def is_a_group(self, token: Token) -> bool:
        """Whether a group or a heading on the screen has that name."""
        groups = {above.name for element in self.visible for above in _groups(element)}
        return any(bears(names_in((name,)), token) > 0.9 for name in groups) or any(
            strength > 0.9 and self._section(element) for element, strength in self.bearers(token)
        )

    def is_in_group(self, token: Token, element: Element) -> bool:
        return any(bears(names_in((above.name,)), token) > 0.7 for above in _groups(element)) or any(
            strength > 0.7 and element.box in self._section(other) for other, strength in self.bearers(token)
        )

    def header_of(self, element: Element) -> Element | None:
        x, y = element.box.centre
        above = (
            header for header in self._headers if header.box.left <= x < header.box.right and header.box.bottom <= y
        )
        own = (h for h in above if self.list_of(h) == self.list_of(element) and surface(h) == surface(element))
        header = max(own, key=lambda header: header.box.top, default=None)
        return header if header and element.box.width <= header.box.width + ADJACENT else None

    def list_of(self, element: Element) -> Box | None:
        """The innermost table, list or tree round it."""
        if (box := element.box) not in self._lists:
            under = (
                other for other in self._every_list if other.box.contains(box.centre) and other.box.area >= box.area
            )
            around = (other.box for other in under if _layer(other) == _layer(element))
            self._lists[box] = min(around, key=lambda other: other.area, default=None)
        return self._lists[box]

    def share_a_row(self, one: Element, other: Element) -> bool:
        if _layer(one) != _layer(other) or max(one.box.height, other.box.height) > _TALLEST_ROW:
            return False
        if any(row.contains(one.box.centre) and row.contains(other.box.centre) for row in self._rows):
            return True
        if not level(one.box, other.box):
            return False
        own, its = self.list_of(one), self.list_of(other)
        if own == its or max(one.box.left - other.box.right, other.box.left - one.box.right) <= ADJACENT:
            return True
        # In a picture, a table seems to end before a last column of icons.
        table = None if own and its else own or its
        return one.drawn and table is not None and 0 <= one.box.left - table.right <= NEAR / 2 and is_icon(one)

    def is_in(self, element: Element, region: Region) -> bool | None:
        """None where what programs report cannot tell."""
        holders = [above.role for above in element.ancestors]
        on_the_web = Role.DOCUMENT_WEB in holders
        in_a_bar = bool({Role.TOOL_BAR, Role.MENU_BAR, Role.STATUS_BAR} & set(holders))
        in_a_menu = is_in_a_popup(element)
        match region:
            case Region.DIALOG:
                return not DIALOGS.isdisjoint(holders) or (None if element.drawn and not self._has_dialog else False)
            case Region.MENU:
                return in_a_menu or (
                    None if (on_the_web or element.drawn) and not (self._has_open_menu or in_a_bar) else False
                )
            case Region.SUBMENU:
                return holders.count(Role.MENU) > 1 or (None if in_a_menu else self.is_in(element, Region.MENU))
            case Region.MENU_BAR:
                return (element.role in MENU_ITEMS and not in_a_menu) or (False if in_a_bar else None)
            case Region.TOOLBAR:
                return False if element.role in MENU_ITEMS else Role.TOOL_BAR in holders or None
            case Region.STATUS_BAR:
                return Role.STATUS_BAR in holders or (False if in_a_bar else None)
            case Region.TITLE_BAR:
                return Role.TITLE_BAR in holders or (False if holders[1:] else None)
            case Region.SIDEBAR:
                return False if element.role in MENU_ITEMS else self._is_in_a_sidebar(element) or None
            case Region.PAGE:
                return on_the_web or (False if element.ancestors[-1:] in self._browsers else None)
            case Region.BROWSER:
                return (not on_the_web and element.ancestors[-1:] in self._browsers) or None
            case Region.BROWSER_BARS:
                return False if on_the_web else self.is_in(element, Region.BROWSER)
            case Region.DOCUMENT:
                return False if in_a_bar else any(role.startswith("document") for role in holders) or None
            case Region.LIST:
                return (
                    False
                    if in_a_bar and not in_a_menu
                    else bool(self.list_of(element)) or element.role in CELLS or None
                )
            case Region.TABS:
                return element.role == Role.PAGE_TAB or Role.PAGE_TAB in holders[:1] or None

    def place_of(self, element: Element) -> tuple[float | None, float | None]:
        """How far across and down its window, dialog or page it is, from 0 to 1. None where that is too small."""
        if (own := surface(element)) not in self._extents:
            boxes = (other.box for other in self.elements if surface(other) == own and other.caption)
            self._extents[own] = reduce(Box.union, boxes, element.box)
        extent = self._extents[own].union(element.box)
        across, down = extent.fractions(element.box.centre)
        return across if extent.width > 4 * ADJACENT else None, down if extent.height > 4 * ADJACENT else None

    def _tie(self, element: Element, other: Element) -> float:
        """How far what `other` says holds for the element too."""
        box, its = element.box, other.box
        if _layer(element) != _layer(other):
            return 0
        if box in self._section(other) or (other in self._headers and self.header_of(element) is other):
            return 1
        if self.share_a_row(element, other):
            apart = max(box.left - its.right, its.left - box.right, 0)
            is_apart = is_icon(other) or other.role in MENU_ITEMS or other.role == element.role == Role.PAGE_TAB
            is_in_another_pane = apart > NEAR / 2 and not self.list_of(element) and _groups(element) != _groups(other)
            return 0 if is_apart or is_in_another_pane else 1 - _FADING * apart
        down = box.top - its.bottom
        if other.role in _CAPTIONS and abs(box.left - its.left) <= ADJACENT and -4 <= down <= NEAR:
            return 0.8 - 2 * _FADING * down
        return 0

    def _section(self, heading: Element) -> set[Box]:
        if heading.box not in self._sections or not self._sections[heading.box]:
            under = section_under(heading, self.visible)
            self._sections[heading.box] = {other.box for other in under if surface(other) == surface(heading)}
        return self._sections[heading.box]

    def _is_in_a_sidebar(self, element: Element) -> bool:
        if any("sidebar" in plain(above.name) for above in element.ancestors):
            return True
        across, down = self.place_of(element)
        at_a_side = across is not None and min(across, 1 - across) < _SIDEBAR_SHARE
        return at_a_side and element.box.width < NEAR and (down is None or down > 0.1)

    @cached_property
    def _headers(self) -> list[Element]:
        """A spreadsheet has none, but the first text in each of its columns."""
        tops: dict[int, Element] = {}
        for cell in self.visible:
            if cell.role == Role.TABLE_CELL and cell.editable and cell.text and (address := cell_address(cell.name)):
                tops.setdefault(address[1], cell)
        return [*(element for element in self.visible if element.role in _COLUMN_HEADERS), *tops.values()]

    @cached_property
    def _every_list(self) -> list[Element]:
        return [element for element in self.visible if element.role in LISTS]

    @cached_property
    def _rows(self) -> list[Box]:
        """A list item that is taller than a line may hold a whole list, but then it holds other items."""
        rows = [element.box for element in self.visible if element.role in _ROWS and element.box.height <= _TALLEST_ROW]
        return [row for row in rows if not any(other.height < row.height and row.encloses(other) for other in rows)]

    @cached_property
    def _has_dialog(self) -> bool:
        return any(element.role in DIALOGS for element in self.visible)

    @cached_property
    def _has_open_menu(self) -> bool:
        return any(element.role in MENU_ITEMS and is_in_a_popup(element) for element in self.visible)

    @cached_property
    def _browsers(self) -> set[tuple[Ancestor, ...]]:
        return {element.ancestors[-1:] for element in self.elements if element.role == Role.DOCUMENT_WEB}


def surface(element: Element) -> Ancestor | None:
    """The dialog, web page or window that it is in."""
    surfaces = (above for above in element.ancestors if above.role in _SURFACES)
    return next(surfaces, None)


def dialog_of(element: Element) -> object:
    """Qt calls the contents of a docked panel a dialog too, but that has no title."""
    holders = element.ancestors
    on_the_web = any(above.role == Role.DOCUMENT_WEB for above in holders)
    dialogs = (above for above in holders if above.role in DIALOGS)
    return next((above for above in dialogs if above.name or on_the_web or above is holders[-1]), None)


def _layer(element: Element) -> object:
    """What lies in different layers is not side by side, wherever it is."""
    return surface(element), is_in_a_popup(element)


def _groups(element: Element) -> list[Ancestor]:
    return [above for above in element.ancestors if above.role not in _SURFACES]
