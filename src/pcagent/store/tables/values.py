"""A spreadsheet's typed values as the text that a person would type."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext

# The parts of a number format: a quoted or escaped literal, something that shows nothing, or one sign.
_PART = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].|(.)')


def as_text(value: object, number_format: str) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int():
            return _number(Decimal(value), number_format)
        case float():
            return _number(Decimal(f"{value:.15g}"), number_format)  # Spreadsheets show 15 digits: 0.1 + 0.2 is 0.3.
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case datetime():
            return f"{value.date().isoformat()} {as_text(value.time(), number_format)}"
        case time():
            return value.isoformat("seconds" if value.second else "minutes")
        case date():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
            return f"{'-' if value < timedelta() else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _number(number: Decimal, number_format: str) -> str:
    parts = _PART.findall(number_format.partition(";")[0])
    signs = "".join(sign for _, _, sign in parts)
    if "%" in signs:
        decimals = signs.partition(".")[2]
        with localcontext(rounding=ROUND_HALF_UP):
            whole, _, fraction = f"{number * 100:.{decimals.count('0') + decimals.count('#')}f}".partition(".")
        return f"{whole}.{fraction.rstrip('0').ljust(decimals.count('0'), '0')}".rstrip(".") + "%"
    if re.fullmatch(r"[ (+]*0[-() ]*[0#][-0#() ]*", signs) and number >= 0 and number == int(number):
        return _masked(int(number), parts)
    return f"{number:f}"


def _masked(number: int, parts: list[tuple[str, str, str]]) -> str:
    """A postcode, a phone number or an id under a format such as 00000-0000."""
    places = sum(sign in ("0", "#") for _, _, sign in parts)
    digits = f"{number:0{places}}"
    first = len(digits) - places + 1
    filling = iter([digits[:first], *digits[first:]])
    return "".join(next(filling) if part[2] in ("0", "#") else "".join(part) for part in parts)
