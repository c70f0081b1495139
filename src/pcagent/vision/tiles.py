"""The difference between two frames, as the tiles that changed."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from pcagent.core.geometry import Box, Point

TILE = 32

Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint32]  # Rows of BGRX words, as screens deliver them.


def to_image(pixels: Pixels) -> Image.Image:
    return Image.frombytes("RGB", pixels.shape[::-1], np.ascontiguousarray(pixels).data, "raw", "BGRX")


def tiles_with(pixels: Mask) -> Mask:
    """Which tiles hold any of these pixels."""
    height, width = pixels.shape
    padded = np.pad(pixels, ((0, -height % TILE), (0, -width % TILE)))
    rows = np.asarray(padded.reshape(-1, TILE, padded.shape[1]).any(axis=1))
    return np.asarray(rows.reshape(len(rows), -1, TILE).any(axis=2))


def pixels_of(tiles: Mask, shape: tuple[int, ...]) -> Mask:
    return tiles.repeat(TILE, axis=0).repeat(TILE, axis=1)[: shape[0], : shape[1]]


def changed_tiles(before: Image.Image, after: Image.Image) -> tuple[Point, Image.Image] | None:
    """A patch that turns `before` into `after`, and where it goes; None if they are the same.

    The patch is transparent where a tile did not change, which a lossless encoder stores in almost no space.
    """
    corner, tiles = _changes(before, after)
    if not tiles.size:
        return None
    box = Box.at(*corner, tiles.shape[1] * TILE, tiles.shape[0] * TILE).intersection(Box(0, 0, *after.size))
    patch = np.array(after.crop(box).convert("RGBA"))
    patch.view(np.uint32)[~pixels_of(tiles, patch.shape)] = 0
    return corner, Image.fromarray(patch)


def changed_boxes(before: Image.Image, after: Image.Image) -> list[Box]:
    """Each unbroken run of changed tiles in a row."""
    corner, tiles = _changes(before, after)
    return [
        Box(int(start) * TILE, row * TILE, int(end) * TILE, (row + 1) * TILE).moved(*corner)
        for row, changed in enumerate(tiles)
        for start, end in np.flatnonzero(np.diff(changed, prepend=False, append=False)).reshape(-1, 2)
    ]


def _changes(before: Image.Image, after: Image.Image) -> tuple[Point, Mask]:
    """Which tiles changed, from the corner of the first that did."""
    difference = ImageChops.difference(before, after)
    if (bounds := difference.getbbox()) is None:
        return Point(0, 0), np.zeros((0, 0), bool)
    corner = Point(bounds[0] // TILE * TILE, bounds[1] // TILE * TILE)
    words = np.asarray(difference.crop((*corner, *bounds[2:])).convert("RGBX")).view("<u4")[..., 0]
    return corner, tiles_with(words & 0xFFFFFF != 0)
