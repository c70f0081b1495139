"""Finds the values in a task, given the wording that stands between them."""

import itertools
import re
from collections.abc import Iterator, Sequence

from pcagent.core.errors import UserError
from pcagent.workflow.templates import pieces_of

MAX_TASK_LENGTH, MAX_VALUES, MAX_SEARCH = 20_000, 200, 20_000

_QUOTES = ('""', "“”", "''", "「」")
_FULL_STOP = re.compile(r"(?<!\.\.)[.。]\Z")

Span = tuple[int, int]
TaskValues = dict[str, str]


class Misfit(UserError):
    """The task is not the workflow's or the demonstration's task with other values."""


def values_in(task: str, template: str, examples: dict[str, str]) -> TaskValues | None:
    """None if the wording differs by more than case, spacing and a closing full stop."""
    if max(len(task), len(template)) > MAX_TASK_LENGTH:
        raise Misfit(f"The task is over {MAX_TASK_LENGTH:,} characters long.", "Shorten it.")
    task, (wording, names) = task.strip(), pieces_of(template.strip())
    if len(names) > MAX_VALUES:
        raise Misfit(f"The task has over {MAX_VALUES} values.", "Give them to a workflow with --set or --rows.")
    ending = wording[-1]
    if ending.strip(".。") or not names:
        task, wording[-1] = task.rstrip(".。! "), ending.rstrip(".。! ")
    elif ending or not _FULL_STOP.search(examples.get(names[-1], "")):
        task, wording[-1] = _FULL_STOP.sub("", task), ""  # Any other mark is part of the last value.
    readings = _readings(_places(wording, task), names, task)
    return _the_one(readings, examples) if readings else None


def is_quoted(value: str, task: str) -> bool:
    return any(pair[0] + value + pair[1] in task for pair in _QUOTES)


def _places(wording: Sequence[str], task: str) -> list[list[Span]]:
    """Where each piece of wording may stand, leaving room for those after it."""
    patterns = [_pattern(piece) for piece in wording]
    patterns[0] = rf"\A{patterns[0]}"
    patterns[-1] += r"\Z"
    places: list[list[Span]] = []
    room = len(task) + 1
    for pattern in reversed(patterns):
        everywhere = (found.span(1) for found in re.finditer(f"(?=({pattern}))", task, re.IGNORECASE))
        if not (spans := [span for span in everywhere if span[1] < room]):
            return []
        places.insert(0, spans)
        room = spans[-1][0]
    return places


def _pattern(wording: str) -> str:
    spaced = r"(?<!\s)\s++".join(map(re.escape, re.split(r"\s+", wording)))
    return re.sub('["“”]', '["“”]', spaced)


def _readings(places: list[list[Span]], names: Sequence[str], task: str) -> list[TaskValues]:
    if not places:
        return []
    effort = itertools.count()

    def read(index: int, position: int, values: TaskValues) -> Iterator[TaskValues]:
        if index == len(names):
            yield values
            return
        for start, end in places[index + 1]:
            if next(effort) > MAX_SEARCH:
                raise Misfit("The task can be read in too many ways.", "Record it with plainer wording between values.")
            value = task[position:start].strip()
            if value and values.get(names[index], value) == value:
                yield from read(index + 1, end, values | {names[index]: value})

    readings = {tuple(values.items()) for values in read(0, places[0][0][1], {})}
    return [dict(reading) for reading in sorted(readings)]


def _the_one(readings: list[TaskValues], examples: dict[str, str]) -> TaskValues:
    """Of several readings, the one that respects quotes and keeps numbers numbers."""

    def merit(reading: TaskValues) -> tuple[bool, int, int]:
        quoted = sum(map(_has_quotes, reading.values()))
        numbers = sum(examples.get(name, "").isdigit() and value.isdigit() for name, value in reading.items())
        return reading.items() <= examples.items(), quoted, numbers

    best, *others = sorted(readings, key=merit, reverse=True)
    if others and merit(best) == merit(second := others[0]):
        name = next(name for name in best if best[name] != second[name])
        raise Misfit(
            f'The task can be read in two ways: {name} may be "{best[name]}" or "{second[name]}".',
            "Put the value in double quotes.",
        )
    delimited = {name for name in best if _has_quotes(best[name]) and not _has_quotes(examples.get(name, ""))}
    return {name: value[1:-1] if name in delimited else value for name, value in best.items()}


def _has_quotes(value: str) -> bool:
    """Round all of it, which `"a" or "b"` has not."""
    return len(value) > 2 and value[0] + value[-1] in _QUOTES and f"{value[-1]} " not in value[1:-1]
