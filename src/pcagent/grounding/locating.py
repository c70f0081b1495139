"""Finds the elements that a locator names. It is exact: nothing that is only similar is given."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from pcagent.core.locator import KINDS, Locator, kind_of
from pcagent.core.patterns import matches
from pcagent.core.roles import MENU_ITEMS, Role
from pcagent.core.screen import Element, Window, cell_address
from pcagent.core.steps import MASK
from pcagent.desktop.protocols import Scene

FIELDS = KINDS["field"] | KINDS["password"] | KINDS["dropdown"] | {Role.LIST_BOX, Role.SLIDER}
CONTROLS = FIELDS | MENU_ITEMS | KINDS["button"] | KINDS["link"] | KINDS["checkbox"] | KINDS["radio"] | KINDS["tab"]
HEADERS = KINDS["column header"]
TEXTS = KINDS["text"] | {Role.HEADING}
_ROWS = KINDS["row"] | KINDS["item"] | {Role.ARTICLE}
# How far a value may stand from the caption before it, and from the one above it.
_ACROSS, _DOWN, _OVERLAP = 600, 48, 8
_TYPED_IN = {"field", "password", "dropdown"}
_UNTITLED = {"toolbar", "menu", "list", "table", "tab", "document", "window"}
_HOLDERS = {"toolbar", "list", "table", "row", "document", "window", "dialog", "group"}
_DECORATION = " :：*"


def listed(scene: Scene, window: Window | None) -> list[Element]:
    """The elements of the window in front, with the cells of a spreadsheet in it."""
    elements = in_front(scene.elements(), window)
    sheet = next((element for element in elements if element.role == Role.DOCUMENT_SPREADSHEET), None)
    cells = scene.cells() if sheet else []
    return elements + [replace(cell, path=(*sheet.path, -1, n)) for n, cell in enumerate(cells) if sheet]


def in_front(elements: Sequence[Element], window: Window | None) -> list[Element]:
    """Those of that window, and of the menus and lists that are open."""
    exposed = [element for element in elements if not element.covered]
    if window is None:
        return exposed
    own = {root_of(element) for element in exposed if window.box.contains(element.box.centre)}
    own = {window.title} if window.title in own else own  # Another may show a corner within its box.
    return [element for element in exposed if root_of(element) in own or not root_of(element)]


def root_of(element: Element) -> str:
    """The name of its window; none for a pop-up."""
    top = element.ancestors[-1] if element.ancestors else None
    return top.name if top and top.role in (Role.FRAME, *KINDS["dialog"]) else ""


def content_of(elements: Sequence[Element]) -> list[Element]:
    """Without tooltips, and without a browser's own bars."""
    holders = [e for e in elements if e.role == Role.DOCUMENT_WEB]
    holders += [e for e in elements if e.role in KINDS["dialog"] | {Role.MENU} and holders]
    kept = (e for e in elements if not holders or e.role in MENU_ITEMS or any(contains(h, e) for h in holders))
    return [e for e in kept if e.role != Role.TOOL_TIP and all(a.role != Role.TOOL_TIP for a in e.ancestors)]


def find_all(locator: Locator, elements: Sequence[Element]) -> list[Element]:
    """Letter case counts, unless nothing matches in that case."""
    found = _Search(elements, any_case=False).find(locator) or _Search(elements, any_case=True).find(locator)
    # A browser has a Back button and a field of its own.
    found = [element for element in found if is_in_a_page(element)] or found
    if locator.nth is None:
        return found
    return found[locator.nth - 1 : locator.nth] if locator.of in (None, len(found)) else []


def shown(element: Element) -> str:
    """The text that it shows, other than what has been entered in it. A spreadsheet's cell is named by its address."""
    if is_sheet_cell(element):
        return element.text
    return "" if element.role in FIELDS or element.editable else element.name or element.text


