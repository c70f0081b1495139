"""Brings recordings into the library."""

from pathlib import Path

from pcagent.api.settings import library
from pcagent.store import packing
from pcagent.store.episode import Episode


def unpack(path: Path) -> tuple[Episode, bool]:
    return packing.unpack(path, library())
