"""What workers do. Each imports what it needs, so that the server and the other workers need not."""

import os
import signal
import threading
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from pcagent.app.signals import on_signals
from pcagent.ui import TITLE
from pcagent.ui.workers import Channel

if TYPE_CHECKING:
    from pcagent.app.desktops import SandboxOptions
    from pcagent.app.options import RunOptions
    from pcagent.app.settings import Settings
    from pcagent.tracker.recorder import Ending


def run(
    channel: Channel, task: str, options: "RunOptions", settings: "Settings", sandbox: "SandboxOptions | None"
) -> None:
    from pcagent.app import running
    from pcagent.ui.approval import PageApproval

    approval = PageApproval(options, settings, channel)
    channel.obey(
        {"stop": approval.interrupt, "allow": partial(approval.answer, True), "refuse": partial(approval.answer, False)}
    )
    running.run(task, options, settings, approval, sandbox, begun=lambda id: channel.tell(episode=id))
    if sandbox and approval.files and approval.files.exists():  # A sandbox's folder goes if nothing was saved in it.
        channel.tell(files=str(approval.files))


def record(
    channel: Channel, settings: "Settings", task: str | None, id: str | None, level: str | None, endless: bool
) -> None:
    from pcagent.app import recording
    from pcagent.core.home import home
    from pcagent.store.progress import Progress
    from pcagent.tracker.recorder import Pause

    stop, endings = threading.Event(), list["Ending"]()
    pause = Pause(changed=lambda paused: channel.tell(paused=paused))

    def end(ending: "Ending") -> None:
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
    settings.exclude.append(TITLE)  # Working the page is no part of the task, and it shows other recordings.
    brief, listening = recording.Brief(task, id, level, endless), partial(channel.tell, listening=True)
    with on_signals(lambda _: end("interrupt")):
        recorded = recording.record(
            brief, settings, os.environ, stop, listening, channel.say, lambda: endings[0], pause
        )
    if id and recorded.episodes and recorded.ending != "interrupt":
        Progress(home()).mark(id, "failed" if recorded.ending == "fail" else "finished")
    channel.tell(ending=recorded.ending, saved=[episode.id for episode in recorded.episodes])


def redact(channel: Channel, folder: str, steps: Sequence[str], texts: Sequence[str], regions: Sequence[str]) -> None:
    from pcagent.app import curating, redacting

    def progress(done: int, total: int) -> None:
        channel.tell(progress=(done, total))

    channel.obey({"stop": partial(signal.raise_signal, signal.SIGINT)})
    ids, boxes = curating.numbers_in(steps, "steps"), list(map(curating.region_in, regions))
    done = redacting.apply(redacting.preview(folder, ids, texts, boxes, progress=progress), progress=progress)[:1]
    steps_gone, frames = sum(len(each.steps) for each in done), sum(len(each.frames) for each in done)
    channel.tell(found={"steps": steps_gone, "mentions": sum(each.mentions for each in done), "frames": frames})
