"""Commands that look after the library of episodes."""

import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pcagent.cli.shared import EpisodeArgument, Json, answer, answer_json, app, say
from pcagent.core.errors import UserError

if TYPE_CHECKING:
    from pcagent.app.redacting import Preview

Yes = Annotated[bool, typer.Option("--yes", help="Do not ask. Nothing is asked outside a terminal either.")]


@app.command()
def ls(as_json: Json = False) -> None:
    """List the episodes, oldest first."""
    from pcagent.app import reports

    rows = list(reports.listing(say))
    if as_json:
        answer_json(rows)
    elif not rows:
        say("There are no episodes. Make one with `pcagent record`, or try `pcagent demo`.")
    else:
        for row in rows:  # The widths are known, and Rich would take as long as reading the library does.
            task = " ".join(str(row["task"] or "(no task)").split())
            answer(f"{row['id']}  {row['origin']:8} {row['outcome']:11} {row['steps']:4} steps  {task}")


@app.command()
def show(
    reference: EpisodeArgument,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write one page that holds it all.")] = None,
    as_json: Json = False,
) -> None:
    """Print an episode's steps, and write its page with pictures."""
    from pcagent.app import curating, reports
    from pcagent.app.home import library

    episode = library().find(reference)
    if html:
        from pcagent.ui.standalone import page

        curating.save_copy(episode, html, page(episode))
    if as_json:
        answer_json(reports.episode_json(episode))
    elif html:
        answer(html)
    else:
        for line in reports.episode_lines(episode):
            answer(line)


@app.command()
def edit(
    reference: EpisodeArgument,
    task: Annotated[str | None, typer.Option(metavar="TEXT", help="The task, as it should read.")] = None,
    difficulty: Annotated[Literal["easy", "medium", "hard"] | None, typer.Option()] = None,
) -> None:
    """Correct an episode's task or difficulty."""
    from pcagent.app import curating
    from pcagent.app.home import library

    if not task and not difficulty:
        raise UserError("There is nothing to change.", "Give --task or --difficulty.")
    curating.correct(library().find(reference), task, difficulty)


