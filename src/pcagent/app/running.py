"""Runs a task."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from pcagent.agent.checks import Checks
from pcagent.agent.executor import Executor
from pcagent.agent.loop import Budget, Run
from pcagent.agent.planner import Planner
from pcagent.agent.supervisor import Stop, Supervisor
from pcagent.app.approval import Approval
from pcagent.app.desktops import SandboxOptions, open_session, remote_address
from pcagent.app.factories import grounder_for, live_style, pointing_model
from pcagent.app.fixing import Fixer, asking
from pcagent.app.home import library
from pcagent.app.narration import WorkflowNarrator, narrate
from pcagent.app.options import RunOptions
from pcagent.app.planning import Assignment, Planning
from pcagent.app.settings import Settings
from pcagent.core.errors import StoreError, UserError
from pcagent.core.home import home
from pcagent.core.progress import Say
from pcagent.core.steps import Spending, Usage
from pcagent.desktop.session import Session
from pcagent.models.metering import Meter, Metered
from pcagent.store.episode import Episode
from pcagent.store.items import ItemJournal
from pcagent.store.library import Library
from pcagent.store.locking import locked
from pcagent.store.markdown import write_page
from pcagent.workflow.binding import Bound
from pcagent.workflow.commands import Commanded
from pcagent.workflow.fallback import Fallback
from pcagent.workflow.interpreter import Interpreter, Trial
from pcagent.workflow.teaching import Observed

# What a model may take. A workflow's steps do not count.
DEFAULT_MAX_STEPS = 200

MakePlanner = Callable[[Assignment, Session, Trial, ItemJournal | None], Planner]


class Runner:
    """Everything that can be checked is checked on creation, before there is a desktop."""

    def __init__(
        self,
        options: RunOptions,
        settings: Settings,
        into: Library | None = None,
        fixer: Fixer | None = None,
        planner: MakePlanner | None = None,
    ) -> None:
        self._fixer, self._make_planner = fixer, planner or planner_for
        self._options, self._settings, self._library = options, settings, into or library()
        self._secrets, self._pointer = options.secret_values(), pointing_model(settings)
        self._style = live_style(settings)
        self.secret_names = options.secrets
        self._spent: list[Spending] = []

    def totals(self) -> Iterator[Spending]:
        """Of all its attempts, for each model."""
        for model in dict.fromkeys(each.model for each in self._spent):
            yield self._settings.spending(model, sum((e.usage for e in self._spent if e.model == model), Usage()))

    def attempt(
        self,
        assignment: Assignment,
        session: Session,
        supervisor: Supervisor,
        say: Say,
        resumes: Episode | None = None,
        begun: Callable[[str], None] = lambda id: None,
        trial: Trial = Trial(),  # noqa: B008 (frozen)
    ) -> Episode:
        """`begun` is given the episode's id before any input is sent."""
        assignment = self._fixer.updated(assignment) if self._fixer else assignment
        options, desktop, shown = self._options, session.desktop, assignment.demonstration
        budget = Budget(
            options.max_steps or DEFAULT_MAX_STEPS,
            60 * (options.max_minutes or math.inf),
            options.max_tokens or math.inf,
            60 * self._settings.outage_minutes,
        )
        pointed = Meter(1)
        pointer = self._pointer and (Metered(self._pointer[0], pointed), self._pointer[1])
        executor = Executor(desktop, grounder_for(desktop, pointer), self._secrets)

        def account(planned: Usage) -> tuple[Spending, ...]:
            used = (self._settings.model, planned), (self._settings.grounder_model, pointed.usage)
            spent = tuple(self._settings.spending(model, usage) for model, usage in used if model and usage.calls)
            self._spent.extend(spent)
            return spent

        with _item_journal(assignment.workflow, options.redo) as journal:
            checks = Checks(desktop, assignment.expected, session.files)
            model = assignment.planner and Commanded(assignment.planner, desktop, self._style)
            planner = self._make_planner(replace(assignment, planner=model), session, trial, journal)
            writer = self._library.create(
                "agent",
                assignment.task,
                planner=planner.name,
                resumes=resumes and resumes.id,
                demonstration=shown and shown.id,
                secrets=tuple(self._secrets),
            )
            begun(writer.folder.name)
            history = writer.begin_with(resumes) if resumes else []
            report = WorkflowNarrator(say) if assignment.workflow else lambda news: say(narrate(news))
            run = Run(assignment.task, desktop, planner, executor, supervisor, checks, budget, writer, report, history)
            episode = run.do(account)
            if journal and episode.end.outcome == "finished":
                journal.clear()
        if self._fixer and isinstance(planner, Fallback):
            self._fixer.offer_repairs(planner, episode)
        return episode


