"""Desktops that give a picture and nothing else: no windows, no elements, and no word on whether input was taken."""

from abc import ABC, abstractmethod
from copy import copy
from typing import TYPE_CHECKING, Self

from pcagent.core.geometry import Box, Point, Size
from pcagent.core.screen import Element, Observation, Window, cell_address

if TYPE_CHECKING:
    from PIL.Image import Image

    from pcagent.vision.parsing.screens import Parsed

_APPLICATION = "remote desktop"

IGNORED = "The VNC server may be view-only, its screen may be locked, or no window there may have the keyboard."


def parsed(frame: "Image", sought: str | None = None) -> "Parsed":
    from pcagent.vision.parsing.screens import parse  # OpenCV is slow to load.

    return parse(frame, sought)


class PixelScene(ABC):
    """Answers from its picture what other scenes ask their programs."""

    _sought: str | None = None
    _last: "tuple[Image, Parsed] | None" = None

    @abstractmethod
    def observe(self) -> Observation: ...

    def seeking(self, text: str) -> Self:
        """The same scene, in which only what may be that text is sure to have been read."""
        narrowed = copy(self)
        narrowed._sought, narrowed._last = text, None
        return narrowed

    def size(self) -> Size:
        return self.observe().size

    def elements(self, blocked: bool = False) -> list[Element]:
        return [element for element in self._parsed().elements if element.covered == blocked]

    def element_at(self, point: Point) -> Element | None:
        return self._parsed().element_at(point)

    def cells(self, only: tuple[int, int] | None = None) -> list[Element]:
        return [cell for cell in self._parsed().cells if only in (None, cell_address(cell.name))]

    def find_text(self, text: str) -> list[tuple[Box, Box]]:
        return self._parsed().find_text(text)

    def _parsed(self) -> "Parsed":
        frame, last = self.observe().frame, self._last
        if last is None or last[0] is not frame:
            last = self._last = frame, parsed(frame, self._sought)
        return last[1]


def whole_screen(size: Size) -> Window:
    """What such a desktop reports as its active window. Episodes keep it, so they too can be told apart."""
    return Window("Remote desktop", _APPLICATION, Box(0, 0, *size))


def is_pixels_only(window: Window | None) -> bool:
    return window is not None and window.application == _APPLICATION
