"""Revising a workflow and looking after its table, in Chromium. Nothing is run here."""

import io
import re
import time
import zipfile
from dataclasses import replace

from playwright.sync_api import expect

from pcagent.app import compiling
from pcagent.app.workflow_tables import TableOptions, WorkflowTable
from pcagent.app.workflows import SavedWorkflow
from pcagent.batch.history import History
from pcagent.core.screen import Snapshot
from pcagent.store.schema import SNAPSHOTS_FILE
from pcagent.store.snapshots import write_snapshots
from tests.support.samples import WINDOW, element, recorded
from tests.support.ui import api, choose_file, press, tab, unnamed_controls, visit

JOB = """format: 1
task: Add {name}
params:
  name: {example: Nora}   # As on the invoice.
steps:
  - fill: {label: Name}
    text: "{name}"
  # The branch office.
  - fill: {label: City}
    text: Oslo
  - fill: {label: Note}
    text: For Nora
    doubt: '"Nora" stands in it, and may come from {name}.'
  - if: {visible: {role: button, name: More}}
    then:
      - for_each: tag
        list: a, b
        do:
          - tick: "{tag}"
    else:
      - press: tab
  - click: {role: button, name: Save}
    commits: true
"""


def test_each_revision_reaches_the_file_keeps_its_comments_and_can_be_undone(page, server):
    saved = SavedWorkflow.create(JOB)
    visit(page, server, "workflow", saved.id)
    steps = page.locator(".step .sentence")
    expect(page.locator(".holder.if .holder.for_each .block .sentence")).to_have_text("Tick tag")
    assert unnamed_controls(page) == []
    page.get_by_role("group", name="A question about step 3").get_by_role("button", name="For name").click()
    expect(steps.nth(2).locator("mark")).to_have_text("name")

    steps.nth(1).click()
    press(page, "Make a parameter: Text")
    page.keyboard.press("Enter")
    expect(steps.nth(1).locator("mark")).to_have_text("city")
    page.get_by_label("Optional").click()
    expect(page.locator(".step").nth(1)).to_contain_text("optional")
    press(page, "name Nora")
    page.keyboard.type("full name\n")
    expect(page.locator("h1 mark")).to_have_text("full_name")
    steps.nth(1).click()
    page.keyboard.press("Alt+ArrowUp")
    expect(steps.first).to_contain_text("City")
    press(page, "Add a check")
    page.keyboard.type("{nobody} was added\n")
    expect(page.locator("dialog")).to_contain_text("neither a parameter")
    page.locator("dialog input").fill("{full_name} was added")
    press(page, "Add")
    expect(steps.last).to_have_text("Check that the screen shows full_name was added")
    page.locator(".step", has_text="Press Tab").click()
    page.get_by_role("button", name="Delete the step").dblclick(delay=100)
    expect(page.locator(".otherwise")).to_have_count(0)
    assert re.search(r'steps:\n  # The branch office.\n  - fill: {label: City}\n    text: "{city}"', saved.text())
    assert len(saved.workflow().steps) == 6

    page.keyboard.press("Control+z")
    expect(page.locator(".otherwise")).to_have_count(1)
    assert not page.locator(".toast").count()  # Its Undo would now take back something else.
    page.reload()
    press(page, "Redo")
    expect(page.locator(".otherwise")).to_have_count(0)
    for _ in range(7):
        page.keyboard.press("Control+z")
    expect(page.get_by_role("button", name="Undo").first).to_be_disabled()
    assert saved.text() == JOB

    press(page, "YAML")
    page.get_by_label("The workflow's file").fill(mistake := JOB.replace("click:", "clik:"))
    press(page, "Save")
    expect(page.locator(".source")).to_contain_text("Did you mean click?")
    saved.path.write_text(JOB.replace("Oslo", "Bergen"))
    expect(steps.nth(1)).to_contain_text("Bergen")
    expect(page.get_by_label("The workflow's file")).to_have_value(mistake)
    expect(page.locator(".source")).to_contain_text("has changed since you began to type")
    press(page, "Discard")


def test_another_target_is_picked_on_the_picture_in_chinese(browser, server, library):
    buttons = element("button", "Save"), element("button", "Store", at=(150, 100))
    episode = recorded(library, "Save it", ("click (40, 20)", {"elements": buttons[:1]}))
    write_snapshots(episode.folder / SNAPSHOTS_FILE, [Snapshot(0.1, 0.2, WINDOW, buttons)])
    saved = compiling.keep(compiling.compile_episode(library.find("latest")), None)
    with tab(browser, locale="zh-CN") as page:
        visit(page, server, "workflow", saved.id)
        press(page, "另选目标")
        page.locator(".candidate[data-name=Store]").click()
        press(page, "使用此目标")
        expect(page.locator(".step .sentence").last).to_have_text("点击Store按钮")
        expect(page.locator(".inspector .ink rect")).to_have_attribute("x", "150")
    assert saved.workflow().steps[-1].click.name == "Store"


