"""Reads the text in pictures, with RapidOCR's bundled models."""

import functools
import os
import threading
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageChops

from pcagent.core.geometry import Box
from pcagent.vision.tiles import changed_boxes

# Lines near a change are read again whole, with some ground round them.
_MARGIN = 12
# The detector takes 200 MB for each million pixels.
_STRIP_PIXELS, _OVERLAP, _STRIPS_KEPT = 500_000, 24, 256
# The engine keeps each call's options in itself, and one call already uses every core.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Word:
    text: str
    box: Box


@dataclass(frozen=True)
class Line:
    text: str
    box: Box
    words: tuple[Word, ...]
    score: float  # The engine's confidence, from 0 to 1.

    def moved(self, dx: int, dy: int) -> "Line":
        words = tuple(Word(word.text, word.box.moved(dx, dy)) for word in self.words)
        return Line(self.text, self.box.moved(dx, dy), words, self.score)


_strips: dict[object, list[Line]] = {}


class Reader:
    """Remembers the last picture, and reads only the regions in which the next one differs."""

    def __init__(self) -> None:
        self._picture: Image.Image | None = None
        self._lines: list[Line] = []

    def read(self, picture: Image.Image) -> list[Line]:
        whole = Box(0, 0, *picture.size)
        if self._picture is None or self._picture.size != picture.size:
            regions, kept = [whole], list[Line]()
        else:
            regions, kept = _regions(changed_boxes(self._picture, picture), self._lines)
        self._lines = kept + [line for region in regions for line in _read(picture, region.intersection(whole))]
        self._picture = picture.copy()
        return list(self._lines)


def read_picture(picture: Image.Image) -> list[Line]:
    """For one that may come again unchanged, as a wallpaper does. It is read in strips, which bounds the memory."""
    height, lines = max(4 * _OVERLAP, _STRIP_PIXELS // picture.width), list[Line]()
    for top in range(0, picture.height, height):
        start = max(0, top - _OVERLAP)
        strip = picture.crop((0, start, picture.width, min(picture.height, top + height + _OVERLAP)))
        if (read := _strips.get(key := (strip.size, zlib.crc32(strip.tobytes())))) is None:
            if len(_strips) >= _STRIPS_KEPT:
                _strips.clear()
            read = _strips[key] = Reader().read(strip)
        lines += (line.moved(0, start) for line in read if top <= start + line.box.centre.y < top + height)
    return lines


def read_line(picture: Image.Image) -> str:
    """For a picture that holds one line and nothing else. It is not searched for text first."""
    with _ONE_AT_A_TIME:
        return "".join(_engine()(picture, use_det=False, return_word_box=False).txts or ())


def _regions(changes: list[Box], lines: list[Line]) -> tuple[list[Box], list[Line]]:
    """Grows the changes until they cut no line and no other change. Also gives the lines that they leave alone."""
    regions: list[Box] = []
    pending = [change.grown(_MARGIN) for change in changes]
    while pending:
        region = pending.pop()
        touched = [other for other in regions if other.intersection(region).area]
        cut = [line.box.grown(2) for line in lines if line.box.intersection(region).area]
        grown = functools.reduce(Box.union, touched + cut, region)
        regions = [other for other in regions if other not in touched]
        (regions if grown == region else pending).append(grown)
    return regions, [line for line in lines if not any(line.box.intersection(region).area for region in regions)]


def _read(picture: Image.Image, region: Box) -> list[Line]:
    def box(corners: Any) -> Box:
        (left, top), (right, bottom) = np.min(corners, axis=0), np.max(corners, axis=0)
        return Box(int(left), int(top), int(right) + 1, int(bottom) + 1).moved(region.left, region.top)

    # The detector overlooks a lone word in a large blank, and blank costs as much time as text.
    crop = picture.crop(region)
    content = ImageChops.difference(crop, Image.new(crop.mode, crop.size, crop.getpixel((0, 0)))).getbbox()
    if content is None:
        return []
    region = Box(*content).moved(region.left, region.top).grown(_MARGIN).intersection(region)
    with _ONE_AT_A_TIME:
        result = _engine()(picture.crop(region), use_det=True, return_word_box=True)
    if not getattr(result, "txts", None):
        return []
    return [
        Line(text, box(corners), tuple(Word(word, box(at)) for word, _, at in words if at is not None), float(score))
        for text, corners, words, score in zip(
            result.txts, result.boxes, result.word_results, result.scores, strict=True
        )
    ]


@functools.cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    # By default a small crop is enlarged to 736 pixels a side, and takes as long as a whole screen.
    sizes = {"Det.limit_type": "min", "Det.limit_side_len": 32, "Global.max_side_len": 4096}
    return RapidOCR(params={"Global.use_cls": False, "Global.log_level": "critical", **sizes})
