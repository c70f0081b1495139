"""Connects a batch to its table, its planners and its desktops."""

import gc
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial

from pcagent.agent.checks import Expected
from pcagent.agent.supervisor import Supervisor
from pcagent.app.approval import Approval
from pcagent.app.desktops import SandboxOptions, files_folder, open_session
from pcagent.app.factories import open_pool
from pcagent.app.fixing import Fixer
from pcagent.app.options import RunOptions
from pcagent.app.row_planning import RowPlanning
from pcagent.app.running import MakePlanner, Runner, check_desktop, explain, fixer_for
from pcagent.app.settings import Settings
from pcagent.batch.queue import RowAttempt, RowQueue
from pcagent.batch.runner import Batch, Selection
from pcagent.batch.table import Table, task_table, workflow_table
from pcagent.batch.worker import RunRow, Worker
from pcagent.core.errors import UserError
from pcagent.core.progress import Say, unsaid
from pcagent.desktop.session import Session
from pcagent.store.episode import Episode
from pcagent.store.tables import Source
from pcagent.workflow import files

__all__ = ["Batch", "Selection", "Source", "TableRun"]


class TableRun:
    """Creating it checks the table, the workflow or demonstration, and the settings, and changes nothing."""

    def __init__(
        self, task: str, source: Source, options: RunOptions, settings: Settings, selection: Selection
    ) -> None:
        if options.is_trial:
            raise UserError("--step, --from and --stop-before-commit try one run.", "Leave out --rows, and use --set.")
        with _without_collecting():
            table, self._task, self._options = _marked(task, source, options)
        self._table, self._template = table, table.as_template(self._task)
        self._settings = settings
        Runner(self._options, settings)  # It checks the secrets and the grounder.
        try:
            self._planning = RowPlanning(self._task, self._template, self._options, settings)
        except UserError as error:
            raise UserError(table.unmarked(error.problem), error.remedy) from error
        self._batch = Batch(table, selection, self._planning.policy)

    def dry_run(self) -> tuple[list[str], list[dict[str, object]]]:
        """The plan in words, and what is next for each row that is due."""
        batch, table, planning = self._batch, self._table, self._planning
        batch.select(planning.check)
        plan = [*self._explain(with_steps=True), *batch.summary()]
        due = {row.number: "run" for row in batch.due} | {row.number: "look up" for row in batch.to_look_up}
        return plan, [
            {
                "row": row.number,
                "cells": table.cells_of(row),
                "next": due.get(row.number, "refuse"),
                "task": planning.task(row) if row.number in due else None,
                "reason": batch.refusals.get(row),
            }
            for row in table.rows
            if row.number in due or row in batch.refusals
        ]

    def run(
        self,
        approval: Approval,
        sandbox: SandboxOptions | None,
        jobs: int,
        ray: str | None = None,
        fixer: Fixer | None = None,
        planner: MakePlanner | None = None,
    ) -> Batch:
        check_desktop(self._options, self._settings, sandbox)
        if sandbox and sandbox.profile and jobs > 1:
            raise UserError("A profile serves one sandbox at a time.", "Leave out --jobs or --profile.")
        if ray and (sandbox is None or sandbox.view or sandbox.profile):
            raise UserError("On a cluster, each job has a fresh, unseen sandbox.", "Leave out --view and --profile.")
        with self._batch.history.held():
            self._announce(approval)
            for row in () if fixer else self._batch.due[:1]:
                fixer = fixer_for(self._planning.assign(RowAttempt(row)), self._options, approval)
            runner = Runner(self._options, self._settings, None, fixer, planner)
            with (
                files_folder(sandbox.files, approval.say) if sandbox else nullcontext() as folder,
                open_pool(ray, approval.stop, approval.say, *filter(None, [folder])) as pool,
            ):
                setup = _Setup(self._settings, sandbox and replace(sandbox, files=folder), self._planning.fits)

                def work(number: int, queue: RowQueue, alone: bool) -> None:
                    if not pool.remote:
                        setup.work(number, queue, alone, self._planning, runner, approval.supervising)
                        return
                    # Each worker must follow what was shown and consented to.
                    plan = self._task, self._template, self._planning.settled
                    supervisor = pool.kept_here(approval.remote_supervisor())
                    pool.call(setup.work_on_a_node, number, pool.kept_here(queue), alone, *plan, supervisor)

                self._batch.run(pool, jobs, sandbox is not None, work)
        for total in runner.totals():
            approval.say(f"In all, {total}")
        return self._batch

    def _announce(self, approval: Approval) -> None:
        batch, planning = self._batch, self._planning
        batch.select(planning.check)
        for line in self._explain():
            approval.say(line)
        for row in planning.unlike([*batch.due, *batch.to_look_up], approval.words):
            if workflow := planning.assign(RowAttempt(row)).workflow:
                approval.consent_beforehand(workflow)
        for line in batch.summary():
            approval.say(line)

    def _explain(self, with_steps: bool = False) -> Iterator[str]:
        for row in self._batch.due[:1]:
            yield from explain(self._planning.assign(RowAttempt(row)), with_steps)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Reading a long table makes no cycles, and the collector's search for them took a sixth of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _marked(task: str, source: Source, options: RunOptions) -> tuple[Table, str, RunOptions]:
    """The table, and the task and the options with a mark wherever a cell belongs."""
    if options.workflow:
        workflow, fixed = files.read(options.workflow), options.parameters()
        table, task = workflow_table(source, workflow, fixed, options.expects, options.headings), ""
        columns = (name for name in workflow.params if name in table.columns and name not in fixed)
        options = replace(options, values=[*options.values, *(f"{name}={table.mark(name)}" for name in columns)])
    else:
        table = task_table(source, task, [*options.binds, *options.expects])
    binds, expects = ([table.marked(text) for text in texts] for texts in (options.binds, options.expects))
    return table, table.marked(task), replace(options, binds=binds, expects=expects)


@dataclass(frozen=True)
class _Setup:
    """What all workers have in common. It can be sent to a cluster."""

    settings: Settings
    sandbox: SandboxOptions | None
    follow: bool  # Whether a demonstration may be followed, or only guide the model.

    def work(
        self,
        number: int,
        queue: RowQueue,
        alone: bool,
        planning: RowPlanning,
        runner: Runner,
        supervising: Callable[[Session], AbstractContextManager[Supervisor]],
    ) -> None:
        def run_row(
            session: Session, attempt: RowAttempt, supervisor: Supervisor, say: Say, begun: Callable[[str], None]
        ) -> tuple[Episode, Expected]:
            assignment = planning.assign(attempt, self.follow)
            return runner.attempt(assignment, session, supervisor, say, begun=begun), assignment.expected

        @contextmanager
        def open_desktop() -> Iterator[tuple[Session, Supervisor, RunRow]]:
            with (
                open_session(self.sandbox, unsaid, self.settings, runner.secret_names) as session,
                supervising(session) as supervisor,
            ):
                yield session, supervisor, partial(run_row, session)

        Worker(number, queue, alone, self.sandbox is not None, planning.shares_set_up).work(open_desktop)

    def work_on_a_node(
        self,
        number: int,
        queue: RowQueue,
        alone: bool,
        task: str,
        template: str,
        options: RunOptions,
        supervisor: Supervisor,
    ) -> None:
        planning, runner = RowPlanning(task, template, options, self.settings), Runner(options, self.settings)
        self.work(number, queue, alone, planning, runner, lambda _: nullcontext(supervisor))
