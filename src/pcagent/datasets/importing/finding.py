"""Searches a path for recordings, and tells their formats apart."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from pcagent.core.errors import UserError
from pcagent.datasets.importing import agentnet, pc_tracker
from pcagent.datasets.importing.folder import SourceFolder
from pcagent.datasets.importing.recording import Recording
from pcagent.datasets.importing.records import head
from pcagent.store import packing

# A path is a pack, which needs no reading here.
Found = Recording | Path | UserError
Reader = Callable[[Path, SourceFolder], Iterator[Found]]

# Keys are looked for in the text, so that a damaged file is still recognised, and its fault named.
_READERS: list[tuple[set[str], Reader]] = [
    ({"traj"}, partial(agentnet.read, "agentnet")),
    ({"steps", "user_task_description"}, partial(agentnet.read, "agentnetbench")),
    ({"steps", "step_num", "image"}, partial(agentnet.read, "agentnetbench")),
    ({"action", "screenshot"}, pc_tracker.read),
]
_TRACKER_NAME = re.compile(r"(task\d+|free_task|events)_\d{8}_\d{6}\.jsonl", re.IGNORECASE)


def find(path: Path) -> Iterator[Found]:
    """Reads each recording only when it is asked for."""
    if path.is_file():
        is_pack = path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)
        yield from [path] if is_pack else _read(path, SourceFolder(path.parent))
        return
    unreadable: list[OSError] = []
    for parent, folders, names in os.walk(path, onerror=unreadable.append):
        folders[:] = _visible(folders)
        folder = SourceFolder(Path(parent))
        for file in filter(Path.is_file, (Path(parent, name) for name in _visible(names))):
            if file.name.lower().endswith(packing.SUFFIX):
                yield file
            elif file.suffix.lower() in (".json", ".jsonl", ".ndjson"):
                yield from _read(file, folder)
    yield from (_cannot_read(path, error) for error in unreadable)


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith("."))


def _read(path: Path, folder: SourceFolder) -> Iterator[Found]:
    try:
        if reader := _reader(path):
            yield from reader(path, folder)
    except UserError as error:
        yield error
    except OSError as error:
        yield _cannot_read(path, error)


def _reader(path: Path) -> Reader | None:
    if _TRACKER_NAME.fullmatch(path.name):
        return pc_tracker.read
    keys = set(re.findall(r'"(\w+)"\s*:', head(path)))
    return next((reader for telling, reader in _READERS if telling <= keys), None)


def _cannot_read(path: Path, error: OSError) -> UserError:
    return UserError(f"Cannot read {error.filename or path}: {error.strerror}.", "Check its permissions.")
