"""All of the desktop's input as one ordered stream, from the process that holds the hooks."""

import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from pcagent.core.errors import DesktopError
from pcagent.core.events import Input
from pcagent.core.geometry import Point
from pcagent.core.waiting import wait_for
from pcagent.desktop.windows import hooks, layouts
from pcagent.desktop.windows.decoder import RAW, Decoder, Raw
from pcagent.desktop.windows.keys import CODES, Held
from pcagent.desktop.windows.monitors import virtual_screen
from pcagent.desktop.windows.win32 import CREATE_NO_WINDOW

START_SECONDS, END_SECONDS = 60, 5

_NO_MARK = -1


class Tap:
    """Calls `deliver` on a thread of its own with each input, or with the error that ended the stream."""

    def __init__(self, deliver: Callable[[Input | Exception], None], ignored_mark: int = _NO_MARK) -> None:
        self._deliver = deliver
        for handle in layouts.installed():
            layouts.read(handle)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", hooks.__name__, str(ignored_mark)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            creationflags=CREATE_NO_WINDOW,
        )
        self._ready = self._closing = False
        self._failure: Exception = _cannot_listen("it did not start in time")
        self._thread = threading.Thread(target=self._read, name="tap", daemon=True)
        self._thread.start()
        wait_for(lambda: self._ready or not self._thread.is_alive(), START_SECONDS, interval=0.01)
        if not self._ready:
            failure = self._failure
            self.close()
            raise failure

    def reserve(self, chords: Iterable[Sequence[str]]) -> None:
        assert self._process.stdin
        with suppress(OSError):  # The reader tells of its end.
            for *modifiers, key in chords:
                self._process.stdin.write(hooks.CHORD.pack(sum(Held[name.upper()] for name in modifiers), CODES[key]))
            self._process.stdin.flush()

    def close(self) -> None:
        self._closing = True
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        self._thread.join(END_SECONDS)
        self._process.kill()

    def _read(self) -> None:
        decoder = Decoder(lambda: layouts.read(layouts.in_use()), lambda: Point(*virtual_screen()[:2]))
        assert self._process.stdout
        assert self._process.stderr
        try:
            with self._process.stdout as records, self._process.stderr as complaints:
                while len(record := records.read(RAW.size)) == RAW.size:
                    if (raw := Raw(*RAW.unpack(record))) == hooks.READY:
                        self._ready = True
                        continue
                    for input in decoder.decode(raw):
                        self._deliver(input)
                raise _cannot_listen(
                    complaints.read().decode(errors="replace").strip().rpartition("\n")[2] or "it was ended"
                )
        except Exception as error:
            self._failure = error
            if self._ready and not self._closing:
                self._deliver(error)


def _cannot_listen(why: str) -> DesktopError:
    return DesktopError(
        f"The process that hears the keyboard and the mouse is not running: {why}.",
        f"Security software may take it for a key logger. Give {sys.executable} permission there.",
    )
