"""Reads task files. They are data: `{name}` stands for a value, and nothing in them is evaluated."""

import random
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError, model_validator

from pcagent.core.action_text import parse_action
from pcagent.core.actions import Action, Fail, Finish
from pcagent.core.errors import ActionError, UserError
from pcagent.desktop import require_linux
from pcagent.evaluation.checks import Check, Words, lines
from pcagent.evaluation.unrolling import unrolled
from pcagent.evaluation.values import Between, Rows, Source, Strict, Sum, vocabulary

FORMAT = 2
SHORTEST = 2
SHIPPED = Path(__file__).with_name("tasks")

_MARK = re.compile(r"\{(\{)?([A-Za-z_]\w*)\}(?(1)\})")
_REMEDY = f"docs/evaluating.md describes a task file, and there are examples in {SHIPPED}."


class Copy(Strict):
    copy_of: Path  # From the task file's folder.


class NearMiss(Strict):
    """The solution with one thing done wrongly."""

    instead_of: Words
    do: str


class _Values(BaseModel):
    values: dict[str, Source | Rows] = Field(default={})


class Template(Strict):
    """A task file, with the lengths of its lists and the order of its parts drawn."""

    path: Path
    text: str = Field(default="", exclude=True, repr=False)  # The file's.
    lists: dict[str, list[dict[str, str]]] = Field(default={}, exclude=True)  # The names of each row's values.
    format: int
    wordings: list[Words] = Field(min_length=1)
    open: list[Words] = Field(min_length=1)  # The last is in front.
    solution: Words
    near_miss: NearMiss
    checks: list[Check] = Field(min_length=1)
    values: dict[str, Source] = Field(default={})
    files: dict[str, str | Copy] = Field(default={})
    pages: dict[str, str] = Field(default={})
    allow: list[Words] = Field(default=[])
    surprise_after: list[NonNegativeInt] = Field(default=[0], min_length=1)

    @property
    def name(self) -> str:
        return self.path.stem

    def redrawn(self, chance: random.Random, shortened: bool) -> "Template":
        """A long list has one beginning and one end like a short one, so for practice most are `shortened`."""

        def length(least: int, most: int) -> int:
            lengths = [chance.randint(min(least, SHORTEST), most) for _ in range(2)]
            return min(lengths) if shortened and least > SHORTEST else chance.randint(least, most)

        return _parsed(self.path, self.text, chance, length) if self.format > 1 else self

    @property
    def script(self) -> list[Action]:
        return _script(self.solution)

    @property
    def faulty_script(self) -> list[Action]:
        return _script(self.solution.replace(self.near_miss.instead_of, self.near_miss.do))

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if flaw := next(self._flaws(), None):
            raise ValueError(flaw)
        return self

    def _flaws(self) -> Iterator[str]:
        numbers: set[str] = set()
        for name, source in self.values.items():
            if isinstance(source, str) and source not in vocabulary():
                yield f"there is no list {source!r}; there are {', '.join(vocabulary())}"
            if isinstance(source, list) and not (source and all(v.strip() and v.isprintable() for v in source)):
                yield f"{name} needs values, each of one line"
            if isinstance(source, Sum) and not {term for term in source.sum if isinstance(term, str)} <= numbers:
                yield f"{name} is the sum of something that is no number given above it"
            numbers |= {name} if isinstance(source, Between | Sum) else set()
        marks = _MARK.findall(self.model_dump_json(exclude={"path", "values"}))
        used = {name for escaped, name in marks if not escaped}
        for name in sorted(used - set(self.values)):
            yield f"{{{name}}} is not under [values]; for the text itself, write {{{{{name}}}}}"
        for name, content in self.files.items():
            if isinstance(content, Copy) and not (self.path.parent / content.copy_of).is_file():
                yield f"{name} is to be a copy of {content.copy_of}, which is not there"
        for what in self.open:
            if what not in (*self.files, *self.pages, *_applications()) and not re.match("https?://", what):
                yield f"{what} is to be opened, but is not under [files] or [pages], a URL or an application"
        for check in self.checks:
            if check.unchanged and check.file not in self.files:
                yield f"{check.file} is to stay unchanged, but is not under [files]"
        if self.solution.count(self.near_miss.instead_of) != 1:
            yield "the near miss's `instead_of` must stand in the solution exactly once"
        if self.faulty_script == self.script:
            yield "the near miss is the same as the solution"
        if max(self.surprise_after) >= len(self.script) and not self.lists:
            yield "`surprise_after` names a step beyond the solution's last"


