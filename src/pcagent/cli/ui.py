"""`pcagent ui`."""

from typing import Annotated

import typer

from pcagent.cli import app as shared
from pcagent.cli.app import answer, app, say


@app.command()
def ui(
    context: typer.Context,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="[default: 7424, or any that is free]")
    ] = None,
    base_url: shared.BaseUrl = None,
    model: shared.ModelName = None,
    dialect: shared.Dialect = None,
    screenshot: shared.Screenshot = None,
    grounder_url: shared.GrounderUrl = None,
    grounder_model: shared.GrounderModel = None,
    grounder_dialect: shared.GrounderDialect = None,
) -> None:
    """See, correct, record and run in the browser."""
    from pcagent.ui.server import serve

    def announce(address: str) -> None:
        answer(address)
        say("Open that address in a browser, and give it to nobody. Ctrl+C stops the server.")

    serve(port, shared.settings(context), announce)
