"""How long to wait after an action."""

from dataclasses import dataclass

from PIL import Image

from pcagent.core.actions import Action, Type
from pcagent.core.waiting import wait_for
from pcagent.desktop.protocols import Desktop
from pcagent.vision.likeness import plainly_changed_tiles

# Long enough for a program to finish drawing one change; whether it has read its input is asked, not timed.
BRIEF_QUIET, BRIEF_LIMIT = 0.06, 0.6


@dataclass(frozen=True)
class Pace:
    """Waits until `tiles` tiles have changed, or `seconds` have passed; then for a quiet screen, or only a moment."""

    tiles: int = 0
    seconds: float = 0
    quiet: bool = True

    def wait(self, desktop: Desktop, before: Image.Image) -> None:
        def has_changed() -> bool:
            return plainly_changed_tiles(before, desktop.observe().frame) >= self.tiles

        as_expected = not self.tiles or wait_for(has_changed, self.seconds, interval=0.03)
        if self.quiet or not as_expected:
            desktop.settle()
        else:
            desktop.settle(BRIEF_LIMIT, BRIEF_QUIET)


SETTLE, BRIEF = Pace(), Pace(quiet=False)


def only_fills(action: Action) -> bool:
    """Whether it puts text where the caret is, and neither submits it nor moves on."""
    return isinstance(action, Type) and not {"\n", "\t"} & set(action.text)
