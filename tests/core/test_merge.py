from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcagent.core.action_text import format_action, parse_action
from pcagent.core.actions import Click, Drag, Keys, Scroll, Type
from pcagent.core.events import ButtonDown, ButtonUp, Event, KeyDown, KeyUp, Move, Wheel
from pcagent.core.geometry import Point
from pcagent.core.merge import Merger, merge

HERE = Point(100, 100)


def numbered(inputs):
    return [Event(number, input) for number, input in enumerate(inputs, 1)]


def merged(*inputs):
    return [format_action(step.action) for step in merge(numbered(inputs))]


def typed(text, time=0):
    return [KeyDown(time, character, character) for character in text]


def click(time, point=HERE):
    return [ButtonDown(time, point), ButtonUp(time + 0.05, point)]


def test_corrections_are_folded_into_typing():
    assert merged(*typed("helo"), KeyDown(0, "backspace"), *typed("lo")) == ["type text: hello"]


def test_backspace_past_the_typed_text_is_a_key_of_its_own():
    assert merged(*typed("a"), *[KeyDown(0, "backspace")] * 3) == ["press key: backspace x2"]


def test_a_click_that_leads_into_a_drag_keeps_both():
    far = Point(300, 100)
    inputs = [*click(0), ButtonDown(0.2, HERE), Move(0.3, far), ButtonUp(0.4, far)]
    assert merged(*inputs) == ["click (100, 100)", "drag from (100, 100) to (300, 100)"]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (click(0.2, Point(103, 100)), ["double click (100, 100)"]),
        (click(0.6), ["click (100, 100)"] * 2),
        (click(0.2, Point(130, 100)), ["click (100, 100)", "click (130, 100)"]),
    ],
)
def test_two_clicks_are_a_double_click_only_when_quick_and_close(second, expected):
    assert merged(*click(0), *second) == expected


def test_typing_that_begins_before_the_button_is_up_follows_the_click():
    assert merged(ButtonDown(0, HERE), *typed("a"), ButtonUp(0, HERE), *typed("b")) == [
        "click (100, 100)",
        "type text: ab",
    ]


def test_alt_held_over_two_tabs_differs_from_two_chords():
    tab = KeyDown(0, "tab", modifiers=("alt",))
    assert merged(KeyDown(0, "alt"), tab, tab, KeyUp(0, "alt")) == ["hotkey (alt, tab) x2"]
    assert merged(*[KeyDown(0, "alt"), tab, KeyUp(0, "alt")] * 2) == ["hotkey (alt, tab)"] * 2


def test_super_alone_is_a_step_and_shift_alone_is_not():
    assert merged(KeyDown(0, "super"), KeyUp(0, "super"), KeyDown(0, "shift"), KeyUp(0, "shift")) == [
        "press key: super"
    ]


def test_a_scroll_ends_when_it_turns_round():
    down, up = Wheel(0, HERE, 0, -1), Wheel(0, HERE, 0, 1)
    assert merged(down, down, down, up) == ["scroll (0, -3) at (100, 100)", "scroll (0, 1) at (100, 100)"]


def inputs_for(action):
    match action:
        case Type(text):
            return typed(text)
        case Keys((*held, key), times):
            return [KeyDown(0, key, "", tuple(held)), KeyUp(0, key)] * times
        case Click(point, button, count):
            return [ButtonDown(0, point, button), ButtonUp(0, point, button)] * count
        case Drag(start, end):
            return [ButtonDown(0, start), Move(0, end), ButtonUp(0, end)]
        case Scroll(_, dy, point):
            return [Wheel(0, point, 0, -1)] * -dy


points = st.builds(Point, st.integers(0, 20), st.integers(0, 20))
intended = st.one_of(
    st.builds(Type, st.text("ab 你", min_size=1)),
    st.builds(Keys, st.sampled_from([("enter",), ("ctrl", "c"), ("ctrl", "shift", "t")]), st.integers(1, 4)),
    st.builds(Click, points, st.sampled_from(["left", "right"]), st.integers(1, 3)),
    st.builds(Drag, points, st.just(Point(500, 500))),
    st.builds(Scroll, st.just(0), st.integers(-9, -1), points),
)


@given(st.lists(intended).filter(lambda all: not any(type(a) is type(b) is Type for a, b in pairwise(all))))
def test_actions_done_one_after_another_come_back_as_they_were(actions):
    inputs = [replace(input, time=2.0 * index) for index, action in enumerate(actions) for input in inputs_for(action)]
    assert [step.action for step in merge(numbered(inputs))] == actions


held = st.sampled_from([(), ("shift",), ("ctrl",)])
names = st.sampled_from(["enter", "backspace", "ctrl", "shift"])
anything = st.lists(
    st.one_of(
        st.builds(KeyDown, st.just(0), st.just("a"), st.just("a"), held),
        st.builds(KeyDown, st.just(0), names, st.just(""), held),
        st.builds(KeyUp, st.just(0), names),
        st.builds(ButtonDown, st.just(0), points, st.sampled_from(["left", "right"])),
        st.builds(ButtonUp, st.just(0), points, st.sampled_from(["left", "right"])),
        st.builds(Move, st.just(0), points),
        st.builds(Wheel, st.just(0), points, st.just(0), st.sampled_from([1, -1])),
    ),
    max_size=40,
).map(lambda inputs: numbered(replace(input, time=index * 0.15) for index, input in enumerate(inputs)))


@given(anything)
def test_any_input_gives_readable_steps_in_order(events):
    steps = merge(events)
    assert [step.id for step in steps] == list(range(1, len(steps) + 1))
    assert [step.last_event for step in steps] == sorted(step.last_event for step in steps)
    assert all(parse_action(format_action(step.action)) == step.action for step in steps)


@given(anything)
def test_no_press_and_no_notch_is_lost(events):
    actions = [step.action for step in merge(events)]
    presses = sum(a.count if isinstance(a, Click) else isinstance(a, Drag) for a in actions)
    assert presses == sum(isinstance(event.input, ButtonDown) for event in events)
    assert sum(abs(a.dy) for a in actions if isinstance(a, Scroll)) == sum(isinstance(e.input, Wheel) for e in events)


@given(anything)
def test_merging_resumed_after_a_crash_gives_the_same_steps(events):
    merger = Merger()
    saved = [step for event in events for step in merger.feed(event)]
    rest = [event for event in events if not saved or event.number > saved[-1].last_event]
    assert saved + merge(rest, len(saved) + 1) == merge(events)


def test_two_unhurried_presses_of_enter_are_two_steps():
    from_keys = [KeyDown(0, "enter", ""), KeyUp(0.05, "enter"), KeyDown(0.5, "enter", ""), KeyUp(0.55, "enter")]
    events = [Event(number, input) for number, input in enumerate(from_keys, 1)]
    assert [step.action for step in merge(events)] == [Keys(("enter",))] * 2
