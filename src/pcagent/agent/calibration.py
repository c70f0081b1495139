"""Finds out in which coordinates a model answers, by having it click a dot whose place is known."""

from dataclasses import dataclass, replace

from PIL import Image, ImageDraw

from pcagent.agent.dialects import OwnDialect
from pcagent.core.action_text import parse_reply
from pcagent.core.actions import places_of
from pcagent.core.errors import ActionError
from pcagent.core.geometry import Box, Point, Size
from pcagent.core.steps import Usage
from pcagent.grounding.dialects import DIALECTS
from pcagent.models.protocol import Model
from pcagent.prompts.planner import Briefing

TASK = "Click the centre of the red dot. It has no name, so give its point."
# The values of the setting `coordinates`.
COORDINATES = {"pixels": DIALECTS["pixels"], "0-1000": replace(DIALECTS["pixels"], span=1000)}
# Far from the origin, where coordinates differ most, and no place that a blind model would guess.
_ACROSS, _DOWN = 0.83, 0.69
# As a share of the picture's width: some three lines of text.
_TOLERANCE = 0.025


@dataclass(frozen=True)
class Calibration:
    coordinates: str | None  # None if its answer fits none.
    answer: Point | None
    usage: Usage


def dot_on(size: Size) -> Briefing:
    frame = Image.new("RGB", size, "white")
    ImageDraw.Draw(frame).circle(dot_in(size), max(3, size.width // 80), fill="red")
    return Briefing(TASK, frame, None, [])


def dot_in(size: Size) -> Point:
    return Box(0, 0, *size).point_at(_ACROSS, _DOWN)


def is_on_the_dot(point: Point, size: Size) -> bool:
    return point.distance(dot_in(size)) <= _TOLERANCE * size.width


def calibrate(model: Model, dialect: OwnDialect, size: Size) -> Calibration:
    """With the planner's own prompt and a picture of the screen's size, so that a server's resizing shows too."""
    reply = model.ask(dialect.messages(dot_on(size)))
    try:
        [answer] = places_of(parse_reply("" if reply.cut_off else reply.text)[1])
    except (ActionError, ValueError):
        return Calibration(None, None, reply.usage)
    landings = {
        name: dialect.measuring_as(pointing).style.scaling(size).inverse.point(answer)
        for name, pointing in COORDINATES.items()
    }
    nearest = min(landings, key=lambda name: landings[name].distance(dot_in(size)))
    return Calibration(nearest if is_on_the_dot(landings[nearest], size) else None, answer, reply.usage)
