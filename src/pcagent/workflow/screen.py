"""The screen as a workflow sees it: what is there now, and where a locator points."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from PIL import Image
from rapidfuzz import process

from pcagent.core.geometry import Box, Point
from pcagent.core.locator import KINDS, Locator, kind_of
from pcagent.core.patterns import matches, unescape
from pcagent.core.roles import Role
from pcagent.core.screen import Element, Window, keyboard_holder
from pcagent.desktop.pixels_only import parsed
from pcagent.desktop.protocols import Desktop
from pcagent.grounding.accessibility import SPOTS, grip
from pcagent.grounding.locating import (
    CONTROLS,
    HEADERS,
    TEXTS,
    around,
    column_of,
    contains,
    content_of,
    find_all,
    has_row,
    heading_of,
    listed,
    row_of,
    shown,
)
from pcagent.grounding.ocr import OPAQUE
from pcagent.vision.likeness import changed_share, identical
from pcagent.workflow.files import picture_of

# Their insides are only pixels.
DRAWN = frozenset(OPAQUE) - {Role.IMAGE}
# More than a caret or a spinner changes in a line.
_MOVED = 0.02
_BLANK_REACH = 12
# A link reaches a little beyond its letters.
_EDGE = 8
_KNOWN_BY_SIGHT = ("field", "dropdown", "checkbox", "dialog")
_LISTED = 8


@dataclass(frozen=True)
class Target:
    point: Point
    element: Element | None = None  # None for what is known only by its picture.

    @property
    def is_reported(self) -> bool:
        return self.element is not None and not self.element.drawn


@dataclass(frozen=True)
class Obstacle:
    """Why a step cannot be taken yet, in words for a person."""

    why: str
    may_scroll: bool = False  # Scrolling may remove it.
    is_final: bool = False  # It may be the answer, and so is not waited out.


@dataclass(frozen=True, eq=False)
class Look:
    """The window in front at one moment."""

    frame: Image.Image
    window: Window | None
    elements: Sequence[Element]

    @cached_property
    def is_reported(self) -> bool:
        """By its program, which knows what pixels do not show, such as where the keyboard is."""
        return any(not element.drawn for element in self.elements)

    @cached_property
    def state(self) -> object:
        return self.window and (self.window.id, self.window.title), state_of(self.elements)

    def __str__(self) -> str:
        """Its title and, for a dialog that nobody expected, what it says."""
        if self.window is None:
            return "no window"
        said = (shown(element) for element in self.elements if element.role in TEXTS and self.window.dialog)
        text = max(said, key=len, default="")
        return f'"{self.window.title}"' + (f', which says "{text}"' if text else "")

    @cached_property
    def focused(self) -> Element | None:
        return focused_in(self.elements)


def state_of(elements: Sequence[Element]) -> list[tuple[object, ...]]:
    """What they say, wherever they are and whichever has the keyboard."""
    return [(e.role, e.name, e.text, e.checked, e.selected, e.enabled) for e in content_of(elements)]


def focused_in(elements: Sequence[Element]) -> Element | None:
    """A field that suggests may report its highlighted suggestion as focused, and takes the keys itself."""
    holder = keyboard_holder(element for element in elements if element.focused)
    if holder and holder.role in KINDS["item"] and (whole := around(holder, elements, KINDS["list"])):
        fields = (e for e in elements if e.editable and e.role == Role.COMBO_BOX and not contains(whole, e))
        near = [e for e in fields if e.box.intersection(whole.box.grown(_BLANK_REACH)).area]
        return next((e for e in near if not e.box.intersection(whole.box.grown(-_BLANK_REACH)).area), holder)
    return holder


def with_headers(elements: Sequence[Element], earlier: Sequence[Element]) -> list[Element]:
    """A table's headings scroll out of view, and its columns stay where they were."""
    there = [element.box for element in elements if element.role in HEADERS]
    gone = (e for e in earlier if e.role in HEADERS and not any(b.left <= e.box.centre.x < b.right for b in there))
    headers = [replace(e, name=heading_of(e, earlier)) for e in gone]
    return [*elements, *(replace(e, covered=True, path=(-1,), box=e.box._replace(top=-2, bottom=-1)) for e in headers)]


def is_blank(frame: Image.Image, point: Point) -> bool:
    return frame.crop(Box(*point, *point).grown(_BLANK_REACH)).getcolors(1) is not None


