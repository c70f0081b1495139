"""What a planner is told of the steps so far. However many there are, it stays within a few thousand words."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pcagent.core.actions import Read
from pcagent.core.steps import Miss, Step

RECENT = 10
MAX_SPANS = 8
MAX_NOTES_LENGTH = 6000
_NOTE = re.compile(r"(?:\bNote|备注|笔记)[:：]\s*(.+)", re.DOTALL)
_CHECKLIST = re.compile(r"\bChecklist:\s*([-*\[].*?)(?=\bNote:|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Span:
    """Older steps, told by where they took place, what they typed, and the last thought."""

    first: int
    last: int
    windows: list[str]
    typed: str
    thought: str


@dataclass(frozen=True)
class Memory:
    summary: list[Span]
    recent: list[tuple[int, Step]]  # Each with its number.
    notes: list[str]  # The planner's own, and the values that it read. The oldest give way.
    checklist: str  # The planner's latest.

    @classmethod
    def of(cls, history: Sequence[Step], misses: Sequence[Miss] = (), only: int | None = None) -> "Memory":
        """What was thought counts even if its action was refused. `misses` are those since the last step.

        A command is one step, however many actions it took. With `only`, that many are told and none is summed up.
        """
        decisions: list[Step | Miss] = []
        for step in history:
            decisions += *step.misses, step
        decisions += misses
        checklists = [found[1] for each in decisions if (found := _CHECKLIST.search(each.thought or ""))]
        history = [step for step in history if not step.continues]
        older = max(0, len(history) - (only or RECENT))
        length = RECENT * max(1, math.ceil(older / (RECENT * MAX_SPANS)))
        spans = [_span(start + 1, history[start : min(start + length, older)]) for start in range(0, older, length)]
        return cls(
            [] if only else spans,
            list(enumerate(history[older:], older + 1)),
            _notes(decisions),
            clipped("".join(checklists[-1:]), 1500),
        )


def clipped(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def _span(first: int, steps: Sequence[Step]) -> Span:
    windows = (step.view.window for step in steps if step.view and step.view.window)
    titles = dict.fromkeys(clipped(window.title, 80) for window in windows if not window.dialog)
    thought = next((step.thought for step in reversed(steps) if step.thought), "")
    texts = (s.command.partition(" with: ")[2] if s.command else getattr(s.action, "text", "") for s in steps)
    typed = clipped(" | ".join(clipped(text, 40) for text in texts if text), 200)
    return Span(
        first,
        first + len(steps) - 1,
        list(titles)[-3:],
        typed,
        clipped(_NOTE.sub("", _CHECKLIST.sub("", thought)), 300),
    )


def _notes(decisions: Sequence[Step | Miss]) -> list[str]:
    notes: dict[str, str] = {}
    for step in decisions:
        if note := _NOTE.search(_CHECKLIST.sub("", step.thought or "")):
            notes[note[1]] = clipped(note[1], 1000)
        if isinstance(step, Step) and isinstance(step.action, Read):
            notes.pop(step.action.name, None)
            value = clipped(step.value or "", 1000)
            notes[step.action.name] = f'The value {step.action.name} is "{value}"'
    kept, room = [], MAX_NOTES_LENGTH
    for text in reversed(notes.values()):
        if (room := room - len(text)) < 0:
            break
        kept.append(text)
    return kept[::-1]
