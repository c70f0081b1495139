"""The commands that make episodes to train on, and train on them in rounds: `practise` and `improve`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from pcagent.cli import shared
from pcagent.cli.evaluating import Tasks
from pcagent.cli.running import MAX_JOBS
from pcagent.cli.shared import answer, answer_json, app, say
from pcagent.core.errors import UserError

MAX_DRAWS = 10_000

Jobs = Annotated[int, typer.Option(min=1, max=MAX_JOBS, metavar="N", help="Sandboxes at a time.")]
Student = Annotated[str | None, typer.Option(metavar="NAME", help="A planner to correct, such as local:planner.")]


@app.command()
def practise(
    context: typer.Context,
    which: Tasks = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The episodes' folder; a run resumes here.")] = Path(
        "practice"
    ),
    draws: Annotated[
        int | None,
        typer.Option(min=1, max=MAX_DRAWS, metavar="N", help="Do each task N times. [default: 10; a row once]"),
    ] = None,
    pool: Annotated[Literal["all", "shown", "unseen"], typer.Option(help="The values to draw from.")] = "shown",
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The sandboxes' size. [default: drawn]")] = None,
    model: Student = None,
    base_url: shared.BaseUrl = None,
    dialect: shared.Dialect = None,
    test_system: Annotated[
        bool, typer.Option("--test-system", help="TASK is a workflow, and what it changes does not matter.")
    ] = False,
    rows: Annotated[Path | None, typer.Option(metavar="FILE", help="A table of that workflow's values.")] = None,
    open: Annotated[
        list[str] | None, typer.Option(metavar="WHAT", help="The workflow's program or URL. Repeatable.")
    ] = None,
    files: Annotated[Path | None, typer.Option(metavar="DIR", help="Each attempt gets a copy of this folder.")] = None,
    allow: Annotated[list[str] | None, typer.Option(metavar="WORD", help="Consent to a risky word.")] = None,
    secret: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A variable that holds a password.")] = None,
    jobs: Jobs = 1,
    ray: shared.Ray = None,
    as_json: shared.Json = False,
) -> None:
    """Make verified episodes to train on, by doing tasks again with new values, layouts, dialogs and slips.

    With --model, that planner is asked at each step, and the episodes teach where it was wrong.
    """
    from pcagent.app import practising, tasks
    from pcagent.app.running import workflow_named

    # A model in the settings is for runs. Here one is asked at every step, so it must be named.
    settings = shared.settings(context).model_copy(update={} if model else {"model": None, "base_url": None})
    workflows = [path for path in map(workflow_named, which or ()) if path]
    seeds = practising.seeds(draws or (1 if workflows else 10), is_corrected=bool(model))
    if not workflows:
        if test_system or rows or open or files or allow:
            raise UserError("A task file brings its own set-up.", "These flags are for a workflow: name FILE.yaml.")
        drawn = tasks.draws(which or (), seeds, pool, shortened=True)
    elif not test_system:
        raise UserError(
            "Practice does the job for real, many times, and makes mistakes on purpose.",
            "If the workflow's target is a test system, add --test-system. Or write a task file, which has its own.",
        )
    elif len(which or ()) > 1 or not (rows and open) or (files and not files.is_dir()):
        raise UserError(
            "A workflow is practised alone, on a table of values, in sandboxes.",
            "Give one FILE.yaml, --rows TABLE and --open WHAT; --files, if given, is a folder that exists.",
        )
    else:
        drawn = practising.row_draws(workflows[0], rows, seeds, open, files, allow or ())
    results = practising.practise(drawn, settings, out, say, practising.Conditions(size, secret or (), jobs, ray))
    verified = [result for result in results if result.success]
    if as_json:
        answer_json({"results": [asdict(result) for result in results]})
    else:
        answer(f"{len(verified)} of {len(drawn)} episodes are verified, with {sum(r.steps for r in verified):,} steps.")
        answer(f"Train on them: pcagent train {out} --out planner" if verified else f"See why: {out / 'report.md'}")
    if undone := len(drawn) - sum(not result.fault for result in results):
        raise UserError(f"{undone} of {len(drawn)} draws were not done.", "The same command goes on with those.")
    raise typer.Exit(not verified)


@app.command()
def improve(
    context: typer.Context,
    which: Tasks = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for all rounds; a run resumes here.")] = Path(
        "improve"
    ),
    start: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="A trained planner to begin with.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A base model to begin with, in place of --from.")
    ] = None,
    draws: Annotated[int, typer.Option(min=1, max=MAX_DRAWS, metavar="N", help="Practise each task N times.")] = 10,
    held_out: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Score on N new draws of each.")] = 5,
    epochs: Annotated[float, typer.Option(metavar="N")] = 1,
    jobs: Jobs = 1,
    ray: shared.Ray = None,
    as_json: shared.Json = False,
) -> None:
    """Practise, train, score on held-out draws, and keep the new planner only if it is better.

    Each call does one round, or what is left of it. The best planner so far is DIR/planner.
    """
    from pcagent.app import improving, training

    effort = improving.Effort(draws, held_out, jobs, ray)
    options = training.Options(base, epochs=epochs, validation=0, start=start)
    done = improving.improve(which or (), out, effort, options, shared.settings(context), say)
    if as_json:
        answer_json(asdict(done))
        return
    answer(done)
    if (out / "planner").exists():
        answer(f'Use it: pcagent run "…" --model local:{out / "planner"}')
