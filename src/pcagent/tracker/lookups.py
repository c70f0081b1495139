"""Finds the element under the pointer, ahead of the click wherever it can."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from pcagent.core.geometry import Box, Point
from pcagent.core.screen import Crash, Element
from pcagent.desktop.protocols import Capture, Desktop, Listener
from pcagent.vision.likeness import changed_share

# A moving mouse reports every 8 ms or sooner.
REST_SECONDS = 0.02
# Under a resting pointer a video would ask for look-ups without end.
REFRESH_SECONDS = 0.3
# If nothing was pressed meanwhile, what changed since a look-up this recent is the hover highlight.
FRESH_SECONDS = 0.7
SAME_POINT = 3
SURROUNDINGS = 24
# More than a caret or a focus ring changes.
SURROUNDINGS_CHANGED = 0.08
# An answer found after the press is distrusted if this much of the window has changed since.
WINDOW_CHANGED = 0.15


@dataclass(frozen=True)
class _Lookup:
    point: Point
    screen: Capture
    time: float
    answer: Future[Element | None]


class Lookups:
    """A menu item is gone by the time its click is heard, so the element is asked for while the pointer rests."""

    def __init__(self, scene: Desktop, listener: Listener) -> None:
        self._scene, self._listener = scene, listener
        self._worker = ThreadPoolExecutor(1, "lookups")
        self.pointer: Point | None = None
        self._moved_at = self._acted_at = 0.0
        self._latest: _Lookup | None = None

    def moved(self, point: Point, moment: float) -> None:
        self.pointer, self._moved_at = point, moment

    def acted(self, moment: float) -> None:
        """A key or a button may have put something else under the pointer."""
        self._acted_at = moment

    def poll(self) -> float:
        """Starts a look-up if one is due. Returns the seconds until it should be called again."""
        now, latest = time.monotonic(), self._latest
        screen = self._listener.capture_before(now)
        if self.pointer is None or screen is None:
            return REFRESH_SECONDS
        if now - self._moved_at < REST_SECONDS or (latest and not latest.answer.done()):
            return REST_SECONDS
        recent = latest and latest.time > max(self._moved_at, now - REFRESH_SECONDS)
        if not recent and not self._holds(self.pointer, screen):
            self._start(self.pointer, screen, late=False)
        return REFRESH_SECONDS

    def element_at(self, point: Point, screen: Capture | None) -> Future[Element | None] | None:
        """The element that was at `point` when the screen was `screen`."""
        if screen is None:
            return None
        latest = self._latest
        fresh = latest is not None and latest.time > max(self._acted_at, time.monotonic() - FRESH_SECONDS)
        if not self._holds(point, screen, 1 if fresh else SURROUNDINGS_CHANGED):
            self._start(point, screen, late=True)
        assert self._latest
        return self._latest.answer

    def text_at(self, point: Point) -> Future[str | None]:
        return self._worker.submit(self._scene.text_at, point)

    def crashes(self) -> Future[list[Crash]]:
        return self._worker.submit(self._scene.crashes)

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def _holds(self, point: Point, screen: Capture, tolerance: float = SURROUNDINGS_CHANGED) -> bool:
        latest = self._latest
        if latest is None or latest.point.distance(point) > SAME_POINT:
            return False
        near = Box(*point, *point).grown(SURROUNDINGS)
        return _alike(latest.screen, screen, point, near, tolerance)

    def _start(self, point: Point, screen: Capture, late: bool) -> None:
        asked = time.monotonic()

        def look() -> Element | None:
            element = self._scene.element_at(point)
            after, window = self._listener.capture_before(time.monotonic()), screen.window_at(point)
            # On a busy machine the latest capture may still show a menu that has closed, and the press that closed it
            # may not have been heard yet. So the system is asked too.
            now = self._scene.window_at(point)
            if (now and now.box) != (window and window.box):
                return None
            is_late = late or self._acted_at > asked
            if is_late and not (after and window and _alike(screen, after, point, window.box, WINDOW_CHANGED)):
                return None
            return element

        if self._latest:
            self._latest.answer.cancel()  # Only one that has not begun: it would be too late to trust.
        self._latest = _Lookup(point, screen, asked, self._worker.submit(look))


def _alike(before: Capture, after: Capture, point: Point, box: Box, tolerance: float) -> bool:
    old, new = before.window_at(point), after.window_at(point)
    if (old and old.box) != (new and new.box):
        return False
    return (
        before.pixels is after.pixels or changed_share(before.pixels.image(box), after.pixels.image(box)) <= tolerance
    )
