"""Masks words in every text of a record, whatever its fields are called."""

import re
import typing
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from functools import cache
from typing import Any, Literal, TypeVar

from pcagent.core.actions import Launch, Type
from pcagent.core.events import KeyDown, KeyUp, Launched
from pcagent.core.screen import MAX_TEXT
from pcagent.core.steps import MASK
from pcagent.core.words import UNSPACED, is_telling, standing_alone, whole_words
from pcagent.store.schema import Edit, Header, Maker

T = TypeVar("T")

# Stands between two keys for a Tab, an Enter or a click, after which a text may go on.
BREAK = "\0"
# A shorter text turns up by chance.
SHORTEST = 3
_LONG_LINE = 40
_SHORTEST_CUT, _LONG_CUT = 4, 12
# Texts by which records refer to each other, or name keys.
_NOT_WORDS = {"id", "parent", "resumes", "demonstration", "platform", "keys", "modifiers"}
# What was given or done, as against what tells of the screen.
_AUTHORED = Header, Edit, Type, Launch, Launched


class Scrubber:
    """Masks the `texts` everywhere, and the `removed_words` of a step or a region where they tell of the screen.

    A text may be found by itself or inside a longer word, and `choices` says for each such form whether it goes.
    """

    def __init__(
        self, texts: Sequence[str], removed_words: Iterable[str] = (), choices: Mapping[str, bool] = {}
    ) -> None:
        self._texts, self._choices = sorted(texts, key=len, reverse=True), dict(choices)
        self._pattern = _any_of(map(_spellings, self._texts))
        self._removed_words = _any_of(map(_word_pattern, sorted(set(removed_words), key=len, reverse=True)))
        self._cut = _any_of(_cut_short(text.strip()) for text in texts if len(text.strip()) > _SHORTEST_CUT)
        self._seen: dict[int, tuple[object, object]] = {}
        self.forms: dict[str, tuple[str, bool]] = {}  # Each as it was first written, and whether it goes.
        self.mentions: Counter[str] = Counter()  # By form.
        self.masked_words: set[str] = set()
        self.authored: set[str] = set()  # The removed words that stay.
        self.masked = 0

    def record(self, value: T, authored: bool = False) -> T:
        """The same object if it holds nothing to mask."""
        if isinstance(value, str):
            return value if isinstance(value, Enum) else typing.cast(T, self.text(value, authored))
        if isinstance(value, tuple | list):
            items = [self.record(item, authored) for item in value]
            if all(new is old for new, old in zip(items, value, strict=True)):
                return value
            return typing.cast(T, getattr(value, "_make", type(value))(items))
        if isinstance(value, dict):
            return typing.cast(T, {self.record(key, authored): self.record(v, authored) for key, v in value.items()})
        if not is_dataclass(value) or isinstance(value, type | KeyDown | KeyUp | Maker):
            return value
        if id(value) not in self._seen:  # Thousands of snapshots share their elements.
            authored = authored or isinstance(value, _AUTHORED)
            olds = {name: getattr(value, name) for name in _open_fields(type(value))}
            news = {name: new for name, old in olds.items() if (new := self.record(old, authored)) is not old}
            self._seen[id(value)] = value, replace(value, **news) if news else value
        return typing.cast(T, self._seen[id(value)][1])

    def text(self, text: str, authored: bool = False) -> str:
        if not text:
            return text
        new = _masked(text, self.spans(text))
        if authored:
            self.authored.update(self._removed_words.findall(new))
        else:
            cuts = (cut for cut in self._cut.finditer(new) if cut.end() < len(new) or len(text) >= MAX_TEXT - 1)
            new = _masked(new, (cut.span() for cut in cuts))
            self.masked_words.update(self._removed_words.findall(new))
            new = self._removed_words.sub(MASK, new)
        self.masked += new != text
        return text if new == text else new

    def spans(self, text: str, counted: bool = True) -> Iterator[tuple[int, int]]:
        """Where the texts stand that are to go."""
        for match in self._pattern.finditer(text):
            start, end = whole_words(text, *match.span())
            written = " ".join(text[start:end].replace(BREAK, " ").split())
            form = "".join(written.casefold().split())
            goes = self._choices.get(form, (start, end) == match.span() or is_telling(match[0]))
            self.forms.setdefault(form, (written, goes))
            self.mentions[form] += counted
            if goes:
                yield match.span()

    def finds(self, text: str) -> bool:
        """For a file that is not rewritten."""
        return bool(self._removed_words.search(text)) or any(True for _ in Scrubber(self._texts).spans(text))


def is_part_of(held: str, texts: Collection[str]) -> bool:
    """Whether a field holds one of them half typed, in part, or as the field has formatted it."""

    def plain(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold())

    own, words = plain(held), held.split()
    tails = [tail for at in range(1, len(words)) if len(tail := plain("".join(words[at:]))) >= SHORTEST]
    return bool(own) and any(
        text.startswith((own, *tails)) or (len(own) >= SHORTEST and own in text) or (is_telling(text) and text in own)
        for text in map(plain, texts)
    )


@cache
def _open_fields(kind: Any) -> list[str]:
    """All but those that can only hold the format's own words."""

    def is_closed(hint: Any) -> bool:
        inner = [each for each in typing.get_args(hint) if each not in (..., type(None))]
        return typing.get_origin(hint) is Literal or (bool(inner) and all(map(is_closed, inner)))

    return [field.name for field in fields(kind) if field.name not in _NOT_WORDS and not is_closed(field.type)]


def _spellings(text: str) -> str:
    """People space a number in many ways, a line may end anywhere, and a quoted text has backslashes in it."""
    pieces = re.findall(rf"[\d{UNSPACED}]|[^\s\d{UNSPACED}]+", text)
    spelt = (rf"(?:-?\n|[{BREAK}\\])*".join(map(re.escape, piece)) for piece in pieces)
    return rf"(?:[\s{BREAK}]|\\[nt]|%20|(?<=\d)-(?=\d))*".join(spelt)


def _cut_short(text: str) -> str:
    """A pattern for its start at the very end, or for much of it before dots: `Open…` is not `Open account 55`."""

    def starts(shortest: int) -> str:
        return "|".join(re.escape(text[:length]) for length in range(min(len(text) - 1, MAX_TEXT), shortest - 1, -1))

    much = max(_SHORTEST_CUT, min(len(text) // 2, _LONG_CUT))
    return rf"(?<![^\W{UNSPACED}])(?:(?:{starts(much)})(?=…|\.\.\.)|(?:{starts(_SHORTEST_CUT)})\Z)"


def _word_pattern(text: str) -> str:
    """Of a long one, an element has only the start."""
    if len(text) <= _LONG_LINE:
        return standing_alone(text)
    return rf"{re.escape(text)}|{re.escape(text[:_LONG_LINE])}.*"


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)


def _masked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    for start, end in reversed(list(spans)):
        text = text[:start] + MASK + text[end:]
    return text
