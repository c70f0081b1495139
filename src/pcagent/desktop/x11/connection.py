"""Connections to an X server."""

import contextlib
import io
import threading
from collections.abc import Iterator, Mapping
from typing import Any

import Xlib.threaded  # noqa: F401 (python-xlib's locks do nothing until this is imported)
from Xlib import display as xdisplay
from Xlib import error as xerror
from Xlib.protocol import display as xprotocol
from Xlib.protocol import event as xevent

from pcagent.core.errors import DesktopError

Display = Any  # python-xlib adds each extension's methods at run time.

_SANDBOX = "Use a private desktop: `pcagent sandbox -- COMMAND`, or `pcagent run --sandbox`."
_connecting = threading.Lock()


def display_name(environ: Mapping[str, str]) -> str:
    name = environ.get("DISPLAY")
    if not name and not environ.get("WAYLAND_DISPLAY"):
        raise DesktopError("There is no display: DISPLAY is not set.", _SANDBOX)
    if not name or environ.get("WAYLAND_DISPLAY") or environ.get("XDG_SESSION_TYPE") == "wayland":
        raise DesktopError(
            "This is a Wayland login, where a program can neither see nor drive other programs' windows.",
            f"{_SANDBOX} Or log in with an Xorg session.",
        )
    return name


def connect(name: str, *extensions: str) -> Display:
    # python-xlib warns on stdout about an empty .Xauthority, and keeps one table of event codes for all
    # servers, although each numbers its extensions differently.
    with _connecting, contextlib.redirect_stdout(io.StringIO()):
        xprotocol.Display.event_classes = event_classes = xevent.event_class.copy()
        try:
            display = xdisplay.Display(name)
        except (xerror.DisplayError, xerror.ConnectionClosedError, OSError, OverflowError) as error:
            raise DesktopError(f"Cannot open the display {name!r}.", f"Check DISPLAY. {_SANDBOX}") from error
        display.display.event_classes = event_classes
    # Other programs' windows vanish at any time, and requests about them then fail harmlessly.
    display.set_error_handler(lambda *_: None)
    for extension in extensions:
        if display.query_extension(extension) is None:
            display.close()
            raise DesktopError(f"The display {name} lacks the {extension} extension.", _SANDBOX)
    return display


def disconnect(display: Display) -> None:
    with contextlib.suppress(xerror.ConnectionClosedError, OSError):
        display.close()


@contextlib.contextmanager
def reporting_loss(name: str) -> Iterator[None]:
    try:
        yield
    except (xerror.ConnectionClosedError, ConnectionError) as error:
        raise DesktopError(f"The display {name} has closed.", "Start the desktop again.") from error
