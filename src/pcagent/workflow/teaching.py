"""An interpreter that hands the screen to a person where it stops, and goes on with the workflow that they mend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from pcagent.agent.planner import Decision, Located
from pcagent.agent.supervisor import Stop
from pcagent.core import actions
from pcagent.core.errors import UserError
from pcagent.core.screen import Window
from pcagent.core.steps import values_read
from pcagent.desktop.session import Session
from pcagent.store.items import ItemJournal
from pcagent.workflow import schema
from pcagent.workflow.binding import Bound
from pcagent.workflow.conditions import GRACE_SECONDS
from pcagent.workflow.demonstration import Demonstration
from pcagent.workflow.driver import Failure, Moves
from pcagent.workflow.fixes import Fix, Insert, Remove, applied
from pcagent.workflow.interpreter import Interpreter, Trial
from pcagent.workflow.learning import Learnt, learn
from pcagent.workflow.outline import Node
from pcagent.workflow.pairing import Reason
from pcagent.workflow.screen import Look, Obstacle
from pcagent.workflow.shown import Halt, Shown
from pcagent.workflow.surroundings import value_of
from pcagent.workflow.templates import BadValue

_CHECKS = schema.Window | schema.Expect
# Each of these can be taken again, even after it has found a fault.
_REPEATABLE = schema.Expect | schema.Fill | schema.Choose | schema.Tick | schema.Click | schema.Press


class Teacher(Protocol):
    def say(self, text: str) -> None: ...

    def show(self, session: Session, task: str, request: str) -> Demonstration | None:
        """Hands them the screen. None if they hand it back with nothing done. Raises `Stop` if they give up."""

    def offer(self, fix: Fix) -> schema.Workflow | None:
        """The workflow with the fix, if they have agreed and it has been written."""


@dataclass(frozen=True)
class Plan:
    """What a person has come to teach, besides the steps that fail."""

    step: int | None = None
    after: int | None = None
    new_values: Mapping[str, str] = field(default_factory=dict)  # For parameters that the workflow lacks as yet.
    secrets: Sequence[str] = ()
    to_the_end: bool = False  # What they show takes the place of `step`, and of all that follow it.


class Observed(Interpreter):
    """Keeps what a fix is worked out from."""

    _sent: Node | None = None
    _before_sending: Look | None = None

    def look(self) -> Look:
        return self._screen.look()

    def halt(self) -> Halt:
        node, held = self._outline[self.number], self._driver.window
        return Halt(self.bound, dict(self.variables), node, self.look(), held, self._sent, self._before_sending)

    def _act(self, node: Node, step: schema.Step) -> Moves[None]:
        is_sending = isinstance(step, schema.Click | schema.Press)
        before, count = self._screen.look(again=False) if is_sending else None, len(self._driver.history)
        yield from super()._act(node, step)
        if len(self._driver.history) > count and not (isinstance(step, _CHECKS) or self._is_handling):
            self._sent, self._before_sending = node if is_sending else None, before


class Taught(Observed):
    def __init__(
        self, bound: Bound, session: Session, trial: Trial, journal: ItemJournal | None, teacher: Teacher, plan: Plan
    ) -> None:
        super().__init__(bound, session, trial, journal)
        self._teacher, self._plan = teacher, plan
        self._nodes = list(self._outline.nodes)  # Of every version, since the steps under way hold theirs.
        self._is_lost = False  # A person has been at work, and the run does not know how far they got.
        earlier = self._outline.before(self._outline[trial.first]) if trial.first < self._outline.end else ()
        if last := next((node for node in earlier if not isinstance(node.step, _CHECKS)), None):
            self._sent = last if isinstance(last.step, schema.Click | schema.Press) else None  # By an earlier run.
        number = plan.step or plan.after
        self.awaited = self._outline[number] if number else None  # The step of the plan, until the run has come to it.

    @property
    def next_step(self) -> int | None:
        return None if self._is_lost else super().next_step

    def _do(self, node: Node) -> Moves[None]:
        is_awaited = self.awaited is not None and self.awaited.number == node.number
        if is_awaited and self._plan.step:
            self.awaited, self._resume = None, 0
            self._begin(node, self.filled(node.number))
            self._driver.desktop.settle()
            if self._plan.to_the_end:
                yield from self._record_again(node)
            how = "Point at the text, and press Ctrl+Alt+R." * isinstance(node.step, schema.Expect | schema.Read)
            yield from self._hand_over(node, "step", f"Show {self._named(node)}, as it should be. {how}".strip())
            return (yield from self._take(node))
        yield from super()._do(node)
        if is_awaited and self.awaited:
            self.awaited, self.number = None, node.number
            self._driver.desktop.settle()
            yield from self._hand_over(node, "after", f"Show what should follow {self._named(node)}.")
        return None

    def _stand_still(self, node: Node, failure: Failure) -> Moves[None]:
        may_be_taught = not self._has_begun(node) and (isinstance(node.step, _REPEATABLE) or not failure.final)
        self.number, self.failure = node.number, failure
        try:
            step = self.filled(node.number)
        except BadValue:
            may_be_taught = False
        if not may_be_taught:
            return (yield from super()._stand_still(node, failure))
        self._teacher.say(f"{self.bound.place(node.number).capitalize()}, `{step}`: {failure.why}.")
        return (yield from self._hand_over(node, "failed", self._request(node)))

    def _request(self, node: Node) -> str:
        if isinstance(node.step, schema.Read):
            return "Bring up the text, point at it, and press Ctrl+Alt+R."
        if isinstance(node.step, schema.Window):
            return "Bring up the right window."
        if node.blocks or isinstance(node.step, schema.ReadTable):
            return "Bring up the screen that this step needs. It is then tried again."
        if not isinstance(node.step, schema.Expect):
            return f"Do what it takes, up to and including step {node.number}. If that is not needed, do the next."
        request = "If it did work, point at the text that shows so, and press Ctrl+Alt+R."
        if self._sent and self._sent.step.commits:
            sent = f"Step {self._sent.number} has been sent, and the run will not send it again."
            return f"{sent} If it was refused, put that right and send it yourself. {request}"
        return f"Do what it takes to bring that up. {request}"

    def _record_again(self, node: Node) -> Moves[None]:
        """They finish the job themselves, so the run ends there."""
        halt = self.halt()
        demonstration = yield from self._watch_them(node, f"Do the rest of the job, from step {node.number} on.")
        shown = Shown(demonstration, halt, {}, self._plan.secrets)
        new = Insert((*node.where[:-1], len(node.siblings)), shown.whole)
        pictures = {name: each for name, each in shown.pictures.items() if name not in self.bound.workflow.pictures}
        fix = Fix([*(Remove(old.where) for old in (node, *node.later)), new], pictures=pictures)
        is_kept = shown.whole and self._teacher.offer(fix)
        raise Stop(f"It was recorded again from step {node.number}." if is_kept else "The workflow stays as it was.")

    def _watch_them(self, node: Node, request: str) -> Moves[Demonstration | None]:
        run = self._driver
        # Whatever becomes of this run, a later one must know that the record may have been saved.
        self._loops.note_commit()
        count, thought = len(run.history), f"Step {node.number} of the workflow: over to you."
        while len(run.history) == count:
            yield Decision(thought, actions.Wait(), located=Located(node.number, commits=True))
        self._is_lost = True
        return self._teacher.show(self._session, self.bound.task, request)

    def _hand_over(self, node: Node, reason: Reason, request: str) -> Moves[None]:
        run, failure, halt = self._driver, self.failure, self.halt()
        demonstration = yield from self._watch_them(node, request)
        windows = [snapshot.window for snapshot in demonstration.snapshots] if demonstration else []
        front = self._bring_back(windows[-1] if windows else halt.look.window)
        shown = Shown(demonstration, halt, self._plan.new_values, self._plan.secrets)
        now = self.look()
        is_ready = reason == "failed" and (yield from self._finds_its_target(node, scrolling=False))
        learnt = learn(halt, reason, shown, now, is_ready)
        # The page is scrolled only where that decides something, since it may show that their work was saved.
        is_in_doubt = learnt.resume is None or not shown.acts or (shown.acts[0].dialog and not shown.acts[1:])
        if reason == "failed" and is_in_doubt and not is_ready:
            is_ready = yield from self._finds_its_target(node, scrolling=True)
            learnt = learn(halt, reason, shown, now, is_ready)
        for remark in learnt.remarks:
            self._teacher.say(remark)
        resume = self._adopt(learnt)
        if failure and not (shown.acts or learnt.fix.edits or is_ready):
            return (yield from super()._stand_still(node, failure))
        if resume is None:
            return (yield from super()._stand_still(node, Failure("the run cannot go on from what was shown")))
        front = self._bring_back(front)
        yield from self._take_note(learnt, halt)
        self.go_on_from(resume)
        run.window, run.retry, self._is_lost, self._began = halt.window and front, None, False, len(run.history)
        return None

    def _bring_back(self, window: Window | None) -> Window | None:
        """They may have answered in the terminal, and keys must not go there."""
        desktop = self._driver.desktop
        front = desktop.observe().window
        if window and (front is None or front.id != window.id) and window.id in {w.id for w in desktop.windows()}:
            desktop.activate(window)
        desktop.settle()
        return desktop.observe().window

    def _finds_its_target(self, node: Node, scrolling: bool) -> Moves[bool]:
        step, run = self.filled(node.number), self._driver
        if step.target is None:
            return self._is_there(step, self.look()) or not isinstance(step, _CHECKS)
        target, was_handling, self._is_handling, run.window = step.target, self._is_handling, True, None
        run.before_commit = run.retry = None
        found = yield from run.until(lambda look: self._screen.aim(target, look), GRACE_SECONDS, scrolling)
        self._is_handling = was_handling
        return not isinstance(found, Obstacle)

    def _adopt(self, learnt: Learnt) -> int | None:
        """Offers the fix. Gives the step to go on from, by the numbers of the workflow that is then in force."""
        self._sent = learnt.sent or self._sent
        if not learnt.fix.edits or (workflow := self._teacher.offer(learnt.fix)) is None:
            return learnt.resume
        values = {**self.bound.values, **{name: self._plan.new_values[name] for name in learnt.fix.params}}
        try:
            bound = replace(self.bound, workflow=workflow, values=values)
        except UserError as error:
            self._teacher.say(str(error))
            return None
        _, moved = applied(learnt.fix, self.bound.workflow)
        for node in self._nodes:
            vars(node).update(vars(bound.outline[moved[node.number]]))
        self._nodes += bound.outline.nodes
        self.bound, self._outline, self._handlers = bound, bound.outline, bound.outline.handlers
        left = {name: value for name, value in self._plan.new_values.items() if name not in values}
        self._plan, self.number = replace(self._plan, new_values=left), moved[self.number]
        return learnt.resume and moved[learnt.resume]

    def _take_note(self, learnt: Learnt, halt: Halt) -> Moves[None]:
        """Of what they have saved and read, as if the run had."""
        run = self._driver
        if learnt.has_committed:
            self._before_commit()
            self._checks.before_input(halt.look, commits=True)
        for check in learnt.checks:
            assert isinstance(check, schema.Expect)
            yield from self._checks.expect(check.model_copy(update={"optional": True}))
        for name, act in learnt.reads:
            aim, count = act.intent.aims[0], len(run.history)
            value = value_of(aim, act.intent.first.step.value)
            while len(run.history) == count:
                read, thought = actions.Read(aim.point, name), f"Step {self.number} of the workflow: you read {name}."
                yield Decision(thought, read, located=Located(self.number, (aim.element,), value))
            self._performer.variables |= values_read(run.history[count:])
            self._checks.note_read(name, self._performer.variables[name], is_old=False)

    def _named(self, node: Node) -> str:
        return f"{self.bound.place(node.number)}, `{self.filled(node.number)}`"
