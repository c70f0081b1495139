"""Decides what an episode still lacks, for the work itself and for the estimate before it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from pcagent.cognition import branches, refine, stretches, targets, thoughts
from pcagent.core.actions import Finish, points_of
from pcagent.core.steps import Step
from pcagent.prompts.render import Prompts
from pcagent.store.episode import Episode
from pcagent.store.layers import Annotated
from pcagent.store.schema import RULES, Maker

TEMPLATES = {
    "targets": targets.TEMPLATES,
    "thoughts": (*thoughts.TEMPLATES, "so_far"),
    "branches": (*branches.TEMPLATES, "so_far"),
    "task": ("hindsight", "again"),
}


@dataclass(frozen=True)
class Estimate:
    """The calls to be made if every first answer is usable."""

    calls: int = 0
    round_trips: int = 0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.calls + other.calls, self.round_trips + other.round_trips)


@dataclass(frozen=True)
class Plan:
    model: str | None = None
    prompts: Prompts = field(default_factory=Prompts)
    boost: int = 0
    redo: bool = False  # Also replace what another model or prompt wrote, or what an import came with.
    include_marked: bool = False

    @cached_property
    def makers(self) -> dict[str, Maker]:
        """By layer."""
        hashes = {layer: self.prompts.hash(*templates) for layer, templates in TEMPLATES.items()}
        return {layer: Maker("model", self.model, hash) if self.model else RULES for layer, hash in hashes.items()}

    def to_learn(self, entries: Sequence[Annotated]) -> list[Annotated]:
        return [entry for entry in entries if not entry.mark or (self.include_marked and not entry.dropped)]

    def wants(self, layer: str, present: Maker | None) -> bool:
        maker = self.makers[layer]
        if present is None or present.rank != maker.rank:
            return present is None or present.rank < maker.rank
        return self.redo and present != maker

    def wants_targets(self, entry: Annotated) -> bool:
        step = entry.step
        needs_words = bool(points_of(step.action)) and not (step.command or step.continues or entry.needed_a_point)
        return needs_words and self.wants("targets", entry.targets_by)

    def is_told(self, episode: Episode, entry: Annotated) -> bool:
        """Whether a model is asked about it."""
        return episode.has_frame(entry.step.view) and not entry.step.continues

    def wants_task(self, episode: Episode) -> bool:
        if episode.hindsight and episode.hindsight.task == episode.task:
            return self.wants("task", episode.hindsight.maker)
        return not episode.task

    def branches_wanted(self, entry: Annotated) -> int:
        return 0 if entry.step.flags else max(0, self.boost - len(entry.branches))

    def estimate(self, episode: Episode) -> Estimate:
        """Writes nothing."""
        if not stretches.needs_cutting(episode):
            return self._estimate(episode, episode.annotated, self.wants_task(episode))
        total = Estimate()
        for stretch in stretches.pending(episode):
            end = stretches.end_of(episode, stretch)
            if len(stretch) >= stretches.SHORTEST:
                lacks_ending = end.outcome == "finished" and not isinstance(stretch[-1].action, Finish)
                steps = [*stretch, Step(0, end.view, Finish())] if lacks_ending else stretch
                total += self._estimate(episode, list(map(Annotated, steps)), needs_task=True)
        return total

    def _estimate(self, episode: Episode, entries: list[Annotated], needs_task: bool) -> Estimate:
        if not episode.layer(refine.LAYER):
            marks = refine.marks(episode, [entry.step for entry in entries])
            entries = [replace(entry, mark=entry.mark or mark) for entry, (_, mark) in zip(entries, marks, strict=True)]
        seen = [entry for entry in self.to_learn(entries) if self.is_told(episode, entry)]
        points = sum(len(points_of(entry.step.action)) for entry in seen if self.wants_targets(entry))
        others = sum(self.wants("thoughts", entry.thought_by) + self.branches_wanted(entry) for entry in seen)
        return Estimate(2 * points + others + (needs_task and bool(seen)), points)
