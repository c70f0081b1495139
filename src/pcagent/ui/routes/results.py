"""Routes that show row runs and evaluations as tables, and tell how an episode can be run again."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Response

from pcagent.app.advice import workflow_of
from pcagent.app.places import program_of
from pcagent.app.workflow_tables import WorkflowTable
from pcagent.app.workflows import SavedWorkflow
from pcagent.batch.outcomes import episode_of, settled
from pcagent.core.errors import StoreError, UserError
from pcagent.core.home import home
from pcagent.evaluation.report import groups, success
from pcagent.evaluation.results import ResultLog
from pcagent.evaluation.scores import Rate
from pcagent.store.episode import Episode
from pcagent.store.journal import Journal
from pcagent.ui import outline, rows
from pcagent.ui.lookup import Missing, folder_of, result_log_of
from pcagent.ui.routes.shared import download, reply
from pcagent.ui.trace import Json

router = APIRouter()


@router.get("/")
def listing() -> Response:
    tables, evaluations, problems = {}, [], []
    for journal in sorted(Journal.all(home()), key=lambda journal: journal.changed):
        try:
            table = _table(journal) | {"counts": Counter(map(rows.state_of, _lines(journal)))}
            tables[table["workflow"] or journal.name] = table  # A workflow's newest journal knows all that others do.
        except StoreError as error:
            problems.append(str(error))
    for id, result_log in ResultLog.bookmarked(home()).items():
        try:
            evaluations.append(_evaluation(id, result_log) | {"success": _rate(success(result_log.results().values()))})
        except StoreError as error:
            problems.append(str(error))
    return reply({"tables": list(tables.values()), "evaluations": evaluations, "problems": problems})


@router.get("/tables/{id}")
def table(id: str, only: str | None = None, page: Annotated[int, Query(ge=0)] = 0) -> Response:
    journal = _journal(id)
    return reply(_table(journal) | rows.listing(_lines(journal), lambda _: {}, only, page))


@router.get("/tables/{id}/rows/{number}")
def row(id: str, number: int) -> Response:
    line = _line(id, number)
    episode = line.entry and episode_of(line.entry)
    return reply(rows.row(line, {}) | {"verdict": episode and outline.verdict(episode, None, {})})


@router.get("/tables/{id}/rows/{number}/files/{index}")
def file(id: str, number: int, index: int) -> Response:
    path = rows.file_of(_line(id, number).entry, index)
    return download(path.name, path)


@router.get("/evaluations/{id}")
def evaluation(id: str) -> Response:
    result_log = result_log_of(id)
    results = list(result_log.results().values())
    rates = {name: _rate(success(members)) for name, members in groups(results).items()}
    return reply(_evaluation(id, result_log) | {"rates": rates, "results": results})


@router.get("/episodes/{id}")
def how_to_run_again(id: str) -> Response:
    """A row is run again only through its journal, which would otherwise have it done twice."""
    episode = Episode(folder_of(id))
    for journal in sorted(Journal.all(home()), key=lambda journal: -journal.changed):
        with suppress(StoreError):
            is_since = episode.header.origin == "agent" and journal.changed >= episode.header.created.timestamp()
            for entry in (entry for entry in journal.lines() if entry.episode == id) if is_since else ():
                return reply({"table": _table(journal), "row": journal.heading().rows.get(entry.key)})
    views = (step.view.window for step in episode.recorded_steps if step.view and step.view.window)
    programs = map(program_of, dict.fromkeys(window.application for window in views))
    followed = (saved.id for saved in SavedWorkflow.all() if str(saved.path) == workflow_of(episode))
    made = (saved.id for saved in SavedWorkflow.all() if id in {each.episode for each in saved.illustrations()[:1]})
    return reply({"open": list(filter(None, programs)), "followed": next(followed, None), "made": next(made, None)})


def _journal(id: str) -> Journal:
    for journal in Journal.all(home()):
        if journal.name == id:
            return journal
    raise Missing("table")


def _lines(journal: Journal) -> list[rows.Line]:
    entries = journal.entries()
    found = ((number, entries.get(key)) for key, number in journal.heading().rows.items())
    return [rows.Line(number, entry and settled(entry)) for number, entry in found]


def _line(id: str, number: int) -> rows.Line:
    for line in _lines(_journal(id)):
        if line.number == number:
            return line
    raise Missing("row")


def _table(journal: Journal) -> Json:
    heading = journal.heading()
    found = {"id": journal.name, "task": heading.task, "file": heading.table, "changed": journal.changed}
    for saved in SavedWorkflow.all():
        with suppress(UserError):
            if Path(heading.path or "").parent == saved.folder.resolve() and (given := WorkflowTable.of(saved)):
                return found | {"workflow": saved.id, "file": given.name}
    return found | {"workflow": None}


def _evaluation(id: str, result_log: ResultLog) -> Json:
    planner = next((result.planner for result in result_log.results().values()), None)
    return {"id": id, "folder": result_log.folder, "planner": planner, "changed": result_log.changed}


def _rate(rate: Rate) -> Json:
    return asdict(rate) | {"interval": rate.interval}
