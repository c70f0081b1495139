"""Lays the rows of an episode's layers, and then a person's edits, over its steps."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from pcagent.core.steps import Step
from pcagent.store.schema import PERSON, RULES, Annotation, Branch, Edit, Header, Maker, RoundTrip

FOLLOWING = "demonstration "  # How the name of a planner begins that is no model.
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

    @property
    def remarks(self) -> list[str]:
        """What a person who looks through the episode should know."""
        astray = ["the description leads elsewhere"] if self.round_trip == "astray" else []
        return [*self.step.flags, *([f"not learnt: {self.mark}"] if self.mark else []), *astray]

    def take(self, row: Annotation) -> None:
        """A person wins over a model, and a model over rules. Among equals the later row wins."""
        if row.targets and _yields(self.targets_by, row.maker):
            self.step = replace(self.step, targets=row.targets)
            self.targets_by, self.round_trip = row.maker, row.round_trip
        if row.thought and _yields(self.thought_by, row.maker):
            self.step, self.thought_by = replace(self.step, thought=row.thought), row.maker
        if row.branch:
            self.branches.append((row.branch, row.maker))
        if self.dropped is None:
            self.mark = row.mark or self.mark

    def correct(self, edit: Edit) -> None:
        self.take(Annotation(self.step.id, PERSON, edit.targets, edit.thought))
        if edit.dropped is not None:
            self.dropped, self.mark = edit.dropped, DROPPED if edit.dropped else None


def laid_over(
    header: Header, steps: Iterable[Step], rows: Iterable[Annotation], edits: Iterable[Edit]
) -> dict[int, Annotated]:
    found = {}
    for step in steps:
        own = RULES if step.followed else _author(header)
        found[step.id] = Annotated(step, own if step.targets else None, own if step.thought else None)
    for row in rows:
        if row.step in found:
            found[row.step].take(row)
    for edit in edits:
        if edit.step in found:
            found[edit.step].correct(edit)
    return found


def _author(header: Header) -> Maker:
    """Who wrote the descriptions and thoughts that the steps came with."""
    if header.origin == "imported":
        return Maker("source")
    return Maker("model", header.planner) if header.planner and not header.planner.startswith(FOLLOWING) else RULES


def _yields(present: Maker | None, newcomer: Maker) -> bool:
    return present is None or present.rank <= newcomer.rank
