"""The one desktop that an assistant works on, and what it can ask there."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from pcagent.agent.supervisor import BY_THE_USER, Stop, Supervisor
from pcagent.app import running
from pcagent.app.acting import Actor
from pcagent.app.approval import Approval
from pcagent.app.desktops import SandboxOptions, open_session
from pcagent.app.factories import grounder_factory, planner_style
from pcagent.app.home import library
from pcagent.app.options import RunOptions
from pcagent.app.settings import Settings
from pcagent.core.action_text import format_action, parse_action
from pcagent.core.actions import Fail, Finish, mapped
from pcagent.core.errors import UserError
from pcagent.core.geometry import Scaling, Size
from pcagent.core.home import home
from pcagent.core.progress import Say
from pcagent.desktop.session import Session
from pcagent.grounding.grounder import Grounder
from pcagent.grounding.results import Found, NotFound
from pcagent.models.protocol import Jpeg
from pcagent.prompts.feedback import effect
from pcagent.prompts.planner import Style
from pcagent.store.markdown import write_page
from pcagent.workflow import files
from pcagent.workflow.library import closest, saved
from pcagent.workflow.schema import Parameter, Workflow

__all__ = [
    "BY_THE_USER",
    "Handlers",
    "Listed",
    "Location",
    "Parameter",
    "Report",
    "Saved",
    "Screenshot",
    "Stop",
    "demonstrations",
    "readable_workflows",
    "workflows",
]

# Assistants shrink a larger picture, and then miss with their coordinates.
LARGEST = Size(1280, 800)


@dataclass(frozen=True)
class Screenshot:
    text: str
    picture: Jpeg


@dataclass(frozen=True)
class Location:
    verdict: str
    reason: str
    x: int | None = None
    y: int | None = None


@dataclass(frozen=True)
class Listed:
    id: str
    task: str
    steps: int


@dataclass(frozen=True)
class Saved:
    file: str
    task: str
    examples: dict[str, str]


@dataclass(frozen=True)
class Report:
    outcome: str
    evidence: str | None = None
    reason: str | None = None
    answer: str | None = None
    values: dict[str, str] = field(default_factory=dict)
    episode: str | None = None
    files: str | None = None
    records: list[dict[str, str]] = field(default_factory=list)
    handle: str | None = None
    progress: list[str] = field(default_factory=list)  # The latest steps of one that is `running`.


@dataclass(frozen=True)
class _Open:
    session: Session
    supervisor: Supervisor
    grounder: Grounder
    actor: Actor


class Handlers:
    """The desktop is opened when it is first needed, and again after `close`. Points are the scaled screenshot's."""

    def __init__(
        self, options: RunOptions, settings: Settings, approval: Approval, sandbox: SandboxOptions | None
    ) -> None:
        self._options, self._settings, self._approval, self._sandbox = options, settings, approval, sandbox
        self._style = planner_style(settings) if "screenshot" in settings.model_fields_set else Style(LARGEST)
        self._make_grounder = grounder_factory(settings)
        self._resources, self._remarks = ExitStack(), list[str]()

    def look(self, *news: str) -> Screenshot:
        seen = self._open.session.desktop.observe()
        front = f'The window "{seen.window.title}" is in front.' if seen.window else "No window is in front."
        size = f"The screenshot is {self._scaling().after}."
        return Screenshot(" ".join([*news, front, size]), Jpeg.of(self._style.screenshot(seen.frame)))

    def locate(self, description: str) -> Location:
        found = self._open.grounder.locate(description)
        if isinstance(found, Found):
            return Location("found", found.reason, *self._scaling().point(found.point))
        return Location(found.verdict, found.reason)

    def act(self, text: str) -> Screenshot:
        if isinstance(action := parse_action(text), Finish | Fail):
            raise UserError(f"`{text}` ends a run, and none is under way.", "Just tell the person.")
        desktop, scaling = self._open.session.desktop, self._scaling()
        self._remarks.clear()
        before = desktop.observe()
        step = self._open.actor.do(mapped(action, scaling.inverse.point), self._open.supervisor)
        if isinstance(step, NotFound):
            raise UserError("Not done.", step.reason)
        done, on = format_action(mapped(step.action, scaling.point)), f", on {step.element}" if step.element else ""
        read = [] if step.value is None else [f'It reads "{step.value}".']
        effects = effect(step, before.frame, None, desktop.observe().frame)
        return self.look(f"Done: {done}{on}.", *read, *effects, *self._remarks)

    def run(self, task: str, like: str | None, expects: Sequence[str], say: Say) -> Report:
        if like and like not in {folder.name for folder in library().folders()}:
            raise UserError(f"There is no demonstration {like!r}.", "Give an id from list_demonstrations, or none.")
        return self._run(task, replace(self._options, like=like, expects=expects), say)

    def run_workflow(self, file: str, values: Mapping[str, str], say: Say) -> Report:
        """An assistant runs only what the person has compiled, and reads no other file."""
        if file not in map(str, saved(home())):
            raise UserError(f"There is no workflow {file!r}.", "Give a file from list_workflows.")
        sets = [f"{name}={value}" for name, value in values.items()]
        return self._run("", replace(self._options, workflow=Path(file), values=sets), say)

    def _run(self, task: str, options: RunOptions, say: Say) -> Report:
        runner, assignment = running.Runner(options, self._settings), running.assign(task, options, self._settings)
        running.announce(assignment, self._approval)
        episode = runner.attempt(assignment, session := self._open.session, self._open.supervisor, say)
        write_page(episode)
        end = episode.end
        return Report(
            end.outcome,
            end.evidence,
            end.reason,
            episode.answer,
            episode.values,
            episode.id,
            str(session.files),
            episode.records,
        )

    def close(self) -> None:
        vars(self).pop("_open", None)
        self._resources.close()

    @cached_property
    def _open(self) -> _Open:
        with ExitStack() as stack:
            session = stack.enter_context(
                open_session(self._sandbox, self._approval.say, self._settings, self._options.secrets)
            )
            supervisor = stack.enter_context(self._approval.supervising(session))
            grounder = self._make_grounder(session.desktop)
            self._resources = stack.pop_all()
        return _Open(session, supervisor, grounder, Actor(session, grounder, self._remarks.append))

    def _scaling(self) -> Scaling:
        return self._style.scaling(self._open.session.desktop.size())


def demonstrations(task: str) -> list[Listed]:
    return [Listed(shown.id, shown.task, len(shown.steps)) for shown in closest(library(), task)]


def workflows() -> list[Saved]:
    return [
        Saved(str(path), workflow.task, {name: each.example or "" for name, each in workflow.params.items()})
        for path, workflow in readable_workflows().items()
    ]


def readable_workflows() -> dict[Path, Workflow]:
    found = {}
    for path in saved(home()):
        with suppress(UserError):
            found[path] = files.read(path)
    return found
