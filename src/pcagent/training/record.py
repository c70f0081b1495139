"""What a trained folder says of itself: how it was made, and so how it must be prompted."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from pcagent.core.errors import StoreError
from pcagent.prompts.planner import Style
from pcagent.store.files import decode, encode, write_whole
from pcagent.store.schema import VERSIONED

FORMAT = 2


@dataclass(frozen=True)
class Recipe:
    """All that must stay the same when a run is resumed."""

    base: str
    style: Style
    full: bool
    epochs: float
    learning_rate: float
    batch_size: int  # Samples an update, over all processes.
    validation: float | None
    include_marked: bool
    episodes: tuple[str, ...]  # As they were asked for; none means all.
    start: str | None = None  # The trained planner whose weights it begins with.
    updates: int | None = None  # So many, in place of `epochs`.


@dataclass(frozen=True)
class Record:
    recipe: Recipe
    losses: tuple[float, ...] = ()  # One an update.
    validation_losses: tuple[float, ...] = ()  # One an epoch.
    format: int = FORMAT

    @classmethod
    def read(cls, file: Path) -> "Record":
        data = file.read_bytes()
        if decode(data, VERSIONED, str(file)).format > FORMAT:
            raise StoreError(f"{file} was written by a newer pcagent.", "Upgrade pcagent to use it.")
        return decode(data, _RECORD, str(file))

    def write(self, file: Path) -> None:
        write_whole(file, encode(_RECORD, self, indent=2))


_RECORD = TypeAdapter(Record)
