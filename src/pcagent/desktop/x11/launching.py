"""Starts an installed application by name, and tells any recorder on that display that it did."""

import os
import select
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
from Xlib import X, Xatom

from pcagent.core.errors import ActionError
from pcagent.core.events import Launched
from pcagent.core.screen import Crash, Window
from pcagent.core.waiting import wait_for
from pcagent.desktop.protocols import Installed
from pcagent.desktop.x11 import SANDBOX_VARIABLE, entries, opening, starting
from pcagent.desktop.x11.applications import APPLICATIONS
from pcagent.desktop.x11.connection import Display, connect, disconnect, reporting_loss
from pcagent.desktop.x11.starting import Launcher
from pcagent.desktop.x11.toolkits import ACCESSIBLE_ENVIRONMENT
from pcagent.desktop.x11.windows import Windows

MAX_LISTED = 60
RESTART_SECONDS = 30
_RESTARTER = "oosplash"
# A root property: the time of the latest launch, and the application's name.
_ANNOUNCEMENT = "_PCAGENT_LAUNCHED"


class Applications:
    """Those of the desktop that `environ` leads to."""

    def __init__(self, environ: Mapping[str, str], display: Display, windows: Windows) -> None:
        self._environ, self._display, self._windows = environ, display, windows
        self._in_sandbox = SANDBOX_VARIABLE in environ
        self._children: list[subprocess.Popen[bytes]] = []
        self._restarters: dict[int, int] = {}  # By the process id of the program that each will start again.

    def find(self, name: str) -> Installed:
        return self._find(name)[0]

    def launch(self, name: str, interrupted: threading.Event) -> None:
        _, launcher = self._find(name)
        announcement = f"{time.monotonic()} {name}".encode()
        self._display.screen().root.change_property(
            self._display.get_atom(_ANNOUNCEMENT), Xatom.STRING, 8, announcement
        )
        self._display.sync()
        window = self._start(launcher, interrupted)
        if window and self._in_sandbox:
            opening.add_to_dock(self._environ, launcher.showing(window))

    def expect_restart(self, pid: int) -> None:
        """LibreOffice's parent process starts it again once it has saved its documents."""
        with suppress(psutil.Error):
            if (parent := psutil.Process(pid).parent()) and parent.name() == _RESTARTER:
                self._restarters[pid] = parent.pid

    def reopen(self, crash: Crash, interrupted: threading.Event) -> bool:
        """As the sandbox opened it, or else as `launch` would. The person's own command line is never run again."""
        opened = opening.recall(self._environ, crash.pid) if self._in_sandbox else []
        if (window := self._await_restart(crash.pid, interrupted)) is None:
            # On the person's screen, they may have ended it themselves.
            if not self._in_sandbox and (crash.killed or not crash.certain):
                return False
            for launcher in opened or self._owners(crash.application)[:1]:
                window = self._start(launcher, interrupted)
                if window is None or window.dialog:  # An offer of recovery, which is for all of its documents.
                    break
        if window:
            for launcher in opened:
                opening.remember(self._environ, window, launcher)
        return window is not None

    def _await_restart(self, pid: int, interrupted: threading.Event) -> Window | None:
        if (parent := self._restarters.pop(pid, None)) is None:
            return None

        def shown() -> Window | None:
            surface = self._windows.active()
            window = surface.window if surface and not surface.splash else None
            with suppress(psutil.Error):
                if window and window.pid and window.pid != pid and psutil.Process(window.pid).ppid() == parent:
                    return window
            return None

        wait_for(lambda: interrupted.is_set() or shown() or not starting.is_alive(parent), RESTART_SECONDS)
        return shown()

    def _owners(self, window_class: str) -> list[Launcher]:
        """Of the installed applications."""
        known = [
            name for name, each in APPLICATIONS.items() if each.program.path() and each.launcher().owns(window_class)
        ]
        listed = [e.name for e in entries.installed() if e.listed and opening.launcher_of(e).owns(window_class)]
        return [self._find(name)[1] for name in known or listed]

    def _start(self, launcher: Launcher, interrupted: threading.Event) -> Window | None:
        with tempfile.TemporaryFile("a+b") as log:

            def spawn(command: Sequence[str], more: Mapping[str, str]) -> int:
                home = Path(self._environ.get("HOME", "/"))
                child = subprocess.Popen(
                    command,
                    env={**ACCESSIBLE_ENVIRONMENT, **self._environ, **more},
                    cwd=next(filter(Path.is_dir, [home / "Documents" if self._in_sandbox else home]), None),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,  # The Ctrl+C that stops a run must not end the application.
                )
                self._children = [*(other for other in self._children if other.poll() is None), child]
                return child.pid

            def output() -> str:
                log.seek(0)
                return log.read().decode(errors="replace")

            return starting.start(launcher, self._windows, spawn, output, interrupted.is_set, self._in_sandbox)

    def _find(self, name: str) -> tuple[Installed, Launcher]:
        known = APPLICATIONS.get(name.strip().lower())
        if known and known.program.path():
            launcher = (known if self._in_sandbox else replace(known, arguments=())).launcher()
            return Installed(launcher.label, tuple(launcher.window_classes)), launcher
        installed = entries.installed()
        if entry := opening.named(name, installed):
            launcher = opening.launcher_of(entry)
            found = Installed(entry.name, tuple(launcher.window_classes), "TerminalEmulator" in entry.categories)
            return found, opening.for_a_sandbox(launcher) if self._in_sandbox else launcher
        names = list(dict.fromkeys([*opening.similar(name, installed), *(e.name for e in installed if e.listed)]))
        raise ActionError(
            f'No installed application is called "{name}".',
            f"Give one name, with no arguments or path. Among them are: {', '.join(names[:MAX_LISTED]) or 'none'}.",
        )


class Launches:
    """Hears those announcements. A launch sends no key or click for a recorder to hear."""

    def __init__(self, name: str, deliver: Callable[[Launched | Exception], None]) -> None:
        self._name, self._deliver, self._display = name, deliver, connect(name)
        self._atom, self._root = self._display.get_atom(_ANNOUNCEMENT), self._display.screen().root
        self._root.change_attributes(event_mask=X.PropertyChangeMask)
        self._display.sync()
        self._wake, self._waker = os.pipe()
        self._thread = threading.Thread(target=self._listen, name="launches", daemon=True)
        self._thread.start()

    def close(self) -> None:
        os.close(self._waker)
        self._thread.join()
        os.close(self._wake)
        disconnect(self._display)

    def _listen(self) -> None:
        try:
            with reporting_loss(self._name):
                while self._wake not in select.select([self._wake, self._display], [], [])[0]:
                    while self._display.pending_events():
                        event = self._display.next_event()
                        if event.type == X.PropertyNotify and event.atom == self._atom:
                            self._read()
        except Exception as error:
            self._deliver(error)

    def _read(self) -> None:
        if found := self._root.get_full_property(self._atom, Xatom.STRING):
            moment, _, name = bytes(found.value).decode(errors="replace").partition(" ")
            self._deliver(Launched(min(float(moment), time.monotonic()), name))
