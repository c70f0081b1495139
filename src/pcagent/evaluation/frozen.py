"""A benchmark scene as it was when it was labelled: its screenshot, and what its programs reported."""

import gzip
import re
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

from PIL.Image import Image
from pydantic import TypeAdapter

from pcagent.core.errors import StoreError
from pcagent.core.geometry import Box, Point, Size
from pcagent.core.roles import MENU_ITEMS, Role
from pcagent.core.screen import Element, Observation, Window, cell_address
from pcagent.core.words import SPACED
from pcagent.store.files import decode

# A word, a Chinese character or a mark.
TOKEN = re.compile(rf"{SPACED}+|\S")

_PRESSABLE = {Role.BUTTON, Role.LINK, Role.RADIO_BUTTON, *MENU_ITEMS}
# A menu's items reach this far beyond its window.
_BORDER = 2


@dataclass(frozen=True)
class Report:
    active: Window | None
    windows: list[Window]  # Front to back.
    elements: list[Element]
    blocked: list[Element]
    cells: list[Element]
    tokens: list[tuple[str, Box, Box]]  # In reading order, with the boxes of the first and last character.
    probes: list[tuple[Point, Element | None]]  # What `element_at` said where boxes overlap.

    @classmethod
    def read(cls, path: Path) -> "Report":
        try:
            return decode(gzip.decompress(path.read_bytes()), TypeAdapter(cls), str(path))
        except (OSError, EOFError, zlib.error) as error:
            raise StoreError(f"Cannot read {path} ({error}).", "Restore it from the repository.") from error

    def write(self, path: Path) -> None:
        path.write_bytes(gzip.compress(TypeAdapter(Report).dump_json(self, exclude_defaults=True), mtime=0))


class FrozenScene:
    """Answers as the desktop did, with no program running."""

    def __init__(self, frame: Image, report: Report) -> None:
        self._frame, self._report = frame, report
        self._probed = {self.innermost(point): answer for point, answer in report.probes}

    def observe(self) -> Observation:
        return Observation(self._frame, time.monotonic(), self._report.active)

    def size(self) -> Size:
        return Size(*self._frame.size)

    def elements(self, blocked: bool = False) -> list[Element]:
        return list(self._report.blocked if blocked else self._report.elements)

    def cells(self, only: tuple[int, int] | None = None) -> list[Element]:
        return [cell for cell in self._report.cells if only in (None, cell_address(cell.name))]

    def find_text(self, text: str) -> list[tuple[Box, Box]]:
        wanted, tokens = TOKEN.findall(text), self._report.tokens
        runs = (tokens[start : start + len(wanted)] for start in range(len(tokens)))
        return [(run[0][1], run[-1][2]) for run in runs if run and [token for token, _, _ in run] == wanted]

    def element_at(self, point: Point) -> Element | None:
        """Boxes do not say which of two layers is on top, so a probe among the same elements decides."""
        innermost = self.innermost(point)
        if not innermost:
            return None
        if innermost in self._probed:
            return self._probed[innermost]
        smallest = min(reversed(innermost), key=lambda element: element.box.area)
        if smallest.role in _PRESSABLE or smallest.holds_input:
            return smallest
        around = [other for other in self._under(point) if other.role in _PRESSABLE and _holds(other, smallest)]
        return around[-1] if around else smallest

    def innermost(self, point: Point) -> tuple[Element, ...]:
        """The elements at a point that hold no other there. There are several where layers overlap."""
        under = self._under(point)
        return tuple(element for element in under if not any(_holds(element, other) for other in under))

    def _under(self, point: Point) -> list[Element]:
        report = self._report
        window = next((window for window in report.windows if window.box.contains(point)), None)
        if window is None:
            return []
        frame = window.box.grown(_BORDER)
        listed = (*report.elements, *report.blocked, *(() if window.dialog else report.cells))
        under = [element for element in listed if element.box.contains(point) and frame.encloses(element.box)]
        # Under a menu that reports nothing lie only the elements that it hides.
        return [element for element in under if not element.covered] or ([] if window.dialog else under)


def _holds(outer: Element, inner: Element) -> bool:
    if not inner.path:  # A cell, which is listed apart from its window's tree.
        return bool(outer.path) and outer.box.encloses(inner.box)
    return 0 < len(outer.path) < len(inner.path) and inner.path[: len(outer.path)] == outer.path
