"""Says how a run, or a table of them, went: on the two streams, in a file, and to --notify."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from pcagent.cli.shared import answer, answer_json, answer_table, harmless, say
from pcagent.core.errors import UserError

if TYPE_CHECKING:
    from pcagent.app.home import Episode
    from pcagent.app.rows import Batch

_CELL_WIDTH = 40
_HEADLINES = {0: "Done", 1: "Not all done", 2: "Could not go on", 130: "Stopped"}


class Report:
    def __init__(self, results: Path | None, as_json: bool) -> None:
        self._results, self._as_json = results, as_json
        self.summary: list[str] = []

    def check(self, table: Path | None) -> None:
        from pcagent.app import reports

        if self._results:
            reports.check_results_file(self._results, table)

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
        from pcagent.app import reports

        end = episode.end
        for line in *reports.verdict_lines(episode), *filter(None, [advice]):
            self._say(line)
        lines = [*(f"{name}: {value}" for name, value in episode.values.items()), *filter(None, [episode.answer])]
        lines.append(f"{end.outcome}: {episode.folder}")
        self.summary += [*lines, *([f"{len(episode.records)} records"] if episode.records else [])]
        if self._as_json:
            answer_json(reports.episode_json(episode))
        else:
            if episode.records and not self._results:
                answer_table(reports.tabulate_run(episode), _CELL_WIDTH)
            answer("\n".join(lines))
        if self._results:
            self._write(self._results, reports.tabulate_run(episode))
        raise typer.Exit(end.outcome != "finished")

    def rows(self, batch: "Batch", advice: str | None = None) -> None:
        from pcagent.app import reports

        results = batch.results
        if self._as_json:
            answer_json([asdict(result) for result in results])
        else:
            answer_table(reports.brief_table(results), _CELL_WIDTH)
        for line in *reports.summary(results), *filter(None, [advice]):
            self._say(line)
        self.summary += [*batch.notes(), *reports.troubles(results)]
        if self._results:
            self._write(self._results, reports.tabulate(results))
        if batch.error:
            raise batch.error
        raise typer.Exit(not batch.complete or any(result.outcome in ("failed", "interrupted") for result in results))

    def _say(self, line: str) -> None:
        say(line)
        self.summary.append(line)

    def _write(self, path: Path, table: Sequence[Sequence[str]]) -> None:
        from pcagent.app import reports

        reports.write_results(path, table)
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
