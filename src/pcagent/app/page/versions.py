"""The earlier texts of a workflow's file, for undo. They are held in memory only, and outlast a reload of the page."""

from collections import deque
from collections.abc import Callable
from typing import Literal

Direction = Literal["undo", "redo"]

KEPT = 200


class Versions:
    def __init__(self) -> None:
        self._past, self._future = deque[str](maxlen=KEPT), deque[str]()
        self._present: str | None = None

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def see(self, text: str, is_valid: bool) -> None:
        """Whoever wrote it. A text that is no workflow can be undone, but is never gone back to."""
        if text == self._present:
            return
        if self._present is not None:
            self._past.append(self._present)
            self._future.clear()
        self._present = text if is_valid else None

    def travel(self, direction: Direction, write: Callable[[str], None]) -> None:
        """Does nothing at either end, or if `write` fails."""
        ahead, behind = (self._past, self._future) if direction == "undo" else (self._future, self._past)
        if not ahead:
            return
        write(ahead[-1])
        if self._present is not None:
            behind.append(self._present)
        self._present = ahead.pop()
