"""What the commands share: the application, its options, and the two output streams."""

import json
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from pcagent.app.settings import Settings

app = typer.Typer(
    help="Show a computer how you work, then leave the work to it. Start with `pcagent demo`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

EpisodeArgument = Annotated[str, typer.Argument(metavar="EP", help="An id, a unique prefix, a folder or `latest`.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server.")]
ModelName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A model at --base-url, or anthropic:, openai:, gemini:, ollama: or local:NAME."),
]
Dialect = Annotated[str | None, typer.Option(metavar="D", help="The planner's syntax. [default: by its name]")]
GrounderUrl = Annotated[str | None, typer.Option(metavar="URL", help="A server for the pointing model.")]
GrounderModel = Annotated[
    str | None, typer.Option(metavar="NAME", help="A pointing model at --grounder-url, or local:FOLDER_OR_HUB_ID.")
]
GrounderDialect = Annotated[
    str | None, typer.Option(metavar="D", help="The pointing model's syntax. [default: by its name]")
]
Screenshot = Annotated[
    str | None, typer.Option(metavar="WxH", help="Scale the planner's screenshots to fit. [default: 1920x1200]")
]

Allow = Annotated[list[str] | None, typer.Option(metavar="WORD", help="Consent to a risky word or program.")]
Exclude = Annotated[
    list[str] | None, typer.Option(metavar="TEXT", help="Leave out windows whose title or application has this.")
]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Do the jobs on this Ray cluster: HOST:PORT or auto.")]
Desktop = Annotated[
    str | None, typer.Option(metavar="URL", help="vnc://HOST:PORT, or local. [default: local, this screen]")
]
ScreenSize = Annotated[str | None, typer.Option(metavar="WxH", help="The sandbox's size. [default: 1920x1080]")]
Open = Annotated[
    list[str] | None,
    typer.Option("--open", metavar="WHAT", help="A program with its arguments, a file, a folder or a URL. Repeatable."),
]
Files = Annotated[Path | None, typer.Option(metavar="DIR", help="The sandbox's documents folder.")]
Profile = Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the sandbox's sign-ins and settings here.")]
View = Annotated[bool, typer.Option("--view", help="Show the sandbox in a window.")]


def settings(context: typer.Context) -> "Settings":
    """The settings, overridden by those of the command's flags that have a setting's name."""
    from pcagent.app.settings import Settings

    flags = {name: value for name, value in context.params.items() if name in Settings.model_fields}
    more = flags.pop("exclude", None) or ()  # These add to the setting.
    loaded = Settings.load(**flags)
    loaded.exclude += more
    return loaded


def say(text: str) -> None:
    """Progress and errors."""
    with suppress(OSError):  # A closed terminal must not keep an episode from being saved.
        print(harmless(text), file=sys.stderr, flush=True)


def answer(text: object) -> None:
    """Results."""
    print(harmless(str(text)), flush=True)


def answer_table(lines: Sequence[Sequence[object]], widest_cell: int | None = None) -> None:
    """One line for each, in columns. It is never fitted to the terminal, so that `grep` finds whole lines."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(no_wrap=True, max_width=widest_cell) for _ in lines[0])
    table = Table(*columns, box=None, show_header=False, pad_edge=False)
    for line in lines:
        table.add_row(*(Text(harmless(" ".join(str(cell).split()))) for cell in line))
    for segments in Console(width=sys.maxsize).render_lines(table, pad=False):
        answer("".join(segment.text for segment in segments).rstrip())


def answer_json(value: object, indent: int | None = 2) -> None:
    print(json.dumps(value, indent=indent), flush=True)


def harmless(text: str) -> str:
    """Window titles and models' words must not reach the terminal as control sequences."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)
