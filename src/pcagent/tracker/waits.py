"""Notices when the person waited for the screen."""

from pcagent.desktop.protocols import Capture, Listener
from pcagent.vision.likeness import changed_tile_share

# Whatever is drawn within this time is the action's immediate effect.
EFFECT_SECONDS = 1.0
# A shorter pause is ordinary looking and aiming; after a longer one the person had left.
SHORTEST, LONGEST = 2.0, 120.0
# Shares of the screen: more than a caret or a clock takes up, and more than a moving pointer lights up.
CHANGED_WHILE_STILL, CHANGED_AT_ALL = 0.005, 0.03


class Waits:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._acted_at: float | None = None
        self._after_effect: Capture | None = None
        self._before_moving: Capture | None = None

    def poll(self, now: float) -> None:
        if self._acted_at is not None and self._after_effect is None and now >= self._acted_at + EFFECT_SECONDS:
            self._after_effect = self._listener.capture_before(self._acted_at + EFFECT_SECONDS)

    def moved(self, time: float) -> None:
        if self._after_effect and not self._before_moving:
            self._before_moving = self._listener.capture_before(time)

    def acted(self, time: float, screen: Capture | None) -> tuple[float, Capture] | None:
        """If a wait came before this input: when it began, and the screen that was waited on."""
        began, earlier, still = self._acted_at, self._after_effect, self._before_moving or screen
        self.forget()
        self._acted_at = time
        if began is None or not (earlier and screen and still and SHORTEST <= time - began <= LONGEST):
            return None
        submenu_opened = earlier.windows != screen.windows
        changed = (
            earlier.active != screen.active
            or changed_tile_share(earlier.pixels, still.pixels) >= CHANGED_WHILE_STILL
            or (not submenu_opened and changed_tile_share(earlier.pixels, screen.pixels) >= CHANGED_AT_ALL)
        )
        return (began + EFFECT_SECONDS, earlier) if changed else None

    def forget(self) -> None:
        self._acted_at = self._after_effect = self._before_moving = None
