"""Hands out rows and look-ups, writes down how each went, and puts back what is safe to try again."""

import threading
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace

from pcagent.batch.outcomes import MAX_TRIES, UNDONE, Ending, as_safe, ended, is_possibly_done, settled
from pcagent.batch.pool import Pool
from pcagent.batch.results import in_a_line, result_of
from pcagent.batch.table import Row, Table
from pcagent.core.errors import UserError
from pcagent.store.journal import Entry, Journal

# So many failures in a row have one cause, such as a site that is down, and the rest would fail too.
MAX_FAILURES, MAX_EQUAL_FAILURES = 10, 3
# A server may still be at work on a form whose browser has died, and a look-up would not find it yet.
LOOKUP_DELAY_SECONDS = 10
# One may be down to a slow server. With a wrong password, more would lock the account.
MAX_FAILED_SIGN_INS = 2

DONE, NOT_DONE = "done", "not done"


@dataclass(frozen=True)
class Policy:
    """What the workflow and the desktop allow."""

    marks_commits: bool = False
    has_lookup: bool = False
    set_up_steps: int = 0  # The workflow's first so many.
    has_fresh_desktops: bool = False


@dataclass(frozen=True)
class RowAttempt:
    """One try at a row, or at its look-up."""

    row: Row
    is_lookup: bool = False
    is_retry: bool = False
    not_before: float = 0

    @property
    def needs_a_fresh_desktop(self) -> bool:
        return self.is_lookup or self.is_retry