def choice_of(control: Element, elements: Sequence[Element]) -> str:
    """What a list or a field shows as chosen; empty if it does not say."""
    inside = [element for element in elements if element is not control and contains(control, element)]
    if control.role in KINDS["list"]:
        return next((shown(element) for element in inside if element.selected), "")
    if control.text or control.editable:
        return control.text
    parts = (e for e in inside if e.role in KINDS["field"] | KINDS["text"])
    texts = [text for e in parts if (text := e.name if e.text in ("", MASK) else e.text)]
    # Outside web pages, a drop-down list is named by its choice.
    return " ".join(texts) or ("" if is_in_a_page(control) else control.name)


def is_in_a_page(element: Element) -> bool:
    return any(above.role == Role.DOCUMENT_WEB for above in element.ancestors)


def is_sheet_cell(element: Element) -> bool:
    in_sheet = any(above.role == Role.DOCUMENT_SPREADSHEET for above in element.ancestors)
    return in_sheet and element.role == Role.TABLE_CELL and cell_address(element.name) is not None


def caption(text: str) -> str:
    """A label without its colon, or its mark for a required field."""
    return text.strip(_DECORATION)


def contains(outer: Element, inner: Element) -> bool:
    """By the tree where the system gives one, and otherwise by their boxes."""
    if outer.path and inner.path:
        return inner.path[: len(outer.path)] == outer.path
    return outer.box.encloses(inner.box)


def innermost(elements: Sequence[Element]) -> list[Element]:
    def holds(outer: Element, inner: Element) -> bool:
        return inner is not outer and contains(outer, inner) and not contains(inner, outer)

    return [outer for outer in elements if not any(holds(outer, inner) for inner in elements)]


def around(element: Element, elements: Sequence[Element], roles: frozenset[Role]) -> Element | None:
    """The nearest with one of those roles that holds it, which may be the element itself."""
    holders = (other for other in elements if other.role in roles and contains(other, element))
    return min(holders, key=lambda other: (-len(other.path), other.box.area), default=None)


def dialog_around(element: Element, elements: Sequence[Element], window: Window | None) -> list[Element]:
    """What is in the dialog that holds it, whether that is a window or is drawn in one."""
    if dialog := around(element, elements, KINDS["dialog"]):
        return [other for other in elements if contains(dialog, other)]
    return in_front(elements, window) if window and window.dialog else []


def row_of(element: Element, elements: Sequence[Element]) -> list[Element]:
    """What is in its row or list item. Most toolkits report no rows, and there it is what is level with it."""
    if row := around(element, elements, _ROWS):
        return [other for other in elements if contains(row, other)]
    table = around(element, elements, KINDS["table"])
    level = (other for other in elements if _is_level(other, element) and other.box.height <= 3 * element.box.height)
    return [other for other in level if table is None or is_sheet_cell(other) or contains(table, other)]


def has_row(element: Element, elements: Sequence[Element]) -> bool:
    return not element.path or is_sheet_cell(element) or around(element, elements, _ROWS | KINDS["table"]) is not None


def group_of(element: Element, elements: Sequence[Element], up: int) -> list[Element]:
    if not element.path:
        return row_of(element, elements)
    prefix = element.path[: max(1, len(element.path) - up)]
    group = [other for other in elements if other.path[: len(prefix)] == prefix]
    return [] if any(other.role == Role.DOCUMENT_WEB for other in group) else group


def column_of(element: Element, elements: Sequence[Element]) -> str:
    """The heading above it. In a spreadsheet that is the first cell with text."""

    def is_above(other: Element) -> bool:
        return other.box.left <= element.box.centre.x < other.box.right and other.box.top < element.box.top

    if is_sheet_cell(element):
        cells = [other for other in elements if is_sheet_cell(other) and other.text and is_above(other)]
        return min(cells, key=lambda cell: cell.box.top).text if cells else ""
    table = around(element, elements, KINDS["table"])
    headers = [other for other in elements if table and other.role in HEADERS and is_above(other)]
    own = [header for header in headers if table and (header.covered or contains(table, header))]
    return heading_of(max(own, key=lambda header: header.box.top), elements) if own else ""


