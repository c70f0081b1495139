"""Commands for single actions and targets."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pcagent.cli import shared
from pcagent.cli.shared import answer, answer_json, app, say
from pcagent.core.errors import UserError

if TYPE_CHECKING:
    from pcagent.app.acting import Found, NotFound


@app.command()
def act(
    context: typer.Context,
    actions: Annotated[list[str], typer.Argument(metavar="ACTION...", help='Such as "click element: the OK button".')],
    grounder_url: shared.GrounderUrl = None,
    grounder_model: shared.GrounderModel = None,
    grounder_dialect: shared.GrounderDialect = None,
    desktop: shared.Desktop = None,
) -> None:
    """Perform actions written as text."""
    from pcagent.app import acting
    from pcagent.core.action_text import format_action

    settings = shared.settings(context)
    for text, result in zip(actions, acting.act(actions, settings, say), strict=True):
        if isinstance(result, acting.NotFound):
            say(f"Not done: {text}. {result.reason}")
            raise typer.Exit(1)
        answer(format_action(result.action) if result.value is None else result.value)


def _candidates(result: "Found | NotFound") -> dict[str, object]:
    from pcagent.app.acting import Found

    if isinstance(result, Found):
        return {"verdict": "found", "candidates": []}
    candidates = [{"role": twin.role, "name": twin.caption, "box": twin.box} for twin in result.candidates]
    return {"verdict": result.verdict, "candidates": candidates}


@app.command()
def locate(
    context: typer.Context,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="A description of the target.")],
    image: Annotated[Path | None, typer.Option(metavar="FILE", help="Look in a picture, not on the screen.")] = None,
    grounder_url: shared.GrounderUrl = None,
    grounder_model: shared.GrounderModel = None,
    grounder_dialect: shared.GrounderDialect = None,
    desktop: shared.Desktop = None,
    as_json: shared.Json = False,
) -> None:
    """Find a target, without clicking it."""
    from pcagent.app import acting

    if image and desktop:
        raise UserError("--image and --desktop name two places to look.", "Leave one out.")
    settings = shared.settings(context)
    result = acting.locate(text, settings, image)
    point = result.point if isinstance(result, acting.Found) else None
    if as_json:
        x, y = point or (None, None)
        answer_json({"found": point is not None, "x": x, "y": y, "reason": result.reason} | _candidates(result))
    else:
        answer(f"{point or 'Not found.'} {result.reason}")
    raise typer.Exit(point is None)
