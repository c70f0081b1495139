"""Records demonstrations."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass

from pcagent.app.desktops import exclusions
from pcagent.app.home import library
from pcagent.app.narration import narrate
from pcagent.app.settings import Settings
from pcagent.core.progress import Say
from pcagent.core.steps import Outcome
from pcagent.desktop import open_desktop, open_listener
from pcagent.desktop.excluding import ExcludingDesktop
from pcagent.desktop.protocols import Listener
from pcagent.store.episode import Episode
from pcagent.store.library import Library
from pcagent.store.locking import remove
from pcagent.store.markdown import PREVIEW_SECONDS, write_page
from pcagent.store.schema import SNAPSHOTS_FILE
from pcagent.store.snapshots import write_snapshots
from pcagent.store.writer import EpisodeWriter
from pcagent.tracker.hotkeys import HOTKEYS
from pcagent.tracker.recorder import Ending, Pause, Recorder
from pcagent.tracker.snapshots import Snapshots
from pcagent.tracker.writer import RecordingWriter, Rollover

__all__ = ["HOTKEYS", "Brief", "Ending", "Recorded", "record"]

_OUTCOMES: dict[Ending, Outcome] = {"fail": "failed", "interrupt": "interrupted"}


@dataclass(frozen=True)
class Brief:
    """What the person is about to do. An `endless` recording has no task, and rolls over into new episodes."""

    task: str | None = None
    task_id: str | None = None
    difficulty: str | None = None
    endless: bool = False


@dataclass(frozen=True)
class Recorded:
    ending: Ending
    episodes: list[Episode]  # Without one that was discarded.


def record(
    brief: Brief,
    settings: Settings,
    environ: Mapping[str, str],
    stop: threading.Event,
    listening: Callable[[], None],
    say: Say,
    verdict: Callable[[], Ending] = lambda: "finish",
    pause: Pause | None = None,
    into: Library | None = None,
    terminal: int | None = None,
) -> Recorded:
    """`verdict` says how the task went, if `stop` ended the recording and no hotkey did.

    `terminal` is the window that started this program, if that is no longer in front.
    """

    def begin() -> EpisodeWriter:
        details = {"task_id": brief.task_id, "difficulty": brief.difficulty, "collector": settings.collector}
        writers.append((into or library()).create("human", brief.task, **details))
        return writers[-1]

    limits = Rollover(settings.rollover_idle_seconds, settings.rollover_steps, int(settings.rollover_megabytes * 1e6))
    excluded, writers = exclusions(settings), deque[EpisodeWriter](maxlen=1)
    with (
        closing(open_desktop(environ)) as desktop,
        closing(_listener(environ, terminal)) as listener,
        nullcontext() if brief.endless else _taking_snapshots(environ, listener, settings) as snapshots,
    ):
        writer = RecordingWriter(begin, lambda step: say(narrate(step)), limits if brief.endless else None)
        recorder = Recorder(desktop, listener, writer, excluded, say, pause, snapshots)
        listening()
        ending, last_screen = recorder.record(stop)
    stopped, earlier = time.monotonic(), len(writer.episodes)
    ending = verdict() if ending == "stop" else ending
    writer.end(_OUTCOMES.get(ending, "finished"), last_screen, stopped)
    if ending == "discard" and len(writer.episodes) > earlier:
        remove(writer.episodes.pop().folder)
    for episode in writer.episodes[earlier:]:
        if snapshots:
            write_snapshots(episode.folder / SNAPSHOTS_FILE, snapshots.of(episode, writers[-1].started))
        write_page(episode, PREVIEW_SECONDS)
    return Recorded(ending, writer.episodes)


def _listener(environ: Mapping[str, str], terminal: int | None) -> Listener:
    listener = open_listener(environ)
    listener.terminal = terminal or listener.terminal
    return listener


@contextmanager
def _taking_snapshots(environ: Mapping[str, str], listener: Listener, settings: Settings) -> Iterator[Snapshots]:
    excluded = exclusions(settings)
    with (
        closing(ExcludingDesktop(open_desktop(environ), excluded)) as scene,
        closing(Snapshots(scene, listener, excluded.mentioned_by)) as snapshots,
    ):
        yield snapshots
