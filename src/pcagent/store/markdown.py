"""An episode as a Markdown page with marked screenshots."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from pcagent.core.action_text import format_action
from pcagent.core.actions import points_of
from pcagent.core.steps import Miss, Step
from pcagent.store.episode import Episode
from pcagent.store.files import write_whole
from pcagent.vision.marks import marked

PAGE_FILE = "README.md"
PICTURES_FOLDER = "pictures"
_PICTURE_SIZE = (1280, 1280)


def literal(text: str) -> str:
    """`text` on one line, escaped so that Markdown shows it as it is, with no link, tag or emphasis."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def code(text: str) -> str:
    """One line of `text` as a code span, whatever backticks it holds."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def write_page(episode: Episode) -> Path:
    page = episode.folder / PAGE_FILE
    write_whole(page, ("\n\n".join(_paragraphs(episode)) + "\n").encode())
    return page


def picture_of(episode: Episode, step: Step | None) -> str | None:
    """Draws a step, or with None the last screen. Returns the picture's path within the episode."""
    frame = episode.frame(step.view if step else episode.end.view)
    if frame is None:
        return None
    if step:
        frame = marked(frame, points_of(step.action), (element.box for element in step.elements if element))
    frame.thumbnail(_PICTURE_SIZE, Image.Resampling.BILINEAR)
    data = io.BytesIO()
    frame.save(data, "JPEG", quality=80)
    name = f"{PICTURES_FOLDER}/{step.id if step else 'end'}.jpg"
    write_whole(episode.folder / name, data.getvalue())
    return name


def _paragraphs(episode: Episode) -> Iterator[str]:
    yield f"# {literal(episode.task or 'A recording with no task')}"
    yield f"Episode {literal(episode.id)} · {episode.header.origin} · {episode.end.outcome}"
    for step in episode.steps:
        yield f"## Step {step.id}"
        yield from _misses(step.misses)
        if step.thought:
            yield f"> {literal(step.thought)}"
        performed = f" → {code(format_action(step.action))}" if step.targets else ""
        yield code(format_action(step.described)) + performed
        if picture := picture_of(episode, step):
            yield f"![The screen before step {step.id}]({picture})"
    yield f"## End: {episode.end.outcome}"
    yield from _misses(episode.end.misses)
    if episode.end.reason:
        yield literal(episode.end.reason)
    if picture := picture_of(episode, None):
        yield f"![The last screen]({picture})"


def _misses(misses: tuple[Miss, ...]) -> Iterator[str]:
    for miss in misses:
        yield f"Not done: {code(format_action(miss.action))}. {literal(miss.reason)}"
