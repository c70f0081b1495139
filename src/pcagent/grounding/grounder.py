"""Asks the sources for candidates, cheapest first, and lets none through unchecked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from pcagent.core.actions import Action, targets_of, with_targets
from pcagent.core.geometry import Box, Point
from pcagent.core.screen import Element
from pcagent.core.steps import Attempt
from pcagent.core.words import words
from pcagent.desktop.pixels_only import PixelScene
from pcagent.desktop.protocols import Scene
from pcagent.grounding.accessibility import AccessibilitySource
from pcagent.grounding.results import NOTHING_FITS, Candidate, Found, NotFound, Search
from pcagent.grounding.verify import Verifier

MAX_CHECKS_A_SOURCE = 6
SAME_POINT = 4
NEAR_MISS = 24
_ONLY_A_LABEL = re.compile(r'(?:the )?["“]([^"”]+)["”](?: [a-z]+){0,2}')


class Source(Protocol):
    @property
    def name(self) -> str: ...

    def propose(self, search: Search) -> Iterator[Candidate | NotFound]:
        """Candidates, best first. The next is asked for only if the last was rejected. None: nothing to say."""


@dataclass(frozen=True)
class Grounded:
    """An action that can be performed, with the element at each of its points."""

    action: Action
    elements: tuple[Element | None, ...]
    attempts: tuple[Attempt, ...]


class _GivenPoint:
    name = "the description's point"

    def propose(self, search: Search) -> Iterator[Candidate | NotFound]:
        if search.point:
            yield Candidate(search.point)


def _disagree(search: Search, found: Found) -> bool:
    """Only a quoted label outweighs a point that is plainly elsewhere."""
    if search.point is None or search.description.quotation:
        return False
    box = found.element.box if found.element else Box(*found.point, *found.point)
    return not box.grown(NEAR_MISS).contains(search.point)


class Grounder:
    def __init__(self, scene: Scene, sources: Sequence[Source], verifier: Verifier) -> None:
        self._scene, self._sources, self._verifier = scene, sources, verifier

    def ground(self, action: Action) -> Grounded | NotFound:
        found: list[Found] = []
        attempts: tuple[Attempt, ...] = ()
        for target in targets_of(action):
            result = self.locate(target) if isinstance(target, str) else self._take(target)
            attempts += result.attempts
            if isinstance(result, NotFound):
                return replace(result, attempts=attempts)
            found.append(result)
        return Grounded(with_targets(action, [f.point for f in found]), tuple(f.element for f in found), attempts)

    def locate(self, text: str) -> Found | NotFound:
        """Looks afresh: the screen may have changed since the description was written."""
        return self._by_its_label_alone(text) or self._locate(Search(self._scene, text), self._sources)

    def _by_its_label_alone(self, text: str) -> Found | None:
        """Where only pixels are known, a quoted label is first sought without reading the rest of the screen."""
        if not (isinstance(self._scene, PixelScene) and (quoted := _ONLY_A_LABEL.fullmatch(text))):
            return None
        sources = [source for source in self._sources if isinstance(source, AccessibilitySource)]
        found = self._locate(Search(self._scene.seeking(quoted[1]), text), sources)
        # Which field a label belongs to, or which icon is meant, depends on what stands round it.
        is_sure = isinstance(found, Found) and found.element and words(found.element.name) == words(quoted[1])
        return found if isinstance(found, Found) and is_sure else None

    def _locate(self, search: Search, sources: Sequence[Source]) -> Found | NotFound:
        attempts: list[Attempt] = []
        refusals: list[NotFound] = []
        if search.point and isinstance(outside := self._take(search.point), NotFound):
            return outside
        for source in [_GivenPoint(), *sources]:
            result = self._try(source, search, attempts)
            if isinstance(result, Found) and _disagree(search, result):
                both = (
                    f"The words fit {result.element or 'another place'}, but the point does not: {attempts[0].reason}."
                )
                return NotFound("ambiguous", f"{both} Quote the label, or give the point alone.", tuple(attempts))
            if isinstance(result, Found):
                return replace(result, attempts=tuple(attempts))
            if result:
                refusals.append(result)
                if result.verdict == "unusable":  # It has been found, and no other source can make it clickable.
                    break
        telling = next((refusal for refusal in refusals if refusal.verdict != "absent"), NotFound("absent", ""))
        said = (part.strip() for refusal in refusals for part in refusal.reason.partition(NOTHING_FITS) if part)
        return replace(telling, reason=" ".join(dict.fromkeys(said)) or NOTHING_FITS, attempts=tuple(attempts))

    def _try(self, source: Source, search: Search, attempts: list[Attempt]) -> Found | NotFound | None:
        rejection, limit = None, len(attempts) + MAX_CHECKS_A_SOURCE
        for proposal in source.propose(search):
            if isinstance(proposal, NotFound):
                attempts.append(Attempt(source.name, None, None, False, proposal.reason))
                return proposal
            if any(tried.point and tried.point.distance(proposal.point) <= SAME_POINT for tried in attempts):
                continue
            verdict = self._verifier.check(search, proposal)
            name = "OCR" if proposal.element and proposal.element.drawn else source.name
            attempts.append(Attempt(name, proposal.point, verdict.element, verdict.accepted, verdict.reason))
            if verdict.accepted:
                return Found(proposal.point, verdict.element, f"Found by {name}: {verdict.reason}.")
            rejection = rejection or NotFound(
                "absent", f"The place that {source.name} gave was rejected: {verdict.reason}."
            )
            if len(attempts) >= limit:
                break
        return rejection

    def _take(self, point: Point) -> Found | NotFound:
        size = self._scene.size()
        if not Box(0, 0, *size).contains(point):
            return NotFound("absent", f"{point} lies outside the {size} screen.")
        return Found(point, self._scene.element_at(point), "Given as a point.")