@app.command()
def redact(
    reference: EpisodeArgument,
    step: Annotated[list[str] | None, typer.Option(metavar="IDS", help="Steps to remove: 4, 4-9 or 4,7.")] = None,
    text: Annotated[
        list[str] | None, typer.Option("--text", metavar="TEXT", help="Text to remove, from pictures too.")
    ] = None,
    region: Annotated[
        list[str] | None, typer.Option(metavar="LEFT,TOP,RIGHT,BOTTOM", help="Pixels to blacken in every frame.")
    ] = None,
    matches: Annotated[
        str | None, typer.Option(metavar="NUMBERS", help="The matches to remove: 2, 1-3,7 or all. [default: sure ones]")
    ] = None,
    originals: Annotated[
        bool, typer.Option("--originals", help="Also from the recording it was cut from, or the run it resumes.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go, and change nothing.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Remove steps, text or a screen region from an episode and its copies, for good. It shows first what will go."""
    from pcagent.app import curating, redacting
    from pcagent.app.redaction_text import preview_lines, summary

    if not (step or text or region):
        raise UserError("There is nothing to redact.", "Give --step, --text or --region.")
    ids, boxes = curating.numbers_in(step or (), "steps"), list(map(curating.region_in, region or ()))
    if matches not in (None, "all"):
        curating.numbers_in([matches], "matches")  # A slip should not cost the wait for OCR.
    shown = redacting.preview(reference, ids, text or (), boxes, originals, _progress("Reading"))
    chosen = shown.sure if matches is None else _chosen(matches, shown)
    asks = _can_ask(yes) and not dry_run
    tell = answer if dry_run and not as_json else say
    for line in preview_lines(shown):
        tell(line)
    if shown.originals:
        tell(f"It was copied from {', '.join(shown.originals)}, which is left as it is unless you add --originals.")
    if (dry_run or asks) and (sheet := redacting.write_sheet(shown)):
        tell(f"A picture of the matches: {sheet}")
    if not (shown.changes or shown.matches):
        tell("Nothing was found. OCR can miss small or cut-off text: give --region for that.")
    elif asks and (chosen := _ask(shown, chosen)) is None:  # type: ignore[assignment]
        say("Nothing was changed.")
        raise typer.Exit(1)
    done = [] if dry_run else redacting.apply(shown, chosen, _progress("Writing"))
    if as_json:
        found = {name: value for name, value in asdict(shown).items() if name != "scopes"}
        paths = {name: list(map(str, found[name])) for name in ("elsewhere", "foreign")}
        answer_json(found | paths | {"chosen": chosen, "done": list(map(asdict, done))})
    elif not dry_run:
        answer(summary(done))
    if not dry_run and (left := len(shown.matches) - len(chosen)):
        say(f"Matches that were left: {left}. To remove them, run it again with --matches all.")
    if done and (step or text):
        say("Later frames may still show what a step typed, and OCR can miss text. Check with `pcagent show`.")


def _progress(doing: str) -> Callable[[int, int], None]:
    def show(done: int, total: int) -> None:
        if sys.stderr.isatty():
            print(f"\r{doing} frame {done} of {total}", end="\n" if done == total else "", file=sys.stderr, flush=True)

    return show


def _chosen(text: str, shown: "Preview") -> list[int]:
    from pcagent.app.curating import numbers_in

    every = [match.number for match in shown.matches]
    chosen = every if text == "all" else sorted(numbers_in([text], "matches"))
    if unknown := set(chosen) - set(every):
        raise UserError(f"There is no match {min(unknown)}.", f"{len(every)} were found, which --dry-run lists.")
    return chosen


def _ask(shown: "Preview", chosen: list[int]) -> list[int] | None:
    """None for a no."""
    while True:
        if shown.matches:
            listed = ",".join(map(str, chosen)) or "none"
            reply = _reply(f"Remove for good, with matches {listed}? [y/N, other numbers, or all]")
        else:
            reply = _reply("Remove for good? [y/N]")
        if reply in ("y", "yes"):
            return chosen
        if reply in ("", "n", "no") or not shown.matches:
            return None
        try:
            chosen = _chosen(reply, shown)
        except UserError as error:
            say(error.problem)


def _can_ask(yes: bool) -> bool:
    return not yes and sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def _reply(question: str) -> str:
    print(question, end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower()


@app.command()
def rm(
    references: Annotated[list[str], typer.Argument(metavar="EP...")],
    copies: Annotated[
        bool, typer.Option("--copies", help="Also delete episodes that were cut or resumed from them.")
    ] = False,
) -> None:
    """Delete episodes, for good."""
    from pcagent.app import curating
    from pcagent.app.home import library

    folders = list(dict.fromkeys([library().locate(reference) for reference in references]))
    others, recordings = curating.sharing_steps(folders), curating.recordings_of(folders)
    for folder in [*others, *folders] if copies else folders:
        curating.remove(str(folder))
        answer(
            f"Removed the episode from {folder}, and kept the other files" if folder.exists() else f"Removed {folder}"
        )
    if remaining := recordings if copies else others + recordings:
        say(f"These hold the same steps, and remain. To delete them: pcagent rm {' '.join(f.name for f in remaining)}")


@app.command("import")
def import_(path: Annotated[Path, typer.Argument(metavar="PATH", help="A file, or a folder to search.")]) -> None:
    """Add packs, and PC Tracker and AgentNet recordings, to the library."""
    from pcagent.app.importing import import_path

    new = known = problems = 0
    for result in import_path(path):
        for problem in result.problems:
            say(str(problem))
        problems += len(result.problems)
        if result.id:
            say(f"Imported {result.source}" if result.new else f"The library has {result.source} already.")
            answer(result.id)
            new, known = new + result.new, known + (not result.new)
    say(f"New episodes: {new}. Already there: {known}. Problems: {problems}.")
    raise typer.Exit(1 if problems else 0)


@app.command()
def pack(
    reference: EpisodeArgument,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="[default: ID.pcagent.zip]")] = None,
) -> None:
    """Put an episode into one file, to send to someone."""
    from pcagent.app import curating

    answer(curating.pack(reference, out))
