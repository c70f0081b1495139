"""What a person changes about an episode in the page: its task, a step's words, or that it is there at all."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pcagent.app import curating, task_queue
from pcagent.app.home import library
from pcagent.app.page.lookup import folder_of, open_episode
from pcagent.app.page.requests import Text
from pcagent.app.page.trace import Json, step_json
from pcagent.core.errors import StoreError
from pcagent.store.episode import Episode
from pcagent.store.schema import Edit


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


def correct(id: str, correction: Correction) -> Json:
    episode = open_episode(id)
    if correction.revert:
        curating.revert(episode, None, correction.revert, correction.revision)
    curating.correct(episode, correction.task, correction.difficulty, correction.revision)
    now = Episode(episode.folder)
    return {"task": now.task, "difficulty": now.difficulty, "isTaskCorrected": any(edit.task for edit in now.edits)}


def correct_step(id: str, step: int, correction: StepCorrection) -> Json | None:
    episode = open_episode(id)
    if correction.revert:
        curating.revert(episode, step, correction.revert, correction.revision)
    else:
        targets = None if correction.targets is None else tuple(" ".join(text.split()) for text in correction.targets)
        edit = Edit(step=step, targets=targets, thought=correction.thought, dropped=correction.dropped)
        curating.correct_step(episode, edit, correction.revision)
    return next((step_json(entry) for entry in Episode(episode.folder).annotated if entry.step.id == step), None)


def remove(id: str, with_copies: bool) -> None:
    """A task of the list is open again once its last recording has gone."""
    folder, task_id = folder_of(id), None
    with suppress(StoreError):
        task_id = Episode(folder).header.task_id
    for each in [*(curating.sharing_steps([folder]) if with_copies else ()), folder]:
        curating.remove(str(each))
    if task_id and all(header.task_id != task_id for header in library().headers().values()):
        task_queue.mark(task_id, None)
