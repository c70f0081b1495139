"""Runs a task, tries a workflow, runs its table, and has a person teach it."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from pcagent.agent.planner import Planner
from pcagent.app import running
from pcagent.app.desktops import SandboxOptions
from pcagent.app.options import RunOptions
from pcagent.app.page import TITLE, outline
from pcagent.app.page.approval import PageApproval
from pcagent.app.page.lookup import folder_of, open_episode
from pcagent.app.page.requests import JobEnvironment, TableRequest, TaskRequest, TeachRequest, TryRequest
from pcagent.app.page.tables import table_of
from pcagent.app.page.workers import Channel
from pcagent.app.places import can_stream
from pcagent.app.planning import Assignment
from pcagent.app.rows import TableRun
from pcagent.app.teaching import Teaching, TeachOptions
from pcagent.app.workflows import SavedWorkflow
from pcagent.batch.outcomes import DONE
from pcagent.batch.runner import Batch, Selection
from pcagent.desktop.session import Session
from pcagent.store.items import ItemJournal
from pcagent.workflow import interpreter
from pcagent.workflow.demonstration import Demonstration
from pcagent.workflow.fixes import Fix
from pcagent.workflow.outline import every_step
from pcagent.workflow.schema import Workflow


def run_task(channel: Channel, request: TaskRequest, environment: JobEnvironment) -> None:
    options = RunOptions(like=request.like and str(folder_of(request.like)), confirm=request.confirm)
    approval, sandbox = (
        PageApproval(options, environment.settings, channel),
        environment.place.sandbox(environment.samples),
    )
    channel.obey(approval.commands)
    running.run(
        request.task, options, environment.settings, approval, sandbox, begun=lambda id: channel.tell(episode=id)
    )
    _tell_of_files(approval, sandbox)


def try_once(channel: Channel, saved: SavedWorkflow, request: TryRequest, environment: JobEnvironment) -> None:
    """With no model to fall back on, which would hide what a trial is to show."""
    options = replace(_options(saved, request.secrets, request.values), stop_before_commit=request.stop_before_commit)
    approval, workflow = PageApproval(options, environment.settings, channel, request.stepwise), saved.workflow()
    sandbox = environment.place.sandbox(environment.samples, channel.streams if can_stream() else None)

    def planner(given: Assignment, session: Session, trial: interpreter.Trial, journal: ItemJournal | None) -> Planner:
        assert given.workflow
        trial = replace(trial, ask=approval.before_step)
        approval.interpreter = interpreter.Interpreter(given.workflow, session, trial, journal)
        return approval.interpreter

    channel.obey(approval.commands)
    episode = running.run("", options, environment.settings, approval, sandbox, planner=planner)
    saved.illustrate_by(episode, workflow)
    channel.tell(verdict=outline.verdict(episode, workflow, request.values))
    _tell_of_files(approval, sandbox)


def run_table(channel: Channel, saved: SavedWorkflow, request: TableRequest, environment: JobEnvironment) -> None:
    """Its desktops are not streamed: pictures are slower to take from a VNC server, and nobody watches for hours."""
    table, workflow = table_of(saved), saved.workflow()
    options = replace(_options(saved, request.secrets, table.options.fixed), headings=table.headings)
    approval = PageApproval(options, environment.settings, channel)
    channel.obey(approval.commands)
    only = None if request.only is None else frozenset(request.only)
    selection = Selection(
        request.limit, request.retry_failed, (only or "all") if request.again else frozenset(), only, has_asked=True
    )
    sandbox = environment.place.sandbox(environment.samples, files=table.files)
    with table.running():
        run = TableRun("", table.source, options, environment.settings, selection)
        batch = run.run(approval, sandbox, request.jobs if sandbox else 1)
    _conclude(batch, saved, workflow)


def teach(channel: Channel, saved: SavedWorkflow, request: TeachRequest, environment: JobEnvironment) -> None:
    environment.settings.exclude.append(TITLE)
    table = table_of(saved) if request.row else None
    options = _options(saved, request.secrets, table.options.fixed if table else request.values)
    # To show one step need not save anything, if the first that commits is still to come.
    number, steps = request.step or request.after or 0, every_step(saved.workflow())
    is_dry = 0 < number < next((n for n, step in enumerate(steps, 1) if step.commits), 0) and not request.to_the_end
    is_dry |= request.stop_before_commit and not table
    options = replace(options, stop_before_commit=is_dry, headings=table.headings if table else None)
    approval, done = PageApproval(options, environment.settings, channel), threading.Event()
    channel.obey(approval.commands | {"finish": done.set})
    sandbox = environment.place.sandbox(environment.samples, channel.streams, table.files if table else None)
    wanted = TeachOptions(request.step, request.after, again=is_dry, to_the_end=request.to_the_end)
    accept = partial(_accepts, approval)
    if table:
        row = next((row for row in table.table.rows if row.number == request.row), None)
        channel.tell(values=table.options.fixed | (table.table.cells_of(row) if row else {}))
    teaching = _PageTeaching(approval, options, wanted, environment.settings, approval, accept, sandbox, done)
    if table and request.row:
        with table.running():
            batch = teaching.run_rows(table.source, Selection(only=frozenset({request.row}), has_asked=True))
        channel.tell(isRowDone=any(each.row == request.row and each.outcome in DONE for each in batch.results))
        _conclude(batch, saved, None)
    else:
        channel.tell(verdict=outline.verdict(teaching.run(), saved.workflow(), request.values))


class _PageTeaching(Teaching):
    def __init__(self, page: PageApproval, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._page, self._tell = page, page.channel.tell
        self._remarks: list[str] = []
        self._is_handed_back = True
        self.say = self._remark

    def show(self, session: Session, task: str, request: str) -> Demonstration | None:
        self._is_handed_back = False
        try:
            return super().show(session, task, request)
        finally:
            self._is_handed_back = True
            self._tell(turn=None)

    def offer(self, fix: Fix) -> Workflow | None:
        assert self._taught
        self._tell(fix=outline.changes(fix, self._taught.bound.workflow))
        workflow = super().offer(fix)
        self._tell(fix=None, **({"learnt": True} if workflow else {}))
        return workflow

    def _remark(self, text: str) -> None:
        """What is said while they have the screen is the recorder's, and what follows says why a fix is as it is."""
        self._page.say(text)
        is_a_failure = self._taught and self._taught.failure and text.endswith(f": {self._taught.failure.why}.")
        if self._is_handed_back and not is_a_failure:
            self._remarks.append(text)
            self._tell(remarks=self._remarks)

    def _ask_for(self, request: str) -> None:
        failure = self._taught and self._taught.failure
        self._tell(turn={"request": request, "why": failure and failure.why}, step=self._taught and self._taught.number)

    def _planner(
        self, assignment: Assignment, session: Session, trial: interpreter.Trial, journal: ItemJournal | None
    ) -> Planner:
        planner = super()._planner(assignment, session, trial, journal)
        self._page.interpreter = self._taught
        return planner