def heading_of(header: Element, elements: Sequence[Element]) -> str:
    """Its name also has those of its icons for sorting, which come and go."""
    links = [e for e in elements if e.role == Role.LINK and e.name and header.path and contains(header, e)]
    return max(links, key=lambda link: link.box.width).name if links else shown(header)


def beside(element: Element, elements: Sequence[Element], way: str) -> Element | None:
    """The nearest text, field or cell that is to its `left` or `right`, or `above` or `below` it."""

    def gap(other: Element) -> float:
        first, second = (other.box, element.box) if way in ("left", "above") else (element.box, other.box)
        if way in ("left", "right"):
            level = (
                second.top - _OVERLAP <= first.centre.y <= second.bottom or first.top <= second.centre.y < first.bottom
            )
            distance, reach = second.left - first.right, _ACROSS
        else:
            level = second.left < first.right and first.left < second.right
            distance, reach = second.top - first.bottom, _DOWN
        return max(distance, 0) if level and -_OVERLAP <= distance <= reach else float("inf")

    def offset(other: Element) -> int:
        """In lines, so that a cell and its text are alike."""
        return abs(other.box.centre.y - element.box.centre.y) // _OVERLAP if way in ("left", "right") else 0

    things = (
        other
        for other in elements
        if (caption(shown(other)) or other.role in FIELDS | KINDS["checkbox"] or other.role == Role.TABLE_CELL)
        and not (contains(other, element) or contains(element, other))
    )
    nearest = min(
        things, key=lambda other: (gap(other) == float("inf"), offset(other), gap(other), -other.box.area), default=None
    )
    return nearest if nearest and gap(nearest) < float("inf") else None


def texts_of(elements: Sequence[Element]) -> Iterator[tuple[str, Element]]:
    """What each shows, and what two neighbouring cells show together, as a first and a last name do."""
    yield from ((text, element) for element in elements if (text := shown(element)))
    for first, second in pairwise(element for element in elements if element.role in KINDS["cell"]):
        if shown(first) and shown(second) and _is_level(first, second):
            yield f"{shown(first)} {shown(second)}", first


def _is_level(one: Element, other: Element) -> bool:
    return other.box.top <= one.box.centre.y < other.box.bottom or one.box.top <= other.box.centre.y < one.box.bottom


