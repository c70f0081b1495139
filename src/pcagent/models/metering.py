"""Limits and counts the calls that several threads make to some models."""

import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError

from pcagent.core.steps import Usage
from pcagent.models.protocol import Message, Model, Reply


class Meter:
    def __init__(self, at_a_time: int) -> None:
        self.calls, self.usage = 0, Usage()
        self.closed = False  # Once set, each further call raises `CancelledError`.
        self._slots, self._lock = threading.Semaphore(at_a_time), threading.Lock()

    def ask(self, model: Model, messages: Sequence[Message]) -> Reply:
        with self._slots:
            if self.closed:
                raise CancelledError
            reply = model.ask(messages)
        with self._lock:
            self.calls += 1
            self.usage += reply.usage
        return reply

    def __str__(self) -> str:
        return f"{self.calls:,} calls, {self.usage.input_tokens:,} tokens in and {self.usage.output_tokens:,} out"


class Metered:
    def __init__(self, model: Model, meter: Meter) -> None:
        self.name = model.name
        self._model, self._meter = model, meter

    def ask(self, messages: Sequence[Message]) -> Reply:
        return self._meter.ask(self._model, messages)
