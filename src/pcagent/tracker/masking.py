"""Holds typing in memory until there is evidence that it was shown. Without evidence it is masked.

The evidence is the program's report of an ordinary field or a plain control, or else the text itself on the screen.
"""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import pairwise

from pcagent.core.actions import Type
from pcagent.core.events import ButtonDown, Event, Input, KeyDown, KeyUp, Withheld
from pcagent.core.keys import MODIFIERS
from pcagent.core.merge import merge, types_text
from pcagent.desktop.protocols import Capture, Notice
from pcagent.tracker.fields import FieldLog
from pcagent.tracker.legibility import SHORTEST_PIECE, Legibility, Screen, folded
from pcagent.tracker.writer import Admitted
from pcagent.vision.bands import Bands
from pcagent.vision.likeness import changed_pixels
from pcagent.vision.ocr_process import OcrProcess

# How long a busy program may take to report or to draw what was typed.
EVIDENCE_SECONDS = 1.5
# By then a program that is not busy has drawn a key's effect.
DRAWN_SECONDS = 0.3
# Longer typing is judged in parts, and so is typing with a pause in it.
LONGEST_RUN, PAUSE_SECONDS = 24, 5
# So few keys prove little by themselves, so they wait much longer for what follows.
FEW_KEYS, FEW_KEYS_PAUSE_SECONDS = 2, 60
# A shortcut, such as the letter for a painting tool, changes more than one line of a field: a dot, a caret and a
# placeholder. In GIMP the least was 752 pixels in 34 rows.
SHORTCUT_PIXELS, SHORTCUT_ROWS = 500, 30
# A picture is kept for every so many keys, in case the text scrolls out of its field.
KEYS_A_SCREEN = 3
# Typing is masked unread if OCR hangs, or falls so far behind that the waiting pictures take this much.
OCR_SECONDS, BACKLOG_BYTES = 60, 256 << 20
OCR_IDLE_SECONDS = 30

# They change what the next keys type.
_SHIFTS = ("shift", "ctrl", "capslock", "numlock", "")
# In a password field these say nothing about the password, and a task cannot be followed without them.
_LEAVE_A_FIELD = ("tab", "enter", "esc")
_EDIT_A_FIELD = ("backspace", "delete", "left", "right", "home", "end")


