"""Commands that make and describe demonstrations."""

import os
import threading
from typing import Annotated

import typer

from pcagent.cli.app import answer, app, say
from pcagent.cli.signals import on_signals


@app.command()
def record(
    task: Annotated[str | None, typer.Option(metavar="TEXT", help="What you are about to do.")] = None,
) -> None:
    """Record yourself doing a task."""
    from pcagent.api import recording

    def listening() -> None:
        say("Recording. Now you do the task yourself; to have the agent do one, use `pcagent run`.")
        say("Press Ctrl+C here to stop and save.")

    stop = threading.Event()
    with on_signals(lambda _: stop.set()):
        episode = recording.record(task, os.environ, stop, listening, say)
    answer(f"Saved {len(episode.steps)} steps: {episode.folder}")


@app.command()
def annotate(
    episodes: Annotated[list[str] | None, typer.Argument(metavar="[EP]...", help="[default: all]")] = None,
) -> None:
    """Describe what each click was aimed at."""
    from pcagent.api import recording
    from pcagent.api.settings import library

    chosen = [library().find(name) for name in episodes or map(str, library().folders())]
    for episode in chosen:
        answer(recording.annotate(episode))
    if not chosen:
        say("There are no episodes. Make one with `pcagent record`.")
