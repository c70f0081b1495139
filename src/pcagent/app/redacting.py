"""Previews a redaction of an episode and its copies, and applies the part of it that was chosen.

    shown = preview("latest", texts=["5 hours"], progress=...)   # Slow, by OCR. Changes nothing.
    apply(shown, chosen=[1, 3], progress=...)                    # No OCR. Refused if the preview is stale.

A `Preview` is plain data. It can be pickled, and `pydantic.TypeAdapter(Preview)` takes it to JSON and back. It quotes
what is to go, so keep it in memory only.
"""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pcagent.app.curating import check_revision
from pcagent.app.home import library
from pcagent.core.errors import UserError
from pcagent.core.geometry import Box
from pcagent.core.home import home
from pcagent.store import schema
from pcagent.store.episode import Episode
from pcagent.store.foreign import foreign_in
from pcagent.store.locking import locked, replacement
from pcagent.store.markdown import PREVIEW_SECONDS, write_page
from pcagent.store.redaction import searching
from pcagent.store.redaction.rewriting import Changes, Redaction, Rewriting
from pcagent.vision.spotting import Spot
from pcagent.workflow import files as workflow_files
from pcagent.workflow.library import saved

MAX_TEXT_LENGTH = 1_000

# Called with how many frames are done, and how many there are.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Occurrence:
    episode: str
    frame: int
    steps: tuple[int, ...]  # Those that have it as their screen. None has the last screen.


@dataclass(frozen=True)
class Match:
    """One place on the screen, in all the frames that show it there. With no boxes, one spelling in stored text."""

    number: int  # From 1.
    text: str  # What will be black, as OCR read it; or the words in which the text is stored.
    line: str  # With what stands beside it on the screen.
    sure: bool  # False if it is only alike, or part of a longer word or number. Those go only if they are chosen.
    boxes: tuple[Box, ...] = ()  # One for each line.
    occurrences: tuple[Occurrence, ...] = ()
    mentions: int = 0  # How often it is stored. 0 with no boxes: it is only in the keys that were struck.


@dataclass(frozen=True)
class Scope:
    """One episode that was searched."""

    folder: Path
    revision: int
    steps: tuple[int, ...]  # Those to remove.
    read: tuple[str, ...]  # What OCR found in the regions.


@dataclass(frozen=True)
class Preview:
    episode: str
    texts: tuple[str, ...]
    regions: tuple[Box, ...]
    matches: tuple[Match, ...]
    changes: tuple[Changes, ...]  # With the sure matches, for each episode that changes: this one, then its copies.
    originals: tuple[str, ...]  # Episodes that this one is a copy of, and that are left alone without `originals`.
    elsewhere: tuple[Path, ...]  # Workflows, journals and runs that have it too. They are never changed.
    foreign: tuple[Path, ...]  # Somebody's own files in the episodes' folders, which are kept as they are.
    scopes: tuple[Scope, ...]

    @property
    def sure(self) -> list[int]:
        return [match.number for match in self.matches if match.sure]


