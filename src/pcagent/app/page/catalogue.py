"""The library at a glance: a summary and a thumbnail of each episode, kept until its files change."""

import functools
import io
import os
import threading
import zlib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic_core import from_json, to_json

from pcagent.app.home import library
from pcagent.app.page.lookup import Missing
from pcagent.app.page.trace import Json, heading
from pcagent.core.errors import StoreError
from pcagent.core.home import home
from pcagent.store.episode import Episode
from pcagent.store.files import write_whole
from pcagent.store.schema import EDITS_FILE, LAYERS_FOLDER, RULES

if TYPE_CHECKING:
    from PIL.Image import Image

THUMBNAIL = 480, 480
# To count steps is to read them all, so the counts outlast the server. No text does: it would outlive a redaction.
_COUNTS_FILE = "counts.json"
_COUNTED = "outcome", "seconds", "length", "actions", "annotation"

_known: dict[str, tuple[int, Json]] = {}
_one_reader = threading.RLock()  # The first request arrives while the server is still reading ahead.
_one_painter = threading.Lock()  # Thumbnails are asked for by the dozen, and must leave a core to the rest.


def summaries(limit: int | None = None) -> tuple[int, list[Json]]:
    """How many episodes there are, and the newest of them."""
    folders = [folder for folder in reversed(library().folders()) if not folder.is_symlink()]
    found = list(map(summary, folders[:limit]))
    if limit is None:
        _keep_counts({folder.name for folder in folders})
    return len(folders), found


def summary(folder: Path) -> Json:
    with _one_reader:
        stamp, known = _stamp(folder), _known.get(folder.name)
        if known is None or known[0] != stamp or known[1]["outcome"] == "running":
            _known[folder.name] = known = stamp, _summarise(folder, stamp)
    return known[1]


def thumbnail(folder: Path) -> bytes:
    with _one_painter:
        return _thumbnail(folder, _stamp(folder))


def jpeg(frame: "Image", largest: tuple[int, int]) -> bytes:
    """Shrinks `frame` in place."""
    from PIL.Image import Resampling

    frame.thumbnail(largest, Resampling.BILINEAR, reducing_gap=2)
    data = io.BytesIO()
    frame.save(data, "JPEG", quality=80)
    return data.getvalue()


@functools.lru_cache(maxsize=2000)
def _thumbnail(folder: Path, _stamp: int) -> bytes:
    """The last screen, since episodes of one task all begin alike."""
    frames = Episode(folder).frames
    if not frames.numbers:
        raise Missing("frame")
    return jpeg(frames[frames.numbers[-1]], THUMBNAIL)


def _stamp(folder: Path) -> int:
    found = []
    for parent in (str(folder), f"{folder}{os.sep}{LAYERS_FOLDER}"):
        with suppress(OSError), os.scandir(parent) as entries:
            found += [(entry.name, (status := entry.stat()).st_mtime_ns, status.st_size) for entry in entries]
    return zlib.crc32(repr(sorted(found)).encode())


def _summarise(folder: Path, stamp: int) -> Json:
    try:
        episode = Episode(folder)
        counted, counts = _kept_counts().get(folder.name, (None, None))
        if counted != stamp:
            steps = episode.recorded_steps
            actions = Counter(step.action.kind for step in steps)
            counts = heading(episode) | {"length": len(steps), "actions": actions, "annotation": _annotation(episode)}
        header = episode.header
        task = header.task if header.task and not (folder / EDITS_FILE).exists() else episode.task
        known = {"id": folder.name, "task": task, "origin": header.origin, "created": header.created}
        return known | {name: counts[name] for name in _COUNTED}
    except StoreError:
        return {"id": folder.name, "outcome": "damaged", "task": None}


def _annotation(episode: Episode) -> str:
    makers = [entry.thought_by for entry in episode.annotated if entry.thought_by or not entry.mark]
    if not any(makers):
        return "none"
    return "partial" if None in makers else "rules" if RULES in makers else "full"


@functools.cache
def _kept_counts() -> Json:
    with suppress(OSError, ValueError):
        if isinstance(kept := from_json((home() / _COUNTS_FILE).read_bytes()), dict):
            return kept
    return {}


def _keep_counts(ids: set[str]) -> None:
    with _one_reader:
        for gone in _known.keys() - ids:
            del _known[gone]
        whole = ((id, *known) for id, known in _known.items() if known[1]["outcome"] not in ("running", "damaged"))
        counts = {id: [stamp, {name: each[name] for name in _COUNTED}] for id, stamp, each in whole}
        if counts != _kept_counts() and home().exists():
            with suppress(StoreError):
                write_whole(home() / _COUNTS_FILE, to_json(counts))
            _kept_counts.cache_clear()
