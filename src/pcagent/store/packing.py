"""An episode as one file, to be opened on another machine."""

import hashlib
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from pcagent.core.errors import StoreError
from pcagent.store import schema
from pcagent.store.episode import Episode
from pcagent.store.files import decode, write_whole, writing_whole
from pcagent.store.library import Library
from pcagent.store.locking import locked, replacement

FORMAT = 1
SUFFIX = ".pcagent.zip"
MAX_FILES = 200_000
MAX_FILE_BYTES = 512 << 20
MAX_TOTAL_BYTES = 32 << 30

_MANIFEST_FILE = "manifest.json"
# The page and its pictures are left out: `show` makes them again.
_MEMBER = re.compile(
    r"episode\.json|snapshots\.json\.gz|(events|steps|edits|layers/[a-z_]{1,40})\.jsonl|frames/\d+(\+\d+\+\d+)?\.webp",
    re.A,
)
_ID = re.compile(r"\d[\w-]{0,100}", re.A)


@dataclass(frozen=True)
class _Entry:
    size: int
    sha256: str

    @classmethod
    def of(cls, data: bytes) -> "_Entry":
        return cls(len(data), hashlib.sha256(data).hexdigest())


@dataclass(frozen=True)
class _Manifest(schema.Versioned):
    id: str
    files: dict[str, _Entry]


_MANIFEST = TypeAdapter(_Manifest)


def pack(episode: Episode, path: Path) -> None:
    names = sorted(member.relative_to(episode.folder).as_posix() for member in episode.folder.rglob("*"))
    with locked(episode.folder), writing_whole(path) as file, zipfile.ZipFile(file, "w") as archive:
        files = {}
        for name in filter(_MEMBER.fullmatch, names):
            data = (episode.folder / name).read_bytes()
            archive.writestr(name, data, zipfile.ZIP_STORED if name.endswith(".webp") else zipfile.ZIP_DEFLATED)
            files[name] = _Entry.of(data)
        archive.writestr(_MANIFEST_FILE, _MANIFEST.dump_json(_Manifest(FORMAT, episode.id, files)))


def unpack(path: Path, library: Library) -> tuple[Episode, bool]:
    """The episode, and whether it is new to the library. It appears there whole or not at all."""
    library.prepare()
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _manifest(archive, path)
            folder = library.folder / manifest.id
            with locked(folder):
                if folder.exists():
                    return Episode(folder), False
                with replacement(folder) as new:
                    for name, entry in manifest.files.items():
                        if _Entry.of(data := _read(archive, name, entry.size)) != entry:
                            raise _refused(path, f"{name} does not match its size and hash")
                        write_whole(new / name, data)
                    _check_opens(Episode(new), manifest, path)
    except (OSError, EOFError, KeyError, RuntimeError, NotImplementedError, zipfile.BadZipFile, zlib.error) as error:
        raise _refused(path, str(error).strip('"')) from error
    return Episode(folder), True


def _manifest(archive: zipfile.ZipFile, path: Path) -> _Manifest:
    data, where = _read(archive, _MANIFEST_FILE, MAX_FILES * 200), f"The manifest of {path}"
    if decode(data, schema.VERSIONED, where).format > FORMAT:
        raise StoreError(f"{path} was packed by a newer pcagent.", "Upgrade pcagent to open it.")
    manifest = decode(data, _MANIFEST, where)
    sizes = [entry.size for entry in manifest.files.values()]
    if not _ID.fullmatch(manifest.id):
        raise _refused(path, f"{manifest.id!r} is not an episode's id")
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_TOTAL_BYTES or not all(0 <= size <= MAX_FILE_BYTES for size in sizes):
        limits = f"{MAX_FILES:,} files, {MAX_FILE_BYTES >> 20} MB a file and {MAX_TOTAL_BYTES >> 30} GB in all"
        raise _refused(path, f"it is over the limits of {limits}")
    for name in {*manifest.files, *archive.namelist()} - {_MANIFEST_FILE}:
        if not _MEMBER.fullmatch(name) or name not in manifest.files:
            raise _refused(path, f"{name!r} is no part of an episode")
    return manifest


def _read(archive: zipfile.ZipFile, name: str, size: int) -> bytes:
    """One byte more than `size` at most, whatever the member claims."""
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(f"{name} is compressed in another way")  # zipfile bounds only these two.
    with archive.open(name) as member:
        return member.read(size + 1)


def _check_opens(episode: Episode, manifest: _Manifest, path: Path) -> None:
    if episode.id != manifest.id:
        raise _refused(path, "its episode has another id than its manifest")
    _ = episode.task, episode.steps, episode.events(), episode.snapshots()


def _refused(path: Path, why: str) -> StoreError:
    return StoreError(f"Cannot import {path}: {why}.", "It should be a file made by `pcagent pack`; ask for it again.")
