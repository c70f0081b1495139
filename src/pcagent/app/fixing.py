"""Offers fixes to a workflow's file as diffs, and writes those that its owner agrees to."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pcagent.app.approval import Approval
from pcagent.app.planning import Assignment
from pcagent.core.errors import UserError
from pcagent.core.progress import Say
from pcagent.store.episode import Episode
from pcagent.workflow.editing import WorkflowFile
from pcagent.workflow.fallback import Fallback
from pcagent.workflow.fixes import Fix
from pcagent.workflow.schema import Workflow

# Is given a unified diff, and says whether to write it.
Accept = Callable[[str], bool]


def asking(approval: Approval, path: Path, agreed: bool, flag: str, is_at_hand: bool = False) -> Accept:
    """`flag` is the one that gives the answer beforehand. With no terminal, only a person who `is_at_hand` is asked."""

    def accept(diff: str) -> bool:
        approval.say(diff)
        by_hotkey = approval.is_watched and (is_at_hand or approval.is_attended)
        if agreed or approval.agrees(f"Write this to {path}?", by_hotkey):
            return True
        approval.say(f"{path} was not changed. With {flag}, a fix is written without asking.")
        return False

    return accept


class Fixer:
    """One for all the rows and jobs of a command."""

    def __init__(self, path: Path, accept: Accept, say: Say) -> None:
        self._file, self._accept, self._say = WorkflowFile(path), accept, say
        self._first = self._file.workflow
        self._lock, self._declined = threading.RLock(), set[str]()

    @property
    def workflow(self) -> Workflow:
        return self._file.workflow

    def updated(self, assignment: Assignment) -> Assignment:
        """With the fixes that have been written since it was planned. A look-up stays as it is."""
        bound, workflow = assignment.workflow, self._file.workflow
        if bound is None or workflow is self._first or bound.workflow != self._first:
            return assignment
        return replace(assignment, workflow=replace(bound, workflow=workflow))

    def offer(self, fix: Fix, base: Workflow, heading: str, only_once: bool = False) -> Workflow | None:
        """The workflow with the fix, if that has been written. `base` is the one that it was worked out for."""
        with self._lock:
            if base != self._file.workflow:  # Another job has mended it meanwhile.
                return None
            try:
                diff = self._file.diff(text := self._file.with_fix(fix))
                if only_once and diff in self._declined:
                    return None
                self._say(heading)
                self._declined.add(diff)
                if not self._accept(diff):
                    return None
                self._file.write(text)
            except UserError as error:
                self._say(str(error))
                return None
            self._say(f"Saved {self._file.path}.")
            return self._file.workflow

    def offer_repairs(self, fallback: Fallback, episode: Episode) -> None:
        if fix := fallback.repair(episode):
            heading = "The model repaired this run. With this change, later runs will not need it:"
            self.offer(fix, fallback.workflow, heading, only_once=True)
