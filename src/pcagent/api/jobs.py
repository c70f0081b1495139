"""Does work in several sandboxes at a time, until it is done or the user stops it."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")


def side_by_side(work: Callable[[T], None], items: Iterable[T], jobs: int, stop: threading.Event) -> None:
    """Ctrl+C sets `stop`, which the work under way must heed."""

    def unless_stopped(item: T) -> None:
        if not stop.is_set():
            work(item)

    with suppress(KeyboardInterrupt):
        if jobs <= 1:  # On this thread, where Ctrl+C breaks off a step at once.
            for item in items:
                unless_stopped(item)
            return
        with ThreadPoolExecutor(jobs, "job") as pool:
            try:
                list(pool.map(unless_stopped, items))
            finally:
                stop.set()
