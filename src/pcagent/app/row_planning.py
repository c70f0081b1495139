"""Plans the rows of a table, and checks them all beforehand at little cost for each."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

from pcagent.agent.checks import Expected
from pcagent.app.options import RunOptions
from pcagent.app.planning import Assignment, Planning
from pcagent.app.settings import Settings
from pcagent.batch.queue import Policy, RowAttempt
from pcagent.batch.table import Row, has_marks
from pcagent.core.errors import UserError
from pcagent.core.patterns import unescape
from pcagent.workflow import schema
from pcagent.workflow.outline import Outline
from pcagent.workflow.screening import Screening
from pcagent.workflow.templates import Values


class RowPlanning:
    """The task and the options have a mark wherever a cell belongs."""

    def __init__(self, task: str, template: str, options: RunOptions, settings: Settings) -> None:
        self._task, self._options, self._planning = task, options, Planning(task, options, settings, template)
        chosen = self._planning.chosen
        self._workflow, self._values = chosen[0] if chosen else None, dict(chosen[1] if chosen else {})
        self._screening = Screening(self._workflow) if self._workflow else None
        self._taken: set[Hashable] = set()  # The kinds of which a row has been bound.
        self.fits, self.settled = self._planning.fits, self._planning.settled

    @property
    def policy(self) -> Policy:
        if self._workflow is None:
            return Policy()
        set_up_steps = len(self._steps_in("setup")) if self.shares_set_up else 0
        return Policy(_marks_commits(self._steps_in("steps")), bool(self._workflow.lookup), set_up_steps)

    @property
    def shares_set_up(self) -> bool:
        """Not so if it takes a cell, as in signing in as each row's user."""
        names = {name for step in self._steps_in("setup") for name in schema.names_of(step)}
        return not any(has_marks(self._values.get(name, "")) for name in names)

    def assign(self, attempt: RowAttempt, follow: bool = True) -> Assignment:
        """A look-up has no model to fall back on, since a model might do the row."""
        assignment = self._planning.assign(attempt.row.fill, follow)
        if not attempt.is_lookup:
            return assignment
        if not (lookup := assignment.workflow and assignment.workflow.lookup()):
            raise UserError("The workflow has lost its `lookup`.", "Run the command again.")
        return replace(
            assignment, task=f"Look up: {assignment.task}", planner=None, expected=Expected(), workflow=lookup
        )

    def check(self, row: Row) -> None:
        """Raises what `assign` would."""
        if self._options.expects:
            Expected.parse(map(row.fill, self._options.expects))
        if self._screening and (kind := self._screening.kind(self._values_of(row))) not in self._taken:
            self.assign(RowAttempt(row))
            self._taken.add(kind)

    def task(self, row: Row) -> str:
        if not (self._workflow and self._options.workflow):
            return row.fill(self._task)
        defaults = {name: each.default for name, each in self._workflow.params.items() if each.default is not None}
        return unescape(Values(defaults | self._values_of(row), self._workflow.examples).fill(self._workflow.task))

    def unlike(self, rows: Iterable[Row], words: Sequence[str]) -> Iterator[Row]:
        """The first row with a workflow, and each that has one of those words where no earlier row had."""
        pattern, seen = (
            re.compile("|".join(re.escape(word.casefold()) for word in words if word) or "$^"),
            set[Hashable](),
        )
        has_one = False
        for row in rows if self._workflow else ():
            cells = (cell.casefold() for cell in row.cells)
            # With the letters around it, so that Payne does not hide a later Pay.
            found = {
                (column, cell[max(hit.start() - 1, 0) : hit.end() + 1])
                for column, cell in enumerate(cells)
                for hit in pattern.finditer(cell)
            }
            if not (has_one and found <= seen) and self.assign(RowAttempt(row)).workflow:
                has_one, seen = True, seen | found
                yield row

    def _values_of(self, row: Row) -> dict[str, str]:
        return {name: row.fill(marked) for name, marked in self._values.items()}

    def _steps_in(self, section: str) -> list[schema.Step]:
        nodes = Outline(self._workflow).nodes if self._workflow else []
        return [node.step for node in nodes if node.where[0] == section]


def _marks_commits(steps: Sequence[schema.Step]) -> bool:
    """With no step that commits, they either only look something up, or work in a program that saves by itself."""
    if commits := [step for step in steps if step.commits]:
        # An episode does not tell the wheel that commits from the wheel that looks for a target.
        return not any(isinstance(step, schema.Scroll | schema.Hover) for step in commits)
    reads = any(isinstance(step, schema.Read | schema.ReadTable) for step in steps)
    return reads and not any(isinstance(step, schema.Type | schema.Upload | schema.Drag) for step in steps)
