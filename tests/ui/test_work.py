"""Runs and recordings that are begun from the page, on real desktops. The planner is a scripted stand-in."""

import re
import threading

import psutil
from playwright.sync_api import expect

from pcagent.app.places import Place
from pcagent.app.workflows import SavedWorkflow
from pcagent.core.action_text import format_action
from tests.support.bench import eventually
from tests.support.ui import api, choose_file, person_at, press, serving, visit
from tests.support.vnc import free_port

NOTE = """format: 1
task: Write {text}
params:
  text: {example: hello}
steps:
  - type: "{text}"
  - press: enter
  - press: ctrl+s
    commits: true
  - type_secret: PIN
"""


def actions(episode):
    return [text for step in episode.steps if (text := format_action(step.action)) != "wait"]


def test_a_sandbox_run_is_watched_asked_about_and_stopped_while_the_model_thinks(page, model, library):
    thinking, released = threading.Event(), threading.Event()

    def think_for_ever(request):
        thinking.set()
        released.wait(120)
        return "Action: wait"

    model.plan("type text: hello", "hotkey (shift, delete)")
    model.otherwise = think_for_ever
    with serving(*model.flags) as server:
        visit(page, server, "run")
        page.get_by_role("textbox", name="Task").fill("Write hello")
        page.get_by_label("Open a program").select_option("editor")
        page.get_by_role("button", name="Run", exact=True).dblclick()
        expect(page.locator(".banner")).to_contain_text(re.compile(r"shift, delete.*risky"))
        expect(page.locator(".feed li")).to_have_text(["1Next comes step 1.type text: hello"])
        page.wait_for_function("() => document.querySelector('.live img')?.naturalWidth")
        assert actions(library.find("latest")) == ["type text: hello"]
        work = api(server, "work")
        run = f"work/{page.request.get(work).json()['run']['id']}"
        assert page.request.post(api(server, f"{run}/commands"), data={"name": "allow", "question": 0}).status == 400
        assert page.request.post(api(server, "work/record"), data={}).status == 400
        press(page, "Allow")
        assert thinking.wait(60)
        expect(page.locator(".banner")).to_be_empty()
        sandbox = [child for child in psutil.Process(server.pid).children(True) if child.name() == "Xvfb"]
        press(page, "Stop")
        page.get_by_role("link", name="Open the episode").click()
        released.set()
        expect(page.locator(".verdict")).to_have_text("Stopped by the user.")
        assert [process.is_running() for process in sandbox] == [False]
        episode = library.find("latest")
        assert (episode.end.outcome, actions(episode)) == ("stopped", ["type text: hello", "hotkey (shift, delete)"])
        expect(page.get_by_role("link", name="Run again")).to_have_attribute("href", re.compile("open=editor"))

        press(page, "Delete")
        expect(page.locator("dialog")).to_be_visible()
        press(page, "Delete")
        expect(page.locator(".empty")).to_be_visible()
        assert "hello" not in page.request.get(work).text()
        assert page.request.get(api(server, f"{run}/pictures/1")).status == 404


def test_with_nothing_to_plan_with_or_no_screen_the_page_says_what_to_do_and_names_no_flag(page, server):
    visit(page, server, "run")
    page.get_by_role("textbox", name="Task").fill("Anything")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Choose the programs")
    page.get_by_label("Open a program").select_option("editor")
    press(page, "Run")
    expect(page.locator(".banner")).to_contain_text(re.compile("nothing to plan with. Record it once[^-]*$"))
    page.get_by_role("link", name="Record", exact=True).click()
    press(page, "No task")
    press(page, "Start recording")
    expect(page.locator(".notice.bad")).to_contain_text("display")


def test_a_workflow_is_tried_step_by_step_and_recorded_again_and_its_secret_is_not_kept(page, server, library, home):
    saved = SavedWorkflow.create(NOTE, Place(open=("editor",)))
    visit(page, server, "workflow", saved.id, "try")
    page.get_by_label("text", exact=True).fill("ada")
    page.get_by_label("Step by step").check()
    press(page, "Try it")
    page.get_by_label("PIN").fill(pin := "qzjxv")
    press(page, "Start")
    for step, done in ("Type ada", []), ("Press Enter", ["type text: ada"]):
        expect(page.locator(".session:has(.badge:text-is('paused')) [aria-current=step]")).to_contain_text(step)
        assert actions(library.find("latest")) == done
        press(page, "Next step")
    expect(page.get_by_text("Every step before step 3 worked")).to_be_visible()
    assert actions(library.find("latest")) == ["type text: ada", "press key: enter"]

    page.get_by_role("link", name="Check the steps").click()
    page.locator(".step", has=page.locator(".screenshot"), has_text="Press Enter").click()
    press(page, "Record again from here")
    press(page, "Start")
    expect(page.get_by_label("PIN")).to_have_value(pin)
    press(page, "Start")
    with person_at(page, server):
        page.keyboard.press("Control+a")
    press(page, "I have shown it")
    press(page, "Keep the change")
    expect(page.locator(".step:not(.minor) .sentence")).to_have_text(["Type text", "Press Ctrl+A"])
    press(page, "Undo")
    eventually(lambda: saved.text() == NOTE)
    assert not [path for path in home.rglob("*") if path.is_file() and pin.encode() in path.read_bytes()]
    assert pin not in page.request.get(api(server, "work")).text()


