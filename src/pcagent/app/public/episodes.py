"""Episodes and their steps, for reading."""

import logging
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pcagent.app.home import library
from pcagent.core import steps
from pcagent.core.action_text import format_action
from pcagent.core.errors import StoreError
from pcagent.store import episode as stored

if TYPE_CHECKING:
    from PIL.Image import Image


class Step:
    """One action, and the screen before it. An `Episode` makes these."""

    def __init__(self, step: steps.Step, episode: stored.Episode) -> None:
        self._step, self._episode = step, episode

    @property
    def action(self) -> str:
        """As it was performed, such as `click (640, 360)`."""
        return format_action(self._step.action)

    @property
    def target(self) -> str | None:
        """What the pointer was aimed at, in words."""
        return " to ".join(self._step.targets) or None

    @property
    def thought(self) -> str | None:
        return self._step.thought

    def screenshot(self) -> "Image | None":
        """None where no picture was taken."""
        frame = self._episode.frame(self._step.view)
        return frame.copy() if frame else None  # Later frames are built on it.

    def __repr__(self) -> str:
        return f"<Step {self.action!r}>"


class Episode:
    """A recording or a run, by its id, a unique prefix, its folder or `latest`. Open it again to see later changes."""

    def __init__(self, reference: str | os.PathLike[str]) -> None:
        self._stored = library().find(reference) if isinstance(reference, str) else stored.Episode(Path(reference))

    @property
    def id(self) -> str:
        return self._stored.id

    @property
    def folder(self) -> Path:
        return self._stored.folder

    @property
    def task(self) -> str | None:
        return self._stored.task

    @property
    def origin(self) -> str:
        """human, agent or imported."""
        return self._stored.header.origin

    @property
    def outcome(self) -> str:
        """finished, failed, stuck, stopped or interrupted."""
        return self._stored.end.outcome

    @property
    def reason(self) -> str | None:
        """Why it did not finish, or is in doubt."""
        return self._stored.end.reason

    @property
    def evidence(self) -> str | None:
        """What shows that a run's task was done. With none, `finished` is only a claim."""
        return self._stored.end.evidence

    @property
    def answer(self) -> str | None:
        """What the planner gave with its `finish`."""
        return self._stored.answer

    @property
    def values(self) -> dict[str, str]:
        """What was read off the screen, by name."""
        return self._stored.values

    @property
    def records(self) -> list[dict[str, str]]:
        """The lines that a workflow's `for_each` and `read_table` collected."""
        return self._stored.records

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(Step(step, self._stored) for step in self._stored.steps)

    def __repr__(self) -> str:
        return f"<Episode {self.id} {self.task!r}>"


def episodes() -> list[Episode]:
    """The library, oldest first. One that cannot be opened is left out, with a warning in the log."""
    found = []
    for folder in library().folders():
        try:
            found.append(Episode(folder))
        except StoreError as error:
            logging.getLogger("pcagent").warning("Skipped: %s", error)
    return found
