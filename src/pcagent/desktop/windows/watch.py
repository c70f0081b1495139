"""Hears a person's hotkeys and mouse on a screen that the agent is driving."""

from collections.abc import Callable, Container, Mapping
from contextlib import ExitStack, closing

from pcagent.core.events import Input, KeyDown, Move
from pcagent.core.geometry import Point
from pcagent.desktop.signs import AT_WORK
from pcagent.desktop.windows.injector import MARK
from pcagent.desktop.windows.sign import Sign
from pcagent.desktop.windows.tap import Tap
from pcagent.desktop.windows.win32 import kernel32

_ES_CONTINUOUS, _ES_SYSTEM_REQUIRED, _ES_DISPLAY_REQUIRED = 0x80000000, 1, 2


class WindowsWatch:
    """It also keeps the computer awake. `failure` is set once the stop hotkey can no longer be heard."""

    def __init__(
        self, ours: Container[Point], chords: Mapping[tuple[str, ...], Callable[[], None]], touched: Callable[[], None]
    ) -> None:
        self.failure: Exception | None = None

        def hear(input: Input | Exception) -> None:
            if isinstance(input, KeyDown) and (obey := chords.get((*input.modifiers, input.key))):
                obey()
            elif isinstance(input, Move) and input.point not in ours:  # A host may echo our move, without the mark.
                touched()
            elif isinstance(input, Exception):
                self.failure = input

        with ExitStack() as stack:
            self._sign = stack.enter_context(closing(Sign()))
            stack.enter_context(closing(Tap(hear, ignored_mark=MARK))).reserve(chords)
            kernel32.SetThreadExecutionState(_ES_CONTINUOUS | _ES_SYSTEM_REQUIRED | _ES_DISPLAY_REQUIRED)
            stack.callback(kernel32.SetThreadExecutionState, _ES_CONTINUOUS)
            self._resources = stack.pop_all()

    def show_sign(self, text: str) -> None:
        self._sign.show(text, AT_WORK)

    def close(self) -> None:
        self._resources.close()
        self.failure = None
