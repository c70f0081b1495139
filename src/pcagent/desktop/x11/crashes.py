"""Tells a program that has crashed from one that was closed."""

import ctypes
import fcntl
import os
import re
import select
import signal
import struct
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pcagent.core.screen import Crash, Window
from pcagent.desktop.x11.windows import Surface, Windows

# A dying process closes its display before the kernel has its exit status.
DYING_SECONDS = 0.3
# For a program that has caught its fault to save its documents and end, once its dialog has gone.
SAVING_SECONDS = 20

# LibreOffice hides its documents and asks this. Its offer to recover them, at the next start, has the same title.
_LAST_DIALOG = re.compile(r"LibreOffice [\d.]+ Document Recovery")
_ASKED_TO_END = signal.SIGHUP, signal.SIGINT, signal.SIGTERM
# From linux/pidfd.h: PIDFD_GET_INFO, PIDFD_INFO_EXIT, and the mask and exit status in a pidfd_info.
_GET_INFO, _INFO_EXIT, _INFO = 0xC040FF0B, 1 << 3, struct.Struct("Q52xi")
_SYS_PIDFD_OPEN = 434


@dataclass
class _Program:
    name: str
    handle: int  # A pidfd, which outlives the process and cannot come to mean another.
    windows: set[int] = field(default_factory=set)
    has_worked: bool = False  # It has shown a window that is no dialog.
    saving: bool = False

    def show(self, windows: list[Window]) -> None:
        self.windows = {window.id for window in windows}
        if main := next((window for window in windows if not window.dialog), None):
            self.has_worked, self.name = True, main.application
        if self.has_worked and windows and all(_LAST_DIALOG.fullmatch(window.title) for window in windows):
            self.saving = True


class Crashes:
    """Follows each program from the first call of `new` at which it has a window."""

    def __init__(self, windows: Windows) -> None:
        self._windows = windows
        self._programs: dict[int, _Program] = {}
        self._ended: set[int] = set()  # The display may list their windows for a moment longer.

    def new(self, stack: list[Surface]) -> list[Crash]:
        """Those that have not been returned before."""
        present: dict[int, list[Window]] = {}
        for window in (surface.window for surface in stack if not surface.popup):
            if window.pid:
                present.setdefault(window.pid, []).append(window)
                if window.pid not in self._programs and window.pid not in self._ended:
                    with suppress(OSError):  # It has gone already, or runs on another machine.
                        self._programs[window.pid] = _Program(window.application, _open_pidfd(window.pid))
        self._ended &= present.keys()
        withdrawn, found = self._windows.take_withdrawn(), []
        for pid, program in list(self._programs.items()):
            had_windows = bool(program.windows)
            program.windows -= withdrawn
            vanished = bool(program.windows) and pid not in present
            patience = SAVING_SECONDS if program.saving and had_windows and pid not in present else 0
            if not _has_ended(program.handle, patience or (DYING_SECONDS if vanished else 0)):
                was_saving = program.saving
                program.show(present.get(pid, []))
                if program.saving and not was_saving:
                    found.append(Crash(program.name, pid, saving=True))
                continue
            status = _exit_status(pid, program.handle)
            os.close(self._programs.pop(pid).handle)
            self._ended.add(pid)
            if program.saving or _is_crash(status, left_windows=bool(program.windows)):
                killed = status is not None and os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGKILL
                found.append(Crash(program.name, pid, program.saving or status is not None, killed))
        return found

    def close(self) -> None:
        for program in self._programs.values():
            os.close(program.handle)


def _is_crash(status: int | None, left_windows: bool) -> bool:
    """GIMP and LibreOffice catch their own faults and exit with a code, as a cancelled dialog program does too."""
    if status is not None and os.WIFSIGNALED(status):
        return os.WTERMSIG(status) not in _ASKED_TO_END
    return left_windows and status != 0


def _open_pidfd(pid: int) -> int:
    """Pythons that are built to run on old systems, as conda-forge's are, have no `os.pidfd_open`."""
    handle: int = ctypes.CDLL(None, use_errno=True).syscall(_SYS_PIDFD_OPEN, pid, 0)
    if handle < 0:
        raise OSError(error := ctypes.get_errno(), os.strerror(error))
    return handle


def _has_ended(handle: int, seconds: float) -> bool:
    watch = select.poll()
    watch.register(handle, select.POLLIN)
    return bool(watch.poll(seconds * 1000))


def _exit_status(pid: int, handle: int) -> int | None:
    """As `wait` gives it. Before Linux 6.15 it is lost once the process's parent has collected it."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        if fields[0] == b"Z":
            return int(fields[49])
    with suppress(OSError):
        known, status = _INFO.unpack(fcntl.ioctl(handle, _GET_INFO, _INFO.pack(_INFO_EXIT, 0)))
        if known & _INFO_EXIT:
            return int(status)
    return None
