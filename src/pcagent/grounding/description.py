"""Parses a description into a head, which names the target, and clauses, each of which says one more thing of it."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from pcagent.core.screen import cell_address
from pcagent.core.words import words
from pcagent.grounding import chinese
from pcagent.grounding.lexicon import Words, stem, terms
from pcagent.grounding.tokens import MARKS, Token, joined, plain, tokens_of, words_of
from pcagent.grounding.vocabulary import (
    ADJECTIVES,
    AREA,
    ARTICLES,
    GLUE,
    KINDS,
    LIGHT_VERBS,
    NAMING,
    ORDINALS,
    REGIONS,
    SIDES,
    STATES,
    VAGUE,
    Kind,
    Region,
)

Relation = Literal[
    "head", "in", "row", "beside", "left", "right", "above", "below", "between", "value", "shortcut", "remark", "not"
]
T = TypeVar("T")

_PHRASES: dict[Relation, str] = {
    "right": "to the right of, right of, after",
    "left": "to the left of, left of, before",
    "row": "in the row of, in the row for, in the row with, on the row of, in the same row as, on the same row as, "
    "on the same line as",
    "beside": "next to, beside, near",
    "below": "below, under, beneath, underneath, right below, right under",
    "above": "above, right above",
    "between": "between",
    "in": "in, on, at, of, inside, within, from, for",
    "value": "showing, saying, says, reading, reads, containing, contains, displaying, titled, with the value, "
    "with the text, set to, starting with, starts with, beginning with, begins with",
    "shortcut": "with the shortcut, with shortcut, with the keyboard shortcut, whose shortcut is",
    "remark": "that, which, to, used, about, where, whose, with",
    "not": "not the one",
}
_OPENERS = {words(phrase): relation for relation, phrases in _PHRASES.items() for phrase in phrases.split(", ")}
_OPENERS |= {(mark,): "remark" for mark in MARKS}
# A purpose runs on past these, as in "that fits objects to the width of the page".
_WITHIN_A_REMARK = {(word,) for word in words("to of from for with between that")}
_LONGEST_PHRASE = 5
# Turns of phrase, and the plainer ones that they come to.
_IDIOMS = {
    r"^(?i:(?:click|tap|press|select|choose)(?: on)?) (?=the |[\"“])|(?<=[\w\"”])\.$": "",
    r"^(?:.+ (?:>|→) )?([^>→\"]+) (?:>|→) ([^>→\"]+)$": r'"\2" in the "\1" menu',
    r"^(?:the )?page (\d+)(?: button| link)?(?= in the pagination|$)": r'the "\1" button',
    r"\b(?:second|next)[ -](?:to[ -])?last\b": "penultimate",
    r"^the (\w+) of the (?:two|three|four|five|six|\d+) ((?:\w+ )*?\w+?)(?:(?<=x)e)?s\b": r"the \1 \2",
    r"\bshows (?=[\"“\d])": "showing ",
}
_ADDRESS = r"""["“]?([A-Za-z]{1,3}[1-9]\d{0,6})\b["”]?"""
_CELL = re.compile(
    rf"^(?:the )?(?:\w+ )?(?:cell|单元格) ?{_ADDRESS}|^(?:the )?{_ADDRESS}(?: ?(?:cell|单元格)|$)", re.I | re.A
)
_OF_CELLS = re.compile(r"\bcell\b|单元格|\b(?:(?:value|amount|figure) (?:in|for|of)|column head(?:er|ing))\b")
_HEADER = (
    r"(?i:the )?(?i:header (?:of|for) (?:the )?)?(?i:{0})(?: header| heading| letter| number)? "
    r'"?{1}"?(?: header| heading)?(?: (?:at|on|in|of) the .*)?'
)
_COLUMN = re.compile(_HEADER.format("column", "(?P<letter>[A-Z]{1,2})"))
_ROW = re.compile(_HEADER.format("row", r"(?P<number>\d+)"))
_FROM_THE_END = re.compile(r"from (the )?(bottom|right|end|last)\b")
_UNTELLING = ADJECTIVES | NAMING | ORDINALS.keys() | SIDES.keys() | STATES.keys() | set(MARKS)
LIGHT_TERMS = frozenset(map(stem, LIGHT_VERBS)) | chinese.LIGHT_VERBS
_LIGHT_WEIGHT = 0.3


class Word(NamedTuple):
    term: str
    weight: float
    cited: bool


@dataclass(frozen=True)
class Phrase:
    relation: Relation
    tokens: tuple[Token, ...]
    is_a_purpose: bool = False  # Any other remark may say how the target looks.

    def __str__(self) -> str:
        return " ".join(words_of(self.tokens))

    @cached_property
    def kind(self) -> Kind | None:
        return self._kind[0]

    @cached_property
    def quote(self) -> Token | None:
        return next((token for token in self.tokens if token.quote), None)

    @cached_property
    def content(self) -> tuple[Token, ...]:
        """The tokens that say which thing is meant, and that something on the screen should therefore bear out."""
        grammar = set(self._kind[1]) if self.relation != "remark" else set()
        if self.relation not in ("head", "remark"):
            grammar |= {at for _, span in _found(REGIONS, self.tokens) for at in span}
            grammar |= {at for at, token in enumerate(self.tokens) if token.word in VAGUE}
        kept = [token for at, token in enumerate(self.tokens) if at not in grammar and not self._is_untelling(at)]
        # A small word at the end tells names apart, as in "zoom in" and "save as".
        ending = kept[-1:] if self.relation == "head" and len(kept) > 1 else []
        return tuple(
            token for token in kept if token.word not in GLUE or (token in ending and token.word not in ARTICLES)
        )

    @cached_property
    def words(self) -> tuple[Word, ...]:
        said = [(term, token) for token in self.content for term in terms(essence(token.words))]
        light = [
            term in LIGHT_TERMS and not token.words[-1].endswith("ings") for term, token in said
        ]  # Not "settings".
        weights = (_LIGHT_WEIGHT if is_light and not all(light) else 1 for is_light in light)
        return tuple(Word(term, weight, token.cited) for (term, token), weight in zip(said, weights, strict=True))

    @cached_property
    def cites(self) -> bool:
        return any(token.cited for token in self.content)

    @cached_property
    def regions(self) -> frozenset[Region]:
        return frozenset(region for region, _ in _found(REGIONS, self.tokens))

    @cached_property
    def is_vague(self) -> bool:
        """Whether it speaks of a part of the window, which programs name as they like or not at all."""
        return bool(self.regions) or any(token.word in VAGUE for token in self.tokens)

    @cached_property
    def ordinal(self) -> int | None:
        return next((ORDINALS[token.word] for token in self.tokens if token.word in ORDINALS), None)

    @cached_property
    def sides(self) -> tuple[tuple[int, int], ...]:
        return tuple(SIDES[token.word] for token in self.tokens if token.word in SIDES and token not in self.content)

    @cached_property
    def _kind(self) -> tuple[Kind | None, range]:
        """It ends the phrase, or only a name follows it. In "the new tab icon", "tab" is a part of the name."""
        for kind, span in reversed(list(_found(KINDS, self.tokens))):
            rest = self.tokens[span.stop :]
            is_led = bool(rest) and (rest[0].word in NAMING or (kind is not AREA and _is_a_name(rest)))
            if is_led or all(token.word in _UNTELLING for token in rest):
                return kind, span
        return None, range(0)

    def _is_untelling(self, at: int) -> bool:
        word, after = self.tokens[at].word, [token.word for token in self.tokens[at + 1 : at + 2]]
        is_a_direction = word in SIDES and after in (["arrow"], ["chevron"], ["triangle"], ["pointing"])
        return word in _UNTELLING and not is_a_direction


@dataclass(frozen=True)
class Target:
    head: Phrase
    clauses: tuple[Phrase, ...]

    def having(self, *relations: Relation) -> list[Phrase]:
        return [clause for clause in self.clauses if clause.relation in relations]

    @cached_property
    def ordinal(self) -> int | None:
        nth, backwards = self.head.ordinal, any(_FROM_THE_END.match(str(clause)) for clause in self.having("in"))
        return -1 - nth if nth is not None and nth >= 0 and backwards else nth

    @cached_property
    def state(self) -> str | None:
        bare = (clause for clause in self.having("remark") if not clause.content)  # As in "that is selected".
        said = (token.word for phrase in (self.head, *bare) for token in phrase.tokens)
        return next((STATES[word] for word in said if word in STATES), None)

    @cached_property
    def sides(self) -> tuple[tuple[int, int], ...]:
        return tuple(side for phrase in (self.head, *self.having("in")) for side in phrase.sides)


class Description:
    def __init__(self, text: str) -> None:
        self.text = text

    def parsed(self, captions: Container[Words] = ()) -> Target:
        """`captions` are the names on the screen, in which no word is taken for grammar."""
        tokens, asides = _without_asides(joined(self._tokens, captions))
        head, *clauses = _phrases(chinese.reordered(tokens) if chinese.is_chinese(tokens) else tokens)
        clauses += asides
        owned = next((at + 1 for at, token in enumerate(head.tokens[:-1]) if token.words[-1].endswith("'s")), 0)
        if owned and not head.tokens[owned - 1].quote and len(head.tokens[owned - 1].words) == 1:
            *before, owner = head.tokens[:owned]
            clauses.append(Phrase("in", (*before, replace(owner, words=(owner.words[0].removesuffix("'s"),)))))
            head = Phrase("head", head.tokens[owned:])
        if head.quote and (others := tuple(token for token in head.content if token is not head.quote)):
            clauses.append(Phrase("remark", others))  # As in 'the "Navigator" compass icon'.
            head = Phrase("head", tuple(token for token in head.tokens if token not in others))
        return Target(head, tuple(clause for clause in clauses if clause.tokens or clause.relation == "not"))

    def names(self, name: str) -> bool:
        """Whether that is the target's whole name, be it of whatever kind."""
        head = self.parsed({plain(name)}).head
        return plain(name) in (words_of(head.content), tuple(w for w in words_of(head.tokens) if w not in ARTICLES))

    @cached_property
    def head(self) -> Phrase:
        return self.parsed().head

    @cached_property
    def quotation(self) -> str | None:
        """The target's own name, if it is given in quotes."""
        return self.head.quote.quote.rstrip(".… ") if self.head.quote else None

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
        return any(self.header) or bool(_OF_CELLS.search(self.text))

    @cached_property
    def _tokens(self) -> list[Token]:
        text = self.text.strip()
        for idiom, plainer in _IDIOMS.items():
            text = re.sub(idiom, plainer, text)
        return tokens_of(text, chinese.GRAMMAR)


