"""Reads an episode folder, and adds layers and edits to it."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pcagent.core.actions import Fail, Finish
from pcagent.core.errors import StoreError
from pcagent.core.events import Event
from pcagent.core.merge import merge
from pcagent.core.screen import Snapshot
from pcagent.core.steps import End, Step, View, values_read
from pcagent.store import schema
from pcagent.store.files import append_rows, decode, read_rows, whole_lines
from pcagent.store.layers import Annotated, laid_over
from pcagent.store.schema import Annotation, Edit
from pcagent.store.snapshots import read_snapshots

if TYPE_CHECKING:
    from PIL.Image import Image

    from pcagent.store.frames import Frames


class Episode:
    """Each part is read on first use and then kept: open the folder again to see later writes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        path = folder / schema.HEADER_FILE
        try:
            data = path.read_bytes()
        except OSError as error:
            raise StoreError(
                f"Cannot read {path}: {error.strerror}.", "Name an episode that `pcagent ls` lists."
            ) from error
        if (version := decode(data, schema.VERSIONED, str(path)).format) > schema.FORMAT:
            raise StoreError(
                f"{folder} has format version {version}, and this pcagent reads up to {schema.FORMAT}.",
                "Upgrade pcagent to open it.",
            )
        self.header = decode(data, schema.HEADER, str(path))

    @property
    def id(self) -> str:
        return self.header.id

    @property
    def task(self) -> str | None:
        given = next((edit.task for edit in reversed(self.edits) if edit.task), self.header.task)
        return given or (self.hindsight.task if self.hindsight else None)

    @cached_property
    def hindsight(self) -> Annotation | None:
        """The row that gives a task to an episode that was recorded with none."""
        return max(reversed(self.layer(schema.TASK_LAYER)), key=lambda row: row.maker.rank, default=None)

    @property
    def is_verified(self) -> bool:
        """For a run: whether checks have shown that it did its task. A task's own outweigh the run's."""
        if rows := self.layer(schema.CHECKS_LAYER):
            return bool(rows[-1].evidence)
        return self.end.outcome == "finished" and bool(self.end.evidence)

    @property
    def difficulty(self) -> str | None:
        return next((edit.difficulty for edit in reversed(self.edits) if edit.difficulty), self.header.difficulty)

    @property
    def answer(self) -> str | None:
        return (
            next((step.action.answer for step in self.recorded_steps if isinstance(step.action, Finish)), None) or None
        )

    @property
    def values(self) -> dict[str, str]:
        """What was read off the screen, by name."""
        return values_read(self.recorded_steps)

    @property
    def records(self) -> list[dict[str, str]]:
        """The lines that a workflow's `for_each` and `read_table` collected."""
        return [dict(record) for record in self.end.records]

    @cached_property
    def edits(self) -> list[Edit]:
        return read_rows(self.folder / schema.EDITS_FILE, schema.EDIT)

    @cached_property
    def end(self) -> End:
        where = f"The last line of {self.folder / schema.STEPS_FILE}"
        last = decode(self._lines[-1], schema.STEP_OR_END, where) if self._lines else None
        return last if isinstance(last, End) else End("interrupted")

    @property
    def step_count(self) -> int:
        """Without decoding the steps, where that can be done."""
        return len(self.recorded_steps) if self.end.outcome == "interrupted" else len(self._lines) - 1

    @property
    def gaps(self) -> list[int]:
        """The steps that stand for work done during a pause, but for those that a person dropped as unimportant."""
        if self.end.outcome != "interrupted" and not any(b'"gap"' in line for line in self._lines):
            return []  # Choosing a demonstration asks this of a whole library, so most steps are never decoded.
        return [entry.step.id for entry in self.annotated if "gap" in entry.step.flags and not entry.dropped]

    @cached_property
    def recorded_steps(self) -> list[Step]:
        """The steps as they happened, with nothing laid over them."""
        steps = [row for row in read_rows(self.folder / schema.STEPS_FILE, schema.STEP_OR_END) if isinstance(row, Step)]
        if self.end.outcome != "interrupted":
            return steps
        merged, last_id = (steps[-1].last_event or 0, steps[-1].id) if steps else (0, 0)
        return steps + merge((event for event in self.events() if event.number > merged), last_id + 1)

    @property
    def steps(self) -> list[Step]:
        return [entry.step for entry in self.annotated[: len(self.recorded_steps)]]

    @property
    def annotated(self) -> list[Annotated]:
        """A person stops where a planner says `finish` or `fail`, so here a recording ends with that step too."""
        return list(self._annotated.values())

    @cached_property
    def frames(self) -> "Frames":
        from pcagent.store.frames import Frames  # Listing episodes need not wait for Pillow and NumPy to load.

        return Frames(self.folder / schema.FRAMES_FOLDER)

    def has_frame(self, view: View | None) -> bool:
        """False where no picture was taken, or a crash came before it was encoded."""
        return view is not None and view.frame in self.frames

    def frame(self, view: View | None) -> "Image | None":
        return self.frames[view.frame] if view and view.frame is not None and self.has_frame(view) else None

    def events(self) -> list[Event]:
        return read_rows(self.folder / schema.EVENTS_FILE, schema.EVENT)

    def snapshots(self) -> list[Snapshot]:
        """What programs reported between the steps. A recording of one task has some, and so may a run."""
        return read_snapshots(self.folder / schema.SNAPSHOTS_FILE)

    def layer(self, name: str) -> list[Annotation]:
        return read_rows(self._layer(name), schema.ANNOTATION)

    def annotate(self, layer: str, *rows: Annotation) -> None:
        annotated = self._annotated
        append_rows(self._layer(layer), schema.ANNOTATION, rows)
        for row in rows:
            annotated[row.step].take(row)
        self.__dict__.pop("hindsight", None)

    def edit(self, *edits: Edit) -> None:
        append_rows(self.folder / schema.EDITS_FILE, schema.EDIT, edits)
        for stale in ("edits", "_annotated"):
            self.__dict__.pop(stale, None)

    @cached_property
    def _lines(self) -> list[bytes]:
        return [line for line in whole_lines(self.folder / schema.STEPS_FILE) if line.strip()]

    @cached_property
    def _annotated(self) -> dict[int, Annotated]:
        steps, end = self.recorded_steps, self.end
        if steps and end.outcome in ("finished", "failed") and not isinstance(steps[-1].action, Finish | Fail):
            steps = [*steps, Step(steps[-1].id + 1, end.view, Finish() if end.outcome == "finished" else Fail())]
        layers = sorted((self.folder / schema.LAYERS_FOLDER).glob("*.jsonl"))
        rows = (row for path in layers for row in read_rows(path, schema.ANNOTATION))
        return laid_over(self.header, steps, rows, self.edits)

    def _layer(self, name: str) -> Path:
        return self.folder / schema.LAYERS_FOLDER / f"{name}.jsonl"