def _accepts(approval: PageApproval, _diff: str) -> bool:
    return approval.agrees("Keep this change?", by_hotkey=approval.is_watched)


def _options(saved: SavedWorkflow, secrets: Mapping[str, str], values: Mapping[str, str]) -> RunOptions:
    given = [f"{name}={value}" for name, value in values.items()]
    return RunOptions(workflow=saved.path, values=given, secrets=list(secrets), passwords=secrets)


def _conclude(batch: Batch, saved: SavedWorkflow, workflow: Workflow | None) -> None:
    """`workflow` is the one that every row has followed, if it is still the file's."""
    entries, due = batch.history.journal.entries(), reversed(batch.due)
    finished = (entry for row in due if (entry := entries.get(row.key)) and entry.outcome == "finished")
    if workflow and workflow == saved.workflow() and (last := next(finished, None)):
        saved.illustrate_by(open_episode(last.episode), workflow)
    if batch.error:
        raise batch.error


def _tell_of_files(approval: PageApproval, sandbox: SandboxOptions | None) -> None:
    if sandbox and approval.files and approval.files.exists():  # A sandbox's folder goes if nothing was saved in it.
        names = sorted(path.name for path in approval.files.glob("[!.]*") if path.is_file())
        approval.channel.tell(folder=str(approval.files), files=names)
