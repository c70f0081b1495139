"""What the grounder is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pcagent.core.actions import split_target
from pcagent.core.geometry import Box, Point, Size
from pcagent.core.screen import Element, Observation
from pcagent.core.steps import Attempt
from pcagent.desktop.protocols import Scene
from pcagent.grounding.description import Description
from pcagent.grounding.parts import part_of
from pcagent.vision.icons import name_icon

NOTHING_FITS = "Nothing on the screen fits that description."


class Search:
    """One look for one target. What it reads of the screen is read once, and only if some source needs it."""

    def __init__(self, scene: Scene, text: str) -> None:
        text, self.point = split_target(text)
        self.scene, self.text = scene, text
        self._looks: dict[Box, Mapping[str, float]] = {}
        self.part = part_of(text)
        self.description = Description(self.part.whole if self.part else text)

    @cached_property
    def seen(self) -> Observation:
        return self.scene.observe()

    @cached_property
    def elements(self) -> list[Element]:
        if (address := self.description.cell) and (cell := self.scene.cells(address)):
            return cell
        return self.scene.elements() + (self.scene.cells() if self.description.speaks_of_cells else [])

    @cached_property
    def size(self) -> Size:
        return self.scene.size()

    def looks(self, box: Box) -> Mapping[str, float]:
        """Words for the icon in that box."""
        if box not in self._looks:
            self._looks[box] = name_icon(self.seen.frame, box)
        return self._looks[box]


@dataclass(frozen=True)
class Candidate:
    """A proposed point. `element` is what the source expects there, or `evidence` what it saw there in the pixels."""

    point: Point
    element: Element | None = None
    evidence: str | None = None


@dataclass(frozen=True)
class Found:
    point: Point
    element: Element | None
    reason: str
    attempts: tuple[Attempt, ...] = ()


@dataclass(frozen=True)
class NotFound:
    """An unusable target is there, but disabled or covered. An ambiguous one comes with its `candidates`."""

    verdict: Literal["absent", "ambiguous", "unusable"]
    reason: str
    attempts: tuple[Attempt, ...] = ()
    candidates: tuple[Element, ...] = ()
