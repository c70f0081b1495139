"""Finds what is known of each row, also from when the table had another name or the task used other columns."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pcagent.batch.outcomes import is_possibly_done, may_be_saved, settled
from pcagent.batch.table import Row, Table, short_key
from pcagent.core.errors import StoreError
from pcagent.core.home import home
from pcagent.core.words import words
from pcagent.store.journal import FORMAT, Entry, Heading, Journal

_TWINS = "The journal cannot tell it from another row with the same values in the task."
_EDITED = "It looks like an edited copy of a row that was run."
_REWORDED = "It was run for a task with other words, or with another --set."


@dataclass(frozen=True)
class _Source:
    journal: Journal
    heading: Heading | None

    @property
    def short_keys(self) -> set[str]:
        return set(self.heading.short_keys or self.heading.rows) if self.heading else set()


class History:
    """Reads, until `save` is called."""

    def __init__(self, table: Table) -> None:
        self._table, self._path = table, table.path.resolve()
        self.journal = Journal.of(home(), table.task, table.path, table.sheet)
        alike = (each for each in _sources() if each.heading and words(each.heading.task) == words(table.task))
        others = {source.journal.name: source for source in alike}
        self._own = others.pop(self.journal.name, _Source(self.journal, None))
        sheets = (each.heading for each in others.values() if each.heading and each.heading.path == str(self._path))
        # What was run under an earlier name, and has been taken for another sheet of this file.
        self._taken = {name for each in sheets if each.sheet in table.other_sheets for name in each.sources}
        self._related = [source for source in others.values() if self._is_the_same_table(source)]
        self._unsaved: list[Entry] = []
        self.notes: list[str] = []

    @contextmanager
    def held(self) -> Iterator[None]:
        with ExitStack() as stack:
            for source in self._own, *self._related:
                stack.enter_context(source.journal.held())
            yield

    def entries(self) -> dict[str, Entry]:
        """The latest for each row's key, settled."""
        columns, sources = self._table.columns_key, [self._own, *self._related]
        logs = [source.journal.lines() for source in sources]
        own = {entry.key: entry for entry in logs[0] if entry.columns == columns}
        # An entry that has been given to a row by its short key must not go to another when rows are inserted.
        placed = {entry.episode for log in logs for entry in log if entry.columns == columns and entry.episode}
        latest, self.notes = dict(own), []
        for source, log in zip(sources, logs, strict=True):
            last = {(entry.columns, entry.key): entry for entry in log}.values()
            loose = [entry for entry in last if entry.columns != columns and entry.episode not in placed]
            alike = [entry for entry in last if entry.columns == columns and source is not self._own]
            found, count = [*self._by_key(alike), *self._by_short_key(loose, source)], 0
            for entry in found:
                if entry.key not in latest or entry.time > latest[entry.key].time:
                    latest[entry.key], count = entry, count + 1
            if count and source.heading and not self._has_its_name(source):
                self.notes.append(
                    f"This is taken for the table that was run as {_name(source.heading)}, and goes on from there. "
                    "If it is a new job, add --redo all."
                )
        entries = {key: settled(entry) for key, entry in latest.items()}
        self._unsaved = [entry for key, entry in entries.items() if entry is not own.get(key)]
        return entries

    def doubts(self, entries: Mapping[str, Entry]) -> dict[Row, Entry]:
        """Rows that `entries` would have run, and that may have been saved with other cells or for another wording.

        They are possibly done, with no episode.
        """
        reasons = dict.fromkeys(self._edited(entries), _EDITED) | dict.fromkeys(self._reworded(entries), _REWORDED)
        return {
            row: replace(
                self._table.entry(row), outcome="interrupted", safe=False, reason=why, likenesses=row.likenesses
            )
            for row, why in reasons.items()
        }

    def _edited(self, entries: Mapping[str, Entry]) -> Iterator[Row]:
        """A new row counts if a saved one has gone from its place, or has its name, or differs in one cell only."""
        table = self._table
        keys = {row.key for row in (*table.rows, *table.hidden)}
        new = [row for row in table.rows if row.key not in entries]
        for source in (self._own, *self._related) if new else ():
            before = source.heading.rows if source.heading else {}
            if keys.isdisjoint(before) or before.keys() <= keys:  # With no row in common, it is another list.
                continue
            left = (
                settled(entry) for key, entry in source.journal.entries().items() if key in before and key not in keys
            )
            gone = list(filter(may_be_saved, left))
            places = {before[entry.key] for entry in gone}
            likenesses = {each for entry in gone for each in (entry.short_key, *entry.likenesses)}
            for row in (row for row in new if gone and row.key not in before):
                if row.number in places or not likenesses.isdisjoint((row.short_key, *row.likenesses)):
                    yield row

    def _reworded(self, entries: Mapping[str, Entry]) -> Iterator[Row]:
        """Another task on this table is taken for the same job, until a person has had its rows done again."""
        others = [source for source in _sources() if self._is_another_task_here(source)]
        if not others:
            return
        has_begun = any(entry.episode for entry in (*entries.values(), *self.journal.lines()))
        is_unsettled = not has_begun or _doubts_wording(self._own)
        for source in (source for source in others if is_unsettled or _doubts_wording(source)):
            for row, theirs in self._rows_in(source):
                mine = entries.get(row.key)
                is_open = mine is None or (not may_be_saved(mine) and mine.time < theirs.time)
                if is_open and theirs.episode and may_be_saved(settled(theirs)):
                    yield row

    def _is_another_task_here(self, source: _Source) -> bool:
        heading = source.heading
        if (
            heading is None
            or words(heading.task) == words(self._table.task)
            or heading.sheet in self._table.other_sheets
        ):
            return False
        return source.journal.name == Journal.of(home(), heading.task, self._path, heading.sheet).name

    def _rows_in(self, source: _Source) -> Iterator[tuple[Row, Entry]]:
        """By their cells, or by their places if that task used other columns and named others."""
        assert source.heading
        table, entries = self._table, source.journal.entries()
        if any(entry.columns == table.columns_key for entry in entries.values()):
            found = (entries.get(row.key) for row in table.rows)
        elif not source.short_keys.isdisjoint(table.short_keys):
            by_short_key = {entry.short_key or entry.key: entry for entry in entries.values()}
            found = (by_short_key.get(row.short_key) for row in table.rows)
        else:
            by_place = {number: entries.get(key) for key, number in source.heading.rows.items()}
            found = (by_place.get(row.number) for row in table.rows)
        return ((row, entry) for row, entry in zip(table.rows, found, strict=True) if entry)

    def save(self, *doubts: Entry) -> None:
        """Makes this table's own journal hold all that `entries` found, and those."""
        table, sources = self._table, tuple(source.journal.name for source in self._related)
        self.journal.add(*self._unsaved, *doubts)
        rows, place = {row.key: row.number for row in table.rows}, (str(self._path), table.sheet)
        self.journal.head(Heading(FORMAT, table.task, table.path.name, rows, *place, table.short_keys, sources))

    def _is_the_same_table(self, source: _Source) -> bool:
        """With most rows in common, it is next month's list only if the other is still there and was run to its end."""
        heading, own = source.heading, self._own.heading
        assert heading
        if self.journal.name in heading.sources or (own and source.journal.name in own.sources):
            return True
        if source.journal.name in self._taken:
            return False
        if self._is_here(source):
            return True
        theirs, ours = source.short_keys, self._table.short_keys
        if 2 * len(theirs.intersection(ours)) <= min(len(theirs), len(ours)):
            return False
        # Format 1 has the path only in the journal's name.
        path = Path(heading.path) if heading.path else self._path.with_name(heading.table)
        if not path.exists() or Journal.of(home(), heading.task, path, heading.sheet).name != source.journal.name:
            return True
        entries = source.journal.entries().values()
        return not theirs <= {
            entry.short_key or entry.key for entry in entries if entry.outcome not in (None, "pending")
        }

    def _is_here(self, source: _Source) -> bool:
        """Whether it is of this file, and of no other sheet that is still in it."""
        heading = source.heading
        if heading is None or heading.path is None:
            return source.journal.name == Journal.of(home(), self._table.task, self._path).name
        return heading.path == str(self._path) and heading.sheet not in self._table.other_sheets

    def _has_its_name(self, source: _Source) -> bool:
        return self._is_here(source) and (source.heading is None or source.heading.sheet in (None, self._table.sheet))

    def _by_key(self, entries: Sequence[Entry]) -> list[Entry]:
        keys = {row.key for row in self._table.rows} if entries else set()
        return [entry for entry in entries if entry.key in keys]

    def _by_short_key(self, entries: Sequence[Entry], source: _Source) -> Iterator[Entry]:
        if not entries:
            return
        latest = {entry.short_key or entry.key: entry for entry in sorted(entries, key=lambda entry: entry.time)}
        groups, before = defaultdict[tuple[str, ...], list[Row]](list), source.short_keys
        for row in sorted([*self._table.rows, *self._table.hidden], key=lambda row: row.number):
            groups[row.named].append(row)
        for rows in groups.values():
            for row, entry in self._among_twins(rows, latest, before):
                yield replace(
                    entry, format=FORMAT, key=row.key, short_key=row.short_key, columns=self._table.columns_key
                )

    def _among_twins(
        self, rows: Sequence[Row], entries: Mapping[str, Entry], before: set[str]
    ) -> list[tuple[Row, Entry]]:
        """Short keys tell such rows apart only by their order, which is no guide once one has come or gone."""
        found = [(row, entries[row.short_key]) for row in rows if row.short_key in entries]
        begun = [entry for _, entry in found if entry.episode]
        if not (begun and before and len(rows[0].cells) > len(rows[0].named)):
            return found
        if rows[-1].short_key in before and short_key(rows[0].named, len(rows) + 1) not in before:
            return found
        doubt = replace(begun[-1], outcome="interrupted", safe=False, reason=_TWINS, files=())
        episodes = {row.number: entry.episode for row, entry in found}
        return [(row, replace(doubt, episode=episodes.get(row.number) or doubt.episode)) for row in rows]


def _sources() -> Iterator[_Source]:
    for journal in Journal.all(home()):
        with suppress(StoreError):  # Another table's damage is no reason to stop this one.
            yield _Source(journal, journal.heading())


def _doubts_wording(source: _Source) -> bool:
    rows = source.heading.rows if source.heading else {}
    entries = (entry for key, entry in source.journal.entries().items() if key in rows)
    return any(entry.reason == _REWORDED and is_possibly_done(entry) for entry in entries)


def _name(heading: Heading) -> str:
    return heading.table + (f", sheet {heading.sheet!r}" if heading.sheet else "")
