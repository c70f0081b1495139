"""Finds what lies over the rest of the screen: a dialog, an open menu or an open list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, permutations

import numpy as np

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.vision.parsing.bars import menu_bars
from pcagent.vision.parsing.controls import ADDRESS_BAR, FIELDS
from pcagent.vision.parsing.segments import Colour, Segments, bounds, distance, is_level, rows_of

_SHORTCUT = re.compile(
    r"(?:(?:Ctrl|Strg|Alt|Shift|Maj|Meta|Super|Cmd) ?\+ ?)+\S*(?: \S+)?|F\d\d?|Del(?:ete)?|Esc|[⌘⇧⌥⌃]+\S+"
)
_DISMISSES = re.compile(
    r"(?:OK|Cancel|Close|Yes|No|Done|Abbrechen|Schließen|Annuler|Fermer|Cancelar|Cerrar|确定|取消|关闭|是|否)(?:\(.\))?",
    re.IGNORECASE,
)
_ITEMS = {Role.CHECK_BOX: Role.CHECK_MENU_ITEM, Role.RADIO_BUTTON: Role.RADIO_MENU_ITEM}


@dataclass(frozen=True)
class Menu:
    whole: Element
    items: list[Element]
    others: list[Element]  # What it holds besides, such as a row of buttons for zooming.
    parent: "Menu | None" = None


@dataclass(frozen=True)
class Dialog:
    whole: Element
    is_modal: bool  # It is likely to keep input from the rest.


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
    for upper, lower in permutations([box for box in found if box.height >= 2 * unit], 2):
        # A lit item that runs on into its submenu leaves a gap in its menu's side.
        gap = Box(upper.left + 2, upper.bottom + 2, upper.right, lower.top - 2)
        if _is_a_slice(lower._replace(top=upper.top, bottom=upper.bottom), upper) and unit < gap.height < 3 * unit:
            lit = segments.panel_around(gap)
            found += [upper.union(lower)] if lit and lit.box.height <= gap.height + 8 else []
    return sorted((box for box in found if box.height >= 3 * unit), key=lambda box: box.area)


def _is_a_slice(box: Box, outline: Box) -> bool:
    return abs(box.left - outline.left) <= 2 and abs(box.right - outline.right) <= 2 and outline.grown(2).encloses(box)


def menus(boxes: Sequence[Box], elements: Sequence[Element], arrows: Sequence[Box], segments: Segments) -> list[Menu]:
    """`arrows` are those that point to the right, as the item for a submenu has one."""
    found, unit = list[Menu](), segments.unit
    openers = [element for element in elements if element.role in (Role.MENU, Role.COMBO_BOX)]
    for box in sorted(boxes, key=lambda box: (box.left, -box.area)):
        if box.width > 50 * unit or any(_overlap(menu.whole.box, box) for menu in found):
            continue
        parent = next((menu for menu in found if abs(box.left - menu.whole.box.right) <= unit), None)
        lit = [item for item in parent.items if item.selected and item.role == Role.MENU] if parent else []
        opener = next((item for item in lit if box.top - 1.5 * item.box.height <= item.box.top < box.bottom), None)
        if opener:  # Its first item may be lit too, and so have no edge against the item that opened it.
            box = box._replace(top=min(box.top, opener.box.top))
        opener = opener or next((each for each in openers if _hangs_from(box, each.box, unit)), None)
        inside = [element for element in elements if box.grown(3).encloses(element.box)]
        # With no compositor, the room for a menu's shadow is drawn black.
        inner = (other for other in boxes if box.grown(-3).encloses(other) and 2 * other.area > box.area)
        if not inside or any(other.grown(3).encloses(bounds(inside)) for other in inner):
            continue
        rows = [row for row in rows_of(inside) if any(element.caption for element in row) and not _is_a_panel(row, box)]
        if items := _items(box, [[e for e in row if e.caption] for row in rows], arrows, opener, segments):
            others = [element for element in inside if not any(item.box.contains(element.box.centre) for item in items)]
            whole = Element(Role.MENU, opener.name if opener else "", box)
            found.append(Menu(whole, items, others, parent if lit else None))
    return found


def _overlap(one: Box, other: Box) -> bool:
    return 2 * one.intersection(other).area > min(one.area, other.area)


def _is_a_panel(row: Sequence[Element], menu: Box) -> bool:
    """Such as a minus, a percentage and a plus."""
    return (
        sum(not e.caption and menu.left + 0.08 * menu.width < e.box.left < menu.left + 0.88 * menu.width for e in row)
        >= 2
    )


def _items(
    box: Box, rows: Sequence[Sequence[Element]], arrows: Sequence[Box], opener: Element | None, segments: Segments
) -> list[Element]:
    """None unless what is in the box looks like a menu."""
    unit = segments.unit
    if len(rows) < 2 or box.height > (len(rows) + 3) * 4.2 * unit:
        return []
    fields = [element for row in rows for element in row if element.role in FIELDS]
    if any(field.label or field.box.width < box.width - 3 * unit for field in fields):
        return []
    if sum(sum(not _SHORTCUT.fullmatch(e.caption) for e in row) <= 1 for row in rows) < 0.8 * len(rows):
        return []
    items, starts = [_item(row, box, arrows, unit) for row in rows], [row[0].box.left for row in rows]
    is_aligned = max(sum(abs(start - other) <= 1 for other in starts) for start in starts) >= 0.6 * len(rows)
    has_signs = sum(bool(_SHORTCUT.fullmatch(item.shortcut)) or item.role == Role.MENU for item in items) >= 2
    has_shadow = casts_shadow(box, segments)
    floats = len(rows) > 2 and is_aligned and has_shadow and _hides_something(box, segments)
    # A list that is always open may stand under a drop-down list too, and a side bar under a menu bar.
    is_low = box.height < 0.97 * (segments.whole.bottom - box.top)
    is_opened = opener is not None and is_low and (opener.role == Role.MENU or (has_shadow and not fields))
    if not (has_signs or floats or is_opened):
        return []
    half = min(lower.box.centre.y - upper.box.centre.y for upper, lower in pairwise(items)) // 2
    items = [replace(i, box=Box(box.left, i.box.centre.y - half, box.right, i.box.centre.y + half + 1)) for i in items]
    grounds = [_ground_of(item, segments) for item in items]
    is_lit = [sum(distance(own, other) <= 8 for other in grounds) == 1 and len(items) > 2 for own in grounds]
    return [replace(item, selected=lit) for item, lit in zip(items, is_lit, strict=True)]


def _item(row: Sequence[Element], menu: Box, arrows: Sequence[Box], unit: int) -> Element:
    first, last = row[0], row[-1]
    has_shortcut = last is not first and (last.box.left > menu.centre.x or _SHORTCUT.fullmatch(last.caption))
    opens = any(is_level(arrow, first.box) and menu.right - 3 * unit < arrow.left < menu.right for arrow in arrows)
    role = Role.MENU if opens else _ITEMS.get(first.role, Role.MENU_ITEM)
    name = " ".join(element.caption for element in (row[:-1] if has_shortcut else row))
    shortcut = last.caption if has_shortcut else ""
    return Element(role, name, first.box, enabled=first.enabled, checked=first.checked, shortcut=shortcut)


def _hangs_from(menu: Box, opener: Box, unit: int) -> bool:
    is_under = -3 <= menu.top - opener.bottom <= 1.1 * unit
    return is_under and -3 <= opener.left - menu.left <= 1.3 * unit and menu.width >= opener.width - 4


def _ground_of(item: Element, segments: Segments) -> Colour:
    return segments.colour_at(item.box.right - segments.unit // 2 - 1, item.box.centre.y - item.box.height // 3)


def _hides_something(box: Box, segments: Segments) -> bool:
    """Rules end at its side, while a card has room round it."""
    level = (rule for rule in segments.rules if box.top + 6 < rule.top < box.bottom - 6)
    return any(-2 <= box.left - rule.right <= 4 or -2 <= rule.left - box.right <= 4 for rule in level)


def casts_shadow(box: Box, segments: Segments) -> bool:
    """Below it, the ground grows lighter by degrees."""

    def is_shaded(x: int) -> bool:
        greys = [sum(segments.colour_at(x, box.bottom + n)) for n in (2, 4, 7, 14)]
        return greys[0] < greys[1] <= greys[2] <= greys[3] and greys[1] < greys[3] and greys[3] - greys[0] >= 9

    return sum(is_shaded(box.point_at(across, 1).x) for across in (0.2, 0.35, 0.5, 0.65, 0.8)) >= 3


def dialog(boxes: Sequence[Box], elements: Sequence[Element], segments: Segments) -> Dialog | None:
    """The smallest, since a dialog is smaller than the window that it belongs to."""
    framed = (each for box in boxes for each in (_with_title_bar(box, segments), box) if each)
    return next(filter(None, (_dialog_in(box, elements, segments) for box in framed)), None)


def _with_title_bar(box: Box, segments: Segments) -> Box | None:
    """A window's frame may be too thin to be a panel, and its title may cut its bar in two."""
    unit = segments.unit
    for rule in segments.rules:
        is_as_wide = 0 <= box.left - rule.left + 2 <= unit and 0 <= rule.right - box.right + 2 <= unit
        if is_as_wide and 1.2 * unit <= box.top - rule.top <= 3.5 * unit:
            return box.union(rule)
    return None


