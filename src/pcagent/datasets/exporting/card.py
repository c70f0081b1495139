"""Counts what goes into a training set, and writes that up as its card."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from pcagent.datasets.exporting.samples import Samples
from pcagent.prompts.planner import Style


@dataclass
class Card:
    format: str
    style: Style
    split_by: str
    rows: Counter[str] = field(default_factory=Counter)
    episodes: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    _lengths: list[int] = field(default_factory=list)
    _branches: int = 0
    _actions: Counter[str] = field(default_factory=Counter)
    _provenance: Counter[str] = field(default_factory=Counter)

    def count(self, samples: Samples, split: str, rows: int) -> None:
        self.left_out += samples.left_out
        if not rows:
            return
        header = samples.episode.header
        self.rows[split] += rows
        self.episodes[split] += 1
        self._lengths.append(len(samples.used))
        self._branches += samples.branches
        facts = [f"Episodes of origin {header.origin}" + (f", {header.source.split()[0]}" if header.source else "")]
        if (hindsight := samples.episode.hindsight) and hindsight.task == samples.episode.task:
            facts.append(f"Tasks written in hindsight by {hindsight.maker}")
        for entry in samples.used:
            self._actions[entry.step.action.kind] += 1
            facts += [f"Thoughts by {entry.thought_by}"] if entry.thought_by else []
            checked = entry.round_trip or "unchecked"
            facts += [f"Descriptions by {entry.targets_by}, {checked}"] if entry.targets_by else []
        self._provenance.update(facts)

    def __str__(self) -> str:
        return "\n\n".join(self._paragraphs()) + "\n"

    def _paragraphs(self) -> Iterator[str]:
        lengths, targets = self._lengths, "coordinates" if self.style.coordinates else "descriptions"
        yield "# Computer-use demonstrations"
        yield (
            f"Exported by pcagent in the `{self.format}` format, with targets as {targets} and screenshots scaled "
            f"to fit {self.style.largest}. The pictures show real screens: look through them before you share this."
        )
        splits = (f"| {split} | {self.episodes[split]} | {self.rows[split]} |" for split in sorted(self.rows))
        yield "\n".join([f"| Split, by {self.split_by} | Episodes | Rows |", "|---|---|---|", *splits])
        yield (
            f"There are {sum(lengths)} steps and {self._branches} side branches. An episode has from {min(lengths)} to "
            f"{max(lengths)} steps, with a median of {statistics.median(lengths):g}."
        )
        yield _table("Action", "Steps", self._actions.most_common())
        yield _table("Provenance", "Count", sorted(self._provenance.items()))
        if self.left_out:
            yield _table("Left out", "Count", self.left_out.most_common())


def _cell(text: str) -> str:
    """Escapes no more than it must, since a card is as often read unrendered."""
    return re.sub(r"([\\|<\[*_`])", r"\\\1", " ".join(text.split()))


def _table(heading: str, unit: str, rows: list[tuple[str, int]]) -> str:
    lines = (f"| {_cell(name)} | {count} |" for name, count in rows)
    return "\n".join([f"| {heading} | {unit} |", "|---|---|", *lines])
