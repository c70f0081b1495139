"""Keeps the last moments of the screen. Windows does not say when it was drawn on, so this keeps looking."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import closing

from pcagent.core.errors import DesktopError
from pcagent.core.geometry import Box, Point
from pcagent.desktop.history import History
from pcagent.desktop.protocols import Capture, WindowsNotice
from pcagent.desktop.windows import stack
from pcagent.desktop.windows.access import screen_obstacle
from pcagent.desktop.windows.monitors import main_scale
from pcagent.desktop.windows.screen import Screen
from pcagent.vision.bands import Bands

# Well under a person's reaction time, so a frame shows what they acted on.
LOOK_INTERVAL = 0.06
# Large monitors take long to copy, and then looking takes at most a third of the time.
REST_FACTOR = 2
# Also the pace once the person has been idle for a while. It is well within the time for which input is held back.
LONGEST_REST, IDLE_SECONDS = 0.25, 5
# Longer than Windows takes to change monitors or to report that it is locked.
BLIND_SECONDS = 5

# A look that ends in the same tick of the clock as an input must not count as before it.
_TICK = time.get_clock_info("monotonic").resolution


class Watcher:
    """It sits out a locked screen, during which no input is heard either."""

    def __init__(self, deliver: Callable[[WindowsNotice | float | Exception], None]) -> None:
        self._deliver, self.history, self._looked = deliver, History(), math.inf
        self._stirred_at, self._closed = time.monotonic(), threading.Event()
        with closing(Screen()) as screen:
            self._look(screen)
        self._thread = threading.Thread(target=self._watch, name="watcher", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._stirred_at = time.monotonic()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _watch(self) -> None:
        rest, well_at = LOOK_INTERVAL, time.monotonic()
        try:
            with closing(Screen()) as screen:
                while not self._closed.wait(rest):
                    began = time.monotonic()
                    try:
                        if not screen_obstacle():
                            self._look(screen)
                        well_at = self._looked = began
                        self._deliver(began)
                    except DesktopError:
                        if began - well_at > BLIND_SECONDS:
                            raise
                    rest = min(max(LOOK_INTERVAL, REST_FACTOR * (time.monotonic() - began)), LONGEST_REST)
                    rest = LONGEST_REST if began - self._stirred_at > IDLE_SECONDS else rest
        except Exception as error:
            self._deliver(error)

    def _look(self, screen: Screen) -> None:
        latest, (grabbed, box) = self.history.latest, screen.grab()
        moment, whole = time.monotonic() + _TICK, Box(0, 0, box.width, box.height)
        same_size = latest and latest.pixels.size == whole[2:]
        pixels = latest.pixels.patched(whole, grabbed) if latest and same_size else Bands.of(grabbed)
        # Windows are read after pixels, so that no picture shows a window which its list lacks.
        active, windows = stack.active(), tuple(stack.stack())
        rearranged = latest is None or (latest.active, latest.windows) != (active, windows)
        if rearranged:
            self._deliver(WindowsNotice(moment, active, windows, self._looked))
        if rearranged or (latest and pixels is not latest.pixels):
            self.history.add(Capture(moment, pixels, active, windows, Point(*box[:2]), main_scale()))
