"""From a scripted demonstration to finished rows in the page, on Django's admin site. Its database is the judge."""

import re
import sqlite3
from contextlib import closing

import openpyxl
import pytest
from playwright.sync_api import expect

from pcagent.core.action_text import format_action
from pcagent.desktop.x11.applications import APPLICATIONS
from pcagent.desktop.x11.opening import add_to_dock
from pcagent.desktop.x11.starting import Launcher
from tests.support.django_admin import PASSWORD, USER, admin_site
from tests.support.ui import api, choose_file, person_at, press, serving, tab, visit


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    folder = tmp_path_factory.mktemp("admin") / "site"

    def groups():
        with closing(sqlite3.connect(folder / "db.sqlite3")) as database:
            return [name for (name,) in database.execute("select name from auth_group order by id")]

    with admin_site(folder) as url:
        yield f"{url}auth/group/", groups


def give_password(page):
    page.get_by_label("PASSWORD", exact=True).fill(PASSWORD)
    press(page, "Start")


@pytest.mark.long
def test_in_the_private_desktop_a_job_is_shown_run_mended_and_collected(page, server, office, home):
    url, groups = office
    before = groups()
    visit(page, server)
    page.get_by_role("link", name="Start with my own job").click()
    page.get_by_label("The job, with").fill("Add the group Zoë's 团队")
    page.get_by_label("A web address").fill(url.removeprefix("http://"))
    press(page, "Start recording")
    with person_at(page, server) as person:
        person.fill("Username", USER)
        person.fill("Password", f"{PASSWORD}\n", "password text")
        person.click("ADD GROUP", "link")
        person.fill("Name", "Zoë's 团队")
        person.click("Save", "button")
        person.await_title("Select group")
    press(page, "Finish")
    fill = page.locator(".step", has_text="Fill the Name field")
    expect(fill.locator("mark")).to_have_count(1)
    expect(fill.locator(".screenshot[data-frame] .ink rect")).to_be_visible()

    # As if the site had renamed its button since.
    press(page, "YAML")
    source = page.get_by_label("The workflow's file")
    source.fill(source.input_value().replace("name: Save}", "name: Store}\n    timeout: 0.5"))
    press(page, "Save")
    expect(page.locator(".step", has_text="saves")).to_contain_text("Store")

    page.get_by_role("link", name="Run a table").click()
    choose_file(page, "teams.csv", "Name\nAuditors\nZoë's 团队\nBuyers\n".encode())
    press(page, "Mark it as done")
    press(page, "Row 1")
    press(page, "Run this row")
    give_password(page)
    expect(page.get_by_role("button", name="Retry 1 failed")).to_be_enabled(timeout=180_000)
    press(page, "Row 1")
    expect(page.locator(".comparison")).to_contain_text(re.compile('Click the Store button.*not there.*"Save"'))
    expect(page.locator(".comparison .screenshot[data-frame]")).to_have_count(1)
    press(page, "Show me")
    press(page, "Start")
    with person_at(page, server) as person:
        person.click("Save", "button")
        person.await_title("Select group")
    press(page, "I have shown it")
    expect(page.locator(".changes .added")).to_contain_text("Click the Save button")
    press(page, "Keep the change")
    expect(page.locator(".banner")).to_contain_text("Row 1 is done.")
    press(page, "Go on with 1 row")
    press(page, "Start")
    expect(page.get_by_role("heading", name="3 of 3 done")).to_be_visible(timeout=180_000)
    assert groups() == [*before, "Zoë's 团队", "Auditors", "Buyers"]

    with page.expect_download() as download:
        page.get_by_role("link", name="Results as .xlsx").click()
    with download.value.path().open("rb") as file:
        rows = [row[:3] for row in openpyxl.load_workbook(file).active.values][1:]
    assert rows == [("1", "Auditors", "finished"), ("2", "Zoë's 团队", "finished"), ("3", "Buyers", "finished")]
    assert not [path for path in home.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()]
    assert PASSWORD not in page.request.get(api(server, "work")).text()
    assert page.evaluate("Object.keys({...localStorage, ...sessionStorage})") == ["token"]


def test_with_the_browser_on_the_recorded_screen_going_to_finish_is_no_step(browser, bench, office, library):
    def click(description):
        bench.xdotool("mousemove", bench.point(description), "sleep 0.4 click 1 sleep 0.35")

    url, groups = office
    before = groups()
    bench.sandbox.open(url)
    bench.await_title("Log in")
    bench.do("click element: the Username field", f"type text: {USER}", "press key: tab", settle=False)
    bench.do(f"type text: {PASSWORD}", "press key: enter", settle=False)
    bench.await_title("Select group")
    on_that_screen = {"headless": False, "env": bench.environ, "args": ["--class=Page", "--disable-gpu"]}
    launched = browser.browser_type.launch(executable_path=APPLICATIONS["chromium"].program.path(), **on_that_screen)
    add_to_dock(bench.environ, Launcher("Page", ["false"], ["page"]))
    with (
        serving(env=bench.environ) as server,
        closing(launched),
        tab(launched, viewport=None, no_viewport=True) as page,
    ):
        visit(page, server, "new")
        page.get_by_label("The job, with").fill("Add the group Porters")
        press(page, "On this screen")
        press(page, "Start recording")
        expect(page.locator(".badge").first).to_have_text("recording")
        bench.xdotool("key alt+Tab")
        bench.await_title("Select group")
        click('the "Add group" link')
        bench.await_title("Add group")
        click("the Name field")
        bench.xdotool("type Porters")
        click('the "Save" button')
        bench.await_title("Select group")
        bench.xdotool("sleep 1.2")  # A person reads the confirmation.
        click('the "Page" button')
        bench.await_title("pcagent")
        place = "button => { const {x, y} = button.getBoundingClientRect(); return [screenX + x, screenY + y] }"
        x, y = page.get_by_role("button", name="Finish").evaluate(place)
        bench.xdotool("mousemove", (x + 20, y + 15 + page.evaluate("outerHeight - innerHeight")), "click 1")

        expect(page.locator(".step").last).to_contain_text("was added successfully")
        shown = library.find("latest")
        last = [step for step in shown.steps if format_action(step.action) != "wait"][-1]
        assert (last.element.name, "Select group" in shown.end.view.window.title) == ("Save", True)
        assert shown.frame(shown.end.view).convert("L").histogram()[0] < 20_000

        page.get_by_role("link", name="Run a table").click()
        choose_file(page, "teams.csv", b"Name\nCooks\nDrivers\n")
        press(page, "Run 2 rows")
        expect(page.get_by_role("heading", name="2 of 2 done")).to_be_visible(timeout=180_000)
    assert groups() == [*before, "Porters", "Cooks", "Drivers"]
