"""Which rows of a table have been run. It holds no cell's text, and outlives the episodes."""

import hashlib
import json
import threading
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from pcagent.core.words import words
from pcagent.store.files import append_rows, encode, read_versioned_rows, write_whole
from pcagent.store.locking import journal_locked
from pcagent.store.schema import Versioned

FORMAT = 2

Outcome = Literal["finished", "unverified", "answered", "failed", "interrupted", "pending"]


@dataclass(frozen=True)
class Entry(Versioned):
    """Written before a row's first input, with no outcome, and again whenever more is known of it.

    Format 1 has the first four fields, and its `key` is the short key.
    """

    key: str  # Of every cell that is used.
    episode: str  # Empty if the row has not begun.
    outcome: Outcome | None = None
    files: tuple[str, ...] = ()
    short_key: str | None = None  # Of the cells that the task names. It finds the row when other columns are used.
    columns: str | None = None  # Stands for the columns in `key`.
    time: float = 0
    marks_commits: bool = False  # Whether its workflow tells the inputs that change something from the rest.
    safe: bool | None = None  # Whether it is known to have changed nothing. None until its episode has been asked.
    tries_left: int = 1
    cause: str | None = None  # Stands for the way in which it last failed.
    reason: str | None = None  # What its episode does not tell.
    unentered: tuple[str, ...] = ()  # The columns that have been given other cells since it was run.
    likenesses: tuple[str, ...] = ()  # As in `Row`.


@dataclass(frozen=True)
class Heading(Versioned):
    """What a journal is about, as of its latest run. Format 1 has the first three fields."""

    task: str  # With its {columns}.
    table: str  # The file's name.
    rows: dict[str, int]  # Each key's row.
    path: str | None = None
    sheet: str | None = None
    short_keys: tuple[str, ...] = ()  # Of the hidden rows too.
    sources: tuple[str, ...] = ()  # The journals of the same table under other names.


_ENTRY, _HEADING = TypeAdapter(Entry), TypeAdapter(Heading)
_FOLDER, _HEADING_SUFFIX = "rows", ".heading"


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


class Journal:
    """One for each task and table."""

    def __init__(self, home: Path, name: str) -> None:
        self.name, self._path = name, home / _FOLDER / f"{name}.jsonl"
        self._heading, self._lock = self._path.with_suffix(_HEADING_SUFFIX), threading.Lock()

    @classmethod
    def of(cls, home: Path, task: str, table: Path, sheet: str | None = None) -> "Journal":
        return cls(home, digest(words(task), str(table.resolve()), *filter(None, [sheet])))

    @classmethod
    def all(cls, home: Path) -> list["Journal"]:
        return [cls(home, path.stem) for path in sorted((home / _FOLDER).glob(f"*{_HEADING_SUFFIX}"))]

    @property
    def changed(self) -> float:
        return max(path.stat().st_mtime for path in (self._heading, self._path) if path.exists())

    def heading(self) -> Heading:
        return read_versioned_rows(self._heading, _HEADING, FORMAT)[0]

    def head(self, heading: Heading) -> None:
        write_whole(self._heading, encode(_HEADING, heading))

    def held(self) -> AbstractContextManager[None]:
        """Two commands at once would each do every row."""
        return journal_locked(self._path, "This table's journal")

    def lines(self) -> list[Entry]:
        """Oldest first."""
        return read_versioned_rows(self._path, _ENTRY, FORMAT)

    def entries(self) -> dict[str, Entry]:
        """The latest for each key."""
        return {entry.key: entry for entry in self.lines()}

    def add(self, *entries: Entry) -> None:
        """They are on the disk when this returns, so that a power cut cannot hide that a row was begun."""
        if entries:
            with self._lock:
                append_rows(self._path, _ENTRY, entries, durable=True)
