"""A recording that has been read and is not yet stored: what every format's reader gives."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from pcagent.core.action_text import format_action
from pcagent.core.actions import Action, Fail, Finish
from pcagent.core.errors import UserError
from pcagent.core.geometry import Size
from pcagent.core.screen import Element
from pcagent.core.steps import Outcome


@dataclass(frozen=True)
class Picture:
    path: Path
    size: Size
    sha256: str


@dataclass(frozen=True)
class Draft:
    """A step as its source has it. `time` is in seconds, on the source's clock."""

    action: Action
    picture: Picture | None = None
    time: float | None = None
    elements: tuple[Element | None, ...] = ()
    targets: tuple[str, ...] = ()
    thought: str | None = None
    mark: str | None = None


@dataclass(frozen=True)
class Recording:
    source: str
    platform: str
    task: str | None
    task_id: str | None
    difficulty: str | None
    drafts: list[Draft]
    outcome: Outcome
    problems: list[UserError]
    reason: str | None = None

    def digest(self) -> str:
        """Of what was read, so the same for every copy and every way of writing the files."""
        steps = [
            (
                format_action(draft.action),
                draft.picture and draft.picture.sha256,
                draft.time,
                [element and (element.name, element.box) for element in draft.elements],
                draft.targets,
                draft.thought,
                draft.mark is not None,
            )
            for draft in self.drafts
        ]
        content = json.dumps([self.task, self.task_id, self.difficulty, self.outcome, steps])
        return hashlib.sha256(content.encode()).hexdigest()[:12]


def outcome_of(drafts: list[Draft]) -> Outcome:
    match drafts[-1].action:
        case Finish():
            return "finished"
        case Fail():
            return "failed"
    return "interrupted"


def sizes_of(pictures: list[Picture | None]) -> list[Size]:
    """A missing picture has the size of the one before it, or else the one after. Empty where all are missing."""
    size = next((picture.size for picture in pictures if picture), None)
    return [size := picture.size if picture else size for picture in pictures] if size else []


def text_or_none(text: str | None) -> str | None:
    return (text or "").strip() or None
