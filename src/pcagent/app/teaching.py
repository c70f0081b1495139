"""Runs a workflow with a person at hand, who shows what to do where it stops."""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path

from pcagent.agent.planner import Planner
from pcagent.agent.supervisor import Stop
from pcagent.app import recording, running
from pcagent.app.advice import has_sent, workflow_of
from pcagent.app.approval import Approval
from pcagent.app.desktops import SandboxOptions, remote_address
from pcagent.app.fixing import Accept, Fixer
from pcagent.app.home import library
from pcagent.app.options import RunOptions
from pcagent.app.planning import Assignment
from pcagent.app.rows import TableRun
from pcagent.app.settings import Settings
from pcagent.batch.runner import Batch, Selection
from pcagent.core.actions import Finish, Wait
from pcagent.core.errors import UserError
from pcagent.desktop import open_listener
from pcagent.desktop.session import Session
from pcagent.store import corrections
from pcagent.store.episode import Episode
from pcagent.store.items import ItemJournal
from pcagent.store.library import Library
from pcagent.store.locking import scratch
from pcagent.store.tables import Source
from pcagent.workflow import files, schema
from pcagent.workflow.binding import Bound
from pcagent.workflow.demonstration import Demonstration
from pcagent.workflow.fixes import Fix
from pcagent.workflow.interpreter import Trial
from pcagent.workflow.outline import Outline
from pcagent.workflow.teaching import Plan, Taught


@dataclass(frozen=True)
class TeachOptions:
    step: int | None = None
    after: int | None = None
    again: bool = False  # Even if an unfinished run has sent a step that commits, with these values.
    to_the_end: bool = False  # Not only `step` is shown again, but all from there on.

    def __post_init__(self) -> None:
        if self.step and self.after:
            raise UserError("--step shows a step again, and --after adds some.", "Teach one at a time.")


