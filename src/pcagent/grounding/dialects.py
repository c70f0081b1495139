"""How each family of pointing models is asked for a point, and how it answers."""

import re
from dataclasses import dataclass

from pcagent.core.errors import UserError
from pcagent.core.geometry import Box, Point, Size


@dataclass(frozen=True)
class Dialect:
    prompt: str
    pattern: str  # Matches each point of a reply, with its x and y as the two groups.
    span: int  # The coordinate of the far edge.

    def points(self, reply: str, size: Size) -> list[Point]:
        """The reply's points, as pixels of a picture of `size`."""
        pairs = [(float(x), float(y)) for x, y in re.findall(self.pattern, reply)]
        return [Box(0, 0, *size).point_at(x / self.span, y / self.span) for x, y in pairs if max(x, y) <= self.span]


_NUMBER = r"(\d{1,5}(?:\.\d+)?)"

DIALECTS = {
    "molmo": Dialect("Point to {description}", rf'\bx\d*="\s*{_NUMBER}"\s+y\d*="\s*{_NUMBER}"', 100),
}


def dialect_named(name: str) -> Dialect:
    if name.lower() not in DIALECTS:
        raise UserError(f"There is no pointing dialect {name!r}.", f"Use one of: {', '.join(DIALECTS)}.")
    return DIALECTS[name.lower()]
