"""Writes one recording as an episode."""

from dataclasses import replace
from pathlib import Path

from pcagent.core.actions import Fail, Finish
from pcagent.core.errors import UserError
from pcagent.core.geometry import Box, Size
from pcagent.core.screen import Element
from pcagent.core.steps import End, Step, View
from pcagent.datasets.importing.folder import load
from pcagent.datasets.importing.recording import Draft, Recording, sizes_of
from pcagent.store.frames import FrameWriter
from pcagent.store.library import Library
from pcagent.store.schema import MARKS_LAYER, Annotation, Header, Maker


def store(recording: Recording, header: Header, library: Library) -> list[UserError]:
    """Gives the problems that showed only when the pictures were decoded."""
    problems: list[UserError] = []

    def fill(folder: Path) -> list[Step | End]:
        views = _views(recording.drafts, _write_frames(recording.drafts, FrameWriter(folder), problems))
        steps = [_step(id, *pair) for id, pair in enumerate(zip(recording.drafts, views, strict=True), 1)]
        if recording.outcome == "interrupted":
            return [*steps]
        last_screen = views[-1] if isinstance(steps[-1].action, Finish | Fail) else None
        return [*steps, End(recording.outcome, last_screen, recording.reason)]

    episode = library.add(header, fill)
    for id, draft in enumerate(recording.drafts, 1):
        if draft.mark:
            episode.annotate(MARKS_LAYER, Annotation(id, Maker("source"), mark=draft.mark))
    return problems


def _write_frames(drafts: list[Draft], writer: FrameWriter, problems: list[UserError]) -> list[int | None]:
    """Each draft's frame number, which is its step's id."""
    frames: list[int | None] = [None] * len(drafts)
    for index, draft in enumerate(drafts):
        if draft.picture is None:
            continue
        try:
            image = load(draft.picture)
        except UserError as error:
            problems.append(UserError(f"{error.problem} The step is kept without it.", error.remedy))
            continue
        frames[index] = index + 1
        writer.write(index + 1, image, hurry=True)
    return frames


def _views(drafts: list[Draft], frames: list[int | None]) -> list[View | None]:
    sizes = sizes_of([draft.picture for draft in drafts])
    if not sizes:
        return [None] * len(drafts)
    start = next((draft.time for draft in drafts if draft.time is not None), 0.0)
    views: list[View | None] = []
    elapsed = 0.0
    for draft, frame, size in zip(drafts, frames, sizes, strict=True):
        if draft.time is not None:
            elapsed = max(elapsed, round(draft.time - start, 3))  # A wall clock can be set back.
        views.append(View(frame, elapsed, size))
    return views


def _step(id: int, draft: Draft, view: View | None) -> Step:
    elements = tuple(_clipped(element, view.size) if element and view else element for element in draft.elements)
    return Step(id, view, draft.action, elements, draft.targets, draft.thought)


def _clipped(element: Element, size: Size) -> Element | None:
    box = element.box.intersection(Box(0, 0, *size))
    return replace(element, box=box) if box.area else None
