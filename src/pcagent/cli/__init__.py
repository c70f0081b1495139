"""The command line. Commands import what they need when they run, so that `--help` answers at once."""

import io
import sys

from pcagent.api.signals import interrupt_on_signals
from pcagent.cli import acting, evaluating, importing, library, machine, recording, running, training_data
from pcagent.cli.app import app, say
from pcagent.core.errors import UserError

__all__ = ["acting", "evaluating", "importing", "library", "machine", "main", "recording", "running", "training_data"]


def main() -> None:
    interrupt_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="pcagent")
    except UserError as error:
        say(f"pcagent: {error.problem}\n{error.remedy}")
        sys.exit(2)
