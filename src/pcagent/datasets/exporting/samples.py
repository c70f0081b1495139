"""The training samples in an episode, and why the rest of its steps are left out."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from pcagent.core.action_text import format_for_model, inert
from pcagent.core.actions import Type, places_of, points_of, targets_of
from pcagent.core.roles import Role
from pcagent.core.steps import Step
from pcagent.core.words import words
from pcagent.grounding.locating import root_of
from pcagent.grounding.screen_text import ScreenText
from pcagent.prompts.facts import Screens, missing, typed
from pcagent.prompts.feedback import effect
from pcagent.prompts.planner import Briefing, Style, situation
from pcagent.store.corrections import steps_before
from pcagent.store.episode import Episode
from pcagent.store.layers import Annotated
from pcagent.store.schema import MISMATCH, WORKFLOW, Maker
from pcagent.vision.likeness import identical

_CHOSEN = re.compile(r'choose "(.+?)" in ')


@dataclass(frozen=True)
class Needs:
    """What a step must have to be of use in a format."""

    thought: bool = False
    description: bool = False
    pointer: bool = False


@dataclass(frozen=True)
class Answer:
    """One right reply at a step."""

    thought: str
    line: str  # The action, or the command.
    maker: Maker | None
    branch: bool = False


@dataclass(frozen=True)
class Sample:
    entry: Annotated
    briefing: Briefing


@dataclass
class Samples:
    episode: Episode
    style: Style
    needs: Needs
    include_marked: bool = False
    used: list[Annotated] = field(default_factory=list)
    branches: int = 0
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def is_usable(self) -> bool:
        return not all(map(self._objection, self.episode.annotated))

    def build(self) -> Iterator[Sample]:
        history = steps_before(self.episode)
        for entry in self.episode.annotated:
            if not (entry.step.continues and self.needs.thought):
                sample = self._objection(entry) or self._sample(entry, list(history))
                if isinstance(sample, str):
                    self.left_out[sample] += 1
                else:
                    self.used.append(entry)
                    yield sample
            # A marked step that has a thought was known to whoever wrote the thoughts after it.
            is_known = entry.step.thought or (entry.step.continues and history and history[-1].id == entry.step.id - 1)
            if not entry.dropped and (self.include_marked or not entry.mark or is_known):
                history.append(entry.step)

    def answers(self, entry: Annotated) -> Iterator[Answer]:
        yield Answer(entry.step.thought or "", self.style.line(entry.step), entry.thought_by)
        for branch, maker in entry.branches:
            if self.style.coordinates and targets_of(branch.action):
                self.left_out["a branch, whose target has no coordinates"] += 1
            else:
                self.branches += 1
                yield Answer(branch.thought, format_for_model(branch.action), maker, branch=True)

    @cached_property
    def values(self) -> str:
        """What a workflow entered, read, or picked from a table. Any other would have been taught in the same way."""
        found = list[str]()
        for step in (entry.step for entry in self.episode.annotated if entry.thought_by == WORKFLOW):
            chosen, link = _CHOSEN.match(step.command or ""), step.element
            is_listed = link and link.role == Role.LINK and any(e.role == Role.TABLE_ROW for e in link.ancestors)
            found += typed(step), step.value or "", chosen[1] if chosen else "", link.name if link and is_listed else ""
        return " ".join(dict.fromkeys(" ".join(found).split()))

    @cached_property
    def _has_gap(self) -> bool:
        return bool(self.episode.gaps)

    @cached_property
    def _is_unverified(self) -> bool:
        return self.episode.header.origin == "agent" and not self.episode.is_verified

    @cached_property
    def _screens(self) -> Screens:
        return Screens(self.episode)

    @cached_property
    def _screen_text(self) -> ScreenText:
        return ScreenText(self.style)

    def _sample(self, entry: Annotated, history: list[Step]) -> Sample | str:
        """What the live agent would be told there, or why that would teach the wrong thing."""
        step, frame = entry.step, self.episode.frame(entry.step.view)
        assert step.view, "steps with no picture are left out"
        assert frame
        last, window = history[-1] if history else None, step.view.window
        # A model's run has its feedback on record.
        was_told = self.episode.header.origin == "agent" and not (last and last.followed)
        before = self.episode.frame(last.view) if last and not was_told else None
        feedback = effect(last, before, window, frame) if last and before else step.feedback
        feedback += tuple(self._screen_text.of(frame, window, self._screens.elements(step)))
        secrets = self.episode.header.secrets
        briefing = Briefing(self.episode.task or "", frame, window, history, step.misses, feedback, secrets)
        if not self.needs.thought or self.include_marked:
            return Sample(entry, briefing)
        if last and before and self._is_early(last, step) and identical(before, frame):
            return "its picture was taken before the last action showed"
        new = missing(words(typed(step)), situation(self.style, briefing)) if typed(step) else []
        if new and (not self.style.pictures or missing(new, self._screens.text(step))):
            return "it types what is in neither its prompt nor its picture"
        return Sample(entry, briefing)

    def _is_early(self, last: Step, step: Step) -> bool:
        """Whether the screen must have changed by then: a text was typed, or the target is in another window."""
        window, title = step.view and step.view.window, step.element and root_of(step.element)
        is_elsewhere = bool(window and title and title != window.title)
        return is_elsewhere or (isinstance(last.action, Type) and not last.flags and bool(words(last.action.text)))

    def _objection(self, entry: Annotated) -> str | None:
        step, needs = entry.step, self.needs
        aimed = bool(points_of(step.action)) and (needs.pointer or not step.command)
        lacks_words = aimed and not step.targets and (needs.pointer or not entry.needed_a_point)
        objections = {
            entry.mark: entry.dropped or not self.include_marked,
            "its run was not verified": self._is_unverified and not self.include_marked,
            "its episode has a gap": self._has_gap and not needs.pointer,
            "its text is masked or uncertain": bool(step.flags) and "gap" not in step.flags,
            "it has no target": needs.pointer and not aimed,
            "it has no picture": not self.episode.has_frame(step.view),
            "it has no thought": needs.thought and not (step.thought and entry.thought_by),
            "its episode has no task": needs.thought and not self.episode.task,
            "its target has no description": needs.description and lacks_words,
            "its description leads elsewhere": needs.description and entry.round_trip == MISMATCH,
            "it needs a picture": not self.style.pictures and aimed and bool(places_of(step.described)),
            "its command holds a model's own token": needs.thought
            and inert(step.command or "") != (step.command or ""),
        }
        return next((reason for reason, holds in objections.items() if reason and holds), None)
