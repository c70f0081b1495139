"""Small made-up values."""

import time

from PIL import Image

from pcagent.core.actions import points_of
from pcagent.core.geometry import Box
from pcagent.core.screen import Ancestor, Element, Observation, Window
from pcagent.core.steps import End, Step

WINDOW = Window("Untitled 1 - Editor", "editor", Box(0, 0, 320, 200))


def element(role, name="", at=(10, 10), inside=(), size=(60, 20), **fields):
    ancestors = (*(Ancestor(*pair) for pair in inside), Ancestor("frame", WINDOW.title))
    return Element(role, name, Box.at(*at, *size), ancestors=ancestors, **fields)


def observation(colour="white", window=WINDOW):
    return Observation(Image.new("RGB", (320, 200), colour), time.monotonic(), window)


def episode_of(library, task, *actions, outcome="finished", clicked=None):
    writer = library.create("human", task)
    for number, action in enumerate(actions, 1):
        view = writer.add_observation(observation((number, 0, 0)))
        writer.add_steps([Step(number, view, action, tuple(clicked for _ in points_of(action)))])
    return writer.close(End(outcome, writer.add_observation(observation())))
