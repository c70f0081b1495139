"""Workflows that decide and repeat, on a paged list in Chromium. The page's own log is the truth."""

from contextlib import closing

import pytest

from benchmarks.outside.person import Person
from pcagent.app import compiling, running
from pcagent.app.approval import Approval
from pcagent.app.options import RunOptions
from pcagent.app.settings import Settings
from pcagent.core.errors import UserError
from pcagent.workflow import driver, files
from tests.support.bench import Bench, eventually
from tests.support.recording import recording

EACH = """
steps:
  - for_each: number
    shown: {role: cell, column: Number%s}
    do:
      - {read: {role: cell, column: Name, in: &row {role: row, has: "{number}"}}, as: who}
      - {click: {role: button, name: Approve, in: *row}, commits: true}
"""
SIGN_IN = """
setup:
  - if: {visible: {role: button, name: Log in}}
    then:
      - {fill: {label: Password}, secret: WORD}
      - click: {role: button, name: Log in}
"""
SURVEY = "handlers: [{if: {visible: No thanks}, then: [{click: No thanks}]}]\n"


@pytest.fixture(scope="module")
def _browser(tmp_path_factory, site):
    with closing(Bench(tmp_path_factory.mktemp("files"))) as bench:
        bench.open_page(f"{site}/queue.html")
        yield bench


class Queue:
    def __init__(self, bench, site, folder):
        self.bench, self._site, self.path = bench, site, folder / "job.yaml"

    @property
    def log(self):
        texts = eventually(lambda: [e.name for e in self.bench.desktop.elements() if e.name.startswith("Log:")])
        return texts[0].split()[1:]

    def open(self, query=""):
        """Without its end, the browser would complete it to an earlier test's address."""
        self.bench.do("hotkey (ctrl, l)", f"type text: {self._site}/queue.html?{query}&end", "press key: enter")
        eventually(lambda: self.log == [])

    def do(self, text, *values, **options):
        params = ", ".join(f"{value.partition('=')[0]}: {{}}" for value in values)
        self.path.write_text(f"format: 1\ntask: Work\nparams: {{{params}}}\n{text}", encoding="utf-8")
        return self.run(*values, **options)

    def run(self, *values, **options):
        options = RunOptions(workflow=self.path, values=values, **options)
        return running.run("", options, Settings(), Approval(options, Settings(), print))

    def show(self, task, demonstrate):
        with recording(self.bench, "--task", task) as session:
            demonstrate(Person(self.bench.desktop, self.bench.environ, seed=task))
        return session.episode

    def compile(self, *episodes):
        compiling.save(compiled := compiling.compile_episodes(episodes), self.path, overwrite=True)
        print(files.dumps(compiled.workflow))
        return compiled.workflow


@pytest.fixture
def queue(_browser, site, tmp_path, monkeypatch):
    for name in "DISPLAY", "DBUS_SESSION_BUS_ADDRESS":
        monkeypatch.setenv(name, _browser.environ[name])
    monkeypatch.setenv("WORD", "open sesame")
    monkeypatch.setattr(driver, "PATIENCE_SECONDS", 5)
    return Queue(_browser, site, tmp_path)


def approve(*numbers):
    def demonstrate(person):
        for number in numbers:
            person.click("Approve", "button", beside=number)

    return demonstrate


def test_each_item_of_a_shrinking_list_is_done_once_through_a_survey_and_an_expired_session(queue):
    queue.open("count=5&size=2&locked=1&survey=1&expires=3")
    episode = queue.do(SIGN_IN + EACH % "" + SURVEY, secrets=["WORD"])
    assert sorted(queue.log) == ["R1", "R2", "R3", "R4", "R5", "in", "in"]
    assert (episode.end.outcome, episode.end.evidence[:17]) == ("finished", "5 items were done")
    assert {"number": "R4", "who": "Ed"} in episode.records
    assert sum(step.commits for step in episode.steps) == 5


def test_a_wrong_password_is_tried_once(queue, monkeypatch):
    monkeypatch.setenv("WORD", "guess")
    queue.open("locked=1")
    assert queue.do(SIGN_IN + EACH % "", secrets=["WORD"]).end.outcome == "failed"
    assert queue.log == ["refused"]


def test_a_second_run_does_no_item_again_and_leaves_one_that_may_be_done(queue):
    queue.open("count=3&stays=1&survey=2")
    job = EACH % "" + "      - hover: Save\n"
    assert 'for "R2"' in queue.do(job).end.reason
    episode = queue.do(job + SURVEY)
    assert queue.log == ["R1", "R2", "R3"]
    assert (episode.end.outcome, '--redo "R2"' in episode.end.reason) == ("failed", True)
    episode = queue.do(job + SURVEY, redo=["R2"])
    assert queue.log == ["R1", "R2", "R3", "R2"]
    assert (episode.end.outcome, episode.end.evidence) == ("finished", None)
    assert [record["number"] for record in episode.records] == ["R1", "R3", "R2"]


