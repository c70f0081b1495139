"""Finds a text among the lines that OCR has read, also where it runs over several of them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

from rapidfuzz import fuzz

from pcagent.core.geometry import Box
from pcagent.core.words import is_telling, whole_words
from pcagent.vision.ocr import Line

# From here on, a text may be the wanted one, misread.
_LIKENESS = 80
_LOOKALIKES = str.maketrans("oilsz", "01152")
# In a shorter text lookalikes make other words: 15 is not "is".
_LOOKALIKES_FROM = 5
# OCR is unsure of spaces and punctuation, but 1.5 is not 15.
_SIGNIFICANT = re.compile(r"[^\W_]|(?<=\d)[.,](?=\d)")
_ELLIPSIS = re.compile(r" ?(…|\.\.)")
_SHORTEST_CUT = 5


@dataclass(frozen=True)
class Spot:
    text: str  # The words in the boxes, as read.
    line: str  # With the rest of their lines.
    boxes: tuple[Box, ...]  # One for each line.
    sure: bool  # False if it is only like the wanted text, or is part of a longer word or number.


@dataclass(frozen=True, eq=False)
class _Line:
    read: Line
    letters: str
    places: tuple[int, ...]  # Of each letter, in the line's text.


@dataclass(frozen=True)
class _Part:
    """A run of a line's letters."""

    line: _Line
    start: int
    end: int

    @property
    def span(self) -> tuple[int, int]:
        return self.line.places[self.start], self.line.places[self.end - 1] + 1

    @property
    def is_whole(self) -> bool:
        return whole_words(self.line.read.text, *self.span) == self.span

    def overlaps(self, other: "_Part") -> bool:
        return self.line is other.line and self.start < other.end and other.start < self.end


def spots(text: str, read: Sequence[Line]) -> list[Spot]:
    """From top to bottom."""
    significant = _SIGNIFICANT if _SIGNIFICANT.search(text) else re.compile(r"\S")
    lookalikes = _LOOKALIKES if len(significant.findall(text)) >= _LOOKALIKES_FROM else {}

    def letters(text: str) -> list[tuple[int, str]]:
        plain = ((found.start(), unicodedata.normalize("NFKD", found[0])[0]) for found in significant.finditer(text))
        return [(at, letter.casefold()[0].replace(",", ".").translate(lookalikes)) for at, letter in plain]

    wanted = "".join(letter for _, letter in letters(text))
    folded = ((line, letters(line.text)) for line in read)
    lines = [_Line(line, "".join(c for _, c in own), tuple(at for at, _ in own)) for line, own in folded if own]
    following = {line: _following(line, lines) for line in lines}
    exact = [parts for line in lines for parts in _exact(wanted, line, following)]
    found = [_spot(parts, is_telling(text) or (parts[0].is_whole and parts[-1].is_whole)) for parts in exact]
    taken = [part for parts in exact for part in parts]
    candidates = [[line] for line in lines] + [[line, after] for line in lines for after in following[line]]
    for _, parts in sorted(filter(None, (_like(wanted, each) for each in candidates)), key=lambda like: -like[0]):
        if not any(part.overlaps(other) for part in parts for other in taken):
            taken += parts
            found.append(_spot(parts, _is_cut_short(wanted, parts)))
    return sorted(found, key=lambda spot: (spot.boxes[0].top, spot.boxes[0].left))


def _following(line: _Line, lines: Sequence[_Line]) -> list[_Line]:
    """Where its text may go on: in the next piece of its row, or in the row below."""
    box, beside, below = line.read.box, [], []
    for other in lines:
        there = other.read.box
        if box.top <= there.centre.y < box.bottom:
            if there.centre.x > box.right and there.left - box.right < 4 * box.height:
                beside.append(other)
        elif there.centre.y >= box.bottom and there.top - box.bottom < box.height:
            reach = 2 * box.height
            if there.left < box.right + reach and there.right > box.left - reach:
                below.append(other)
    return sorted(beside, key=lambda other: other.read.box.left)[:1] + below


def _exact(wanted: str, line: _Line, following: dict[_Line, list[_Line]]) -> Iterator[list[_Part]]:
    def from_here(rest: str, line: _Line, start: int) -> list[_Part] | None:
        if line.letters.startswith(rest, start):
            return [_Part(line, start, start + len(rest))]
        if rest.startswith(tail := line.letters[start:]):
            for after in following[line]:
                if parts := from_here(rest[len(tail) :], after, 0):
                    return [_Part(line, start, len(line.letters)), *parts]
        return None

    return filter(None, (from_here(wanted, line, start) for start in range(len(line.letters))))


def _like(wanted: str, lines: Sequence[_Line]) -> tuple[float, list[_Part]] | None:
    """The part that is most like it, if that has something of each line. Longer and closer ones score higher."""
    letters = "".join(line.letters for line in lines)
    found = fuzz.partial_ratio_alignment(wanted, letters, score_cutoff=_LIKENESS)
    if found is None or 2 * len(letters) < len(wanted):
        return None
    # At either end of the lines, a misread first or last letter is left out of the alignment.
    missing = len(wanted) - (found.dest_end - found.dest_start)
    start, end, parts, offset = found.dest_start - missing, found.dest_end + missing, [], 0
    for line in lines:
        parts.append(_Part(line, max(0, start - offset), min(len(line.letters), end - offset)))
        offset += len(line.letters)
    if any(part.end - part.start < len(lines) for part in parts):
        return None
    return fuzz.ratio(wanted, letters[found.dest_start : found.dest_end]), parts


def _is_cut_short(wanted: str, parts: Sequence[_Part]) -> bool:
    """As a tab or a narrow column shows it."""
    shown = "".join(part.line.letters[part.start : part.end] for part in parts)
    ends_in_dots = _ELLIPSIS.match(parts[-1].line.read.text, parts[-1].span[1])
    return bool(ends_in_dots) and len(shown) >= _SHORTEST_CUT and wanted.startswith(shown)


def _spot(parts: Sequence[_Part], sure: bool) -> Spot:
    texts, boxes = zip(*map(_words_of, parts), strict=True)
    return Spot(" ".join(texts), " ".join(part.line.read.text for part in parts), boxes, sure)


def _words_of(part: _Part) -> tuple[str, Box]:
    """Whole words, since OCR does not say where a letter is."""
    line, (start, end) = part.line.read, part.span
    spans, at = [], 0
    for word in line.words:
        if (at := line.text.find(word.text, at)) < 0:
            return line.text, line.box.grown(2)
        spans.append((at, at := at + len(word.text)))
    inside = [index for index, (left, right) in enumerate(spans) if left < end and start < right]
    if not inside or spans[inside[0]][0] > start or spans[inside[-1]][1] < end:
        return line.text, line.box.grown(2)
    first, last, whole = inside[0], inside[-1], line.box.grown(2)
    words = reduce(Box.union, (line.words[index].box for index in inside))
    # A word's box begins up to half a letter late, so the spaces beside it go too.
    margin = line.box.height // 4
    left = min(words.left - margin, line.words[first - 1].box.right + margin) if first else whole.left
    right = max(words.right + 1, line.words[last + 1].box.left - margin) if last + 1 < len(spans) else whole.right
    return line.text[spans[first][0] : spans[last][1]], Box(left, whole.top, right, whole.bottom)
