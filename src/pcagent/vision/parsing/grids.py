"""Finds tables: texts that stand in rows and columns, with or without a row of headings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.vision.parsing.lines import Piece
from pcagent.vision.parsing.phrases import BOLDER, Phrase
from pcagent.vision.parsing.segments import Segments, bounds, distance, is_level, rows_of

# In units: the most that lies between two rows.
_ROW_GAP = 5


def tables(
    phrases: Sequence[Phrase], controls: Sequence[Element], segments: Segments
) -> Iterator[tuple[list[Element], list[Phrase]]]:
    """Each as its table, rows, headings and cells, with the phrases that they take the place of."""
    unit, taken = segments.unit, set[Phrase]()
    # A tick box with no name stands for a cell's text.
    ticks = (segments.blob_in(e.box) for e in controls if e.role in (Role.CHECK_BOX, Role.RADIO_BUTTON) and not e.name)
    phrases = [*phrases, *(Phrase((Piece(blob, "", 1),)) for blob in ticks if blob)]
    for group in sorted(_groups(phrases, segments), key=len, reverse=True):
        rows = rows_of([phrase for phrase in group if phrase not in taken])
        while len(rows) > 1 and (
            2 * len(rows[0]) <= median(map(len, rows))
            or (len(rows) > 2 and _are_headings(rows[1:]) and not _are_headings(rows))
        ):
            del rows[0]
        if len(rows) < 2:
            continue
        extent = _widened(bounds([phrase for row in rows for phrase in row]), segments)
        members = [phrase for phrase in phrases if extent.grown(2).encloses(phrase.box) and phrase not in taken]
        members += _runs_on(members, [phrase for phrase in phrases if phrase not in members], unit)
        rows = _unwrapped(rows_of(members), segments)
        is_headed = len(rows) > 1 and _are_headings(rows)
        columns = _columns(rows, is_headed)
        fields = sum(e.role == Role.ENTRY and bool(e.label) and extent.contains(e.box.centre) for e in controls)
        if len(columns) >= 2 and len(rows) >= (2 if is_headed else 4) and 3 * fields <= len(rows) - 1:
            taken.update(members)
            yield _elements(rows, columns, extent, is_headed, unit)


def _groups(phrases: Sequence[Phrase], segments: Segments) -> list[list[Phrase]]:
    """Two texts of one line are in one table if those next below them are level too."""
    if len(phrases) < 4:
        return []
    unit, (left, top, right, _) = segments.unit, np.array([phrase.box for phrase in phrases]).T
    below, sides = dict[Phrase, Phrase](), np.array([_sides(phrase, segments) for phrase in phrases])
    for phrase in phrases:
        box = phrase.box
        offsets = np.abs([left - box.left, right - box.right, (left + right - box.left - box.right) / 2]).min(axis=0)
        is_aligned = (offsets <= 0.9 * unit) | ((sides == _sides(phrase, segments)).all(axis=1) & sides.any(axis=1))
        is_under = (top >= box.bottom) & (top - box.bottom <= _ROW_GAP * unit) & is_aligned
        if is_under.any():
            below[phrase] = phrases[int(np.where(is_under, top, top.max() + 1).argmin())]
    leaders = {phrase: phrase for phrase in phrases}

    def leader(phrase: Phrase) -> Phrase:
        while leaders[phrase] is not phrase:
            leaders[phrase] = phrase = leaders[leaders[phrase]]
        return phrase

    for line in rows_of(list(below)):
        for index, one in enumerate(line):
            for other in line[index + 1 : index + 3]:
                first, second = (below[each].box.centre.y - each.box.centre.y for each in (one, other))
                is_even = abs(first - second) <= unit / 3 and is_level(below[one].box, below[other].box)
                if is_even and not _is_parted(one, other, below, segments):
                    for each in other, below[one], below[other]:
                        leaders[leader(each)] = leader(one)
    groups = defaultdict[Phrase, list[Phrase]](list)
    for phrase in phrases:
        groups[leader(phrase)].append(phrase)
    return [group for group in groups.values() if len(group) >= 4]


def _sides(phrase: Phrase, segments: Segments) -> tuple[int, int]:
    """Of its cell, if that has lines all round it and no other column's text in it."""
    panel = segments.panel_around(phrase.box)
    is_a_cell = panel and panel.box.height <= 4 * segments.unit and panel.box.width <= 30 * segments.unit
    beside = panel and segments.panel_around(Box.at(panel.box.left - 4, panel.box.centre.y, 1, 1))
    is_in_a_row = panel and beside and abs(beside.box.height - panel.box.height) <= 1
    return (panel.box.left, panel.box.right) if panel and is_a_cell and is_in_a_row else (0, 0)


