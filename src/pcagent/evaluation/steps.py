"""Next-action accuracy: given all that really came before, does a planner choose what was done?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PIL import Image

from pcagent.core.actions import Action, Finish, Read, Scroll, Target, points_of, targets_of, with_targets
from pcagent.core.geometry import Box, Point
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.core.steps import Step
from pcagent.core.words import words
from pcagent.desktop.protocols import Scene
from pcagent.evaluation.scores import Rate
from pcagent.grounding.description import Description
from pcagent.grounding.grounder import Grounder
from pcagent.grounding.picture import Picture
from pcagent.grounding.results import Found

# An element over this share of the frame is a window or a page, and says nothing about what was hit inside it.
VAST = 0.5
# With no element to go by, this share of the frame's width is the same place.
NEAR = 0.025


@dataclass(frozen=True)
class Guess:
    episode: str
    step: int
    kind: str  # Of the recorded action.
    recorded: str
    guessed: str | None  # None: the reply could not be used.
    right: bool
    tokens: int


def accuracy(guesses: Sequence[Guess]) -> dict[str, Rate]:
    """Of all steps, of whole episodes, and for each kind of action."""
    episodes, spoilt = {guess.episode for guess in guesses}, {guess.episode for guess in guesses if not guess.right}
    kinds = sorted({guess.kind for guess in guesses})
    return {
        "steps": Rate.of(guess.right for guess in guesses),
        "whole episodes": Rate(len(episodes - spoilt), len(episodes)),
        "usable replies": Rate.of(guess.guessed is not None for guess in guesses),
        **{kind: Rate.of(guess.right for guess in guesses if guess.kind == kind) for kind in kinds},
    }


def agrees(guess: Action, step: Step, frame: Image.Image, grounder_on: Callable[[Scene], Grounder]) -> bool:
    """Text and keys must be the same exactly; a target may be given in any way that leads to it."""

    def hits(target: Target, point: Point, element: Element | None, description: str | None) -> bool:
        if isinstance(target, str):
            if description and words(target) == words(description):
                return True
            if element and element.role == Role.ELEMENT and element.name:  # An import has no role to bear out a kind.
                return Description(target).names(element.name)
            # With one element in the scene, "the button" would find it. So it is there only if it is named.
            named = element and words(element.caption) and set(words(element.caption)) <= set(words(target))
            found = grounder_on(_Recorded(frame, element if named else None)).locate(target)
            return isinstance(found, Found) and hits(found.point, point, element, None)
        if element and element.box.contains(point) and element.box.area <= VAST * frame.width * frame.height:
            return element.box.contains(target)
        return target.distance(point) <= NEAR * frame.width

    if _gist(guess) != _gist(step.action):
        return False
    if isinstance(guess, Scroll):
        return True
    points = points_of(step.action)
    return all(map(hits, targets_of(guess), points, step.aimed_at, step.targets or [None] * len(points)))


def _gist(action: Action) -> Action:
    """Without targets, and without what may rightly differ: how far to scroll, a value's name, an answer's words."""
    match action:
        case Scroll(dx, dy):
            return replace(action, dx=(dx > 0) - (dx < 0), dy=(dy > 0) - (dy < 0), target=None)
        case Read():
            return Read("", "")
        case Finish():
            return Finish()
    return with_targets(action, [""] * len(targets_of(action)))


class _Recorded(Picture):
    """A frame, and the one element that is on record for it."""

    def __init__(self, frame: Image.Image, element: Element | None) -> None:
        super().__init__(frame)
        self._elements = [element] if element else []

    def elements(self, blocked: bool = False) -> list[Element]:
        return [] if blocked else self._elements

    def find_text(self, text: str) -> list[tuple[Box, Box]]:
        return []

    def element_at(self, point: Point) -> Element | None:
        return next((element for element in self._elements if element.box.contains(point)), None)
