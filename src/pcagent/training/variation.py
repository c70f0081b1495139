"""Puts other words in place of an episode's values each time it is learnt, so that a planner learns to copy them."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from transformers import ProcessorMixin

from pcagent.training.samples import Sample

# The rest stay, or a planner would learn that values are the words that make no sense.
VARIED_SHARE = 0.75
# Shorter ones are also step numbers, keys and articles.
_WORD = re.compile(r"\b(?:[A-Za-z]{3,}|\d{3,})\b")


class Variation:
    """A picture would still show the old value, so this is for samples without one."""

    def __init__(self, samples: Sequence[Sample], tokenizer: ProcessorMixin) -> None:
        pieces = tokenizer.batch_decode([[token] for token in range(len(tokenizer))])
        self._starts: list[str] = [piece[1:] for piece in pieces if re.fullmatch(r" [A-Za-z][a-z]{2,}", piece)]
        self._ends = [piece for piece in pieces if re.fullmatch(r"[a-z]{2,4}", piece)]
        # A value such as "finish" or "Next" is also a word of the replies themselves.
        self._reserved = {word for each in samples for word in _words(_reply(each)) - _words(each.row["values"])}

    def of(self, steps: Sequence[Sample], chance: random.Random) -> list[Sample]:
        """`steps` are of one episode, and get the same new words."""
        values = sorted(_words(steps[0].row["values"]) - self._reserved) if self._starts and self._ends else []
        new = {value: self._other(value, chance) for value in values if chance.random() < VARIED_SHARE}

        def varied(sample: Sample) -> Sample:
            chats = {key: [_reworded(message, new) for message in sample.row[key]] for key in ("prompt", "completion")}
            return replace(sample, row=sample.row | chats)

        return list(map(varied, steps)) if new else list(steps)

    def _other(self, value: str, chance: random.Random) -> str:
        if value.isdigit():
            return str(chance.randrange(10 ** (len(value) - 1), 10 ** len(value)))
        return (chance.choice(self._starts) + "".join(chance.choices(self._ends, k=chance.randrange(3)))).lower()


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _reply(sample: Sample) -> str:
    return " ".join(part["text"] for message in sample.row["completion"] for part in message["content"])


def _reworded(message: Mapping[str, Any], new: Mapping[str, str]) -> dict[str, Any]:
    def in_its_case(found: re.Match[str]) -> str:
        if (word := new.get(found[0].lower())) is None:
            return found[0]
        return word.upper() if found[0].isupper() else word.capitalize() if found[0][0].isupper() else word

    parts = [{**part, "text": _WORD.sub(in_its_case, part["text"])} for part in message["content"]]
    return {**message, "content": parts}
