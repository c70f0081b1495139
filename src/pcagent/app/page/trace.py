"""An episode as the viewer wants it."""

from typing import Any

from pcagent.core.action_text import format_action
from pcagent.core.actions import points_of
from pcagent.core.steps import Attempt, Miss, View
from pcagent.store.episode import Episode
from pcagent.store.layers import Annotated
from pcagent.store.locking import is_locked

Json = dict[str, Any]


def heading(episode: Episode) -> Json:
    header, end = episode.header, episode.end
    views = [view for view in (*(step.view for step in episode.recorded_steps[-1:]), end.view) if view]
    start = next((step.view.time for step in episode.recorded_steps if step.view), 0)
    running = end.outcome == "interrupted" and is_locked(episode.folder)
    unproved = (header.origin, end.outcome) == ("agent", "finished") and not end.evidence
    return {
        "id": episode.folder.name,
        "task": episode.task,
        "origin": header.origin,
        "created": header.created,
        "outcome": "running" if running else "unverified" if unproved else end.outcome,
        "seconds": views[-1].time - start if views else 0,
        "answer": episode.answer,
    }


def trace(episode: Episode) -> Json:
    """Frames go by their files' names: the browser lays the patches over each other itself."""
    end = episode.end
    return heading(episode) | {
        "revision": episode.header.revision,
        "isTaskCorrected": any(edit.task for edit in episode.edits),
        "difficulty": episode.difficulty,
        "planner": episode.header.planner,
        "demonstration": episode.header.demonstration,
        "parent": episode.header.parent,
        "length": len(episode.recorded_steps),
        "steps": list(map(step_json, episode.annotated)),
        "end": _view(end.view)
        | {"reason": end.reason, "evidence": end.evidence, "misses": list(map(_miss, end.misses))},
        "frames": episode.frames.names,
    }


def picture(episode: Episode, frame: int | None) -> Json | None:
    """One frame, by the files that it is made of."""
    if frame is None or frame not in episode.frames:
        return None
    names = episode.frames.names[: episode.frames.numbers.index(frame) + 1]
    whole = max((index for index, name in enumerate(names) if "+" not in name), default=0)
    return {"episode": episode.folder.name, "revision": episode.header.revision, "frame": frame, "files": names[whole:]}


def step_json(entry: Annotated) -> Json:
    step = entry.step
    return _view(step.view) | {
        "id": step.id,
        "kind": step.action.kind,
        "action": format_action(step.described),
        "performed": format_action(step.action),
        "points": points_of(step.action),
        "boxes": [element.box for element in step.elements if element],
        "element": step.element and str(step.element),
        "targets": step.targets,
        "targetsBy": entry.targets_by,
        "roundTrip": entry.round_trip,
        "thought": step.thought,
        "thoughtBy": entry.thought_by,
        "branches": [{"thought": other.thought, "action": format_action(other.action)} for other, _ in entry.branches],
        "flags": step.flags,
        "mark": entry.mark,
        "dropped": entry.dropped,
        "value": step.value,
        "attempts": list(map(_attempt, step.attempts)),
        "misses": list(map(_miss, step.misses)),
        "feedback": step.feedback,
        "followed": step.followed,
        "usage": step.usage,
    }


def _view(view: View | None) -> Json:
    if view is None:
        return {}
    return {"frame": view.frame, "time": view.time, "size": view.size, "window": view.window and view.window.title}


def _attempt(attempt: Attempt) -> Json:
    element = attempt.element and str(attempt.element)
    return {name: getattr(attempt, name) for name in ("source", "point", "accepted", "reason")} | {"element": element}


def _miss(miss: Miss) -> Json:
    return {
        "action": format_action(miss.action),
        "thought": miss.thought,
        "reason": miss.reason,
        "attempts": list(map(_attempt, miss.attempts)),
        "usage": miss.usage,
    }
