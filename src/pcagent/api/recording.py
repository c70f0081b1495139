"""Records demonstrations, and describes their targets."""

import threading
from collections.abc import Callable, Mapping
from contextlib import closing

from pcagent.api.desktops import Say
from pcagent.api.running import narrate
from pcagent.api.settings import library
from pcagent.cognition.targets import describe_targets
from pcagent.desktop import open_desktop, open_listener
from pcagent.store.episode import Episode
from pcagent.store.markdown import write_page
from pcagent.tracker.recorder import Recorder
from pcagent.tracker.scribe import Scribe


def record(
    task: str | None, environ: Mapping[str, str], stop: threading.Event, listening: Callable[[], None], say: Say
) -> Episode:
    with closing(open_desktop(environ)) as desktop, closing(open_listener(environ)) as listener:
        scribe = Scribe(library().create("human", task), lambda step: say(narrate(step)))
        listening()
        episode = Recorder(desktop, listener, scribe).record(stop)
    write_page(episode)
    return episode


def annotate(episode: Episode) -> str:
    """Returns a line that says what was done."""
    described = describe_targets(episode)
    unknown = f"; no element was recorded at step {', '.join(map(str, described.unknown))}" if described.unknown else ""
    write_page(episode)
    total = len(described.done) + len(described.unknown)
    return f"{episode.id}: {len(described.done)} of {total} pointer steps described{unknown}"
