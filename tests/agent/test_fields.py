from types import SimpleNamespace

import pytest

from pcagent.agent.fields import field_obstacle
from pcagent.agent.planner import Situation
from pcagent.core.actions import Click, Type
from pcagent.core.geometry import Point
from pcagent.core.steps import Step
from pcagent.prompts.planner import Briefing
from tests.support.samples import WINDOW, element, screen

CLICK = Step(1, None, Click(Point(20, 20)), (element("entry", "Name", editable=True),))


def obstacle(action, history, holds="", focused=None):
    """On a stand-in screen with one field."""
    field = element("entry", "Name", editable=True, text=holds)
    scene = SimpleNamespace(element_at=lambda _: field)
    situation = Situation(Briefing("", screen(), WINDOW, history), lambda _: True, scene, lambda: focused or field)
    return field_obstacle(Step(1, None, Type("one line")), action, situation)


@pytest.mark.parametrize(
    ("typed", "holds", "stops"),
    [("Søren Ito", "Sren Ito", True), ("Søren Ito", "SØREN ITO", False), ("5551234", "(555) 1234", False)],
)
def test_a_field_that_dropped_keys_is_an_obstacle_and_one_that_reformats_is_none(typed, holds, stops):
    assert bool(obstacle(Click("Submit"), [CLICK, Step(2, None, Type(typed))], holds)) == stops


def test_typing_waits_until_the_field_that_was_clicked_has_the_keyboard():
    other = element("entry", "City", at=(10, 90), editable=True)
    assert '"City"' in obstacle(Type("a"), [CLICK], focused=other)
    assert obstacle(Type("a"), [CLICK]) is None


def test_a_cell_with_a_line_break_is_not_typed_into_a_field_of_one_line():
    assert "only one line" in obstacle(Type("two\nlines"), [CLICK])
