"""A first look at a table, before it is known which columns are wanted: its headings, and which fit a workflow."""

import difflib
import statistics
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from pcagent.core.errors import UserError
from pcagent.core.words import words
from pcagent.store.tables import Source, delimited
from pcagent.store.tables.decoding import decoded
from pcagent.store.tables.header import Header
from pcagent.store.tables.workbook import LAYOUTS, Workbook
from pcagent.workflow import schema
from pcagent.workflow.outline import every_step

SAMPLE_ROWS, _LINES_READ, _CLOSE = 5, 60, 0.8


@dataclass(frozen=True)
class Preview:
    sheet: str | None
    sheets: list[str]
    columns: dict[str, list[str]]  # The first cells under each heading.


def preview(source: Source, names: Collection[str]) -> Preview:
    """`names` are headings that are hoped for. They choose among the sheets, and among the first lines."""
    if source.path.suffix.lower() in LAYOUTS:
        book = Workbook(source.path)
        sheets = book.names
        found = [(name, Header.candidates(book.lines(name, _LINES_READ))) for name in book.to_try(source.sheet)]
        readings: list[tuple[str | None, list[Header]]] = [(name, lines) for name, lines in found if lines]
    else:
        text, sheets = decoded(source.path, source.encoding)[0], []
        splits = (Header.candidates(reading) for reading in delimited.readings(source.path, text))
        readings = sorted(((None, lines) for lines in splits if lines), key=lambda each: -_usual_width(each[1]))
    if not readings:
        raise UserError(f"{source.path} holds no table.", "Write a header, and below it one row a line.")
    wanted = {words(name) for name in names}

    def hits(header: Header) -> int:
        return len(wanted & set(map(words, header.headings)))

    sheet, lines = max(readings, key=lambda each: max(map(hits, each[1])))
    # A title above the table is a shorter line, and its rows may be longer than the header.
    enough = min(2, max(map(_width, lines)))
    header = max(lines, key=lambda line: (_width(line) >= enough or hits(line) == len(wanted) > 0, hits(line)))
    rows = [line.cells for line in islice(header.below, SAMPLE_ROWS)]
    columns = {
        heading: [cell if at < len(row) and isinstance(cell := row[at], str) else "" for row in rows]
        for at, heading in enumerate(header.headings)
        if heading
    }
    return Preview(sheet, sheets, columns)


def names_for(workflow: schema.Workflow) -> dict[str, list[str]]:
    """What each parameter's column may be called: as itself, or as the field that it is entered into."""
    names = {name: [name] for name in workflow.params}
    for step in every_step(workflow):
        entered = set(schema.names_of(step)) - set(schema.names_of(step.target)) if step.target else set()
        if step.target and len(entered) == 1 and (label := step.target.label or step.target.name):
            names.get(entered.pop(), []).append(label)
    return names


def matching(workflow: schema.Workflow, headings: Sequence[str]) -> dict[str, str]:
    """The heading that is likely meant for each parameter. None is given to two, and the exact ones go first."""
    free, names, found = {" ".join(words(heading)): heading for heading in headings}, names_for(workflow), {}
    for cutoff, count in (1, 1), (1, None), (_CLOSE, None):
        for name, spellings in names.items():
            for spelling in spellings[:count]:
                close = difflib.get_close_matches(" ".join(words(spelling)), free, 1, cutoff)
                if close and name not in found:
                    found[name] = free.pop(close[0])
    return found


def _width(header: Header) -> int:
    return sum(map(bool, header.headings))


def _usual_width(lines: Sequence[Header]) -> float:
    return statistics.median_low(len(line.headings) for line in lines)
