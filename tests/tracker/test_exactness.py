"""A person's input, played by xdotool through a real X server, becomes the right steps."""

import os
import signal
import time
from contextlib import closing

import pytest

from pcagent.core.geometry import Box
from pcagent.desktop.x11.windows import Windows
from pcagent.vision.likeness import changed_share
from tests.support.bench import eventually
from tests.support.recording import recording

# The keycodes of a PC keyboard, for what depends on the layout.
Q, E, Y, ACUTE, ALTGR = 24, 26, 29, 21, 108


def test_the_whole_action_space(editor):
    with recording(editor, "--task", "Everything") as session:
        editor.xdotool(
            "mousemove 300 300 mousedown 1 sleep 0.4 mousemove 302 300 mouseup 1 sleep 0.5",
            "mousemove 400 300 click 1 mousemove 403 300 click 1 sleep 0.5",
            "mousemove 500 300 click --repeat 3 --delay 60 1 sleep 0.5",
            "mousemove 600 300 keydown ctrl click 1 keyup ctrl sleep 0.5 click 2",
            "mousemove 300 400 mousedown 1 mousemove 350 420 mousemove 420 450 mouseup 1",
            "click --repeat 3 --delay 30 5 click 7 click 3 sleep 0.3 key Escape",
            "key --repeat 4 Left",
        )
        editor.xdotool("type word")
        editor.xdotool("key ctrl+BackSpace a ctrl+c ctrl+shift+Home KP_Enter")
        editor.xdotool("key h e l o BackSpace keydown l keydown o keyup l keyup o")
    assert session.actions == [
        "click (300, 300)",
        "double click (400, 300)",
        "triple click (500, 300)",
        "ctrl+click (600, 300)",
        "middle click (600, 300)",
        "drag from (300, 400) to (420, 450)",
        "scroll (0, -3) at (420, 450)",
        "scroll (1, 0) at (420, 450)",
        "right click (420, 450)",
        "press key: esc",
        "press key: left x4",
        "type text: word",
        "hotkey (ctrl, backspace)",
        "type text: a",
        "hotkey (ctrl, c)",
        "hotkey (ctrl, shift, home)",
        "press key: enter",
        "type text: hello",
    ]
    assert "you who acts" in session.output
    assert "pcagent run" in session.output


def test_recorded_text_is_what_the_editor_got_whatever_the_layout(editor):
    with recording(editor, "--task", "Layouts") as session:
        editor.xdotool(f"key {Y} Caps_Lock 38 shift+38 Caps_Lock")
        editor.run("setxkbmap", "de")
        editor.xdotool(f"sleep 0.3 key {Y} keydown {ALTGR} key {Q} keyup {ALTGR} key 54 38 41 {ACUTE} {E}")
        # xdotool binds a keycode for each, and unbinds it after the delay whether or not the editor has read it.
        editor.xdotool("type --delay 600", ["你好😀"])
        editor.run("setxkbmap", "ru,us")
        editor.xdotool("sleep 0.3 key 38 keydown 37 key 54 keyup 37")
    assert session.actions == ["type text: yAaz@café你好😀ф", "hotkey (ctrl, c)"]
    assert editor.saved_text() == "yAaz@café你好😀ф"


def test_a_held_key_is_recorded_as_often_as_it_repeated(editor):
    with recording(editor, "--task", "Hold") as session:
        editor.xdotool("keydown a sleep 1.2 keyup a")
    text = editor.saved_text()
    assert len(text) > 2
    assert session.actions == [f"type text: {text}"]


def test_a_menu_item_that_vanishes_has_its_element_and_the_frame_from_before(editor):
    with recording(editor, "--task", "Select all") as session:
        editor.xdotool("mousemove", editor.point("the Edit menu"), "sleep 0.4 click 1")
        editor.desktop.settle()
        editor.xdotool("mousemove", editor.point("Select All"), "sleep 0.4")
        before = editor.desktop.observe().frame
        editor.xdotool("click 1")
    opening, choosing = session.episode.steps
    assert (opening.element.name, choosing.element.name) == ("Edit", "Select All")
    menu = choosing.element.box
    assert session.episode.frame(choosing.view).crop(menu).tobytes() == before.crop(menu).tobytes()
    assert changed_share(session.episode.frame(opening.view).crop(menu), before.crop(menu)) > 0.5


