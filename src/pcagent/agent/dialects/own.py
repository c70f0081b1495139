"""pcagent's action language, which is also what it exports."""

from dataclasses import dataclass, field

from PIL import Image

from pcagent.agent.commands import Command, Move, Zoom, parse_move
from pcagent.agent.dialects.space import Space
from pcagent.core.action_text import parse_reply, split_reply
from pcagent.core.actions import Action, mapped
from pcagent.core.geometry import Scaling, Size
from pcagent.grounding.dialects import Dialect
from pcagent.models.protocol import Message
from pcagent.prompts.planner import Briefing, Style, planner_messages


class OwnDialect:
    def __init__(self, style: Style) -> None:
        self.style = style

    def messages(self, briefing: Briefing) -> list[Message]:
        return planner_messages(self.style, briefing)

    def parse(self, reply: str, briefing: Briefing) -> tuple[str, Action]:
        thought, action = parse_reply(self.style.unspaced(reply))
        return thought, mapped(action, self.style.scaling(briefing.size).inverse.point)

    def parse_batch(self, reply: str, briefing: Briefing) -> tuple[str, list[Move]]:
        thought, lines = split_reply(self.style.unspaced(reply))
        scaling = self.style.scaling(briefing.size).inverse

        def in_frame(move: Move) -> Move:
            if isinstance(move, Zoom):
                return Zoom(scaling.box(move.region))
            return move if isinstance(move, Command) else mapped(move, scaling.point)

        return thought, [in_frame(parse_move(line)) for line in lines]

    def measuring_as(self, pointing: Dialect) -> "OwnDialect":
        return OwnDialect(_Measured(self.style.largest, self.style.coordinates, pointing=pointing))


@dataclass(frozen=True)
class _Measured(Style):
    """For a model that gives points in its family's coordinates, whatever it is asked for."""

    pointing: Dialect = field(kw_only=True)

    @property
    def span(self) -> int | None:
        return self.pointing.span

    def scaling(self, frame: Size) -> Scaling:
        return Scaling(frame, Space.of(frame, self.largest, self.pointing).extent)

    def screenshot(self, frame: Image.Image) -> Image.Image:
        return frame.resize(Space.of(Size(*frame.size), self.largest, self.pointing).sent, Image.Resampling.LANCZOS)
