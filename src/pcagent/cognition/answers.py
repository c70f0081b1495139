"""Keeps each paid answer as it arrives, so that work which was cut short is resumed without asking again."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from pcagent.models.protocol import Message, Model, Reply
from pcagent.store.files import append_rows, read_rows
from pcagent.store.schema import ANSWERS_FILE


@dataclass(frozen=True)
class _Row:
    key: str
    reply: Reply | None  # None takes an earlier one back.


_ROW = TypeAdapter(_Row)


class Answers:
    """Those for one episode. Once all that they led to is in its layers, they are cleared away."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / ANSWERS_FILE
        self._replies = {row.key: row.reply for row in read_rows(self._path, _ROW)}

    def get(self, key: str) -> Reply | None:
        return self._replies.get(key)

    def put(self, key: str, reply: Reply | None) -> None:
        append_rows(self._path, _ROW, [_Row(key, reply)])

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)


class Remembered:
    """A model, asked about one step. A question is known by its words, since the step decides its pictures."""

    def __init__(self, model: Model, answers: Answers, step: int) -> None:
        self.name = model.name
        self._model, self._answers, self._step = model, answers, step
        self._times_asked: Counter[str] = Counter()
        self._keys: list[str] = []

    def ask(self, messages: Sequence[Message]) -> Reply:
        question = hashlib.sha256("\0".join([self.name, *(m.text for m in messages)]).encode()).hexdigest()[:20]
        self._times_asked[question] += 1
        self._keys.append(key := f"{self._step}-{question}-{self._times_asked[question]}")
        if (reply := self._answers.get(key)) is None:
            self._answers.put(key, reply := self._model.ask(messages))
        return reply

    def forget_last(self, count: int) -> None:
        for key in self._keys[-count:]:
            self._answers.put(key, None)
