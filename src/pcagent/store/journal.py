"""Which rows of a table have been run. It holds no cell's text, and outlives the episodes."""

import hashlib
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from pcagent.core.steps import End
from pcagent.core.words import words
from pcagent.store.custody import custody
from pcagent.store.files import append_rows, cannot_write, encode, read_versioned_rows, write_whole
from pcagent.store.schema import Versioned

FORMAT = 1

Outcome = Literal["finished", "unverified", "failed", "interrupted", "pending"]


@dataclass(frozen=True)
class Entry(Versioned):
    """Written once before a row's first input, with no outcome, and once after its last."""

    key: str
    episode: str
    outcome: Outcome | None = None
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Heading(Versioned):
    """What a journal is about, as of its latest run."""

    task: str  # With its {columns}.
    table: str  # The file's name.
    rows: dict[str, int]  # Each key's row.


_ENTRY, _HEADING = TypeAdapter(Entry), TypeAdapter(Heading)
_FOLDER, _HEADING_SUFFIX = "rows", ".heading"


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def outcome_of(end: End, steps: int) -> Outcome:
    """A step is written before its input is sent, so a run that was cut off with none has done nothing."""
    if end.outcome == "finished":
        return "finished" if end.evidence else "unverified"
    if end.outcome in ("failed", "stuck"):
        return "failed"
    return "interrupted" if steps else "pending"


class Journal:
    """One for each task and table."""

    def __init__(self, home: Path, name: str) -> None:
        self.name, self._path = name, home / _FOLDER / f"{name}.jsonl"
        self._heading, self._lock = self._path.with_suffix(_HEADING_SUFFIX), threading.Lock()

    @classmethod
    def of(cls, home: Path, task: str, table: Path) -> "Journal":
        return cls(home, digest(words(task), str(table.resolve())))

    @classmethod
    def all(cls, home: Path) -> list["Journal"]:
        return [cls(home, path.stem) for path in (home / _FOLDER).glob(f"*{_HEADING_SUFFIX}")]

    @property
    def changed(self) -> float:
        return max(path.stat().st_mtime for path in (self._heading, self._path) if path.exists())

    def heading(self) -> Heading:
        return read_versioned_rows(self._heading, _HEADING, FORMAT)[0]

    def head(self, task: str, table: Path, rows: dict[str, int]) -> None:
        write_whole(self._heading, encode(_HEADING, Heading(FORMAT, task, table.name, rows)))

    @contextmanager
    def held(self) -> Iterator[None]:
        """Two commands at once would each do every row."""
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(self._path, error) from error
        with custody(self._path, "This table's journal"):
            yield

    def entries(self) -> dict[str, Entry]:
        return {entry.key: entry for entry in read_versioned_rows(self._path, _ENTRY, FORMAT)}

    def add(self, key: str, episode: str, outcome: Outcome | None = None, files: tuple[str, ...] = ()) -> Entry:
        entry = Entry(FORMAT, key, episode, outcome, files)
        with self._lock:
            append_rows(self._path, _ENTRY, [entry])
        return entry
