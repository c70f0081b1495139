"""The saved workflows, and what the page keeps beside each: where it is done, and where its steps can be seen."""

import itertools
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from pcagent.app.home import library
from pcagent.app.places import Place, workflows_folder
from pcagent.core.errors import StoreError, UserError
from pcagent.core.home import home
from pcagent.core.words import as_name
from pcagent.store.episode import Episode
from pcagent.store.files import decode, encode, write_whole
from pcagent.store.journal import digest
from pcagent.store.locking import locked
from pcagent.workflow import files, illustrations
from pcagent.workflow.editing import WorkflowFile
from pcagent.workflow.illustrations import Illustration
from pcagent.workflow.library import remember, saved
from pcagent.workflow.schema import Workflow
from pcagent.workflow.templates import pieces_of

T = TypeVar("T")

_PLACE, _ILLUSTRATIONS = TypeAdapter(Place), TypeAdapter(list[Illustration])
_WORDS_IN_A_NAME, _LONGEST_NAME = 8, 50

# The page asks about one file many times, and parsing 200 steps takes a tenth of a second.
parsed = lru_cache(maxsize=64)(files.loads)


class Outdated(UserError):
    """The file is no longer the one that an edit was made to."""

    def __init__(self) -> None:
        super().__init__("The file has been changed elsewhere.", "Look at it as it is now, and repeat your change.")


@dataclass(frozen=True)
class SavedWorkflow:
    path: Path

    @classmethod
    def all(cls) -> list["SavedWorkflow"]:
        """The newest first."""
        return list(map(cls, saved(home())))

    @classmethod
    def create(cls, text: str, place: Place | None = None) -> "SavedWorkflow":
        """In pcagent's own folder, named after its task."""
        wording = as_name(" ".join(pieces_of(parsed(text).task)[0])).split("_")
        stem = "-".join(wording[:_WORDS_IN_A_NAME])[:_LONGEST_NAME] or "workflow"
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        library().prepare()
        with locked(workflows_folder()):
            path = next(path for name in names if not (path := workflows_folder() / f"{name}.yaml").exists())
            write_whole(path, text.encode())
            remember(home(), path)
        new = cls(path.resolve())
        if place:
            new.set_place(place)
        return new

    @property
    def id(self) -> str:
        return digest(str(self.path))[:12]

    @property
    def folder(self) -> Path:
        return workflows_folder() / self.id

    @property
    def is_ours(self) -> bool:
        """Any other is a file that its owner keeps somewhere."""
        return self.path.parent == workflows_folder().resolve()

    def data(self) -> bytes:
        return files.bytes_of(self.path)

    def text(self) -> str:
        return WorkflowFile(self.path).text

    def workflow(self) -> Workflow:
        return parsed(self.text())

    def write(self, text: str, version: str) -> None:
        """`version` is that of the text which the new one was made from."""
        parsed(text)
        if version_of((file := WorkflowFile(self.path)).text) != version:
            raise Outdated
        file.write(text)

    def place(self) -> Place | None:
        return self.read("place.json", _PLACE)

    def set_place(self, place: Place) -> None:
        self.keep("place.json", _PLACE, place)

    def illustrations(self) -> list[Illustration]:
        """Those whose episodes are still there."""
        known = self.read("illustrations.json", _ILLUSTRATIONS) or []
        there = {id for id in {each.episode for each in known} if (library().folder / id).exists()}
        return [each for each in known if each.episode in there]

    def illustrate(self, more: Iterable[Illustration], afresh: bool = False) -> None:
        known: Sequence[Illustration] = () if afresh else self.illustrations()
        self.keep("illustrations.json", _ILLUSTRATIONS, list(dict.fromkeys([*known, *more])))

    def illustrate_by(self, run: Episode, workflow: Workflow) -> None:
        """A step that was taught or written by hand gets its picture from the first run that does it."""
        known = illustrations.matched(workflow, self.illustrations())
        lacking = [number for number, each in enumerate(known, 1) if each is None]
        if more := illustrations.of_run(workflow, run, lacking):
            self.illustrate(more)

    def delete(self) -> None:
        """With its table and the files that its rows saved. The journal and the episodes stay."""
        if not self.is_ours:
            raise UserError(f"{self.path} is a file of your own.", "Delete it where you keep it.")
        with locked(self.folder, "This workflow"):
            self.path.unlink()
            shutil.rmtree(self.folder, ignore_errors=True)

    def read(self, name: str, adapter: TypeAdapter[T]) -> T | None:
        """None of these is worth a refusal if it is damaged."""
        with suppress(OSError, StoreError):
            return decode((self.folder / name).read_bytes(), adapter, name)
        return None

    def keep(self, name: str, adapter: TypeAdapter[T], value: T) -> None:
        workflows_folder().mkdir(mode=0o700, exist_ok=True)
        write_whole(self.folder / name, encode(adapter, value))


def version_of(text: str) -> str:
    return digest(text)