def preview(
    reference: str,
    steps: Collection[int] = (),
    texts: Sequence[str] = (),
    regions: Sequence[Box] = (),
    originals: bool = False,
    progress: Progress = lambda done, total: None,
    revision: int | None = None,
) -> Preview:
    """What would go from the episode and from its copies: its stretches, and the runs that resumed it.

    With `originals`, also from the recording that it was cut from or the run that it resumes, and from their copies.
    `revision` is that of the episode which the person was looking at.
    """
    episode = library().find(reference)
    check_revision(episode, revision)
    _check(episode, steps, texts, regions)
    earlier = library().originals_of(episode.header)
    others = [earlier[-1], *library().copies_of(earlier[-1].name)] if originals and earlier else []
    family = [episode]
    for folder in dict.fromkeys([*library().copies_of(episode.id), *others]):
        if folder.name != episode.id:
            family.append(Episode(folder))
    for member in family:
        with locked(member.folder):  # Refuses one that is still being written.
            pass

    # A resumed run gives the id of its original's last step to another.
    removed = {(step.id, step.view and step.view.time) for step in episode.recorded_steps if step.id in steps}
    search, seen, scopes = searching.Search(texts, regions), dict[Spot, list[Occurrence]](), []
    frames = {member: member.frames.numbers if texts or regions else [] for member in family}
    count, total = itertools.count(1), sum(map(len, frames.values()))
    for member in family:
        read = set[str]()
        for number in frames[member]:
            found = search.of(member.frames[number])
            read.update(found.in_regions)
            shown_at = tuple(step.id for step in member.recorded_steps if step.view and step.view.frame == number)
            for spot in dict.fromkeys(found.spots):
                seen.setdefault(spot, []).append(Occurrence(member.id, number, shown_at))
            progress(next(count), total)
        own = tuple(step.id for step in member.recorded_steps if (step.id, step.view and step.view.time) in removed)
        scopes.append(Scope(member.folder.resolve(), member.header.revision, own, tuple(sorted(read))))

    matches = [Match(n, s.text, s.line, s.sure, s.boxes, tuple(at)) for n, (s, at) in enumerate(seen.items(), 1)]
    shown = Preview(episode.id, tuple(texts), tuple(regions), tuple(matches), (), (), (), (), tuple(scopes))
    rewritings = _rewritings(shown, shown.sure)
    return replace(
        shown,
        matches=(*matches, *_stored_matches(rewritings, len(matches) + 1)),
        changes=tuple(filter(None, (each.changes() for each in rewritings))),
        originals=() if originals else tuple(folder.name for folder in earlier),
        elsewhere=tuple(_elsewhere(rewritings)),
        foreign=tuple(path for member in family for path in foreign_in(member.folder)),
    )


def apply(
    shown: Preview, chosen: Collection[int] | None = None, progress: Progress = lambda done, total: None
) -> list[Changes]:
    """Removes the steps, the regions and the matches with the `chosen` numbers, by default the sure ones.

    Gives what was done to each episode that changed; their revisions go up by one. All are written anew before any
    is replaced, so stopping it from `progress` changes nothing, and a crash leaves each as it was or redacted.
    """
    chosen = shown.sure if chosen is None else chosen
    if unknown := set(chosen) - {match.number for match in shown.matches}:
        raise UserError(f"There is no match {min(unknown)}.", f"The preview lists {len(shown.matches)}.")
    with ExitStack() as locks:
        for scope in shown.scopes:
            locks.enter_context(locked(scope.folder))
            check_revision(Episode(scope.folder), scope.revision)
        searched = {scope.folder for scope in shown.scopes}
        if late := [folder for folder in library().copies_of(shown.episode) if folder.resolve() not in searched]:
            raise UserError(f"{late[0].name} was copied from the episode after the preview.", "Preview it again.")
        work = [(each, changes) for each in _rewritings(shown, chosen) if (changes := each.changes())]
        count, total = itertools.count(1), sum(len(each.frames) for each, _ in work)
        # The named episode is replaced last: after a crash, it still has the steps that the same command names.
        with ExitStack() as swaps:
            folders = [swaps.enter_context(replacement(each.episode.folder)) for each, _ in work]
            for (each, _), new in zip(work, folders, strict=True):
                each.write(new, lambda: progress(next(count), total))
        for each, _ in work:
            write_page(Episode(each.episode.folder), PREVIEW_SECONDS)
    return [changes for _, changes in work]


def write_sheet(shown: Preview) -> Path | None:
    """A picture of the matches on the screen. It lies among the episode's pictures, which a redaction removes."""
    episodes = {episode.id: episode for episode in (Episode(scope.folder) for scope in shown.scopes)}
    excerpts = {}
    for match in [match for match in shown.matches if match.boxes][: searching.MAX_ON_SHEET]:
        frame = episodes[match.occurrences[0].episode].frames[match.occurrences[0].frame]
        excerpts[match.number] = searching.excerpt(frame, match.boxes, match.sure)
    if not excerpts:
        return None
    searching.write_sheet(path := shown.scopes[0].folder / schema.PICTURES_FOLDER / searching.SHEET_FILE, excerpts)
    return path


