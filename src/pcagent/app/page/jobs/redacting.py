"""Looks for what is to be redacted, shows it, and removes what the person then chooses."""

import queue
import signal
from functools import partial
from pathlib import Path

from pydantic_core import to_jsonable_python

from pcagent.app import redacting
from pcagent.app.home import library
from pcagent.app.page.requests import RedactRequest
from pcagent.app.page.trace import Json, picture
from pcagent.app.page.workers import Channel
from pcagent.app.workflows import SavedWorkflow
from pcagent.store.episode import Episode


def redact(channel: Channel, folder: str, what: RedactRequest) -> None:
    """The preview quotes what is to go, so it stays in this process and ends with it."""

    def progress(done: int, total: int) -> None:
        channel.tell(progress=(done, total))

    choices = queue.Queue[list[int]]()
    channel.obey({"stop": partial(signal.raise_signal, signal.SIGINT), "apply": choices.put})
    shown = redacting.preview(folder, what.steps, what.texts, what.regions, what.originals, progress, what.revision)
    channel.tell(preview=_as_json(shown, what), progress=None)
    chosen = _awaited(choices)
    channel.tell(preview=None, applying=True)
    done = redacting.apply(shown, chosen, progress)
    steps, frames = sum(len(each.steps) for each in done), sum(len(each.frames) for each in done)
    channel.tell(found={"steps": steps, "mentions": sum(each.mentions for each in done), "frames": frames})


def _awaited(choices: queue.Queue[list[int]]) -> list[int]:
    """In short waits, since a signal that another thread raises does not end a long one."""
    while True:
        try:
            return choices.get(timeout=0.1)
        except queue.Empty:
            continue


def _as_json(shown: redacting.Preview, what: RedactRequest) -> Json:
    episodes = {episode.id: episode for episode in (Episode(scope.folder) for scope in shown.scopes)}

    def match(found: redacting.Match) -> Json:
        seen = [picture(episodes[each.episode], each.frame) for each in found.occurrences[:1]]
        own: Json = {name: getattr(found, name) for name in ("number", "text", "line", "sure", "boxes", "mentions")}
        return own | {"picture": next(iter(seen), None), "frames": len(found.occurrences)}

    parts = {name: getattr(shown, name) for name in ("changes", "originals", "foreign")}
    workflows = {saved.path: saved.id for saved in SavedWorkflow.all()}
    parts["elsewhere"] = [{"path": path, "view": _view_of(path, workflows)} for path in shown.elsewhere]
    whole: Json = to_jsonable_python(parts | {"request": what, "matches": list(map(match, shown.matches))})
    return whole


def _view_of(path: Path, workflows: dict[Path, str]) -> tuple[str, str] | None:
    if path in workflows:
        return "workflow", workflows[path]
    return ("episode", path.name) if path.parent == library().folder else None
