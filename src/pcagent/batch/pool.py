"""Does several jobs at a time, here or on a cluster, until they are done or the user stops them."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar, TypeVarTuple

from pcagent.core.errors import UserError
from pcagent.core.progress import Say

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

MAX_LOST_WORKERS = 3


class WorkerLost(UserError):
    """A worker died or went out of reach, at some unknown point of its work."""


class Pool:
    """Its workers are threads of this process. A cluster's are elsewhere, and so get copies of their arguments."""

    remote = False

    def __init__(self, stop: threading.Event, say: Say) -> None:
        self.stop, self.say = stop, say

    def call(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        return function(*arguments)

    def kept_here(self, thing: T) -> T:
        """Marks an argument that must not be copied. Calls of its methods come back to this process."""
        return thing

    def call_until_done(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Only for work that does no harm when it is done twice."""
        for _ in range(MAX_LOST_WORKERS - 1):
            try:
                return self.call(function, *arguments)
            except WorkerLost as error:
                self.say(f"{error.problem} Another takes over its work.")
        return self.call(function, *arguments)

    def side_by_side(self, work: Callable[[T], None], items: Iterable[T], jobs: int) -> None:
        """`work` runs in this process. Ctrl+C sets `stop`, which the work under way must heed."""

        def unless_stopped(item: T) -> None:
            if not self.stop.is_set():
                work(item)

        with suppress(KeyboardInterrupt):
            if jobs <= 1 and not self.remote:  # On this thread, where Ctrl+C breaks off a step at once.
                for item in items:
                    unless_stopped(item)
                return
            with ThreadPoolExecutor(max(jobs, 1), "job") as threads:
                try:
                    list(threads.map(unless_stopped, items))
                finally:
                    self.stop.set()
