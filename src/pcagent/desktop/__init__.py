"""Sees and works a desktop. It is the only layer that knows the operating system."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pcagent.core.errors import DesktopError

if TYPE_CHECKING:  # The process that holds Windows' hooks has no use for NumPy.
    from pcagent.desktop.protocols import Desktop, Listener

ON_WINDOWS = sys.platform == "win32"


def open_desktop(environ: Mapping[str, str]) -> "Desktop":
    """The desktop that a program with this environment would appear on."""
    if ON_WINDOWS:
        from pcagent.desktop.windows.desktop import WindowsDesktop

        return WindowsDesktop(environ)
    _require_known_system()
    from pcagent.desktop.x11.desktop import X11Desktop

    return X11Desktop(environ)


def open_listener(environ: Mapping[str, str]) -> "Listener":
    if ON_WINDOWS:
        from pcagent.desktop.windows.listener import WindowsListener

        return WindowsListener()
    _require_known_system()
    from pcagent.desktop.x11.listener import X11Listener

    return X11Listener(environ)


def require_linux() -> None:
    if sys.platform != "linux":
        raise DesktopError(
            "This needs a sandbox, and only Linux has one.",
            "Use a Linux machine. To keep a run off your own screen, give it a virtual machine with --desktop.",
        )


def _require_known_system() -> None:
    if sys.platform != "linux":
        raise DesktopError(
            "pcagent drives this computer's own screen only on Linux and Windows.",
            "Use a virtual machine: --desktop vnc://HOST:PORT.",
        )
