"""From recordings to a planner: `annotate`, `export` and `train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from pcagent.cli import shared
from pcagent.cli.shared import answer, app, say

Episodes = Annotated[list[str] | None, typer.Argument(metavar="[EP]...", help="[default: all]")]
Targets = Annotated[Literal["descriptions", "coordinates"], typer.Option(help="How the planner names its targets.")]
IncludeMarked = Annotated[
    bool,
    typer.Option("--include-marked", help="Also take failed episodes, unverified runs, and marked steps."),
]


@app.command()
def annotate(
    context: typer.Context,
    episodes: Episodes = None,
    base_url: shared.BaseUrl = None,
    model: shared.ModelName = None,
    grounder_url: shared.GrounderUrl = None,
    grounder_model: shared.GrounderModel = None,
    grounder_dialect: shared.GrounderDialect = None,
    boost: Annotated[
        int, typer.Option(min=0, max=32, metavar="N", help="Alternative actions to add to each step.")
    ] = 0,
    jobs: Annotated[int, typer.Option(min=1, max=256, metavar="N", help="Calls at a time.")] = 4,
    ray: shared.Ray = None,
    prompts: Annotated[Path | None, typer.Option(metavar="DIR", help="Your own versions of the prompts.")] = None,
    redo: Annotated[bool, typer.Option("--redo", help="Replace what another model or prompt wrote.")] = False,
    include_marked: IncludeMarked = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say how many calls it would make, and where.")] = False,
) -> None:
    """Add what each click was aimed at, and the thought behind each step.

    With no model, rules do what they can. Run it again, and it does only what is missing.
    """
    from pcagent.app import annotating

    settings = shared.settings(context)
    plan = annotating.plan_for(settings, boost, redo, include_marked, prompts)
    if dry_run:
        for line in annotating.estimate(episodes or (), settings, plan, say):
            answer(line)
        return
    count = troubled = 0
    for result in annotating.annotate(episodes or (), settings, plan, jobs, say, ray):
        answer(f"{result.episode}: {result.summary}")
        for problem in result.problems:
            say(f"{result.episode}: {problem}")
        count, troubled = count + 1, troubled + bool(result.problems)
    if not count:
        say("There are no episodes. Make one with `pcagent record`, or bring some in with `pcagent import`.")
    if troubled:
        say(f"{troubled} of {count} episodes are incomplete. Run it again to do only what is missing.")
    raise typer.Exit(bool(troubled))


@app.command()
def export(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    episodes: Episodes = None,
    format: Annotated[Literal["trl", "sharegpt", "pc-tracker", "grounding"], typer.Option()] = "trl",
    targets: Targets = "descriptions",
    screenshot: shared.Screenshot = None,
    validation: Annotated[
        float, typer.Option(min=0, max=0.9, metavar="SHARE", help="The share to hold out, such as 0.1.")
    ] = 0,
    split_by: Annotated[
        Literal["episode", "task", "collector"], typer.Option(help="What --validation keeps together.")
    ] = "episode",
    include_marked: IncludeMarked = False,
) -> None:
    """Write annotated episodes as a training set."""
    from pcagent.app import exporting
    from pcagent.app.factories import planner_style

    style = planner_style(shared.settings(context), coordinates=targets == "coordinates")
    card, whole = exporting.export(
        episodes or (), exporting.Export(format, style, validation, split_by, include_marked), out, say
    )
    for reason, count in card.left_out.most_common():
        say(f"Left out {count}: {reason}")
    for split in sorted(card.rows):
        answer(f"{split}: {card.rows[split]} rows from {card.episodes[split]} episodes")
    answer(f"Card: {out / 'README.md'}")
    raise typer.Exit(not whole)


@app.command()
def train(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or that of a run to resume.")],
    episodes: Episodes = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="A Hub id or a folder. [default: Qwen3-VL; SmolLM2-135M on a CPU]"),
    ] = None,
    start: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Go on from this trained planner.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Tune the whole language model, not a LoRA adapter.")] = False,
    epochs: Annotated[float, typer.Option(metavar="N")] = 3,
    updates: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Train for N updates, in place of --epochs.")
    ] = None,
    learning_rate: Annotated[
        float | None, typer.Option(metavar="RATE", help="[default: 1e-4; 1e-3 on a CPU; 1e-5 with --full]")
    ] = None,
    batch_size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Samples in each update. [default: 8; 4 on a CPU]")
    ] = None,
    targets: Targets = "descriptions",
    screenshot: Annotated[
        str | None,
        typer.Option(metavar="WxH", help="Scale screenshots to fit. [default: 1920x1200; 1024x640 on a CPU]"),
    ] = None,
    prompt: Annotated[Literal["full", "brief"] | None, typer.Option(help="[default: full; brief on a CPU]")] = None,
    screen_text: Annotated[
        int | None,
        typer.Option(min=0, max=1000, metavar="N", help="List so many controls and texts. [default: 0; 40 on a CPU]"),
    ] = None,
    max_length: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Refuse a sample of more tokens. [default: the model's]")
    ] = None,
    validation: Annotated[
        float | None,
        typer.Option(
            min=0, max=0.9, metavar="SHARE", help="The share to hold out. [default: 0.1, from ten episodes up]"
        ),
    ] = None,
    include_marked: IncludeMarked = False,
    merge: Annotated[bool, typer.Option("--merge", help="Also write DIR/merged, for a model server.")] = False,
) -> None:
    """Fine-tune a planner on annotated episodes.

    Use it with `pcagent run --model local:DIR`. It needs the extra pcagent[train].
    """
    from pcagent.app import training
    from pcagent.app.factories import SMALLEST_SCREENSHOT
    from pcagent.app.settings import parse_size

    options = training.Options(
        base=base,
        full=full,
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        validation=validation,
        include_marked=include_marked,
        screenshot=parse_size(screenshot, SMALLEST_SCREENSHOT) if screenshot else None,
        coordinates=targets == "coordinates",
        brief=prompt == "brief" if prompt else None,
        max_length=max_length,
        merge=merge,
        screen_items=screen_text,
        start=start,
        updates=updates,
    )
    if training.train(episodes or (), out, options, say):
        answer(f"Card: {out / 'README.md'}")
        answer(f'Use it: pcagent run "…" --model local:{out}')
        if merge:
            answer(f"Serve it: vllm serve {out.resolve() / 'merged'}")
