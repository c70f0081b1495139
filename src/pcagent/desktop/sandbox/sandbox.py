"""Starts a private desktop, and opens things on it."""

import json
import os
import signal
import site
import subprocess
import sys
import tempfile
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TypeVar

import psutil

from pcagent.core.errors import DesktopError
from pcagent.core.geometry import Size
from pcagent.core.waiting import wait_for
from pcagent.desktop.sandbox import access, dock, home, profiles, reaper, streaming
from pcagent.desktop.x11 import SANDBOX_VARIABLE, packages, starting
from pcagent.desktop.x11.connection import reporting_loss
from pcagent.desktop.x11.desktop import X11Desktop
from pcagent.desktop.x11.opening import add_to_dock, remember, resolve
from pcagent.desktop.x11.toolkits import ACCESSIBLE_ENVIRONMENT
from pcagent.desktop.x11.windows import Windows

T = TypeVar("T")

START_SECONDS = 20
SAVE_SECONDS = 10

_X_FLAGS = ("-nolisten", "tcp", "-noreset", "-dpi", "96", "-s", "0")
_VIEW_FLAGS = ("-title", "pcagent sandbox", "-no-host-grab")
# These would lead programs back to the user's own screen, bus, input method or settings.
_OUTSIDE = (
    *("XDG_", "WAYLAND_", "DBUS_", "AT_SPI_", "GTK_", "GDK_", "QT_", "LC_", "SAL_", "CHROME_"),
    *("NO_AT_BRIDGE", "XMODIFIERS", "SESSION_MANAGER", "DESKTOP_SESSION", "LANGUAGE", "WINDOWID"),
)


