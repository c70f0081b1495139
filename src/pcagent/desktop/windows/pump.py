"""A thread that owns a window, and reads its messages."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from ctypes.wintypes import MSG

from pcagent.core.errors import DesktopError
from pcagent.desktop.windows.win32 import get_last_error, kernel32, user32

_WM_QUIT, _WM_CANCELMODE = 0x12, 0x1F


class Pump:
    """`create` makes the window. A message that `takes` deals with is not passed on to it."""

    def __init__(self, create: Callable[[], int | None], takes: Callable[[MSG], bool] = lambda _: False) -> None:
        made = Future[int]()
        self._thread = threading.Thread(target=self._run, args=(create, takes, made), name="window", daemon=True)
        self._thread.start()
        self.window = made.result()

    def close(self) -> None:
        while self._thread.is_alive():  # An open menu reads the messages itself, and may swallow the first request.
            user32.PostMessageW(self.window, _WM_CANCELMODE, 0, 0)
            user32.PostThreadMessageW(self._id, _WM_QUIT, 0, 0)
            self._thread.join(0.2)

    def _run(self, create: Callable[[], int | None], takes: Callable[[MSG], bool], made: Future[int]) -> None:
        self._id = kernel32.GetCurrentThreadId()
        try:
            if not (window := create()):
                raise DesktopError(f"Cannot open a window (error {get_last_error()}).", "`pcagent doctor` says more.")
        except Exception as error:
            made.set_exception(error)
            return
        made.set_result(window)
        message = MSG()
        while user32.GetMessageW(message, None, 0, 0) > 0:
            if not takes(message):
                user32.TranslateMessage(message)
                user32.DispatchMessageW(message)
        user32.DestroyWindow(window)
