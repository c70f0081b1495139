"""What a person expects a run to leave: files, and words on the screen."""

import os
import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pcagent.core.errors import UserError


@dataclass(frozen=True)
class Expected:
    files: Sequence[str] = ()
    phrases: Sequence[str] = ()

    @classmethod
    def parse(cls, texts: Iterable[str]) -> "Expected":
        files, phrases = list[str](), list[str]()
        for text in texts:
            into, what = (files, text[5:]) if text.startswith("file:") else (phrases, text.removeprefix("text:"))
            if not what.strip():
                raise UserError("An --expect is empty.", 'Write it like "text:Thank you" or "file:poster.pptx".')
            into.append(what.strip())
        return cls(files, phrases)

    def paths(self, folder: Path) -> list[Path]:
        return [folder / os.path.expanduser(name) for name in self.files]  # noqa: PTH111 (Path's raises on "~x")


def stamp(path: Path) -> tuple[int, int] | None:
    """Changes when the file is written. None for one that is missing or empty, and for a folder."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_mtime_ns, status.st_size) if stat.S_ISREG(status.st_mode) and status.st_size else None
