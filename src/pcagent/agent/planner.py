"""What every planner provides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

from pcagent.agent.checks import Verdict
from pcagent.agent.commands import Command
from pcagent.core.actions import Action, Wait
from pcagent.core.screen import Element
from pcagent.core.steps import Record, Usage
from pcagent.prompts.planner import Briefing

# Replies in a row that only look, or whose actions cannot be read.
MAX_LOOKS = 12


@dataclass(frozen=True)
class Located:
    """What a planner that finds its own targets says of its action. It does its own waiting too."""

    step: int  # The number of the workflow's step.
    elements: tuple[Element | None, ...] = ()
    value: str | None = None  # What a read took.
    commits: bool = False
    targets: tuple[str, ...] = ()  # Descriptions that the grounder has led back to its points.


@dataclass(frozen=True)
class Decision:
    thought: str
    action: Action
    usage: Usage | None = None
    patience: float = 0  # For this many seconds a target that is not there is no miss.
    located: Located | None = None
    verdict: Verdict | None = None  # With `finish`: what the planner's own checks found.
    in_batch: bool = False  # It was chosen with the action before it, and so before that one's effect was seen.
    looks: bool = False  # The planner only wants to see the screen again. Nothing is done or recorded.
    command: Command | None = None  # What it asks for in place of that action, where that can be had.
    # One of the actions that a command takes. Its target has just been found. Only the first has the `command`.
    is_substep: bool = False
    listed: Sequence[Element] | None = None  # The elements that it went by, to be stored with the step.
    refusal: str | None = None  # Why the command could not be carried out.
    warnings: tuple[str, ...] = ()  # Why the model or its maker wants the person's consent.
    state: object = None  # Comes back in the next briefing, since one planner serves many runs at once.


@runtime_checkable
class Resumable(Protocol):
    @property
    def records(self) -> tuple[Record, ...]:
        """The lines of results that it has collected."""

    @property
    def next_step(self) -> int | None:
        """Where a later run can go on. None if that is not known."""


class Planner(Protocol):
    @property
    def name(self) -> str: ...

    def decide(self, briefing: Briefing) -> Decision | None:
        """None while it waits for the screen. A decision has been carried out once it is in the history.

        A batch is given one action at a time, so that each is grounded on the screen as it then is. The planner drops
        the rest of it once one has not been carried out.
        """


def first_action(planner: Planner, briefing: Briefing) -> Decision:
    """What a model would do on a screen that stands still, once it has looked at it enough."""
    usage = Usage()
    for _ in range(MAX_LOOKS):
        decision = planner.decide(briefing)
        assert decision, "only a workflow waits before its first action"
        usage, briefing = usage + (decision.usage or Usage()), replace(briefing, state=decision.state)
        if not decision.looks:
            break
    return replace(decision or Decision("", Wait()), usage=usage)
