"""The grounding benchmark's scenes: a live application in a set state, and labelled targets in it."""

import os
import shutil
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PIL import Image

from pcagent.core.action_text import parse_action
from pcagent.core.geometry import Box, Size
from pcagent.desktop import open_desktop, require_linux
from pcagent.desktop.protocols import Desktop
from pcagent.vision.likeness import changed_share

FOLDER = Path(__file__).with_name("scenes")
Split = Literal["dev", "test"]

THUMBNAIL_REDUCTION = 8
# A caret or a temporary folder's name changes less of the thumbnail than this; a shifted toolbar changes more.
THUMBNAIL_CHANGED = 0.004
# LibreOffice enables its buttons, and Chromium names its tabs, on timers after the screen has settled.
LATE_UPDATES_SECONDS = 1.5


@dataclass(frozen=True)
class Case:
    """A click in any of `boxes` is right. With none, the target is absent and no click is."""

    description: str
    boxes: tuple[Box, ...]


@dataclass(frozen=True)
class BenchmarkScene:
    path: Path
    application: str
    size: Size
    open: str
    actions: tuple[str, ...]  # Keys and bare points only, so that the grounder has no part in setting it up.
    cases: tuple[Case, ...]

    @classmethod
    def load(cls, path: Path) -> "BenchmarkScene":
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        cases = tuple(Case(text, tuple(Box(*box) for box in boxes)) for text, *boxes in data["cases"])
        return cls(path, data["application"], Size(*data["size"]), data["open"], tuple(data["actions"]), cases)

    @property
    def thumbnail(self) -> Path:
        """How the scene looked when it was labelled."""
        return self.path.with_suffix(".webp")

    def looks_as_labelled(self, frame: Image.Image) -> bool:
        with Image.open(self.thumbnail) as labelled:
            return changed_share(labelled, thumbnail_of(frame).convert(labelled.mode)) <= THUMBNAIL_CHANGED

    @contextmanager
    def staged(self) -> Iterator[Desktop]:
        require_linux()
        from pcagent.desktop.sandbox.sandbox import Sandbox

        with tempfile.TemporaryDirectory() as scratch:
            files = Path(shutil.copytree(FOLDER / "files", Path(scratch, "files")))
            settings = [name for name in os.environ if name.startswith("PCAGENT_")]  # Keys are among them.
            with (
                closing(Sandbox(self.size, files, withheld=settings)) as sandbox,
                closing(open_desktop(sandbox.environ)) as desktop,
            ):
                sandbox.open(str(files / self.open) if "." in self.open else self.open)
                time.sleep(LATE_UPDATES_SECONDS)
                for action in self.actions:
                    desktop.perform(parse_action(action))
                    desktop.settle()
                time.sleep(LATE_UPDATES_SECONDS)
                yield desktop


def scenes(split: Split) -> list[BenchmarkScene]:
    return [BenchmarkScene.load(path) for path in sorted((FOLDER / split).glob("*.toml"))]


def thumbnail_of(frame: Image.Image) -> Image.Image:
    return frame.convert("L").reduce(THUMBNAIL_REDUCTION)
