import random
import signal
import string
import threading
from contextlib import closing

import pytest

from pcagent.core.actions import Click, Drag, Keys, Scroll, Type
from pcagent.core.errors import ActionError
from pcagent.core.geometry import Point, Size
from pcagent.desktop import conformance
from pcagent.desktop.windows import injector, layouts
from pcagent.desktop.windows.checkup import InputProbe, PadDesktop
from pcagent.desktop.windows.gestures import Unit
from pcagent.desktop.windows.readback import Field
from tests.support.wine import LEFT_MONITOR, eventually, keys_down, pointer, started


@pytest.mark.parametrize("check", conformance.CHECKS, ids=conformance.title)
def test_conformance(check):
    with closing(PadDesktop()) as desktop, closing(InputProbe(desktop.pad)) as probe:
        desktop.perform(Click(desktop.field("text")))
        check(desktop, probe)


def test_doctor_tries_everything_and_types_into_no_other_window(notepad, tmp_path):
    with started(tmp_path, "doctor") as doctor:
        assert doctor.status() == 0, doctor.output
    assert "ok   Monitors: 900x700 at (0, 0), 500x700 at (-500, 0); the main one at 150%" in doctor.output
    assert "ok   Recording" in doctor.output
    assert "ok   Input: capitals and symbols" in doctor.output
    assert "ok   Consent in the Run dialog" in doctor.output
    assert "no   Applications for `launch`" in doctor.output  # Wine has no list of them.
    assert "no   UI Automation: It is not available" in doctor.output
    assert notepad.text == ""


def test_any_text_arrives_exactly_even_with_caps_lock_on(desktop, notepad, person):
    text = 'Grüße 你好 раз 🙂\n=IF(A1<5,"<b>","")\tC:\\new\\table'
    person.do("key Caps_Lock")
    try:
        desktop.perform(Type("old"))
        desktop.perform(Keys(("ctrl", "a")))
        desktop.perform(Type(text))
        notepad.await_text(text)
    finally:
        person.do("key Caps_Lock")


@pytest.mark.parametrize("input_method", [False, True], ids=["a plain layout", "a stand-in for an input method"])
def test_text_is_sent_by_the_layouts_own_keys_unless_an_input_method_would_get_them(
    desktop, notepad, monkeypatch, input_method
):
    sent, send = [], injector.send
    monkeypatch.setattr(injector, "send", lambda events: (sent.extend(events), send(events)))
    if input_method:
        monkeypatch.setattr(layouts, "_INPUT_METHOD_LANGUAGES", {layouts.in_use() & 0x3FF})
    text = string.ascii_letters + string.digits + " " + string.punctuation + "é你"
    desktop.perform(Type(text))
    notepad.await_text(text)
    as_unicode = "".join(chr(event.value) for event in sent if isinstance(event, Unit) and event.down)
    assert (as_unicode, layouts.has_input_method()) == (text if input_method else "é你", input_method)


def test_a_field_that_cuts_the_text_short_stops_the_typing(desktop, notepad, monkeypatch):
    """Notepad's own text stands in for UI Automation's answer."""
    monkeypatch.setattr(desktop.accessibility, "ask", lambda _: Field(notepad.id, notepad.text))
    notepad.limit(15)
    with pytest.raises(ActionError, match='"Lovelace" was typed, and the field took "Lovela"'):
        desktop.perform(Type("Grüße A\nLovelace\nmore"))
    assert notepad.text == "Grüße A\nLovela"


def test_two_thousand_mixed_characters(desktop, notepad):
    chance = random.Random(1)
    characters = [chr(0x4E00 + index) for index in range(300)] + chance.choices("abc XYZ 019 äß<>&", k=1700)
    chance.shuffle(characters)
    desktop.perform(Type("".join(characters)))
    notepad.await_text("".join(characters))


def test_shift_and_arrows_select_with_num_lock_on(desktop, notepad, person):
    person.do("key Num_Lock")
    try:
        for action in Type("hello"), Keys(("home",)), Keys(("shift", "right"), times=2), Type("X"), Keys(("comma",)):
            desktop.perform(action)
        notepad.await_text("X,llo")
    finally:
        person.do("key Num_Lock")


def test_a_key_that_the_layout_lacks_is_typed_alone_and_refused_in_a_chord(desktop, notepad):
    desktop.perform(Keys(("你",), times=2))
    notepad.await_text("你你")
    with pytest.raises(ActionError, match="has no key '你'"):
        desktop.perform(Keys(("ctrl", "你")))


