"""Adds what was found to the library: side by side, in order, and each recording only once."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pcagent.core.actions import Fail, Finish
from pcagent.core.errors import UserError
from pcagent.core.geometry import Box, Size
from pcagent.core.screen import Element
from pcagent.core.steps import End, Step, View
from pcagent.datasets.importing.finding import Found
from pcagent.datasets.importing.folder import load
from pcagent.datasets.importing.recording import Draft, Recording, sizes_of
from pcagent.store import packing, schema
from pcagent.store.frames import FrameWriter
from pcagent.store.library import Library, new_id
from pcagent.store.schema import MARKS_LAYER, Annotation, Header, Maker

# Each holds a few decoded frames, of up to 33 MB at 4K.
MAX_WORKERS = 8


@dataclass(frozen=True)
class Imported:
    """What came of one recording. With no `id` it was skipped."""

    id: str | None = None
    source: str = ""
    new: bool = False
    problems: Sequence[UserError] = ()


class Importer:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._ids = {folder.name.rpartition("-")[2]: folder.name for folder in library.folders()}
        self._last_moment = datetime.min.replace(tzinfo=UTC)

    def add_all(self, found: Iterable[Found]) -> Iterator[Imported]:
        workers = min(os.cpu_count() or 1, MAX_WORKERS)
        pool = ThreadPoolExecutor(workers, "importer")
        pending: deque[Future[Imported] | Imported] = deque()
        try:
            for item in found:
                pending.append(self._start(item, pool))
                if len(pending) > 2 * workers:
                    yield self._finish(pending.popleft())
            yield from map(self._finish, pending)
        finally:
            pool.shutdown(cancel_futures=True)

    def _start(self, item: Found, pool: ThreadPoolExecutor) -> Future[Imported] | Imported:
        if isinstance(item, UserError):
            return Imported(problems=[item])
        self._library.prepare()  # A library that cannot be written ends the import, with one message.
        if isinstance(item, Path):
            return self._unpack(item)
        digest = item.digest()
        if digest in self._ids:
            return Imported(self._ids[digest], item.source, problems=item.problems)
        header = self._header(item, digest)
        self._ids[digest] = header.id
        return pool.submit(self._store, item, header)

    def _finish(self, job: Future[Imported] | Imported) -> Imported:
        result = job.result() if isinstance(job, Future) else job
        # A second copy was promised the id of the first, which may since have failed.
        return result if result.id and (self._library.folder / result.id).exists() else replace(result, id=None)

    def _header(self, recording: Recording, digest: str) -> Header:
        # No two ids share a millisecond, so that they sort in the order of the source.
        now = self._last_moment = max(datetime.now(UTC), self._last_moment + timedelta(milliseconds=1))
        return Header(
            schema.FORMAT,
            new_id(now, digest),
            now,
            "imported",
            recording.task,
            recording.platform,
            task_id=recording.task_id,
            difficulty=recording.difficulty,
            source=recording.source,
        )

    def _store(self, recording: Recording, header: Header) -> Imported:
        try:
            problems = _write(recording, header, self._library)
        except UserError as error:
            return Imported(problems=[UserError(f"{recording.source}: {error.problem}", error.remedy)])
        return Imported(header.id, recording.source, True, [*recording.problems, *problems])

    def _unpack(self, path: Path) -> Imported:
        try:
            episode, new = packing.unpack(path, self._library)
        except UserError as error:
            return Imported(problems=[error])
        return Imported(episode.id, path.name, new)


def _write(recording: Recording, header: Header, library: Library) -> list[UserError]:
    """Gives the problems that showed only when the pictures were decoded."""
    problems: list[UserError] = []

    def fill(folder: Path) -> list[Step | End]:
        views = _views(recording.drafts, _write_frames(recording.drafts, FrameWriter(folder), problems))
        steps = [_step(id, *pair) for id, pair in enumerate(zip(recording.drafts, views, strict=True), 1)]
        if recording.outcome == "interrupted":
            return [*steps]
        last_screen = views[-1] if isinstance(steps[-1].action, Finish | Fail) else None
        return [*steps, End(recording.outcome, last_screen, recording.reason)]

    episode = library.add(header, fill)
    for id, draft in enumerate(recording.drafts, 1):
        if draft.mark:
            episode.annotate(MARKS_LAYER, Annotation(id, Maker("source"), mark=draft.mark))
    return problems


def _write_frames(drafts: list[Draft], writer: FrameWriter, problems: list[UserError]) -> list[int | None]:
    """Each draft's frame number, which is its step's id."""
    frames: list[int | None] = [None] * len(drafts)
    for index, draft in enumerate(drafts):
        if draft.picture is None:
            continue
        try:
            image = load(draft.picture)
        except UserError as error:
            problems.append(UserError(f"{error.problem} The step is kept without it.", error.remedy))
            continue
        frames[index] = index + 1
        writer.write(index + 1, image, hurry=True)
    return frames


def _views(drafts: list[Draft], frames: list[int | None]) -> list[View | None]:
    sizes = sizes_of([draft.picture for draft in drafts])
    if not sizes:
        return [None] * len(drafts)
    start = next((draft.time for draft in drafts if draft.time is not None), 0.0)
    views: list[View | None] = []
    elapsed = 0.0
    for draft, frame, size in zip(drafts, frames, sizes, strict=True):
        if draft.time is not None:
            elapsed = max(elapsed, round(draft.time - start, 3))  # A wall clock can be set back.
        views.append(View(frame, elapsed, size))
    return views


def _step(id: int, draft: Draft, view: View | None) -> Step:
    elements = tuple(_clipped(element, view.size) if element and view else element for element in draft.elements)
    return Step(id, view, draft.action, elements, draft.targets, draft.thought)


def _clipped(element: Element, size: Size) -> Element | None:
    box = element.box.intersection(Box(0, 0, *size))
    return replace(element, box=box) if box.area else None
