"""Having followed every step, or having said so, is not proof. This looks for some."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from pcagent.agent.casting import Casting
from pcagent.agent.expectations import Expected, stamp
from pcagent.agent.mishaps import mishaps
from pcagent.agent.signs import hints_at, holds, read_off, reported, shows
from pcagent.agent.slots import Slots
from pcagent.core.actions import Read
from pcagent.core.steps import Step
from pcagent.core.waiting import wait_for
from pcagent.core.words import words
from pcagent.desktop.pixels_only import is_pixels_only
from pcagent.desktop.protocols import Scene
from pcagent.vision.ocr import Reader

# How long a page or a file may take to appear after the last step.
PATIENCE_SECONDS = 8
# Once some of the demonstration's signs are there, the rest are not long in coming.
STRAGGLER_SECONDS = 1
# OCR takes a caret for a letter, so where it is the only witness it gets time for the caret to blink.
BLINK_SECONDS = 3


@dataclass(frozen=True)
class Judgement:
    """With none of them, nothing speaks for the run or against it."""

    evidence: str | None = None
    objection: str | None = None
    doubt: str | None = None


class Examiner:
    """Made before the first step: what was there already proves nothing."""

    def __init__(self, scene: Scene, expected: Expected, folder: Path, casting: Casting | None) -> None:
        self._scene, self._casting, self._phrases = scene, casting, expected.phrases
        self._files = {path: stamp(path) for path in expected.paths(folder)}
        self._first, self._reader = scene.observe(), Reader()
        self._pixels_only = is_pixels_only(self._first.window)
        self._reported_at_start = self._reported() if (self._phrases or casting) and not self._pixels_only else []

    @cached_property
    def _at_start(self) -> list[str]:
        return read_off(self._first.frame, self._reader) if self._pixels_only else self._reported_at_start

    def judge(self, history: Sequence[Step]) -> Judgement:
        if self._files or self._phrases:
            judged = self._as_expected()
        else:
            judged = self._as_demonstrated(self._casting, history) if self._casting else Judgement()
        doubt = judged.evidence and self._casting and self._doubt(self._casting, history)
        return Judgement(doubt=doubt) if doubt else judged

    def _as_expected(self) -> Judgement:
        for path, first in self._files.items():
            if not wait_for(partial(_was_written, path, first), PATIENCE_SECONDS):
                return Judgement(objection=f"The file {path} was expected, and was not written.")
        proofs = [f"{path.name} was written" for path in self._files]
        if self._phrases:
            now, by_ocr = self._await(lambda texts: all(holds(texts, p) for p in self._phrases), PATIENCE_SECONDS)
            if missing := [phrase for phrase in self._phrases if not holds(now, phrase)]:
                return Judgement(objection=f'The text "{missing[0]}" was expected, and is not on the screen.')
            before = self._before(by_ocr)
            proofs += [f'the screen shows "{phrase}"' for phrase in self._phrases if not holds(before, phrase)]
        return Judgement("; ".join(proofs) or None)

    def _as_demonstrated(self, casting: Casting, history: Sequence[Step]) -> Judgement:
        if isinstance(casting.demonstration.steps[-1].action, Read):
            taken = [step.value for step in history if isinstance(step.action, Read)]
            return Judgement("every value was read" if taken and all(taken) else None)
        slots = casting.slots(history)
        signs = _absent([slots.fill(sign) for sign in casting.demonstration.ending().signs], self._at_start, slots)
        if not signs:
            return Judgement()
        wait_for(lambda: _absent(signs, self._reported(), slots) != signs, PATIENCE_SECONDS)
        now, by_ocr = self._await(lambda texts: not _absent(signs, texts, slots), STRAGGLER_SECONDS)
        if missing := _absent(signs, now, slots):
            why = f'The demonstration ended with "{max(missing, key=len)}" on the screen, and this run did not.'
            close = missing != signs or any(hints_at(now, sign) for sign in signs)
            return Judgement(doubt=why) if close else Judgement(objection=why)
        # What programs report now, and did not at the start, is new without reading the first frame.
        unreported = _absent(signs, self._reported(), slots) if by_ocr else []
        new = [sign for sign in signs if sign not in unreported] or _absent(signs, self._before(by_ocr), slots)
        telling = next(iter(new), None)
        return Judgement(telling and f'the screen shows "{telling}", as the demonstration\'s did')

    def _doubt(self, casting: Casting, history: Sequence[Step]) -> str | None:
        """A file may have been saved, and still lack what was typed into it."""
        if mishap := next(mishaps(history, casting.demonstration), None):
            return mishap
        slots, ending = casting.slots(history), casting.demonstration.ending()
        typed, quoted = (list(map(slots.fill, texts)) for texts in (ending.typed, ending.quoted))

        def lacking(texts: list[str]) -> list[str]:
            return _absent(typed, texts, slots) + [text for text in quoted if words(text) and not holds(texts, text)]

        missing = (typed or quoted) and lacking(self._await(lambda texts: not lacking(texts), STRAGGLER_SECONDS)[0])
        return f'"{missing[0]}" should have been typed, and is not on the screen.' if missing else None

    def _await(self, enough: Callable[[list[str]], bool], seconds: float) -> tuple[list[str], bool]:
        """The texts on the screen, and whether it took OCR: that is slow, and left until reports prove too little."""
        seconds = max(seconds, BLINK_SECONDS * self._pixels_only)
        if texts := wait_for(lambda: next(filter(enough, [self._reported()]), None), seconds):
            return texts, False
        if self._pixels_only:
            return self._reported(), False
        return self._reported() + read_off(self._scene.observe().frame, self._reader), True

    def _before(self, by_ocr: bool) -> list[str]:
        return self._at_start + (read_off(self._first.frame, Reader()) if by_ocr else [])

    def _reported(self) -> list[str]:
        """Where nothing is ever reported, OCR stands in from the start."""
        seen = self._scene.observe()
        return read_off(seen.frame, self._reader) if self._pixels_only else reported(self._scene, seen.window)


def _absent(wanted: list[str], texts: list[str], slots: Slots) -> list[str]:
    """Each value must be there exactly: the last row's confirmation differs by little else."""
    lacking = [value for value in slots.values.values() if words(value) and not holds(texts, value)]
    return [text for text in wanted if not shows(texts, text) or any(holds([text], value) for value in lacking)]


def _was_written(path: Path, before: object) -> bool:
    return stamp(path) not in (None, before)
