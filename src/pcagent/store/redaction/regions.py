"""Works out which of an episode's words are drawn in the regions that are to be black."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pcagent.core.actions import places_of
from pcagent.core.geometry import Box
from pcagent.core.locator import KINDS
from pcagent.core.roles import Role
from pcagent.core.screen import Element, Window
from pcagent.core.steps import Step

_WINDOWS = KINDS["window"] | KINDS["dialog"] - {Role.ALERT}
_NAMED_BY_A_TITLE = _WINDOWS | KINDS["document"]
# The rows of pixels, from a window's top, that a title's letters cross in every common theme.
_TITLE_FROM, _TITLE_TO = 6, 24


class Regions:
    def __init__(self, boxes: Sequence[Box]) -> None:
        self._boxes = boxes

    def touch(self, box: Box) -> bool:
        return any(region.intersection(box).area for region in self._boxes)

    def are_aimed_at(self, step: Step) -> bool:
        return any(region.contains(point) for region in self._boxes for point in places_of(step.action))

    def hide(self, element: Element | None) -> bool:
        """An element's name and text are what was drawn in its box. One that only holds others has none to hide."""
        if element is None or element.role in _NAMED_BY_A_TITLE:
            return False
        return bool(element.name or element.text) and self.touch(element.box)

    def cleared(self, element: Element | None) -> Element | None:
        if element is None or not self.touch(element.box):
            return element
        if self.hide(element):
            return None
        return replace(element, text="", tip="") if element.text or element.tip else element

    def titles(self, windows: Iterable[Window], elements: Iterable[Element]) -> set[str]:
        """Each whole, and its parts but for the last, which names the program. A page and its tab have those."""
        bars = {(window.title, window.box) for window in windows if not window.excluded}
        bars |= {(element.name, element.box) for element in elements if element.role in _WINDOWS}
        titles = {
            title.strip()
            for title, box in bars
            if self.touch(Box(box.left, box.top + _TITLE_FROM, box.right, box.top + _TITLE_TO))
        }
        parts = {part.strip("*• ") for title in titles for part in re.split(r" [-–—|] ", title)[:-1]}
        return (titles | parts) - {""}

    def words(self, elements: Sequence[Element], read: Iterable[str]) -> set[str]:
        """What OCR has `read` there and what elements say there, but for what is in plain view elsewhere too."""
        hidden = {text for element in elements if self.hide(element) for text in (element.name, element.text)}
        shown = {text for element in elements if not self.touch(element.box) for text in (element.name, element.text)}
        return {text.strip() for text in (*hidden, *read)} - shown
