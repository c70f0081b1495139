"""Finds the saved workflows and the demonstrations that are closest to a task."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rapidfuzz import fuzz

from pcagent.core.errors import UserError
from pcagent.core.words import words
from pcagent.store.episode import Episode
from pcagent.store.files import write_whole
from pcagent.store.layers import FOLLOWING
from pcagent.store.library import Library
from pcagent.workflow.demonstration import Demonstration

MAX_TRIED = 30
# Below this, two tasks share little but small words.
RELATED = 60

_LIST = "workflows.txt"


def remember(home: Path, path: Path) -> None:
    """The file stays where its owner keeps it, so a later edit counts."""
    newest = os.fsencode(path.resolve())
    others = [line for line in _listed(home) if line != newest]
    write_whole(home / _LIST, b"\n".join([*others, newest, b""]))


def saved(home: Path) -> list[Path]:
    """The newest first."""
    paths = map(os.fsdecode, reversed(_listed(home)))
    return [Path(path) for path in paths if os.path.isfile(path)]  # noqa: PTH113 (false for a forbidden folder too)


def is_related(task: str, other: str) -> bool:
    return _likeness(task, other) >= RELATED


def closest(library: Library, task: str) -> Iterator[Demonstration]:
    """The nearest first. A person's comes before a run."""
    ranked = {}
    for folder in library.folders():
        with suppress(UserError):
            episode = Episode(folder)
            if episode.task and _teaches(episode):
                by_person = episode.header.origin == "human"
                # Of several with one task, the latest stays.
                ranked[words(episode.task), by_person] = _likeness(task, episode.task) + 10 * by_person, folder
    for _, folder in sorted(ranked.values(), reverse=True)[:MAX_TRIED]:
        with suppress(UserError):
            demonstration = Demonstration(Episode(folder))
            yield demonstration


def _listed(home: Path) -> list[bytes]:
    """A file that is missing stays on the list, since its drive or its branch may come back."""
    try:
        return (home / _LIST).read_bytes().splitlines()
    except FileNotFoundError:
        return []


def _likeness(task: str, other: str) -> float:
    return fuzz.token_set_ratio(" ".join(words(task)), " ".join(words(other)))


def _teaches(episode: Episode) -> bool:
    """An import comes from another machine, and a run that had a workflow only repeats it. A correction is a piece."""
    header = episode.header
    repeats = header.origin == "agent" and (header.planner or "").startswith(FOLLOWING)
    succeeded = episode.end.outcome == "finished" and (header.origin == "human" or episode.end.evidence is not None)
    return header.origin != "imported" and not (repeats or header.corrects) and succeeded and not episode.gaps
