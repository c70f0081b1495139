"""A workflow's table as the page wants it: its columns, its rows, and what they left to download."""

import io
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from pcagent.app.page import outline, rows
from pcagent.app.page.lookup import Missing
from pcagent.app.page.trace import Json
from pcagent.app.workflow_tables import WorkflowTable
from pcagent.app.workflows import SavedWorkflow
from pcagent.batch.outcomes import episode_of
from pcagent.batch.results import as_ranges, tabulate, with_file_names
from pcagent.core.errors import UserError
from pcagent.store.tables import write_table


def table_of(saved: SavedWorkflow) -> WorkflowTable:
    if table := WorkflowTable.of(saved):
        return table
    raise Missing("table")


def listing(table: WorkflowTable, only: str | None, page: int) -> Json:
    """As far as it can be read, so that the page can offer what mends the rest."""
    found: Json = {"name": table.name, "isText": table.is_text}
    try:
        found |= asdict(table.preview) | {"reading": table.options, "unmatched": table.unmatched}
        if not table.unmatched:
            read, cells = table.table, {row.number: row for row in table.table.rows}
            found |= rows.listing(_lines(table), lambda number: read.cells_of(cells[number]), only, page)
            found |= {"used": read.columns, "notes": [_named(note, table) for note in read.notes]}
            found |= {"hidden": len(read.hidden), "blank": as_ranges(read.blank), "lostTrack": table.has_lost_track}
            found |= {"demonstrated": table.demonstrated, "changed": table.changed}
    except UserError as error:
        found["error"] = {"problem": _named(error.problem, table), "remedy": error.remedy}
    return found


def row(saved: SavedWorkflow, table: WorkflowTable, number: int) -> Json:
    line = rows.numbered(_lines(table), number)
    cells = next(table.table.cells_of(row) for row in table.table.rows if row.number == number)
    episode, values = line.entry and episode_of(line.entry), table.options.fixed | cells
    verdict = episode and outline.verdict(episode, saved.workflow(), values)
    shown = rows.row(line, cells)
    return shown | {"given": table.options.fixed | shown["cells"], "verdict": verdict}


def file(table: WorkflowTable, number: int, index: int) -> Path:
    return rows.file_of(rows.numbered(_lines(table), number).entry, index)


def results_workbook(table: WorkflowTable) -> bytes:
    header, *lines = tabulate(with_file_names(table.results()))
    with tempfile.TemporaryDirectory() as scratch:
        write_table(path := Path(scratch, "results.xlsx"), header, lines)
        return path.read_bytes()


def files_archive(table: WorkflowTable) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", strict_timestamps=False) as archive:
        for line in _lines(table):
            for index in range(len(line.entry.files) if line.entry else 0):
                with suppress(Missing):
                    path = rows.file_of(line.entry, index)
                    archive.write(path, f"row {line.number}/{path.name}")
    return data.getvalue()


def _lines(table: WorkflowTable) -> list[rows.Line]:
    """A row that the journal has as refused is checked again at each start, so only what refuses it now counts."""
    entries = {key: entry for key, entry in table.entries.items() if entry.episode or entry.outcome == "finished"}
    return [rows.Line(row.number, entries.get(row.key), table.refusals.get(row.number)) for row in table.table.rows]


def _named(message: str, table: WorkflowTable) -> str:
    return message.replace(str(table.path), table.name)
