"""Workflows on a page that does what troubles them, in Chromium. The page's own log is the truth."""

import textwrap
from contextlib import closing

import pytest

from benchmarks.outside.person import Person
from pcagent.app import compiling, running
from pcagent.app.approval import Approval
from pcagent.app.options import RunOptions
from pcagent.app.settings import Settings
from pcagent.workflow import driver, files
from tests.support.bench import Bench, eventually
from tests.support.recording import recording

GUEST = "- {fill: {label: Guest}, text: %s}\n"
SAVE = "- {click: Save, commits: true}\n- expect: {text: Saved 2 of 2 records}\n"
CLOSE = """
- click: {role: button, name: Close, in: {role: row, has: {name: %s, column: Name}}}
- expect: {text: "Close the request of %s?"}
- {click: {role: button, name: OK}, commits: true}
"""


@pytest.fixture(scope="module")
def _browser(tmp_path_factory, site):
    with closing(Bench(tmp_path_factory.mktemp("files"))) as bench:
        bench.open_page(f"{site}/steps.html")
        yield bench


class Page:
    def __init__(self, bench, folder):
        self.bench, self.path = bench, folder / "job.yaml"

    @property
    def log(self):
        texts = eventually(lambda: [e.name for e in self.bench.desktop.elements() if e.name.startswith("Log:")])
        return texts[0].removeprefix("Log:").strip()

    def reload(self):
        self.bench.do("press key: esc", "press key: f5")
        eventually(lambda: self.log == "")

    def do(self, steps):
        self.path.write_text(f"format: 1\ntask: Work\nsteps:\n{textwrap.indent(steps, '  ')}", encoding="utf-8")
        return self.run()

    def run(self, *values):
        options = RunOptions(workflow=self.path, values=values)
        return running.run("", options, Settings(), Approval(options, Settings(), print))


@pytest.fixture
def page(_browser, tmp_path, monkeypatch):
    for name in "DISPLAY", "DBUS_SESSION_BUS_ADDRESS":
        monkeypatch.setenv(name, _browser.environ[name])
    monkeypatch.setattr(driver, "PATIENCE_SECONDS", 3)
    page = Page(_browser, tmp_path)
    page.reload()
    return page


def test_an_untidy_demonstration_becomes_the_job_that_was_meant(page):
    person = Person(page.bench.desktop, page.bench.environ, seed="desk")
    task = "Add 100 Main from Nigeria and Leeds, close the request of Tomas Brandt and take Room 102"
    with recording(page.bench, "--task", task) as session:
        person.stray_click(900, 620)
        person.click("Guest", "entry")
        person.type("10 Mian")
        person.click("Country", "combo box")
        person.key("Down", "Down", "Return")
        person.click("Late arrival", "check box")
        person.click("Late arrival", "check box")
        person.click("Guest", "entry", times=3)
        person.type("100 Main")
        person.click("Town", "entry")
        person.type("lee")
        person.click("Leeds", "list item")
        person.click("Save", "button")
        person.point_at(person.find("Tools", "static"))
        person.click("Stock", "link")
        person.click("Close", "button", beside="Tomas Brandt")
        person.find("OK", "button")
        page.bench.desktop.settle(quiet=0.7)
        person.click("OK", "button")
        person.click("Book", "button", beside="Room 102")
    assert "- hover: {role: text, name: Tools}" in session.output
    template = "Add {guest} from {country} and {town}, close the request of {name} and take {room}"
    compiling.save(compiling.compile_episode(session.episode, template), page.path, overwrite=False)
    verbs = " ".join(step.verb for step in files.read(page.path).steps if not step.optional)
    assert verbs == "window choose fill choose click expect hover click click expect click click"

    page.reload()
    end = page.run("guest=Zoë {name}", "country=Niger", "town=York", "name=Alice Gray", "room=Room 113").end
    assert end.outcome == "finished", end.reason
    assert page.log == "Zoë {name}||Niger|York|false;stock;close Alice Gray;book 113;"


def test_a_day_picked_in_a_calendar_is_one_step_for_any_date(page):
    person = Person(page.bench.desktop, page.bench.environ, seed="calendar")
    with recording(page.bench, "--task", "Reserve for 2024-04-17") as session:
        person.click("Arrival", "entry")
        person.click("›", "button")
        person.find("April")
        person.click("17", "table cell|static")
        person.click("Reserve", "button")
    compiling.save(compiling.compile_episode(session.episode, "Reserve for {day}"), page.path, overwrite=False)
    for day, held in ("2023-12-29", "29/12/2023"), ("2024-03-02", "02/03/2024"):
        page.reload()
        end = page.run(f"day={day}").end
        assert (end.outcome, page.log) == ("finished", f"{held};"), end.reason


def test_a_fields_own_formatting_is_allowed_and_a_confirmation_that_is_still_up_counts_with_its_form(page):
    steps = "- {fill: {label: Amount}, text: 1200}\n- tick: Late arrival\n" + SAVE
    assert page.do(steps).end.evidence == 'the screen shows "Saved 2 of 2 records"'
    assert "the form was emptied" in page.do(steps).end.evidence
    assert page.log == "|1,200.00|Canada||true;" * 2


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        (GUEST % "Wolfgang Amadeus Mozart" + SAVE, 'it holds "Wolfgang Amadeus Moz"'),
        (GUEST % '"Ann\\nLee"' + SAVE, "line break"),
        ("- {choose: {label: Country}, option: Portugal}\n" + SAVE, '"Portugal" is not offered'),
        (GUEST % "Ann" + "- {choose: {label: Country}, option: Poland}\n" + SAVE, "since step 1"),
        ("- click: Close\n", "3 elements match"),
        (CLOSE % ("Mona Reyes", "Mona Reyes"), "that row is not there"),
        (CLOSE % ("Everyone", "Everyone"), '"Close all requests?"'),
    ],
    ids=["cut short", "two lines", "no such option", "cleared", "twins", "in another column", "another question"],
)
def test_what_is_not_as_the_workflow_says_stops_it_before_anything_is_changed(page, steps, reason):
    end = page.do(steps).end
    page.bench.do("press key: esc")
    assert (end.outcome, page.log) == ("failed", "")
    assert reason in end.reason


def test_another_count_in_the_confirmation_is_a_failure(page):
    end = page.do(GUEST % "Half" + SAVE).end
    assert end.outcome == "failed"
    assert end.reason.startswith("Step 3 (line 6)")
    assert '"Saved 1 of 2 records"' in end.reason


def test_a_placeholder_is_not_read_and_a_link_that_did_nothing_is_clicked_again(page):
    episode = page.do(
        "- click: Count\n- {read: {label: Free rooms}, as: free, fresh: true}\n- click: Details\n- click: Print\n"
    )
    assert (episode.values, page.log) == ({"free": "7"}, "print;")


def test_a_program_that_is_not_open_is_named_with_the_remedy(page):
    end = page.do("- {window: {app: Gnumeric}, timeout: 1}\n").end
    assert (end.outcome, "Gnumeric is not on the screen" in end.reason) == ("failed", True)
    assert "Open it first" in end.reason
