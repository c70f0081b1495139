"""Measures how far an element's names, kind and look bear out the words of a description."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.grounding.description import LIGHT_TERMS, Target, Word
from pcagent.grounding.lexicon import Words, aligned, are_opposed, depiction, is_unspaced, likeness, poles, terms
from pcagent.grounding.locating import is_in_a_page
from pcagent.grounding.names import (
    Names,
    holds,
    is_icon,
    is_misread,
    is_of_kind,
    names_in,
    names_of,
    passes_for,
    role_of,
)
from pcagent.grounding.surroundings import Surroundings
from pcagent.grounding.tokens import Token, plain, words_of
from pcagent.grounding.vocabulary import (
    ADJECTIVES,
    ARTICLES,
    BUTTON,
    CELL,
    DIALOGS,
    FIELD,
    GLUE,
    ICON,
    ITEM,
    LISTS,
    MENU,
    MENU_ITEM,
    MENU_ITEMS,
    NEGATIONS,
    ORDINALS,
    PASSIVE,
    SIDES,
    TAB,
    THUMBNAIL,
    Kind,
)

# The words for the icon in a box, each with its share.
Looks = Callable[[Box], Mapping[str, float]]
Features = dict[str, float]

# Commands differ by a word, so nobody shortens their names. The label of any other control may be a sentence.
_COMMANDS = {Role.BUTTON, Role.TOGGLE_BUTTON, Role.LINK, Role.PAGE_TAB, Role.SEEN_TEXT, *MENU_ITEMS}
_COMMANDS |= {Role.TABLE_CELL, Role.LIST_ITEM, Role.TREE_ITEM, Role.ICON}
_HOLDERS = {*LISTS, Role.PANEL, Role.TOOL_BAR, Role.LANDMARK, Role.PAGE_TAB_LIST, Role.FILLER, *DIALOGS}
# Where a screen has one of these, it has no other that looks like bare text.
_PLAIN_TO_SEE = TAB, CELL, MENU, MENU_ITEM
_SETTINGS = {Role.CHECK_BOX, Role.RADIO_BUTTON, Role.COMBO_BOX}
_PROSE = {*PASSIVE, Role.TEXT_BOX, Role.TEXT, Role.IMAGE, Role.PAGE_TAB, Role.SEEN_TEXT}
# A long text is known by its beginning.
_OPENING_WORDS = 3
# A word of a tooltip says less than one of a name.
_HINT = 0.7
_SOME, _SAID, _ENOUGH = 0.4, 0.65, 0.8
_MOST_COUNTED = 3
_WIDEST_THUMBNAIL = 4
# An icon's belief is shared among the several words of its name, so this much is all that one word can expect.
_FULL_SHARE, _LEAST_SEEN = 0.4, 0.1


@dataclass(frozen=True)
class Match:
    """Elements with the same `key` fit the words equally, so only where they are can tell them apart."""

    key: Hashable
    features: Features
    is_counted: bool  # The description's ordinal is not a part of its name, as it is of "Last page".


@dataclass(frozen=True)
class _Name:
    """How the head stands to an element's names."""

    whole: bool = False
    opening: bool = False
    takes_the_kind: bool = False


