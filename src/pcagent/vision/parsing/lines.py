"""Reads a run of blobs as one line of text, without the carets, underlines and dots that mislead the recogniser."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from pcagent.core.geometry import Box
from pcagent.vision.parsing.segments import Blob, Plane, Segments, blob_in, bounds
from pcagent.vision.recognition import HEIGHT, Character, recognise

# On 284 labels the recogniser was as right at this share of a line's width as at all of it, and that much quicker.
_SQUEEZE = 0.8
# A line with a doubtful letter may have been too crowded, and is read again at this width.
_STRETCH, _DOUBTFUL = 1.2, 0.75
_SOLID = 110


@dataclass(frozen=True, eq=False)
class Piece:
    """A blob and what was read in it."""

    blob: Blob
    text: str  # With a space before it, if it begins a word.
    score: float


def without_caret(chain: list[Blob], segments: Segments) -> list[Blob]:
    """A caret is a solid bar at one end that reaches above the letters and below their foot. It reads as an l."""
    for end in -1, 0:
        blob = chain[end]
        if blob.box.height < segments.unit:
            continue
        columns = (blob.ink.min(axis=0) > 0.6 * blob.contrast)[:: -1 if end else 1]
        # The frame of a chosen cell is such a bar too, with a handle that sticks out.
        if not (bar := int(np.flatnonzero(columns[: max(5, blob.box.height // 4)]).max(initial=-1)) + 1):
            continue
        box = blob.box._replace(right=blob.box.right - bar) if end else blob.box._replace(left=blob.box.left + bar)
        rest = blob_in(segments.pixels, box, blob.ground)
        others = [each for each in (rest if other is blob else other for other in chain) if each]
        if not others or (blob.box.top < bounds(others).top and blob.box.bottom > foot(others) + 1):
            return others
    return chain


def foot(blobs: Sequence[Blob]) -> float:
    """The line on which the letters stand."""
    feet = [
        blob.box.bottom - solid[::-1].argmax(axis=0)[solid.any(axis=0)]
        for blob in blobs
        for solid in [blob.ink > blob.contrast / 2]
    ]
    return float(np.percentile(np.concatenate(feet), 70))


def may_read_as(text: str, box: Box, unit: int) -> bool:
    """By its shape alone, in any usual font. It may also be in capitals, or have an icon or a colon with it."""
    narrowest, widest = _aspects(text)
    return narrowest * min(box.height, unit) <= box.width <= (widest + 1.5) * box.height


@functools.lru_cache(16)
def _aspects(text: str) -> tuple[float, float]:
    """Its least and its greatest width for its height, whether or not it has letters that reach below the line."""
    ems = sum(1 if ord(c) > 0x2E80 else 0.25 if c in " fijlrtI.,:;'!()" else 0.8 if c in "mwMW" else 0.55 for c in text)
    return 0.8 * ems, max(1.9 * ems, 0.95 * len(text))


class Line:
    """The ink of a chain alone, black on white, so that neither a border nor a highlight changes what is read."""

    def __init__(self, chain: Sequence[Blob], segments: Segments) -> None:
        self.chain, box = chain, bounds(chain)
        size = max(box.height, min(segments.unit, round(1.3 * box.height)))
        above, beside = round(0.22 * size) + (size - box.height) // 2, round(0.3 * size)
        self.box = Box(box.left - beside, box.top - above, box.right + beside, box.bottom + above)
        ink, strongest = np.zeros((self.box.height, self.box.width), np.uint8), max(blob.contrast for blob in chain)
        for blob in chain:
            left, top, right, bottom = blob.box.moved(-self.box.left, -self.box.top)
            ink[top:bottom, left:right] = blob.ink * (255 / max(blob.contrast, 0.7 * strongest))
        self.underscores, self.ending = list[float](), ""
        base = round(foot(chain)) - self.box.top
        if segments.rules_touching(box.grown(1)):
            _erase_flat_parts(ink, base, size)  # What is left of a link's underline.
        else:
            self.underscores = [x / self.box.width for x in _without_underlines(ink, base, size)]
            self.ending = _without_dots(ink, base, size)
        self.picture = 255 - ink

    def at(self, stretch: float) -> tuple[Plane, int]:
        return self.picture, round(stretch * self.box.width * HEIGHT / self.box.height)


def _parts(ink: Plane) -> list[Box]:
    stats = cv2.connectedComponentsWithStats((ink > _SOLID).view(np.uint8))[2]
    return sorted(Box.at(*part[:4]) for part in stats[1:].tolist())


def _erase_flat_parts(ink: Plane, base: int, size: int) -> None:
    for left, top, right, bottom in _parts(ink):
        if top >= base and bottom - top <= 1 + size // 12:
            ink[top : bottom + 1, max(left - 1, 0) : right + 1] = 0


def _without_underlines(ink: Plane, base: int, size: int) -> list[float]:
    """A line under a letter marks a shortcut, and would make an E of an F. Gives the places of those under none."""
    underscores = list[float]()
    for y in range(max(base, 1), len(ink)):
        row = ink[y].astype(int)
        if row.max() < _SOLID // 2:
            continue
        is_even = (row[1:] > _SOLID // 2) & (np.abs(np.diff(row)) <= 12)
        for left, right in np.flatnonzero(np.diff(is_even, prepend=False, append=False)).reshape(-1, 2).tolist():
            if right + 1 - left < max(4, 0.33 * size):
                continue
            is_bare = (ink[: base - 1, left : right + 1].max(axis=0) > _SOLID).mean() < 0.4
            if is_bare and right - left <= size and not any(left <= x <= right for x in underscores):
                underscores.append((left + right) / 2)
            elif (
                not is_bare and y <= base + size // 10 and ink[y + 2 + size // 12 :, left:right].max(initial=0) < _SOLID
            ):
                ink[y : y + 2, max(left - 1, 0) : right + 2] = 0
    return underscores


def _without_dots(ink: Plane, base: int, size: int) -> str:
    """Before three dots the recogniser leaves out letters, as if the word had been cut short."""
    *letters, one, two, three = [Box(0, 0, 0, 0)] * 3 + _parts(ink)
    if len(letters) < 4 or any(
        max(d.width, d.height) > 1 + size / 5 or abs(d.bottom - base) > 1 for d in (one, two, three)
    ):
        return ""
    ink[one.top - 1 :, one.left - 1 :] = 0
    return "..."


def recognised(lines: Sequence[Line]) -> Iterator[list[Piece]]:
    def doubt(characters: Sequence[Character]) -> float:
        return min((each.score for each in characters if each.text.isalnum()), default=1)

    first = dict(zip(lines, recognise([line.at(_SQUEEZE) for line in lines]), strict=True))
    doubtful = [line for line, read in first.items() if len(read) > 2 and doubt(read) < _DOUBTFUL]
    second = dict(zip(doubtful, recognise([line.at(_STRETCH) for line in doubtful]), strict=True))
    for line in lines:
        characters = max(first[line], second.get(line) or first[line], key=doubt)
        ending = (Character(dot, 1, 1) for dot in line.ending)
        yield _pieces(line.chain, line.box, [*_with_underscores(characters, line.underscores), *ending])


def _with_underscores(characters: Sequence[Character], places: Sequence[float]) -> Sequence[Character]:
    """The recogniser takes many a one for a space."""
    for place in places if sum(each.text == "_" for each in characters) < len(places) else ():
        before, after = [c for c in characters if c.across < place], [c for c in characters if c.across >= place]
        if "_" not in (each.text for each in (*before[-1:], *after[:1])):
            before = before[:-1] if before and before[-1].text == " " else before
            characters = [*before, Character("_", place, 1), *(after[1:] if after and after[0].text == " " else after)]
    return characters


def _pieces(chain: Sequence[Blob], box: Box, characters: Sequence[Character]) -> list[Piece]:
    """Gives each character to the blob in which it stands."""
    borders = [(one.box.right + other.box.left) / 2 for one, other in pairwise(chain)]
    texts, scores, space = [""] * len(chain), [list[float]() for _ in chain], ""
    for character in characters:
        if character.text.isspace():
            space = " "
            continue
        index = int(np.searchsorted(borders, box.left + character.across * box.width))
        # The recogniser drops a space now and then, and the gap does not.
        if index and not texts[index] and _is_a_space(chain[index - 1], chain[index], texts[index - 1], character.text):
            space = " "
        texts[index] += space + character.text
        scores[index].append(character.score)
        space = ""
    return [Piece(blob, texts[n], sum(scores[n]) / max(1, len(scores[n]))) for n, blob in enumerate(chain)]


def _is_a_space(before: Blob, after: Blob, text: str, following: str) -> bool:
    is_wide = after.box.left - before.box.right >= 0.42 * max(before.box.height, after.box.height, 10)
    return is_wide and bool(re.fullmatch(r"[a-z][A-Z]", text[-1:] + following))
