"""Reads AgentNet and AgentNetBench: a JSON object for each task, with steps in pyautogui text."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from pcagent.core.actions import Fail, Finish, Wait
from pcagent.core.errors import UserError
from pcagent.core.geometry import Point
from pcagent.core.pyautogui_text import parse_pyautogui
from pcagent.datasets.importing.folder import SourceFolder
from pcagent.datasets.importing.recording import Draft, Picture, Recording, outcome_of, sizes_of, text_or_none
from pcagent.datasets.importing.records import Record, located, records

_NOT_COMPLETED = "AgentNet judged the task not completed"


class _Step(BaseModel):
    """Where a field has two names, the second is AgentNetBench's."""

    image: str | None = None
    code: str = Field(validation_alias=AliasChoices(AliasPath("value", "code"), "action"))
    thought: str | None = Field(
        None, validation_alias=AliasChoices(AliasPath("value", "thought"), AliasPath("inner_monologue", "thought"))
    )
    # Despite their names, these two judge the step that they stand in.
    correct: bool | None = Field(None, validation_alias=AliasPath("value", "last_step_correct"))
    redundant: bool | None = Field(None, validation_alias=AliasPath("value", "last_step_redundant"))

    @property
    def mark(self) -> str | None:
        if self.correct is False:
            return "AgentNet judged it wrong"
        return "AgentNet judged it redundant" if self.redundant else None


class _Task(BaseModel, coerce_numbers_to_str=True):
    task_id: str | None = None
    instruction: str | None = Field(None, validation_alias=AliasChoices("instruction", "user_task_description"))
    summary: str | None = Field(
        None, validation_alias=AliasChoices("natural_language_task", "high_level_task_description")
    )
    steps: list[_Step] = Field(validation_alias=AliasChoices("traj", "steps"), min_length=1)
    task_completed: bool | None = None
    task_difficulty: float | None = None
    reason: str | None = None

    @property
    def difficulty(self) -> str | None:
        if self.task_difficulty is None:
            return None
        return "easy" if self.task_difficulty <= 3 else "medium" if self.task_difficulty <= 6 else "hard"


def read(format: str, path: Path, folder: SourceFolder) -> Iterator[Recording | UserError]:
    for record in records(path):
        try:
            yield _recording(format, record, folder)
        except UserError as error:
            yield located(record.where, error, "The recording is skipped.")


def _recording(format: str, record: Record, folder: SourceFolder) -> Recording:
    task = record.read(_Task)
    pictures: list[Picture | None] = []
    missing: dict[int, UserError] = {}
    for number, step in enumerate(task.steps, 1):
        try:
            pictures.append(folder.picture(step.image))
        except UserError as error:
            pictures.append(None)
            missing[number] = error
    if not any(pictures):
        raise UserError(f"{missing[1].problem} With no picture at all, its points cannot be placed.", missing[1].remedy)
    drafts = _drafts(task.steps, pictures)
    outcome, reason = outcome_of(drafts), None
    if task.task_completed is False and outcome == "finished":
        outcome, reason = "failed", text_or_none(task.reason) or f"{_NOT_COMPLETED}."
        drafts[-1] = replace(drafts[-1], mark=_NOT_COMPLETED)
    return Recording(
        source=f"{format} {task.task_id or record.path.stem}",
        platform="unknown",
        task=text_or_none(task.instruction) or text_or_none(task.summary),
        task_id=task.task_id,
        difficulty=task.difficulty,
        drafts=drafts,
        outcome=outcome,
        reason=reason,
        problems=[
            located(f"{record.where}, step {number}", error, "The step is kept without it.")
            for number, error in missing.items()
        ],
    )


def _drafts(steps: list[_Step], pictures: list[Picture | None]) -> list[Draft]:
    drafts: list[Draft] = []
    pointer: Point | None = None
    for number, (step, picture, size) in enumerate(zip(steps, pictures, sizes_of(pictures), strict=True), 1):
        try:
            actions, pointer = parse_pyautogui(step.code, size, pointer)
        except UserError as error:
            raise UserError(f"Step {number}: {error.problem}", error.remedy) from error
        if drafts and isinstance(drafts[-1].action, Finish | Fail):
            drafts[-1] = replace(drafts[-1], mark="the work went on after it")
        mark = step.mark if actions else "it only moved the pointer, or typed nothing"
        first, *others = actions or [Wait()]
        # The picture and the thought belong to the first action: nobody saw the screen before the others.
        drafts.append(Draft(first, picture, thought=text_or_none(step.thought), mark=mark))
        drafts.extend(Draft(action, mark=mark) for action in others)
    return drafts
