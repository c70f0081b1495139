"""Reads a description against one element at a time: could it mean this one, and how well?

Names hold prepositions and nouns of their own ("Start from First Slide", "Text Box"), so a description cannot be
parsed by itself. Instead the element's name is looked for in it, and the words left over must make sense.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pcagent.core.screen import Element
from pcagent.core.words import words
from pcagent.grounding import vocabulary
from pcagent.grounding.vocabulary import (
    ARTICLES,
    CLAUSES,
    FIELD,
    KINDS,
    LOOKS,
    NAMING,
    ORDINALS,
    PLACES,
    PREPOSITIONS,
    Kind,
)

Words = tuple[str, ...]

_QUOTED = re.compile(r""""([^"]+)"|“([^”]+)”|「([^」]+)」|(?<!\w)['‘](.+?)['’](?!\w)""")
_CELL = re.compile(
    r"\b(?:cell\s+[\"']?([A-Z]{1,3})([1-9]\d{0,6})\b|([A-Z]{1,3})([1-9]\d{0,6})[\"']?\s+(?:table )?cell\b)", re.I
)
_LONGEST_KIND = max(map(len, KINDS))
_PASSIVE = {"label", "static", "paragraph", "heading", "panel", "table cell", "tool bar", "list", "table row"}


@dataclass(frozen=True)
class Reading:
    """How a description fits an element. A better fit compares greater."""

    named: int  # How many of the description's words the element's name accounts for; 0 if only its kind does.
    kind_fits: bool
    context: int  # How many of the remaining words name what the element is in.
    active: bool  # A control, rather than the caption or cell that repeats its name.
    ordinal: int | None  # Which of several, in reading order.
    rest: Words

    @property
    def rank(self) -> tuple[int, ...]:
        return self.named, self.kind_fits, self.context, self.active


class Description:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = words(text)
        # The spans of words that stand in quotes: a name is the whole of one, or outside all.
        self._quotes = [
            (start := len(words(text[: quote.start()])), start + len(words(quote[0])))
            for quote in _QUOTED.finditer(text)
        ]

    @cached_property
    def quoted_name(self) -> str | None:
        """The target's own name, if it is given in quotes."""
        quote = _QUOTED.search(self.text)
        if quote is None or set(words(self.text[: quote.start()])) & PREPOSITIONS:
            return None
        return next(filter(None, quote.groups()))

    @cached_property
    def cell(self) -> tuple[int, int] | None:
        """The row and column, from 0, of a spreadsheet cell such as `cell B7`."""
        found = _CELL.search(self.text)
        if found is None or set(words(self.text[: found.start()])) & PREPOSITIONS:
            return None
        letters, digits = filter(None, found.groups())
        column = sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
        return int(digits) - 1, column - 1

    def read(self, element: Element) -> Reading | None:
        readings = (self._read(element, start, end) for start, end in self._spans(element))
        return max(filter(None, readings), key=lambda reading: reading.rank, default=None)

    def _spans(self, element: Element) -> Iterator[tuple[int, int]]:
        """Where the description might be naming the element."""
        captions = [words(caption) for caption in (element.name, element.label, element.text)]
        for caption in filter(None, captions):
            for start in range(len(self.words)):
                span = start, start + len(caption)
                cuts_quote = any(s < span[1] and span[0] < e and (s, e) != span for s, e in self._quotes)
                if self.words[start : span[1]] == caption and not cuts_quote:
                    yield span
        if self.quoted_name is not None:
            if not words(self.quoted_name) and self.quoted_name.strip() == element.caption:
                yield self._quotes[0]
            return
        start = next((i for i, word in enumerate(self.words) if word not in ARTICLES | LOOKS | PLACES.keys()), 0)
        if element.role in FIELD.roles:  # "The search box" is enough for a field named "Address and search bar".
            own = {*captions[1], *words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", element.name))}
            for end in range(start + 1, len(self.words)):
                if set(self.words[start:end]) <= own and _kind_at(self.words, end)[0] is FIELD:
                    yield start, end
        kind, _ = _kind_at(self.words, start)
        if kind and element.role in kind.roles:
            yield start, start

    def _read(self, element: Element, start: int, end: int) -> Reading | None:
        around = {word for ancestor in element.ancestors for word in (*words(ancestor.name), *words(ancestor.role))}
        kinds_before, before = _without_kinds(self.words[:start])
        if not set(before) <= ARTICLES | LOOKS | NAMING | PLACES.keys() | ORDINALS.keys() | (around - PREPOSITIONS):
            return None
        kind, length = _kind_at(self.words, end)
        rest = self.words[end + length :]
        while (further := _kind_at(rest, 0))[0]:  # As in "the title text box placeholder".
            rest = rest[further[1] :]
        closed = (start, end) in self._quotes or (kind is not None and end > start)
        if rest and not _begins_context(rest, around, closed):
            return None
        if start == end and (set(rest) & NAMING or rest[:1] in (("for",), ("to",))):
            return None  # It goes on to name something, and that is not this element's name.
        kind = kind or next(iter(kinds_before), None)
        fits = kind is not None and element.role in kind.roles
        if kind and kind.strict and not fits and not (kind is FIELD and element.editable):
            return None
        context = len({*before, *rest} & (around - ARTICLES - PREPOSITIONS))
        ordinal = next((ORDINALS[word] for word in before if word in ORDINALS), None)
        return Reading(end - start, fits, context, element.role not in _PASSIVE, ordinal, (*before, *rest))


def pull(rest: Words) -> tuple[int, int]:
    """Which way the words point: (-1, -1) for "top left", (0, 0) if they name no place."""
    pulls = [vocabulary.PLACES[word] for word in rest if word in vocabulary.PLACES]
    return sum(across for across, _ in pulls), sum(down for _, down in pulls)


def _kind_at(text: Words, start: int) -> tuple[Kind | None, int]:
    for length in range(min(_LONGEST_KIND, len(text) - start), 0, -1):
        if kind := KINDS.get(text[start : start + length]):
            return kind, length
    return None, 0


def _without_kinds(text: Words) -> tuple[list[Kind], Words]:
    kinds, others, index = [], [], 0
    while index < len(text):
        kind, length = _kind_at(text, index)
        if kind:
            kinds.append(kind)
        else:
            others.append(text[index])
        index += length or 1
    return kinds, tuple(others)


def _begins_context(rest: Words, around: set[str], closed: bool) -> bool:
    """Whether the name has ended. "Export to PDF" goes on past "Export"; "Export in the toolbar" does not."""
    if rest[0] in CLAUSES or rest[0] in PLACES:
        return True
    if closed:
        return (
            rest[0] in PREPOSITIONS | NAMING | ARTICLES | LOOKS or rest[0] in around or rest[0].endswith(("ing", "ed"))
        )
    return rest[0] in PREPOSITIONS and len(rest) > 1 and (rest[1] in ARTICLES or rest[1] in PLACES or rest[1] in around)
