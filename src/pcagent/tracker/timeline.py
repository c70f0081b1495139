"""Decides whether a key went somewhere private, although word of where the keys go always comes late."""

from collections import deque
from itertools import takewhile

# How late that word may be. Input is held back for this long before it is written.
HOLD_SECONDS = 0.6
_KEPT_SECONDS = 30


class Timeline:
    """In doubt, a key is private."""

    def __init__(self) -> None:
        self._reports: deque[tuple[float, bool]] = deque([(0.0, False)])
        self._switches: deque[float] = deque()

    def report(self, time: float, private: bool) -> None:
        """Word has come of where the keys go."""
        self._reports.append((time, private))
        while self._reports[1][0] < time - _KEPT_SECONDS:
            self._reports.popleft()

    def switch(self, time: float) -> None:
        """The person did something that sends the keys elsewhere, such as a click or Tab."""
        self._switches.append(time)
        while self._switches[0] < time - _KEPT_SECONDS:
            self._switches.popleft()

    def forget_switches(self) -> None:
        """Where the keys go has changed by itself, so no click says since when."""
        self._switches.clear()

    def is_private(self, time: float) -> bool:
        since, until = time - HOLD_SECONDS, time + HOLD_SECONDS
        before = next((private for at, private in reversed(self._reports) if at <= time), False)
        recent = takewhile(lambda report: report[0] > since, reversed(self._reports))
        nearby = [at for at, private in recent if private and at <= until]
        if before or not any(at > time for at in nearby):
            return before
        # Somewhere private was reached soon after. The key is clear only if the way there began after it. Word that
        # came just before it proves nothing: it may be about the field that the person had already left.
        on_the_way = min(nearby) <= time or any(since < switch <= time for switch in self._switches)
        return on_the_way or not any(time < switch <= min(nearby) for switch in self._switches)
