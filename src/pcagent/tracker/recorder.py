"""The recording loop. Each input is heard at once with the screen before it, held back, and then written.

While it is held, its element is looked up and word arrives of where the keys went. Hearing waits for nothing.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from pcagent.core.errors import DesktopError
from pcagent.core.events import ButtonDown, ButtonUp, Input, KeyDown, Launched, Marked, Move, Waited, Wheel, Withheld
from pcagent.core.keys import MODIFIERS
from pcagent.core.merge import CLICK_SLOP
from pcagent.core.screen import Crash, Element
from pcagent.desktop.exclusions import Exclusions
from pcagent.desktop.protocols import Capture, Desktop, Listener, Notice, WindowsNotice
from pcagent.tracker import hotkeys
from pcagent.tracker.input_methods import InputMethodDetector
from pcagent.tracker.lookups import Lookups
from pcagent.tracker.masking import Masking
from pcagent.tracker.privacy import Privacy, StorableCapture
from pcagent.tracker.snapshots import Snapshots
from pcagent.tracker.timeline import HOLD_SECONDS
from pcagent.tracker.waits import Waits
from pcagent.tracker.writer import Admitted, RecordingWriter

T = TypeVar("T")
Ending = Literal["finish", "fail", "discard", "stop", "interrupt"]

PAUSED_POLL_SECONDS = 0.25
LAST_EFFECT_SECONDS = 0.3
# About the time for which a window switcher is up.
LEAVING_SECONDS = 0.2
DRAINED_SECONDS, MAX_DRAIN_SECONDS = 0.05, 10


@dataclass(frozen=True)
class _Held:
    input: Input
    screen: Capture | None = None
    element: Future[Element | None] | None = None
    waited: tuple[float, Capture] | None = None
    text: Future[str | None] | None = None
    paused: bool = False


@dataclass
class Pause:
    """Another thread pauses and resumes a recording by setting `wanted`. A hotkey sets it too."""

    wanted: bool = False
    changed: Callable[[bool], None] = lambda paused: None


class Recorder:
    def __init__(
        self,
        desktop: Desktop,
        listener: Listener,
        writer: RecordingWriter,
        exclusions: Exclusions,
        say: Callable[[str], None],
        pause: Pause | None = None,
        snapshots: Snapshots | None = None,
    ) -> None:
        self._snapshots = snapshots
        self._listener, self._writer, self._pause = listener, writer, pause or Pause()
        self._privacy = Privacy(exclusions, listener.terminal)
        self._masking = Masking(listener.capture_before)
        self._input_methods = InputMethodDetector(listener.has_input_method)
        self._lookups, self._waits = Lookups(desktop, listener), Waits(listener)
        self._held: deque[_Held] = deque()
        self._press: ButtonDown | None = None
        self._paused = False
        self._discard_until = 0.0
        self._ending: Ending | None = None
        self._worked = -math.inf  # When the last input came that did more than switch windows.
        self._before_leaving: tuple[float, StorableCapture] | None = None  # For a window that is off limits.
        self._say = say
        self._crash_checks = deque([self._lookups.crashes()])
        self._crash: tuple[Crash, float] | None = None  # And until when the sign tells of it.
        listener.reserve(hotkeys.CHORDS)
        self._show_sign()

    def record(self, stop: threading.Event) -> tuple[Ending, StorableCapture | None]:
        """Runs until a hotkey or `stop` ends it. Gives the last screen; the caller ends the episode."""
        with closing(self._lookups), closing(self._masking):
            try:
                while not self._ending and not stop.is_set():
                    self._turn()
                self._drain()
                self._await_windows()
            except DesktopError as error:
                # No more word will come about the keys still held, so they cannot be cleared.
                self._held = deque(held for held in self._held if not isinstance(held.input, KeyDown))
                self._write_the_rest()
                self._writer.end("stopped", None, time.monotonic(), error.problem)
                raise
            last_screen = None if self._paused else self._screen_now()
            self._write_the_rest()
        if self._privacy.is_away:
            self._writer.forget_the_way_out()
            if self._before_leaving and self._before_leaving[0] > self._worked:
                last_screen = self._before_leaving[1]
        return self._ending or "stop", last_screen

    def _drain(self) -> None:
        """Input sent just before a stop is still on its way, and so is word of its effects."""
        stopped = time.monotonic()
        deadline = max([stopped + LAST_EFFECT_SECONDS, *(held.input.time + HOLD_SECONDS for held in self._held)])
        while heard := self._listener.next(max(deadline - time.monotonic(), DRAINED_SECONDS)):
            if isinstance(heard, Notice) or (not self._ending and heard.time <= stopped):
                self._hear(heard)
                deadline = deadline if isinstance(heard, Notice) else max(deadline, heard.time + HOLD_SECONDS)
            # Notices are timed when they arrive, so only a late input shows that nothing earlier is left.
            if heard.time > deadline + (MAX_DRAIN_SECONDS if isinstance(heard, Notice) else 0):
                return

    def _await_windows(self) -> None:
        deadline = time.monotonic() + MAX_DRAIN_SECONDS
        while any(map(self._awaits_windows, self._held)) and time.monotonic() < deadline:
            if isinstance(heard := self._listener.next(DRAINED_SECONDS), Notice):
                self._hear(heard)

    def _awaits_windows(self, held: _Held) -> bool:
        """Until they have been looked at, it may have gone to an excluded one."""
        aimed = isinstance(held.input, KeyDown | ButtonDown | Wheel)
        return aimed and held.input.time > self._listener.windows_known_until

    def _turn(self) -> None:
        now = time.monotonic()
        if self._pause.wanted != self._paused:
            self._obey("pause", now)
        patience = PAUSED_POLL_SECONDS if self._paused else self._lookups.poll()
        if self._held:
            due = self._held[0].input.time + HOLD_SECONDS - now
            patience = min(patience, max(due, DRAINED_SECONDS) if self._awaits_windows(self._held[0]) else due)
        if heard := self._listener.next(max(patience, 0)):
            self._hear(heard)
            # What is still queued may be word about the oldest held input, so only heard time counts.
            now = heard.time
        else:
            now = time.monotonic()
        self._write_until(now - HOLD_SECONDS)
        self._waits.poll(now)
        self._tell_of_crashes(now)
        if self._writer.idle_too_long(now) and not self._held and not self._masking.holding:
            self._writer.end("finished", None if self._paused else self._screen_now(), now)
        if 0 < self._discard_until < now:
            self._discard_until = 0
            self._show_sign()

    def _hear(self, heard: Input | Notice) -> None:
        was_away = self._privacy.is_away
        self._privacy.hear(heard)
        self._masking.hear(heard)
        if self._privacy.is_away and not was_away:
            self._note_leaving(heard.time)
        if isinstance(heard, WindowsNotice):
            self._crash_checks.append(self._lookups.crashes())
            self._show_sign()
        if not isinstance(heard, Notice) and (command := hotkeys.command_of(heard)):
            self._obey(command, heard.time)
        elif not self._paused:
            self._input_methods.hear(heard)
            if not isinstance(heard, Notice):
                self._hold(heard)
        elif not isinstance(heard, Notice) and _acts(heard):
            self._held.append(_Held(heard, self._listener.capture_before(heard.time), paused=True))

    def _note_leaving(self, time: float) -> None:
        """That window is black in the frames from shortly before, so the last screen of the work is an earlier one."""
        moment = time - HOLD_SECONDS - LEAVING_SECONDS
        capture = None if self._paused else self._privacy.storable(self._listener.capture_before(moment), moment)
        self._before_leaving = (moment, capture) if capture and capture.window else None

    def _tell_of_crashes(self, now: float) -> None:
        before = self._crash
        if self._crash and self._crash[1] < now:
            self._crash = None
        while self._crash_checks and self._crash_checks[0].done():
            crashes = _answer(self._crash_checks.popleft())
            for crash in crashes or ():
                self._say(str(crash))
                self._crash = crash, now + hotkeys.CRASH_SECONDS
        if self._crash != before:
            self._show_sign()

    def _obey(self, command: hotkeys.Command, time: float) -> None:
        if command == "pause":
            self._paused, self._press = not self._paused, None
            self._pause.wanted = self._paused
            self._pause.changed(self._paused)
            self._waits.forget()
            if self._snapshots:
                self._snapshots.pause(self._paused)
            if self._paused:
                self._held.append(_Held(Withheld(time, "paused")))
        elif command == "read":
            if self._lookups.pointer and not self._paused:
                self._hold(Marked(time, self._lookups.pointer))
        elif command == "discard" and time > self._discard_until:
            self._discard_until = time + hotkeys.CONFIRM_SECONDS
        else:
            self._ending = command
        self._show_sign()

    def _hold(self, input: Input) -> None:
        if self._snapshots:
            self._snapshots.hear(input)
        if isinstance(input, Move):
            self._lookups.moved(input.point, input.time)
            self._waits.moved(input.time)
            if self._press:
                self._held.append(_Held(input))
            return
        screen, element, waited = self._listener.capture_before(input.time), None, None
        if isinstance(input, ButtonDown | Wheel | Marked) or (
            isinstance(input, ButtonUp) and self._press and self._press.point.distance(input.point) > CLICK_SLOP
        ):
            element = self._lookups.element_at(input.point, screen)
        if isinstance(input, ButtonDown | ButtonUp):
            self._press = input if isinstance(input, ButtonDown) else None
        if _acts(input) or isinstance(input, ButtonUp):
            waited = self._waits.acted(input.time, screen)
            self._lookups.acted(input.time)
        text = self._lookups.text_at(input.point) if isinstance(input, Marked) else None
        self._held.append(_Held(input, screen, element, waited, text))

    def _write_the_rest(self) -> None:
        """The last typing may still be waiting for evidence that it was shown."""
        self._admit_until(math.inf)
        self._held.clear()
        self._masking.finish(time.monotonic())
        while self._masking.holding:
            heard = None
            with suppress(DesktopError):  # What is known by then decides.
                heard = self._listener.next(DRAINED_SECONDS)
            if heard:
                self._masking.hear(heard)
            self._write_until(heard.time if heard else time.monotonic())

    def _write_until(self, moment: float) -> None:
        moment = self._admit_until(moment)
        for entry in self._masking.release(moment):
            self._writer.write(entry)

    def _admit_until(self, moment: float) -> float:
        """Gives the moment until which everything is admitted."""
        while self._held and self._held[0].input.time <= moment:
            if self._awaits_windows(self._held[0]):
                return self._held[0].input.time
            held = self._held.popleft()
            if held.paused:
                if gap := self._privacy.gap(held.input, held.screen):
                    self._masking.add(Admitted(gap))
                continue
            input = self._privacy.admit(self._input_methods.checked(held.input), held.screen)
            if input is None:
                continue
            found = _answer(held.element) if input is held.input else None
            element = self._privacy.element(found, input, held.screen)
            may_switch = self._privacy.may_switch(input, held.screen, found)
            if _acts(input) and not may_switch:
                self._worked = input.time
            if isinstance(input, Marked) and element:
                input = replace(input, text=_answer(held.text))
            waited_on = self._privacy.storable(held.waited[1], held.waited[0]) if held.waited else None
            waited = (Waited(held.waited[0]), waited_on) if held.waited and waited_on else None
            self._masking.add(
                Admitted(input, self._privacy.storable(held.screen, input.time), element, waited, may_switch)
            )
        return moment

    def _screen_now(self) -> StorableCapture | None:
        now = time.monotonic()
        return self._privacy.storable(self._listener.capture_before(now), now)

    def _show_sign(self) -> None:
        sign = hotkeys.CONFIRM_DISCARD if self._discard_until else hotkeys.PAUSED if self._paused else hotkeys.RECORDING
        if self._crash and sign == hotkeys.RECORDING:
            sign = f"{self._crash[0]}  Still recording", hotkeys.WARNING_COLOUR
        self._listener.show_sign(*sign)


def _acts(input: Input) -> bool:
    if isinstance(input, KeyDown):
        return input.key not in MODIFIERS
    return isinstance(input, ButtonDown | Wheel | Marked | Launched)


def _answer(lookup: Future[T] | None) -> T | None:
    """A look-up that is late, or that failed, has found nothing."""
    if lookup is None or not lookup.done() or lookup.cancelled() or lookup.exception():
        return None
    return lookup.result()
