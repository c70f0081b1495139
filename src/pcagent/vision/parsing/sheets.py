"""Finds a spreadsheet by its row of letters and its column of numbers, and gives its cells their addresses."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Ancestor, Element, cell_address
from pcagent.vision.parsing.phrases import Phrase
from pcagent.vision.parsing.segments import Segments, bounds, rows_of

_FEWEST = 4


def sheet(phrases: Sequence[Phrase], segments: Segments) -> tuple[Element, list[Element]] | None:
    """The sheet and its cells. A row or a column whose heading was not read has none."""
    letters = max(rows_of(p for p in phrases if re.fullmatch(r"[A-Z]{1,2}", p.text)), key=len, default=[])
    letters = _counting(letters, [(cell_address(f"{phrase.text}1") or (0, 0))[1] for phrase in letters])
    if len(letters) < _FEWEST:
        return None
    head, unit = bounds(letters), segments.unit
    figures = [
        p
        for p in phrases
        if re.fullmatch(r"[0-9]{1,7}", p.text) and p.box.top > head.bottom and p.box.right < head.left
    ]
    margin = min((phrase.box.left for phrase in figures), default=0) + 2 * unit
    numbers = sorted((phrase for phrase in figures if phrase.box.left < margin), key=lambda phrase: phrase.box.top)
    if len(numbers := _counting(numbers, [int(phrase.text) for phrase in numbers])) < _FEWEST:
        return None
    edges = np.flatnonzero(segments.upright[head.top : head.bottom + 2].all(axis=0)).tolist()
    columns = [(letter.text, *span) for letter in letters if (span := _span(letter.box.left, letter.box.right, edges))]
    half = min(lower.box.centre.y - upper.box.centre.y for upper, lower in pairwise(numbers)) // 2
    above = Ancestor(Role.DOCUMENT_SPREADSHEET, ""), Ancestor(Role.FRAME, "")
    cells = list[Element]()
    for number in numbers:
        top, bottom = number.box.centre.y - half, number.box.centre.y + half
        level = sorted((phrase for phrase in phrases if top <= phrase.box.centre.y < bottom), key=lambda p: p.box.left)
        for letter, left, right in columns:
            text = " ".join(phrase.text for phrase in level if left <= phrase.box.left < right)
            box = Box(left, top, right, bottom)
            cells.append(Element(Role.TABLE_CELL, letter + number.text, box, text=text, ancestors=above, editable=True))
    return (Element(Role.DOCUMENT_SPREADSHEET, "", bounds(cells)), cells) if cells else None


def _counting(headings: Sequence[Phrase], counts: Sequence[int]) -> list[Phrase]:
    """Those that follow on from a neighbour, which a misread one does not."""
    steps = [False, *(later - earlier == 1 for earlier, later in pairwise(counts)), False]
    return [heading for n, heading in enumerate(headings) if steps[n] or steps[n + 1]]


def _span(start: int, end: int, edges: Sequence[int]) -> tuple[int, int] | None:
    """Between the nearest edges, if the heading is in their middle. A dialog may hide a part of a column."""
    left = max((edge for edge in edges if edge < start - 1), default=None)
    right = min((edge for edge in edges if edge > end), default=None)
    return None if left is None or right is None or abs((start - left) - (right - end)) > 6 else (left + 1, right + 1)
