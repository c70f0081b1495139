"""The ways in which a description can be read.

Names hold prepositions and nouns of their own ("Start from First Slide", "Text Box"), so no one parse is right
by itself. Every split into lead words, a name, a kind and a tail that makes sense is kept, and the screen decides.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from pcagent.core.screen import cell_address
from pcagent.core.words import WORD, words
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
    STATES,
    Kind,
    Words,
)

MAX_WORDS = 200

_QUOTED = re.compile(
    r"""(?<![A-Za-z0-9])"([^"]+)"|“([^”]+)”|「([^」]+)」|(?<![A-Za-z0-9])['‘](.+?)['’](?![A-Za-z0-9])"""
)
_ASIDE = re.compile(r"\s[(（]([^()（）\"“”]*)[)）]")
_PATH = re.compile(r"^(?:.+ (?:>|→) )?([^>→\"]+) (?:>|→) ([^>→\"]+)$")
_CONTENTS = re.compile(r'\b(text box|paragraph|line|cell)\b[^"]* (?:(?:start|begin)\w* with|contain\w*) ("[^"]+")')
# Turns of phrase, and the plainer ones that they come to.
_IDIOMS = {
    r"\b(?:that is )?(?:currently )?set to\b": "showing",
    r"^(?:the )?page (\d+)(?: button| link)?(?= in the pagination|$)": r'the "\1" pagination button',
    r"\b(?:second|next)[ -](?:to[ -])?last\b": "penultimate",
    r"^(?:the )?(?:%|percent) (?=icon|button)": "the percent ",
    r"^the (\w+) of the (?:two|three|four|five|six|\d+) ((?:\w+ )*?\w+?)(?:(?<=x)e)?s\b": r"the \1 \2",
}
_ADDRESS = r"""["“]?([A-Za-z]{1,3}[1-9]\d{0,6})\b["”]?"""
_CELL = re.compile(
    rf"^(?:the )?(?:\w+ )?(?:cell|单元格) ?{_ADDRESS}|^(?:the )?{_ADDRESS}(?: ?(?:cell|单元格)|$)", re.I | re.A
)
_OF_CELLS = re.compile(r"\b(?:(?:cell|value|amount|figure) (?:in|for|of)|column head(?:er|ing))\b")
_HEADER = (
    r"(?i:the )?(?i:header (?:of|for) (?:the )?)?(?i:{0})(?: header| heading| letter| number)? "
    r'"?{1}"?(?: header| heading)?(?: (?:at|on|in|of) the .*)?'
)
_COLUMN = re.compile(_HEADER.format("column", "(?P<letter>[A-Z]{1,2})"))
_ROW = re.compile(_HEADER.format("row", r"(?P<number>\d+)"))
_LONGEST_KIND = max(map(len, KINDS))
_MAY_STACK = words("toolbar icon dropdown menu text input layout tool toggle arrow box tab filter header bar spinner")
_AFTER_A_NAME = PREPOSITIONS | NAMING | ARTICLES | CLAUSES | PLACES.keys() | ORDINALS.keys()
_MAY_LEAD = ("toolbar", "menu")
_LEAD = ARTICLES | LOOKS | PLACES.keys() | ORDINALS.keys()


class Quote(str):
    """Words that stood in quotes, as one token."""


class Capitalised(str):
    """A word, in lower case, that was written with a capital."""


Tokens = tuple[str, ...]


@dataclass(frozen=True)
class Reading:
    name: Words  # Empty when only a kind is given, as in "the field next to Width".
    quoted: bool
    kind: Kind | None
    ordinal: int | None
    tail: Tokens  # Where it is: everything after the kind, and any place that led the name.
    capitals: tuple[bool, ...] = ()  # Which words of an unquoted name began with a capital, as labels do.
    state: str | None = None  # One of the values of `STATES`.


class Description:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def readings(self) -> list[Reading]:
        text = _PATH.sub(r'"\2" in the "\1" menu', self.text)
        for idiom, plainer in _IDIOMS.items():
            text = re.sub(idiom, plainer, text)
        texts = rewordings(text) or [text]
        # A remark in brackets may be part of the name, may be the name, or may only add to it.
        for text in list(texts):
            if aside := _ASIDE.search(text):
                texts += [
                    f"{_ASIDE.sub('', text)} which {aside[1]}",
                    *([f'"{aside[1]}"'] if not aside[1].isascii() else []),
                ]
            if contents := _CONTENTS.search(text):
                texts.append(f"the {contents[2]} {contents[1]}")
        return list(dict.fromkeys(reading for text in texts for reading in _read(tokens_of(text)[:MAX_WORDS])))

    @cached_property
    def quoted_name(self) -> str | None:
        """The target's own name, if it is given in quotes."""
        return next((" ".join(reading.name) for reading in self.readings if reading.quoted), None)

    @cached_property
    def quotation(self) -> str | None:
        """That name as it was written."""
        quotes = (token for token in tokens_of(self.text) if isinstance(token, Quote))
        return next((quote.rstrip(".… ") for quote in quotes if " ".join(plain(quote)) == self.quoted_name), None)

    @cached_property
    def cell(self) -> tuple[int, int] | None:
        """The row and column, from 0, of a spreadsheet cell such as `cell B7`."""
        found = _CELL.search(self.text.strip())
        return cell_address(next(filter(None, found.groups()))) if found else None

    @cached_property
    def header(self) -> tuple[str | None, str | None]:
        """The column's letter or the row's number, if it means the header of one in a spreadsheet."""
        text = re.sub(r'(?:letter |number )?("?(?:[A-Z]{1,2}|\d+)"?) (column|row)\b', r"\2 \1", self.text)
        column, row = _COLUMN.fullmatch(text), _ROW.fullmatch(text)
        return column and column["letter"], row and row["number"]

    @cached_property
    def speaks_of_cells(self) -> bool:
        of_that_kind = any(reading.kind is KINDS["cell",] for reading in self.readings)
        return of_that_kind or any(self.header) or bool(_OF_CELLS.search(self.text))


