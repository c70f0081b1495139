"""A screenshot as elements: puts controls, tables, menus and dialogs together, and keeps the last few results."""

import re
import threading
import zlib
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from statistics import median

import numpy as np
from PIL import Image

from pcagent.core.geometry import Box, Point
from pcagent.core.roles import Role
from pcagent.core.screen import Ancestor, Element
from pcagent.core.words import words
from pcagent.vision.ocr import Line, read_picture
from pcagent.vision.parsing import bars, grids, layers, sheets
from pcagent.vision.parsing.controls import ADDRESS_BAR, COLONS, Controls
from pcagent.vision.parsing.phrases import BOLDER, Phrase, read
from pcagent.vision.parsing.segments import Segments, bounds, is_level, rows_of, runs_of, segment

# A blinking caret makes two screens, and a step looks back at the one before it.
_KEPT = 4
_GREYED_ITEM = 0.76
# In units. A smaller picture is a thumbnail, whose print nobody aims at.
_SMALLEST_PICTURE, _SURE = 12, 0.9
_WINDOW = Element(Role.FRAME, "", Box(0, 0, 0, 0))
_HOLDERS = (Role.TABLE, Role.TABLE_ROW, Role.TOOL_BAR, Role.MENU_BAR, Role.PAGE_TAB_LIST, Role.DOCUMENT_WEB)


