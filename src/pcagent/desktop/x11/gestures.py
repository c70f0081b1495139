"""Fake input, sent so that nothing can be left pressed."""

import subprocess
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from Xlib import X

from pcagent.core.actions import Button, Click, Drag, Scroll
from pcagent.core.geometry import Point
from pcagent.desktop.pointing import CLICK_MS, DRAG_MOVE_MS, DRAG_MOVES, HOVER_MS, drag_path
from pcagent.desktop.x11.connection import Display

BUTTONS: dict[Button, int] = {"left": 1, "middle": 2, "right": 3}
WHEEL_BUTTONS = {(0, 1): 4, (0, -1): 5, (-1, 0): 6, (1, 0): 7}


class Fake(NamedTuple):
    """One XTEST event. The server itself waits `delay_ms` before it."""

    kind: int
    detail: int = 0
    delay_ms: int = 0
    point: Point = Point(0, 0)


class Injector:
    """Writes each gesture whole, releases included, and leaves its timing to the server.

    A server drops the unread requests of a client that dies. So a small child shares the connection and
    outlives this process by a moment: a gesture that has begun completes even after SIGKILL.
    """

    def __init__(self, display: Display) -> None:
        self._display = display
        self._holder: subprocess.Popen[bytes] | None = None
        self.visited: deque[Point] = deque(maxlen=4 * DRAG_MOVES)  # Where we sent the pointer last.

    def send(self, gesture: Iterable[Fake]) -> None:
        self._holder = self._holder or subprocess.Popen(
            ["/bin/sh", "-c", "read -r _; exec sleep 1"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[self._display.fileno()],
            start_new_session=True,
        )
        for kind, detail, delay_ms, (x, y) in gesture:
            if kind == X.MotionNotify:
                self.visited.append(Point(x, y))
            self._display.xtest_fake_input(kind, detail, delay_ms, x=x, y=y)
        self._display.sync()

    def close(self) -> None:
        if self._holder:
            self._holder.kill()
            self._holder.communicate()


def holding(keycodes: list[int], gesture: list[Fake]) -> list[Fake]:
    presses = [Fake(X.KeyPress, keycode) for keycode in keycodes]
    return [*presses, *gesture, *(Fake(X.KeyRelease, keycode) for keycode in reversed(keycodes))]


def pointer_gesture(action: Click | Drag | Scroll, points: tuple[Point, ...]) -> list[Fake]:
    """The events of a pointer action, from the first press on. The pointer is already at `points[0]`."""
    match action:
        case Click(button=button, count=count):
            click = [Fake(X.ButtonPress, BUTTONS[button], CLICK_MS), Fake(X.ButtonRelease, BUTTONS[button], CLICK_MS)]
            return click * count
        case Drag(button=button):
            return [
                Fake(X.ButtonPress, BUTTONS[button]),
                *(Fake(X.MotionNotify, 0, DRAG_MOVE_MS, point) for point in drag_path(*points)),
                Fake(X.ButtonRelease, BUTTONS[button], HOVER_MS),
            ]
        case Scroll(dx, dy):
            return [
                Fake(kind, button)
                for (across, up), button in WHEEL_BUTTONS.items()
                for _ in range(across * dx + up * dy)
                for kind in (X.ButtonPress, X.ButtonRelease)
            ]
