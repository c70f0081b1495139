"""Practises, trains and scores. Each stage does only what is missing in the experiment's folder."""

import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.experiment import design
from benchmarks.experiment.recordings import recorded
from pcagent.app import practising, tasks, training
from pcagent.app.settings import Settings
from pcagent.evaluation.report import success
from pcagent.evaluation.results import ResultLog

ROWS = list(design.held_out(1))
CONTROLS = "demonstrations only", "with practice", "with corrections", "no thoughts", "no screen text"
# Of a corrected control's updates, so many come after its corrections.
AFTER_CORRECTIONS = 30

say = partial(print, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Experiment:
    out: Path
    jobs: int
    scoring: int

    def practised(self, part, draws=None, student=None):
        settings, folder = self._settings(student) if student else Settings(), self.out / "practice" / part
        draws = draws or design.PRACTICE[part]
        practising.practise(draws, settings, folder, say, practising.Conditions(jobs=self.jobs))
        return str(folder)

    def first_planner(self):
        return self._trained("first", lambda: list(map(self.practised, design.PRACTICE)), epochs=2)

    def planner(self):
        """It goes on from the first, on that one's corrections, the long practice again, and a third of the rest."""

        def episodes():
            again = (folder for part in ("short", "miniwob") for folder in self._episodes(self.practised(part))[::3])
            corrections = self.practised("corrections", design.CORRECTED, self.first_planner())
            return [corrections, self.practised("long"), *again]

        return self._trained("corrected", episodes, epochs=1, start=self.first_planner(), learning_rate=3e-4)

    def score(self, rows):
        planner = self.planner()
        for row, draws in design.held_out(self.scoring).items():
            if row in rows:
                self._score(draws, planner, self._scores(row))

    def control(self, name):
        def short():
            return [self.practised("short")]

        def corrected():
            return [self.practised("control corrections", design.CONTROL_CORRECTED, early()), *short()]

        updates = design.CONTROL_UPDATES
        early = partial(self._trained, "before corrections", short, updates=updates - AFTER_CORRECTIONS)
        if name == "with corrections":
            planner = self._trained(name, corrected, updates=AFTER_CORRECTIONS, start=early(), learning_rate=2e-4)
        elif name == "demonstrations only":
            planner = self._trained(name, lambda: recorded(design.DEMONSTRATIONS, self.jobs), updates=updates)
        else:
            changes = {"no thoughts": {"thoughtless": True}, "no screen text": {"screen_items": 0}}.get(name, {})
            planner = self._trained(name, short, updates=updates, **changes)
        self._score(design.CONTROL_DRAWS, planner, self.out / "controls" / name)

    def report(self):
        rows = [(row, draws, self._scores(row)) for row, draws in design.held_out(self.scoring).items()]
        rows += [(f"Control, {name}", design.CONTROL_DRAWS, self.out / "controls" / name) for name in CONTROLS]
        for row, draws, folder in rows:
            found = ResultLog(folder).results()
            results = [found[draw.id] for draw in draws if draw.id in found]
            wrong = sum(result.cause == "wrong result" for result in results)
            yield f"{row}: " + (f"{success(results)} of {len(draws)} drawn; {wrong} wrong" if results else "not run")

    def _trained(self, name, episodes, **options):
        if not ((folder := self.out / "planners" / name) / "pcagent.json").exists():
            training.train(episodes(), folder, training.Options(design.BASE, validation=0, **options), say)
        return folder

    def _score(self, draws, planner, folder):
        tasks.evaluate(draws, self._settings(planner), folder, say, tasks.Conditions(jobs=self.jobs))

    def _scores(self, row):
        return self.out / f"scoring {self.scoring}" / row

    def _episodes(self, folder):
        return list(map(str, ResultLog(Path(folder)).library.folders()))

    def _settings(self, planner):
        return Settings(model=f"local:{planner}")


STAGES = {
    "practise": lambda experiment: list(map(experiment.practised, design.PRACTICE)),
    "train": Experiment.first_planner,
    "correct": Experiment.planner,
    "score-long": partial(Experiment.score, rows=ROWS[:1]),
    "score-short": partial(Experiment.score, rows=ROWS[1:-1]),
    "score-miniwob": partial(Experiment.score, rows=ROWS[-1:]),
    **{name.replace(" ", "-"): partial(Experiment.control, name=name) for name in CONTROLS},
    "report": lambda experiment: None,
}
