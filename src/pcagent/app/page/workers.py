"""Long work, each piece in a process of its own: a signal can break it off there, and the page cannot slow it down."""

import multiprocessing
import secrets
import shutil
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pcagent.app.signals import interrupt_on_signals
from pcagent.core.errors import UserError

if TYPE_CHECKING:
    from multiprocessing.connection import _ConnectionBase as Pipe

Kind = Literal["run", "record", "redact"]

KEPT_LINES = 200
SAVE_SECONDS = 30
_NAMES = {"run": "A run", "record": "A recording", "redact": "A redaction"}


class Channel:
    """A worker's end of the pipe to the server. `streams` is the folder for the sockets of its desktops."""

    def __init__(self, pipe: "Pipe", streams: Path) -> None:
        self._pipe, self._one_at_a_time, self.streams = pipe, threading.Lock(), streams

    def tell(self, **news: object) -> None:
        """Updates what the page knows."""
        with self._one_at_a_time, suppress(OSError):  # With the server gone, the episode must still be saved.
            self._pipe.send(news)

    def say(self, text: str) -> None:
        self.tell(line=text)

    def obey(self, commands: Mapping[str, Callable[..., object]]) -> None:
        """From now on, on another thread. Losing the server is a command to `stop`."""

        def listen() -> None:
            with suppress(EOFError, OSError):
                while True:
                    name, arguments = self._pipe.recv()
                    if name in commands:
                        commands[name](*arguments)
            commands["stop"]()

        threading.Thread(target=listen, daemon=True).start()


class Worker:
    """The server's end."""

    def __init__(self, job: Callable[..., None], arguments: tuple[object, ...], known: Mapping[str, object]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.id, self.streams = secrets.token_hex(4), Path(tempfile.mkdtemp(prefix="pcagent-streams-"))
        self._process = context.Process(target=_work, args=(theirs, self.streams, job, arguments))
        self._process.start()
        theirs.close()
        self._lock, self._lines = threading.Lock(), deque[str](maxlen=KEPT_LINES)
        self._news: dict[str, Any] = dict(known)
        self.pictures: dict[int, bytes] = {}  # The latest of each desktop that is not streamed.
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def active(self) -> bool:
        return self._listener.is_alive()

    def stream(self) -> Path | None:
        with suppress(OSError):
            return next(self.streams.iterdir(), None)
        return None

    def state(self) -> dict[str, Any]:
        own = {"id": self.id, "active": self.active, "stream": (stream := self.stream()) and stream.name}
        with self._lock:
            return self._news | own | {"lines": list(self._lines)}

    def command(self, name: str, *arguments: object, question: int | None = None) -> None:
        """An answer counts only for the question that its giver saw, and once."""
        with self._lock, suppress(OSError):
            if name in ("allow", "refuse"):
                if not self._news.get("question") or self._news["asked"] != question:
                    raise UserError("That question is no longer open.", "Look at the run again.")
                self._news["question"] = None
            self._news["stopping"] = self._news.get("stopping") or name == "stop"
            self._pipe.send((name, arguments))

    def end(self) -> None:
        self.command("stop")
        self._listener.join(SAVE_SECONDS)
        self._process.kill()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                news = self._pipe.recv()
                with self._lock:
                    if "line" in news:
                        self._lines.append(news.pop("line"))
                    if "picture" in news:
                        desktop, self.pictures[desktop], taken = news.pop("picture")
                        news["pictured"] = self._news.get("pictured", {}) | {desktop: taken}
                    self._news |= news
        self._process.join()
        shutil.rmtree(self.streams, ignore_errors=True)
        with self._lock:
            self._pipe.close()
            self._news |= {"question": None, "turn": None, "preview": None}
            if self._process.exitcode and not self._news.get("stopping"):
                remedy = "What was saved before is intact. The terminal of `pcagent ui` may say more."
                self._news.setdefault("error", {"problem": "The work ended unexpectedly.", "remedy": remedy})


class Workers:
    """The latest worker of each kind."""

    def __init__(self) -> None:
        self.latest: dict[Kind, Worker] = {}
        self._lock = threading.Lock()

    def start(self, kind: Kind, job: Callable[..., None], /, *arguments: object, **known: object) -> str:
        """A recording would take a run's input for the person's, so those two exclude each other too."""
        with self._lock:
            for other, worker in self.latest.items():
                if worker.active and (other == kind or "redact" not in (kind, other)):
                    raise UserError(f"{_NAMES[other]} is under way.", "Let it finish, or stop it.")
            self.latest[kind] = Worker(job, arguments, known)
            return self.latest[kind].id

    def is_running(self, workflow: str) -> bool:
        run = self.latest.get("run")
        return run is not None and run.active and run.state().get("workflow") == workflow

    def forget(self) -> None:
        """Work that is over still holds its episodes' tasks, typing and last screens."""
        with self._lock:
            self.latest = {kind: worker for kind, worker in self.latest.items() if worker.active}

    def close(self) -> None:
        for worker in self.latest.values():
            worker.end()


def _work(pipe: "Pipe", streams: Path, job: Callable[..., None], arguments: tuple[object, ...]) -> None:
    channel = Channel(pipe, streams)
    with suppress(KeyboardInterrupt):
        try:
            interrupt_on_signals()
            job(channel, *arguments)
        except UserError as error:
            channel.tell(error={"problem": error.problem, "remedy": error.remedy})
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
