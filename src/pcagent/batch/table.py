"""A table's rows, as the values of a task's {columns} or of a workflow's parameters."""

import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pcagent.core.errors import UserError
from pcagent.core.patterns import escape, unescape
from pcagent.core.words import words
from pcagent.store.journal import FORMAT, Entry, digest
from pcagent.store.tables import Contents, Source, read_table
from pcagent.workflow.schema import Workflow
from pcagent.workflow.templates import Values, names_in

_COLUMN = re.compile(r"\{\{|\}\}|\{([^{}\n]+)\}")
# While a run is planned, one private-use character stands for each column. So a cell is never taken for wording.
_FIRST_MARK, MAX_COLUMNS = 0xF0000, 1000


class Row(NamedTuple):
    number: int
    key: str  # The same wherever the row is moved to. A row that stands twice is done twice.
    short_key: str
    cells: tuple[str, ...]
    named: tuple[str, ...]  # The cells that the task names, as they are stored.

    def fill(self, marked: str) -> str:
        return _filled(marked, self.cells)

    @property
    def likenesses(self) -> tuple[str, ...]:
        """A row that differs from it in one cell only has one of these too."""
        cells = self.cells
        return tuple(digest(cells[:n], cells[n + 1 :]) for n in range(len(cells))) if len(cells) > 1 else ()


def has_marks(text: str) -> bool:
    return any(0 <= ord(letter) - _FIRST_MARK < MAX_COLUMNS for letter in text)


def short_key(named: Sequence[str], occurrence: int) -> str:
    return digest(named, occurrence)


class Table:
    """`task` and the file name its journal. A row is known there by all its cells, and in short by the `named` ones.

    Keys are made of the stored values, so that showing a number with other decimals does not make a new row of it.
    """

    def __init__(self, path: Path, contents: Contents, task: str, named: Sequence[str], needed: Sequence[str]) -> None:
        """A row with nothing in the `needed` columns is left out."""
        self.path, self.task, self.notes = path, task, contents.notes
        self.sheet, self.other_sheets, self.named = contents.sheet, contents.other_sheets, tuple(named)
        self.columns = list(dict.fromkeys([*named, *contents.columns]))
        if len(self.columns) > MAX_COLUMNS:
            raise UserError(f"The task names over {MAX_COLUMNS:,} columns.", "Split it.")
        keyed = sorted(self.columns, key=words)
        self.columns_key = digest([words(column) for column in keyed])
        self.rows: list[Row] = []
        self.hidden: list[Row] = []
        self.blank: list[int] = []
        self._count, seen = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
        for line in contents.rows:
            if not any(line.cells[column] for column in needed):
                self.blank.append(line.number)
                continue
            whole = tuple(line.stored[column] or line.cells[column] for column in keyed)
            short = tuple(line.stored[column] for column in named)
            seen[whole] += 1
            self._count[short] += 1
            keys = digest("row", whole, seen[whole]), short_key(short, self._count[short])
            row = Row(line.number, *keys, tuple(line.cells[column] for column in self.columns), short)
            (self.hidden if line.hidden else self.rows).append(row)
        if not self.rows and self.hidden:
            raise UserError(f"Every row of {path} is hidden or filtered out.", "Show those to do, and save it.")
        if not self.rows:
            raise UserError(f"{path} has no rows under {', '.join(self.columns)}.", "Check that it was saved.")

    @property
    def short_keys(self) -> tuple[str, ...]:
        return tuple(row.short_key for row in (*self.rows, *self.hidden))

    def cells_of(self, row: Row) -> dict[str, str]:
        return dict(zip(self.columns, row.cells, strict=True))

    def entry(self, row: Row) -> Entry:
        """For its journal, with nothing known yet."""
        return Entry(FORMAT, row.key, "", short_key=row.short_key, columns=self.columns_key, time=time.time())

    def stands_twice(self, row: Row) -> bool:
        return self._count[row.named] > 1 and sum(other.cells == row.cells for other in (*self.rows, *self.hidden)) > 1

    def marked(self, text: str) -> str:
        """With a mark for each {column}, for `Row.fill` to replace."""

        def mark(found: re.Match[str]) -> str:
            return self.mark(found[1].strip()) if found[1] else found[0][0]

        return _COLUMN.sub(mark, text)

    def mark(self, column: str) -> str:
        return chr(_FIRST_MARK + self.columns.index(column))

    def unmarked(self, marked: str) -> str:
        return _filled(marked, [f"{{{column}}}" for column in self.columns])

    def as_template(self, marked: str) -> str:
        """As a workflow's task, with a parameter's name for each column."""
        names = ["_".join(words(column)) for column in self.columns]
        unique = (
            name if name.isidentifier() and names.count(name) == 1 else f"column{n}" for n, name in enumerate(names, 1)
        )
        return _filled(escape(marked), [f"{{{name}}}" for name in unique])


def task_table(source: Source, task: str, texts: Sequence[str]) -> Table:
    """`texts` may name more columns."""
    if not (named := _columns_in([task])):
        raise UserError("The task names no column.", 'Put a heading in braces: "Make a poster for {name}"')
    return Table(source.path, read_table(source, _columns_in([task, *texts])), task, named, named)


def workflow_table(
    source: Source,
    workflow: Workflow,
    fixed: Mapping[str, str],
    texts: Sequence[str],
    headings: Mapping[str, str] | None = None,
) -> Table:
    """Each parameter that is not `fixed` is a column, which may be missing if it has a default.

    `headings` names the columns where those are not called as their parameters are.
    """
    free = sorted(workflow.params.keys() - fixed.keys())
    required = [name for name in free if workflow.params[name].default is None]
    wanted = list(dict.fromkeys([*required, *_columns_in(texts)]))
    if headings is None:
        contents = read_table(source, wanted, optional=[name for name in free if name not in wanted])
    else:
        contents = read_as(source, {name: name for name in wanted} | {n: headings[n] for n in free if n in headings})
    if not (columns := [name for name in contents.columns if name in free]):
        raise UserError(
            f"No parameter of the workflow would take its value from {source.path}.",
            f"Add a column named {' or '.join(free)}." if free else "Leave out --rows, or a --set.",
        )
    in_task = names_in(workflow.task)
    named = list(dict.fromkeys(name for name in in_task if name in columns))
    # A fixed value is part of the job, so another value starts another journal.
    others = "".join(f", {name}={value}" for name, value in sorted(fixed.items()) if name not in in_task)
    task = unescape(Values(fixed).fill(workflow.task)) + others
    return Table(source.path, contents, task, named or required or columns, [*named, *required] or columns)


def read_as(source: Source, headings: Mapping[str, str]) -> Contents:
    """With each column under the name that it has in `headings`."""
    contents = read_table(source, list(dict.fromkeys(headings.values())))

    def renamed(cells: Mapping[str, str]) -> dict[str, str]:
        return {name: cells[heading] for name, heading in headings.items()}

    rows = [row._replace(cells=renamed(row.cells), stored=renamed(row.stored)) for row in contents.rows]
    return replace(contents, columns=list(headings), rows=rows)


def _columns_in(texts: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(found[1].strip() for text in texts for found in _COLUMN.finditer(text) if found[1]))


def _filled(marked: str, cells: Sequence[str]) -> str:
    if len(marked) == 1 and 0 <= (index := ord(marked) - _FIRST_MARK) < len(cells):  # As most values are.
        return cells[index]
    return marked.translate(dict(enumerate(cells, _FIRST_MARK)))
