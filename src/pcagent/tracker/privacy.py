"""The gate between hearing and writing: nothing passes that belongs to an excluded window."""

import math
from dataclasses import dataclass, replace

from pcagent.core.events import ButtonDown, ButtonUp, Input, KeyDown, KeyUp, Marked, Move, Wheel, Withheld
from pcagent.core.geometry import Point
from pcagent.core.roles import Role
from pcagent.core.screen import Element, Window
from pcagent.desktop.exclusions import Exclusions, Layout
from pcagent.desktop.protocols import Capture, Notice, WindowsNotice
from pcagent.tracker.timeline import HOLD_SECONDS, Timeline
from pcagent.vision.bands import Bands

# On a busy machine, word that a window has opened and word that it has the keyboard may come this far apart.
_OPENING_SECONDS = 2
# With Ctrl, Alt or Super, these go to another window or tab.
_SWITCHING_KEYS = {"tab", "pageup", "pagedown", *"123456789"}


@dataclass(frozen=True)
class StorableCapture:
    """A screen that may be stored, once the `hidden` layouts are painted out."""

    pixels: Bands
    hidden: frozenset[Layout]
    window: Window | None
    origin: Point
    scale: float


class Privacy:
    """Is told of everything as it is heard, and asked about each input `HOLD_SECONDS` later.

    If the windows were not looked at in that time, it is asked once they have been.
    """

    def __init__(self, exclusions: Exclusions, terminal: int | None) -> None:
        self._exclusions, self._terminal = exclusions, terminal
        self._excluded = Timeline()
        self._opened: dict[int, float] | None = None
        self._pressing = False
        self.is_away = False  # Whether a window that is off limits is in front.

    def hear(self, heard: Input | Notice) -> None:
        match heard:
            case ButtonDown(time=time) | KeyDown(time=time, key="tab"):
                self._excluded.switch(time)
            case WindowsNotice():
                due = min(heard.time, heard.since + HOLD_SECONDS)
                self._exclusions.notice(heard, due)
                private = self._is_off_limits(heard.active, heard.windows)
                known, new = ({}, -math.inf) if self._opened is None else (self._opened, heard.time)
                self._opened = {window.id: known.get(window.id, new) for window in heard.windows}
                if private and heard.active and self._opened.get(heard.active.id, new) > heard.time - _OPENING_SECONDS:
                    self._excluded.forget_switches()  # A window that opens takes the keyboard unasked.
                self._excluded.report(due if private else heard.time, private)
                self.is_away = private

    def admit(self, input: Input, screen: Capture | None) -> Input | None:
        """The input, or what stands for it, or None if there is nothing to write."""
        match input:
            case KeyDown(time) if self._excluded.is_private(time):
                return Withheld(time, "excluded")
            case ButtonDown(time, point) | Wheel(time, point) | Marked(time, point):
                allowed = self._may_aim_at(point, time, screen)
                if isinstance(input, ButtonDown):
                    self._pressing = allowed
                if not allowed:
                    return Withheld(time, "excluded")
            case Move() | ButtonUp() if not self._pressing:
                return None
        return input

    def gap(self, input: Input, screen: Capture | None) -> Withheld | None:
        """What stands for input during a pause. Working the recorder's own terminal or page leaves no gap."""
        if isinstance(input, ButtonDown | Wheel):
            off_limits = not self._may_aim_at(input.point, input.time, screen)
        else:
            off_limits = self._excluded.is_private(input.time)
        return None if off_limits else Withheld(input.time, "gap")

    def storable(self, screen: Capture | None, time: float) -> StorableCapture | None:
        if screen is None:
            return None
        hidden = self._exclusions.layouts_around(time, screen.windows, time + HOLD_SECONDS)
        active = None if self._is_off_limits(screen.active, screen.windows) else screen.active
        return StorableCapture(screen.pixels, hidden, active, screen.origin, screen.scale)

    def element(self, element: Element | None, input: Input, screen: Capture | None) -> Element | None:
        """Without what a field holds, which may have been typed while nothing was recorded."""
        if element is None or self._exclusions.mentioned_by(element):
            return None
        if isinstance(input, ButtonUp) and not self._may_aim_at(input.point, input.time, screen):
            return None
        return replace(element, text="") if element.holds_input else element

    def may_switch(self, input: Input, screen: Capture | None, element: Element | None) -> bool:
        """Whether it could be only the way to another window, as a click on a taskbar or on an excluded tab is."""
        match input:
            case KeyDown(key=key, modifiers=modifiers):
                return key in _SWITCHING_KEYS and bool(set(modifiers) - {"shift"})
            case KeyUp(key="alt" | "super"):
                return True
            case ButtonDown(point=point) if screen and screen.active:
                if element and element.role == Role.PAGE_TAB and self._exclusions.mentioned_by(element):
                    return True
                window = screen.window_at(point)
                return window is not None and not window.dialog and window.pid != screen.active.pid
        return False

    def _may_aim_at(self, point: Point, time: float, screen: Capture | None) -> bool:
        """A window may be on the screen before it is in a capture."""
        if screen and self._is_off_limits(screen.window_at(point), screen.windows):
            return False
        known, since = (screen.windows, screen.time) if screen else ((), time)
        return not self._exclusions.opened_over(point, known, since, time + HOLD_SECONDS)

    def _is_off_limits(self, window: Window | None, windows: tuple[Window, ...]) -> bool:
        return (window is not None and window.id == self._terminal) or self._exclusions.covers(window, windows)
