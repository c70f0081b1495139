"""The table that was given to a saved workflow in the page: its file, its columns, and what its journal knows.

A journal is found by the workflow's task and by the cells that are used, and the page makes it a matter of one click
to change either. So the way in which the table was last run is kept, and what was done that way stays done.
"""

import re
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from pcagent.app.workflows import SavedWorkflow, parsed
from pcagent.batch import headings
from pcagent.batch.history import History
from pcagent.batch.outcomes import DONE, is_possibly_done, may_be_saved
from pcagent.batch.results import Result, result_of
from pcagent.batch.table import Row, Table, read_as, workflow_table
from pcagent.core.errors import UserError
from pcagent.store.files import write_whole
from pcagent.store.journal import Entry
from pcagent.store.locking import journal_locked
from pcagent.store.tables import Source
from pcagent.store.tables.workbook import LAYOUTS
from pcagent.workflow.binding import Bound
from pcagent.workflow.screening import Screening

SUFFIXES = (*LAYOUTS, ".csv", ".tsv", ".txt")

_Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class TableOptions:
    """How a table is to be read. A parameter has a heading, a fixed value, or else its default."""

    sheet: str | None = None
    encoding: str | None = None
    headings: dict[str, str] = field(default_factory=dict)
    fixed: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Upload:
    name: str
    reading: TableOptions
    changed: tuple[int, ...] = ()  # The rows that look like corrections of rows that an earlier upload had saved.


@dataclass(frozen=True)
class _LastRun:
    """All that a row's key and its journal's name were made of."""

    file: str
    sheet: str | None
    task: str
    named: tuple[str, ...]
    headings: _Pairs


_UPLOAD, _LAST_RUN = TypeAdapter(Upload), TypeAdapter(_LastRun)


