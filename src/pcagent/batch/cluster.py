"""Workers on a Ray cluster. Ray is never told to retry: whether work may be done twice is for the caller to say."""

import io
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from queue import SimpleQueue
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple, TextIO, cast
from urllib.parse import urlsplit

import ray

from pcagent.batch.pool import Arguments, Pool, T, WorkerLost
from pcagent.core.errors import UserError
from pcagent.core.home import HOME_VARIABLE, home
from pcagent.core.progress import Say
from pcagent.store.files import cannot_write
from pcagent.store.library import Library

CONNECT_SECONDS, QUIET_WAIT_SECONDS = 10, 30
_REMEDY = "Run this on a node of a cluster that `ray start` has started, and give the head's HOST:PORT, or auto."


@dataclass(frozen=True)
class DriverEnvironment:
    """The command's, in which its paths mean the same."""

    version: str
    home: Path
    folder: Path
    marks: Sequence[Path]  # Files that it has just made, one in each folder that must be shared.

    def adopt(self) -> None:
        node = socket.gethostname()
        if (own := version("pcagent")) != self.version:
            raise UserError(f"{node} has pcagent {own}, and this is {self.version}.", "Install one version everywhere.")
        unseen = [mark.parent for mark in self.marks if not mark.exists()]
        if not self.folder.is_dir():
            unseen.append(self.folder)
        if unseen:
            raise UserError(f"{node} does not share {unseen[0]}.", "Mount it at that path on every node.")
        os.environ[HOME_VARIABLE] = str(self.home)
        os.chdir(self.folder)


@dataclass(frozen=True)
class _Kept:
    thing: object


class _Callback(NamedTuple):
    """A worker's call of a method of the argument at `place`, which the command has kept."""

    place: int
    method: str
    arguments: tuple[object, ...]


class _Proxy:
    def __init__(self, call: Callable[[_Callback], object], place: int) -> None:
        self._call, self._place = call, place

    def __getattr__(self, method: str) -> Callable[..., object]:
        return lambda *arguments: self._call(_Callback(self._place, method, arguments))


class _Interrupted(Exception):
    """Ray would take a KeyboardInterrupt for the cancelling of the task."""


class _Worker:
    """The actor. Ray cannot call a driver, which has the terminal and the journal, so the driver fetches callbacks."""

    def __init__(self) -> None:
        self._callbacks = SimpleQueue[_Callback | None]()
        self._answers = SimpleQueue[tuple[object, Exception | None]]()
        self._one_callback = threading.Lock()

    def adopt(self, environment: DriverEnvironment) -> None:
        environment.adopt()

    def run(self, function: Callable[..., T], arguments: Sequence[object], kept: Collection[int]) -> T:
        try:
            return function(*(_Proxy(self._call, n) if n in kept else each for n, each in enumerate(arguments)))
        except KeyboardInterrupt:
            raise _Interrupted from None
        finally:
            self._callbacks.put(None)

    def next_callback(self) -> _Callback | None:
        """None once `run` has ended."""
        return self._callbacks.get()

    def answer(self, value: object, error: Exception | None) -> None:
        self._answers.put((value, error))

    def _call(self, callback: _Callback) -> object:
        with self._one_callback:
            self._callbacks.put(callback)
            value, error = self._answers.get()
        if error:
            raise error
        return value


class _OwnOutput(io.TextIOBase):
    """Keeps stdout to this thread. Whatever `log_to_driver` says, one of Ray's would print each lost worker there."""

    def __init__(self, stdout: TextIO) -> None:
        self._stdout, self._owner = stdout, threading.get_ident()

    def write(self, text: str) -> int:
        return (self._stdout if threading.get_ident() == self._owner else sys.stderr).write(text)

    def flush(self) -> None:
        self._stdout.flush()


