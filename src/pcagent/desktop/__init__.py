"""Private. The only layer that knows the operating system."""

import sys
from collections.abc import Mapping

from pcagent.core.errors import DesktopError
from pcagent.desktop.protocols import Desktop, Listener


def open_desktop(environ: Mapping[str, str]) -> Desktop:
    """The desktop that a program with this environment would appear on."""
    require_linux()
    from pcagent.desktop.x11.desktop import X11Desktop

    return X11Desktop(environ)


def open_listener(environ: Mapping[str, str]) -> Listener:
    require_linux()
    from pcagent.desktop.x11.listener import X11Listener

    return X11Listener(environ)


def require_linux() -> None:
    if sys.platform != "linux":
        raise DesktopError("pcagent drives only X11 desktops on Linux.", "Use a Linux machine or virtual machine.")
