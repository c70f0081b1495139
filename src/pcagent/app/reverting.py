"""Takes a person's correction back, so that what was there before it counts again."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Literal

from pcagent.app.curating import check_revision
from pcagent.app.home import library
from pcagent.store import schema
from pcagent.store.episode import Episode
from pcagent.store.files import encode_rows, write_whole
from pcagent.store.locking import locked
from pcagent.store.markdown import forget_page
from pcagent.store.schema import Edit

# `lifted` is the word that a marked step is to be learnt anyway.
Correction = Literal["task", "targets", "thought", "dropped", "lifted"]


def revert(episode: Episode, step: int | None, what: Correction, revision: int | None = None) -> None:
    """Also in the episodes that were cut from it, which were given the same correction."""
    check_revision(episode, revision)
    folders = [*(library().stretches_of(episode.id) if step else ()), episode.folder]
    with ExitStack() as locks:
        for folder in folders:
            locks.enter_context(locked(folder))
        check_revision(episode, revision)
        for each in map(Episode, folders):
            edits = [_without(edit, what) if edit.step == step else edit for edit in each.edits]
            if edits != each.edits:
                kept = (edit for edit in edits if edit != Edit(step=edit.step))
                write_whole(each.folder / schema.EDITS_FILE, encode_rows(schema.EDIT, kept))
                forget_page(each)


def _without(edit: Edit, what: Correction) -> Edit:
    if what in ("dropped", "lifted"):
        return replace(edit, dropped=None) if edit.dropped == (what == "dropped") else edit
    cleared: dict[str, Any] = {what: None}
    return replace(edit, **cleared)
