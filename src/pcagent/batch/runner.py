"""Chooses the rows that are due, and has workers do them, so that no row is done twice."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from pcagent.batch.history import History
from pcagent.batch.outcomes import is_possibly_done, without_cells
from pcagent.batch.pool import MAX_LOST_WORKERS, Pool, WorkerLost
from pcagent.batch.queue import Policy, RowQueue
from pcagent.batch.results import MAX_LISTED, Result, as_ranges, result_of
from pcagent.batch.table import Row, Table
from pcagent.core.errors import UserError
from pcagent.store.journal import Entry


@dataclass(frozen=True)
class Selection:
    limit: int | None = None
    retry_failed: bool = False
    redo: frozenset[int] | Literal["all"] = frozenset()
    only: frozenset[int] | None = None  # No other row is run or looked up.
    has_asked: bool = False  # The page tracks changes of the table and the task, and asks about them itself.


class Batch:
    """`select` changes nothing. To `run` what it has selected, hold the history from before it."""

    def __init__(self, table: Table, selection: Selection, policy: Policy) -> None:
        redo, numbers = selection.redo, {row.number for row in table.rows}
        if redo != "all" and (unknown := redo - numbers):
            if min(unknown) in {row.number for row in table.hidden}:
                raise UserError(f"Row {min(unknown)} of {table.path} is hidden.", "Show it, and save the file.")
            raise UserError(f"{table.path} has no row {min(unknown)}.", "Rows are counted from 1, below the header.")
        self._table, self._selection, self._policy = table, selection, policy
        self._redone = numbers if redo == "all" else redo
        self._entries: dict[str, Entry] = {}
        self._doubts: dict[Row, Entry] = {}
        self._done_before = 0
        self.history = History(table)
        self.due: list[Row] = []
        self.to_look_up: list[Row] = []
        self.refusals: dict[Row, str] = {}
        self.complete = False  # Whether every row that was due has been tried.
        self.error: UserError | None = None  # Why the work ended early.

    @cached_property
    def results(self) -> list[Result]:
        """Once it has run."""
        table, results = self._table, []
        for row in table.rows:
            result = result_of(row.number, table.cells_of(row), self._entries.get(row.key))
            results.append(replace(result, reason=self.refusals[row]) if row in self.refusals else result)
        return results

    def select(self, check: Callable[[Row], object]) -> None:
        """A row for which `check` raises has failed."""
        self._entries, rows, limit = self.history.entries(), self._table.rows, self._selection.limit
        doubts = {} if self._selection.has_asked else self.history.doubts(self._entries)
        self._doubts = {row: entry for row, entry in doubts.items() if row.number not in self._redone}
        self._entries |= {entry.key: entry for entry in self._doubts.values()}
        chosen = rows if (only := self._selection.only) is None else [row for row in rows if row.number in only]
        due = [row for row in chosen if self._is_due(row)]
        self._done_before = sum(row not in self._doubts for row in chosen) - len(due)
        for row in due:
            if len(self.due) == limit:
                break
            try:
                check(row)
                self.due.append(row)
            except UserError as error:
                self.refusals[row] = str(error)
                if len(self.refusals) == len(rows):
                    check(rows[0])  # Then the fault is hardly the rows', and is raised.
        for row in filter(self._needs_a_lookup, chosen if self._policy.has_lookup else ()):
            if len(self.due) + len(self.to_look_up) == limit:
                break
            try:
                check(row)
            except UserError:
                continue  # It stays possibly done.
            self.to_look_up.append(row)

    def notes(self) -> Iterator[str]:
        """How the table was read, and what was left out."""
        table = self._table
        yield from (*table.notes, *self.history.notes)
        if table.hidden:
            yield f"Left out, as hidden or filtered: {len(table.hidden)} of {len(table.hidden) + len(table.rows)} rows"
        if table.blank:
            yield f"Left out, with nothing in the task's columns: row {as_ranges(table.blank)}"

    def summary(self) -> Iterator[str]:
        """What `select` has found."""
        yield from self.notes()
        for row, refusal in list(self.refusals.items())[:MAX_LISTED]:
            yield f"Row {row.number} cannot be run. {refusal}"
        if (more := len(self.refusals) - MAX_LISTED) > 0:
            yield f"Nor can {more} more."
        for reason in dict.fromkeys(entry.reason for entry in self._doubts.values()):
            rows = as_ranges(sorted(row.number for row, entry in self._doubts.items() if entry.reason == reason))
            yield f"Left out, as possibly done: row {rows}. {reason} To run it all the same, add --redo {rows}"
        if self.to_look_up:
            yield f"Possibly done, and to be looked up: row {as_ranges(row.number for row in self.to_look_up)}"
        earlier = f"; {self._done_before} were run before" if self._done_before else ""
        yield f"{len(self.due)} of {len(self._table.rows)} rows to do{earlier}"

    def run(self, pool: Pool, jobs: int, fresh_desktops: bool, work: Callable[[int, RowQueue, bool], None]) -> None:
        """`work` is given a worker's number, the queue, and whether it is the only worker."""
        self.history.save(*self._doubts.values())
        self._note_redone_and_refused()
        policy = replace(self._policy, has_fresh_desktops=fresh_desktops)
        queue = RowQueue(self._table, self.history.journal, self._entries, policy, pool)
        queue.add([*self.due, *self.to_look_up])
        jobs = min(jobs, len(self.due) + len(self.to_look_up))

        def replacing_lost_workers(number: int) -> None:
            for tries_left in reversed(range(MAX_LOST_WORKERS)):
                try:
                    if queue.has_rows():
                        work(number, queue, jobs == 1)
                except WorkerLost as error:
                    queue.lose(number)
                    if tries_left:
                        pool.say(error.problem)
                        continue
                    queue.error = error
                except UserError as error:
                    queue.error = error
                return

        pool.side_by_side(replacing_lost_workers, range(jobs), jobs)
        self.error, self.complete = queue.error, queue.is_empty()

    def _is_due(self, row: Row) -> bool:
        entry = self._entries.get(row.key)
        if entry is None or entry.outcome == "pending" or row.number in self._redone:
            return True
        was_refused = not entry.episode  # What refused it may have been mended.
        return entry.outcome == "failed" and bool(entry.safe) and (self._selection.retry_failed or was_refused)

    def _needs_a_lookup(self, row: Row) -> bool:
        """With no episode, it may have been saved under other values than a look-up would search for."""
        entry = self._entries.get(row.key)
        return entry is not None and bool(entry.episode) and is_possibly_done(entry) and row.number not in self._redone

    def _note_redone_and_refused(self) -> None:
        """So that a restart knows which of the rows to redo are still to do."""
        table = self._table
        new = {
            row.key: replace(table.entry(row), outcome="pending") for row in table.rows if row.number in self._redone
        }
        for row, refusal in self.refusals.items():
            reason = without_cells(refusal, {cell: f"{{{column}}}" for column, cell in table.cells_of(row).items()})
            if row.key in new or not (last := self._entries.get(row.key)) or last.reason != reason:
                new[row.key] = replace(table.entry(row), outcome="failed", safe=True, reason=reason)
        self.history.journal.add(*new.values())
        self._entries |= new
