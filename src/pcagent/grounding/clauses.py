"""Cuts the tail of a description into clauses, each of which says one thing about the target."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pcagent.core.words import words
from pcagent.grounding.description import Capitalised, Quote, Tokens, words_of
from pcagent.grounding.vocabulary import ORDINALS, REGIONS, VAGUE, Words

Relation = Literal[
    "in", "row", "for", "beside", "left", "right", "above", "below", "between", "value", "shortcut", "purpose", "looks"
]

_PHRASES: dict[Relation, str] = {
    "right": "to the right of, right of, after",
    "left": "to the left of, left of, before",
    "row": "in the row of, in the row for, in the row with, on the row of, in row, in the same row as, "
    "on the same row as, on the same line as",
    "beside": "next to, beside, near, by",
    "below": "below, under, beneath",
    "above": "above",
    "between": "between",
    "for": "for",
    "in": "in, on, at, of, inside, within, from",
    "value": "showing, shows, saying, says, reading, reads, containing, contains, displaying, titled, with the value",
    "shortcut": "with the shortcut, with shortcut, with the keyboard shortcut, whose shortcut is",
    "purpose": "that, which, to, used, about, where",
    "looks": "with",
}
_OPENERS = {words(phrase): relation for relation, phrases in _PHRASES.items() for phrase in phrases.split(", ")}
_LONGEST_FIRST = sorted(_OPENERS, key=len, reverse=True)
# A purpose runs on past these, as in "that fits objects to the width of the page".
_WITHIN_A_PURPOSE = {(word,) for word in words("to of from for with between by")}
_UNNAMING = VAGUE | REGIONS
_CONTAINERS = frozenset(words("dialog window screen page toolbar bar sidebar panel pane form menu card slide"))


@dataclass(frozen=True)
class Clause:
    relation: Relation
    tokens: Tokens

    @property
    def name(self) -> Words:
        """What it names: its quote, or its words without those that could describe anything."""
        quotes = tuple(token for token in self.tokens if isinstance(token, Quote))
        telling = (t for t in self.tokens if isinstance(t, Capitalised) or t.removesuffix("'s") not in _UNNAMING)
        return words_of(quotes[:1] or tuple(telling))

    @property
    def ordinal(self) -> int | None:
        return next((ORDINALS[token] for token in self.tokens if token in ORDINALS), None)

    @property
    def quotes(self) -> bool:
        return any(isinstance(token, Quote) for token in self.tokens)

    @property
    def cites(self) -> bool:
        """Whether it gives a label as it is written on the screen, which can then be insisted on."""
        return any(isinstance(token, Quote | Capitalised) for token in self.tokens)

    @property
    def gives_value(self) -> bool:
        return self.relation in ("value", "shortcut") and bool(self.name)

    @property
    def is_remark(self) -> bool:
        """Whether it speaks of the target itself, and not of where it is."""
        return self.relation in ("value", "shortcut", "purpose", "looks")


def clauses_of(tail: Tokens) -> Iterator[Clause]:
    relation: Relation = "in"
    start = index = 0
    while index < len(tail):
        opener = _opener_at(tail, index)
        runs_on = relation == "purpose" and index > start and opener in _WITHIN_A_PURPOSE
        if opener is None or runs_on:
            index += 1
            continue
        yield Clause(relation, tail[start:index])
        relation, start = _OPENERS[opener], (index := index + len(opener))
        if relation == "for" and any(map(_is_gerund, tail[start : start + 1])):
            relation = "purpose"
    yield Clause(relation, tail[start:])


def _opener_at(tail: Tokens, index: int) -> Words | None:
    """In "at the bottom left of the dialog", "left of" is a side of the dialog, and not a place beside it."""
    if isinstance(tail[index], Quote | Capitalised):
        return None
    if tail[index] in ("left", "right") and index:
        in_corner = tail[index - 1] in ("top", "bottom", "upper", "lower", "far")
        if in_corner or (tail[index - 1] == "the" and not _CONTAINERS.isdisjoint(tail[index : index + 6])):
            return None
    return next((phrase for phrase in _LONGEST_FIRST if tail[index : index + len(phrase)] == phrase), None)


def _is_gerund(token: str) -> bool:
    return token.endswith("ing") and not isinstance(token, Quote | Capitalised)
