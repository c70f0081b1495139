"""A vision-language model as the planner."""

from pcagent.agent.planner import Decision, Situation
from pcagent.core.action_text import parse_reply
from pcagent.core.actions import Fail, targets_of, with_targets
from pcagent.core.errors import ActionError
from pcagent.core.geometry import Point
from pcagent.core.steps import Usage
from pcagent.models.protocol import Model
from pcagent.prompts.planner import correction, planner_messages, screenshot_of

MAX_ASKS = 3


class ModelPlanner:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.name = model.name

    def decide(self, situation: Situation) -> Decision:
        seen = situation.seen
        screenshot = screenshot_of(seen.frame)
        messages = planner_messages(situation.task, screenshot, seen.window, situation.history, situation.misses)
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
                scale = seen.frame.width / screenshot.width
                targets = [_scaled(t, scale) if isinstance(t, Point) else t for t in targets_of(action)]
                return Decision(thought, with_targets(action, targets), usage=usage)
        return Decision(f"The model gave no usable reply in {MAX_ASKS} tries. {problem}", Fail(), usage=usage)


def _scaled(point: Point, scale: float) -> Point:
    return Point(round(point.x * scale), round(point.y * scale))
