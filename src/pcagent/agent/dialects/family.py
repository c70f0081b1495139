"""A dialect for a family of models that was trained on a syntax of its own, and answers in coordinates."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

from pcagent.agent.dialects.space import Space
from pcagent.core.action_text import MAX_ACTION_LENGTH, format_action, without_reasoning
from pcagent.core.actions import Action, Read, Type, TypeValue, mapped, points_of, targets_of
from pcagent.core.errors import ActionError
from pcagent.core.geometry import Point, Size
from pcagent.core.steps import View
from pcagent.grounding.dialects import Dialect
from pcagent.models.protocol import Message
from pcagent.prompts.memory import Memory
from pcagent.prompts.planner import GUIDE_BEHIND, GUIDE_LENGTH, Briefing
from pcagent.prompts.render import render


@dataclass(frozen=True)
class Syntax:
    """Every point that goes in or comes out is in the model's coordinates."""

    template: str  # In prompts/templates.
    read: Callable[[str, Point | None], tuple[str, Action]]  # From a reply, and where the pointer was left.
    write: Callable[[Action], str | None]  # None if the family has no words for it.
    system_role: bool = False  # Whether it was trained with its instructions in a system message.


@dataclass(frozen=True)
class FamilyDialect:
    syntax: Syntax
    pointing: Dialect  # How the family's pictures are sized and measured, which is the same when it only points.
    largest: Size

    def messages(self, briefing: Briefing) -> list[Message]:
        space = Space.of(briefing.size, self.largest, self.pointing)
        instructions = render(self.syntax.template, extent=space.extent)
        screenshot = briefing.frame.resize(space.sent, Image.Resampling.LANCZOS)
        told = situation(briefing, self.pointing, self.largest, self.syntax.write)
        if self.syntax.system_role:
            return [Message("system", (instructions,)), Message("user", (screenshot, told))]
        return [Message("user", (f"{instructions}\n\n{told}", screenshot))]

    def parse(self, reply: str, briefing: Briefing) -> tuple[str, Action]:
        if len(reply) > MAX_ACTION_LENGTH:
            raise ActionError(f"The reply is over {MAX_ACTION_LENGTH:,} characters long.", "Keep it shorter.")
        space = Space.of(briefing.size, self.largest, self.pointing)
        visited = [point for step in briefing.history for point in points_of(step.action)]
        pointer = space.to_model(visited[-1]) if visited else None
        thought, action = self.syntax.read(without_reasoning(reply), pointer)
        thought = re.sub(r"\A[\s*#]*(Thought|Plan)\**:\**", "", thought).strip()
        return thought, mapped(by_name(action, briefing), space.to_frame)


def situation(briefing: Briefing, pointing: Dialect, largest: Size, write: Callable[[Action], str | None]) -> str:
    """The task and the steps so far, in the model's coordinates."""

    def said(action: Action, view: View | None = None) -> str:
        """In the family's syntax if it can be, and otherwise in pcagent's, which reads as plain English."""
        if isinstance(action, TypeValue):
            action = Type(_stand_in(action.name))
        action = mapped(action, Space.of(view.size if view else briefing.size, largest, pointing).to_model)
        described = targets_of(action) != points_of(action)
        return (not described and write(action)) or format_action(action)

    guide = briefing.guide
    first = max(0, (guide.at or 0) - GUIDE_BEHIND) if guide else 0
    return render(
        "planner_family_step",
        briefing=briefing,
        size=Space.of(briefing.size, largest, pointing).extent,
        memory=Memory.of(briefing.history, briefing.misses),
        guide=list(enumerate(guide.actions))[first : first + GUIDE_LENGTH] if guide else [],
        values=_value_names(briefing),
        said=said,
    )


def _value_names(briefing: Briefing) -> list[str]:
    read = (step.action.name for step in briefing.history if isinstance(step.action, Read))
    return list(dict.fromkeys([*briefing.secrets, *read]))


def _stand_in(name: str) -> str:
    """No family has an action that types a secret, so it types this in the secret's place."""
    return "{{" + name + "}}"


def by_name(action: Action, briefing: Briefing) -> Action:
    for name in _value_names(briefing):
        if action == Type(_stand_in(name)):
            return TypeValue(name)
        if isinstance(action, Type) and _stand_in(name) in action.text:
            raise ActionError(f"{_stand_in(name)} has other text with it.", "Type it alone, with no line break.")
    return action
