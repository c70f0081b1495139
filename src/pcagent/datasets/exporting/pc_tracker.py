"""Writes an episode as PC Tracker's own post-processing leaves one: refined and annotated."""

import json
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from pcagent.core.action_text import format_action
from pcagent.core.actions import Type, mapped, points_of
from pcagent.core.geometry import Box
from pcagent.datasets.exporting.formats import Row
from pcagent.datasets.exporting.lesson import Lesson, Turn
from pcagent.vision.marks import marked

PICTURES = "screenshot"


def pc_tracker(lesson: Lesson, folder: Path) -> Iterator[Row]:
    episode = lesson.episode
    (folder / PICTURES).mkdir(exist_ok=True)
    if rows := [_row(lesson, turn, folder) for turn in lesson.turns()]:
        name = f"{'free_task' if episode.task else 'events'}_{episode.id}"
        heading = f"# Free Task\n**Description:** {episode.task}" if episode.task else "# Non task-oriented events"
        level = f"**Level:** {episode.difficulty or 'unrated'}\n" if episode.task else ""
        if episode.task or episode.end.outcome == "finished":  # With no task, the page tells of a clean stop.
            (folder / f"{name}.md").write_text(f"{heading}\n\n{level}", encoding="utf-8")
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    yield from rows


def _row(lesson: Lesson, turn: Turn, folder: Path) -> Row:
    step, scaling = turn.entry.step, lesson.style.scaling(turn.briefing.size)
    action, screenshot = mapped(step.action, scaling.point), lesson.style.screenshot(turn.briefing.frame)
    box = scaling.box(step.element.box.intersection(Box(0, 0, *turn.briefing.frame.size))) if step.element else None
    plain = with_marks = f"{PICTURES}/{lesson.episode.id}_{step.id}.png"
    screenshot.save(folder / plain, compress_level=3)
    if points := points_of(action):
        with_marks = plain.removesuffix(".png") + "_marked.png"
        marked(screenshot, points, [box] if box else []).save(folder / with_marks, compress_level=3)
    moment = lesson.episode.header.created + timedelta(seconds=step.view.time if step.view else 0)
    trusted = step.targets if turn.entry.round_trip != "astray" else ()
    return {
        "timestamp": f"{moment:%Y-%m-%d_%H:%M:%S}",
        "action": f"type text: {action.text}" if isinstance(action, Type) else format_action(action),
        "screenshot": plain,
        "element": (step.element.caption or "Unknown") if step.element else None,
        "rect": box and box._asdict(),
        "marked_screenshot": with_marks,
        "action_description": trusted[0] if len(trusted) == 1 else None,
        **({"action_descriptions": trusted} if len(trusted) > 1 else {}),
        "thought": step.thought,
    }
