"""A web form in Chromium, shown once by a script and then filled for each row of a table."""

import csv
import json
import os
import shutil
import signal
import subprocess
from contextlib import closing, suppress

import psutil
import pytest

from pcagent.app.desktops import SandboxOptions
from pcagent.app.scripting import demonstrate
from pcagent.desktop.x11.applications import APPLICATIONS
from tests.support import registry as service
from tests.support.bench import PCAGENT, eventually, pcagent

pytestmark = pytest.mark.skipif(not APPLICATIONS["chromium"].program.path(), reason="Chromium is not installed")
KEPT = "HOME", "PCAGENT_HOME", "PYTHONPATH"


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    with closing(service.Registry()) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PCAGENT_HOME", str(tmp_path_factory.mktemp("home")))
        script, options = [*service.REGISTER, service.READ_TICKET], SandboxOptions("1024x768", [server.url])
        yield server, demonstrate(service.SHOWN, script, options, print)


@pytest.fixture
def registry(shown, library):
    server, demonstration = shown
    library.prepare()
    shutil.copytree(demonstration.folder, library.folder / demonstration.id)
    server.reset()
    return server


def command(registry, table, text, *flags):
    table.write_text(text, encoding="utf-8")
    where = "--sandbox", "--size", "1280x800", "--open", registry.url
    return "run", service.TASK, "--rows", str(table), *where, "--json", *flags


def test_each_row_gets_its_own_answer_and_a_failed_one_spoils_nothing(registry, tmp_path):
    text = "\ufeffGuests\n\nName;Email\n=Bob & <Co>;bob@x.org\nSøren Иван;sue@x.org\n;\nNo Mail;none\n007;bond@x.org\n"
    registry.delays["Søren Иван"] = 2
    run = command(registry, tmp_path / "in.csv", text, "--results", tmp_path / "out.csv")
    result = pcagent(*run)

    assert result.returncode == 1, result.stderr
    assert registry.entries == [("=Bob & <Co>", "bob@x.org"), ("Søren Иван", "sue@x.org"), ("007", "bond@x.org")]
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [(row["name"], row["outcome"], row["ticket"]) for row in csv.DictReader(file)] == [
            ("'=Bob & <Co>", "finished", "T-0001"),
            ("Søren Иван", "finished", "T-0002"),
            ("No Mail", "failed", ""),
            ("007", "finished", "T-0003"),
        ]
    assert json.loads(pcagent(*run).stdout) == json.loads(result.stdout)
    assert len(registry.entries) == 3
    respelt = ["run", service.TASK.upper() + ".", *run[2:], "--dry-run"]
    assert "0 of 4 rows to do" in pcagent(*respelt).stdout
    assert json.loads(pcagent(*run, "--retry-failed", "--dry-run").stdout)["rows"] == []
    [again] = json.loads(pcagent(*run, "--redo", 3, "--dry-run").stdout)["rows"]
    assert (again["next"], again["task"]) == ("run", "Register No Mail with the address none")


def test_a_row_that_was_killed_is_flagged_and_not_sent_twice(registry, tmp_path):
    registry.delays["Bo"] = 30
    run = command(registry, tmp_path / "in.csv", "name,email\nBo,b@x.org\nCy,c@x.org\nDi,d@x.org\n")
    with subprocess.Popen([*PCAGENT, *run], env=os.environ) as process:
        eventually(lambda: registry.entries)
        process.send_signal(signal.SIGSTOP)
        meanwhile = pcagent(*run)
        process.kill()
    assert "another pcagent" in meanwhile.stderr
    again = pcagent(*run, "--jobs", 2)
    assert [row["outcome"] for row in json.loads(again.stdout)] == ["interrupted", "finished", "finished"]
    assert (again.returncode, sorted(name for name, _ in registry.entries)) == (1, ["Bo", "Cy", "Di"])
    assert "--redo 1" in again.stderr


WITH_A_LOOKUP = """
format: 1
task: Register {name}
params: {name: {}}
steps:
  - {fill: {label: Name}, text: "{name}"}
  - {fill: {label: Email}, text: a@x.org}
  - {click: {role: button, name: Register}, commits: true}
  - expect: {text: "Welcome aboard, {name}"}
lookup:
  - if: {visible: {name: "Guest {name}"}}
    then: [end: done]
    else: [end: not done]
"""


def kill_browser(process):
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if "chromium" in child.name():
                child.kill()


