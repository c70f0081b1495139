"""Runs a task once for each row of a table, and no row twice."""

from collections import deque
from collections.abc import Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pcagent.agent.supervisor import Supervisor
from pcagent.api.desktops import SandboxOptions, Seat, files_folder, seat
from pcagent.api.home import home
from pcagent.api.leavings import FolderWatch, screen_state
from pcagent.api.orders import Orders
from pcagent.api.person import Person
from pcagent.api.planning import Planning
from pcagent.api.results import Result, result_of
from pcagent.api.running import Runner, explain
from pcagent.api.settings import Settings
from pcagent.api.table import Job, Table
from pcagent.core.errors import DesktopError, UserError
from pcagent.store.journal import Journal, outcome_of

# So many failures in a row have one cause, such as a site that is down, and the rest would fail too.
MAX_FAILURES = 10
MAX_LOST_SANDBOXES = 3


@dataclass(frozen=True)
class Selection:
    limit: int | None = None
    retry_failed: bool = False
    redo: Container[int] = ()


class Batch:
    """Creating it checks the table, the demonstration and the settings, and changes nothing."""

    def __init__(self, task: str, path: Path, orders: Orders, settings: Settings, selection: Selection) -> None:
        self._table = table = Table(task, orders, path)
        self._journal, self._selection = Journal(home(), task, path), selection
        self._runner = Runner(table.orders, settings)
        try:
            self._planning = Planning(table.task, table.orders, settings)
        except UserError as error:
            raise UserError(table.unmarked(error.problem), error.remedy) from error
        self._results: dict[int, Result] = {}
        self._queue: deque[Job] = deque()
        self._taken: list[int] = []
        self._failures = 0
        self.error: UserError | None = None  # Why the work ended early.

    @property
    def results(self) -> list[Result]:
        return list(self._results.values())

    @property
    def complete(self) -> bool:
        """Whether every row that was due has been tried."""
        return not self._queue and all(self._results[number].outcome != "pending" for number in self._taken)

    def rehearse(self) -> Iterator[str]:
        yield from self._prepare(with_steps=True)
        yield from (f"row {job.number}: {job.fill(self._table.task)}" for job in self._queue)

    def run(self, person: Person, sandbox: SandboxOptions | None, jobs: int) -> None:
        if sandbox and sandbox.profile and jobs > 1:
            raise UserError("A profile serves one sandbox at a time.", "Leave out --jobs or --profile.")
        with self._journal.held():
            for line in self._prepare():
                person.say(line)
            for job in self._queue:
                if casting := self._planning.assign(job.fill).casting:
                    person.consent_beforehand(casting)
            with files_folder(sandbox.files, person.say) if sandbox else nullcontext() as files:
                self._side_by_side(person, sandbox and replace(sandbox, files=files), min(jobs, len(self._queue)))
            self._load()

    def _load(self) -> None:
        entries = self._journal.entries()
        for job in self._table.jobs:
            if job.number not in self._results or self._results[job.number].outcome == "pending":
                self._results[job.number] = result_of(job, self._table.columns, entries.get(job.key))

    def _prepare(self, with_steps: bool = False) -> Iterator[str]:
        self._load()
        selection, refusals = self._selection, dict[int, UserError]()
        wanted = ("pending", "failed") if selection.retry_failed else ("pending",)
        due = [j for j in self._table.jobs if self._results[j.number].outcome in wanted or j.number in selection.redo]
        for job in due:
            if len(self._queue) == selection.limit:
                break
            try:
                self._planning.assign(job.fill)
                self._queue.append(job)
            except UserError as error:
                refusals[job.number] = error
        if len(refusals) == len(self._table.jobs):
            raise next(iter(refusals.values()))
        for number, refusal in refusals.items():
            self._results[number] = Result(number, self._results[number].cells, "failed", reason=str(refusal))
            yield f"Row {number} cannot be run. {refusal}"
        if self._queue:
            yield from explain(self._planning.assign(self._queue[0].fill), with_steps)
        earlier = len(self._table.jobs) - len(due)
        yield f"{len(self._queue)} of {len(self._table.jobs)} rows to do" + f"; {earlier} were run before" * bool(
            earlier
        )

    def _side_by_side(self, person: Person, sandbox: SandboxOptions | None, jobs: int) -> None:
        if jobs == 1:  # On this thread, where Ctrl+C breaks off a step at once.
            with suppress(KeyboardInterrupt):
                self._work(person, sandbox, alone=True)
        elif jobs:
            with ThreadPoolExecutor(jobs, "job") as pool:
                workers = [pool.submit(self._work, person, sandbox, False) for _ in range(jobs)]
                try:
                    for worker in workers:
                        worker.result()
                except KeyboardInterrupt:
                    person.say("Stopping after the steps under way.")
                finally:
                    person.stop.set()

    def _work(self, person: Person, sandbox: SandboxOptions | None, alone: bool) -> None:
        lost = 0
        while self._queue and not (person.stop.is_set() or self.error):
            try:
                with seat(sandbox, _silent) as place, person.attending(place) as supervisor:
                    start, fit = screen_state(place.desktop), True
                    while fit and not (person.stop.is_set() or self.error) and (job := self._next()):
                        result, lost = self._do(job, place, supervisor, person, alone), 0
                        worked, as_before = (
                            result.outcome in ("finished", "unverified"),
                            screen_state(place.desktop) == start,
                        )
                        fit = (worked and as_before) if sandbox else (worked or as_before)
                    if not fit and not sandbox and self._queue and not person.stop.is_set():
                        raise UserError("A row has left the screen unfit for the next.", "Put it back, and run again.")
            except DesktopError as error:
                if not sandbox or (lost := lost + 1) == MAX_LOST_SANDBOXES:
                    self.error = error
                person.say(error.problem)
            except UserError as error:
                self.error = error

    def _next(self) -> Job | None:
        with suppress(IndexError):
            return self._queue.popleft()
        return None

    def _do(self, job: Job, place: Seat, supervisor: Supervisor, person: Person, alone: bool) -> Result:
        def begun(id: str) -> None:
            self._journal.add(job.key, id)
            self._results[job.number] = Result(job.number, before.cells)

        before, assignment = self._results[job.number], self._planning.assign(job.fill)
        self._taken.append(job.number)
        folder = FolderWatch(place.files)
        episode = self._runner.attempt(assignment, place, supervisor, person.say if alone else _silent, begun=begun)
        files = folder.files_of(episode, assignment.expects, alone and not place.shared)
        entry = self._journal.add(job.key, episode.id, outcome_of(episode.end, episode.step_count), files)
        self._results[job.number] = result = result_of(job, self._table.columns, entry)
        why = f". {result.reason}" * (result.outcome not in ("finished", "unverified"))
        person.say(f"row {job.number}, {' '.join(job.cells[0].split())[:40]}: {result.outcome}{why}")
        if episode.end.outcome == "stopped":
            person.stop.set()
        if before.outcome == "pending":
            self._failures = self._failures + 1 if result.outcome == "failed" else 0
        if self._failures >= MAX_FAILURES:
            raise UserError(f"{MAX_FAILURES} rows in a row have failed.", "Mend the cause, and add --retry-failed.")
        return result


def _silent(text: str) -> None:
    pass
