"""The file of a recording's snapshots. Most elements are in many of them, so each is stored once."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter

from pcagent.core.errors import StoreError
from pcagent.core.geometry import Point
from pcagent.core.roles import Role
from pcagent.core.screen import Element, Snapshot, Window
from pcagent.core.steps import MASK
from pcagent.store.files import decode, write_whole

MAX_BYTES = 256 << 20
# How long before its step a run's snapshot is dated. Steps are timed in milliseconds.
BEFORE_ITS_STEP = 0.0005


@dataclass(frozen=True)
class _Row:
    began: float
    ended: float
    window: Window | None
    elements: list[int]
    pointer: Point | None = None


@dataclass(frozen=True)
class _File:
    elements: list[Element]
    snapshots: list[_Row]


def write_snapshots(path: Path, snapshots: Sequence[Snapshot]) -> None:
    # With the fields that do not count when elements are compared.
    numbers: dict[tuple[Element, object], int] = {}

    def number(element: Element) -> int:
        return numbers.setdefault((element, (element.path, element.focused, element.scrolls)), len(numbers))

    rows = [_Row(s.began, s.ended, s.window, list(map(number, s.elements)), s.pointer) for s in snapshots]
    if rows:
        whole = _File([element for element, _ in numbers], rows)
        write_whole(path, gzip.compress(TypeAdapter(_File).dump_json(whole, exclude_defaults=True), 6, mtime=0))


def read_snapshots(path: Path) -> list[Snapshot]:
    if not path.exists():
        return []
    try:
        with gzip.open(path) as file:
            whole = decode(file.read(MAX_BYTES), TypeAdapter(_File), str(path))
        return [
            Snapshot(row.began, row.ended, row.window, tuple(whole.elements[n] for n in row.elements), row.pointer)
            for row in whole.snapshots
        ]
    except (OSError, EOFError, zlib.error, IndexError) as error:
        raise StoreError(f"{path} is damaged ({error}).", "Restore it from a copy, or delete that file.") from error


def masked(elements: Sequence[Element], fields: Sequence[Element]) -> Iterator[Element]:
    """With MASK for the text of those fields, and for the elements in which a browser repeats it."""
    own = set(map(id, fields))
    for element in elements:
        if id(element) in own:
            yield replace(element, text=MASK)
        elif element.role == Role.STATIC and any(_is_inside(element, field) for field in fields):
            yield replace(element, name=element.name and MASK, text=element.text and MASK)
        else:
            yield element


def _is_inside(element: Element, field: Element) -> bool:
    """What only lies over a field, as a suggestion may, is not."""
    if field.path:
        return element.path[: len(field.path)] == field.path
    return field.box.encloses(element.box) and element.caption in field.text
