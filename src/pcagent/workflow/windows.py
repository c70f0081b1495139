"""Knows a window by its program and its title, and brings it to the front."""

import re

from pcagent.core.patterns import ANY, NUMBER, matches
from pcagent.core.screen import Window
from pcagent.core.words import words
from pcagent.desktop.pixels_only import is_pixels_only
from pcagent.workflow.driver import Driver, Moves
from pcagent.workflow.parameters import Parameters
from pcagent.workflow.schema import WindowLocator
from pcagent.workflow.screen import Look, Obstacle

# A number in a template, and not in one of its {names}.
NUMBERS = re.compile(r"\{[^{}]*\}|(?P<number>\d+(?:[.,:/-]\d+)*)")

_UNSAVED = re.compile(r"[*•●]|\[\+\]|\((?:modified|unsaved)\)", re.IGNORECASE)
_FOLDER = re.compile(r"\([~/][^)]*\)|(?<![\w/])(?:~|[A-Za-z]:)?[/\\](?:[^\s/\\]+[/\\])+")
_VARYING = "\0"  # No title holds it.


def has_marks(title: str) -> bool:
    """For unsaved changes."""
    return _UNSAVED.search(title) is not None


def without_marks(title: str) -> str:
    return _UNSAVED.sub("", title).strip()


def any_numbers(template: str) -> str:
    return NUMBERS.sub(lambda found: NUMBER if found["number"] else found[0], template)


def with_any_folder(text: str, parameters: Parameters) -> str:
    return parameters.message(_FOLDER.sub(_VARYING, text)).replace(_VARYING, ANY)


def title_pattern(title: str, parameters: Parameters) -> str:
    """Counters, sizes and folders differ from run to run, and a file may be named without its extension."""
    pattern = with_any_folder(title, parameters)
    for name, example in parameters.examples.items():
        stem, dot, extension = example.rpartition(".")
        if dot and extension.isalnum() and len(stem) > 2:
            pattern = re.sub(rf"(?<![\w{{|]){re.escape(stem)}(?![\w}}|])", f"{{{name}|stem}}", pattern)
    return any_numbers(pattern)


def is_window(window: Window | None, wanted: WindowLocator) -> bool:
    is_its_kind = window is not None and (window.dialog == wanted.dialog or (window.dialog and bool(wanted.title)))
    if window is None or window.excluded or not is_its_kind:
        return False
    is_titled = wanted.title is None or matches(wanted.title, without_marks(window.title), any_case=True)
    return is_titled and (wanted.app or window.application).casefold() == window.application.casefold()


def switch_to(driver: Driver, wanted: WindowLocator, for_keys: bool) -> Moves[None]:
    """A pointer's target shows that its window is the right one, and is ready. Keys have no such proof."""
    raised: set[int] = set()

    def in_front(look: Look) -> Look | Obstacle:
        front = look.window
        if is_pixels_only(front):
            if not for_keys or _can_be_read(wanted.title or "", look, driver):
                return look
            return Obstacle(f"nothing looks like {wanted}. The screen may be locked, or show another")
        if is_window(front, wanted):
            return look
        windows = driver.desktop.windows()
        if wanted.app and not any(window.application.casefold() == wanted.app.casefold() for window in windows):
            return Obstacle(f"{wanted.app} is not on the screen, and in front is {look}. Open it first")
        match [window for window in windows if is_window(window, wanted)]:
            # A dialog in front may be about to close, and its owner cannot be put over it.
            case [only] if only.id not in raised and not (front and front.dialog and front.pid == only.pid):
                raised.add(only.id)
                driver.desktop.activate(only)
        return Obstacle(f"in front is {look}")

    driver.window = None
    driver.window = (yield from driver.require(in_front)).window
    if for_keys:
        driver.desktop.settle()


def _can_be_read(title: str, look: Look, driver: Driver) -> bool:
    """Half of its words will do, since a title bar may cut it short."""
    expected = [word for word in words(title) if len(word) > 2]
    drawn = "".join(word for label in driver.screen.drawn(look) for word in words(label.name)) if expected else ""
    return 2 * sum(word in drawn for word in expected) >= len(expected)
