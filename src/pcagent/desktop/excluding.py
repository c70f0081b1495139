"""A desktop as a run sees it: excluded windows are black, nameless and empty."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from PIL import Image, ImageChops

from pcagent.core.actions import Action
from pcagent.core.geometry import Box, Point, Size
from pcagent.core.roles import Role
from pcagent.core.screen import Crash, Element, Observation, Window
from pcagent.desktop.exclusions import LINGER_SECONDS, Exclusions, Layout, mask_of
from pcagent.desktop.protocols import QUIET_SECONDS, SETTLE_SECONDS, Desktop, Installed, Watch

T = TypeVar("T")


class ExcludingDesktop:
    """Windows are listed before and after each look, since one may open, move or be renamed during it."""

    def __init__(self, desktop: Desktop, exclusions: Exclusions) -> None:
        self._desktop, self._exclusions = desktop, exclusions
        self._hidden: Image.Image | None = None  # What was painted out of the last frame.

    def observe(self) -> Observation:
        seen, cover = self._look(self._desktop.observe)
        if self._has_uncovered(mask := cover.mask(seen.size)):
            # The window's pixels stay until what was under it is drawn again.
            self._desktop.settle(quiet=LINGER_SECONDS)
            seen, cover = self._look(self._desktop.observe)
            mask = cover.mask(seen.size)
        self._hidden, frame = mask, seen.frame
        if mask:
            frame = frame.copy()
            frame.paste(0, mask=mask)
        return replace(seen, frame=frame, window=seen.window and cover.shown(seen.window))

    def element_at(self, point: Point) -> Element | None:
        element, cover = self._look(lambda: self._desktop.element_at(point))
        return None if element is None or cover.hides(point) or cover.is_revealed_by(element) else element

    def elements(self, blocked: bool = False) -> list[Element]:
        elements, cover = self._look(lambda: self._desktop.elements(blocked))
        return cover.outside(elements, self.size())

    def cells(self, only: tuple[int, int] | None = None) -> list[Element]:
        cells, cover = self._look(lambda: self._desktop.cells(only))
        return cover.outside(cells, self.size())

    def find_text(self, text: str) -> list[tuple[Box, Box]]:
        places, cover = self._look(lambda: self._desktop.find_text(text))
        return [place for place in places if not any(cover.hides(letter.centre) for letter in place)]

    def text_at(self, point: Point) -> str | None:
        text, cover = self._look(lambda: self._desktop.text_at(point))
        return None if cover.hides(point) else text

    def rows_alike(self, point: Point, text: str) -> frozenset[int]:
        rows, cover = self._look(lambda: self._desktop.rows_alike(point, text))
        return frozenset() if cover.hides(point) else rows

    def focused(self) -> Element | None:
        element, cover = self._look(self._desktop.focused)
        return next(iter(cover.outside([element], self.size())), None) if element else None

    def window_at(self, point: Point) -> Window | None:
        window, cover = self._look(lambda: self._desktop.window_at(point))
        return window and cover.shown(window)

    def windows(self) -> list[Window]:
        windows, cover = self._look(self._desktop.windows)
        return [cover.shown(window) for window in windows]

    def crashes(self) -> list[Crash]:
        return [crash for crash in self._desktop.crashes() if not self._exclusions.names(crash.application)]

    def reopen(self, crash: Crash) -> bool:
        return self._desktop.reopen(crash)

    def size(self) -> Size:
        return self._desktop.size()

    def activate(self, window: Window) -> None:
        self._desktop.activate(window)

    def application(self, name: str) -> Installed:
        return self._desktop.application(name)

    def watch(self, chords: Mapping[tuple[str, ...], Callable[[], None]], touched: Callable[[], None]) -> Watch:
        return self._desktop.watch(chords, touched)

    def perform(self, action: Action) -> None:
        self._desktop.perform(action)

    def settle(self, seconds: float = SETTLE_SECONDS, quiet: float = QUIET_SECONDS) -> bool:
        return self._desktop.settle(seconds, quiet)

    def close(self) -> None:
        self._desktop.close()

    def _look(self, look: Callable[[], T]) -> tuple[T, "_Cover"]:
        before, result = self._desktop.windows(), look()
        return result, _Cover(self._exclusions, before, self._desktop.windows())

    def _has_uncovered(self, mask: Image.Image | None) -> bool:
        if self._hidden is None or mask is None or mask.size != self._hidden.size:
            return self._hidden is not None
        return ImageChops.subtract(self._hidden, mask).getbbox() is not None


class _Cover:
    """What is excluded in either of two lists of windows, each from front to back."""

    def __init__(self, exclusions: Exclusions, before: Sequence[Window], after: Sequence[Window]) -> None:
        self._exclusions, self._stacks = exclusions, [before] if before == after else [before, after]
        self._windows = [window for stack in self._stacks for window in stack]
        self._excluded = [window for window in self._windows if self._covers(window)]

    def shown(self, window: Window) -> Window:
        if not self._covers(window):
            return window
        return Window("Excluded window", "excluded", window.box, window.dialog, window.id, excluded=True)

    def hides(self, point: Point) -> bool:
        tops = (next((window for window in stack if window.box.contains(point)), None) for stack in self._stacks)
        return any(top in self._excluded for top in tops)

    def mask(self, size: Size) -> Image.Image | None:
        """None if nothing of them shows."""
        layouts: list[Layout] = [self._exclusions.layout(stack) for stack in self._stacks if self._excluded]
        masks = [mask for layout in layouts if (mask := mask_of(layout, size)).getbbox()]
        return ImageChops.lighter(masks[0], masks[-1]) if masks else None

    def is_revealed_by(self, element: Element) -> bool:
        """Its own elements, a browser's tab or a taskbar's button; not a field that merely holds the word."""
        if element.ancestors and self._exclusions.names(element.ancestors[-1].name):
            return True
        if element.role == Role.PAGE_TAB:
            return self._exclusions.mentioned_by(element)
        titles = (window.title for window in self._excluded if window.title and not window.dialog)
        return any(title in (element.name, element.text, element.tip) for title in titles)

    def outside(self, elements: Sequence[Element], size: Size) -> list[Element]:
        """An element does not say whose it is. One that lies where it could be theirs must name another window."""
        mask = self.mask(size)
        others = {window.title for window in self._windows} - {window.title for window in self._excluded} - {""}

        def may_be_theirs(element: Element) -> bool:
            if element.ancestors and element.ancestors[-1].name in others:
                return False
            if element.covered:
                return any(window.box.intersection(element.box).area for window in self._excluded)
            box = element.box.intersection(Box(0, 0, *size))
            return bool(mask and box.area and mask.crop(box).getbbox())

        return [element for element in elements if not (self.is_revealed_by(element) or may_be_theirs(element))]

    def _covers(self, window: Window) -> bool:
        """One that was renamed meanwhile is excluded under both of its titles."""
        same = (other for other in self._windows if other.id == window.id)
        return any(self._exclusions.covers(each, self._windows) for each in (window, *same))
