"""The guest as a desktop: it is seen as one scene at a time, and an action is exchanged for the next one."""

from collections.abc import Callable, Mapping

from pcagent.core.actions import Action
from pcagent.core.errors import ActionError
from pcagent.core.geometry import Box, Point, Size
from pcagent.core.roles import Role
from pcagent.core.screen import Crash, Element, Observation, Window, keyboard_holder
from pcagent.desktop.osworld.scene import GuestScene
from pcagent.desktop.protocols import QUIET_SECONDS, SETTLE_SECONDS, Installed, Watch


class Guest:
    def __init__(self, first: GuestScene, exchange: Callable[[Action], GuestScene]) -> None:
        self._now, self._exchange = first, exchange

    def perform(self, action: Action) -> None:
        self._now = self._exchange(action)

    def settle(self, seconds: float = SETTLE_SECONDS, quiet: float = QUIET_SECONDS) -> bool:
        return True  # The runner does the waiting.

    def observe(self) -> Observation:
        return self._now.seen

    def size(self) -> Size:
        return self._now.seen.size

    def element_at(self, point: Point) -> Element | None:
        return hit.element if (hit := self._now.at(point)) else None

    def elements(self, blocked: bool = False) -> list[Element]:
        return [each.element for each in self._now.placed if each.blocked == blocked and not each.cell]

    def cells(self, only: tuple[int, int] | None = None) -> list[Element]:
        return [each.element for each in self._now.placed if each.cell and only in (None, each.cell)]

    def find_text(self, text: str) -> list[tuple[Box, Box]]:
        return []  # The tree has no boxes for characters.

    def text_at(self, point: Point) -> str | None:
        if (hit := self._now.at(point)) is None or hit.element.role == Role.PASSWORD_TEXT:
            return None
        return hit.text if hit.text or hit.cell or hit.element.editable else hit.element.caption

    def rows_alike(self, point: Point, text: str) -> frozenset[int]:
        return frozenset()

    def focused(self) -> Element | None:
        return keyboard_holder(each.element for each in self._now.placed if each.focused)

    def window_at(self, point: Point) -> Window | None:
        window = self._now.seen.window
        return window if window and window.box.contains(point) else None

    def crashes(self) -> list[Crash]:
        return []

    def reopen(self, crash: Crash) -> bool:
        return False

    def windows(self) -> list[Window]:
        return []

    def application(self, name: str) -> Installed:
        raise ActionError(
            "`launch` cannot start an application in OSWorld's machine.",
            "Start it from the desktop's menu, with the pointer and keys.",
        )

    def activate(self, window: Window) -> None:
        """No person is there to have put another in front."""

    def watch(self, chords: Mapping[tuple[str, ...], Callable[[], None]], touched: Callable[[], None]) -> Watch:
        raise NotImplementedError("Nobody shares a benchmark's screen.")

    def close(self) -> None:
        pass