class WorkflowTable:
    """Each part is read on first use and then kept."""

    def __init__(self, saved: SavedWorkflow, upload: Upload) -> None:
        self._saved, self._upload, self.name = saved, upload, upload.name
        # One name for every upload, so that a corrected copy has the same journal whatever it is called.
        self.path = saved.folder / f"table{Path(upload.name).suffix.lower()}"
        self.files, self.is_text = saved.folder / "files", self.path.suffix not in LAYOUTS

    @classmethod
    def of(cls, saved: SavedWorkflow) -> "WorkflowTable | None":
        upload = saved.read("table.json", _UPLOAD)
        return cls(saved, upload) if upload and cls(saved, upload).path.exists() else None

    @classmethod
    def upload(cls, saved: SavedWorkflow, name: str, data: bytes) -> None:
        """One that is no table leaves the last in place."""
        name, last = re.sub(r"[^\w .()-]", "_", name)[-100:], cls.of(saved)
        if (suffix := Path(name).suffix.lower()) not in SUFFIXES:
            raise UserError(f"{name} is not a table that pcagent reads.", "Save it as .xlsx, .ods or .csv.")
        with tempfile.TemporaryDirectory() as scratch:
            write_whole(trial := Path(scratch, f"table{suffix}"), data)
            try:
                headings.preview(Source(trial, encoding=None if suffix in LAYOUTS else _any_encoding(data)), ())
            except UserError as error:
                raise UserError(error.problem.replace(str(trial), name), error.remedy) from error
        new = cls(
            saved, Upload(name, replace(last._upload.reading, sheet=None, encoding=None) if last else TableOptions())
        )
        with new.held():
            before = last._rows_and_the_saved() if last else None
            write_whole(new.path, data)
            saved.keep(
                "table.json", _UPLOAD, replace(new._upload, changed=new._changed_from(*before) if before else ())
            )
            if last and last.path != new.path:
                last.path.unlink()

    def held(self) -> AbstractContextManager[None]:
        """While it is run or changed."""
        self._saved.folder.parent.mkdir(mode=0o700, exist_ok=True)
        return journal_locked(self._saved.folder, "This table")

    def read_as(self, options: TableOptions) -> None:
        with self.held():
            self._saved.keep("table.json", _UPLOAD, replace(self._upload, reading=options))

    def follow_renaming(self, old: str, new: str) -> None:
        """The old name keeps its column too, for an undo."""
        was = self.options

        def also(entries: dict[str, str]) -> dict[str, str]:
            return entries | ({new: entries[old]} if old in entries else {})

        self.read_as(replace(was, headings=also(was.headings), fixed=also(was.fixed)))

    @cached_property
    def preview(self) -> headings.Preview:
        chosen, hoped = self._upload.reading, headings.names_for(self._saved.workflow())
        names = frozenset([*chosen.headings.values(), *(name for some in hoped.values() for name in some)])
        return _previewed(Source(self.path, chosen.sheet, chosen.encoding), self._stamp, names)

    @cached_property
    def options(self) -> TableOptions:
        """What was chosen, as far as it fits the workflow and the file as they are now, and a guess for the rest."""
        chosen, workflow, columns = self._upload.reading, self._saved.workflow(), self.preview.columns
        fixed = {name: value for name, value in chosen.fixed.items() if name in workflow.params}
        # An empty heading says that there is to be none.
        kept = {n: h for n, h in chosen.headings.items() if n in workflow.params and (h in columns or not h)}
        guessed = headings.matching(workflow, [heading for heading in columns if heading not in kept.values()])
        found = {name: heading for name, heading in (guessed | kept).items() if name not in fixed}
        return TableOptions(self.preview.sheet, chosen.encoding, found, fixed)

    @property
    def source(self) -> Source:
        return Source(self.path, self.options.sheet, self.options.encoding)

    @property
    def headings(self) -> dict[str, str]:
        return {name: heading for name, heading in self.options.headings.items() if heading}

    @property
    def unmatched(self) -> list[str]:
        params, given = self._saved.workflow().params, {*self.headings, *self.options.fixed}
        return [name for name, each in params.items() if each.default is None and name not in given]

    @property
    def table(self) -> Table:
        return self._read[0]

    @property
    def refusals(self) -> Mapping[int, str]:
        """Why each row cannot be run that cannot."""
        return self._read[1]

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return History(self.table).entries() | {entry.key: entry for entry in self._carried_over}

    @property
    def has_lost_track(self) -> bool:
        """Whether rows that were run before cannot be recognised, since a column that they were known by has gone."""
        return self._last_run is not None and self._earlier_table is None

    @property
    def demonstrated(self) -> int | None:
        """The row, if it is still to do, that the person did themselves to show the job."""
        table, examples = self.table, self._saved.workflow().examples
        shown = tuple(examples[column] for column in table.columns)
        return next((row.number for row in table.rows if row.cells == shown and row.key not in self.entries), None)

    @property
    def changed(self) -> list[int]:
        """The rows, still to do, that were saved under other values before the file was replaced."""
        numbers = set(self._upload.changed)
        return [row.number for row in self.table.rows if row.number in numbers and not self._may_be_saved(row)]

    def results(self) -> list[Result]:
        table = self.table
        return [result_of(row.number, table.cells_of(row), self.entries.get(row.key)) for row in table.rows]

    @contextmanager
    def running(self) -> Iterator[None]:
        """Within it, the journal that a run finds knows of every row that was done."""
        with self.held():
            with (history := History(self.table)).held():
                history.journal.add(*self._carried_over)
                history.entries()
                history.save()
            self._saved.keep("last-run.json", _LAST_RUN, self._as_run)
            yield

    def settle(self, numbers: Collection[int], done: bool) -> None:
        """With a person's word: on any row that it is done, and on one that was possibly done that it is not."""
        with self.running(), (history := History(self.table)).held():
            entries, found = history.entries(), []
            for row in (row for row in self.table.rows if row.number in numbers):
                entry = replace(entries.get(row.key) or self.table.entry(row), time=time.time())
                if done and entry.outcome not in DONE:
                    found.append(replace(entry, outcome="finished", safe=False, reason="A person found it done."))
                elif not done and is_possibly_done(entry):
                    found.append(replace(entry, outcome="failed", safe=True, reason="A person found it not done."))
            history.journal.add(*found)

    def _may_be_saved(self, row: Row) -> bool:
        entry = self.entries.get(row.key)
        return entry is not None and may_be_saved(entry)

    def _rows_and_the_saved(self) -> tuple[list[Row], list[Row]] | None:
        with suppress(UserError):
            rows, changed = self.table.rows, set(self.changed)
            return rows, [row for row in rows if row.number in changed or self._may_be_saved(row)]
        return None

    def _changed_from(self, earlier: list[Row], saved: list[Row]) -> tuple[int, ...]:
        """A new row counts if a saved one has gone from its place, or differs from it in one cell only."""
        try:
            rows = self.table.rows
        except UserError:
            return ()
        old_keys, new_keys = {row.key for row in earlier}, {row.key for row in (*rows, *self.table.hidden)}
        if old_keys.isdisjoint(new_keys):  # Another list, not a corrected copy.
            return ()
        gone, kept = [row for row in saved if row.key not in new_keys], {row.key for row in saved}
        places, likenesses = {row.number for row in gone}, {each for row in gone for each in row.likenesses}

        def is_changed(row: Row) -> bool:
            if row.key in old_keys:
                return row.key in kept and not self._may_be_saved(row)
            return row.number in places or not likenesses.isdisjoint(row.likenesses)

        return tuple(row.number for row in rows if is_changed(row))

    @property
    def _stamp(self) -> tuple[int, int]:
        return (status := self.path.stat()).st_mtime_ns, status.st_size

    @cached_property
    def _read(self) -> tuple[Table, Mapping[int, str]]:
        if unmatched := self.unmatched:
            raise UserError(f"`{unmatched[0]}` has no column.", "Choose one, or give it the same value in every row.")
        columns, fixed = tuple(self.headings.items()), tuple(self.options.fixed.items())
        return _table(self.source, self._stamp, self._saved.text(), columns, fixed)

    @cached_property
    def _last_run(self) -> _LastRun | None:
        return self._saved.read("last-run.json", _LAST_RUN)

    @property
    def _as_run(self) -> _LastRun:
        table = self.table
        return _LastRun(self.path.name, table.sheet, table.task, table.named, tuple(sorted(self.headings.items())))

    @cached_property
    def _earlier_table(self) -> Table | None:
        """This file's rows, with the keys that the last run would have given them."""
        if (last := self._last_run) is None or last == self._as_run:
            return self.table if last else None
        there = self.preview.columns
        columns = tuple((name, old if old in there else self.headings.get(name, "")) for name, old in last.headings)
        try:
            return _table_as_run(self.source, self._stamp, last, columns) if all(dict(columns).values()) else None
        except UserError:
            return None

    @cached_property
    def _carried_over(self) -> list[Entry]:
        table, earlier = self.table, self._earlier_table
        if earlier is None or earlier is table:
            return []
        old, own, written = History(earlier).entries(), History(table).entries(), History(table).journal.entries()
        by_number, carried = {row.number: row for row in earlier.rows if row.key in old}, []
        for row in (row for row in table.rows if row.number in by_number):
            entry = old[(was := by_number[row.number]).key]
            # One that the history has found by its short key is the same entry, without a word on its cells.
            if (known := own.get(row.key)) and (
                known.time > entry.time or (known.time == entry.time and row.key in written)
            ):
                continue
            entered = {name: cell for name, cell in earlier.cells_of(was).items() if name not in entry.unentered}
            others = (
                name for name, cell in table.cells_of(row).items() if entered.get(self._name_as_run(name), "") != cell
            )
            keyed = replace(entry, key=row.key, short_key=row.short_key, columns=table.columns_key)
            carried.append(replace(keyed, unentered=tuple(others)))
        return carried

    def _name_as_run(self, name: str) -> str:
        """A parameter that has been renamed since is known by its column."""
        then = dict(self._last_run.headings if self._last_run else ())
        gone = (old for old, heading in then.items() if heading == self.headings[name] and old not in self.headings)
        return name if name in then else next(gone, name)


