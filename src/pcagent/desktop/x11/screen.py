"""The pixels of an X screen, and word of when they change."""

import contextlib
import select
import time
from collections.abc import Callable

import mss
import numpy as np
from mss.exception import ScreenShotError
from PIL.Image import Image
from Xlib import X
from Xlib.error import BadMatch
from Xlib.ext import damage

from pcagent.core.errors import DesktopError
from pcagent.core.geometry import Box
from pcagent.desktop.x11.connection import Display
from pcagent.vision.motion import Motion
from pcagent.vision.tiles import Pixels, to_image

# Programs draw in many small pieces; this lets one picture's pieces arrive before the next look.
LOOK_INTERVAL = 0.03
# An idle program answers a ping in a few milliseconds.
BUSY_SECONDS = 0.03
_ALL_PLANES = 0xFFFFFFFF


class Screen:
    """The root window, which spans all monitors."""

    def __init__(self, display: Display) -> None:
        self._display = display
        self._root = display.screen().root
        try:
            self._camera: mss.MSS | None = mss.MSS(display=display.get_display_name())
        except ScreenShotError as error:
            # TigerVNC lists its depth twice, and mss reads only the first entry. The plain request is slower.
            self._camera = None
            if display.screen().root_depth != 24:
                raise DesktopError(f"Cannot capture the screen: {error}.", "`pcagent doctor` says more.") from error
        self._last: tuple[Pixels, Image] | None = None
        display.damage_query_version()
        self._damage = self._root.damage_create(damage.DamageReportBoundingBox)

    def box(self) -> Box:
        geometry = self._root.get_geometry()
        return Box(0, 0, geometry.width, geometry.height)

    def grab(self, box: Box | None = None) -> Pixels:
        whole = box or self.box()
        try:
            if self._camera:
                raw = self._camera.grab(tuple(whole)).raw  # type: ignore[arg-type]
            else:
                raw = self._root.get_image(
                    whole.left, whole.top, whole.width, whole.height, X.ZPixmap, _ALL_PLANES
                ).data
        except (ScreenShotError, BadMatch) as error:
            # Raises in turn if the cause is that the display has closed.
            if box is None and self.box() != whole:
                return self.grab()
            raise DesktopError(f"Cannot capture the screen: {error}.", "`pcagent doctor` says more.") from error
        return np.frombuffer(raw, np.uint32).reshape(whole.height, whole.width)

    def picture(self) -> Image:
        """The very same object for as long as the screen stays the same: comparing costs a fifth of converting."""
        pixels = self.grab()
        if self._last is None or not np.array_equal(pixels, self._last[0]):
            self._last = pixels, to_image(pixels)
        return self._last[1]

    def take_damage(self) -> tuple[Box | None, Box]:
        """The box round all that was drawn since the last call, and the whole screen's. Call it before a grab."""
        self._display.damage_subtract(self._damage)
        whole, drawn = self.box(), None
        for _ in range(self._display.pending_events()):
            if (event := self._display.next_event()).type >= X.LASTEvent:
                area = Box.at(event.area.x, event.area.y, event.area.width, event.area.height)
                drawn = area.union(drawn or area)
        return drawn, whole

    def settle(self, seconds: float, quiet: float, catch_up: Callable[[float], object]) -> bool:
        """A program that is busy, say building a dialog, draws nothing; `catch_up` waits until it is free."""
        deadline = time.monotonic() + seconds
        self.take_damage()
        motion = Motion(self.grab())
        quiet_at = time.monotonic() + quiet
        while time.monotonic() < deadline:
            if not self._damaged_before(quiet_at):
                now = time.monotonic()
                catch_up(deadline - now)
                if time.monotonic() - now < BUSY_SECONDS:
                    return True
                quiet_at = time.monotonic() + quiet
            self.take_damage()
            # Most damage changes no pixel, so it is only a cue to look.
            if motion.moved(self.grab()):
                quiet_at = time.monotonic() + quiet
            time.sleep(LOOK_INTERVAL)
        return False

    def close(self) -> None:
        if self._camera:
            with contextlib.suppress(ScreenShotError):
                self._camera.close()

    def _damaged_before(self, moment: float) -> bool:
        while (left := moment - time.monotonic()) > 0:
            events = [self._display.next_event() for _ in range(self._display.pending_events())]
            if any(event.type >= X.LASTEvent for event in events):
                return True
            select.select([self._display], [], [], left)
        return False
