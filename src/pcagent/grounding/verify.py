"""Judges whether a click on a proposed point would reach the target."""

from dataclasses import dataclass

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.core.words import words
from pcagent.grounding.choice import choose
from pcagent.grounding.ocr import OPAQUE
from pcagent.grounding.results import Candidate, Search
from pcagent.models.protocol import Message, Model
from pcagent.models.sources import LOCAL
from pcagent.prompts.render import render
from pcagent.vision.likeness import changed_share
from pcagent.vision.marks import close_up, marked

SURROUNDINGS = 20
SURROUNDINGS_CHANGED = 0.05
_DECOY = 'the "Order a giraffe" button'

# A click inside one of these may land on anything that it holds.
_CONTAINERS = (
    *OPAQUE,
    Role.LIST,
    Role.LIST_BOX,
    Role.TABLE,
    Role.TREE_TABLE,
    Role.TOOL_BAR,
    Role.PANEL,
    Role.SCROLL_PANE,
    Role.PARAGRAPH,
)


@dataclass(frozen=True)
class Verdict:
    accepted: bool
    element: Element | None  # What the system reports at the point now.
    reason: str


class Verifier:
    """Rules decide the clear cases at no cost; the rest go to the `judge`, and with none are rejected."""

    def __init__(self, judge: Model | None = None) -> None:
        self._judge = judge

    def check(self, search: Search, candidate: Candidate) -> Verdict:
        there = search.scene.element_at(candidate.point)
        report = f"the system reports {there or 'nothing'} there"
        if there and (there.covered or not there.enabled):
            return Verdict(False, there, f"{report}, which is {'behind a dialog' if there.covered else 'disabled'}")
        accepted = _by_rule(search, candidate, there)
        if accepted is None and candidate.point == search.point:
            accepted = True  # Whoever described it has pointed there too, and nothing speaks against that.
        if accepted is None and self._judge is None:
            return Verdict(False, there, f"{report}, and there is no model to judge it")
        if accepted is None and self._judge:
            accepted = _confirms(self._judge, search, candidate, there)
            report += f", and the model {'confirmed' if accepted else 'did not confirm'} it"
        elif accepted and candidate.evidence:
            report = candidate.evidence
        if accepted and not candidate.element and _changed_meanwhile(search, candidate):
            return Verdict(False, there, "the screen changed there meanwhile")
        return Verdict(bool(accepted), there, report)


def _by_rule(search: Search, candidate: Candidate, there: Element | None) -> bool | None:
    """None where rules cannot tell."""
    if candidate.element:
        return there is not None and _is_or_is_in(there, candidate.element)
    says_little = there is None or not there.caption or _is_container(there)
    if candidate.evidence:
        return says_little or search.part is not None
    if there is None or (search.part and search.part.text):
        return None
    meant = choose(search.description, search.elements, search.size, search.looks)
    if isinstance(meant, Element):
        return _is_or_is_in(there, meant)
    if meant.verdict == "ambiguous":
        return None if says_little or any(_is_or_is_in(there, twin) for twin in meant.candidates) else False
    # A label that was quoted, and is not this element's, settles it. An icon's name was only a guess.
    shows_its_name = there.box.width > 2 * there.box.height
    return False if search.description.quotation and shows_its_name and not says_little else None


def _confirms(judge: Model, search: Search, candidate: Candidate, there: Element | None) -> bool:
    picture = marked(search.seen.frame, [candidate.point])

    def says_yes(description: str) -> bool:
        question = render("verify", description=description, element=there)
        reply = judge.ask([Message("user", (picture, close_up(picture, candidate.point)[1], question))])
        return words(reply.answer)[:1] in (("yes",), ("是",))

    # A model that is small enough for this process may say yes to anything, and then its yes is worth nothing.
    return says_yes(search.text) and not (judge.name.startswith(LOCAL) and says_yes(_DECOY))


def _changed_meanwhile(search: Search, candidate: Candidate) -> bool:
    near = Box(*candidate.point, *candidate.point).grown(SURROUNDINGS)
    return changed_share(search.seen.frame.crop(near), search.scene.observe().frame.crop(near)) > SURROUNDINGS_CHANGED


def _is_container(element: Element) -> bool:
    return element.role in _CONTAINERS or element.role.startswith("document")


def _is_or_is_in(there: Element, expected: Element) -> bool:
    if (there.role, there.name) == (expected.role, expected.name):
        return there.box.intersection(expected.box).area > 0.5 * min(there.box.area, expected.box.area)
    holds = (
        _is_container(expected)
        or expected.role in (Role.COMBO_BOX, Role.TABLE_ROW)
        or there.caption == expected.caption
    )
    return holds and expected.box.encloses(there.box) and there.ancestors[-1:] == expected.ancestors[-1:]