def _any_encoding(data: bytes) -> str | None:
    """Which code page a text is in can be chosen afterwards."""
    return None if b"\0" in data else "latin-1"


@lru_cache(maxsize=8)
def _previewed(source: Source, _stamp: object, names: frozenset[str]) -> headings.Preview:
    return headings.preview(source, names)


@lru_cache(maxsize=2)
def _table(source: Source, _stamp: object, text: str, columns: _Pairs, fixed: _Pairs) -> tuple[Table, dict[int, str]]:
    workflow = parsed(text)
    table, screening = workflow_table(source, workflow, dict(fixed), (), dict(columns)), Screening(workflow)
    taken, refusals = set[object](), {}
    for row in table.rows:
        values = dict(fixed) | table.cells_of(row)
        try:
            if (kind := screening.kind(values)) not in taken:
                Bound(workflow, values, "The workflow")
                taken.add(kind)
        except UserError as error:
            refusals[row.number] = str(error)
    return table, refusals


@lru_cache(maxsize=1)
def _table_as_run(source: Source, _stamp: object, last: _LastRun, columns: _Pairs) -> Table:
    contents = replace(read_as(source, dict(columns)), sheet=last.sheet, other_sheets=[])
    return Table(source.path.with_name(last.file), contents, last.task, last.named, contents.columns)
