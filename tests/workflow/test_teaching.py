"""Teaching, in Chromium, by a scripted person. The page's own log is the truth."""

import json
import shlex
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import quote

import pytest

import pcagent
from benchmarks.outside import person as people
from pcagent.app.approval import Approval
from pcagent.app.options import RunOptions
from pcagent.app.settings import Settings
from pcagent.app.teaching import Teaching, TeachOptions
from pcagent.datasets.exporting.samples import Needs, Samples
from pcagent.prompts.planner import Style
from pcagent.store.episode import Episode
from pcagent.workflow import checks, driver
from pcagent.workflow.library import closest
from tests.support.bench import PCAGENT, Bench, eventually

JOB = """\
format: 1
task: Add {name}   # Ask Ann first.
params: {name: {example: Nora}}
steps:
  - fill: {role: field, label: Name}
    text: '{name}'
  # It sends an email too.
  - click: {role: button, name: Save}   # The blue one.
    commits: true
    timeout: 1
  - {expect: {text: "{name} was added."}, timeout: 1}
"""
EACH = """\
format: 1
task: Add {names}
params: {names: {}}
steps:
  - for_each: name
    list: "{names}"
    do:
      - {fill: {label: Name}, text: "{name}"}
      - {click: {role: button, name: Save}, commits: true}
      - expect: {text: "{name} was added."}
"""


@pytest.fixture(scope="module")
def _browser(tmp_path_factory, site):
    with closing(Bench(tmp_path_factory.mktemp("files"))) as bench:
        bench.open_page(f"{site}/staff.html")
        yield bench


class Staff:
    def __init__(self, bench, site, path):
        self.bench, self._site, self.path = bench, site, path
        self.person = people.Person(bench.desktop, bench.environ, seed="staff")
        self.said, self.diffs = [], []
        path.write_text(JOB, encoding="utf-8")

    @property
    def log(self):
        texts = eventually(lambda: [e.name for e in self.bench.desktop.elements() if e.name.startswith("Log:")])
        return texts[0].split()[1:]

    @property
    def text(self):
        return self.path.read_text(encoding="utf-8")

    def open(self, **changes):
        query = "&".join(f"{name}={quote(value)}" for name, value in changes.items())
        self.bench.do("hotkey (ctrl, l)", f"type text: {self._site}/staff.html?{query}", "press key: enter")

    def click(self, *names):
        for name in names:
            self.person.click(name, "button")

    def teach(self, values, *turns, agrees=True, **wanted):
        """Each turn is what the person does when the run hands over."""
        turns, done, work = list(turns), threading.Event(), []

        def take(turn):
            try:
                turn()
            finally:
                done.set()

        def say(text):
            print(text)
            self.said.append(text)
            if text.startswith("Your turn"):
                work.append(pool.submit(take, turns.pop(0)))

        def accept(diff):
            print(diff)
            self.diffs.append(diff)
            return agrees

        options = RunOptions(workflow=self.path, values=values)
        approval = Approval(options, Settings(), say)
        with ThreadPoolExecutor(1) as pool:
            episode = Teaching(options, TeachOptions(**wanted), Settings(), approval, accept, done=done).run()
        assert [each.result() for each in work]
        assert not turns
        return episode

    def run(self, **values):
        episode = pcagent.run(self.path, values=values)
        assert episode.evidence, episode.reason


@pytest.fixture
def staff(_browser, site, tmp_path, monkeypatch):
    for name in "DISPLAY", "DBUS_SESSION_BUS_ADDRESS":
        monkeypatch.setenv(name, _browser.environ[name])
    monkeypatch.setattr(driver, "PATIENCE_SECONDS", 1)
    monkeypatch.setattr(checks, "COMPLAINT_SECONDS", 0.2)
    monkeypatch.setattr(people, "REST", 0.25)
    monkeypatch.setattr(people, "TYPO_CHANCE", 0)
    return Staff(_browser, site, tmp_path / "job.yaml")


