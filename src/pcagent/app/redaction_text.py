"""Puts a redaction's preview and its result into words."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from pcagent.app.redacting import Match, Preview
from pcagent.store.redaction.rewriting import Changes

_QUOTED, _LONGEST = 8, 100


def preview_lines(shown: Preview) -> Iterator[str]:
    for sure, heading in ((True, "Matches:"), (False, "Alike, and left unless you choose them:")):
        if matches := [match for match in shown.matches if match.sure == sure]:
            yield heading
            yield from (f"{match.number:4}  {_match(match, shown.episode)}" for match in matches)
    for changes in shown.changes:
        yield f"From {changes.episode}{'' if changes.episode == shown.episode else ', which shares steps with it,'} go:"
        yield from (f"  - {loss}" for loss in losses(changes))
        if changes.authored:
            yield f"  {_quoted(changes.authored)} stays in the task, typing or corrections, unless given as a text."
    if shown.elsewhere:
        yield "These have it too, and are not changed. Redact, edit or delete them yourself:"
        yield from (f"  {path}" for path in shown.elsewhere)
    if shown.foreign:
        yield "These are no part of an episode, and are kept as they are:"
        yield from (f"  {path}" for path in shown.foreign)


def losses(changes: Changes) -> Iterator[str]:
    if changes.steps:
        yield f"{_steps(changes.steps)}, with input and screens"
    if changes.frames:
        yield f"parts of {_counted(len(changes.frames), 'frame')}"
    if changes.mentions:
        yield f"words in {_counted(changes.mentions, 'stored text')}"
    if changes.removed_words:
        yield f"{_quoted(changes.removed_words)}, from titles, elements, thoughts and results"
    if changes.thoughts:
        yield f"the generated thoughts and branches of {_steps(changes.thoughts)}, whose writer saw it"
    if changes.targets:
        yield f"the descriptions of the targets of {_steps(changes.targets)}"
    if changes.elements:
        yield f"the names of the elements that were aimed at in {_steps(changes.elements)}"
    if changes.values:
        yield f"what was read in {_steps(changes.values)}"
    if changes.task:
        yield "the task that was written in hindsight"
    if changes.answers:
        yield "models' saved replies, which an unfinished `annotate` will ask for again"


def summary(done: Sequence[Changes]) -> str:
    steps, frames = sum(len(each.steps) for each in done), sum(len(each.frames) for each in done)
    mentions = _counted(sum(each.mentions for each in done), "mention")
    where = f", in {len(done)} episodes" if len(done) > 1 else ""
    return (
        f"Removed {_counted(steps, 'step')} and {mentions}, and blackened parts of {_counted(frames, 'frame')}{where}."
    )


def _match(match: Match, episode: str) -> str:
    if not match.boxes:
        where = f"stored {_counted(match.mentions, 'time')}" if match.mentions else "in the keys that were struck"
        return f"{_quoted([match.text])}, {where}"
    first = match.occurrences[0].episode
    occurrences = [occurrence for occurrence in match.occurrences if occurrence.episode == first]
    steps = sorted({step for occurrence in occurrences for step in occurrence.steps})
    where = _steps(steps) if steps else f"frame {_spans(occurrence.frame for occurrence in occurrences)}"
    line = f" in {_quoted([match.line])}" if match.line != match.text else ""
    boxes = " and ".join(",".join(map(str, box)) for box in match.boxes)
    return f"{_quoted([match.text])}{line}, {where}{'' if first == episode else f' of {first}'}, at {boxes}"


def _quoted(texts: Sequence[str]) -> str:
    short = (text if len(text) <= _LONGEST else text[:_LONGEST] + "…" for text in texts[:_QUOTED])
    more = f" and {len(texts) - _QUOTED} more" if len(texts) > _QUOTED else ""
    return ", ".join(f'"{" ".join(text.split())}"' for text in short) + more


def _steps(ids: Sequence[int]) -> str:
    return f"step{'s' if len(ids) > 1 else ''} {_spans(ids)}"


def _spans(numbers: Iterable[int]) -> str:
    runs = ([n for _, n in run] for _, run in itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
