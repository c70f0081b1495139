"""Finds tables: texts that stand in rows and columns, with or without a row of headings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from statistics import median

import numpy as np

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.vision.parsing.phrases import Phrase
from pcagent.vision.parsing.segments import Segments, distance, is_level

# In units: the most that lies between two rows.
_ROW_GAP = 5
BOLDER = 1.25


def tables(phrases: Sequence[Phrase], segments: Segments) -> Iterator[tuple[list[Element], list[Phrase]]]:
    """Each as its table, rows, headings and cells, with the phrases that they take the place of."""
    unit, taken = segments.unit, set[Phrase]()
    for group in sorted(_groups(phrases, segments), key=len, reverse=True):
        rows = _lines([phrase for phrase in group if phrase not in taken])
        while len(rows) > 1 and (
            2 * len(rows[0]) <= median(map(len, rows))
            or (len(rows) > 2 and _are_headings(rows[1:]) and not _are_headings(rows))
        ):
            del rows[0]
        if len(rows) < 2:
            continue
        extent = _widened(_bounds([phrase for row in rows for phrase in row]), segments)
        members = [phrase for phrase in phrases if extent.grown(2).encloses(phrase.box) and phrase not in taken]
        members += _runs_on(members, [phrase for phrase in phrases if phrase not in members], unit)
        rows = _unwrapped(_lines(members), segments)
        is_headed = len(rows) > 1 and _are_headings(rows)
        columns = _columns(rows, is_headed)
        if len(columns) >= 2 and len(rows) >= (2 if is_headed else 4):
            taken.update(members)
            yield _elements(rows, columns, extent, is_headed, unit)


def _bounds(phrases: Sequence[Phrase]) -> Box:
    return reduce(Box.union, (phrase.box for phrase in phrases))


def _groups(phrases: Sequence[Phrase], segments: Segments) -> list[list[Phrase]]:
    """Two texts of one line are in one table if those next below them are level too."""
    if len(phrases) < 4:
        return []
    unit, (left, top, right, _) = segments.unit, np.array([phrase.box for phrase in phrases]).T
    below = dict[Phrase, Phrase]()
    for phrase in phrases:
        box = phrase.box
        offsets = np.abs([left - box.left, right - box.right, (left + right - box.left - box.right) / 2]).min(axis=0)
        is_under = (top >= box.bottom) & (top - box.bottom <= _ROW_GAP * unit) & (offsets <= 0.9 * unit)
        if is_under.any():
            below[phrase] = phrases[int(np.where(is_under, top, top.max() + 1).argmin())]
    leaders = {phrase: phrase for phrase in phrases}

    def leader(phrase: Phrase) -> Phrase:
        while leaders[phrase] is not phrase:
            leaders[phrase] = phrase = leaders[leaders[phrase]]
        return phrase

    for line in _lines(list(below)):
        for index, one in enumerate(line):
            for other in line[index + 1 : index + 3]:
                is_even = (
                    abs((below[one].box.centre.y - one.box.centre.y) - (below[other].box.centre.y - other.box.centre.y))
                    <= unit / 3
                )
                if (
                    is_even
                    and is_level(below[one].box, below[other].box)
                    and not _is_parted(one, other, below, segments)
                ):
                    for each in other, below[one], below[other]:
                        leaders[leader(each)] = leader(one)
    groups = defaultdict[Phrase, list[Phrase]](list)
    for phrase in phrases:
        groups[leader(phrase)].append(phrase)
    return [group for group in groups.values() if len(group) >= 4]


def _is_parted(one: Phrase, other: Phrase, below: Mapping[Phrase, Phrase], segments: Segments) -> bool:
    """A side bar's entries may be level with a table's rows. Its rules or its ground then end between them."""
    if (
        max(distance(one.ground, other.ground), distance(below[one].ground, below[other].ground)) > 4
        and one.ground != below[other].ground
    ):
        return distance(below[one].ground, below[other].ground) > 4
    first, second = segments.panel_around(one.box), segments.panel_around(other.box)
    if first is second:
        return False
    return not (
        first
        and second
        and (abs(first.box.top - second.box.top) <= 2 and abs(first.box.bottom - second.box.bottom) <= 2)
    )


def _lines(phrases: Sequence[Phrase]) -> list[list[Phrase]]:
    lines = list[list[Phrase]]()
    for phrase in sorted(phrases, key=lambda phrase: phrase.box.centre.y):
        if lines and is_level(lines[-1][0].box, phrase.box):
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return [sorted(line, key=lambda phrase: phrase.box.left) for line in lines]


def _widened(box: Box, segments: Segments) -> Box:
    """As far as the rules between its rows go, which takes in columns of icons and columns with gaps."""
    rules = [
        r
        for r in segments.rules
        if box.top < r.top < box.bottom and r.left <= box.left + 2 and box.right <= r.right + 2
    ]
    rule = min(rules, key=lambda rule: rule.width, default=None)
    return box._replace(left=rule.left, right=rule.right) if rule else box


def _runs_on(members: Sequence[Phrase], others: Sequence[Phrase], unit: int) -> list[Phrase]:
    """The second line of a cell in the last row."""
    last = _lines(members)[-1] if members else []
    return [
        o
        for o in others
        if any(0 <= o.box.top - p.box.bottom < 0.8 * unit and abs(o.box.left - p.box.left) <= 2 for p in last)
    ]


def _unwrapped(lines: list[list[Phrase]], segments: Segments) -> list[list[Phrase]]:
    """A cell's text may take two lines. Its first alone would be another record's name."""
    boxes = [_bounds(line) for line in lines]
    gaps = [lower.top - upper.bottom for upper, lower in pairwise(boxes)]
    rows, usual = lines[:1], np.percentile(gaps or [0], 75)
    for (upper, lower), gap, line in zip(pairwise(boxes), gaps, lines[1:], strict=True):
        is_ruled = any(
            upper.bottom <= r.centre.y <= lower.top
            and r.left < lower.right
            and lower.left < r.right
            and r.width > lower.width + segments.unit
            for r in segments.rules
        )
        if gap < min(0.6 * usual, 1.1 * segments.unit) and not is_ruled:
            rows[-1] = rows[-1] + line
        else:
            rows.append(line)
    return rows


def _are_headings(rows: Sequence[Sequence[Phrase]]) -> bool:
    """They look unlike the rows below. Stripes make every other row look unlike the next."""
    first, body = rows[0], [phrase for row in rows[1:4] for phrase in row]
    if len(first) < 2 or any(
        not re.search(r"[^\W\d]|#", phrase.text) or re.search(r"\d{3}|@", phrase.text) for phrase in first
    ):
        return False
    has_own_ground = all(distance(first[-1].ground, phrase.ground) > 3 for phrase in body)
    is_capitals = all(phrase.text.isupper() for phrase in first) and not all(phrase.text.isupper() for phrase in body)
    is_bold = median(phrase.weight for phrase in first) > BOLDER * median(phrase.weight for phrase in body)
    has_figures = len(rows) > 2 and all(any(re.search(r"\d", phrase.text) for phrase in row) for row in rows[1:4])
    return (
        has_own_ground or is_capitals or is_bold or (has_figures and not any(re.search(r"\d", p.text) for p in first))
    )


def _columns(rows: Sequence[Sequence[Phrase]], is_headed: bool) -> list[tuple[int, int]]:
    """Where each begins and ends. A heading may stand to the left of its figures, and not above them."""
    spans = list[tuple[int, int]]()
    headings = [phrase.box for phrase in rows[0]] if is_headed else []
    for box in sorted((phrase.box for row in rows for phrase in row), key=lambda box: box.left):
        if sum(box.left < each.right and each.left < box.right for each in headings) > 1 and box not in headings:
            continue
        if spans and box.left < spans[-1][1]:
            spans[-1] = spans[-1][0], max(spans[-1][1], box.right)
        else:
            spans.append((box.left, box.right))

    def holds(span: tuple[int, int], some: Sequence[Sequence[Phrase]]) -> bool:
        return any(span[0] <= phrase.box.centre.x < span[1] for row in some for phrase in row)

    joined = spans[:1]
    for span in spans[1:]:
        if is_headed and not holds(joined[-1], rows[1:]) and not holds(span, rows[:1]):
            joined[-1] = joined[-1][0], span[1]
        else:
            joined.append(span)
    return joined


def _elements(
    rows: Sequence[Sequence[Phrase]], columns: Sequence[tuple[int, int]], extent: Box, is_headed: bool, unit: int
) -> tuple[list[Element], list[Phrase]]:
    boxes, margin = [_bounds(row) for row in rows], unit // 2
    middles = [(upper.bottom + lower.top) // 2 for upper, lower in pairwise(boxes)]
    ys = [
        2 * boxes[0].top - boxes[0].top - min(unit, middles[0] - boxes[0].bottom),
        *middles,
        boxes[-1].bottom + min(unit, boxes[-1].top - middles[-1]),
    ]
    xs = [
        columns[0][0] - margin,
        *(max(end, start - margin) for (_, end), (start, _) in pairwise(columns)),
        columns[-1][1] + margin,
    ]
    whole = Box(min(extent.left, xs[0]), ys[0], max(extent.right, xs[-1]), ys[-1])
    elements, replaced = [Element(Role.TABLE, "", whole)], list[Phrase]()
    for number, (row, (top, bottom)) in enumerate(zip(rows, pairwise(ys), strict=True)):
        elements.append(Element(Role.TABLE_ROW, "", whole._replace(top=top, bottom=bottom)))
        for left, right in pairwise(xs):
            own = [phrase for phrase in row if left <= phrase.box.left < right]
            cell = Element(Role.TABLE_CELL, " ".join(phrase.text for phrase in own), Box(left, top, right, bottom))
            if is_headed and not number:
                elements += [replace(cell, role=Role.COLUMN_HEADER)] if own else []
                replaced += own
                continue
            elements.append(cell)
            if len(_lines(own)) > 1:
                elements.append(Element(Role.SEEN_TEXT, cell.name, _bounds(own)))
                replaced += own
    return elements, replaced
