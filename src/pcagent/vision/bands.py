"""A screen's pixels, kept so that successive versions share whatever did not change."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from pcagent.core.geometry import Box, Size
from pcagent.vision.tiles import TILE, Pixels, to_image


@dataclass(frozen=True, eq=False)
class Bands:
    """Horizontal strips, one tile high, that are never written to."""

    strips: tuple[Pixels, ...]

    @classmethod
    def of(cls, pixels: Pixels) -> "Bands":
        return cls(tuple(pixels[top : top + TILE].copy() for top in range(0, len(pixels), TILE)))

    @property
    def size(self) -> Size:
        return Size(self.strips[0].shape[1], (len(self.strips) - 1) * TILE + len(self.strips[-1]))

    def patched(self, box: Box, pixels: Pixels) -> "Bands":
        """With `pixels` in `box`; this same object if they change nothing."""
        strips, changed = list(self.strips), False
        for index in range(box.top // TILE, (box.bottom - 1) // TILE + 1):
            top, bottom = max(box.top, index * TILE), min(box.bottom, (index + 1) * TILE)
            place = slice(top - index * TILE, bottom - index * TILE), slice(box.left, box.right)
            part = pixels[top - box.top : bottom - box.top]
            if not np.array_equal(strips[index][place], part):
                strips[index] = strips[index].copy()
                strips[index][place] = part
                changed = True
        return Bands(tuple(strips)) if changed else self

    def bytes_unshared(self, other: "Bands") -> int:
        theirs = {id(strip) for strip in other.strips}
        return sum(strip.nbytes for strip in self.strips if id(strip) not in theirs)

    def image(self, box: Box | None = None) -> Image.Image:
        whole = Box(0, 0, *self.size)
        box = whole.intersection(box or whole)
        if not box.area:
            return Image.new("RGB", (0, 0))
        first, last = box.top // TILE, (box.bottom - 1) // TILE
        rows = np.concatenate([strip[:, box.left : box.right] for strip in self.strips[first : last + 1]])
        return to_image(rows[box.top - first * TILE : box.bottom - first * TILE])
