"""What must leave no trace, looked for in every byte and every decoded frame."""

import signal
import subprocess
import sys
import time

import pytest

from pcagent.core.events import ButtonDown, ButtonUp, KeyDown, KeyUp, Wheel, Withheld
from pcagent.core.geometry import Box, Point
from pcagent.core.screen import Window
from pcagent.core.steps import MASK
from pcagent.desktop.exclusions import PASSWORD_MANAGERS, Exclusions
from pcagent.desktop.protocols import Capture, WindowsNotice
from pcagent.tracker.privacy import Privacy
from pcagent.tracker.timeline import Timeline
from tests.support.bench import eventually
from tests.support.recording import recording
from tests.support.samples import element
from tests.support.sign_in import open_form
from tests.support.stored import stored_in

MARKER = "qzjxv"  # None of these letters is in anything else that is typed.


def assert_no_trace(session, *more):
    episode = session.episode
    stored = session.output.encode() + stored_in(episode.folder, "*.*")
    assert not [text for text in (MARKER, *more) if text.encode() in stored]
    keys = {event.input.key for event in episode.events() if isinstance(event.input, KeyDown | KeyUp)}
    assert not keys & set(MARKER)


@pytest.mark.parametrize("delay", [0, 60])
def test_a_password_reached_by_tab_is_masked_and_its_neighbours_are_not(page, delay):
    with recording(page, "--task", "Sign in") as session:
        page.do("click element: the Name field")
        page.xdotool(f"sleep 0.6 key --delay {delay} a d a Tab", [*MARKER], "BackSpace shift+q Tab sleep 0.7 key 4 2")
    assert session.actions[1:] == [
        "type text: ada",
        "press key: tab",
        f"type text: {MASK}",
        "press key: tab",
        "type text: 42",
    ]
    assert session.episode.steps[3].flags == ("masked",)
    assert_no_trace(session)


def test_a_password_field_that_had_the_keyboard_before_recording_began(page):
    page.do("click element: the Password field")
    with recording(page, "--task", "Sign in") as session:
        page.xdotool("type", MARKER)
    assert session.actions == [f"type text: {MASK}"]
    assert_no_trace(session)


def test_a_password_in_a_gtk_dialog(bench):
    bench.sandbox.open("writer")
    bench.do("hotkey (ctrl, s)", "click element: the Save with password checkbox")
    bench.do("click element: the Name field", "hotkey (ctrl, a)", "type text: locked")
    with recording(bench, "--task", "Lock") as session:
        bench.xdotool("key Return")
        bench.await_title("Password")
        bench.xdotool("type", MARKER)
    assert session.actions[-1] == f"type text: {MASK}"
    assert_no_trace(session)


@pytest.mark.parametrize("place", ["plain-chromium", "xterm", "gtk4-entry", "firefox"])
def test_an_account_is_kept_whole_and_the_password_after_it_is_masked(bench, place):
    form = open_form(bench, place)
    with recording(bench, "--task", "Sign in") as session:
        if form.account:
            bench.xdotool("mousemove", form.account, "click 1")
        bench.desktop.settle()
        bench.xdotool("key --delay 200 4 0 2 1 3", "Tab" if form.account else "Return", [*MARKER], "Return")
    assert [step.action.text for step in session.episode.steps if step.action.kind == "type"] == ["40213", MASK]
    assert_no_trace(session)


def test_cells_are_kept_although_calc_does_not_report_their_first_characters(bench):
    bench.sandbox.open("calc")
    with recording(bench, "--task", "Fill") as session:
        bench.do("press key: f2", "press key: esc")
        bench.xdotool("type --delay 200", ["Qty\t7\t=B1*2\r"])
    assert [step.action.text for step in session.episode.steps if step.action.kind == "type"] == ["Qty", "7", "=B1*2"]


def test_nothing_typed_while_paused_is_kept_even_as_a_field_s_text(editor):
    with recording(editor, "--task", "Pause") as session:
        editor.xdotool("key a ctrl+alt+p", [*MARKER], "mousemove 200 200 click 1 key ctrl+alt+p b")
        editor.xdotool("mousemove 300 300 sleep 0.4 click 1")
    assert session.actions == ["type text: a", "wait", "type text: b", "click (300, 300)"]
    assert session.episode.steps[3].element.editable
    assert_no_trace(session)


def red_pixels(frame):
    return sum(count for count, colour in frame.getcolors(1 << 24) if colour == (255, 0, 0))


@pytest.mark.parametrize(("title", "flags"), [("Vault7 - KeePassXC", []), ("My BANK Vault7", ["--exclude", "bank"])])
def test_an_excluded_window_leaves_no_keys_title_or_pixels(bench, title, flags):
    bench.open_editor()
    with recording(bench, "--task", "Work", *flags) as session:
        bench.xdotool("key a sleep 0.7")
        bench.sandbox.start(["xterm", "-title", title, "-bg", "#ff0000", "-e", "cat"])
        bench.await_title(title)
        bench.xdotool("key", [*MARKER], "mousemove 400 400 click 1 click 5")
        assert red_pixels(bench.desktop.observe().frame) > 500_000
        bench.do("click element: the Editor button in the dock")
        bench.xdotool("sleep 0.6 key b")
    episode = session.episode
    assert [action for action in session.actions if action != "wait"][::2] == ["type text: a", "type text: b"]
    assert [red_pixels(episode.frames[number]) for number in episode.frames.numbers] == [0] * len(
        episode.frames.numbers
    )
    assert episode.frame(episode.steps[-1].view).getpixel((400, 400)) == (255, 255, 255)
    assert_no_trace(session, "Vault7")


