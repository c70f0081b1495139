"""A VNC server as a `Desktop`."""

import time
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Literal

import numpy as np
from PIL.Image import Image

from pcagent.core.actions import Action, Click, Drag, Keys, Launch, Scroll, Type, Wait, points_of, targets_of
from pcagent.core.errors import ActionError, DesktopError
from pcagent.core.geometry import Box, Point, Size
from pcagent.core.screen import Crash, Element, Observation, Window
from pcagent.desktop.pixels_only import IGNORED, PixelScene, whole_screen
from pcagent.desktop.pointing import CLICK_MS, DRAG_MOVE_MS, HOVER_MS, drag_path
from pcagent.desktop.protocols import QUIET_SECONDS, SETTLE_SECONDS, WAIT_SECONDS, Installed, Watch
from pcagent.desktop.vnc.address import Address
from pcagent.desktop.vnc.connection import Connection
from pcagent.desktop.vnc.keysyms import chord_of, keysym_of
from pcagent.vision.likeness import identical
from pcagent.vision.motion import Motion
from pcagent.vision.recognition import load_in_background
from pcagent.vision.tiles import Pixels

LOOK_INTERVAL = 0.03
# How long a character may take to be drawn.
ECHO_SECONDS = 10
# A program whose caret has blinked this often since a key was sent is not just slow: it has dropped the key.
_BLINKS, _BLINKING_SECONDS = 3, 1.0
# TigerVNC loses the key that it makes if another keyboard was used last. Chromium then drops the second press.
_PRESSES = 3
# A server has a few spare keys for characters that its layout lacks, and may take back the oldest.
_SURELY_BOUND = 12
# No program can be asked whether it has caught up, and a virtual machine's keyboard holds only a few keys.
_STROKE_MS = 10
# The limit and the quiet of waits within a text.
_LULL, _CATCH_UP = (1.0, 0.1), (SETTLE_SECONDS, 0.8)

_BUTTONS = {"left": 1, "middle": 2, "right": 4}
_WHEEL = {(0, 1): 8, (0, -1): 16, (-1, 0): 32, (1, 0): 64}


