"""A step's frame, in the forms in which it is shown to models."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from PIL import Image

from pcagent.core.actions import points_of
from pcagent.core.geometry import Box, Point, Size
from pcagent.core.screen import Element
from pcagent.core.steps import Step
from pcagent.models.protocol import Jpeg
from pcagent.prompts.planner import Style
from pcagent.store.episode import Episode
from pcagent.vision.marks import close_up, marked

T = TypeVar("T")

# Drawing takes several copies of a frame, at 8 MB each. The allocator keeps them for each thread that drew, so only
# a few threads do: with 40 episodes each drawing for itself, that came to 3.7 GB.
_DRAWING = ThreadPoolExecutor(min(os.cpu_count() or 1, 4), "drawing")
# A box over this share of the frame is a window or a page, and says nothing about what was hit inside it.
VAST = 0.5


class StepPictures:
    """It hands out no decoded picture, so that none is held while a call waits."""

    def __init__(self, episode: Episode, step: Step) -> None:
        assert step.view, "steps with no picture are left out"
        self._episode, self._step = episode, step
        self.size: Size = step.view.size

    def apply(self, work: Callable[[Image.Image], T]) -> T:
        def draw() -> T:
            frame = self._episode.frame(self._step.view)
            assert frame
            return work(frame)

        return _DRAWING.submit(draw).result()

    def plain(self) -> Jpeg:
        return self.apply(_fitted)

    def is_vast(self, element: Element) -> bool:
        return element.box.area > VAST * self.size.width * self.size.height

    def outline(self, element: Element | None) -> Box | None:
        """Its box, if that tells where the target ends. An import that has no box gives one pixel."""
        return element.box if element and element.box.area > 1 and not self.is_vast(element) else None

    def with_action(self) -> Jpeg:
        boxes = list(filter(None, map(self.outline, self._step.elements)))
        return self.apply(lambda frame: _fitted(marked(frame, points_of(self._step.action), boxes)))

    def at(self, point: Point, box: Box | None = None) -> tuple[Jpeg, Jpeg]:
        """The whole with that place marked, and a close-up with no marks, since the ring may cover the label."""

        def draw(frame: Image.Image) -> tuple[Jpeg, Jpeg]:
            return _fitted(marked(frame, [point], [box] if box else [])), _fitted(close_up(frame, point, zoom=2)[1])

        return self.apply(draw)


def _fitted(image: Image.Image) -> Jpeg:
    return Jpeg.of(Style().screenshot(image))
