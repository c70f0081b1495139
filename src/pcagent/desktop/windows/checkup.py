"""What `pcagent doctor` tries on Windows. There is no sandbox, so its input goes to a window of its own."""

import os
import string
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from ctypes.wintypes import POINT
from dataclasses import replace
from functools import partial

import mss

from pcagent.core.actions import Action, Click, Keys, Type, points_of
from pcagent.core.errors import DesktopError
from pcagent.core.events import KeyDown
from pcagent.core.geometry import Box, Point
from pcagent.core.roles import Role
from pcagent.core.screen import Element, Window
from pcagent.core.waiting import wait_for
from pcagent.desktop import conformance
from pcagent.desktop.protocols import FieldNotice
from pcagent.desktop.windows import injector, monitors, readback, stack
from pcagent.desktop.windows.accessibility import WindowStack
from pcagent.desktop.windows.desktop import WindowsDesktop
from pcagent.desktop.windows.listener import WindowsListener
from pcagent.desktop.windows.pad import Pad
from pcagent.desktop.windows.win32 import HANDLE, shell32, user32

# A subject, a check that raises or gives a detail, and whether pcagent is of no use without it.
Trial = tuple[str, Callable[[], str | None], bool]

PATIENCE_SECONDS = 10
_FAULT = "If nobody touched the mouse or the keyboard meanwhile, this is a fault in pcagent."
_WITHOUT_IT = "Targets are found by OCR and by their look instead."
_UNGUARDED = f"A run could enter commands there with no consent. {_FAULT}"
_WM_COMMAND, _IDCANCEL = 0x111, 2
_RUN_FILE_DLG = 61  # shell32 exports it only by this number.
# Away from a monitor's corners, where Windows has its own doings.
_INSET = 0.1, 0.9


def trials() -> Iterator[Trial]:
    """Each is to be run before the next is asked for. Input is checked apart from UI Automation."""
    with closing(PadDesktop()) as desktop:
        desktop.perform(Click(desktop.field(Role.TEXT)))
        yield "Monitors", _pointer_lands, True
        with closing(InputProbe(desktop.pad)) as probe:
            for check in conformance.CHECKS:
                yield f"Input: {conformance.title(check)}", partial(check, desktop, probe), True
        yield "Input: capitals and symbols, with Caps Lock on and off", partial(_types_keys, desktop), True
        yield "Recording", partial(_hears, desktop), True
        yield "UI Automation", partial(_reports_elements, desktop), False
        yield "Reading typed text back", partial(_reads_back, desktop), False
        yield "Consent in the Run dialog", _knows_run_dialog, False
        yield "The Start menu", partial(_sees_start, desktop), False
        yield "Applications for `launch`", lambda: f"{len(desktop.applications.names())} are listed", False


class PadDesktop(WindowsDesktop):
    """Opens the pad, and neither looks into any other program nor sends it input."""

    def __init__(self) -> None:
        super().__init__(os.environ)
        self.pad = Pad()

    def field(self, role: str) -> Point:
        return next(element.box.centre for element in self.pad.elements() if element.role == role)

    def perform(self, action: Action) -> None:
        reached = [self.window_at(point) for point in points_of(action)] or [stack.active()]
        if not all(window and window.pid == os.getpid() for window in reached):
            raise DesktopError("Another window came before the test window.", "Try again, with your hands off.")
        super().perform(action)

    def elements(self, blocked: bool = False) -> list[Element]:
        stage = self._stage()
        ours = [window for window in stage.windows if window.pid == os.getpid()]
        return self.accessibility.elements(replace(stage, windows=ours), blocked)

    def close(self) -> None:
        self.pad.close()
        super().close()


class InputProbe(WindowsDesktop):
    """Gives the pad's own account of its elements."""

    def __init__(self, pad: Pad) -> None:
        super().__init__(os.environ)
        self._pad = pad

    def elements(self, blocked: bool = False) -> list[Element]:
        return self._pad.elements()

    def element_at(self, point: Point) -> Element | None:
        return next((element for element in reversed(self.elements()) if element.box.contains(point)), None)


def _pointer_lands() -> str:
    """On the very pixel, on each monitor, whatever its scale."""
    with mss.MSS() as camera:
        boxes = [Box.at(each["left"], each["top"], each["width"], each["height"]) for each in camera.monitors[1:]]
    screen = monitors.virtual_screen()
    for point in (box.point_at(share, share) for box in boxes for share in _INSET):
        injector.send([Point(point.x - screen.left, point.y - screen.top)])
        if not wait_for(partial(_pointer_is_at, point), 1):
            raise DesktopError(f"The pointer was sent to {point}, and is at {_pointer()}.", _FAULT)
    places = ", ".join(f"{box.width}x{box.height} at {Point(*box[:2])}" for box in boxes)
    return f"{places}; the main one at {monitors.main_scale():.0%}"


def _pointer() -> Point:
    at = POINT()
    user32.GetCursorPos(at)
    return Point(at.x, at.y)


def _pointer_is_at(point: Point) -> bool:
    return _pointer() == point


