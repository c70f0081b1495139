"""Starts a private desktop, and opens things on it."""

import json
import os
import site
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TypeVar

from pcagent.core.errors import DesktopError
from pcagent.core.geometry import Size
from pcagent.core.waiting import wait_for
from pcagent.desktop.sandbox import access, applications, dock, home, keeper
from pcagent.desktop.x11.desktop import X11Desktop
from pcagent.desktop.x11.windows import Windows

T = TypeVar("T")

START_SECONDS = 20
# LibreOffice's very first start on a slow disk, beside other work.
OPEN_SECONDS = 90

_X_FLAGS = ("-nolisten", "tcp", "-noreset", "-dpi", "96", "-s", "0")
# These would lead programs back to the user's own screen, bus, input method or settings.
_OUTSIDE = (
    *("XDG_", "WAYLAND_", "DBUS_", "AT_SPI_", "GTK_", "GDK_", "QT_", "LC_", "SAL_", "CHROME_"),
    *("NO_AT_BRIDGE", "XMODIFIERS", "SESSION_MANAGER", "DESKTOP_SESSION", "LANGUAGE"),
)


class Sandbox:
    """`environ` is the environment that puts a program on this desktop; `files` is its documents folder."""

    def __init__(self, size: Size, files: Path) -> None:
        programs = applications.XVFB.require(), applications.DBUS.require(), applications.OPENBOX.require()
        self.files = files.resolve()
        with ExitStack() as stack:
            self._scratch = Path(tempfile.mkdtemp(prefix="pcagent-"))
            self._keeper = subprocess.Popen(
                [sys.executable, "-P", "-m", keeper.__name__, str(self._scratch)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
                text=True,
            )
            stack.callback(self._keeper.communicate)
            (self._scratch / "log").touch()
            home.seed(self._scratch / "home", self.files)
            self.environ = _environment(self._scratch, self._scratch / "home")
            self._start_display(programs[0], size)
            self._windows = stack.enter_context(closing(Windows(self.environ["DISPLAY"])))
            self._start_bus(programs[1])
            self.start([programs[2], "--sm-disable"])
            self._await("the window manager", self._windows.is_managed)
            self.start([sys.executable, "-P", "-m", dock.__name__])
            self._await("the dock", self._windows.managed)
            with closing(X11Desktop(self.environ)) as desktop:
                self._await("the accessibility bus (package at-spi2-core)", desktop.elements)
            self._resources = stack.pop_all()

    def start(self, command: list[str]) -> int:
        """Starts a program that ends with the sandbox, and gives its process id."""
        assert self._keeper.stdin
        assert self._keeper.stdout
        request = {"command": command, "environ": self.environ, "folder": str(self.files)}
        with suppress(BrokenPipeError):
            print(json.dumps(request), file=self._keeper.stdin, flush=True)
        if pid := self._keeper.stdout.readline():
            return int(pid)
        raise DesktopError(f"The sandbox could not start {command[0]}.", "`pcagent doctor` says more.")

    def open(self, what: str) -> None:
        """Returns once it is on the screen."""
        application, document = applications.resolve(what)
        before = {(surface.id, surface.window.title) for surface in self._windows.stack()}

        def shown() -> bool:
            active = self._windows.active()
            return (
                active is not None
                and (active.id, active.window.title) not in before
                and (application.window_class in active.window.application.lower() or active.window.dialog)
            )

        self.start(application.command(document))
        self._await(f"{application.label}'s window", shown, OPEN_SECONDS)
        with closing(X11Desktop(self.environ)) as desktop:
            desktop.settle()

    def close(self) -> None:
        self._resources.close()

    def _start_display(self, server: str, size: Size) -> None:
        """The server picks a free display number, and lets in only this user."""
        authority = Path(self.environ["XAUTHORITY"])
        access.write_cookie(authority)
        # The number is written to this descriptor, which is the log, once the server listens.
        self.start([server, "-displayfd", "1", "-screen", "0", f"{size}x24", "-auth", str(authority), *_X_FLAGS])
        number = self._await("the X server", lambda: next(filter(str.isdigit, self._log().split("\n")[:-1]), None))
        self.environ["DISPLAY"] = f":{number}"
        subprocess.run([sys.executable, "-P", "-m", access.__name__], env=self.environ, check=True)

    def _start_bus(self, daemon: str) -> None:
        socket = self._scratch / "bus"
        self.environ["DBUS_SESSION_BUS_ADDRESS"] = address = f"unix:path={socket}"
        self.start([daemon, "--session", "--nofork", f"--address={address}"])
        self._await("D-Bus", socket.exists)

    def _await(self, what: str, condition: Callable[[], T | None], seconds: float = START_SECONDS) -> T:
        if result := wait_for(condition, seconds, interval=0.02):
            return result
        last_words = " | ".join(self._log().strip().splitlines()[-3:])
        raise DesktopError(
            f"The sandbox waited {seconds:g} s for {what}. Its log ends: {last_words}", "`pcagent doctor` says more."
        )

    def _log(self) -> str:
        return (self._scratch / "log").read_text(encoding="utf-8", errors="replace")


def _environment(scratch: Path, home_folder: Path) -> dict[str, str]:
    (scratch / "run").mkdir(mode=0o700)
    return {name: value for name, value in os.environ.items() if not name.startswith(_OUTSIDE)} | {
        keeper.MARK: str(scratch),
        "HOME": str(home_folder),
        "PYTHONUSERBASE": site.getuserbase(),  # Packages installed with --user outlive the change of HOME.
        "XAUTHORITY": str(scratch / "Xauthority"),
        "XDG_RUNTIME_DIR": str(scratch / "run"),
        "XDG_SESSION_TYPE": "x11",
        "LANG": "C.UTF-8",
        "ACCESSIBILITY_ENABLED": "1",
        "SAL_USE_VCLPLUGIN": "gtk3",
        "GSETTINGS_BACKEND": "memory",
        "GIO_USE_VFS": "local",
    }
