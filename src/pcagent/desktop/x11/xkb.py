"""Keyboard layouts, through libxkbcommon: which symbol a key gives, and what dead keys make of it."""

import ctypes
import functools
from ctypes import c_char_p, c_int, c_size_t, c_uint32, c_void_p
from types import SimpleNamespace
from typing import Any

from pcagent.core.errors import DesktopError
from pcagent.core.keys import NAMED_KEYS, key_name
from pcagent.desktop.x11.packages import XKBCOMMON

_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "xcb_connect": (c_void_p, c_char_p, c_void_p),
    "xcb_disconnect": (None, c_void_p),
    "xkb_context_new": (c_void_p, c_int),
    "xkb_context_unref": (None, c_void_p),
    "xkb_x11_setup_xkb_extension": (c_int, c_void_p, c_int, c_int, c_int, *[c_void_p] * 4),
    "xkb_x11_get_core_keyboard_device_id": (c_int, c_void_p),
    "xkb_x11_keymap_new_from_device": (c_void_p, c_void_p, c_void_p, c_int, c_int),
    "xkb_keymap_unref": (None, c_void_p),
    "xkb_state_new": (c_void_p, c_void_p),
    "xkb_state_unref": (None, c_void_p),
    "xkb_state_update_mask": (c_int, c_void_p, *[c_uint32] * 6),
    "xkb_state_key_get_one_sym": (c_uint32, c_void_p, c_uint32),
    "xkb_keysym_from_name": (c_uint32, c_char_p, c_int),
    "xkb_keysym_to_utf32": (c_uint32, c_uint32),
    "xkb_compose_table_new_from_locale": (c_void_p, c_void_p, c_char_p, c_int),
    "xkb_compose_table_unref": (None, c_void_p),
    "xkb_compose_state_new": (c_void_p, c_void_p, c_int),
    "xkb_compose_state_unref": (None, c_void_p),
    "xkb_compose_state_feed": (c_int, c_void_p, c_uint32),
    "xkb_compose_state_get_status": (c_int, c_void_p),
    "xkb_compose_state_get_utf8": (c_int, c_void_p, c_char_p, c_size_t),
}
_COMPOSING, _COMPOSED = 1, 2
_CASE_INSENSITIVE = 1

# An X event's state holds the eight modifier bits, and in bits 13 and 14 the layout in use.
LAYOUT_SHIFT = 13
LAYOUT_MASK = 3 << LAYOUT_SHIFT

_KEYSYM_NAMES = {
    "ctrl": "Control_L",
    "alt": "Alt_L",
    "shift": "Shift_L",
    "super": "Super_L",
    "enter": "Return",
    "esc": "Escape",
    "pageup": "Prior",
    "pagedown": "Next",
    "capslock": "Caps_Lock",
    "numlock": "Num_Lock",
    "scrolllock": "Scroll_Lock",
    "printscreen": "Print",
}


@functools.cache
def library() -> SimpleNamespace:
    loaded = XKBCOMMON.load()
    return SimpleNamespace(**{name: ctypes.CFUNCTYPE(*types)((name, loaded)) for name, types in _SIGNATURES.items()})


def keysym_named(name: str) -> int:
    return int(library().xkb_keysym_from_name(name.encode(), _CASE_INSENSITIVE))


def keysym_of(key: str) -> int:
    """The symbol for one of our key names, or for a character."""
    key = {"\n": "enter", "\t": "tab"}.get(key, key)
    if key in NAMED_KEYS:
        return keysym_named(_KEYSYM_NAMES.get(key, key))
    return ord(key) if ord(key) < 0x100 else 0x01000000 + ord(key)


def key_of(keysym: int) -> str:
    """Our name for a symbol; empty if we have none."""
    character = character_of(keysym)
    return _key_names().get(keysym) or (key_name(character) if character.isprintable() and character else "")


@functools.cache
def _key_names() -> dict[int, str]:
    others = {"Control_R": "ctrl", "Alt_R": "alt", "Meta_L": "alt", "Shift_R": "shift", "Super_R": "super"}
    others["KP_Enter"] = "enter"
    keypad = {f"KP_{_KEYSYM_NAMES.get(key, key)}": key for key in NAMED_KEYS}
    names = {keysym_named(name): key for name, key in (others | keypad).items()}
    return {keysym: key for keysym, key in (names | {keysym_of(key): key for key in NAMED_KEYS}).items() if keysym}


def character_of(keysym: int) -> str:
    """The text that a symbol types; none for Enter, Tab and the like."""
    code = library().xkb_keysym_to_utf32(keysym)
    return chr(code) if code >= 0x20 and code != 0x7F else ""


class Keymap:
    """The layouts that a display had when this was made or last reloaded."""

    def __init__(self, display_name: str) -> None:
        self._xkb = xkb = library()
        self._context = xkb.xkb_context_new(0)
        self._connection = xkb.xcb_connect(display_name.encode(), None)
        self._state = self._compose = None
        xkb.xkb_x11_setup_xkb_extension(self._connection, 1, 0, 0, None, None, None, None)
        self.reload()

    def reload(self) -> None:
        xkb = self._xkb
        device = xkb.xkb_x11_get_core_keyboard_device_id(self._connection)
        keymap = device >= 0 and xkb.xkb_x11_keymap_new_from_device(self._context, self._connection, device, 0)
        if not keymap:
            raise DesktopError("Cannot read the keyboard layout.", "Check that the display is still there.")
        xkb.xkb_state_unref(self._state)
        self._state = xkb.xkb_state_new(keymap)
        xkb.xkb_keymap_unref(keymap)

    def keysym(self, keycode: int, state: int) -> int:
        self._xkb.xkb_state_update_mask(self._state, state & 0xFF, 0, 0, 0, 0, (state & LAYOUT_MASK) >> LAYOUT_SHIFT)
        return int(self._xkb.xkb_state_key_get_one_sym(self._state, keycode))

    def compose(self, keysym: int) -> str | None:
        """Takes the next symbol struck. Gives the text that it types, or None if that awaits more keys."""
        xkb = self._xkb
        if self._compose is None:
            # Every UTF-8 locale's table includes this one.
            table = xkb.xkb_compose_table_new_from_locale(self._context, b"en_US.UTF-8", 0)
            if not table:
                raise DesktopError("X11's Compose tables are missing.", "On Debian or Ubuntu: install libx11-data.")
            self._compose = xkb.xkb_compose_state_new(table, 0)
            xkb.xkb_compose_table_unref(table)
        if not xkb.xkb_compose_state_feed(self._compose, keysym):
            return ""
        status = xkb.xkb_compose_state_get_status(self._compose)
        if status == _COMPOSED:
            text = ctypes.create_string_buffer(64)
            xkb.xkb_compose_state_get_utf8(self._compose, text, len(text))
            return text.value.decode()
        return None if status == _COMPOSING else character_of(keysym)

    def close(self) -> None:
        self._xkb.xkb_compose_state_unref(self._compose)
        self._xkb.xkb_state_unref(self._state)
        self._xkb.xkb_context_unref(self._context)
        self._xkb.xcb_disconnect(self._connection)
