"""Runs a task once for each row of a table, and no row twice."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pcagent.agent.supervisor import Supervisor
from pcagent.api.desktops import SandboxOptions, Seat, files_folder, seat
from pcagent.api.home import home
from pcagent.api.jobs import side_by_side
from pcagent.api.leavings import FolderWatch, screen_state
from pcagent.api.orders import Orders
from pcagent.api.person import Person
from pcagent.api.planning import Planning
from pcagent.api.results import Result, result_of
from pcagent.api.running import Runner, check_desktop, explain
from pcagent.api.settings import Settings
from pcagent.api.table import Job, Table
from pcagent.core.errors import DesktopError, UserError
from pcagent.store.journal import Journal, outcome_of
from pcagent.vision.likeness import identical

# So many failures in a row have one cause, such as a site that is down, and the rest would fail too.
MAX_FAILURES = 10
MAX_LOST_SANDBOXES = 3


@dataclass(frozen=True)
class Selection:
    limit: int | None = None
    retry_failed: bool = False
    redo: frozenset[int] | Literal["all"] = frozenset()


class Batch:
    """Creating it checks the table, the demonstration and the settings, and changes nothing."""

    def __init__(self, task: str, path: Path, orders: Orders, settings: Settings, selection: Selection) -> None:
        self._table = table = Table(task, orders, path)
        self._journal, self._selection = Journal.of(home(), task, path), selection
        self._heading = task, path, {job.key: job.number for job in table.jobs}
        if selection.redo != "all" and (unknown := selection.redo - {job.number for job in table.jobs}):
            raise UserError(f"{path} has no row {min(unknown)}.", "Rows are counted from 1, below the header.")
        self._settings, self._runner = settings, Runner(table.orders, settings)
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
        yield from self._prepare(None)
        yield from (f"row {job.number}: {job.fill(self._table.task)}" for job in self._queue)

    def run(self, person: Person, sandbox: SandboxOptions | None, jobs: int) -> None:
        check_desktop(self._table.orders, self._settings, sandbox)
        if sandbox and sandbox.profile and jobs > 1:
            raise UserError("A profile serves one sandbox at a time.", "Leave out --jobs or --profile.")
        with self._journal.held():
            for line in self._prepare(person):
                person.say(line)
            self._journal.head(*self._heading)
            for job in self._redone():  # So that a restart knows which of them are still to do.
                self._journal.add(job.key, "", "pending")
                self._results[job.number] = Result(job.number, self._results[job.number].cells)
            with files_folder(sandbox.files, person.say) if sandbox else nullcontext() as files:
                sandbox, jobs = sandbox and replace(sandbox, files=files), min(jobs, len(self._queue))
                side_by_side(lambda _: self._work(person, sandbox, jobs == 1), range(jobs), jobs, person.stop)
            self._load()

    def _redone(self) -> list[Job]:
        redo = self._selection.redo
        return [job for job in self._table.jobs if redo == "all" or job.number in redo]

    def _load(self) -> None:
        entries = self._journal.entries()
        for job in self._table.jobs:
            if job.number not in self._results or self._results[job.number].outcome == "pending":
                self._results[job.number] = result_of(job, self._table.columns, entries.get(job.key))

    def _prepare(self, person: Person | None) -> Iterator[str]:
        """Fills the queue, and says what is in it. With no person to ask for consent, it is a rehearsal."""
        self._load()
        jobs, refusals = self._table.jobs, dict[int, UserError]()
        wanted = ("pending", "failed") if self._selection.retry_failed else ("pending",)
        again = {job.number for job in self._redone()}
        due = [job for job in jobs if self._results[job.number].outcome in wanted or job.number in again]
        for job in due:
            if len(self._queue) == self._selection.limit:
                break
            try:
                assignment = self._planning.assign(job.fill)
            except UserError as error:
                refusals[job.number] = error
                continue
            if not self._queue:
                yield from explain(assignment, with_steps=person is None)
            if person and assignment.casting:
                person.consent_beforehand(assignment.casting)
            self._queue.append(job)
        if len(refusals) == len(jobs):
            raise next(iter(refusals.values()))
        for number, refusal in refusals.items():
            self._results[number] = Result(number, self._results[number].cells, "failed", reason=str(refusal))
            yield f"Row {number} cannot be run. {refusal}"
        if blank := self._table.blank:
            yield f"Left out, with nothing in the task's columns: row {', '.join(map(str, blank))}"
        earlier = f"; {len(jobs) - len(due)} were run before" if len(due) < len(jobs) else ""
        yield f"{len(self._queue)} of {len(jobs)} rows to do{earlier}"

    def _work(self, person: Person, sandbox: SandboxOptions | None, alone: bool) -> None:
        lost = 0
        while self._queue and not (person.stop.is_set() or self.error):
            try:
                with seat(sandbox, _silent, self._settings) as place, person.attending(place) as supervisor:
                    unchanged = _watch_screen(place)
                    while not (person.stop.is_set() or self.error) and (job := self._next()):
                        worked = self._do(job, place, supervisor, person, alone).outcome in ("finished", "unverified")
                        lost, as_before = 0, unchanged()
                        if sandbox and not (worked and as_before):
                            break
                        if not (worked or as_before or person.stop.is_set()) and self._queue:
                            raise UserError("A row has left the screen unfit for the next.", "Put it back; run again.")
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
        files = folder.files_of(episode, assignment.expected, alone and not (place.shared or place.remote))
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


def _watch_screen(place: Seat) -> Callable[[], bool]:
    """Tells later whether the screen is as it is now. Where no field is reported, any pixel may be part of one."""
    if place.remote:
        frame = place.desktop.observe().frame
        return lambda: identical(frame, place.desktop.observe().frame)
    state = screen_state(place.desktop)
    return lambda: screen_state(place.desktop) == state


def _silent(text: str) -> None:
    pass
