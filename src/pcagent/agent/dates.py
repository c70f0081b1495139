"""A date that the task spells one way, and that was typed in another."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime

_FORMATS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y年%m月%d日", "%d%m%Y", "%m%d%Y"),
    *(gap.join((*order, year)) for gap in "/.-" for order in (("%d", "%m"), ("%m", "%d")) for year in ("%Y", "%y")),
    *(
        form.replace("%B", month)
        for form in ("%d %B %Y", "%B %d, %Y", "%B %d %Y", "%d-%B-%Y")
        for month in ("%B", "%b")
    ),
)
_DATE = re.compile(
    r"(?<!\d)(?:\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?|\d{8}|"
    r"\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}|[A-Za-z]{3,9} \d\d?,? \d{4})(?!\d)"
)


def retyped(task: str, typed: Iterable[str]) -> dict[str, list[str]]:
    """Each date in the task that was typed in any spelling, and those."""
    spellings = dict.fromkeys(found for text in typed for found in _DATE.findall(text))
    pairs = {
        given: [other for other in spellings if set(_days(given)) & set(_days(other))] for given in _DATE.findall(task)
    }
    return {given: others for given, others in pairs.items() if others}


def successor(given: str, values: Mapping[str, str]) -> str:
    """What takes that date's place, where it is a slot or the only date in one."""
    holders = (new for old, new in values.items() if _DATE.findall(old) == [given])
    return values.get(given) or next(
        (found for new in holders for found in _DATE.findall(new)), values.get(given, given)
    )


def respelt(old: str, typed: str, new: str) -> set[str]:
    """How `new` would be typed, given that `old` was typed so. Several answers mean that 03/04 could be either day."""
    answers: dict[str, str] = {}
    for given_as, day in _readings(old):
        days = [d for format, d in _readings(new) if format == given_as] or _days(new)
        for format in (format for format, same in _readings(typed) if same == day):
            for new_day in days:
                text = new_day.strftime(format)
                bare = _unpadded(text)
                answers.setdefault(bare, text if day.strftime(format).casefold() == typed.casefold() else bare)
    return set(answers.values())


def _readings(text: str) -> Iterator[tuple[str, date]]:
    for format in _FORMATS:
        with suppress(ValueError):
            if (day := datetime.strptime(text.strip(), format).date()).year >= 1900:
                yield format, day


def _days(text: str) -> list[date]:
    return [day for _, day in _readings(text)]


def _unpadded(text: str) -> str:
    return re.sub(r"(?<!\d)0(?=\d(?!\d))", "", text)
