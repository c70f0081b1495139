"""What every model provides: messages in, text and usage out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from PIL.Image import Image

from pcagent.core.steps import Usage


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    parts: tuple[str | Image, ...]


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage = field(default_factory=Usage)
    cut_off: bool = False


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def ask(self, messages: Sequence[Message]) -> Reply: ...
