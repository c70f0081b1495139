"""Names what keeps pcagent from the screen. Windows itself only drops the input, and says nothing."""

import ctypes
from ctypes.wintypes import DWORD

from pcagent.core.errors import DesktopError
from pcagent.core.screen import Window
from pcagent.desktop.windows.win32 import WTSINFOEXW, get_last_error, kernel32, user32, wtsapi32

_UOI_NAME = 2
_DESKTOP_READOBJECTS = 1
_WTS_CURRENT_SESSION, _WTS_SESSION_INFO_EX = 0xFFFFFFFF, 25
_WTS_DISCONNECTED, _WTS_SESSIONSTATE_LOCK = 4, 0
_ERROR_ACCESS_DENIED = 5


def require_screen() -> None:
    if obstacle := screen_obstacle():
        raise obstacle


def screen_obstacle() -> DesktopError | None:
    if _name(user32.GetProcessWindowStation()).lower() != "winsta0":
        return DesktopError(
            "pcagent has no permission to use the screen: it was started outside the signed-in desktop, "
            "as a service, a background task or an SSH login is.",
            'Start it from a terminal on that desktop. For a scheduled task, choose "Run only when user is logged on".',
        )
    disconnected, locked = _session()
    if disconnected:
        return DesktopError(
            "This Windows session is disconnected, so it has no screen.",
            "Keep its Remote Desktop window open and not minimised, or sign in at the computer itself.",
        )
    if locked:
        return DesktopError("The screen is locked.", "Unlock it, and leave it unlocked while pcagent works.")
    if not _has_the_input():
        return DesktopError(
            "Windows is showing another desktop: the sign-in screen, a screen saver, or a request for "
            "administrator rights.",
            "Unlock the screen, or answer the request, and try again.",
        )
    return None


def require_reach(window: Window | None) -> None:
    if window and is_elevated(window):
        raise DesktopError(
            f'The window "{window.title}" ({window.application}) runs as administrator, and ignores input from '
            "programs that do not.",
            "Close it, open that program again without administrator rights, or start pcagent with them too.",
        )


def is_elevated(window: Window) -> bool:
    """Whether it has more rights than we do. The same rule refuses a message, and that call does say so."""
    meaningless = user32.RegisterWindowMessageW("pcagent: may we send input?")
    return not user32.PostMessageW(window.id, meaningless, 0, 0) and get_last_error() == _ERROR_ACCESS_DENIED


def _session() -> tuple[bool, bool]:
    """Whether it is disconnected, and whether locked. The lock screen's picture is on our own desktop."""
    answer = ctypes.POINTER(WTSINFOEXW)()
    if not wtsapi32.WTSQuerySessionInformationW(None, _WTS_CURRENT_SESSION, _WTS_SESSION_INFO_EX, answer, DWORD()):
        return False, False
    try:
        return answer[0].SessionState == _WTS_DISCONNECTED, answer[0].SessionFlags == _WTS_SESSIONSTATE_LOCK
    finally:
        wtsapi32.WTSFreeMemory(answer)


def _has_the_input() -> bool:
    if not (shown := user32.OpenInputDesktop(0, False, _DESKTOP_READOBJECTS)):
        return False
    try:
        return _name(shown) == _name(user32.GetThreadDesktop(kernel32.GetCurrentThreadId()))
    finally:
        user32.CloseDesktop(shown)


def _name(handle: int) -> str:
    name = ctypes.create_unicode_buffer(256)
    user32.GetUserObjectInformationW(handle, _UOI_NAME, name, ctypes.sizeof(name), None)
    return str(name.value)
