"""An episode as a Markdown page with marked screenshots."""

import io
import math
import re
import time
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from pcagent.core.action_text import format_action
from pcagent.core.actions import points_of
from pcagent.core.steps import Miss, Step
from pcagent.store.episode import Episode
from pcagent.store.files import write_whole
from pcagent.store.schema import PAGE_FILE, PICTURES_FOLDER
from pcagent.vision.marks import marked

# Short enough not to hold up the end of a recording.
PREVIEW_SECONDS = 0.35
_WIDTH, _PREVIEW_WIDTH = 1280, 640


def literal(text: str) -> str:
    """`text` on one line, escaped so that Markdown shows it as it is, with no link, tag or emphasis."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def code(text: str) -> str:
    """One line of `text` as a code span, whatever backticks it holds."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def write_page(episode: Episode, seconds: float | None = None) -> Path:
    """With `seconds`, a preview: small pictures, for as many steps as can be drawn in that time."""
    page = episode.folder / PAGE_FILE
    write_whole(page, ("\n\n".join(_paragraphs(episode, seconds)) + "\n").encode())
    if Episode(episode.folder).header.revision != episode.header.revision:  # It was redacted meanwhile.
        for picture in (episode.folder / PICTURES_FOLDER).glob("*.webp"):
            if picture.stem.isdigit() or picture.stem == "end":
                picture.unlink()
        return write_page(Episode(episode.folder), seconds)
    return page


def forget_page(episode: Episode) -> None:
    """For when the page is about to go out of date, and drawing it again is not worth the time."""
    (episode.folder / PAGE_FILE).unlink(missing_ok=True)


def picture_of(episode: Episode, step: Step | None, width: int = _WIDTH) -> str | None:
    """Draws a step, or with None the last screen. Returns the picture's path within the episode."""
    frame = episode.frame(step.view if step else episode.end.view)
    if frame is None:
        return None
    if step:
        frame = marked(frame, points_of(step.action), (element.box for element in step.elements if element))
    frame.thumbnail((width, width), Image.Resampling.BILINEAR, reducing_gap=1)
    data = io.BytesIO()
    frame.save(data, "WEBP", quality=70 if width == _WIDTH else 30, method=1)
    name = f"{PICTURES_FOLDER}/{step.id if step else 'end'}.webp"
    write_whole(episode.folder / name, data.getvalue())
    return name


def _paragraphs(episode: Episode, seconds: float | None) -> Iterator[str]:
    deadline = time.monotonic() + (math.inf if seconds is None else seconds)

    def picture(step: Step | None, caption: str) -> list[str]:
        width = _WIDTH if seconds is None else _PREVIEW_WIDTH
        name = picture_of(episode, step, width) if time.monotonic() < deadline else None
        return [f"![{caption}]({name})"] if name else []

    yield f"# {literal(episode.task or 'A recording with no task')}"
    yield f"Episode {literal(episode.id)} · {episode.header.origin} · {episode.end.outcome}"
    if seconds is not None:
        yield f"This is a preview. {code(f'pcagent show {episode.id}')} draws every step in full."
    for entry in episode.annotated[: episode.step_count]:
        step = entry.step
        yield f"## Step {step.id}" + "".join(f" ({remark})" for remark in entry.remarks)
        yield from _misses(step.misses)
        if step.thought:
            yield f"> {literal(step.thought)}"
        performed = f" → {code(format_action(step.action))}" if step.targets else ""
        element = f" on {literal(str(step.element))}" if step.element and not step.targets else ""
        yield code(format_action(step.described)) + performed + element
        yield from picture(step, f"The screen before step {step.id}")
    yield f"## End: {episode.end.outcome}"
    yield from _misses(episode.end.misses)
    if episode.end.reason:
        yield literal(episode.end.reason)
    yield from picture(None, "The last screen")


def _misses(misses: tuple[Miss, ...]) -> Iterator[str]:
    for miss in misses:
        yield f"Not done: {code(format_action(miss.action))}. {literal(miss.reason)}"
