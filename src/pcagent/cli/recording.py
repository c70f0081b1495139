"""`pcagent record`, and its conversation with the person before and after."""

import os
import signal
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from pcagent.app.signals import on_signals
from pcagent.cli import shared
from pcagent.cli.shared import answer, app, say
from pcagent.core.errors import UserError

if TYPE_CHECKING:
    from pcagent.app.home import Episode
    from pcagent.app.recording import Brief, Ending, Recorded
    from pcagent.app.settings import Settings

T = TypeVar("T")


@app.command()
def record(
    context: typer.Context,
    task: Annotated[str | None, typer.Option(metavar="TEXT", help="What you are about to do.")] = None,
    tasks: Annotated[Path | None, typer.Option(metavar="FILE", help="Work through a list: JSON, CSV or lines.")] = None,
    free: Annotated[bool, typer.Option("--free", help="Record first, and describe the task afterwards.")] = False,
    draw: Annotated[
        str | None, typer.Option(metavar="TASK", help="Do one draw of a task file, in a sandbox, to teach `practise`.")
    ] = None,
    exclude: shared.Exclude = None,
    collector: Annotated[str | None, typer.Option(metavar="NAME", help="A pseudonym to store with it.")] = None,
) -> None:
    """Record yourself at work.

    With none of --task, --tasks, --free and --draw, it runs until stopped, and starts a new episode after a long pause.
    """
    from pcagent.app.recording import Brief

    if (task is not None) + (tasks is not None) + free + (draw is not None) > 1:
        raise UserError("--task, --tasks, --free and --draw are different modes.", "Give one of them.")
    if task is not None and not task.strip():
        raise UserError("The task is empty.", "Say what you will do, or use --free to say it afterwards.")
    settings = shared.settings(context)
    conversation = _Conversation(settings)
    if tasks:
        conversation.work_through(tasks)
    elif draw is not None:
        conversation.do_draw(draw)
    elif free:
        conversation.do_free_task()
    else:
        conversation.record(Brief(task, endless=task is None))


def _show_workflow(episode: "Episode") -> None:
    from pcagent.app import compiling

    try:
        compiled = compiling.compile_episode(episode)
    except UserError as error:
        say(f"It cannot be run as it is. {error}")
        return
    say(f"\n{compiling.as_yaml(compiled, with_pictures=False)}")
    for remark in compiling.remarks(compiled):
        say(remark)
    say(f"To keep that as a file: pcagent compile {episode.id} --out job.yaml")


class _Conversation:
    """Once the input has ended or we are told to terminate, nothing more is asked and the defaults hold."""

    def __init__(self, settings: "Settings") -> None:
        self._settings = settings
        self._gone = False
        self._refused = False  # With Ctrl+C or Ctrl+D, rather than by having no input at all.

    def record(self, brief: "Brief", ask_verdict: bool = False, environ: Mapping[str, str] = os.environ) -> "Recorded":
        from pcagent.app import recording

        def listening() -> None:
            say("Recording. Now it is you who acts; to have the agent do a task, use `pcagent run`.")
            say(f"To stop, press Ctrl+C here. In any window: {recording.HOTKEYS}")

        def interrupted(number: int) -> None:
            self._gone |= number != signal.SIGINT
            if number == getattr(signal, "SIGHUP", None):
                hung_up.set()
            stop.set()

        def verdict() -> "Ending":
            if hung_up.is_set():  # The terminal has closed, and nobody said that the task was done.
                return "interrupt"
            endings: dict[str, Ending] = {"finished": "finish", "gave up": "fail", "discard": "discard"}
            return self._choose("How did it go?", endings) if ask_verdict else "finish"

        stop, hung_up = threading.Event(), threading.Event()
        with on_signals(interrupted):
            recorded = recording.record(brief, self._settings, environ, stop, listening, say, verdict)
        for episode in recorded.episodes:
            if brief.task and episode.end.outcome == "finished":
                _show_workflow(episode)
            answer(f"Saved: {episode.folder}")
        if recorded.ending == "discard":
            say("Discarded.")
        return recorded

    def do_draw(self, reference: str) -> None:
        from pcagent.app.practising import shown_to_a_person
        from pcagent.app.recording import Brief

        with shown_to_a_person(reference, say) as (task, stage, environ):
            say(f"Your task: {task}")
            for episode in self.record(Brief(task), environ=environ).episodes:
                if objections := stage.objections(episode):
                    remedy = f"Remove it with `pcagent rm {episode.id}`, and record it again."
                    raise UserError(f"The task's checks do not hold. {objections[0]}", remedy)

    def do_free_task(self) -> None:
        from pcagent.app.curating import correct, remove
        from pcagent.app.recording import Brief

        for episode in self.record(Brief()).episodes:
            task = self._ask("What was the task? (`discard` deletes the recording)")
            if task.lower() == "discard":
                remove(str(episode.folder))
                say("Discarded.")
            elif task:
                correct(episode, task=task)
                levels = {"unrated": None, "easy": "easy", "medium": "medium", "hard": "hard"}
                correct(episode, difficulty=self._choose("How hard was it?", levels))
            else:
                say(f"It has no task yet. Give it one with: pcagent edit {episode.id} --task TEXT")

    def work_through(self, path: Path) -> None:
        from pcagent.app.curating import correct
        from pcagent.app.recording import Brief
        from pcagent.app.task_queue import TaskQueue

        queue = TaskQueue(path)
        while (task := queue.current) and not self._gone:
            say(f"\n{queue.heading()}\n{task.text}" + (f"\nFiles: {task.files}" if task.files else ""))
            match self._choose("", {name: name for name in ("start", "next", "previous", "bad task", "quit")}):
                case _ if self._refused:
                    break
                case "start":
                    recorded = self.record(Brief(task.text, task.id, task.level), ask_verdict=True)
                    if recorded.ending == "interrupt":
                        break
                    for episode in recorded.episodes:
                        queue.settle("failed" if recorded.ending == "fail" else "finished")
                        correct(episode, task=self._ask("Correct the description, or press Enter to keep it:"))
                case "next":
                    queue.next()
                case "previous":
                    queue.previous()
                case "bad task":
                    queue.settle("bad")
                case "quit":
                    break
        say(queue.summary())

    def _ask(self, question: str) -> str:
        if self._gone:
            return ""
        say(question)
        try:
            with on_signals(lambda number: signal.default_int_handler(number, None)):
                line = sys.stdin.readline()
            self._refused = not line and sys.stdin.isatty()
        except (KeyboardInterrupt, OSError):
            line, self._refused = "", True
        self._gone = not line
        return line.strip()

    def _choose(self, question: str, options: Mapping[str, T]) -> T:
        """By any beginning of an option's name. Enter takes the first."""
        first, *others = options
        menu = ", ".join([f"Enter: {first}", *(f"{name[0]}: {name}" for name in others)])
        while True:
            reply = self._ask(f"{question} [{menu}]".strip()).lower()
            for name, value in options.items():
                if name.startswith(reply):
                    return value
