"""Exports episodes as a training set."""

from collections.abc import Sequence
from pathlib import Path

from pcagent.app.home import library
from pcagent.cognition import stretches
from pcagent.cognition.notes import take_notes
from pcagent.cognition.refine import refine
from pcagent.core.errors import StoreError, UserError
from pcagent.core.progress import Say
from pcagent.datasets.exporting.card import Card
from pcagent.datasets.exporting.export import Export
from pcagent.store.episode import Episode
from pcagent.store.locking import locked

__all__ = ["Export", "export"]

PROGRESS_EVERY = 20


def export(references: Sequence[str], how: Export, out: Path, say: Say) -> tuple[Card, bool]:
    """Also gives whether every episode could be read. An import may never have been refined, so that comes first."""
    usable, whole = [], True
    for folder in library().with_stretches(references):
        try:
            with locked(folder):
                episode = Episode(folder)
                if episode.task or not episode.layer(stretches.LAYER):  # Otherwise its stretches stand for it.
                    refine(episode)
                    if how.has_dialogues:
                        take_notes(episode)
                    usable.append(folder)
        except StoreError as error:
            say(f"Skipped: {error}")
            whole = False

    if whole and not usable:
        raise UserError("There are no episodes to export.", "Make one with `pcagent record` or `pcagent import`.")

    def progress(done: int) -> None:
        if done % PROGRESS_EVERY == 0:
            say(f"{done} of {len(usable)} episodes written")

    return how.write(usable, out, progress), whole
