"""The instance that the task pages show, and what they report of it."""

import json
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from uuid import uuid4

from pcagent.evaluation import miniwob

PORT = 8417  # Fixed, because a recording holds the page's address.
ANSWER_SECONDS = 10
GUIDE = Path(__file__).with_name("guide.js")


@dataclass
class Instance:
    """One load of a task's page. Only a `guided` one says where its elements are."""

    seed: int
    guided: bool
    id: str = field(default_factory=lambda: uuid4().hex)
    instruction: str | None = None
    rewards: list[float] = field(default_factory=list)
    questions: SimpleQueue = field(default_factory=SimpleQueue)
    places: SimpleQueue = field(default_factory=SimpleQueue)

    def place(self, selector, text, across):
        self.questions.put({"selector": selector, "text": text, "across": across})
        return self.places.get(timeout=ANSWER_SECONDS)

    def hear(self, news):
        match news:
            case {"task": task}:
                self.instruction = task
            case {"reward": reward}:
                self.rewards.append(reward)
            case {"place": place}:
                self.places.put(place)
            case {"idle": True}:
                with suppress(Empty):
                    return self.questions.get_nowait()
        return None


@contextmanager
def serving():
    """Any task page that is loaded shows the server's `instance`. So a task has one address, whatever the seed."""

    def script(_page):
        given = {name: getattr(server.instance, name) for name in ("id", "seed", "guided")}
        return f"{GUIDE.read_text(encoding='utf-8')}playInstance({json.dumps(given)});"

    def hear(news):
        return server.instance.hear(news) if news["id"] == server.instance.id else None

    with miniwob.serving(script, hear, PORT) as server:
        yield server