def load(path: Path) -> Template:
    """It is checked with its lists at their longest and at their shortest."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise UserError(f"Cannot read {path}: {error}.", "A task file is TOML in UTF-8.") from error
    _parsed(path, text, random.Random(0), max)
    return _parsed(path, text, random.Random(0), min)


def _parsed(path: Path, text: str, chance: random.Random, length: Callable[[int, int], int]) -> Template:
    try:
        data, lists = tomllib.loads(text), dict[str, list[dict[str, str]]]()
        if isinstance(data.get("format"), int) and data["format"] > FORMAT:
            raise UserError(f"It has format version {data['format']}.", "Upgrade pcagent to use it.")
        if data.get("format") != 1:
            values, lists = _flattened(_Values.model_validate(data).values, length)
            data = tomllib.loads(unrolled(text, lists, chance)) | {"values": values}
        return Template.model_validate(data | {"path": path.absolute(), "text": text, "lists": lists})
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"Cannot read {path}: {error}.", "A task file is TOML in UTF-8.") from error
    except UserError as error:
        raise UserError(f"In {path}: {error.problem}", error.remedy) from error
    except ValidationError as error:
        raise UserError(f"In {path}: {_explain(error)}.", _REMEDY) from error


def _flattened(
    sources: Mapping[str, Source | Rows], length: Callable[[int, int], int]
) -> tuple[dict[str, Source], dict[str, list[dict[str, str]]]]:
    """Each row's fields become values. Sums come last, so that no small number keeps others from being drawn."""
    drawn, sums, lists = dict[str, Source](), dict[str, Source](), dict[str, list[dict[str, str]]]()
    for name, source in sources.items():
        if isinstance(source, Rows):
            count = length(*sorted(source.rows))
            lists[name] = [{field: f"{name}_{n}_{field}" for field in source.of} for n in range(1, count + 1)]
            drawn |= {value: source.of[field] for row in lists[name] for field, value in row.items()}
            sums[name] = Sum(sum=[count])
        elif isinstance(source, Sum):
            rows = [row for each in lists.values() for row in each]
            terms = list[str | int]()
            for term in source.sum:  # A list's field stands for all its values.
                terms += [row[term] for row in rows if term in row and isinstance(term, str)] or [term]
            sums[name] = Sum(sum=terms)
        else:
            drawn[name] = source
    return drawn | sums, lists


def templates(references: Sequence[str] = ()) -> list[Template]:
    """Each reference is a file, a folder of them, or the start of shipped tasks' names. With none, all shipped."""
    shipped, paths = sorted(SHIPPED.glob("*.toml")), list[Path]()
    for reference in references or [""]:
        path, named = Path(reference), [each for each in shipped if each.stem.startswith(reference)]
        found = [each for each in named if each.stem == reference] or named
        found = found or ([path] if path.is_file() else sorted(path.glob("*.toml")))
        if not found:
            raise UserError(
                f"There is no task {reference!r}.", "Name a task file, a folder of them, or one that --list shows."
            )
        paths += found
    chosen = {path.resolve(): path for path in paths}.values()
    if len({path.stem for path in chosen}) < len(chosen):
        raise UserError("Two of the tasks have the same name.", "Rename one of the files.")
    return [load(path) for path in chosen]


def fill(text: str, value_of: Callable[[str], str]) -> str:
    return _MARK.sub(lambda mark: f"{{{mark[2]}}}" if mark[1] else value_of(mark[2]), text)


def each_text(data: Any, change: Callable[[str], str]) -> Any:
    """Plain data with every string in it changed, keys too."""
    if isinstance(data, dict):
        return {each_text(key, change): each_text(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [each_text(item, change) for item in data]
    return change(data) if isinstance(data, str) else data


def _applications() -> list[str]:
    require_linux()
    from pcagent.desktop.x11.applications import APPLICATIONS

    return list(APPLICATIONS)


def _script(text: str) -> list[Action]:
    """It ends with `finish` unless it says otherwise."""
    actions = [parse_action(line) for line in lines(text)]
    if any(isinstance(action, Finish | Fail) for action in actions[:-1]):
        raise ActionError("`finish` or `fail` comes before the last action.", "Move it to the end.")
    return actions if actions and isinstance(actions[-1], Finish | Fail) else [*actions, Finish()]


def _explain(error: ValidationError) -> str:
    """An unknown key comes first, since it is most often a misspelling of a missing one."""
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place = [str(part + 1 if isinstance(part, int) else part) for part in first["loc"]]
    if place[:1] == ["values"] and len(place) > 1:
        return f"{place[1]} must be a list of strings, a list's name, {{between = [1, 9]}}, {{sum = [NAMES]}} or rows"
    if place[:1] == ["files"] and len(place) > 1:
        return f'{place[1]} must be text or {{copy_of = "FILE"}}'
    message = {"extra_forbidden": "there is no such key", "missing": "it is missing"}.get(first["type"], first["msg"])
    return ": ".join(filter(None, [".".join(place), message.removeprefix("Value error, ")]))
