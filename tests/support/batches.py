"""Runs a table with no desktop: each try at a row is a scripted episode."""

import threading
from collections import defaultdict

from pcagent.app.home import library
from pcagent.batch.outcomes import ending_of
from pcagent.batch.pool import Pool
from pcagent.batch.queue import Policy
from pcagent.batch.runner import Batch, Selection
from pcagent.batch.table import task_table
from pcagent.core.actions import Click, Fail, Finish, Scroll, Type, TypeValue
from pcagent.core.geometry import Point
from pcagent.core.steps import End, Step
from pcagent.store.tables import Source

TYPE = Step(1, None, Type("x"), followed=1)
PASSWORD = Step(1, None, TypeValue("WORD"), followed=1)
SEARCH = Step(2, None, Scroll(0, -3, Point(1, 1)), followed=2)
SAVE = Step(3, None, Click(Point(1, 1)), followed=2, commits=True)
MODELS_CLICK = Step(3, None, Click(Point(1, 1)))

WORKS = TYPE, SAVE, Step(4, None, Finish(), followed=3), End("finished", evidence="Saved.")
CRASH, KILL = End("failed", reason="Chromium has crashed."), End("interrupted")


def fails(*steps, why="that button is not there", at=2):
    return *steps, Step(4, None, Fail(), followed=at), End("failed", reason=why)


def answers(answer):
    return TYPE, Step(4, None, Finish(answer), followed=2), End("finished")


class Killed(BaseException):
    """Stands for SIGKILL: nothing more is written."""


class Job:
    """`script` has the tries of each row by its first cell, and of its look-up by "NAME?". Any other try works."""

    def __init__(self, path, task="Add {name}", texts=(), policy=Policy(marks_commits=True)):  # noqa: B008
        self.path, self.task, self.texts, self.policy, self.sheet = path, task, texts, policy, None
        self.script, self.tried, self.said, self.stop = defaultdict(list), [], [], None

    def selected(self, check=lambda row: None, **selection):
        batch = Batch(
            task_table(Source(self.path, self.sheet), self.task, self.texts), Selection(**selection), self.policy
        )
        batch.select(check)
        return batch

    def due(self, **selection):
        return [row.cells for row in self.selected(**selection).due]

    def run(self, fresh_desktops=True, **options):
        """Gives the batch, or None if it was killed."""
        batch, self.tried = self.selected(**options), []
        try:
            with batch.history.held():
                batch.run(Pool(self.stop or threading.Event(), self.said.append), 1, fresh_desktops, self._work)
        except Killed:
            return None
        return batch

    def _work(self, number, queue, alone):
        while attempt := queue.take(number, True):
            name = attempt.row.cells[0] + ("?" if attempt.is_lookup else "")
            self.tried.append(name)
            *steps, end = self.script[name].pop(0) if self.script[name] else WORKS
            writer = library().create("agent", name, secrets=("WORD",))
            queue.begin(number, writer.folder.name)
            writer.add_steps(steps)
            episode = writer.close(end)
            if end is KILL:
                raise Killed
            queue.end(number, ending_of(episode, attempt.row.cells))


def outcomes(batch):
    return [result.outcome + ("?" if result.possibly_done else "") for result in batch.results]
