"""A picture as a scene, for finding things in a file instead of on a screen."""

from pathlib import Path

from PIL import Image

from pcagent.core.errors import UserError
from pcagent.core.geometry import Box, Point, Size
from pcagent.core.screen import Element, Observation


class Picture:
    def __init__(self, frame: Image.Image) -> None:
        self._seen = Observation(frame, 0, None)

    @classmethod
    def open(cls, path: Path) -> "Picture":
        try:
            with Image.open(path) as image:
                return cls(image.convert("RGB"))
        except (OSError, Image.DecompressionBombError) as error:
            raise UserError(f"Cannot read {path} as a picture ({error}).", "Name a PNG, JPEG or WebP file.") from error

    def observe(self) -> Observation:
        return self._seen

    def size(self) -> Size:
        return self._seen.size

    def find_text(self, text: str) -> list[tuple[Box, Box]]:
        return []

    def element_at(self, point: Point) -> Element | None:
        return None

    def elements(self, blocked: bool = False) -> list[Element]:
        return []

    def cells(self, only: tuple[int, int] | None = None) -> list[Element]:
        return []
