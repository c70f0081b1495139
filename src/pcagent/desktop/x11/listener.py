"""An X11 display as a `Listener`."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing

import psutil

from pcagent.core.events import Input, Move
from pcagent.desktop.history import Inbox
from pcagent.desktop.protocols import Capture, Notice
from pcagent.desktop.x11.connection import display_name, reporting_loss
from pcagent.desktop.x11.fields import Fields
from pcagent.desktop.x11.launching import Launches
from pcagent.desktop.x11.sign import Sign
from pcagent.desktop.x11.tap import Tap
from pcagent.desktop.x11.watcher import Watcher
from pcagent.desktop.x11.windows import Windows


class X11Listener:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._name = name = display_name(environ)
        self._heard = Inbox()
        with closing(Windows(name)) as windows:
            self.terminal = _terminal(windows, environ)
            self._input_method = windows.has_input_method_server()
        with ExitStack() as stack:
            self._sign = stack.enter_context(closing(Sign(name)))
            stack.enter_context(closing(Fields(environ, self._heard.put)))
            self._watcher = stack.enter_context(closing(Watcher(name, self._heard.put)))
            stack.enter_context(closing(Launches(name, self._heard.put)))
            stack.enter_context(closing(Tap(name, self._hear_input)))
            self._resources = stack.pop_all()

    @property
    def windows_known_until(self) -> float:
        return self._heard.windows_known_until

    def has_input_method(self) -> bool:
        return self._input_method

    def next(self, timeout: float) -> Input | Notice | None:
        return self._heard.next(timeout)

    def capture_before(self, time: float) -> Capture | None:
        return self._watcher.history.before(time)

    def reserve(self, chords: Iterable[Sequence[str]]) -> None:
        with reporting_loss(self._name):
            self._sign.reserve(chords)

    def show_sign(self, text: str, colour: str) -> None:
        with reporting_loss(self._name):
            self._sign.show(text, colour)

    def close(self) -> None:
        self._resources.close()

    def _hear_input(self, heard: Input | Exception) -> None:
        self._heard.put(heard)
        if not isinstance(heard, Move | Exception):
            self._watcher.wake(heard.time)


def _terminal(windows: Windows, environ: Mapping[str, str]) -> int | None:
    """The active window, if its program started us. Under tmux only WINDOWID can tell."""
    active = windows.active()
    ancestors = {process.pid for process in psutil.Process().parents()}
    return active.id if active and (active.pid in ancestors or environ.get("WINDOWID") == str(active.id)) else None
