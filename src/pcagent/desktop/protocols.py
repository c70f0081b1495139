"""What every desktop back end provides. All points are pixels of the frame that `observe` gives."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from pcagent.core.actions import Action
from pcagent.core.events import Input
from pcagent.core.geometry import Box, Point, Size
from pcagent.core.screen import Crash, Element, Observation, Window
from pcagent.vision.bands import Bands

# A video or an endless spinner never settles.
SETTLE_SECONDS = 5.0
# In Impress, every large change that followed an action came within this of the one before it.
QUIET_SECONDS = 0.35
# How long the action `wait` takes.
WAIT_SECONDS = 1.0


class Scene(Protocol):
    """The part of a desktop that only looks."""

    def observe(self) -> Observation:
        """Its frame may be shared with other observations, and must not be drawn on."""

    def size(self) -> Size: ...

    def element_at(self, point: Point) -> Element | None:
        """What a click there would reach; None if the system does not say."""

    def elements(self, blocked: bool = False) -> list[Element]:
        """Those of the windows that take input or, with `blocked`, of the windows that wait for a dialog."""

    def cells(self, only: tuple[int, int] | None = None) -> list[Element]:
        """The frontmost spreadsheet's cells in view, which `elements` leaves out; or `only` that row and column."""

    def find_text(self, text: str) -> list[tuple[Box, Box]]:
        """Each place where the text can be seen, as the boxes of its first and last character."""


class Watch(Protocol):
    """Hears the person while the agent has their screen."""

    def show_sign(self, text: str) -> None: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Installed:
    """An application that `Launch` can start."""

    name: str
    aliases: tuple[str, ...] = ()  # What its program and its windows are called.
    terminal: bool = False


class Desktop(Scene, Protocol):
    def text_at(self, point: Point) -> str | None:
        """All the text of the element there; None if the system gives none, or it is a password."""

    def rows_alike(self, point: Point, text: str) -> frozenset[int]:
        """The other rows, in view or not, with that text in the place of the one there. Empty if that is unknown."""

    def focused(self) -> Element | None:
        """The element that keys go to."""

    def window_at(self, point: Point) -> Window | None: ...

    def crashes(self) -> list[Crash]:
        """The programs that have crashed since the last call. The first call starts the watch."""

    def reopen(self, crash: Crash) -> bool:
        """Starts that program again, or says that it may not be. Raises `NoWindow` if it does not come up."""

    def windows(self) -> list[Window]:
        """Those on the screen, front to back, menus included; none if the system does not say."""

    def activate(self, window: Window) -> None: ...

    def application(self, name: str) -> Installed:
        """What `Launch(name)` would start. Raises `ActionError` if that is nothing."""

    def watch(self, chords: Mapping[tuple[str, ...], Callable[[], None]], touched: Callable[[], None]) -> Watch:
        """Calls back, on another thread, for each of those chords and whenever someone else moves the pointer."""

    def perform(self, action: Action) -> None:
        """Sends the input. Targets must be points. However it ends, no key or button stays down."""

    def settle(self, seconds: float = SETTLE_SECONDS, quiet: float = QUIET_SECONDS) -> bool:
        """Waits until the screen has not changed for `quiet` seconds; False if it had not within `seconds`.

        With a `quiet` of 0, it waits until the program in front has no work left, where the system tells that.
        """

    def close(self) -> None: ...


@dataclass(frozen=True, eq=False)
class Capture:
    """The screen at some past moment, in a form that is cheap to keep."""

    time: float
    pixels: Bands
    active: Window | None
    windows: tuple[Window, ...]  # Front to back, menus included.
    origin: Point = Point(0, 0)  # noqa: RUF009 (a tuple)
    scale: float = 1.0

    def window_at(self, point: Point) -> Window | None:
        return next((window for window in self.windows if window.box.contains(point)), None)


# A `plain` control cannot hide what is typed: a list, a menu, a grid or a document's paragraph. A `text` field might.
# Terminals and canvases are `unknown`. With `none`, the control that had the keyboard has lost it.
FieldKind = Literal["password", "text", "plain", "unknown", "none"]


@dataclass(frozen=True)
class FieldNotice:
    """A program said what has the keyboard, or that a field took in `inserted`. A password's text is never given."""

    time: float
    kind: FieldKind
    inserted: str = ""
    pid: int | None = None  # None where the system itself says what has the keyboard.


@dataclass(frozen=True)
class WindowsNotice:
    """Windows came, went, moved or were renamed."""

    time: float
    active: Window | None
    windows: tuple[Window, ...]
    since: float = math.inf  # The look before. An overloaded machine may take seconds between two.


Notice = FieldNotice | WindowsNotice


class Listener(Protocol):
    """Hears a person's input, and remembers the screen for long enough to say what came before it."""

    terminal: int | None  # The id of the window from which this program was started.

    @property
    def windows_known_until(self) -> float:
        """`next` has told of each change to the windows until then. It soon passes any key, press or scroll."""

    def has_input_method(self) -> bool:
        """Whether something such as a Pinyin engine may stand between the keys and the program in front now."""

    def next(self, timeout: float) -> Input | Notice | None:
        """Inputs come in the order in which the system took them. A notice comes some time after its cause."""

    def capture_before(self, time: float) -> Capture | None:
        """None if that moment is no longer remembered."""

    def reserve(self, chords: Iterable[Sequence[str]]) -> None:
        """Keeps these chords from other programs. They are still heard."""

    def show_sign(self, text: str, colour: str) -> None:
        """A small notice above all windows, which clicks pass through."""

    def close(self) -> None: ...