class Evidence:
    def __init__(self, target: Target, around: Surroundings, looks: Looks | None) -> None:
        self._target, self._head, self._around, self._looks = target, target.head, around, looks
        self._remarks = tuple(word for clause in target.having("remark") for word in clause.words)
        self._has_a_purpose = any(clause.is_a_purpose for clause in target.clauses)
        self._said = words_of(target.head.tokens)
        self._words = (*(w for clause in target.having("remark") for w in words_of(clause.tokens)), *self._said)
        mentioned = (target.head, *target.having("remark", "in", "value"))
        self._terms = tuple(term for phrase in mentioned for token in phrase.tokens for term in terms(token.words))
        drawn = (token for phrase in (target.head, *target.having("remark")) for token in phrase.tokens)
        self._poles = poles(tuple(word.term for word in (*target.head.words, *self._remarks)))
        grammar = GLUE | {"icon", "button", "tool", "toolbar", "symbol"}
        self._drawn = {term for token in drawn if token.word not in grammar for term in terms(token.words)}

    def match(self, element: Element) -> Match | None:
        """None if the description cannot mean it."""
        head, names, icon = self._head, names_of(element), is_icon(element)
        name = self._name(names, element)
        is_of_its_role = name.takes_the_kind or (name.whole and holds(self._words, plain(element.role)))
        if head.kind and not is_of_its_role and not passes_for(head.kind, element):
            return None
        if head.kind is THUMBNAIL and element.drawn and not any(p.cites for p in (head, *self._target.clauses)):
            return None  # Of a thumbnail only its text is seen, and nothing says which text that is.
        if head.kind is THUMBNAIL and not element.drawn and element.box.width > _WIDEST_THUMBNAIL * element.box.height:
            return None
        own = [1.0] * len(head.words) if head.quote and name.whole else list(_own(head.words, names, icon))
        if head.quote and not icon:  # A quote is of the label, though perhaps translated, and not of the tooltip.
            own = own if name.whole else list(_own(head.words, replace(names, hints=frozenset()), False))
        header = self._around.header_of(element) if head.words and not name.whole and min(own) < 1 else None
        column = names_in((header.text or header.name,)) if header else None
        by_column = column is not None and sum(_own(head.words, column, False)) > sum(own) + _SOME
        if column and by_column:
            names, name, icon = column, self._name(column, element), False
            own = list(map(max, own, _own(head.words, column, False)))
        remarked = _own(self._remarks, names, icon and not self._has_a_purpose)
        if not head.cites and max(remarked, default=0) < _SOME and self._is_named_by_purpose:
            return None  # "The grid icon for inserting a table" is Table, and not Grid.
        look = self._look(element) if icon and not self._is_named_exactly else {}
        seen = _seen(look, self._drawn, depiction)
        has_evidence = name.whole or max((*own, *remarked), default=0) >= _SOME or seen >= _LEAST_SEEN
        if element.role in _HOLDERS and not is_of_kind(head.kind, element) and not (name.whole and head.cites):
            return None
        if not has_evidence and (head.quote or (head.words and head.kind is ICON) or not self._fits_by_kind(element)):
            return None
        context = [self._context(word, element) if s < _SAID else 0 for word, s in zip(head.words, own, strict=True)]
        shown = [_shown(word, look) for word in head.words]
        explained = list(map(max, own, context, shown)) if own else []
        said, best = (
            self._coverage(names, icon and bool(head.words or not self._has_a_purpose)) if has_evidence else ([], ())
        )
        said = [1] if name.whole and head.quote else said
        covered, uncovered = sum(said) / len(said) if said else 0, min(len(said) - sum(said), _MOST_COUNTED)
        if not name.whole and NEGATIONS.isdisjoint(best) and are_opposed(self._poles, poles(best)):
            return None
        if not name.whole and not name.opening and self._is_another_name(element, names, explained, uncovered, best):
            return None
        if not icon and any(w.cited and s < _SOME for w, s in zip(head.words, explained, strict=True)):
            return None
        if head.words and max(explained) < _SOME and self._has_a_purpose and element.role in _COMMANDS and not icon:
            return None  # A purpose may mention any name, so something of the head must fit too.
        remarked_too = [
            max(strength, _shown(word, look), self._context(word, element) if strength < 1 else 0)
            for word, strength in zip(self._remarks, remarked, strict=True)
        ]
        missing, unremarked = _missing(head.words, explained), _missing(self._remarks, remarked_too)
        # Where a link is named "Add group", it is not the Add beside Groups.
        is_a_part_of_another = min(own, default=1) <= _HINT and self._is_named_exactly
        exact, named = name.whole and missing < _SOME and not is_a_part_of_another, bool(head.words)
        is_name_said = min(said, default=0) >= _SAID
        is_translated = named and bool(best) and is_unspaced(best[0]) != is_unspaced(head.words[0].term)
        is_a_one_word_command = len(best) == 1 and element.role in _COMMANDS
        of_the_kind = is_of_kind(head.kind, element) or is_of_its_role or _looks_like(head.kind, element)
        is_tolerated = bool(head.kind) and not of_the_kind
        cited_unremarked = _missing([word._replace(weight=word.cited) for word in self._remarks], remarked_too)
        if cited_unremarked > 1 - _SOME and head.cites and not (head.quote or head.kind):
            return None  # "Export to PDF" is one name, and not Export with a remark.
        is_blank, literal = not names.whole, _own(head.words, names, False)
        is_only_depicted = named and icon and not is_blank and max(literal) < _SOME <= max(own)
        sort = (
            "an icon"
            if icon
            else "a command"
            if element.role in _COMMANDS
            else "a field"
            if element.editable
            else "a setting"
        )
        features: Features = {
            "exact": exact,
            "exact quote": exact and bool(head.quote),
            "inexact quote": bool(head.quote) and not name.whole,
            "whole name": name.whole,
            "opening": name.opening,
            "outnamed": self._is_named_exactly and not exact and not by_column,
            "unnamed": not named,
            "kind alone": not has_evidence,
            "by column": by_column,
            "head in name": _mean(head.words, own),
            "head in name, literally": _mean(head.words, [strength == 1 for strength in own]),
            "head in its context": _mean(head.words, context) if not has_evidence else 0,
            "head missing": missing,
            "head missing, of an icon": missing * (icon and not is_blank),
            "cited, but only depicted": head.cites and not is_blank and min(literal) < _SOME,
            "no icon asked, and only depicted": is_only_depicted and head.kind is not ICON,
            "name said": is_name_said,
            "name and head said, translated": is_name_said and is_translated and min(map(max, own, context)) >= _SAID,
            "name and remarks said": is_name_said and bool(self._remarks) and unremarked < _SOME and not name.whole,
            "name said, remarks not": is_name_said and not named and unremarked > _SAID and is_a_one_word_command,
            "name covered": covered,
            "name covered, and head": covered * _mean(head.words, own),
            "name covered, and remarks": covered * _mean(self._remarks, remarked),
            f"name missing, of {sort}": 0 if name.whole else uncovered,
            "remarks in name": min(sum(remarked), _MOST_COUNTED),
            "remarks missing": unremarked,
            "remarks missing, unnamed": 0 if named else unremarked,
            "cited remarks missing": cited_unremarked,
            "look": seen,
            "look, nameless": seen * is_blank,
            "look, literally": _seen(look, self._drawn, likeness) * is_blank,
            "look, for every word": min(shown, default=0) * is_blank,
            "look, one name for all": _as_one(look, head.words) * is_blank,
            "look, the best": seen >= max(_SOME, _ENOUGH * self._best_seen) if look else 0,
            "look, head missing": missing * is_blank,
            "look, of no name": seen * (not named),
            "look, other": 1 - min(1, seen / _FULL_SHARE) if look and head.kind is ICON else 0,
            "text for icon": not icon and head.kind is ICON and not is_of_its_role,
            "of the kind": of_the_kind,
            "tolerated": is_tolerated and not by_column,
            "tolerated, beside real ones": is_tolerated and head.kind in _PLAIN_TO_SEE and self._has_the_kind(element),
            "passive": element.role in PASSIVE and not of_the_kind,
        }
        counted = not has_evidence or not any(
            holds(name, (token.word,)) for name in names.whole for token in self._ordinals
        )
        is_a_series = self._target.ordinal is not None and not icon  # Its members may have any names.
        if not has_evidence or (is_a_series and not exact):
            fit: Hashable = is_name_said, *(round(4 * strength) for strength in (*own, *remarked))
        else:
            fit = best if not exact else None
        around = (round(4 * strength) for strength in (*(() if exact else context), *remarked_too))
        is_told_by_look = seen >= _LEAST_SEEN and (is_blank or min(literal, default=0) < _SAID)
        grade = round(4 * min(1, seen / self._best_seen) ** 0.5 - 0.3) if is_told_by_look else 0
        return Match(
            (
                fit,
                *around,
                grade,
                max(look, key=look.__getitem__) if is_told_by_look else "",
                by_column,
                counted,
                is_tolerated and not has_evidence,
            ),
            features,
            counted,
        )

    def _name(self, names: Names, element: Element) -> _Name:
        head = self._head
        if head.quote:
            said, run = head.quote.words, "".join(head.quote.words)
            is_prose = element.role in _PROSE and len(said) >= _OPENING_WORDS
            opens = is_prose and any(name[: len(said)] == said for name in names.whole)
            whole = any(run == "".join(name) or (element.drawn and is_misread(name, said)) for name in names.whole)
            return _Name(whole, not whole and (opens or said in names.openings))
        content = words_of(head.content)
        spans = [
            name
            for name in map(self._numberless, names.whole)
            if holds(self._said, name) or "".join(name) == "".join(content)
        ]
        if content:
            # In "the left margin field" only the side is the name.
            spans = [n for n in spans if set(n) & {*content, *SIDES} or "".join(n) == "".join(content)]
        else:  # "The menu" may be the button of that name, but "the first menu" is not.
            said = tuple(word for word in self._said if word not in ARTICLES)
            spans = [
                name for name in spans if name == said or (name == said[:1] and name[0] in ADJECTIVES | SIDES.keys())
            ]
        takes_the_kind = any(name[-1] == self._said[-1] for name in spans)
        return _Name(bool(spans), not spans and content in names.openings, takes_the_kind)

    def _is_another_name(
        self, element: Element, names: Names, explained: Sequence[float], uncovered: float, best: Words
    ) -> bool:
        """Whether the head gives a label, and this element shows a different one. No likeness makes up for that."""
        head = self._head
        if bool(NEGATIONS & set(best)) and NEGATIONS.isdisjoint(self._terms) and not self._remarks:
            return True
        if not head.words or not names.whole or is_icon(element):
            return False
        if all(is_unspaced(name[0]) != is_unspaced(head.words[0].term) for name in names.whole):
            return False
        opens = any(name[: len(words_of(head.content))] == words_of(head.content) for name in names.whole)
        if head.quote:
            is_a_part = any(holds(name, head.quote.words) for name in names.whole) and len(head.quote.words) > 1
            return not (element.role in _SETTINGS and is_a_part and not opens)
        claims_a_label = head.content[0].cited or opens
        return claims_a_label and uncovered > 1 - _SOME and element.role in _COMMANDS and max(explained) == 1

    def _coverage(self, names: Names, icon: bool) -> tuple[Sequence[float], Words]:
        """The name that the description has most of, and how far it has each word of that."""
        numberless = map(self._numberless, names.terms)
        coverings = ((aligned(self._terms, name, icon)[1], name) for name in numberless)
        return max(coverings, key=lambda each: (sum(each[0]) / len(each[0]), -len(each[0])), default=([], ()))

    def _numberless(self, name: Words) -> Words:
        """ "The last slide" and "the selected slide" may be named "Slide 5"."""
        is_of_a_series = self._target.ordinal is not None or self._target.state
        return (
            name[:-1] if is_of_a_series and name[1:] and name[-1].isdecimal() and name[-1] not in self._said else name
        )

    def _fits_by_kind(self, element: Element) -> bool:
        kind = self._head.kind
        if kind is None:
            return self._target.ordinal is not None and element.role in {*MENU_ITEMS, Role.LIST_ITEM, Role.TABLE_CELL}
        may_be_anything = element.drawn and (kind is not ITEM or bool(element.name))
        return is_of_kind(kind, element) or (not self._head.words and may_be_anything)

    def _context(self, word: Word, element: Element) -> float:
        token = next((t for t in self._tokens if word.term in terms(t.words) and len(terms(t.words)) == 1), None)
        return self._around.support(token or Token((word.term,)), element)

    def _look(self, element: Element) -> Mapping[str, float]:
        if self._looks is None or element.covered or not self._drawn or role_of(element) is Role.CHECK_BOX:
            return {}
        look: dict[str, float] = {}
        for word, share in self._looks(element.box).items():
            look[terms((word,))[0]] = look.get(terms((word,))[0], 0) + share
        return look

    @cached_property
    def _best_seen(self) -> float:
        looks = (self._look(element) for element in self._around.visible if is_icon(element))
        return max((_seen(look, self._drawn, depiction) for look in looks), default=0)

    @cached_property
    def _is_named_by_purpose(self) -> bool:
        purpose = tuple(word.term for word in self._remarks if word.term not in LIGHT_TERMS)
        icons = (element for element in self._around.visible if is_icon(element))
        return self._has_a_purpose and self._head.kind is ICON and any(purpose in names_of(e).terms for e in icons)

    def _has_the_kind(self, element: Element) -> bool:
        """A browser's own tabs say nothing of what a page's look like."""
        return any(is_in_a_page(real) == is_in_a_page(element) for real in self._of_the_kind)

    @cached_property
    def _of_the_kind(self) -> list[Element]:
        return [element for element in self._around.visible if is_of_kind(self._head.kind, element)]

    @cached_property
    def _tokens(self) -> list[Token]:
        return [token for phrase in (self._head, *self._target.having("remark")) for token in phrase.content]

    @cached_property
    def _ordinals(self) -> list[Token]:
        return [token for token in self._head.tokens if token.word in ORDINALS]

    @cached_property
    def _is_named_exactly(self) -> bool:
        """Whether some element of that kind has the very name."""
        name, kind = words_of(self._head.content), self._head.kind
        if not self._head.cites and (
            self._target.ordinal is not None or self._target.state or self._remarks or kind is ICON
        ):
            return False  # The words may be only what it looks like, or what sort of thing it is.
        named = (element for element in self._around.elements if name in names_of(element).whole)
        return any(kind is None or is_of_kind(kind, element) for element in named)


