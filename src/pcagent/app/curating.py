"""Corrects, removes and moves episodes.

An episode's revision, `episode.header.revision`, goes up with each redaction and with nothing else. Whoever shows an
episode keeps it, and gives it back with each edit, so that what was redacted meanwhile is not written in again.
"""

import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pcagent.app.home import library
from pcagent.core.action_text import MAX_DESCRIPTION_LENGTH, format_action, parse_action
from pcagent.core.actions import points_of, with_targets
from pcagent.core.errors import StoreError, UserError
from pcagent.core.geometry import Box
from pcagent.store import locking, packing, schema
from pcagent.store.episode import Episode
from pcagent.store.files import encode_rows, write_whole
from pcagent.store.foreign import carry_over, foreign_in
from pcagent.store.markdown import PREVIEW_SECONDS, forget_page, write_page
from pcagent.store.schema import Edit

MAX_SPAN = 1_000_000

# `lifted` is the word that a marked step is to be learnt anyway.
Correction = Literal["task", "targets", "thought", "dropped", "lifted"]


class Stale(StoreError):
    """The episode has been redacted since it was opened, or is being redacted now."""


def check_revision(episode: Episode, revision: int | None = None) -> None:
    """Raises `Stale` unless the disk holds that revision, by default the one that was opened, and will keep it.

    Call it also after making a copy to hand out, such as the single-file page.
    """
    if locking.is_being_replaced(episode.folder):
        raise Stale(f"{episode.id} is being redacted.", "Wait until that is done, and open it again.")
    if Episode(episode.folder).header.revision != (episode.header.revision if revision is None else revision):
        raise Stale(f"{episode.id} has been redacted since you opened it.", "Open it again, and repeat what you did.")


def save_copy(episode: Episode, path: Path, data: bytes) -> None:
    """`data` was made from the episode, and is not written if that has been redacted since."""
    check_revision(episode)
    write_whole(path, data)


def correct(
    episode: Episode, task: str | None = None, difficulty: str | None = None, revision: int | None = None
) -> None:
    if task or difficulty:
        check_revision(episode, revision)  # Before the lock too, whose refusal would not say why.
        with locking.locked(episode.folder):
            check_revision(episode, revision)
            episode.edit(Edit(task or None, difficulty))
        write_page(episode, PREVIEW_SECONDS)


def correct_step(episode: Episode, edit: Edit, revision: int | None = None) -> None:
    """Also in the episode that was cut from it with that step."""
    check_revision(episode, revision)
    step = next((entry.step for entry in episode.annotated if entry.step.id == edit.step), None)
    if step is None:
        raise UserError(f"{episode.id} has no step {edit.step}.", "Open the episode again.")
    if edit.targets is not None and len(edit.targets) != (points := len(points_of(step.action))):
        raise UserError(f"Step {step.id} takes {points} descriptions.", "Give one for each point that it aims at.")
    if any(len(text) > MAX_DESCRIPTION_LENGTH for text in edit.targets or ()):
        raise UserError(f"The description is over {MAX_DESCRIPTION_LENGTH:,} characters long.", "Shorten it.")
    # A planner that learns the step must be understood when it says the same.
    if edit.targets and parse_action(format_action(action := with_targets(step.action, edit.targets))) != action:
        raise UserError("That description would be read back as something else.", "Write it as one plain line.")
    stretches = map(Episode, library().stretches_of(episode.id))
    holders = [*(each for each in stretches if any(other.id == step.id for other in each.recorded_steps)), episode]
    with ExitStack() as locks:
        for each in holders:
            locks.enter_context(locking.locked(each.folder))
        check_revision(episode, revision)
        for each in holders:
            each.edit(edit)
            forget_page(each)


def revert(episode: Episode, step: int | None, what: Correction, revision: int | None = None) -> None:
    """Also in the episodes that were cut from it, which were given the same correction."""
    check_revision(episode, revision)
    folders = [*(library().stretches_of(episode.id) if step else ()), episode.folder]
    with ExitStack() as locks:
        for folder in folders:
            locks.enter_context(locking.locked(folder))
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


def sharing_steps(folders: Sequence[Path]) -> list[Path]:
    """The other episodes that hold steps of these: their stretches and resumed runs, and what those were made from.

    A stretch's recording is not among them, since it holds much else.
    """
    found = []
    for folder in folders:
        id, earlier = folder.name, []
        with suppress(StoreError):  # A damaged episode's copies are still found by its name.
            header = Episode(folder).header
            id, earlier = header.id, library().originals_of(header) if header.resumes else []
        found += [*library().copies_of(id), *earlier]
    return sorted(set(found) - set(folders))


def recordings_of(folders: Sequence[Path]) -> list[Path]:
    """The other episodes that these were cut from."""
    headers = library().headers()
    parents = {headers[folder].parent for folder in folders if folder in headers}
    return [folder for folder, header in headers.items() if header.id in parents and folder not in folders]


def remove(reference: str) -> Path:
    """Works on a damaged episode too, if it is in the library. Elsewhere, files that are no part of it stay."""
    folder = library().locate(reference)
    if folder.parent != library().folder:
        Episode(folder)  # Elsewhere a file named episode.json is not proof enough.
        if foreign_in(folder):
            with locking.locked(folder), locking.replacement(folder) as new:
                carry_over(folder, new)
            return folder
    locking.remove(folder)
    return folder


def pack(reference: str, out: Path | None) -> Path:
    episode = library().find(reference)
    name = episode.folder.name + packing.SUFFIX
    path = Path(name) if out is None else out / name if out.is_dir() else out
    packing.pack(episode, path)
    return path


def numbers_in(texts: Sequence[str], what: str) -> frozenset[int]:
    return frozenset(number for text in texts for part in text.split(",") for number in _span(part, what))


def _span(text: str, what: str) -> range:
    found = re.fullmatch(r"\s*(\d{1,9})(?:\s*-\s*(\d{1,9}))?\s*", text)
    ids = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
    if not 0 < len(ids) <= MAX_SPAN:
        raise UserError(f"{text!r} does not name {what}.", "Write them like 4, 4-9 or 4,7.")
    return ids


def region_in(text: str) -> Box:
    numbers = [int(number) for number in re.findall(r"-?\d{1,6}", text)]
    if len(numbers) != 4 or "." in text or not Box(*numbers).area:
        raise UserError(f"{text!r} is not a region.", "Write its edges in frame pixels: LEFT,TOP,RIGHT,BOTTOM.")
    return Box(*numbers)
