"""A run's folder. Until the run has finished, all that it needs to resume lies in `work`."""

import shutil
from dataclasses import fields
from pathlib import Path

from pcagent.core.errors import UserError
from pcagent.models.sources import TRAINED
from pcagent.store.files import cannot_write
from pcagent.training.record import Recipe, Record


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.record, self.card, self.merged = self.path / TRAINED, self.path / "README.md", self.path / "merged"
        self._work = self.path / "work"
        self._begun = self._work / TRAINED
        self.data, self.features, self.checkpoints = (self._work / name for name in ("data", "features", "checkpoints"))

    @property
    def finished(self) -> bool:
        return self.record.exists()

    @property
    def last_checkpoint(self) -> Path | None:
        """The trainer writes its state after the weights and the optimizer, so one without it is torn."""
        whole = (state.parent for state in self.checkpoints.glob("checkpoint-*/trainer_state.json"))
        return max(whole, key=lambda folder: int(folder.name.rpartition("-")[2]), default=None)

    @property
    def recipe(self) -> Recipe | None:
        """Of the run that it holds. One that has no samples yet has nothing to lose."""
        if self.finished or self.data.exists():
            return Record.read(self.record if self.finished else self._begun).recipe
        return None

    def begin(self, recipe: Recipe) -> None:
        """Takes a new folder, or one of this recipe."""
        if old := self.recipe:
            self._require_same(old, recipe)
            return
        try:
            if self.path.exists() and any(self.path.iterdir()) and not self._begun.exists():
                raise UserError(f"{self.path} is not empty.", "Name a new folder; nothing is ever overwritten.")
            self.path.mkdir(exist_ok=True)
        except OSError as error:
            raise cannot_write(self.path, error) from error
        Record(recipe).write(self._begun)

    def finish(self, record: Record) -> None:
        record.write(self.record)
        self.clear_work()

    def clear_work(self) -> None:
        """It holds screenshots, and the rest of the folder is made to be handed on."""
        shutil.rmtree(self._work)

    def _require_same(self, old: Recipe, new: Recipe) -> None:
        for name in (field.name for field in fields(Recipe)):
            if (before := getattr(old, name)) != (now := getattr(new, name)):
                raise UserError(
                    f"{self.path} holds another run: its {name.replace('_', ' ')} is {before}, not {now}.",
                    "Repeat the command that began it, or name a new folder.",
                )
