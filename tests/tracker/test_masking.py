"""Orders of events that real programs give only by chance. Times are made up, and screens are drawn here."""

from contextlib import closing

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pcagent.core.actions import Type
from pcagent.core.events import Event, KeyDown, KeyUp
from pcagent.core.geometry import Box, Point
from pcagent.core.merge import merge
from pcagent.core.screen import Window
from pcagent.core.steps import MASK
from pcagent.desktop.protocols import Capture, FieldNotice, WindowsNotice
from pcagent.tracker.masking import Masking
from pcagent.tracker.privacy import StorableCapture
from pcagent.tracker.timeline import HOLD_SECONDS
from pcagent.tracker.writer import Admitted
from pcagent.vision.bands import Bands
from pcagent.vision.ocr_process import OcrProcess
from tests.support.bench import eventually

PID = 7
WINDOW, LOCKER = (Window("", "", Box(0, 0, 400, 200), id=id, pid=PID) for id in (1, 2))
NAMES = {"\t": "tab", "\n": "enter", "\b": "backspace"}


def keys(text, start=10):
    """Ten a second."""
    return [KeyDown(start + n / 10, NAMES.get(c, c), "" if c in NAMES else c) for n, c in enumerate(text)]


def focus(time, kind):
    return FieldNotice(time, kind, pid=PID)


def inserted(time, text, pid=PID):
    return FieldNotice(time, "text", text, pid)


def picture(lines):
    image = Image.new("RGBA", (400, 200), "white")
    ImageDraw.Draw(image).multiline_text((20, 20), lines, "black", ImageFont.load_default(16), spacing=30)
    return Bands.of(np.asarray(image).view(np.uint32)[..., 0])


def written(typed, notices=(), screens=()):
    """`screens` are the times at which the screen came to show some lines of text."""
    captures = [Capture(time, picture(lines), WINDOW, (WINDOW,)) for time, lines in [(0, ""), *screens]]
    typed = [each for key in typed for each in (key, KeyUp(key.time + 0.05, key.key))]
    unheard = sorted([WindowsNotice(0, WINDOW, (WINDOW,)), *typed, *notices], key=lambda each: each.time)

    def before(time):
        return [capture for capture in captures if capture.time <= time][-1]

    with closing(Masking(before)) as masking:
        entries = []
        for now in (tick / 20 for tick in range(400)):
            while unheard and unheard[0].time <= now + HOLD_SECONDS:
                masking.hear(unheard.pop(0))
            while typed and typed[0].time <= now:
                key = typed.pop(0)
                masking.add(
                    Admitted(key, StorableCapture(before(key.time).pixels, frozenset(), WINDOW, Point(0, 0), 1))
                )
            entries += masking.release(now)
        masking.finish(now)
        eventually(lambda: entries.extend(masking.release(now)) or not masking.holding)
    return [entry.input for entry in entries]


def texts(*arguments, **options):
    steps = merge(Event(0, input) for input in written(*arguments, **options))
    return [step.action.text for step in steps if isinstance(step.action, Type)]


def test_a_program_that_reports_a_second_late_keeps_its_text_and_its_password():
    notices = [inserted(11.4, "40213"), focus(11.5, "password")]
    assert texts(keys("40213\thunter2\n"), notices) == ["40213", MASK]


def test_nothing_of_a_masked_text_is_written_not_even_its_length():
    short, long = (written(keys(password)) for password in ("qzj", "qzjx\bv" * 11))
    assert short == long
    assert len(short) == 1


def test_the_next_field_s_report_does_not_vouch_for_a_pin():
    notices = [focus(9, "password"), focus(10.45, "text"), inserted(10.95, "12345")]
    assert texts(keys("1234\t12345\t"), notices) == [MASK, "12345"]


def test_the_next_field_s_picture_does_not_vouch_for_a_pin():
    assert texts(keys("1234\t12345\t"), screens=[(10.35, "****"), (10.95, "****\n12345")]) == [MASK, "12345"]


def test_the_next_page_does_not_vouch_for_a_password():
    assert texts(keys("welcome\n"), screens=[(10.65, "*******"), (10.8, "Welcome back")]) == [MASK]


@pytest.mark.parametrize(("pid", "stored"), [(PID, "secret"), (PID + 1, MASK)])
def test_only_the_program_in_front_vouches(pid, stored):
    assert texts(keys("secret\n"), [inserted(10.6, "secret", pid)]) == [stored]


@pytest.mark.parametrize(
    ("notices", "stored"),
    [
        ([focus(9, "plain")], "Canada"),
        ([focus(9, "plain"), focus(9.5, "none")], MASK),
        ([focus(9, "plain"), focus(11, "password")], MASK),
        ([focus(9, "plain"), WindowsNotice(9.5, WINDOW, (LOCKER, WINDOW))], MASK),
        ([focus(9, "text")], MASK),  # A terminal in a web page takes its keys through a hidden text field.
    ],
)
def test_typing_that_shows_nothing_is_kept_only_in_a_list_that_still_has_the_keyboard(notices, stored):
    assert texts(keys("Canada\n"), notices) == [stored]


def test_erased_characters_that_were_never_seen_are_left_out():
    inputs = written(keys("qz\b\bmilk\n"), screens=[(10.75, "milk")])
    assert "".join(key.key for key in inputs if isinstance(key, KeyUp)) == "milkenter"


def test_a_date_is_kept_although_the_field_adds_its_slashes():
    assert texts(keys("12052024\t"), screens=[(10.75, "12/05/2024")]) == ["12052024"]


def test_a_form_that_moves_on_to_a_hidden_field_by_itself_loses_both_texts():
    assert texts(keys("4111222233334444" + "987\n"), screens=[(11.55, "4111 2222 3333 4444")]) == [MASK]


@pytest.mark.parametrize(("effect", "stored"), [("Paintbrush options\nOpacity and size\nHardness", "p"), ("*", MASK)])
def test_a_lone_key_is_kept_if_it_did_more_than_draw_a_dot(effect, stored):
    assert texts(keys("p"), screens=[(10.1, effect)]) == [stored]


def test_text_is_masked_if_ocr_fails(monkeypatch):
    def ended(*_):
        raise OSError

    monkeypatch.setattr(OcrProcess, "read", ended)
    assert texts(keys("milk\n"), screens=[(10.35, "milk")]) == [MASK]
