"""Goes through a list that is longer than the screen: by scrolling, and from page to page."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from pcagent.core.actions import Click
from pcagent.core.locator import KINDS, Locator, kind_of
from pcagent.core.patterns import escape
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.grounding.locating import around, content_of, find_all, shown
from pcagent.workflow.conditions import has_loaded
from pcagent.workflow.driver import MAX_SCROLLS, Driver, Failure, Moves, panes_of, wheel_spot
from pcagent.workflow.schema import Pages
from pcagent.workflow.screen import Look, Obstacle, Target

T = TypeVar("T")

MAX_PAGES = 10_000
# So that one view and the next have a row in common, under a heading that stays in place too.
STRIDE = 0.9
_BACK, _MAX_BACK, _LEAP = 0.1, 8, 4
# A page may come in parts. The longest wait, and the time for which the screen must be still.
_AFTER_A_TURN, _WITH_NO_ITEM = (2, 0.25), (1.5, 1)

_LATE_SECONDS = 1.5

_MORE = re.compile(r"(?:load|show) more(?: \w+)?|加载更多", re.IGNORECASE)
_NEXT = re.compile(rf"(?:go to )?(?:next|older)(?: page)?|下一页|{_MORE.pattern}", re.IGNORECASE)
_PREVIOUS = re.compile(r"(?:go to )?(?:prev|previous|newer)(?: page)?|上一页", re.IGNORECASE)
_FORWARD, _BACKWARD = ("›", ">", "→", "»"), ("‹", "<", "←", "«")
_ARROWS = " " + "".join(_FORWARD + _BACKWARD)
_CONTROLS = KINDS["link"] | KINDS["button"]


class Listing:
    """`items` gives those of the list's elements that are in view."""

    def __init__(self, driver: Driver, items: Callable[[Look], list[Element]], pages: Pages | None) -> None:
        self._driver, self._screen, self._items, self._pages = driver, driver.screen, items, pages
        self._has_pages = False
        self._has_grown = False  # The last turn added rows below the others, and took none away.
        self._clicked = 1  # The number of the page, where its link looks like the others.

    def read(self, take: Callable[[Look, bool], bool]) -> Moves[None]:
        """Shows all of it to `take`, in order, with whether each view goes on from the one before.

        `take` answers False if rows may have been scrolled past, and is then shown a view from further up.
        """
        if any(element.drawn for element in self._look().elements):
            raise Failure("pixels alone do not say what belongs to a list, or whether it has more pages", final=True)
        yield from self.rewind()
        ends, goes_on = set[object](), False
        for _ in range(MAX_PAGES):
            if not goes_on:
                yield from self._to_the_top()
            first = self._texts(self._look())
            if not goes_on and first and first in ends:  # After its last page, Next may lead to the first.
                return
            ends.add(first)
            yield from self._read_page(take, goes_on)
            if not (yield from self._turn(forward=True)):
                return
            goes_on = self._has_grown
        raise Failure(f"it has over {MAX_PAGES:,} pages", final=True)

    def find(self, probe: Callable[[Look], T | Obstacle]) -> Moves[T | Obstacle]:
        """On this page and the later ones, and then from the first."""
        for is_rewound in False, True:
            passed = set[object]()
            while True:
                if not isinstance(found := probe(self._look()), Obstacle):
                    return found
                found = yield from self._driver.search(probe, panes_of)
                if not isinstance(found, Obstacle):
                    return found
                if (texts := self._texts(self._look())) in passed or not (yield from self._turn(forward=True)):
                    break
                passed.add(texts)
            if is_rewound or not self._has_pages:
                break
            yield from self.rewind()
        return found

    def rewind(self) -> Moves[None]:
        """To the first page. Its links may be anywhere, so this is also how they are first seen."""
        self._has_pages = yield from self._show_pager()
        passed = set[object]()
        while (texts := self._texts(self._look())) not in passed and (yield from self._turn(forward=False)):
            passed.add(texts)

    def return_to_the_start(self) -> Moves[None]:
        if self._has_pages:
            yield from self.rewind()
        yield from self._to_the_top()

    def _show_pager(self) -> Moves[bool]:
        def probe(look: Look) -> bool | Obstacle:
            return self._shows_pager(look) or Obstacle("", may_scroll=True)

        return probe(self._look()) is True or (yield from self._driver.search(probe, panes_of)) is True

    def _read_page(self, take: Callable[[Look, bool], bool], goes_on: bool) -> Moves[None]:
        was_cut = False
        for _ in range(MAX_SCROLLS):
            for tries_left in reversed(range(_MAX_BACK)):
                yield from self._driver.require(has_loaded)
                if (self._items(self._look()) or not was_cut) and take(self._look(), goes_on):
                    break
                if not (tries_left and (yield from self._scroll(_BACK))):
                    raise Failure("its rows changed while they were read", final=True)
            goes_on, was_cut = True, self._reaches_the_edge(self._look())
            if not ((yield from self._scroll(-STRIDE)) or (was_cut and (yield from self._goes_on_late()))):
                return
        raise Failure(f"it is over {MAX_SCROLLS:,} screens long", final=True)

    def _reaches_the_edge(self, look: Look) -> bool:
        items, edges = self._items(look), [pane.box.bottom for pane in self._holders(look)]
        return bool(items and edges) and min(edges) - items[-1].box.bottom < 2 * max(i.box.height for i in items)

    def _goes_on_late(self) -> Moves[bool]:
        """A busy page scrolls late, and some lists load more at their end."""
        texts = self._texts(self._look())
        return (yield from self._driver.comes_true(lambda look: self._texts(look) != texts, _LATE_SECONDS))

    def _to_the_top(self) -> Moves[None]:
        for _ in range(MAX_SCROLLS):
            if not (yield from self._scroll(_LEAP)):
                return

    def _scroll(self, screens: float) -> Moves[bool]:
        """The innermost pane that holds the items. A pane at its end hands the wheel on to the one round it."""
        yield from self._driver.await_window()
        holders = self._holders(look := self._look())
        if holders and not any(wheel_spot(pane, look, holders) for pane in holders):
            raise Failure("it cannot be scrolled, since the wheel would change a field wherever it is turned")
        for pane in reversed(holders):
            if (yield from self._driver.scroll(pane, screens, panes_of)):
                return True
        return False

    def _holders(self, look: Look) -> list[Element]:
        panes, items = panes_of(look), self._items(look)
        return [pane for pane in panes if items and pane.box.contains(items[len(items) // 2].box.centre)] or panes[:1]

    def _turn(self, forward: bool) -> Moves[bool]:
        driver, screen = self._driver, self._screen
        if not (self._has_pages and (yield from self._show_pager()) and self._control(self._look(), forward)):
            return False

        def aim(look: Look) -> Target | Obstacle:
            control = self._control(look, forward)
            if control is None:
                return Obstacle("the link to its next page has gone")
            return screen.reach(control, look, Locator(role=kind_of(control.role), name=escape(control.caption)))

        before = self._texts(self._look()), self._control(self._look(), forward)
        target = yield from driver.point(lambda: driver.require(aim, scrolling=True), Click)
        if target.element and target.element.name.isdecimal():
            self._clicked = int(target.element.name)

        def has_turned(look: Look) -> bool:
            is_there = bool(self._items(look)) or (look.elements and not self._shows_pager(look) and self._is_quiet())
            # Where rows are added below, the button may only be pushed out of view.
            is_other = self._texts(look) != before[0] or (
                _is_for_more(target) and self._control(look, True) != before[1]
            )
            return bool(is_there) and is_other and has_loaded(look) is True

        # A link that is only drawn as disabled does nothing.
        turned = yield from driver.comes_true(has_turned, driver.seconds)
        driver.desktop.settle(*_AFTER_A_TURN)
        self._has_grown = _is_for_more(target) or _begins_with(self._texts(self._look()), before[0])
        return turned

    def _is_quiet(self) -> bool:
        return self._driver.desktop.settle(*_WITH_NO_ITEM)

    def _control(self, look: Look, forward: bool) -> Element | None:
        """What leads one page on, or towards the first."""
        if self._pages:
            locator = self._pages.next if forward else self._pages.previous
            found = find_all(locator, look.elements) if locator else _named(look, _PREVIOUS, _BACKWARD)
        else:
            found = _named(look, _NEXT, _FORWARD) if forward else _named(look, _PREVIOUS, _BACKWARD)
            links, current = _numbered(look)
            wanted = (current or self._clicked) + 1 if forward else 1
            if links and (forward or (current or self._clicked) != 1):
                found = found or [link for link in links if link.name == str(wanted)]
        return next((control for control in found if control.enabled), None)

    def _shows_pager(self, look: Look) -> bool:
        if self._pages:
            return any(find_all(each, look.elements) for each in (self._pages.next, self._pages.previous) if each)
        return bool(_named(look, _NEXT, _FORWARD) or _named(look, _PREVIOUS, _BACKWARD) or _numbered(look)[0])

    def _look(self) -> Look:
        return self._screen.look(again=False)

    def _texts(self, look: Look) -> tuple[str, ...]:
        return tuple(map(shown, self._items(look)))


def shows_other_pages(look: Look) -> bool:
    controls = *_named(look, _NEXT, _FORWARD), *_named(look, _PREVIOUS, _BACKWARD), *_numbered(look)[0]
    return any(control.enabled for control in controls)


def _is_for_more(target: Target) -> bool:
    return target.element is not None and _MORE.fullmatch(target.element.name.strip()) is not None


def _begins_with(now: tuple[str, ...], before: tuple[str, ...]) -> bool:
    return 0 < len(before) < len(now) and now[: len(before)] == before


def _outside_rows(look: Look, roles: frozenset[Role]) -> list[Element]:
    elements = content_of(look.elements)
    return [e for e in elements if e.role in roles and not around(e, elements, frozenset({Role.TABLE_ROW}))]


def _named(look: Look, words: re.Pattern[str], arrows: Sequence[str]) -> list[Element]:
    """An arrow alone counts only if no control has the word, and a double one only if there is no single one."""
    controls = [e for e in content_of(look.elements) if e.role in _CONTROLS]
    named = [e for e in controls if words.fullmatch(e.name.strip(_ARROWS))]
    found = named or [e for arrow in arrows for e in controls if e.name.strip() == arrow]
    # One for each record belongs to the records, while a pager may stand above the list and below it.
    return [e for e in found if sum(other.name == e.name for other in found) <= 2]


def _numbered(look: Look) -> tuple[list[Element], int | None]:
    """The links to pages by their numbers, and the number that stands among them and is no link."""
    numbers = [e for e in _outside_rows(look, _CONTROLS | KINDS["text"]) if e.name.isdecimal() and len(e.name) < 6]
    for one in (e for e in numbers if e.name == "1"):
        line = [e for e in numbers if e.box.top <= one.box.centre.y < e.box.bottom and e.box.left >= one.box.left]
        links = [e for e in line if e.role in _CONTROLS and e.enabled]
        others = {int(e.name) for e in line} - {int(link.name) for link in links}
        if links and len({e.name for e in line}) > 1:
            return links, others.pop() if len(others) == 1 else None
    return [], None
