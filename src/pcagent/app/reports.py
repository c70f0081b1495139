"""Episodes and the results of tables, as lines, tables and JSON for whoever prints them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from pcagent.app.home import library
from pcagent.app.narration import narrate
from pcagent.batch.results import UNPROVED, Result, summary, tabulate, tabulate_run, troubles, with_file_names
from pcagent.core.action_text import format_action
from pcagent.core.errors import StoreError, UserError
from pcagent.core.progress import Say
from pcagent.store.episode import Episode
from pcagent.store.markdown import picture_of, write_page
from pcagent.store.tables import check_writable, write_table

__all__ = [
    "brief_table",
    "check_results_file",
    "episode_json",
    "episode_lines",
    "heading_json",
    "listing",
    "summary",
    "tabulate",
    "tabulate_run",
    "troubles",
    "verdict_lines",
    "write_results",
]

# Laying out 100,000 rows would take half a minute, and bury the few that have been run.
MAX_ROWS_SHOWN = 1000


def listing(say: Say) -> Iterator[dict[str, object]]:
    """The library, oldest first."""
    for folder in library().folders():
        try:
            episode = Episode(folder)
            yield heading_json(episode) | {"steps": episode.step_count}
        except StoreError as error:
            say(f"Skipped: {error}")


def episode_lines(episode: Episode) -> Iterator[str]:
    """Also writes the page with pictures that the last line names."""
    yield f"{episode.task or '(no task)'}\n{episode.id}, {episode.header.origin}, {episode.end.outcome}\n"
    for entry in episode.annotated[: episode.step_count]:
        yield from map(narrate, entry.step.misses)
        yield narrate(entry.step, entry.remarks)
        if entry.step.thought:
            yield f"     ({' '.join(entry.step.thought.split())})"
    yield from map(narrate, episode.end.misses)
    if episode.end.reason:
        yield f"\n{episode.end.reason}"
    yield f"\nWith pictures: {write_page(episode)}"


def verdict_lines(run: Episode) -> Iterator[str]:
    end = run.end
    if end.outcome == "finished" and end.evidence:
        yield f"Verified: {end.evidence}. {end.reason or ''}".strip()
    elif end.outcome == "finished":
        yield f"Unverified. {end.reason or UNPROVED}"
    elif end.reason:
        yield end.reason
    if end.outcome in ("failed", "stuck") and (picture := picture_of(run, None)):
        yield f"The screen at that moment: {run.folder / picture}"


def brief_table(results: Sequence[Result]) -> list[list[str]]:
    """For a terminal: with no reasons and no folders, and of a long table only the first of the rows still to do."""
    shown = (result for index, result in enumerate(results) if index < MAX_ROWS_SHOWN or result.outcome != "pending")
    return [line[:-1] for line in tabulate(with_file_names(shown))]


def check_results_file(path: Path, table: Path | None) -> None:
    """Refuses now what could not be written at the end."""
    check_writable(path)
    if table and table.exists() and path.exists() and path.samefile(table):
        raise UserError("--results would overwrite the table itself.", "Name another file.")


def write_results(path: Path, lines: Sequence[Sequence[str]]) -> None:
    write_table(path, lines[0], lines[1:])


def episode_json(episode: Episode) -> dict[str, object]:
    steps = [
        {
            "id": step.id,
            "action": format_action(step.action),
            "target": " to ".join(step.targets) or None,
            "thought": step.thought,
            "element": step.element
            and {name: getattr(step.element, name) for name in ("role", "name", "label", "text", "box")},
            "value": step.value,
            "followed": step.followed,
            "flags": step.flags,
            "mark": entry.mark,
            "dropped": bool(entry.dropped),
            "round_trip": entry.round_trip,
            "target_by": entry.targets_by and asdict(entry.targets_by),
            "thought_by": entry.thought_by and asdict(entry.thought_by),
            "branches": [{"thought": b.thought, "action": format_action(b.action)} for b, _ in entry.branches],
            "window": step.view and step.view.window and step.view.window.title,
            "misses": [{"action": format_action(miss.action), "reason": miss.reason} for miss in step.misses],
        }
        for step, entry in zip(episode.steps, episode.annotated, strict=False)
    ]
    return heading_json(episode) | {
        "difficulty": episode.difficulty,
        "reason": episode.end.reason,
        "evidence": episode.end.evidence,
        "answer": episode.answer,
        "values": episode.values,
        "records": episode.records,
        "folder": str(episode.folder),
        "usage": [{"model": each.model, **asdict(each.usage), "cost": each.cost} for each in episode.end.spent],
        "steps": steps,
    }


def heading_json(episode: Episode) -> dict[str, object]:
    return {"id": episode.id, "task": episode.task, "origin": episode.header.origin, "outcome": episode.end.outcome}
