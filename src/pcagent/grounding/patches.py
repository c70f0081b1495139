"""Candidates from how the target looked in a demonstration."""

from collections.abc import Iterator

from PIL.Image import Image

from pcagent.core.geometry import Box, Point
from pcagent.core.screen import Observation
from pcagent.desktop.pixels_only import is_pixels_only
from pcagent.grounding.results import Candidate, Hint, NotFound, Search
from pcagent.vision.likeness import changed_share

_LINE, _NEAR = 32, 24
_LANDMARK_CHANGED, _POINT_CHANGED = 0.1, 0.02


class PatchSource:
    name = "the demonstration's picture"

    def propose(self, search: Search) -> Iterator[Candidate | NotFound]:
        hint = search.hint
        if hint is None or hint.frame is None:
            return
        screen = search.seen.frame
        found = _find(hint, hint.frame, screen)
        if not found and is_pixels_only(search.seen.window):
            found = _by_a_landmark(hint, hint.frame, screen)
        if found:
            yield Candidate(found[0], evidence=f"it looks {found[1]:.0%} as it did in the demonstration")
        elif point := _on_a_blank_page(hint, hint.frame, search.seen):
            yield Candidate(point, evidence="the window looks as it did in the demonstration, and is as blank there")
        else:
            yield NotFound("absent", "No one place looks as it did in the demonstration.")


def _find(hint: Hint, shown: Image, screen: Image) -> tuple[Point, float] | None:
    from pcagent.vision.matching import find_spot  # OpenCV is slow to load.

    if hint.alone and hint.element and (box := hint.element.box).contains(hint.point):
        return find_spot(shown.crop(box), Point(hint.point.x - box.left, hint.point.y - box.top), screen)
    return None if hint.alone else find_spot(shown, hint.point, screen)


def _by_a_landmark(hint: Hint, shown: Image, screen: Image) -> tuple[Point, float] | None:
    """The middle of a wide field is blank. Its label is where it begins, or just before or above that."""
    if hint.element is None or hint.alone:
        return None

    def changed(then: Point, now: Point) -> float:
        return changed_share(
            *(picture.crop(Box(*at, *at).grown(_NEAR)) for picture, at in ((shown, then), (screen, now)))
        )

    box = hint.element.box
    level = box.top + min(box.height, _LINE) // 2
    for mark in Point(box.left, level), Point(box.left - _LINE, level), Point(box.left + _LINE, box.top - _LINE // 2):
        if Box(0, 0, *shown.size).contains(mark) and (found := _find(Hint(mark), shown, screen)):
            there, likeness = found
            point = Point(there.x + hint.point.x - mark.x, there.y + hint.point.y - mark.y)
            # The way from there holds only at the same scale, and if nothing has come between.
            same = changed(mark, there) <= _LANDMARK_CHANGED and changed(hint.point, point) <= _POINT_CHANGED
            if same and Box(0, 0, *screen.size).contains(point):
                return point, likeness
    return None


def _on_a_blank_page(hint: Hint, shown: Image, seen: Observation) -> Point | None:
    """A click that only takes the keyboard, in a program that reports nothing, has just its window to be known by."""
    then, now = hint.window, None if seen.window is None or is_pixels_only(seen.window) else seen.window.box
    if hint.element or not (then and now and then.contains(hint.point)):
        return None
    point = Point(now.left + hint.point.x - then.left, now.top + hint.point.y - then.top)
    colours = [
        picture.crop(Box(*at, *at).grown(_NEAR)).getcolors(1)
        for picture, at in ((shown, hint.point), (seen.frame, point))
    ]
    is_blank = colours[0] and colours[0] == colours[1]
    fits = (then.width, then.height) == (now.width, now.height)
    return (
        point
        if is_blank and fits and changed_share(shown.crop(then), seen.frame.crop(now)) <= _LANDMARK_CHANGED
        else None
    )
