"""Cuts a screenshot into flat panels, straight rules and blobs of ink. Nothing is read here.

A screen is drawn and not photographed, so its edges alone say where things are, many times faster than a detector.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any, Protocol, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from pcagent.core.geometry import Box

Colour = tuple[int, ...]
Plane = NDArray[Any]

# The least step between neighbouring pixels that ends a panel, and that is ink. A button's gradient stays under the
# first, and in a lossy picture the ripples round its letters stay under the second.
_LOSSLESS, _LOSSY = (4, 17), (9, 36)
_FAINT, _TILE = 10, 32
_USUAL_UNIT = 12
# A 4K screen full of small print has about 6,000 words. More is a pattern, which would take minutes to read.
_MOST_BLOBS = 12_000


class Boxed(Protocol):
    @property
    def box(self) -> Box: ...


B = TypeVar("B", bound=Boxed)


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

    @property
    def is_one_shape(self) -> bool:
        """No gap runs through it from top to bottom, as between two letters."""
        return bool(self.ink.max(axis=0).min() >= self.contrast / 4)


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

    def blob_in(self, box: Box, ground: Colour | None = None) -> Blob | None:
        return blob_in(self.pixels, box.intersection(self.whole), ground)

    @cached_property
    def _panel_boxes(self) -> Plane:
        return np.array([panel.box for panel in self.panels]).reshape(-1, 4)

    def panel_around(self, box: Box) -> Panel | None:
        left, top, right, bottom = self._panel_boxes.T
        holds = (left <= box.left + 1) & (top <= box.top + 1) & (right >= box.right - 1) & (bottom >= box.bottom - 1)
        return self.panels[int(holds.argmax())] if holds.any() else None

    @cached_property
    def _rule_boxes(self) -> Plane:
        return np.array(self.rules).reshape(-1, 4)

    def panels_touching(self, box: Box) -> list[Panel]:
        return [self.panels[index] for index in _touching(self._panel_boxes, box)]

    def rules_touching(self, box: Box) -> list[Box]:
        return [self.rules[index] for index in _touching(self._rule_boxes, box)]


def _touching(boxes: Plane, box: Box) -> list[int]:
    left, top, right, bottom = boxes.T
    return np.flatnonzero((left < box.right) & (top < box.bottom) & (right > box.left) & (bottom > box.top)).tolist()


def segment(pixels: Plane) -> Segments:
    """`pixels` are rows of RGB."""
    rightward, downward = _steps(pixels)
    steps = cv2.max(rightward, downward)
    edge, faintest = _LOSSY if _is_lossy(steps) else _LOSSLESS
    ink, flat = (steps > faintest).view(np.uint8), (steps <= edge).view(np.uint8)
    textures = _textures(steps, ink)
    unit = _unit(_components(ink))
    # Along a rule the colour stays the same, which it does not along the foot of a word.
    across = _runs((downward > edge) & (rightward <= faintest // 2 + 3), (3 * unit, 1))
    # Where two lines of one colour cross, neither has an edge.
    upright = cv2.morphologyEx((rightward > edge).view(np.uint8), cv2.MORPH_CLOSE, np.ones((2, 1), np.uint8))
    ink &= ~(across | _runs(upright, (1, 4 * unit)))
    panels = []
    for panel, outline in _panels(pixels, flat, unit):
        panels.append(panel)
        _erase_outline(ink, panel.box, outline, unit)
    boxes, pictures = _words(_components(ink), across, unit)
    pictures = textures + [box for box in pictures if not any(each.grown(_TILE).encloses(box) for each in textures)]
    boxes = _with_dots([box for box in boxes if not _is_pictured(box, pictures, panels)], unit)
    blobs = [
        blob for box in boxes if (blob := blob_in(pixels, box, faintest=None if edge == _LOSSLESS[0] else faintest))
    ]
    panels.sort(key=lambda panel: panel.box.area)
    return Segments(pixels, unit, panels, _rules(across), blobs, pictures, rightward > edge)


def blob_in(pixels: Plane, box: Box, ground: Colour | None = None, faintest: int | None = None) -> Blob | None:
    """Trimmed to its ink. Its ground is by default the commonest colour round it."""
    if not box.area:
        return None
    if ground is None:
        around = pixels[max(box.top - 1, 0) : box.bottom + 1, max(box.left - 1, 0) : box.right + 1]
        rim = np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]])
        ground = tuple(np.sort(rim, axis=0)[len(rim) // 2].tolist())
    offsets = pixels[box.top : box.bottom, box.left : box.right] - np.array(ground, np.int16)
    distances = np.abs(offsets)
    ink = np.maximum(np.maximum(distances[..., 0], distances[..., 1]), distances[..., 2]).astype(np.uint8)
    x, y, width, height = cv2.boundingRect((ink > (faintest or max(_FAINT, ink.max() // 8))).view(np.uint8))
    if not width:
        return None
    total = cv2.sumElems(offsets)[:3]
    tint = tuple(channel / (max(map(abs, total)) or 1) for channel in total)
    return Blob(Box.at(box.left + x, box.top + y, width, height), ground, ink[y : y + height, x : x + width], tint)


def distance(one: Sequence[float], other: Sequence[float]) -> float:
    """Between two colours, or two tints."""
    return max(abs(one[0] - other[0]), abs(one[1] - other[1]), abs(one[2] - other[2]))


def bounds(things: Iterable[Boxed]) -> Box:
    return reduce(Box.union, (thing.box for thing in things))


def rows_of(things: Iterable[B]) -> list[list[B]]:
    """From the top, and each from the left."""
    rows = list[list[B]]()
    for thing in sorted(things, key=lambda thing: thing.box.centre.y):
        if rows and is_level(min(rows[-1], key=lambda other: other.box.height).box, thing.box):
            rows[-1].append(thing)
        else:
            rows.append([thing])
    return [sorted(row, key=lambda thing: thing.box.left) for row in rows]


def runs_of(things: Iterable[B], gap: float) -> Iterator[list[B]]:
    """Those that stand side by side, no further apart than that."""
    for row in rows_of(things):
        run = row[:1]
        for before, thing in pairwise(row):
            if thing.box.left - before.box.right > gap:
                yield run
                run = []
            run.append(thing)
        yield run


def is_level(one: Box, other: Box) -> bool:
    return (
        one.top <= (other.top + other.bottom) // 2 < one.bottom
        or other.top <= (one.top + one.bottom) // 2 < other.bottom
    )


def _steps(pixels: Plane) -> tuple[Plane, Plane]:
    """How much each pixel differs from the one to its right, and from the one below."""
    rightward, downward = np.zeros((2, *pixels.shape[:2]), np.uint8)
    for plane in cv2.split(pixels):
        np.maximum(rightward[:, :-1], cv2.absdiff(plane[:, 1:], plane[:, :-1]), out=rightward[:, :-1])
        np.maximum(downward[:-1], cv2.absdiff(plane[1:], plane[:-1]), out=downward[:-1])
    return rightward, downward


def _is_lossy(steps: Plane) -> bool:
    """A few pixels from a letter, a screenshot is quite even, and a JPEG of it is not."""
    strong = (steps[::2] > 60).view(np.uint8)
    near = cv2.dilate(strong, np.ones((3, 9), np.uint8)) > cv2.dilate(strong, np.ones((3, 5), np.uint8))
    return bool(near.any() and (steps[::2][near] > 1).mean() > 0.45)


def _textures(steps: Plane, ink: Plane) -> list[Box]:
    """Finds photographs and patterns, which have hardly a flat pixel, and takes their ink away."""
    flat = (steps <= 1).view(np.uint8)
    rows, columns = flat.shape[0] // _TILE, flat.shape[1] // _TILE
    if min(rows, columns) < 3:
        return []
    shares = cv2.resize(flat[: rows * _TILE, : columns * _TILE] * 255, (columns, rows), interpolation=cv2.INTER_AREA)
    is_busy = cv2.morphologyEx((shares < 64).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    if not is_busy.any():
        return []
    ink[cv2.resize(is_busy, flat.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0] = 0
    whole = Box(0, 0, *flat.shape[::-1])
    return [Box.at(*(each[:4] * _TILE).tolist()).grown(_TILE).intersection(whole) for each in _components(is_busy)]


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
    """Each is one row of pixels that differ from those below them, so a thin line gives two."""
    rows = np.flatnonzero(mask.any(axis=1))
    ys, xs = np.nonzero(np.diff(mask[rows], prepend=np.uint8(0), append=np.uint8(0)))
    return [
        Box(left, y, right, y + 1)
        for y, (left, right) in zip(rows[ys[::2]].tolist(), xs.reshape(-1, 2).tolist(), strict=True)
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
    contours, family = cv2.findContours(canvas, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    boxes = [Box.at(*cv2.boundingRect(contour)) for n, contour in enumerate(contours) if family[0, n, 3] < 0]
    boxes = [box._replace(right=box.right - 1) for box in boxes]
    return boxes if len(boxes) <= _MOST_BLOBS else [], pictures


def _is_pictured(box: Box, pictures: Sequence[Box], panels: Sequence[Panel]) -> bool:
    """A wallpaper reaches all round the windows that lie on it."""
    picture = min((each for each in pictures if each.encloses(box)), key=lambda each: each.area, default=None)
    return picture is not None and not any(p.box.encloses(box) and p.box.area < 0.95 * picture.area for p in panels)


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
