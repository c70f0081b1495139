"""pyautogui text becomes actions without being run."""

import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcagent.core.action_text import format_action, parse_action
from pcagent.core.actions import Click, Type
from pcagent.core.errors import ActionError
from pcagent.core.geometry import Point, Size
from pcagent.core.pyautogui_text import parse_pyautogui

SIZE = Size(200, 100)


def actions(code, size=SIZE):
    return parse_pyautogui(code, size)[0]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("pyautogui.click(x=0.5, y=0.25)", ["click (100, 25)"]),
        ("pyautogui.rightClick(1, 1)", ["right click (199, 99)"]),
        ("pyautogui.click(0, 0, clicks=2, button='middle')", ["middle double click (0, 0)"]),
        ("computer.triple_click(x=0.1, y=0.1)", ["triple click (20, 10)"]),
        ("pyautogui.moveTo(0.1, 0.1)\npyautogui.dragTo(0.2, 0.2, button='left')", ["drag from (20, 10) to (40, 20)"]),
        ("pyautogui.moveTo(0.1, 0.1); pyautogui.scroll(-3)", ["scroll (0, -3) at (20, 10)"]),
        ("pyautogui.hscroll(2)", ["scroll (2, 0)"]),
        ("pyautogui.hotkey(['cmd', 'C'])", ["hotkey (super, c)"]),
        ("import pyautogui\npyautogui.hotkey('ctrlleft', 's')", ["hotkey (ctrl, s)"]),
        ("pyautogui.press('down', presses=3)", ["press key: down x3"]),
        ("pyautogui.write(message='a\\d')\npyautogui.press(['enter'])", ["type text: a\\d", "press key: enter"]),
        ("computer.wait()", ["wait"]),
        ("computer.terminate(status='failure')", ["fail"]),
        ("pyautogui.moveTo(0.1, 0.1)", []),
    ],
)
def test_calls_become_actions(code, expected):
    assert [format_action(action) for action in actions(code)] == expected


@pytest.mark.parametrize(
    "code",
    [
        "",
        "print('hello')",
        "pyautogui.write(str(1))",
        "pyautogui.screenshot()",
        "pyautogui.click(x=640, y=360)",
        "pyautogui.click(x=1e999, y=0)",
        "pyautogui.dragTo(0.1, 0.1)",
        "pyautogui.scroll(10000000)",
        "pyautogui.press([['a']])",
        "computer.terminate(status='maybe')",
        pytest.param("computer.wait()\n" * 101, id="many calls"),
        pytest.param(f"pyautogui.write('{'a' * 100_000}')", id="long"),
        pytest.param("(" * 40_000 + ")" * 40_000, id="brackets"),
        pytest.param("-" * 90_000 + "1", id="signs"),
        pytest.param("1+" * 45_000 + "1", id="sums"),
    ],
)
def test_anything_else_is_refused_quickly(code):
    began = time.process_time()
    with pytest.raises(ActionError):
        actions(code)
    assert time.process_time() - began < 1


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], include_characters="\n\t"), min_size=1))
def test_typed_text_is_unchanged(text):
    assert actions(f"pyautogui.write(message={text!r})") == [Type(text)]


@given(st.data(), st.integers(1, 5000), st.integers(1, 5000))
def test_four_decimals_give_back_the_pixel(data, width, height):
    x, y = data.draw(st.integers(0, width - 1)), data.draw(st.integers(0, height - 1))
    code = f"pyautogui.click(x={x / width:.4f}, y={y / height:.4f})"
    assert actions(code, Size(width, height)) == [Click(Point(x, y))]


NAMES = st.sampled_from(["click", "moveTo", "dragTo", "scroll", "write", "press", "hotkey", "terminate"])
VALUES = (
    st.none() | st.integers(-2, 4) | st.floats() | st.text("a,\n\0é", max_size=2) | st.lists(st.text("ab", max_size=1))
)


@given(st.lists(st.tuples(NAMES, st.lists(VALUES, max_size=3)), max_size=2))
def test_any_call_is_refused_or_gives_actions_that_can_be_written(calls):
    read = []
    with suppress(ActionError):
        read = actions("\n".join(f"pyautogui.{name}({', '.join(map(repr, values))})" for name, values in calls))
    assert [parse_action(format_action(action)) for action in read] == read
