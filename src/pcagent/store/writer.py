"""Writes a new episode as it happens."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from PIL import Image

from pcagent.core.actions import Fail, Finish
from pcagent.core.events import Event
from pcagent.core.screen import Element, Observation, Snapshot
from pcagent.core.steps import End, Step, View
from pcagent.store import schema
from pcagent.store.episode import Episode
from pcagent.store.files import append_rows, encode, write_whole
from pcagent.store.frames import FrameWriter
from pcagent.store.locking import locked
from pcagent.store.snapshots import BEFORE_ITS_STEP, write_snapshots


class EpisodeWriter:
    """Rows reach the disk at once. Frames are encoded on a thread of their own, so that no caller waits."""

    def __init__(self, folder: Path, header: schema.Header) -> None:
        data = encode(schema.HEADER, header, indent=2)
        self._lock = ExitStack()
        self._lock.enter_context(locked(folder))
        write_whole(folder / schema.HEADER_FILE, data)
        self.folder = folder
        self._started = time.monotonic()
        self._frames = FrameWriter(folder / schema.FRAMES_FOLDER)
        self._frame_count = 0
        self._encoder = ThreadPoolExecutor(1, "encoder")
        self._encoding: deque[Future[None]] = deque()
        self._snapshots: list[Snapshot] = []

    @property
    def frame_bytes(self) -> int:
        return self._frames.bytes

    @property
    def started(self) -> float:
        return self._started

    def begin_with(self, earlier: Episode) -> list[Step]:
        """Takes over another episode's steps, but for the one that ended it."""
        steps = [step for step in earlier.recorded_steps if not isinstance(step.action, Finish | Fail)]
        if numbers := earlier.frames.numbers:
            earlier.frames.copy(numbers[0], numbers[-1], self.folder / schema.FRAMES_FOLDER)
        views = [step.view for step in steps if step.view]
        self._frame_count = max([0, *numbers, *(view.frame or 0 for view in views)])
        self._started -= views[-1].time if views else 0
        self._snapshots = [each for each in earlier.snapshots() if views and each.ended <= views[-1].time]
        self.add_steps(steps)
        return steps

    def elapsed(self, moment: float) -> float:
        """A moment of the monotonic clock, as seconds since the episode began."""
        self._started = min(self._started, moment)  # The input that opens an episode came just before it.
        return round(moment - self._started, 3)

    def backlog(self) -> int:
        """How many frames are still to be written. Raises the error of any that could not be."""
        while self._encoding and self._encoding[0].done():
            self._encoding.popleft().result()
        return len(self._encoding)

    def add_frame(self, render: Callable[[], Image.Image], hurry: bool = False) -> int:
        self.backlog()
        self._frame_count = number = self._frame_count + 1

        def write() -> None:
            self._frames.write(number, render(), hurry or self._frame_count > number)

        self._encoding.append(self._encoder.submit(write))
        return number

    def add_observation(self, seen: Observation, listed: Sequence[Element] | None = None) -> View:
        """`listed` are the elements of that screen, if a planner was told of them."""
        frame, moment = self.add_frame(lambda: seen.frame), self.elapsed(seen.time)
        if listed is not None:
            before = moment - BEFORE_ITS_STEP
            self._snapshots.append(Snapshot(before, before, seen.window, tuple(listed)))
        return View(frame, moment, seen.size, seen.window, seen.origin, seen.scale)

    def add_event(self, event: Event) -> None:
        append_rows(self.folder / schema.EVENTS_FILE, schema.EVENT, [event])

    def add_steps(self, steps: list[Step]) -> None:
        if steps:
            append_rows(self.folder / schema.STEPS_FILE, schema.STEP_OR_END, steps)

    def close(self, end: End) -> Episode:
        """An interrupted episode is one with no end record."""
        with self._lock:
            self._encoder.shutdown()
            self.backlog()
            write_snapshots(self.folder / schema.SNAPSHOTS_FILE, self._snapshots)
            if end.outcome != "interrupted":
                append_rows(self.folder / schema.STEPS_FILE, schema.STEP_OR_END, [end])
        return Episode(self.folder)