def test_a_list_is_recorded_from_the_page_and_then_followed_on_that_screen(page, bench, library):
    def start(button):
        press(page, button)
        expect(page.locator(".badge").first).to_have_text("recording")

    def done(count):
        expect(page.get_by_text(f"{count} of 3 done")).to_be_visible()

    bench.open_editor()
    with serving(env=bench.environ | {"PCAGENT_DESKTOP": f"vnc://127.0.0.1:{free_port()}"}) as server:
        visit(page, server, "record")
        choose_file(page, "tasks.csv", b"Task;Level\nFly;hard\nWrite zed;hard\nWrite ada;easy\n")
        expect(page.locator(".tasks li")).to_have_count(3)
        choose_file(page, "other.json", b"{")
        expect(page.locator(".toast")).to_contain_text(re.compile("^other.json is not valid JSON"))
        press(page, "Dismiss")
        page.get_by_role("button", name="Bad task").first.dblclick(delay=100)
        done(1)
        press(page, "Undo")
        done(0)
        press(page, "Bad task")
        done(1)
        press(page, "Skip")

        start("Start")
        bench.xdotool("type ada")
        eventually(library.folders)
        press(page, "Pause")
        expect(page.locator(".badge").first).to_have_text("paused")
        bench.xdotool("key ctrl+alt+p")
        expect(page.locator(".badge").first).to_have_text("recording")
        press(page, "Finish")
        done(2)
        shown = library.find("latest")
        assert (shown.task, shown.difficulty, actions(shown)) == ("Write ada", "easy", ["type text: ada"])

        start("Start")
        press(page, "Finish")
        expect(page.get_by_text("Nothing was recorded.")).to_be_visible()
        done(2)
        start("Start")
        bench.xdotool("key x")
        press(page, "Discard")
        press(page, "Discard")
        expect(page.get_by_text("Discarded.")).to_be_visible()
        assert library.folders() == [shown.folder]

        press(page, "A free task")
        start("Start recording")
        bench.xdotool("key BackSpace")
        press(page, "Give up")
        page.get_by_role("textbox", name="What was the task?").fill("Undo it")
        press(page, "Save")
        expect(page.get_by_role("status")).to_have_text("Undo it")
        assert (library.find("latest").task, library.find("latest").end.outcome) == ("Undo it", "failed")

        visit(page, server, "episode", shown.id)
        page.get_by_role("link", name="Run again").click()
        page.get_by_role("button", name="On this screen").click()
        page.get_by_role("textbox", name="Task").fill("Write grace")
        press(page, "Run")
        expect(page.locator(".feed code")).to_have_text(["type text: grace", "finish"])

        page.request.delete(api(server, f"episodes/{shown.id}"))
        visit(page, server, "record")
        done(1)
    assert bench.saved_text() == "adagrace"


def test_allow_on_the_page_reaches_an_item_of_a_menu_that_going_there_has_closed(page, bench, model, library):
    bench.open_editor()
    bench.do("type text: draft", "hotkey (ctrl, a)")
    model.plan("click element: the Edit menu", 'click element: the "Delete Selection" menu item', "finish", "finish")
    with serving(*model.flags, env=bench.environ) as server:
        visit(page, server, "run")
        page.get_by_role("textbox", name="Task").fill("Empty it")
        press(page, "On this screen")
        press(page, "Run")
        expect(page.locator(".banner")).to_contain_text("Ctrl+Alt+Y")
        bench.do("press key: esc")  # As a click on another window does.
        press(page, "Allow")
        expect(page.locator(".feed code").nth(1)).to_contain_text("Delete Selection")
        expect(page.get_by_role("button", name="New run")).to_be_visible()
    assert bench.saved_text() == ""


def test_the_page_s_window_is_not_recorded_and_ending_the_server_interrupts_the_recording(page, bench, library):
    bench.open_editor()
    with serving(env=bench.environ) as server:
        visit(page, server, "record?mode=endless")
        press(page, "Start recording")
        expect(page.locator(".badge").first).to_have_text("recording")
        bench.xdotool("key a sleep 0.7")
        eventually(library.folders)
        bench.sandbox.start(["xterm", "-title", f"{page.title()} - a stand-in for the browser", "-e", "cat"])
        bench.await_title("stand-in")
        bench.xdotool("key q mousemove 300 300 click 1")
    episode = library.find("latest")
    assert (episode.end.outcome, actions(episode)) == ("interrupted", ["type text: a"])
    expect(page.locator(".outage")).to_contain_text("The server does not answer")