def test_items_with_one_key_are_refused_before_any_is_done(queue):
    queue.open("twins=4")
    assert 'two items have the key "R1"' in queue.do(EACH % "").end.reason
    assert queue.log == []


def test_a_record_whose_twin_is_out_of_view_is_left_alone_unless_another_column_tells_them_apart(queue):
    queue.open("count=45&size=45&twins=41")
    job = "steps: [{click: {role: button, name: Approve, in: {role: row, has: [%s]}}, commits: true}]"
    assert "2 rows match" in queue.do(job % '"{number}"', "number=R2").end.reason
    queue.do(job % '"{number}", Cy', "number=R2")
    queue.do(job % '"{number}"', "number=R5")
    assert queue.log == ["R2", "R5"]


def test_a_table_is_read_through_scrolling_and_pages_beside_a_menu_that_is_a_table_too(queue):
    queue.open("count=75&size=35&menu=1")
    episode = queue.do("steps: [{read_table: {role: table}, columns: [Name, Number]}]")
    names = ["Ada", "Bo", "Cy", "Di", "Ed"]
    assert episode.records == [{"Name": names[n % 5], "Number": f"R{n}"} for n in range(1, 76)]
    assert episode.end.evidence == "75 rows were read"


def test_a_record_is_missing_only_once_its_list_has_been_scrolled_through(queue):
    job = """
steps:
  - if: {visible: {role: row, has: "{number}"}}
    then:
      - {read: {role: cell, column: State, in: {role: row, has: "{number}"}}, as: state}
      - {if: {value: "{state}", is: late}, then: [{end: too late}]}
    else: [{end: not found}]
  - fail: It is open
"""
    queue.open("count=40&size=40")
    assert queue.do(job, "number=R39").answer == "too late"
    missing = queue.do(job, "number=R41")
    assert (missing.answer, missing.end.evidence) == ("not found", 'the row that has "R41" is not visible')
    assert queue.do(job, "number=R1").end.reason.endswith("It is open.")
    queue.open("count=4&size=2")
    assert "the list has others" in queue.do(job, "number=R3").end.reason


@pytest.mark.long
def test_two_items_shown_become_a_loop_over_those_that_the_task_names(queue):
    queue.open("count=7&size=4")
    queue.compile(queue.show("Approve every open request", approve("R1", "R2")))
    queue.open("count=5&size=4")
    assert queue.run().end.evidence
    assert queue.log == ["R1", "R2", "R4", "R5"]


def test_a_condition_that_two_items_cannot_show_stops_the_loop(queue):
    queue.open()
    queue.compile(queue.show("Approve every request older than a week", approve("R1", "R2")))
    queue.open()
    assert "older than a week" in queue.run().end.reason
    assert queue.log == []


@pytest.mark.long
def test_a_list_ticks_several_and_a_count_repeats_after_a_sign_in_that_is_set_up(queue):
    def demonstrate(person):
        person.click("Password", "password text")
        person.type("open sesame")
        person.key("Return")
        for name in "Red", "Blue":
            person.click(name, "check box")
        for _ in range(2):
            person.click("More copies", "button")
        person.click("Save", "button")

    queue.open("locked=1")
    workflow = queue.compile(queue.show("Print in Red and Blue with 2 copies", demonstrate))
    colours, copies = workflow.params
    queue.open()
    queue.path.write_text(queue.path.read_text(encoding="utf-8").replace("PASSWORD", "WORD"), encoding="utf-8")
    queue.run(f"{colours}=Green, Dark blue and Red", f"{copies}=3", secrets=["WORD"])
    assert queue.log == ["+", "+", "+", "Red,Green,Dark", "blue"]


def test_each_file_of_a_folder_is_an_item(queue, tmp_path):
    for name in "Green.txt", "Blue.txt", "Red.md":
        (tmp_path / name).touch()
    queue.open()
    job = (
        f'steps: [{{for_each: path, files: "{tmp_path}/*.txt", do: [{{tick: "{{path|name|stem}}"}}]}}, {{click: Save}}]'
    )
    assert [record["path"] for record in queue.do(job).records] == [f"{tmp_path}/Blue.txt", f"{tmp_path}/Green.txt"]
    eventually(lambda: queue.log == ["Green,Blue"])


def test_two_demonstrations_become_a_branch_on_whether_the_record_is_there(queue):
    queue.open("count=3")
    present = queue.show("Approve R2, or else ask for more", approve("R2"))
    queue.open("count=3")
    missing = queue.show("Approve R9, or else ask for more", lambda person: person.click("More copies", "button"))
    (name,) = queue.compile(present, missing).params
    queue.open("count=3")
    for number in "R3", "R3", "R1":
        queue.run(f"{name}={number}")
    assert queue.log == ["R3", "+", "R1"]


def test_demonstrations_that_differ_for_no_visible_reason_are_refused_with_the_place(queue):
    shown = []
    for button in "Save", "More copies":
        queue.open()
        shown.append(queue.show("Finish", lambda person, name=button: person.click(name, "button")))
    with pytest.raises(UserError, match=r'cannot be reconciled: .* step \d, `click the "Save" button`'):
        queue.compile(*shown)
