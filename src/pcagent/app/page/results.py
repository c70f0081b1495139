"""Row runs and evaluations as the page wants them, and how an episode can be run again."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from pcagent.app.advice import workflow_of
from pcagent.app.page import outline, rows
from pcagent.app.page.lookup import Missing, open_episode, result_log_of
from pcagent.app.page.trace import Json
from pcagent.app.places import program_of
from pcagent.app.workflow_tables import WorkflowTable
from pcagent.app.workflows import SavedWorkflow
from pcagent.batch.outcomes import episode_of, settled
from pcagent.core.errors import StoreError, UserError
from pcagent.core.home import home
from pcagent.evaluation.report import success, success_by_kind
from pcagent.evaluation.results import ResultLog
from pcagent.evaluation.scores import Rate
from pcagent.store.journal import Journal


def listing() -> Json:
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
    return {"tables": list(tables.values()), "evaluations": evaluations, "problems": problems}


def table(id: str, only: str | None, page: int) -> Json:
    journal = _journal(id)
    return _table(journal) | rows.listing(_lines(journal), lambda _: {}, only, page)


def row(id: str, number: int) -> Json:
    line = rows.numbered(_lines(_journal(id)), number)
    episode = line.entry and episode_of(line.entry)
    return rows.row(line, {}) | {"verdict": episode and outline.verdict(episode, None, {})}


def file(id: str, number: int, index: int) -> Path:
    return rows.file_of(rows.numbered(_lines(_journal(id)), number).entry, index)


def evaluation(id: str) -> Json:
    result_log = result_log_of(id)
    results = list(result_log.results().values())
    rates = {name: _rate(rate) for name, rate in success_by_kind(results).items()}
    return _evaluation(id, result_log) | {"rates": rates, "results": results}


def how_to_run_again(id: str) -> Json:
    """A row is run again only through its journal, which would otherwise have it done twice."""
    episode = open_episode(id)
    for journal in sorted(Journal.all(home()), key=lambda journal: -journal.changed):
        with suppress(StoreError):
            is_since = episode.header.origin == "agent" and journal.changed >= episode.header.created.timestamp()
            for entry in (entry for entry in journal.lines() if entry.episode == id) if is_since else ():
                return {"table": _table(journal), "row": journal.heading().rows.get(entry.key)}
    views = (step.view.window for step in episode.recorded_steps if step.view and step.view.window)
    programs = map(program_of, dict.fromkeys(window.application for window in views))
    followed = (saved.id for saved in SavedWorkflow.all() if str(saved.path) == workflow_of(episode))
    made = (saved.id for saved in SavedWorkflow.all() if id in {each.episode for each in saved.illustrations()[:1]})
    return {"open": list(filter(None, programs)), "followed": next(followed, None), "made": next(made, None)}


def _journal(id: str) -> Journal:
    for journal in Journal.all(home()):
        if journal.name == id:
            return journal
    raise Missing("table")


def _lines(journal: Journal) -> list[rows.Line]:
    entries = journal.entries()
    found = ((number, entries.get(key)) for key, number in journal.heading().rows.items())
    return [rows.Line(number, entry and settled(entry)) for number, entry in found]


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
