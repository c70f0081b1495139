"""How each family of planner models is prompted, and how its replies are read."""

from dataclasses import replace
from typing import Protocol

from pcagent.agent.dialects import pc_agent_e, qwen, ui_tars
from pcagent.agent.dialects.family import FamilyDialect
from pcagent.agent.dialects.own import OwnDialect
from pcagent.core.actions import Action
from pcagent.core.errors import UserError
from pcagent.core.geometry import Size
from pcagent.grounding.dialects import DIALECTS
from pcagent.models.protocol import Message
from pcagent.prompts.planner import Briefing, Style

__all__ = ["NATIVE", "OwnDialect", "PlannerDialect", "planner_dialect"]

# A maker's computer tool, which has a planner of its own.
NATIVE = "native"

_FAMILIES = {
    # Its makers run it on screens of 1280x720.
    "pc-agent-e": (pc_agent_e.SYNTAX, replace(DIALECTS["pixels"], max_pixels=1280 * 720)),
    "ui-tars": (ui_tars.SYNTAX, DIALECTS["ui-tars"]),
    "ui-tars-1.5": (ui_tars.SYNTAX, DIALECTS["ui-tars-1.5"]),
    "qwen2.5-vl": (qwen.SYNTAX, DIALECTS["qwen2.5-vl"]),
    "qwen3-vl": (qwen.SYNTAX, DIALECTS["qwen3-vl"]),
}


class PlannerDialect(Protocol):
    def messages(self, briefing: Briefing) -> list[Message]: ...

    def parse(self, reply: str, briefing: Briefing) -> tuple[str, Action]:
        """The thought and the action, with points in the frame's pixels. An `ActionError` goes back to the model."""


def planner_dialect(name: str, largest: Size) -> PlannerDialect:
    """A screen larger than `largest` is scaled down before it is sent."""
    dialects: dict[str, PlannerDialect] = {
        "pcagent": OwnDialect(Style(largest)),
        "pixels": OwnDialect(Style(largest, coordinates=True)),
        **{family: FamilyDialect(syntax, pointing, largest) for family, (syntax, pointing) in _FAMILIES.items()},
    }
    if name.lower() not in dialects:
        raise UserError(f"There is no planner dialect {name!r}.", f"Use one of: {', '.join(dialects)}, {NATIVE}.")
    return dialects[name.lower()]
