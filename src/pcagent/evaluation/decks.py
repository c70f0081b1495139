"""How well a deck is made, beyond holding the right words."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pptx
from PIL import ImageFont
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_AUTO_SIZE
from pptx.shapes.picture import Picture
from pptx.util import Pt

from pcagent.core.geometry import Box
from pcagent.evaluation import documents
from pcagent.evaluation.checks import lines

# Shares below which nobody would notice: of the smaller shape, of a box's height, and of a picture's proportions.
OVERLAP, OVERFLOW, DISTORTION = 0.05, 0.1, 0.03
LINE_HEIGHT = 1.2
_FURNITURE = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
_TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)


@dataclass(frozen=True)
class Quality:
    file: str
    completeness: float | None  # The share of the expected lines that are there, in any order.
    overflows: int
    overlaps: int
    leftovers: int  # Empty placeholders.
    distorted: int
    fonts: int  # Different typefaces.
    rubric: float | None = None  # A model's opinion, from 1 to 5.
    rubric_by: str | None = None


def measure(path: Path, expected: Sequence[str]) -> Quality:
    wanted, found = Counter(expected), Counter(lines(documents.read(path)))
    deck = pptx.Presentation(str(path))
    page = Box(0, 0, deck.slide_width or 0, deck.slide_height or 0)
    slides = [list(documents.shapes_of(slide)) for slide in deck.slides]
    shapes = [shape for slide in slides for shape in slide]
    texts = list(filter(_has_text, shapes))
    seen = [[_box(shape) for shape in slide if _has_text(shape) or isinstance(shape, Picture)] for slide in slides]
    return Quality(
        path.name,
        completeness=(wanted & found).total() / wanted.total() if wanted else None,
        overflows=sum(_overflows(shape, page) for shape in texts),
        overlaps=sum(_overlap(*pair) for boxes in seen for pair in itertools.combinations(boxes, 2)),
        leftovers=sum(map(_is_leftover, shapes)),
        distorted=sum(_is_distorted(shape) for shape in shapes if isinstance(shape, Picture)),
        fonts=len({run.font.name for shape in texts for line in shape.text_frame.paragraphs for run in line.runs}),
    )


def _has_text(shape: Any) -> bool:
    return bool(shape.has_text_frame and shape.text_frame.text.strip())


def _kind(shape: Any) -> Any:
    return shape.placeholder_format.type if shape.is_placeholder else None


def _box(shape: Any) -> Box:
    return Box.at(shape.left or 0, shape.top or 0, shape.width or 0, shape.height or 0)


def _overlap(one: Box, other: Box) -> bool:
    return one.intersection(other).area > OVERLAP * min(one.area, other.area)


def _is_leftover(shape: Any) -> bool:
    return _kind(shape) not in (None, *_FURNITURE) and shape.has_text_frame and not _has_text(shape)


def _is_distorted(picture: Any) -> bool:
    width, height = picture.image.size
    width *= 1 - picture.crop_left - picture.crop_right
    height *= 1 - picture.crop_top - picture.crop_bottom
    return bool(abs(picture.width * height - picture.height * width) > DISTORTION * picture.height * width)


def _overflows(shape: Any, page: Box) -> bool:
    """An estimate: lines are broken with one sans-serif font's widths, whatever the deck's own is."""
    frame, box = shape.text_frame, _box(shape)
    if box.intersection(page).area < (1 - OVERFLOW) * box.area:
        return True
    if frame.auto_size == MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE:
        return False
    usual = Pt(44 if _kind(shape) in _TITLES else 32 if shape.is_placeholder else 18)
    room = page.width if frame.word_wrap is False else box.width - frame.margin_left - frame.margin_right
    height = 0.0
    for paragraph in frame.paragraphs:
        size = max((run.font.size or paragraph.font.size or usual for run in paragraph.runs), default=usual)
        height += LINE_HEIGHT * size * sum(_rows(line, room / size) for line in paragraph.text.split("\v"))
    return bool(height > (1 + OVERFLOW) * box.height)


def _rows(line: str, ems: float) -> int:
    font, rows, used = ImageFont.load_default(100), 1, 0.0
    for word in line.split():
        width = font.getlength(f"{word} ") / 100
        rows, used = (rows + 1, width) if used and used + width > ems else (rows, used + width)
    return rows
