"""Weighs the evidence for each thing that a description may mean, with weights that were fitted to labelled screens."""

import functools
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

FILE = Path(__file__).with_name("data") / "ranker.json"
UNEXPLAINED = "head missing", "remarks missing", "holder missing", "cited holder missing"


@dataclass(frozen=True)
class Ranker:
    """A log-linear model, in which "none of them" scores 0. Below the chance `sure`, nothing is clicked."""

    weights: Mapping[str, float]
    bias: float
    sure: float

    def chances(self, options: Sequence[Mapping[str, float]]) -> list[float]:
        odds = [math.exp(self.score(features)) for features in contrasted(options)]
        total = 1 + sum(odds)
        return [each / total for each in odds]

    def score(self, features: Mapping[str, float]) -> float:
        return self.bias + sum(self.weights.get(name, 0) * amount for name, amount in features.items())


def contrasted(options: Sequence[Mapping[str, float]]) -> list[dict[str, float]]:
    """With how much more of the description each leaves unexplained than the best of them does."""
    missing = [sum(features.get(name, 0) for name in UNEXPLAINED) for features in options]
    least = min((own for own, features in zip(missing, options, strict=True) if not features["kind alone"]), default=0)
    excess = (max(0, own - least) for own in missing)
    return [{**features, "missing, but not for a rival": own} for own, features in zip(excess, options, strict=True)]


@functools.cache
def shipped(source: Literal["accessibility", "pixels"]) -> Ranker:
    """Elements that were made out from pixels have less certain roles, and their icons no names."""
    return Ranker(**json.loads(FILE.read_text(encoding="utf-8"))[source])
