"""Decides an `if`. That something is not there counts only once the screen has had time to show it."""

from collections.abc import Callable

from pcagent.core.locator import KINDS, Locator
from pcagent.core.patterns import matches, unescape
from pcagent.core.words import words
from pcagent.grounding.locating import TEXTS, content_of, shown
from pcagent.workflow.driver import Driver, Failure, Moves
from pcagent.workflow.schema import Condition
from pcagent.workflow.screen import Look, Obstacle, Screen
from pcagent.workflow.templates import is_yes
from pcagent.workflow.values import is_placeholder, number_of
from pcagent.workflow.windows import is_window

# How long something may lag behind the rest of its screen.
GRACE_SECONDS = 1
# A spinner moves sooner than this, and a caret does not count.
_QUIET = 0.3


def by_value(condition: Condition) -> bool | None:
    """None if it is about the screen."""
    if condition.opposite:
        inner = by_value(condition.opposite)
        return None if inner is None else not inner
    if condition.value is None:
        return None
    value, tests = unescape(condition.value), []
    if condition.equals is not None:
        tests.append(matches(condition.equals, value, any_case=True))
    if condition.more_than is not None:
        tests.append(number_of(value) > number_of(condition.more_than))
    if condition.less_than is not None:
        tests.append(number_of(value) < number_of(condition.less_than))
    return all(tests) if tests else is_yes(value)


def is_shown(condition: Condition, screen: Screen, look: Look) -> bool:
    if condition.window:
        return is_window(look.window, condition.window)
    return condition.visible is not None and screen.shows(condition.visible, look)


def has_loaded(look: Look) -> bool | Obstacle:
    texts = (shown(element) for element in content_of(look.elements) if element.role in TEXTS | KINDS["cell"])
    waiting = next((text for text in texts if words(text) and is_placeholder(text)), None)
    return Obstacle(f'the screen still says "{waiting}"') if waiting else True


def turns_up(driver: Driver, is_there: Callable[[Look], bool], instead: Callable[[Look], bool] | None) -> Moves[bool]:
    """It is given up soon after the step that would come `instead` could be taken."""
    if instead:
        yield from driver.comes_true(lambda look: is_there(look) or instead(look), driver.seconds / 2)
    return (yield from driver.comes_true(is_there, GRACE_SECONDS))


def is_listed(driver: Driver, record: Locator, shows_other_pages: Callable[[Look], bool]) -> Moves[bool]:
    """To take a record for missing may be to add it twice, so the list must have come, and is searched to its ends."""
    screen, is_paged = driver.screen, False

    def probe(look: Look) -> bool | Obstacle:
        nonlocal is_paged
        is_paged = is_paged or shows_other_pages(look)
        return driver.wrong_window(look) or screen.shows(record, look) or Obstacle("", may_scroll=True)

    def is_settled(look: Look) -> bool:
        return screen.shows(record, look) or driver.desktop.settle(2 * _QUIET, _QUIET)

    yield from driver.comes_true(is_settled, driver.seconds)
    yield from driver.require(lambda look: screen.shows(record, look) or has_loaded(look))
    if isinstance(found := (yield from driver.until(probe, GRACE_SECONDS, scrolling=True)), Obstacle) and found.why:
        raise Failure(found.why)
    if found is not True and is_paged:  # They are not turned, since a Next may as well send a form.
        raise Failure(f"{record} is not on this page, and the list has others. Search for it first", final=True)
    return found is True
