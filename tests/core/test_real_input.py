"""A real person's input from AgentNet (xlang-ai/OpenCUA, MIT), beside the actions that its makers reduced it to."""

import json
from pathlib import Path

import pytest

from pcagent.core.actions import Scroll, points_of
from pcagent.core.events import ButtonDown, ButtonUp, Event, KeyDown, KeyUp, Move, Wheel
from pcagent.core.geometry import Point
from pcagent.core.keys import key_name
from pcagent.core.merge import merge

SAMPLE = Path(__file__).parents[3] / "shared/samples/human-input"


def rows(name):
    return [json.loads(line) for line in (SAMPLE / name).read_text(encoding="utf-8").splitlines()]


def as_input(row):
    time, point = row["time_stamp"], Point(row.get("x"), row.get("y"))
    match row["action"]:
        case "press" | "release":
            return (KeyDown if row["action"] == "press" else KeyUp)(time, key_name(row["name"].split("_")[0]))
        case "click":
            return (ButtonDown if row["pressed"] else ButtonUp)(time, point, row["button"])
        case "scroll":
            return Wheel(time, point, row["dx"], row["dy"])
    return Move(time, point)


@pytest.mark.skipif(not SAMPLE.exists(), reason="the sample is not here")
def test_the_makers_actions_are_among_ours_in_order():
    ours = [step.action for step in merge(Event(n, as_input(row)) for n, row in enumerate(rows("events.jsonl"), 1))]
    remaining = iter(
        ("scroll", a.dy) if isinstance(a, Scroll) else (a.kind, a.button, *points_of(a)[0])
        for a in ours
        if points_of(a)
    )
    for row in rows("reduced.jsonl"):
        theirs = (
            ("scroll", -3) if row["action"] == "scroll" else (row["action"], row["button"], *row["coordinate"].values())
        )
        assert theirs in remaining
    # They dropped eight clicks, and kept thirteen presses.
    assert sum(action.kind in ("click", "drag") for action in ours) == 13 + 8
