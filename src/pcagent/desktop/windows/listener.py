"""The Windows desktop as a `Listener`."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing

from pcagent.core.events import Input, Withheld
from pcagent.core.screen import Window
from pcagent.desktop.history import Inbox
from pcagent.desktop.protocols import Capture, Notice, WindowsNotice
from pcagent.desktop.signs import AT_WORK
from pcagent.desktop.windows import access, layouts, stack
from pcagent.desktop.windows.accessibility import Accessibility
from pcagent.desktop.windows.fields import Fields
from pcagent.desktop.windows.launching import Launches
from pcagent.desktop.windows.monitors import use_physical_pixels
from pcagent.desktop.windows.sign import Sign
from pcagent.desktop.windows.tap import Tap
from pcagent.desktop.windows.watcher import Watcher


class WindowsListener:
    """Hooks hear nothing while an administrator's window is in front. The sign says so, and the episode has a mark."""

    def __init__(self) -> None:
        access.require_screen()
        use_physical_pixels()
        self.terminal, self._heard = stack.terminal(), Inbox()
        self._unheard: Window | None = None
        with ExitStack() as resources:
            self._sign = resources.enter_context(closing(Sign()))
            accessibility = resources.enter_context(closing(Accessibility()))
            fields = Fields(accessibility, stack.focused_password_box, self._heard.put)
            self._fields = resources.enter_context(closing(fields))
            self._watcher = resources.enter_context(closing(Watcher(self._hear_windows)))
            resources.enter_context(closing(Launches(self._hear_input)))
            self._tap = resources.enter_context(closing(Tap(self._hear_input)))
            self._resources = resources.pop_all()

    @property
    def windows_known_until(self) -> float:
        return self._heard.windows_known_until

    def has_input_method(self) -> bool:
        return layouts.has_input_method()

    def next(self, timeout: float) -> Input | Notice | None:
        return self._heard.next(timeout)

    def capture_before(self, time: float) -> Capture | None:
        return self._watcher.history.before(time)

    def reserve(self, chords: Iterable[Sequence[str]]) -> None:
        self._tap.reserve(chords)

    def show_sign(self, text: str, colour: str) -> None:
        if unheard := self._unheard:
            text, colour = f"Not recording input: {unheard.application} runs as administrator", AT_WORK
        self._sign.show(text, colour)

    def close(self) -> None:
        self._resources.close()

    def _hear_input(self, heard: Input | Exception) -> None:
        self._heard.put(heard)
        if not isinstance(heard, Exception):
            self._fields.hear(heard)
            self._watcher.wake()

    def _hear_windows(self, heard: WindowsNotice | float | Exception) -> None:
        if isinstance(heard, WindowsNotice):
            unheard = heard.active if heard.active and access.is_elevated(heard.active) else None
            if unheard and not self._unheard:
                self._heard.put(Withheld(heard.time, "excluded"))
            self._unheard = unheard
        self._heard.put(heard)
