"""Cuts a screenshot into flat panels, straight rules and blobs of ink. Nothing is read here.

A screen is drawn and not photographed, so its edges alone say where things are, many times faster than a detector.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pcagent.core.geometry import Box

Colour = tuple[int, ...]
Plane = NDArray[Any]

# Steps between neighbouring pixels. A button's gradient stays under the first, and JPEG's ripples under the second.
_EDGE, _INK = 4, 22
_USUAL_UNIT = 12


@dataclass(frozen=True, eq=False)
class Panel:
    """An area of one colour whose outline is a rectangle, with square or round corners."""

    box: Box
    colour: Colour


@dataclass(frozen=True, eq=False)
class Blob:
    """A word, an icon or a mark."""

    box: Box
    ground: Colour
    ink: Plane  # How far each of its pixels is from the ground's colour.
    tint: tuple[float, ...]  # Which way from it they are, on average. The largest channel is 1 or -1.

    @cached_property
    def contrast(self) -> int:
        return int(self.ink.max())


@dataclass(frozen=True, eq=False)
class Segments:
    pixels: Plane
    unit: int  # The height of a usual word. All sizes go by it, so that the display's scale does not matter.
    panels: list[Panel]  # The smallest first.
    rules: list[Box]  # The horizontal ones.
    blobs: list[Blob]
    pictures: list[Box]  # Photographs and drawings.
    upright: Plane  # Whether each pixel differs from the one to its right.

    @property
    def whole(self) -> Box:
        return Box(0, 0, self.pixels.shape[1], self.pixels.shape[0])

    def colour_at(self, x: int, y: int) -> Colour:
        height, width = self.pixels.shape[:2]
        return tuple(self.pixels[min(max(y, 0), height - 1), min(max(x, 0), width - 1)].tolist())

    @cached_property
    def _panel_boxes(self) -> Plane:
        return np.array([panel.box for panel in self.panels]).reshape(-1, 4)

    def panel_around(self, box: Box) -> Panel | None:
        left, top, right, bottom = self._panel_boxes.T
        holds = (left <= box.left + 1) & (top <= box.top + 1) & (right >= box.right - 1) & (bottom >= box.bottom - 1)
        return self.panels[int(holds.argmax())] if holds.any() else None

    def panels_touching(self, box: Box) -> list[Panel]:
        left, top, right, bottom = self._panel_boxes.T
        touches = (left < box.right) & (top < box.bottom) & (right > box.left) & (bottom > box.top)
        return [self.panels[index] for index in np.flatnonzero(touches)]


def segment(pixels: Plane) -> Segments:
    """`pixels` are rows of RGB."""
    rightward, downward = _steps(pixels)
    steps = cv2.max(rightward, downward)
    ink = (steps > _INK).view(np.uint8)
    unit = _unit(_components(ink))
    # Along a rule the colour stays the same, which it does not along the foot of a word.
    across = _runs((downward > _EDGE) & (rightward <= _INK // 2), (3 * unit, 1))
    down = _runs(rightward > _EDGE, (1, 4 * unit))
    ink &= ~(across | down)
    panels = []
    for panel, outline in _panels(pixels, (steps <= _EDGE).view(np.uint8), unit):
        panels.append(panel)
        _erase_outline(ink, panel.box, outline, unit)
    boxes, pictures = _words(_components(ink), across, unit)
    blobs = [blob for box in boxes if (blob := blob_in(pixels, box))]
    panels.sort(key=lambda panel: panel.box.area)
    return Segments(pixels, unit, panels, _rules(across), blobs, pictures, rightward > _EDGE)


def blob_in(pixels: Plane, box: Box, ground: Colour | None = None, faintest: int | None = None) -> Blob | None:
    """Trimmed to its ink. Its ground is by default the commonest colour round it."""
    if ground is None:
        around = pixels[max(box.top - 1, 0) : box.bottom + 1, max(box.left - 1, 0) : box.right + 1]
        rim = np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]])
        ground = tuple(np.sort(rim, axis=0)[len(rim) // 2].tolist())
    if not box.area:
        return None
    offsets = pixels[box.top : box.bottom, box.left : box.right] - np.array(ground, np.int16)
    distances = np.abs(offsets)
    ink = np.maximum(np.maximum(distances[..., 0], distances[..., 1]), distances[..., 2]).astype(np.uint8)
    x, y, width, height = cv2.boundingRect((ink > (faintest or max(_INK // 2, ink.max() // 8))).view(np.uint8))
    if not width:
        return None
    total = cv2.sumElems(offsets)[:3]
    tint = tuple(channel / (max(map(abs, total)) or 1) for channel in total)
    return Blob(Box.at(box.left + x, box.top + y, width, height), ground, ink[y : y + height, x : x + width], tint)


def distance(one: Sequence[float], other: Sequence[float]) -> float:
    """Between two colours, or two tints."""
    return max(abs(a - b) for a, b in zip(one, other, strict=True))


def is_level(one: Box, other: Box) -> bool:
    return one.top <= other.centre.y < one.bottom or other.top <= one.centre.y < other.bottom


def _steps(pixels: Plane) -> tuple[Plane, Plane]:
    """How much each pixel differs from the one to its right, and from the one below."""
    rightward, downward = np.zeros((2, *pixels.shape[:2]), np.uint8)
    for plane in cv2.split(pixels):
        np.maximum(rightward[:, :-1], cv2.absdiff(plane[:, 1:], plane[:, :-1]), out=rightward[:, :-1])
        np.maximum(downward[:-1], cv2.absdiff(plane[1:], plane[:-1]), out=downward[:-1])
    return rightward, downward


def _components(mask: Plane) -> Plane:
    """The left, top, width, height and area of each."""
    return cv2.connectedComponentsWithStats(mask, connectivity=8)[2][1:]


def _unit(components: Plane) -> int:
    _, _, width, height, area = components.T
    is_print = (height >= 7) & (height <= 64) & (width >= 4) & (width <= 8 * height) & (area >= 0.4 * width * height)
    if is_print.sum() < 3:
        return _USUAL_UNIT
    return max(9, int(np.percentile(height[is_print], 65)))


def _runs(mask: Plane, size: tuple[int, int]) -> Plane:
    kernel = np.ones((size[1] | 1, size[0] | 1), np.uint8)
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, kernel, borderType=cv2.BORDER_CONSTANT, borderValue=0)


def _rules(mask: Plane) -> list[Box]:
    return [
        Box.at(*cv2.boundingRect(each)) for each in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    ]


def _panels(pixels: Plane, flat: Plane, unit: int) -> Iterator[tuple[Panel, Plane]]:
    """With the outline of each. What is smaller than these is a tick box, an icon or the inside of a letter."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(flat, connectivity=4)
    is_large = (
        (stats[:, 3] >= 1.15 * unit) & (stats[:, 2] >= 2 * unit) & (stats[:, 4] >= 0.02 * stats[:, 2] * stats[:, 3])
    )
    for label in np.flatnonzero(is_large[1:]) + 1:
        x, y, width, height, area = stats[label].tolist()
        own = (labels[y : y + height, x : x + width] == label).view(np.uint8)
        contour = max(cv2.findContours(own, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(x, y))[0], key=len)
        outline, full = cv2.convexHull(contour), (width - 1) * (height - 1)
        enclosed = cv2.contourArea(contour)
        is_empty = area > enclosed + cv2.arcLength(contour, True) / 2 - unit
        if max(width, height) < 3.2 * unit and (is_empty or enclosed < 0.9 * full):
            continue
        if cv2.contourArea(outline) >= 0.88 * full and enclosed >= 0.72 * full:
            row = min(height - 1, 2)
            sample = pixels[y + row, x : x + width][own[row] > 0]
            yield Panel(Box.at(x, y, width + 1, height + 1), tuple(sample[len(sample) // 2].tolist())), outline


def _erase_outline(ink: Plane, box: Box, outline: Plane, unit: int) -> None:
    """Its border lies outside it, and what it holds may come as near as one pixel."""
    side = ink[box.top : box.bottom, max(box.left - unit // 2, 0) : box.left].mean(axis=0) > 0.5
    reach = max(3, unit // 4, 2 + int(np.argmin([*side[::-1], False])))  # A focus ring is thick.
    left, top = max(box.left - reach, 0), max(box.top - reach, 0)
    window = ink[top : box.bottom + reach, left : box.right + reach]
    if not window.any():
        return
    border = np.zeros_like(window)
    cv2.polylines(border, [outline - (left, top)], True, 1, 2 * reach - 1)
    cv2.fillConvexPoly(border, outline - (left, top), 0)
    window &= ~border


def _words(components: Plane, across: Plane, unit: int) -> tuple[list[Box], list[Box]]:
    """Joins letters that stand close. Also gives what is too large to be a word or an icon."""
    canvas, pictures = np.zeros_like(across), []
    for x, y, width, height, area in components.tolist():
        is_sparse = area < 0.12 * width * height
        if height > 7 * unit or (height > 3 * unit and is_sparse):
            pictures += [] if is_sparse else [Box.at(x, y, width, height)]
        elif width <= 0.6 * unit and height > 1.4 * unit and _is_a_border(Box.at(x, y, width, height), across, unit):
            continue
        elif area > 2:
            canvas[y : y + height, x : x + width + max(1, round(min(height, 2 * unit) / 7))] = 1
    contours = cv2.findContours(canvas, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = [Box.at(*cv2.boundingRect(contour)) for contour in contours]
    boxes = [box._replace(right=box.right - 1) for box in boxes]
    return _with_dots([box for box in boxes if not any(p.encloses(box) for p in pictures)], unit), pictures


def _is_a_border(bar: Box, across: Plane, unit: int) -> bool:
    """As opposed to the l of a heading."""
    left, top, right, bottom = bar.grown(3)
    return bar.height > max(11 * bar.width, 2.4 * unit) or bool(
        across[max(top, 0) : bottom, max(left, 0) : right].any()
    )


def _with_dots(boxes: list[Box], unit: int) -> list[Box]:
    """A dot, an accent or one bar of an icon goes with the nearest thing above or below it."""
    edges, is_kept = np.array(boxes).reshape(-1, 4), np.ones(len(boxes), bool)
    left, top, right, bottom = edges.T
    for index in np.flatnonzero((bottom - top <= 0.5 * unit) & (right - left <= 2.2 * unit)):
        gaps = np.maximum(top - bottom[index], top[index] - bottom)
        is_near = is_kept & (left < right[index]) & (right > left[index]) & (gaps <= 0.36 * unit)
        is_near[index] = False
        if is_near.any() and bottom[index] - top[index] <= 1.2 * unit:
            other = np.where(is_near, gaps, unit).argmin()
            edges[other], is_kept[index] = Box(*edges[other]).union(Box(*edges[index])), False
    return [Box(*box) for box in edges[is_kept].tolist()]
