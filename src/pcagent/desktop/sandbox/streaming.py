"""Serves a sandbox over VNC, on a Unix socket that only its owner can open. No port is listened on."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from pcagent.core.geometry import Size
from pcagent.desktop.x11.connection import connect, disconnect, reporting_loss
from pcagent.desktop.x11.gestures import Injector
from pcagent.desktop.x11.keyboard import Keyboard
from pcagent.desktop.x11.windows import Windows

_SOCKET = "vnc"


def flags(size: Size, scratch: Path) -> list[str]:
    """For TigerVNC's X server."""
    return [
        *("-geometry", str(size), "-depth", "24", "-desktop", "pcagent"),
        *("-rfbport", "-1", "-rfbunixpath", str(scratch / _SOCKET), "-rfbunixmode", "0600", "-SecurityTypes", "None"),
        *("-AlwaysShared", "-FrameRate", "30", "-AcceptSetDesktopSize=0", "-AcceptCutText=0", "-SendCutText=0"),
    ]


@contextmanager
def published(scratch: Path, folder: Path, display: str) -> Iterator[None]:
    link = folder / display.removeprefix(":")
    link.unlink(missing_ok=True)
    link.symlink_to(scratch / _SOCKET)
    try:
        yield
    finally:
        link.unlink(missing_ok=True)


def type_text(socket: Path, text: str) -> None:
    """On the desktop of that socket.

    The VNC server binds a character that its layout lacks by no request, so a recorder would not learn of it.
    """
    name = f":{socket.name}"
    with reporting_loss(name), ExitStack() as stack:
        stack.callback(disconnect, display := connect(name, "XTEST", "XKEYBOARD"))
        injector, windows = stack.enter_context(closing(Injector(display))), stack.enter_context(closing(Windows(name)))
        stack.enter_context(closing(Keyboard(display, injector, windows))).type(text, threading.Event())
