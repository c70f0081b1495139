"""A table's row as a task, on the user's own test system. Its workflow's checks judge it."""

import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from pcagent.evaluation.stage import Draw, Stage
from pcagent.store.episode import Episode
from pcagent.store.journal import digest
from pcagent.workflow.binding import Bound


@dataclass(frozen=True)
class RowDraw(Draw):
    bound: Bound
    open: Sequence[str]
    files: Path | None  # Each attempt works on a copy of this folder.
    consent: Sequence[str]

    @property
    def id(self) -> str:
        return f"{self.name}-{self.seed}-{digest(self.bound.workflow.model_dump_json(), self.bound.values)[:6]}"

    @property
    def name(self) -> str:
        return Path(self.bound.source).stem

    @property
    def task(self) -> str:
        return self.bound.task

    @property
    def length(self) -> int:
        return len(self.bound.outline.nodes)

    @property
    def allow(self) -> Sequence[str]:
        return self.consent

    def workflow(self, task: str) -> Bound:
        return self.bound

    def stage(self, resources: ExitStack) -> Stage:
        return _RowStage(self, resources)


class _RowStage(Stage):
    def __init__(self, draw: RowDraw, resources: ExitStack) -> None:
        super().__init__(draw, resources)
        self._row = draw
        if draw.files:
            shutil.copytree(draw.files, self.files, dirs_exist_ok=True)

    @property
    def opened(self) -> list[str]:
        """A file of the documents folder is opened in the copy."""
        folder = self._row.files and self._row.files.resolve()
        paths = ((what, Path(what).resolve()) for what in self._row.open)
        return [
            str(self.files / path.relative_to(folder))
            if folder and path.exists() and path.is_relative_to(folder)
            else what
            for what, path in paths
        ]

    def _objections(self, episode: Episode) -> list[str]:
        return [] if episode.end.evidence else ["The workflow's checks do not show that it was done."]