def essence(name: Words) -> Words:
    """Without the small words in it. One at the end stays, as it tells "Save As" from "Save"."""
    return (*(word for word in name[:-1] if word not in GLUE), *name[-1:])


def _without_asides(tokens: list[Token]) -> tuple[list[Token], list[Phrase]]:
    """The sentence goes on after what stands in brackets: the sigma (AutoSum) icon."""
    asides: list[Phrase] = []
    while "(" in (said := [token.word for token in tokens]):
        start = said.index("(")
        end = said.index(")", start) if ")" in said[start:] else len(said)
        asides.append(Phrase("remark", tuple(tokens[start + 1 : end])))
        tokens = [*tokens[:start], *tokens[end + 1 :]]
    return [token for token in tokens if token.word != ")"], asides


def _is_a_name(tokens: Sequence[Token]) -> bool:
    """Whether they can only be one, after a kind: cell B7, the file notes.txt, the link "Help"."""
    return tokens[0].cited or not tokens[0].words[0].isascii()


def _found(table: Mapping[Words, T], tokens: Sequence[Token]) -> Iterator[tuple[T, range]]:
    """The longest phrases of the table, from the left."""
    start = 0
    while start < len(tokens):
        phrase = _phrase_at(table, tokens, start)
        if phrase:
            yield table[phrase], range(start, start + len(phrase))
        start += len(phrase) or 1


