"""Scripted demonstrations, through the real recorder, with notes by rule for thoughts."""

import sys
from concurrent.futures import ThreadPoolExecutor

from pcagent.api import annotating, tasks
from pcagent.api.home import library
from pcagent.api.settings import Settings
from pcagent.core.errors import DesktopError
from pcagent.store.episode import Episode

TRIES = 3


def recorded(instances, jobs):
    """An episode's id for each instance. Those that the library has are not recorded again."""
    episodes = map(Episode, library().folders())
    known = {episode.header.task_id: episode.id for episode in episodes if episode.end.outcome == "finished"}
    with ThreadPoolExecutor(jobs) as pool:
        ids = list(pool.map(lambda instance: known.get(instance.id) or _record(instance), instances))
    no_models = Settings.model_construct()
    for result in annotating.annotate(ids, no_models, annotating.plan_for(no_models), 1, lambda _: None):
        if result.problems:
            raise SystemExit(f"{result.episode}: {result.problems[0]}")
    return ids


def _record(instance):
    for _ in range(TRIES):
        try:
            episode = tasks.record(instance, lambda _: None)
        except DesktopError as error:
            print(error, file=sys.stderr)
        else:
            print(f"Recorded {instance.id}", file=sys.stderr)
            return episode.id
    raise SystemExit(f"{instance.id} could not be recorded in {TRIES} tries.")