def test_the_command_that_a_failed_run_names_teaches_a_renamed_button(staff, library):
    staff.open(button="Store")
    failed = staff.bench.pcagent("run", staff.path, "--set", "name=Ada")
    _, *command = shlex.split(failed.stderr.partition("as it is now: ")[2].splitlines()[0])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PCAGENT, *command, "--json"], env=staff.bench.environ, text=True, **pipes) as process:
        for line in process.stderr:
            print(line, end="")
            if line.startswith("To hand back"):
                staff.click("Store")
                print(file=process.stdin, flush=True)
            elif line.startswith("Write this"):
                assert staff.text == JOB
                print("y", file=process.stdin, flush=True)
        assert json.load(process.stdout)["evidence"]
    assert staff.text == JOB.replace("name: Save", "name: Store")
    assert staff.log == ["Ada"]
    [correction] = [episode for episode in map(Episode, library.folders()) if episode.header.corrects]
    [sample] = Samples(correction, Style(), Needs()).build()
    assert (len(library.folders()), sample.entry.step.action.kind) == (3, "click")
    assert correction.id not in [shown.id for shown in closest(library, correction.task)]


def test_what_a_killed_teach_had_recorded_goes_with_the_next_command(staff, library):
    def recordings():
        return [path for path in library.folder.parent.rglob("episode.json") if '"human"' in path.read_text()]

    staff.open()
    command = [*PCAGENT, "teach", staff.path, "--set", "name=Ada", "--step", "1"]
    with subprocess.Popen(command, env=staff.bench.environ, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert any(line.startswith(b"To hand back") for line in process.stderr)
        assert (staff.bench.pcagent("ls").returncode, len(recordings())) == (0, 1)
        process.kill()
    assert len(recordings()) == 1
    assert (staff.bench.pcagent("ls").returncode, recordings()) == (0, [])


def test_a_required_field_is_filled_before_the_commit_from_a_new_parameter(staff):
    staff.open(team="required")
    episode = staff.teach(["name=Ada", "team=Sales"], lambda: (staff.person.fill("Team", "Sales"), staff.click("Save")))
    assert episode.end.evidence
    staff.run(name="Bo", team="Stores")
    assert staff.log == ["Ada/Sales", "Bo/Stores"]


def test_a_loop_goes_on_with_a_handler_and_a_branch_and_commits_each_item_once(staff):
    staff.path.write_text(EACH, encoding="utf-8")
    staff.open(notice="1", confirm="1")
    episode = staff.teach(["names=Ada, Bo"], lambda: staff.click("OK"), lambda: staff.click("Confirm"))
    assert episode.end.evidence
    assert staff.log == ["Ada", "Bo"]
    assert "handlers:\n  - if: {visible: {name: The office is closed on Friday.}}" in staff.text
    assert '      - if: {visible: {name: "Do you want to add {name}?"}}' in staff.text


def test_a_models_repair_is_written_only_when_asked_for_and_spares_later_rows_the_model(staff, model, tmp_path):
    staff.open(button="Store")
    (rows := tmp_path / "rows.csv").write_text("name\nAda\nBo\nCy\n", encoding="utf-8")
    model.otherwise = 'Thought: It has been renamed.\nAction: click element: the "Store" button'
    first = staff.bench.pcagent("run", staff.path, "--rows", rows, "--limit", 1, *model.flags, stdin=subprocess.DEVNULL)
    assert "+  - click: {role: button, name: Store}   # The blue one." in first.stderr
    assert "In all, stand-in: 1 call, 100 tokens in" in first.stderr
    assert staff.text == JOB
    print(staff.bench.pcagent("run", staff.path, "--rows", rows, "--learn", *model.flags).stderr)
    assert staff.text == JOB.replace("name: Save", "name: Store")
    assert (staff.log, len(model.requests)) == (["Ada", "Bo", "Cy"], 2)
