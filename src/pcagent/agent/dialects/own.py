"""pcagent's action language, which is also what it exports."""

from pcagent.core.action_text import parse_reply
from pcagent.core.actions import Action, mapped
from pcagent.models.protocol import Message
from pcagent.prompts.planner import Briefing, Style, planner_messages


class OwnDialect:
    def __init__(self, style: Style) -> None:
        self._style = style

    def messages(self, briefing: Briefing) -> list[Message]:
        return planner_messages(self._style, briefing)

    def parse(self, reply: str, briefing: Briefing) -> tuple[str, Action]:
        thought, action = parse_reply(reply)
        return thought, mapped(action, self._style.scaling(briefing.size).inverse.point)
