"""Having come to the end, or having said so, is no proof. These check what a person expects a run to leave."""

import os
import re
import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PIL.Image import Image

from pcagent.core.actions import Action, Wait
from pcagent.core.errors import UserError
from pcagent.core.geometry import Box
from pcagent.core.patterns import escape, is_within
from pcagent.core.roles import Role
from pcagent.core.screen import MAX_TEXT, Element, Observation
from pcagent.core.steps import End
from pcagent.core.waiting import wait_for
from pcagent.desktop.pixels_only import IGNORED, is_pixels_only, parsed
from pcagent.desktop.protocols import Scene
from pcagent.vision.likeness import identical

# How long a page or a file may take to appear after the last step.
PATIENCE_SECONDS = 8

NO_EFFECT = "Nothing that was sent changed the screen."

COMPLAINT = re.compile(
    r"(?<!\bno )(?<!\b0 )\b(?:errors?|invalid|fail(?:ed|ure)|denied|forbidden|cannot|can['’]t|could ?n[o'’]t|unable"
    r"|is required|already exists?|not (?:found|saved|sent|added|created|updated|valid|allowed))\b|错误|失败|无效",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|[。！？\n]")

_FIELDS = frozenset({Role.ENTRY, Role.COMBO_BOX, Role.SPIN_BUTTON, Role.DATE_EDITOR})
# Where a field and an editor's page have one role, a taller one is a page, and what it holds is the work itself.
_TALLEST_FIELD = 48


@dataclass(frozen=True)
class Verdict:
    """Passed with `evidence`, failed with an `objection`, and otherwise unknown. A `doubt` outweighs evidence."""

    evidence: str | None = None
    objection: str | None = None
    doubt: str | None = None
    unchecked: str | None = None  # What could not be read back.


@dataclass(frozen=True)
class Expected:
    files: Sequence[str] = ()
    phrases: Sequence[str] = ()

    @classmethod
    def parse(cls, texts: Iterable[str]) -> "Expected":
        files, phrases = list[str](), list[str]()
        for text in texts:
            into, what = (files, text[5:]) if text.startswith("file:") else (phrases, text.removeprefix("text:"))
            if not what.strip():
                raise UserError("An --expect is empty.", 'Write it like "text:Thank you" or "file:poster.pptx".')
            into.append(what.strip())
        return cls(files, phrases)

    def paths(self, folder: Path) -> list[Path]:
        return [path_in(folder, name) for name in self.files]


class Checks:
    """Made before the first step: what was there already proves nothing."""

    def __init__(self, scene: Scene, expected: Expected, folder: Path) -> None:
        self._scene, self._phrases = scene, expected.phrases
        self._files = {path: stamp(path) for path in expected.paths(folder)}
        self._first = scene.observe()
        self._at_start = self._reported(self._first) if self._phrases else ""

    def hold(self) -> bool:
        """Whether something is expected, and all of it has come about. It does not wait."""
        if not all(was_written(path, first) for path, first in self._files.items()):
            return False
        if not self._phrases:
            return bool(self._files)
        is_new = self._missing(self._at_start) == list(self._phrases)
        return is_new and not self._missing(self._reported(self._scene.observe()))

    def verdict(self, planners: Verdict | None) -> Verdict:
        own = self._own()
        if planners is None:
            return own
        evidence = own.evidence if self._files or self._phrases else planners.evidence
        objection = own.objection or (None if own.evidence else planners.objection)
        return Verdict(None if planners.doubt else evidence, objection, planners.doubt, planners.unchecked)

    def _own(self) -> Verdict:
        for path, first in self._files.items():
            if not wait_for(partial(was_written, path, first), PATIENCE_SECONDS):
                return Verdict(objection=f"The file {path} was expected, and was not written.")
        proofs = [f"{path.name} was written" for path in self._files]
        if self._phrases:
            before = self._at_start
            if not wait_for(lambda: not self._missing(self._reported(self._scene.observe())), PATIENCE_SECONDS):
                seen = self._scene.observe()
                if missing := self._missing(f"{self._reported(seen)} {self._drawn(seen, self._fields(seen))}"):
                    where = self._where(escape(missing[0]), seen)
                    return Verdict(objection=f'The text "{missing[0]}" was expected, and is {where}.')
                before = f"{before} {self._drawn(self._first)}"
            proofs += [f'the screen shows "{phrase}"' for phrase in self._missing(before)]
        return Verdict("; ".join(proofs) or None)

    def _missing(self, text: str) -> list[str]:
        return [phrase for phrase in self._phrases if not is_within(escape(phrase), text)]

    def _reported(self, seen: Observation) -> str:
        """Without what stands in fields, which is there whether or not the form was sent."""
        shown = (e for e in self._scene.elements() if not (e.covered or _is_a_field(e)))
        outside = (e for e in shown if not any(above.role in _FIELDS for above in e.ancestors))
        texts = (t for e in outside for t in dict.fromkeys((e.name, e.text)) if e.editable or not self._denies(t))
        title = seen.window.title if seen.window else ""
        return " ".join(["" if self._denies(title) else title, *texts])

    def _denies(self, text: str) -> bool:
        return any(denies(text, escape(phrase)) for phrase in self._phrases)

    def _where(self, phrase: str, seen: Observation) -> str:
        if any(is_within(phrase, field.text) for field in self._fields(seen)):
            return "only in a field"
        texts = (text for e in self._scene.elements() or parsed(seen.frame).elements for text in (e.name, e.text))
        return next((f'only in "{text[:MAX_TEXT]}"' for text in texts if denies(text, phrase)), "not on the screen")

    def _fields(self, seen: Observation) -> list[Element]:
        return [e for e in self._scene.elements() or parsed(seen.frame).elements if _is_a_field(e) and not e.covered]

    def _drawn(self, seen: Observation, without: Sequence[Element] = ()) -> str:
        def is_outside(box: Box) -> bool:
            return not any(field.box.contains(box.centre) for field in without)

        # A line may run from a label into its field.
        lines = (line for line in parsed(seen.frame).lines if not self._denies(line.text))
        return " ".join(line.text for line in lines if all(is_outside(part.box) for part in line.words or [line]))


class InputCheck:
    """Notices input that goes nowhere, on a desktop that can show this only by not changing."""

    def __init__(self) -> None:
        self._before: Image | None = None  # The screen that the last input went to, for as long as it stays the same.
        self._heard = False

    def sent(self, action: Action, seen: Observation) -> None:
        if is_pixels_only(seen.window) and not isinstance(action, Wait):
            self._before = seen.frame

    def awaited(self, frame: Image) -> bool:
        """Whether the last input has yet to change anything."""
        if self._before and not identical(self._before, frame):
            self._before, self._heard = None, True
        return self._before is not None

    def none_came(self, frame: Image) -> bool:
        return self.awaited(frame) and not self._heard

    def weigh(self, end: End, frame: Image) -> End:
        """A run that never changed the screen has not finished, whatever its planner says."""
        if not self.none_came(frame) or end.evidence or end.outcome == "stopped" or IGNORED in (end.reason or ""):
            return end
        reason = " ".join(filter(None, [end.reason, NO_EFFECT, IGNORED]))
        return replace(end, outcome="failed" if end.outcome == "finished" else end.outcome, reason=reason)


def denies(text: str, phrase: str) -> bool:
    """Whether the phrase stands there only in a complaint, as "saved" does in "It could not be saved"."""
    holding = [sentence for sentence in _SENTENCE_END.split(text) if is_within(phrase, sentence)]
    return bool(holding) and not COMPLAINT.search(phrase) and all(map(COMPLAINT.search, holding))


def _is_a_field(element: Element) -> bool:
    if element.editable and (element.drawn or element.role == Role.TEXT):
        return element.box.height <= _TALLEST_FIELD
    return element.role in _FIELDS


def path_in(folder: Path, name: str) -> Path:
    return folder / os.path.expanduser(name)  # noqa: PTH111 (Path's raises on "~x")


def stamp(path: Path) -> tuple[int, int] | None:
    """Changes when the file is written. None for one that is missing or empty, and for a folder."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_mtime_ns, status.st_size) if stat.S_ISREG(status.st_mode) and status.st_size else None


def was_written(path: Path, before: object) -> bool:
    return stamp(path) not in (None, before)