def _check(episode: Episode, steps: Collection[int], texts: Sequence[str], regions: Sequence[Box]) -> None:
    if not (steps or texts or regions) or not all(text.strip() for text in texts):
        raise UserError("There is nothing to redact.", "Give a step, a text or a region.")
    if any(len(text) > MAX_TEXT_LENGTH for text in texts):
        raise UserError(f"A text is over {MAX_TEXT_LENGTH:,} characters long.", "Give it in parts, or give a region.")
    if unknown := set(steps) - {step.id for step in episode.recorded_steps}:
        raise UserError(f"{episode.id} has no step {min(unknown)}.", "`pcagent show` lists its steps.")
    sizes = {row.view.size for row in (*episode.recorded_steps, episode.end) if row.view}  # type: ignore[attr-defined]
    for region in regions:
        if not any(region.intersection(Box(0, 0, *size)).area for size in sizes):
            screen = f", which is {max(sizes)}" if sizes else ""
            raise UserError(
                f"The region {','.join(map(str, region))} covers nothing of the screen{screen}.",
                "Give its left, top, right and bottom edges, in pixels.",
            )


def _rewritings(shown: Preview, chosen: Collection[int]) -> list[Rewriting]:
    choices = {"".join(m.text.casefold().split()): m.number in chosen for m in shown.matches if not m.boxes}
    boxes: dict[str, dict[int, list[Box]]] = {}
    for match in shown.matches:
        for occurrence in match.occurrences if match.number in chosen else ():
            boxes.setdefault(occurrence.episode, {}).setdefault(occurrence.frame, []).extend(match.boxes)
    found = []
    for scope in shown.scopes:
        episode = Episode(scope.folder)
        own: Mapping[int, list[Box]] = boxes.get(episode.id, {})
        what = Redaction(frozenset(scope.steps), shown.texts, shown.regions, scope.read, choices, own)
        found.append(Rewriting(episode, what))
    return found


def _stored_matches(rewritings: Sequence[Rewriting], first: int) -> Iterator[Match]:
    forms = {form: found for each in reversed(rewritings) for form, found in each.scrubber.forms.items()}
    for number, (form, (written, sure)) in enumerate(sorted(forms.items()), first):
        yield Match(number, written, written, sure, mentions=sum(each.scrubber.mentions[form] for each in rewritings))


def _elsewhere(rewritings: Sequence[Rewriting]) -> Iterator[Path]:
    """A workflow is its owner's file, and a journal's keys keep an item from being done twice."""
    scrubber, ids = rewritings[0].scrubber, {each.episode.id for each in rewritings}

    def has_it(path: Path) -> bool:
        with suppress(OSError):
            return scrubber.finds(path.read_text(encoding="utf-8", errors="replace"))
        return False

    for path in saved(home()):
        with suppress(UserError):
            workflow = workflow_files.read(path)
            pictures = list(map(workflow_files.picture_of, workflow.pictures.values()))
            if scrubber.finds(workflow_files.dumps(workflow, with_pictures=False)) or (
                pictures and any(searching.shows_any(pictures, each) for each in rewritings)
            ):
                yield path
    yield from filter(has_it, sorted([*home().glob("loops/*.jsonl"), *home().glob("rows/[!.]*")]))
    for folder, header in library().headers().items():
        if header.id in ids:
            continue
        # A run of a saved workflow does not name the recording, but its task has the values that it was given.
        was_given_it = header.origin == "agent" and scrubber.finds(header.task or "")
        if was_given_it or (header.demonstration in ids and has_it(folder / schema.STEPS_FILE)):
            yield folder
