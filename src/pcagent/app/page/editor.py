"""Saved workflows as the page lists and edits them. Each edit is made to the text of the file."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Discriminator

from pcagent.app.page.lookup import Missing, open_episode
from pcagent.app.page.outline import outline
from pcagent.app.page.trace import Json
from pcagent.app.page.versions import Direction, Versions
from pcagent.app.places import Place, program_of
from pcagent.app.workflow_tables import WorkflowTable
from pcagent.app.workflows import Outdated, SavedWorkflow, parsed, version_of
from pcagent.core.errors import UserError
from pcagent.core.locator import kind_of
from pcagent.workflow import files, illustrations, revising, schema
from pcagent.workflow.demonstration import Demonstration
from pcagent.workflow.outline import every_step
from pcagent.workflow.pointing import Pointing

_one_edit = threading.Lock()


@dataclass
class Edit:
    """One of: the whole text, a revision, a step and the index of its new target, or an undo or redo."""

    version: str
    text: str | None = None
    revision: Annotated[revising.Revision, Discriminator("kind")] | None = None
    target: tuple[int, int] | None = None
    travel: Direction | None = None


def saved_as(id: str) -> SavedWorkflow:
    for saved in SavedWorkflow.all():
        if saved.id == id:
            return saved
    raise Missing("workflow")


def card(saved: SavedWorkflow) -> Json:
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


def add(name: str, data: bytes) -> SavedWorkflow:
    files.loads(text := files.text_of(data, Path(name)), name)
    return SavedWorkflow.create(text)


def show(saved: SavedWorkflow, versions: Versions) -> Json:
    with _one_edit:
        return _whole(saved, versions)


def edit(saved: SavedWorkflow, change: Edit, versions: Versions) -> Json:
    with _one_edit:
        if version_of(text := saved.text()) != change.version:
            raise Outdated
        if change.travel:
            versions.travel(change.travel, lambda earlier: saved.write(earlier, change.version))
        else:
            saved.write(_edited(saved, text, change), change.version)
        return _whole(saved, versions)


def targets(saved: SavedWorkflow, number: int) -> list[Json]:
    """What else that step could aim at."""
    pointing, step = _pointing(saved, number)
    return [{"role": kind_of(each.role), "name": each.caption, "box": each.box} for each in pointing.targets(step)]


def texts(saved: SavedWorkflow, number: int) -> list[str]:
    """What a check could look for after that step."""
    with suppress(UserError):  # A check can be typed too.
        return _pointing(saved, number)[0].texts()
    return []


def place_of(saved: SavedWorkflow) -> Place:
    """For a workflow that came from elsewhere, the programs whose windows it waits for."""
    if place := saved.place():
        return place
    apps = (step.window.app for step in every_step(saved.workflow()) if isinstance(step, schema.Window))
    programs = (program_of(app) for app in dict.fromkeys(apps) if app)
    # A browser is of no use without an address.
    return Place(open=tuple(program for program in programs if program and program != "chromium"))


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
        found |= outline(saved, parsed(text)) | {"place": place_of(saved)}
    except UserError as error:
        found["error"] = {"problem": error.problem, "remedy": error.remedy}
    versions.see(text, is_valid="error" not in found)
    return found | {"canUndo": versions.can_undo, "canRedo": versions.can_redo}


def _pointing(saved: SavedWorkflow, number: int) -> tuple[Pointing, schema.Step]:
    workflow = saved.workflow()
    steps, shown = every_step(workflow), illustrations.matched(workflow, saved.illustrations())
    if not 1 <= number <= len(steps) or (picture := shown[number - 1]) is None:
        raise Missing("picture")
    return Pointing(workflow, Demonstration(open_episode(picture.episode)), picture), steps[number - 1]


def _aimed(saved: SavedWorkflow, text: str, number: int, index: int) -> str:
    pointing, step = _pointing(saved, number)
    new, pictures, illustration = pointing.aimed(step, index)
    saved.illustrate([illustration])
    return revising.with_step(text, parsed(text), number, new, pictures)
