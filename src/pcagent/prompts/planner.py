"""The one builder of a planner's messages, for training sets and for the live agent alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from pcagent.core.actions import Action, mapped
from pcagent.core.geometry import Scaling, Size
from pcagent.core.screen import Window
from pcagent.core.steps import Miss, Step
from pcagent.models.protocol import Message
from pcagent.prompts.render import render


@dataclass(frozen=True)
class Style:
    """How a planner is shown the screen, and how it names a target."""

    # Larger screens are scaled down to fit; servers would do so anyway, without saying by how much.
    largest: Size = Size(1920, 1200)  # noqa: RUF009 (a tuple)
    coordinates: bool = False

    def scaling(self, frame: Size) -> Scaling:
        return Scaling.to_fit(frame, self.largest)

    def screenshot(self, frame: Image.Image) -> Image.Image:
        before, after = self.scaling(Size(*frame.size))
        return frame if before == after else frame.resize(after, Image.Resampling.LANCZOS)

    def spoken(self, step: Step) -> Action:
        """The step's action as such a planner would have given it."""
        action = step.action if self.coordinates else step.described
        return mapped(action, self.scaling(step.view.size).point) if step.view else action


def planner_messages(
    style: Style,
    task: str,
    frame: Image.Image,
    window: Window | None,
    history: Sequence[Step],
    misses: Sequence[Miss] = (),
) -> list[Message]:
    screenshot, scaling = style.screenshot(frame), style.scaling(Size(*frame.size))
    situation = render(
        "planner_step",
        task=task,
        size=scaling.after,
        window=window,
        history=[(step.thought, style.spoken(step)) for step in history],
        misses=[(mapped(miss.action, scaling.point), miss.reason) for miss in misses],
    )
    system = render("planner_system", coordinates=style.coordinates)
    return [Message("system", (system,)), Message("user", (screenshot, situation))]


def correction(reply: str, error: str) -> list[Message]:
    """Continues the conversation after a reply that could not be used."""
    return [Message("assistant", (reply or "(nothing)",)), Message("user", (render("planner_again", error=error),))]
