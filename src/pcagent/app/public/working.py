"""`record`, `annotate`, `compile`, `run` and `teach`, as functions."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pcagent.agent.supervisor import BY_THE_USER
from pcagent.app import annotating, compiling, recording, running
from pcagent.app.approval import Approval
from pcagent.app.desktops import SandboxOptions
from pcagent.app.home import library
from pcagent.app.options import RunOptions
from pcagent.app.public.episodes import Episode
from pcagent.app.public.options import Model, Sandbox, settings_for
from pcagent.app.teaching import Teaching, TeachOptions
from pcagent.core.errors import UserError

_say = logging.getLogger("pcagent").info


def record(task: str, *, stop: threading.Event | None = None) -> Episode | None:
    """Records the person at this screen, until they press Ctrl+Alt+F or `stop` is set. None if they discard it."""
    if not task.strip():
        raise UserError("The task is empty.", "Say what the person is about to do.")
    stop = stop or threading.Event()
    arguments = recording.Brief(task), settings_for(), os.environ, stop, lambda: _say(f"Recording. {recording.HOTKEYS}")
    # On a thread of its own, where Ctrl+C cannot cut the saving short.
    with ThreadPoolExecutor(1, "recorder") as pool:
        try:
            saved = pool.submit(recording.record, *arguments, _say).result().episodes
        except KeyboardInterrupt:
            stop.set()
            raise
    return Episode(saved[0].folder) if saved else None


def annotate(
    episodes: Iterable[Episode],
    *,
    model: Model | None = None,
    grounder: Model | None = None,
    boost: int = 0,
    jobs: int = 4,
) -> list[Episode]:
    """Adds the targets and thoughts that are missing, and opens the episodes again.

    If some are left incomplete, it raises once the rest are done. Calling it again does only what is missing.
    """
    if boost < 0 or jobs < 1:
        raise UserError(f"boost is {boost} and jobs is {jobs}.", "Give a boost of 0 or more, and 1 job or more.")
    settings, folders = settings_for(model, grounder), [str(episode.folder) for episode in episodes]
    plan = annotating.plan_for(settings, boost)
    if not folders:  # Below, none would mean all.
        return []
    results = annotating.annotate(folders, settings, plan, jobs, _say)
    if troubled := [result for result in results if result.problems]:
        raise UserError(
            f"{len(troubled)} episodes are incomplete. {troubled[0].episode}: {troubled[0].problems[0]}",
            "Annotating again does only what is missing.",
        )
    return [Episode(folder) for folder in library().with_stretches(folders)]


def compile(
    episode: Episode | Sequence[Episode],
    out: str | os.PathLike[str],
    *,
    task: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Writes the workflow of one demonstration, or of several, to a .yaml file. `task` has {names} for the values."""
    shown = [episode] if isinstance(episode, Episode) else episode
    compiled = compiling.compile_episodes([library().find(str(each.folder)) for each in shown], task)
    compiling.save(compiled, Path(out), overwrite)
    for remark in compiling.remarks(compiled):
        _say(remark)
    return Path(out)


def run(
    task: str | os.PathLike[str],
    *,
    values: Mapping[str, str] | None = None,
    secrets: Sequence[str] = (),
    like: Episode | None = None,
    model: Model | None = None,
    grounder: Model | None = None,
    sandbox: Sandbox | None = None,
    expect: Sequence[str] = (),
    allow: Sequence[str] = (),
    max_steps: int | None = None,
) -> Episode:
    """Does the task on this screen, or in the sandbox. A task that fails is an outcome, and no exception.

    `task` may be a workflow's file, with `values` for its parameters. `secrets` are the names of variables.
    """
    if max_steps is not None and max_steps < 1:
        raise UserError(f"max_steps is {max_steps}.", "Give 1 or more, or None.")
    settings = settings_for(model, grounder)
    shown = str(like.folder) if like else None
    options = RunOptions(
        shown,
        expects=_listed(expect),
        secrets=_listed(secrets),
        allow=_listed(allow),
        max_steps=max_steps,
        workflow=running.workflow_named(task) if isinstance(task, str) else Path(task),
        values=[f"{name}={value}" for name, value in (values or {}).items()],
    )
    sandbox_options = _options(sandbox) if sandbox else None
    return _ended(running.run(str(task), options, settings, Approval(options, settings, _say), sandbox_options).folder)


def teach(
    workflow: str | os.PathLike[str],
    *,
    accept: Callable[[str], bool],
    values: Mapping[str, str] | None = None,
    step: int | None = None,
    after: int | None = None,
    again: bool = False,
    secrets: Sequence[str] = (),
    allow: Sequence[str] = (),
    sandbox: Sandbox | None = None,
    done: threading.Event | None = None,
) -> Episode:
    """Runs the workflow. Where it stops, the person shows what to do, until Ctrl+Alt+F or until `done` is set.

    `accept` is given each fix as a unified diff, and says whether to write it. Gives the run's episode.
    """
    given = [f"{name}={value}" for name, value in (values or {}).items()]
    options = RunOptions(secrets=_listed(secrets), allow=_listed(allow), workflow=Path(workflow), values=given)
    settings, desktop = settings_for(), _options(sandbox) if sandbox else None
    approval, wanted = Approval(options, settings, _say), TeachOptions(step, after, again)
    return _ended(Teaching(options, wanted, settings, approval, accept, desktop, done).run().folder)


def _ended(folder: Path) -> Episode:
    episode = Episode(folder)
    if episode.outcome == "stopped" and episode.reason == BY_THE_USER:
        raise KeyboardInterrupt  # Or a loop over tasks would go on to the next.
    return episode


def _options(sandbox: Sandbox) -> SandboxOptions:
    files = Path(sandbox.files) if sandbox.files else None
    return SandboxOptions(sandbox.size, _listed(sandbox.open), files)


def _listed(texts: Sequence[str]) -> Sequence[str]:
    """A lone string is a sequence of strings too, and no type checker objects."""
    return [texts] if isinstance(texts, str) else texts
