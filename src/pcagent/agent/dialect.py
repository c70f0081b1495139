"""How a family of planner models is prompted, and how its replies are read."""

from typing import Protocol

from pcagent.core.action_text import parse_reply
from pcagent.core.actions import Action, mapped
from pcagent.models.protocol import Message
from pcagent.prompts.planner import Briefing, Style, planner_messages


class PlannerDialect(Protocol):
    def messages(self, briefing: Briefing) -> list[Message]: ...

    def parse(self, reply: str, briefing: Briefing) -> tuple[str, Action]:
        """The thought and the action, with points in the frame's pixels. An `ActionError` goes back to the model."""


class OwnDialect:
    """pcagent's action language, which is also what it exports."""

    def __init__(self, style: Style) -> None:
        self._style = style

    def messages(self, briefing: Briefing) -> list[Message]:
        return planner_messages(self._style, briefing)

    def parse(self, reply: str, briefing: Briefing) -> tuple[str, Action]:
        thought, action = parse_reply(reply)
        return thought, mapped(action, self._style.scaling(briefing.size).inverse.point)
