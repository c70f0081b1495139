"""The commands that score a planner or a grounder: `eval tasks`, `eval steps` and `eval grounding`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pcagent.cli import shared
from pcagent.cli.running import MAX_JOBS
from pcagent.cli.shared import answer, answer_json, answer_table, app, say
from pcagent.core.errors import UserError

if TYPE_CHECKING:
    from pcagent.app.tasks import Proof, Rate, Result

Tasks = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[TASK]...", help="A task file, a folder of them, the start of shipped tasks' names, or miniwob."
    ),
]

evaluate = typer.Typer(help="Score a planner or a grounder.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(evaluate, name="eval")


@evaluate.command()
def tasks(
    context: typer.Context,
    which: Tasks = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The results folder; a run resumes here.")] = Path(
        "pcagent-eval"
    ),
    seeds: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Draw each task N times.")] = 1,
    pool: Annotated[Literal["all", "shown", "unseen"], typer.Option(help="The values to draw from.")] = "all",
    surprise: Annotated[
        bool | None, typer.Option("--surprise/--no-surprise", help="A dialog in every task, or none. [default: 1 in 4]")
    ] = None,
    only_list: Annotated[bool, typer.Option("--list", help="Only list the tasks.")] = False,
    prove: Annotated[bool, typer.Option("--prove", help="Test the tasks' checks with their scripts.")] = False,
    demonstrations: Annotated[
        bool, typer.Option("--demonstrations", help="Use the demonstrations in your library.")
    ] = False,
    jobs: Annotated[int, typer.Option(min=1, max=MAX_JOBS, metavar="N", help="Sandboxes at a time.")] = 1,
    ray: shared.Ray = None,
    max_steps: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="[default: twice the solution's, and 10]")
    ] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The sandboxes' size. [default: 1366x768]")] = None,
    base_url: shared.BaseUrl = None,
    model: shared.ModelName = None,
    dialect: shared.Dialect = None,
    screenshot: shared.Screenshot = None,
    grounder_url: shared.GrounderUrl = None,
    grounder_model: shared.GrounderModel = None,
    grounder_dialect: shared.GrounderDialect = None,
    judge_url: Annotated[str | None, typer.Option(metavar="URL", help="A server for a model that rates decks.")] = None,
    judge_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The name of the model that rates decks.")
    ] = None,
    as_json: shared.Json = False,
) -> None:
    """Let a planner do tasks, each in a fresh sandbox, and check what it leaves behind."""
    from pcagent.app import tasks as suite

    instances = suite.draws(which or (), range(seeds), pool, surprise)
    conditions = suite.Conditions(size or suite.Conditions.size, max_steps, demonstrations, jobs, ray)
    if only_list:
        rows = [{"id": each.id, "steps": each.length + bool(each.surprise), "task": each.task} for each in instances]
        answer_json(rows) if as_json else answer_table(
            [[row["id"], f"{row['steps']} steps", row["task"]] for row in rows]
        )
    elif prove:
        _report_proofs(suite.prove(instances, out, say, conditions), len(instances), out, as_json)
    else:
        _report(suite.evaluate(instances, shared.settings(context), out, say, conditions), len(instances), out, as_json)


@evaluate.command()
def steps(
    context: typer.Context,
    episodes: Annotated[list[str] | None, typer.Argument(metavar="[EP]...", help="[default: all]")] = None,
    blind: Annotated[bool, typer.Option("--blind", help="A control: show one screenshot at every step.")] = False,
    base_url: shared.BaseUrl = None,
    model: shared.ModelName = None,
    dialect: shared.Dialect = None,
    screenshot: shared.Screenshot = None,
    grounder_url: shared.GrounderUrl = None,
    grounder_model: shared.GrounderModel = None,
    grounder_dialect: shared.GrounderDialect = None,
    as_json: shared.Json = False,
) -> None:
    """Ask a planner for the next action at each step of recorded episodes. Nothing is performed."""
    from pcagent.app import evaluating

    guesses = evaluating.steps(episodes or (), shared.settings(context), say, blind)
    _report_rates(evaluating.accuracy(guesses), {"steps": [asdict(guess) for guess in guesses]} if as_json else None)


@evaluate.command()
def grounding(
    context: typer.Context,
    split: Annotated[Literal["dev", "test"], typer.Option(help="Tune on dev; report test.")] = "test",
    scene: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only scenes whose names start so.")] = None,
    scenes: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: benchmarks/grounding/scenes in a checkout]")
    ] = None,
    live: Annotated[bool, typer.Option("--live", help="Open each scene's program in a sandbox.")] = False,
    grounder_url: shared.GrounderUrl = None,
    grounder_model: shared.GrounderModel = None,
    grounder_dialect: shared.GrounderDialect = None,
    as_json: shared.Json = False,
) -> None:
    """Find labelled targets in frozen or live applications, with your pointing model if you name one."""
    from pcagent.app import evaluating

    settings = shared.settings(context)
    trials = evaluating.grounding(settings, split, scene or (), say, scenes, live)
    if not trials:
        raise UserError("No scene looks here as it did when it was labelled.", "Leave out --live, or use Debian 12.")
    scores = evaluating.scores(trials)
    if as_json:
        cases = [
            {"grounder": t.grounder, "scene": t.scene.path.stem, "description": t.case.description}
            | {"present": bool(t.case.boxes), "point": t.point, "hit": t.hit, "wrong": t.wrong, "reason": t.reason}
            for t in trials
        ]
        answer_json({"split": split, "scores": {name: asdict(score) for name, score in scores.items()}, "cases": cases})
    else:
        for name, score in scores.items():
            answer(f"{name}: {score}")


def _report(results: list["Result"], planned: int, out: Path, as_json: bool) -> None:
    from pcagent.app.tasks import REPORT_FILE, success_by_kind

    _report_rates(success_by_kind(results), {"results": [asdict(result) for result in results]} if as_json else None)
    say(f"The report is {out / REPORT_FILE}")
    if unscored := planned - sum(not result.fault for result in results):
        raise UserError(f"{unscored} of {planned} tasks have no score.", "The same command goes on with those.")


def _report_proofs(proofs: list["Proof"], planned: int, out: Path, as_json: bool) -> None:
    proved = sum(not proof.flaws for proof in proofs)
    if as_json:
        answer_json([{"id": proof.instance.id, "flaws": proof.flaws} for proof in proofs])
    else:
        answer(f"{proved} of {planned} proved. The episodes are in {out / 'episodes'}")
    raise typer.Exit(proved < planned)


def _report_rates(rates: dict[str, "Rate"], more_json: dict[str, object] | None) -> None:
    if more_json is None:
        for name, rate in rates.items():
            answer(f"{name}: {rate}")
    else:
        scores = {name: asdict(rate) | {"interval": rate.interval} for name, rate in rates.items()}
        answer_json({"scores": scores, **more_json})
