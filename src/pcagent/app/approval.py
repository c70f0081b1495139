"""The person behind a run: their consent, their hotkeys, and their hand on the mouse."""

import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from queue import Empty, Queue
from typing import BinaryIO

from pcagent.agent.safety import RISKY, TERMINALS, Concern, Reach, Safety, translations
from pcagent.agent.supervisor import BY_THE_USER, Stop, Supervisor
from pcagent.app.options import RunOptions
from pcagent.app.settings import Settings
from pcagent.core.action_text import format_action
from pcagent.core.actions import Wait
from pcagent.core.errors import UserError
from pcagent.core.progress import Say
from pcagent.desktop.exclusions import PASSWORD_MANAGERS
from pcagent.desktop.protocols import Watch
from pcagent.desktop.session import Session
from pcagent.workflow.binding import Bound
from pcagent.workflow.preview import reaches

PAUSE_SECONDS, ANSWER_SECONDS = 4, 600
HOTKEYS = "Ctrl+Alt+Q stops, and moving the mouse pauses."
_WORKING = "pcagent is at work.  Ctrl+Alt+Q stops"
_STANDING_BY = "Your turn"
_PAUSED = "Paused while you use the mouse.  Ctrl+Alt+Q stops"


def safety_of(settings: Settings) -> Safety:
    denied = (*TERMINALS, *PASSWORD_MANAGERS) if settings.denied is None else settings.denied
    return Safety(RISKY if settings.risky is None else settings.risky, denied)


class Approval:
    """Setting `stop` ends every run before its next action.

    `terminal` gives their answers, a line each. `page` shows them a question, or None once it is over, and whoever
    shows it calls `answer`.
    """

    def __init__(
        self,
        options: RunOptions,
        settings: Settings,
        say: Say,
        terminal: BinaryIO | None = None,
        page: Callable[[str | None], None] | None = None,
    ) -> None:
        self._safety = safety_of(settings)
        self._allowed = {word.strip().casefold() for words in options.allow for word in words.split(",")}
        self.confirms, self.say, self.stop = options.confirm, say, threading.Event()
        self._terminal, self._answers, self._one_question = terminal, Queue[bool | None](), threading.Lock()
        self._page, self._reading = page, False
        self.is_watched = False  # Whether their hotkeys are heard.
        self._supervision: _Supervision | None = None  # Of the screen on which they are.

    @property
    def is_attended(self) -> bool:
        """Whether there is a terminal or a page to ask in."""
        return bool(self._terminal or self._page)

    @property
    def words(self) -> tuple[str, ...]:
        """Those that may call for consent."""
        return *(each for word in self._safety.risky for each in translations(word)), *self._safety.denied

    def concerns(self, reach: Reach) -> list[Concern]:
        return [concern for concern in self._safety.concerns(reach) if concern.word.casefold() not in self._allowed]

    def consent_beforehand(self, workflow: Bound) -> None:
        """What a workflow will need is asked now, so that nobody has to stay for it."""
        steps = list(workflow.steps())
        for number, reach in () if self.confirms else reaches(steps):
            for concern in self.concerns(reach):
                problem = f"Step {number}, `{steps[number - 1]}`, needs your consent: {concern.why}."
                if not self.agrees(f"{problem} Allow that throughout?", by_hotkey=False):
                    raise UserError(problem, f'Add --allow "{concern.word}".')
                self._allowed.add(concern.word.casefold())

    def agrees(self, question: str, by_hotkey: bool) -> bool:
        """Silence is a no."""
        with self._one_question:
            if not (self._terminal or self._page or by_hotkey) or self.stop.is_set():
                return False
            while not self._answers.empty():  # A hotkey pressed before the question is no answer to it.
                self._answers.get()
            ways = ["type y or n"] * bool(self._terminal) + ["press Ctrl+Alt+Y or Ctrl+Alt+N"] * by_hotkey
            self.say(f"{question} ({', or '.join(ways)})" if ways else question)
            self._listen()
            if not self._page:
                return self._await_answer(by_hotkey)
            self._page(question)
            try:
                return self._await_answer(elsewhere=True)
            finally:
                self._page(None)

    def await_enter(self, otherwise: Callable[[], bool]) -> None:
        """Until they enter a line in the terminal, or that comes true."""
        while not self._answers.empty():
            self._answers.get()
        self._listen()
        while not (otherwise() or self.stop.is_set()):
            with suppress(Empty):
                if self._answers.get(timeout=0.1) is not None:
                    return
                self._terminal = None

    @contextmanager
    def standing_by(self) -> Iterator[None]:
        """While they have the screen by arrangement, which is no reason to pause afterwards."""
        supervision = self._supervision
        if supervision:
            supervision.show(_STANDING_BY)
        yield
        if supervision:
            supervision.show(_WORKING)
            supervision.forget_touch()

    def answer(self, agreed: bool) -> None:
        self._answers.put(agreed)

    def interrupt(self) -> None:
        """Stops at once: a signal also breaks off a long text that is being typed, and the wait for a model."""
        self.stop.set()
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGINT)  # There, os.kill would end the process.
        else:
            os.kill(os.getpid(), signal.SIGINT)

    @contextmanager
    def supervising(self, session: Session) -> Iterator[Supervisor]:
        supervision = _Supervision(self)
        if not session.shared:
            yield supervision
            return
        keys: dict[str, Callable[[], None]] = {
            "q": self.interrupt,
            "y": lambda: self.answer(True),
            "n": lambda: self.answer(False),
        }
        chords: dict[tuple[str, ...], Callable[[], None]] = {("ctrl", "alt", key): obey for key, obey in keys.items()}
        with closing(session.desktop.watch(chords, supervision.touched)) as supervision.watch:
            self.is_watched, self._supervision = True, supervision
            supervision.show(_WORKING)
            self.say(HOTKEYS)
            yield supervision

    def remote_supervisor(self) -> Supervisor:
        """For a run on another machine."""
        return _Supervision(self)

    def _await_answer(self, elsewhere: bool) -> bool:
        deadline = time.monotonic() + ANSWER_SECONDS
        while time.monotonic() < deadline and not self.stop.is_set() and (self._terminal or elsewhere):
            try:
                if (answer := self._answers.get(timeout=0.1)) is not None:
                    return answer
                self._terminal = None
            except Empty:
                continue
        return False

    def _listen(self) -> None:
        if self._terminal and not self._reading:
            self._reading = True
            threading.Thread(target=self._read, args=(self._terminal,), daemon=True).start()

    def _read(self, terminal: BinaryIO) -> None:
        line = terminal.readline()
        self._reading = False
        self._answers.put(line.strip().lower() in (b"y", b"yes") if line else None)


