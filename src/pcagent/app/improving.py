"""One round of a planner's improvement: practise, train, score on held-out draws, and keep the better planner."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter

from pcagent.app import annotating, practising, tasks, training
from pcagent.app.home import library
from pcagent.app.settings import Settings
from pcagent.core.errors import UserError
from pcagent.core.progress import Say
from pcagent.evaluation.results import Result
from pcagent.evaluation.sources import draws
from pcagent.evaluation.stage import Draw
from pcagent.models.sources import LOCAL, require_torch
from pcagent.store.files import append_rows, cannot_write, read_versioned_rows
from pcagent.store.locking import locked, replacement
from pcagent.store.schema import Versioned
from pcagent.training.folder import Folder

FORMAT = 1
# No two rounds share a seed, and no score is of a draw that was practised or scored before.
SEEDS_A_ROUND, FIRST_HELD_OUT_SEED = 10_000, 3_000_000


@dataclass(frozen=True)
class Round(Versioned):
    number: int
    tries: int
    successes: int
    earlier_successes: int | None  # Of the planner that it began with, on the same draws.
    kept: bool

    def __str__(self) -> str:
        earlier = "" if self.earlier_successes is None else f", and the one before {self.earlier_successes}"
        verdict = "It is kept." if self.kept else "It is no better, and is not kept."
        return f"Round {self.number}: the new planner did {self.successes} of {self.tries} tasks{earlier}. {verdict}"


@dataclass(frozen=True)
class Effort:
    draws: int  # Of each task: to practise, and as many to be corrected on.
    held_out: int
    jobs: int = 1
    ray: str | None = None


_ROUND = TypeAdapter(Round)


def improve(
    which: Sequence[str], out: Path, effort: Effort, options: training.Options, settings: Settings, say: Say
) -> Round:
    """Does what is missing of the next round. The best planner so far is `out/planner`, or else `options.start`."""
    require_torch()
    draws(which, [0], "unseen")  # A task that cannot be held out is refused before hours of work.
    log = out / "rounds.jsonl"
    try:
        out.mkdir(parents=True, exist_ok=True)
        if not log.exists() and any(out.iterdir()):
            raise UserError(f"{out} holds something other than rounds of improvement.", "Name a new folder.")
        log.touch()
    except OSError as error:
        raise cannot_write(out, error) from error
    with locked(log, str(out)):
        rounds = read_versioned_rows(log, _ROUND, FORMAT)
        best = next((out / f"round-{each.number}/planner" for each in reversed(rounds) if each.kept), options.start)
        if best and not Folder(best).finished:
            raise UserError(f"{best} holds no trained planner.", "Name a folder that `pcagent train` finished.")
        work = _Work(which, out / f"round-{len(rounds) + 1}", len(rounds), effort, settings, say)
        new = work.trained(replace(options, start=best))
        scores = [work.score(planner, name) for planner, name in ((new, "after"), (best, "before")) if planner]
        earlier = scores[1] if best else None
        done = Round(FORMAT, len(rounds) + 1, len(work.held_out), scores[0], earlier, scores[0] > (earlier or 0))
        if done.kept:
            with locked(out / "planner"), replacement(out / "planner") as copy:
                shutil.copytree(new, copy, dirs_exist_ok=True)
        append_rows(log, _ROUND, [done])
    return done


@dataclass(frozen=True)
class _Work:
    which: Sequence[str]
    folder: Path
    rounds_done: int
    effort: Effort
    settings: Settings
    say: Say

    @property
    def held_out(self) -> list[Draw]:
        first = FIRST_HELD_OUT_SEED + self.rounds_done * SEEDS_A_ROUND
        return draws(self.which, range(first, first + self.effort.held_out), "unseen")

    def trained(self, options: training.Options) -> Path:
        """On the practice, the corrections, and all that the library has to teach."""
        episodes = [self._practised("practice", None)]
        episodes += [self._practised("corrections", options.start)] if options.start else []
        if begun := Folder(planner := self.folder / "planner").recipe:
            episodes = list(begun.episodes)
        else:
            self._annotate_the_library()
            episodes += map(str, library().folders())
        training.train(episodes, planner, options, self.say)
        return planner

    def score(self, planner: Path, name: str) -> int:
        conditions, held_out = tasks.Conditions(jobs=self.effort.jobs, ray=self.effort.ray), self.held_out
        results = tasks.evaluate(held_out, self._with(planner), self.folder / name, self.say, conditions)
        return sum(result.success for result in _whole(results, held_out))

    def _practised(self, name: str, student: Path | None) -> str:
        seeds = practising.seeds(self.effort.draws, student is not None, self.rounds_done * SEEDS_A_ROUND)
        drawn = draws(self.which, seeds, "shown", shortened=True)
        conditions = practising.Conditions(jobs=self.effort.jobs, ray=self.effort.ray)
        _whole(practising.practise(drawn, self._with(student), self.folder / name, self.say, conditions), drawn)
        return str((self.folder / name).resolve())

    def _annotate_the_library(self) -> None:
        """By rule, and only what has no thoughts yet."""
        by_rule = Settings.model_construct()
        for result in annotating.annotate((), by_rule, annotating.plan_for(by_rule), 1, self.say):
            for problem in result.problems:
                self.say(f"{result.episode}: {problem}")

    def _with(self, planner: Path | None) -> Settings:
        model = f"{LOCAL}{planner.resolve()}" if planner else None
        return self.settings.model_copy(update={"model": model, "base_url": None})


def _whole(results: list[Result], drawn: Sequence[Draw]) -> list[Result]:
    if undone := len(drawn) - sum(not result.fault for result in results):
        raise UserError(f"{undone} of {len(drawn)} draws were not done.", "The same command goes on with those.")
    return results
