"""Reads an episode folder, and adds layers and edits to it."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from PIL import Image

from pcagent.core.errors import StoreError
from pcagent.core.events import Event
from pcagent.core.merge import merge
from pcagent.core.steps import End, Step, View
from pcagent.store import schema
from pcagent.store.files import append_rows, decode, read_rows
from pcagent.store.frames import Frames
from pcagent.store.schema import Annotation, Edit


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
        return next((edit.task for edit in reversed(self.edits) if edit.task), self.header.task)

    @property
    def difficulty(self) -> str | None:
        return next((edit.difficulty for edit in reversed(self.edits) if edit.difficulty), self.header.difficulty)

    @cached_property
    def edits(self) -> list[Edit]:
        return read_rows(self.folder / schema.EDITS_FILE, schema.EDIT)

    @property
    def end(self) -> End:
        return next((row for row in reversed(self._rows) if isinstance(row, End)), End("interrupted"))

    @cached_property
    def recorded_steps(self) -> list[Step]:
        """The steps as they happened, with nothing laid over them."""
        steps = [row for row in self._rows if isinstance(row, Step)]
        if self.end.outcome != "interrupted":
            return steps
        merged, last_id = (steps[-1].last_event or 0, steps[-1].id) if steps else (0, 0)
        return steps + merge((event for event in self.events() if event.number > merged), last_id + 1)

    @cached_property
    def steps(self) -> list[Step]:
        steps = {step.id: step for step in self.recorded_steps}
        for path in sorted((self.folder / schema.LAYERS_FOLDER).glob("*.jsonl")):
            for row in read_rows(path, schema.ANNOTATION):
                if step := steps.get(row.step):
                    targets, thought = row.targets or step.targets, row.thought or step.thought
                    steps[row.step] = replace(step, targets=targets, thought=thought)
        return list(steps.values())

    @cached_property
    def frames(self) -> Frames:
        return Frames(self.folder / schema.FRAMES_FOLDER)

    def frame(self, view: View | None) -> Image.Image | None:
        """None where no picture was taken, or a crash came before it was encoded."""
        if view is None or view.frame is None or view.frame not in self.frames:
            return None
        return self.frames[view.frame]

    def events(self) -> list[Event]:
        return read_rows(self.folder / schema.EVENTS_FILE, schema.EVENT)

    def annotate(self, layer: str, annotation: Annotation) -> None:
        append_rows(self.folder / schema.LAYERS_FOLDER / f"{layer}.jsonl", schema.ANNOTATION, [annotation])
        self.__dict__.pop("steps", None)

    def edit(self, edit: Edit) -> None:
        append_rows(self.folder / schema.EDITS_FILE, schema.EDIT, [edit])
        self.__dict__.pop("edits", None)

    @cached_property
    def _rows(self) -> list[Step | End]:
        return read_rows(self.folder / schema.STEPS_FILE, schema.STEP_OR_END)
