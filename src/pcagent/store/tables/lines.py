"""What every file format is first read into."""

from collections.abc import Iterator
from typing import NamedTuple

from pcagent.core.errors import UserError


class Fault(NamedTuple):
    """Something unreadable. It is kept as a value, since it matters only if it lies in the part that is asked for."""

    problem: str
    remedy: str

    def at(self, place: str) -> UserError:
        return UserError(f"{place} {self.problem}.", self.remedy)


class Line(NamedTuple):
    place: str  # As a message names it: "Line 3 of people.csv".
    cells: list[str | Fault]
    fault: Fault | None = None


Sheet = Iterator[Line]
