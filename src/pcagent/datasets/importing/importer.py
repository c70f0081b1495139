"""Adds what was found to the library: side by side, in order, and each recording only once."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pcagent.core.errors import UserError
from pcagent.datasets.importing.finding import Found
from pcagent.datasets.importing.recording import Recording
from pcagent.datasets.importing.storing import store
from pcagent.store import packing, schema
from pcagent.store.library import Library, new_id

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

    def _header(self, recording: Recording, digest: str) -> schema.Header:
        # No two ids share a millisecond, so that they sort in the order of the source.
        now = self._last_moment = max(datetime.now(UTC), self._last_moment + timedelta(milliseconds=1))
        return schema.Header(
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

    def _store(self, recording: Recording, header: schema.Header) -> Imported:
        try:
            problems = store(recording, header, self._library)
        except UserError as error:
            return Imported(problems=[UserError(f"{recording.source}: {error.problem}", error.remedy)])
        return Imported(header.id, recording.source, True, [*recording.problems, *problems])

    def _unpack(self, path: Path) -> Imported:
        try:
            episode, new = packing.unpack(path, self._library)
        except UserError as error:
            return Imported(problems=[error])
        return Imported(episode.id, path.name, new)
