"""The screen as a bounded text for a planner's prompt: the same in a training set as in a live run."""

from collections.abc import Iterator, Sequence

from PIL import Image

from pcagent.core.geometry import Box
from pcagent.core.locator import KINDS, kind_of
from pcagent.core.roles import Role
from pcagent.core.screen import Element, Window
from pcagent.core.words import words
from pcagent.desktop.pixels_only import parsed
from pcagent.grounding.locating import (
    CONTROLS,
    FIELDS,
    HEADERS,
    TEXTS,
    caption,
    choice_of,
    contains,
    content_of,
    is_sheet_cell,
    shown,
)
from pcagent.prompts.memory import clipped
from pcagent.prompts.planner import Style

LONGEST_ITEM = 120
# A longer text beside a field is a sentence, and not its name.
LONGEST_LABEL = 60

_BARS = {Role.TOOL_BAR, Role.MENU_BAR, Role.STATUS_BAR, Role.SCROLL_BAR}
_WORDED = TEXTS | HEADERS | KINDS["cell"] | KINDS["item"]
_CHOICES = KINDS["tab"] | KINDS["item"] | KINDS["menu item"]


class ScreenText:
    """Controls with their values, and the texts between them, in reading order."""

    def __init__(self, style: Style) -> None:
        self._most = style.screen_items
        self._with_bars = not style.brief  # A toolbar's names would be most of a small model's prompt.

    @property
    def is_wanted(self) -> bool:
        return self._most > 0

    def of(self, frame: Image.Image, window: Window | None, elements: Sequence[Element]) -> list[str]:
        """As lines of a briefing's feedback. `elements` are those of the window in front."""
        if not self.is_wanted:
            return []
        elements = elements or _drawn(frame, window)
        content = [element for element in content_of(elements) if not _is_in_a_bar(element)]
        own = set(map(id, content))
        rest = [e for e in elements if id(e) not in own and e.role in CONTROLS] if self._with_bars else []
        items = [*_items(content), *_items(rest)]
        if len(items) > self._most:
            # Texts give way to controls, and the bars to the window's own content.
            ranked = sorted(items, key=lambda item: (id(item[0]) not in own, item[0].role not in CONTROLS))
            kept = {id(item) for item in ranked[: self._most]}
            items = [item for item in items if id(item) in kept]
            return ["On the screen:", *_rows(items), f"and {len(ranked) - len(items)} more"]
        return ["On the screen:", *_rows(items)] if items else []


def _drawn(frame: Image.Image, window: Window | None) -> list[Element]:
    whole = Box(0, 0, *frame.size)
    box = window.box.intersection(whole) if window and window.box.intersection(whole).area else whole
    screen = parsed(frame.crop(box))
    return [element for element in (*screen.elements, *screen.cells) if not element.covered]


def _is_in_a_bar(element: Element) -> bool:
    """A menu that is open hangs from its bar, and is what the planner needs most."""
    roles = {element.role, *(above.role for above in element.ancestors)}
    return bool(roles & _BARS) and not any(above.role == Role.MENU for above in element.ancestors)


def _items(elements: Sequence[Element]) -> list[tuple[Element, str]]:
    """Each word is told once: not as a caption beside its control, nor as a part of one."""
    controls = [e for e in elements if (e.role in CONTROLS or e.editable) and not is_sheet_cell(e)]
    # A list's options stand by themselves, while the parts of any other control do not.
    wholes = [e for e in controls if e.role not in KINDS["list"] | KINDS["document"] | KINDS["menu item"]]
    names = {caption(text) for control in controls for text in (control.name, control.label[:LONGEST_LABEL])}

    def is_a_part(element: Element) -> bool:
        is_open = element.role in _CHOICES
        return any(w is not element and contains(w, element) and not (is_open and w.role in FIELDS) for w in wholes)

    def only_joins_controls(text: Element) -> bool:
        inside = " ".join(control.name for control in controls if contains(text, control))
        return bool(inside) and words(shown(text)) == words(inside)

    named = set(map(id, controls))
    worded = [e for e in elements if e.role in _WORDED and id(e) not in named and caption(shown(e))]
    texts = [
        text
        for text in worded
        if (is_sheet_cell(text) or text.role in HEADERS or caption(shown(text)) not in names)
        and not only_joins_controls(text)
        and not any(inner is not text and contains(text, inner) and not contains(inner, text) for inner in worded)
    ]
    items = [(e, _control(e, elements)) for e in controls] + [(e, _text(e)) for e in texts]
    return sorted((item for item in items if item[1] and not is_a_part(item[0])), key=_place)


def _place(item: tuple[Element, str]) -> tuple[int, int]:
    return item[0].box.centre.y, item[0].box.left


def name_of(element: Element) -> str:
    """As the screen's text has it."""
    label = element.label if len(element.label) <= LONGEST_LABEL else ""
    is_field = element.role in FIELDS or element.editable
    return caption((label or element.name) if is_field else element.name or label or element.text or element.tip)


def _control(control: Element, elements: Sequence[Element]) -> str:
    kind = "field" if control.editable and control.role not in CONTROLS else kind_of(control.role)
    is_field = control.role in FIELDS or control.editable
    name = name_of(control)
    value = choice_of(control, elements) if control.role in KINDS["dropdown"] else control.text if is_field else ""
    is_chosen = control.selected and control.role in _CHOICES
    states = {"ticked": control.checked, "selected": is_chosen, "disabled": not control.enabled}
    said = [clipped(" / ".join(value.splitlines()), LONGEST_ITEM), *(word for word, holds in states.items() if holds)]
    if not name and control.role in KINDS["button"] | KINDS["link"] | KINDS["menu item"]:
        return ""
    head = f'{kind} "{clipped(name, LONGEST_ITEM)}"' if name else kind
    return ": ".join(filter(None, [head, ", ".join(filter(None, said))]))


def _text(element: Element) -> str:
    text = clipped(shown(element), LONGEST_ITEM)
    if is_sheet_cell(element):
        return f"{element.name}: {text}"
    return f"{text}: selected" if element.selected and element.role in _CHOICES else text


def _rows(items: Sequence[tuple[Element, str]]) -> Iterator[str]:
    """What stands side by side is on one line."""
    rows: list[list[tuple[Element, str]]] = []
    for item in items:
        box, first = item[0].box, rows[-1][0][0].box if rows else None
        if first and first.top <= box.centre.y < first.bottom and box.top <= first.centre.y < box.bottom:
            rows[-1].append(item)
        else:
            rows.append([item])
    for row in rows:
        yield " | ".join(text for _, text in sorted(row, key=lambda item: item[0].box.left))
