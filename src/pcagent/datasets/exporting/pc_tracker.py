"""Writes an episode as PC Tracker's own post-processing leaves one: refined and annotated."""

import json
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from pcagent.core.action_text import format_action
from pcagent.core.actions import Type, mapped, points_of
from pcagent.core.geometry import Box
from pcagent.datasets.exporting.formats import Row
from pcagent.datasets.exporting.samples import Sample, Samples
from pcagent.store.schema import MISMATCH
from pcagent.vision.marks import marked

PICTURES = "screenshot"


def pc_tracker(samples: Samples, folder: Path) -> Iterator[Row]:
    episode = samples.episode
    (folder / PICTURES).mkdir(exist_ok=True)
    if rows := [_row(samples, sample, folder) for sample in samples.build()]:
        name = f"{'free_task' if episode.task else 'events'}_{episode.id}"
        heading = f"# Free Task\n**Description:** {episode.task}" if episode.task else "# Non task-oriented events"
        level = f"**Level:** {episode.difficulty or 'unrated'}\n" if episode.task else ""
        if episode.task or episode.end.outcome == "finished":  # With no task, the page tells of a clean stop.
            (folder / f"{name}.md").write_text(f"{heading}\n\n{level}", encoding="utf-8")
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    yield from rows


def _row(samples: Samples, sample: Sample, folder: Path) -> Row:
    step, scaling = sample.entry.step, samples.style.scaling(sample.briefing.size)
    action, screenshot = mapped(step.action, scaling.point), samples.style.screenshot(sample.briefing.frame)
    box = scaling.box(step.element.box.intersection(Box(0, 0, *sample.briefing.frame.size))) if step.element else None
    plain = with_marks = f"{PICTURES}/{samples.episode.id}_{step.id}.png"
    screenshot.save(folder / plain, compress_level=3)
    if points := points_of(action):
        with_marks = plain.removesuffix(".png") + "_marked.png"
        marked(screenshot, points, [box] if box else []).save(folder / with_marks, compress_level=3)
    moment = samples.episode.header.created + timedelta(seconds=step.view.time if step.view else 0)
    trusted = step.targets if sample.entry.round_trip != MISMATCH else ()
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