def test_the_frame_spans_both_monitors_in_physical_pixels(desktop, notepad):
    seen = desktop.observe()
    assert (seen.size, seen.origin, seen.scale) == (Size(1400, 700), Point(LEFT_MONITOR, 0), 1.5)
    assert (seen.window.application, seen.window.dialog) == ("notepad.exe", False)
    page = notepad.page
    assert page.left < -LEFT_MONITOR < page.right
    assert seen.frame.crop(page.grown(-40)).getcolors() == [(page.grown(-40).area, (255, 255, 255))]
    for point in Point(100, 200), Point(150, 150), Point(499, 300), Point(500, 300), Point(901, 333):
        desktop.perform(Click(point))
        assert pointer() == Point(point.x + LEFT_MONITOR, point.y)


def test_a_point_off_the_monitors_is_refused(desktop):
    with pytest.raises(ActionError, match="on no monitor"):
        desktop.perform(Click(Point(1400, 10)))


def test_double_click_shift_click_drag_and_scroll(desktop, notepad):
    desktop.perform(Type("word and more"))
    start = Point(notepad.page.left + 5, notepad.page.top + 10)
    end = start._replace(x=start.x + 600)
    desktop.perform(Click(start._replace(x=start.x + 15), count=2))
    eventually(lambda: notepad.selection in ((0, 4), (0, 5)))
    desktop.perform(Click(end, modifiers=("shift",)))
    eventually(lambda: notepad.selection == (0, 13))
    desktop.perform(Keys(("home",)))
    eventually(lambda: notepad.selection == (0, 0))
    desktop.perform(Drag(start, end))
    eventually(lambda: notepad.selection == (0, 13))
    desktop.perform(Keys(("enter",), times=80))
    desktop.perform(Keys(("ctrl", "home")))
    desktop.settle()
    desktop.perform(Scroll(0, -3, notepad.page.centre))
    eventually(lambda: notepad.top_line == 9)


def test_an_interrupted_drag_leaves_nothing_down(desktop, notepad):
    def interrupt_once_pressed():
        eventually(lambda: 1 in keys_down())
        signal.raise_signal(signal.SIGINT)

    def drag_until_interrupted():
        while True:
            desktop.perform(Drag(notepad.page.centre, Point(100, 300), modifiers=("ctrl", "shift")))

    threading.Thread(target=interrupt_once_pressed).start()
    with pytest.raises(KeyboardInterrupt):
        drag_until_interrupted()
    assert keys_down() == []


def test_a_dialog_is_reported_as_one(desktop, notepad):
    desktop.perform(Keys(("ctrl", "f")))
    dialog = eventually(lambda: (window := desktop.observe().window) and window.dialog and window)
    assert (dialog.title, dialog.pid) == ("Find", notepad.window.pid)
    assert desktop.window_at(dialog.box.centre).id == dialog.id
    desktop.settle()  # While the dialog is still opening, it takes the focus back.
    desktop.activate(notepad.window)
    assert desktop.observe().window.id == notepad.id


def test_with_no_ui_automation_a_target_is_found_by_ocr(desktop, notepad, tmp_path):
    desktop.perform(Type("hello"))
    with started(tmp_path, "act", "click element: the Edit menu", 'click element: "Select all"') as act:
        assert act.status() == 0, act.output
    eventually(lambda: notepad.selection == (0, 5))


def test_the_watch_hears_the_person_and_not_the_agent(desktop, notepad, person):
    heard = []
    chords = {("ctrl", "alt", "y"): lambda: heard.append("yes"), ("ctrl", "alt", "q"): lambda: heard.append("stop")}
    with closing(desktop.watch(chords, lambda: heard.append("touched"))) as watch:
        watch.show_sign("pcagent is at work")
        eventually(lambda: desktop.observe().frame.getpixel((1170, 1)) == (0xB3, 0x5C, 0))
        assert desktop.observe().window.id == notepad.id
        assert desktop.window_at(Point(1170, 1)) is None
        desktop.perform(Keys(("ctrl", "alt", "y")))
        desktop.perform(Click(notepad.page.centre))
        person.do("key ctrl+alt+q")
        eventually(lambda: "stop" in heard)
        assert heard == ["stop"]
        person.do("mousemove 200 300")
        eventually(lambda: "touched" in heard)


def test_the_stop_hotkey_ends_a_run_in_the_middle_of_a_text(notepad, person, model, tmp_path, library):
    model.otherwise = f"I write.\nAction: type text: {'word ' * 1500}"
    with started(tmp_path, "run", "Write", "--base-url", model.url, "--model", model.name) as run:
        eventually(lambda: len(notepad.text) > 20 or run.process.poll() is not None)
        person.do("key ctrl+alt+q")
        run.status()
    assert library.find("latest").end.reason == "Stopped by the user.", run.output
    assert 0 < len(notepad.text) < 7500
    assert keys_down() == []
