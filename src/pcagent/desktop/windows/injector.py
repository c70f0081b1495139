"""Sends input with SendInput, so that nothing is left pressed."""

import ctypes
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pcagent.core.errors import ActionError, DesktopError
from pcagent.core.geometry import Point, Size
from pcagent.core.waiting import wait_for
from pcagent.desktop.windows import keys, layouts
from pcagent.desktop.windows.access import screen_obstacle
from pcagent.desktop.windows.gestures import Event, Key, Pause, Press, Unit, WheelTurn, holding, normalised, stroke_for
from pcagent.desktop.windows.monitors import virtual_screen
from pcagent.desktop.windows.stack import catch_up
from pcagent.desktop.windows.win32 import INPUT, KEYBDINPUT, MOUSEINPUT, user32

# Our events carry this, so that our hooks can tell them from the person's.
MARK = 0x70 << 24 | os.getpid() & 0xFFFFFF
# Some programs drop keys that are sent in one burst.
STROKE_SECONDS = 0.005
CATCH_UP_SECONDS = 10
LET_GO_SECONDS = 3

_INPUT_MOUSE, _INPUT_KEYBOARD = 0, 1
_EXTENDED, _KEY_UP, _UNICODE = 1, 2, 4
_MOVE, _ABSOLUTE, _VIRTUAL_DESK, _WHEEL, _SIDEWAYS_WHEEL = 0x1, 0x8000, 0x4000, 0x800, 0x1000
_BUTTON_DOWN = {"left": 0x2, "right": 0x8, "middle": 0x20}  # Up is twice that.
_SM_SWAPBUTTON, _SWAPPED = 23, {"left": "right", "right": "left", "middle": "middle"}


def stroke_now(character: str) -> list[Event]:
    """Asked for each character, since a Tab may lead to a field with another layout."""
    return stroke_for(character, layouts.for_typing(), layouts.is_caps_lock_on())


def strike(stroke: Sequence[Event]) -> None:
    send(stroke)
    time.sleep(STROKE_SECONDS)
    catch_up(CATCH_UP_SECONDS)


def press(chord: Sequence[str], times: int, seconds: float = 0) -> None:
    found = [layouts.codes_for(key) for key in chord]
    if not all(found):
        raise ActionError(
            f"The keyboard layout in use has no key {chord[found.index([])]!r}.", "Switch to a layout that has it."
        )
    *held, struck = dict.fromkeys(code for codes in found for code in codes)
    if seconds:
        gesture = holding([*held, struck], [])
        play([*gesture[: len(held) + 1], Pause(round(1000 * seconds)), *gesture[len(held) + 1 :]])
    else:
        send(holding(held, holding([struck], []) * times))


def play(gesture: Iterable[Event | Pause]) -> None:
    """For a gesture that takes time, and so may be interrupted half way."""
    down: list[Key | Press] = []
    try:
        for event in gesture:
            if isinstance(event, Pause):
                time.sleep(event.ms / 1000)
                continue
            if isinstance(event, Key | Press) and event.down:
                down.append(event)
            send([event])
            if isinstance(event, Key | Press) and not event.down:
                down.remove(replace(event, down=True))
    finally:
        if down:
            send([replace(event, down=False) for event in reversed(down)])


def await_free_keyboard() -> None:
    """Whoever answered with Ctrl+Alt+Y is still holding two keys, and they would join whatever we send."""

    def held() -> list[int]:
        return [code for code in keys.MODIFIER_CODES if user32.GetAsyncKeyState(code) < 0]

    if not wait_for(lambda: not held(), LET_GO_SECONDS, interval=0.02):
        send([Key(code, down=False) for code in held()])


def claim_last_input() -> None:
    """Only the program that had the last input may bring a window to the front. An empty event counts."""
    user32.SendInput(1, _mouse(0), ctypes.sizeof(INPUT))


def send(events: Sequence[Event]) -> None:
    """Windows takes them as one: no other input comes between them, and our own death does not."""
    inputs = (INPUT * len(events))(*map(_encoded, events))
    if user32.SendInput(len(inputs), inputs, ctypes.sizeof(INPUT)) != len(inputs):
        raise screen_obstacle() or DesktopError(
            "Windows refused the input.",
            "A minimised Remote Desktop window, or a program that blocks input, causes that. Restore or close it.",
        )


def _encoded(event: Event) -> INPUT:
    match event:
        case Key(code, down):
            extended = _EXTENDED if code in keys.EXTENDED else 0
            return _key(code, layouts.scan_code(code, layouts.in_use()), extended | (0 if down else _KEY_UP))
        case Unit(value, down):
            return _key(0, value, _UNICODE | (0 if down else _KEY_UP))
        case Press(button, down):
            physical = _SWAPPED[button] if user32.GetSystemMetrics(_SM_SWAPBUTTON) else button
            return _mouse(_BUTTON_DOWN[physical] * (1 if down else 2))
        case WheelTurn(sideways, amount):
            return _mouse(_SIDEWAYS_WHEEL if sideways else _WHEEL, data=amount)
        case Point():
            screen = virtual_screen()
            return _mouse(_MOVE | _ABSOLUTE | _VIRTUAL_DESK, *normalised(event, Size(screen.width, screen.height)))


def _key(code: int, scan: int, flags: int) -> INPUT:
    return INPUT(type=_INPUT_KEYBOARD, ki=KEYBDINPUT(code, scan, flags, 0, MARK))


def _mouse(flags: int, x: int = 0, y: int = 0, data: int = 0) -> INPUT:
    return INPUT(type=_INPUT_MOUSE, mi=MOUSEINPUT(x, y, data, flags, 0, MARK))