class Sandbox:
    """`environ` is the environment that puts a program on this desktop; `files` is its documents folder.

    With `streams`, it is served over VNC, on a socket in that folder that has its display's number for a name.
    """

    def __init__(
        self,
        size: Size,
        files: Path,
        profile: Path | None = None,
        view: bool = False,
        withheld: Container[str] = (),
        streams: Path | None = None,
    ) -> None:
        server = (packages.XVNC if streams else packages.XEPHYR if view else packages.XVFB).require()
        bus_daemon, window_manager = packages.DBUS.require(), packages.OPENBOX.require()
        if view and not os.environ.get("DISPLAY"):
            raise DesktopError("There is no display to show the sandbox on.", "Leave out --view, or set DISPLAY.")
        self.files = files.resolve()
        with ExitStack() as stack:
            if profile:
                stack.enter_context(home.kept(profile))
            self._scratch = Path(tempfile.mkdtemp(prefix="pcagent-"))
            self._reaper = subprocess.Popen(
                [sys.executable, "-P", "-m", reaper.__name__, str(self._scratch)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
                text=True,
            )
            stack.callback(self._reaper.communicate)
            (self._scratch / "log").touch()
            home_folder = profile.resolve() if profile else self._scratch / "home"
            home.seed(home_folder, self.files)
            self.environ = _environment(self._scratch, home_folder, withheld)
            self._start_display([server, *self._screen_flags(size, view, streams)], view)
            self._windows = stack.enter_context(closing(Windows(self.environ["DISPLAY"])))
            self._start_bus(bus_daemon)
            self.start([window_manager, "--sm-disable"])
            self._await("the window manager", self._windows.is_managed)
            self.start([sys.executable, "-P", "-m", dock.__name__])
            self._await("the dock", self._windows.managed)
            with closing(X11Desktop(self.environ)) as desktop:
                self._await("the accessibility bus (package at-spi2-core)", desktop.elements)
            if streams:
                stack.enter_context(streaming.published(self._scratch, streams, self.environ["DISPLAY"]))
            if profile:
                stack.callback(self._let_programs_save)
            self._resources = stack.pop_all()

    def start(self, command: Sequence[str], environ: Mapping[str, str] | None = None) -> int:
        """Starts a program that ends with the sandbox, and gives its process id."""
        assert self._reaper.stdin
        assert self._reaper.stdout
        request = {"command": command, "environ": dict(environ or self.environ), "folder": str(self.files)}
        with suppress(BrokenPipeError):
            print(json.dumps(request), file=self._reaper.stdin, flush=True)
        if (answer := self._reaper.stdout.readline().strip()).isdigit():
            return int(answer)
        why = f": {answer}" if answer else ""
        raise DesktopError(f"The sandbox could not start {command[0]}{why}.", "`pcagent doctor` says more.")

    def open(self, what: str) -> None:
        """Returns once it is on the screen."""
        opening, logged = resolve(what), len(self._log())
        window = starting.start(
            opening.now,
            self._windows,
            lambda command, more: self.start(command, {**self.environ, **more}),
            lambda: self._log()[logged:],
        )
        if window:
            add_to_dock(self.environ, opening.again.showing(window))
            remember(self.environ, window, opening.now)
        with closing(X11Desktop(self.environ)) as desktop:
            desktop.settle()

    def close(self) -> None:
        self._resources.close()

    def _screen_flags(self, size: Size, view: bool, streams: Path | None) -> list[str]:
        if streams:
            return streaming.flags(size, self._scratch)
        return ["-screen", f"{size}x24", *_VIEW_FLAGS] if view else ["-screen", "0", f"{size}x24"]

    def _start_display(self, server: Sequence[str], view: bool) -> None:
        """The server picks a free display number, and lets in only this user."""
        authority = Path(self.environ["XAUTHORITY"])
        access.write_cookie(authority)
        # The number is written to descriptor 1, which is the log, once the server listens.
        self.start([*server, "-displayfd", "1", "-auth", str(authority), *_X_FLAGS], os.environ)
        number = self._await("the X server", lambda: next(filter(str.isdigit, self._log().split("\n")[:-1]), None))
        self.environ["DISPLAY"] = f":{number}"
        subprocess.run([sys.executable, "-P", "-m", access.__name__], env=self.environ, check=True)
        if view:  # Xephyr passes on keycodes, so it needs the layout of the keyboard that they come from.
            copy = [packages.XKBCOMP.require(), os.environ["DISPLAY"], self.environ["DISPLAY"]]
            subprocess.run(copy, capture_output=True, check=False)

    def _let_programs_save(self) -> None:
        """Chromium writes its cookies on the way out, which it can do only while its display and helpers are there."""
        programs = []
        with suppress(DesktopError), reporting_loss(self.environ["DISPLAY"]):
            for pid in self._windows.programs():
                with suppress(psutil.Error):
                    programs.append(psutil.Process(pid))
                    programs[-1].send_signal(signal.SIGHUP)  # After SIGTERM it leaves too fast to write.
        wait_for(lambda: not any(starting.is_alive(program.pid) for program in programs), SAVE_SECONDS)

    def _start_bus(self, daemon: str) -> None:
        socket = self._scratch / "bus"
        self.environ["DBUS_SESSION_BUS_ADDRESS"] = address = f"unix:path={socket}"
        self.start([daemon, "--session", "--nofork", f"--address={address}"])
        self._await("D-Bus", socket.exists)

    def _await(self, what: str, condition: Callable[[], T | None]) -> T:
        if result := wait_for(condition, START_SECONDS, interval=0.02):
            return result
        last_words = " | ".join(self._log().strip().splitlines()[-3:])
        raise DesktopError(
            f"The sandbox waited {START_SECONDS} s for {what}. Its log ends: {last_words}",
            "`pcagent doctor` says more.",
        )

    def _log(self) -> str:
        return (self._scratch / "log").read_text(encoding="utf-8", errors="replace")


def _environment(scratch: Path, home_folder: Path, withheld: Container[str]) -> dict[str, str]:
    (scratch / "run").mkdir(mode=0o700)
    kept = (name for name in os.environ if not name.startswith(_OUTSIDE) and name not in withheld)
    return {name: os.environ[name] for name in kept} | {
        SANDBOX_VARIABLE: str(scratch),
        "HOME": str(home_folder),
        "_JAVA_OPTIONS": f'{os.environ.get("_JAVA_OPTIONS", "")} "-Duser.home={home_folder}"',  # Java ignores HOME.
        "PYTHONUSERBASE": site.getuserbase(),  # Packages installed with --user outlive the change of HOME.
        "XAUTHORITY": str(scratch / "Xauthority"),
        "XDG_RUNTIME_DIR": str(scratch / "run"),
        "XDG_SESSION_TYPE": "x11",
        "LANG": "C.UTF-8",
        **ACCESSIBLE_ENVIRONMENT,
        **profiles.ENVIRONMENT,
        "GSETTINGS_BACKEND": "memory",
        "GIO_USE_VFS": "local",
    }