def _types_keys(desktop: PadDesktop) -> None:
    text = f"aB {string.punctuation} é€ Zz"
    typed = []
    desktop.perform(Click(desktop.field(Role.TEXT)))
    for _ in range(2):  # Twice, which leaves Caps Lock as it was.
        desktop.perform(Keys(("capslock",)))
        desktop.settle()
        desktop.perform(Keys(("ctrl", "a")))
        desktop.perform(Type(text))
        wait_for(lambda: desktop.pad.elements()[0].text == text, PATIENCE_SECONDS)
        typed.append(desktop.pad.elements()[0].text)
    if wrong := [held for held in typed if held != text]:
        raise DesktopError(f"Typed {text!r}, and the editor holds {wrong[0]!r}.", _FAULT)


def _reads_back(desktop: PadDesktop) -> str:
    """By the Text pattern, as in Office: the Value would also hold what is after the caret."""
    if desktop.accessibility.missing:
        raise DesktopError("It needs UI Automation.", "Text is typed more slowly, and is not checked.")
    for action in Click(desktop.field(Role.TEXT)), Keys(("ctrl", "a")), Type("before|"), Keys(("left",)):
        desktop.perform(action)
    desktop.settle()
    field = desktop.accessibility.ask(readback.focused_field, PATIENCE_SECONDS)
    if field is None or field.text != "before":
        raise DesktopError(f"The text before the caret is 'before', and is read as {field and field.text!r}.", _FAULT)
    return "reads up to the caret"


def _knows_run_dialog() -> str:
    """Opens it as a window of ours, and types nothing."""
    with run_dialog() as dialog:
        if not dialog.launcher:
            raise DesktopError(f'"{dialog.title}" is not known as a launcher.', _UNGUARDED)
    return "is asked for"


@contextmanager
def run_dialog() -> Iterator[Window]:
    def ours() -> Window | None:
        return next((each for each in stack.stack() if each.pid == os.getpid() and each.dialog), None)

    thread = threading.Thread(target=shell32[_RUN_FILE_DLG], args=[HANDLE()] * 6, daemon=True)
    thread.start()
    if not (dialog := wait_for(ours, PATIENCE_SECONDS)):
        raise DesktopError("The Run dialog did not open.", "A policy may have switched it off.")
    try:
        yield dialog
    finally:
        user32.PostMessageW(dialog.id, _WM_COMMAND, _IDCANCEL, 0)
        thread.join(PATIENCE_SECONDS)


def _sees_start(desktop: PadDesktop) -> str:
    """Opens it with its key, and closes it."""
    desktop.perform(Click(desktop.field(Role.TEXT)))
    desktop.settle()
    before = {window.id for window in stack.stack()}
    desktop.perform(Keys(("super",)))
    try:
        wait_for(stack.launcher_has_keyboard, PATIENCE_SECONDS)
        desktop.settle()
        opened = sorted({each.application for each in stack.stack() if each.id not in before and each.launcher})
        if not (opened and stack.launcher_has_keyboard()):
            raise DesktopError("It did not open, is not listed, or is not known as a launcher.", _UNGUARDED)
    finally:
        injector.press(["esc"], 1)
    return f"is seen ({', '.join(opened)}), and needs consent"


def _hears(desktop: PadDesktop) -> str:
    with closing(WindowsListener()) as listener:

        def hears(expected: Callable[[object], bool], what: str) -> None:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not expected(listener.next(0.1)):
                if time.monotonic() > deadline:
                    raise DesktopError(f"The recorder did not hear {what}.", _FAULT)

        desktop.perform(Keys(("esc",)))
        hears(lambda heard: isinstance(heard, KeyDown) and heard.key == "esc", "a key")
        desktop.perform(Click(desktop.field(Role.PASSWORD_TEXT)))
        hears(lambda heard: isinstance(heard, FieldNotice) and heard.kind == "password", "of a password field")
        desktop.perform(Click(desktop.field(Role.TEXT)))
        hears(lambda heard: isinstance(heard, FieldNotice) and heard.kind != "password", "of leaving that field")
    return "hears keys, and knows a password field"


def _reports_elements(desktop: PadDesktop) -> str:
    accessibility = desktop.accessibility
    if accessibility.missing:
        raise DesktopError(f"It is not available ({accessibility.missing}).", _WITHOUT_IT)
    try:
        for check in conformance.CHECKS:
            check(desktop)
        desktop.perform(Click(desktop.field(Role.PASSWORD_TEXT)))
        desktop.perform(Type("hidden"))
        stage = WindowStack(monitors.virtual_screen(), stack.stack())  # `focused` would fall back on the field's style.
        field = wait_for(lambda: accessibility.focused(stage), PATIENCE_SECONDS)
        if field is None or (field.role, field.text) != (Role.PASSWORD_TEXT, ""):
            raise DesktopError(f"A password field is reported as {field or 'nothing'}.", _FAULT)
    except DesktopError as error:
        said = f" Its last error was {accessibility.last_error}." if accessibility.last_error else ""
        raise DesktopError(error.problem + said, _FAULT) from error
    return "reports text, menus and password fields"