@dataclass(eq=False)
class _Run:
    """Keys typed in a row: characters, Backspace and Shift. Any other key or a click ends it."""

    entries: list[Admitted] = field(default_factory=list)
    first: Admitted | None = None  # The first key that typed. Only its screen can become a step's.
    text: str = ""  # With Backspace and input methods applied.
    struck: str = ""  # What each key gave, erased or not.
    last: float = 0
    screens: list[Screen] = field(default_factory=list)
    paused_on: Bands | None = None
    submitted: list[Bands] = field(default_factory=list)
    typed_after: str = ""
    watched: bool = False  # Whether it has all its screens.
    end: float | None = None
    ended_by: Input | None = None  # None where it was only cut.
    check: tuple[float, Future[bool]] | None = None  # Since when OCR has been at it.

    @property
    def start(self) -> float:
        return self.entries[0].input.time

    @property
    def pid(self) -> int | None:
        return _pid(self.first) if self.first else None

    def add(self, entry: Admitted) -> None:
        key = entry.input
        if isinstance(key, KeyDown):
            self.last = key.time
        if isinstance(key, KeyDown) and (types_text(key) or key.key == "backspace"):
            if entry.capture and (len(self.struck) == 1 or len(self.struck) % KEYS_A_SCREEN == 0):
                self.see(entry.capture.pixels)
            self.first, self.struck, self.paused_on = self.first or entry, self.struck + key.text, None
            steps = merge(Event(0, each.input) for each in [*self.entries, entry])
            self.text = "".join(step.action.text for step in steps if isinstance(step.action, Type))
        self.entries.append(Admitted(key))

    def see(self, pixels: Bands) -> None:
        self.screens.append(Screen(self.text, pixels))

    def follow(self, entry: Admitted, effect: Bands | None) -> None:
        """Takes the screen from input that came after it. `effect` is the screen a little after that input."""
        if self.submitted:
            return
        self.typed_after += _character(entry.input)
        if entry.capture:
            if len(self.screens) > 3 and all(screen.typed == self.text for screen in self.screens[-3:]):
                self.screens.pop()
            self.see(entry.capture.pixels)
        # The next field may show the same characters: a PIN of 1234, and then a postcode of 12345.
        text = folded(self.text)
        if self.screens and (_submits(entry.input) or text[: (len(text) + 1) // 2] in folded(self.typed_after)):
            self.submitted = [effect or self.screens[-1].pixels]

    def watch_last(self, pixels: Bands | None) -> None:
        self.watched = True
        if pixels and self.submitted:
            self.submitted.append(pixels)
        elif pixels:
            self.see(pixels)

    def bytes(self) -> int:
        pixels = [screen.pixels for screen in self.screens]
        return sum(later.bytes_unshared(earlier) for earlier, later in pairwise(pixels))

    def kept(self, with_erased: bool) -> Iterator[Admitted]:
        """Characters that were erased again may never have been shown, so they can be left out."""
        entries: list[Admitted] = []
        for entry in self.entries:
            typed = [index for index, each in enumerate(entries) if _character(each.input)]
            if not with_erased and typed and isinstance(entry.input, KeyDown) and entry.input.key == "backspace":
                del entries[typed[-1]]
            else:
                entries.append(entry)
        first = self.first
        for entry in entries:
            if first and isinstance(entry.input, KeyDown) and types_text(entry.input):
                entry, first = replace(first, input=entry.input), None
            yield entry


class Masking:
    """Is told of everything as it is heard, is given each input to write a little later, and releases it in order."""

    def __init__(self, capture_before: Callable[[float], Capture | None]) -> None:
        self._capture_before, self._fields = capture_before, FieldLog()
        self._queue: deque[Admitted | _Run] = deque()
        self._open: _Run | None = None
        self._ocr, self._worker = OcrProcess(), ThreadPoolExecutor(1, "ocr")
        self._ocr_used: float | None = None
        self._after_cut = False  # Whether the last thing released was shown, and cut off by its length or a pause.
        self._keys_down: set[str] = set()
        self._withholding: str | None = None

    @property
    def holding(self) -> bool:
        return bool(self._queue)

    def hear(self, heard: Input | Notice) -> None:
        self._fields.hear(heard)

    def add(self, entry: Admitted) -> None:
        input, run = entry.input, self._open
        if run and isinstance(input, KeyUp):
            run.add(entry)
            return
        joins = isinstance(input, KeyDown) and (
            types_text(input) or input.key in _SHIFTS or bool(run and run.text and _erases(input))
        )
        if run and not joins:
            self._end(input.time, input)
        elif run and len(run.struck) >= LONGEST_RUN and _character(input):
            self._end(input.time)
        if isinstance(input, KeyDown | ButtonDown):
            effect = self._screen_at(input.time + DRAWN_SECONDS) if _submits(input) else None
            for waiting in self._runs():
                if waiting.end and input.time < waiting.end + EVIDENCE_SECONDS:
                    waiting.follow(entry, effect)
        if not joins:
            self._queue.append(entry)
            return
        if self._open is None:
            self._open = _Run()
            self._queue.append(self._open)
        self._open.add(entry)

    def release(self, now: float) -> Iterator[Admitted]:
        """What may be written. All input until `now` has been added."""
        self._watch_pause(now)
        for run in self._runs():
            if run.end and not run.watched and now >= run.end + EVIDENCE_SECONDS:
                run.watch_last(self._screen_at(run.end + EVIDENCE_SECONDS))
        while self._queue:
            head = self._queue[0]
            self._fields.forget_before(head.start if isinstance(head, _Run) else head.input.time)
            entries = self._judged(head, now) if isinstance(head, _Run) else self._outside_a_run(head)
            if entries is None:
                return
            self._queue.popleft()
            self._open = None if head is self._open else self._open
            yield from filter(self._passes, entries)
        self._fields.forget_before(now)
        if self._ocr_used and now > self._ocr_used + OCR_IDLE_SECONDS:
            self._ocr_used = None
            self._ocr.close()

    def finish(self, now: float) -> None:
        """No more input will come."""
        if self._open:
            self._end(min(now, self._open.last + DRAWN_SECONDS))

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)
        self._ocr.close()

    def _runs(self) -> Iterator[_Run]:
        return (each for each in self._queue if isinstance(each, _Run))

    def _end(self, time: float, by: Input | None = None) -> None:
        assert self._open
        self._open.end, self._open.ended_by, self._open = time, by, None

    def _watch_pause(self, now: float) -> None:
        if (run := self._open) is None:
            return
        if run.first and not run.paused_on and now > run.last + DRAWN_SECONDS:
            run.paused_on = self._screen_at(run.last + DRAWN_SECONDS)
            if run.paused_on:
                run.see(run.paused_on)
        if now > run.last + (PAUSE_SECONDS if len(run.struck) > FEW_KEYS else FEW_KEYS_PAUSE_SECONDS):
            self._end(now)

    def _judged(self, run: _Run, now: float) -> list[Admitted] | None:
        """None until it can be told."""
        ended, until = run.end is not None, (run.end or now) + EVIDENCE_SECONDS
        if not ended and len(run.struck) <= FEW_KEYS and now < run.last + DRAWN_SECONDS:
            return None
        for text in dict.fromkeys((run.struck, run.text)):
            if not run.struck or self._fields.take_insertion(text, run.start, run.last, until, run.pid):
                self._after_cut = False
                return list(run.kept(with_erased=text == run.struck))
        if run.end is None or (now < until and folded(run.struck)):
            return None
        shown = self._was_shown(run, run.end, now)
        if shown is None:
            return None
        self._after_cut = shown and run.ended_by is None
        assert run.first
        if shown:
            return list(run.kept(with_erased=False))
        return [replace(run.first, input=Withheld(run.first.input.time, "password"))]

    def _was_shown(self, run: _Run, end: float, now: float) -> bool | None:
        """For text of which no field has reported taking it in."""
        length = len(folded(run.text))
        if self._fields.kind_at(end, run.pid) == "password":
            return False
        if self._withholding == "password" and length < SHORTEST_PIECE:
            return False
        if not length or (self._after_cut and length <= FEW_KEYS):
            return True
        if self._fields.was_in_plain_control(run.start, run.last, end + EVIDENCE_SECONDS, run.pid) or _is_shortcut(run):
            return True
        return self._is_legible(run, now)

    def _is_legible(self, run: _Run, now: float) -> bool | None:
        if run.check is None:
            backlog = sum(each.bytes() for each in self._runs())
            if not (run.first and run.first.capture) or backlog > BACKLOG_BYTES:
                return False
            legibility = Legibility(run.text, run.screens, run.submitted, self._ocr.read)
            run.check = now, self._worker.submit(legibility.was_shown)
        since, answer = run.check
        self._ocr_used = now
        if not answer.done():
            if now > since + OCR_SECONDS:
                self._ocr.close()
            return None
        try:
            return answer.result()
        except OSError:
            return False

    def _outside_a_run(self, entry: Admitted) -> list[Admitted]:
        key = entry.input
        if not isinstance(key, KeyUp):
            self._after_cut = False
        if not isinstance(key, KeyDown) or key.key in _LEAVE_A_FIELD:
            return [entry]
        if self._fields.kind_at(key.time, _pid(entry)) == "password":
            pastes = key.key == "v" or (key.key == "insert" and key.modifiers)
            return [replace(entry, input=Withheld(key.time, "password"))] if pastes else []
        return [] if self._withholding == "password" and key.key in _EDIT_A_FIELD else [entry]

    def _passes(self, entry: Admitted) -> bool:
        """A key's release names it too. One event stands for all withheld input in a row, so no length is kept."""
        match entry.input:
            case KeyUp(key=key):
                was_down = key in self._keys_down
                self._keys_down.discard(key)
                return was_down
            case Withheld(reason=reason):
                self._keys_down.clear()
                before, self._withholding = self._withholding, reason
                return before != reason
            case KeyDown(key=key):
                self._keys_down.add(key)
                if key in (*MODIFIERS, *_SHIFTS) and not _character(entry.input):
                    return True
        self._withholding = None
        return True

    def _screen_at(self, time: float) -> Bands | None:
        capture = self._capture_before(time)
        return capture.pixels if capture else None


def _is_shortcut(run: _Run) -> bool:
    """A key or two that did something large, and were not entered as a text is."""
    entered = isinstance(run.ended_by, KeyDown) and run.ended_by.key in ("enter", "tab")
    effect = run.paused_on or next((screen.pixels for screen in run.screens if screen.typed == run.text), None)
    if len(run.struck) > FEW_KEYS or entered or effect is None or not (run.first and run.first.capture):
        return False
    before = run.first.capture
    if effect.size != before.pixels.size:
        return False
    changed = changed_pixels(before.pixels, effect)
    rows = int(changed.any(axis=1).sum())
    return rows >= SHORTCUT_ROWS * before.scale and int(changed.sum()) >= SHORTCUT_PIXELS * before.scale**2


def _character(input: Input) -> str:
    return input.text if isinstance(input, KeyDown) else ""


def _erases(key: KeyDown) -> bool:
    return key.key == "backspace" and set(key.modifiers) <= {"shift"}


def _submits(input: Input) -> bool:
    return isinstance(input, ButtonDown) or (isinstance(input, KeyDown) and input.key == "enter")


def _pid(entry: Admitted) -> int | None:
    return entry.capture.window.pid if entry.capture and entry.capture.window else None
