"""Writes admitted input into episodes: raw events, the frames that steps need, and the merged steps."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from pcagent.core.actions import Click, Wait
from pcagent.core.events import Event, Input, Waited, Withheld
from pcagent.core.merge import Merger
from pcagent.core.screen import Element
from pcagent.core.steps import End, Outcome, Step, View
from pcagent.desktop.exclusions import paint_out
from pcagent.store.episode import Episode
from pcagent.store.writer import EpisodeWriter
from pcagent.tracker.privacy import StorableCapture

# If the encoder falls this far behind, steps go without a picture rather than fill the memory.
BACKLOG_BYTES = 32 << 20
# Counted for each waiting frame however little it changed, which bounds the time that a stop takes.
FRAME_BYTES = 2 << 20


@dataclass(frozen=True)
class Rollover:
    """When a recording with no task goes on in a new episode."""

    idle_seconds: float
    steps: int
    bytes: int


@dataclass(frozen=True)
class Admitted:
    """An input to be written. `waited` is a wait before it, which becomes a step unless the input continues one."""

    input: Input
    capture: StorableCapture | None = None
    element: Element | None = None
    waited: tuple[Waited, StorableCapture] | None = None
    may_switch: bool = False


class RecordingWriter:
    def __init__(
        self, begin: Callable[[], EpisodeWriter], on_step: Callable[[Step], None], rollover: Rollover | None = None
    ) -> None:
        self._begin, self._on_step, self._rollover = begin, on_step, rollover
        self.episodes: list[Episode] = []
        self._current: _OpenEpisode | None = _OpenEpisode(begin(), on_step)

    def write(self, entry: Admitted) -> None:
        input, capture, waited = entry.input, entry.capture, entry.waited
        begins = (self._current.merger if self._current else Merger()).begins_step(input)
        if begins and self._current and self._rollover and self._current.is_full(self._rollover):
            self.end("finished", capture, input.time)
        if self._current is None:
            if not begins:
                return
            self._current, waited = _OpenEpisode(self._begin(), self._on_step), None
        if begins and waited:
            self._current.write(*waited, None)
        self._current.write(input, capture if begins else None, entry.element, entry.may_switch)
        if isinstance(input, Withheld) and input.reason == "excluded" and capture:
            if capture.window is None:
                self.forget_the_way_out()
            else:  # They were not there yet, so nothing so far was the way there.
                self._current.release()

    def forget_the_way_out(self) -> None:
        """The person is in a window that is not recorded, such as the one with the button that ends the recording."""
        if self._current:
            self._current.forget_switches()

    def idle_too_long(self, now: float) -> bool:
        """Also raises the error of a frame that could not be written."""
        if self._current is None:
            return False
        self._current.writer.backlog()
        last = self._current.last_input
        return self._rollover is not None and last is not None and now - last > self._rollover.idle_seconds

    def end(self, outcome: Outcome, capture: StorableCapture | None, now: float, reason: str | None = None) -> None:
        current, self._current = self._current, None
        if current:
            current.add(current.merger.flush())
            current.release()
            self.episodes.append(current.writer.close(End(outcome, current.view(capture, now, last=True), reason)))


class _OpenEpisode:
    """One episode of a recording."""

    def __init__(self, writer: EpisodeWriter, on_step: Callable[[Step], None]) -> None:
        self.writer, self._on_step = writer, on_step
        self.merger = Merger()
        self.last_input: float | None = None
        self._events = self._steps = 0
        self._latest: tuple[StorableCapture, int] | None = None
        self._switch: View | None = None  # Of the step being merged, if that may only lead to another window.
        self._switches: list[Step] = []  # The latest such steps, held back until it is known where they led.
        self._costs: deque[int] = deque(maxlen=BACKLOG_BYTES // FRAME_BYTES + 2)

    def write(
        self, input: Input, capture: StorableCapture | None, element: Element | None, may_switch: bool = False
    ) -> None:
        self._events += 1
        self.last_input = input.time
        stored = replace(input, time=self.writer.elapsed(input.time))
        event = Event(self._events, stored, self.view(capture, input.time), element)
        self.writer.add_event(event)
        self.add(self.merger.feed(event))
        if event.view:
            self._switch = event.view if may_switch else None

    def add(self, steps: list[Step]) -> None:
        for step in steps:
            is_a_switch = step.view is not None and step.view is self._switch
            follows_one = bool(self._switches) and _is_a_plain_wait(step)
            self._switches.append(step)
            if not (is_a_switch or follows_one):
                self.release()

    def forget_switches(self) -> None:
        """A click that another switch had to follow may have been work in a window behind, and stays."""
        self.add(self.merger.flush())
        clicks = [index for index, step in enumerate(self._switches[:-1], 1) if isinstance(step.action, Click)]
        del self._switches[max(clicks, default=0) :]
        self.release()

    def release(self) -> None:
        steps, self._switches = self._switches, []
        self.writer.add_steps(steps)
        self._steps += len(steps)
        for step in steps:
            self._on_step(step)

    def is_full(self, rollover: Rollover) -> bool:
        """The step that is still being merged counts."""
        return self._steps + 1 >= rollover.steps or self.writer.frame_bytes >= rollover.bytes

    def view(self, capture: StorableCapture | None, time: float, last: bool = False) -> View | None:
        if capture is None:
            return None
        frame = self._frame(capture, last)
        return View(
            frame, self.writer.elapsed(time), capture.pixels.size, capture.window, capture.origin, capture.scale
        )

    def _frame(self, capture: StorableCapture, last: bool) -> int | None:
        before, number = self._latest or (None, None)
        if before and before.pixels is capture.pixels and before.hidden == capture.hidden:
            return number
        waiting = self.writer.backlog()
        if waiting and not last and sum(list(self._costs)[-waiting:]) >= BACKLOG_BYTES:
            return None
        self._costs.append(max(FRAME_BYTES, capture.pixels.bytes_unshared(before.pixels) if before else 0))
        self._latest = (
            capture,
            self.writer.add_frame(lambda: paint_out(capture.pixels.image(), capture.hidden), hurry=last),
        )
        return self._latest[1]


def _is_a_plain_wait(step: Step) -> bool:
    return step.action == Wait() and not step.flags
