from pcagent.core.actions import Read, Type
from pcagent.core.steps import Step
from pcagent.prompts.planner import Briefing, Style, situation
from tests.support.samples import WINDOW, screen


def prompt(count):
    history = [Step(n, None, Type(f"line {n}"), thought=f"Thought {n}. " + "Long words. " * 200) for n in range(count)]
    history[2] = Step(2, None, Type("x"), thought="I see the figure. Note: the score was 28.4")
    history[3] = Step(3, None, Read("the author", "author"), value="Vaswani")
    return situation(Style(), Briefing("Write", screen(), WINDOW, history))


def test_the_prompt_stops_growing_and_keeps_the_notes():
    long = prompt(500)
    assert len(long) < min(1.1 * len(prompt(90)), 15_000)
    assert all(
        text in long for text in ("the score was 28.4", "Vaswani", "Did: type text: line 499", "typing line 0 |")
    )
    assert "line 400" not in long
