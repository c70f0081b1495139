"""Where the monitors are, in physical pixels. The frame is the box round them all, and its corner may be negative."""

from ctypes.wintypes import POINT, UINT

from pcagent.core.errors import DesktopError
from pcagent.core.geometry import Box, Point
from pcagent.desktop.windows.win32 import shcore, user32

_PER_MONITOR_AWARE_V2, _PER_MONITOR_AWARE = -4, 2
_SM_VIRTUAL_SCREEN = 76, 77, 78, 79
_SM_CXSCREEN = 0
_MONITOR_DEFAULTTONULL, _MONITOR_DEFAULTTOPRIMARY = 0, 1
_MDT_EFFECTIVE_DPI, _PLAIN_DPI = 0, 96


def use_physical_pixels() -> None:
    """Otherwise Windows scales some coordinates for us, and not those of hooks, pictures or UI Automation."""
    user32.SetProcessDpiAwarenessContext(_PER_MONITOR_AWARE_V2)  # It can be set only once.
    if user32.GetAwarenessFromDpiAwarenessContext(user32.GetThreadDpiAwarenessContext()) != _PER_MONITOR_AWARE:
        raise DesktopError(
            "Windows scales this program's coordinates, so clicks would miss.",
            'In the properties of python.exe, under Compatibility, clear "Override high DPI scaling behavior". '
            "In a program of your own, use pcagent before any window toolkit.",
        )


def virtual_screen() -> Box:
    return Box.at(*map(user32.GetSystemMetrics, _SM_VIRTUAL_SCREEN))


def main_width() -> int:
    return int(user32.GetSystemMetrics(_SM_CXSCREEN))


def main_scale() -> float:
    """The main monitor's: 1.5 for 150%."""
    across, down = UINT(_PLAIN_DPI), UINT()
    monitor = user32.MonitorFromPoint(POINT(0, 0), _MONITOR_DEFAULTTOPRIMARY)
    shcore.GetDpiForMonitor(monitor, _MDT_EFFECTIVE_DPI, across, down)
    return across.value / _PLAIN_DPI


def is_on_a_monitor(system: Point) -> bool:
    """Monitors of unlike sizes leave gaps in the frame."""
    return bool(user32.MonitorFromPoint(POINT(*system), _MONITOR_DEFAULTTONULL))
