"""An evaluation's results as a Markdown page."""

import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from pcagent.evaluation.results import Result
from pcagent.evaluation.scores import Rate
from pcagent.store.files import write_whole
from pcagent.store.markdown import literal
from pcagent.store.schema import PAGE_FILE

REPORT_FILE = "report.md"
SHORT, LONG = 10, 50

# Each result is in the first of these that fits, and in no other.
_KINDS: dict[str, Callable[[Result], bool]] = {
    "impossible": lambda result: result.impossible,
    f"{LONG} steps or more": lambda result: result.length >= LONG,
    "with a surprise": lambda result: result.surprise,
    f"{SHORT + 1} to {LONG - 1} steps": lambda result: result.length > SHORT,
    f"up to {SHORT} steps": lambda result: True,
}


def groups(results: Sequence[Result]) -> dict[str, list[Result]]:
    """All of the agent's results, and then those of each kind of task. Faults of the set-up are in none."""
    found: dict[str, list[Result]] = {name: [] for name in ("all", *reversed(_KINDS))}
    for result in results:
        if not result.fault:
            found["all"].append(result)
            found[next(name for name, fits in _KINDS.items() if fits(result))].append(result)
    return {name: members for name, members in found.items() if members}


def success(results: Iterable[Result]) -> Rate:
    return Rate.of(result.success for result in results if not result.fault)


def success_by_kind(results: Sequence[Result]) -> dict[str, Rate]:
    return {name: success(members) for name, members in groups(results).items()}


def write_report(folder: Path, results: Sequence[Result], planned: int) -> None:
    write_whole(folder / REPORT_FILE, ("\n\n".join(_paragraphs(results, planned)) + "\n").encode())


def _paragraphs(results: Sequence[Result], planned: int) -> Iterator[str]:
    scored, faults = [r for r in results if not r.fault], [r for r in results if r.fault]
    yield "# Evaluation"
    yield from (f"Planner: {literal(planner)}" for planner in {result.planner for result in results})
    yield (
        f"{len(scored)} of {planned} tasks were scored, {len(faults)} met a fault of the set-up, and "
        f"{planned - len(results)} have not been run. In brackets are 95% Wilson intervals. Steps, seconds and tokens "
        "are medians for a task."
    )
    if scored:
        yield _scores("Tasks", groups(results))
        names = sorted({result.template for result in scored})
        yield _scores("Template", {name: [r for r in scored if r.template == name] for name in names})
    if causes := Counter(result.cause for result in scored if result.cause):
        yield "## Why the agent failed"
        yield _table(["Cause", "Tasks"], causes.most_common())
    if faults:
        yield "## Faults of the set-up"
        yield "These count neither way. The same command tries them again."
        yield _table(["Task", "Fault"], ([_link(result), literal(result.detail)] for result in faults))
    if any(result.decks for result in scored):
        yield "## Decks"
        yield "Overflow is estimated from font widths. The rubric is a model's opinion, and has no part in success."
        heads = ["Task", "Complete", "Overflows", "Overlaps", "Empty placeholders", "Distorted pictures", "Fonts"]
        yield _table([*heads, "Rubric"], (row for result in scored for row in _decks(result)))
    if scored:
        yield "## Every task"
        yield _table(["Episode", "Task", "Result", "Steps", "Seconds", "Tokens", "Detail"], map(_row, scored))


def _scores(heading: str, named: dict[str, list[Result]]) -> str:
    def medians(members: list[Result]) -> Iterator[str]:
        columns = zip(*((result.steps, result.seconds, result.tokens) for result in members), strict=True)
        return (f"{statistics.median(column):,.0f}" for column in columns)

    rows = ([literal(name), success(members), *medians(members)] for name, members in named.items())
    return _table([heading, "Success", "Steps", "Seconds", "Tokens"], rows)


def _decks(result: Result) -> Iterator[list[object]]:
    for deck in result.decks:
        complete = "" if deck.completeness is None else f"{deck.completeness:.0%}"
        opinion = f"{deck.rubric:g} of 5" if deck.rubric else "no score"
        rubric = f"{opinion}, by {literal(deck.rubric_by)}" if deck.rubric_by else ""
        counts = deck.overflows, deck.overlaps, deck.leftovers, deck.distorted, deck.fonts
        yield [_link(result), complete, *counts, rubric]


def _row(result: Result) -> list[object]:
    task = literal(result.task) + " *(with a surprise)*" * result.surprise
    costs = result.steps, f"{result.seconds:.0f}", f"{result.tokens:,}"
    return [_link(result), task, result.cause or "success", *costs, literal(result.detail)]


def _link(result: Result) -> str:
    name = literal(result.instance)
    return f"[{name}](episodes/{result.episode}/{PAGE_FILE})" if result.episode else name


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (heads, ["---"] * len(heads), *rows))
