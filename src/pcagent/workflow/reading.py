"""Reads a value off the screen, once it has stopped being a placeholder or the last run's answer."""

import re

from pcagent.core import actions
from pcagent.core.locator import Locator
from pcagent.core.patterns import matches
from pcagent.core.roles import Role
from pcagent.core.words import words
from pcagent.grounding.locating import TEXTS, caption, find_all, is_sheet_cell, shown
from pcagent.grounding.texts import text_at
from pcagent.workflow import schema
from pcagent.workflow.driver import Driver, Failure, Moves
from pcagent.workflow.screen import Look, Obstacle, Target
from pcagent.workflow.values import is_placeholder

# A value that is still empty after so long, or still a dash, is that.
EMPTY_SECONDS = 2

_UNCHANGED = Obstacle("it has not changed")


def read(driver: Driver, step: schema.Read, before: Look | None) -> Moves[tuple[str, bool]]:
    """The text, and whether it may be an old one: it had to be fresh, and is what stood there `before`."""
    earlier = find_all(step.read, before.elements) if step.fresh and before else []
    stale = [(element.name, element.text) for element in earlier]
    target, text = (yield from driver.locate(step.read, to_read=True)), ""

    def has_a_value(look: Look) -> bool | Obstacle:
        nonlocal target, text
        if isinstance(found := driver.screen.aim(step.read, look, to_read=True), Obstacle):
            stale.clear()
            return found
        target, text, element = found, _text_of(found, step.read, driver), found.element
        is_a_cell = element is not None and is_sheet_cell(element)
        if not is_a_cell and (is_placeholder(text) or any(matches(each, text) for each in step.unless)):
            stale.clear()
            return Obstacle(f'it still says "{text}"', is_final=not words(text) and not step.fresh)
        return _UNCHANGED if element and (element.name, element.text) in stale else True

    result = yield from driver.until(has_a_value, min(driver.seconds, EMPTY_SECONDS))
    if isinstance(result, Obstacle) and not result.is_final:
        result = yield from driver.until(has_a_value, driver.seconds - EMPTY_SECONDS)
    if isinstance(result, Obstacle) and not (result.is_final or result is _UNCHANGED):
        raise Failure(result.why, final=True)
    while not (yield from driver.send(actions.Read(target.point, step.variable), target, value=text)):
        pass
    return text, result is _UNCHANGED


def _text_of(target: Target, locator: Locator, driver: Driver) -> str:
    """Without its label, where the two are one text."""
    element = target.element
    if element and element.role == Role.PASSWORD_TEXT:
        raise Failure("a password is never read", final=True)
    text = text_at(driver.desktop, target.point, element, "") or ""
    if not (locator.label and element):
        return text
    # One paragraph may hold several captions, each with its value.
    runs = (shown(e).strip() for e in driver.screen.look(again=False).elements if e.role in TEXTS)
    captions = [run for run in runs if run.endswith((":", "：")) and run in text]
    start = re.match(r"[^:：]*[:：]", text)
    for own in *captions, *filter(None, [start and start[0]]):
        if matches(caption(locator.label), caption(own), any_case=True):
            value = text.partition(own)[2]
            return value[: min((value.index(each) for each in captions if each in value), default=None)].strip()
    return text
