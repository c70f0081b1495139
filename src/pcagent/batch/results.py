"""What became of each row, and of a single run, as a table."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from pcagent.batch.outcomes import episode_of, is_possibly_done, may_be_saved, settled
from pcagent.core.errors import StoreError
from pcagent.store.episode import Episode
from pcagent.store.journal import Entry, Outcome

UNPROVED = "Nothing shows that it worked. --expect says what would."
_CUT_OFF, _POSSIBLY_DONE = "It was cut off.", "It may be partly or wholly done."
_POSSIBLY = "possibly done"
MAX_LISTED = 20


@dataclass(frozen=True)
class Result:
    row: int
    cells: dict[str, str]
    outcome: Outcome = "pending"
    answer: str | None = None
    values: dict[str, str] = field(default_factory=dict)
    files: Sequence[str] = ()
    episode: str | None = None
    reason: str | None = None  # The evidence, or what went wrong.
    possibly_done: bool = False  # It has failed or was interrupted, and may have changed something.
    records: Sequence[dict[str, str]] = ()


def result_of(number: int, cells: dict[str, str], entry: Entry | None) -> Result:
    if entry is None:
        return Result(number, cells)
    entry = settled(entry)
    unentered = [name for name in entry.unentered if name in cells] if may_be_saved(entry) else []
    cells = cells | dict.fromkeys(unentered, "")
    result = Result(number, cells, entry.outcome or "pending", files=entry.files, possibly_done=is_possibly_done(entry))
    told: list[str | None] = []
    try:
        if episode := episode_of(entry):
            told = [episode.end.evidence, _CUT_OFF if episode.end.outcome == "interrupted" else episode.end.reason]
            result = replace(result, episode=episode.id)
            if entry.outcome != "pending":
                result = replace(result, answer=episode.answer, values=episode.values, records=episode.records)
    except StoreError as error:
        told = [error.problem]
    told += [entry.reason, _POSSIBLY_DONE if result.possibly_done else None]
    told += [UNPROVED if entry.outcome == "unverified" else None]
    told += [f"Left blank, as it was run with other columns: {', '.join(unentered)}." if unentered else None]
    return replace(result, reason=" ".join(filter(None, told)) or None)


def with_file_names(results: Iterable[Result]) -> list[Result]:
    """In place of paths, for a reader who has no use for the folder."""
    return [replace(result, files=[Path(file).name for file in result.files]) for result in results]


def tabulate(results: Sequence[Result]) -> list[list[str]]:
    """With the header first, and the reason last. A row with records has a line for each."""
    names = _names(result.values for result in results)
    fields = _names(record for result in results for record in result.records)
    names = [name for name in names if name not in fields]  # Such a value is only the last record's.
    own, has_doubts = list(results[0].cells), any(result.possibly_done for result in results)
    fixed = ("row", "outcome", _POSSIBLY, "answer", "files", "episode", "reason")
    given = [f"{column} (given)" if column.casefold() in fixed else column for column in own]
    taken = {heading.casefold() for heading in (*own, *fixed)}
    read = [f"{name} (read)" if name.casefold() in taken else name for name in (*names, *fields)]
    lines = [
        ["row", *given, "outcome", *([_POSSIBLY] if has_doubts else []), "answer", *read, "files", "episode", "reason"]
    ]
    for result in results:
        doubt = ["yes" if result.possibly_done else ""] if has_doubts else []
        before = [str(result.row), *result.cells.values(), result.outcome, *doubt, result.answer or ""]
        before += [result.values.get(name, "") for name in names]
        after = ["; ".join(result.files), result.episode or "", result.reason or ""]
        lines += [[*before, *(record.get(name, "") for name in fields), *after] for record in result.records or [{}]]
    return lines


def tabulate_run(episode: Episode) -> list[list[str]]:
    """With the header first: its records, or else the values that it read, or else its answer."""
    records = episode.records or [episode.values or {"answer": episode.answer or ""}]
    names = _names(records)
    return [names, *([record.get(name, "") for name in names] for record in records)]


def summary(results: Sequence[Result]) -> Iterator[str]:
    """The counts, and what is left for the person to do."""
    yield ", ".join(f"{count} {outcome}" for outcome, count in Counter(r.outcome for r in results).items()) + "."
    if doubtful := [result.row for result in results if result.possibly_done]:
        rows = as_ranges(doubtful)
        yield f"Possibly done: row {rows}. Look, and name those to do again, as in --redo {rows}"
    if failed := [result for result in results if result.outcome == "failed" and not result.possibly_done]:
        why = f"`pcagent show {failed[0].episode}` has the steps of row {failed[0].row}. " * bool(failed[0].episode)
        rows = as_ranges(result.row for result in failed)
        yield f"Failed, with nothing saved: row {rows}. {why}Correct the cells and run again, or give --retry-failed."
    if unverified := next((result for result in results if result.outcome == "unverified"), None):
        yield f"Unverified: {unverified.reason}"


def troubles(results: Sequence[Result]) -> Iterator[str]:
    """The first rows that went wrong, each with its reason."""
    wrong = [result for result in results if result.outcome in ("failed", "interrupted")]
    yield from map(in_a_line, wrong[:MAX_LISTED])
    if len(wrong) > MAX_LISTED:
        yield f"And {len(wrong) - MAX_LISTED} more."


def in_a_line(result: Result) -> str:
    name = " ".join(next(iter(result.cells.values())).split())[:40]
    why = {"finished": None, "unverified": None, "answered": result.answer}.get(result.outcome, result.reason)
    return f"row {result.row}, {name}: {result.outcome}" + (f". {why}" if why else "")


def as_ranges(numbers: Iterable[int]) -> str:
    """As --redo takes them: 1,4-9."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _names(records: Iterable[Mapping[str, str]]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record))
