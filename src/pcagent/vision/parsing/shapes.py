"""Knows by their shape the marks that all toolkits draw alike: tick boxes, radio buttons, switches and arrows."""

from enum import Enum, auto
from typing import NamedTuple

import cv2
import numpy as np

from pcagent.core.geometry import Box
from pcagent.vision.parsing.segments import Blob, Plane, Segments, blob_in

# Of the box round it, a circle fills 0.79.
_ROUND, _SQUARE = (0.72, 0.86), 0.9
_PLAIN = 24


class Shape(Enum):
    TICK_BOX = auto()
    RADIO = auto()
    SWITCH = auto()
    TICK = auto()  # With no box round it, as in a menu.
    DOWN = auto()
    UP = auto()
    RIGHT = auto()


class Mark(NamedTuple):
    shape: Shape
    is_on: bool = False


def mark_of(blob: Blob, pixels: Plane, unit: int) -> Mark | None:
    box = blob.box
    width, height = box.width, box.height
    if min(width, height) < 3 or height > 3 * unit or width > 5.5 * unit:
        return None
    own = pixels[box.top : box.bottom, box.left : box.right].astype(np.int16)
    is_square = abs(width - height) <= max(1, height // 8) and max(10, 0.7 * unit) <= height <= 2.4 * unit
    if is_square and (mark := _box_or_radio(blob, own)):
        return mark
    solid = blob.ink > blob.contrast / 2
    if max(width, height) <= 1.35 * unit:
        for mask in solid, blob.ink > blob.contrast / 3:
            for shape, turned in (Shape.DOWN, mask), (Shape.UP, mask[::-1]), (Shape.RIGHT, mask.T):
                if _points_down(turned):
                    return Mark(shape)
    return Mark(Shape.TICK, True) if 0.6 * unit <= width <= 1.6 * unit and _is_a_tick(solid) else None


def _filled(blob: Blob) -> Plane:
    """All that its outline encloses."""
    drawn = (blob.ink > min(_PLAIN // 3, blob.contrast // 3)).view(np.uint8)
    outlines = cv2.findContours(drawn, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(np.zeros_like(drawn), outlines, -1, 1, cv2.FILLED) > 0


def _box_or_radio(blob: Blob, own: Plane) -> Mark | None:
    filled, (height, width) = _filled(blob), blob.ink.shape
    down, across = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    radius = np.hypot(down, across)
    if filled.mean() >= _SQUARE and filled[radius <= 1.15].all():
        inset = max(2, round(0.16 * height))
        inside = own[inset:-inset, inset:-inset]
        offsets = np.abs(inside - np.median(inside, axis=(0, 1))).max(axis=2)
        if (offsets > _PLAIN).mean() < 0.04 or offsets[1:-1, 1:-1].max() <= _PLAIN:
            # A square that is all of one strong colour is a swatch, or a button that stops something.
            is_hollow = blob.ink[height // 2, width // 2] < max(0.7 * blob.contrast, 3 * _PLAIN)
            return Mark(Shape.TICK_BOX) if is_hollow else None
        return Mark(Shape.TICK_BOX, True) if _is_a_tick(offsets > offsets.max() / 2) else None
    if not (_ROUND[0] <= filled.mean() <= _ROUND[1] + 0.04 and filled[radius <= 0.9].all()):
        return None
    rings = [own[(radius >= start) & (radius < start + 0.2)] for start in (0, 0.2, 0.4, 0.55)]
    quarters = np.abs(own - own[::-1, ::-1]).max(axis=2)[radius < 0.75]
    turned = np.abs(own[: min(own.shape[:2]), : min(own.shape[:2])].astype(int))
    if quarters.mean() > _PLAIN or np.abs(turned - turned.transpose(1, 0, 2)).mean() > _PLAIN or not len(rings[0]):
        return None
    centre = rings[0].mean(axis=0)
    if any(np.abs(ring - centre).max(axis=1).mean() > 1.5 * _PLAIN for ring in rings[1:]):
        return Mark(Shape.RADIO, True) if np.abs(rings[0] - centre).max() <= _PLAIN else None
    return Mark(Shape.RADIO) if blob.ink[height // 2, width // 2] < max(0.7 * blob.contrast, 2 * _PLAIN) else None


def _is_a_tick(solid: Plane) -> bool:
    """A short stroke down to a low point left of the middle, and a long one from there up to the right."""
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(solid).view(np.uint8))
    if width < 5 or height < 4 or not 0.6 <= width / height <= 1.8:
        return False
    solid = solid[y : y + height, x : x + width]
    counts = solid.sum(axis=0)
    if not counts.all() or solid.mean() > 0.6:
        return False
    middles = (solid * np.arange(height)[:, None]).sum(axis=0) / counts / (height - 1)
    low = int(middles.argmax())
    is_bent = 0.12 * width <= low <= 0.55 * width and middles[low] > 0.65
    return bool(is_bent and middles[-1] < 0.35 and middles[-1] + 0.12 < middles[0] < middles[low] - 0.08)


def _points_down(solid: Plane) -> bool:
    """A triangle or a chevron. The letter v is as high as it is wide."""
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(solid).view(np.uint8))
    if height < 3 or not 1.3 <= width / height <= 2.6:
        return False
    solid = solid[y : y + height, x : x + width]
    if not solid.any(axis=1).all():
        return False
    before, after = solid.argmax(axis=1), solid[:, ::-1].argmax(axis=1)
    narrows = (np.diff(before[1:]) >= 0).all() and before[-1] >= 0.28 * width and before[:2].min() == 0
    return bool(narrows and np.abs(before - after).max() <= 1 + width // 12 and before[height // 2] >= 0.08 * width)


def switch_at(part: Box, segments: Segments) -> tuple[Blob, Mark] | None:
    """The switch of which that is a part."""
    unit = segments.unit
    if not (unit <= part.height <= 2.8 * unit and 0.9 * part.height <= part.width <= 2.4 * part.height):
        return None
    reach = round(1.4 * part.height)
    near = Box(part.left - reach, part.top - reach // 3, part.right + reach, part.bottom + reach // 3)
    near, ground = near.intersection(segments.whole), segments.colour_at(part.centre.x, near.top)
    if not (around := blob_in(segments.pixels, near, ground, faintest=8)):
        return None
    outlines = cv2.findContours((around.ink > 8).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = (Box.at(*cv2.boundingRect(each)).moved(*around.box[:2]) for each in outlines)
    box = next((box for box in boxes if box.contains(part.centre) and 1.35 <= box.width / box.height <= 2.4), None)
    blob = box and blob_in(segments.pixels, box, ground, faintest=8)
    if not blob or not (
        mark := _switch(
            blob, segments.pixels[blob.box.top : blob.box.bottom, blob.box.left : blob.box.right].astype(np.int16)
        )
    ):
        return None
    return blob, mark


def _switch(blob: Blob, own: Plane) -> Mark | None:
    """A round knob at one end of a track with round ends."""
    # A white knob on a white page is outlined only by its shadow, which is open at the top.
    hull, (height, width) = cv2.convexHull(cv2.findNonZero((blob.ink > 8).view(np.uint8))), blob.ink.shape
    filled = cv2.fillConvexPoly(np.zeros_like(blob.ink), hull, 1) > 0
    if not 0.7 <= filled.mean() <= 0.95 or filled[0, 0] or filled[-1, -1] or height < 10:
        return None
    down, across = np.ogrid[:height, :width]
    ends = [np.hypot(down - (height - 1) / 2, across - x) for x in (0.36 * height, width - 1 - 0.36 * height)]
    discs = [own[end < 0.17 * height] for end in ends]
    if any(np.ptp(disc, axis=0).max() > _PLAIN for disc in discs) or np.abs(discs[0][0] - discs[1][0]).max() < _PLAIN:
        return None
    # In Material Design the knob is higher than its track.
    first, last = (int(filled[:, x].sum()) for x in (height // 2, width - 1 - height // 2))
    if abs(first - last) > height / 8:
        return Mark(Shape.SWITCH, last > first)
    if filled.mean() < 0.8:
        return None
    # The track's colour runs on above the knob's edge, in the middle.
    track = own[max(2, height // 7), width // 2]
    left, right = (np.abs(disc[0] - track).max() for disc in discs)
    return Mark(Shape.SWITCH, bool(right > left))
