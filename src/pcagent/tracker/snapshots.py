"""Lists the elements of the window in front between a person's inputs, on a thread and a connection of its own.

From these the compiler learns each target's label, row, column and twins, and what each input brought about.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from pcagent.core.actions import Type
from pcagent.core.errors import DesktopError
from pcagent.core.events import Input, Move, Withheld
from pcagent.core.geometry import Point
from pcagent.core.locator import KINDS
from pcagent.core.roles import Role
from pcagent.core.screen import MAX_TEXT, Element, Snapshot
from pcagent.desktop.protocols import Listener, Scene
from pcagent.grounding.locating import is_sheet_cell, listed
from pcagent.store.episode import Episode
from pcagent.store.snapshots import masked

# The look-up of the element under the pointer goes first.
REST_SECONDS = 0.1
# While typing or moving goes on without a rest.
BUSY_SECONDS = 0.7
# For so long after an input, a change on the screen may be its effect.
WATCHED_SECONDS = 30
MAX_ELEMENTS, MAX_BETWEEN_INPUTS, MAX_SNAPSHOTS = 1_000, 8, 5_000
# Two texts may share fewer characters in a row by chance.
_TELLING_LENGTH = 4


class Snapshots:
    """`scene` must leave out excluded windows."""

    def __init__(self, scene: Scene, listener: Listener, hidden: Callable[[Element], bool]) -> None:
        self._scene, self._listener, self._hidden = scene, listener, hidden
        self._taken: list[Snapshot] = []
        self._shared: dict[object, Element] = {}
        self._pointer: Point | None = None
        self._stirred = self._acted = self._paused_until = -math.inf
        self._wake, self._closed = threading.Event(), threading.Event()
        self._take()
        self._thread = threading.Thread(target=self._watch, name="snapshots", daemon=True)
        self._thread.start()

    def hear(self, input: Input) -> None:
        self._stirred = time.monotonic()
        if isinstance(input, Move):
            self._pointer = input.point
        else:
            self._acted = self._stirred
        self._wake.set()

    def pause(self, paused: bool) -> None:
        self._paused_until = math.inf if paused else time.monotonic()

    def close(self) -> None:
        """Takes the last one."""
        if not self._closed.is_set():
            self._closed.set()
            self._wake.set()
            self._thread.join()
            with suppress(DesktopError):
                self._take()

    def of(self, episode: Episode, start: float) -> list[Snapshot]:
        """Timed from the episode's `start`, and without what fields hold that was not seen being entered."""
        timed = [replace(s, began=round(s.began - start, 3), ended=round(s.ended - start, 3)) for s in self._taken]
        texts = [step.action.text for step in episode.recorded_steps if isinstance(step.action, Type)]
        typed = [text[:length].strip() for text in texts for length in range(1, min(len(text), MAX_TEXT) + 1)]
        return list(_without_private_text(timed, typed, _unrecorded(episode)))

    def _watch(self) -> None:
        with suppress(DesktopError):
            while not self._closed.is_set() and self._wake.wait():
                self._follow_effects()

    def _follow_effects(self) -> None:
        pixels, began, rest, is_changing = None, time.monotonic(), 0.0, False
        while not self._closed.wait(rest + REST_SECONDS / 4):
            now, rest = time.monotonic(), 0
            if (idle := now - self._stirred) > WATCHED_SECONDS:
                return
            screen = self._listener.capture_before(now)
            is_due = pixels is None or is_changing or self._stirred > began or (screen and screen.pixels is not pixels)
            if is_due and (idle >= REST_SECONDS or now - began > BUSY_SECONDS):
                pixels, began = screen and screen.pixels, now
                is_changing = self._take()  # A program may report a change a moment after it has drawn it.
                # The one before a click matters most, so none is put off once the person has stirred again.
                rest = 0 if self._stirred > began else min(time.monotonic() - began, 1) / 2
            # A blinking caret or a video changes the screen for ever.
            self._wake.wait(idle / 8)
            self._wake.clear()

    def _take(self) -> bool:
        """Returns whether it differs from the one before."""
        began, pointer = time.monotonic(), self._pointer
        screen = self._listener.capture_before(began)
        window = screen.active if screen else self._scene.observe().window
        if window is None or window.id == self._listener.terminal or len(self._taken) >= MAX_SNAPSHOTS:
            return False
        elements = listed(self._scene, window) if began > self._paused_until else []
        after = self._listener.capture_before(ended := time.monotonic())
        if began <= self._paused_until or (after and after.active and after.active.id != window.id):
            return True
        elements = [e for e in elements if not self._hidden(e) and (e.text or e.selected or not is_sheet_cell(e))]
        if len(elements) > MAX_ELEMENTS:
            centre = pointer or window.box.centre
            near = set(map(id, sorted(elements, key=lambda e: e.box.centre.distance(centre))[:MAX_ELEMENTS]))
            elements = [element for element in elements if id(element) in near]
        shared = tuple(self._shared.setdefault((e, e.path, e.focused, e.scrolls), e) for e in elements)
        if len(self._taken) > MAX_BETWEEN_INPUTS and self._taken[-MAX_BETWEEN_INPUTS].began > self._acted:
            del self._taken[-MAX_BETWEEN_INPUTS // 2]
        self._taken.append(Snapshot(began, ended, window if shared else None, shared, pointer))
        return len(self._taken) == 1 or self._taken[-2].elements != shared


def _unrecorded(episode: Episode) -> list[tuple[float, float]]:
    """From each input that was withheld until the next step."""
    events = [event for event in episode.events() if event.view or isinstance(event.input, Withheld)]
    times = [event.input.time for event in events] + [math.inf]
    return [span for event, span in zip(events, pairwise(times), strict=True) if isinstance(event.input, Withheld)]


def _without_private_text(
    snapshots: Sequence[Snapshot], typed: Sequence[str], unrecorded: list[tuple[float, float]]
) -> Iterator[Snapshot]:
    """A field's text stays only if the recording saw all of it arrive. Otherwise MASK says that it held something."""
    fields, since = _Fields(typed), -math.inf
    for snapshot in snapshots:
        is_blind = any(start < snapshot.ended and since < end for start, end in unrecorded)
        since = snapshot.began
        private = fields.private_among(snapshot.elements, is_blind)
        yield replace(snapshot, elements=tuple(masked(snapshot.elements, private)))


class _Fields:
    """Follows what each field holds from one snapshot to the next."""

    def __init__(self, typed: Sequence[str]) -> None:
        self._entered = {"", *typed}
        self._secret: set[object] = set()  # The fields for a password, and those that were filled unrecorded.
        self._held: dict[object, str] = {}  # By place, in the last snapshot.
        self._withheld: dict[object, str] = {}  # The first text of each field that was not seen to arrive.

    def private_among(self, elements: Sequence[Element], is_blind: bool) -> list[Element]:
        """`is_blind` if there has been input since the last call that was not recorded."""
        # A password field may be made to show its text, and then has another role.
        self._secret |= {_identity(element) for element in elements if element.role == Role.PASSWORD_TEXT}
        fields = [e for e in elements if e.holds_input or (e.role in KINDS["field"] and _identity(e) in self._secret)]
        private = [field for field in fields if not self._saw_arrive(field, is_blind)]
        self._held = {_place(field): field.text for field in fields}
        return private

    def _saw_arrive(self, field: Element, is_blind: bool) -> bool:
        if field.text in self._entered:
            return True
        identity, before = _identity(field), self._held.get(_place(field))
        if is_blind and field.text != before:
            self._secret.add(identity)
        if identity in self._secret:
            return False
        # What it held may have been edited, or deleted and brought back.
        unseen = [text for text in (before, self._withheld.get(identity)) if text and text not in self._entered]
        is_new = before is not None and not any(_overlap(text, field.text) for text in unseen)
        if is_new or is_sheet_cell(field):
            self._entered.add(field.text)
            return True
        self._withheld.setdefault(identity, field.text)
        return False


def _identity(field: Element) -> object:
    return (field.name, field.label) if field.name or field.label else field.box.left


def _place(field: Element) -> object:
    return field.name, field.label, field.box.left, field.box.top


def _overlap(old: str, new: str) -> bool:
    pieces = (old[start : start + _TELLING_LENGTH] for start in range(max(1, len(old) - _TELLING_LENGTH + 1)))
    return new in old or any(piece in new for piece in pieces)
