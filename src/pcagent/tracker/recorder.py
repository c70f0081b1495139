"""The recording loop: hear an input, note the screen before it, and write it once its element is known."""

import threading
import time
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass

from pcagent.core.events import ButtonDown, ButtonUp, Input, KeyDown, Move, Wheel
from pcagent.core.merge import CLICK_SLOP
from pcagent.core.screen import Element
from pcagent.desktop.protocols import Desktop, Glimpse, Listener
from pcagent.store.episode import Episode
from pcagent.tracker.lookups import Lookups
from pcagent.tracker.scribe import Scribe

# The longest that an input waits for its element. It keeps what a crash can lose under one second.
LOOKUP_SECONDS = 0.6
# Input sent just before a stop is still on its way.
DRAIN_SECONDS = 0.1
LAST_SETTLE_SECONDS = 1.0
_BUSY_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class _Heard:
    input: Input
    screen: Glimpse | None
    element: Future[Element | None] | None


class Recorder:
    def __init__(self, desktop: Desktop, listener: Listener, scribe: Scribe) -> None:
        self._desktop, self._listener, self._scribe = desktop, listener, scribe
        self._lookups = Lookups(desktop, listener)
        self._waiting: deque[_Heard] = deque()
        self._press: ButtonDown | None = None

    def record(self, stop: threading.Event) -> Episode:
        try:
            while not stop.is_set():
                pause = self._lookups.poll()
                if input := self._listener.next_input(min(pause, _BUSY_POLL_SECONDS) if self._waiting else pause):
                    self._hear(input)
                self._write_due()
            stopped = time.monotonic()
            while (input := self._listener.next_input(DRAIN_SECONDS)) and input.time <= stopped:
                self._hear(input)
            self._desktop.settle(LAST_SETTLE_SECONDS)
        finally:
            self._write_due(everything=True)
            self._lookups.close()
        now = time.monotonic()
        return self._scribe.close("finished", self._listener.glimpse_before(now), now)

    def _hear(self, input: Input) -> None:
        screen, element = self._listener.glimpse_before(input.time), None
        match input:
            case Move(moment, point):
                self._lookups.moved(point, moment)
                if self._press is None:
                    return
            case ButtonDown(point=point) | Wheel(point=point):
                element = self._lookups.element_at(point, screen)
                self._press = input if isinstance(input, ButtonDown) else self._press
            case ButtonUp(point=point):
                if self._press and self._press.point.distance(point) > CLICK_SLOP:
                    element = self._lookups.element_at(point, screen)
                self._press = None
        if isinstance(input, KeyDown | ButtonUp | Wheel):
            self._lookups.acted(input.time)
        self._waiting.append(_Heard(input, screen, element))

    def _write_due(self, everything: bool = False) -> None:
        while self._waiting:
            heard = self._waiting[0]
            answer = heard.element
            if answer and not answer.done() and not everything and time.monotonic() < heard.input.time + LOOKUP_SECONDS:
                return
            found = answer and answer.done() and not answer.cancelled() and not answer.exception() and answer.result()
            self._waiting.popleft()
            self._scribe.write(heard.input, heard.screen, found or None)
