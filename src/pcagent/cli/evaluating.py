"""`pcagent eval`."""

from dataclasses import asdict
from typing import Annotated, Literal

import typer

from pcagent.cli import app as shared
from pcagent.cli.app import answer, answer_json, app, say
from pcagent.core.errors import UserError

evaluate = typer.Typer(help="Score a grounder.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(evaluate, name="eval")


@evaluate.command()
def grounding(
    context: typer.Context,
    split: Annotated[Literal["dev", "test"], typer.Option(help="Tune on dev; report test.")] = "test",
    scene: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only scenes whose names start so.")] = None,
    grounder_url: shared.GrounderUrl = None,
    grounder_model: shared.GrounderModel = None,
    grounder_dialect: shared.GrounderDialect = None,
    as_json: shared.Json = False,
) -> None:
    """Find labelled targets in live applications, with your pointing model if you name one."""
    from pcagent.api import evaluating
    from pcagent.evaluation.grounding import Score

    settings = shared.settings(context)
    trials = evaluating.grounding(settings, split, scene or (), say)
    if not trials:
        raise UserError("No scene looks here as it did when it was labelled.", "Run it on Debian 12.")
    names = dict.fromkeys(trial.grounder for trial in trials)
    scores = {name: Score.of([trial for trial in trials if trial.grounder == name]) for name in names}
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
