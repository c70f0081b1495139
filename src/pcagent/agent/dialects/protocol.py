"""What a planner's dialect does."""

from typing import Protocol

from pcagent.core.actions import Action
from pcagent.models.protocol import Message
from pcagent.prompts.planner import Briefing


class PlannerDialect(Protocol):
    def messages(self, briefing: Briefing) -> list[Message]: ...

    def parse(self, reply: str, briefing: Briefing) -> tuple[str, Action]:
        """The thought and the action, with points in the frame's pixels. An `ActionError` goes back to the model."""
