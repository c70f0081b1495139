"""Actions as the events that Windows takes. Points are still the frame's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pcagent.core.actions import Button, Click, Drag, Scroll, points_of
from pcagent.core.geometry import Point, Size
from pcagent.desktop.pointing import CLICK_MS, DRAG_MOVE_MS, HOVER_MS, drag_path
from pcagent.desktop.windows.decoder import Layout
from pcagent.desktop.windows.keys import CODES, NOTCH

_TYPED_BY_KEY = {"\n": "enter", "\t": "tab"}


@dataclass(frozen=True)
class Key:
    code: int
    down: bool = True


@dataclass(frozen=True)
class Unit:
    """One UTF-16 unit, which reaches the program as it is, whatever the layout and the locks."""

    value: int
    down: bool = True


@dataclass(frozen=True)
class Press:
    button: Button
    down: bool = True


@dataclass(frozen=True)
class WheelTurn:
    sideways: bool
    amount: int


@dataclass(frozen=True)
class Pause:
    ms: int


Event = Key | Unit | Press | WheelTurn | Point


def holding(codes: Sequence[int], events: Iterable[Event]) -> list[Event]:
    return [*map(Key, codes), *events, *(Key(code, down=False) for code in reversed(codes))]


def stroke_for(character: str, layout: Layout | None, caps_lock: bool) -> list[Event]:
    """The layout's own key for it or, with no such key or no layout, a Unicode event."""
    if key := _TYPED_BY_KEY.get(character):
        return holding([CODES[key]], [])
    if stroke := layout and layout.strokes.get((character, caps_lock)):
        return holding([CODES["shift"], stroke.code] if stroke.shift else [stroke.code], [])
    units = memoryview(character.encode("utf-16-le", "surrogatepass")).cast("H")
    return [Unit(unit, down) for unit in units for down in (True, False)]


def pointer_gesture(action: Click | Drag | Scroll) -> Iterator[Event | Pause]:
    points = points_of(action)
    if points:
        # Sent there again, in case a hand has moved it meanwhile.
        yield from (points[0], Pause(HOVER_MS), points[0])
    yield from (Key(CODES[modifier]) for modifier in action.modifiers)
    match action:
        case Click(button=button, count=count):
            yield from (Press(button), Pause(CLICK_MS), Press(button, down=False), Pause(CLICK_MS)) * count
        case Drag(button=button):
            yield Press(button)
            for point in drag_path(*points):
                yield from (Pause(DRAG_MOVE_MS), point)
            yield from (Pause(HOVER_MS), Press(button, down=False))
        case Scroll(dx, dy):
            for sideways, notches in ((False, dy), (True, dx)):
                yield from [WheelTurn(sideways, NOTCH if notches > 0 else -NOTCH)] * abs(notches)
    if action.modifiers:
        yield Pause(HOVER_MS)  # Some programs ask which keys are down only when they come to the click.
    yield from (Key(CODES[modifier], down=False) for modifier in reversed(action.modifiers))


def normalised(point: Point, frame: Size) -> tuple[int, int]:
    """SendInput measures the frame from 0 to 65,535. The middle of the pixel survives any rounding on the way back."""
    return (2 * point.x + 1) * 32768 // frame.width, (2 * point.y + 1) * 32768 // frame.height
