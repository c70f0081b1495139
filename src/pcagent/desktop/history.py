"""What a listener holds for the recorder: the last moments of the screen, and whatever it has heard."""

import math
import queue
import threading
import time
from collections import deque

from pcagent.core.events import Input
from pcagent.desktop.protocols import Capture, Notice

REMEMBER_SECONDS = 3
REMEMBER_BYTES = 24 << 20


class History:
    """One thread adds to it, and any may ask."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._captures: deque[tuple[Capture, int]] = deque()

    @property
    def latest(self) -> Capture | None:
        return self._captures[-1][0] if self._captures else None

    def before(self, moment: float) -> Capture | None:
        with self._lock:
            return next((capture for capture, _ in reversed(self._captures) if capture.time <= moment), None)

    def add(self, capture: Capture) -> None:
        with self._lock:
            kept = self._captures
            kept.append((capture, capture.pixels.bytes_unshared(kept[-1][0].pixels) if kept else 0))
            while len(kept) > 2 and (
                kept[1][0].time < capture.time - REMEMBER_SECONDS or sum(cost for _, cost in kept) > REMEMBER_BYTES
            ):
                kept.popleft()


class Inbox:
    """The error that ends a source's thread is raised where the recorder reads.

    A bare time says that the windows were looked at. It waits its turn, behind the notice of what was seen.
    """

    def __init__(self) -> None:
        # Not a SimpleQueue: its timed wait is in C, where a signal near the deadline may leave it waiting for ever.
        self._heard: queue.Queue[Input | Notice | float | Exception] = queue.Queue()
        self.put = self._heard.put
        self.windows_known_until = -math.inf

    def next(self, timeout: float) -> Input | Notice | None:
        deadline = time.monotonic() + timeout
        try:
            while isinstance(heard := self._heard.get(timeout=max(deadline - time.monotonic(), 0)), float):
                self.windows_known_until = heard
        except queue.Empty:
            return None
        if isinstance(heard, Exception):
            raise heard
        return heard
