"""Remembers which items of a workflow's loops have been committed, until a run has finished them all."""

import hashlib
import json
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from pcagent.core.errors import UserError
from pcagent.core.steps import Record
from pcagent.store.files import append_rows, encode_rows, read_versioned_rows, write_whole
from pcagent.store.locking import journal_locked

FORMAT = 1

# For each loop that an item is in, the outermost first: the loop's name and the item's key.
Place = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Item:
    """One that is not `done` was about to be committed, and may have been."""

    format: int
    place: Place
    done: bool = False
    records: tuple[Record, ...] = ()


_ITEM = TypeAdapter(Item)


class ItemJournal:
    """One for each workflow and set of values."""

    def __init__(self, home: Path, source: str, values: Mapping[str, str]) -> None:
        name = hashlib.sha256(json.dumps([source, values], sort_keys=True).encode()).hexdigest()[:24]
        self._path = home / "loops" / f"{name}.jsonl"

    def held(self) -> AbstractContextManager[None]:
        """Two runs at once would each do every item."""
        return journal_locked(self._path, "This loop's journal")

    def items(self) -> dict[Place, Item]:
        return {item.place: item for item in read_versioned_rows(self._path, _ITEM, FORMAT)}

    def add(self, place: Place, done: bool = False, records: tuple[Record, ...] = ()) -> None:
        append_rows(self._path, _ITEM, [Item(FORMAT, place, done, records)])

    def forget(self, keys: Collection[str]) -> None:
        items = self.items()
        if unknown := set(keys) - {key for place in items for _, key in place}:
            raise UserError(f'No unfinished run has done an item "{min(unknown)}".', "Leave out --redo.")
        kept = (item for place, item in items.items() if not any(key in keys for _, key in place))
        write_whole(self._path, encode_rows(_ITEM, kept))

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
