"""Proves that a task's checks tell right from wrong, with scripts in the planner's place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pcagent.agent.planner import Decision
from pcagent.core.actions import Action
from pcagent.evaluation.instance import Instance
from pcagent.evaluation.results import Result
from pcagent.prompts.planner import Briefing

# For a target to appear, as when an application is starting.
PATIENCE_SECONDS = 15


class ScriptedPlanner:
    def __init__(self, name: str, script: Sequence[Action]) -> None:
        self.name, self._script = f"scripted {name}", script

    def decide(self, briefing: Briefing) -> Decision:
        action = self._script[len(briefing.history)]
        return Decision("", action, patience=PATIENCE_SECONDS)


@dataclass(frozen=True)
class Proof:
    instance: Instance
    solution: Result
    near_miss: Result
    idleness: Result

    @property
    def flaws(self) -> list[str]:
        """With none, it is proved."""
        return list(self._flaws())

    def __str__(self) -> str:
        if self.flaws:
            return f"{self.instance.id}: NOT proved. {' '.join(self.flaws)}"
        return f"{self.instance.id}: proved. The near miss: {self.near_miss.detail or self.near_miss.cause}"

    def _flaws(self) -> Iterator[str]:
        for name, result, steps, should_pass in (
            ("The solution", self.solution, len(self.instance.solution), True),
            ("The near miss", self.near_miss, len(self.instance.near_miss), False),
            ("Doing nothing", self.idleness, 1, False),
        ):
            where = f" (episode {result.episode})" if result.episode else ""
            # A near miss that broke off would fail any check, and so proves none.
            if result.fault or result.steps < steps:
                yield f"{name} broke off at step {result.steps + 1}{where}. {result.detail}"
            elif result.success != should_pass:
                yield f"{name} {'passes' if result.success else 'fails'}{where}. {result.detail}".strip()
