"""The folder that an evaluation fills: a log of results, the episodes, and the files that each attempt left."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from pcagent.core.errors import UserError
from pcagent.evaluation.decks import Quality
from pcagent.evaluation.verdicts import Cause
from pcagent.store.files import append_rows, cannot_write, encode, read_versioned_rows, write_whole
from pcagent.store.journal import digest
from pcagent.store.library import Library
from pcagent.store.locking import locked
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


@dataclass(frozen=True)
class _Bookmark(Versioned):
    folder: Path


_RESULT, _BOOKMARK = TypeAdapter(Result), TypeAdapter(_Bookmark)
_BOOKMARKS = "evaluations"


class ResultLog:
    """Its episodes are in a library of their own, where no later run takes them for demonstrations."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.library = folder, Library(folder)
        self._log = folder / "results.jsonl"

    @classmethod
    def bookmarked(cls, home: Path) -> dict[str, "ResultLog"]:
        """Those that are still where they were made, by the bookmark's name."""
        marks = (
            (path.stem, read_versioned_rows(path, _BOOKMARK, FORMAT)) for path in home.glob(f"{_BOOKMARKS}/*.json")
        )
        logs = {name: cls(row.folder) for name, rows in marks for row in rows}
        return {name: log for name, log in logs.items() if log._log.exists()}

    def bookmark(self, home: Path) -> None:
        folder = self.folder.resolve()
        Library(home).prepare()
        write_whole(home / _BOOKMARKS / f"{digest(str(folder))}.json", encode(_BOOKMARK, _Bookmark(FORMAT, folder)))

    @property
    def changed(self) -> float:
        return self._log.stat().st_mtime

    @contextmanager
    def held(self) -> Iterator[None]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if not self._log.exists() and any(self.folder.iterdir()):
                raise UserError(f"{self.folder} holds something other than an evaluation.", "Name a new folder.")
            self._log.touch(mode=0o600)
        except OSError as error:
            raise cannot_write(self.folder, error) from error
        with locked(self._log, str(self.folder)):
            yield

    def results(self) -> dict[str, Result]:
        """The latest for each instance."""
        return {result.instance: result for result in read_versioned_rows(self._log, _RESULT, FORMAT)}

    def add(self, result: Result) -> None:
        append_rows(self._log, _RESULT, [result])

    def keep(self, files: Path, episode: str) -> None:
        try:
            shutil.copytree(files, self.folder / "files" / episode, symlinks=True)
        except OSError as error:
            raise cannot_write(self.folder, error) from error
