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
from pcagent.tracker.privacy import Shot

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
class Entry:
    """An input to be written. `waited` is a wait before it, which becomes a step unless the input continues one."""

    input: Input
    shot: Shot | None = None
    element: Element | None = None
    waited: tuple[Waited, Shot] | None = None
    may_switch: bool = False


class Scribe:
    def __init__(
        self, begin: Callable[[], EpisodeWriter], on_step: Callable[[Step], None], rollover: Rollover | None = None
    ) -> None:
        self._begin, self._on_step, self._rollover = begin, on_step, rollover
        self.episodes: list[Episode] = []
        self._chapter: _Chapter | None = _Chapter(begin(), on_step)

    def write(self, entry: Entry) -> None:
        input, shot, waited = entry.input, entry.shot, entry.waited
        begins = (self._chapter.merger if self._chapter else Merger()).begins_step(input)
        if begins and self._chapter and self._rollover and self._chapter.is_full(self._rollover):
            self.end("finished", shot, input.time)
        if self._chapter is None:
            if not begins:
                return
            self._chapter, waited = _Chapter(self._begin(), self._on_step), None
        if begins and waited:
            self._chapter.write(*waited, None)
        self._chapter.write(input, shot if begins else None, entry.element, entry.may_switch)
        if isinstance(input, Withheld) and input.reason == "excluded" and shot:
            if shot.window is None:
                self.forget_the_way_out()
            else:  # They were not there yet, so nothing so far was the way there.
                self._chapter.release()

    def forget_the_way_out(self) -> None:
        """The person is in a window that is not recorded, such as the one with the button that ends the recording."""
        if self._chapter:
            self._chapter.forget_switches()

    def idle_too_long(self, now: float) -> bool:
        """Also raises the error of a frame that could not be written."""
        if self._chapter is None:
            return False
        self._chapter.writer.backlog()
        last = self._chapter.last_input
        return self._rollover is not None and last is not None and now - last > self._rollover.idle_seconds

    def end(self, outcome: Outcome, shot: Shot | None, now: float, reason: str | None = None) -> None:
        chapter, self._chapter = self._chapter, None
        if chapter:
            chapter.add(chapter.merger.flush())
            chapter.release()
            self.episodes.append(chapter.writer.close(End(outcome, chapter.view(shot, now, last=True), reason)))


class _Chapter:
    """One episode of a recording."""

    def __init__(self, writer: EpisodeWriter, on_step: Callable[[Step], None]) -> None:
        self.writer, self._on_step = writer, on_step
        self.merger = Merger()
        self.last_input: float | None = None
        self._events = self._steps = 0
        self._latest: tuple[Shot, int] | None = None
        self._switch: View | None = None  # Of the step being merged, if that may only lead to another window.
        self._switches: list[Step] = []  # The latest such steps, held back until it is known where they led.
        self._costs: deque[int] = deque(maxlen=BACKLOG_BYTES // FRAME_BYTES + 2)

    def write(self, input: Input, shot: Shot | None, element: Element | None, may_switch: bool = False) -> None:
        self._events += 1
        self.last_input = input.time
        stored = replace(input, time=self.writer.elapsed(input.time))
        event = Event(self._events, stored, self.view(shot, input.time), element)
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

    def view(self, shot: Shot | None, time: float, last: bool = False) -> View | None:
        if shot is None:
            return None
        frame = self._frame(shot, last)
        return View(frame, self.writer.elapsed(time), shot.pixels.size, shot.window, shot.origin, shot.scale)

    def _frame(self, shot: Shot, last: bool) -> int | None:
        before, number = self._latest or (None, None)
        if before and before.pixels is shot.pixels and before.hidden == shot.hidden:
            return number
        waiting = self.writer.backlog()
        if waiting and not last and sum(list(self._costs)[-waiting:]) >= BACKLOG_BYTES:
            return None
        self._costs.append(max(FRAME_BYTES, shot.pixels.bytes_unshared(before.pixels) if before else 0))
        self._latest = shot, self.writer.add_frame(lambda: paint_out(shot.pixels.image(), shot.hidden), hurry=last)
        return self._latest[1]


def _is_a_plain_wait(step: Step) -> bool:
    return step.action == Wait() and not step.flags
