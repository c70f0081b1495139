"""The folder that an evaluation fills: a log of results, the episodes, and the files that each attempt left."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from pcagent.core.errors import UserError
from pcagent.evaluation.decks import Quality
from pcagent.evaluation.verdicts import Cause
from pcagent.store.custody import custody
from pcagent.store.files import append_rows, cannot_write, read_versioned_rows
from pcagent.store.library import Library
from pcagent.store.schema import Versioned

FORMAT = 1


@dataclass(frozen=True)
class Result(Versioned):
    instance: str
    template: str
    task: str
    planner: str  # With the conditions under which it worked.
    length: int  # The solution's steps, without its ending or the surprise.
    surprise: bool
    impossible: bool
    success: bool = False
    cause: Cause | None = None  # Why the agent failed.
    fault: bool = False  # The set-up failed, so the attempt says nothing about the agent.
    detail: str = ""
    episode: str | None = None
    steps: int = 0
    seconds: float = 0
    tokens: int = 0
    decks: tuple[Quality, ...] = ()


_RESULT = TypeAdapter(Result)


class Ledger:
    """Its episodes are in a library of their own, where no later run takes them for demonstrations."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.library = folder, Library(folder)
        self._log, self._lock = folder / "results.jsonl", threading.Lock()

    @contextmanager
    def held(self) -> Iterator[None]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if not self._log.exists() and any(self.folder.iterdir()):
                raise UserError(f"{self.folder} holds something other than an evaluation.", "Name a new folder.")
            self._log.touch(mode=0o600)
        except OSError as error:
            raise cannot_write(self.folder, error) from error
        with custody(self._log, str(self.folder)):
            yield

    def results(self) -> dict[str, Result]:
        """The latest for each instance."""
        return {result.instance: result for result in read_versioned_rows(self._log, _RESULT, FORMAT)}

    def add(self, result: Result) -> None:
        with self._lock:
            append_rows(self._log, _RESULT, [result])

    def keep(self, files: Path, episode: str) -> None:
        try:
            shutil.copytree(files, self.folder / "files" / episode, symlinks=True)
        except OSError as error:
            raise cannot_write(self.folder, error) from error
