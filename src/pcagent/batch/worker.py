"""Takes row after row from the queue, and keeps a sandbox for as long as that is fit for the next."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol

from pcagent.agent.checks import Expected, stamp
from pcagent.agent.safety import Reach
from pcagent.agent.supervisor import Supervisor
from pcagent.batch.outcomes import ending_of
from pcagent.batch.queue import RowAttempt, RowQueue
from pcagent.batch.table import Row
from pcagent.core.actions import Read, Type
from pcagent.core.errors import DesktopError, UserError
from pcagent.core.progress import Say, unsaid
from pcagent.core.roles import Role
from pcagent.desktop.protocols import Scene
from pcagent.desktop.session import Session
from pcagent.store.episode import Episode
from pcagent.vision.likeness import identical

MAX_LOST_SANDBOXES = 3


class RunRow(Protocol):
    def __call__(
        self, attempt: RowAttempt, supervisor: Supervisor, say: Say, begun: Callable[[str], None]
    ) -> tuple[Episode, Expected]:
        """Runs the task for one row, or its look-up. `begun` is given the episode's id before any input is sent."""


OpenDesktop = Callable[[], AbstractContextManager[tuple[Session, Supervisor, RunRow]]]


@dataclass(frozen=True)
class Worker:
    number: int
    queue: RowQueue
    alone: bool
    sandboxed: bool  # Whether opening the desktop again gives a fresh one.
    shares_set_up: bool  # Whether the workflow's set-up is the same for every row.

    def work(self, open_desktop: OpenDesktop) -> None:
        queue, lost = self.queue, 0
        while queue.has_rows():
            try:
                with open_desktop() as (session, supervisor, run_row):
                    screen, is_fresh = _ScreenWatch(session, supervisor, self.shares_set_up), True
                    while attempt := queue.take(self.number, is_fresh):
                        episode = self._do(attempt, session, screen, run_row)
                        lost, is_fresh = 0, False
                        if not self._may_go_on(attempt, episode, screen.is_unchanged):
                            break
            except DesktopError as error:
                queue.say(error.problem)
                queue.lose(self.number)
                if not self.sandboxed or (lost := lost + 1) == MAX_LOST_SANDBOXES:
                    raise

    def _do(self, attempt: RowAttempt, session: Session, supervisor: Supervisor, run_row: RunRow) -> Episode:
        queue, folder = self.queue, _FolderWatch(session.files)
        if not self.shares_set_up:
            session.set_up.clear()
        say = queue.say if self.alone else unsaid
        episode, expected = run_row(attempt, supervisor, say, partial(queue.begin, self.number))
        files = folder.files_of(episode, expected, self.alone and not (session.shared or session.remote))
        queue.end(self.number, replace(ending_of(episode, attempt.row.cells), files=files))
        return episode

    def _may_go_on(self, attempt: RowAttempt, episode: Episode, unchanged: Callable[[], bool]) -> bool:
        """On this desktop."""
        worked = episode.end.outcome == "finished" and not attempt.is_lookup
        if self.sandboxed:
            return worked and unchanged() and _can_be_told_from_the_next(episode, attempt.row)
        if not worked and self.queue.has_rows() and not unchanged():
            raise UserError("A row has left the screen unfit for the next.", "Put it back; run again.")
        return True


def _can_be_told_from_the_next(episode: Episode, row: Row) -> bool:
    """Not so if it leaves a confirmation that fits any row, and there is no form whose emptying would show more."""
    evidence = episode.end.evidence
    has_typed = any(isinstance(step.action, Type | Read) for step in episode.recorded_steps)
    return evidence is None or has_typed or any(cell and cell in evidence for cell in row.cells)


class _ScreenWatch:
    """Keeps the screen on which a row starts. As a supervisor, it sees that screen once the set-up is over."""

    def __init__(self, session: Session, supervisor: Supervisor, awaits_set_up: bool) -> None:
        self._session, self._supervisor, self._awaits_set_up = session, supervisor, awaits_set_up
        self.is_unchanged = _watch_screen(session)

    def pause_if_needed(self) -> bool:
        return self._supervisor.pause_if_needed()

    def approve(self, reach: Reach) -> bool:
        # Not at the set-up's last input, when the page that it leads to is still on its way.
        if self._awaits_set_up and self._session.set_up:
            self.is_unchanged, self._awaits_set_up = _watch_screen(self._session), False
        return self._supervisor.approve(reach)


def _watch_screen(session: Session) -> Callable[[], bool]:
    """Tells later whether the screen is as it is now. Where no field is reported, any pixel may be part of one."""
    desktop = session.desktop
    if session.remote:
        frame = desktop.observe().frame
        return lambda: identical(frame, desktop.observe().frame)
    state = _screen_state(desktop)
    return lambda: _screen_state(desktop) == state


def _screen_state(scene: Scene) -> object:
    """Enough to tell whether a row would start as the first did. A toolbar's fields, like an address, are no part."""
    window = scene.observe().window
    inputs = (e for e in scene.elements() if e.editable or e.checked or e.role == Role.COMBO_BOX)
    filled = (e for e in inputs if all(above.role != Role.TOOL_BAR for above in e.ancestors))
    return window and window.title, [(e.role, e.name, e.text, e.checked) for e in filled]


class _FolderWatch:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._before = self._stamps()

    def files_of(self, episode: Episode, expected: Expected, alone: bool) -> tuple[str, ...]:
        """Where others save there too, only those whose names the episode typed, or was expected to write."""
        changed = [name for name, now in self._stamps().items() if now not in (None, self._before.get(name))]
        typed = {step.action.text.strip() for step in episode.recorded_steps if isinstance(step.action, Type)}
        own = [self._folder / name for name in changed if alone or typed & {name, Path(name).stem}]
        proved = expected.paths(self._folder) if episode.end.evidence else []
        return tuple(dict.fromkeys(map(str, [*own, *proved])))

    def _stamps(self) -> dict[str, object]:
        return {path.name: stamp(path) for path in self._folder.glob("[!.]*")}
