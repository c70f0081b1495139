"""What a row's episode shows: how it ended, and whether the row is safe to do again."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import psutil

from pcagent.core.actions import Fail, Finish, Read, Scroll, TypeValue, Wait
from pcagent.core.errors import StoreError
from pcagent.core.home import home
from pcagent.core.steps import Step
from pcagent.core.words import standing_alone
from pcagent.store.episode import Episode
from pcagent.store.journal import Entry, Outcome, digest
from pcagent.store.library import Library

MAX_TRIES = 3
DONE, UNDONE = ("finished", "unverified", "answered"), ("failed", "interrupted")

# The most that a run has sent. A model's input counts as a commit, since nothing says which of it is harmless.
Sent = Literal["nothing", "input", "commit"]


@dataclass(frozen=True)
class Ending:
    episode: str
    outcome: Outcome  # `interrupted` if it was stopped or killed, or its program crashed.
    sent: Sent
    cause: str  # The same for two rows that fail at the same step for the same reason.
    stopped: bool
    by_a_model: bool
    answer: str | None
    furthest_step: int  # Of the workflow.
    typed_a_secret: bool
    files: tuple[str, ...] = ()


def episode_of(entry: Entry) -> Episode | None:
    """None if there was none, or it has been removed."""
    try:
        return Episode(Library(home()).folder / entry.episode) if entry.episode else None
    except StoreError:
        return None


def ending_of(episode: Episode, cells: Sequence[str] = ()) -> Ending:
    steps, end = episode.recorded_steps, episode.end
    reason = without_cells(end.reason or "", dict.fromkeys(cells, ""))
    # Times and ids differ from try to try.
    cause = digest(steps[-1].followed if steps else None, re.sub(r"\d+", "", reason))
    by_a_model = any(step.followed is None for step in steps)
    return Ending(
        episode.id,
        _outcome(episode),
        _sent(steps),
        cause,
        end.outcome == "stopped",
        by_a_model,
        episode.answer,
        max((step.followed or 0 for step in steps), default=0),
        any(isinstance(step.action, TypeValue) and step.action.name in episode.header.secrets for step in steps),
    )


def ended(entry: Entry, ending: Ending, may_retry: bool = True) -> Entry:
    """The entry of a row that began with `entry`."""
    entry = replace(entry, outcome=ending.outcome, files=ending.files, safe=False)
    if ending.outcome not in UNDONE:
        return entry
    safe = ending.sent == "nothing" or (ending.sent == "input" and entry.marks_commits)
    if ending.stopped:
        return replace(entry, outcome="pending" if safe else "interrupted", safe=safe, tries_left=entry.tries_left + 1)
    is_hopeless = ending.cause == entry.cause or (ending.by_a_model and ending.outcome == "failed")
    entry = replace(entry, cause=ending.cause, tries_left=entry.tries_left if may_retry and not is_hopeless else 0)
    return as_safe(entry) if safe else entry


def as_safe(entry: Entry) -> Entry:
    return replace(entry, outcome="pending" if entry.tries_left else "failed", safe=True)


def settled(entry: Entry) -> Entry:
    """With an outcome, and with `safe` if it is not done. A step is written before its input is sent."""
    if entry.outcome and (entry.safe is not None or entry.outcome not in UNDONE):
        return entry
    unknown = replace(entry, outcome=entry.outcome or "interrupted", safe=False)
    try:
        if (episode := episode_of(entry)) is None:
            return unknown
        was_killed, ending = episode.end.outcome == "interrupted", ending_of(episode)
    except StoreError:
        return unknown
    if was_killed and 0 < entry.time < psutil.boot_time():
        return unknown  # A power cut may have taken its last steps.
    if entry.outcome:
        return replace(entry, safe=entry.outcome == "failed" and ending.sent == "nothing")
    if was_killed:  # That says nothing about the row, so it is never "the same way" as before.
        return replace(ended(replace(entry, cause=None), ending), cause=entry.cause)
    return ended(entry, ending)


def is_possibly_done(entry: Entry) -> bool:
    return entry.outcome in UNDONE and not entry.safe


def may_be_saved(entry: Entry) -> bool:
    return entry.outcome in DONE or is_possibly_done(entry)


def without_cells(text: str, replacements: Mapping[str, str]) -> str:
    cells = sorted(filter(None, replacements), key=len, reverse=True)
    found = (cell for cell in cells if cell.casefold() in text.casefold())
    if not (pattern := "|".join(map(standing_alone, found))):
        return text
    folded = {cell.casefold(): replacements[cell] for cell in cells}
    return re.sub(pattern, lambda cell: folded.get(cell[0].casefold(), ""), text, flags=re.IGNORECASE)


def _outcome(episode: Episode) -> Outcome:
    end, last = episode.end, next(reversed(episode.recorded_steps), None)
    if end.outcome == "finished":
        if last and last.followed is not None and episode.answer:
            return "answered"
        return "finished" if end.evidence else "unverified"
    has_a_verdict = end.outcome == "failed" and last and isinstance(last.action, Fail | Finish)
    return "failed" if has_a_verdict or end.outcome == "stuck" else "interrupted"


def _sent(steps: Sequence[Step]) -> Sent:
    inputs = [step for step in steps if not isinstance(step.action, Finish | Fail | Read | Wait)]
    by_a_model = (step for step in inputs if step.followed is None and not isinstance(step.action, Scroll))
    if any(by_a_model) or any(step.commits for step in steps):  # A wait commits if a person had the screen meanwhile.
        return "commit"
    return "input" if inputs else "nothing"
