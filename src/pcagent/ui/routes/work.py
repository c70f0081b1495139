"""Routes that record, run a task, and follow and steer the work that is under way."""

import sys
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Response, WebSocket

from pcagent.app import places, task_queue
from pcagent.app.page import jobs
from pcagent.app.page.lookup import Missing, folder_of, listed_task, within
from pcagent.app.page.requests import RecordRequest, TaskRequest
from pcagent.app.page.workers import Worker
from pcagent.core.errors import UserError
from pcagent.ui import stream
from pcagent.ui.routes.shared import Context, TheContext, Uploaded, download, reply

router = APIRouter()


@dataclass
class Command:
    name: Literal["stop", "allow", "refuse", "pause", "resume", "next", "finish", "fail", "discard", "apply"]
    question: int | None = None
    chosen: list[int] = field(default_factory=list)  # The matches that a redaction is to take.


@dataclass
class Mark:
    state: Literal["bad"] | None


@router.get("/machine")
def machine(context: TheContext) -> Response:
    settings = context.settings
    return reply(
        {
            "model": settings.model and f"{settings.model}, {settings.model_place}",
            "hasSandbox": sys.platform == "linux",
            "canStream": places.can_stream(),
            "programs": places.programs(),
            "samples": context.samples,
        }
    )


@router.get("/work")
def work(context: TheContext) -> Response:
    return reply({kind: worker.state() for kind, worker in context.workers.latest.copy().items()})


@router.post("/work/run")
def run(request: TaskRequest, context: TheContext) -> str:
    if request.like:
        folder_of(request.like)
    if request.place.private and not (request.place.open or context.settings.model):
        raise UserError("A private desktop starts empty.", "Choose the programs that were open in the demonstration.")
    return context.workers.start(
        "run", jobs.TASK, request, context.environment_for(request.place), job="task", request=request
    )


@router.post("/work/record")
def record(brief: RecordRequest, context: TheContext) -> str:
    if brief.task_id:
        listed = listed_task(brief.task_id)
        brief = replace(brief, task=listed.text, level=listed.level)
    brief = replace(brief, endless=brief.endless and not brief.task)
    return context.workers.start("record", jobs.RECORD, brief, context.environment_for(brief.place), request=brief)


@router.post("/work/{id}/commands")
def command(id: str, command: Command, context: TheContext) -> None:
    """By the work's id, so that a button in a tab that has fallen behind cannot reach later work."""
    arguments = [command.chosen] if command.name == "apply" else []
    _worker(id, context).command(command.name, *arguments, question=command.question)


@router.get("/work/{id}/pictures/{desktop}")
def picture(id: str, desktop: int, context: TheContext) -> Response:
    if (data := _worker(id, context).pictures.get(desktop)) is None:
        raise Missing("picture")
    return Response(data, media_type="image/jpeg")


@router.get("/work/{id}/files/{name}")
def file(id: str, name: str, context: TheContext) -> Response:
    state = _worker(id, context).state()
    if name not in state.get("files", ()):
        raise Missing("file")
    return download(name, within(Path(state["folder"]), name, "file"))


@router.websocket("/work/{id}/desktop")
async def desktop(browser: WebSocket, id: str, context: TheContext) -> None:
    sockets = (worker.stream() for worker in context.workers.latest.copy().values() if worker.id == id)
    if socket := next(sockets, None):
        await stream.relay(browser, socket)
    else:
        await browser.close()


@router.get("/task-list")
def task_list() -> Response:
    queue = task_queue.kept_list()
    return reply(queue and {"name": queue.name, "tasks": [asdict(task) | {"state": s} for task, s in queue.listing()]})


@router.put("/task-list")
def replace_task_list(name: str, data: Uploaded = b"") -> None:
    task_queue.keep_list(name, data)


@router.put("/task-list/{id}")
def mark_task(id: str, mark: Mark) -> None:
    task_queue.mark(listed_task(id).id, mark.state)


def _worker(id: str, context: Context) -> Worker:
    for worker in context.workers.latest.copy().values():
        if worker.id == id:
            return worker
    raise Missing("work")
