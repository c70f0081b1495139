"""A person's place in a list of given tasks."""

import os
import re
from collections import Counter
from pathlib import Path

from pcagent.app.home import library
from pcagent.core.errors import UserError
from pcagent.core.home import home
from pcagent.store.files import write_whole
from pcagent.store.locking import locked, replacement
from pcagent.store.progress import Progress, State
from pcagent.tracker.task_list import Task, read_tasks

_KEPT = "task-list"
# The ids of tasks that are open again, whatever their last mark says.
_REOPENED = "reopened-tasks.txt"


class TaskQueue:
    def __init__(self, path: Path) -> None:
        self.name, self._tasks = path.name, read_tasks(path)
        library().prepare()
        self._states: dict[str, State] = {task.id: "finished" for task in self._tasks if task.finished}
        self._states |= Progress(home()).states()
        for id in _reopened():
            self._states.pop(id, None)
        self._index: int | None = -1
        self.next()

    @property
    def current(self) -> Task | None:
        """None once every task has been dealt with."""
        return None if self._index is None else self._tasks[self._index]

    def listing(self) -> list[tuple[Task, State | None]]:
        return [(task, self._states.get(task.id)) for task in self._tasks]

    def go_to(self, id: str) -> Task | None:
        self._index = next((index for index, task in enumerate(self._tasks) if task.id == id), None)
        return self.current

    def next(self) -> None:
        """To the next open task, going round to those that were passed over."""
        start, count = self._index or 0, len(self._tasks)
        onward = ((start + offset) % count for offset in range(1, count + 1))
        self._index = next((index for index in onward if self._tasks[index].id not in self._states), None)

    def previous(self) -> None:
        """To the task before, open or not, so that one can be done again."""
        self._index = ((self._index or 0) - 1) % len(self._tasks)

    def settle(self, state: State) -> None:
        if task := self.current:
            mark(task.id, state)
            self._states[task.id] = state
            self.next()

    def heading(self) -> str:
        task = self.current
        notes = filter(None, (task.level, self._states.get(task.id)) if task else ())
        return f"Task {(self._index or 0) + 1} of {len(self._tasks)}" + "".join(f" ({note})" for note in notes)

    def summary(self) -> str:
        counts = Counter(self._states.get(task.id, "open") for task in self._tasks)
        return (
            "Tasks: " + ", ".join(f"{counts[state]} {state}" for state in ("finished", "failed", "bad", "open")) + "."
        )


def mark(task_id: str, state: State | None) -> None:
    """None makes it open again."""
    if state:
        Progress(home()).mark(task_id, state)
    if (wanted := _reopened() - {task_id} if state else _reopened() | {task_id}) != _reopened():
        write_whole(home() / _REOPENED, "\n".join(sorted(wanted)).encode())


def _reopened() -> set[str]:
    path = home() / _REOPENED
    return set(path.read_text(encoding="utf-8").splitlines()) if path.exists() else set()


def keep_list(name: str, data: bytes) -> None:
    """Keeps a copy of a list that has no path, as one chosen in a browser. A bad one leaves the last in place."""
    library().prepare()
    with locked(home() / _KEPT), replacement(home() / _KEPT) as new:
        write_whole(path := new / (re.sub(r"[^\w .()-]", "_", name)[-60:].strip(". ") or "tasks"), data)
        try:
            read_tasks(path)
        except UserError as error:
            raise UserError(error.problem.replace(f"{new}{os.sep}", ""), error.remedy) from error


def kept_list() -> TaskQueue | None:
    return next(map(TaskQueue, (home() / _KEPT).glob("*")), None)
