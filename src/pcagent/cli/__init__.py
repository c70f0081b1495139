"""The command line. Commands import what they need when they run, so that `--help` answers at once."""

import io
import sys

from pcagent.app.signals import interrupt_on_signals
from pcagent.cli import (
    acting,
    evaluating,
    library,
    machine,
    practising,
    recording,
    running,
    serving,
    training_data,
    workflows,
)
from pcagent.cli.shared import app, say
from pcagent.core.errors import UserError

# Importing a module adds its commands.
__all__ = [
    "acting",
    "evaluating",
    "library",
    "machine",
    "main",
    "practising",
    "recording",
    "running",
    "serving",
    "training_data",
    "workflows",
]


def main() -> None:
    interrupt_on_signals()
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        # Into a pipe or a file, Windows would write its legacy code page, in which most scripts become "?".
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        # On Windows, Typer would otherwise expand `*`, `~` and `%NAME%` in a task's text.
        app(prog_name="pcagent", windows_expand_args=False)
    except UserError as error:
        say(f"pcagent: {error.problem}\n{error.remedy}")
        sys.exit(2)
