"""Annotates many episodes side by side."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from pathlib import Path
from queue import Empty, Queue

from pcagent.app.factories import open_pool, planner_model, pointing_model
from pcagent.app.home import library
from pcagent.app.settings import Settings
from pcagent.batch.pool import WorkerLost
from pcagent.cognition import stretches
from pcagent.cognition.completion import Models, complete
from pcagent.cognition.plan import TEMPLATES, Estimate, Plan
from pcagent.core.actions import points_of
from pcagent.core.errors import UserError
from pcagent.core.progress import Say
from pcagent.core.steps import Usage
from pcagent.models.metering import Meter, Metered
from pcagent.models.protocol import Message, Model, Reply
from pcagent.prompts.render import ORIGINALS, Prompts
from pcagent.store.episode import Episode
from pcagent.store.locking import locked
from pcagent.store.markdown import forget_page

PROGRESS_SECONDS = 5


@dataclass
class Result:
    episode: str
    summary: str = "not annotated"
    problems: list[str] = field(default_factory=list)


def plan_for(
    settings: Settings, boost: int = 0, redo: bool = False, include_marked: bool = False, prompts: Path | None = None
) -> Plan:
    if not settings.model_is_local and bool(settings.model) != bool(settings.base_url):
        raise UserError("A model needs both an address and a name.", "Give both --base-url and --model, or neither.")
    if boost and not settings.model:
        raise UserError("--boost needs a model.", "Name one with --base-url and --model.")
    if prompts:
        _check_overrides(prompts)
    plan = Plan(settings.model, Prompts(prompts), boost, redo, include_marked)
    _ = plan.makers, plan.prompts.hash("note")  # A broken template is refused before the first call.
    return plan


def estimate(references: Sequence[str], settings: Settings, plan: Plan, say: Say) -> Iterator[str]:
    """Sends nothing, and writes nothing."""
    total = Estimate()
    for folder in library().with_stretches(references):
        try:
            total += plan.estimate(Episode(folder))
        except UserError as error:
            say(f"Skipped: {error}")
    if not settings.model:
        yield "0 calls: no model is named, so rules do the work and nothing leaves this machine."
        return
    yield f"{total.calls} calls to {settings.model} {settings.model_place}, each with pictures of the recorded screen."
    if settings.grounder_model:
        yield f"{total.round_trips} calls to {settings.grounder_model} {settings.grounder_place}, for round trips."
    yield "An answer that must be asked again, or a description that must be rewritten, adds to that."


def annotate(
    references: Sequence[str], settings: Settings, plan: Plan, jobs: int, say: Say, ray: str | None = None
) -> Iterator[Result]:
    """At most `jobs` calls are under way at a time. One bad episode does not stop the rest."""
    chosen, meter, stop = library().choose(references), _Tally(jobs), threading.Event()
    models = _models(settings, meter)

    sizes: dict[Path, int] = {}
    for folder in chosen:
        result = Result(folder.name)
        try:
            sizes |= {part: Episode(part).step_count for part in _parts(folder, result)}
        except UserError as error:
            result.problems.append(str(error))
        if folder not in sizes:
            yield result

    def work(folder: Path) -> Result:
        if meter.closed:
            return Result(folder.name)
        if not pool.remote:
            return _complete(folder, plan, models)
        try:
            return pool.call_until_done(_complete_there, folder, plan, settings, pool.kept_here(meter))
        except WorkerLost as error:
            return Result(folder.name, problems=[str(error)])
        except KeyboardInterrupt:
            return Result(folder.name)

    folders = sorted(sizes, key=lambda folder: -sizes[folder])
    # An episode's calls come one after another. More episodes than `jobs` keep the server busy while pictures are
    # prepared, and waves of one size leave no last few to run alone. On a cluster, the workers are the only limit.
    waves = max(1, len(folders) // math.ceil(1.25 * jobs))
    at_a_time = jobs if ray else max(1, math.ceil(len(folders) / waves))
    with open_pool(ray, stop, say) as pool:
        yield from _side_by_side(work, folders, at_a_time, meter, stop, say)
    if models:
        say(f"In all: {meter}.")


class _Tally(Meter):
    """Also stands for the meters of a cluster's workers."""

    def is_closed(self) -> bool:
        return self.closed

    def count(self, usage: Usage) -> None:
        with self._lock:
            self.calls += 1
            self.usage += usage


