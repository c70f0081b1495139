"""The commands that open the other front doors: `mcp` and `ui`."""

from importlib.util import find_spec
from typing import Annotated

import typer

from pcagent.cli import shared
from pcagent.cli.shared import answer, app, say
from pcagent.core.errors import UserError
from pcagent.core.extras import how_to_install

# As large as the screenshots that an assistant gets.
_SIZE = "1280x800"


@app.command()
def mcp(
    context: typer.Context,
    allow: shared.Allow = None,
    exclude: shared.Exclude = None,
    desktop: Annotated[
        str | None, typer.Option(metavar="URL", help="local, or vnc://HOST:PORT. [default: a sandbox]")
    ] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help=f"The sandbox's size. [default: {_SIZE}]")] = None,
    what: shared.Open = None,
    files: shared.Files = None,
    profile: shared.Profile = None,
    view: shared.View = False,
    base_url: shared.BaseUrl = None,
    model: shared.ModelName = None,
    dialect: shared.Dialect = None,
    screenshot: shared.Screenshot = None,
    grounder_url: shared.GrounderUrl = None,
    grounder_model: shared.GrounderModel = None,
    grounder_dialect: shared.GrounderDialect = None,
) -> None:
    """Serve a desktop to an assistant, over the Model Context Protocol on stdin and stdout."""
    if desktop and (size or what or files or profile or view):
        raise UserError("--size, --open, --files, --profile and --view describe a sandbox.", "Leave out --desktop.")
    if not find_spec("mcp"):
        raise UserError("This needs the extra pcagent[mcp].", how_to_install("mcp"))
    from pcagent.app.approval import Approval
    from pcagent.app.desktops import SandboxOptions
    from pcagent.app.options import RunOptions
    from pcagent.mcp.serving import serve

    settings, options = shared.settings(context), RunOptions(allow=allow or ())
    sandbox = None if desktop else SandboxOptions(size or _SIZE, what or (), files, profile, view)
    serve(options, settings, Approval(options, settings, say), sandbox)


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
    """Record, edit and run workflows, and review episodes, in the browser."""
    from pcagent.ui.server import serve

    def announce(address: str) -> None:
        answer(address)
        say("Open that address in a browser, and give it to nobody. Ctrl+C stops the server.")

    serve(port, shared.settings(context), announce)
