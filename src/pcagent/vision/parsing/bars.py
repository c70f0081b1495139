"""Finds what stands in a row along a window or a pane: menu bars and tabs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.vision.parsing.controls import COLONS
from pcagent.vision.parsing.segments import Segments, distance, is_level, runs_of

_FIRST_MENU = re.compile(r"(?:File|Datei|Fichier|Archivo|文件)(?:\(.\))?")
_LATER_MENU = re.compile(r"(?:Edit|View|Help|Tools|Options|Bearbeiten|Édition|Editar|编辑|帮助)(?:\(.\))?")
_WORDED = (Role.SEEN_TEXT, Role.LABEL, Role.HEADING, Role.BUTTON)


def menu_bars(elements: Sequence[Element], unit: int) -> list[list[Element]]:
    """Tabs and links stand in rows too, so it takes the usual names to tell."""
    runs = runs_of((e for e in elements if e.role in (*_WORDED, Role.MENU) and e.name), 3.5 * unit)
    return [r for r in runs if _FIRST_MENU.fullmatch(r[0].name) and any(_LATER_MENU.fullmatch(e.name) for e in r)]


def tab_lists(elements: Sequence[Element], segments: Segments) -> Iterator[tuple[list[Element], list[Element]]]:
    """Rows of texts of which one has a thick line along it, or is open below while the others are closed.

    Each is given as it was taken before, and as tabs.
    """
    unit, done = segments.unit, set[int]()
    texts = [e for e in elements if e.role in _WORDED and e.name and e.box.height < 4 * unit]
    texts = [text for text in texts if not text.name.endswith(COLONS)]
    for run, current in (*_underlined(texts, segments), *_framed(texts, segments)):
        if len(run) > 1 and done.isdisjoint(map(id, run)):
            done.update(map(id, run))
            boxes = (e.box if e.role == Role.BUTTON else e.box.grown(unit // 3) for e in run)
            tabs = (
                replace(e, role=Role.PAGE_TAB, box=box, selected=e is current)
                for e, box in zip(run, boxes, strict=True)
            )
            yield run, list(tabs)


def _underlined(texts: Sequence[Element], segments: Segments) -> Iterator[tuple[list[Element], Element]]:
    unit, at = segments.unit, segments.colour_at
    for rule in (rule for rule in segments.rules if rule.width <= 30 * unit):
        x = rule.centre.x
        colour = at(x, rule.top)  # Its lower edge is the one that no focus ring breaks up.
        if distance(colour, at(x, rule.top + 2)) <= 60 or distance(colour, at(x, rule.top - 1)) > 30:
            continue
        if distance(colour, at(rule.left + 3, rule.top - unit // 2)) < 40:
            continue
        room = Box(rule.left - 3, rule.top - round(3.4 * unit), rule.right + 3, rule.top + 3)
        over = [text for text in texts if room.encloses(text.box)]
        if len(over) != 1 or abs(over[0].box.centre.x - x) > 2 * unit:
            continue
        current, top = over[0], Box(rule.left, room.top, rule.right, over[0].box.top + 1)
        is_a_ring = any(r.width > 0.8 * rule.width and at(x, r.top) == colour for r in segments.rules_touching(top))
        if not is_a_ring and (current.role == Role.BUTTON or rule.top - current.box.bottom >= 0.3 * unit):
            level = (text for text in texts if is_level(text.box, current.box))
            runs = runs_of(level, max(6 * unit, 1.2 * rule.width))
            yield next((run for run in runs if current in run), []), current


def _framed(texts: Sequence[Element], segments: Segments) -> Iterator[tuple[list[Element], Element]]:
    """The closed ones look like buttons that touch."""
    unit = segments.unit
    for run in runs_of(texts, 2.5 * unit):
        closed, opened = [e for e in run if e.role == Role.BUTTON], [e for e in run if e.role != Role.BUTTON]
        if len(opened) != 1 or not closed:
            continue
        if any(
            one in closed and other in closed and other.box.left - one.box.right > 3 for one, other in pairwise(run)
        ):
            continue
        text, edges = opened[0].box, (closed[0].box.top, closed[0].box.bottom)
        along = [r for r in segments.rules if r.left <= text.left and text.right <= r.right < text.right + 4 * unit]
        touches = any(abs(r.left - e.box.right) <= 4 or abs(r.right - e.box.left) <= 4 for r in along for e in closed)
        if touches and any(abs(rule.top - edge) <= 0.4 * unit for rule in along for edge in edges):
            yield run, opened[0]
