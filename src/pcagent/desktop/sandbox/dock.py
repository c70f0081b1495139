"""The bar at the foot of the sandbox: one button an application, which starts it or brings it to the front.

It is a GTK window, because the buttons of the usual light panels have no accessible names to be found by.
"""

import ctypes
import json
import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_char_p, c_int, c_void_p
from functools import partial
from typing import Any

from pcagent.core.errors import NoWindow
from pcagent.desktop.sandbox.home import DOCK_HEIGHT
from pcagent.desktop.x11 import starting
from pcagent.desktop.x11.applications import APPLICATIONS
from pcagent.desktop.x11.connection import connect
from pcagent.desktop.x11.opening import dock_pipe
from pcagent.desktop.x11.starting import Launcher
from pcagent.desktop.x11.windows import Windows

_TYPE_HINT_DOCK, _READABLE, _ELLIPSIZE_END = 6, 1, 3


def gtk(function: str, *arguments: Any) -> c_void_p:
    types = (c_int if type(a) is int else c_char_p if type(a) is bytes else c_void_p for a in arguments)
    return c_void_p(ctypes.CFUNCTYPE(c_void_p, *types)((function, ctypes.CDLL("libgtk-3.so.0")))(*arguments))


class Dock:
    def __init__(self) -> None:
        self._windows, screen = Windows(os.environ["DISPLAY"]), connect(os.environ["DISPLAY"]).screen()
        self._launchers: list[Launcher] = []
        self._handlers: list[object] = []  # GTK holds only their addresses.
        bar, row = gtk("gtk_window_new", 0), gtk("gtk_box_new", 0, 4)
        self._buttons, self._status = gtk("gtk_box_new", 0, 4), gtk("gtk_label_new", b"")
        gtk("gtk_window_set_title", bar, b"Dock")
        gtk("gtk_window_set_type_hint", bar, _TYPE_HINT_DOCK)
        gtk("gtk_window_set_accept_focus", bar, 0)
        gtk("gtk_window_set_default_size", bar, screen.width_in_pixels, DOCK_HEIGHT)
        gtk("gtk_window_move", bar, 0, screen.height_in_pixels - DOCK_HEIGHT)
        gtk("gtk_container_add", bar, row)
        gtk("gtk_container_add", row, self._buttons)
        gtk("gtk_container_add", row, self._status)
        for application in APPLICATIONS.values():
            if application.program.path():
                self._add(application.launcher())
        os.mkfifo(dock_pipe(os.environ), 0o600)
        self._requests = os.fdopen(os.open(dock_pipe(os.environ), os.O_RDWR | os.O_NONBLOCK), "rb")
        gtk("g_unix_fd_add", self._requests.fileno(), _READABLE, self._handler(self._take_requests), None)
        gtk("gtk_widget_show_all", bar)

    def _take_requests(self) -> None:
        for line in (self._requests.read() or b"").splitlines():
            launcher = Launcher(**json.loads(line))
            owned = any(known.owns(name) for known in self._launchers for name in launcher.window_classes)
            if not owned and all(known.label != launcher.label for known in self._launchers):
                self._add(launcher)

    def _add(self, launcher: Launcher) -> None:
        self._launchers.append(launcher)
        button = gtk("gtk_button_new_with_label", launcher.label.encode(errors="replace"))
        gtk("gtk_label_set_ellipsize", gtk("gtk_bin_get_child", button), _ELLIPSIZE_END)  # A full dock must still fit.
        gtk(
            "g_signal_connect_data",
            button,
            b"clicked",
            self._handler(partial(self._raise_or_start, launcher)),
            None,
            None,
            0,
        )
        gtk("gtk_container_add", self._buttons, button)
        gtk("gtk_widget_show_all", button)

    def _raise_or_start(self, launcher: Launcher) -> None:
        def spawn(command: Sequence[str], more: Mapping[str, str]) -> int:
            return subprocess.Popen(command, env={**os.environ, **more}).pid

        def count() -> bool:
            """Tells a person, and an agent that waits for a still screen, that the click was taken."""
            self._say(f"Starting {launcher.label}… {time.monotonic() - began:.1f} s")
            gtk("gtk_main_iteration_do", 0)
            return False

        if id := next((id for id, name in self._windows.managed() if launcher.owns(name)), None):
            self._windows.activate(id)
            return
        began = time.monotonic()
        try:
            starting.start(launcher, self._windows, spawn, str, count)
            self._say("")
        except NoWindow as error:
            self._say(error.problem)

    def _say(self, text: str) -> None:
        gtk("gtk_label_set_text", self._status, text.encode(errors="replace"))

    def _handler(self, work: Callable[[], None]) -> object:
        def call() -> bool:
            work()
            return True  # Or GLib would stop watching the pipe.

        self._handlers.append(ctypes.CFUNCTYPE(c_int)(call))
        return self._handlers[-1]


if __name__ == "__main__":
    gtk("g_set_prgname", b"pcagent-dock")
    gtk("gtk_init", None, None)
    dock = Dock()
    gtk("gtk_main")
