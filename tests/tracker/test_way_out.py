"""Going to a window that is not recorded is no step, and takes no work with it."""

import numpy as np
import pytest

from pcagent.core.action_text import format_action
from pcagent.core.events import ButtonDown, ButtonUp, KeyDown, KeyUp, Withheld
from pcagent.core.geometry import Point
from pcagent.tracker.privacy import StorableCapture
from pcagent.tracker.writer import Admitted, RecordingWriter
from pcagent.vision.bands import Bands
from tests.support.samples import WINDOW

SHOT = StorableCapture(Bands.of(np.zeros((200, 320), np.uint32)), frozenset(), WINDOW, Point(0, 0), 1)


@pytest.mark.parametrize(
    ("done", "kept"),
    [
        ("work", [0]),
        ("work work", [0, 1]),
        ("work taskbar", [0]),
        ("work work keys", [0, 1]),
        ("work taskbar work", [0, 1, 2]),
        ("work taskbar keys", [0, 1]),
        ("work behind page", [0, 1]),
    ],
)
def test_only_the_last_switches_are_left_out(library, done, kept):
    writer = RecordingWriter(lambda: library.create("human", "Work"), lambda _: None)
    for index, what in enumerate(done.split()):
        time, point = 2.0 * index, Point(50 * index, 10)
        click = ButtonDown(time, point), ButtonUp(time + 0.1, point)
        keys = KeyDown(time, "tab", modifiers=("alt",)), KeyUp(time + 0.1, "tab")
        for input in {"keys": keys, "page": [Withheld(time, "excluded")]}.get(what, click):
            writer.write(Admitted(input, SHOT, may_switch=what != "work"))
    writer.forget_the_way_out()
    writer.end("finished", SHOT, 10)
    assert [format_action(step.action) for step in writer.episodes[0].steps] == [f"click ({50 * n}, 10)" for n in kept]
