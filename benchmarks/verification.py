"""What verification by rules is worth, with a stand-in pointing model that is wrong on 30% of calls.

    python -m benchmarks.verification [dev|test]

The stand-in knows the labels. When it is right it points at the target's centre, or says that an absent one is
absent. When it is wrong it points at another labelled target of the scene, as real models point at real controls.
"""

import random
import sys

from pcagent.evaluation.grounding import Score, trials
from pcagent.evaluation.scene import scenes
from pcagent.grounding.grounder import Grounder
from pcagent.grounding.pointing import LOOKS
from pcagent.grounding.results import Candidate, NotFound
from pcagent.grounding.verify import Verdict, Verifier

ERROR_RATE = 0.3


class StandInPointer:
    name = "a stand-in"

    def __init__(self, case, scene):
        self._case, self._chance = case, random.Random(f"{scene.path.stem} {case.description}")
        centres = (box.centre for other in scene.cases for box in other.boxes)
        self._wrong = [point for point in centres if not any(box.contains(point) for box in case.boxes)]

    def propose(self, search):
        for _ in range(2 * LOOKS):  # As many calls as a real model gets.
            if self._chance.random() < ERROR_RATE:
                yield Candidate(self._chance.choice(self._wrong))
            elif self._case.boxes:
                yield Candidate(self._case.boxes[0].centre)
            else:
                yield NotFound("absent", "It is not there.")


class NoVerifier:
    def check(self, search, candidate):
        return Verdict(True, None, "unchecked")


def pointing(scene, verifier):
    return lambda screen: (
        lambda case: Grounder(screen, [StandInPointer(case, scene)], verifier).locate(case.description)
    )


if __name__ == "__main__":
    verifiers = {"no verification": NoVerifier(), "rules alone": Verifier()}
    results = [
        trial
        for scene in scenes(sys.argv[1] if sys.argv[1:] else "dev")
        for trial in trials([scene], {name: pointing(scene, v) for name, v in verifiers.items()}, lambda _: None)
    ]
    for name in verifiers:
        print(f"{name}: {Score.of([trial for trial in results if trial.grounder == name])}")