def _looks_like(kind: Kind | None, element: Element) -> bool:
    """Whether it cannot be told from that kind by eye, though its role is another."""
    if is_icon(element):
        return kind is ICON or (kind is BUTTON and element.role == Role.LINK)
    return kind is FIELD and element.role == Role.COMBO_BOX and element.editable


@lru_cache(16384)
def _own(words: tuple[Word, ...], names: Names, icon: bool) -> tuple[float, ...]:
    """How far each word is in one of the names or, for less, in the tooltip."""
    said = tuple(word.term for word in words)
    hinted = [
        _HINT * max((likeness(term, hint) for hint in names.hints), default=0) * (term not in GLUE) for term in said
    ]
    return tuple(
        max(each) for each in zip(hinted, *(aligned(said, name, icon)[0] for name in names.terms), strict=True)
    )


def _seen(look: Mapping[str, float], said: Collection[str], alike: Callable[[str, str], float]) -> float:
    """The share of the belief about an icon that the words bear out."""
    return sum(share * max(alike(term, word) for term in said) for word, share in look.items())


def _as_one(look: Mapping[str, float], words: Sequence[Word]) -> float:
    """The share of the icon's names that all the words stand for, as "magnifying glass" does for "search"."""
    return sum(share for name, share in look.items() if words and all(depiction(w.term, name) >= _SAID for w in words))


def _shown(word: Word, look: Mapping[str, float]) -> float:
    return min(1, sum(share * depiction(word.term, term) for term, share in look.items()) / _FULL_SHARE)


def _mean(words: Sequence[Word], strengths: Sequence[float]) -> float:
    weighted = sum(word.weight * strength for word, strength in zip(words, strengths, strict=True))
    return weighted / sum(word.weight for word in words) if words else 0


def _missing(words: Sequence[Word], strengths: Sequence[float]) -> float:
    return min(
        sum(word.weight * max(0, 1 - strength / _ENOUGH) for word, strength in zip(words, strengths, strict=True)),
        _MOST_COUNTED,
    )
