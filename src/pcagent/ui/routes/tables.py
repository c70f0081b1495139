"""Routes for a workflow's table: giving it, matching its columns, running it, mending rows, and collecting results."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from pcagent.app.page import jobs, tables
from pcagent.app.page.lookup import Missing
from pcagent.app.page.requests import TableRequest
from pcagent.app.workflow_tables import TableOptions, WorkflowTable
from pcagent.ui import sample
from pcagent.ui.routes.shared import TheContext, Uploaded, download, reply
from pcagent.ui.routes.workflows import Saved, start

router = APIRouter()


def _table(saved: Saved) -> WorkflowTable:
    return tables.table_of(saved)


TheTable = Annotated[WorkflowTable, Depends(_table)]


@dataclass
class Checked:
    """Rows that a person has looked up, and whether they found them done."""

    rows: list[int]
    done: bool


@router.get("/{id}")
def show(saved: Saved, only: str | None = None, page: Annotated[int, Query(ge=0)] = 0) -> Response:
    table = WorkflowTable.of(saved)
    return reply(table and tables.listing(table, only, page))


@router.put("/{id}")
def upload(saved: Saved, name: str, data: Uploaded = b"") -> None:
    WorkflowTable.upload(saved, name, data)


@router.put("/{id}/sample/{name}")
def take_sample(saved: Saved, name: str) -> None:
    if name not in sample.SITES:
        raise Missing("sample")
    WorkflowTable.upload(saved, "customers.csv", sample.table(name))


@router.put("/{id}/reading")
def read_as(table: TheTable, options: TableOptions) -> None:
    table.read_as(options)


@router.post("/{id}/run")
def run(saved: Saved, table: TheTable, request: TableRequest, context: TheContext) -> str:
    return start(context, saved, jobs.TABLE, request, job="table", jobs=request.jobs, table=table.name)


@router.post("/{id}/findings")
def settle(table: TheTable, checked: Checked) -> None:
    table.settle(set(checked.rows), checked.done)


@router.get("/{id}/rows/{number}")
def row(saved: Saved, table: TheTable, number: int) -> Response:
    return reply(tables.row(saved, table, number))


@router.get("/{id}/rows/{number}/files/{index}")
def file(table: TheTable, number: int, index: int) -> Response:
    path = tables.file(table, number, index)
    return download(path.name, path)


@router.get("/{id}/results")
def results(table: TheTable) -> Response:
    return download(f"{Path(table.name).stem} results.xlsx", tables.results_workbook(table))


@router.get("/{id}/files")
def all_files(table: TheTable) -> Response:
    return download(f"{Path(table.name).stem} files.zip", tables.files_archive(table))
