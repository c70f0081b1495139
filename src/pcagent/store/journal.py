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
from pcagent.store.files import append_rows, cannot_write, read_versioned_rows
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


_ENTRY = TypeAdapter(Entry)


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

    def __init__(self, home: Path, task: str, table: Path) -> None:
        self._path = home / "rows" / f"{digest(words(task), str(table.resolve()))}.jsonl"
        self._lock = threading.Lock()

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
