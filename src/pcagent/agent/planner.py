"""What every planner provides."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from pcagent.agent.pace import SETTLE, Pace
from pcagent.core.actions import Action
from pcagent.core.screen import Element
from pcagent.core.steps import Usage
from pcagent.desktop.protocols import Scene
from pcagent.grounding.results import Hint
from pcagent.prompts.planner import Briefing


@dataclass(frozen=True)
class Decision:
    thought: str
    action: Action
    hints: tuple[Hint, ...] = ()
    usage: Usage | None = None
    obstacle: str | None = None  # Why the planner itself sees that the action cannot be taken on this screen.
    patience: float = 0  # For this many seconds an obstacle is no miss: the screen may yet catch up.
    pace: Pace = SETTLE
    renewed: bool = False  # For a read: the last action should have put a new text there.
    followed: int | None = None  # The demonstration's step that this repeats.


@dataclass(frozen=True)
class Situation:
    briefing: Briefing
    feasible: Callable[[Decision], bool]  # Whether it could be carried out right now. Asks no model.
    scene: Scene
    focused: Callable[[], Element | None]
    unanswered: bool = False  # The desktop gives only pixels, and the last input has changed none.


class Planner(Protocol):
    @property
    def name(self) -> str: ...

    def decide(self, situation: Situation) -> Decision: ...
