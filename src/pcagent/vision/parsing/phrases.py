"""Joins blobs into the phrases that belong to one control each, reads them, and sets icons and marks apart."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from pcagent.core.geometry import Box
from pcagent.vision.ocr import Word
from pcagent.vision.parsing.lines import Line, Piece, foot, may_read_as, recognised, without_caret
from pcagent.vision.parsing.segments import Blob, Colour, Segments, bounds, distance, is_level
from pcagent.vision.parsing.shapes import mark_of
from pcagent.vision.parsing.signs import OTHER_TINT, Sign, gap_round, set_apart, switches, tidied

# In heights of the text. A space is narrower than this, and the gap between two menus wider.
_SPACE = 0.68
# How many times as thick as the usual ones the strokes of bold text are.
BOLDER = 1.25
# It stands for the text of a line that was not read.
UNREAD = "__"
_SURE, _LEGIBLE = 0.9, 0.6
_SEPARATORS = frozenset("|›»>/·•")
_ELLIPSIS = re.compile(r"(?<=[^.…])(?:\.{2,}|\.*…\.*)$")
_WORD = re.compile(r"[A-Za-z]{2}|^[-+(]?\d[\d.,:/]*(?! ?\+)|[A-Z]-?\d|[\u3400-\u9fff]{2}")
_CHINESE = re.compile(r"[\u3400-\u9fff]")


@dataclass(frozen=True, eq=False)
class Phrase:
    pieces: tuple[Piece, ...]

    @cached_property
    def text(self) -> str:
        """A long dash at its end is the frame of a group, and an l by itself is a 1."""
        text = " ".join("1" if word == "l" else word for word in "".join(piece.text for piece in self.pieces).split())
        return _ELLIPSIS.sub("...", text.strip("— ").removeprefix(". "))

    @cached_property
    def box(self) -> Box:
        return bounds([piece.blob for piece in self.pieces])

    @cached_property
    def contrast(self) -> int:
        return max(piece.blob.contrast for piece in self.pieces)

    @property
    def score(self) -> float:
        return min(piece.score for piece in self.pieces if piece.text)

    @property
    def ground(self) -> Colour:
        return self.pieces[0].blob.ground

    @property
    def tint(self) -> tuple[float, ...]:
        return max(self.pieces, key=lambda piece: piece.blob.box.width).blob.tint

    @cached_property
    def weight(self) -> float:
        """How many pixels thick its strokes are."""
        solid = [piece.blob.ink > piece.blob.contrast / 2 for piece in self.pieces]
        strokes = sum(np.count_nonzero(np.diff(each, prepend=False, append=False)) for each in solid) / 2
        return float(sum(piece.blob.ink.sum() / piece.blob.contrast for piece in self.pieces) / max(strokes, 1))

    @property
    def words(self) -> Iterator[Word]:
        """Words that touch share their blob in proportion to their lengths."""
        for piece in self.pieces:
            text, box = piece.text.strip(), piece.blob.box
            for found in re.finditer(r"\S+", text):
                left, right = (box.left + box.width * at // len(text) for at in found.span())
                yield Word(found[0], Box(left, self.box.top, right, self.box.bottom))

    @property
    def parts(self) -> list["Phrase"]:
        """What may be links in it: the steps of a trail such as "Home > Orders", or else its coloured stretches."""
        parts, blobs = [list[Piece]()], [piece.blob for piece in self.pieces]
        for piece in self.pieces:
            # A slash in its words' own colour may be part of a name.
            is_plain = piece.text.strip() in ("/", "|", "·") and distance(piece.blob.tint, self.tint) <= OTHER_TINT
            if _is_a_separator(piece, blobs) and not is_plain:
                parts.append([])
            else:
                parts[-1].append(piece)
        if len(parts) > 1:
            return [Phrase(tuple(part)) for part in parts if any(re.search(r"\w", piece.text) for piece in part)]
        parts = [[self.pieces[0]]]
        for before, piece in pairwise(self.pieces):
            if piece.text.startswith(" ") and distance(before.blob.tint, piece.blob.tint) > OTHER_TINT:
                parts.append([])
            parts[-1].append(piece)
        runs = [Phrase(tuple(part)) for part in parts] if len(parts) > 1 else []
        return [run for run in runs if max(run.tint) - min(run.tint) > OTHER_TINT and len(run.text) > 1]


def read(segments: Segments, sought: str | None = None) -> tuple[list[Phrase], list[Sign]]:
    """With a text that is `sought`, lines that are plainly too long or too short for it are left unread."""
    unit, signs, words = segments.unit, switches(segments), list[Blob]()
    free = [blob for blob in segments.blobs if not any(sign.box.grown(2).contains(blob.box.centre) for sign in signs)]
    for chain in _chains(free, segments):
        own, others = set_apart(chain, segments)
        signs, words = signs + own, words + others

    phrases, lines, icons = list[Phrase](), list[Line](), list[Blob]()
    for chain in filter(None, (without_caret(chain, segments) for chain in _chains(words, segments))):
        box, may_be_text = bounds(chain), _may_be_text(chain, unit)
        if may_be_text and (sought is None or may_read_as(sought, box, unit) or _may_dismiss(box, segments)):
            lines.append(Line(chain, segments))
        elif may_be_text and box.width > 1.7 * box.height:
            phrases.append(Phrase(tuple(Piece(blob, UNREAD, 1) for blob in chain)))
        else:
            icons += chain

    doubtful = set[Phrase]()
    for pieces in recognised(lines):
        kept = _without_icons(pieces, unit)
        is_doubtful = not kept and len(pieces) == 1 and _may_be_a_letter(pieces[0], unit)
        phrase = Phrase(tuple(pieces if is_doubtful else kept))
        icons += (piece.blob for piece in pieces if piece not in phrase.pieces)
        phrases += [phrase] if phrase.text else []
        doubtful.update([phrase] if is_doubtful else [])
    signs += (Sign(blob, mark_of(blob, segments.pixels, unit)) for blob in icons)
    phrases = _rejoined(phrases, segments)
    lettered = [phrase for phrase in phrases if phrase in doubtful or _is_lettering(phrase, signs, unit)]
    signs += (Sign(p.blob, mark_of(p.blob, segments.pixels, unit)) for phrase in lettered for p in phrase.pieces)
    return [phrase for phrase in phrases if phrase not in lettered], tidied(signs, segments)


def _chains(blobs: Sequence[Blob], segments: Segments) -> list[list[Blob]]:
    """Runs of blobs on one line, on one ground, with no more than a space between them."""
    unit, chains = segments.unit, list[list[Blob]]()
    ends = defaultdict[int, dict[int, Box]](dict)  # For each band of rows, the chains in it and their last stretch.
    for blob in sorted(blobs, key=lambda blob: blob.box.left):
        box = blob.box
        bands = range(box.top // unit, box.bottom // unit + 1)
        near = {index: end for band in bands for index, end in ends[band].items() if box.left - end.right < 4 * unit}
        for index, end in sorted(near.items(), key=lambda item: -item[1].right):
            if _goes_on(end, chains[index][-1], blob, segments):
                chains[index].append(blob)
                box = box.union(end)
                break
        else:
            index = len(chains)
            chains.append([blob])
        for band in range(box.top // unit, box.bottom // unit + 1):
            ends[band][index] = box
    return chains


def _goes_on(line: Box, last: Blob, blob: Blob, segments: Segments) -> bool:
    box, unit = blob.box, segments.unit
    low, high = sorted((line.height, box.height))
    shared = min(line.bottom, box.bottom) - max(line.top, box.top)
    if shared < 0.5 * low and not (box.height < 0.5 * line.height and 0 <= box.top - line.bottom + 2 <= 3):
        return False
    if box.left - line.right > _SPACE * max(min(high, 1.6 * max(low, 0.8 * unit)), 0.9 * unit):
        return False
    return distance(last.ground, blob.ground) <= 24 and segments.panel_around(last.box) is segments.panel_around(box)


def _may_be_text(chain: Sequence[Blob], unit: int) -> bool:
    box = bounds(chain)
    if len(chain) == 1 and box.height > 1.25 * unit and 0.85 <= box.width / box.height <= 1.3:
        return not chain[0].is_one_shape
    return box.height >= max(5, 0.35 * unit) and box.width >= 3 and max(blob.contrast for blob in chain) >= 28


def _may_dismiss(text: Box, segments: Segments) -> bool:
    """A dialog is known by its OK or its Cancel, so short words on buttons are always read."""
    panel = segments.panel_around(text) if 1.3 * text.height < text.width < 6 * text.height else None
    if panel is None or not 1.6 * text.height <= panel.box.height <= 5 * segments.unit:
        return False
    return abs(panel.box.centre.x - text.centre.x) <= segments.unit


def _may_be_a_letter(piece: Piece, unit: int) -> bool:
    """It counts as one if it turns out to belong to the word beside it."""
    box, text = piece.blob.box, piece.text.strip()
    return len(text) == 1 and piece.score >= _LEGIBLE and box.width < 0.85 * box.height <= unit


def _without_icons(pieces: list[Piece], unit: int) -> list[Piece]:
    """An icon reads as nothing, as a symbol, as a Chinese character among Latin ones, or doubtfully."""

    def is_an_icon(piece: Piece, rest: Sequence[Piece]) -> bool:
        box, text = piece.blob.box, piece.text.strip()
        if box.width > 1.7 * box.height and text:
            return piece.score < _LEGIBLE
        if not rest:
            is_print = box.height <= 1.15 * unit or len(text) > 1 or box.width < 0.8 * box.height
            is_plain = re.fullmatch(r"[0-9A-Za-z].*|.+\w.*", text) and text not in "xX"
            return not (is_plain and is_print and piece.score >= _SURE)
        if _is_a_separator(piece, [piece.blob, *(other.blob for other in rest)]) and text != "/":
            return True
        if (
            box.height < 0.6 * unit
            or box.width < 0.55 * box.height
            or gap_round(piece.blob, [p.blob for p in rest]) < 3
        ):
            return False
        if _CHINESE.fullmatch(text):
            return piece.score < _SURE or not any(_CHINESE.search(other.text) for other in rest)
        line = bounds([other.blob for other in rest])
        if len(text) == 1 and box.top < line.top - 1 and box.bottom > foot([other.blob for other in rest]) + 1:
            return True
        return not re.search(r"[\w&%$€£¥#@+=*?()\[\]\"“”<>]", text) or piece.score < _LEGIBLE

    kept = list(pieces)
    for end in 0, -1:
        while kept and is_an_icon(kept[end], [piece for piece in kept if piece is not kept[end]]):
            del kept[end]
    letters = sum(len(piece.text) for piece in kept)
    return kept if letters and sum(piece.score * len(piece.text) for piece in kept) >= _LEGIBLE * letters else []


def _is_a_separator(piece: Piece, blobs: Sequence[Blob]) -> bool:
    box, text = piece.blob.box, piece.text.strip()
    if (
        len(text) > 1
        or box.width > box.height
        or not max(3, bounds(blobs).height / 4) <= gap_round(piece.blob, blobs) < 10_000
    ):
        return False
    is_a_bar = box.height > 4 * box.width and box.bottom > foot(blobs) + 1
    return text in _SEPARATORS or is_a_bar or (not text and box.height >= 4)


def _is_lettering(phrase: Phrase, signs: Sequence[Sign], unit: int) -> bool:
    """An icon that shows a letter or two, as the B for bold does, is known by the icons beside it."""
    if UNREAD in phrase.text:
        return False
    is_doubtful = len(phrase.text) <= 3 and phrase.score < 0.97 and _CHINESE.search(phrase.text)
    if not is_doubtful and _WORD.search(phrase.text) and (len(phrase.text) > 3 or phrase.box.height <= 1.3 * unit):
        return False
    near = phrase.box.grown(3 * unit)
    icons = (sign.box for sign in signs if not sign.mark and sign.box.height >= 0.85 * phrase.box.height)
    return not re.search(r"\w", phrase.text) or any(
        is_level(box, phrase.box) and near.intersection(box).area for box in icons
    )


def _rejoined(phrases: list[Phrase], segments: Segments) -> list[Phrase]:
    """In a typewriter's font a space is as wide as a letter, and so is taken for the gap between two controls."""

    def pitch(phrase: Phrase) -> float:
        return (phrase.box.width + (3.5 if phrase.text[-1] in ".,:;" else 1.5)) / len(phrase.text)

    joined = list[Phrase]()
    rows = defaultdict[int, list[int]](list)
    for phrase in sorted(phrases, key=lambda phrase: phrase.box.left):
        box = phrase.box
        for index in (index for band in range(box.top // 16, box.bottom // 16 + 1) for index in rows[band][-3:]):
            last = joined[index]
            wide = pitch(max(last, phrase, key=lambda each: len(each.text)))
            is_a_space = 0 < box.left - last.box.right <= 1.9 * wide and is_level(last.box, box)
            if (
                not is_a_space
                or last.ground != phrase.ground
                or _CHINESE.search(last.text + phrase.text)
                or UNREAD in last.text + phrase.text
            ):
                continue
            is_even = abs(last.box.union(box).width + 1.5 - wide * (len(last.text + phrase.text) + 1)) <= 0.55 * wide
            if is_even and segments.panel_around(last.box) is segments.panel_around(box):
                first = Piece(phrase.pieces[0].blob, " " + phrase.pieces[0].text, phrase.pieces[0].score)
                joined[index] = Phrase((*last.pieces, first, *phrase.pieces[1:]))
                break
        else:
            rows[box.centre.y // 16].append(len(joined))
            joined.append(phrase)
    return joined
