"""Takes the text at a point: from its program, or else by OCR."""

from PIL import Image

from pcagent.core.geometry import Box, Point
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.desktop.protocols import Desktop
from pcagent.grounding.labelled import without_label
from pcagent.grounding.locating import FIELDS
from pcagent.grounding.ocr import OPAQUE, labels_near
from pcagent.grounding.vocabulary import PASSIVE

_PADDING, _ITEM_WIDTH = 12, 160


def text_at(desktop: Desktop, point: Point, element: Element | None, description: str) -> str | None:
    """From accessibility, or else by OCR. A password is never read."""
    if element and element.role == Role.PASSWORD_TEXT:
        return None
    if element and element.drawn and (element.role in FIELDS or element.editable or element.name):
        return without_label(description, element.text if element.role in FIELDS or element.editable else element.name)
    drawn = element is None or element.role in OPAQUE
    text = None if drawn else desktop.text_at(_off_links(desktop, point, element))
    if text is None and (label := label_at(desktop.observe().frame, point)):
        text = label.name
    return None if text is None else without_label(description, text.strip())


def _off_links(desktop: Desktop, point: Point, element: Element | None) -> Point:
    """A link in a paragraph or a cell would answer with its own words alone."""
    if element is None or element.role not in PASSIVE:
        return point
    edges = (element.box.point_at(across, down) for down in (0.5, 0.1, 0.9) for across in (0.99, 0.01))
    spots = ((spot, desktop.element_at(spot)) for spot in (point, *edges))
    return next((spot for spot, there in spots if there and there.role != Role.LINK), point)


def label_at(frame: Image.Image, point: Point) -> Element | None:
    return next((label for label in labels_near(frame, point) if label.box.grown(4).contains(point)), None)


def label_for(frame: Image.Image, point: Point) -> str | None:
    """The label of what a click would press. A button or a menu's item reaches well beyond its text."""

    def gaps(box: Box) -> tuple[int, int]:
        return max(box.top - point.y, point.y - box.bottom, 0), max(box.left - point.x, point.x - box.right, 0)

    near = ((gaps(label.box), label.name) for label in labels_near(frame, point))
    within = ((2 * down + across, name) for (down, across), name in near if down <= _PADDING and across <= _ITEM_WIDTH)
    return min(within, default=(0, None))[1]
