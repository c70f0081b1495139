"""Says when a batch must stop: its later actions were chosen on a screen that the earlier ones may have changed."""

from collections.abc import Sequence

from pcagent.core.actions import Action, Wait, places_of
from pcagent.core.geometry import Box, Point
from pcagent.core.screen import Observation, Window
from pcagent.grounding.verify import SURROUNDINGS, SURROUNDINGS_CHANGED
from pcagent.prompts.feedback import arrival
from pcagent.vision.likeness import changed_share


def is_titled(window: Window, words: str) -> bool:
    """A dialog is often called as the menu item that opens it, without the dots."""
    return (words.rstrip(".… ") or words).casefold() in window.title.casefold()


class Batch:
    def __init__(self, planned_on: Observation, first: Action, windows: Sequence[Window]) -> None:
        """`windows` are all that are on the screen."""
        self._planned_on, self._visited = planned_on, list(places_of(first))
        self._window, self._known = planned_on.window, {window.id for window in windows}
        self.interruption: str | None = None
        self.awaited: str | None = None  # Words in the title of the window that the next action is meant for.

    def objection(self, action: Action, now: Observation) -> str | None:
        """To its next action. A target in words alone needs none, for it is looked for afresh."""
        if self.interruption or isinstance(action, Wait):
            return self.interruption
        if now.window and self._is_foreseen(now.window):
            self._window = now.window
            self._known.add(now.window.id)
        self.awaited = None
        if news := arrival(self._window, now.window):
            return news
        for point in places_of(action):
            # What the batch has just clicked or typed in has changed as foreseen.
            is_new = all(point.distance(earlier) > SURROUNDINGS / 4 for earlier in self._visited)
            if is_new and self._has_changed(point, now):
                return "The screen has changed at that point since you saw it."
        self._visited += places_of(action)
        return None

    def _is_foreseen(self, window: Window) -> bool:
        """It was waited for, or a dialog has gone back to the one that opened it."""
        if self.awaited:
            return is_titled(window, self.awaited)
        left = self._window
        return left is not None and left.dialog and window.pid == left.pid and window.id in self._known

    def _has_changed(self, point: Point, now: Observation) -> bool:
        near = Box(*point, *point).grown(SURROUNDINGS)
        return changed_share(self._planned_on.frame.crop(near), now.frame.crop(near)) > SURROUNDINGS_CHANGED
