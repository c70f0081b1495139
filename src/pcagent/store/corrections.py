"""Keeps what a person has shown in the middle of a run, as an episode to train on."""

import shutil
from dataclasses import replace

from pcagent.core.errors import StoreError
from pcagent.core.steps import Step
from pcagent.store import schema
from pcagent.store.episode import Episode
from pcagent.store.files import encode, write_whole
from pcagent.store.library import Library
from pcagent.store.locking import locked, replacement

UNFINISHED = "the person only handed back"


def keep(library: Library, recording: Episode, run: str, after_steps: int) -> Episode:
    """It names the run, and holds no copy of that one's steps."""
    folder, header = library.folder / recording.id, replace(recording.header, corrects=(run, after_steps))
    with locked(folder), replacement(folder) as new:
        shutil.copytree(recording.folder, new, dirs_exist_ok=True)
        write_whole(new / schema.HEADER_FILE, encode(schema.HEADER, header, indent=2))
        ending = schema.Annotation(recording.annotated[-1].step.id, schema.RULES, mark=UNFINISHED)
        Episode(new).annotate(schema.MARKS_LAYER, ending)
    return Episode(folder)


def steps_before(episode: Episode) -> list[Step]:
    """What the run had done by then, without its screens and thoughts. Empty if that run has been removed."""
    if not episode.header.corrects:
        return []
    run, count = episode.header.corrects
    try:
        steps = Episode(episode.folder.with_name(run)).steps[:count]
    except (StoreError, ValueError):
        return []
    return [replace(step, view=None, thought=None) for step in steps]