class _Search:
    def __init__(self, elements: Sequence[Element], any_case: bool) -> None:
        self._all, self._any_case = elements, any_case

    def find(self, locator: Locator) -> list[Element]:
        found = [element for element in self._all if not element.covered and _is_a(element, locator)]
        if (name := locator.name) is not None:
            found = [element for element in found if self._is_named(element, name)]
        if locator.label is not None:
            found = self._labelled(found, locator.label)
        elif name is None:  # A date's day, month and year are no fields of their own.
            wholes = [element for element in found if element.role == Role.DATE_EDITOR]
            found = [e for e in found if not any(whole is not e and contains(whole, e) for whole in wholes)]
        if (column := locator.column) is not None:
            found = [element for element in found if self._fits(column, column_of(element, self._all))]
            found = found if locator.role or name else [e for e in found if e.role in KINDS["cell"]]
        if locator.has:
            found = [e for e in found if self._has(locator, [inner for inner in self._all if contains(e, inner)])]
        if within := locator.within:
            found = list(filter(self._is_in(within), found))
        if locator.below is not None:
            found = self._below(found, locator.below, is_named=bool(name or locator.label))
        # What looks like a button comes before a bare text that only may be one.
        is_sure = locator.role in ("button", "checkbox", "radio", "menu item", *_TYPED_IN)
        sure = [e for e in found if not e.drawn or kind_of(e.role) == locator.role] if is_sure else []
        return innermost(sure or found)

    def _fits(self, pattern: str, text: str) -> bool:
        return matches(pattern, text, self._any_case)

    def _is_named(self, element: Element, name: str) -> bool:
        texts = (element.name, shown(element)) if element.name or shown(element) else (element.tip,)
        return any(self._fits(name, text) for text in texts)

    def _captions(self, text: str) -> list[Element]:
        return [e for e in self._all if shown(e) and self._fits(caption(text), caption(shown(e)))]

    def _labelled(self, found: list[Element], label: str) -> list[Element]:
        def is_its(text: str) -> bool:
            return bool(text) and self._fits(caption(label), caption(text))

        controls = [e for e in found if e.role in FIELDS | KINDS["checkbox"] | KINDS["button"] or e.editable]
        # A field's own name is the program's word, while its label may only stand near it.
        if named := [e for e in controls if is_its(e.name)] or [e for e in controls if is_its(e.label)]:
            return [e for e in named if not any(o is not e and contains(o, e) for o in named)]
        values = [value for each in innermost(self._captions(label)) if (value := beside(each, self._all, "right"))]
        # A label and its value may be one text.
        inline = (e for e in found if self._fits(f"{caption(label)}:{{*}}", shown(e)) and not is_its(shown(e)))
        return self._as_values(values, found) if values else list(inline)

    def _below(self, found: list[Element], text: str, is_named: bool) -> list[Element]:
        captions = innermost(self._captions(text))
        if not is_named:
            return self._as_values([value for c in captions if (value := beside(c, self._all, "below"))], found)
        under = ([e for e in found if e.box.top >= each.box.bottom - _OVERLAP] for each in captions)
        return [e for some in under for e in some if e.box.top <= min(other.box.top for other in some) + _OVERLAP]

    def _as_values(self, values: list[Element], found: list[Element]) -> list[Element]:
        """Each itself if it is of the kind that is sought, or else what it holds of that kind."""
        return [e for v in values for e in ([v] if v in found else (e for e in found if contains(v, e)))]

    def _is_in(self, within: Locator) -> Callable[[Element], bool]:
        if within.role == "row":
            return lambda element: self._has(within, row_of(element, self._all))
        if within.role == "group" and within.name is None:
            return lambda element: self._has(within, group_of(element, self._all, within.up or 1))
        if within.name is not None and not (within.has or within.within):
            name, roles = within.name, KINDS.get(within.role or "", {within.role})

            def is_in(element: Element) -> bool:
                names = [above.name for above in element.ancestors if within.role is None or above.role in roles]
                # Pixels do not show what a toolbar or a list is called.
                is_unknown = element.drawn and within.role in _UNTITLED and not any(names)
                return is_unknown or any(self._fits(name, each) for each in names)

            return is_in
        holders = self.find(within)
        return lambda element: any(holder is not element and contains(holder, element) for holder in holders)

    def _has(self, holder: Locator, inside: list[Element]) -> bool:
        def is_there(wanted: Locator) -> bool:
            if wanted.name is None or wanted.role:
                return any(element in inside for element in self.find(wanted))
            return any(
                self._fits(wanted.name, text)
                and (wanted.column is None or self._fits(wanted.column, column_of(element, self._all)))
                for text, element in texts_of(inside)
            )

        return all(map(is_there, holder.has))


def _is_a(element: Element, locator: Locator) -> bool:
    """A role that was told from pixels is only a look: a link may be drawn as a button, and a tab as bare text."""
    role, kind = locator.role, kind_of(element.role)
    if role in (None, kind):
        return True
    if not (element.drawn or element.role == Role.SEEN_TEXT) or not locator.texts or role in _HOLDERS:
        return False
    if element.role == Role.COMBO_BOX and role in ("button", "menu"):
        return True
    if role in _TYPED_IN or element.role in FIELDS:
        return role in _TYPED_IN and element.role in FIELDS
    return kind not in _HOLDERS and (locator.name is not None or kind == "text")
