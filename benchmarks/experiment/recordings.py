"""Scripted demonstrations, through the real recorder, with notes by rule for thoughts."""

import sys
from concurrent.futures import ThreadPoolExecutor

from pcagent.app import annotating, tasks
from pcagent.app.desktops import SandboxOptions
from pcagent.app.home import library
from pcagent.app.scripting import demonstrate
from pcagent.app.settings import Settings
from pcagent.core.actions import Wait
from pcagent.core.errors import DesktopError
from pcagent.core.progress import unsaid
from pcagent.evaluation.stage import staged
from pcagent.store.episode import Episode
from pcagent.store.locking import remove
from pcagent.store.schema import MARKS_LAYER, RULES, Annotation

TRIES = 3


def recorded(instances, jobs):
    """An episode's id for each instance. Those that the library has are not recorded again."""
    episodes = map(Episode, library().folders())
    known = {episode.header.task_id: episode.id for episode in episodes if episode.end.outcome == "finished"}
    with ThreadPoolExecutor(jobs) as pool:
        ids = list(pool.map(lambda instance: known.get(instance.id) or _record(instance), instances))
    no_models = Settings.model_construct()
    for result in annotating.annotate(ids, no_models, annotating.plan_for(no_models), 1, unsaid):
        if result.problems:
            raise SystemExit(f"{result.episode}: {result.problems[0]}")
    return ids


def _record(instance):
    for _ in range(TRIES):
        try:
            episode = _demonstrate(instance)
        except DesktopError as error:
            print(error, file=sys.stderr)
        else:
            print(f"Recorded {instance.id}", file=sys.stderr)
            return episode.id
    raise SystemExit(f"{instance.id} could not be recorded in {TRIES} tries.")


def _demonstrate(instance):
    """The episode is kept only if it passes the task's checks."""
    script = instance.solution[:-1]
    with staged(instance) as stage:
        sandbox = SandboxOptions(tasks.SIZE, stage.opened, stage.files)

        def cue(done, desktop, environ):
            if not done:
                stage.begin(desktop)
            stage.cue(done, desktop, environ)

        episode = demonstrate(instance.task, script, sandbox, unsaid, instance.id, cue)
        if objections := stage.objections(episode):
            remove(episode.folder)
            raise DesktopError(f"The solution of {instance.id} did not work. {objections[0]}", "Try it again.")
    if Wait() not in script:  # The recorder takes the pause in which a surprise opens for a decision to wait.
        pauses = [step.id for step in episode.recorded_steps if step.action == Wait()]
        episode.annotate(
            MARKS_LAYER, *(Annotation(id, RULES, mark="a pause that is not in the script") for id in pauses)
        )
    return episode
