"""Finds what lies over the rest of the screen, as a dialog or an open menu does, and the bars of a window."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.vision.parsing.controls import FIELDS
from pcagent.vision.parsing.segments import Segments, distance, is_level

_SHORTCUT = re.compile(
    r"(?:(?:Ctrl|Strg|Alt|Shift|Maj|Meta|Super|Cmd) ?\+ ?)+\S*(?: \S+)?|F\d\d?|Del(?:ete)?|Esc|[⌘⇧⌥⌃]+\S+"
)
_DISMISSES = re.compile(
    r"(?:OK|Cancel|Close|Yes|No|Done|Abbrechen|Schließen|Annuler|Fermer|Cancelar|Cerrar|确定|取消|关闭|是|否)(?:\(.\))?",
    re.IGNORECASE,
)
_USUAL_MENUS = re.compile(
    r"(?:File|Edit|View|Help|Tools|Datei|Bearbeiten|Fichier|Édition|Archivo|Editar|文件|编辑|帮助)(?:\(.\))?"
)
_TEXTS = (Role.SEEN_TEXT, Role.LABEL, Role.HEADING)


def outlines(segments: Segments) -> list[Box]:
    """The rectangles that panels make with those above and below them. The smallest first."""
    unit, (height, width) = segments.unit, segments.upright.shape
    found = list[Box]()
    for panel in reversed(segments.panels):
        box = panel.box
        if not 6 * unit <= box.width < width - 2 or any(_is_a_slice(box, each) for each in found):
            continue
        left, right = (segments.upright[:, max(x - 3, 0) : x + 2].any(axis=1) for x in (box.left, box.right))
        is_sided = (left | (box.left <= 1)) & (right | (box.right >= width - 1))
        is_sided[box.top : box.bottom] = True
        gaps = np.flatnonzero(np.convolve(~is_sided, np.ones(3), "same") == 3)
        top, bottom = gaps[gaps < box.top].max(initial=-2) + 2, gaps[gaps >= box.bottom].min(initial=height + 1) - 1
        found.append(box._replace(top=min(box.top, int(top)), bottom=max(box.bottom, int(bottom))))
    return sorted((box for box in found if box.height >= 4 * unit), key=lambda box: box.area)


def _is_a_slice(box: Box, outline: Box) -> bool:
    return abs(box.left - outline.left) <= 2 and abs(box.right - outline.right) <= 2 and outline.grown(2).encloses(box)


def rows_of(elements: Sequence[Element]) -> list[list[Element]]:
    """From the top, and each from the left."""
    rows = list[list[Element]]()
    for element in sorted(elements, key=lambda element: element.box.centre.y):
        if rows and is_level(min(rows[-1], key=lambda other: other.box.height).box, element.box):
            rows[-1].append(element)
        else:
            rows.append([element])
    return [sorted(row, key=lambda element: element.box.left) for row in rows]


def runs_of(elements: Sequence[Element], gap: float) -> Iterator[list[Element]]:
    """Those that stand side by side, no further apart than that."""
    for row in rows_of(elements):
        run = row[:1]
        for before, element in pairwise(row):
            if element.box.left - before.box.right > gap:
                yield run
                run = []
            run.append(element)
        yield run


def bounds(elements: Sequence[Element]) -> Box:
    return reduce(Box.union, (element.box for element in elements))


def menu_bars(elements: Sequence[Element], unit: int) -> list[list[Element]]:
    """Tabs and links stand in rows too, so it takes the usual names to tell."""
    texts = [element for element in elements if element.role in (*_TEXTS, Role.BUTTON) and element.name]
    runs = runs_of(texts, 3.5 * unit)
    return [
        run
        for run in runs
        if sum(bool(_USUAL_MENUS.fullmatch(e.name)) for e in run[:4]) >= 2 and _USUAL_MENUS.fullmatch(run[0].name)
    ]


def menu_in(
    box: Box, elements: Sequence[Element], openers: Sequence[Element], arrows: Sequence[Box], segments: Segments
) -> tuple[Element, list[Element]] | None:
    """The menu with that outline, and its items. `openers` are what a menu may hang from."""
    unit = segments.unit
    inside = [element for element in elements if box.grown(2).encloses(element.box)]
    rows = [row for row in rows_of(inside) if any(element.caption for element in row)]
    if len(rows) < 2 or box.width > 50 * unit or box.height > (len(rows) + 3) * 4.2 * unit:
        return None
    if any(element.role in FIELDS and element.box.width < box.width - 3 * unit for element in inside):
        return None
    items = [_item(row, box, arrows, unit) for row in rows]
    starts = [next(e.box.right if e.role == Role.CHECK_BOX else e.box.left for e in row if e.caption) for row in rows]
    if sum(len([e for e in row if e.caption and not _SHORTCUT.fullmatch(e.caption)]) == 1 for row in rows) < 0.8 * len(
        rows
    ):
        return None
    opener = next((each for each in openers if _hangs_from(box, each, unit)), None)
    has_signs = sum(bool(item.shortcut) or item.role == Role.MENU for item in items) >= 2
    is_aligned = max(
        starts.count(start) + starts.count(start + 1) + starts.count(start - 1) for start in starts
    ) >= 0.6 * len(rows)
    is_free = box.left > 2 and box.height < 0.9 * segments.whole.height
    if not (
        opener
        or has_signs
        or (
            is_aligned and is_free and len(rows) > 2 and casts_shadow(box, segments) and _hides_something(box, segments)
        )
    ):
        return None
    reach = min(b.box.centre.y - a.box.centre.y for a, b in pairwise(items)) // 2
    spread = [
        replace(item, box=Box(box.left, item.box.centre.y - reach, box.right, item.box.centre.y + reach + 1))
        for item in items
    ]
    return Element(Role.MENU, opener.name if opener else "", box), [
        replace(item, selected=_is_highlighted(item, spread, segments)) for item in spread
    ]


def _item(row: Sequence[Element], menu: Box, arrows: Sequence[Box], unit: int) -> Element:
    first, *others = (element for element in row if element.caption)
    shortcut = (
        others[-1].caption
        if others and (others[-1].box.left > menu.centre.x or _SHORTCUT.fullmatch(others[-1].caption))
        else ""
    )
    opens = any(is_level(arrow, first.box) and menu.right - 3 * unit < arrow.left < menu.right for arrow in arrows)
    roles = {Role.CHECK_BOX: Role.CHECK_MENU_ITEM, Role.RADIO_BUTTON: Role.RADIO_MENU_ITEM}
    role = Role.MENU if opens else roles.get(first.role, Role.MENU_ITEM)
    return Element(role, first.caption, first.box, enabled=first.enabled, checked=first.checked, shortcut=shortcut)


def _hangs_from(menu: Box, opener: Element, unit: int) -> bool:
    box = opener.box
    if (
        opener.role == Role.MENU
        and box.height < 4 * unit
        and min(abs(menu.left - box.right), abs(menu.right - box.left)) <= unit // 2
    ):
        return menu.top - unit <= box.top < menu.bottom and box.width > 6 * unit and opener.selected
    return (
        -2 <= menu.top - box.bottom <= 1.1 * unit
        and -2 <= box.left - menu.left <= 1.3 * unit
        and menu.width > box.width
    )


def _is_highlighted(item: Element, items: Sequence[Element], segments: Segments) -> bool:
    def ground(each: Element) -> tuple[int, ...]:
        return segments.colour_at(each.box.right - segments.unit // 2 - 1, each.box.centre.y - each.box.height // 4)

    return sum(distance(ground(item), ground(other)) <= 8 for other in items) == 1 and len(items) > 2


def _hides_something(box: Box, segments: Segments) -> bool:
    """Rules end at its side, while a card has room round it."""
    level = (rule for rule in segments.rules if box.top + 4 < rule.top < box.bottom - 4)
    return any(0 <= box.left - rule.right + 2 <= 6 or 0 <= rule.left - box.right + 2 <= 6 for rule in level)


def casts_shadow(box: Box, segments: Segments) -> bool:
    """Below it, the ground grows lighter by degrees."""

    def is_shaded(x: int) -> bool:
        greys = [sum(segments.colour_at(x, box.bottom + n)) for n in (2, 4, 7, 14)]
        return greys[0] < greys[1] <= greys[2] <= greys[3] and greys[1] < greys[3] and greys[3] - greys[0] >= 9

    return sum(is_shaded(box.point_at(across, 1).x) for across in (0.2, 0.35, 0.5, 0.65, 0.8)) >= 3


def dialog_in(box: Box, elements: Sequence[Element], segments: Segments) -> tuple[Element, bool] | None:
    """The dialog with that outline, and whether it is likely to keep input from the rest."""
    unit, whole = segments.unit, segments.whole
    inside = [element for element in elements if box.grown(2).encloses(element.box)]
    if box.width < 14 * unit or box.height < 6 * unit or not any(element.name for element in inside):
        return None
    if box.left <= 2 or box.right >= whole.right - 2 or menu_bars(inside, unit):
        return None
    head = [element for element in inside if element.box.centre.y < box.top + 4 * unit]
    first = next(iter(rows_of([element for element in head if element.name])), [])
    title = max(first, key=lambda e: -abs(e.box.centre.x - box.centre.x), default=None)
    closes = title and any(
        not e.caption and e.box.right > box.right - 3 * unit and is_level(e.box, title.box) for e in head
    )
    bar = segments.panel_around(title.box) if title else None
    has_bar = (
        bar and bar.box.height <= 5 * unit and bar.box.width >= 0.8 * box.width and bar.box.top <= box.top + unit // 2
    )
    is_centred = title and abs(title.box.centre.x - box.centre.x) <= 4 * unit
    foot = [element for element in inside if element.box.bottom > box.bottom - 7 * unit or element in head]
    dismisses = any(_DISMISSES.fullmatch(element.name) for element in foot)
    is_dimmed = _is_dimmed_round(box, segments)
    is_a_window = closes and (has_bar or is_centred) and (dismisses or (is_centred and len(first) == 1))
    if not (
        is_a_window
        or (is_dimmed and (dismisses or closes or any(e.role == Role.BUTTON for e in foot)))
        or (dismisses and casts_shadow(box, segments) and (closes or _hides_something(box, segments)))
    ):
        return None
    return Element(Role.DIALOG, title.name if title else "", box), bool((dismisses and is_a_window) or is_dimmed)


def _is_dimmed_round(box: Box, segments: Segments) -> bool:
    """It is light, and nothing on either side of it is. A dark page with a light form in it has white text."""
    rows = segments.pixels[box.top : box.bottom : 2]
    margin = segments.unit
    sides = [rows[:, : max(box.left - margin, 1) : 2], rows[:, box.right + margin :: 2]]
    own = float(np.median(rows[::4, box.left : box.right : 8]))
    is_centred = abs(box.centre.x - segments.whole.centre.x) < 0.1 * segments.whole.width
    return (
        is_centred
        and own > 230
        and all(side.size and np.percentile(side[::2, ::2], 99.5) < 0.85 * own for side in sides)
    )


def tab_lists(elements: Sequence[Element], segments: Segments) -> Iterator[list[Element]]:
    """Rows of texts of which exactly one has a thick line along it, or is open below while the others are closed."""
    unit = segments.unit
    texts = [e for e in elements if e.role in (*_TEXTS, Role.BUTTON) and e.name and e.box.height < 4 * unit]
    for run in runs_of(texts, 6 * unit):
        if len(run) < 2:
            continue
        marked = [e for e in run if e.role != Role.BUTTON and _is_underlined(e.box, segments)]
        closed = [e for e in run if e.role == Role.BUTTON]
        opened = [e for e in run if e.role != Role.BUTTON]
        is_joined = all(
            b.box.left - a.box.right <= (3 if a in closed and b in closed else 1.6 * unit) for a, b in pairwise(run)
        )
        if (
            len(opened) == 1
            and closed
            and is_joined
            and not opened[0].name.endswith(":")
            and _is_framed(opened[0].box, closed[0].box, segments)
        ):
            marked = opened
        elif closed:
            continue
        if len(marked) == 1:
            yield [
                replace(
                    e, role=Role.PAGE_TAB, box=e.box if e in closed else e.box.grown(unit // 3), selected=e is marked[0]
                )
                for e in run
            ]


def _is_underlined(text: Box, segments: Segments) -> bool:
    unit = segments.unit
    return any(
        0.3 * unit <= rule.top - text.bottom <= 1.6 * unit
        and -2 <= text.left - rule.left <= 5 * unit
        and -2 <= rule.right - text.right <= 4 * unit
        and distance(segments.colour_at(text.centre.x, rule.top + 2), segments.colour_at(text.centre.x, rule.top)) > 50
        for rule in segments.rules
    )


def _is_framed(text: Box, neighbour: Box, segments: Segments) -> bool:
    """Its own top edge is level with its neighbour's, or a little higher."""
    unit = segments.unit
    return any(
        -0.5 * unit <= rule.top - neighbour.top <= 2
        and rule.left <= text.left
        and text.right <= rule.right
        and rule.left > text.left - 40 * unit
        for rule in segments.rules
    )
