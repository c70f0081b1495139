"""Records a demonstration, and makes a workflow of it."""

import threading
from dataclasses import replace
from functools import partial

from pcagent.app import compiling, curating, recording, task_queue
from pcagent.app.desktops import desktop_environ
from pcagent.app.page import TITLE
from pcagent.app.page.requests import JobEnvironment, RecordRequest
from pcagent.app.page.workers import Channel
from pcagent.app.places import Place
from pcagent.app.signals import on_signals
from pcagent.core.actions import Wait
from pcagent.tracker.recorder import Ending, Pause


def record(channel: Channel, brief: RecordRequest, environment: JobEnvironment) -> None:
    stop, endings = threading.Event(), list[Ending]()
    pause = Pause(changed=lambda paused: channel.tell(paused=paused))

    def end(ending: Ending) -> None:
        endings.append(ending)
        stop.set()

    channel.obey(
        {
            "finish": partial(end, "finish"),
            "stop": partial(end, "interrupt"),
            "fail": partial(end, "fail"),
            "discard": partial(end, "discard"),
            "pause": partial(setattr, pause, "wanted", True),
            "resume": partial(setattr, pause, "wanted", False),
        }
    )
    environment.settings.exclude.append(
        TITLE
    )  # Working the page is no part of the task, and it shows other recordings.
    sandbox = environment.place.sandbox(environment.samples, channel.streams)
    asked = recording.Brief(brief.task, brief.task_id, brief.level, brief.endless)
    with on_signals(lambda _: end("interrupt")), desktop_environ(sandbox, channel.say) as environ:
        listening = partial(channel.tell, listening=True)
        recorded = recording.record(
            asked, environment.settings, environ, stop, listening, channel.say, lambda: endings[0], pause
        )
        channel.tell(ending=recorded.ending)
    recorded = _without_empty(recorded)
    channel.tell(saved=[episode.id for episode in recorded.episodes])
    if brief.task_id and recorded.episodes and recorded.ending != "interrupt":
        task_queue.mark(brief.task_id, "failed" if recorded.ending == "fail" else "finished")
    if brief.for_a_workflow and recorded.episodes and recorded.ending == "finish":
        _compile(channel, recorded, environment.place)


def _without_empty(recorded: recording.Recorded) -> recording.Recorded:
    """To give up at once says something, and to finish at once does not."""
    empty = [each for each in recorded.episodes if all(step.action == Wait() for step in each.recorded_steps)]
    if recorded.ending == "fail":
        return recorded
    for episode in empty:
        curating.remove(str(episode.folder))
    return replace(recorded, episodes=[episode for episode in recorded.episodes if episode not in empty])


def _compile(channel: Channel, recorded: recording.Recorded, place: Place) -> None:
    compiled = compiling.compile_episode(recorded.episodes[0])
    channel.tell(made=compiling.keep(compiled, place).id, remarks=compiled.remarks)
