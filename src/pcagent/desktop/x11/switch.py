"""The desktop's own switch for accessibility, which pcagent turns on while it works and then puts back.

Firefox, Chromium, Electron and Qt read it when they start. Qt's newest releases also follow it while they run.
"""

import fcntl
import hashlib
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TextIO

from dbus_fast import Variant
from dbus_fast.errors import DBusFastError

from pcagent.core.home import home
from pcagent.desktop.x11 import SANDBOX_VARIABLE
from pcagent.desktop.x11.atspi import LAUNCHER, STARTUP_SECONDS, Bus, Call

# An open program that follows the switch has joined the accessibility bus within this.
JOINING_SECONDS = 0.5

_PROPERTIES, _STATUS = "org.freedesktop.DBus.Properties", "org.a11y.Status"


@contextmanager
def switched_on(environ: Mapping[str, str]) -> Iterator[None]:
    """The desktop stores the setting for good, so a file says that it was pcagent that turned it on.

    Each pcagent holds a shared lock on that file. The last to leave puts the switch back, also for one that was killed.
    """
    with ExitStack() as stack:
        # A sandbox starts its programs with accessibility on.
        if SANDBOX_VARIABLE not in environ and (address := environ.get("DBUS_SESSION_BUS_ADDRESS")):
            with suppress(OSError, EOFError, DBusFastError):
                session = stack.enter_context(closing(Bus(address)))
                path = home() / "accessibility" / hashlib.sha256(address.encode()).hexdigest()[:12]
                path.parent.mkdir(parents=True, exist_ok=True)
                note = stack.enter_context(path.open("a", encoding="utf-8"))
                fcntl.flock(note, fcntl.LOCK_SH)
                stack.callback(_put_back, session, note)
                if _get(session, "IsEnabled") is False:
                    print("pcagent turned org.a11y.Status.IsEnabled on.", file=note, flush=True)
                    _set(session, True)
                    time.sleep(JOINING_SECONDS)
        yield


def _put_back(session: Bus, note: TextIO) -> None:
    with suppress(BlockingIOError):
        fcntl.flock(note, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if note.seek(0, 2):
            if not _get(session, "ScreenReaderEnabled"):  # Somebody has started one meanwhile, and needs it.
                _set(session, False)
            note.truncate(0)


def _get(session: Bus, name: str) -> object:
    return session.ask([Call(LAUNCHER, _PROPERTIES, "Get", "ss", (_STATUS, name))], STARTUP_SECONDS)[0]


def _set(session: Bus, on: bool) -> None:
    session.ask([Call(LAUNCHER, _PROPERTIES, "Set", "ssv", (_STATUS, "IsEnabled", Variant("b", on)))], STARTUP_SECONDS)
