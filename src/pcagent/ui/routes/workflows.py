"""Routes that list, make, show, revise, try and teach workflows."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from pydantic import Discriminator

from pcagent.app import compiling
from pcagent.app.places import Place, program_of
from pcagent.app.workflow_tables import WorkflowTable
from pcagent.app.workflows import Outdated, SavedWorkflow, parsed, version_of
from pcagent.core.errors import UserError
from pcagent.core.locator import kind_of
from pcagent.store.episode import Episode
from pcagent.ui import jobs
from pcagent.ui.lookup import Missing, folder_of
from pcagent.ui.outline import outline
from pcagent.ui.requests import TeachRequest, TryRequest
from pcagent.ui.routes.shared import Context, TheContext, Uploaded, download, reply
from pcagent.ui.trace import Json
from pcagent.ui.versions import Direction, Versions
from pcagent.workflow import files, illustrations, revising, schema
from pcagent.workflow.demonstration import Demonstration
from pcagent.workflow.outline import every_step
from pcagent.workflow.pointing import Pointing

router = APIRouter()
_one_edit = threading.Lock()


def saved_as(id: str) -> SavedWorkflow:
    for saved in SavedWorkflow.all():
        if saved.id == id:
            return saved
    raise Missing("workflow")


Saved = Annotated[SavedWorkflow, Depends(saved_as)]


@dataclass
class Edit:
    """One of: the whole text, a revision, a step and the index of its new target, or an undo or redo."""

    version: str
    text: str | None = None
    revision: Annotated[revising.Revision, Discriminator("kind")] | None = None
    target: tuple[int, int] | None = None
    travel: Direction | None = None


@router.get("/")
def listing() -> Response:
    return reply(list(map(_card, SavedWorkflow.all())))


@router.post("/")
def add(name: str, data: Uploaded = b"") -> Json:
    files.loads(text := files.text_of(data, Path(name)), name)
    return {"id": SavedWorkflow.create(text).id}


@router.post("/compiled/{episode}")
def compile_episode(episode: str) -> Json:
    compiled = compiling.compile_episode(Episode(folder_of(episode)))
    return {"id": compiling.keep(compiled, None).id, "remarks": compiled.remarks}


@router.get("/{id}")
def show(saved: Saved, context: TheContext, unless: str | None = None) -> Response:
    """Nothing, if the file is still of that version."""
    if version_of(saved.text()) == unless:
        return reply(None)
    with _one_edit:
        return reply(_whole(saved, context.versions[saved.id]))


@router.get("/{id}/file")
def file(saved: Saved) -> Response:
    return download(saved.path.name, files.bytes_of(saved.path))


@router.delete("/{id}")
def delete(saved: Saved, context: TheContext) -> None:
    _check_idle(saved, context)
    saved.delete()
    context.versions.pop(saved.id, None)
    context.workers.forget()


@router.patch("/{id}")
def edit(saved: Saved, change: Edit, context: TheContext) -> Response:
    _check_idle(saved, context)
    with _one_edit:
        versions = context.versions[saved.id]
        if version_of(text := saved.text()) != change.version:
            raise Outdated("The file has been changed elsewhere.", "Look at it as it is now, and repeat your change.")
        if change.travel:
            versions.travel(change.travel, lambda earlier: saved.write(earlier, change.version))
        else:
            saved.write(_edited(saved, text, change), change.version)
        return reply(_whole(saved, versions))


@router.get("/{id}/steps/{number}/targets")
def targets(saved: Saved, number: int) -> Response:
    pointing, step = _pointing(saved, number)
    return reply([{"role": kind_of(e.role), "name": e.caption, "box": e.box} for e in pointing.targets(step)])


@router.get("/{id}/steps/{number}/texts")
def texts(saved: Saved, number: int) -> list[str]:
    with suppress(UserError):  # A check can be typed too.
        return _pointing(saved, number)[0].texts()
    return []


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
    place = _place(saved)
    if place.private and not place.open:
        raise UserError("A private desktop starts empty.", "Choose the programs that were open in the demonstration.")
    arguments = saved, request, context.environment_for(place)
    return context.workers.start("run", work, *arguments, workflow=saved.id, private=place.private, **known)


def _check_idle(saved: SavedWorkflow, context: Context) -> None:
    if context.workers.is_running(saved.id):
        raise UserError("This workflow is running.", "Let it finish, or stop it.")


def _card(saved: SavedWorkflow) -> Json:
    table = WorkflowTable.of(saved)
    card = {
        "id": saved.id,
        "name": saved.path.name,
        "changed": saved.path.stat().st_mtime,
        "table": table and table.name,
    }
    try:
        workflow = saved.workflow()
    except UserError:
        return card | {"isBroken": True}
    shown = next((each.episode for each in saved.illustrations()), None)
    return card | {"task": workflow.task, "length": len(every_step(workflow)), "episode": shown}


def _edited(saved: SavedWorkflow, text: str, change: Edit) -> str:
    if not change.revision:
        return _aimed(saved, text, *change.target) if change.target else change.text or ""
    new = change.revision.apply(text, parsed(text))
    if isinstance(change.revision, revising.Rename) and (table := WorkflowTable.of(saved)):
        with suppress(UserError):  # A table that cannot be read has no columns to keep.
            table.follow_renaming(change.revision.name, "_".join(change.revision.to.split()))
    return new


def _whole(saved: SavedWorkflow, versions: Versions) -> Json:
    text = saved.text()
    found = {"id": saved.id, "path": saved.path, "isOurs": saved.is_ours, "text": text, "version": version_of(text)}
    try:
        found |= outline(saved, parsed(text)) | {"place": _place(saved)}
    except UserError as error:
        found["error"] = {"problem": error.problem, "remedy": error.remedy}
    versions.see(text, is_valid="error" not in found)
    return found | {"canUndo": versions.can_undo, "canRedo": versions.can_redo}


def _place(saved: SavedWorkflow) -> Place:
    """For a workflow that came from elsewhere, the programs whose windows it waits for."""
    if place := saved.place():
        return place
    apps = (step.window.app for step in every_step(saved.workflow()) if isinstance(step, schema.Window))
    programs = (program_of(app) for app in dict.fromkeys(apps) if app)
    # A browser is of no use without an address.
    return Place(open=tuple(program for program in programs if program and program != "chromium"))


def _pointing(saved: SavedWorkflow, number: int) -> tuple[Pointing, schema.Step]:
    workflow = saved.workflow()
    steps, shown = every_step(workflow), illustrations.matched(workflow, saved.illustrations())
    if not 1 <= number <= len(steps) or (picture := shown[number - 1]) is None:
        raise Missing("picture")
    return Pointing(workflow, Demonstration(Episode(folder_of(picture.episode))), picture), steps[number - 1]


def _aimed(saved: SavedWorkflow, text: str, number: int, index: int) -> str:
    pointing, step = _pointing(saved, number)
    new, pictures, illustration = pointing.aimed(step, index)
    saved.illustrate([illustration])
    return revising.with_step(text, parsed(text), number, new, pictures)
