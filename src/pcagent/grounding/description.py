"""The ways in which a description can be read.

Names hold prepositions and nouns of their own ("Start from First Slide", "Text Box"), so no one parse is right
by itself. Every split into lead words, a name, a kind and a tail that makes sense is kept, and the screen decides.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pcagent.core.words import words
from pcagent.grounding.chinese import rewordings
from pcagent.grounding.vocabulary import (
    ARTICLES,
    CLAUSES,
    KINDS,
    LOOKS,
    NAMING,
    ORDINALS,
    PLACES,
    PREPOSITIONS,
    SPELLINGS,
    Kind,
    Words,
)

MAX_WORDS = 200

_QUOTED = re.compile(r""""([^"]+)"|“([^”]+)”|「([^」]+)」|(?<![A-Za-z0-9])['‘](.+?)['’](?![A-Za-z0-9])""")
_ASIDE = re.compile(r"\s[(（]([^()（）\"“”]*)[)）]")
_CELL = re.compile(r"([a-z]{1,3})([1-9]\d{0,6})")
_LONGEST_KIND = max(map(len, KINDS))
_LEAD = ARTICLES | LOOKS | PLACES.keys() | ORDINALS.keys()


class Quote(str):
    """Words that stood in quotes, as one token."""


Tokens = tuple[str, ...]


@dataclass(frozen=True)
class Reading:
    name: Words  # Empty when only a kind is given, as in "the field next to Width".
    quoted: bool
    kind: Kind | None
    kind_words: Words
    ordinal: int | None
    tail: Tokens  # Where it is: everything after the kind, and any place that led the name.


class Description:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def readings(self) -> list[Reading]:
        texts = (self.text, *rewordings(self.text))
        # A remark in brackets may be part of the name, or may only add to it.
        texts += tuple(f"{_ASIDE.sub('', text)} which {aside[1]}" for text in texts if (aside := _ASIDE.search(text)))
        return list(dict.fromkeys(reading for text in texts for reading in _read(tokens_of(text)[:MAX_WORDS])))

    @cached_property
    def quoted_name(self) -> str | None:
        """The target's own name, if it is given in quotes."""
        return next((" ".join(reading.name) for reading in self.readings if reading.quoted), None)

    @cached_property
    def cell(self) -> tuple[int, int] | None:
        """The row and column, from 0, of a spreadsheet cell such as `cell B7`."""
        for reading in self.readings:
            found = _CELL.fullmatch(reading.name[0]) if len(reading.name) == 1 else None
            if found and (reading.kind is KINDS["cell",] or len(words(self.text)) == 1):
                letters = reversed(found[1])
                column = sum((ord(letter) - ord("a") + 1) * 26**place for place, letter in enumerate(letters))
                return int(found[2]) - 1, column - 1
        return None


def plain(text: str) -> Words:
    """The words by which names are compared. A name with no letters, such as +, is its own word."""
    found = tuple(SPELLINGS.get(word, word) for word in words(text.replace("&", " and ")))
    return found or tuple(text.split()[:1])


def tokens_of(text: str) -> Tokens:
    tokens, position = list[str](), 0
    for quote in _QUOTED.finditer(text):
        tokens += [*_unquoted(text[position : quote.start()]), Quote(next(filter(None, quote.groups())))]
        position = quote.end()
    return (*tokens, *_unquoted(text[position:]))


def words_of(tokens: Tokens) -> Words:
    return tuple(word for token in tokens for word in (plain(token) if isinstance(token, Quote) else (token,)))


def kind_at(tokens: Tokens, start: int) -> tuple[Kind | None, int]:
    """The longest phrase for a kind that begins there, and its length."""
    for length in range(min(_LONGEST_KIND, len(tokens) - start), 0, -1):
        phrase = tokens[start : start + length]
        if phrase in KINDS and not any(isinstance(token, Quote) for token in phrase):
            return KINDS[phrase], length
    return None, 0


def _unquoted(text: str) -> Words:
    return plain(text) if words(text) else ()


def _read(tokens: Tokens) -> Iterator[Reading]:
    first_quote = next((index for index, token in enumerate(tokens) if isinstance(token, Quote)), len(tokens))
    lead_kind, kind_words = None, tuple[str, ...]()
    start = 0
    while start < len(tokens):
        # Whatever leads a quoted name describes it, unless it leads on to something else.
        if start < first_quote < len(tokens) and not set(tokens[start:first_quote]) & (PREPOSITIONS | {"next"}):
            led_by_name = not set(tokens[start:first_quote]) & NAMING or lead_kind is not None
        else:
            led_by_name = False
        ends = [start + 1] if start == first_quote else range(start, min(first_quote, len(tokens)) + 1)
        for end in ends:
            yield from _reading(tokens, start, end, lead_kind, kind_words)
        kind, length = kind_at(tokens, start)
        if kind:
            lead_kind, kind_words = kind, tokens[start : start + length]
        elif start == first_quote or not (
            tokens[start] in _LEAD or (lead_kind and tokens[start] in NAMING) or led_by_name
        ):
            return
        start += length or 1


def _reading(tokens: Tokens, start: int, end: int, lead_kind: Kind | None, lead_words: Words) -> Iterator[Reading]:
    quoted = end > start and isinstance(tokens[start], Quote)
    after = end
    if quoted:  # In `"Title Slide" layout preview`, unknown words may come before the kind.
        while after < len(tokens) and not kind_at(tokens, after)[0] and not _begins_tail(tokens[after:], closed=True):
            after += 1
    kind, kind_words = None, tuple[str, ...]()
    while (found := kind_at(tokens, after))[0]:  # Of "menu button" or "title text box", the last counts.
        kind, kind_words, after = found[0], tokens[after : after + found[1]], after + found[1]
        if not quoted and end > start and kind_at(tokens, after)[0] and kind_words[-1] not in _MAY_STACK:
            return  # "Insert Image button" does not name "Insert".
    name, tail = words_of(tokens[start:end]), tokens[after:]
    if tail and not _begins_tail(tail, closed=quoted or kind is not None):
        return
    if lead_kind and not quoted and kind and name and lead_words[-1] not in _MAY_LEAD:
        return  # Nor does "Table Properties button" name "Properties".
    if not name and (kind is None or lead_kind or (tail and tail[0] in NAMING)):
        return
    lead = tokens[:start]
    ordinal = next((ORDINALS[token] for token in lead if token in ORDINALS), None)
    places = tuple(token for token in lead if token in PLACES)
    yield Reading(name, quoted, kind or lead_kind, kind_words or lead_words, ordinal, (*places, *tail))


_MAY_STACK = ("toolbar", "icon", "dropdown", "menu", "text", "input", "layout", "tool", "toggle", "arrow", "box", "tab")
_MAY_LEAD = ("toolbar", "menu")


def _begins_tail(tail: Tokens, closed: bool) -> bool:
    """Whether the name has ended. "Export to PDF" goes on past "Export"; "Export in the toolbar" does not."""
    first, second = tail[0], tail[1] if len(tail) > 1 else ""
    if isinstance(first, Quote):
        return closed
    if closed:
        return first in PREPOSITIONS | NAMING | ARTICLES | CLAUSES | PLACES.keys() or first.endswith(("ing", "ed"))
    if first in ("next", "left", "right"):
        return second in ("to", "of")
    if first in ("under", "below", "beneath", "above", "beside", "near") and second:
        return True
    return (first in CLAUSES and bool(second)) or (
        first in PREPOSITIONS and (second in ARTICLES or isinstance(second, Quote) or second == "row")
    )
