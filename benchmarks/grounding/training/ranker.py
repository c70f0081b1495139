"""Fits the grounder's ranker to the dev split, and says how it does on programs that it was not fitted to.

    python -m benchmarks.grounding.training.ranker [--write]

Besides the labelled cases it learns from the descriptions that pcagent itself writes of elements, and from every case
with its target taken off the screen, where the right answer is a refusal.
"""

import argparse
import json
import random
import re
import tomllib
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from pcagent.evaluation.scene import Case, scenes
from pcagent.grounding.accessibility import grip, unreported_part
from pcagent.grounding.choice import Option, decide, is_same_click, options_for
from pcagent.grounding.describe import describe
from pcagent.grounding.picture import Picture
from pcagent.grounding.ranker import FILE, Ranker, contrasted
from pcagent.grounding.results import Search
from pcagent.grounding.vocabulary import PASSIVE

# The aim is under 0.5% and 1% wrong clicks on held-out programs, with room to spare for ones less like these.
SURE = {"accessibility": 0.75, "pixels": 0.9}
DECAY = 0.02
TAKEN_OFF_WEIGHT, WRITTEN_WEIGHT, OTHER_SOURCE_WEIGHT = 0.3, 0.3, 0.15
WRITTEN_A_SCENE = 10
# With so few cases a weight could come out on the wrong side of 0 by chance, which other programs would pay for.
AGAINST = (
    "missing|unknown|astray|elsewhere|far$|nearer|inexact|outnamed|depicted|several|tolerated|other|of no name|"
    "off its|alone| not$"
)
IN_FAVOUR = "^(complete|whole|exact|opening|name|head|remarks in|look|anchor|holder|in its|shows|of the kind)"
PARAPHRASES = tomllib.loads(Path(__file__).with_name("paraphrases.toml").read_text(encoding="utf-8"))
SUITES = {"calc": "libreoffice", "impress": "libreoffice", "writer": "libreoffice"}


@dataclass(frozen=True)
class Example:
    program: str
    source: str  # Accessibility, pixels, or "written" by pcagent.
    case: Case
    options: list[Option]
    weight: float = 1

    @property
    def seen_by(self):
        return "pixels" if self.source.endswith("pixels") else "accessibility"

    def hits(self, element):
        return any(box.contains(element.box.point_at(*grip(element))) for box in self.case.boxes)

    def is_right(self, option):
        """For an absent target, so is whatever would be refused as disabled or covered."""
        if not self.case.boxes:
            return not any(element.enabled and not element.covered for element in option.elements)
        is_vague = len(option.elements) > 1 and option.features["kind alone"]
        return any(map(self.hits, option.elements)) and not is_vague


def paraphrases(scene):
    reported = [element for element in scene.frozen().elements() if element.enabled and not element.covered]
    for text, name in PARAPHRASES.get(scene.path.stem, {}).items():
        targets = [e for e in reported if name and name in (e.name, e.label)] or [
            e for e in reported if name and (e.name or e.label or e.tip).startswith(name)
        ]
        assert targets or not name, f"{scene.path.stem} has no {name}"
        yield Case(text, tuple(element.box for element in targets if element.role not in PASSIVE))


def examples_of(scene, screen, source):
    cases = [
        *((source, case) for case in scene.cases),
        *((f"paraphrases, {source}", case) for case in paraphrases(scene)),
    ]
    if source == "accessibility":
        counts = Counter(element.name for element in screen.elements())
        usable = [e for e in screen.elements() if e.name and counts[e.name] == 1 and e.enabled and not e.covered]
        chosen = random.Random(scene.path.stem).sample(usable, min(WRITTEN_A_SCENE, len(usable)))
        cases += [("written", Case(describe(element), (element.box,))) for element in chosen]
    for origin, case in cases:
        search = Search(screen, case.description)
        if not (search.part or unreported_part(search)):  # Those are no elements.
            options, _ = options_for(search.description, search.elements, search.size, search.looks)
            weight = WRITTEN_WEIGHT if origin == "written" else 1
            yield Example(SUITES.get(scene.application, scene.application), origin, case, options, weight)


