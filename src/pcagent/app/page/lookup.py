"""Finds what a request names. A request never carries a path."""

from pathlib import Path
from typing import TYPE_CHECKING

from pcagent.app.home import library
from pcagent.app.task_queue import kept_list
from pcagent.core.errors import StoreError
from pcagent.core.home import home
from pcagent.store.episode import Episode
from pcagent.store.schema import FRAMES_FOLDER, HEADER_FILE
from pcagent.tracker.task_list import Task

if TYPE_CHECKING:
    from pcagent.evaluation.results import ResultLog


class Missing(StoreError):
    def __init__(self, what: str) -> None:
        super().__init__(f"There is no such {what}.", "It may have been deleted or moved.")


def result_log_of(evaluation: str) -> "ResultLog":
    from pcagent.evaluation.results import ResultLog  # It brings the readers of office files with it.

    if result_log := ResultLog.bookmarked(home()).get(evaluation):
        return result_log
    raise Missing("evaluation")


def folder_of(id: str, evaluation: str | None = None) -> Path:
    """An episode of the library, or of one of its evaluations."""
    folder = within((result_log_of(evaluation).library if evaluation else library()).folder, id, "episode")
    if not (folder / HEADER_FILE).exists() or any(entry.is_symlink() for entry in folder.iterdir()):
        raise Missing("episode")
    return folder


def open_episode(id: str, evaluation: str | None = None) -> Episode:
    return Episode(folder_of(id, evaluation))


def listed_task(id: str) -> Task:
    if (queue := kept_list()) and (task := queue.go_to(id)):
        return task
    raise Missing("task")


def within(parent: Path, name: str, what: str) -> Path:
    """No link may lead out of `parent`."""
    path = parent / name
    plain = name.isprintable() and len(name.encode()) < 256 and path.name == name and not name.startswith(".")
    if not (plain and path.exists() and path.resolve().parent == parent.resolve()):
        raise Missing(what)
    return path


def frame_file(folder: Path, name: str) -> Path:
    return within(within(folder, FRAMES_FOLDER, "frame"), name, "frame")
