"""The folder of episodes: makes, lists and finds them."""

import glob
import secrets
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pcagent.core.errors import StoreError
from pcagent.core.steps import End, Origin, Step
from pcagent.store import schema
from pcagent.store.episode import Episode
from pcagent.store.files import cannot_write, encode, encode_rows, write_whole
from pcagent.store.locking import locked, recover, replacement

if TYPE_CHECKING:
    from pcagent.store.writer import EpisodeWriter


def new_id(now: datetime, suffix: str) -> str:
    """With milliseconds, ids sort in the order in which the episodes began."""
    return f"{now:%Y%m%d-%H%M%S}{now.microsecond // 1000:03}-{suffix}"


class Library:
    def __init__(self, home: Path) -> None:
        self.folder = home / "episodes"

    def create(self, origin: Origin, task: str | None, **details: Any) -> "EpisodeWriter":
        """`details` are the header's optional fields."""
        from pcagent.store.writer import EpisodeWriter  # Listing episodes need not wait for Pillow and NumPy to load.

        now = datetime.now(UTC)
        id = new_id(now, secrets.token_hex(3))
        header = schema.Header(schema.FORMAT, id, now, origin, task, sys.platform, **details)
        self.prepare()
        return EpisodeWriter(self.folder / id, header)

    def add(self, header: schema.Header, fill: Callable[[Path], list[Step | End]]) -> Episode:
        """An episode that appears whole or not at all. `fill` writes frames to the given folder, and gives the rows."""
        self.prepare()
        folder = self.folder / header.id
        with locked(folder), replacement(folder) as new:
            write_whole(new / schema.STEPS_FILE, encode_rows(schema.STEP_OR_END, fill(new / schema.FRAMES_FOLDER)))
            write_whole(new / schema.HEADER_FILE, encode(schema.HEADER, header, indent=2))
        return Episode(folder)

    def prepare(self) -> None:
        try:
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise cannot_write(self.folder, error) from error

    def folders(self) -> list[Path]:
        """Oldest first."""
        recover(self.folder)
        return sorted(path.parent for path in self.folder.glob(f"[!.]*/{schema.HEADER_FILE}"))

    def stretches_of(self, id: str) -> list[Path]:
        """The episodes that were cut from that one."""
        return sorted(self.folder.glob(f"{glob.escape(id)}-{'[0-9]' * 5}"))

    def headers(self) -> dict[Path, schema.Header]:
        """Of those that can be opened."""
        found = {}
        for folder in self.folders():
            with suppress(StoreError):
                found[folder] = Episode(folder).header
        return found

    def copies_of(self, id: str) -> list[Path]:
        """The episodes that hold steps of that one: its stretches, the run that resumed it, and so on."""
        ids, found = {id}, set(self.stretches_of(id))
        for folder, header in self.headers().items():  # A copy is never older than its original.
            if ids & {header.parent, header.resumes}:
                ids.add(header.id)
                found.add(folder)
        return sorted(found)

    def originals_of(self, header: schema.Header) -> list[Path]:
        """The recording that it was cut from or the runs that it resumes, as far as they remain. The oldest is last."""
        found: list[Path] = []
        headers = {each.id: (folder, each) for folder, each in self.headers().items()}
        while original := headers.pop(header.parent or header.resumes or "", None):
            found.append(original[0])
            header = original[1]
        return found

    def with_stretches(self, references: Sequence[str]) -> list[Path]:
        """Like `choose`, and each is followed by the episodes that were cut from it."""
        chosen = self.choose(references)
        families = ((folder, *self.stretches_of(folder.name)) for folder in chosen)
        return list(dict.fromkeys(member for family in families for member in family)) if references else chosen

    def choose(self, references: Sequence[str]) -> list[Path]:
        """Each of those once or, with none, all. The folder of a practice or an evaluation stands for its episodes."""
        folders, chosen = self.folders(), list[Path]()
        for reference in references:
            other = Library(Path(reference).resolve())
            chosen += other.folders() if reference and other.folder.is_dir() else [self._locate(reference, folders)]
        return list(dict.fromkeys(chosen)) if references else folders

    def find(self, reference: str) -> Episode:
        return Episode(self.locate(reference))

    def locate(self, reference: str) -> Path:
        """By id, unique prefix of an id, folder, or `latest`."""
        return self._locate(reference, self.folders())

    def _locate(self, reference: str, folders: list[Path]) -> Path:
        if reference == "latest":
            if not folders:
                raise StoreError(f"There are no episodes in {self.folder}.", "Make one with `pcagent record`.")
            return folders[-1]
        matches = [folder for folder in folders if reference and folder.name.startswith(reference)]
        if len(matches) > 1 and matches[0].name != reference:  # A recording's id begins those of its stretches.
            raise StoreError(f"{len(matches)} episodes start with {reference!r}.", "Give more of the id.")
        if matches:
            return matches[0]
        path = Path(reference).absolute()
        if (path.parent / f".{path.name}.old" / schema.HEADER_FILE).exists():  # A redaction was killed at its swap.
            recover(path.parent, path.name)
        if reference and (Path(reference) / schema.HEADER_FILE).exists():
            return Path(reference).resolve()
        raise StoreError(f"There is no episode {reference!r}.", "`pcagent ls` lists them.")
