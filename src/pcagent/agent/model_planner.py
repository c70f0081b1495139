"""A vision-language model as the planner."""

from pcagent.agent.planner import Decision, Situation
from pcagent.core.action_text import parse_reply
from pcagent.core.actions import Fail, mapped
from pcagent.core.errors import ActionError
from pcagent.core.steps import Usage
from pcagent.models.protocol import Model
from pcagent.prompts.planner import Style, correction, planner_messages

MAX_ASKS = 3


class ModelPlanner:
    def __init__(self, model: Model, style: Style) -> None:
        self._model, self._style = model, style
        self.name = model.name

    def decide(self, situation: Situation) -> Decision:
        seen = situation.seen
        messages = planner_messages(
            self._style, situation.task, seen.frame, seen.window, situation.history, situation.misses
        )
        usage = Usage()
        for _ in range(MAX_ASKS):
            reply = self._model.ask(messages)
            usage += reply.usage
            try:
                if reply.cut_off:
                    raise ActionError("The reply was cut off at the length limit.", "Keep it shorter.")
                thought, action = parse_reply(reply.text)
            except ActionError as error:
                problem = error.problem
                messages += correction(reply.text, str(error))
            else:
                return Decision(thought, mapped(action, self._style.scaling(seen.size).inverse.point), usage=usage)
        return Decision(f"The model gave no usable reply in {MAX_ASKS} tries. {problem}", Fail(), usage=usage)
