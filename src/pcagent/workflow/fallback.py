"""A workflow and a model together: the model takes over at a step that cannot be taken, and hands back.

What it did in between can then be offered as a fix.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from pcagent.agent.planner import Decision, Planner
from pcagent.core import actions
from pcagent.core.actions import Fail, Finish
from pcagent.core.errors import UserError
from pcagent.core.locator import KINDS, kind_of
from pcagent.core.patterns import matches
from pcagent.core.screen import Snapshot
from pcagent.core.steps import Record, Step
from pcagent.prompts.planner import Briefing, Guide
from pcagent.store.episode import Episode
from pcagent.store.snapshots import BEFORE_ITS_STEP
from pcagent.workflow import schema
from pcagent.workflow.demonstration import Demonstration
from pcagent.workflow.fixes import Fix
from pcagent.workflow.learning import learn
from pcagent.workflow.preview import actions_of, guide_of
from pcagent.workflow.screen import Look
from pcagent.workflow.shown import Halt, Shown
from pcagent.workflow.teaching import Observed

# How many steps the model may have done by other means, such as a shortcut for a menu.
MAX_SKIPPED = 6
_ENTERING = schema.Fill | schema.Type | schema.Choose | schema.Tick | schema.Read | schema.ReadTable
# These are no input that a model could give instead.
_UNGUIDABLE = schema.If | schema.ForEach | schema.ReadTable


class Guided:
    """A model that is shown a workflow, which it is not held to."""

    def __init__(self, model: Planner, guide: Guide) -> None:
        self._model, self._guide = model, guide
        self.name = model.name

    def decide(self, briefing: Briefing) -> Decision | None:
        return self._model.decide(replace(briefing, guide=self._guide))


@dataclass
class _Takeover:
    """The model's turn. `looks` has the screen by the length that the history had, so also after its last step."""

    halt: Halt
    looks: dict[int, Look] = field(default_factory=dict)
    resumed_at: int | None = None


class _Repair(Demonstration):
    """A detour's steps, with the screens before them as the snapshots that a run lacks."""

    def __init__(self, episode: Episode, takeover: _Takeover) -> None:
        self._looks = takeover.looks
        super().__init__(episode)
        own = {step.id for step in episode.steps[min(takeover.looks) : max(takeover.looks)]}
        self.steps = [step for step in self.steps if step.id in own]

    @cached_property
    def snapshots(self) -> list[Snapshot]:
        views = ((self.episode.steps[index].view, look) for index, look in sorted(self._looks.items()))
        times = ((view.time - BEFORE_ITS_STEP, look) for view, look in views if view)
        return [Snapshot(time, time, look.window, tuple(look.elements)) for time, look in times]


