"""Commands that drive a desktop."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pcagent.cli import app as shared
from pcagent.cli.app import answer, answer_json, app, say
from pcagent.cli.library import episode_json
from pcagent.core.errors import UserError

if TYPE_CHECKING:
    from pcagent.grounding.results import Found, NotFound


@app.command()
def run(
    context: typer.Context,
    task: Annotated[str, typer.Argument(metavar="TASK", help="What to do, in plain words.")],
    like: Annotated[str | None, typer.Option(metavar="EP", help="Follow this demonstration; needs no model.")] = None,
    max_steps: Annotated[int | None, typer.Option(min=1, metavar="N", help="[default: 100 with a model]")] = None,
    base_url: shared.BaseUrl = None,
    model: shared.ModelName = None,
    grounder_url: shared.GrounderUrl = None,
    grounder_model: shared.GrounderModel = None,
    grounder_dialect: shared.GrounderDialect = None,
    screenshot: shared.Screenshot = None,
    sandbox: Annotated[bool, typer.Option("--sandbox", help="Work in a private desktop.")] = False,
    size: shared.ScreenSize = None,
    what: shared.Open = None,
    files: shared.Files = None,
    profile: shared.Profile = None,
    view: shared.View = False,
    as_json: shared.Json = False,
) -> None:
    """Do a task, with a model or by following a demonstration."""
    from pcagent.api import running
    from pcagent.api.desktops import SandboxOptions

    if not sandbox and (size or what or files or profile or view):
        raise UserError("--size, --open, --files, --profile and --view describe a sandbox.", "Add --sandbox.")
    settings = shared.settings(context)
    options = SandboxOptions(size, what or (), files, profile, view) if sandbox else None
    episode = running.run(task, settings, say, like, max_steps, options)
    if episode.end.reason:
        say(episode.end.reason)
    if as_json:
        answer_json(episode_json(episode))
    else:
        answer(f"{episode.end.outcome}: {episode.folder}")
    raise typer.Exit(episode.end.outcome != "finished")


@app.command()
def act(
    context: typer.Context,
    actions: Annotated[list[str], typer.Argument(metavar="ACTION...", help='Such as "click element: the OK button".')],
    grounder_url: shared.GrounderUrl = None,
    grounder_model: shared.GrounderModel = None,
    grounder_dialect: shared.GrounderDialect = None,
) -> None:
    """Perform actions written as text."""
    from pcagent.api import running
    from pcagent.core.action_text import format_action
    from pcagent.grounding.results import NotFound

    settings = shared.settings(context)
    for text, result in zip(actions, running.act(actions, settings), strict=True):
        if isinstance(result, NotFound):
            say(f"Not done: {text}. {result.reason}")
            raise typer.Exit(1)
        answer(format_action(result))


def _doubts(result: "Found | NotFound") -> dict[str, object]:
    from pcagent.grounding.results import Found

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
    as_json: shared.Json = False,
) -> None:
    """Find a target, without clicking it."""
    from pcagent.api import running
    from pcagent.grounding.results import Found

    settings = shared.settings(context)
    result = running.locate(text, settings, image)
    point = result.point if isinstance(result, Found) else None
    if as_json:
        x, y = point or (None, None)
        answer_json({"found": point is not None, "x": x, "y": y, "reason": result.reason} | _doubts(result))
    else:
        answer(f"{point or 'Not found.'} {result.reason}")
    raise typer.Exit(point is None)