class _Reporting(Meter):
    """A worker's."""

    def __init__(self, tally: _Tally) -> None:
        super().__init__(1)
        self._tally = tally

    def ask(self, model: Model, messages: Sequence[Message]) -> Reply:
        self.closed = self._tally.is_closed()
        reply = super().ask(model, messages)
        self._tally.count(reply.usage)
        return reply


def _models(settings: Settings, meter: Meter) -> Models | None:
    teacher, pointer = planner_model(settings), pointing_model(settings) if settings.model else None
    return Models(Metered(teacher, meter), pointer and (Metered(pointer[0], meter), pointer[1])) if teacher else None


def _complete(folder: Path, plan: Plan, models: Models | None) -> Result:
    result = Result(folder.name)
    try:
        with locked(folder), suppress(CancelledError):
            episode = Episode(folder)
            forget_page(episode)
            complete(episode, plan, models, result.problems.append)
            result.summary = _summary(episode, plan)
    except UserError as error:
        result.problems.append(str(error))
    return result


def _complete_there(folder: Path, plan: Plan, settings: Settings, tally: _Tally) -> Result:
    """Each answer is saved in the episode, so a worker that takes over pays only for the call that was under way."""
    return _complete(folder, plan, _models(settings, _Reporting(tally)))


def _parts(folder: Path, result: Result) -> list[Path]:
    """The episode itself or, if it has no task, the stretches that are cut from it."""
    if not stretches.needs_cutting(Episode(folder)):
        return [folder]
    with locked(folder):
        parts = stretches.cut(Episode(folder), library())
    result.summary = f"no task, so it was cut into {len(parts)} episodes"
    return parts


def _side_by_side(
    work: Callable[[Path], Result], folders: list[Path], at_a_time: int, meter: Meter, stop: threading.Event, say: Say
) -> Iterator[Result]:
    done: Queue[Result | BaseException] = Queue()
    finished = 0

    def progress() -> str:
        return f"{finished} of {len(folders)} episodes done" + (f"; {meter}" if meter.calls else "")

    with ThreadPool(at_a_time) as threads:  # Its threads, unlike an executor's, can be left.
        for folder in folders:
            threads.apply_async(work, (folder,), callback=done.put, error_callback=done.put)
        reported, last = time.monotonic(), progress()
        try:
            while finished < len(folders):
                with suppress(Empty):
                    if isinstance(result := done.get(timeout=PROGRESS_SECONDS), BaseException):
                        raise result
                    finished += 1
                    yield result
                if time.monotonic() - reported >= PROGRESS_SECONDS and progress() != last:
                    say(last := progress())
                    reported = time.monotonic()
        except KeyboardInterrupt:
            say("Stopping once the calls under way have been answered and saved. Run it again to go on.")
            meter.closed = True
            stop.set()
            threads.close()
            threads.join()
            raise


def _summary(episode: Episode, plan: Plan) -> str:
    kept = plan.to_learn(episode.annotated)
    aimed = [entry for entry in kept if points_of(entry.step.action)]
    trips = Counter(entry.round_trip for entry in aimed if entry.round_trip)
    marks = Counter(entry.mark for entry in episode.annotated if entry.mark)
    parts = [
        f"{sum(bool(entry.step.targets) for entry in aimed)} of {len(aimed)} pointer steps described"
        + (f" ({', '.join(f'{count} {verdict}' for verdict, count in sorted(trips.items()))})" if trips else ""),
        f"{sum(bool(entry.step.thought) for entry in kept)} of {len(kept)} steps with a thought",
    ]
    if branches := sum(len(entry.branches) for entry in kept):
        parts.append(f"{branches} branches")
    if blind := [str(entry.step.id) for entry in kept if not episode.has_frame(entry.step.view)]:
        parts.append(f"no picture at step {', '.join(blind)}")
    return "; ".join([*(parts if kept else []), *(f"{count} marked: {mark}" for mark, count in marks.items())])


def _check_overrides(folder: Path) -> None:
    known = {f"{name}.txt" for names in TEMPLATES.values() for name in (*names, "note")}
    names = {path.name for path in folder.glob("*.txt")}
    strangers = names - {path.name for path in ORIGINALS.iterdir()}
    if strangers or not names & known:
        problem = f"{min(strangers)} is not a prompt's name." if strangers else f"There is no prompt in {folder}."
        raise UserError(problem, f"Copy and change any of {', '.join(sorted(known))} from {ORIGINALS}.")
