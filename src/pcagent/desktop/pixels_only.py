"""Desktops that give a picture and nothing else: no windows, no elements, and no word on whether input was taken."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from pcagent.core.geometry import Box, Point, Size
from pcagent.core.screen import Element, Observation, Window

if TYPE_CHECKING:
    from PIL.Image import Image

    from pcagent.vision.parsing.screens import Parsed

_APPLICATION = "remote desktop"

IGNORED = "The VNC server may be view-only, its screen may be locked, or no window there may have the keyboard."


def parsed(frame: "Image") -> "Parsed":
    from pcagent.vision.parsing.screens import parse  # OpenCV is slow to load.

    return parse(frame)


class PixelScene(ABC):
    """Answers from its picture what other scenes ask their programs."""

    @abstractmethod
    def observe(self) -> Observation: ...

    def size(self) -> Size:
        return self.observe().size

    def elements(self, blocked: bool = False) -> list[Element]:
        return [element for element in parsed(self.observe().frame).elements if element.covered == blocked]

    def element_at(self, point: Point) -> Element | None:
        return parsed(self.observe().frame).element_at(point)

    def cells(self, only: tuple[int, int] | None = None) -> list[Element]:
        return []

    def find_text(self, text: str) -> list[tuple[Box, Box]]:
        return parsed(self.observe().frame).find_text(text)


def whole_screen(size: Size) -> Window:
    """What such a desktop reports as its active window. Episodes keep it, so they too can be told apart."""
    return Window("Remote desktop", _APPLICATION, Box(0, 0, *size))


def is_pixels_only(window: Window | None) -> bool:
    return window is not None and window.application == _APPLICATION
