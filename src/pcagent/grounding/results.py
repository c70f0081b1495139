"""What the grounder is asked, and what it answers."""

from dataclasses import dataclass
from typing import Literal

from pcagent.core.geometry import Point
from pcagent.core.screen import Element
from pcagent.core.steps import Attempt


@dataclass(frozen=True)
class Hint:
    """What a demonstration knows of a target: the element it was, and where in it the pointer went."""

    element: Element
    point: Point


@dataclass(frozen=True)
class Candidate:
    """A point that a source proposes, with the element that the source expects there, if it knows of one."""

    point: Point
    element: Element | None = None


@dataclass(frozen=True)
class Found:
    point: Point
    element: Element | None
    reason: str
    attempts: tuple[Attempt, ...] = ()


@dataclass(frozen=True)
class NotFound:
    verdict: Literal["absent", "ambiguous", "unusable"]
    reason: str
    attempts: tuple[Attempt, ...] = ()
