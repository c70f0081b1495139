"""Excluded windows in a run, in a real sandbox. The model is a scripted stand-in."""

import base64
import io
import json
import re
from contextlib import closing

import pytest
from PIL import Image

from pcagent.app.desktops import open_session
from pcagent.app.settings import Settings
from pcagent.core.errors import UserError
from pcagent.core.geometry import Point
from pcagent.desktop.excluding import ExcludingDesktop
from pcagent.desktop.exclusions import Exclusions
from tests.support.bench import Bench, eventually

SECRET, INSIDE = "qzjxv", Point(300, 300)
PAGE = f"<title>Bank Vault7</title><body bgcolor=red><h1>Balance {SECRET}</h1><input autofocus value={SECRET}>"


def red_pixels(picture):
    return sum(count for count, (r, g, b) in picture.convert("RGB").getcolors(1 << 24) if r > 200 and g + b < 60)


def place(bench, *geometry):
    bench.do("double click (400, 8)")
    bench.xdotool("getactivewindow windowmove", "{} {} windowsize {} {}".format(*geometry))
    bench.desktop.settle()


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """A bank's page on the left, and an editor on the right that overlaps it."""
    with closing(Bench(tmp_path_factory.mktemp("files"))) as bench:
        (bench.files / "page.html").write_text(PAGE)
        bench.open_page((bench.files / "page.html").as_uri())
        place(bench, 0, 0, 900, 600)
        bench.open_editor()
        place(bench, 400, 100, 700, 600)
        yield bench


def test_nothing_of_it_is_stored_or_sent_and_it_takes_no_input(bench, model, library):
    assert red_pixels(bench.desktop.observe().frame) > 100_000
    refused = f"read {INSIDE} as x", f"click {INSIDE}", 'click element: the "Balance" heading'
    model.plan(*refused, "hotkey (alt, tab)", "hotkey (ctrl, w)", "hotkey (alt, tab)", "type text: seen", "finish")
    result = bench.pcagent("run", "Look about", *model.flags, "--exclude", "bank")
    assert result.returncode == 0, result.stderr

    episode, sent = library.find("latest"), json.dumps(model.requests)
    assert [len(step.misses) for step in episode.steps] == [3, 1, 0, 0]
    assert 'The active window is "Excluded window"' in model.said(4)
    assert bench.saved_text() == "seen"
    stored = "".join(path.read_text() for path in episode.folder.glob("*.*"))
    picture = r"base64,([^\"]+)"
    assert not re.search(f"{SECRET}|Vault7", re.sub(picture, "", sent) + stored + result.stdout + result.stderr)
    pictures = [Image.open(io.BytesIO(base64.b64decode(data))) for data in re.findall(picture, sent)]
    pictures += [episode.frames[number] for number in episode.frames.numbers]
    assert [red_pixels(picture) for picture in pictures] == [0] * len(pictures)
    assert (pictures[-1].getpixel(INSIDE), pictures[-1].getpixel((600, 400))) == ((0, 0, 0), (255, 255, 255))


def test_its_elements_go_when_it_is_known_by_its_application_and_a_neighbour_s_stay(bench):
    hidden = ExcludingDesktop(bench.desktop, Exclusions(["chromium"]))
    everything = bench.desktop.elements()
    heading = next(element for element in everything if SECRET in element.caption)
    point = Point(heading.box.left + 20, heading.box.centre.y)
    assert SECRET in bench.desktop.text_at(point)
    assert bench.desktop.find_text(SECRET)
    assert (hidden.text_at(point), hidden.element_at(point), hidden.find_text(SECRET)) == (None, None, [])
    windows = {element.ancestors[-1].name for element in hidden.elements() if element.ancestors}
    assert windows == {bench.title, "Dock"}

    editorless = ExcludingDesktop(bench.desktop, Exclusions(["org.xfce.mousepad", "mousepad"]))
    assert (bench.desktop.focused() is not None, editorless.focused()) == (True, None)
    assert heading in editorless.elements()


def test_a_password_manager_is_excluded_by_default_and_its_pixels_do_not_outlast_it(bench):
    hidden = ExcludingDesktop(bench.desktop, Exclusions(["bank", "keepass"]))
    bench.sandbox.open("xterm -title KeePassXC -bg red -e cat")
    assert "That window is excluded" in bench.pcagent("act", "type text: a").stderr
    assert hidden.observe().window.excluded
    bench.do("hotkey (ctrl, d)", settle=False)
    eventually(lambda: all(window.title != "KeePassXC" for window in bench.desktop.windows()))
    frame = hidden.observe().frame
    assert (red_pixels(frame), frame.getpixel((600, 400))) == (0, (255, 255, 255))


def test_vnc_is_refused_while_a_window_is_to_be_excluded():
    settings = Settings.load(desktop="vnc://127.0.0.1:1", exclude=["bank"])
    with pytest.raises(UserError, match="cannot be excluded over VNC"), open_session(None, print, settings):
        pass
