"""Notices input that goes nowhere, on a desktop that can show this only by not changing."""

from dataclasses import replace

from PIL.Image import Image

from pcagent.core.actions import Action, Wait
from pcagent.core.screen import Observation
from pcagent.core.steps import End
from pcagent.desktop.pixels_only import IGNORED, is_pixels_only
from pcagent.vision.likeness import identical

NO_ECHO = "Nothing that was sent changed the screen."


class Echoes:
    def __init__(self) -> None:
        self._before: Image | None = None  # The screen that the last input went to, for as long as it stays the same.
        self._heard = False

    def sent(self, action: Action, seen: Observation) -> None:
        if is_pixels_only(seen.window) and not isinstance(action, Wait):
            self._before = seen.frame

    def awaited(self, frame: Image) -> bool:
        """Whether the last input has yet to change anything."""
        if self._before and not identical(self._before, frame):
            self._before, self._heard = None, True
        return self._before is not None

    def none_came(self, frame: Image) -> bool:
        return self.awaited(frame) and not self._heard

    def weigh(self, end: End, frame: Image) -> End:
        """A run that never changed the screen has not finished, whatever its planner says."""
        if not self.none_came(frame) or end.evidence or end.outcome == "stopped" or IGNORED in (end.reason or ""):
            return end
        reason = " ".join(filter(None, [end.reason, NO_ECHO, IGNORED]))
        return replace(end, outcome="failed" if end.outcome == "finished" else end.outcome, reason=reason)
