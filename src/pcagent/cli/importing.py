"""The command that brings recordings into the library."""

from pathlib import Path
from typing import Annotated

import typer

from pcagent.cli.app import answer, app, say


@app.command("import")
def import_(path: Annotated[Path, typer.Argument(metavar="PATH", help="A file made by `pcagent pack`.")]) -> None:
    """Add a packed episode to the library."""
    from pcagent.api import importing

    episode, new = importing.unpack(path)
    if not new:
        say("The library has this episode already, and it was left as it is.")
    answer(episode.id)
