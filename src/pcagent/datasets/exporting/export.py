"""Writes a training set: all of it, or nothing."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from pcagent.core.errors import UserError
from pcagent.datasets.exporting import formats
from pcagent.datasets.exporting.card import Card
from pcagent.datasets.exporting.formats import Row
from pcagent.datasets.exporting.pc_tracker import pc_tracker
from pcagent.datasets.exporting.samples import Needs, Samples
from pcagent.datasets.exporting.split import SplitBy, held_out
from pcagent.prompts.planner import Style
from pcagent.store.episode import Episode
from pcagent.store.files import cannot_write
from pcagent.store.locking import locked, replacement

MAX_THREADS = 8


@dataclass(frozen=True)
class Format:
    write: Callable[[Samples, Path], Iterator[Row]]  # Puts the pictures in the split's folder, and gives the rows.
    needs: Needs
    table: str | None = None  # Where the rows go.
    index: Callable[[list[str]], str] | None = None


FORMATS = {
    "trl": Format(formats.trl, Needs(thought=True, description=True), "{split}/metadata.jsonl"),
    "sharegpt": Format(
        formats.sharegpt, Needs(thought=True, description=True), "{split}.jsonl", formats.sharegpt_index
    ),
    "grounding": Format(formats.grounding, Needs(description=True, pointer=True), "{split}/metadata.jsonl"),
    "pc-tracker": Format(pc_tracker, Needs()),
}


@dataclass(frozen=True)
class Export:
    format: str
    style: Style
    validation: float = 0
    split_by: SplitBy = "episode"
    include_marked: bool = False

    @property
    def has_dialogues(self) -> bool:
        return FORMATS[self.format].needs.thought

    def write(self, folders: Sequence[Path], out: Path, progress: Callable[[int], None]) -> Card:
        out = out.resolve()
        try:
            if out.is_file() or (out.exists() and any(out.iterdir())):
                raise UserError(f"{out} is not an empty folder.", "Name a new folder; nothing is ever overwritten.")
            out.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(out, error) from error
        with locked(out), replacement(out) as new:
            card = self._fill(folders, new, progress)
            if not card.rows:
                why = "; ".join(f"{count} ({reason})" for reason, count in card.left_out.most_common())
                raise UserError(
                    f"There is nothing to export. Steps left out: {why or 'none'}.",
                    "`pcagent annotate` adds descriptions and thoughts, and --include-marked takes marked steps and "
                    "unverified runs too.",
                )
            if index := FORMATS[self.format].index:
                (new / "dataset_info.json").write_text(index(sorted(card.rows)), encoding="utf-8")
            (new / "README.md").write_text(str(card), encoding="utf-8")
        return card

    def _fill(self, folders: Sequence[Path], new: Path, progress: Callable[[int], None]) -> Card:
        format, card = FORMATS[self.format], Card(self.format, self.style, self.split_by)
        usable = (episode for episode in map(Episode, folders) if self._samples(episode).is_usable)
        aside = held_out(usable, self.validation, self.split_by)

        def write(folder: Path) -> tuple[Samples, str, list[Row]]:
            samples = self._samples(Episode(folder))
            split = "validation" if samples.episode.id in aside else "train"
            (new / split).mkdir(exist_ok=True)
            return samples, split, list(format.write(samples, new / split))

        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS))
        try:
            for done, (samples, split, rows) in enumerate(pool.map(write, folders), 1):
                card.count(samples, split, len(rows))
                if format.table and rows:
                    with (new / format.table.format(split=split)).open("a", encoding="utf-8") as table:
                        table.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
                progress(done)
        finally:
            pool.shutdown(cancel_futures=True)
        return card

    def _samples(self, episode: Episode) -> Samples:
        needs = FORMATS[self.format].needs
        if self.style.coordinates and needs.thought:
            needs = replace(needs, description=False)
        return Samples(episode, self.style, needs, self.include_marked)
