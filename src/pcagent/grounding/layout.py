"""How elements stand to one another on the screen."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from math import inf

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.grounding.description import Relation

# Of two candidates, one must be this many pixels nearer, or further that way, to be the one that is meant.
MARGIN = 8
# Further than this, nothing is "next to" anything.
NEAR = 420
# Nor is it, if it is not level and further than this.
ADJACENT = 60
# A toggle button this many times wider than it is high heads a section that it folds away.
_EXPANDER_ASPECT = 8


def gap(relation: Relation, box: Box, anchor: Box) -> float:
    """How far `box` is from `anchor` in that relation; infinite if it does not stand in it."""
    down, up = box.top - anchor.bottom, anchor.top - box.bottom
    across, in_line = max(box.left - anchor.right, anchor.left - box.right, 0), level(box, anchor)
    # Neighbouring cells touch, so what merely touches the anchor's column must cost more than what is in it.
    penalty = 2 * across + (0 if min(box.right, anchor.right) - max(box.left, anchor.left) > 2 else 2 * MARGIN)
    match relation:
        case "row":
            return 0 if in_line else inf
        case "right":
            return across if in_line and box.centre.x > anchor.centre.x else inf
        case "left":
            return across if in_line and box.centre.x < anchor.centre.x else inf
        case "below":
            return down + penalty if box.centre.y > anchor.bottom and across <= NEAR else inf
        case "above":
            return up + penalty if box.centre.y < anchor.top and across <= NEAR else inf
    # A caption comes before its control, or above it.
    if in_line and across <= NEAR:
        return across + (2 * MARGIN if box.centre.x < anchor.centre.x else 0)
    return (
        NEAR / 4 + max(down, 0) + penalty if box.centre.y > anchor.centre.y and max(down, across) <= ADJACENT else inf
    )


def is_between(box: Box, one: Box, other: Box) -> bool:
    if level(one, other):
        return level(box, one) and min(one.centre.x, other.centre.x) < box.centre.x < max(one.centre.x, other.centre.x)
    stacked = all(box.left < end.right and end.left < box.right for end in (one, other))
    return stacked and min(one.bottom, other.bottom) <= box.centre.y < max(one.top, other.top)


def section_under(heading: Element, everything: Sequence[Element]) -> list[Element]:
    """What stands below a heading, as far down as the next one like it."""
    box = heading.box
    if heading.role != Role.HEADING and not (
        heading.role == Role.TOGGLE_BUTTON and box.width > _EXPANDER_ASPECT * box.height
    ):
        return []
    below = [e for e in everything if e.box.centre.y > box.bottom and box.left - MARGIN <= e.box.left < box.right]
    peers = (e for e in below if e.role == heading.role and abs(e.box.height - box.height) <= 2)
    end = min((peer.box.top for peer in peers if abs(peer.box.left - box.left) <= 2), default=inf)
    return [element for element in below if element.box.top < end]


def in_reading_order(elements: Sequence[Element]) -> list[Element]:
    ordered = sorted(elements, key=lambda element: element.box.top)
    bands = {(element.box.top, element.box.bottom): element.box for element in ordered}
    line_tops = {band: next(other.top for other in bands.values() if level(other, box)) for band, box in bands.items()}
    return sorted(ordered, key=lambda element: (line_tops[element.box.top, element.box.bottom], element.box.left))


def level(one: Box, other: Box) -> bool:
    return one.top <= other.centre.y < one.bottom or other.top <= one.centre.y < other.bottom


def least(candidates: list[Element], cost: Callable[[Element], float]) -> list[Element]:
    costs = [cost(element) for element in candidates]
    lowest = min(costs, default=0)
    return [element for element, value in zip(candidates, costs, strict=True) if value < lowest + MARGIN]


def innermost(elements: list[Element]) -> list[Element]:
    """Of a link and the heading that holds nothing but it, a click on the inner one does for both."""
    by_box = {element.box: element for element in elements}
    boxes = sorted(by_box, key=lambda box: box.area)

    def holds_another(box: Box) -> bool:
        return any(map(box.encloses, takewhile(lambda other: other.area < box.area, boxes)))

    return [element for box, element in by_box.items() if not holds_another(box)]
