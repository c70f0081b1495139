"""The one builder of a planner's messages, for training sets and for the live agent alike."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PIL import Image

from pcagent.core.action_text import format_for_model
from pcagent.core.actions import Action, mapped
from pcagent.core.geometry import Scaling, Size
from pcagent.core.screen import Window
from pcagent.core.steps import Miss, Step
from pcagent.models.protocol import Message
from pcagent.prompts.feedback import is_arrival
from pcagent.prompts.memory import Memory
from pcagent.prompts.render import render

GUIDE_LENGTH, GUIDE_BEHIND = 80, 5
ZOOMED = Size(1280, 800)
_LINE_START = re.compile(r"(?<=\n)(?=\S)")
_FOLDERS = re.compile(r"(?<![\w/])~?/(?:[^\s/]+/)+")


@dataclass(frozen=True)
class Style:
    """How a planner is shown the screen and the steps so far, and how it names a target."""

    # Larger screens are scaled down to fit; servers would do so anyway, without saying by how much.
    largest: Size = Size(1920, 1200)  # noqa: RUF009 (a tuple)
    coordinates: bool = False
    brief: bool = False  # For a small trained planner: no instructions, and of its thoughts only the last.
    thoughtless: bool = False  # A control for experiments: no thoughts are learnt or shown.
    screen_items: int = 0  # So many of the screen's controls and texts are listed.
    pictures: bool = True  # False for a model that only reads.
    recent: int | None = None  # Only so many earlier steps are told, and the rest not even in short.

    @property
    def span(self) -> int | None:
        """The coordinate of the far edges; None for pixels."""
        return None

    def spaced(self, text: str) -> str:
        """For a small model that only reads, each word gets a space before it, after a quote or a line's end too.

        A word has other tokens with no space before it, and such a model then copies "Detroit" as Dallas.
        """
        return _LINE_START.sub(" ", text).replace(' "', ' " ') if self._is_spaced else text

    def unspaced(self, reply: str) -> str:
        return f" {reply}".replace(' " ', ' "').replace("\n ", "\n").strip() if self._is_spaced else reply

    @property
    def _is_spaced(self) -> bool:
        return self.brief and not self.pictures

    def scaling(self, frame: Size) -> Scaling:
        return Scaling.to_fit(frame, self.largest)

    def screenshot(self, frame: Image.Image) -> Image.Image:
        before, after = self.scaling(Size(*frame.size))
        return frame if before == after else frame.resize(after, Image.Resampling.LANCZOS)

    def spoken(self, step: Step) -> Action:
        """The step's action as such a planner would have given it."""
        action = step.action if self.coordinates else step.described
        return mapped(action, self.scaling(step.view.size).point) if step.view else action

    def line(self, step: Step) -> str:
        """The planner's line for that step."""
        return step.command or format_for_model(self.spoken(step))


@dataclass(frozen=True)
class Guide:
    """A demonstration, with this task's values in it."""

    task: str
    actions: Sequence[Action]
    at: int | None = None  # The index of the action at which the screen stopped agreeing with it.


@dataclass(frozen=True)
class Briefing:
    """All that a planner is told before one decision."""

    task: str
    frame: Image.Image
    window: Window | None
    history: Sequence[Step]
    misses: Sequence[Miss] = ()  # The decisions since the last step that could not be carried out.
    feedback: Sequence[str] = ()
    secrets: Sequence[str] = ()  # Their names.
    guide: Guide | None = None
    state: object = None  # What the planner left with its last decision.
    is_proved: Callable[[], bool] = lambda: False  # Whether all that the person expects of the run holds now.

    @property
    def size(self) -> Size:
        return Size(*self.frame.size)


def planner_messages(style: Style, briefing: Briefing) -> list[Message]:
    template = "planner_brief_system" if style.brief else "planner_system"
    system = render(template, coordinates=style.coordinates, span=style.span, planning=True)
    pictures = [style.screenshot(briefing.frame)] if style.pictures else []
    return [Message("system", (system,)), Message("user", (*pictures, style.spaced(situation(style, briefing))))]


def situation(style: Style, briefing: Briefing) -> str:
    scaling, guide = style.scaling(briefing.size), briefing.guide
    first = max(0, (guide.at or 0) - GUIDE_BEHIND) if guide else 0
    history = [replace(step, thought=None) for step in briefing.history] if style.thoughtless else briefing.history
    if style.recent:
        briefing = _terse(briefing)
    return render(
        "planner_brief_step" if style.brief else "planner_step",
        briefing=briefing,
        size=scaling.after,
        memory=Memory.of(history, () if style.thoughtless else briefing.misses, style.recent),
        line=style.line,
        misses=[
            (miss.command or format_for_model(mapped(miss.action, scaling.point)), miss.reason)
            for miss in briefing.misses
        ],
        guide=list(enumerate(guide.actions))[first : first + GUIDE_LENGTH] if guide else [],
    )


def _terse(briefing: Briefing) -> Briefing:
    """A small planner is told the window's title once, and without the folders in it."""
    window = briefing.window and replace(briefing.window, title=_FOLDERS.sub("", briefing.window.title))
    return replace(briefing, window=window, feedback=[line for line in briefing.feedback if not is_arrival(line)])


def review(reply: str, task: str) -> list[Message]:
    """Continues the conversation after a reply that says the task is done."""
    return [Message("assistant", (reply,)), Message("user", (render("planner_review", task=task),))]


def closer_look(reply: str, part: Image.Image) -> list[Message]:
    """Continues the conversation after a `zoom`."""
    enlarged = part.resize(
        Scaling.to_fit(Size(part.width * 8, part.height * 8), ZOOMED).after, Image.Resampling.LANCZOS
    )
    return [Message("assistant", (reply,)), Message("user", (enlarged, render("planner_zoom")))]


def correction(reply: str, error: str) -> list[Message]:
    """Continues the conversation after a reply that could not be used."""
    return [Message("assistant", (reply or "(nothing)",)), Message("user", (render("planner_again", error=error),))]
