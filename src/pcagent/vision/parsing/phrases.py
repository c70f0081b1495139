"""Joins blobs into the phrases that belong to one control each, reads them, and sets icons and marks apart."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

import numpy as np

from pcagent.core.geometry import Box
from pcagent.vision.ocr import Word
from pcagent.vision.parsing.lines import Line, Piece, foot, may_read_as, recognised, without_caret
from pcagent.vision.parsing.segments import Blob, Colour, Segments, blob_in, bounds, distance, is_level
from pcagent.vision.parsing.shapes import Mark, Shape, mark_of, switch_at

# In heights of the text. A space is narrower than this, and the gap between two menus wider.
_SPACE = 0.68
# How many times as thick as the usual ones the strokes of bold text are.
BOLDER = 1.25
UNREAD = "__"
_OTHER_TINT = 0.3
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
            if _is_a_separator(piece, blobs):
                parts.append([])
            else:
                parts[-1].append(piece)
        if len(parts) > 1:
            return [Phrase(tuple(part)) for part in parts if any(re.search(r"\w", piece.text) for piece in part)]
        parts = [[self.pieces[0]]]
        for before, piece in pairwise(self.pieces):
            if piece.text.startswith(" ") and distance(before.blob.tint, piece.blob.tint) > _OTHER_TINT:
                parts.append([])
            parts[-1].append(piece)
        runs = [Phrase(tuple(part)) for part in parts] if len(parts) > 1 else []
        return [run for run in runs if max(run.tint) - min(run.tint) > _OTHER_TINT and len(run.text) > 1]


@dataclass(frozen=True, eq=False)
class Sign:
    """An icon or, with a `mark`, a shape whose meaning is known."""

    blob: Blob
    mark: Mark | None = None

    @property
    def box(self) -> Box:
        return self.blob.box

    @property
    def shape(self) -> Shape | None:
        return self.mark.shape if self.mark else None


def read(segments: Segments, sought: str | None = None) -> tuple[list[Phrase], list[Sign]]:
    """With a text that is `sought`, lines that are plainly too long or too short for it are left unread."""
    unit, signs, blobs = segments.unit, list[Sign](), list[Blob]()
    for blob in segments.blobs:
        if not any(sign.box.contains(blob.box.centre) for sign in signs) and (switch := switch_at(blob.box, segments)):
            signs.append(Sign(*switch))
    free = [blob for blob in segments.blobs if not any(sign.box.grown(2).contains(blob.box.centre) for sign in signs)]
    for first, *others in _chains(free, segments):
        *chain, last = *_peeled(first, segments), *others
        chain += _without_arrow(last, segments)
        for blob in chain:
            mark = mark_of(blob, segments.pixels, unit)
            if _is_a_sign(blob, mark, chain, unit):
                signs.append(Sign(blob, mark))
            else:
                blobs.append(blob)
    chains = [without_caret(chain, segments) for chain in _chains(blobs, segments)]
    signs += (Sign(blob) for chain in chains if chain and not _may_be_text(chain, unit) for blob in chain)
    phrases = list[Phrase]()
    lines, doubtful = list[Line](), list[Phrase]()
    for chain in (chain for chain in chains if chain and _may_be_text(chain, unit)):
        if sought is None or may_read_as(sought, bounds(chain), unit) or _may_dismiss(bounds(chain), segments):
            lines.append(Line(chain, segments))
        elif bounds(chain).width > 1.7 * bounds(chain).height:
            phrases.append(Phrase(tuple(Piece(blob, UNREAD, 1) for blob in chain)))
        else:
            signs += map(Sign, chain)
    for pieces in recognised(lines):
        kept = _without_icons(pieces, unit)
        if not kept and len(pieces) == 1 and _may_be_a_letter(pieces[0], unit):
            doubtful.append(Phrase(tuple(pieces)))
            continue
        signs += (Sign(piece.blob, mark_of(piece.blob, segments.pixels, unit)) for piece in pieces if piece not in kept)
        phrases += [phrase for phrase in [Phrase(tuple(kept))] if phrase.text]
    phrases = _rejoined([*phrases, *doubtful], segments)
    lettered = [phrase for phrase in phrases if phrase in doubtful or _is_lettering(phrase, signs, unit)]
    signs += (
        Sign(piece.blob, mark_of(piece.blob, segments.pixels, unit)) for phrase in lettered for piece in phrase.pieces
    )
    phrases = [phrase for phrase in phrases if phrase not in lettered]
    signs = [part for sign in signs for part in _squares(sign, segments)]
    signs = [sign for sign in signs if sign.mark or _may_be_an_icon(sign.box, unit)]
    return phrases, _whole_icons(signs, segments)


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


def _peeled(blob: Blob, segments: Segments) -> list[Blob]:
    """An icon may stand as close before its word as the letters do to each other."""
    box, unit = blob.box, segments.unit
    blank = np.flatnonzero(blob.ink[:, : round(2.3 * unit)].max(axis=0) < blob.contrast / 4)
    for x in blank[(blank >= 0.7 * unit) & (blank <= box.width - unit)][:1].tolist():
        icon = blob_in(segments.pixels, box._replace(right=box.left + x), blob.ground)
        word = blob_in(segments.pixels, box._replace(left=box.left + x + 1), blob.ground)
        if icon and word and icon.is_one_shape:
            mark, is_apart = mark_of(icon, segments.pixels, unit), word.box.left - icon.box.right >= 2
            sticks_out = icon.box.top < word.box.top and icon.box.bottom > foot([word]) + 1
            is_a_box = mark is not None and word.box.left - icon.box.right >= max(3, 0.22 * icon.box.height)
            if mark and mark.shape == Shape.TICK_BOX:
                return [icon, word]
            is_coloured = distance(icon.tint, word.tint) > _OTHER_TINT
            is_an_arrow = mark is not None and mark.shape in (Shape.DOWN, Shape.RIGHT, Shape.TICK)
            is_unlike = (
                (is_an_arrow or is_a_box or sticks_out or is_coloured) if is_apart else sticks_out and is_coloured
            )
            if is_unlike and icon.box.width >= 0.7 * icon.box.height:
                return [icon, word]
    return [blob]


def _without_arrow(blob: Blob, segments: Segments) -> list[Blob]:
    """The arrow of a narrow drop-down list follows its text at once."""
    box, unit = blob.box, segments.unit
    blank = np.flatnonzero(blob.ink.max(axis=0) < blob.contrast / 4)
    for x in blank[(blank >= max(unit, box.width - 1.3 * unit)) & (blank < box.width - 4)][-1:].tolist():
        word = blob_in(segments.pixels, box._replace(right=box.left + x), blob.ground)
        arrow = blob_in(segments.pixels, box._replace(left=box.left + x + 1), blob.ground)
        if word and arrow and mark_of(arrow, segments.pixels, unit) == Mark(Shape.DOWN):
            return [word, arrow] if arrow.box.bottom < foot([word]) else [blob]
    return [blob]


def _is_a_sign(blob: Blob, mark: Mark | None, chain: Sequence[Blob], unit: int) -> bool:
    """Whether its looks alone say that it is no word. The recogniser settles the rest."""
    box, others = blob.box, [other for other in chain if other is not blob]
    is_at_an_end = blob is chain[0] or blob is chain[-1]
    if mark and mark.shape in (Shape.TICK_BOX, Shape.RADIO, Shape.SWITCH):
        if not others or _gap(blob, chain) >= 0.22 * box.height:
            return not others or box.height >= 0.9 * median(other.box.height for other in others)
        return box.bottom > foot(others) or box.top < bounds(others).top  # An O stands on the line.
    if mark and (not others or (is_at_an_end and _gap(blob, chain) >= 2)):
        return True
    if blob.contrast < 45 and box.height > 2 * unit:
        return True
    if box.width > 1.6 * box.height or box.height < 0.7 * unit:
        return False
    words = [other for other in others if other.box.width > 1.6 * other.box.height > 0.8 * unit]
    if not words:
        return box.height > 1.3 * unit and box.width > 0.8 * box.height and _gap(blob, chain) > 0.3 * box.height
    rest, nearest = bounds(words), min(words, key=lambda word: abs(word.box.centre.x - box.centre.x))
    sticks_out = box.top < rest.top and box.bottom > rest.bottom and box.width > 0.6 * box.height
    is_coloured = is_at_an_end and distance(blob.tint, nearest.tint) > _OTHER_TINT and box.width > 0.75 * box.height
    return (sticks_out and box.height > 1.2 * rest.height) or (is_coloured and blob.is_one_shape)


def _gap(blob: Blob, chain: Sequence[Blob]) -> int:
    box = blob.box
    return min((max(o.box.left - box.right, box.left - o.box.right) for o in chain if o is not blob), default=10_000)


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


def _may_be_an_icon(box: Box, unit: int) -> bool:
    return min(9, 0.6 * unit) <= max(box.width, box.height) <= 8 * unit and box.width <= 3 * max(box.height, 0.6 * unit)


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
        if box.height < 0.6 * unit or box.width < 0.55 * box.height or _gap(piece.blob, [p.blob for p in rest]) < 3:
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
        or not max(3, bounds(blobs).height / 4) <= _gap(piece.blob, blobs) < 10_000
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


def _squares(sign: Sign, segments: Segments) -> list[Sign]:
    """The buttons of a title bar touch each other."""
    box, count = sign.box, round(sign.box.width / sign.box.height)
    if (
        sign.mark
        or not 3 <= count <= 4
        or box.height < max(10, 0.6 * segments.unit)
        or (sign.blob.ink > 20).mean() < 0.4
    ):
        return [sign]
    edges = [box.left + box.width * n // count for n in range(count + 1)]
    parts = (
        segments.blob_in(box._replace(left=left, right=right), sign.blob.ground) for left, right in pairwise(edges)
    )
    return [Sign(part) for part in parts if part]


def _whole_icons(signs: list[Sign], segments: Segments) -> list[Sign]:
    """An icon may be drawn in several parts."""
    whole, reach = [sign for sign in signs if sign.mark], max(2, segments.unit // 4)
    icons = list[Sign]()
    for sign in sorted((sign for sign in signs if not sign.mark), key=lambda sign: sign.box.left):
        near = sign.box.grown(reach)
        for index, icon in enumerate(icons):
            if icon.box.right <= near.left or not near.intersection(icon.box).area:
                continue
            both = icon.box.union(sign.box)
            is_compact = max(both.width, both.height) <= max(2.4 * segments.unit, 1.2 * icon.box.height)
            if is_compact and (blob := segments.blob_in(both, sign.blob.ground)):
                icons[index] = Sign(blob)
                break
        else:
            icons.append(sign)
    return whole + icons
