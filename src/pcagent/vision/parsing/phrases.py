"""Joins blobs into the phrases that belong to one control each, reads them, and sets icons and marks apart."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from pcagent.core.geometry import Box
from pcagent.vision.ocr import Word
from pcagent.vision.parsing.segments import Blob, Colour, Plane, Segments, blob_in, distance, is_level
from pcagent.vision.parsing.shapes import Mark, Shape, mark_of, switch_at
from pcagent.vision.recognition import HEIGHT, Character, recognise

# In heights of the text. A space is narrower than this, and the gap between two menus wider.
_SPACE = 0.68
# The recogniser is as right on a line that is squeezed to this share of its width, and quicker.
_SQUEEZE = 0.8
# A line with a doubtful letter may have been too crowded, and is read again at this width.
_STRETCH, _DOUBTFUL = 1.2, 0.75
_OTHER_TINT = 0.3
_SURE, _LEGIBLE = 0.9, 0.6
_SEPARATORS = frozenset("|›»>/·•")
_ELLIPSIS = re.compile(r"(?<=[^.…])(?:\.{2,}|\.*…\.*)$")
_CHINESE = re.compile(r"[\u3400-\u9fff]")


@dataclass(frozen=True, eq=False)
class Piece:
    """A blob and what was read in it."""

    blob: Blob
    text: str  # With a space before it, if it begins a word.
    score: float


@dataclass(frozen=True, eq=False)
class Phrase:
    pieces: tuple[Piece, ...]

    @cached_property
    def text(self) -> str:
        """A long dash at its end is the frame of a group, and an l by itself is a 1."""
        text = " ".join("1" if word == "l" else word for word in "".join(piece.text for piece in self.pieces).split())
        return _ELLIPSIS.sub("...", text.strip("— "))

    @cached_property
    def box(self) -> Box:
        return _bounds([piece.blob for piece in self.pieces])

    @cached_property
    def contrast(self) -> int:
        return max(piece.blob.contrast for piece in self.pieces)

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
    def runs(self) -> list["Phrase"]:
        """Its parts that differ in colour, as a link does from its sentence."""
        runs = [[self.pieces[0]]]
        for before, piece in pairwise(self.pieces):
            if piece.text.startswith(" ") and distance(before.blob.tint, piece.blob.tint) > _OTHER_TINT:
                runs.append([])
            runs[-1].append(piece)
        return [Phrase(tuple(run)) for run in runs]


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


def read(segments: Segments) -> tuple[list[Phrase], list[Sign]]:
    unit, signs, blobs = segments.unit, list[Sign](), list[Blob]()
    for first, *others in _chains(segments.blobs, segments):
        *chain, last = *_peeled(first, segments), *others
        chain += _without_arrow(last, segments)
        for blob in chain:
            mark = mark_of(blob, segments.pixels, unit) if blob is chain[0] or blob is chain[-1] else None
            if _is_a_sign(blob, mark, chain, unit):
                signs.append(Sign(blob, mark))
            else:
                blobs.append(blob)
    chains = [_without_caret(chain, segments) for chain in _chains(blobs, segments)]
    signs += (Sign(blob) for chain in chains if chain and not _may_be_text(chain, unit) for blob in chain)
    phrases = list[Phrase]()
    for pieces in _recognised([_Line(chain, segments) for chain in chains if chain and _may_be_text(chain, unit)]):
        kept = _without_icons(pieces, unit)
        signs += (Sign(piece.blob, mark_of(piece.blob, segments.pixels, unit)) for piece in pieces if piece not in kept)
        phrases += _split(kept)
    signs = _with_switches(signs, segments)
    signs = [sign for sign in signs if sign.mark or _may_be_an_icon(sign.box, unit)]
    return _rejoined(phrases), _whole_icons(signs, segments)


def _bounds(blobs: Sequence[Blob]) -> Box:
    return reduce(Box.union, (blob.box for blob in blobs))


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
        if icon and word and icon.ink.max(axis=0).min() >= icon.contrast / 4:
            mark, is_apart = mark_of(icon, segments.pixels, unit), word.box.left - icon.box.right >= 2
            sticks_out = icon.box.top < word.box.top and icon.box.bottom > _foot([word]) + 1
            is_coloured = distance(icon.tint, word.tint) > _OTHER_TINT
            if is_apart and icon.box.width >= 0.75 * icon.box.height and (mark or sticks_out or is_coloured):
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
            return [word, arrow] if arrow.box.bottom < _foot([word]) else [blob]
    return [blob]


def _is_a_sign(blob: Blob, mark: Mark | None, chain: Sequence[Blob], unit: int) -> bool:
    """Whether its looks alone say that it is no word. The recogniser settles the rest."""
    box, others = blob.box, [other for other in chain if other is not blob]
    is_at_an_end = blob is chain[0] or blob is chain[-1]
    if mark and mark.shape in (Shape.TICK_BOX, Shape.RADIO, Shape.SWITCH):
        return not others or (is_at_an_end and box.height >= 0.9 * median(other.box.height for other in others))
    if mark and (not others or (is_at_an_end and _gap(blob, chain) >= 2 and (blob is chain[0] or box.height > 3))):
        return True
    if box.width > 1.6 * box.height or box.height < 0.7 * unit:
        return False
    words = [other for other in others if other.box.width > 1.6 * other.box.height]
    if not words:
        return box.height > 1.3 * unit and box.width > 0.8 * box.height and _gap(blob, chain) > 0.3 * box.height
    rest, nearest = _bounds(words), min(words, key=lambda word: abs(word.box.centre.x - box.centre.x))
    sticks_out = box.top < rest.top and box.bottom > rest.bottom and box.width > 0.6 * box.height
    is_coloured = is_at_an_end and distance(blob.tint, nearest.tint) > _OTHER_TINT and box.width > 0.75 * box.height
    is_one_shape = blob.ink.max(axis=0).min() >= blob.contrast / 4
    return (sticks_out and box.height > 1.2 * rest.height) or (is_coloured and is_one_shape)


def _gap(blob: Blob, chain: Sequence[Blob]) -> int:
    box = blob.box
    return min((max(o.box.left - box.right, box.left - o.box.right) for o in chain if o is not blob), default=10_000)


def _without_caret(chain: list[Blob], segments: Segments) -> list[Blob]:
    """A caret is a solid bar at one end that reaches above the letters and below their foot. It reads as an l."""
    for end in -1, 0:
        blob = chain[end]
        if blob.box.height < segments.unit:
            continue
        columns = (blob.ink.min(axis=0) > 0.6 * blob.contrast)[:: -1 if end else 1]
        if not (bar := int(np.argmin([*columns, False]))) or bar > max(2, blob.box.height // 10):
            continue
        box = blob.box._replace(right=blob.box.right - bar) if end else blob.box._replace(left=blob.box.left + bar)
        rest = blob_in(segments.pixels, box, blob.ground)
        others = [each for each in (rest if other is blob else other for other in chain) if each]
        if not others or (blob.box.top < _bounds(others).top and blob.box.bottom > _foot(others) + 1):
            return others
    return chain


def _foot(blobs: Sequence[Blob]) -> float:
    """The line on which the letters stand."""
    feet = [
        blob.box.bottom - solid[::-1].argmax(axis=0)[solid.any(axis=0)]
        for blob in blobs
        for solid in [blob.ink > blob.contrast / 2]
    ]
    return float(np.percentile(np.concatenate(feet), 70))


def _may_be_text(chain: Sequence[Blob], unit: int) -> bool:
    box = _bounds(chain)
    if len(chain) == 1 and box.height > 1.25 * unit and 0.85 <= box.width / box.height <= 1.3:
        return False
    return box.height >= max(5, 0.35 * unit) and box.width >= 3 and max(blob.contrast for blob in chain) >= 28


def _may_be_an_icon(box: Box, unit: int) -> bool:
    return 0.6 * unit <= max(box.width, box.height) <= 8 * unit and box.width <= 3 * max(box.height, 0.6 * unit)


class _Line:
    """The ink of a chain alone, black on white, so that neither a border nor a highlight changes what is read."""

    def __init__(self, chain: Sequence[Blob], segments: Segments) -> None:
        self.chain, box, unit = chain, _bounds(chain), segments.unit
        size = max(box.height, min(unit, round(1.3 * box.height)))
        above, beside = round(0.22 * size) + (size - box.height) // 2, round(0.3 * size)
        self.box = Box(box.left - beside, box.top - above, box.right + beside, box.bottom + above)
        ink, strongest = np.zeros((self.box.height, self.box.width), np.uint8), max(blob.contrast for blob in chain)
        for blob in chain:
            left, top, right, bottom = blob.box.moved(-self.box.left, -self.box.top)
            ink[top:bottom, left:right] = blob.ink * (255 / max(blob.contrast, 0.7 * strongest))
        self.underscores, self.ending = list[float](), ""
        parts = sorted(
            Box.at(*part[:4]) for part in cv2.connectedComponentsWithStats((ink > 110).view(np.uint8))[2][1:].tolist()
        )
        is_underlined = any(rule.intersection(box.grown(1)).area for rule in segments.rules)
        for part in parts:
            left, top, right, bottom = part
            is_flat = part.height <= 1 + size // 12 and part.width >= (2 if is_underlined else max(3, 3 * part.height))
            if is_flat and bottom >= above + box.height - size // 8 and top > above + 0.7 * box.height:
                # Under a letter it marks a shortcut or a link, and would make an E of an F.
                if is_underlined or (ink[: top - 1, left:right].max(axis=0) > 110).mean() > 0.4:
                    ink[top : bottom + 1, max(left - 1, 0) : right + 1] = 0
                elif part.width <= size:
                    self.underscores.append(part.centre.x / self.box.width)
        # Before three dots the recogniser leaves out letters, as if the word had been cut short.
        dots = parts[-3:] if len(parts) > 4 and not is_underlined else []
        if dots and all(
            max(d.width, d.height) <= 1 + size / 5 and d.bottom == dots[0].bottom > above + size / 2 for d in dots
        ):
            ink[dots[0].top - 1 :, dots[0].left - 1 :], self.ending = 0, "..."
        self.picture = 255 - ink

    def at(self, stretch: float) -> tuple[Plane, int]:
        return self.picture, round(stretch * self.box.width * HEIGHT / self.box.height)


def _recognised(lines: Sequence[_Line]) -> Iterator[list[Piece]]:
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


def _without_icons(pieces: list[Piece], unit: int) -> list[Piece]:
    """An icon reads as nothing, as a symbol, as a Chinese character among Latin ones, or doubtfully."""

    def is_an_icon(piece: Piece, rest: Sequence[Piece]) -> bool:
        box, text = piece.blob.box, piece.text.strip()
        if box.width > 1.7 * box.height and text:
            return piece.score < _LEGIBLE
        if not rest:
            is_print = box.height <= 1.15 * unit or len(text) > 1 or box.width < 0.8 * box.height
            is_plain = re.fullmatch(r"[0-9A-Za-z]\S*|[\u3400-\u9fff]{2,}|\S+\w", text) and text not in "xX"
            return not (is_plain and is_print and piece.score >= _SURE)
        if box.height < 0.6 * unit or box.width < 0.55 * box.height or _gap(piece.blob, [p.blob for p in rest]) < 3:
            return False
        if _CHINESE.fullmatch(text):
            return piece.score < _SURE or not any(_CHINESE.search(other.text) for other in rest)
        line = _bounds([other.blob for other in rest])
        if len(text) == 1 and box.top < line.top - 1 and box.bottom > _foot([other.blob for other in rest]) + 1:
            return True
        return not re.search(r"[\w&%$€£¥#@+=*?()\[\]\"“”<>]", text) or piece.score < _LEGIBLE

    kept = list(pieces)
    for end in 0, -1:
        while kept and is_an_icon(kept[end], [piece for piece in kept if piece is not kept[end]]):
            del kept[end]
    letters = sum(len(piece.text) for piece in kept)
    return kept if letters and sum(piece.score * len(piece.text) for piece in kept) >= _LEGIBLE * letters else []


def _split(pieces: Sequence[Piece]) -> Iterator[Phrase]:
    """A trail of links, as in "Home > Orders", is several. A fraction, as in "1 / 4", is one."""
    is_worded = any(re.search(r"[^\W\d]{2}", piece.text) for piece in pieces)
    parts, blobs = [list[Piece]()], [piece.blob for piece in pieces]
    for piece in pieces:
        box, text = piece.blob.box, piece.text.strip()
        may_part = is_worded and len(text) <= 1 and box.width <= box.height and _gap(piece.blob, blobs) >= 4
        is_a_bar = may_part and box.height > 4 * box.width and box.bottom > _foot(blobs) + 1
        if may_part and (text in _SEPARATORS or is_a_bar or (not text and box.height >= 4)):
            parts.append([])
        else:
            parts[-1].append(piece)
    yield from (phrase for part in parts if part and (phrase := Phrase(tuple(part))).text)


def _rejoined(phrases: list[Phrase]) -> list[Phrase]:
    """In a typewriter's font a space is as wide as a letter, and so is taken for the gap between two controls."""

    def pitch(phrase: Phrase) -> float:
        return (phrase.box.width + 1.5) / len(phrase.text)

    joined = list[Phrase]()
    rows = defaultdict[int, list[int]](list)
    for phrase in sorted(phrases, key=lambda phrase: phrase.box.left):
        box = phrase.box
        for index in (index for band in range(box.top // 16, box.bottom // 16 + 1) for index in rows[band][-3:]):
            last = joined[index]
            wide = pitch(max(last, phrase, key=lambda each: len(each.text)))
            is_a_space = 0 < box.left - last.box.right <= 1.55 * wide and is_level(last.box, box)
            is_even = abs(last.box.union(box).width + 1.5 - wide * (len(last.text + phrase.text) + 1)) <= 0.4 * wide
            is_alike = last.ground == phrase.ground and abs(pitch(last) - pitch(phrase)) <= 0.15 * wide
            if is_a_space and is_even and is_alike and (last.text + phrase.text).isascii() and phrase.text[0].islower():
                first = Piece(phrase.pieces[0].blob, " " + phrase.pieces[0].text, phrase.pieces[0].score)
                joined[index] = Phrase((*last.pieces, first, *phrase.pieces[1:]))
                break
        else:
            rows[box.centre.y // 16].append(len(joined))
            joined.append(phrase)
    return joined


def _with_switches(signs: list[Sign], segments: Segments) -> list[Sign]:
    """A switch's knob is plain to see, while its track may be too faint to count as ink."""
    switches = list[Sign]()
    for sign in signs:
        is_new = not any(switch.box.contains(sign.box.centre) for switch in switches)
        if is_new and (found := switch_at(sign.box, segments)):
            switches.append(Sign(*found))
    return switches + [
        sign for sign in signs if not any(each.box.grown(2).contains(sign.box.centre) for each in switches)
    ]


def _whole_icons(signs: list[Sign], segments: Segments) -> list[Sign]:
    """An icon may be drawn in several parts."""
    whole, reach = [sign for sign in signs if sign.mark], max(2, segments.unit // 4)
    icons = list[Sign]()
    for sign in sorted((sign for sign in signs if not sign.mark), key=lambda sign: sign.box.left):
        for index in range(len(icons) - 1, max(-1, len(icons) - 40), -1):
            both = icons[index].box.union(sign.box)
            is_near = icons[index].box.grown(reach).intersection(sign.box).area
            is_compact = max(both.width, both.height) <= max(2.4 * segments.unit, 1.2 * icons[index].box.height)
            if is_near and is_compact and (blob := blob_in(segments.pixels, both, sign.blob.ground)):
                icons[index] = Sign(blob)
                break
        else:
            icons.append(sign)
    return whole + icons
