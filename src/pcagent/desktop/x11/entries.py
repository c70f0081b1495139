"""Installed applications and the types of files, through GIO, which reads the freedesktop.org databases."""

import ctypes
import functools
import os
import re
from collections.abc import Iterator
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_void_p
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pcagent.desktop.x11.packages import GIO

_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "g_app_info_get_all": (c_void_p,),
    "g_app_info_get_default_for_type": (c_void_p, c_char_p, c_int),
    "g_app_info_get_id": (c_char_p, c_void_p),
    "g_content_type_guess": (c_void_p, c_char_p, c_char_p, c_size_t, c_void_p),
    "g_content_type_is_a": (c_int, c_char_p, c_char_p),
    "g_desktop_app_info_get_locale_string": (c_void_p, c_void_p, c_char_p),
    "g_desktop_app_info_get_string": (c_void_p, c_void_p, c_char_p),
    "g_free": (None, c_void_p),
    "g_list_free": (None, c_void_p),
    "g_list_length": (c_uint, c_void_p),
    "g_list_nth_data": (c_void_p, c_void_p, c_uint),
    "g_object_unref": (None, c_void_p),
    "g_shell_parse_argv": (c_int, c_char_p, c_void_p, c_void_p, c_void_p),
    "g_strfreev": (None, c_void_p),
}
_FIELD_CODE = re.compile("%(.)")
_DOCUMENT_CODES = ("%f", "%F", "%u", "%U")


@dataclass(frozen=True)
class Entry:
    """A desktop entry: what an application menu knows of one program."""

    id: str  # Its file's name, without ".desktop".
    name: str
    local_name: str  # In the user's language.
    words: tuple[str, ...]  # Its command, with field codes such as %U.
    window_class: str
    types: tuple[str, ...]
    categories: tuple[str, ...]
    listed: bool  # A menu shows it. The others only open files.

    def command(self, *documents: str) -> list[str]:
        """A document only ever becomes an argument of its own, never part of one that a shell might read."""
        command, waiting = [], list(documents)
        for word in self.words:
            if word in _DOCUMENT_CODES:
                command += waiting
                waiting = []
            elif plain := _FIELD_CODE.sub(lambda code: {"%": "%", "c": self.name}.get(code[1], ""), word):
                command.append(plain)
        return command + waiting


def installed() -> list[Entry]:
    """Those whose program is there and has windows of its own, which leaves out the ones that need a terminal."""
    gio = _library()
    listing = gio.g_app_info_get_all()
    entries: list[Entry] = []
    for index in range(gio.g_list_length(listing)):
        info = gio.g_list_nth_data(listing, index)
        entries += _read(info)
        gio.g_object_unref(info)
    gio.g_list_free(listing)
    return sorted(entries, key=lambda entry: entry.id)


def type_of(path: Path, start: bytes) -> str:
    """The MIME type of a file that starts with these bytes."""
    return _taken(_library().g_content_type_guess(os.fsencode(path.name), start, len(start), None))


def is_a(type: str, other: str) -> bool:
    return bool(_library().g_content_type_is_a(type.encode(), other.encode()))


def for_type(type: str) -> list[Entry]:
    """The applications that open it: the user's choice first, then those made for that very type."""
    gio, chosen = _library(), None
    if info := gio.g_app_info_get_default_for_type(type.encode(), False):
        chosen = _id(info)
        gio.g_object_unref(info)
    # GIO itself knows only those in mimeinfo.cache, which a system without a desktop does not have.
    able = (entry for entry in installed() if entry.id == chosen or any(is_a(type, other) for other in entry.types))
    return sorted(
        able, key=lambda entry: (entry.id != chosen, not any(is_a(t, type) for t in entry.types), not entry.listed)
    )


def _read(info: int) -> Iterator[Entry]:
    gio = _library()

    def text(key: str) -> str:
        return _taken(gio.g_desktop_app_info_get_string(info, key.encode()))

    def items(key: str) -> tuple[str, ...]:
        return tuple(filter(None, text(key).split(";")))

    count, words = c_int(), POINTER(c_char_p)()
    if text("Terminal") != "true" and gio.g_shell_parse_argv(text("Exec").encode(), byref(count), byref(words), None):
        yield Entry(
            id=_id(info),
            name=text("Name") or _id(info),
            local_name=_taken(gio.g_desktop_app_info_get_locale_string(info, b"Name")),
            words=tuple(os.fsdecode(words[index]) for index in range(count.value)),
            window_class=text("StartupWMClass"),
            types=items("MimeType"),
            categories=items("Categories"),
            listed=text("NoDisplay") != "true",
        )
        gio.g_strfreev(words)


def _id(info: int) -> str:
    return os.fsdecode(_library().g_app_info_get_id(info) or b"").removesuffix(".desktop")


def _taken(address: int | None) -> str:
    """A string that GIO has made for us, and that we must free."""
    text = ctypes.string_at(address).decode(errors="replace") if address else ""
    _library().g_free(address)
    return text


@functools.cache
def _library() -> SimpleNamespace:
    loaded = GIO.load()
    return SimpleNamespace(**{name: ctypes.CFUNCTYPE(*types)((name, loaded)) for name, types in _SIGNATURES.items()})
