"""The agent: observe, plan, ground, record, act."""

import time
from collections.abc import Callable

from pcagent.agent.planner import Decision, Planner, Situation
from pcagent.core.actions import Fail, Finish, Keys, Type, targets_of
from pcagent.core.errors import UserError
from pcagent.core.screen import Observation
from pcagent.core.steps import End, Miss, Outcome, Step
from pcagent.desktop.protocols import Desktop
from pcagent.grounding.grounder import Grounded, Grounder
from pcagent.grounding.results import NotFound
from pcagent.prompts.planner import Briefing
from pcagent.store.episode import Episode
from pcagent.store.writer import EpisodeWriter

MAX_MISSES = 5


class Run:
    """One attempt at one task. However it ends, it leaves a whole episode."""

    def __init__(
        self,
        desktop: Desktop,
        planner: Planner,
        grounder: Grounder,
        writer: EpisodeWriter,
        report: Callable[[Step | Miss], None],
    ) -> None:
        self._desktop, self._planner, self._grounder = desktop, planner, grounder
        self._writer, self._report = writer, report
        self._history: list[Step] = []
        self._misses: list[Miss] = []

    def do(self, task: str, max_steps: int) -> Episode:
        try:
            outcome, reason = self._work(task, max_steps)
        except KeyboardInterrupt:
            outcome, reason = "stopped", "Stopped by the user."
        except UserError as error:
            self._writer.close(End("stopped", None, error.problem, tuple(self._misses)))
            raise
        last_view = self._writer.add_observation(self._desktop.observe())
        return self._writer.close(End(outcome, last_view, reason, tuple(self._misses)))

    def _work(self, task: str, max_steps: int) -> tuple[Outcome, str | None]:
        began = time.monotonic()
        while len(self._history) < max_steps:
            seen = self._desktop.observe()
            decision = self._planner.decide(
                Situation(Briefing(task, seen.frame, seen.window, self._history, self._misses))
            )
            grounded = self._ground(decision, seen)

            if isinstance(grounded, NotFound):
                if time.monotonic() - began < decision.patience:
                    self._desktop.settle()
                    continue
                self._misses.append(Miss(decision.thought, decision.action, grounded.reason, grounded.attempts))
                self._report(self._misses[-1])
                if len(self._misses) == MAX_MISSES:
                    return "stuck", f"{MAX_MISSES} decisions in a row could not be carried out."
                continue

            # Written first, so that no input is ever sent without a record of it.
            self._record(decision, grounded, seen)
            match decision.action:
                case Finish():
                    return "finished", None
                case Fail():
                    return "failed", decision.thought
            self._desktop.perform(grounded.action)
            self._desktop.settle()
            began = time.monotonic()
        return "stuck", f"The task was not finished in {max_steps} steps; --max-steps raises the limit."

    def _ground(self, decision: Decision, seen: Observation) -> Grounded | NotFound:
        if decision.obstacle:
            return NotFound("absent", decision.obstacle)
        if isinstance(decision.action, Type | Keys):
            was, now = seen.window, self._desktop.observe().window
            if was and now and (was.application, was.dialog) != (now.application, now.dialog):
                return NotFound("absent", f'Meanwhile the window "{now.title}" has come to the front.')
        return self._grounder.ground(decision.action, decision.hints)

    def _record(self, decision: Decision, grounded: Grounded, seen: Observation) -> None:
        targets = targets_of(decision.action)
        descriptions = tuple(target for target in targets if isinstance(target, str))
        step = Step(
            id=len(self._history) + 1,
            view=self._writer.add_observation(seen),
            action=grounded.action,
            elements=grounded.elements,
            targets=descriptions if descriptions == targets else (),
            thought=decision.thought,
            attempts=grounded.attempts,
            misses=tuple(self._misses),
            usage=decision.usage,
        )
        self._writer.add_steps([step])
        self._history.append(step)
        self._misses = []
        self._report(step)
