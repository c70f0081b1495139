from dataclasses import replace

import pytest

from pcagent.agent.demonstration import Demonstration
from pcagent.agent.mishaps import mishaps
from pcagent.core.actions import Click, Finish, Type
from pcagent.core.geometry import Point, Size
from pcagent.core.steps import Miss, Step, View
from tests.support.samples import WINDOW, recorded

MOVED, POP_UP = replace(WINDOW, box=WINDOW.box.moved(40, 60)), replace(WINDOW, title="Updates", id=9)
CLICK = Click(Point(5, 5))


@pytest.mark.parametrize(
    ("action", "after", "shown_after", "doubted"),
    [
        (CLICK, MOVED, WINDOW, True),
        (CLICK, MOVED, MOVED, False),
        (CLICK, WINDOW, WINDOW, False),
        (Type("a"), MOVED, WINDOW, False),
        (Type("a"), POP_UP, WINDOW, True),
    ],
)
def test_input_that_may_have_gone_astray_leaves_a_run_unverified(library, action, after, shown_after, doubted):
    demonstration = Demonstration(recorded(library, "Task", "click (5, 5)", ("press key: a", {"window": shown_after})))
    first, second = (View(None, 0, Size(320, 200), window) for window in (WINDOW, after))
    history = [Step(1, first, action, followed=1), Step(2, second, Finish(), misses=(Miss("", Finish(), "No."),))]
    assert bool(list(mishaps(history, demonstration))) == doubted
