"""Finds elements through UI Automation, within a deadline. Where it has no answer, the grounder reads the pixels."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeVar

from pcagent.core.geometry import Box, Point
from pcagent.core.screen import Element, Window
from pcagent.desktop.windows import uia
from pcagent.desktop.windows.naming import Lineage, element_of, is_element, shows_value
from pcagent.desktop.windows.uia import Client, Control

T = TypeVar("T")

# The first start also writes comtypes' module for the type library.
START_SECONDS = 60
LOOK_UP_SECONDS, WINDOW_SECONDS, LISTING_SECONDS = 1.5, 3.0, 5.0
MAX_CHILDREN, MAX_DEPTH = 1_000, 60
# A program that hangs holds up one of them until UI Automation gives up on it.
THREADS = 3

_SAMPLES = ((0.5, 0.5), (0.1, 0.5), (0.9, 0.5), (0.5, 0.1), (0.5, 0.9))


@dataclass(frozen=True)
class WindowStack:
    """The windows at one moment, front to back, and where the frame lies on the system."""

    screen: Box
    windows: Sequence[Window]
    blocked: frozenset[int] = frozenset()  # The ids of those that wait for a dialog.

    def window_at(self, point: Point) -> Window | None:
        return next((window for window in self.windows if window.box.contains(point)), None)

    def showing(self) -> Iterator[Window]:
        for depth, window in enumerate(self.windows):
            if not any(above.box.encloses(window.box) for above in self.windows[:depth]):
                yield window

    def window_of(self, control: Control) -> Window | None:
        return next((window for window in self.windows if window.id == control.window), None)


class Accessibility:
    """`missing` says why there is no UI Automation at all, and `last_error` what its latest failed call said."""

    def __init__(self, connect: Callable[[], Client] = uia.connect) -> None:
        self._jobs: queue.Queue[tuple[Callable[[Client], Any], Future[Any]] | None] = queue.Queue()
        self.missing: str | None = "it did not start in time"
        self.last_error: str | None = None
        tried = threading.Event()
        for _ in range(THREADS):
            # Not an executor's threads, for which Python would wait at its exit.
            threading.Thread(target=self._serve, args=(connect, tried), name="automation", daemon=True).start()
        tried.wait(START_SECONDS)

    def ask(self, question: Callable[[Client], T], seconds: float | None = None) -> T | None:
        """None if it fails or is late. The answer must hold no `Control`: those belong to the thread that asked."""
        if self.missing:
            return None
        answer = Future[T | None]()
        self._jobs.put((question, answer))
        try:
            return answer.result(seconds or LOOK_UP_SECONDS)
        except TimeoutError:
            answer.cancel()
            return None

    def element_at(self, point: Point, stage: WindowStack) -> Element | None:
        return self.ask(lambda client: _element(client, _at(client, point, stage), stage))

    def focused(self, stage: WindowStack) -> Element | None:
        return self.ask(lambda client: _element(client, _lineage(client, client.focused(), stage), stage))

    def text_at(self, point: Point, stage: WindowStack) -> str | None:
        def read(client: Client) -> str | None:
            control = next(iter(_at(client, point, stage)), None)
            if control is None or control.password or (control.kind == "Document" and not shows_value(control)):
                return None
            return client.value(control) if shows_value(control) and control.has_value else control.name or None

        return self.ask(read)

    def elements(self, stage: WindowStack, blocked: bool) -> list[Element]:
        """Front to back, for as long as the time lasts."""
        found: dict[tuple[str, str, Box], Element] = {}
        deadline = time.monotonic() + LISTING_SECONDS
        for number, window in enumerate(stage.showing()):
            if (window.id in stage.blocked) == blocked and (left := deadline - time.monotonic()) > 0:
                # An open menu may be reported twice: as a window, and under the item that opened it.
                for element in self._list(window, stage, min(left, WINDOW_SECONDS)):
                    found.setdefault(_identity(element), replace(element, path=(number, *element.path)))
        if (holder := self.focused(stage) if found else None) and (key := _identity(holder)) in found:
            found[key] = replace(found[key], focused=True)
        return list(found.values())

    def close(self) -> None:
        for _ in range(THREADS):
            self._jobs.put(None)

    def _list(self, window: Window, stage: WindowStack, seconds: float) -> list[Element]:
        """What has been read by the deadline is kept, so a long page does not cost the window its buttons."""
        read: list[Element] = []
        deadline = time.monotonic() + seconds

        def walk(client: Client) -> None:
            for place, lineage in _breadth_first(client, window, stage, deadline):
                with suppress(Exception):  # It has vanished since.
                    if (element := _element(client, lineage, stage)) and element.box.area:
                        exposed = any(stage.window_at(element.box.point_at(*at)) == window for at in _SAMPLES)
                        read.append(replace(element, covered=element.covered or not exposed, path=place))

        self.ask(walk, seconds)
        return sorted(read, key=lambda element: element.path)

    def _serve(self, connect: Callable[[], Client], tried: threading.Event) -> None:
        try:
            client, self.missing = connect(), None
        except Exception as error:
            self.missing = self.missing and _describe(error)
            return
        finally:
            tried.set()
        while job := self._jobs.get():
            question, answer = job
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(question(client))
                except Exception as error:  # comtypes raises several kinds, for whatever a program answers.
                    self.last_error = _describe(error)
                    answer.set_result(None)


def _identity(element: Element) -> tuple[str, str, Box]:
    return element.role, element.name, element.box


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _at(client: Client, point: Point, stage: WindowStack) -> Lineage:
    """Of the control that a click there would be meant for."""
    lineage = _lineage(client, client.at(Point(point.x + stage.screen.left, point.y + stage.screen.top)), stage)
    return next((lineage[depth:] for depth in range(len(lineage)) if is_element(lineage[depth:])), ())


def _lineage(client: Client, control: Control | None, stage: WindowStack) -> Lineage:
    """Empty for a control that is in none of the stage's windows."""
    lineage = list[Control]()
    while control and len(lineage) < MAX_DEPTH:
        lineage.append(control)
        if stage.window_of(control):
            return lineage
        control = client.parent(control)
    return ()


def _element(client: Client, lineage: Lineage, stage: WindowStack) -> Element | None:
    if not lineage or not is_element(lineage) or not (window := stage.window_of(lineage[-1])):
        return None
    value = client.value(lineage[0]) if shows_value(lineage[0]) else None
    element = element_of(lineage, value, stage.screen, window.dialog)
    # Windows calls all that waits for a dialog disabled, which would hide the true reason.
    return replace(element, covered=True, enabled=True) if window.id in stage.blocked else element


def _breadth_first(
    client: Client, window: Window, stage: WindowStack, deadline: float
) -> Iterator[tuple[tuple[int, ...], Lineage]]:
    """Each control in view, with numbers that sort it into the program's own order. Dialogs are left to themselves."""
    root = client.of_window(window.id)
    pending: deque[tuple[tuple[int, ...], Lineage]] = deque([((), [replace(root, window=window.id)])] if root else [])
    while pending:
        place, lineage = pending.popleft()
        with suppress(Exception):  # One that vanishes takes only its own children with it.
            for index, child in enumerate(islice(client.children(lineage[0]), MAX_CHILDREN)):
                if time.monotonic() >= deadline:
                    return
                if not child.offscreen and not stage.window_of(child) and len(lineage) < MAX_DEPTH:
                    pending.append(((*place, index), [child, *lineage]))
                    yield pending[-1]
