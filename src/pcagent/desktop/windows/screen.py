"""The pixels of all monitors."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

import mss
import numpy as np
from mss.exception import ScreenShotError
from mss.windows import gdi
from PIL.Image import Image

from pcagent.core.errors import DesktopError
from pcagent.core.geometry import Box
from pcagent.desktop.windows.access import screen_obstacle
from pcagent.desktop.windows.monitors import virtual_screen
from pcagent.vision.motion import Motion
from pcagent.vision.tiles import Pixels, to_image

LOOK_INTERVAL = 0.03
# An idle program answers in a few milliseconds, and the clock ticks only every 16.
BUSY_SECONDS = 0.05

# With this flag the pointer flickers at each capture. Since Windows 8, menus are in the picture without it.
gdi.CAPTUREBLT = 0


class Screen:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._camera: mss.MSS | None = None
        self._box: Box | None = None
        self._last: tuple[Pixels, Image] | None = None

    def grab(self) -> tuple[Pixels, Box]:
        """Also gives where the frame lies on the system."""
        with self._lock:
            with suppress(ScreenShotError):
                return self._screenshot()
            self.close()  # Locking the screen, or changing its mode, spoils the camera.
            try:
                return self._screenshot()
            except ScreenShotError as error:
                raise screen_obstacle() or DesktopError(
                    f"Cannot capture the screen: {error}.", "If this is a Remote Desktop session, do not minimise it."
                ) from error

    def picture(self) -> tuple[Image, Box]:
        """The very same image for as long as the screen stays the same."""
        (pixels, box), last = self.grab(), self._last
        if last is None or not np.array_equal(pixels, last[0]):
            self._last = last = pixels, to_image(pixels)
        return last[1], box

    def settle(self, seconds: float, quiet: float, catch_up: Callable[[float], object]) -> bool:
        """A program that is busy, say building a dialog, draws nothing; `catch_up` waits until it is free."""
        deadline = time.monotonic() + seconds
        motion, quiet_at = Motion(self.grab()[0]), time.monotonic() + quiet
        while time.monotonic() < deadline:
            time.sleep(LOOK_INTERVAL)
            asked = time.monotonic()
            catch_up(deadline - asked)
            busy = time.monotonic() - asked > BUSY_SECONDS
            if motion.moved(self.grab()[0]) or busy:
                quiet_at = time.monotonic() + quiet
            elif asked >= quiet_at:
                return True
        return False

    def close(self) -> None:
        camera, self._camera = self._camera, None
        if camera:
            with suppress(ScreenShotError):
                camera.close()

    def _screenshot(self) -> tuple[Pixels, Box]:
        if (box := virtual_screen()) != self._box:
            self.close()
        self._camera, self._box = self._camera or mss.MSS(), box
        shot = self._camera.grab(tuple(box))  # type: ignore[arg-type]
        return np.frombuffer(shot.raw, np.uint32).reshape(box.height, box.width), box