def test_rows_that_are_done_stay_done_whatever_is_changed_and_only_their_own_files_come_back(
    page, server, library, tmp_path
):
    def states(*expected):
        expect(page.locator(".rows .badge")).to_have_text(list(expected))

    saved = SavedWorkflow.create(re.sub(r"    doubt.*\n", "", JOB))
    visit(page, server, "workflow", saved.id, "table")
    choose_file(page, "photo.png", b"\x89PNG")
    expect(page.locator(".toast")).to_contain_text("not a table")
    choose_file(page, "people.csv", "Staff list\nWho;Town\nAda;Malmö\nBob;Oslo\nCy;Oslo\nDi;Oslo\n".encode())
    page.get_by_label("Column for name").select_option("Who")
    states(*["pending"] * 4)
    assert not page.locator(".toast").count()

    (letter := tmp_path / "Ada.html").write_text("<script>1</script>")
    (link := tmp_path / "link").symlink_to(letter)
    episode, given = recorded(library, "Add", "wait").id, WorkflowTable.of(saved)
    with given.running():
        first, second, third, _ = (replace(given.table.entry(row), episode=episode) for row in given.table.rows)
        History(given.table).journal.add(
            replace(first, outcome="finished", files=(str(letter), str(link)), time=time.time() - 40),
            replace(second, outcome="failed", safe=False, time=time.time() - 20),
            replace(third, outcome="failed", safe=False),
        )
    page.reload()
    states("finished", "possibly done", "possibly done", "pending")
    expect(page.locator(".control")).to_contain_text("about 20 s left")
    assert unnamed_controls(page) == []
    table = f"tables/{saved.id}"
    answers = [
        page.request.get(api(server, f"{table}/rows/{at}"))
        for at in ("1/files/0", "1/files/1", "1/files/-1", "2/files/0")
    ]
    assert [answer.status for answer in answers] == [200, 404, 404, 404]
    assert answers[0].headers["content-type"] == "application/octet-stream"
    assert zipfile.ZipFile(io.BytesIO(page.request.get(api(server, f"{table}/files")).body())).namelist() == [
        "row 1/Ada.html"
    ]

    for row, finding, state in (2, "Yes, it was saved", "finished"), (3, "No, it was not saved", "failed"):
        press(page, f"Row {row}")
        expect(page.locator("dialog").get_by_role("button", name="Retry")).to_have_count(0)
        press(page, finding)
        expect(page.locator("dialog .badge")).to_have_text(state)
        press(page, "Close")

    # Each of these would make it a new job on the command line.
    saved.path.write_text(
        saved.text()
        .replace("Add {name}", "Enter {name} of {city}")
        .replace("Oslo", '"{city}"')
        .replace("params:", "params:\n  city:")
    )
    page.reload()
    page.get_by_label("Column for city").select_option("Town")
    states("finished", "finished", "failed", "pending")
    choose_file(page, "people (1).txt", "Town,Who\nOslo,Eve\nOslo,Cy\nMalmö,Ada\n".encode())
    press(page, "Replace")
    states("pending", "failed", "finished")
    with (again := WorkflowTable.of(saved)).running():
        entries = History(again.table).entries()
    assert [row.key in entries and entries[row.key].outcome for row in again.table.rows] == [
        False,
        "failed",
        "finished",
    ]


def test_a_done_row_that_is_changed_in_the_file_is_not_run_unasked(page, server):
    def changed_by(*rows):
        WorkflowTable.upload(saved, "people.csv", "\n".join(["name,city", *rows]).encode())
        return WorkflowTable.of(saved).changed

    job = JOB.replace("Oslo", '"{city}"').replace("params:", "params:\n  city:")
    saved = SavedWorkflow.create(re.sub(r"    doubt.*\n", "", job))
    assert changed_by("Ada,Oslo", "Bob,Rome", "Cy,Bern") == []
    WorkflowTable.of(saved).settle({1, 2}, done=True)
    assert changed_by("Ada,Oslo", "Bob,Rome", "Cyd,Bern", "Di,Rome") == []
    assert changed_by("Ada,Oslo", "Rob,Roma", "Cyd,Bern") == [2]
    assert changed_by("Eve,Graz", "Ada,Oslo", "Cyd,Bern", "Rob,Roma") == [4]
    assert changed_by("Ada,Oslo", "Rob,Rom", "Cyd,Bern") == [2]

    visit(page, server, "workflow", saved.id, "table")
    press(page, "Go on with 2 rows")
    expect(page.locator("dialog")).to_contain_text("Row 2 seems to have been done")
    press(page, "Cancel")
    press(page, "Mark it as done")
    expect(page.locator(".rows .badge")).to_have_text(["finished", "finished", "pending"])
    assert changed_by("Fay,Oslo", "Gus,Rome") == []


def test_a_done_row_shows_no_value_from_a_column_that_was_matched_later():
    def cities_under(heading):
        WorkflowTable.of(saved).read_as(TableOptions(headings={"name": "Who", "city": heading}))
        before = [result.cells["city"] for result in WorkflowTable.of(saved).results()]
        with WorkflowTable.of(saved).running():
            assert [result.cells["city"] for result in WorkflowTable.of(saved).results()] == before
        return before

    job = JOB.replace("Oslo", '"{city}"').replace("params:", "params:\n  city:")
    saved = SavedWorkflow.create(re.sub(r"    doubt.*\n", "", job))
    WorkflowTable.upload(saved, "people.csv", b"Who,Home,Work\nAda,Oslo,Rome\nBob,Bern,Bern\nCy,Graz,Linz\n")
    cities_under("Home")
    WorkflowTable.of(saved).settle({1, 2}, done=True)
    assert cities_under("Work") == ["", "Bern", "Linz"]
    assert [result.outcome for result in WorkflowTable.of(saved).results()] == ["finished", "finished", "pending"]
    assert cities_under("Home") == ["Oslo", "Bern", "Graz"]
