"""What a task asks of the files and the state that a run leaves behind."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from pcagent.core.words import standing_alone
from pcagent.evaluation import documents
from pcagent.evaluation.values import Strict

Words = Annotated[str, Field(pattern=r"\S")]
_Cell = Annotated[str, Field(pattern=r"^[A-Z]{1,2}[1-9]\d{0,5}$")]


@dataclass(frozen=True)
class FinalState:
    files: Path
    submitted: Sequence[Mapping[str, str]] = ()  # The forms that the task's pages were sent, in order.
    window: str = ""  # The title of the one that was active at the end.
    answer: str = ""
    originals: Mapping[str, bytes] = field(default_factory=dict)  # The files as they were at the start.


class Check(Strict):
    """Everything that is given must hold."""

    file: Words | None = None
    text: str | None = None
    contains: list[Words] = Field(default=[])
    lacks: list[Words] = Field(default=[])
    cells: dict[_Cell, str] = Field(default={})
    formulas: list[_Cell] = Field(default=[])
    unchanged: bool = False
    absent: bool = False
    submitted: list[dict[str, str]] | None = None
    window: Words | None = None
    answer: Words | None = None

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        of_sheet = self.cells or self.formulas
        of_file = self.text is not None or self.contains or self.lacks or of_sheet or self.unchanged or self.absent
        if of_file and not self.file:
            raise ValueError("it does not say which `file` to look at")
        if of_sheet and not str(self.file).lower().endswith(".xlsx"):
            raise ValueError("`cells` and `formulas` need an .xlsx file")
        if not (self.file or self.submitted is not None or self.window or self.answer):
            raise ValueError("it asks for nothing")
        return self

    def objections(self, left: FinalState) -> Iterator[str]:
        if self.file:
            try:
                yield from self._of_file(self.file, left)
            except documents.Unreadable as error:
                yield f"{error}."
        if self.submitted is not None:
            forms = itertools.zip_longest(map(_filled, left.submitted), map(_filled, self.submitted))
            if difference := next((pair for pair in forms if pair[0] != pair[1]), None):
                sent, wanted = (form if form is not None else "nothing" for form in difference)
                yield f"The site was sent {sent} where {wanted} was due."
        if self.window and self.window not in left.window:
            yield f'The active window is "{left.window}", with no "{self.window}" in its title.'
        if self.answer and not _holds(left.answer.casefold(), self.answer.casefold()):
            yield f'The answer is "{left.answer}", not "{self.answer}".'

    def _of_file(self, name: str, left: FinalState) -> Iterator[str]:
        path = left.files / name
        if path.is_file() == self.absent:
            yield f"{name} should not be there." if self.absent else f"{name} was not saved."
        if not path.is_file():
            return
        if self.unchanged and path.read_bytes() != left.originals.get(name):
            yield f"{name} was changed."
        if self.text is None and not (self.contains or self.lacks or self.cells or self.formulas):
            return
        text = documents.read(path)
        if self.text is not None:
            pairs = itertools.zip_longest(lines(text), lines(self.text))
            if difference := next((pair for pair in pairs if pair[0] != pair[1]), None):
                found, wanted = ("nothing" if line is None else f'"{line}"' for line in difference)
                yield f"{name} has {found} where {wanted} is due."
        yield from (f'{name} lacks "{words}".' for words in self.contains if not _holds(text, words))
        yield from (f'{name} still has "{words}".' for words in self.lacks if _holds(text, words))
        for cell, value in self.cells.items():
            if (held := documents.shown(documents.sheet(path)[cell].value)) != value:
                yield f'{cell} of {name} is "{held}", not "{value}".'
        for cell in self.formulas:
            if documents.sheet(path, formulas=True)[cell].data_type != "f":
                yield f"{cell} of {name} holds no formula."


def lines(text: str) -> list[str]:
    """Blank lines and outer spaces are nothing that a task asks about."""
    return [line.strip() for line in text.splitlines() if line.strip()]


def _holds(text: str, words: str) -> bool:
    return re.search(standing_alone(words), text) is not None


def _filled(form: Mapping[str, str]) -> dict[str, str]:
    return {name: value.strip() for name, value in form.items() if value.strip()}