def _dialog_in(box: Box, elements: Sequence[Element], segments: Segments) -> Dialog | None:
    unit = segments.unit
    if box.width < 14 * unit or box.height < 6 * unit or box.left <= 2 or box.right >= segments.whole.right - 2:
        return None
    inside = [element for element in elements if box.grown(3).encloses(element.box)]
    head = [element for element in inside if element.box.centre.y < box.top + 4.5 * unit]
    if not (first := next(iter(rows_of(element for element in head if element.name)), None)):
        return None
    if any(element.name == ADDRESS_BAR for element in inside) or menu_bars(inside, unit):
        return None
    title = min(first, key=lambda element: abs(element.box.centre.x - box.centre.x))
    closes = any(not e.caption and e.box.right > box.right - 3.5 * unit and is_level(e.box, title.box) for e in head)
    bar = segments.panel_around(Box(*title.box.centre, *title.box.centre).moved(title.box.width // 2 + 3, 0))
    has_bar = bar and bar.box.height <= 5 * unit and bar.box.width >= 0.3 * box.width and bar.box.top <= box.top + unit
    is_titled = abs(title.box.centre.x - box.centre.x) <= 4 * unit and title.role != Role.PAGE_TAB
    foot = [element for element in inside if element.box.bottom > box.bottom - 7 * unit]
    dismisses = any(_DISMISSES.fullmatch(element.name) for element in (*foot, *first))
    is_a_window = (has_bar and dismisses and (closes or is_titled)) or (closes and is_titled and len(first) == 1)
    is_dimmed = (dismisses or closes or any(e.role == Role.BUTTON for e in foot)) and _is_dimmed_round(box, segments)
    floats = dismisses and casts_shadow(box, segments) and (closes or _hides_something(box, segments))
    if not (is_a_window or is_dimmed or floats):
        return None
    return Dialog(Element(Role.DIALOG, title.name, box), bool((dismisses and is_a_window) or is_dimmed))


def _is_dimmed_round(box: Box, segments: Segments) -> bool:
    """It is light, and nothing on either side of it is. A dark page with a light form in it has white text."""
    rows, whole = segments.pixels[box.top + box.height // 4 : box.bottom : 3], segments.whole
    sides = rows[:, : max(box.left - segments.unit, 1) : 2], rows[:, box.right + segments.unit :: 2]
    own = float(np.median(rows[::2, box.left : box.right : 8]))
    is_centred = abs(box.centre.x - whole.centre.x) < 0.1 * whole.width
    return is_centred and own > 230 and all(side.size and np.percentile(side, 99.5) < 0.85 * own for side in sides)
