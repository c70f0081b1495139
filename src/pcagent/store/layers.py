"""Lays the rows of an episode's layers, and then a person's edits, over its steps."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from pcagent.core.actions import points_of
from pcagent.core.steps import Step
from pcagent.store.schema import MISMATCH, PERSON, RULES, WORKFLOW, Annotation, Branch, Edit, Header, Maker, RoundTrip

FOLLOWING = "demonstration "  # How the name of a planner begins that is no model.
PRACTICE = "practice of "
DROPPED = "a person dropped it"


@dataclass
class Annotated:
    """A step with its best description and thought in place, and all else that was derived for it."""

    step: Step
    targets_by: Maker | None = None
    thought_by: Maker | None = None
    round_trip: RoundTrip | None = None
    mark: str | None = None
    branches: list[tuple[Branch, Maker]] = field(default_factory=list)
    dropped: bool | None = None  # A person's word on whether it counts, which no mark overrules.
    notes: list[str] = field(default_factory=list)

    @property
    def remarks(self) -> list[str]:
        """What a person who looks through the episode should know."""
        mismatch = ["the description leads elsewhere"] if self.round_trip == MISMATCH else []
        return [*self.step.flags, *([f"not learnt: {self.mark}"] if self.mark else []), *mismatch]

    @property
    def needed_a_point(self) -> bool:
        """Its planner gave a point after words had been refused, so words are not what worked there."""
        return bool(self.step.misses and points_of(self.step.action)) and not self.step.targets

    def take(self, row: Annotation) -> None:
        """A person wins over a model, and a model over rules. Among equals the later row wins."""
        if row.targets and _yields(self.targets_by, row.maker) and (row.maker == PERSON or not self.needed_a_point):
            self.step = replace(self.step, targets=row.targets)
            self.targets_by, self.round_trip = row.maker, row.round_trip
        if row.thought and _yields(self.thought_by, row.maker):
            self.step, self.thought_by = replace(self.step, thought=row.thought), row.maker
        self.notes += [row.note] if row.note else []
        self._add_notes()
        if row.branch:
            self.branches.append((row.branch, row.maker))
        if self.dropped is None:
            self.mark = row.mark or self.mark

    def _add_notes(self) -> None:
        """Whoever wrote the thought may not have seen so far ahead. A person's stays as they left it."""
        for note in self.notes if self.thought_by not in (None, PERSON) else ():
            thought = self.step.thought or ""
            if note not in (noted := thought.partition("Note:")[2]):
                self.step = replace(self.step, thought=f"{thought}; {note}" if noted else f"{thought} Note: {note}")

    def correct(self, edit: Edit) -> None:
        self.take(Annotation(self.step.id, PERSON, edit.targets, edit.thought))
        if edit.dropped is not None:
            self.dropped, self.mark = edit.dropped, DROPPED if edit.dropped else None


def laid_over(
    header: Header, steps: Iterable[Step], rows: Iterable[Annotation], edits: Iterable[Edit]
) -> dict[int, Annotated]:
    found = {}
    for step in steps:
        own = _author(header, step)
        # A run's description was grounded, or the step would not have been taken.
        round_trip: RoundTrip | None = "confirmed" if header.origin == "agent" and step.targets else None
        found[step.id] = Annotated(step, own if step.targets else None, own if step.thought else None, round_trip)
    for row in rows:
        if row.step in found:
            found[row.step].take(row)
    for edit in edits:
        if edit.step in found:
            found[edit.step].correct(edit)
    return found


def _author(header: Header, step: Step) -> Maker | None:
    """Who wrote the descriptions and the thought that it came with. A replayed step only says which one it is."""
    if header.planner and header.planner.startswith(PRACTICE):
        return WORKFLOW
    if step.followed:
        return None
    if header.origin == "imported":
        return Maker("source")
    return Maker("model", header.planner) if header.planner and not header.planner.startswith(FOLLOWING) else RULES


def _yields(present: Maker | None, newcomer: Maker) -> bool:
    return present is None or present.rank <= newcomer.rank
