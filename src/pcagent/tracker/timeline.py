"""Decides whether a key went somewhere private, although word of where the keys go always comes late."""

from collections import deque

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

    def is_private(self, time: float) -> bool:
        next_private, (last_word, private) = None, self._reports[0]
        for report in reversed(self._reports):
            if report[0] <= time:
                last_word, private = report
                break
            if report[1] and report[0] <= time + HOLD_SECONDS:
                next_private = report[0]
        if private or next_private is None:
            return private
        # Somewhere private was reached soon after. The key is clear only if the way there began after it.
        unreported = any(max(last_word, time - HOLD_SECONDS) < switch <= time for switch in self._switches)
        return unreported or not any(time < switch <= next_private for switch in self._switches)
