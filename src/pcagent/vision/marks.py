"""Draws attention to a place on a frame: marks it, or enlarges it."""

from collections.abc import Iterable, Sequence

from PIL import Image, ImageDraw

from pcagent.core.geometry import Box, Point

_ZOOM = 3
_RED = (230, 20, 50)
_WHITE = (255, 255, 255)


def marked(frame: Image.Image, points: Sequence[Point], boxes: Iterable[Box] = ()) -> Image.Image:
    """A copy of `frame` with a ring round each point, a line between two, and an outline round each box."""
    picture = frame.copy()
    draw = ImageDraw.Draw(picture)
    stroke = max(2, frame.width // 640)
    for box in boxes:
        if box.area:
            draw.rectangle(box.grown(2 * stroke), outline=_WHITE, width=stroke)  # For when the screen is red too.
            draw.rectangle(box.grown(stroke), outline=_RED, width=stroke)
    if len(points) > 1:
        draw.line(list(points), fill=_WHITE, width=stroke + 2)
        draw.line(list(points), fill=_RED, width=stroke)
    for point in points:
        draw.circle(point, 7 * stroke + 1, outline=_WHITE, width=stroke + 2)
        draw.circle(point, 7 * stroke, outline=_RED, width=stroke)
        draw.circle(point, stroke, fill=_RED)
    return picture


def close_up(frame: Image.Image, point: Point, zoom: int = _ZOOM) -> tuple[Box, Image.Image]:
    """A third of the frame's width and height round `point`, and that part enlarged."""
    width, height = max(1, frame.width // _ZOOM), max(1, frame.height // _ZOOM)
    left = min(max(point.x - width // 2, 0), frame.width - width)
    top = min(max(point.y - height // 2, 0), frame.height - height)
    box = Box.at(left, top, width, height)
    return box, frame.resize((frame.width * zoom // _ZOOM, frame.height * zoom // _ZOOM), Image.Resampling.BICUBIC, box)
