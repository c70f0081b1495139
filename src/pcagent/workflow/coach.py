"""Runs a workflow so that a planner can learn from the episode: each step in its words, with a thought and the screen.

With a `student`, each step is first put to that model, and the episode teaches where it was wrong (DAgger).
"""

import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from PIL import Image

from pcagent.agent.commands import Command
from pcagent.agent.planner import Decision, Planner, first_action
from pcagent.agent.safety import Safety
from pcagent.core import actions
from pcagent.core.action_text import format_action
from pcagent.core.locator import KINDS, Locator
from pcagent.core.patterns import escape, unescape
from pcagent.core.screen import Window
from pcagent.desktop.session import Session
from pcagent.grounding.grounder import Grounder
from pcagent.grounding.locating import find_all
from pcagent.grounding.screen_text import ScreenText
from pcagent.prompts.feedback import effect
from pcagent.prompts.planner import Briefing, Style
from pcagent.store.layers import PRACTICE
from pcagent.workflow import mistakes, schema
from pcagent.workflow.binding import Bound
from pcagent.workflow.controls import Controls, Entering
from pcagent.workflow.driver import Failure, Moves
from pcagent.workflow.interpreter import Interpreter, Interruption, Trial
from pcagent.workflow.mistakes import Turn
from pcagent.workflow.outline import Node
from pcagent.workflow.performer import Performer
from pcagent.workflow.phrasing import command_for, command_in, description_of
from pcagent.workflow.screen import Look, Target
from pcagent.workflow.thoughts import Thoughts
from pcagent.workflow.windows import is_window

# Why a step is not learnt.
MISTAKE, KNOWN, SEARCH = "a mistake", "the planner knew it already", "the workflow was looking through a list"

# A target that is not there for so long on a quiet screen is out of view.
ARRIVAL_SECONDS = 1.5
MAX_MENDS = 6


@dataclass(frozen=True)
class Student:
    planner: Planner
    style: Style


@dataclass
class _Label:
    """How the inputs of one step are recorded."""

    thought: str
    look: Look
    command: Command | None = None
    locator: Locator | None = None
    mark: str | None = None
    begun: int | None = None  # The length of the history before its first input.


