"""Routes that show and correct episodes. An evaluation's episodes can only be shown."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response

from pcagent.app import curating, task_queue
from pcagent.app.home import library
from pcagent.core.errors import StoreError
from pcagent.store.episode import Episode
from pcagent.store.schema import Edit
from pcagent.ui import catalogue, jobs
from pcagent.ui.lookup import folder_of, frame_file
from pcagent.ui.requests import RedactRequest, Text
from pcagent.ui.routes.shared import TheContext, download, reply
from pcagent.ui.standalone import page
from pcagent.ui.trace import step_json, trace

router = APIRouter(prefix="/episodes")

Shown = Annotated[Path, Depends(folder_of)]


@dataclass
class Correction:
    revision: int  # Of the episode that was on the screen.
    task: Text | None = None
    difficulty: Literal["easy", "medium", "hard"] | None = None
    revert: Literal["task"] | None = None


@dataclass
class StepCorrection:
    revision: int
    targets: list[Text] | None = None
    thought: Text | None = None
    dropped: bool | None = None
    revert: Literal["targets", "thought", "dropped", "lifted"] | None = None


@router.get("")
def listing(limit: Annotated[int | None, Query(ge=1)] = None) -> Response:
    total, newest = catalogue.summaries(limit)
    return reply({"total": total, "episodes": newest})


@router.get("/{id}")
def show(folder: Shown) -> Response:
    return reply(trace(Episode(folder)))


@router.get("/{id}/thumbnail")
def thumbnail(folder: Shown) -> Response:
    return Response(catalogue.thumbnail(folder), media_type="image/jpeg")


@router.get("/{id}/frames/{name}")
def frame(folder: Shown, name: str) -> Response:
    return Response(frame_file(folder, name).read_bytes(), media_type="image/webp")


@router.get("/{id}/page")
def one_page(folder: Shown) -> Response:
    return download(f"{folder.name}.html", page(Episode(folder)))


@router.get("/{id}/copies")
def copies(id: str) -> list[str]:
    return [folder.name for folder in curating.sharing_steps([folder_of(id)])]


@router.patch("/{id}")
def correct(id: str, correction: Correction) -> Response:
    episode = Episode(folder := folder_of(id))
    if correction.revert:
        curating.revert(episode, None, correction.revert, correction.revision)
    curating.correct(episode, correction.task, correction.difficulty, correction.revision)
    now = Episode(folder)
    return reply({"task": now.task, "difficulty": now.difficulty, "isTaskCorrected": any(e.task for e in now.edits)})


@router.patch("/{id}/steps/{step}")
def correct_step(id: str, step: int, correction: StepCorrection) -> Response:
    episode = Episode(folder := folder_of(id))
    if correction.revert:
        curating.revert(episode, step, correction.revert, correction.revision)
    else:
        targets = None if correction.targets is None else tuple(" ".join(text.split()) for text in correction.targets)
        edit = Edit(step=step, targets=targets, thought=correction.thought, dropped=correction.dropped)
        curating.correct_step(episode, edit, correction.revision)
    return reply(next((step_json(entry) for entry in Episode(folder).annotated if entry.step.id == step), None))


@router.post("/{id}/redaction")
def redact(id: str, what: RedactRequest, context: TheContext) -> str:
    folder = folder_of(id)
    context.workers.forget()
    return context.workers.start("redact", jobs.REDACT, str(folder), what, episode=id)


@router.delete("/{id}")
def remove(id: str, context: TheContext, with_copies: bool = False) -> None:
    """A task of the list is open again once its last recording has gone."""
    folder, task_id = folder_of(id), None
    with suppress(StoreError):
        task_id = Episode(folder).header.task_id
    for each in [*(curating.sharing_steps([folder]) if with_copies else ()), folder]:
        curating.remove(str(each))
    if task_id and all(header.task_id != task_id for header in library().headers().values()):
        task_queue.mark(task_id, None)
    context.workers.forget()
