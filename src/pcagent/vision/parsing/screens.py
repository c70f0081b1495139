"""A screenshot as elements: puts controls, tables, menus and dialogs together, and keeps the last few results."""

import threading
import zlib
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from statistics import median

import numpy as np
from PIL import Image

from pcagent.core.geometry import Box, Point
from pcagent.core.roles import Role
from pcagent.core.screen import Ancestor, Element
from pcagent.core.words import words
from pcagent.vision.ocr import Word
from pcagent.vision.parsing import grids, layers
from pcagent.vision.parsing.controls import Controls
from pcagent.vision.parsing.phrases import Phrase, read
from pcagent.vision.parsing.segments import Segments, segment

_KEPT = 4
_HOLDERS = (Role.DIALOG, Role.TABLE, Role.TABLE_ROW, Role.TOOL_BAR, Role.MENU_BAR, Role.PAGE_TAB_LIST, Role.PANEL)


@dataclass(frozen=True)
class Parsed:
    elements: tuple[Element, ...]  # In reading order.
    lines: tuple[tuple[Word, ...], ...]

    def element_at(self, point: Point) -> Element | None:
        under = (element for element in self.elements if element.box.contains(point))
        return min(under, key=lambda element: element.box.area, default=None)

    def find_text(self, text: str) -> list[tuple[Box, Box]]:
        """Each run of whole words that reads so, as the boxes of its first and last character."""
        wanted, found = "".join(words(text)), []
        for line in self.lines if wanted else ():
            for start, first in enumerate(line):
                letters = accumulate("".join(words(word.text)) for word in line[start:])
                last = next(
                    (word for word, so_far in zip(line[start:], letters, strict=True) if so_far == wanted), None
                )
                if last and words(first.text):
                    first_width, last_width = (word.box.width // len(word.text) for word in (first, last))
                    ends = (
                        first.box._replace(right=first.box.left + first_width),
                        last.box._replace(left=last.box.right - last_width),
                    )
                    found.append(ends)
        return found


_recent, _LOCK = OrderedDict[object, Parsed](), threading.Lock()


def parse(frame: Image.Image) -> Parsed:
    pixels = np.asarray(frame if frame.mode == "RGB" else frame.convert("RGB"))
    if min(frame.size) < 4:
        return Parsed((), ())
    key = pixels.shape, zlib.crc32(pixels.data)
    with _LOCK:
        parsed = _recent.pop(key, None)
    parsed = parsed or _parse(segment(pixels))
    with _LOCK:
        _recent[key] = parsed
        while len(_recent) > _KEPT:
            _recent.popitem(last=False)
    return parsed


def _parse(segments: Segments) -> Parsed:
    phrases, signs = read(segments)
    controls, unit = Controls(segments, phrases, signs), segments.unit
    texts = {_text(phrase, controls, unit): phrase for phrase in controls.loose}
    elements = [*controls.elements, *texts]
    outlines = layers.outlines(segments)

    holders = list[Element]()
    for bar in layers.menu_bars(elements, unit):
        holders.append(Element(Role.MENU_BAR, "", layers.bounds(bar).grown(unit // 3)))
        elements = _replaced(elements, bar, (Element(Role.MENU, e.name, e.box.grown(2)) for e in bar))
    menus = list[tuple[Element, list[Element]]]()
    for box in sorted(outlines, key=lambda box: box.left):
        openers = [e for e in (*elements, *(item for _, items in menus for item in items)) if e.role == Role.MENU]
        if menu := layers.menu_in(box, elements, openers, [arrow.box for arrow in controls.arrows], segments):
            menus.append(menu)
            elements = [e for e in elements if not box.contains(e.box.centre) or _is_beside_items(e, menu[1])]
    dialog, is_modal = next(
        filter(None, (layers.dialog_in(box, elements, segments) for box in outlines)), (None, False)
    )

    def in_dialog(element: Element) -> bool:
        return dialog is not None and dialog.box.contains(element.box.centre)

    placed = list[Element]()
    for is_in in True, False:
        own = _arranged([e for e in (*holders, *elements) if in_dialog(e) == is_in], texts, segments)
        if dialog and is_in:
            placed += [dialog, *_under(dialog, own)]
        else:
            placed += (replace(e, covered=is_modal and not _is_in_a_task_bar(e, segments)) for e in own)
    for whole, items in menus:
        inner = [e for e in placed if whole.box.contains(e.box.centre) and e.role == Role.BUTTON]
        placed = _replaced(placed, inner, _under(whole, [*(replace(e, covered=False) for e in inner), *items]))
    placed.sort(key=lambda element: (element.box.top // unit, element.box.left))
    lines = tuple(tuple(phrase.words) for phrase in sorted(phrases, key=lambda p: (p.box.top // unit, p.box.left)))
    return Parsed(tuple(replace(element, drawn=True) for element in placed), lines)


def _text(phrase: Phrase, controls: Controls, unit: int) -> Element:
    is_large = phrase.box.height >= 1.6 * unit
    role = Role.LABEL if phrase in controls.labels else Role.HEADING if is_large else Role.SEEN_TEXT
    return Element(role, phrase.text, phrase.box, enabled=not controls.is_greyed(phrase))


def _is_beside_items(element: Element, items: Sequence[Element]) -> bool:
    return not element.caption and not any(item.box.contains(element.box.centre) for item in items)


def _replaced(elements: Sequence[Element], old: Iterable[Element], new: Iterable[Element]) -> list[Element]:
    gone = set(map(id, old))
    return [*(element for element in elements if id(element) not in gone), *new]


def _under(holder: Element, elements: Iterable[Element]) -> list[Element]:
    return [replace(e, ancestors=(*e.ancestors, Ancestor(holder.role, holder.name))) for e in elements]


def _is_in_a_task_bar(element: Element, segments: Segments) -> bool:
    return element.box.top > segments.whole.bottom - 3.5 * segments.unit and element.role == Role.BUTTON


def _arranged(elements: list[Element], texts: dict[Element, Phrase], segments: Segments) -> list[Element]:
    """Those of one window, with its tabs, tables and toolbars, and each with its ancestors."""
    unit = segments.unit
    for tabs in list(layers.tab_lists(elements, segments)):
        old = [e for e in elements if any(e.name == tab.name and tab.box.encloses(e.box) for tab in tabs)]
        elements = _replaced(elements, old, [Element(Role.PAGE_TAB_LIST, "", layers.bounds(tabs)), *tabs])
    free = {texts[e]: e for e in elements if e in texts and not e.name.endswith((":", "："))}
    for table, replaced in grids.tables(list(free), segments):
        elements = _replaced(elements, [free.pop(phrase) for phrase in replaced], table)
    icons = [e for e in elements if e.role == Role.BUTTON and not e.name]
    rows = [e.box for e in elements if e.role == Role.TABLE]
    for run in layers.runs_of([e for e in icons if not any(row.contains(e.box.centre) for row in rows)], 3 * unit):
        if len(run) >= 4:
            elements.append(Element(Role.TOOL_BAR, "", layers.bounds(run).grown(2)))
    elements += _links(free)
    elements += _paragraphs(list(free), unit)
    holders = sorted((e for e in elements if e.role in _HOLDERS), key=lambda holder: holder.box.area)
    return [
        replace(e, ancestors=tuple(Ancestor(h.role, h.name) for h in holders if h is not e and h.box.encloses(e.box)))
        for e in elements
    ]


def _links(texts: Iterable[Phrase]) -> Iterator[Element]:
    """The parts of a sentence that have a colour of their own."""
    for phrase in texts:
        runs = phrase.runs
        if len(runs) > 1:
            yield from (
                Element(Role.LINK, run.text, run.box)
                for run in runs
                if max(run.tint) - min(run.tint) > 0.3 and run.text
            )


def _paragraphs(phrases: Sequence[Phrase], unit: int) -> Iterator[Element]:
    """Long lines that go on in the next, so that a message can be found whole."""
    left = sorted(phrases, key=lambda phrase: phrase.box.top)
    while left:
        lines = [left.pop(0)]
        for phrase in list(left) if lines[0].box.width >= 18 * unit else ():
            last = lines[-1].box
            is_next = 0 <= phrase.box.top - last.bottom <= 0.9 * unit and abs(phrase.box.left - last.left) <= 2
            if is_next and last.width >= 0.8 * median(line.box.width for line in (*lines, phrase)):
                lines.append(phrase)
                left.remove(phrase)
        if len(lines) > 1:
            box = Box(
                min(p.box.left for p in lines), lines[0].box.top, max(p.box.right for p in lines), lines[-1].box.bottom
            )
            yield Element(Role.PARAGRAPH, " ".join(line.text for line in lines), box)
