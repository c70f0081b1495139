"""Input, judged by the file that a real editor saves."""

import random
import signal
import subprocess
import threading
from contextlib import closing

import psutil
import pytest

from pcagent.core.actions import Click, Keys, Type
from pcagent.core.geometry import Point
from pcagent.desktop import conformance, open_desktop
from pcagent.desktop.x11.connection import connect
from tests.support.bench import PCAGENT, eventually

TEXTS = ["Grüße 你好 раз 🙂", '=IF(A1<5,"<b>","")', r"C:\new\table", "Zürich ÄÖÜ @€ {y|z} ~^`´\n\tend"]
ANY_BUTTON = 0x1F00


@pytest.fixture
def display(editor):
    with closing(connect(editor.environ["DISPLAY"])) as connection:
        yield connection


def window_manager(bench):
    [manager] = [
        process
        for process in psutil.Process().children(recursive=True)
        if process.name() == "openbox" and process.environ()["DISPLAY"] == bench.environ["DISPLAY"]
    ]
    return manager


def pressed(display):
    return any(display.query_keymap()), bool(display.screen().root.query_pointer().mask & ANY_BUTTON)


@pytest.mark.parametrize("check", conformance.CHECKS)
def test_conformance(editor, check):
    check(editor.desktop)


@pytest.mark.parametrize("layout", ["us", "de", "fr", "ru"])
def test_text_is_exact_and_select_all_works_under_any_layout(editor, display, layout):
    editor.run("setxkbmap", layout)
    keymap = display.get_keyboard_mapping(8, 248)
    editor.do("type text: old", "hotkey (ctrl, a)")
    editor.desktop.perform(Type("\n".join(TEXTS)))
    assert editor.saved_text() == "\n".join(TEXTS)
    assert display.get_keyboard_mapping(8, 248) == keymap


def test_a_held_key_is_down_for_others_to_see_and_then_up(editor, display):
    holder = threading.Thread(target=editor.desktop.perform, args=(Keys(("shift",), seconds=1.5),))
    holder.start()
    eventually(lambda: pressed(display)[0])
    holder.join()
    assert pressed(display) == (False, False)


def test_text_is_exact_in_the_second_of_two_layouts(editor):
    editor.run("setxkbmap", "us,ru", "-option", "grp:sclk_toggle")
    editor.xdotool("key 78")
    editor.do(f"type text: {TEXTS[0]} abc")
    text = editor.saved_text()
    editor.xdotool("key 78")
    editor.run("setxkbmap", "us", "-option", "")
    assert text == f"{TEXTS[0]} abc"


def test_caps_lock_changes_nothing_and_stays_on(editor, display):
    editor.xdotool("key Caps_Lock")
    editor.do("type text: old", "hotkey (ctrl, a)", f"type text: {TEXTS[0]}")
    text, locked = editor.saved_text(), display.screen().root.query_pointer().mask & 2
    editor.xdotool("key Caps_Lock")
    assert (text, locked) == (TEXTS[0], 2)


@pytest.mark.parametrize("toggles", [0, 1])
def test_shift_and_arrows_select_with_num_lock_on_or_off(editor, toggles):
    editor.xdotool(*["key Num_Lock"] * toggles, "sleep 0")
    editor.do("type text: hello", "press key: home", "hotkey (shift, right) x2", "type text: X", "press key: end")
    text = editor.saved_text()
    editor.xdotool(*["key Num_Lock"] * toggles, "sleep 0")
    assert text == "Xllo"


def test_the_clipboard_is_left_alone(editor):
    editor.do("type text: copied", "hotkey (ctrl, a)", "hotkey (ctrl, c)", f"type text: {TEXTS[0]}")
    assert editor.run("xclip", "-o", "-selection", "clipboard", capture_output=True).stdout == b"copied"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(
    "action", ["ctrl+shift+drag from (300, 300) to (700, 500)", "hotkey (ctrl, shift, left) x1000"]
)
def test_nothing_stays_down_when_pcagent_is_ended_in_mid_action(editor, display, action, ending):
    with subprocess.Popen([*PCAGENT, "act", *[action] * 300], env=editor.environ, stdout=subprocess.DEVNULL) as process:
        while not any(pressed(display)):
            assert process.poll() is None
        process.send_signal(ending)
    assert process.returncode != 0
    eventually(lambda: not any(pressed(display)))


def test_keycodes_that_a_killed_process_borrowed_are_taken_back(editor, display):
    keymap = display.get_keyboard_mapping(8, 248)
    text = "".join(chr(0x4E00 + index) for index in range(2000))
    with subprocess.Popen([*PCAGENT, "act", f"type text: {text}"], env=editor.environ) as process:
        eventually(lambda: display.get_keyboard_mapping(8, 248) != keymap)
        process.kill()
    editor.desktop.settle()
    editor.do("hotkey (ctrl, a)", "type text: 好")
    assert (editor.saved_text(), display.get_keyboard_mapping(8, 248)) == ("好", keymap)


def test_keys_do_not_overtake_a_click_that_a_slow_window_manager_holds(editor):
    editor.do("type text: first")
    manager = window_manager(editor)
    page = editor.desktop.element_at(Point(400, 400)).box
    manager.suspend()
    (waking := threading.Timer(2, manager.resume)).start()
    editor.desktop.perform(Click(Point(page.left + 2, page.top + 8)))
    editor.desktop.perform(Type("x"))
    waking.join()
    assert editor.saved_text() == "xfirst"


def test_alt_tab_switches_windows_also_when_the_window_manager_is_slow(bench):
    for title in ("One", "Two", "Three"):
        bench.open(f"xterm -T {title} -e cat")
    (manager := window_manager(bench)).suspend()
    bench.desktop.perform(Keys(("alt", "tab")))
    manager.resume()
    bench.await_title("Two")
    bench.desktop.perform(Keys(("alt", "tab"), 2))
    bench.await_title("One")


def test_a_tooltip_is_hidden_after_a_click_and_shown_on_hovering(bench):
    bench.open("featherpad")
    button = eventually(lambda: next((e for e in bench.desktop.elements() if e.caption == "Undo"), None)).box
    point, below = button.centre, (button.left, button.bottom + 4, button.right + 100, button.bottom + 30)
    clear = bench.desktop.observe().frame.crop(below)
    with closing(open_desktop(bench.environ)) as observer:
        for action, hidden in (f"click {point}", True), (f"scroll (0, 0) at {point}", False):
            bench.do("scroll (0, 0) at (900, 600)", action)
            bench.xdotool("mousemove_relative 1 0")  # Qt shows none after a click until the pointer stirs.
            eventually(lambda: observer.observe().frame.crop(below) != clear)
            assert (bench.desktop.observe().frame.crop(below) == clear) == hidden


# Last, since the window manager then spends many seconds on the keymap's changes.
@pytest.mark.long
def test_two_thousand_characters_with_three_hundred_distinct_chinese_ones(editor):
    chance = random.Random(2)
    chinese = [chr(0x4E00 + 7 * index) for index in range(300)]
    characters = chinese + chance.choices(chinese, k=300) + chance.choices("abcXYZ <>&ü1\n", k=1400)
    chance.shuffle(characters)
    editor.desktop.perform(Type("".join(characters)))
    assert editor.saved_text() == "".join(characters)