@dataclass(frozen=True)
class Parsed:
    elements: Sequence[Element] = ()  # In reading order.
    cells: Sequence[Element] = ()  # Of a spreadsheet.
    lines: Sequence[Line] = ()  # All the text, whatever it belongs to.

    def element_at(self, point: Point) -> Element | None:
        under = [element for element in (*self.cells, *self.elements) if element.box.contains(point)]
        on_top = [element for element in under if not element.covered] or under
        cell = next((element for element in on_top[:1] if element in self.cells), None)
        return cell or min(reversed(on_top), key=lambda element: element.box.area, default=None)

    def find_text(self, text: str) -> list[tuple[Box, Box]]:
        """Each run of whole words that reads so, as the boxes of its first and last character."""
        wanted, found = "".join(words(text)), []
        for line in (each.words for each in self.lines if wanted):
            letters = ["".join(words(word.text)) for word in line]
            for start in (start for start, own in enumerate(letters) if own and wanted.startswith(own)):
                if wanted in (so_far := list(accumulate(letters[start:]))):
                    first, last = line[start], line[start + so_far.index(wanted)]
                    found.append(
                        (
                            first.box._replace(right=first.box.left + first.box.width // len(first.text)),
                            last.box._replace(left=last.box.right - last.box.width // len(last.text)),
                        )
                    )
        return found


_recent, _LOCK = OrderedDict[object, Parsed](), threading.Lock()


def parse(frame: Image.Image, sought: str | None = None) -> Parsed:
    """With a text that is `sought`, others may be left unread, which takes half the time on a fresh screen."""
    if min(frame.size) < 4:
        return Parsed()
    pixels = np.asarray(frame if frame.mode == "RGB" else frame.convert("RGB"))
    key: object = pixels.shape, zlib.crc32(pixels.data)
    with _LOCK:
        key = key if key in _recent or sought is None else (key, sought)
        parsed = _recent.pop(key, None)
    parsed = parsed or _parse(segment(pixels), sought)
    with _LOCK:
        _recent[key] = parsed
        while len(_recent) > _KEPT:
            _recent.popitem(last=False)
    return parsed


def forget() -> None:
    with _LOCK:
        _recent.clear()


def _parse(segments: Segments, sought: str | None) -> Parsed:
    phrases, signs = read(segments, sought)
    controls, unit, outlines = Controls(segments, phrases, signs), segments.unit, layers.outlines(segments)
    texts = {_text(phrase, controls, unit): phrase for phrase in controls.loose}
    pictured = [line for box in segments.pictures if not sought for line in _lines_in_picture(box, segments)]
    elements = [*controls.elements, *texts, *(Element(Role.SEEN_TEXT, line.text, line.box) for line in pictured)]
    for bar in bars.menu_bars(elements, unit):
        whole = Element(Role.MENU_BAR, "", bounds(bar).grown(unit // 3))
        elements = _replaced(elements, bar, [whole, *(Element(Role.MENU, e.name, e.box.grown(2)) for e in bar)])

    menus, on_top = layers.menus(outlines, elements, controls.arrows, segments), list[Element]()
    for menu in menus:
        inside = [e for e in elements if menu.whole.box.contains(e.box.centre) and e.role != Role.MENU_BAR]
        elements = _replaced(elements, inside, ())
        on_top += _under(
            [*menu.others, *_with_greyed(menu.items, phrases)], *(each.whole for each in (menu, menu.parent) if each)
        )
    layered = [menu.whole.box for menu in menus]
    dialog = layers.dialog([box for box in outlines if box not in layered], elements, segments)
    if dialog:
        inside = [element for element in elements if dialog.whole.box.contains(element.box.centre)]
        elements = _replaced(elements, inside, ())
        on_top += [dialog.whole, *_under(_arranged(inside, texts, segments), dialog.whole)]
        layered.append(dialog.whole.box)

    is_blocked = dialog is not None and dialog.is_modal
    sheet, cells = sheets.sheet([p for p in phrases if not any(box.encloses(p.box) for box in layered)], segments) or (
        None,
        [],
    )
    if sheet:
        widest = max(cell.box.width for cell in cells) + unit
        layered += (
            box for box in outlines if box.width > widest and box.intersection(sheet.box).area < 0.8 * sheet.box.area
        )
        cells = [replace(c, covered=is_blocked or any(b.intersection(c.box).area for b in layered)) for c in cells]
        in_cells = (
            e for e in elements if sheet.box.contains(e.box.centre) and not any(b.encloses(e.box) for b in layered)
        )
        elements = _replaced(elements, in_cells, [sheet])
        texts = {element: phrase for element, phrase in texts.items() if not is_level(element.box, sheet.box)}
    task_bar = _task_bar(segments)
    elements = _arranged([*elements, *_pages(elements, outlines, task_bar, segments)], texts, segments)
    elements = [replace(e, covered=is_blocked and not task_bar.contains(e.box.centre)) for e in elements]
    ordered = sorted(_under([*elements, *on_top], _WINDOW), key=lambda e: (e.box.top // unit, e.box.left, -e.box.area))
    return Parsed(
        [replace(element, drawn=True) for element in ordered],
        [replace(cell, drawn=True) for cell in cells],
        [
            *(Line(p.text, p.box, tuple(p.words), p.score) for row in rows_of(phrases) for p in row),
            *pictured,
        ],
    )


def _lines_in_picture(box: Box, segments: Segments) -> list[Line]:
    """On a photograph or a wallpaper, edges say nothing. Only there is the slow text detector needed."""
    if min(box.width, box.height) < _SMALLEST_PICTURE * segments.unit:
        return []
    picture = Image.fromarray(segments.pixels).crop(box)
    for panel in segments.panels_touching(box):
        if panel.box.intersection(box).area < 0.95 * box.area:
            picture.paste("grey", panel.box.grown(2).moved(-box.left, -box.top))
    labels = []
    for line in (line for line in read_picture(picture) if line.score >= _SURE and line.text[1:]):
        # The detector runs neighbouring labels into one line.
        for run in runs_of(line.moved(box.left, box.top).words, 0.75 * line.box.height):
            labels.append(Line(" ".join(word.text for word in run), bounds(run), tuple(run), line.score))
    return labels


def _text(phrase: Phrase, controls: Controls, unit: int) -> Element:
    is_large = phrase.box.height >= 1.6 * unit and _is_worded(phrase)
    role = Role.LABEL if phrase in controls.labels else Role.HEADING if is_large else Role.SEEN_TEXT
    return Element(role, phrase.text, phrase.box, enabled=not controls.is_greyed(phrase))


def _is_worded(phrase: Phrase) -> bool:
    """OCR takes many a bold icon for a letter."""
    return re.search(r"[^\W_]{2}", phrase.text) is not None


def _with_greyed(items: Sequence[Element], phrases: Sequence[Phrase]) -> list[Element]:
    """A menu has no faint text but the greyed, so there a small difference tells."""
    contrasts = [max((p.contrast for p in phrases if item.box.contains(p.box.centre)), default=0) for item in items]
    least = _GREYED_ITEM * float(np.percentile(contrasts, 75))
    return [
        replace(item, enabled=item.selected or (item.enabled and contrast >= least))
        for item, contrast in zip(items, contrasts, strict=True)
    ]


def _replaced(elements: Sequence[Element], old: Iterable[Element], new: Iterable[Element]) -> list[Element]:
    gone = set(map(id, old))
    return [*(element for element in elements if id(element) not in gone), *new]


def _under(elements: Iterable[Element], *holders: Element) -> list[Element]:
    above = [Ancestor(holder.role, holder.name) for holder in holders]
    return [replace(element, ancestors=(*element.ancestors, *above)) for element in elements]


def _task_bar(segments: Segments) -> Box:
    """A low strip along the foot of the screen, which no dialog blocks."""
    whole = segments.whole
    rules = (
        r.top for r in segments.rules if r.width > 0.5 * whole.width and r.top > whole.bottom - 4.5 * segments.unit
    )
    return whole._replace(top=min(rules, default=whole.bottom))


def _pages(
    elements: Sequence[Element], outlines: Sequence[Box], task_bar: Box, segments: Segments
) -> Iterator[Element]:
    """What a browser shows under its address bar."""
    for bar in (element.box for element in elements if element.name == ADDRESS_BAR):
        windows = (box for box in outlines if box.encloses(bar) and box.height > 10 * bar.height)
        window = next(windows, segments.whole._replace(bottom=task_bar.top))
        yield Element(Role.DOCUMENT_WEB, "", window._replace(top=bar.bottom + segments.unit // 2))


def _arranged(elements: list[Element], texts: Mapping[Element, Phrase], segments: Segments) -> list[Element]:
    """Those of one window, with its tabs, tables and toolbars, and each with its ancestors."""
    unit = segments.unit
    for old, tabs in list(bars.tab_lists(elements, segments)):
        elements = _replaced(elements, old, [Element(Role.PAGE_TAB_LIST, "", bounds(tabs)), *tabs])
    own = {texts[element]: element for element in elements if element in texts}
    free = [phrase for phrase in own if not phrase.text.endswith(COLONS) and own[phrase].role != Role.LABEL]
    for table, replaced in grids.tables(free, elements, segments):
        elements = _replaced(elements, [own.pop(phrase) for phrase in replaced], table)
    tables = [element.box for element in elements if element.role == Role.TABLE]
    prose = [phrase for phrase in own if not any(table.contains(phrase.box.centre) for table in tables)]
    icons = (e for e in elements if e.role == Role.BUTTON and not e.name and not any(t.encloses(e.box) for t in tables))
    toolbars = [Element(Role.TOOL_BAR, "", bounds(run).grown(2)) for run in runs_of(icons, 3 * unit) if len(run) >= 4]
    parts = [
        replace(own[phrase], role=Role.SEEN_TEXT, name=part.text, box=part.box)
        for phrase in prose
        for part in phrase.parts
    ]
    elements = [*elements, *toolbars, *parts, *_paragraphs(prose, unit)]
    holders = [*(element for element in elements if element.role in _HOLDERS), *_groups(prose, segments)]
    holders.sort(key=lambda holder: holder.box.area)
    return [
        replace(e, ancestors=tuple(Ancestor(h.role, h.name) for h in holders if h is not e and h.box.encloses(e.box)))
        for e in elements
    ]


def _groups(phrases: Sequence[Phrase], segments: Segments) -> Iterator[Element]:
    """What stands under a bold title, as far as the next title below it or to its right, or the end of its panel."""
    unit, usual = segments.unit, median(phrase.weight for phrase in phrases) if phrases else 0
    titles = [p for p in phrases if p.weight > BOLDER * usual and not p.text.endswith(COLONS) and len(p.text) < 50]
    titles = list(filter(_is_worded, titles))
    for title in titles:
        box, panel = title.box, segments.panel_around(title.box)
        room = panel.box if panel and panel.box.height > 5 * unit else segments.whole
        peers = [p.box for p in titles if room.encloses(p.box) and p.box.height > 0.72 * box.height]
        bottom = min(
            (p.top for p in peers if p.top > box.bottom and abs(p.left - box.left) <= unit), default=room.bottom
        )
        right = min(
            (p.left for p in peers if p.left > box.right and box.top - unit < p.top < bottom - unit), default=room.right
        )
        yield Element(Role.PANEL, title.text, Box(box.left - unit, box.bottom, right, bottom))


def _paragraphs(phrases: Sequence[Phrase], unit: int) -> Iterator[Element]:
    """Long lines that go on in the next, so that a message can be found whole."""
    left = sorted(phrases, key=lambda phrase: phrase.box.top)
    while left:
        lines = [left.pop(0)]
        for phrase in list(left) if lines[0].box.width >= 18 * unit else ():
            last = lines[-1].box
            is_next = 0 <= phrase.box.top - last.bottom <= 0.9 * unit and abs(phrase.box.left - last.left) <= 2
            if (
                is_next
                and 0.7 < phrase.box.height / last.height < 1.4
                and last.width >= 0.8 * median(line.box.width for line in (*lines, phrase))
            ):
                lines.append(phrase)
                left.remove(phrase)
        if len(lines) > 1:
            yield Element(Role.PARAGRAPH, " ".join(line.text for line in lines), bounds(lines))
