"""Desktops that give a picture and nothing else: no windows, no elements, and no word on whether input was taken."""

from pcagent.core.geometry import Box, Size
from pcagent.core.screen import Window

_APPLICATION = "remote desktop"

IGNORED = "The VNC server may be view-only, its screen may be locked, or no window there may have the keyboard."


def whole_screen(size: Size) -> Window:
    """What such a desktop reports as its active window. Episodes keep it, so they too can be told apart."""
    return Window("Remote desktop", _APPLICATION, Box(0, 0, *size))


def is_pixels_only(window: Window | None) -> bool:
    return window is not None and window.application == _APPLICATION