class Screen:
    def __init__(self, desktop: Desktop, pictures: Mapping[str, str]) -> None:
        self.desktop, self._pictures = desktop, pictures
        self._spotted: tuple[Image.Image | None, dict[object, Point | None]] = None, {}
        self._last: Look | None = None
        self._headed: Look | None = None

    def look(self, again: bool = True) -> Look:
        """Unless `again`, the last look serves if no pixel has changed since."""
        seen, last = self.desktop.observe(), self._last
        if again or not (last and last.window == seen.window and identical(last.frame, seen.frame)):
            elements = listed(self.desktop, seen.window)
            if self._headed and self._headed.window == seen.window:
                elements = with_headers(elements, self._headed.elements)
            self._last = last = Look(seen.frame, seen.window, elements)
            if any(element.role in HEADERS for element in elements):
                self._headed = last
        assert last
        return last

    def forget(self) -> None:
        """Input has been sent, and may have changed what no pixel shows."""
        self._last = None

    def aim(self, locator: Locator, look: Look, to_read: bool = False) -> Target | Obstacle:
        """The one match, if it is still, enabled and uncovered."""
        if locator.role == "window" and look.window and locator.at and not locator.within:
            point = look.window.box.point_at(locator.at[0] / 100, locator.at[1] / 100)
            return Target(point) if is_blank(look.frame, point) else Obstacle("that place is no longer blank")
        elsewhere = locator.within is not None and locator.within.role == "window"
        elements = self.desktop.elements() if elsewhere else look.elements
        found = _matches(locator, elements)
        if not found and (
            not look.is_reported or (locator.role is None and (locator.picture or self._unreported(look)))
        ):
            if spot := self._by_picture_alone(locator, look):
                return Target(spot)
            if not locator.texts and locator.picture:
                return Obstacle(f"no one place looks like {locator}", may_scroll=locator.within is not None)
            found = _matches(locator, elements := self.drawn(look))
        if len(found) > 1 and (spot := self._by_picture(locator, look.frame)):
            found = [element for element in found if element.box.grown(_EDGE * element.drawn).contains(spot)] or found
        if len(found) != 1:
            return _not_one(locator, found, elements)
        if not (found[0].enabled or to_read):
            return Obstacle(f"{locator} is disabled")
        return self.reach(found[0], look, locator)

    def shows(self, locator: Locator, look: Look) -> bool:
        """Whether anything matches, even if it could not be clicked."""
        if _matches(locator, look.elements):
            return True
        is_drawn = not look.is_reported or locator.picture or (locator.within and locator.within.role == "window")
        return bool(is_drawn) and isinstance(self.aim(locator, look), Target)

    def reach(self, element: Element, look: Look, locator: Locator) -> Target | Obstacle:
        """A point at which the system says that a click would reach it."""
        blocker = None
        for point in _points(element, locator, look.elements):
            there = element if element.drawn else self.desktop.element_at(point)
            if there and not there.covered and _reaches(there, element, look.elements):
                # A row is known by its text, so all of it must have stayed where it was.
                box = element.box._replace(left=0, right=look.frame.width) if locator.within else element.box
                is_still = changed_share(look.frame.crop(box), self.desktop.observe().frame.crop(box)) <= _MOVED
                return (
                    Target(point, element) if is_still or element.role in OPAQUE else Obstacle(f"{locator} is moving")
                )
            blocker = blocker or there
        by = f" by {blocker}" if blocker and blocker.role not in KINDS["document"] else ""
        return Obstacle(f"{locator} is covered{by}", may_scroll=True)

    def twins(self, locator: Locator, element: Element, look: Look) -> int:
        """How many rows that are out of view it would match too."""
        wanted = locator.within.has if locator.within and locator.within.role == "row" else ()
        row = row_of(element, look.elements)
        groups = [[e for e in row if each.name and matches(each.name, shown(e), any_case=True)] for each in wanted]
        groups += [[element]] if locator.name else []
        # A text that two cells show together, is beyond this.
        if not (groups and all(groups) and has_row(element, look.elements)):
            return 0
        rows: frozenset[int] | None = None
        for group in groups:
            holder = min(group, key=lambda each: each.box.area)
            alike = self.desktop.rows_alike(holder.box.centre, shown(holder))
            if not (rows := alike if rows is None else rows & alike):
                return 0
        return len(rows or ())

    def drawn(self, look: Look) -> list[Element]:
        """What the pixels show where the program reports nothing."""
        if look.elements and not look.is_reported:
            return list(look.elements)
        if not (regions := self._unreported(look)):
            return []
        picture = Image.new("RGB", look.frame.size, "white")
        for box in regions:
            picture.paste(look.frame.crop(box), box)
        return [element for element in parsed(picture).elements if not element.covered]

    def _unreported(self, look: Look) -> list[Box]:
        """The window or a pop-up of it that has no elements, and canvases."""
        if (window := look.window) is None:
            return [Box(0, 0, *look.frame.size)]
        popups = (other for other in self.desktop.windows() if other.dialog and other.pid == window.pid)
        boxes = {window.box, *(popup.box for popup in popups)}
        empty = [box for box in boxes if not any(box.grown(_BLANK_REACH).encloses(e.box) for e in look.elements)]
        return empty + [element.box for element in look.elements if element.role in DRAWN]

    def _by_picture_alone(self, locator: Locator, look: Look) -> Point | None:
        """In a row that is named, it is looked for only there."""
        if not (locator.picture and locator.within and locator.within.has):
            return self._by_picture(locator, look.frame)
        anchors = find_all(Locator(role="text", within=locator.within), self.drawn(look))
        lines = {anchor.box.centre.y // anchor.box.height: anchor.box for anchor in anchors}.values()
        bands = (box._replace(left=0, right=look.frame.width).grown(box.height) for box in lines)
        points = [point for band in bands if (point := self._by_picture(locator, look.frame, band))]
        return points[0] if points and all(point.distance(points[0]) <= _BLANK_REACH for point in points) else None

    def _by_picture(self, locator: Locator, frame: Image.Image, region: Box | None = None) -> Point | None:
        """A search that fails takes a second, and a step that waits would make it again and again."""
        if locator.picture is None:
            return None
        from pcagent.vision.matching import find_spot  # OpenCV is slow to load.

        last, known = self._spotted
        if not (last and identical(last, frame)):
            self._spotted = frame, (known := {})
        if (key := (locator.picture, region)) not in known:
            picture, region = picture_of(self._pictures[locator.picture]), region or Box(0, 0, *frame.size)
            found = find_spot(picture, Point(picture.width // 2, picture.height // 2), frame.crop(region))
            known[key] = found and Point(found[0].x + region.left, found[0].y + region.top)
        return known[key]


def _matches(locator: Locator, elements: Sequence[Element]) -> list[Element]:
    """Among drawn elements, a role alone says too little: the only icon that was made out may be another."""
    is_told = bool(locator.texts) or (not locator.picture and locator.role in _KNOWN_BY_SIGHT)
    return [element for element in find_all(locator, elements) if is_told or not element.drawn]


def _points(element: Element, locator: Locator, elements: Sequence[Element]) -> Iterator[Point]:
    """A cell or a page is not clicked on a control that it holds."""
    inner = [e.box for e in elements if e.role in CONTROLS and e is not element and contains(element, e)]
    spots = [grip(element), *SPOTS, (0.98, 0.5)]
    if element.role == Role.DATE_EDITOR:
        spots = [(min(0.5, element.box.height / 2 / element.box.width), 0.5)]
    if locator.at and not (element.drawn and element.role not in CONTROLS):
        spots = [(locator.at[0] / 100, locator.at[1] / 100), *(() if element.role in OPAQUE else spots)]
    points = list(dict.fromkeys(element.box.point_at(*spot) for spot in spots))
    free = [point for point in points if element.role in CONTROLS or not any(box.contains(point) for box in inner)]
    yield from free or points[:1]


def _reaches(there: Element, element: Element, elements: Sequence[Element]) -> bool:
    def is_same(one: Element, other: Element) -> bool:
        overlap = one.box.intersection(other.box).area
        return (one.role, one.name) == (other.role, other.name) and 2 * overlap > max(one.box.area, other.box.area)

    if is_same(there, element):
        return True
    twin = next((other for other in elements if is_same(there, other)), None)
    if twin is None:  # Only a listing leaves out what is inside a named control.
        return element.box.encloses(there.box) and there.role not in CONTROLS
    # An empty layer over the page answers as the page does.
    is_page = twin.role == Role.DOCUMENT_WEB and bool(element.caption or element.role in CONTROLS)
    return contains(element, twin) or (contains(twin, element) and not is_page)


def _not_one(locator: Locator, found: Sequence[Element], elements: Sequence[Element]) -> Obstacle:
    if found:
        return Obstacle(f"{len(found)} elements match {locator}, and it must be one")
    elements = content_of(elements)
    wanted = next((each for each in (locator.within.has if locator.within else ()) if each.name), locator)
    if wanted is locator:
        kin = [e for e in elements if locator.role in (None, kind_of(e.role)) or e.role == Role.SEEN_TEXT]
        there = [e.label or e.name if locator.label else shown(e) or e.name for e in kin]
    else:
        there = [shown(e) for e in elements if shown(e) and wanted.column in (None, column_of(e, elements))]
    nearest = nearest_of(wanted.name or wanted.label or "", there)
    return Obstacle(f"{'it' if wanted is locator else 'that row'} is not there{nearest}", may_scroll=True)


def nearest_of(pattern: str, texts: Sequence[str]) -> str:
    """For the end of a sentence that says what is missing."""
    near = process.extract(unescape(pattern), list(dict.fromkeys(filter(None, texts))), limit=_LISTED)
    return ". In view: " + ", ".join(f'"{text}"' for text, _, _ in near) if near else ""
