"""The agent: observe, plan, ground, approve, record, act."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from PIL import Image

from pcagent.agent.batches import Batch
from pcagent.agent.checks import Checks, InputCheck
from pcagent.agent.executor import Executor, Prepared
from pcagent.agent.planner import MAX_LOOKS, Decision, Planner, Resumable
from pcagent.agent.safety import Reach
from pcagent.agent.stuck import StuckDetector
from pcagent.agent.supervisor import BY_THE_USER, Stop, Supervisor
from pcagent.core.actions import Action, Fail, Finish, Launch, Type, targets_of
from pcagent.core.errors import NoWindow, Unavailable, UserError
from pcagent.core.screen import Crash, Observation
from pcagent.core.steps import End, Miss, Spending, Step, Usage
from pcagent.desktop.protocols import SETTLE_SECONDS, Desktop
from pcagent.grounding.results import NotFound
from pcagent.prompts.feedback import effect
from pcagent.prompts.planner import Briefing
from pcagent.store.episode import Episode
from pcagent.store.writer import EpisodeWriter

MAX_MISSES, MAX_REOPENINGS = 5, 3
POLL_SECONDS, OUTAGE_POLL_SECONDS = 0.05, 2
# A program that is idle may still draw typed text on a timer. Impress draws it in pieces up to 0.07 s apart.
DRAWING_SECONDS, DRAWN_QUIET_SECONDS = 0.24, 0.1

RESUMED = "This run was stopped here and has been resumed. Your last action may not have happened, so look first."
SAVING = "It offers to save the documents that were open. Once that is confirmed, it is opened again."
REOPENED = (
    "It has been opened again. Accept any offer to recover documents, then check which of the work is still there."
)


@dataclass(frozen=True)
class Budget:
    steps: int  # A model's. A workflow has only so many.
    seconds: float = math.inf
    tokens: float = math.inf
    outage_seconds: float = 0  # For how long a model's server may be down.


@dataclass
class Run:
    """One attempt at one task. However it ends, it leaves a whole episode."""

    task: str
    desktop: Desktop
    planner: Planner
    executor: Executor
    supervisor: Supervisor
    checks: Checks
    budget: Budget
    writer: EpisodeWriter
    report: Callable[[Step | Miss | str], None]
    history: list[Step]  # Not empty if the run is a resumed one.

    def __post_init__(self) -> None:
        self._misses: list[Miss] = []
        self._stuck, self._input_check = StuckDetector(), InputCheck()
        self._before: Image.Image | None = None  # The screen on which the last step was taken.
        self._began = self._waiting_since = self._last_answer = time.monotonic()
        self._steps, self._usage = 0, Usage()
        self._sending = self._down = False
        self._state: object = None  # The planner's.
        self._batch: Batch | None = None
        self._looks = self._reopenings = 0
        self._approved: object = None  # The action to which the person has just agreed.
        self._programs: set[int | None] = set()  # The processes that have been in front.
        self._notices: list[str] = []  # Of programs that have crashed, or did not start, since the last step.

    def do(self, account: Callable[[Usage], tuple[Spending, ...]]) -> Episode:
        """`account` is given what the planner has used."""
        try:
            end, last = self._until_the_end(), self.desktop.observe()
        except UserError as error:
            self._close(End("stopped", None, error.problem), account)
            raise
        end, last_view = self._input_check.weigh(end, last.frame), self.writer.add_observation(last)
        return self._close(replace(end, view=last_view), account)

    def _close(self, end: End, account: Callable[[Usage], tuple[Spending, ...]]) -> Episode:
        if isinstance(self.planner, Resumable):
            end = replace(end, next_step=self.planner.next_step, records=self.planner.records)
        spent = account(self._usage)
        for spending in spent:
            self.report(str(spending))
        return self.writer.close(replace(end, misses=tuple(self._misses), torn=self._sending, spent=spent))

    def _until_the_end(self) -> End:
        try:
            while not (end := self._exhausted() or self._turn()):
                pass
        except KeyboardInterrupt:
            return End("stopped", reason=BY_THE_USER)
        except Stop as stop:
            return End("stopped", reason=str(stop))
        return end

    def _turn(self) -> End | None:
        if self.supervisor.pause_if_needed():
            self._waiting_since = time.monotonic()
            self._interrupt_batch("The person has used the screen meanwhile.")
        seen = self.desktop.observe()
        if crashes := self.desktop.crashes():
            return self._recover(crashes)
        if seen.window:
            self._programs.add(seen.window.pid)
        self._input_check.awaited(seen.frame)
        feedback = self._feedback(seen)
        known = self.history, self._misses, feedback, self.executor.secret_names
        briefing = Briefing(self.task, seen.frame, seen.window, *known, None, self._state, self.checks.hold)
        try:
            if (decision := self.planner.decide(briefing)) is None:
                time.sleep(POLL_SECONDS)
                return None
            self._usage, self._state = self._usage + (decision.usage or Usage()), decision.state
            if objection := decision.refusal or self._unforeseen(decision, seen):
                return self._miss(decision, NotFound("absent", objection))
            if decision.looks:
                return self._look(decision)
            seen = self.desktop.observe() if decision.located else seen
            prepared = self.executor.prepare(decision, seen.window, self.history)
        except Unavailable as error:
            self._sit_out(error)
            return None
        self._last_answer, self._down = time.monotonic(), False
        if isinstance(prepared, NotFound):
            time.sleep(POLL_SECONDS)
            return (
                None if time.monotonic() - self._waiting_since < decision.patience else self._miss(decision, prepared)
            )
        if not decision.located:
            self._stuck.add(decision.action, seen.frame)
            if verdict := self._stuck.verdict:
                return End("stuck", reason=verdict)
        if self.supervisor.pause_if_needed():
            return None  # The person has been at the screen, so the decision is stale.
        if not isinstance(approved := self._approve(decision, prepared, seen), Prepared):
            return self._miss(decision, approved) if approved else None
        return self._act(decision, approved, seen, feedback)

    def _look(self, decision: Decision) -> End | None:
        self._looks, self._last_answer = self._looks + (not decision.in_batch), time.monotonic()
        if self._looks < MAX_LOOKS:
            return None
        return End("stuck", reason=f"The model answered {MAX_LOOKS} times in a row with no action that could be taken.")

    def _unforeseen(self, decision: Decision, seen: Observation) -> str | None:
        if decision.is_substep:
            return None
        objection = None
        if decision.in_batch and self._batch:
            objection = self._batch.objection(decision.action, seen)
        else:
            self._batch = Batch(seen, decision.action, self.desktop.windows())
        if decision.command and decision.command.verb == "wait for":
            self._batch.awaited = decision.command.label
        return objection

    def _interrupt_batch(self, why: str) -> None:
        if self._batch:
            self._batch.interruption = why

    def _approve(self, decision: Decision, prepared: Prepared, seen: Observation) -> Prepared | NotFound | None:
        """After a question the targets are found again, by the planner if it found them. None: decide again."""
        asked, approved, self._approved = (decision.action, prepared.captions), self._approved, None
        if asked == approved or not self.supervisor.approve(self.executor.reach(decision, prepared, seen.window)):
            return prepared
        if seen.window:
            self.desktop.activate(seen.window)
        if decision.located:
            self._approved = asked
            return None
        again = self.executor.prepare(decision, seen.window, self.history)
        return again if isinstance(again, NotFound) or again.captions == prepared.captions else None

    def _act(self, decision: Decision, prepared: Prepared, seen: Observation, feedback: tuple[str, ...]) -> End | None:
        # Written first, so that no input is ever sent without a record of it.
        self._sending = not isinstance(decision.action, Finish | Fail)
        self._record(decision, prepared, seen, feedback)
        match decision.action:
            case Finish():
                verdict = self.checks.verdict(decision.verdict)
                reason = " ".join(filter(None, [verdict.objection, verdict.doubt, verdict.unchecked])) or None
                return End("failed" if verdict.objection else "finished", reason=reason, evidence=verdict.evidence)
            case Fail():
                return End("failed", reason=decision.thought)
        if prepared.input:
            self._input_check.sent(prepared.input, seen)
            try:
                self.desktop.perform(prepared.input)
            except NoWindow as error:
                self._notify(error.problem)
        self._sending = False
        if prepared.input and not decision.located:
            self._await_effect(prepared.input)
        self._waiting_since = time.monotonic()
        return None

    def _await_effect(self, sent: Action) -> None:
        """Text that only fills a field leads to nothing else, so the status bar that follows it is not waited for."""
        if not isinstance(sent, Type) or "\n" in sent.text or "\t" in sent.text:
            self.desktop.settle()
            return
        drawn_at = time.monotonic() + DRAWING_SECONDS
        self.desktop.settle(SETTLE_SECONDS, 0)
        time.sleep(max(0, drawn_at - time.monotonic()))
        self.desktop.settle(SETTLE_SECONDS, DRAWN_QUIET_SECONDS)

    def _exhausted(self) -> End | None:
        budget = self.budget
        for spent, limit, flag in (
            (self._steps >= budget.steps, f"{budget.steps} steps", "--max-steps"),
            (time.monotonic() - self._began >= budget.seconds, f"{budget.seconds / 60:g} minutes", "--max-minutes"),
            (self._usage.total >= budget.tokens, f"{budget.tokens:,} tokens", "--max-tokens"),
        ):
            if spent:
                return End("stuck", reason=f"The task was not finished in {limit}; {flag} raises the limit.")
        return None

    def _recover(self, crashes: list[Crash]) -> End | None:
        """A model is told, and gets the program back. A workflow cannot go on, for it builds on its earlier steps."""
        following = any(step.followed is not None for step in self.history)
        for crash in crashes:
            self._notify(str(crash))
            if crash.pid not in self._programs:
                continue
            if following and crash.certain:
                return End("failed", reason=f"{crash} What was not saved in it is lost.")
            if crash.saving:
                self._notify(SAVING)
            elif not following:
                self._reopen(crash)
        self.desktop.settle()
        return None

    def _reopen(self, crash: Crash) -> None:
        if self._reopenings == MAX_REOPENINGS:
            self._notify(f"This run has opened a crashed program {MAX_REOPENINGS} times, and does so no more.")
            return
        self._reopenings += 1
        self.supervisor.approve(Reach(Launch(crash.application), [], []))
        try:
            self._notify(REOPENED if self.desktop.reopen(crash) else "It has not been opened again.")
        except NoWindow as error:
            self._notify(error.problem)

    def _notify(self, notice: str) -> None:
        self.report(notice)
        self._notices.append(notice)
        self._interrupt_batch(notice)

    def _feedback(self, seen: Observation) -> tuple[str, ...]:
        if self._notices:
            return tuple(self._notices)
        if self._before is None:
            return (RESUMED,) if self.history else ()
        if self.history[-1].followed:  # A workflow checks its own effects.
            return ()
        return *effect(self.history[-1], self._before, seen.window, seen.frame), *filter(None, [self._stuck.warning])

    def _sit_out(self, error: Unavailable) -> None:
        """Each try looks at the screen afresh, since minutes may have passed."""
        if time.monotonic() - self._last_answer >= self.budget.outage_seconds:
            raise error
        if not self._down:
            self.report(f"{error.problem} Trying again for up to {self.budget.outage_seconds / 60:g} minutes.")
        self._down = True
        time.sleep(OUTAGE_POLL_SECONDS)

    def _miss(self, decision: Decision, why: NotFound) -> End | None:
        command = decision.command.written if decision.command else None
        self._misses.append(Miss(decision.thought, decision.action, why.reason, why.attempts, decision.usage, command))
        self.report(self._misses[-1])
        if len(self._misses) < MAX_MISSES:
            return None
        return End("stuck", reason=f"{MAX_MISSES} decisions in a row could not be carried out.")

    def _record(self, decision: Decision, prepared: Prepared, seen: Observation, feedback: tuple[str, ...]) -> None:
        targets, grounded = targets_of(decision.action), prepared.grounded
        descriptions = tuple(target for target in targets if isinstance(target, str))
        descriptions = descriptions if descriptions == targets else ()
        step = Step(
            id=self.history[-1].id + 1 if self.history else 1,
            view=self.writer.add_observation(seen, decision.listed),
            action=grounded.action,
            elements=grounded.elements,
            targets=decision.located.targets if decision.located else descriptions,
            thought=decision.thought or None,
            value=prepared.value,
            attempts=grounded.attempts,
            misses=tuple(self._misses),
            usage=decision.usage,
            feedback=feedback,
            followed=decision.located.step if decision.located else None,
            commits=decision.located is not None and decision.located.commits,
            command=decision.command.written if decision.command else None,
            continues=decision.is_substep and not decision.command,
        )
        self.writer.add_steps([step])
        self.history.append(step)
        self._steps += not decision.located
        self._misses, self._before = [], seen.frame
        self._notices, self._looks = [], 0
        self.report(step)
