"""What can be done with the tasks of an evaluation: score a planner on them, or prove them."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pcagent.app.attempts import SIZE, Attempts, Unplanned
from pcagent.app.desktops import SMALLEST
from pcagent.app.factories import (
    dialect_name,
    grounder_factory,
    judging_model,
    largest_screenshot,
    model_planner,
    open_pool,
)
from pcagent.app.options import RunOptions
from pcagent.app.planning import Assignment, Planning
from pcagent.app.settings import Settings, parse_size
from pcagent.batch.pool import WorkerLost
from pcagent.core.actions import Action, Finish
from pcagent.core.errors import ModelError, UserError
from pcagent.core.home import home
from pcagent.core.progress import Say
from pcagent.evaluation.instance import Instance
from pcagent.evaluation.proofs import Proof, ScriptedPlanner
from pcagent.evaluation.report import REPORT_FILE, success_by_kind, write_report
from pcagent.evaluation.results import Result, ResultLog
from pcagent.evaluation.scores import Rate
from pcagent.evaluation.sources import draws
from pcagent.evaluation.stage import Draw
from pcagent.models.sources import local_source, weights_version

__all__ = [
    "REPORT_FILE",
    "Conditions",
    "Proof",
    "Rate",
    "Result",
    "attempt_each",
    "draws",
    "evaluate",
    "prove",
    "success_by_kind",
    "with_weights",
]

# So many in a row have one cause, such as a server that is down.
MAX_FAULTS = 3


@dataclass(frozen=True)
class Conditions:
    size: str = SIZE
    max_steps: int | None = None  # By default twice the solution's, and ten more.
    demonstrations: bool = False  # Follow the library's, as `run` does.
    jobs: int = 1
    ray: str | None = None  # A cluster's address.

    def __post_init__(self) -> None:
        parse_size(self.size, SMALLEST)


def evaluate(
    drawn: Sequence[Draw], settings: Settings, out: Path, say: Say, conditions: Conditions | None = None
) -> list[Result]:
    """Skips those that have a result in `out`, and writes the report there. After Ctrl+C, some have no result."""
    conditions = conditions or Conditions()
    terms = _terms(_planner_name(settings, conditions.demonstrations), settings, conditions)
    grounder_factory(settings)  # This checks the pointing model, and the next line the judge.
    judging_model(settings)
    attempts = Attempts(settings, ResultLog(out), terms, size=conditions.size, max_steps=conditions.max_steps)
    return attempt_each(
        drawn, partial(_score, conditions.demonstrations), attempts, say, conditions.jobs, conditions.ray
    )


def attempt_each(
    drawn: Sequence[Draw],
    attempt: Callable[[Draw, Attempts], Result],
    attempts: Attempts,
    say: Say,
    jobs: int,
    ray: str | None,
) -> list[Result]:
    """`attempt` is a worker's part. The log of results is kept here, so that an attempt that is lost does not count."""
    result_log, terms, stop = attempts.result_log, attempts.conditions, threading.Event()

    def work(draw: Draw) -> None:
        try:
            result = pool.call_until_done(_until_stopped, attempt, draw, attempts, pool.kept_here(stop))
        except WorkerLost as error:
            result = replace(attempts.blank(draw), fault=True, detail=str(error))
        with logging:
            result_log.add(result)
        verdict = "success" if result.success else result.cause or "fault of the set-up"
        say(f"[{due.index(draw) + 1}/{len(due)}] {draw.id}: {verdict}" + f". {result.detail}" * bool(result.detail))
        faults.append(result.fault)
        if sum(faults) == MAX_FAULTS:
            say(f"Stopping after {MAX_FAULTS} faults of the set-up in a row.")
            stop.set()

    wanted, faults, logging = {draw.id: draw for draw in drawn}, deque[bool](maxlen=MAX_FAULTS), threading.Lock()
    with result_log.held():
        result_log.bookmark(home())
        earlier = result_log.results()
        if other := next((result.planner for result in earlier.values() if result.planner != terms), None):
            raise UserError(
                f"{result_log.folder} holds the results of {other}, and this is {terms}.", "Name another --out."
            )
        due = [draw for id, draw in wanted.items() if id not in earlier or earlier[id].fault]
        due.sort(key=lambda draw: draw.id in earlier)  # So that a lasting fault holds up no other task.
        say(f"{len(due)} of {len(wanted)} tasks to do, with {terms}")
        with open_pool(ray, stop, say, result_log.folder) as pool:
            pool.side_by_side(work, due, jobs)
        found = result_log.results()
        results = [found[id] for id in wanted if id in found]
        write_report(result_log.folder, results, len(wanted))
    return results