class VncDesktop(PixelScene):
    def __init__(self, address: Address, password: str | None) -> None:
        self._connection = Connection(address, password)
        load_in_background()
        self._pointer: Point | None = None
        self._typable = deque[str](maxlen=_SURELY_BOUND)

    def observe(self) -> Observation:
        frame = self._connection.picture()
        return Observation(frame, time.monotonic(), whole_screen(Size(*frame.size)))

    def perform(self, action: Action) -> None:
        if points_of(action) != targets_of(action):
            raise ValueError(f"{action} must be grounded before it is performed")
        match action:
            case Type(text):
                self._type(text)
            case Keys(keys, _, seconds) if seconds:
                with self._holding(chord_of(keys)):
                    time.sleep(seconds)
            case Keys(keys, times):
                self._strike(keys, times)
            case Launch(name):
                self.application(name)
            case Wait():
                time.sleep(WAIT_SECONDS)
            case Click() | Drag() | Scroll():
                self._point(action)
        self._connection.picture()  # Once it has answered, the server has read all of the input.

    def settle(self, seconds: float = SETTLE_SECONDS, quiet: float = QUIET_SECONDS) -> bool:
        deadline = time.monotonic() + seconds
        frame = self._connection.picture()
        motion, quiet_at = Motion(_pixels(frame)), time.monotonic() + quiet
        while time.monotonic() < deadline:
            time.sleep(LOOK_INTERVAL)
            asked_at, last, frame = time.monotonic(), frame, self._connection.picture()
            if frame is not last and motion.moved(_pixels(frame)):
                quiet_at = time.monotonic() + quiet
            elif asked_at >= quiet_at:
                return True
        return False

    def text_at(self, point: Point) -> str | None:
        return None

    def rows_alike(self, point: Point, text: str) -> frozenset[int]:
        return frozenset()

    def focused(self) -> Element | None:
        return None

    def window_at(self, point: Point) -> Window | None:
        return self.observe().window

    def crashes(self) -> list[Crash]:
        return []

    def reopen(self, crash: Crash) -> bool:
        return False

    def windows(self) -> list[Window]:
        return []

    def application(self, name: str) -> Installed:
        raise ActionError(
            "`launch` cannot start an application over VNC.",
            "Start it from the desktop's menu, with the pointer and keys.",
        )

    def activate(self, window: Window) -> None:
        """The one window is always in front."""

    def watch(self, chords: Mapping[tuple[str, ...], Callable[[], None]], touched: Callable[[], None]) -> Watch:
        raise DesktopError("A VNC server does not tell of other people's input.", "Stop a run with Ctrl+C.")

    def close(self) -> None:
        self._connection.close()

    def _type(self, text: str) -> None:
        caught_up = False
        for index, character in enumerate(text):
            if index == 1:  # The first key may open an editor, which garbles keys that come with it.
                self.settle(*_LULL)
            if character.isascii() or character in self._typable or not _is_drawn(character):
                self._strike([character])
                caught_up = False
            else:
                # An earlier key that is drawn late would pass for this one.
                self.settle(*(_LULL if caught_up else _CATCH_UP))
                self._type_watching(character, index)
                caught_up = True

    def _type_watching(self, character: str, index: int) -> None:
        """A server drops a character for which it can make no key, and Chromium the first press of a key just made."""
        echoes = (self._echo_of(character) for _ in range(_PRESSES))
        if next((echo for echo in echoes if echo != "dropped"), None) != "drawn":
            raise DesktopError(
                f"Character {index + 1} of the text, {character!r}, did not appear on the screen, so typing stopped.",
                f"The server may have no key left for it; on TigerVNC, `setxkbmap us` there frees some. {IGNORED}",
            )
        self._typable.append(character)

    def _echo_of(self, character: str) -> Literal["drawn", "dropped", "none"]:
        before = last = self._connection.picture()
        self._strike([character])
        sent_at, blinks = time.monotonic(), 0
        while True:
            waited, now = time.monotonic() - sent_at, self._connection.picture()
            if not identical(before, now):
                return "drawn"
            blinks, last = blinks + (now is not last and now != last), now
            if blinks >= _BLINKS and waited >= _BLINKING_SECONDS:
                return "dropped"
            if waited >= ECHO_SECONDS:
                return "none"
            time.sleep(LOOK_INTERVAL)

    def _strike(self, keys: Sequence[str], times: int = 1) -> None:
        *held, struck = chord_of(keys)
        with self._holding(held):
            for _ in range(times):
                with self._holding([struck]):
                    pass
                time.sleep(_STROKE_MS / 1000)

    def _point(self, action: Click | Drag | Scroll) -> None:
        # Every pointer event says where the pointer is, and the server does not say where it was.
        start = next(iter(points_of(action)), self._pointer) or Box(0, 0, *self.size()).centre
        self._move(start, 0, HOVER_MS)
        with self._holding([keysym_of(key) for key in action.modifiers]):
            try:
                for point, buttons, pause in _gesture(action, start):
                    self._move(point, buttons, pause)
            finally:
                self._move(self._pointer or start, 0, 0)

    def _move(self, point: Point, buttons: int, pause_ms: int) -> None:
        self._pointer = point
        self._connection.pointer(point, buttons)
        time.sleep(pause_ms / 1000)

    @contextmanager
    def _holding(self, keysyms: Sequence[int]) -> Iterator[None]:
        with ExitStack() as releases:
            for keysym in keysyms:
                releases.callback(self._connection.key, keysym, False)
                self._connection.key(keysym, True)
            yield


def _gesture(action: Click | Drag | Scroll, start: Point) -> Iterator[tuple[Point, int, int]]:
    """Each place of the pointer, with the buttons that are down there and the milliseconds of rest that follow."""
    match action:
        case Click(button=button, count=count):
            yield from [(start, _BUTTONS[button], CLICK_MS), (start, 0, CLICK_MS)] * count
        case Drag(button=button):
            *way, end = start, *drag_path(*points_of(action))
            yield from ((point, _BUTTONS[button], DRAG_MOVE_MS) for point in way)
            yield end, _BUTTONS[button], HOVER_MS
        case Scroll(dx, dy):
            for (across, up), wheel in _WHEEL.items():
                yield from [(start, wheel, 0), (start, 0, _STROKE_MS)] * (across * dx + up * dy)


def _is_drawn(character: str) -> bool:
    """Marks, spaces and joiners may change too little to be seen."""
    return unicodedata.category(character)[0] not in "MZC"


def _pixels(frame: Image) -> Pixels:
    return np.asarray(frame.convert("RGBX")).view(np.uint32)[..., 0]
