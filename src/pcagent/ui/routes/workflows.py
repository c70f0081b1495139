"""Routes that list, make, show, revise, try and teach workflows."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response

from pcagent.app import compiling
from pcagent.app.page import editor, jobs
from pcagent.app.page.lookup import open_episode
from pcagent.app.page.requests import TeachRequest, TryRequest
from pcagent.app.page.trace import Json
from pcagent.app.places import Place
from pcagent.app.workflows import SavedWorkflow, version_of
from pcagent.core.errors import UserError
from pcagent.ui.routes.shared import Context, TheContext, Uploaded, download, reply

router = APIRouter()


Saved = Annotated[SavedWorkflow, Depends(editor.saved_as)]


@router.get("/")
def listing() -> Response:
    return reply(list(map(editor.card, SavedWorkflow.all())))


@router.post("/")
def add(name: str, data: Uploaded = b"") -> Json:
    return {"id": editor.add(name, data).id}


@router.post("/compiled/{episode}")
def compile_episode(episode: str) -> Json:
    compiled = compiling.compile_episode(open_episode(episode))
    return {"id": compiling.keep(compiled, None).id, "remarks": compiled.remarks}


@router.get("/{id}")
def show(saved: Saved, context: TheContext, unless: str | None = None) -> Response:
    """Nothing, if the file is still of that version."""
    if version_of(saved.text()) == unless:
        return reply(None)
    return reply(editor.show(saved, context.versions[saved.id]))


@router.get("/{id}/file")
def file(saved: Saved) -> Response:
    return download(saved.path.name, saved.data())


@router.delete("/{id}")
def delete(saved: Saved, context: TheContext) -> None:
    _check_idle(saved, context)
    saved.delete()
    context.versions.pop(saved.id, None)
    context.workers.forget()


@router.patch("/{id}")
def edit(saved: Saved, change: editor.Edit, context: TheContext) -> Response:
    _check_idle(saved, context)
    return reply(editor.edit(saved, change, context.versions[saved.id]))


@router.get("/{id}/steps/{number}/targets")
def targets(saved: Saved, number: int) -> Response:
    return reply(editor.targets(saved, number))


@router.get("/{id}/steps/{number}/texts")
def texts(saved: Saved, number: int) -> list[str]:
    return editor.texts(saved, number)


@router.put("/{id}/place")
def set_place(saved: Saved, place: Place, context: TheContext) -> None:
    place.check(context.samples)
    saved.set_place(place)


@router.post("/{id}/try")
def try_once(saved: Saved, request: TryRequest, context: TheContext) -> str:
    known = {"values": request.values, "stopsBeforeCommit": request.stop_before_commit, "stepwise": request.stepwise}
    return start(context, saved, jobs.TRY, request, job="try", **known)


@router.post("/{id}/teach")
def teach(saved: Saved, request: TeachRequest, context: TheContext) -> str:
    return start(context, saved, jobs.TEACH, request, job="teach", values=request.values, row=request.row)


def start(context: Context, saved: SavedWorkflow, work: jobs.Job, request: object, **known: object) -> str:
    place = editor.place_of(saved)
    if place.private and not place.open:
        raise UserError("A private desktop starts empty.", "Choose the programs that were open in the demonstration.")
    arguments = saved, request, context.environment_for(place)
    return context.workers.start("run", work, *arguments, workflow=saved.id, private=place.private, **known)


def _check_idle(saved: SavedWorkflow, context: Context) -> None:
    if context.workers.is_running(saved.id):
        raise UserError("This workflow is running.", "Let it finish, or stop it.")
