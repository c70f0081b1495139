"""Reads JSON objects from a file, each with its line: one a line, pretty-printed, or in an array."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO, TypeVar

from pydantic import BaseModel, ValidationError

from pcagent.core.errors import UserError

MAX_LINE_LENGTH = 16_000_000
MAX_DOCUMENT_LENGTH = 256_000_000
HEAD_LENGTH = 256_000

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_MEND = "Mend it and import again."

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Record:
    path: Path
    line: int
    text: str
    flaw: str | None = None  # What was found wrong with it already.

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.line}"

    def read(self, model: type[Model]) -> Model:
        if self.flaw:
            raise UserError(self.flaw, _MEND)
        try:
            return model.model_validate_json(self.text.encode(errors="surrogateescape"))
        except ValidationError as error:
            first = error.errors()[0]
            message = first["msg"].replace("at line 1 column", "at column")
            raise UserError(": ".join(filter(None, [".".join(map(str, first["loc"])), message])) + ".", _MEND) from None


def open_text(path: Path) -> TextIO:
    """Bytes that are not UTF-8 pass through, so that they spoil only their own record."""
    return path.open(encoding="utf-8-sig", errors="surrogateescape")


def head(path: Path) -> str:
    with open_text(path) as file:
        return file.read(HEAD_LENGTH)


def records(path: Path) -> Iterator[Record]:
    one_a_line = re.match(r'\s*(\[|\{\s*\n|\{.*,\s*\n\s*")', head(path)) is None
    with open_text(path) as file:
        yield from _lines(path, file) if one_a_line else _document(path, file.read(MAX_DOCUMENT_LENGTH + 1))


def located(where: str, error: UserError, consequence: str) -> UserError:
    return UserError(f"{where}: {error.problem} {consequence}", error.remedy)


def _lines(path: Path, file: TextIO) -> Iterator[Record]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH), ""), 1):
        if len(line) == MAX_LINE_LENGTH:
            while line and not line.endswith("\n"):
                line = file.readline(MAX_LINE_LENGTH)
            yield Record(path, number, "", f"The line reaches the limit of {MAX_LINE_LENGTH:,} characters.")
        elif line.strip():
            yield Record(path, number, line.strip())


def _document(path: Path, text: str) -> Iterator[Record]:
    if len(text) > MAX_DOCUMENT_LENGTH:
        yield Record(path, 1, "", f"A file of over {MAX_DOCUMENT_LENGTH:,} characters must have one object a line.")
        return
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            _, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            yield Record(path, error.lineno, "", f"Invalid JSON from here on ({error.msg}).")
            return
        except (RecursionError, ValueError):
            yield Record(path, line, "", "The JSON is nested too deeply, or has too long a number.")
            return
        yield Record(path, line, text[start:end])