@contextmanager
def _item_journal(bound: Bound | None, redo: Sequence[str]) -> Iterator[ItemJournal | None]:
    if bound is None or not bound.commits_in_loops:
        yield None
        return
    source = str(Path(bound.source).resolve()) if Path(bound.source).is_file() else bound.source
    with (journal := ItemJournal(home(), source, bound.values)).held():
        if "all" in redo:
            journal.clear()
        elif redo:
            journal.forget(redo)
        yield journal


def planner_for(assignment: Assignment, session: Session, trial: Trial, journal: ItemJournal | None) -> Planner:
    if assignment.workflow is None:
        assert assignment.planner
        return assignment.planner
    # A model would not stop where the trial must.
    if assignment.planner is None or trial.stop_before_commit or trial.ask:
        return Interpreter(assignment.workflow, session, trial, journal)
    return Fallback(Observed(assignment.workflow, session, trial, journal), assignment.planner)


def fixer_for(assignment: Assignment, options: RunOptions, approval: Approval) -> Fixer | None:
    """If a model may repair the run, and its workflow has a file."""
    if not (assignment.workflow and assignment.planner) or assignment.demonstration:
        return None
    path = Path(assignment.workflow.source)
    return Fixer(path, asking(approval, path, options.learn, "--learn"), approval.say)


def run(
    task: str,
    options: RunOptions,
    settings: Settings,
    approval: Approval,
    sandbox: SandboxOptions | None = None,
    resumes: Episode | None = None,
    begun: Callable[[str], None] = lambda id: None,
    fixer: Fixer | None = None,
    planner: MakePlanner | None = None,
) -> Episode:
    check_desktop(options, settings, sandbox)
    options.secret_values()
    assignment = assign(task, options, settings, resumes)
    runner = Runner(options, settings, None, fixer or fixer_for(assignment, options, approval), planner)
    if options.redo and not (assignment.workflow and assignment.workflow.commits_in_loops):
        raise UserError("--redo is for a table, or for a workflow with a loop that commits.", "Leave it out.")
    trial = _trial(assignment, options, approval, resumes)
    announce(assignment, approval)
    with (
        open_session(sandbox, approval.say, settings, options.secrets) as session,
        approval.supervising(session) as supervisor,
    ):
        episode = runner.attempt(assignment, session, supervisor, approval.say, resumes, begun, trial)
    write_page(episode)
    return episode


def _trial(assignment: Assignment, options: RunOptions, approval: Approval, resumes: Episode | None) -> Trial:
    def ask(step: str) -> None:
        if not approval.agrees(f"Do {step}?", by_hotkey=approval.is_watched):
            raise Stop(f"Stopped before {step}.")

    if assignment.workflow is None:
        if options.is_trial:
            raise UserError("--step, --from and --stop-before-commit need a workflow.", "For a model, use --confirm.")
        return Trial()
    outline, first = assignment.workflow.outline, options.first_step or (resumes and resumes.end.next_step) or 1
    if options.first_step and first >= outline.end:
        raise UserError(
            f"A run cannot begin at step {first}: the last is {outline.end - 1}.", "--dry-run lists the steps."
        )
    if options.first_step and (loops := outline[first].loops):
        raise UserError(f"Step {first} is inside a loop.", f"Begin at the loop, with --from {loops[0].number}.")
    return Trial(first, options.stop_before_commit, ask if options.stepwise else None)


