"""The parts of the Windows back end that are plain logic. `scripts/test-windows` runs the rest."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcagent.core.action_text import format_action
from pcagent.core.actions import Click, Drag, Scroll
from pcagent.core.events import ButtonDown, Event, KeyDown
from pcagent.core.geometry import Point, Size
from pcagent.core.keys import NAMED_KEYS
from pcagent.core.merge import merge
from pcagent.desktop.windows import decoder, keys
from pcagent.desktop.windows.decoder import Decoder, Layout, Raw, Stroke
from pcagent.desktop.windows.gestures import Key, Pause, Press, Unit, WheelTurn, normalised, pointer_gesture, stroke_for
from pcagent.desktop.windows.keys import Held
from pcagent.tracker.hotkeys import command_of
from pcagent.tracker.input_methods import InputMethodDetector

ACUTE, COMMA = 0xDD, 0xBC
LETTERS = {
    Stroke(ord(letter), shift, caps=caps): letter if shift != caps else letter.lower()
    for letter in "ABCEFQS"
    for shift in (False, True)
    for caps in (False, True)
} | {Stroke(keys.SPACE): " ", Stroke(COMMA): ","}
# Stand-ins for what Windows says of three layouts.
AMERICAN = Layout(LETTERS, {})
GERMAN = Layout(
    LETTERS | {Stroke(ord("Q"), altgr=True): "@", Stroke(ACUTE): None},
    {
        (Stroke(ACUTE), Stroke(ord("E"))): "é",
        (Stroke(ACUTE), Stroke(ord("E"), shift=True)): "É",
        (Stroke(ACUTE), Stroke(ord("S"))): "´s",
        (Stroke(ACUTE), Stroke(keys.SPACE)): "´",
    },
)
RUSSIAN = Layout({Stroke(ord("A")): "ф"}, {})


def tap(key, held=0):
    code = ord(key) if isinstance(key, str) else key
    return [Raw(1, message, code, 1, 0, held) for message in (decoder.KEY_DOWN, decoder.KEY_UP)]


def with_altgr(key):
    """As Windows reports it: with a Ctrl that nobody pressed."""
    control = keys.LEFT_CONTROL, decoder.MADE_UP_CONTROL
    return [
        Raw(1, decoder.SYSTEM_KEY_DOWN, *control),
        Raw(1, decoder.SYSTEM_KEY_DOWN, keys.RIGHT_ALT, 0x38, 0, Held.CTRL),
        *tap(key, Held.CTRL | Held.RIGHT_ALT),
        Raw(1, decoder.KEY_UP, *control, 0, Held.CTRL | Held.RIGHT_ALT),
        Raw(1, decoder.KEY_UP, keys.RIGHT_ALT, 0x38, 0, Held.RIGHT_ALT),
    ]


def decoded(layout, *groups):
    decoding = Decoder(lambda: layout, lambda: Point(-1920, 0))
    return [input for raws in groups for raw in raws for input in decoding.decode(raw)]


def steps(layout, *groups):
    return [format_action(step.action) for step in merge(map(Event, range(99), decoded(layout, *groups)))]


def test_altgr_types_and_is_no_hotkey():
    assert steps(GERMAN, tap("A"), with_altgr("Q"), tap("B")) == ["type text: a@b"]
    assert not any(map(command_of, decoded(GERMAN, with_altgr("F"))))
    assert any(map(command_of, decoded(GERMAN, tap("F", Held.CTRL | Held.ALT))))


def test_the_right_alt_key_is_alt_where_the_layout_has_no_altgr():
    assert steps(AMERICAN, tap("F", Held.RIGHT_ALT)) == ["hotkey (alt, f)"]


@pytest.mark.parametrize(
    ("after", "text"),
    [
        (tap("E"), "café"),
        (tap(keys.SHIFT) + tap("E", Held.SHIFT), "cafÉ"),
        (tap("E", Held.CAPS_LOCK), "cafÉ"),
        (tap("S"), "caf´s"),
        (with_altgr("Q"), "caf´@"),
    ],
)
def test_a_dead_key_joins_the_next_as_the_layout_says(after, text):
    assert steps(GERMAN, *map(tap, "CAF"), tap(ACUTE), after) == [f"type text: {text}"]


def test_shortcuts_have_latin_names_in_any_layout():
    assert steps(RUSSIAN, tap("A"), tap("A", Held.CTRL)) == ["type text: ф", "hotkey (ctrl, a)"]
    assert steps(AMERICAN, tap(COMMA, Held.CTRL)) == ["hotkey (ctrl, comma)"]


def test_keys_are_in_doubt_only_while_an_input_method_is_in_use():
    in_use = iter([False, True, False])
    detector, typed = InputMethodDetector(lambda: next(in_use)), [KeyDown(time, "a", "a") for time in (1, 2, 3)]
    for key in typed:
        detector.hear(key)
    assert [detector.checked(key).converted for key in typed] == [None, "", None]


def test_alt_held_until_it_repeats_still_opens_the_menu():
    down = [Raw(1, decoder.SYSTEM_KEY_DOWN, keys.LEFT_ALT, 0x38, 0, held) for held in (0, Held.ALT, Held.ALT)]
    assert steps(AMERICAN, down, [Raw(1, decoder.KEY_UP, keys.LEFT_ALT, 0x38, 0, Held.ALT)]) == ["press key: alt"]


@given(st.text(st.characters(exclude_categories=["C"]), min_size=1))
def test_text_that_is_sent_is_heard_again(text):
    units = (unit for character in text for unit in stroke_for(character, None, False))
    raws = [Raw(1, decoder.KEY_DOWN if unit.down else decoder.KEY_UP, keys.PACKET, unit.value) for unit in units]
    heard = decoded(AMERICAN, raws)
    assert "".join(getattr(input, "text", "") for input in heard) == text
    assert sorted({input.time for input in heard}) == [input.time for input in heard]


def test_with_no_known_layout_only_line_breaks_and_tabs_are_keys():
    assert [stroke_for(character, None, False)[0] for character in "a\n\t"] == [Unit(97), Key(0x0D), Key(0x09)]


@pytest.mark.parametrize(
    ("character", "caps_lock", "shifted"),
    [("a", False, False), ("A", False, True), ("a", True, True), ("A", True, False)],
)
def test_a_character_that_the_layout_has_is_typed_by_its_key(character, caps_lock, shifted):
    key, shift = [Key(ord("A")), Key(ord("A"), down=False)], keys.CODES["shift"]
    assert stroke_for(character, GERMAN, caps_lock) == ([Key(shift), *key, Key(shift, down=False)] if shifted else key)


@pytest.mark.parametrize("character", "@é´.ф")
def test_altgr_dead_keys_and_the_keypad_are_never_sent(character):
    layout = Layout({**GERMAN.texts, Stroke(0x6E): "."}, GERMAN.after_dead_keys)
    assert stroke_for(character, layout, False) == [Unit(ord(character)), Unit(ord(character), down=False)]


def test_every_named_key_has_a_code():
    assert set(NAMED_KEYS) - set(keys.CODES) == {"comma"}  # Its place depends on the layout.


def test_points_are_recorded_in_the_frame():
    assert decoded(AMERICAN, [Raw(1, 0x204, -1820, 200, 0, Held.SHIFT)]) == [
        ButtonDown(1, Point(100, 200), "right", ("shift",))
    ]


def test_a_touchpads_fractions_add_up_to_notches():
    turns = [Raw(1, decoder.WHEEL, -1900, 5, turn) for turn in (50, -50, -50, -50, -240)]
    assert steps(AMERICAN, turns) == ["scroll (0, -3) at (20, 5)"]
    assert steps(AMERICAN, [Raw(1, decoder.SIDEWAYS_WHEEL, -1900, 5, 120)]) == ["scroll (1, 0) at (20, 5)"]


@pytest.mark.parametrize("width", [1366, 1920, 5760, 11520])
def test_every_pixel_can_be_reached(width):
    sent = [normalised(Point(x, 0), Size(width, 1080))[0] for x in range(width)]
    assert [value * width // 65536 for value in sent] == list(range(width))
    assert [round(value * (width - 1) / 65535) for value in sent[2:-2]] == list(range(2, width - 2))


@pytest.mark.parametrize(
    "action",
    [Click(Point(1, 2), "right", 2, ("ctrl", "shift")), Drag(Point(1, 2), Point(90, 9), modifiers=("alt",))],
)
def test_a_gesture_moves_first_and_releases_all_that_it_pressed(action):
    events = [event for event in pointer_gesture(action) if not isinstance(event, Pause)]
    assert events[0] == Point(1, 2)
    down = []
    for event in events:
        if isinstance(event, Key | Press):
            what = event.code if isinstance(event, Key) else event.button
            down.append(what) if event.down else down.remove(what)
            assert isinstance(event, Key) or len(down) >= len(action.modifiers)
    assert down == []


def test_scrolling_down_and_left_turns_the_wheels_back():
    assert list(pointer_gesture(Scroll(-1, -2))) == [
        WheelTurn(False, -120),
        WheelTurn(False, -120),
        WheelTurn(True, -120),
    ]
