"""What is on a screen: windows, accessible elements, and observations of both."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from pcagent.core.geometry import Box, Point, Size
from pcagent.core.roles import Role

if TYPE_CHECKING:
    from PIL.Image import Image

# What a desktop reports of an element.
MAX_TEXT, MAX_ANCESTORS = 120, 6


@dataclass(frozen=True)
class Window:
    title: str
    application: str
    box: Box
    dialog: bool = False  # It belongs to another window, as a dialog or a menu does.
    id: int = 0  # The system's handle and the owner's process id mean nothing on another desktop.
    pid: int | None = None
    launcher: bool = False  # What is entered in it now may run as a command, as in a Run dialog.
    excluded: bool = False  # It stands for a window of which a run may know only the place.


@dataclass(frozen=True)
class Crash:
    """A program that ended without being closed."""

    application: str
    pid: int
    certain: bool = True  # False if the system kept no exit status, and only its windows vanished.
    killed: bool = False  # By somebody else, or for lack of memory, and so by nothing that it was asked.
    saving: bool = False  # It has caught its own fault, and ends once a dialog about saving its work is answered.

    def __str__(self) -> str:
        name = self.application or "A program"
        return f"{name} has crashed." if self.certain else f"{name} has ended abruptly, and may have crashed."


class Ancestor(NamedTuple):
    role: Role
    name: str


@dataclass(frozen=True)
class Element:
    """One accessible element."""

    role: Role
    name: str
    box: Box
    label: str = ""  # The caption beside it, such as "Width:".
    text: str = ""  # The start of what it shows or holds; never a password.
    tip: str = ""  # Its tooltip.
    ancestors: tuple[Ancestor, ...] = ()  # Nearest first, ending with its window.
    enabled: bool = True
    editable: bool = False
    covered: bool = False
    checked: bool = False
    selected: bool = False
    shortcut: str = ""  # A menu item's, as in "Ctrl+Shift+S".
    drawn: bool = False  # It was made out from pixels, so its role and its state are how it looks.
    # These are known only in a listing of a whole window. `path` has a number for each level of its tree.
    focused: bool = field(default=False, compare=False)
    scrolls: bool = field(default=False, compare=False)
    path: tuple[int, ...] = field(default=(), compare=False)

    @property
    def holds_input(self) -> bool:
        """Its text was entered, by keys or, as a date may be, with the mouse."""
        return self.editable or self.role == Role.ENTRY

    @property
    def caption(self) -> str:
        """What a person would call it."""
        return self.name or self.label or self.text

    def __str__(self) -> str:
        return f'the {self.role} "{self.caption}"' if self.caption else f"an unnamed {self.role}"


def cell_address(name: str) -> tuple[int, int] | None:
    """The row and column, from 0, of a spreadsheet cell's name such as B7."""
    found = re.fullmatch(r"([A-Z]{1,3})([1-9]\d{0,6})", name.upper())
    if found is None:
        return None
    column = sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(found[1])))
    return int(found[2]) - 1, column - 1


@dataclass(frozen=True)
class Snapshot:
    """The elements that were listed between two moments, and where the pointer was."""

    began: float
    ended: float
    window: Window | None
    elements: tuple[Element, ...]
    pointer: Point | None = None


@dataclass(frozen=True)
class Observation:
    """The screen at one moment of the monotonic clock. `origin` and `scale` place the frame on the system."""

    frame: "Image"
    time: float
    window: Window | None
    origin: Point = Point(0, 0)  # noqa: RUF009 (a tuple)
    scale: float = 1.0

    @property
    def size(self) -> Size:
        return Size(*self.frame.size)


def keyboard_holder(focused: Iterable[Element]) -> Element | None:
    """Of the elements that claim the focus, the innermost. Qt's current tab always claims it, and so comes last."""
    return min(focused, key=lambda element: (element.role == Role.PAGE_TAB, element.box.area), default=None)