class RowQueue:
    """A worker has one attempt at a time, so its number stands for that attempt. `entries` is kept up to date."""

    def __init__(self, table: Table, journal: Journal, entries: dict[str, Entry], policy: Policy, pool: Pool) -> None:
        self._table, self._journal, self._entries, self._policy = table, journal, entries, policy
        self._stop, self.say, self._on_a_cluster = pool.stop, pool.say, pool.remote
        self._rows, self._lookups = deque[RowAttempt](), deque[RowAttempt]()
        self._taken: dict[int, RowAttempt] = {}
        self._begun: dict[int, Entry] = {}
        self._failures: list[str | None] = []  # The causes, since the last row that worked.
        self._has_failed: set[int] = set()  # These rows are expected to fail, and say nothing about the rest.
        self._failed_sign_ins = 0  # Since the last attempt that got past the set-up.
        self._lock = threading.RLock()
        self.error: UserError | None = None  # Why the work ended early.

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            entry = self._entries.get(row.key)
            if entry and is_possibly_done(entry):
                self._add_lookup(row)
                continue
            self._rows.append(RowAttempt(row))
            if entry and entry.outcome == "failed":
                self._has_failed.add(row.number)

    def is_empty(self) -> bool:
        return not (self._rows or self._lookups or self._taken)

    def has_rows(self) -> bool:
        return bool(self._rows or self._lookups) and not (self._stop.is_set() or self.error)

    def take(self, worker: int, is_fresh: bool) -> RowAttempt | None:
        """None also if the next attempt needs another desktop than the worker has."""
        with self._lock:
            attempts = self._rows or self._lookups
            if not self.has_rows() or (
                self._policy.has_fresh_desktops and attempts[0].needs_a_fresh_desktop and not is_fresh
            ):
                return None
            attempt = self._taken[worker] = attempts.popleft()
        return None if self._stop.wait(max(0, attempt.not_before - time.monotonic())) else attempt

    def begin(self, worker: int, episode: str) -> None:
        """No input is sent before this has returned."""
        if (attempt := self._taken[worker]).is_lookup:
            return
        last = self._entries.get(attempt.row.key)
        tries = last.tries_left if last and last.outcome == "pending" and last.episode else MAX_TRIES
        entry = replace(
            self._table.entry(attempt.row),
            episode=episode,
            likenesses=attempt.row.likenesses,
            marks_commits=self._policy.marks_commits,
            tries_left=max(tries - 1, 0),
            cause=last.cause if last else None,
        )
        if self._on_a_cluster:  # A lost node's files cannot be trusted to show how far it got.
            entry = replace(entry, outcome="interrupted", safe=False)
        self._begun[worker] = self._write(entry)

    def end(self, worker: int, ending: Ending) -> None:
        with self._lock:
            attempt = self._taken.pop(worker)
            if ending.stopped:
                self._stop.set()
            if ending.furthest_step > self._policy.set_up_steps:
                self._failed_sign_ins = 0
            elif ending.typed_a_secret and ending.outcome == "failed" and ending.sent != "commit":
                self._end_sign_in(worker, attempt, ending)
                return
            if attempt.is_lookup:
                self._end_lookup(attempt, ending)
                return
            entry = ended(self._begun.pop(worker), ending, self._policy.has_fresh_desktops)
            self._go_on(attempt.row, self._write(entry))
            self._count(attempt.row, entry)

    def lose(self, worker: int) -> None:
        """After the worker, or its desktop, has gone."""
        with self._lock:
            attempt, entry = self._taken.pop(worker, None), self._begun.pop(worker, None)
            if attempt and entry:
                self._go_on(attempt.row, self._write(_cut_off(entry)))
            elif attempt and not attempt.is_lookup:
                self._rows.appendleft(attempt)
            elif attempt and not attempt.is_retry:
                self._lookups.append(replace(attempt, is_retry=True))

    def _go_on(self, row: Row, entry: Entry) -> None:
        """A screen that cannot be renewed may be out of date, so there a look-up waits for the next start."""
        result = result_of(row.number, self._table.cells_of(row), entry)
        again = entry.outcome == "pending"
        self.say(in_a_line(result) + (" Nothing was saved, so it is tried again." if again else ""))
        if again:
            self._rows.appendleft(RowAttempt(row, is_retry=True))
        elif is_possibly_done(entry) and self._policy.has_lookup and self._policy.has_fresh_desktops:
            self._add_lookup(row)

    def _end_sign_in(self, worker: int, attempt: RowAttempt, ending: Ending) -> None:
        """That it failed says nothing about the row."""
        if attempt.is_lookup:
            self._lookups.appendleft(attempt)
        else:
            begun = self._begun.pop(worker)
            self._go_on(attempt.row, self._write(as_safe(replace(begun, tries_left=begun.tries_left + 1))))
        self._failed_sign_ins += 1
        if self._failed_sign_ins >= MAX_FAILED_SIGN_INS or not self._policy.has_fresh_desktops:
            raise UserError(
                "Signing in has failed, and more tries might lock the account.",
                f"Check the password, and run it again. `pcagent show {ending.episode}` has the pictures.",
            )

    def _add_lookup(self, row: Row) -> None:
        self._lookups.append(RowAttempt(row, is_lookup=True, not_before=time.monotonic() + LOOKUP_DELAY_SECONDS))

    def _end_lookup(self, attempt: RowAttempt, ending: Ending) -> None:
        row, entry = attempt.row, self._entries[attempt.row.key]
        answer = (ending.answer or "").strip().casefold() if ending.outcome == "answered" else None
        if answer is None and not attempt.is_retry and (self._policy.has_fresh_desktops or ending.stopped):
            self._lookups.append(replace(attempt, is_retry=True))
            return
        found = f"The look-up {ending.episode} found"
        if answer == NOT_DONE:
            self._has_failed.add(row.number)
            self._go_on(row, self._write(as_safe(replace(entry, reason=f"{found} it not done."))))
            return
        if answer == DONE and not self._table.stands_twice(row):
            entry = replace(entry, outcome="finished", reason=f"{found} it done.")
        elif answer == DONE:
            entry = replace(entry, reason=f"{found} it, or the other row with the same values, done.")
        else:
            entry = replace(entry, reason=f"{found} no answer.")
        self.say(in_a_line(result_of(row.number, self._table.cells_of(row), self._write(entry))))

    def _count(self, row: Row, entry: Entry) -> None:
        if entry.outcome == "pending" or row.number in self._has_failed:
            return
        if entry.outcome not in UNDONE:
            self._failures.clear()
            return
        self._failures.append(entry.cause)
        if not self._rows:
            return
        remedy = "Mend the cause, and run it again; add --retry-failed for the rows that failed."
        if self._failures[-MAX_EQUAL_FAILURES:] == [entry.cause] * MAX_EQUAL_FAILURES:
            raise UserError(
                f"{MAX_EQUAL_FAILURES} rows in a row have failed at the same step, for the same reason.", remedy
            )
        if len(self._failures) >= MAX_FAILURES:
            raise UserError(f"{MAX_FAILURES} rows in a row have failed.", remedy)

    def _write(self, entry: Entry) -> Entry:
        entry = self._entries[entry.key] = replace(entry, time=time.time())
        self._journal.add(entry)
        return entry


def _cut_off(begun: Entry) -> Entry:
    """An episode calls the loss of its desktop a stop, but that try counts, or a row could go round for ever."""
    entry = settled(begun)
    entry = replace(entry, tries_left=min(entry.tries_left, begun.tries_left))
    return as_safe(entry) if entry.safe else entry
