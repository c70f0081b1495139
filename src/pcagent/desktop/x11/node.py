"""One object of an accessibility tree, as it was read."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import MAX_TEXT
from pcagent.desktop.x11.atspi import Ref
from pcagent.desktop.x11.placement import Placement
from pcagent.desktop.x11.toolkits import Toolkit

# Bits of AtspiStateType.
CHECKED, EDITABLE, ENABLED, FOCUSED, MULTI_LINE, PRESSED = (1 << bit for bit in (4, 7, 8, 12, 17, 20))
SELECTED, SENSITIVE, SHOWING, VISIBLE, CHECKABLE, READ_ONLY = (1 << bit for bit in (23, 24, 25, 30, 41, 43))

# Firefox puts this after each emoji, so that its offsets count as in UTF-16.
PADDING = "\ufeff"

# What drops down from these leaves every pane behind, and may have an X window of its own.
DROPPING_DOWN = Role.MENU, Role.POPUP_MENU, Role.COMBO_BOX
_CLIPPING = Role.SCROLL_PANE, Role.VIEWPORT, Role.DOCUMENT_WEB


@dataclass(eq=False)
class Node:
    ref: Ref
    parent: "Node | None"
    states: int
    role: Role
    name: str
    box: Box  # In pixels of the screen.
    child_count: int
    tip: str
    toolkit: Toolkit = Toolkit.GTK
    placement: Placement = Placement()  # noqa: RUF009 (frozen)
    text: str = ""
    shortcut: str = ""
    run: str = ""  # All its text, if it is no object of its own but a stretch of its parent's text.
    behind_dialog: bool = False  # A dialog that is drawn in the same window keeps all input from it.
    pops_up: bool = False  # It has an X window of its own, though its role does not say so.
    children: list["Node"] = field(default_factory=list)

    @property
    def is_sheet(self) -> bool:
        """Calc's grid reports 2,147,483,647 children, and asking for them hangs it for good."""
        return self.role == Role.TABLE and self.parent is not None and self.parent.role == Role.DOCUMENT_SPREADSHEET

    @property
    def may_be_secret(self) -> bool:
        """In GTK 4.8 an entry that hides its text looks like any other, and gives that text in clear."""
        one_line = self.role in (Role.TEXT, Role.ENTRY) and not self.states & MULTI_LINE
        return self.role == Role.PASSWORD_TEXT or (self.toolkit == Toolkit.GTK4 and one_line)

    @property
    def in_page(self) -> bool:
        return any(above.role == Role.DOCUMENT_WEB for above in self.ancestors())

    @property
    def is_web(self) -> bool:
        return self.role == Role.DOCUMENT_WEB or self.in_page

    @property
    def drops_down(self) -> bool:
        return any(above.role in DROPPING_DOWN or above.pops_up for above in self.ancestors())

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def visible_box(self, screen: Box) -> Box:
        box = self.box.intersection(screen)
        for above in self.ancestors():
            if above.role in DROPPING_DOWN or above.pops_up:
                break
            if above.role in _CLIPPING:
                box = box.intersection(above.box)
        return box


def tidy(text: str) -> str:
    """U+FFFC stands in for each embedded child."""
    return " ".join(text.replace(PADDING, "").replace("\ufffc", " ").split())[:MAX_TEXT]
