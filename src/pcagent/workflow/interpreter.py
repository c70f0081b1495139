"""Runs a workflow, as a planner for the agent's loop: decides which step comes next, and when the run has ended."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pcagent.agent.checks import Verdict
from pcagent.agent.planner import Decision, Located
from pcagent.agent.supervisor import Stop
from pcagent.core import actions
from pcagent.core.errors import ActionError
from pcagent.core.patterns import unescape
from pcagent.core.screen import Window
from pcagent.core.steps import Record, values_read
from pcagent.desktop.session import Session
from pcagent.prompts.planner import Briefing
from pcagent.store.items import ItemJournal
from pcagent.workflow import conditions, driver, schema
from pcagent.workflow.binding import Bound
from pcagent.workflow.checks import Checks
from pcagent.workflow.driver import Driver, Failure, Moves
from pcagent.workflow.lists import shows_other_pages
from pcagent.workflow.loops import Loops
from pcagent.workflow.outline import Node
from pcagent.workflow.performer import Performer
from pcagent.workflow.screen import Look, Screen, Target
from pcagent.workflow.templates import BadValue, Values
from pcagent.workflow.windows import is_window

# A handler that is due more often than this, within one step, does not help.
MAX_HANDLINGS = 3
# Set-up is not tried again, since wrong passwords lock an account.
_STILL_SO = "its steps were done, and that is still so"

# Each of these is one input, and is done once that has been sent.
_ONE_INPUT = schema.Click | schema.Press | schema.Drag
# Doing one of these again would do more. The others set a state, or only look.
_NOT_REPEATABLE = _ONE_INPUT | schema.Type | schema.TypeSecret | schema.Upload | schema.Launch


@dataclass(frozen=True)
class Trial:
    """Ways to try a workflow safely. `ask` is given each step, and raises `Stop` unless it may be done."""

    first: int = 1
    stop_before_commit: bool = False
    ask: Callable[[str], None] | None = None


class Interruption(Exception):
    """A handler is due. It is raised from the wait of the step under way."""

    def __init__(self, handler: Node) -> None:
        self.handler = handler


class _Ending(Exception):
    def __init__(self, answer: str) -> None:
        self.answer = answer


class Interpreter:
    """At a step that fails it stands still, and answers `fail`, until it is told where to `go_on_from`."""

    def __init__(self, bound: Bound, session: Session, trial: Trial, journal: ItemJournal | None) -> None:
        self.bound, self.name, self._session, self._trial = bound, bound.planner_name, session, trial
        self.number = trial.first  # Of the step under way.
        self.failure: Failure | None = None
        self._outline, self._screen = bound.outline, Screen(session.desktop, bound.workflow.pictures)
        self._driver = Driver(self._screen)
        self._driver.watch = self._watch
        self._checks = Checks(self._driver, session.files, bound.steps())
        self._performer = Performer(self._driver, self._checks, session.files)
        self._loops = Loops(self._driver, self._checks, self._performer, session.files, journal)
        self._moves: Moves[None] | None = None
        self._resume = trial.first  # Steps before this one are passed over.
        self._began = 0  # The length of the history when the step under way began.
        self._handlers = self._outline.handlers
        self._is_handling = self._is_done = False
        self._reason = ""  # What the last `if` found.

    @property
    def records(self) -> tuple[Record, ...]:
        return tuple(self._loops.records)

    @property
    def variables(self) -> Mapping[str, str]:
        """What has been read, and the keys of the items under way."""
        return self._performer.variables

    @property
    def next_step(self) -> int | None:
        """A click or a key that has been sent is done, whatever came of it. Typing that was cut short is neither."""
        if self._is_done or self.number >= self._outline.end:
            return self._outline.end if self._is_done else None
        node = self._outline[self.number]
        if node.loops:
            return node.loops[0].number
        if not self._has_begun(node):
            return self.number
        following = self._outline.after(node)
        return (following.number if following else self._outline.end) if isinstance(node.step, _ONE_INPUT) else None

    def decide(self, briefing: Briefing) -> Decision | None:
        self._driver.history, self._driver.misses = briefing.history, briefing.misses
        if self._moves is None:
            self._moves, self._performer.variables = self._run(), values_read(briefing.history)
        return next(self._moves)

    def go_on_from(self, number: int) -> None:
        """After somebody else has been at the screen. It is the step that failed, or a later one."""
        self._resume, self.failure, self._driver.window = number, None, None
        self._screen.forget()

    def filled(self, number: int) -> schema.Step:
        return self.bound.step(number, self._performer.variables)

    def is_ready(self, number: int) -> bool:
        """Whether that step's target or window is there now."""
        step, look = self.filled(number), self._screen.look()
        is_in_place = isinstance(step, schema.Window) or not self._driver.wrong_window(look)
        return is_in_place and (not _has_a_target(step) or self._is_there(step, look))

    def is_in_its_window(self, window: Window | None) -> bool:
        held = self._driver.window
        return held is None or (window is not None and window.id == held.id)

    def _run(self) -> Moves[None]:
        blocks, answer = self._outline.blocks, ""
        try:
            if self._resume < self._outline.end:
                yield from self._enter_window(self._outline[self._resume])
            if self.bound.source not in self._session.set_up:
                yield from self._block(blocks["setup"])
                self._session.set_up.add(self.bound.source)
            yield from self._block(blocks["steps"])
        except _Ending as ending:
            answer = ending.answer
        self._is_done = True
        if self._performer.is_unsettled:  # No step waits for its effect, and a sandbox ends with the run.
            self._driver.desktop.settle()
            self._screen.forget()
        while objection := self._loops.objection:
            yield Decision(objection, actions.Fail(), located=Located(self._outline.end))
        while True:
            decision = Decision("Every step is done.", actions.Finish(answer), verdict=self._verdict(answer))
            yield replace(decision, located=Located(self.number if answer else self._outline.end))

    def _verdict(self, answer: str) -> Verdict:
        verdict = self._checks.verdict(self._performer.controls.unchecked)
        if answer and not self._checks.has_committed:
            verdict = replace(verdict, evidence=self._reason or verdict.evidence)
        return verdict

    def _enter_window(self, first: Node) -> Moves[None]:
        """A run that begins in the middle is held to the window that is in force there."""
        windows = (node for node in self._outline.before(first) if isinstance(node.step, schema.Window))
        if window := next(windows, None):
            self._resume = 0
            yield from self._take(window)
            self._resume = max(self._resume, first.number)

    def _block(self, nodes: Sequence[Node]) -> Moves[None]:
        """It goes from step to step, since a block may gain some while it is under way."""
        while nodes:
            yield from self._take(nodes[0])
            nodes = nodes[0].later

    def _take(self, node: Node) -> Moves[None]:
        """Until the step is done, or somebody else has done it."""
        handled = Counter[Node]()
        while node.last >= self._resume:
            self.number, self._began = node.number, len(self._driver.history)
            try:
                return (yield from self._do(node))
            except Interruption as interruption:
                handled[interruption.handler] += 1
                was_sent = self.number == node.number and self._has_begun(node)
                if handled[interruption.handler] > MAX_HANDLINGS:
                    yield from self._stand_still(node, Failure(f"{interruption.handler.step} keeps coming true"))
                    continue
                yield from self._handle(interruption.handler)
                if was_sent and isinstance(node.step, _ONE_INPUT):
                    return None
                if was_sent:
                    yield from self._stand_still(node, Failure("a handler came in the middle of it", final=True))
            except Failure as failure:
                yield from self._stand_still(node, failure)
            except (ActionError, BadValue) as error:
                yield from self._stand_still(node, Failure(str(error).rstrip("."), final=True))
        return None

    def _stand_still(self, node: Node, failure: Failure) -> Moves[None]:
        self.failure, self.number, count = failure, node.number, len(self._driver.history)
        try:
            step = self.filled(node.number)
        except BadValue:
            step = node.step
        item = f", for {self._loops.current}" if node.loops else ""
        thought = f"{self.bound.place(node.number).capitalize()}{item}, `{step}`: {failure.why}."
        while self.failure:
            yield Decision(thought, actions.Fail(), located=Located(node.number))
        self._performer.variables |= values_read(self._driver.history[count:])
        skipped = (self._outline[n] for n in range(node.number, min(self._resume, len(self._outline.nodes) + 1)))
        if any(each.step.commits for each in skipped):
            self._loops.note_commit()

    def _watch(self, look: Look) -> None:
        for handler in () if self._is_handling else self._handlers:
            if self.number == handler.number or handler.holds(self.number):
                continue
            step = self.filled(handler.number)
            if isinstance(step, schema.If) and conditions.is_shown(step.condition, self._screen, look):
                raise Interruption(handler)

    def _handle(self, handler: Node) -> Moves[None]:
        """Its steps work in whatever window has come up."""
        run, step = self._driver, self.filled(handler.number)
        held, resume, self._resume, self._is_handling = run.window, self._resume, 0, True
        run.window, self._reason = self._screen.look(again=False).window, str(step).removeprefix("if ")
        yield from self._block(handler.blocks["then"])
        has_gone = yield from self._goes(step)
        run.window, self._resume, self._is_handling = held, resume, False
        if not has_gone and handler.where[0] == "setup":
            yield from self._stand_still(handler, Failure(_STILL_SO, final=True))

    def _goes(self, handler: schema.Step) -> Moves[bool]:
        """Whether what it was for has gone, or goes."""
        assert isinstance(handler, schema.If)
        is_shown, was_handling = partial(conditions.is_shown, handler.condition, self._screen), self._is_handling
        self._is_handling = True
        has_gone = yield from self._driver.comes_true(lambda look: not is_shown(look), self._driver.seconds / 2)
        self._is_handling = was_handling
        return has_gone

    def _do(self, node: Node) -> Moves[None]:
        run, is_resumed_inside = self._driver, node.holds(self._resume)
        if is_resumed_inside and isinstance(node.step, schema.If):
            return (yield from self._block(next(b for b in node.blocks.values() if b[-1].last >= self._resume)))
        self._resume = 0
        if self.bound.is_empty(node.number, self._performer.variables):
            return None
        step = self.filled(node.number)
        self._begin(node, step)
        if self._handlers:
            self._watch(self._screen.look(again=False))
        if self._trial.stop_before_commit and step.commits:
            yield from self._performer.controls.read_again(scrolling=True)
            raise Stop(f"Stopped before {self.bound.place(node.number)}, which commits. Nothing was saved.")
        if self._trial.ask and not isinstance(step, schema.Window | schema.Expect | schema.If):
            front = run.desktop.observe().window
            self._trial.ask(f"{self.bound.place(node.number)}: {step}")
            if front:
                run.desktop.activate(front)
        match step:
            case schema.If(condition=condition):
                holds = yield from self._holds(node, condition)
                self._reason = str(condition if holds else condition.negated)
                yield from self._block(node.blocks["then" if holds else "else"])
                if holds and node in self._handlers and not (yield from self._goes(step)):
                    raise Failure(_STILL_SO, final=True)
            case schema.ForEach() | schema.Repeat():
                yield from self._loops.run(node, step, partial(self._item, node, step), self._outline)
            case schema.ReadTable():
                yield from self._loops.read_table(step)
            case schema.End(end=answer):
                raise _Ending(unescape(answer))
            case schema.Fail(fail=why):
                raise Failure(unescape(why).rstrip("."), final=True)
            case _:
                yield from self._act(node, step)
        return None

    def _begin(self, node: Node, step: schema.Step) -> None:
        run, self.number = self._driver, node.number
        run.number, run.seconds = node.number, step.timeout or driver.PATIENCE_SECONDS
        run.thought = f"Step {node.number} of the workflow: {step}."
        # A loop has compared its keys already.
        is_keyed = any(isinstance(loop.step, schema.ForEach) and loop.step.shown for loop in node.loops)
        run.seeks_a_record = bool(node.step.target and schema.names_of(node.step.target)) and not is_keyed
        run.before_commit = self._before_commit if step.commits else None

    def _before_commit(self) -> None:
        self._performer.controls.entries.clear()
        self._loops.note_commit()

    def _item(self, node: Node, step: schema.Step) -> Moves[None]:
        yield from self._block(node.blocks["do"])
        self._resume = 0
        self._begin(node, step)

    def _act(self, node: Node, step: schema.Step) -> Moves[None]:
        following = self._outline.after(node)
        is_there = partial(self._is_there, step)
        is_optional = step.optional and _has_a_target(step) and not isinstance(step, schema.Window)
        if is_optional and not (yield from conditions.turns_up(self._driver, is_there, self._readiness(following))):
            return
        # Only what was shown as a formula may be one. A cell of somebody's table stays text.
        typed = node.step.type if isinstance(node.step, schema.Type) else ""
        may_be_a_formula = Values(self.bound.workflow.examples).fill(typed).startswith("=")
        yield from self._performer.do(step, following.step if following else None, may_be_a_formula)

    def _holds(self, node: Node, condition: schema.Condition, turned: bool = False) -> Moves[bool]:
        if condition.opposite:
            return not (yield from self._holds(node, condition.opposite, not turned))
        if (answer := conditions.by_value(condition)) is not None:
            return answer
        if condition.visible and schema.names_of(node.step):
            return (yield from conditions.is_listed(self._driver, condition.visible, shows_other_pages))
        instead = next(iter(node.blocks["then" if turned else "else"]), None) or self._outline.after(node)
        is_shown = partial(conditions.is_shown, condition, self._screen)
        return (yield from conditions.turns_up(self._driver, is_shown, self._readiness(instead)))

    def _readiness(self, node: Node | None) -> Callable[[Look], bool] | None:
        """Tells when that step could be taken. None if nothing on the screen would show it."""
        if node is None or not _has_a_target(node.step):
            return None
        if set(schema.names_of(node.step)) - {*self.bound.workflow.params, *self._performer.variables}:
            return None
        try:
            return partial(self._is_there, self.filled(node.number))
        except BadValue:  # It will say so itself, if it comes to that.
            return None

    def _is_there(self, step: schema.Step, look: Look) -> bool:
        if isinstance(step, schema.Window):
            return is_window(look.window, step.window)
        return step.target is not None and isinstance(self._screen.aim(step.target, look), Target)

    def _has_begun(self, node: Node) -> bool:
        """Whether input has been sent for it that must not be sent twice."""
        own = (step.action for step in self._driver.history[self._began :] if step.followed == node.number)
        is_repeatable = not (isinstance(node.step, _NOT_REPEATABLE) or getattr(node.step, "append", False))
        return not is_repeatable and any(not isinstance(a, actions.Scroll | actions.Fail | actions.Finish) for a in own)


def _has_a_target(step: schema.Step) -> bool:
    return step.target is not None or isinstance(step, schema.Window)
