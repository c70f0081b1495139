"""How each family of planner models is prompted, and how its replies are read."""

from pcagent.agent.dialects.own import OwnDialect
from pcagent.agent.dialects.protocol import PlannerDialect
from pcagent.core.errors import UserError
from pcagent.core.geometry import Size
from pcagent.prompts.planner import Style

__all__ = ["OwnDialect", "PlannerDialect", "planner_dialect"]


def planner_dialect(name: str, largest: Size) -> PlannerDialect:
    """A screen larger than `largest` is scaled down before it is sent."""
    dialects: dict[str, PlannerDialect] = {
        "pcagent": OwnDialect(Style(largest)),
        "pixels": OwnDialect(Style(largest, coordinates=True)),
    }
    if name.lower() not in dialects:
        raise UserError(f"There is no planner dialect {name!r}.", f"Use one of: {', '.join(dialects)}.")
    return dialects[name.lower()]
