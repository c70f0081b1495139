"""Which given tasks have been dealt with. It holds no task's text, and outlives the episodes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import TypeAdapter

from pcagent.store.files import append_rows, read_versioned_rows
from pcagent.store.schema import Versioned

FORMAT = 1

State = Literal["finished", "failed", "bad"]


@dataclass(frozen=True)
class _Row(Versioned):
    task_id: str
    state: State


_ROW = TypeAdapter(_Row)


class Progress:
    def __init__(self, home: Path) -> None:
        self._path = home / "progress.jsonl"

    def states(self) -> dict[str, State]:
        return {row.task_id: row.state for row in read_versioned_rows(self._path, _ROW, FORMAT)}

    def mark(self, task_id: str, state: State) -> None:
        with FileLock(self._path.with_suffix(".lock"), mode=0o600):
            append_rows(self._path, _ROW, [_Row(FORMAT, task_id, state)])