def announce(assignment: Assignment, approval: Approval) -> None:
    """Also asks for the consent that a workflow will need."""
    for line in explain(assignment):
        approval.say(line)
    if assignment.workflow:
        approval.consent_beforehand(assignment.workflow)


def workflow_named(task: str | None) -> Path | None:
    """A task such as "Save it as notes.yaml" names no workflow."""
    path = Path(task or "")
    with suppress(OSError, ValueError):
        if path.suffix.lower() in (".yaml", ".yml") and (" " not in str(path) or path.is_file()):
            return path
    return None


def check_desktop(options: RunOptions, settings: Settings, sandbox: SandboxOptions | None) -> None:
    if remote_address(sandbox, settings) and options.secrets:
        raise UserError(
            "A secret is typed only into a password field, and over VNC none can be told from another field.",
            "Sign in there beforehand, and leave out --secret.",
        )


def assign(task: str, options: RunOptions, settings: Settings, resumes: Episode | None = None) -> Assignment:
    if resumes is None:
        return Planning(task, options, settings).assign()
    like = None if options.fresh else options.like or resumes.header.demonstration
    had_a_file = options.workflow or (resumes.end.next_step and not like)
    planning = Planning(task, options if had_a_file else options.following(like), settings)
    is_placed = resumes.end.next_step or options.first_step or not resumes.step_count
    unsure = resumes.step_count > 0 and (resumes.end.torn or resumes.end.outcome == "interrupted")
    unsure = not options.first_step and (unsure or (planning.fits and not is_placed))
    if unsure and not (planning.model and not had_a_file):
        raise UserError(
            f"The run was cut off in step {resumes.step_count}, which may or may not have happened.",
            "Look, and say where to go on with --from STEP; --dry-run lists the steps. Or name a model to look.",
        )
    return planning.assign(follow=not unsure)


def explain(assignment: Assignment, with_steps: bool = False) -> Iterator[str]:
    shown, bound = assignment.demonstration, assignment.workflow
    if bound is None:
        assert assignment.planner
        yield f"Planning with {assignment.planner.name}" + (f', guided by {shown.id}, "{shown.task}"' if shown else "")
        return
    yield f'Following {bound.source}, "{shown.task if shown else bound.workflow.task}"'
    for name, value in bound.values.items():
        example = bound.workflow.params[name].example
        yield f'  {name}: "{value}"' + (f', in place of "{example}"' if example and example != value else "")
    for node, step in zip(bound.outline.nodes, bound.steps(), strict=True) if with_steps else ():
        key, index = node.where[-2:]
        indent = "  " * (len(node.where) // 2 - 1)
        if index == 0 and (key in ("setup", "handlers", "lookup", "else") or (key == "steps" and node.number > 1)):
            yield f"     {indent[2:]}{key}:"
        yield f"{node.number:3}. {indent}{step}" + "  (commits)" * step.commits + "  (optional)" * step.optional


def resumable(reference: str | None) -> Episode:
    """The run with that id, or the latest with that task, or the latest of all."""
    episode = next((run for run in runs() if reference in (None, "latest", run.task)), None)
    if episode is None and reference in (None, "latest"):
        raise UserError("There is no run to resume.", "Leave out --resume.")
    episode = episode or library().find(str(reference))
    if episode.header.origin != "agent" or episode.end.outcome == "finished":
        raise UserError(f"{episode.id} is not a run that stopped early.", "`pcagent ls` lists the episodes.")
    if successor := next((run for run in runs() if run.header.resumes == episode.id), None):
        raise UserError(f"{episode.id} has been resumed already, as {successor.id}.", "Go on from that one.")
    with locked(episode.folder):  # Refuses a run that is still going.
        return episode


def runs() -> Iterator[Episode]:
    """The newest first."""
    for folder in reversed(library().folders()):
        try:
            if (episode := Episode(folder)).header.origin == "agent":
                yield episode
        except StoreError:
            continue
