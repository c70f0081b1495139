"""Judges whether a click on a proposed point would reach the target."""

from pcagent.core.geometry import Box
from pcagent.core.screen import Element, Observation
from pcagent.core.words import words
from pcagent.desktop.protocols import Scene
from pcagent.grounding.description import Description
from pcagent.grounding.results import Candidate
from pcagent.models.protocol import Message, Model
from pcagent.prompts.render import render
from pcagent.vision.likeness import changed_share
from pcagent.vision.marks import marked

SURROUNDINGS = 40
SURROUNDINGS_CHANGED = 0.05

# A click inside one of these may land on anything that it holds.
_CONTAINERS = ("document", "list", "table", "tree", "tool bar", "panel", "scroll pane", "drawing area", "canvas")


class Verifier:
    """Rules decide the clear cases at no cost; the rest go to the `judge`, and with none are rejected."""

    def __init__(self, scene: Scene, judge: Model | None = None) -> None:
        self._scene, self._judge = scene, judge

    def check(
        self, description: Description, candidate: Candidate, seen: Observation
    ) -> tuple[bool, Element | None, str]:
        """The verdict, the element that the system reports at the point now, and the reason."""
        there = self._scene.element_at(candidate.point)
        report = f"the system reports {there or 'nothing'} there"
        if there and (there.covered or not there.enabled):
            return False, there, f"{report}, which is {'behind a dialog' if there.covered else 'disabled'}"
        if candidate.element:
            return there is not None and _is_or_is_in(there, candidate.element), there, report
        if there and (reading := description.read(there)) and reading.named:
            return True, there, report
        if there and there.name and description.quoted_name and not _is_container(there):
            return False, there, report
        if self._judge is None:
            return False, there, f"{report}, and there is no model to judge it"
        picture = marked(seen.frame, [candidate.point])
        question = render("verify", description=description.text, element=there)
        if words(self._judge.ask([Message("user", (picture, question))]).text)[:1] != ("yes",):
            return False, there, f"{report}, and the model did not confirm it"
        near = Box(*candidate.point, *candidate.point).grown(SURROUNDINGS)
        if changed_share(seen.frame.crop(near), self._scene.observe().frame.crop(near)) > SURROUNDINGS_CHANGED:
            return False, there, "the screen changed there while the model was looking"
        return True, there, f"{report}, and the model confirmed it"


def _is_container(element: Element) -> bool:
    return element.role in _CONTAINERS or element.role.startswith("document")


def _is_or_is_in(there: Element, expected: Element) -> bool:
    if (there.role, there.name) == (expected.role, expected.name):
        return there.box.intersection(expected.box).area > 0
    holds = _is_container(expected) or expected.role == "paragraph" or there.caption == expected.caption
    return holds and expected.box.encloses(there.box) and there.ancestors[-1:] == expected.ancestors[-1:]
