"""An episode's frames: lossless WebP, each one whole or the changed tiles over the one before."""

import io
import re
from contextlib import suppress
from pathlib import Path

from PIL import Image

from pcagent.core.errors import StoreError
from pcagent.core.geometry import Point
from pcagent.store.files import write_whole
from pcagent.vision.tiles import TILE, changed_tiles

# Bounds both the work of opening one frame and the frames that one damaged file takes with it.
WHOLE_EVERY = 30
# Effort pays on office screens, which have few colours. On photographs the least effort is 5% larger and five
# times faster.
_OFFICE_COLOURS = 20_000
_THOROUGH, _QUICK, _LEAST = {"method": 3, "quality": 75}, {"method": 1, "quality": 25}, {"method": 0, "quality": 0}
_NAME = re.compile(r"(\d+)(?:\+(\d+)\+(\d+))?\.webp")


class FrameWriter:
    """Frames must be written in the order of their numbers."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._previous: Image.Image | None = None
        self._number = self._whole_at = 0
        self.bytes = 0

    def write(self, number: int, frame: Image.Image, hurry: bool = False) -> None:
        previous, name, image = self._previous, f"{number:06}.webp", frame
        follows = number == self._number + 1 and number - self._whole_at < WHOLE_EVERY
        if previous is None or previous.size != frame.size or not follows:
            self._whole_at = number
        else:
            corner, image = changed_tiles(previous, frame) or (Point(0, 0), Image.new("RGBA", (1, 1)))
            name = f"{number:06}+{corner.x}+{corner.y}.webp"
        data = io.BytesIO()
        effort = _LEAST if image.getcolors(_OFFICE_COLOURS) is None else _QUICK if hurry else _THOROUGH
        image.save(data, "WEBP", lossless=True, **effort)
        write_whole(self._folder / name, data.getvalue())
        self.bytes += data.tell()
        self._previous, self._number = frame, number


class Frames:
    """Reads frames by number. Reading them in order decodes each file once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[int, tuple[Path, Point | None]] = {}
        self._latest: tuple[int, Image.Image] | None = None
        for path in folder.glob("*.webp"):
            if name := _NAME.fullmatch(path.name):
                self._files[int(name[1])] = path, Point(int(name[2]), int(name[3])) if name[2] else None

    def __contains__(self, number: int | None) -> bool:
        return number in self._files

    @property
    def numbers(self) -> list[int]:
        return sorted(self._files)

    @property
    def names(self) -> list[str]:
        return [self._files[number][0].name for number in self.numbers]

    def surely_differ(self, before: int, after: int) -> bool:
        """By more than a tile's width. Where False, only the pixels can tell; this decodes none."""
        path, corner = self._files.get(after, (None, None))
        if path is None or corner is None or after != before + 1:
            return False
        with suppress(OSError, Image.DecompressionBombError), Image.open(path, formats=["WEBP"]) as patch:
            return patch.width > 2 * TILE
        return False

    def copy(self, first: int, last: int, folder: Path) -> None:
        """Those frames and the ones between, under their own numbers. Only the first is encoded again."""
        FrameWriter(folder).write(first, self[first])
        for number in range(first + 1, last + 1):
            if number in self._files:
                path = self._files[number][0]
                write_whole(folder / path.name, path.read_bytes())

    def __getitem__(self, number: int) -> Image.Image:
        if self._latest is None or self._latest[0] != number:
            self._latest = number, self._compose(number)
        return self._latest[1].copy()

    def _compose(self, number: int, depth: int = 0) -> Image.Image:
        """Builds on the latest frame in place, once every patch on the way has been decoded."""
        if self._latest and self._latest[0] == number:
            return self._latest[1]
        try:
            path, corner = self._files[number]
            with Image.open(path, formats=["WEBP"]) as image:
                if corner is None:
                    return image.convert("RGB")
                if depth < WHOLE_EVERY:
                    patch = image.convert("RGBA")
                    frame = self._compose(number - 1, depth + 1)
                    frame.paste(patch, corner, patch)
                    return frame
        except (KeyError, OSError, Image.DecompressionBombError):
            pass
        raise StoreError(f"Frame {number} in {self._folder} is missing or damaged.", "Restore it from a copy.")
