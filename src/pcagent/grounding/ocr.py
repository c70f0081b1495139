"""Candidates from text that is read off the pixels, wherever programs report nothing."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product

from PIL import Image

from pcagent.core.geometry import Box, Point
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.desktop.pixels_only import parsed
from pcagent.grounding.accessibility import AccessibilitySource
from pcagent.grounding.choice import choose
from pcagent.grounding.picture import Picture
from pcagent.grounding.results import Candidate, NotFound, Search
from pcagent.grounding.values import with_values

# Elements whose insides are only pixels.
OPAQUE = (Role.CANVAS, Role.DRAWING_AREA, Role.IMAGE, Role.EMBEDDED, Role.VIDEO, Role.UNKNOWN)
_FILLING = (Role.PANEL, Role.FILLER, Role.SCROLL_PANE)
_SMALLEST_READABLE = 40
# OCR takes a second, so it is worth it only if this much of a window is unreported, judged on a grid of points.
_MUCH, _GRID = 0.4, 10
# How far round a point OCR reads.
_NEAR_ACROSS, _NEAR_DOWN = 480, 64


class OcrSource:
    name = "OCR"

    def propose(self, search: Search) -> Iterator[Candidate | NotFound]:
        if any(element.drawn for element in search.elements):
            return  # They are all that the pixels show, and have been searched.
        if not search.part and (elements := with_values(search)):
            showing = choose(search.description, elements, search.size)
            if isinstance(showing, Element):
                yield Candidate(showing.box.centre, showing, f'"{showing.text}" can be read on {showing}')
        if label := _unreported_label(search):
            yield Candidate(label.box.centre, evidence=f"{label} can be seen there")
        if not (picture := _unreported(search)) or not (drawn := Search(Picture(picture), search.text)).elements:
            return
        proposal = next(AccessibilitySource().propose(drawn))
        if isinstance(proposal, Candidate):
            # The system does not know of the element, so it cannot confirm it.
            proposal = Candidate(proposal.point, evidence=f"{proposal.element or 'its text'} can be seen there")
        yield proposal


def _unreported_label(search: Search) -> Element | None:
    """A text of the very name, in a part of the window where its program reports nothing, as GTK 4's older lists."""
    window, reported = search.seen.window, [element.box for element in search.elements if element.role not in _FILLING]
    if not (window and reported and search.description.head.cites) or search.part:
        return None

    def is_unreported(point: Point) -> bool:
        return window.box.contains(point) and not any(box.contains(point) for box in reported)

    spots = [window.box.point_at(across / _GRID, down / _GRID) for across, down in product(range(1, _GRID), repeat=2)]
    if sum(map(is_unreported, spots)) < _MUCH * len(spots):
        return None
    drawn = [element for element in parsed(search.seen.frame).elements if is_unreported(element.box.centre)]
    chosen = choose(search.description, drawn, search.size)
    return chosen if isinstance(chosen, Element) and search.description.names(chosen.name) else None


def _unreported(search: Search) -> Image.Image | None:
    """The frame with all that programs do report painted out; None if that leaves nothing."""
    elements, window = search.elements, search.seen.window
    frame = search.seen.frame
    if not elements:
        return frame
    regions = [e.box for e in elements if e.role in OPAQUE and not e.covered and e.box.width >= _SMALLEST_READABLE]
    if window and not any(window.box.encloses(element.box) and not element.covered for element in elements):
        regions.append(window.box)
    picture = Image.new("RGB", frame.size, "white")
    icons = [e.box for e in elements if e.role == Role.ICON and e.text and not e.covered]
    view = _icon_view(icons, search)
    for region in [*regions, *filter(None, [view])]:
        picture.paste(frame.crop(region), region)
    for icon in icons if view else ():
        picture.paste("white", icon)
    return picture if regions or view else None


def _icon_view(icons: Sequence[Box], search: Search) -> Box | None:
    """Where a file that is sought may be. PCManFM leaves out an icon that it has added since it was first asked."""
    head = search.description.head
    if not (icons and head.content and head.kind and Role.ICON in head.kind.roles | head.kind.tolerated):
        return None
    taken = reduce(Box.union, icons)
    holders = (e.box for e in search.elements if e.box.encloses(taken) and e.box not in icons)
    holder = min(holders, key=lambda box: box.area, default=None)
    # It may hold a side pane too, whose entries have the names of folders.
    return holder and holder._replace(left=max(holder.left, taken.left - icons[0].width))


def labels_near(frame: Image.Image, point: Point, across: int = _NEAR_ACROSS) -> list[Element]:
    near = Box(point.x - across, point.y - _NEAR_DOWN, point.x + across, point.y + _NEAR_DOWN)
    near = near.intersection(Box(0, 0, *frame.size))
    lines = parsed(frame.crop(near)).lines if near.area else ()
    return [Element(Role.SEEN_TEXT, line.text, line.box.moved(near.left, near.top)) for line in lines]