def test_under_cron_a_browser_that_dies_before_or_after_submit_sends_no_row_twice(registry, tmp_path):
    registry.delays["Cy"], registry.listing = 30, True
    (tmp_path / "job.yaml").write_text(WITH_A_LOOKUP)
    (tmp_path / "in.csv").write_text("name\nBo\nCy\n")
    flags = "--sandbox", "--size", "800x600", "--open", registry.url, "--notify", "tee summary.txt", "--json"
    cron = {"PATH": "/usr/bin:/bin"} | {name: os.environ[name] for name in KEPT if name in os.environ}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    run = *PCAGENT, "run", "job.yaml", "--rows", "in.csv", *flags
    with subprocess.Popen(run, env=cron, cwd=tmp_path, start_new_session=True, **streams) as process:
        next(line for line in process.stderr if "1. fill" in line)
        kill_browser(process)
        eventually(lambda: "Cy" in registry.tickets)
        kill_browser(process)
        results, said = process.communicate()
    assert (process.returncode, [name for name, _ in registry.entries]) == (0, ["Bo", "Cy"]), said
    assert ["found it done" in row["reason"] for row in json.loads(results)] == [False, True]
    assert (tmp_path / "summary.txt").read_text() == "Done: job.yaml, for in.csv\n2 finished.\n"


SIGNING_IN = """
format: 1
task: Approve {number}
params: {number: {}}
setup:
  - if: {visible: {role: button, name: Log in}}
    then:
      - {fill: {label: Password}, secret: WORD}
      - click: {role: button, name: Log in}
steps:
  - {click: {role: button, name: Approve, in: {role: row, has: "{number}"}}, commits: true}
  - expect: {text: "Log: {*} {number}"}
"""


def test_signing_in_does_not_cost_each_row_a_fresh_desktop(site, tmp_path, monkeypatch):
    monkeypatch.setenv("WORD", "open sesame")
    (tmp_path / "job.yaml").write_text(SIGNING_IN)
    (tmp_path / "in.csv").write_text("number\nR2\nR1\n")
    flags = "--sandbox", "--size", "1280x800", "--open", f"{site}/queue.html?locked=1", "--secret", "WORD", "--json"
    result = pcagent("run", "job.yaml", "--rows", "in.csv", *flags, cwd=tmp_path)
    assert "Log: in R2 R1" in json.loads(result.stdout)[1]["reason"], result.stderr


def test_a_row_that_cannot_be_run_fails_with_its_reason_when_it_is_redone_too(registry, tmp_path):
    text = "name,email,proof\nBo,b@x.org,T-0001\nCy,c@x.org,\n"
    result = pcagent(*command(registry, tmp_path / "in.csv", text, "--expect", "text:{proof}", "--redo", "2"))
    done, refused = json.loads(result.stdout)
    assert (done["outcome"], refused["outcome"], registry.entries) == ("finished", "failed", [("Bo", "b@x.org")])
    assert "--expect is empty" in refused["reason"]


@pytest.mark.long
def test_a_model_gets_past_a_pop_up_and_a_renamed_button_and_hands_back(registry, model):
    registry.nagging, registry.button = True, "Sign up"
    model.plan("click element: the OK button", "click element: the Sign up button")
    task = service.TASK.format(name="Grace Hopper", email="grace@x.org")
    result = pcagent("run", task, *model.flags, "--sandbox", "--size", "1280x800", "--open", registry.url, "--json")

    assert result.returncode == 0, result.stderr
    assert (registry.entries, len(model.requests)) == ([("Grace Hopper", "grace@x.org")], 2)
    assert '-> click element: the "Register" button' in model.said(1)
    assert json.loads(result.stdout)["steps"][-2]["value"] == "T-0001"


@pytest.mark.parametrize(
    ("text", "flags", "complaint"),
    [
        ("name,mail\nBo,b@x.org\n", [], "email"),
        ("name,email\nBo,b@x.org\n", ["--expect", "file:{ticket}.pdf"], "ticket"),
        ("name,email\nBo,b@x.org\n", ["--redo", "2"], "no row 2"),
        ("name,email\nBo,b@x.org\n", ["--results", "out.pdf"], ".xlsx"),
    ],
)
def test_what_is_wrong_with_a_table_is_said_before_anything_starts(registry, library, tmp_path, text, flags, complaint):
    result = pcagent(*command(registry, tmp_path / "in.csv", text, *flags))
    assert (result.returncode, len(library.folders())) == (2, 1)
    assert complaint in result.stderr
