"""The top-level windows, with boxes in pixels of the frame. Nothing here waits for a program unless it says so."""

import ctypes
import functools
from ctypes.wintypes import DWORD, RECT
from pathlib import PureWindowsPath

import psutil

from pcagent.core.geometry import Box
from pcagent.core.screen import Window
from pcagent.desktop.windows.monitors import virtual_screen
from pcagent.desktop.windows.win32 import GUITHREADINFO, WNDENUMPROC, dwmapi, kernel32, text_from, user32

MENU_CLASS, _DIALOG_CLASS = "#32768", "#32770"
_GIVE_WAY = ("tooltips_class32", "SysShadow")
_GWL_STYLE, _GWL_EXSTYLE = -16, -20
_GW_OWNER, _GA_ROOTOWNER = 4, 3
_ES_PASSWORD = 0x20
CLICK_THROUGH = 0x80000 | 0x20  # WS_EX_LAYERED and WS_EX_TRANSPARENT.
_DWMWA_EXTENDED_FRAME_BOUNDS, _DWMWA_CLOAKED = 9, 14
_WM_NULL, _SMTO_ABORTIFHUNG = 0, 2
_PROCESS_QUERY_LIMITED_INFORMATION, _LONGEST_PATH = 0x1000, 32_768


def stack() -> list[Window]:
    """What is on the screen, front to back."""
    handles: list[int] = []

    def note(handle: int, _: int) -> bool:
        if user32.IsWindowVisible(handle):
            handles.append(handle)
        return True

    user32.EnumWindows(WNDENUMPROC(note), 0)
    # The Start menu and its kin are not enumerated, but they are in front for as long as they are open.
    if (front := user32.GetForegroundWindow()) and front not in handles:
        handles.insert(0, front)
    return [window for handle in handles if _is_solid(handle) and (window := describe(handle)).box.area]


def active() -> Window | None:
    """The window that keys go to."""
    handle = user32.GetForegroundWindow()
    return describe(handle) if handle else None


def describe(handle: int) -> Window:
    pid, owner = DWORD(), user32.GetWindow(handle, _GW_OWNER)
    user32.GetWindowThreadProcessId(handle, pid)
    rect = RECT()
    # GetWindowRect counts the invisible border by which a window is resized.
    if dwmapi.DwmGetWindowAttribute(handle, _DWMWA_EXTENDED_FRAME_BOUNDS, ctypes.byref(rect), ctypes.sizeof(rect)):
        user32.GetWindowRect(handle, rect)
    return Window(
        title=text_from(user32.GetWindowTextW, handle),
        application=_program(handle, pid.value),
        box=in_frame(rect),
        dialog=bool(owner and user32.IsWindowVisible(owner)) or _class_of(handle) in (MENU_CLASS, _DIALOG_CLASS),
        id=handle,
        pid=pid.value,
    )


def in_frame(rect: RECT) -> Box:
    screen = virtual_screen()
    return Box(rect.left, rect.top, rect.right, rect.bottom).moved(-screen.left, -screen.top)


def is_blocked(window: Window) -> bool:
    """Whether it waits for a dialog."""
    return not user32.IsWindowEnabled(window.id)


def focused_control() -> int | None:
    info = GUITHREADINFO(cbSize=ctypes.sizeof(GUITHREADINFO))
    return info.hwndFocus or info.hwndActive if user32.GetGUIThreadInfo(0, info) else None


def focused_password_box() -> Box | None:
    """One of Windows' own password fields can be known by its style, even while its program hangs."""
    handle, rect = focused_control(), RECT()
    if handle and "edit" in _class_of(handle).lower() and user32.GetWindowLongW(handle, _GWL_STYLE) & _ES_PASSWORD:
        user32.GetWindowRect(handle, rect)
        return in_frame(rect)
    return None


def catch_up(seconds: float) -> None:
    """Waits until the program that has the keyboard is reading its messages, or Windows has given it up as hung."""
    if handle := focused_control():
        user32.SendMessageTimeoutW(handle, _WM_NULL, 0, 0, _SMTO_ABORTIFHUNG, max(1, int(seconds * 1000)), None)


def terminal() -> int | None:
    """Our console's window or, as in an editor's terminal, the active one if its program started us."""
    console = user32.GetAncestor(kernel32.GetConsoleWindow(), _GA_ROOTOWNER)
    if console and _is_solid(console) and describe(console).box.area:
        return int(console)
    front = active()
    # Explorer starts everything.
    started_us = front and front.application != "explorer.exe" and front.pid in _ancestors()
    return front.id if front and started_us else None


def _ancestors() -> set[int]:
    try:
        return {process.pid for process in psutil.Process().parents()}
    except (psutil.Error, OSError):  # Some of them belong to the system.
        return set()


def _is_solid(handle: int) -> bool:
    """A cloaked window counts as visible, though it is on another virtual desktop or its app is asleep."""
    cloaked = DWORD()
    dwmapi.DwmGetWindowAttribute(handle, _DWMWA_CLOAKED, ctypes.byref(cloaked), ctypes.sizeof(cloaked))
    passes_clicks = user32.GetWindowLongW(handle, _GWL_EXSTYLE) & CLICK_THROUGH == CLICK_THROUGH
    hidden = cloaked.value or user32.IsIconic(handle) or not user32.IsWindowVisible(handle)
    return not (hidden or passes_clicks or _class_of(handle) in _GIVE_WAY)


def _class_of(handle: int) -> str:
    return text_from(user32.GetClassNameW, handle)


@functools.lru_cache(256)
def _program(handle: int, pid: int) -> str:
    """Remembered by the window too, since process ids are soon used again."""
    path = ctypes.create_unicode_buffer(_LONGEST_PATH)
    if process := kernel32.OpenProcess(_PROCESS_QUERY_LIMITED_INFORMATION, False, pid):
        kernel32.QueryFullProcessImageNameW(process, 0, path, DWORD(_LONGEST_PATH))
        kernel32.CloseHandle(process)
    return PureWindowsPath(path.value).name.lower()
