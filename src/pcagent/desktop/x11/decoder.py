"""Turns X device events into platform-neutral input."""

from Xlib import X

from pcagent.core.actions import Button
from pcagent.core.events import COMPOSING, ButtonDown, ButtonUp, Input, KeyDown, KeyUp, Move, Wheel
from pcagent.core.geometry import Point
from pcagent.desktop.x11.gestures import BUTTONS, WHEEL_BUTTONS
from pcagent.desktop.x11.xkb import LAYOUT_MASK, LAYOUT_SHIFT, Keymap, key_of

MODIFIER_MASKS = {"ctrl": X.ControlMask, "alt": X.Mod1Mask, "shift": X.ShiftMask, "super": X.Mod4Mask}
_NUM_LOCK = X.Mod2Mask
_BUTTON_NAMES: dict[int, Button] = {number: name for name, number in BUTTONS.items()}
_NOTCHES = {number: notch for notch, number in WHEEL_BUTTONS.items()}


class Decoder:
    """Must be told of keymap changes in their order among the keys: typing tools rebind a key for one stroke."""

    def __init__(self, keymap: Keymap) -> None:
        self._keymap = keymap
        self._rebound: dict[int, tuple[int, ...]] = {}

    def rebind(self, keycode: int, keysyms: tuple[int, ...]) -> None:
        self._rebound[keycode] = keysyms

    def reload(self) -> None:
        self._rebound.clear()
        self._keymap.reload()

    def decode(self, kind: int, detail: int, time: float, point: Point, state: int) -> Input | None:
        modifiers = tuple(name for name, mask in MODIFIER_MASKS.items() if state & mask)
        match kind:
            case X.MotionNotify:
                return Move(time, point)
            case X.KeyPress:
                chord = set(modifiers) - {"shift"}
                text = "" if chord else self._keymap.compose(self._keysym(detail, state))
                return KeyDown(time, COMPOSING if text is None else self._key(detail, state), text or "", modifiers)
            case X.KeyRelease:
                return KeyUp(time, self._key(detail, state))
            case X.ButtonPress if detail in _NOTCHES:
                return Wheel(time, point, *_NOTCHES[detail], modifiers)
            case X.ButtonPress if detail in _BUTTON_NAMES:
                return ButtonDown(time, point, _BUTTON_NAMES[detail], modifiers)
            case X.ButtonRelease if detail in _BUTTON_NAMES:
                return ButtonUp(time, point, _BUTTON_NAMES[detail], modifiers)
        return None

    def _keysym(self, keycode: int, state: int) -> int:
        if keysyms := self._rebound.get(keycode):
            return (keysyms[1] if state & X.ShiftMask and len(keysyms) > 1 else 0) or keysyms[0]
        return self._keymap.keysym(keycode, state)

    def _key(self, keycode: int, state: int) -> str:
        """The name on the key. Programs take Ctrl+ф for Ctrl+A, so a Latin layout's name wins."""
        layouts = (state & LAYOUT_MASK, *(layout << LAYOUT_SHIFT for layout in range(4)))
        names = [key_of(self._keysym(keycode, layout | state & _NUM_LOCK)) for layout in layouts]
        return next((name for name in names if name.isascii()), names[0])
