"""An X11 display as a `Desktop`."""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import TypeVar

import psutil
from Xlib import X

from pcagent.core.actions import Action, Click, Drag, Keys, Launch, Scroll, Type, Wait, points_of, targets_of
from pcagent.core.errors import DesktopError
from pcagent.core.geometry import Box, Point, Size
from pcagent.core.screen import Crash, Element, Observation, Window
from pcagent.core.waiting import wait_for
from pcagent.desktop.pointing import HOVER_MS
from pcagent.desktop.protocols import QUIET_SECONDS, SETTLE_SECONDS, WAIT_SECONDS, Installed, Watch
from pcagent.desktop.x11 import tooltips
from pcagent.desktop.x11.accessibility import Accessibility
from pcagent.desktop.x11.connection import connect, disconnect, display_name, reporting_loss
from pcagent.desktop.x11.crashes import Crashes
from pcagent.desktop.x11.gestures import Fake, Injector, pointer_gesture
from pcagent.desktop.x11.keyboard import Keyboard
from pcagent.desktop.x11.launching import Applications
from pcagent.desktop.x11.screen import Screen
from pcagent.desktop.x11.switch import switched_on
from pcagent.desktop.x11.watch import X11Watch
from pcagent.desktop.x11.windows import Surface, Windows, surface_at

T = TypeVar("T")

# The first key may open an editor, as on a selected shape in Impress, which then garbles keys that came with it.
_AFTER_FIRST_KEY = 0.5, 0.03
# LibreOffice and Chromium act on a shortcut, or on Home, only once they are idle. Text that came with it goes first.
_AFTER_A_SHORTCUT = 0.25, 0.05
# What lay under a tooltip must be drawn again.
_AFTER_TOOLTIP = 1.0, 0.1
# After a long Chinese text, Openbox spends over ten seconds on the keymap's changes before it passes a click on.
_HELD_CLICK_SECONDS = 60
# Impress answers a ping before it has worked through the keys, which took it 0.7 s for a line on a busy machine.
_WORKING_SECONDS = 2
_IDLE_LOOKS, _IDLE_INTERVAL = 3, 0.01
_ANY_BUTTON = X.Button1Mask | X.Button2Mask | X.Button3Mask | X.Button4Mask | X.Button5Mask


