"""Drags between parts of things, judged by what they select."""

import pytest

from pcagent.core.geometry import Box
from pcagent.grounding.parts import part_of


@pytest.mark.parametrize(
    ("description", "whole", "point"),
    [
        ("the bottom right corner of the picture", "the picture", (109, 59)),
        ("the left edge of the Width slider", "the Width slider", (10, 40)),
        ("the top edge of cell B7", "cell B7", (60, 20)),
        ("图片的右上角", "图片", (109, 20)),
    ],
)
def test_edges_and_corners(description, whole, point):
    part = part_of(description)
    assert (part.whole, part.of(Box(10, 20, 110, 60))) == (whole, point)


@pytest.mark.parametrize("description", ["the End of line button", 'the "Save" button at the right end of the bar'])
def test_other_descriptions_are_of_whole_elements(description):
    assert part_of(description) is None


def test_a_drag_from_the_start_of_one_phrase_to_the_end_of_another(editor):
    editor.do('type json: "Keep this, drop all that\\nand more until here, keep that"')
    editor.do('drag from element: the start of "drop all" to element: the end of the word "here"', "type text: X")
    assert editor.saved_text() == "Keep this, X, keep that"
    assert editor.grounder.locate('the end of "Keep this" in the editor').reason.startswith("Found")


def test_a_word_that_stands_twice_is_ambiguous(editor):
    editor.do("type text: one two one")
    assert editor.grounder.locate('the word "one"').verdict == "ambiguous"
