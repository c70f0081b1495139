"""Reads episodes' frames for what a redaction must know: where they show a text, and what they show in a region."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from PIL import Image, ImageDraw

from pcagent.core.geometry import Box
from pcagent.store.files import write_whole
from pcagent.store.redaction.rewriting import Rewriting
from pcagent.vision.ocr import Reader
from pcagent.vision.spotting import Spot, spots

SHEET_FILE = "matches.png"
MAX_ON_SHEET = 200
_SHEET_WIDTH, _NUMBER_WIDTH, _TALLEST = 900, 70, 200


@dataclass(frozen=True)
class Found:
    spots: tuple[Spot, ...]
    in_regions: tuple[str, ...]


class Search:
    """A frame that a copy shares with its original is read once, and so gives the very same boxes."""

    def __init__(self, texts: Sequence[str], regions: Sequence[Box]) -> None:
        self._texts, self._reader = texts, Reader()
        self._regions = {region: Reader() for region in regions}
        self._found: dict[bytes, Found] = {}

    def of(self, frame: Image.Image) -> Found:
        if not (self._texts or self._regions):
            return Found((), ())
        key = hashlib.sha256(frame.tobytes()).digest()
        if key not in self._found:
            lines = self._reader.read(frame) if self._texts else []
            read = []
            for region, reader in self._regions.items():
                if (part := region.intersection(Box(0, 0, *frame.size))).area:
                    read += [line.text for line in reader.read(frame.crop(part))]
            self._found[key] = Found(tuple(spot for text in self._texts for spot in spots(text, lines)), tuple(read))
        return self._found[key]


def excerpt(frame: Image.Image, boxes: Sequence[Box], sure: bool) -> Image.Image:
    """The boxes, outlined, with some of what is round them."""
    frame = frame.copy()
    for box in boxes:
        ImageDraw.Draw(frame).rectangle(box, outline="red" if sure else "blue", width=2)
    around = reduce(Box.union, boxes).grown(16)
    wide = around._replace(left=around.left - 150, right=around.right + 150)
    picture = frame.crop(wide.intersection(Box(0, 0, *frame.size)))
    picture.thumbnail((_SHEET_WIDTH - _NUMBER_WIDTH, _TALLEST))
    return picture


def write_sheet(path: Path, excerpts: dict[int, Image.Image]) -> None:
    """One below the other, each beside its number."""
    sheet = Image.new("RGB", (_SHEET_WIDTH, sum(picture.height + 8 for picture in excerpts.values())), "lightgray")
    top = 4
    for number, picture in excerpts.items():
        ImageDraw.Draw(sheet).text((8, top + picture.height // 2 - 14), str(number), "black", font_size=24)
        sheet.paste(picture, (_NUMBER_WIDTH, top))
        top += picture.height + 8
    sheet.save(data := io.BytesIO(), "PNG")
    write_whole(path, data.getvalue())


def shows_any(pictures: Sequence[Image.Image], rewriting: Rewriting) -> bool:
    """Whether one of a workflow's pictures was cut from a place that is to be black."""
    for number in rewriting.frames:
        if boxes := rewriting.boxes_in(number):
            frame = rewriting.episode.frames[number].convert("L")
            places = filter(None, (_place_of(picture, frame) for picture in pictures))
            if any(place.intersection(box).area for place in places for box in boxes):
                return True
    return False


def _place_of(picture: Image.Image, frame: Image.Image) -> Box | None:
    """Where a grey picture was cut from a grey frame, if it was."""
    data, pixels, width = picture.tobytes(), frame.tobytes(), picture.width
    row = max(range(picture.height), key=lambda y: len(set(data[y * width : (y + 1) * width])))
    line = data[row * width : (row + 1) * width]
    at = pixels.find(line) if len(set(line)) > 1 else -1
    while at >= 0:
        box = Box.at(at % frame.width, at // frame.width - row, *picture.size)
        if frame.crop(box).tobytes() == data:
            return box
        at = pixels.find(line, at + 1)
    return None
