"""The grounding benchmark's scenes: an application in a set state, frozen or live, and labelled targets in it."""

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
from pcagent.core.errors import UserError
from pcagent.core.geometry import Box, Size
from pcagent.desktop import open_desktop, require_linux
from pcagent.desktop.protocols import Desktop
from pcagent.evaluation.frozen import FrozenScene, Report
from pcagent.vision.likeness import changed_share

IN_CHECKOUT = Path(__file__).parents[3] / "benchmarks" / "grounding" / "scenes"
_WHERE = "Get pcagent's source, and name its folder benchmarks/grounding/scenes with --scenes DIR."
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
    """`open`, `environ` and `actions` are its recipe."""

    path: Path
    application: str
    size: Size
    open: str  # A file or a script in the folder `files`, or else a command.
    environ: dict[str, str]
    actions: tuple[str, ...]  # Keys and bare points only, so that the grounder has no part in setting it up.
    cases: tuple[Case, ...]

    @classmethod
    def load(cls, path: Path) -> "BenchmarkScene":
        try:
            data = tomllib.loads(path.read_text(encoding="utf-8"))
            cases = tuple(Case(text, tuple(Box(*box) for box in boxes)) for text, *boxes in data["cases"])
            recipe = data["open"], data.get("environ", {}), tuple(data["actions"])
            return cls(path, data["application"], Size(*data["size"]), *recipe, cases)
        except (KeyError, TypeError, ValueError) as error:
            raise UserError(f"{path} is not a scene ({error!r}).", _WHERE) from error

    @property
    def screenshot(self) -> Path:
        return self.path.with_suffix(".webp")

    @property
    def report(self) -> Path:
        return self.path.with_suffix(".json.gz")

    def frame(self) -> Image.Image:
        """How the scene looked when it was labelled."""
        try:
            with Image.open(self.screenshot) as picture:
                return picture.convert("RGB")
        except OSError as error:
            raise UserError(f"Cannot read {self.screenshot}.", "Restore it from the repository.") from error

    def looks_as_labelled(self, frame: Image.Image) -> bool:
        return changed_share(_thumbnail(self.frame()), _thumbnail(frame)) <= THUMBNAIL_CHANGED

    def frozen(self) -> FrozenScene:
        return FrozenScene(self.frame(), Report.read(self.report))

    @contextmanager
    def staged(self) -> Iterator[Desktop]:
        require_linux()
        from pcagent.desktop.sandbox.sandbox import Sandbox

        with tempfile.TemporaryDirectory() as scratch:
            files = Path(shutil.copytree(self.path.parent.with_name("files"), Path(scratch, "files")))
            settings = [name for name in os.environ if name.startswith("PCAGENT_")]  # Keys are among them.
            with (
                closing(Sandbox(self.size, files, withheld=settings)) as sandbox,
                closing(open_desktop(sandbox.environ)) as desktop,
            ):
                sandbox.environ |= self.environ
                sandbox.open(str(files / self.open) if (files / self.open).is_file() else self.open)
                time.sleep(LATE_UPDATES_SECONDS)
                for action in self.actions:
                    desktop.perform(parse_action(action))
                    desktop.settle()
                time.sleep(LATE_UPDATES_SECONDS)
                yield desktop


def scenes(split: Split, folder: Path | None = None) -> list[BenchmarkScene]:
    paths = sorted(((folder or IN_CHECKOUT) / split).glob("*.toml"))
    if not paths:
        problem = (
            f"There are no scenes in {folder / split}." if folder else "The scenes are not installed with pcagent."
        )
        raise UserError(problem, _WHERE)
    return [BenchmarkScene.load(path) for path in paths]


def _thumbnail(frame: Image.Image) -> Image.Image:
    return frame.convert("L").reduce(THUMBNAIL_REDUCTION)
