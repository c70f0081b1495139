"""Keeps the last moments of the screen, looking only where and when it was drawn on."""

import ctypes
import math
import os
import select
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from pcagent.core.errors import DesktopError
from pcagent.desktop.history import History
from pcagent.desktop.protocols import Capture, WindowsNotice
from pcagent.desktop.x11.connection import connect, disconnect, reporting_loss
from pcagent.desktop.x11.screen import Screen
from pcagent.desktop.x11.windows import Windows
from pcagent.vision.bands import Bands

# Well under a person's reaction time, so a frame shows what they acted on.
LOOK_INTERVAL = 0.04
# While a video plays, looking takes at most about a fifth of the time.
REST_FACTOR = 4
LONGEST_REST = 0.12


class Watcher:
    def __init__(self, name: str, deliver: Callable[[WindowsNotice | float | Exception], None]) -> None:
        _return_freed_frames()
        self._name, self._deliver = name, deliver
        self._display = connect(name, "DAMAGE")
        self._screen, self._windows = Screen(self._display), Windows(name)
        self._changes, self._looked, self._input_time = -1, math.inf, -math.inf
        self.history = History()
        self._look()
        self._closed, self._closer = os.pipe()
        self._woken, self._waker = os.pipe()
        self._thread = threading.Thread(target=self._watch, name="watcher", daemon=True)
        self._thread.start()

    def wake(self, input_time: float) -> None:
        """Has the windows looked at after an input, even if it draws nothing."""
        self._input_time = max(self._input_time, input_time)
        os.write(self._waker, b".")

    def close(self) -> None:
        os.close(self._closer)
        self._thread.join()
        for end in (self._closed, self._woken, self._waker):
            os.close(end)
        self._screen.close()
        self._windows.close()
        disconnect(self._display)

    def _watch(self) -> None:
        try:
            with reporting_loss(self._name):
                while True:
                    if not self._display.pending_events() and not self._windows.changed_since(self._changes):
                        select.select([self._closed, self._woken, self._display, self._windows], [], [])
                    if select.select([self._woken], [], [], 0)[0]:
                        os.read(self._woken, 1 << 16)
                    began = time.thread_time()
                    self._look()
                    rest = min(max(LOOK_INTERVAL, REST_FACTOR * (time.thread_time() - began)), LONGEST_REST)
                    if select.select([self._closed], [], [], rest)[0]:
                        return
        except Exception as error:
            self._deliver(error)

    def _look(self) -> None:
        latest = self.history.latest
        damage, whole = self._screen.take_damage()
        try:
            if latest is None or (whole.width, whole.height) != latest.pixels.size:
                pixels = Bands.of(self._screen.grab())
            elif damage and (box := damage.intersection(whole)).area:
                pixels = latest.pixels.patched(box, self._screen.grab(box))
            else:
                pixels = latest.pixels
        except DesktopError:  # The screen shrank just now.
            pixels = Bands.of(self._screen.grab())
        grabbed = time.monotonic()
        # An input is timed by the server's clock, which may be a little ahead.
        since, self._looked = self._looked, max(grabbed, self._input_time)
        # Windows are read after pixels, so that no picture shows a window which its list lacks.
        changes = self._windows.refresh()
        if latest is None or changes != self._changes:
            self._changes, active = changes, self._windows.active()
            windows = tuple(surface.window for surface in self._windows.stack())
            capture = Capture(grabbed, pixels, active.window if active else None, windows)
            if latest is None or (latest.active, latest.windows) != (capture.active, windows):
                self._deliver(WindowsNotice(grabbed, capture.active, windows, since))
            self.history.add(capture)
        elif pixels is not latest.pixels:
            self.history.add(replace(latest, time=grabbed, pixels=pixels))
        self._deliver(self._looked)


def _return_freed_frames() -> None:
    """Left to itself, glibc keeps freed frames in each thread's heap: 60 MB in a busy recording."""
    mmap_threshold = -3
    with suppress(AttributeError):  # Other C libraries have neither the habit nor the call.
        ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 20)
