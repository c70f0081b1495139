"""The line in which requests wait for the desktop, and the runs that outlast their requests."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from queue import Empty, Queue
from typing import Any, TypeVar

from mcp.server.mcpserver.exceptions import ToolError

from pcagent.app.assistant import BY_THE_USER, Handlers, Report, Stop
from pcagent.core.errors import DesktopError, UserError
from pcagent.core.progress import Say, unsaid

T = TypeVar("T")

# Windows delivers no signal during an endless wait.
_WAKE_SECONDS = 0.5
_LATEST_LINES = 10


@dataclass
class _Run:
    listener: Say
    answer: Future[Report] = field(default_factory=Future)
    lines: deque[str] = field(default_factory=lambda: deque(maxlen=_LATEST_LINES))
    is_left_running: bool = False  # The assistant has its handle, and has not stopped it.

    def say(self, text: str) -> None:
        self.lines.append(text.strip())
        self.listener(text)


class RequestQueue:
    """Setting `stop` ends the work that is under way. A request waits for a run or its turn for `patience` s."""

    def __init__(self, stop: threading.Event, patience: float) -> None:
        self._stop, self._patience, self._lock = stop, patience, threading.Lock()
        self._line = Queue[tuple[Callable[[Handlers], Any], Future[Any]]]()
        self._runs: dict[str, _Run] = {}
        self.is_closed = False

    async def ask(self, work: Callable[[Handlers], T]) -> T:
        """For brief work. It is stopped if the request is cancelled."""
        if not any(run.is_left_running and not run.answer.done() for run in self._runs.values()):
            self._line.put((work, answer := Future[T]()))
            try:
                if await self._ends(answer) or not answer.cancel():
                    return await asyncio.wrap_future(answer)
            except asyncio.CancelledError:
                self._withdraw(answer)
                raise
        handles = ", ".join(handle for handle, run in self._runs.items() if not run.answer.done()) or "none"
        raise ToolError(
            f"Not done: the desktop is busy. Use wait_for_run or stop_run first. The handles are: {handles}."
        )

    async def begin(self, work: Callable[[Handlers, Say], Report], listener: Say) -> Report:
        """If the request is cancelled, nobody has the handle, and so the run is stopped."""
        self._runs[handle := str(len(self._runs) + 1)] = run = _Run(listener)
        self._line.put((lambda handlers: work(handlers, run.say), run.answer))
        try:
            report = await self.wait(handle, listener)
        except asyncio.CancelledError:
            self._withdraw(run.answer)
            raise
        run.is_left_running = True
        return report

    async def wait(self, handle: str, listener: Say) -> Report:
        run = self._run(handle)
        run.listener = listener
        try:
            has_ended = await self._ends(run.answer)
        finally:
            run.listener = unsaid
        if not has_ended:
            return Report("running", handle=handle, progress=list(run.lines))
        report = Report("stopped", reason=BY_THE_USER) if run.answer.cancelled() else run.answer.result()
        return replace(report, handle=handle)

    async def stop(self, handle: str) -> Report:
        run = self._run(handle)
        run.is_left_running = False
        self._withdraw(run.answer)
        return await self.wait(handle, unsaid)

    def close(self) -> None:
        """No run goes on once the assistant has hung up."""
        self.is_closed = True
        for run in reversed(self._runs.values()):
            self._withdraw(run.answer)

    def take_one(self, handlers: Handlers) -> None:
        """On the main thread."""
        try:
            work, answer = self._line.get(timeout=_WAKE_SECONDS)
        except Empty:
            return
        with self._lock:
            if not answer.set_running_or_notify_cancel():
                return
            self._stop.clear()
        try:
            answer.set_result(work(handlers))
        except (UserError, Stop) as error:
            answer.set_exception(ToolError(str(error)))
            if isinstance(error, DesktopError):
                handlers.close()
        except Exception as error:
            answer.set_exception(error)

    def _run(self, handle: str) -> _Run:
        if handle not in self._runs:
            raise ToolError(f"There is no run {handle!r}. Give the handle from a report whose outcome was `running`.")
        return self._runs[handle]

    async def _ends(self, answer: Future[Any]) -> bool:
        loop, ended = asyncio.get_running_loop(), asyncio.Event()
        answer.add_done_callback(lambda _: loop.is_closed() or loop.call_soon_threadsafe(ended.set))
        try:
            return await asyncio.wait_for(ended.wait(), self._patience)
        except TimeoutError:
            return False

    def _withdraw(self, answer: Future[Any]) -> None:
        with self._lock:
            if not answer.cancel() and answer.running():
                self._stop.set()