class X11Desktop:
    """All work is done on one thread of its own. Ctrl+C lands in the caller's, so it never cuts a request short."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._name = display_name(environ)
        with ExitStack() as stack:
            display = connect(self._name, "XTEST", "DAMAGE", "XKEYBOARD")
            stack.callback(disconnect, display)
            self._display, self._root = display, display.screen().root
            self._resting: Point | None = None  # Where an action left the pointer, unless that was to hover.
            self._searched = -1  # The count of changes to windows at the last search for a tooltip.
            self._windows = Windows(self._name)
            stack.callback(self._windows.close)
            self._screen = Screen(display)
            stack.callback(self._screen.close)
            self._injector = Injector(display)
            stack.callback(self._injector.close)
            self._keyboard = Keyboard(display, self._injector, self._windows)
            stack.callback(self._keyboard.close)
            self._applications = Applications(environ, display, self._windows)
            self._worker = stack.enter_context(ThreadPoolExecutor(1, "desktop"))
            stack.enter_context(switched_on(environ))
            self._accessibility = self._do(lambda: Accessibility(environ, self._nudge, self._screen.picture))
            stack.callback(self._do, self._accessibility.close)
            self._crashes, self._unreported = Crashes(self._windows), list[Crash]()
            stack.callback(self._crashes.close)
            self._resources = stack.pop_all()

    def observe(self) -> Observation:
        def look() -> Observation:
            self._hide_tooltip()
            active = self._windows.active()
            return Observation(self._screen.picture(), time.monotonic(), active.window if active else None)

        return self._do(look)

    def size(self) -> Size:
        return Size(*self._do(self._screen.box)[2:])

    def perform(self, action: Action) -> None:
        if points_of(action) != targets_of(action):
            raise ValueError(f"{action} must be grounded before it is performed")
        interrupted = threading.Event()
        try:
            self._do(lambda: self._perform(action, interrupted))
        finally:
            interrupted.set()

    def settle(self, seconds: float = SETTLE_SECONDS, quiet: float = QUIET_SECONDS) -> bool:
        settled = self._do(lambda: self._screen.settle(seconds, quiet, self._windows.catch_up))
        if settled and not quiet and (active := self._do(self._windows.active)) and active.window.pid:
            return _falls_idle(active.window.pid, min(seconds, _WORKING_SECONDS))
        return settled

    def element_at(self, point: Point) -> Element | None:
        return self._query(lambda stack: self._accessibility.element_at(point, stack))

    def elements(self, blocked: bool = False) -> list[Element]:
        return self._query(lambda stack: self._accessibility.elements(stack, self._screen.box(), blocked))

    def cells(self, only: tuple[int, int] | None = None) -> list[Element]:
        return self._query(lambda stack: self._accessibility.cells(stack, self._screen.box(), only))

    def find_text(self, text: str) -> list[tuple[Box, Box]]:
        return self._query(lambda stack: self._accessibility.find_text(text, stack))

    def text_at(self, point: Point) -> str | None:
        return self._query(lambda stack: self._accessibility.text_at(point, stack))

    def rows_alike(self, point: Point, text: str) -> frozenset[int]:
        return self._query(lambda stack: self._accessibility.rows_alike(point, text, stack))

    def focused(self) -> Element | None:
        return self._query(lambda stack: self._accessibility.focused(self._windows.active(), stack))

    def window_at(self, point: Point) -> Window | None:
        surface = self._do(lambda: surface_at(self._windows.stack(), point))
        return surface.window if surface else None

    def crashes(self) -> list[Crash]:
        def take() -> list[Crash]:
            self._note_crashes(self._windows.stack())
            found, self._unreported = self._unreported, []
            return found

        return self._do(take)

    def reopen(self, crash: Crash) -> bool:
        interrupted = threading.Event()
        try:
            return self._do(lambda: self._applications.reopen(crash, interrupted))
        finally:
            interrupted.set()

    def windows(self) -> list[Window]:
        return [surface.window for surface in self._do(self._windows.stack)]

    def application(self, name: str) -> Installed:
        return self._applications.find(name)

    def activate(self, window: Window) -> None:
        if (active := self._do(self._windows.active)) is None or active.id != window.id:
            self._do(lambda: self._windows.activate(window.id))
            self.settle()

    def watch(self, chords: Mapping[tuple[str, ...], Callable[[], None]], touched: Callable[[], None]) -> Watch:
        return X11Watch(self._name, self._injector.visited, chords, touched)

    def close(self) -> None:
        self._resources.close()

    def _do(self, work: Callable[[], T]) -> T:
        with reporting_loss(self._name):
            return self._worker.submit(work).result()

    def _query(self, ask: Callable[[list[Surface]], T]) -> T:
        """Asks programs about their elements, and notices one that dies of it."""

        def watched() -> T:
            stack, bus = self._windows.stack(), self._accessibility.bus
            self._note_crashes(stack)
            answer = ask(stack)
            if bus and bus.has_lost_answers():
                self._note_crashes(self._windows.stack())
            return answer

        return self._do(watched)

    def _note_crashes(self, stack: list[Surface]) -> None:
        for crash in self._crashes.new(stack):
            self._unreported.append(crash)
            if crash.saving:
                self._applications.expect_restart(crash.pid)
            if self._accessibility.bus and not crash.killed:
                self._accessibility.bus.note_crash(crash.pid)

    def _hide_tooltip(self) -> None:
        if self._resting and (changes := self._windows.refresh()) != self._searched:
            self._searched = changes
            if tooltips.hide_near(self._display, self._resting):
                self._screen.settle(*_AFTER_TOOLTIP, self._windows.catch_up)

    def _nudge(self, point: Point) -> None:
        pointer = self._root.query_pointer()
        back = Point(pointer.root_x, pointer.root_y)
        # The first move only enters the window; the second is the motion that it hears.
        path = point, Point(point.x + 1, point.y), back
        self._injector.send(Fake(X.MotionNotify, 0, HOVER_MS // 2, stop) for stop in path)
        self._screen.settle(SETTLE_SECONDS, QUIET_SECONDS, self._windows.catch_up)

    def _perform(self, action: Action, interrupted: threading.Event) -> None:
        match action:
            case Type(text):
                # Java keeps 16 bits of a key's character, and its accessibility bridge dies of half a surrogate pair.
                if (highest := max(text, default="")) > "\uffff" and self._windows.is_java_focused():
                    raise DesktopError(
                        f"A Java program cannot be sent {highest} as a key, so nothing was typed.",
                        "Leave that character out, or copy and paste it.",
                    )
                self._keyboard.type(text[:1], interrupted)
                if text[1:]:
                    self._screen.settle(*_AFTER_FIRST_KEY, self._windows.catch_up)
                    self._keyboard.type(text[1:], interrupted)
            case Keys(keys, times, seconds):
                self._keyboard.press(keys, times, seconds)
                self._screen.settle(*_AFTER_A_SHORTCUT, self._windows.catch_up)
            case Launch(name):
                self._applications.launch(name, interrupted)
            case Wait():
                interrupted.wait(WAIT_SECONDS)
            case Click() | Drag() | Scroll():
                if points := points_of(action):
                    self._resting = None if action == Scroll(0, 0, points[0]) else points[-1]
                    self._injector.send([Fake(X.MotionNotify, point=points[0])])
                    if interrupted.wait(HOVER_MS / 1000):
                        return
                # Sent there again, in case a hand has moved it meanwhile.
                gesture = [
                    *(Fake(X.MotionNotify, point=point) for point in points[:1]),
                    *pointer_gesture(action, points),
                ]
                if action.modifiers:
                    self._keyboard.hold_during(action.modifiers, gesture)
                else:
                    self._injector.send(gesture)
                # The window manager sees a click first, and freezes the pointer meanwhile. Keys would overtake it.
                wait_for(lambda: interrupted.is_set() or self._buttons_are_up(), _HELD_CLICK_SECONDS, interval=0.005)

    def _buttons_are_up(self) -> bool:
        return not self._root.query_pointer().mask & _ANY_BUTTON


def _falls_idle(pid: int, seconds: float) -> bool:
    """Several looks in a row, since a program at work also sleeps whenever it asks the display something."""
    deadline, looks = time.monotonic() + seconds, 0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        while (looks := 0 if process.status() == psutil.STATUS_RUNNING else looks + 1) < _IDLE_LOOKS:
            if time.monotonic() > deadline:
                return False
            time.sleep(_IDLE_INTERVAL)
    return True