def _phrase_at(table: Container[Words], tokens: Sequence[Token], start: int) -> Words:
    ahead = tuple(token.word for token in tokens[start : start + _LONGEST_PHRASE])
    return next((ahead[:length] for length in range(len(ahead), 0, -1) if ahead[:length] in table), ())


def _phrases(tokens: Sequence[Token]) -> Iterator[Phrase]:
    relation: Relation = "head"
    start, at, is_a_purpose = 0, 0, False
    while at < len(tokens):
        opener = _opener_at(tokens, at)
        is_too_early = relation == "head" and all(token.word in ARTICLES for token in tokens[:at])
        runs_on = relation == "remark" and at > start and opener in _WITHIN_A_REMARK
        runs_on = runs_on and not (opener == ("from",) and _phrase_at(REGIONS, tokens, at + 2))
        if not opener or is_too_early or runs_on:
            at += 1
            continue
        yield _phrase(relation, tokens[start:at], is_a_purpose)
        relation, at = _OPENERS[opener], at + len(opener)
        start = at - (opener == ("from",))
        if opener == ("for",) and any(token.word.endswith("ing") for token in tokens[at : at + 1]):
            relation = "remark"
        is_a_purpose = relation == "remark" and opener[0] not in ("with", *MARKS)
    yield _phrase(relation, tokens[start:], is_a_purpose)


def _phrase(relation: Relation, tokens: Sequence[Token], is_a_purpose: bool) -> Phrase:
    said = [token.word for token in tokens if token.word not in ARTICLES]
    if relation == "in" and len(said) > 1 and {"row", "record"} & {said[0], said[-1]} and "header" not in said:
        relation = "row"
    return Phrase(relation, tuple(tokens), is_a_purpose)


def _opener_at(tokens: Sequence[Token], at: int) -> Words:
    opener = _phrase_at(_OPENERS, tokens, at)
    if not opener or opener[0] in MARKS:
        return opener
    after, before = at + len(opener), tokens[at - 1].word if at else ""
    # In "at the bottom left of the dialog", "left of" is a side of the dialog, and not a place beside it.
    if opener[0] in ("left", "right") and opener[-1] == "of":
        of_a_region = any(_found(REGIONS, tokens[after : after + 3])) or any(t.word in VAGUE for t in tokens[after:])
        if before in ("top", "bottom", "upper", "lower", "far") or (before == "the" and of_a_region):
            return ()
    # In "the zoom in button", "in" is a part of the name.
    kind = _phrase_at(KINDS, tokens, after)
    is_named_so = kind and kind not in REGIONS and kind != ("row",) and KINDS[kind] is not AREA
    ends = after + len(kind) == len(tokens) or _phrase_at(_OPENERS, tokens, after + len(kind))
    return () if len(opener) == 1 and (after == len(tokens) or (is_named_so and ends)) else opener
