"""The one builder of a planner's messages."""

from collections.abc import Sequence

from PIL import Image

from pcagent.core.geometry import Size
from pcagent.core.screen import Window
from pcagent.core.steps import Miss, Step
from pcagent.models.protocol import Message
from pcagent.prompts.render import render

# Larger screens are scaled down to fit; servers would do so anyway, without saying by how much.
LARGEST_SCREENSHOT = Size(1920, 1200)


def screenshot_of(frame: Image.Image) -> Image.Image:
    screenshot = frame.copy()
    screenshot.thumbnail(LARGEST_SCREENSHOT, Image.Resampling.LANCZOS)
    return screenshot


def planner_messages(
    task: str, screenshot: Image.Image, window: Window | None, history: Sequence[Step], misses: Sequence[Miss] = ()
) -> list[Message]:
    situation = render(
        "planner_step", task=task, size=Size(*screenshot.size), window=window, history=history, misses=misses
    )
    return [Message("system", (render("planner_system"),)), Message("user", (screenshot, situation))]


def correction(reply: str, error: str) -> list[Message]:
    """Continues the conversation after a reply that could not be used."""
    return [Message("assistant", (reply or "(nothing)",)), Message("user", (render("planner_again", error=error),))]
