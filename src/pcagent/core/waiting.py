"""Waiting for a condition, with a deadline."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def wait_for(condition: Callable[[], T | None], seconds: float, interval: float = 0.05) -> T | None:
    """The first truthy result of `condition`, or None once `seconds` have passed."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() >= deadline:
            return None
        time.sleep(interval)
    return result
