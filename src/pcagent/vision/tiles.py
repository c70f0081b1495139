"""The difference between two frames, as the tiles that changed."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pcagent.core.geometry import Point

TILE = 32

Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint32]  # Rows of BGRX words, as screens deliver them.


def to_image(pixels: Pixels) -> Image.Image:
    return Image.frombytes("RGB", pixels.shape[::-1], pixels.tobytes(), "raw", "BGRX")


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
    new = np.asarray(after.convert("RGBA"))
    old = np.asarray(before.convert("RGBA"))
    tiles = tiles_with(old.view(np.uint32)[..., 0] != new.view(np.uint32)[..., 0])
    rows, columns = np.nonzero(tiles)
    if not rows.size:
        return None
    top, bottom, left, right = rows.min(), rows.max() + 1, columns.min(), columns.max() + 1
    patch = new[top * TILE : bottom * TILE, left * TILE : right * TILE].copy()
    patch.view(np.uint32)[~pixels_of(tiles[top:bottom, left:right], patch.shape)] = 0
    return Point(int(left) * TILE, int(top) * TILE), Image.fromarray(patch)
