"""Picks an option of a drop-down list, a list or a field that suggests: that very option, or none."""

from collections.abc import Callable
from datetime import date
from functools import partial

from pcagent.core import actions
from pcagent.core.geometry import Box
from pcagent.core.locator import KINDS, Locator
from pcagent.core.patterns import unescape
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.grounding.locating import contains, find_all, shown
from pcagent.workflow import schema
from pcagent.workflow.calendars import Calendar
from pcagent.workflow.driver import EFFECT_SECONDS, Driver, Failure, Moves, pane_of
from pcagent.workflow.screen import Look, Obstacle, Target, nearest_of
from pcagent.workflow.values import OPTIONS, opened

# A list may close again by itself, as when its window is still taking the keyboard.
OPENINGS = 3
# A list that has opened has all its options, while suggestions come late and in several batches.
LISTED_SECONDS, SUGGESTED_SHARE = 0.3, 0.5
AFTER_A_SEARCH = 1, 0.3
_ON_THE_CONTROL, _LIST_REACH = 12, 240
_DRAWN_OPTIONS = OPTIONS | {Role.SEEN_TEXT, Role.LABEL, Role.BUTTON, Role.MENU}


class Chooser:
    """Made while the control is closed. `search` types a text into the field that has the keyboard."""

    def __init__(
        self, driver: Driver, step: schema.Choose, control: Target, search: Callable[[Target, str], Moves[None]]
    ) -> None:
        self._driver, self._screen, self._step, self._control, self._search = (
            driver,
            driver.screen,
            step,
            control,
            search,
        )
        self._closed = driver.screen.look(again=False)
        self._is_a_list = control.element is not None and control.element.role in KINDS["list"]
        self.offered: list[str] = []

    def pick(self, day: date | None) -> Moves[None]:
        """`day` is what the option says, if it is a date."""
        if day and self._step.search is None and not self._is_a_list:
            calendar = Calendar(self._driver, self._closed)
            yield from self._open()
            if (yield from self._driver.comes_true(calendar.is_open, EFFECT_SECONDS)):
                return (yield from calendar.pick(day))
        # A field already shows a name that was typed whole, so only its list's closing shows that the pick took.
        is_typed_in = self._control.element is not None and self._control.element.editable
        for _ in range(OPENINGS):
            yield from self._driver.point(self._find, actions.Click)
            if not is_typed_in or (yield from self._driver.comes_true(self._has_closed, EFFECT_SECONDS)):
                return None
        raise Failure("a click on the option has no effect", final=True)

    def _has_closed(self, look: Look) -> bool:
        options = [option for option in self._options(look) if option.role in OPTIONS]
        fields = find_all(self._step.choose, look.elements)
        return not (any(field.text for field in fields) and find_all(Locator(name=self._step.option), options))

    def _find(self) -> Moves[Target]:
        driver, is_searched = self._driver, self._step.search is not None
        obstacle = Obstacle("its list does not open")
        for _ in range(1 if is_searched else OPENINGS):
            if not (self._is_a_list or self._is_open()):
                yield from self._open()
            if not (is_searched or (yield from driver.comes_true(self._options, EFFECT_SECONDS))):
                continue
            seconds = SUGGESTED_SHARE * driver.seconds if is_searched else LISTED_SECONDS
            found = yield from driver.until(self._option, seconds)
            if isinstance(found, Obstacle) and found.may_scroll and self._step.search == self._step.option:
                yield from driver.keys(actions.Keys(("backspace",)))  # Some do not suggest what is there already.
                found = yield from driver.until(self._option, EFFECT_SECONDS)
            if isinstance(found, Obstacle) and found.may_scroll and self._options(self._screen.look(again=False)):
                found = yield from driver.search(self._option, lambda look: pane_of(self._options(look)))
                found = self._option(self._screen.look()) if isinstance(found, Obstacle) else found
            if isinstance(found, Target):
                return found
            obstacle = found
            if self._is_open():
                break
        if self._is_open() and not self._is_a_list:
            yield from driver.send(actions.Keys(("esc",)))
        raise Failure(obstacle.why)

    def _is_open(self) -> bool:
        return bool(self._options(self._screen.look(again=False)))

    def _open(self) -> Moves[None]:
        driver, step = self._driver, self._step

        def search_field(look: Look) -> Target | Obstacle:
            if not look.is_reported or (look.focused and look.focused.editable):
                return Target(self._control.point, look.focused)
            return Obstacle("no field for a search has the keyboard")

        yield from driver.point(partial(driver.locate, step.choose), actions.Click)
        if step.search is not None:
            yield from self._search((yield from driver.require(search_field)), unescape(step.search))
            driver.desktop.settle(*AFTER_A_SEARCH)

    def _options(self, look: Look) -> list[Element]:
        if not look.is_reported:
            return self._drawn_options(look)
        controls = find_all(self._step.choose, look.elements)
        if self._is_a_list:
            return [e for e in look.elements if e.role in OPTIONS and any(contains(each, e) for each in controls)]
        return opened(self._closed.elements, look.elements, controls)

    def _drawn_options(self, look: Look) -> list[Element]:
        """The texts that have come up above or below the control. The rest of the page may have moved meanwhile."""
        old = {
            (shown(e), e.box.centre.y // _ON_THE_CONTROL + n)
            for e in self._screen.drawn(self._closed)
            for n in (-1, 0, 1)
        }
        point, control = self._control.point, self._control.element
        box = control.box if control else Box(*point, *point).grown(_ON_THE_CONTROL)
        new = (
            e for e in self._screen.drawn(look) if shown(e) and (shown(e), e.box.centre.y // _ON_THE_CONTROL) not in old
        )
        reach = box if control else box.grown(_LIST_REACH)
        new = (e for e in new if e.box.left < reach.right and reach.left < e.box.right and e.role in _DRAWN_OPTIONS)
        options = [option for option in new if option.role in OPTIONS or not box.contains(option.box.centre)]
        # The highlighted "Globex" in a suggested "Big Globex" is no option by itself.
        return [e for e in options if not any(o.box != e.box and o.box.encloses(e.box) for o in options)]

    def _option(self, look: Look) -> Target | Obstacle:
        options, wanted, name = self._options(look), Locator(name=self._step.option), unescape(self._step.option)
        self.offered += map(shown, options)
        found = find_all(wanted, options)
        # A fixed list may offer its commonest options twice. Two suggestions of one name are two records.
        if len(set(map(shown, found))) > 1 or (len(found) > 1 and self._step.search is not None):
            return Obstacle(f'{len(found)} options match "{name}", and it must be one')
        if not found:
            return Obstacle(f'"{name}" is not offered{nearest_of(self._step.option, self.offered)}', may_scroll=True)
        if not found[0].enabled:
            return Obstacle(f'the option "{name}" is disabled')
        return self._screen.reach(found[0], look, wanted)
