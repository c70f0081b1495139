"""Whether a screen shows a demonstration's window, where there are only pixels to tell by."""

from functools import cached_property

from PIL import Image, ImageChops

from pcagent.agent.signs import SURE, gist, read_off
from pcagent.core.geometry import Box
from pcagent.vision.likeness import plainly_changed_tiles
from pcagent.vision.ocr import Reader

# Of the window's words, the share that must be on the screen. What a window shows may differ from run to run, so
# less is asked of one that was in front already.
ARRIVED, STAYED = 0.5, 0.2
# Of as many tiles as have something drawn in them, the share that may differ before the words are read.
_NEARLY_SAME = 0.25
_BORDER = 4  # All windows have the same.
_SHORTEST = 3  # Bytes. OCR takes many an icon for a letter or two.


class Looks:
    """A window, as a demonstration saw it."""

    def __init__(self, frame: Image.Image, box: Box) -> None:
        self._box = box.grown(-_BORDER).intersection(Box(0, 0, *frame.size))
        self._picture = frame.crop(self._box) if self._box.area else None

    def is_on(self, screen: Image.Image, share: float, reader: Reader) -> bool:
        if self._picture is None:
            return False
        drawn = plainly_changed_tiles(self._picture, ImageChops.offset(self._picture, 1, 0))
        if plainly_changed_tiles(self._picture, screen.crop(self._box)) <= _NEARLY_SAME * drawn:
            return True
        there = " ".join(word for text in read_off(screen, reader) for word in gist(text))
        return bool(self._words) and sum(word in there for word in self._words) >= share * len(self._words)

    @cached_property
    def _words(self) -> set[str]:
        texts = read_off(self._picture, Reader(), SURE) if self._picture else []
        return {word for text in texts for word in gist(text) if len(word.encode()) >= _SHORTEST}
