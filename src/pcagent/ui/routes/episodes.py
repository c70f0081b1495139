"""Routes that show and correct episodes. An evaluation's episodes can only be shown."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from pcagent.app import curating
from pcagent.app.home import Episode
from pcagent.app.page import catalogue, corrections, jobs
from pcagent.app.page.corrections import Correction, StepCorrection
from pcagent.app.page.lookup import folder_of, frame_file, open_episode
from pcagent.app.page.requests import RedactRequest
from pcagent.app.page.trace import trace
from pcagent.ui.routes.shared import TheContext, download, reply
from pcagent.ui.standalone import page

router = APIRouter(prefix="/episodes")

Shown = Annotated[Path, Depends(folder_of)]
Opened = Annotated[Episode, Depends(open_episode)]


@router.get("")
def listing(limit: Annotated[int | None, Query(ge=1)] = None) -> Response:
    total, newest = catalogue.summaries(limit)
    return reply({"total": total, "episodes": newest})


@router.get("/{id}")
def show(episode: Opened) -> Response:
    return reply(trace(episode))


@router.get("/{id}/thumbnail")
def thumbnail(folder: Shown) -> Response:
    return Response(catalogue.thumbnail(folder), media_type="image/jpeg")


@router.get("/{id}/frames/{name}")
def frame(folder: Shown, name: str) -> Response:
    return Response(frame_file(folder, name).read_bytes(), media_type="image/webp")


@router.get("/{id}/page")
def one_page(episode: Opened) -> Response:
    return download(f"{episode.folder.name}.html", page(episode))


@router.get("/{id}/copies")
def copies(id: str) -> list[str]:
    return [folder.name for folder in curating.sharing_steps([folder_of(id)])]


@router.patch("/{id}")
def correct(id: str, correction: Correction) -> Response:
    return reply(corrections.correct(id, correction))


@router.patch("/{id}/steps/{step}")
def correct_step(id: str, step: int, correction: StepCorrection) -> Response:
    return reply(corrections.correct_step(id, step, correction))


@router.post("/{id}/redaction")
def redact(id: str, what: RedactRequest, context: TheContext) -> str:
    folder = folder_of(id)
    context.workers.forget()
    return context.workers.start("redact", jobs.REDACT, str(folder), what, episode=id)


@router.delete("/{id}")
def remove(id: str, context: TheContext, with_copies: bool = False) -> None:
    corrections.remove(id, with_copies)
    context.workers.forget()