class Cluster(Pool):
    """Each worker takes one of Ray's CPUs, and is used again until the cluster is closed."""

    remote = True

    def __init__(self, address: str, shared: Sequence[Path], stop: threading.Event, say: Say) -> None:
        super().__init__(stop, say)
        Library(home()).prepare()
        with ExitStack() as stack:
            marks = [_mark(folder, stack) for folder in (home(), *shared)]
            stack.enter_context(redirect_stdout(_OwnOutput(sys.stdout)))
            _connect(address)
            stack.callback(ray.shutdown)
            self._resources = stack.pop_all()
        self._environment = DriverEnvironment(version("pcagent"), home(), Path.cwd(), marks)
        # A thread each for `run`, `next_callback` and `answer`.
        self._actors = ray.remote(num_cpus=1, max_concurrency=3, max_restarts=0, max_task_retries=0)(_Worker)
        self._idle: list[Any] = []
        self._said_waiting = False

    def close(self) -> None:
        self._resources.close()

    def kept_here(self, thing: T) -> T:
        return cast(T, _Kept(thing))

    def call(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Raises `KeyboardInterrupt` if the user stops the work while it waits for a worker."""
        given: tuple[object, ...] = arguments
        kept = {place: each.thing for place, each in enumerate(given) if isinstance(each, _Kept)}
        copied = [None if place in kept else each for place, each in enumerate(given)]
        worker = self._free_worker()
        with _ending_on_failure(worker):
            done = worker.run.remote(function, copied, set(kept))
            while callback := _next_callback(worker, done):
                try:
                    worker.answer.remote(getattr(kept[callback.place], callback.method)(*callback.arguments), None)
                except Exception as error:
                    worker.answer.remote(None, error)
            result: T = ray.get(done)
        self._idle.append(worker)
        return result

    def _free_worker(self) -> Any:
        """With more jobs than CPUs a new one never starts, so one that another job has left is taken instead."""
        if worker := self._left_idle():
            return worker
        new, began = self._actors.remote(), time.monotonic()
        ready = new.adopt.remote(self._environment)
        while not ray.wait([ready], timeout=0.2)[0]:
            if (worker := self._left_idle()) or self.stop.is_set():
                ray.kill(new)
                if worker:
                    return worker
                raise KeyboardInterrupt
            if time.monotonic() - began > QUIET_WAIT_SECONDS and not self._said_waiting:
                self._said_waiting = True
                self.say("A job is waiting for a free CPU on the cluster.")
        with _ending_on_failure(new):
            ray.get(ready)
        return new

    def _left_idle(self) -> Any:
        with suppress(IndexError):
            return self._idle.pop()


def _next_callback(worker: Any, done: object) -> _Callback | None:
    asked = worker.next_callback.remote()
    if done in ray.wait([asked, done])[0]:
        ray.get(done)  # It may have failed before it began, and then no word of its end would come.
    return cast(_Callback | None, ray.get(asked))


@contextmanager
def _ending_on_failure(worker: Any) -> Iterator[None]:
    """Raises the worker's own error in place of Ray's wrapper."""
    try:
        yield
    except ray.exceptions.RayError as error:
        ray.kill(worker)  # It may be only out of reach, and must not come back to go on.
        if isinstance(error, ray.exceptions.RayTaskError) and not isinstance(error, ray.exceptions.RayActorError):
            raise (KeyboardInterrupt if isinstance(error.cause, _Interrupted) else error.cause) from error
        cause = str(error).strip().splitlines()[-1].split(". ")[0].rstrip(".")
        raise WorkerLost(
            f"A worker on the cluster was lost ({cause[:200]}).",
            "Check that each node has pcagent and enough memory, and run the command again.",
        ) from error


def _mark(folder: Path, stack: ExitStack) -> Path:
    try:
        return Path(stack.enter_context(NamedTemporaryFile(dir=folder, prefix=".shared-")).name).absolute()
    except OSError as error:
        raise cannot_write(folder, error) from error


def _connect(address: str) -> None:
    """Never starts a cluster, whose head would report to Ray's makers. And Ray would knock for minutes."""
    if address != "auto":
        try:
            parts = urlsplit(f"//{address}")
            if parts.netloc != address or not (parts.hostname and parts.port):
                raise ValueError("it is not HOST:PORT")
            socket.create_connection((parts.hostname, parts.port), CONNECT_SECONDS).close()
        except (ValueError, OSError) as error:
            raise UserError(f"There is no Ray cluster at {address!r}: {error}.", _REMEDY) from error
    ours = signal.getsignal(signal.SIGTERM)  # Ray's handler would exit without letting the work end.
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise UserError(f"Cannot join the Ray cluster at {address}: {error}", _REMEDY) from error
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, ours)
