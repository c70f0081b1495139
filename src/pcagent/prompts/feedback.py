"""Tells a planner what its last action did."""

from PIL import Image

from pcagent.core.actions import Read
from pcagent.core.screen import Window
from pcagent.core.steps import Step
from pcagent.prompts.memory import clipped
from pcagent.vision.likeness import identical


def effect(last: Step, before: Image.Image, window: Window | None, now: Image.Image) -> tuple[str, ...]:
    """`before` is the frame that `last` was taken on; `window` and `now` are the screen after it."""
    earlier = last.view.window if last.view else None
    if news := arrival(earlier, window):
        return (news,)
    if window and earlier and _identity(window) != _identity(earlier):
        return ("The dialog has closed.",)
    if not isinstance(last.action, Read) and identical(before, now):
        return ("Nothing changed on the screen after your last action.",)
    return ()


def arrival(earlier: Window | None, window: Window | None) -> str | None:
    """Says that another window is in front, unless it is only the one that a dialog has gone back to."""
    if not (window and earlier) or _identity(window) == _identity(earlier):
        return None
    if earlier.dialog and not window.dialog and window.pid == earlier.pid:
        return None
    return f'Another {"dialog" if window.dialog else "window"} has come to the front: "{clipped(window.title, 200)}".'


def is_arrival(line: str) -> bool:
    return line.startswith(("Another dialog has come", "Another window has come"))


def _identity(window: Window) -> tuple[int, str]:
    return window.id, window.application
