"""The command that does tasks."""

import io
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from pcagent.cli import shared
from pcagent.cli.reporting import Report, notifying
from pcagent.cli.shared import app, say
from pcagent.core.errors import UserError

MAX_JOBS = 64


@app.command()
def run(
    context: typer.Context,
    task: Annotated[
        str | None, typer.Argument(metavar="TASK", help="What to do, in plain words; or a workflow, FILE.yaml.")
    ] = None,
    set_: Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A parameter's value.")] = None,
    like: Annotated[str | None, typer.Option(metavar="EP", help="The demonstration. [default: the closest]")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Use no demonstration.")] = False,
    bind: Annotated[
        list[str] | None, typer.Option(metavar="OLD=NEW", help='Correct a value, or "step N=TEXT".')
    ] = None,
    expect: Annotated[
        list[str] | None, typer.Option(metavar="WHAT", help="Proof of success: text:WORDS or file:NAME.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be done.")] = False,
    step: Annotated[bool, typer.Option("--step", help="Ask before each step of the workflow.")] = False,
    first: Annotated[int | None, typer.Option("--from", min=1, metavar="STEP", help="Begin at that step.")] = None,
    stop_before_commit: Annotated[bool, typer.Option("--stop-before-commit", help="Save and send nothing.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with a stopped run; TASK may be its id.")] = False,
    rows: Annotated[Path | None, typer.Option(metavar="FILE", help="Run once for each row of this table.")] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The table's sheet. [default: the active one]")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="A CSV file's encoding, such as cp1252.")] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=MAX_JOBS, metavar="N", help="Run rows in N sandboxes at once.")
    ] = None,
    ray: shared.Ray = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Do only the next N rows.")] = None,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Redo failures that saved nothing.")] = False,
    redo: Annotated[
        list[str] | None, typer.Option(metavar="ROWS|KEY", help="Do again: rows 4,7-9, a loop's item, or all.")
    ] = None,
    results: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the results as .csv or .xlsx.")] = None,
    notify: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Pipe a summary to this command at the end.")
    ] = None,
    allow: shared.Allow = None,
    exclude: shared.Exclude = None,
    confirm: Annotated[bool, typer.Option("--confirm", help="Ask before each action.")] = False,
    secret: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A variable that holds a password.")] = None,
    max_steps: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Limit a model's steps. [default: 200]")
    ] = None,
    max_minutes: Annotated[
        float | None, typer.Option(min=0.001, metavar="N", help="Time limit for a task or a row.")
    ] = None,
    max_tokens: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Limit the planner's input and output tokens.")
    ] = None,
    learn: Annotated[bool, typer.Option("--learn", help="Write a model's repair to the workflow.")] = False,
    base_url: shared.BaseUrl = None,
    model: shared.ModelName = None,
    dialect: shared.Dialect = None,
    grounder_url: shared.GrounderUrl = None,
    grounder_model: shared.GrounderModel = None,
    grounder_dialect: shared.GrounderDialect = None,
    screenshot: shared.Screenshot = None,
    desktop: shared.Desktop = None,
    sandbox: Annotated[bool, typer.Option("--sandbox", help="Work in a private desktop.")] = False,
    size: shared.ScreenSize = None,
    what: shared.Open = None,
    files: shared.Files = None,
    profile: shared.Profile = None,
    view: shared.View = False,
    as_json: shared.Json = False,
) -> None:
    """Do a task, once or for each row of a table, by a workflow, a demonstration or a model."""
    from pcagent.app import running
    from pcagent.app.advice import advice, advice_for_rows
    from pcagent.app.approval import Approval
    from pcagent.app.curating import numbers_in
    from pcagent.app.desktops import SandboxOptions
    from pcagent.app.options import RunOptions
    from pcagent.app.rows import Selection, Source, TableRun

    report, subject = Report(results, as_json), (task or "the latest run") + (f", for {rows.name}" if rows else "")
    with notifying(notify, secret or (), subject, report):
        if not rows and (jobs or ray or limit or retry_failed or sheet or encoding):
            flags = "--jobs, --ray, --limit, --retry-failed, --sheet and --encoding"
            raise UserError(f"{flags} are for a table.", "Add --rows FILE.")
        if rows and resume:
            raise UserError("--resume is for a single run.", "Leave it out: a table goes on where it stopped.")
        sandbox = sandbox or (jobs or 1) > 1 or ray is not None
        if sandbox and desktop:
            raise UserError("--sandbox, --jobs and --ray start desktops, and --desktop names one.", "Leave one out.")
        if not sandbox and (size or what or files or profile or view):
            raise UserError("--size, --open, --files, --profile and --view describe a sandbox.", "Add --sandbox.")
        settings = shared.settings(context)
        lists = bind or (), expect or (), secret or (), allow or ()
        workflow = running.workflow_named(task)
        limits, trial = (max_steps, max_minutes, max_tokens), (first, step, stop_before_commit)
        items = () if rows else redo or ()
        options = RunOptions(like, fresh, *lists, confirm, *limits, workflow, set_ or (), *trial, items, learn)
        sandbox_options = SandboxOptions(size, what or (), files, profile, view) if sandbox else None
        # Unbuffered: Python aborts on exit if a thread is still waiting on a buffered stdin.
        terminal = io.FileIO(0, closefd=False) if sys.stdin and (confirm or step or sys.stdin.isatty()) else None
        approval = Approval(options, settings, say, terminal)
        report.check(rows)

        if rows:
            again: Literal["all"] | frozenset[int] = "all" if redo == ["all"] else numbers_in(redo or (), "rows")
            source, selection = Source(rows, sheet, encoding), Selection(limit, retry_failed, again)
            table = TableRun(task or "", source, options, settings, selection)
            if dry_run:
                report.dry_run(*table.dry_run())
            else:
                batch = table.run(approval, sandbox_options, jobs or 1, ray)
                report.rows(batch, advice_for_rows(batch, source, options, settings, sandbox_options))
            return
        earlier = (
            running.resumable(running.assign("", options, settings).task if workflow else task) if resume else None
        )
        task = (earlier.task if earlier else task) or ""
        if dry_run:
            report.dry_run(list(running.explain(running.assign(task, options, settings, earlier), with_steps=True)))
        else:
            episode = running.run(task, options, settings, approval, sandbox_options, earlier)
            report.run(episode, advice(episode, options, settings, sandbox_options))
