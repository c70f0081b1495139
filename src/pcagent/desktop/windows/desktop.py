"""The Windows desktop as a `Desktop`."""

import time
from collections import deque
from collections.abc import Callable, Mapping

from pcagent.core.actions import Action, Click, Drag, Keys, Launch, Scroll, Type, Wait, points_of, targets_of
from pcagent.core.errors import ActionError, DesktopError
from pcagent.core.geometry import Box, Point, Size
from pcagent.core.roles import Role
from pcagent.core.screen import Crash, Element, Observation, Window
from pcagent.core.waiting import wait_for
from pcagent.desktop.pointing import DRAG_MOVES
from pcagent.desktop.protocols import QUIET_SECONDS, SETTLE_SECONDS, WAIT_SECONDS, Installed, Watch
from pcagent.desktop.windows import access, injector, layouts, monitors, readback, stack
from pcagent.desktop.windows.accessibility import Accessibility, WindowStack
from pcagent.desktop.windows.crashes import Crashes
from pcagent.desktop.windows.gestures import Event, pointer_gesture
from pcagent.desktop.windows.launching import Applications
from pcagent.desktop.windows.screen import Screen
from pcagent.desktop.windows.watch import WindowsWatch
from pcagent.desktop.windows.win32 import user32

ACTIVATE_SECONDS = 5
# The first key may open an editor, as on a selected shape or cell, which then garbles keys that came with it.
_AFTER_FIRST_KEY = 0.5, 0.03
_SW_RESTORE = 9


class WindowsDesktop:
    def __init__(self, environ: Mapping[str, str]) -> None:
        access.require_screen()
        monitors.use_physical_pixels()
        self._screen, self.accessibility = Screen(), Accessibility()
        self._crashes, self.applications = Crashes(), Applications(environ)
        self._visited = deque[Point](maxlen=4 * DRAG_MOVES)
        self._watch: WindowsWatch | None = None

    def observe(self) -> Observation:
        access.require_screen()
        frame, box = self._screen.picture()
        return Observation(frame, time.monotonic(), stack.active(), Point(*box[:2]), monitors.main_scale())

    def size(self) -> Size:
        screen = monitors.virtual_screen()
        return Size(screen.width, screen.height)

    def perform(self, action: Action) -> None:
        if points_of(action) != targets_of(action):
            raise ValueError(f"{action} must be grounded before it is performed")
        if isinstance(action, Type | Keys | Click | Drag | Scroll):
            injector.await_free_keyboard()
            self._require_effect(action)
        match action:
            case Type(text):
                self._type(text)
            case Keys((key,), times) if not layouts.codes_for(key):
                self._type(("," if key == "comma" else key) * times)
            case Keys(keys, times, seconds):
                injector.press(keys, times, seconds)
            case Launch(name):
                access.require_screen()
                self.activate(self.applications.launch(name))
            case Wait():
                time.sleep(WAIT_SECONDS)
            case Click() | Drag() | Scroll():
                gesture = list(pointer_gesture(action))
                self._visited.extend(event for event in gesture if isinstance(event, Point))
                injector.play(gesture)

    def settle(self, seconds: float = SETTLE_SECONDS, quiet: float = QUIET_SECONDS) -> bool:
        return self._screen.settle(seconds, quiet, stack.catch_up)

    def element_at(self, point: Point) -> Element | None:
        return self.accessibility.element_at(point, self._stage())

    def elements(self, blocked: bool = False) -> list[Element]:
        return self.accessibility.elements(self._stage(), blocked)

    def cells(self, only: tuple[int, int] | None = None) -> list[Element]:
        """Those that a spreadsheet reports are among the `elements` here."""
        return []

    def find_text(self, text: str) -> list[tuple[Box, Box]]:
        return []

    def text_at(self, point: Point) -> str | None:
        return self.accessibility.text_at(point, self._stage())

    def rows_alike(self, point: Point, text: str) -> frozenset[int]:
        return frozenset()

    def focused(self) -> Element | None:
        reported = self.accessibility.focused(self._stage())
        if reported is None and (box := stack.focused_password_box()):
            return Element(Role.PASSWORD_TEXT, "", box, editable=True)
        return reported

    def window_at(self, point: Point) -> Window | None:
        return self._stage().window_at(point)

    def crashes(self) -> list[Crash]:
        return self._crashes.new(stack.stack())

    def reopen(self, crash: Crash) -> bool:
        return False

    def windows(self) -> list[Window]:
        return list(stack.stack())

    def application(self, name: str) -> Installed:
        return self.applications.find(name)

    def activate(self, window: Window) -> None:
        def is_in_front_or_closed() -> bool:
            return user32.GetForegroundWindow() == window.id or not user32.IsWindow(window.id)

        if is_in_front_or_closed():
            return
        if user32.IsIconic(window.id):
            user32.ShowWindowAsync(window.id, _SW_RESTORE)
        injector.claim_last_input()
        user32.SetForegroundWindow(window.id)
        if not wait_for(is_in_front_or_closed, ACTIVATE_SECONDS):
            raise DesktopError(
                f'Windows did not let pcagent bring "{window.title}" to the front.',
                "Keep off the keyboard, and answer questions with Ctrl+Alt+Y, which leaves windows where they are.",
            )
        self.settle()

    def watch(self, chords: Mapping[tuple[str, ...], Callable[[], None]], touched: Callable[[], None]) -> Watch:
        self._watch = WindowsWatch(self._visited, chords, touched)
        return self._watch

    def close(self) -> None:
        self.accessibility.close()
        self._screen.close()
        self._crashes.close()

    def _type(self, text: str) -> None:
        sent, began_in_launcher = 0, stack.launcher_has_keyboard()

        def send(stroke: list[Event]) -> None:
            nonlocal sent
            if sent == 1:
                self.settle(*_AFTER_FIRST_KEY)
            if not began_in_launcher and stack.launcher_has_keyboard():
                raise ActionError(
                    "In the middle of the text, the keyboard went to a place that runs commands.",
                    "Type there in an action of its own, which asks for consent.",
                )
            injector.strike(stroke)
            sent += 1

        readback.type_text(text, injector.stroke_now, send, lambda: self.accessibility.ask(readback.focused_field))

    def _stage(self) -> WindowStack:
        windows = stack.stack()
        blocked = frozenset(window.id for window in windows if stack.is_blocked(window))
        return WindowStack(monitors.virtual_screen(), windows, blocked)

    def _require_effect(self, action: Action) -> None:
        """Nothing is sent that Windows would drop, or that the stop hotkey could not end."""
        if self._watch and self._watch.failure:
            raise self._watch.failure
        access.require_screen()
        access.require_reach(stack.active())  # While it is in front, the mouse is refused everywhere.
        screen = monitors.virtual_screen()
        for point in points_of(action):
            if not monitors.is_on_a_monitor(Point(point.x + screen.left, point.y + screen.top)):
                raise ActionError(f"{point} is on no monitor.", "Choose a point where the picture shows something.")
            access.require_reach(self.window_at(point))