class Coach(Interpreter):
    """`chance` draws slips, if there is no student to make mistakes."""

    def __init__(
        self,
        bound: Bound,
        session: Session,
        task: str,
        grounder: Grounder,
        safety: Safety,
        student: Student | None,
        chance: random.Random,
    ) -> None:
        super().__init__(bound, session, Trial(), None)
        self.name = PRACTICE + bound.source
        self.marks: dict[int, str | None] = {}  # By the step's id.
        self.asked = self.corrected = 0
        self._grounder, self._student, self._chance, self._thoughts = grounder, student, chance, Thoughts(task)
        self._safety, self._screen_text = safety, ScreenText(student.style if student else Style())
        self._briefing: Briefing | None = None
        self._frames: dict[int, Image.Image] = {}  # The screen before the last steps, by their ids.
        self._label: _Label | None = None
        self._driver.go_back_to = lambda window: self._switch(lambda other: other.id == window.id)
        self._key = ""  # Of the item under way.

    def decide(self, briefing: Briefing) -> Decision | None:
        self._briefing, id = briefing, len(briefing.history) + 1
        if (decision := super().decide(briefing)) is None:
            return None
        is_ending = isinstance(decision.action, actions.Finish | actions.Fail)
        label = self._ending(decision) if is_ending else self._label
        if label is None and isinstance(decision.action, actions.Scroll):
            self.marks[id] = SEARCH
            return replace(decision, thought="")
        label = label or _Label(self._thoughts.going_on(decision.action, self._key), self._screen.look(again=False))
        self.marks[id], self._frames = (
            label.mark,
            {id - 1: self._frames.get(id - 1, briefing.frame), id: briefing.frame},
        )
        return self._in_a_planners_words(decision, label, id - 1)

    def _in_a_planners_words(self, decision: Decision, label: _Label, done: int) -> Decision:
        label.begun = done if label.begun is None else label.begun
        is_first, look = label.begun == done, label.look
        if label.command and is_first:
            return replace(
                decision, thought=label.thought, command=label.command, is_substep=True, listed=look.elements
            )
        if label.command:
            return replace(decision, thought="", is_substep=True)
        assert decision.located
        look, targets = look if is_first else self._screen.look(), list[str | None]()
        for element, point in zip(decision.located.elements, actions.points_of(decision.action), strict=False):
            to_read = isinstance(decision.action, actions.Read)
            targets.append(
                description_of(label.locator, element, point, look, self._grounder, to_read) if element else None
            )
        located = replace(decision.located, targets=tuple(filter(None, targets)) if all(targets) else ())
        thought = label.thought if is_first else self._thoughts.going_on(decision.action, self._key)
        return replace(decision, thought=thought, located=located, listed=look.elements)

    def _ending(self, decision: Decision) -> _Label:
        look = self._settled()
        if isinstance(decision.action, actions.Fail):
            thought = self._thoughts.of("fail", look, self._key, self.failure.why if self.failure else decision.thought)
        else:
            thought = self._thoughts.of("finish", look, self._loops.current)
        reply = self._students_reply(look)
        return _Label(
            thought,
            look,
            mark=self._mark(format_action(reply.action) == format_action(decision.action) if reply else None),
        )

    def _act(self, node: Node, step: schema.Step) -> Moves[None]:
        if not self._is_handling:  # An item with one step is that step.
            self._key = self._loops.current if node.loops and node.loops[-1].last > node.loops[-1].number + 1 else ""
        if isinstance(step, schema.Window):
            yield from self._switch(partial(is_window, wanted=step.window))
        is_absent = step.optional and step.target and not self._is_there(step, self._settled())
        if isinstance(step, schema.Window | schema.Expect) or is_absent:
            return (yield from super()._act(node, step))
        turn = yield from self._turn(step)
        if _is_done_already(turn):
            return self._thoughts.after(step, turn.element, turn.look, self._key)
        mark = yield from self._let_stray(turn)
        if mark == MISTAKE:
            turn, mark = (yield from self._turn(step)), None
        begun = len(self._driver.history)
        try:
            yield from self._labelled(turn, super()._act(node, step), mark)
        except Interruption:
            # The dialogs that practice brings up come after the keys, and the task's checks will tell.
            if not (isinstance(step, schema.Type) and len(self._driver.history) > begun):
                raise
        return None

    def _holds(self, node: Node, condition: schema.Condition, turned: bool = False) -> Moves[bool]:
        holds = yield from super()._holds(node, condition, turned)
        if condition.visible and (name := _name_in(condition.visible)):
            self._thoughts.after_looking(name, holds)
        return holds

    def _turn(self, step: schema.Step) -> Moves[Turn]:
        """Waits for the screen that a planner would be shown, and scrolls to a target as a planner would."""
        run, target = self._driver, step.target
        self._settled()
        yield from run.await_window()
        if target and not (yield from run.comes_true(partial(self._is_there, step), ARRIVAL_SECONDS)):
            look, text = self._screen.look(), _name_in(target)
            if not command_for(step, None, look) and (command := command_in(f'scroll to "{text}"')):
                self._label = _Label(self._thoughts.of("scroll", look, self._key, text), look, command)
                try:
                    yield from run.locate(target)
                finally:
                    self._label = None
        return self._as_it_stands(step, self._screen.look(again=False))

    def _as_it_stands(self, step: schema.Step, look: Look) -> Turn:
        aimed = self._screen.aim(step.target, look, to_read=True) if step.target else None
        element = aimed.element if isinstance(aimed, Target) and aimed.is_reported else None
        entered = [e for entry in self._performer.controls.entries for e in find_all(entry.locator, look.elements)]
        return Turn(step, element, command_for(step, element, look), look, entered, self._safety)

    def _labelled(self, turn: Turn, moves: Moves[None], mark: str | None, thought: str | None = None) -> Moves[None]:
        think = self._thoughts.of_a_dialog if self._is_handling else self._thoughts.before
        thought = thought or think(turn.step, turn.element, turn.look, self._key)
        self._label, begun = _Label(thought, turn.look, turn.command, turn.step.target, mark), len(self._driver.history)
        # A dialog is no part of the job: the thought after it is the one that would have come without it.
        counts, is_whole = not self._is_handling, False
        try:
            yield from moves
            is_whole = True
        finally:
            self._label = None
            if counts and len(self._driver.history) > begun:
                is_done = is_whole or not isinstance(turn.step, Entering)
                self._thoughts.after(turn.step if is_done else None, turn.element, turn.look, self._key)

    def _switch(self, is_wanted: Callable[[Window], bool]) -> Moves[None]:
        """A workflow raises a window by itself, while a planner has only the keys. Each try goes one further back."""
        windows = self._driver.desktop.windows()
        for times in range(1, len(windows)) if any(map(is_wanted, windows)) else ():
            look = self._settled()
            while (yield from self._clear(look)):
                look = self._settled()
            if not look.window or look.window.dialog or is_wanted(look.window):
                return
            self._driver.window, keys = None, actions.Keys(("alt", "tab"), times)
            reply, thought = self._students_reply(look), self._thoughts.of("switch", look, self._key)
            self._label = _Label(thought, look, mark=self._mark(reply.action == keys if reply else None))
            try:
                yield from self._driver.send(keys)
            finally:
                self._label = None
            self._thoughts.after(None, None, look, self._key)

    def _clear(self, look: Look) -> Moves[bool]:
        """Runs the handler that is due, without beginning the step under way again."""
        try:
            self._watch(look)
        except Interruption as interruption:
            yield from self._handle(interruption.handler)
            return self._screen.look().window != look.window
        return False

    def _let_stray(self, turn: Turn) -> Moves[str | None]:
        """Makes a mistake, if one is due, and mends it. Gives the step's mark, or else MISTAKE."""
        reply = self._students_reply(turn.look)
        if reply and (mark := self._mark(mistakes.agrees(reply, turn, self._grounder))):
            return mark
        if self._is_handling:
            return None
        wrong = mistakes.mistake_of(reply, turn, self._grounder) if reply else mistakes.slip(turn, self._chance)
        begun = len(self._driver.history)
        if wrong:
            meant = self._thoughts.before(turn.step, turn.element, turn.look, self._key)
            with suppress(Failure):
                yield from self._aside(wrong, turn.look, MISTAKE, reply.thought if reply else meant)
        if not wrong or len(self._driver.history) == begun:
            return None
        self._thoughts.after_a_mistake(wrong)
        for _ in range(MAX_MENDS):
            self._watch(look := self._settled())
            if (mend := mistakes.mending(turn, look)) is None:
                return MISTAKE
            yield from self._aside(mend, look, None)
        raise Failure("a mistake could not be taken back", final=True)

    def _aside(self, step: schema.Step, look: Look, mark: str | None, thought: str | None = None) -> Moves[None]:
        """A step that is none of the workflow's, and so is not read again before it commits."""
        run = self._driver
        held, commit, run.window, run.before_commit, run.seeks_a_record = (
            run.window,
            run.before_commit,
            None,
            None,
            False,
        )
        if isinstance(step, Entering):
            moves = Controls(run).enter(step)
        else:
            moves = Performer(run, self._checks, self._session.files).do(step, None, False)
        try:
            yield from self._labelled(self._as_it_stands(step, look), moves, mark, thought)
        finally:
            run.window, run.before_commit = held, commit

    def _students_reply(self, look: Look) -> Decision | None:
        if not (self._student and self._briefing):
            return None
        history = [step for step in self._briefing.history if self.marks.get(step.id) != SEARCH]
        before = self._frames.get(history[-1].id) if history else None
        feedback = effect(history[-1], before, look.window, look.frame) if before else ()
        feedback += tuple(self._screen_text.of(look.frame, look.window, look.elements))
        briefing = Briefing(self._briefing.task, look.frame, look.window, history, (), feedback, self._briefing.secrets)
        return first_action(self._student.planner, briefing)

    def _mark(self, is_right: bool | None) -> str | None:
        """None: there is no student."""
        self.asked += is_right is not None
        self.corrected += is_right is False
        return KNOWN if is_right else None

    def _settled(self) -> Look:
        self._driver.desktop.settle()
        return self._screen.look(again=False)


def _name_in(target: Locator) -> str:
    """Its own, or that by which its row is known."""
    named = next(iter((target.within.has if target.within else ()) or target.has), target)
    return unescape(named.name or named.label or "")


def _is_done_already(turn: Turn) -> bool:
    """As when a dialog has come just after a field was filled."""
    step, field = turn.step, turn.element
    if not (isinstance(step, schema.Fill) and field and step.text and not step.append):
        return False
    return field.role not in KINDS["password"] and escape(field.text) == step.text
