"""Grounding by OCR, where nothing is reported."""

import json

import pytest
from PIL import Image, ImageDraw, ImageFont

from pcagent.app.acting import locate
from pcagent.app.settings import Settings
from pcagent.core.errors import UserError
from pcagent.core.geometry import Box, Point
from pcagent.evaluation.scene import IN_CHECKOUT, BenchmarkScene
from pcagent.grounding.accessibility import AccessibilitySource
from pcagent.grounding.grounder import Grounder
from pcagent.grounding.ocr import OcrSource
from pcagent.grounding.picture import Picture
from pcagent.grounding.results import NOTHING_FITS, Found
from pcagent.grounding.verify import Verifier
from pcagent.vision import ocr
from pcagent.vision.parsing import screens
from tests.support.bench import pcagent
from tests.support.samples import element

LABELS = {
    "Don't Save": (40, 200),
    "Cancel": (220, 200),
    "Save": (380, 200),
    "Width:": (40, 60),
    "Copy image address": (220, 120),
}


class Unreported(Picture):
    """A desktop with accessibility, whose programs say nothing of what they draw."""

    def element_at(self, point):
        return None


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
    result = Grounder(Picture(drawn(LABELS)), [AccessibilitySource(), OcrSource()], Verifier()).locate(description)
    assert isinstance(result, Found) == (label is not None)
    assert label is None or Box.at(*LABELS[label], 9 * len(label), 22).contains(result.point)


def test_a_refusal_has_each_source_s_nearest_names_and_says_the_rest_once():
    class Reported(Unreported):
        def elements(self, blocked=False):
            return [
                element("push button", "Export to PNG", at=(600, 10)),
                element("canvas", at=(0, 0), size=(520, 260)),
            ]

    scene = Reported(drawn({"Export to SVG": (40, 60)}).crop((0, 0, 700, 260)))
    reason = Grounder(scene, [AccessibilitySource(), OcrSource()], Verifier()).locate('"Export to PDF"').reason
    assert [reason.count(text) for text in (NOTHING_FITS, "Export to PNG", "Export to SVG")] == [1, 1, 1]


def test_a_file_that_an_icon_view_does_not_report_is_read_from_its_pixels():
    class IconView(Unreported):
        def elements(self, blocked=False):
            reported = element("icon", "", at=(280, 20), size=(100, 80), text="Drafts")
            return [element("panel", "", at=(0, 0), size=(520, 260)), reported]

    scene = IconView(drawn({"Home": (20, 70), "Invoices": (195, 70), "Drafts": (300, 70)}))
    grounder = Grounder(scene, [OcrSource()], Verifier())
    assert Box.at(195, 70, 72, 22).contains(grounder.locate('the "Invoices" folder').point)
    assert not any(isinstance(grounder.locate(text), Found) for text in ('the "Home" folder', 'the "Invoices" tab'))


def test_locate_in_a_file(tmp_path):
    drawn(LABELS).save(tmp_path / "a.png")
    found = json.loads(pcagent("locate", "Cancel", "--image", tmp_path / "a.png", "--json").stdout)
    assert Box.at(220, 200, 60, 22).contains(Point(found["x"], found["y"]))
    assert "Cannot read" in pcagent("locate", "Cancel", "--image", tmp_path / "none.png").stderr


def test_a_file_that_is_empty_huge_or_no_picture_is_refused_unread(tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "notes.png").write_text("Not a picture")
    Image.new("1", (9000, 9000)).save(tmp_path / "huge.png")
    drawn(LABELS).save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:500])
    for name, complaint in (
        ("empty", "is empty"),
        ("notes", "no known format"),
        ("huge", "million"),
        ("cut", "truncated"),
    ):
        with pytest.raises(UserError, match=complaint):
            Picture.open(tmp_path / f"{name}.png")


def test_a_blank_picture_is_called_blank_and_text_on_a_transparent_one_is_found(tmp_path):
    picture = Image.new("RGBA", (200, 80))
    picture.save(tmp_path / "blank.png")
    ImageDraw.Draw(picture).text((20, 20), "Cancel", "black", ImageFont.load_default(18))
    picture.save(tmp_path / "text.png")
    assert "is blank" in locate("Cancel", Settings(), tmp_path / "blank.png").reason
    assert isinstance(locate("Cancel", Settings(), tmp_path / "text.png"), Found)


def test_a_quoted_label_is_refused_if_it_is_greyed_behind_a_dialog_or_there_twice():
    frame = BenchmarkScene.load(IN_CHECKOUT / "dev" / "calc-find-replace.toml").frame()
    verdicts = []
    for picture, text in (frame, '"Similarities..."'), (frame, 'the "Format" menu'), (twice("Delete"), '"Delete"'):
        screens.forget()
        verdicts.append(Grounder(Picture(picture), [AccessibilitySource()], Verifier()).locate(text).verdict)
    assert verdicts == ["unusable", "absent", "ambiguous"]


def twice(label):
    """In two sizes."""
    picture = drawn({label: (40, 60), "Something else": (40, 120)})
    ImageDraw.Draw(picture).text((300, 200), label, "black", ImageFont.load_default(14))
    return picture


def test_only_what_changed_is_read_again(monkeypatch):
    reader, regions, read = ocr.Reader(), [], ocr._read
    reader.read(drawn(LABELS))
    monkeypatch.setattr(ocr, "_read", lambda picture, region: regions.append(region) or read(picture, region))
    changed = {("Copy image location" if text.startswith("Copy") else text): at for text, at in LABELS.items()}
    assert {line.text for line in reader.read(drawn(changed))} == set(changed)
    assert 0 < sum(region.area for region in regions) < 520 * 260 / 4
    regions.clear()
    assert (len(reader.read(drawn(changed))), regions) == (5, [])