def prove(drawn: Sequence[Draw], out: Path, say: Say, conditions: Conditions | None = None) -> list[Proof]:
    """Plays each one's solution, its near miss and a bare `finish` through the agent's loop, on the live desktop."""
    if len(instances := [draw for draw in drawn if isinstance(draw, Instance)]) < len(drawn):
        raise UserError("MiniWoB++ has no solutions to prove.", "Name task files, or shipped tasks.")
    conditions, result_log, stop, proofs = conditions or Conditions(), ResultLog(out), threading.Event(), list[Proof]()

    def play(instance: Instance, name: str, script: Sequence[Action]) -> Result:
        planner = ScriptedPlanner(name, script)
        return pool.call_until_done(_play, instance, planner, out, conditions.size, pool.kept_here(stop))

    def work(instance: Instance) -> None:
        solution, near_miss = (
            play(instance, "solution", instance.solution),
            play(instance, "near miss", instance.near_miss),
        )
        proofs.append(proof := Proof(instance, solution, near_miss, play(instance, "idleness", [Finish()])))
        say(str(proof))

    with result_log.held(), open_pool(conditions.ray, stop, say, out) as pool:
        pool.side_by_side(work, instances, conditions.jobs)
    return proofs


def with_weights(name: str, model: str | None) -> str:
    """A local model keeps its name when it is retrained, and its earlier results are then another model's."""
    source = local_source(model)
    version = weights_version(source) if source else None
    return f"{name} with weights {version}" if version else name


def _until_stopped(
    attempt: Callable[[Draw, Attempts], Result], draw: Draw, attempts: Attempts, stop: threading.Event
) -> Result:
    try:
        return attempt(draw, replace(attempts, stopping=stop.is_set))
    except ModelError as error:
        return replace(attempts.blank(draw), fault=True, detail=str(error))


def _score(demonstrations: bool, draw: Draw, attempts: Attempts) -> Result:
    def assign(task: str) -> Assignment:
        try:
            return Planning(task, RunOptions(fresh=not demonstrations), attempts.settings).assign()
        except ModelError:
            raise
        except UserError as error:
            raise Unplanned(error.problem, error.remedy) from error

    return replace(attempts, judge=judging_model(attempts.settings)).make(draw, assign)


def _play(instance: Instance, planner: ScriptedPlanner, out: Path, size: str, stop: threading.Event) -> Result:
    attempts = Attempts(Settings.model_construct(), ResultLog(out), "scripts", stop.is_set, size)
    return attempts.make(instance, lambda task: Assignment(task, planner))


def _planner_name(settings: Settings, demonstrations: bool) -> str:
    model = model_planner(settings)
    name = with_weights(model.name, settings.model) if model else None
    if demonstrations:
        return f"{name} and demonstrations" if name else "demonstrations"
    if name is None:
        raise UserError(
            "There is no planner to score.",
            "Name a model with --base-url URL --model NAME, or add --demonstrations to follow those in your library.",
        )
    return name


def _terms(planner: str, settings: Settings, conditions: Conditions) -> str:
    """Results are comparable where this is the same."""
    terms = [f"dialect {dialect_name(settings)}", f"screen {conditions.size}"]
    terms += [f"screenshots up to {largest_screenshot(settings)}"]
    if grounder := settings.grounder_model:
        terms.append(f"grounder {with_weights(grounder, grounder)}")
    terms += [f"{conditions.max_steps} steps"] * bool(conditions.max_steps)
    return f"{planner} ({', '.join(terms)})"
