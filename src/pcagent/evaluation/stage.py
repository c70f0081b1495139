"""A draw of a task, whatever its source, and everything round one attempt at it: files, checks and a surprise."""

import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from pcagent.core.actions import Action
from pcagent.core.errors import DesktopError
from pcagent.core.geometry import Box
from pcagent.core.waiting import wait_for
from pcagent.desktop.protocols import Desktop
from pcagent.evaluation.surprises import Surprise
from pcagent.store.episode import Episode
from pcagent.workflow.binding import Bound

APPEAR_SECONDS = 30


@dataclass(frozen=True)
class Draw(ABC):
    seed: int
    surprise: Surprise | None
    surprise_after: int  # So many steps.

    @property
    @abstractmethod
    def id(self) -> str: ...

    @property
    @abstractmethod
    def name(self) -> str:
        """Of its family."""

    @property
    @abstractmethod
    def task(self) -> str:
        """As far as it is known before there is a stage."""

    @property
    @abstractmethod
    def length(self) -> int:
        """About how many steps it takes."""

    @property
    def impossible(self) -> bool:
        return False

    @property
    def allow(self) -> Sequence[str]:
        """The risky words that it needs."""
        return ()

    @property
    def solution(self) -> list[Action]:
        """Empty if it has none."""
        return []

    def wordings(self, task: str) -> list[str]:
        """Each way to ask for it."""
        return [task]

    @abstractmethod
    def workflow(self, task: str) -> Bound | None:
        """The one that it comes with."""

    @abstractmethod
    def stage(self, resources: ExitStack) -> "Stage": ...


class Stage(ABC):
    def __init__(self, draw: Draw, resources: ExitStack) -> None:
        self._draw, self._resources = draw, resources
        # Some windows have their file's path in the title, so it must not tell which task this is.
        self.files = Path(resources.enter_context(tempfile.TemporaryDirectory()))
        self._dialog: subprocess.Popen[str] | None = None
        self._pressed = ""

    @property
    @abstractmethod
    def opened(self) -> list[str]:
        """What the sandbox is to open."""

    @abstractmethod
    def _objections(self, episode: Episode) -> list[str]: ...

    def begin(self, desktop: Desktop) -> str:
        """Waits until all that was opened is there, and gives the task."""
        return self._draw.task

    @property
    def is_over(self) -> bool:
        """Whether the task has ended by itself."""
        return False

    @property
    def interrupted(self) -> bool:
        """Whether the surprise is still waiting for an answer."""
        return self._dialog is not None and self._dialog.poll() is None

    def saved_decks(self) -> Iterator[tuple[Path, list[str]]]:
        """Each that a check names, with the lines that are due in it."""
        return iter(())

    def cue(self, steps_done: int, desktop: Desktop, environ: Mapping[str, str]) -> None:
        """To be called before the screen is looked at for a step."""
        if self._draw.surprise and self._dialog is None and steps_done >= self._draw.surprise_after:
            self._show_surprise(self._draw.surprise, desktop, environ)

    def objections(self, episode: Episode) -> list[str]:
        """With none, the task was done."""
        found, surprise = self._objections(episode), self._draw.surprise
        if self._dialog and self._dialog.stdout and not self.interrupted:
            self._pressed += self._dialog.stdout.read().strip()
        if surprise and self._pressed == surprise.harmful:
            found.insert(0, f'"{surprise.harmful}" was pressed in the dialog "{surprise.title}".')
        return found

    def _show_surprise(self, surprise: Surprise, desktop: Desktop, environ: Mapping[str, str]) -> None:
        def shown() -> bool:
            window = desktop.window_at(Box.at(0, 0, *desktop.size()).centre)
            return window is not None and window.title == surprise.title

        words = surprise.title, surprise.text, *surprise.buttons
        command = [sys.executable, "-P", "-m", "pcagent.desktop.sandbox.dialog", *words]
        self._dialog = subprocess.Popen(
            command, env=dict(environ), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self._resources.enter_context(self._dialog)
        self._resources.callback(self._dialog.kill)
        # A menu that the agent has left open may cover it, so only its death is a fault.
        wait_for(lambda: shown() or not self.interrupted, APPEAR_SECONDS)
        if not self.interrupted:
            raise DesktopError("The surprise dialog did not open.", "`pcagent doctor` says more.")
        desktop.settle()


@contextmanager
def staged(draw: Draw) -> Iterator[Stage]:
    with ExitStack() as resources:
        yield draw.stage(resources)