def test_an_excluded_window_that_opens_while_the_recorder_is_held_up_leaves_no_keys(bench):
    bench.open_editor()
    with recording(bench, "--task", "Work") as session:
        bench.xdotool("key a sleep 1")
        session.process.send_signal(signal.SIGSTOP)
        bench.sandbox.start(["xterm", "-title", "KeePassXC", "-e", "cat"])
        bench.await_title("KeePassXC")
        bench.xdotool("key", [*MARKER], "mousemove 400 400 click 1 sleep 1.5")
        session.process.send_signal(signal.SIGCONT)
        bench.xdotool("sleep 1")
    assert [action for action in session.actions if action != "wait"] == ["type text: a"]
    assert_no_trace(session)


def test_only_an_excluded_program_s_own_dialogs_and_elements_go_with_it():
    vault = Window("Keys", "Seahorse", Box(0, 0, 100, 100), pid=1)
    own, other = (Window("Save", "", Box(200, 0, 300, 100), dialog=True, pid=pid) for pid in (1, 2))
    exclusions, windows = Exclusions(PASSWORD_MANAGERS), (own, other, vault)
    assert [exclusions.covers(window, windows) for window in windows] == [True, False, True]
    drop, screen = ButtonUp(0, Point(50, 50)), Capture(0, None, other, windows)
    assert Privacy(exclusions, None).element(element("list item", "bank login"), drop, screen) is None


def test_with_no_accessibility_bus_text_is_kept_for_having_appeared(editor):
    with recording(editor, "--task", "Write", env={"DBUS_SESSION_BUS_ADDRESS": "unix:path=/none"}) as session:
        editor.xdotool("type --delay 60", ["Buy milk, eggs and a loaf of rye bread"])
    assert session.actions == ["type text: Buy milk, eggs and a loaf of rye bread"]


def test_the_terminal_that_runs_the_recorder_gives_no_steps(bench, library):
    bench.open_editor()
    command = ["xterm", "-title", "Shell", "-e", sys.executable, "-m", "pcagent", "record", "--task", "Write"]
    with subprocess.Popen(command, env=bench.environ) as terminal:
        eventually(library.folders)
        time.sleep(0.5)
        bench.do("click element: the Editor button in the dock")
        bench.xdotool("sleep 0.3 key h i sleep 0.7 search --name Shell windowactivate")
        bench.await_title("Shell")
        bench.desktop.settle()  # A person sees the window before clicking in it.
        bench.xdotool("mousemove 300 300 click 1 key ctrl+c")
        terminal.wait(30)
    episode = eventually(lambda: (found := library.find("latest")).end.outcome == "finished" and found)
    assert [step.action.kind for step in episode.steps] == ["click", "type"]
    last = episode.end.view.window  # None if they left at once, since the frames are black from shortly before.
    assert last is None or "Mousepad" in last.title


@pytest.mark.parametrize(
    ("reports", "switches", "private"),
    [
        ([(9.0, True)], [], True),
        ([(9.0, True), (9.5, False)], [], False),
        ([(10.3, True)], [], True),  # The field took the keyboard by itself, and said so late.
        ([(10.3, True)], [9.9], True),
        ([(10.3, True)], [9.9, 10.1], True),  # Tab, the password and Tab again, all before the first word.
        ([(9.95, False), (10.3, True)], [9.9, 10.1], True),  # Late word from the user name field.
        ([(9.8, True), (9.9, False), (10.3, True)], [10.1], True),
        ([(10.3, True)], [10.1], False),  # The end of a user name.
        ([(10.9, True)], [], False),
    ],
)
def test_whether_a_key_at_ten_is_private(reports, switches, private):
    timeline = Timeline()
    for report in reports:
        timeline.report(*report)
    for switch in switches:
        timeline.switch(switch)
    assert timeline.is_private(10.0) == private


@pytest.mark.parametrize(("was_open", "kept"), [(True, True), (False, False)])
def test_a_click_clears_the_keys_before_it_only_if_the_excluded_window_was_there_to_be_clicked(was_open, kept):
    editor, vault = (Window(title, title, Box(0, 0, 9, 9), id=id) for id, title in enumerate(("Note", "Vault"), 1))
    privacy, key = Privacy(Exclusions(["vault"]), None), KeyDown(5.0, "q", "q")
    privacy.hear(WindowsNotice(1.0, editor, (editor, vault) if was_open else (editor,)))
    for heard in (key, ButtonDown(5.1, Point(1, 1), "left"), WindowsNotice(5.2, vault, (vault, editor))):
        privacy.hear(heard)
    assert (privacy.admit(key, None) == key) == kept


def test_nothing_is_kept_of_a_new_excluded_window_when_word_of_it_comes_late_and_in_pieces():
    editor, vault = (Window(title, title, Box(0, 0, 9, 9), id=id) for id, title in enumerate(("Note", "Vault"), 1))
    privacy, stale = Privacy(Exclusions(["vault"]), None), Capture(1.0, None, editor, (editor,))
    key, inside, beside = KeyDown(5.0, "q", "q"), ButtonDown(5.1, Point(1, 1), "left"), Wheel(5.1, Point(20, 1), 0, 1)
    privacy.hear(WindowsNotice(1.0, editor, (editor,)))
    for heard in (key, inside, WindowsNotice(5.2, editor, (vault, editor)), WindowsNotice(5.3, vault, (vault, editor))):
        privacy.hear(heard)
    assert [privacy.admit(input, stale) for input in (key, inside, beside)] == [
        Withheld(5.0, "excluded"),
        Withheld(5.1, "excluded"),
        beside,
    ]
