"""The commands that make a workflow and fix it: `compile` and `teach`."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from pcagent.cli import shared
from pcagent.cli.reporting import Report
from pcagent.cli.shared import answer, answer_json, app, say
from pcagent.core.errors import UserError


@app.command("compile")
def compile_(
    episodes: Annotated[
        list[str] | None, typer.Argument(metavar="EP…", help="Of one job. [default: the latest recording]")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save it here, and do not print it.")] = None,
    task: Annotated[str | None, typer.Option(metavar="TEXT", help="Its task, with {names} for the values.")] = None,
    bind: Annotated[
        list[str] | None, typer.Option(metavar="OLD={NAME}", help='Make a value a parameter, or "step N=TEXT".')
    ] = None,
    secret: Annotated[list[str] | None, typer.Option(metavar="NAME", help="The variable for a password.")] = None,
    pictures: Annotated[bool, typer.Option("--pictures", help="Add a picture of each target, for VNC.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Overwrite FILE.")] = False,
    schema: Annotated[bool, typer.Option("--schema", help="Only print the JSON Schema of workflows.")] = False,
) -> None:
    """Turn demonstrations into a workflow: a file that you can read, edit, keep and run."""
    from pcagent.app import compiling

    if schema:
        answer_json(compiling.json_schema())
        return
    shown = [compiling.demonstration(reference) for reference in episodes or [""]]
    compiled = compiling.compile_episodes(shown, task, bind or (), secret or (), pictures)
    if out:
        count = compiling.save(compiled, out, force)
        sets = "".join(f" --set {name}=…" for name in compiled.workflow.params)
        say(f"Saved {count} steps. To try them: pcagent run {out}{sets} --stop-before-commit")
        say("That uses this screen, where the program must be open. For a private one, add --sandbox --open WHAT.")
    else:
        answer(compiling.as_yaml(compiled).rstrip())
    for remark in compiling.remarks(compiled):
        say(remark)


@app.command()
def teach(
    context: typer.Context,
    workflow: Annotated[Path, typer.Argument(metavar="FILE.yaml", help="The workflow.")],
    set_: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A parameter's value. A new name adds a parameter."),
    ] = None,
    step: Annotated[int | None, typer.Option(min=1, metavar="N", help="Show this step again.")] = None,
    after: Annotated[int | None, typer.Option(min=1, metavar="N", help="Add steps after this one.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Write each fix without asking.")] = False,
    first: Annotated[int | None, typer.Option("--from", min=1, metavar="STEP", help="Begin at that step.")] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Start even if a stopped run may have saved these values.")
    ] = False,
    rows: Annotated[Path | None, typer.Option(metavar="FILE", help="Go on with a table, failed rows too.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The table's sheet.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The table's encoding.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Do only the next N rows.")] = None,
    redo: Annotated[list[str] | None, typer.Option(metavar="ROWS", help="Do these rows, or items, again.")] = None,
    allow: shared.Allow = None,
    exclude: shared.Exclude = None,
    secret: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A variable that holds a password.")] = None,
    sandbox: Annotated[bool, typer.Option("--sandbox", help="Work in a private desktop, shown in a window.")] = False,
    size: shared.ScreenSize = None,
    what: shared.Open = None,
    files: shared.Files = None,
    profile: shared.Profile = None,
    as_json: shared.Json = False,
) -> None:
    """Run a workflow, and show it what to do where it stops. It offers the fix as a diff, and goes on."""
    from pcagent.app.approval import Approval
    from pcagent.app.curating import numbers_in
    from pcagent.app.desktops import SandboxOptions
    from pcagent.app.fixing import asking
    from pcagent.app.options import RunOptions
    from pcagent.app.rows import Selection, Source
    from pcagent.app.teaching import Teaching, TeachOptions

    if not rows and (limit or sheet or encoding):
        raise UserError("--limit, --sheet and --encoding are for a table.", "Add --rows FILE.")
    if not sandbox and (size or what or files or profile):
        raise UserError("--size, --open, --files and --profile describe a sandbox.", "Add --sandbox.")
    settings, report = shared.settings(context), Report(None, as_json)
    options = RunOptions(
        secrets=secret or (),
        allow=allow or (),
        workflow=workflow,
        values=set_ or (),
        first_step=first,
        redo=() if rows else redo or (),
    )
    # Unbuffered: Python aborts on exit if a thread is still waiting on a buffered stdin.
    approval = Approval(options, settings, say, io.FileIO(0, closefd=False) if sys.stdin else None)
    desktop = SandboxOptions(size, what or (), files, profile) if sandbox else None
    accept = asking(approval, workflow, yes, "--yes", is_at_hand=True)
    teaching = Teaching(options, TeachOptions(step, after, again), settings, approval, accept, desktop)
    if rows:
        selection = Selection(limit, redo="all" if redo == ["all"] else numbers_in(redo or (), "rows"))
        report.rows(teaching.run_rows(Source(rows, sheet, encoding), selection))
    else:
        report.run(teaching.run())
