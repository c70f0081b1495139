"""Picks a day in the calendar that a field has opened, by turning its months."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise

from pcagent.core.actions import Click
from pcagent.core.locator import Locator
from pcagent.core.patterns import escape
from pcagent.core.screen import Element
from pcagent.core.words import words
from pcagent.grounding.locating import FIELDS, content_of, innermost, shown
from pcagent.workflow import dates
from pcagent.workflow.checks import passages
from pcagent.workflow.driver import Driver, Failure, Moves
from pcagent.workflow.screen import Look, Obstacle, Target

MAX_MONTHS = 1_200

_BACK = re.compile(r"(?:go to )?prev(?:ious)?(?: month)?|[‹<←]|上个?月", re.IGNORECASE)
_ON = re.compile(r"(?:go to )?next(?: month)?|[›>→]|下个?月", re.IGNORECASE)
_FEWEST_DAYS = 28


class Calendar:
    """It is whatever has come up since the look at its `closed` field."""

    def __init__(self, driver: Driver, closed: Look) -> None:
        self._driver, self._old = driver, {(e.role, shown(e), e.box.left) for e in closed.elements}

    def is_open(self, look: Look) -> bool:
        return self._month(look) is not None and len(self._days(look)) >= _FEWEST_DAYS

    def pick(self, day: date) -> Moves[None]:
        driver = self._driver
        for _ in range(MAX_MONTHS):
            month = yield from driver.require(lambda look: self._month(look) or Obstacle("its calendar has closed"))
            if month == day.replace(day=1):
                yield from driver.point(lambda: driver.require(lambda look: self._day(day, look)), Click)
                return
            yield from self._turn(month, _ON if month < day else _BACK)
        raise Failure(f"{day} is over {MAX_MONTHS:,} months away")

    def _turn(self, month: date, way: re.Pattern[str]) -> Moves[None]:
        driver, wanted = self._driver, (month + timedelta(31 if way is _ON else -1)).replace(day=1)

        def arrow(look: Look) -> Target | Obstacle:
            parts = self._parts(look)
            found = [e for e in parts if way.fullmatch((e.name or e.tip).strip())] or _beside_the_month(parts, way)
            found = [element for element in found if element.enabled]
            return self._reach(found[0], look) if found else Obstacle(f"its calendar does not go past {month:%B %Y}")

        def has_turned(look: Look) -> bool | Obstacle:
            return self._month(look) == wanted or Obstacle(f"its calendar does not turn to {wanted:%B %Y}")

        yield from driver.point(lambda: driver.require(arrow), Click)
        yield from driver.require(has_turned)

    def _day(self, day: date, look: Look) -> Target | Obstacle:
        """The last days of the month before may come first, and the first of the next last."""
        found = [element for element, number in self._days(look) if number == day.day]
        if not found or not (element := found[0 if day.day < 15 else -1]).enabled:
            return Obstacle(f"its calendar does not offer {day}")
        return self._reach(element, look)

    def _reach(self, element: Element, look: Look) -> Target | Obstacle:
        return self._driver.screen.reach(element, look, Locator(name=escape(element.caption)))

    def _parts(self, look: Look) -> list[Element]:
        elements = content_of(look.elements)
        return [e for e in elements if (e.role, shown(e), e.box.left) not in self._old and e.role not in FIELDS]

    def _days(self, look: Look) -> list[tuple[Element, int]]:
        numbers = {element: number for element in self._parts(look) if (number := day_of(element))}
        return [(element, numbers[element]) for element in innermost(list(numbers))]

    def _month(self, look: Look) -> date | None:
        """By its heading, or else by the name of the day in its middle."""
        parts = self._parts(look)
        texts = [*(text for text, _ in passages(parts)), *_pairs(parts)]
        if months := {month for text in texts if (month := dates.month_in(text))}:
            return months.pop() if len(months) == 1 else None
        named = [day for element, _ in self._days(look) for day in _named_days(element)[:1]]
        return named[len(named) // 2].replace(day=1) if named else None


def day_of(element: Element) -> int | None:
    """The day of the month that it stands for, by its number or by a whole date."""
    text = shown(element).strip()
    if re.fullmatch(r"[0-3]?[0-9]", text) and 0 < int(text) <= 31:
        return int(text)
    return next((day.day for day in _named_days(element)), None)


def _named_days(element: Element) -> list[date]:
    found = dates.DATE.search(re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", shown(element)))
    return dates.days_of(found[0]) if found else []


def _beside_the_month(parts: Sequence[Element], way: re.Pattern[str]) -> list[Element]:
    """An arrow that a font or a style sheet draws has no name. Those for a whole year stand further out."""
    heading = next((element.box for element in parts if dates.month_in(shown(element))), None)
    if heading is None:
        return []
    level = (e for e in parts if not words(shown(e)) and heading.top <= e.box.centre.y < heading.bottom)
    beside = (e for e in level if (e.box.centre.x >= heading.right if way is _ON else e.box.centre.x < heading.left))
    return sorted(beside, key=lambda element: abs(element.box.centre.x - heading.centre.x))


def _pairs(parts: Sequence[Element]) -> list[str]:
    """A month and its year may be two texts."""
    texts = [text for element in parts if (text := shown(element).strip())]
    return [f"{one} {other}" for one, other in pairwise(texts)]
