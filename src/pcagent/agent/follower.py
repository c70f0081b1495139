"""A demonstration as the planner: its steps, with new values, for as long as the screen agrees with it."""

from dataclasses import replace

from pcagent.agent.planner import Decision, Situation
from pcagent.agent.slots import Slots, bind
from pcagent.core.action_text import format_action
from pcagent.core.actions import Action, Fail, Finish, Keys, Type, Wait, points_of, with_targets
from pcagent.core.errors import UserError
from pcagent.core.screen import Window
from pcagent.core.steps import Step, View
from pcagent.core.words import words
from pcagent.grounding.describe import describe
from pcagent.grounding.results import Hint
from pcagent.store.episode import Episode
from pcagent.store.layers import FOLLOWING

# How long a window or a target may take to appear.
PATIENCE_SECONDS = 10
BY_PICTURE = "the place that looks as it did in the demonstration"


class Follower:
    def __init__(self, demonstration: Episode, task: str) -> None:
        self.name = FOLLOWING + demonstration.id
        self._steps = [step for step in demonstration.steps if not isinstance(step.action, Finish | Fail)]
        self._demonstration = demonstration
        _check_followable(demonstration, self._steps)
        typed = [step.action.text for step in self._steps if isinstance(step.action, Type)]
        self.slots: Slots = bind(demonstration.task or task, typed, task)

    def decide(self, situation: Situation) -> Decision:
        done, total = len(situation.briefing.history), len(self._steps)
        where = f"step {done + 1} of {total}" if done < total else "its end"
        if situation.briefing.misses:
            miss = situation.briefing.misses[-1]
            return Decision(
                f"The screen stopped agreeing with the demonstration at {where}, `{format_action(miss.action)}`. "
                f"{miss.reason}",
                Fail(),
            )
        if done == total:
            obstacle = self._disagreement(self._demonstration.end.view, situation.briefing.window)
            return Decision("Every step has been followed.", Finish(), obstacle=obstacle, patience=PATIENCE_SECONDS)
        step = self._steps[done]
        if isinstance(step.action, Wait):
            return Decision("The person waited here.", step.action)
        return Decision(
            self.slots.fill(step.thought) if step.thought else f"Following the demonstration, {where}.",
            self._action(step),
            self._hints(step),
            obstacle=self._disagreement(step.view, situation.briefing.window) if _needs_window(step) else None,
            patience=PATIENCE_SECONDS + _waited(self._steps[done - 1], step),
        )

    def _action(self, step: Step) -> Action:
        if isinstance(step.action, Type):
            return Type(self.slots.fill(step.action.text))
        return with_targets(step.action, [self.slots.fill(target) for target in _targets(step)])

    def _hints(self, step: Step) -> tuple[Hint, ...]:
        frame = self._demonstration.frame(step.view) if points_of(step.action) else None
        hints = []
        for point, element in zip(points_of(step.action), step.aimed_at, strict=True):
            if element:
                renamed = (above._replace(name=self.slots.fill(above.name)) for above in element.ancestors)
                element = replace(element, ancestors=tuple(renamed))
            # Among named twins, the picture would pick the one beside the demonstration's value, not the new one.
            misleading = element and element.caption and any(old != new for old, new in self.slots.values.items())
            hints.append(Hint(point, element, None if misleading else frame))
        return tuple(hints)

    def _disagreement(self, view: View | None, actual: Window | None) -> str | None:
        expected = view.window if view else None
        if expected is None:
            return None
        title = self.slots.fill(expected.title)
        titles = _gist(title), _gist(expected.title)
        if actual and actual.application == expected.application and _gist(actual.title) in titles:
            return None
        found = f'"{actual.title}"' if actual else "no window"
        return f'The demonstration had the window "{title}" in front, and here it is {found}.'


def _targets(step: Step) -> tuple[str, ...]:
    """The recorded element comes first: a model's description of it may need a model to be understood."""
    fallbacks = step.targets or (BY_PICTURE,) * len(step.aimed_at)
    return tuple(
        describe(element) if element else other for element, other in zip(step.aimed_at, fallbacks, strict=True)
    )


def _needs_window(step: Step) -> bool:
    """A click that went to another window than the active one, such as a dock, does not depend on which that was."""
    window = step.view.window if step.view else None
    if isinstance(step.action, Type | Keys) or window is None or step.element is None:
        return True
    return not step.element.ancestors or step.element.ancestors[-1].name in ("", window.title) or window.dialog


def _waited(previous: Step, step: Step) -> float:
    """How long the person had to wait before this step."""
    if isinstance(previous.action, Wait) and previous.view and step.view:
        return max(0, step.view.time - previous.view.time)
    return 0


def _gist(title: str) -> list[str]:
    """Counters and marks for unsaved changes say nothing about which window it is."""
    return [word for word in words(title) if not word.isdigit()]


def _check_followable(demonstration: Episode, steps: list[Step]) -> None:
    again = "Record it again, or name another with --like; `pcagent ls` lists them."
    if demonstration.end.outcome != "finished":
        raise UserError(f"The episode {demonstration.id} did not finish: it is {demonstration.end.outcome}.", again)
    if not steps:
        raise UserError(f"The episode {demonstration.id} has no steps.", again)
    if not demonstration.task:
        raise UserError(f"The episode {demonstration.id} has no task to take slots from.", "Record with --task.")
    for step in steps:
        if "masked" in step.flags:
            raise UserError(
                f"Step {step.id} of the demonstration typed a password or redacted text, which was not kept.",
                "Sign in first, for instance in a sandbox with --profile, and record the task from there.",
            )
        if None in step.aimed_at and not demonstration.has_frame(step.view):
            raise UserError(
                f"Step {step.id} of the demonstration, `{format_action(step.action)}`, has no element or picture to "
                "look for, and bare coordinates are never replayed.",
                "Record it again, resting the pointer for a moment before that click, or using the keyboard there.",
            )
