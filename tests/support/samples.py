"""Small made-up values."""

import time
from dataclasses import replace

from PIL import Image, ImageDraw

from pcagent.core.action_text import parse_action
from pcagent.core.actions import points_of
from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Ancestor, Element, Observation, Window
from pcagent.core.steps import End, Step

WINDOW = Window("Untitled 1 - Editor", "editor", Box(0, 0, 320, 200))


def element(role, name="", at=(10, 10), inside=(), size=(60, 20), **fields):
    ancestors = (*(Ancestor(Role(kind), title) for kind, title in inside), Ancestor(Role.FRAME, WINDOW.title))
    return Element(Role(role), name, Box.at(*at, *size), ancestors=ancestors, **fields)


def observation(colour="white", window=WINDOW):
    return Observation(Image.new("RGB", (320, 200), colour), time.monotonic(), window)


def screen(*labels, colour="white", size=(320, 200)):
    """A frame with each (text, x, y) written on it."""
    frame = Image.new("RGB", size, colour)
    for text, *place in labels:
        ImageDraw.Draw(frame).text(place, text, "black", font_size=20)
    return frame


def recorded(library, task, *steps, outcome="finished", window=WINDOW, origin="human", **details):
    """Each step is an action's text, or that and a dict of `frame`, `window`, `after` (seconds) and Step's fields."""
    writer, now = library.create(origin, task, **details), time.monotonic()
    for number, step in enumerate([*steps, "wait"], 1):
        text, fields = (step, {}) if isinstance(step, str) else (step[0], dict(step[1]))
        now += fields.pop("after", 2)
        seen = observation((255, 255 - number % 200, 255), fields.pop("window", window))
        view = writer.add_observation(replace(seen, time=now, frame=fields.pop("frame", seen.frame)))
        if number <= len(steps):
            writer.add_steps([Step(number, view, parse_action(text), **fields)])
    return writer.close(End(outcome, view))


def episode_of(library, task, *actions, outcome="finished", clicked=None):
    writer = library.create("human", task)
    for number, action in enumerate(actions, 1):
        view = writer.add_observation(observation((number, 0, 0)))
        writer.add_steps([Step(number, view, action, tuple(clicked for _ in points_of(action)))])
    return writer.close(End(outcome, writer.add_observation(observation())))
