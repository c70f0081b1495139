"""Points and boxes, in physical pixels of a frame."""

import math
from typing import NamedTuple


class Point(NamedTuple):
    x: int
    y: int

    def distance(self, other: "Point") -> float:
        return math.dist(self, other)

    def __str__(self) -> str:
        return f"({self.x}, {self.y})"


class Size(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


class Box(NamedTuple):
    """A rectangle whose right and bottom edges lie just outside it, as in Pillow."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def at(cls, x: int, y: int, width: int, height: int) -> "Box":
        return cls(x, y, x + width, y + height)

    @property
    def width(self) -> int:
        return max(0, self.right - self.left)

    @property
    def height(self) -> int:
        return max(0, self.bottom - self.top)

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def centre(self) -> Point:
        return Point((self.left + self.right) // 2, (self.top + self.bottom) // 2)

    def contains(self, point: Point) -> bool:
        return self.left <= point.x < self.right and self.top <= point.y < self.bottom

    def encloses(self, other: "Box") -> bool:
        is_as_wide = self.left <= other.left and other.right <= self.right
        return is_as_wide and self.top <= other.top and other.bottom <= self.bottom

    def intersection(self, other: "Box") -> "Box":
        """The shared part; its area is 0 when there is none."""
        return Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def union(self, other: "Box") -> "Box":
        return Box(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
        )

    def grown(self, margin: int) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def moved(self, dx: int, dy: int) -> "Box":
        return Box(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)

    def fractions(self, point: Point) -> tuple[float, float]:
        """How far across and down the box `point` lies, from 0 to 1."""
        across = (point.x + 0.5 - self.left) / max(1, self.width)
        down = (point.y + 0.5 - self.top) / max(1, self.height)
        return min(max(across, 0), 1), min(max(down, 0), 1)

    def point_at(self, across: float, down: float) -> Point:
        """The inverse of `fractions`; always inside the box."""
        return Point(
            min(self.left + int(across * self.width), self.right - 1),
            min(self.top + int(down * self.height), self.bottom - 1),
        )


class Scaling(NamedTuple):
    """Takes the points and boxes of a picture to its resized copy."""

    before: Size
    after: Size

    @classmethod
    def to_fit(cls, size: Size, limit: Size) -> "Scaling":
        """Never enlarges, and never stretches by more than the rounding to whole pixels."""
        share = min(1, limit.width / size.width, limit.height / size.height)
        return cls(size, Size(max(1, round(size.width * share)), max(1, round(size.height * share))))

    @property
    def inverse(self) -> "Scaling":
        return Scaling(self.after, self.before)

    def point(self, point: Point) -> Point:
        """The pixel in which the centre of that one lands."""
        return Point(*((2 * at + 1) * new // (2 * old) for at, old, new in zip(point, *self, strict=True)))

    def box(self, box: Box) -> Box:
        """Grown to whole pixels, so that it still holds each of its points."""
        left, top = (at * new // old for at, old, new in zip(box[:2], *self, strict=True))
        right, bottom = (-(-at * new // old) for at, old, new in zip(box[2:], *self, strict=True))
        return Box(left, top, right, bottom)
