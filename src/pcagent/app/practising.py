"""Makes verified episodes to train on: a task's workflow does it again and again, each time in other conditions."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pcagent.agent.planner import Planner
from pcagent.app.approval import safety_of
from pcagent.app.attempts import Attempts
from pcagent.app.desktops import SMALLEST, SandboxOptions, desktop_environ
from pcagent.app.factories import grounder_for, live_style, model_planner
from pcagent.app.options import RunOptions
from pcagent.app.planning import Assignment, Planning
from pcagent.app.settings import Settings, parse_size
from pcagent.app.tasks import attempt_each, with_weights
from pcagent.batch.table import workflow_table
from pcagent.cognition.completion import complete
from pcagent.cognition.plan import Plan
from pcagent.core.errors import DesktopError, UserError
from pcagent.core.progress import Say, unsaid
from pcagent.desktop import open_desktop
from pcagent.desktop.session import Session
from pcagent.evaluation import sources
from pcagent.evaluation.instance import SURPRISE_SHARE
from pcagent.evaluation.proofs import ScriptedPlanner
from pcagent.evaluation.results import Result, ResultLog
from pcagent.evaluation.rows import RowDraw
from pcagent.evaluation.stage import Draw, Stage, staged
from pcagent.evaluation.surprises import SURPRISES
from pcagent.store.episode import Episode
from pcagent.store.schema import MARKS_LAYER, WORKFLOW, Annotation
from pcagent.store.tables import Source
from pcagent.workflow import files
from pcagent.workflow.binding import Bound
from pcagent.workflow.coach import Coach, Student

SIZES = "1280x720", "1280x800", "1366x768", "1440x900", "1600x900", "1920x1080"
# An evaluation's seeds are below the first. A planner is corrected on other draws than it has learnt from.
FIRST_SEED, FIRST_CORRECTED_SEED = 1_000_000, 2_000_000


@dataclass(frozen=True)
class Conditions:
    size: str | None = None  # By default it is drawn.
    secrets: Sequence[str] = ()
    jobs: int = 1
    ray: str | None = None

    def __post_init__(self) -> None:
        if self.size:
            parse_size(self.size, SMALLEST)


def seeds(count: int, is_corrected: bool, skipped: int = 0) -> range:
    first = (FIRST_CORRECTED_SEED if is_corrected else FIRST_SEED) + skipped
    return range(first, first + count)


def practise(
    draws: Sequence[Draw], settings: Settings, out: Path, say: Say, conditions: Conditions | None = None
) -> list[Result]:
    """With a model in the settings, that is corrected. Skips the draws that have a result in `out`."""
    conditions, student = conditions or Conditions(), model_planner(settings)
    RunOptions(secrets=conditions.secrets).secret_values()
    terms = f"practice that corrects {with_weights(student.name, settings.model)}" if student else "practice"
    attempts = Attempts(settings, ResultLog(out), terms, secrets=conditions.secrets)
    return attempt_each(draws, partial(_practise, conditions.size), attempts, say, conditions.jobs, conditions.ray)


def row_draws(
    path: Path, table: Path, seeds: range, open: Sequence[str], folder: Path | None, allow: Sequence[str]
) -> list[Draw]:
    """Each row of the table once for each seed."""
    workflow, drawn = files.read(path), list[Draw]()
    rows = workflow_table(Source(table), workflow, {}, ())
    for seed in seeds:
        for row in rows.rows:
            values = {name: cell for name, cell in rows.cells_of(row).items() if name in workflow.params}
            chance, bound = random.Random(f"{row.key} {seed}"), Bound(workflow, values, path.name)
            surprise = chance.choice(SURPRISES) if chance.random() < SURPRISE_SHARE else None
            drawn.append(RowDraw(seed, surprise, chance.randrange(len(workflow.steps)), bound, open, folder, allow))
    return drawn


@contextmanager
def shown_to_a_person(reference: str, say: Say) -> Iterator[tuple[str, Stage, Mapping[str, str]]]:
    """One draw in a sandbox that has a window. Gives the task, its stage, and the environment of that desktop."""
    draw, *others = sources.draws([reference], [FIRST_SEED - 1], "shown", surprise=False, shortened=True)
    if others:
        raise UserError(f"{reference!r} is {1 + len(others)} tasks.", f"Name one, such as {draw.name}.")
    with (
        staged(draw) as stage,
        desktop_environ(SandboxOptions(open=stage.opened, files=stage.files, view=True), say) as environ,
    ):
        with closing(open_desktop(environ)) as desktop:
            task = stage.begin(desktop)
        yield task, stage, environ


def _practise(size: str | None, draw: Draw, attempts: Attempts) -> Result:
    chance, settings, coaches = random.Random(draw.id), attempts.settings, list[Coach]()
    planner = model_planner(settings)
    student = Student(planner, live_style(settings)) if planner else None

    def assign(task: str) -> Assignment:
        if bound := _workflow(draw, task, attempts.secrets):
            return Assignment(task, None, workflow=bound)
        if student or not draw.solution:
            problem = f"{draw.name} has no workflow, and no demonstration in the library fits it."
            # As a fault of the set-up, so that it is tried again once there is a teacher.
            raise DesktopError(problem, "Show it once with `pcagent record --draw TASK`.")
        return Assignment(task, ScriptedPlanner("solution", draw.solution))

    def teacher(assignment: Assignment, session: Session, *_: object) -> Planner:
        if assignment.workflow is None:
            assert assignment.planner
            return assignment.planner
        grounder, safety = grounder_for(session.desktop, None), safety_of(settings)
        coaches.append(Coach(assignment.workflow, session, assignment.task, grounder, safety, student, chance))
        return coaches[0]

    # A solution is told of the screen's controls only so that they are stored with its steps.
    listing = settings.model_copy(update={"model": None, "controls": 1})
    result = replace(attempts, settings=listing, size=size or chance.choice(SIZES)).make(draw, assign, teacher)
    if result.episode is None:
        return result
    episode = Episode(attempts.result_log.library.folder / result.episode)
    if not coaches:
        complete(episode, Plan(), None, unsaid)
        return result
    marks = ((step.id, coaches[0].marks.get(step.id)) for step in episode.recorded_steps)
    episode.annotate(MARKS_LAYER, *(Annotation(id, WORKFLOW, mark=mark) for id, mark in marks if mark))
    corrections = f"{coaches[0].corrected} of {coaches[0].asked} decisions were corrected." if student else ""
    return replace(result, detail=corrections if result.success else f"{result.detail} {corrections}".strip())


def _workflow(draw: Draw, task: str, secrets: Sequence[str]) -> Bound | None:
    """The task's own, or else what the library has for any of its wordings. It knows how to answer the surprise."""
    bound = draw.workflow(task)
    for wording in draw.wordings(task):
        with suppress(UserError):
            bound = (
                bound or Planning(wording, RunOptions(secrets=secrets), Settings.model_construct()).assign().workflow
            )
    if bound and draw.surprise:
        handlers = *bound.workflow.handlers, draw.surprise.handler
        return replace(bound, workflow=bound.workflow.model_copy(update={"handlers": handlers}))
    return bound
