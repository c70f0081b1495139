"""Having followed every step, or having said so, is not proof. This looks for some."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pcagent.agent.casting import Casting
from pcagent.agent.signs import holds, read_off, reported, shows
from pcagent.agent.slots import Slots
from pcagent.core.actions import Read
from pcagent.core.steps import Step
from pcagent.core.waiting import wait_for
from pcagent.core.words import words
from pcagent.desktop.protocols import Scene
from pcagent.vision.ocr import Reader

# How long a page or a file may take to appear after the last step.
PATIENCE_SECONDS = 8
# Once some of the demonstration's signs are there, the rest are not long in coming.
STRAGGLER_SECONDS = 1


@dataclass(frozen=True)
class Judgement:
    """With none of them, nothing speaks for the run or against it."""

    evidence: str | None = None
    objection: str | None = None
    doubt: str | None = None


class Examiner:
    """Made before the first step: what was there already proves nothing."""

    def __init__(self, scene: Scene, expected: Sequence[str], folder: Path, casting: Casting | None) -> None:
        self._scene, self._casting = scene, casting
        self._files = {path: _stamp(path) for path in expected_files(expected, folder)}
        self._phrases = [e.removeprefix("text:").strip() for e in expected if not e.startswith("file:")]
        self._at_start = self._reported() if self._phrases or casting else []

    def judge(self, history: Sequence[Step]) -> Judgement:
        if self._files or self._phrases:
            judged = self._as_expected()
        else:
            judged = self._as_demonstrated(self._casting, history) if self._casting else Judgement()
        doubt = judged.evidence and self._casting and self._doubt(self._casting, history)
        return Judgement(doubt=doubt) if doubt else judged

    def _as_expected(self) -> Judgement:
        for path, before in self._files.items():
            if not wait_for(partial(_was_written, path, before), PATIENCE_SECONDS):
                return Judgement(objection=f"The file {path} was expected, and was not written.")
        texts = (
            self._await(lambda texts: all(holds(texts, phrase) for phrase in self._phrases)) if self._phrases else []
        )
        if missing := [phrase for phrase in self._phrases if not holds(texts, phrase)]:
            return Judgement(objection=f'The text "{missing[0]}" was expected, and is not on the screen.')
        proofs = [f"{path.name} was written" for path in self._files]
        proofs += [f'the screen shows "{phrase}"' for phrase in self._phrases if not holds(self._at_start, phrase)]
        return Judgement("; ".join(proofs) or None)

    def _as_demonstrated(self, casting: Casting, history: Sequence[Step]) -> Judgement:
        if isinstance(casting.demonstration.steps[-1].action, Read):
            taken = [step.value for step in history if isinstance(step.action, Read)]
            return Judgement("every value was read" if taken and all(taken) else None)
        slots = casting.slots(history)
        signs = [slots.fill(sign) for sign in casting.demonstration.ending().signs]
        stale = _shown(signs, self._at_start, slots)
        if not (signs := [sign for sign in signs if sign not in stale]):
            return Judgement()
        wait_for(lambda: _shown(signs, self._reported(), slots), PATIENCE_SECONDS)
        missing, telling = self._missing(signs, slots), max(signs, key=len)
        if missing == signs:
            return Judgement(objection=f'The demonstration ended with "{telling}" on the screen, and this run did not.')
        if missing:
            return Judgement(doubt=f'The demonstration ended with "{missing[0]}" on the screen, and this run did not.')
        return Judgement(f'the screen shows "{telling}", as the demonstration\'s did')

    def _doubt(self, casting: Casting, history: Sequence[Step]) -> str | None:
        """A file may have been saved, and still lack what was typed into it."""
        if stale := [step.id for step in history if isinstance(step.action, Read) and "uncertain" in step.flags]:
            return f"Step {stale[0]} read a text that had not changed, and may be an earlier answer."
        slots = casting.slots(history)
        missing = self._missing([slots.fill(text) for text in casting.demonstration.ending().typed], slots)
        return f'"{missing[0]}" should have been typed, and is not on the screen.' if missing else None

    def _missing(self, wanted: list[str], slots: Slots) -> list[str]:
        texts = self._await(lambda texts: _shown(wanted, texts, slots) == wanted, STRAGGLER_SECONDS) if wanted else []
        return [text for text in wanted if not _shown([text], texts, slots)]

    def _await(self, enough: Callable[[list[str]], bool], seconds: float = PATIENCE_SECONDS) -> list[str]:
        """The texts on the screen. OCR is slow, and is left until what programs report has proved too little."""
        texts = wait_for(lambda: next(filter(enough, [self._reported()]), None), seconds)
        return texts or self._reported() + read_off(self._scene.observe().frame, Reader())

    def _reported(self) -> list[str]:
        return reported(self._scene, self._scene.observe().window)


def _shown(wanted: list[str], texts: list[str], slots: Slots) -> list[str]:
    """With each value in it exactly: the last row's confirmation differs by little else."""
    absent = [value for value in slots.values.values() if words(value) and not holds(texts, value)]
    return [text for text in wanted if shows(texts, text) and not any(holds([text], value) for value in absent)]


def expected_files(expected: Sequence[str], folder: Path) -> list[Path]:
    return [folder / os.path.expanduser(text[5:].strip()) for text in expected if text.startswith("file:")]  # noqa: PTH111


def _was_written(path: Path, before: tuple[int, int] | None) -> bool:
    return _stamp(path) not in (None, before)


def _stamp(path: Path) -> tuple[int, int] | None:
    """None for a file that is missing or empty."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_mtime_ns, status.st_size) if status.st_size else None
