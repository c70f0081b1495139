"""Which of the lines that OCR has read count as a text."""

import pytest

from pcagent.core.geometry import Box
from pcagent.vision.ocr import Line
from pcagent.vision.spotting import spots


def lines(text):
    """A row for each line, and a piece of it for each part between bars."""
    return [
        Line(piece, Box.at(100 * across, 22 * down, 80, 20), (), 1)
        for down, row in enumerate(text.split("\n"))
        for across, piece in enumerate(row.split("|"))
    ]


@pytest.mark.parametrize(
    ("text", "shown", "found"),
    [
        ("4111 2222 3333", "4111|2222|3333", [(3, True)]),
        ("4111 2222", "card 4111-2222", [(1, True)]),
        ("confidential plan", "a confi-\ndential\nplan", [(3, True)]),
        ("张三的账户", "这是张三\n的账户", [(2, True)]),
        ("Room 101", "R00m l0l", [(1, True)]),
        ("Quarterly plan", "Quarterly p…", [(1, True)]),
        ("5 hours", "1.5 hours", [(1, False)]),
        ("15 hours", "1.5 hours", [(1, False)]),
        ("Alice Grey", "Alice Gray", [(1, False)]),
        ("Ann", "Planning", [(1, False)]),
        ("15", "is", []),
    ],
)
def test_a_text_is_found_however_it_is_laid_out_and_its_likes_are_unsure(text, shown, found):
    assert [(len(spot.boxes), spot.sure) for spot in spots(text, lines(shown))] == found
