"""A share of successes, and how far it can be trusted."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

_Z = 1.959964  # 95%


@dataclass(frozen=True)
class Rate:
    hits: int
    tries: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> "Rate":
        every = list(outcomes)
        return cls(sum(every), len(every))

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, which holds for few tries and for shares near 0 or 1."""
        hits, tries = self.hits, self.tries
        if not tries:
            return 0, 1
        centre, spread = hits + _Z**2 / 2, _Z * math.sqrt(hits * (tries - hits) / tries + _Z**2 / 4)
        return max(0, (centre - spread) / (tries + _Z**2)), min(1, (centre + spread) / (tries + _Z**2))

    def __str__(self) -> str:
        if not self.tries:
            return "0/0"
        low, high = self.interval
        return f"{self.hits}/{self.tries} = {self.hits / self.tries:.0%} ({low:.0%} to {high:.0%})"