def _is_parted(one: Phrase, other: Phrase, below: Mapping[Phrase, Phrase], segments: Segments) -> bool:
    """A side bar's entries may be level with a table's rows. Its rules or its ground then end between them."""
    if distance(one.ground, other.ground) > 4 and distance(below[one].ground, below[other].ground) > 4:
        return True
    band = Box(one.box.centre.x, one.box.bottom, other.box.centre.x, below[one].box.top)
    is_ruled = np.zeros(max(band.width, 1), bool)
    for rule in segments.rules_touching(band):
        if rule.width > min(one.box.width, other.box.width) + segments.unit:  # No link's underline.
            is_ruled[max(rule.left - band.left, 0) : rule.right - band.left] = True
    return bool(is_ruled[0] and is_ruled[-1] and (~is_ruled).sum() > segments.unit) or _are_apart(one, other, segments)


def _are_apart(one: Phrase, other: Phrase, segments: Segments) -> bool:
    """In two panels that are not cells of one row."""
    first, second = segments.panel_around(one.box), segments.panel_around(other.box)
    if first is second:
        return False
    if first is None or second is None:
        return True
    return abs(first.box.top - second.box.top) > 2 or abs(first.box.bottom - second.box.bottom) > 2


def _widened(box: Box, segments: Segments) -> Box:
    """As far as the rules between its rows go, which takes in columns of icons and columns with gaps."""
    rules = [
        r
        for r in segments.rules
        if box.top < r.top < box.bottom and r.left <= box.left + 2 and box.right <= r.right + 2
    ]
    rule = sorted(rules, key=lambda rule: rule.width)[len(rules) // 2] if rules else None
    return box._replace(left=rule.left, right=rule.right) if rule else box


def _runs_on(members: Sequence[Phrase], others: Sequence[Phrase], unit: int) -> list[Phrase]:
    """The second line of a cell in the last row."""
    last = rows_of(members)[-1] if members else []
    return [
        o
        for o in others
        if any(0 <= o.box.top - p.box.bottom < 0.8 * unit and abs(o.box.left - p.box.left) <= 2 for p in last)
    ]


def _unwrapped(lines: list[list[Phrase]], segments: Segments) -> list[list[Phrase]]:
    """A cell's text may take two lines. Its first alone would be another record's name."""
    boxes = [bounds(line) for line in lines]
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
    first, body = ([phrase for row in some for phrase in row if phrase.text] for some in (rows[:1], rows[1:4]))
    if not body:
        return False
    if len(first) < 2 or any(
        not re.search(r"[^\W\d]|#", phrase.text) or re.search(r"\d{3}|@", phrase.text) for phrase in first
    ):
        return False
    if any(heading.text == phrase.text for heading in first for phrase in body):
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
    boxes, margin = [bounds(row) for row in rows], unit // 2
    middles = [(upper.bottom + lower.top) // 2 for upper, lower in pairwise(boxes)]
    ys = [
        boxes[0].top - min(unit, middles[0] - boxes[0].bottom),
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
            own = [phrase for phrase in row if left <= phrase.box.left < right and phrase.text]
            cell = Element(Role.TABLE_CELL, " ".join(phrase.text for phrase in own), Box(left, top, right, bottom))
            if is_headed and not number:
                elements += [replace(cell, role=Role.COLUMN_HEADER)] if own else []
                continue
            elements.append(cell)
            if len(rows_of(own)) > 1 or any(b.box.left - a.box.right <= 1.2 * unit for a, b in pairwise(own)):
                elements.append(Element(Role.SEEN_TEXT, cell.name, bounds(own)))
                replaced += own
    return elements, replaced