class _Supervision:
    def __init__(self, approval: Approval) -> None:
        self._approval, self._touched = approval, -math.inf
        self.watch: Watch | None = None

    def touched(self) -> None:
        self._touched = time.monotonic()

    def forget_touch(self) -> None:
        self._touched = -math.inf

    def show(self, text: str) -> None:
        if self.watch:
            self.watch.show_sign(text)

    def pause_if_needed(self) -> bool:
        if paused := time.monotonic() < self._touched + PAUSE_SECONDS:
            self._approval.say(f"     Paused until the mouse has rested for {PAUSE_SECONDS} s.")
            self.show(_PAUSED)
            while (left := self._touched + PAUSE_SECONDS - time.monotonic()) > 0 and not self._approval.stop.wait(left):
                pass
            self.show(_WORKING)
        if self._approval.stop.is_set():
            raise Stop(BY_THE_USER)
        return paused

    def approve(self, reach: Reach) -> bool:
        concerns, action = self._approval.concerns(reach), format_action(reach.action)
        if not (concerns or reach.warnings or self._approval.confirms):
            return False
        warned = "".join(f' The model asks first: "{warning}"' for warning in reach.warnings)
        why = "".join(f", though {concern.why}" for concern in concerns[:1])
        self.show(f"{action[:80]}?  Ctrl+Alt+Y allows, Ctrl+Alt+N stops")
        question = "Go on" if warned and reach.action == Wait() else f"Do `{action}`{why}"
        agreed = self._approval.agrees(f"{question}?{warned}", by_hotkey=self.watch is not None)
        self.show(_WORKING)
        self.forget_touch()  # They may have reached for the terminal to answer.
        if not agreed:
            remedy = "".join(
                f': {concern.why}. --allow "{concern.word}" gives it beforehand' for concern in concerns[:1]
            )
            raise Stop(f"`{action}` was not done, for want of consent{remedy}.{warned}")
        return True
