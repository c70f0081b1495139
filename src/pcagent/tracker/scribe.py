"""Writes heard input into an episode: raw events, the frames that steps need, and the merged steps."""

from collections.abc import Callable
from dataclasses import replace

from pcagent.core.events import Event, Input
from pcagent.core.merge import Merger
from pcagent.core.screen import Element
from pcagent.core.steps import End, Outcome, Step, View
from pcagent.desktop.protocols import Glimpse
from pcagent.store.episode import Episode
from pcagent.store.writer import EpisodeWriter
from pcagent.vision.bands import Bands


class Scribe:
    def __init__(self, writer: EpisodeWriter, on_step: Callable[[Step], None]) -> None:
        self._writer, self._on_step = writer, on_step
        self._merger = Merger()
        self._events = 0
        self._latest_frame: tuple[Bands, int] | None = None

    def write(self, input: Input, screen: Glimpse | None, element: Element | None) -> None:
        input = replace(input, time=self._writer.elapsed(input.time))
        self._events += 1
        view = self._view(screen, input.time) if self._merger.begins_step(input) else None
        event = Event(self._events, input, view, element)
        self._writer.add_event(event)
        self._add(self._merger.feed(event))

    def close(self, outcome: Outcome, screen: Glimpse | None, moment: float) -> Episode:
        self._add(self._merger.flush())
        return self._writer.close(End(outcome, self._view(screen, self._writer.elapsed(moment))))

    def _add(self, steps: list[Step]) -> None:
        self._writer.add_steps(steps)
        for step in steps:
            self._on_step(step)

    def _view(self, screen: Glimpse | None, time: float) -> View | None:
        if screen is None:
            return None
        if self._latest_frame is None or self._latest_frame[0] is not screen.pixels:
            self._latest_frame = screen.pixels, self._writer.add_frame(screen.pixels.image)
        return View(self._latest_frame[1], time, screen.pixels.size, screen.active)
