"""--notify, --results and --json, with no desktop."""

import json
import shlex
import sys
from dataclasses import replace

import openpyxl
import pytest
import typer
from typer.testing import CliRunner

from pcagent.app import notifying as notifier
from pcagent.app import reports, running
from pcagent.batch.results import Result
from pcagent.cli.reporting import Report, notifying
from pcagent.cli.shared import answer_table, app
from pcagent.core.actions import Read
from pcagent.core.errors import UserError
from pcagent.core.steps import End, Step
from tests.support.bench import pcagent

JOB = 'format: 1\ntask: Greet {name}\nparams: {name: {}}\nsteps: [type: "{name|word 2 of 2}"]'
KEEP = (
    "import os, sys; status, secret = (os.environ.get(name) for name in ('PCAGENT_EXIT_STATUS', 'PIN'));"
    "open(sys.argv[1], 'wb').write(f'{status} {secret} '.encode() + sys.stdin.buffer.read()); print('sent')"
)


@pytest.fixture
def mail(tmp_path):
    """A command that keeps what it is given, and a function that gives that."""
    kept = tmp_path / "a mail"
    return shlex.join([sys.executable, "-c", KEEP, str(kept)]), lambda: kept.read_text(encoding="utf-8")


def episode_with(library, end, *steps):
    writer = library.create("agent", "Read it")
    writer.add_steps(list(steps))
    return writer.close(end)


def test_a_refusal_reaches_the_command_as_text_and_no_secret_does(tmp_path, mail, monkeypatch):
    monkeypatch.setenv("PIN", "1234")
    task = "Greet Zoë $(touch hacked); {name}"
    result = pcagent("run", task, "--rows", "absent.csv", "--secret", "PIN", "--notify", mail[0], cwd=tmp_path)
    assert (result.returncode, result.stdout, (tmp_path / "hacked").exists()) == (2, "", False)
    assert mail[1]().startswith(f"2 None Could not go on: {task}, for absent.csv\nCannot read absent.csv")


def test_a_dry_run_gives_json_and_tries_the_command(tmp_path, mail):
    (tmp_path / "job.yaml").write_text(JOB)
    (tmp_path / "in.csv").write_text("name\nAl Kay\nBo\nCy Li\n")
    result = pcagent("run", "job.yaml", "--rows", "in.csv", "--dry-run", "--json", "--notify", mail[0], cwd=tmp_path)
    rows = json.loads(result.stdout)["rows"]
    assert [(row["next"], row["task"]) for row in rows] == [
        ("run", "Greet Al Kay"),
        ("refuse", None),
        ("run", "Greet Cy Li"),
    ]
    assert '"Bo" has 1' in rows[1]["reason"]
    assert mail[1]().endswith("2 of 3 rows to do\n")


def test_a_table_keeps_its_columns_with_wide_marked_up_and_long_cells(capsys):
    answer_table([["row", "name", "outcome"], [1, "姚期智", "[red]x[/]"], [2, "Bartholomew\nKay", "\x1b[2J"]], 9)
    assert capsys.readouterr().out.splitlines() == [
        "row  name       outcome",
        "1    姚期智     [red]x[/]",
        "2    Bartholo…  \ufffd[2J",
    ]


def test_a_long_table_is_printed_without_the_later_rows_that_are_still_to_do(monkeypatch):
    monkeypatch.setattr(reports, "MAX_ROWS_SHOWN", 2)
    results = [Result(row, {"name": "Al"}, "failed" if row == 4 else "pending") for row in range(1, 6)]
    assert [line[0] for line in reports.brief_table(results)] == ["row", "1", "2", "4"]


def test_redo_names_a_loops_items_in_a_single_run(tmp_path, monkeypatch):
    given = []
    monkeypatch.setattr(running, "run", lambda task, options, *_: given.append(options.redo) or sys.exit())
    CliRunner().invoke(app, ["run", "job.yaml", "--redo", "Kay, Al", "--redo", "7"])
    assert given == [["Kay, Al", "7"]]
    (tmp_path / "job.yaml").write_text(JOB)
    result = pcagent("run", "job.yaml", "--set", "name=Al Kay", "--redo", "all", cwd=tmp_path)
    assert (result.returncode, "a loop that commits" in result.stderr) == (2, True)


def test_a_single_run_that_fails_is_reported(library, mail):
    episode, report = episode_with(library, End("failed", reason="That row is not there.")), Report(None, False)
    with pytest.raises(typer.Exit), notifying(mail[0], (), "Read it", report):
        report.run(episode)
    assert mail[1]() == f"1 None Not all done: Read it\nThat row is not there.\nfailed: {episode.folder}\n"


@pytest.mark.parametrize(("error", "start"), [(KeyboardInterrupt, "130 None Stopped"), (KeyError, "1 None Not all")])
def test_a_stop_and_a_crash_are_reported(mail, error, start):
    with pytest.raises(error), notifying(mail[0], (), "Read it", Report(None, False)):
        raise error
    assert mail[1]().startswith(start)


@pytest.mark.parametrize("command", ["", "no-such-program --to me", "tee 'open"])
def test_a_command_that_cannot_be_started_is_refused_beforehand(command):
    with pytest.raises(UserError, match="--notify"):
        notifier.Notifier(command)


@pytest.mark.parametrize(("code", "complaint"), [("exit(3)", "status 3"), ("import time; time.sleep(30)", "was ended")])
def test_a_command_that_fails_or_hangs_is_only_said(monkeypatch, code, complaint):
    monkeypatch.setattr(notifier, "PATIENCE_SECONDS", 30 if "exit" in code else 0.2)
    said = []
    notifier.Notifier(shlex.join([sys.executable, "-c", code])).send("x" * 100_000, 0, said.append)
    assert complaint in said[-1]


@pytest.mark.parametrize(
    ("records", "table"),
    [
        (((("id", "007"), ("sum", "=1+1")), (("id", "1/2"),)), [("id", "sum"), ("007", "=1+1"), ("1/2", None)]),
        ((), [("phone",), ("0123",)]),
    ],
)
def test_a_single_run_saves_its_records_or_else_its_values_as_text(library, tmp_path, capsys, records, table):
    read = Step(1, None, Read("it", "phone"), value="0123")
    episode = episode_with(library, replace(End("finished"), records=records), read)
    with pytest.raises(typer.Exit):
        Report(tmp_path / "out.xlsx", True).run(episode)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert list(sheet.values) == table
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    assert json.loads(capsys.readouterr().out)["records"] == [dict(record) for record in records]