class Teaching:
    """Creating it checks the workflow and the options. The person hands back with the recorder's hotkey, with Enter in
    the terminal of `approval`, or when another thread sets `done`."""

    def __init__(
        self,
        options: RunOptions,
        wanted: TeachOptions,
        settings: Settings,
        approval: Approval,
        accept: Accept,
        sandbox: SandboxOptions | None = None,
        done: threading.Event | None = None,
    ) -> None:
        if options.workflow is None:
            raise UserError("Teaching mends a workflow's file.", "Make one with `pcagent compile --out job.yaml`.")
        if remote_address(sandbox, settings):
            raise UserError("Nothing can be recorded over VNC.", "Teach on that machine, or in a sandbox.")
        workflow, given = files.read(options.workflow), options.parameters()
        _check_step(workflow, wanted, options.first_step)
        new = {name: value for name, value in given.items() if name not in workflow.params and name.isidentifier()}
        self._options = replace(options, values=[f"{name}={value}" for name, value in given.items() if name not in new])
        self._plan, self._again = Plan(wanted.step, wanted.after, new, options.secrets, wanted.to_the_end), wanted.again
        self._settings, self._approval = settings, approval
        self._sandbox = sandbox and replace(sandbox, view=sandbox.streams is None)
        self._fixer, self._done = Fixer(options.workflow, accept, approval.say), done or threading.Event()
        self._terminal: int | None = None
        self._taught: Taught | None = None
        self._shown: Demonstration | None = None
        self._folder, self._has_handed_over = Path(), False
        self.say = approval.say

    def run(self) -> Episode:
        bound = running.assign("", self._options, self._settings).workflow
        assert bound
        self._refuse_to_send_again(bound)
        for name in self._plan.new_values:
            self.say(f"{{{name}}} is new, and becomes a parameter if you enter its value.")
        with self._under_way():
            setting = self._options, self._settings, self._approval, self._sandbox
            return running.run("", *setting, fixer=self._fixer, planner=self._planner)

    def run_rows(self, source: Source, selection: Selection) -> Batch:
        """The rows that are due, and those that failed before they had saved anything."""
        if name := next(iter(self._plan.new_values), None):
            raise UserError(f"There is no parameter `{name}`.", "For a table, first add it under `params`.")
        table = TableRun("", source, self._options, self._settings, replace(selection, retry_failed=True))
        with self._under_way():
            return table.run(self._approval, self._sandbox, 1, fixer=self._fixer, planner=self._planner)

    def show(self, session: Session, task: str, request: str) -> Demonstration | None:
        approval, done, self._has_handed_over = self._approval, self._done, True
        listening = partial(self._ask_for, request)
        done.clear()
        arguments = recording.Brief(task), self._settings, session.environ, done, listening, self.say
        # A piece of a job must not pass for a demonstration of it, so only a correction that is taken is kept.
        into, terminal = Library(self._folder), None if self._sandbox else self._terminal
        # On a thread of its own, where Ctrl+C cannot cut it short.
        with approval.standing_by(), ThreadPoolExecutor(1, "recorder") as pool:
            work = pool.submit(recording.record, *arguments, into=into, terminal=terminal)
            try:
                approval.await_enter(work.done)
            finally:
                done.set()
        recorded = work.result()
        if recorded.ending in ("fail", "discard"):
            raise Stop("You gave up. The workflow has gained nothing from that.")
        if all(isinstance(step.action, Wait | Finish) for episode in recorded.episodes for step in episode.steps):
            return None
        try:
            self._shown = Demonstration(recorded.episodes[0])
            return self._shown
        except UserError as error:
            raise Stop(f"Nothing can be learnt from that. {error.problem}") from error

    def offer(self, fix: Fix) -> schema.Workflow | None:
        assert self._taught
        mended = self._fixer.offer(fix, self._taught.bound.workflow, "From that, the workflow would change like this:")
        if mended and self._shown:
            run = next(running.runs())
            kept = corrections.keep(library(), self._shown.episode, run.id, run.step_count - 1)
            self.say(f"What you showed is kept to train on, as {kept.id}.")
        self._shown = None
        return mended

    def _ask_for(self, request: str) -> None:
        ways = "press Ctrl+Alt+F" + ", or Enter here" * self._approval.is_attended
        self.say(f"Your turn. {request}\nTo hand back, {ways}. Ctrl+Alt+G gives up.")

    def _planner(self, assignment: Assignment, session: Session, trial: Trial, journal: ItemJournal | None) -> Planner:
        assert assignment.workflow
        if assignment.workflow.workflow != self._fixer.workflow:  # It is a row's look-up.
            return running.planner_for(assignment, session, trial, journal)
        if self._taught:  # An earlier row may have come to that step, or moved it.
            number = self._taught.awaited.number if self._taught.awaited else None
            self._plan = replace(self._plan, step=self._plan.step and number, after=self._plan.after and number)
        self._taught = Taught(assignment.workflow, session, trial, journal, self, self._plan)
        return self._taught

    @contextmanager
    def _under_way(self) -> Iterator[None]:
        if self._sandbox is None:  # The terminal is known by being in front, as it no longer is once a run has begun.
            with closing(open_listener(os.environ)) as listener:
                self._terminal = listener.terminal
        library().prepare()
        with scratch(library().folder) as self._folder:
            yield
        if self._taught and self._taught.awaited:
            self.say(f"The run did not come to step {self._taught.awaited.number}, so nothing was taught there.")
        elif not self._has_handed_over:
            self.say("The run did not hand over to you. To change a step that works, use --step N or --after N.")

    def _refuse_to_send_again(self, bound: Bound) -> None:
        """A loop has its own journal."""
        first = self._options.first_step or 1
        if self._again or bound.commits_in_loops or not any(n.step.commits for n in bound.outline.nodes[first - 1 :]):
            return
        alike = (run for run in running.runs() if run.task == bound.task and workflow_of(run))
        unfinished = takewhile(lambda run: run.end.outcome != "finished", alike)
        if (last := next((run for run in unfinished if has_sent(run, first)), None)) is None:
            return
        problem = f"The run {last.id} had these values, and may have saved them before it stopped."
        if not self._approval.agrees(f"{problem} Do the job again all the same?", by_hotkey=False):
            raise UserError(problem, "Look. If it did, teach with other values. If it did not, add --again.")


def _check_step(workflow: schema.Workflow, wanted: TeachOptions, first: int | None) -> None:
    outline, number = Outline(workflow), wanted.after if wanted.step is None else wanted.step
    if number is None:
        return
    if not 1 <= number <= len(outline.nodes) or outline[number].where[0] == "lookup":
        raise UserError(f"A run has no step {number}.", "`pcagent run --dry-run` lists the steps.")
    node = outline[number]
    if wanted.to_the_end and node.where[:-1] != ("steps",):
        raise UserError(f"Step {number} is part of a set-up, a branch or a loop.", "Begin before that, or after it.")
    if (
        wanted.step
        and not wanted.to_the_end
        and (node.blocks or isinstance(node.step, schema.End | schema.Fail | schema.ReadTable | schema.Window))
    ):
        raise UserError(f"Step {number}, `{node.step}`, cannot be shown.", "Edit it in the file.")
    if isinstance(node.step, schema.End | schema.Fail):
        raise UserError(f"Nothing can follow step {number}, `{node.step}`.", "Name the step before it.")
    if first and first > node.last:
        raise UserError(f"A run that begins at step {first} does not come to step {number}.", "Leave out --from.")
