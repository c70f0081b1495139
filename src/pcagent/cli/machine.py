"""Commands about this machine: the demo, the check-up and the sandbox."""

import shutil
import subprocess
from pathlib import Path
from typing import Annotated

import typer

from pcagent.app.signals import on_signals
from pcagent.cli import shared
from pcagent.cli.shared import answer, app, say
from pcagent.core.errors import UserError


@app.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the posters and the report go.")] = Path(
        "pcagent-demo"
    ),
) -> None:
    """Record one poster being made, then have the agent make three more."""
    from pcagent.app.demo import run_demo

    result = run_demo(out, say)
    for poster in result.posters:
        answer(f"Poster: {poster}")
    answer(f"Report: {result.report}")
    raise typer.Exit(not result.succeeded)


@app.command()
def doctor(
    context: typer.Context,
    base_url: shared.BaseUrl = None,
    model: shared.ModelName = None,
    dialect: shared.Dialect = None,
    grounder_url: shared.GrounderUrl = None,
    grounder_model: shared.GrounderModel = None,
) -> None:
    """Check what works on this machine, and say how to fix the rest."""
    from pcagent.app.doctor import examine

    settings = shared.settings(context)
    healthy = True
    for finding in examine(settings):
        mark = "ok" if finding.works else "FAIL" if finding.essential else "no"
        answer(f"{mark:5}{finding.subject}{': ' if finding.detail else ''}{finding.detail}")
        healthy &= finding.works or not finding.essential
    raise typer.Exit(0 if healthy else 2)


@app.command(context_settings={"allow_interspersed_args": False})
def sandbox(
    command: Annotated[list[str], typer.Argument(metavar="-- CMD...", help="The command to run there.")],
    size: shared.ScreenSize = None,
    what: shared.Open = None,
    files: shared.Files = None,
    profile: shared.Profile = None,
    view: shared.View = False,
) -> None:
    """Run a command inside a private desktop.

    Exits with the command's status. The sandbox is a separate screen, not a security boundary: programs in it
    have your files and your network.
    """
    from pcagent.app.desktops import SandboxOptions, desktop_environ

    # The command may be a pcagent that needs the keys.
    with desktop_environ(SandboxOptions(size, what or (), files, profile, view, withheld=()), say) as environ:
        if not shutil.which(command[0], path=environ["PATH"]):
            raise UserError(f"There is no program {command[0]!r}.", "Check its name, or install it.")
        with subprocess.Popen(command, env=environ) as process, on_signals(process.send_signal):
            status = process.wait()
    raise typer.Exit(status if status >= 0 else 128 - status)