class Fallback:
    def __init__(self, interpreter: Observed, model: Planner) -> None:
        self._interpreter, self._model, self.name = interpreter, model, model.name
        self._since: int | None = None  # The length of the history when the model took over.
        self._was_ready: set[int] = set()
        self._takeovers: list[_Takeover] = []

    @property
    def workflow(self) -> schema.Workflow:
        return self._interpreter.bound.workflow

    @property
    def next_step(self) -> int | None:
        return self._interpreter.next_step if self._since is None else None

    @property
    def records(self) -> tuple[Record, ...]:
        return self._interpreter.records

    def decide(self, briefing: Briefing) -> Decision | None:
        interpreter = self._interpreter
        if self._since is None:
            decision = interpreter.decide(briefing)
            if (
                not (decision and isinstance(decision.action, Fail) and interpreter.failure)
                or interpreter.failure.final
                or isinstance(interpreter.bound.outline[interpreter.number].step, _UNGUIDABLE)
            ):
                return decision
            self._since = len(briefing.history)
            self._was_ready = set(filter(interpreter.is_ready, self._later_windows()))
            self._takeovers.append(_Takeover(interpreter.halt()))
        self._takeovers[-1].looks[len(briefing.history)] = interpreter.look()
        if (takeover := briefing.history[self._since :]) and (number := self._way_back(takeover)):
            self._hand_back(number)
            return None
        steps = list(interpreter.bound.steps(interpreter.variables))
        decision = Guided(self._model, guide_of(briefing.task, steps, interpreter.number)).decide(briefing)
        if decision and isinstance(decision.action, Finish):  # The workflow's last checks hold for the model too.
            self._hand_back(self._last_checks())
            return Decision("", actions.Wait(), decision.usage, looks=True)
        return decision

    def repair(self, episode: Episode) -> Fix | None:
        """What the model did, as a fix. Only a run that is verified shows that it was right."""
        if not (self._takeovers and episode.end.outcome == "finished" and episode.end.evidence):
            return None
        fix, seen = Fix(), set[int]()
        for takeover in self._takeovers:
            halt = takeover.halt
            if halt.node.number in seen:  # In a loop, each item has the same.
                continue
            seen.add(halt.node.number)
            try:
                shown = Shown(_Repair(episode, takeover), halt, {}, episode.header.secrets, fix.pictures)
            except UserError:  # It has clicked a place that nothing is known by.
                continue
            learnt = learn(
                halt, "failed", shown, takeover.looks[max(takeover.looks)], takeover.resumed_at == halt.node.number
            )
            if learnt.resume is not None:
                more = [edit for edit in learnt.fix.edits if edit not in fix.edits]
                fix = Fix([*fix.edits, *more], {}, {**fix.pictures, **learnt.fix.pictures})
        return fix if fix.edits else None

    def _last_checks(self) -> int:
        """The first of the `expect` steps at the end. In a loop, or a handler, the model has finished only that."""
        outline = self._interpreter.bound.outline
        node = outline[self._interpreter.number]
        block = node.loops[-1].blocks["do"] if node.loops else outline.blocks["steps"]
        if node.number >= outline.end:
            block = node.siblings
        return max([node.last, *(each.last for each in block if not isinstance(each.step, schema.Expect))]) + 1

    def _hand_back(self, number: int) -> None:
        self._interpreter.go_on_from(number)
        self._since, self._takeovers[-1].resumed_at = None, number

    def _way_back(self, takeover: Sequence[Step]) -> int | None:
        interpreter = self._interpreter
        number, done = interpreter.number, takeover[-1]
        step = interpreter.filled(number)
        if isinstance(step, schema.Click) and done.element and matches(step.click.name or "", done.element.caption):
            return number + 1
        if isinstance(step, schema.Press) and [done.action] == list(actions_of(step)):
            return number + 1
        if interpreter.is_ready(number):
            return number
        if isinstance(step, schema.Click) and self._stands_for(done, number):
            return number + 1
        # Another window in front, which the workflow comes to soon after, shows that the model has got there.
        return next((n for n in self._later_windows() if n not in self._was_ready and interpreter.is_ready(n)), None)

    def _stands_for(self, done: Step, number: int) -> bool:
        """A renamed button keeps its kind and its window. A target that a parameter names has no stand-in."""
        step = self._interpreter.bound.outline[number].step
        if not (step.target and done.element and isinstance(done.action, actions.Click)):
            return False
        is_named = bool(schema.names_of(step.target))
        in_dialog = any(above.role in KINDS["dialog"] for above in done.element.ancestors[:-1])
        is_elsewhere = done.view and not self._interpreter.is_in_its_window(done.view.window)
        return kind_of(done.element.role) == step.target.role and not (is_named or in_dialog or is_elsewhere)

    def _later_windows(self) -> Iterator[int]:
        """Up to the next step that enters something."""
        node = self._interpreter.bound.outline[self._interpreter.number]
        for each in node, *node.later[:MAX_SKIPPED]:
            if each.blocks or isinstance(each.step, _ENTERING):
                return
            if isinstance(each.step, schema.Window) and each is not node:
                yield each.number