def _holds(option, other):
    return len(option.elements) == 1 and option.elements[0].box.encloses(other.elements[0].box)


def taken_off(example):
    """Not if something of the same name is left, which would then be a fair answer."""
    right = [option for option in example.options if example.is_right(option)]
    others = [
        option for option in example.options if not any(is_same_click(option, r) or _holds(option, r) for r in right)
    ]
    names = {element.caption for option in right for element in option.elements} - {""}
    if example.case.boxes and right and not any(e.caption in names for option in others for e in option.elements):
        yield replace(example, case=Case("", ()), options=others, weight=example.weight * TAKEN_OFF_WEIGHT)


def fit(examples, source):
    def is_as_good(example):
        """An icon with no name is the same thing to either source, and accessibility reports few."""
        return example.seen_by == source or any(option.features["look, nameless"] > 0.3 for option in example.options)

    examples = [e if is_as_good(e) else replace(e, weight=e.weight * OTHER_SOURCE_WEIGHT) for e in examples]
    examples = [each for example in examples for each in (example, *taken_off(example)) if each.options]
    rows = [row for example in examples for row in contrasted([option.features for option in example.options])]
    names = sorted({name for row in rows for name in row})
    x = np.array([[*(row.get(name, 0) for name in names), 1] for row in rows], np.float32)
    owner = np.array([at for at, example in enumerate(examples) for _ in example.options])
    right = np.array([example.is_right(option) for example in examples for option in example.options])
    none_is_right = np.array([not e.case.boxes for e in examples]) | (np.bincount(owner, right) == 0)
    share = np.array([example.weight for example in examples])[owner]
    signs = np.array(
        [-1 if re.search(AGAINST, name) else 1 if re.search(IN_FAVOUR, name) else 0 for name in (*names, "")]
    )
    weights, mean, square = np.zeros((3, x.shape[1]), np.float32)
    for step in range(1, 251):  # Adam, on the log of the chance that is given to the right answers.
        odds = np.exp(np.clip(x @ weights, -30, 30))
        chances = odds / (1 + np.bincount(owner, odds))[owner]
        wanted = odds * right / (none_is_right + np.bincount(owner, odds * right))[owner]
        slope = (share * (chances - wanted)).astype(np.float32) @ x + DECAY * 10 * weights
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        weights -= 0.25 * (1 - step / 260) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
        weights[weights * signs < 0] = 0
    *own, bias = (round(float(weight), 2) for weight in weights)
    return Ranker(dict(zip(names, own, strict=True)), bias, SURE[source])


def held_out(examples):
    """For each program and source, a ranker that was fitted to the others."""
    folds = sorted({(example.program, example.seen_by) for example in examples})
    return {(program, source): fit([e for e in examples if e.program != program], source) for program, source in folds}


def outcome(example, ranker):
    meant = decide(example.options, ranker)
    if len(meant) != 1 or meant[0].covered or not meant[0].enabled:
        return "missed" if example.case.boxes else "refused"
    return "hit" if example.hits(meant[0]) else "wrong"


def report(examples, rankers):
    for source in dict.fromkeys(example.source for example in examples):
        own = [example for example in examples if example.source == source]
        present = sum(bool(example.case.boxes) for example in own)
        for sure in 0.6, 0.7, 0.75, 0.8, 0.9:
            counts = Counter(outcome(e, replace(rankers[e.program, e.seen_by], sure=sure)) for e in own)
            print(f"{source}, sure at {sure}: {counts['hit']}/{present} hit, {counts['wrong']}/{len(own)} wrong")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--write", action="store_true", help="replace the weights that come with pcagent")
    arguments = parser.parse_args()
    examples = []
    for scene in scenes("dev"):
        examples += examples_of(scene, scene.frozen(), "accessibility")
        examples += examples_of(scene, Picture(scene.frame()), "pixels")
    report(examples, held_out(examples))
    if arguments.write:
        fitted = {source: asdict(fit(examples, source)) for source in SURE}
        FILE.write_text(json.dumps(fitted, indent=1) + "\n", encoding="utf-8")
