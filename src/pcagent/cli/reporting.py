"""Says how a run, or a table of them, went: on the two streams, in a file, and to --notify."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from pcagent.cli.library import episode_json
from pcagent.cli.shared import answer, answer_json, harmless, say
from pcagent.core.errors import UserError

if TYPE_CHECKING:
    from pcagent.batch.runner import Batch
    from pcagent.store.episode import Episode

_CELL_WIDTH = 40
_HEADLINES = {0: "Done", 1: "Not all done", 2: "Could not go on", 130: "Stopped"}


class Report:
    def __init__(self, results: Path | None, as_json: bool) -> None:
        self._results, self._as_json = results, as_json
        self.summary: list[str] = []

    def check(self, *inputs: Path | None) -> None:
        """Refuses now a results file that could not be written at the end."""
        from pcagent.store.tables import check_writable

        if path := self._results:
            check_writable(path)
            if path.exists() and any(each and each.exists() and path.samefile(each) for each in inputs):
                raise UserError("--results would overwrite the table itself.", "Name another file.")

    def dry_run(self, plan: Sequence[str], rows: Sequence[dict[str, object]] | None = None) -> None:
        self.summary += ["This was a dry run.", *plan]
        if not self._as_json:
            tasks = (f"row {row['row']}: {row['task']}" for row in rows or () if row["next"] == "run")
            answer("\n".join([*plan, *tasks]))
        elif rows is None:
            answer_json({"plan": plan})
        else:
            answer_json({"plan": plan, "rows": rows}, indent=None)  # To indent 100,000 rows takes seconds.

    def run(self, episode: "Episode", advice: str | None = None) -> None:
        from pcagent.batch.results import UNPROVED, tabulate_run
        from pcagent.store.markdown import picture_of

        end = episode.end
        if end.outcome == "finished":
            doubt = end.reason or UNPROVED
            self._say(
                f"Verified: {end.evidence}. {end.reason or ''}".strip() if end.evidence else f"Unverified. {doubt}"
            )
        elif end.reason:
            self._say(end.reason)
        if end.outcome in ("failed", "stuck") and (picture := picture_of(episode, None)):
            self._say(f"The screen at that moment: {episode.folder / picture}")
        if advice:
            self._say(advice)
        lines = [*(f"{name}: {value}" for name, value in episode.values.items()), *filter(None, [episode.answer])]
        lines.append(f"{end.outcome}: {episode.folder}")
        self.summary += [*lines, *([f"{len(episode.records)} records"] if episode.records else [])]
        if self._as_json:
            answer_json(episode_json(episode))
        else:
            if episode.records and not self._results:
                _print_table(tabulate_run(episode))
            answer("\n".join(lines))
        if self._results:
            self._write(self._results, tabulate_run(episode))
        raise typer.Exit(end.outcome != "finished")

    def rows(self, batch: "Batch", advice: str | None = None) -> None:
        from pcagent.batch.results import summary, tabulate, troubles

        results = batch.results
        if self._as_json:
            answer_json([asdict(result) for result in results])
        else:
            brief = [replace(result, files=[Path(file).name for file in result.files]) for result in results]
            _print_table([line[:-1] for line in tabulate(brief)])
        for line in *summary(results), *filter(None, [advice]):
            self._say(line)
        self.summary += [*batch.notes(), *troubles(results)]
        if self._results:
            self._write(self._results, tabulate(results))
        if batch.error:
            raise batch.error
        raise typer.Exit(not batch.complete or any(result.outcome in ("failed", "interrupted") for result in results))

    def _say(self, line: str) -> None:
        say(line)
        self.summary.append(line)

    def _write(self, path: Path, table: Sequence[Sequence[str]]) -> None:
        from pcagent.store.tables import write_table

        write_table(path, table[0], table[1:])
        self.summary.append(f"The results are in {path.absolute()}")


@contextmanager
def notifying(command: str | None, secrets: Sequence[str], subject: str, report: Report) -> Iterator[None]:
    """However the block ends."""
    if command is None:
        yield
        return
    from pcagent.app.notifying import Notifier

    notifier, status, trouble = Notifier(command, secrets), 0, []
    try:
        yield
    except typer.Exit as ending:
        status = int(ending.exit_code)
        raise
    except UserError as error:
        status, trouble = 2, [str(error)]
        raise
    except KeyboardInterrupt:
        status = 130
        raise
    except Exception as error:
        status, trouble = 1, [f"pcagent has crashed: {error!r}"]
        raise
    finally:
        lines = [f"{_HEADLINES[status]}: {' '.join(subject.split())}", *trouble, *report.summary]
        notifier.send(harmless("\n".join(lines)), status, say)


def _print_table(lines: list[list[str]]) -> None:
    from rich.cells import cell_len, set_cell_size

    table = [[" ".join(cell.split()) for cell in line] for line in lines]
    widths = [min(_CELL_WIDTH, max(map(cell_len, column))) for column in zip(*table, strict=True)]
    for line in table:
        cells = (c if cell_len(c) <= w else set_cell_size(c, w - 1) + "…" for c, w in zip(line, widths, strict=True))
        answer("  ".join(map(set_cell_size, cells, widths)).rstrip())
