"""The coordinates in which a model sees one frame."""

from dataclasses import dataclass

from pcagent.core.errors import ActionError
from pcagent.core.geometry import Point, Scaling, Size
from pcagent.grounding.dialects import Dialect


@dataclass(frozen=True)
class Space:
    frame: Size
    sent: Size  # The size of the screenshot that the model gets.
    extent: Size  # Its coordinates of the right and bottom edges.

    @classmethod
    def of(cls, frame: Size, largest: Size, pointing: Dialect) -> "Space":
        sent = pointing.fitted(Scaling.to_fit(frame, largest).after)
        return cls(frame, sent, Size(pointing.span, pointing.span) if pointing.span else sent)

    def to_model(self, point: Point) -> Point:
        return _carried(point, self.frame, self.extent)

    def to_frame(self, point: Point) -> Point:
        width, height = self.extent
        if not (0 <= point.x <= width and 0 <= point.y <= height):
            raise ActionError(
                f"{point} is outside the screen, which is {width} by {height} in this --dialect.",
                "Give a point inside it. If this keeps happening, the --dialect is not the model's.",
            )
        return _carried(point, self.extent, self.frame)


def _carried(point: Point, old: Size, new: Size) -> Point:
    return Point(*(min(round(at * to / of), to - 1) for at, of, to in zip(point, old, new, strict=True)))
