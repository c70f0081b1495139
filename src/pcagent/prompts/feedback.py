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
    if window and earlier and (window.id, window.application) != (earlier.id, earlier.application):
        if earlier.dialog and not window.dialog and window.pid == earlier.pid:
            return ("The dialog has closed.",)
        kind = "dialog" if window.dialog else "window"
        return (f'Another {kind} has come to the front: "{clipped(window.title, 200)}".',)
    if not isinstance(last.action, Read) and identical(before, now):
        return ("Nothing changed on the screen after your last action.",)
    return ()
