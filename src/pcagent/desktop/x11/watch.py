"""Hears a person's hotkeys and mouse on a screen that the agent is driving."""

from collections.abc import Callable, Container, Mapping
from contextlib import ExitStack, closing

from pcagent.core.events import Input, KeyDown, Move
from pcagent.core.geometry import Point
from pcagent.desktop.signs import AT_WORK
from pcagent.desktop.x11.connection import reporting_loss
from pcagent.desktop.x11.sign import Sign
from pcagent.desktop.x11.tap import Tap


class X11Watch:
    """RECORD hears a chord even while a menu holds the keyboard. It does not say whose input it was, so a move is
    the person's if it goes to no point in `ours`."""

    def __init__(
        self,
        name: str,
        ours: Container[Point],
        chords: Mapping[tuple[str, ...], Callable[[], None]],
        touched: Callable[[], None],
    ) -> None:
        def hear(input: Input | Exception) -> None:
            if isinstance(input, KeyDown) and (obey := chords.get((*input.modifiers, input.key))):
                obey()
            elif isinstance(input, Move) and input.point not in ours:
                touched()

        self._name = name
        with ExitStack() as stack:
            self._sign = stack.enter_context(closing(Sign(name)))
            self._sign.reserve(chords)
            stack.enter_context(closing(Tap(name, hear)))
            self._resources = stack.pop_all()

    def show_sign(self, text: str) -> None:
        with reporting_loss(self._name):
            self._sign.show(text, AT_WORK)

    def close(self) -> None:
        self._resources.close()
