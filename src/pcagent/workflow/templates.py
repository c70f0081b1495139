"""Texts with {parameters} in them. A value is only ever put in as text, and never looked into for more."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import PurePath

from pcagent.core.errors import UserError
from pcagent.core.patterns import ANY, NUMBER, escape
from pcagent.core.words import standing_alone
from pcagent.workflow import dates

_TOKEN = re.compile(r"\{\{|\}\}|\{[*#]\}|\{(?P<name>[^{}|]+)(?P<filters>(?:\|[^{}|]*)*)\}|(?P<lone>[{}])")
_FILTER = re.compile(
    r"(?P<case>lower|upper|title)|(?P<stem>stem)|(?P<base>name)|join(?: (?P<gap>\S+))?"
    r"|word (?P<word>[1-9]) of (?P<words>[1-9])|date (?P<formats>(?:%-?[dmHI]|%[YyBbMp]|[^%])+)"
)
_FILTERS = "lower, upper, title, name, stem, `join _`, `word 1 of 2` and `date %d/%m/%Y`"
_CASES = {"lower": str.lower, "upper": str.upper, "title": str.title}
_YES = {"yes", "y", "true", "on", "1", "x", "是"}
_NO = {"no", "n", "false", "off", "0", "", "否"}
_MOST_LISTED = 60
MAX_COUNT = 10_000


class BadValue(UserError):
    """A value that a step cannot take."""


@dataclass(frozen=True)
class Values:
    """What each parameter and each text that was read stands for."""

    given: Mapping[str, str]
    examples: Mapping[str, str] = field(default_factory=dict)

    def fill(self, template: str) -> str:
        """Gives a pattern. A name that has no value yet is left for people to read."""
        return _TOKEN.sub(self._filled, template)

    def _filled(self, token: re.Match[str]) -> str:
        if not token["name"]:
            return token[0]
        if (name := token["name"].strip()) not in self.given:
            return escape(token[0])
        value = self.given[name]
        for asked in _filters(token):
            value = self._filtered(name, value, asked)
        return escape(value)

    def _filtered(self, name: str, value: str, asked: re.Match[str]) -> str:
        if asked["case"]:
            return _CASES[asked["case"]](value)
        if asked["base"]:
            return PurePath(value).name
        if asked["stem"]:
            return value.rpartition(".")[0] or value
        if asked["word"]:
            return _word(name, value, int(asked["word"]), int(asked["words"]))
        if asked["formats"]:
            return _date(value, asked["formats"].split(" or "), self.examples.get(name, ""))
        return (asked["gap"] or "").join(value.split())


def names_in(template: str) -> list[str]:
    """Raises `UserError` for a template that is not well formed."""
    names = []
    for token in _TOKEN.finditer(template):
        if token["lone"]:
            raise UserError(f"{template!r} has a lone {token[0]}.", f"For a brace, write {token[0] * 2}.")
        if token["name"]:
            _filters(token)
            names.append(token["name"].strip())
    return names


def filtered_in(template: str) -> list[str]:
    """Each {name|filter}. No other part of a template can refuse a value."""
    return [token[0] for token in _TOKEN.finditer(template) if token["filters"]]


def wildcards_in(template: str) -> list[str]:
    return [token[0] for token in _TOKEN.finditer(template) if token[0] in (ANY, NUMBER)]


def with_name_as(template: str, name: str, change: Callable[[str], str]) -> str:
    """`change` is given each {name}, with its filters."""
    return _TOKEN.sub(lambda token: change(token[0]) if (token["name"] or "").strip() == name else token[0], template)


def with_text_as(template: str, text: str, token: str) -> str:
    """Wherever that text stands alone in its wording."""
    either = re.compile(rf"(?P<text>{standing_alone(escape(text))})|{_TOKEN.pattern}")
    return either.sub(lambda found: token if found["text"] else found[0], template)


def pieces_of(template: str) -> tuple[list[str], list[str]]:
    """Its wording, and the names that stand between the pieces of that."""
    wording, names, position = [""], [], 0
    for token in _TOKEN.finditer(template):
        wording[-1] += template[position : token.start()]
        position = token.end()
        if token["name"]:
            names.append(token["name"].strip())
            wording.append("")
        else:
            wording[-1] += token[0][0]
    wording[-1] += template[position:]
    return wording, names


def is_yes(text: str) -> bool:
    if (answer := truth_of(text)) is None:
        raise BadValue(f"{text!r} is neither yes nor no.", "A check box takes yes, no, true, false, 1 or 0.")
    return answer


def count_of(text: str) -> int:
    """An empty cell is none. `1.000` may be a thousand."""
    if not (found := re.fullmatch(r"([0-9]{0,9})(?:\.00?)?", text.strip())) or int(found[1] or 0) > MAX_COUNT:
        raise BadValue(f"{text!r} is not a count.", f"Give a whole number from 0 to {MAX_COUNT:,}.")
    return int(found[1] or 0)


def items_of(text: str, separators: Sequence[str] = ()) -> list[str]:
    """An item in double quotes may hold a separator."""
    if text.strip() == "nothing":  # As in the task "Tick nothing".
        return []
    unquoted = re.sub(r'"[^"]*"', "", text)
    marks = separators or next((marks for marks in ("\n", ";；") if any(m in unquoted for m in marks)), ",，、")
    end = "|".join([*map(re.escape, marks), r"\Z"])
    parts = re.findall(rf' *"([^"]*)" *(?:{end})|(.*?)(?:{end})', text, re.DOTALL)
    return [item for quoted, plain in parts if (item := (quoted or plain).strip())]


def truth_of(text: str) -> bool | None:
    word = text.strip().casefold()
    return word in _YES if word in _YES | _NO else None


def nearest(word: str, known: Collection[str]) -> str:
    """A remedy for a word that is not among the known ones."""
    spellings = {each.casefold(): each for each in known}
    if close := get_close_matches(word.casefold(), spellings, n=1, cutoff=0.5):
        return f"Did you mean `{spellings[close[0]]}`?"
    if not known:
        return "There are none."
    more = ", …" if len(known) > _MOST_LISTED else "."
    return f"It can be: {', '.join(list(known)[:_MOST_LISTED])}{more}"


def _filters(token: re.Match[str]) -> list[re.Match[str]]:
    filters = []
    for text in map(str.strip, token["filters"].split("|")[1:]):
        asked = _FILTER.fullmatch(text)
        if not asked or (asked["word"] and int(asked["word"]) > int(asked["words"])):
            raise UserError(f"{text!r} is not a filter.", f"There are {_FILTERS}.")
        filters.append(asked)
    return filters


def _word(name: str, value: str, number: int, count: int) -> str:
    if not (words := value.split()):
        return ""
    if len(words) != count:
        raise UserError(
            f'A step takes word {number} of {count} from {name}, and "{value}" has {len(words)}.',
            "Give each part a parameter of its own.",
        )
    return words[number - 1]


def _date(value: str, formats: list[str], example: str) -> str:
    answers = dates.spellings(value, formats, example)
    if len(answers) == 1:
        return answers.pop()
    if len(formats) == 1:
        remedy = "Give it with the year first, as in 2025-11-02."
    else:
        remedy = 'Leave one format in the workflow\'s step, or add --bind "step N=TEXT".'
    raise UserError(f'The date "{value}" could be typed as {" or ".join(sorted(answers))}.', remedy)