def test_a_click_too_quick_to_look_up_gets_no_element_rather_than_a_wrong_one(editor):
    with recording(editor, "--task", "Select all") as session:
        editor.do("click element: the Edit menu")
        editor.xdotool("mousemove", editor.point("Select All"), "click 1")
    element = session.episode.steps[-1].element
    assert element is None or element.name == "Select All"


def test_a_click_on_a_hung_program_is_recorded_without_an_element(editor):
    with closing(Windows(editor.environ["DISPLAY"])) as windows:
        pid = windows.active().pid
    with recording(editor, "--task", "Click") as session:
        os.kill(pid, signal.SIGSTOP)
        try:
            editor.xdotool("mousemove 333 333 sleep 0.2 click 1")
            session.stop()
        finally:
            os.kill(pid, signal.SIGCONT)
    assert [(step.action.target, step.element) for step in session.episode.steps] == [((333, 333), None)]


def test_waiting_for_the_screen_is_a_step_and_a_mere_pause_is_not(bench, site):
    bench.open_page(f"{site}/form.html")
    bench.do("click element: the Stop blinking button")
    with recording(bench, "--task", "Wait") as session:
        bench.xdotool(
            "key Escape sleep 2.5 mousemove", bench.point("Open slowly"), "sleep 0.3 click 1 sleep 3 key Return"
        )
    assert [step.action.kind for step in session.episode.steps] == ["keys", "click", "wait", "keys"]


def test_a_second_monitor_and_a_change_of_resolution(bench):
    bench.open_editor()
    bench.run("xrandr", "--setmonitor", "left", "640/170x800/200+0+0", "screen", capture_output=True)
    bench.run("xrandr", "--setmonitor", "right", "640/170x800/200+640+0", "none", capture_output=True)
    with recording(bench, "--task", "Resize") as session:
        bench.xdotool("mousemove 900 300 click 1")
        bench.run("xrandr", "--newmode", "small", *["60", "1024", "1040", "1100", "1200", "600", "610", "620", "640"])
        bench.run("xrandr", "--addmode", "screen", "small")
        bench.run("xrandr", "--output", "screen", "--mode", "small")
        bench.desktop.settle()
        bench.xdotool("key Return")
    episode = session.episode
    assert episode.steps[0].action.target == (900, 300)
    assert [episode.frame(step.view).size for step in episode.steps] == [(1280, 800), (1024, 600)]
    assert [step.view.size for step in episode.steps] == [(1280, 800), (1024, 600)]
    assert episode.frame(episode.steps[1].view).crop(Box(0, 100, 1024, 500)).getbbox()


@pytest.fixture
def pinyin(bench):
    profile = "[Groups/0]\nName=Default\nDefault Layout=us\nDefaultIM=pinyin\n"
    profile += "[Groups/0/Items/0]\nName=keyboard-us\n[Groups/0/Items/1]\nName=pinyin\n[GroupOrder]\n0=Default\n"
    bench.run("sh", "-c", 'mkdir -p ~/.config/fcitx5; printf %s "$0" >~/.config/fcitx5/profile', profile)
    bench.sandbox.start(["fcitx5", "--disable=cloudpinyin,notifications,notificationitem"])
    with closing(Windows(bench.environ["DISPLAY"])) as windows:
        eventually(windows.has_input_method_server)
    bench.sandbox.environ["GTK_IM_MODULE"] = "fcitx"
    bench.open_editor()
    return bench


def test_an_input_method_gives_its_text_marked_as_uncertain(pinyin):
    with recording(pinyin, "--task", "Greet") as session:
        pinyin.xdotool("type --delay 80 plain")
        pinyin.xdotool("key Return")
        pinyin.run("fcitx5-remote", "-o")
        time.sleep(1)  # The engine loads its dictionary.
        pinyin.xdotool("type --delay 120", ["nihao "])
        eventually(lambda: any("你好" in element.text for element in pinyin.desktop.elements()))
    typed = [(step.action.text, step.flags) for step in session.episode.steps if step.action.kind == "type"]
    assert typed == [("plain", ()), ("你好", ("uncertain",))]
