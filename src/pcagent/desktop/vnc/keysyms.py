"""The symbols that VNC sends for keys and characters. The server finds the physical keys for them."""

from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase

_NAMED = {
    "ctrl": 0xFFE3,
    "alt": 0xFFE9,
    "shift": 0xFFE1,
    "super": 0xFFEB,
    "enter": 0xFF0D,
    "\n": 0xFF0D,
    "tab": 0xFF09,
    "\t": 0xFF09,
    "esc": 0xFF1B,
    "space": 0x20,
    "comma": 0x2C,
    "backspace": 0xFF08,
    "delete": 0xFFFF,
    "insert": 0xFF63,
    "menu": 0xFF67,
    "left": 0xFF51,
    "up": 0xFF52,
    "right": 0xFF53,
    "down": 0xFF54,
    "home": 0xFF50,
    "end": 0xFF57,
    "pageup": 0xFF55,
    "pagedown": 0xFF56,
    "capslock": 0xFFE5,
    "numlock": 0xFF7F,
    "scrolllock": 0xFF14,
    "printscreen": 0xFF61,
    "pause": 0xFF13,
    **{f"f{number}": 0xFFBD + number for number in range(1, 25)},
}
_UNICODE = 0x01000000
# As on a US keyboard.
_SHIFTED = dict(
    zip(
        [*ascii_lowercase, *"`1234567890-=[]\\;'./", "comma"],
        [*ascii_uppercase, *'~!@#$%^&*()_+{}|:">?', "<"],
        strict=True,
    )
)


def keysym_of(key: str) -> int:
    return _NAMED.get(key) or (ord(key) if ord(key) < 0x100 else _UNICODE + ord(key))


def chord_of(keys: Sequence[str]) -> list[int]:
    """Shift and the symbol must agree: where they do not, a server lifts Shift or turns Caps Lock on."""
    *held, struck = keys
    if "shift" in held:
        struck = _SHIFTED.get(struck, struck)
    elif struck in _SHIFTED.values():
        held.append("shift")
    return [keysym_of(key) for key in (*held, struck)]
