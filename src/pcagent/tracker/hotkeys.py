"""The recorder's global hotkeys, and what its sign says."""

from typing import Literal

from pcagent.core.events import Input, KeyDown

Command = Literal["pause", "finish", "fail", "discard", "read"]

HELD = ("ctrl", "alt")
KEYS: dict[str, Command] = {"p": "pause", "f": "finish", "g": "fail", "x": "discard", "r": "read"}
CHORDS = [(*HELD, key) for key in KEYS]
HOTKEYS = (
    "Ctrl+Alt+F finishes, Ctrl+Alt+P pauses and resumes, Ctrl+Alt+G gives up, Ctrl+Alt+X twice discards, "
    "Ctrl+Alt+R reads the text under the pointer."
)

# Discarding cannot be undone, so it takes a second press within this time.
CONFIRM_SECONDS = 3

WARNING_COLOUR = "#b35c00"
RECORDING = "Recording.  Ctrl+Alt+F finishes", "#c8102e"
PAUSED = "Paused.  Ctrl+Alt+P resumes", "#555555"
CONFIRM_DISCARD = "Ctrl+Alt+X again discards this recording", WARNING_COLOUR
# For how long the sign tells of a crash.
CRASH_SECONDS = 8


def command_of(input: Input) -> Command | None:
    return KEYS.get(input.key) if isinstance(input, KeyDown) and input.modifiers == HELD else None