@lru_cache(4096)
def plain(text: str) -> Words:
    """The words by which names are compared. A name with no letters, such as an arrow, is its own word."""
    found = tuple(SPELLINGS.get(word, word) for word in words(_spelt_out(text)))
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


def _spelt_out(text: str) -> str:
    """Symbols that tell names apart, as in C++ and C#, or +10% and -10%."""
    text = re.sub(r"(?<!\w)[-−](?=\d|\s*$)", " minus ", text)
    return re.sub(r"(?<=\w)#", " sharp ", text).replace("+", " plus ").replace("&", " and ")


def _unquoted(text: str) -> Words:
    written = WORD.findall(_spelt_out(text))
    return tuple(Capitalised(word) if raw[0].isupper() else word for raw in written for word in plain(raw))


def _read(tokens: Tokens) -> Iterator[Reading]:
    """Walks over the words that may lead a name, and tries a name at each."""
    quote = next((index for index, token in enumerate(tokens) if isinstance(token, Quote)), len(tokens))
    lead: Words = ()  # The last kind passed, as in "the button labelled OK".
    start = 0
    while start <= min(quote, len(tokens) - 1):
        for end in [start + 1] if start == quote else range(start, quote + 1):
            yield from _reading(tokens, start, end, lead)
        length = kind_at(tokens, start)[1]
        if length:
            lead = tokens[start : start + length]
        elif not (
            tokens[start] in _LEAD or (lead and tokens[start] in NAMING) or _leads_a_name(tokens[start : quote + 1])
        ):
            return
        start += length or 1


def _leads_a_name(tokens: Tokens) -> bool:
    """Any words may describe a name that quotes or its script set apart, unless they lead to something else."""
    apart = next((i for i, token in enumerate(tokens) if isinstance(token, Quote) or not token.isascii()), 0)
    return apart > 0 and not set(tokens[:apart]) & (PREPOSITIONS | NAMING | {"next", "between"})


def _reading(tokens: Tokens, start: int, end: int, lead: Words) -> Iterator[Reading]:
    quoted, after = end > start and isinstance(tokens[start], Quote), end
    # In `"Title Slide" preview thumbnail`, unknown words may come before the kind.
    while quoted and after < len(tokens) and not kind_at(tokens, after)[0] and not _begins_tail(tokens[after:], True):
        after += 1
    said: Words = ()
    while length := kind_at(tokens, after)[1]:  # Of "toolbar button" or "title text box", the last counts.
        if said and not quoted and end > start and said[-1] not in _MAY_STACK:
            return  # "Insert Image button" does not name "Insert".
        said, after = tokens[after : after + length], after + length
    name, tail = words_of(tokens[start:end]), tokens[after:]
    if tail and not _begins_tail(tail, closed=quoted or bool(said)):
        return
    if not quoted and name and said and (name + said in KINDS or (lead and lead[-1] not in _MAY_LEAD)):
        return  # Nor does "menu entry" name "Menu", or "Table Properties button" name "Properties".
    if name in (("left",), ("right",)) and not quoted and tokens[end : end + 1] == ("of",):
        return
    if not name and (not said or lead or any(_is_capitalised(tokens[max(start, 1) : after - len(said)]))):
        return  # "The Header checkbox" is not just any check box.
    ordinal = next((ORDINALS[token] for token in tokens[:start] if token in ORDINALS), None)
    if ordinal is not None and ordinal >= 0 and _counts_backwards(tail):
        ordinal = -1 - ordinal
    places = tuple(token for token in tokens[:start] if token in PLACES)
    stated = (*tokens[:start], *(tail[-1:] if "is" in tail[-3:] else ()))  # As in "the option that is selected".
    state = next((STATES[token] for token in stated if token in STATES), None)
    capitals = _is_capitalised(tokens[start:end])
    yield Reading(name, quoted, KINDS.get(said or lead), ordinal, (*places, *tail), capitals, state)


def _counts_backwards(tail: Tokens) -> bool:
    return bool(re.search(r"\bfrom (the )?(bottom|right|end|last)\b", " ".join(tail)))


def _is_capitalised(name: Tokens) -> tuple[bool, ...]:
    return tuple(isinstance(token, Capitalised) for token in name)


def _begins_tail(tail: Tokens, closed: bool) -> bool:
    """Whether the name has ended. "Export to PDF" goes on past "Export"; "Export in the toolbar" does not."""
    first, second = tail[0], tail[1] if len(tail) > 1 else ""
    if isinstance(first, Quote):
        return closed
    if closed:
        return first in _AFTER_A_NAME or first.endswith(("ing", "ed"))
    if first in ("next", "left", "right"):
        return second in ("to", "of")
    if first in ("under", "below", "beneath", "above", "beside", "near") and second:
        return True
    return (first in CLAUSES and bool(second)) or (
        first in PREPOSITIONS and (second in ARTICLES or isinstance(second, Quote) or second == "row")
    )
