"""Grounding where nothing is reported: OCR, and a demonstration's picture."""

import json

import pytest
from PIL import Image, ImageDraw, ImageFont

from pcagent.core.geometry import Box, Point
from pcagent.core.screen import Observation, Window
from pcagent.grounding.accessibility import AccessibilitySource
from pcagent.grounding.grounder import Grounder
from pcagent.grounding.patches import PatchSource
from pcagent.grounding.picture import Picture
from pcagent.grounding.reading import ReadingSource
from pcagent.grounding.results import NOTHING_FITS, Found, Hint
from pcagent.grounding.verify import Verifier
from pcagent.vision import ocr
from tests.support.bench import pcagent
from tests.support.samples import element

LABELS = {
    "Don't Save": (40, 200),
    "Cancel": (220, 200),
    "Save": (380, 200),
    "Width:": (40, 60),
    "Copy image address": (220, 120),
}


def drawn(labels):
    picture = Image.new("RGB", (520, 260), "white")
    for text, corner in labels.items():
        ImageDraw.Draw(picture).text(corner, text, "black", ImageFont.load_default(18))
    return picture


@pytest.mark.parametrize(
    ("description", "label"),
    [
        ("the Save button", "Save"),
        ('"Don\'t Save"', "Don't Save"),
        ("Copy image", None),
        ("the Width field", None),
        ("Export to PDF", None),
    ],
)
def test_text_in_a_picture(description, label):
    result = Grounder(Picture(drawn(LABELS)), [ReadingSource()], Verifier()).locate(description)
    assert isinstance(result, Found) == (label is not None)
    assert label is None or Box.at(*LABELS[label], 9 * len(label), 22).contains(result.point)


def test_a_refusal_has_each_source_s_nearest_names_and_says_the_rest_once():
    class Reported(Picture):
        def elements(self, blocked=False):
            return [
                element("push button", "Export to PNG", at=(600, 10)),
                element("canvas", at=(0, 0), size=(520, 260)),
            ]

    scene = Reported(drawn({"Export to SVG": (40, 60)}).crop((0, 0, 700, 260)))
    reason = Grounder(scene, [AccessibilitySource(), ReadingSource()], Verifier()).locate('"Export to PDF"').reason
    assert [reason.count(text) for text in (NOTHING_FITS, "Export to PNG", "Export to SVG")] == [1, 1, 1]


def test_locate_in_a_file(tmp_path):
    drawn(LABELS).save(tmp_path / "a.png")
    found = json.loads(pcagent("locate", "Cancel", "--image", tmp_path / "a.png", "--json").stdout)
    assert Box.at(220, 200, 60, 22).contains(Point(found["x"], found["y"]))
    assert "Cannot read" in pcagent("locate", "Cancel", "--image", tmp_path / "none.png").stderr


def test_only_what_changed_is_read_again(monkeypatch):
    reader, regions, read = ocr.Reader(), [], ocr._read
    reader.read(drawn(LABELS))
    monkeypatch.setattr(ocr, "_read", lambda picture, region: regions.append(region) or read(picture, region))
    changed = {("Copy image location" if text.startswith("Copy") else text): at for text, at in LABELS.items()}
    assert {line.text for line in reader.read(drawn(changed))} == set(changed)
    assert 0 < sum(region.area for region in regions) < 520 * 260 / 4
    regions.clear()
    assert (len(reader.read(drawn(changed))), regions) == (5, [])


def icons(*corners):
    picture = Image.new("RGB", (600, 400), "white")
    for left, top in corners:
        ImageDraw.Draw(picture).regular_polygon((left + 15, top + 15, 14), 3, fill="black")
        ImageDraw.Draw(picture).circle((left + 34, top + 10), 6, outline="black", width=2)
    return picture


@pytest.mark.parametrize("scale", [1, 1.25, 0.75, 2])
def test_a_demonstrated_spot_is_found_elsewhere_and_at_another_scale(scale):
    screen = icons((300, 220)).resize((round(600 * scale), round(400 * scale)), Image.Resampling.BICUBIC)
    hint = Hint(Point(120, 115), frame=icons((100, 100)))
    found = Grounder(Picture(screen), [PatchSource()], Verifier()).locate("it", hint)
    assert found.point == pytest.approx((320 * scale, 235 * scale), abs=2)


@pytest.mark.parametrize(
    ("shown_at", "now"), [((120, 115), []), ((120, 115), [(170, 100), (380, 280)]), ((500, 350), [(100, 100)])]
)
def test_a_spot_that_is_gone_has_a_twin_or_was_blank_is_not_guessed(shown_at, now):
    hint = Hint(Point(*shown_at), frame=icons((100, 100)))
    assert not isinstance(Grounder(Picture(icons(*now)), [PatchSource()], Verifier()).locate("it", hint), Found)


@pytest.mark.parametrize(
    ("window", "corners", "point"),
    [
        (Box.at(100, 50, 450, 300), [(105, 55)], (400, 250)),
        (Box.at(100, 50, 480, 300), [(105, 55)], None),
        (Box.at(100, 50, 450, 300), [(105, 55), (390, 240)], None),
    ],
)
def test_a_blank_spot_goes_with_its_window_if_that_is_the_same(monkeypatch, window, corners, point):
    scene = Picture(frame := icons(*corners))
    monkeypatch.setattr(scene, "observe", lambda: Observation(frame, 0, Window("Note", "notepad", window)))
    hint = Hint(Point(300, 200), frame=icons((5, 5)), window=Box(0, 0, 450, 300))
    assert getattr(Grounder(scene, [PatchSource()], Verifier()).locate("it", hint), "point", None) == point
