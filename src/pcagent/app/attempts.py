"""One attempt at one task of an evaluation, in a sandbox of its own."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from pcagent.agent.planner import Decision, Planner
from pcagent.agent.safety import Reach
from pcagent.agent.supervisor import BY_THE_USER, Stop, Supervisor
from pcagent.app.approval import Approval
from pcagent.app.desktops import SandboxOptions, desktop_environ
from pcagent.app.options import RunOptions
from pcagent.app.planning import Assignment
from pcagent.app.running import MakePlanner, Runner
from pcagent.app.settings import CREDENTIALS, Settings
from pcagent.core.actions import Finish
from pcagent.core.errors import ActionError, DesktopError, ModelError, UserError
from pcagent.core.progress import unsaid
from pcagent.core.waiting import wait_for
from pcagent.desktop import open_desktop
from pcagent.desktop.session import Session
from pcagent.evaluation import decks, documents
from pcagent.evaluation.results import FORMAT, Result, ResultLog
from pcagent.evaluation.rubric import with_rubric
from pcagent.evaluation.stage import Draw, Stage, staged
from pcagent.evaluation.verdicts import cause_of
from pcagent.models.protocol import Model
from pcagent.prompts.planner import Briefing
from pcagent.store.episode import Episode
from pcagent.store.markdown import write_page
from pcagent.store.schema import CHECKS_LAYER, RULES, Annotation

SIZE = "1366x768"
# For a file that is still being written, or a form still on its way, when the planner ends.
LATE_SECONDS = 2


class Unplanned(UserError):
    """There is no model, and no workflow or demonstration for the task."""


@dataclass(frozen=True)
class Attempts:
    settings: Settings
    result_log: ResultLog
    conditions: str  # The planner, and whatever else its results depend on.
    stopping: Callable[[], bool] = lambda: False
    size: str = SIZE
    max_steps: int | None = None
    judge: Model | None = None
    secrets: Sequence[str] = ()

    def blank(self, draw: Draw) -> Result:
        names = draw.id, draw.name, draw.task, self.conditions
        return Result(FORMAT, *names, draw.length, bool(draw.surprise), draw.impossible)

    def make(self, draw: Draw, assign: Callable[[str], Assignment], planner: MakePlanner | None = None) -> Result:
        """`assign` is given the task. Raises `KeyboardInterrupt` if the user stopped it, as then there is no result."""
        begun = list[str]()
        try:
            with staged(draw) as stage:
                result = self._run(draw, assign, planner, stage, begun.append)
                self.result_log.keep(stage.files, begun[0])
                result = replace(result, decks=tuple(self._decks(result.task, stage)))
        except Unplanned as error:
            result = replace(self.blank(draw), cause="no demonstration fits", detail=error.problem)
        except ActionError as error:
            result = replace(self.blank(draw), cause="impossible action", detail=error.problem)
        except (DesktopError, ModelError) as error:
            result = replace(self.blank(draw), fault=True, detail=str(error))
        if not begun:
            return result
        episode = Episode(self.result_log.library.folder / begun[0])
        if steps := episode.recorded_steps:
            evidence = "The task's checks hold." if result.success else None
            episode.annotate(CHECKS_LAYER, Annotation(steps[-1].id, RULES, evidence=evidence))
        write_page(episode)
        return replace(result, episode=episode.id, steps=episode.step_count)

    def _run(
        self,
        draw: Draw,
        assign: Callable[[str], Assignment],
        planner: MakePlanner | None,
        stage: Stage,
        begun: Callable[[str], None],
    ) -> Result:
        budget = self.max_steps or 2 * (draw.length + 1 + bool(draw.surprise)) + 10
        options = RunOptions(allow=draw.allow, max_steps=budget, secrets=self.secrets)
        runner = Runner(options, self.settings, self.result_log.library, planner=planner)
        sandbox = SandboxOptions(self.size, stage.opened, stage.files, withheld=(*CREDENTIALS, *self.secrets))
        with (
            desktop_environ(sandbox, unsaid) as environ,
            closing(open_desktop(environ)) as desktop,
            Approval(options, self.settings, unsaid).supervising(
                session := Session(desktop, stage.files, shared=False)
            ) as supervisor,
        ):
            assignment = assign(stage.begin(desktop))
            model = _OnStage(assignment.planner, stage) if assignment.planner else None
            on_stage = _StageSupervisor(supervisor, lambda done: stage.cue(done, desktop, environ), self.stopping)
            began = time.monotonic()
            episode = runner.attempt(replace(assignment, planner=model), session, on_stage, unsaid, begun=begun)
            seconds, end = time.monotonic() - began, episode.end
            if end.outcome == "stopped" and not on_stage.refused:
                raise KeyboardInterrupt
            wait_for(lambda: not stage.objections(episode), LATE_SECONDS * (episode.step_count > 1), interval=0.5)
            objections = stage.objections(episode)
            cause = cause_of(end, objections, draw.impossible, episode.step_count >= budget, stage.interrupted)
        detail = " ".join([*objections, end.reason or "", *(miss.reason for miss in end.misses[-1:])]).strip()
        result = replace(self.blank(draw), task=assignment.task, success=not cause, cause=cause, detail=detail)
        return replace(result, seconds=round(seconds, 1), tokens=model.tokens if model else 0)

    def _decks(self, task: str, stage: Stage) -> Iterator[decks.Quality]:
        for path, due in stage.saved_decks():
            with suppress(documents.Unreadable):
                quality = decks.measure(path, due)
                yield with_rubric(quality, path, task, self.judge) if self.judge else quality


class _OnStage:
    """Ends with a task that ends by itself. It counts tokens, since an episode lacks those of failed decisions."""

    def __init__(self, planner: Planner, stage: Stage) -> None:
        self._planner, self._stage, self.name, self.tokens = planner, stage, planner.name, 0

    def decide(self, briefing: Briefing) -> Decision | None:
        if self._stage.is_over:
            return Decision("", Finish())
        decision = self._planner.decide(briefing)
        self.tokens += decision.usage.total if decision and decision.usage else 0
        return decision


class _StageSupervisor:
    """Stands between the run and its absent person, to count the steps and cue the stage."""

    def __init__(self, supervisor: Supervisor, cue: Callable[[int], None], stopping: Callable[[], bool]) -> None:
        self._supervisor, self._cue, self._stopping = supervisor, cue, stopping
        self._steps, self.refused = 0, False

    def pause_if_needed(self) -> bool:
        if self._stopping():
            raise Stop(BY_THE_USER)
        self._cue(self._steps)
        return False

    def approve(self, reach: Reach) -> bool:
        self._steps += 1
        try:
            return self._supervisor.approve(reach)
        except Stop:
            self.refused = True
            raise
