"""A table's rows as the page wants them: the counts, the time that is left, and one page of them in full."""

import itertools
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from pcagent.app.home import library
from pcagent.app.page import catalogue
from pcagent.app.page.lookup import Missing
from pcagent.app.page.trace import Json
from pcagent.batch.outcomes import DONE, is_possibly_done
from pcagent.batch.results import result_of
from pcagent.store.journal import Entry
from pcagent.store.locking import is_locked

PAGE = 50
# The pace is that of the latest rows. A gap that is far longer than the usual one was a stop.
_PACED_ROWS, _STOP_FACTOR, _STOP_SECONDS = 30, 5, 60


class Line(NamedTuple):
    number: int
    entry: Entry | None  # Settled.
    refusal: str | None = None


def listing(lines: Sequence[Line], cells_of: Callable[[int], Mapping[str, str]], only: str | None, page: int) -> Json:
    states = list(map(state_of, lines))
    chosen = [(line, state) for line, state in zip(lines, states, strict=True) if only in (None, state)]
    page, counts = min(page, max(0, len(chosen) - 1) // PAGE), Counter(states)
    pace = _pace(lines)
    return {
        "total": len(lines),
        "counts": counts,
        "secondsLeft": pace and pace * (counts["pending"] + counts["running"] / 2),
        "hasFiles": any(line.entry and line.entry.files for line in lines),
        "page": page,
        "pageSize": PAGE,
        "matching": len(chosen),
        "rows": [_row(line, state, cells_of(line.number)) for line, state in chosen[page * PAGE :][:PAGE]],
    }


def row(line: Line, cells: Mapping[str, str]) -> Json:
    return _row(line, state_of(line), cells)


def numbered(lines: Iterable[Line], number: int) -> Line:
    for line in lines:
        if line.number == number:
            return line
    raise Missing("row")


def file_of(entry: Entry | None, index: int) -> Path:
    """Only what the journal lists for that row, and never by way of a link that has taken its place."""
    if entry is None or not 0 <= index < len(entry.files):
        raise Missing("file")
    if (path := Path(entry.files[index])).is_symlink() or not path.is_file():
        raise Missing("file")
    return path


def state_of(line: Line) -> str:
    entry = line.entry
    if entry and entry.outcome in DONE:
        return str(entry.outcome)
    if entry and entry.episode and is_locked(library().folder / entry.episode):
        return "running"
    if entry and is_possibly_done(entry):
        return "possibly done"
    if line.refusal:
        return "cannot be run"
    return "failed" if entry and entry.outcome == "failed" else "pending"


def _row(line: Line, state: str, cells: Mapping[str, str]) -> Json:
    result = result_of(line.number, dict(cells), None if state == "running" else line.entry)
    episode = line.entry.episode if line.entry and state == "running" else result.episode
    summary = catalogue.summary(library().folder / episode) if episode else {}
    return asdict(result) | {
        "state": state,
        "episode": episode,
        "reason": line.refusal if state == "cannot be run" else None if state == "pending" else result.reason,
        "records": len(result.records),
        "files": [Path(file).name for file in result.files],
        "task": summary.get("task"),
        "seconds": summary.get("seconds"),
    }


def _pace(lines: Sequence[Line]) -> float | None:
    """Seconds for each row, with all jobs together."""
    ended = (line.entry for line in lines if line.entry and line.entry.episode and line.entry.outcome != "pending")
    times = sorted(entry.time for entry in ended)[-_PACED_ROWS:]
    if not (gaps := [later - earlier for earlier, later in itertools.pairwise(times)]):
        return None
    longest = max(_STOP_FACTOR * statistics.median_low(gaps), _STOP_SECONDS)
    return statistics.mean(gap for gap in gaps if gap <= longest)
