"""Routes for a workflow's table: giving it, matching its columns, running it, mending rows, and collecting results."""

import io
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from pcagent.app.workflow_tables import TableOptions, WorkflowTable
from pcagent.batch.outcomes import episode_of
from pcagent.batch.results import as_ranges, tabulate
from pcagent.core.errors import UserError
from pcagent.store.tables import write_table
from pcagent.ui import jobs, outline, rows, sample
from pcagent.ui.lookup import Missing
from pcagent.ui.requests import TableRequest
from pcagent.ui.routes.shared import TheContext, Uploaded, download, reply
from pcagent.ui.routes.workflows import Saved, start
from pcagent.ui.trace import Json

router = APIRouter()


def _table(saved: Saved) -> WorkflowTable:
    if table := WorkflowTable.of(saved):
        return table
    raise Missing("table")


TheTable = Annotated[WorkflowTable, Depends(_table)]


@dataclass
class Finding:
    rows: list[int]
    done: bool


@router.get("/{id}")
def show(saved: Saved, only: str | None = None, page: Annotated[int, Query(ge=0)] = 0) -> Response:
    """As far as it can be read, so that the page can offer what mends the rest."""
    if (table := WorkflowTable.of(saved)) is None:
        return reply(None)
    found: Json = {"name": table.name, "isText": table.is_text}
    try:
        found |= asdict(table.preview) | {"reading": table.reading, "unmatched": table.unmatched}
        if not table.unmatched:
            read, cells = table.table, {row.number: row for row in table.table.rows}
            found |= rows.listing(_lines(table), lambda number: read.cells_of(cells[number]), only, page)
            found |= {"used": read.columns, "notes": [_named(note, table) for note in read.notes]}
            found |= {"hidden": len(read.hidden), "blank": as_ranges(read.blank), "lostTrack": table.has_lost_track}
            found |= {"demonstrated": table.demonstrated, "changed": table.changed}
    except UserError as error:
        found["error"] = {"problem": _named(error.problem, table), "remedy": error.remedy}
    return reply(found)


@router.put("/{id}")
def upload(saved: Saved, name: str, data: Uploaded = b"") -> None:
    WorkflowTable.upload(saved, name, data)


@router.put("/{id}/sample/{name}")
def take_sample(saved: Saved, name: str) -> None:
    if name not in sample.SITES:
        raise Missing("sample")
    WorkflowTable.upload(saved, "customers.csv", sample.table(name))


@router.put("/{id}/reading")
def read_as(table: TheTable, reading: TableOptions) -> None:
    table.read_as(reading)


@router.post("/{id}/run")
def run(saved: Saved, table: TheTable, request: TableRequest, context: TheContext) -> str:
    return start(context, saved, jobs.TABLE, request, job="table", jobs=request.jobs, table=table.name)


@router.post("/{id}/findings")
def settle(table: TheTable, finding: Finding) -> None:
    table.settle(set(finding.rows), finding.done)


@router.get("/{id}/rows/{number}")
def row(saved: Saved, table: TheTable, number: int) -> Response:
    line = _line(table, number)
    cells = next(table.table.cells_of(row) for row in table.table.rows if row.number == number)
    episode, values = line.entry and episode_of(line.entry), table.reading.fixed | cells
    verdict = episode and outline.verdict(episode, saved.workflow(), values)
    return reply(rows.row(line, cells) | {"given": values, "verdict": verdict})


@router.get("/{id}/rows/{number}/files/{index}")
def file(table: TheTable, number: int, index: int) -> Response:
    path = rows.file_of(_line(table, number).entry, index)
    return download(path.name, path)


@router.get("/{id}/results")
def results(table: TheTable) -> Response:
    found = (replace(each, files=[Path(file).name for file in each.files]) for each in table.results())
    header, *lines = tabulate(list(found))
    with tempfile.TemporaryDirectory() as scratch:
        write_table(path := Path(scratch, "results.xlsx"), header, lines)
        return download(f"{Path(table.name).stem} results.xlsx", path.read_bytes())


@router.get("/{id}/files")
def all_files(table: TheTable) -> Response:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", strict_timestamps=False) as archive:
        for line in _lines(table):
            for index in range(len(line.entry.files) if line.entry else 0):
                with suppress(Missing):
                    path = rows.file_of(line.entry, index)
                    archive.write(path, f"row {line.number}/{path.name}")
    return download(f"{Path(table.name).stem} files.zip", data.getvalue())


def _lines(table: WorkflowTable) -> list[rows.Line]:
    """A row that the journal has as refused is checked again at each start, so only what refuses it now counts."""
    entries = {key: entry for key, entry in table.entries.items() if entry.episode or entry.outcome == "finished"}
    return [rows.Line(row.number, entries.get(row.key), table.refusals.get(row.number)) for row in table.table.rows]


def _line(table: WorkflowTable, number: int) -> rows.Line:
    for line in _lines(table):
        if line.number == number:
            return line
    raise Missing("row")


def _named(message: str, table: WorkflowTable) -> str:
    return message.replace(str(table.path), table.name)
