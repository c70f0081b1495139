"""pcagent's sign, at the top of the main monitor."""

import threading

from pcagent.desktop.signs import draw_sign
from pcagent.desktop.windows.monitors import main_scale, main_width
from pcagent.desktop.windows.pump import Pump
from pcagent.desktop.windows.stack import CLICK_THROUGH
from pcagent.desktop.windows.win32 import gdi32, user32

# Leaves a maximised window's own buttons in view.
RIGHT_MARGIN = 150

_WS_EX_TOPMOST, _WS_EX_TOOLWINDOW, _WS_EX_NOACTIVATE = 0x8, 0x80, 0x08000000
_WS_POPUP, _SS_BITMAP = 0x80000000, 0xE
_STM_SETIMAGE, _IMAGE_BITMAP = 0x172, 0
_LWA_ALPHA, _OPAQUE = 2, 255
_HWND_TOPMOST, _SWP_NOACTIVATE, _SWP_SHOWWINDOW = -1, 0x10, 0x40


class Sign:
    """It is one of Windows' own picture controls, so it is repainted without our help."""

    def __init__(self) -> None:
        self._pump, self._lock = Pump(_create), threading.Lock()
        self._shown: tuple[str, str, float] | None = None
        self._bitmap: int | None = None
        self._size = 0, 0

    def show(self, text: str, colour: str) -> None:
        with self._lock:
            window, scale = self._pump.window, main_scale()
            if self._shown != (text, colour, scale):
                picture, old = draw_sign(text, colour, scale), self._bitmap
                self._bitmap = gdi32.CreateBitmap(*picture.size, 1, 32, picture.tobytes("raw", "BGRX"))
                user32.SendMessageW(window, _STM_SETIMAGE, _IMAGE_BITMAP, self._bitmap)
                gdi32.DeleteObject(old)
                self._shown, self._size = (text, colour, scale), picture.size
            left = max(0, main_width() - round(RIGHT_MARGIN * scale) - self._size[0])
            user32.SetWindowPos(window, _HWND_TOPMOST, left, 0, *self._size, _SWP_NOACTIVATE | _SWP_SHOWWINDOW)

    def close(self) -> None:
        self._pump.close()
        gdi32.DeleteObject(self._bitmap)


def _create() -> int | None:
    manner = _WS_EX_TOPMOST | _WS_EX_TOOLWINDOW | _WS_EX_NOACTIVATE | CLICK_THROUGH
    window: int | None = user32.CreateWindowExW(manner, "STATIC", None, _WS_POPUP | _SS_BITMAP, 0, 0, 1, 1, *[None] * 4)
    user32.SetLayeredWindowAttributes(window, 0, _OPAQUE, _LWA_ALPHA)  # Until then, a layered window is not drawn.
    return window
