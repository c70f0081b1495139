"""Whether a control holds what it was given, allowing for its own formatting."""

import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from pcagent.core.locator import KINDS
from pcagent.core.patterns import is_within, matches, normal
from pcagent.core.roles import MENU_ITEMS
from pcagent.core.screen import Element
from pcagent.core.words import words
from pcagent.grounding.locating import FIELDS, choice_of, contains, shown
from pcagent.workflow.templates import BadValue

ONE_LINE_HEIGHT = 48
OPTIONS = MENU_ITEMS | KINDS["item"]

_LOOKALIKES = str.maketrans("oilıøłđ", "011101d")
_SHORTEST_CLIPPED = 12
_AMOUNT = re.compile(r"(?P<before>[^\w+-]*)(?P<number>[-+]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) ?(?P<unit>[^\d]{0,6})")
# A point that may part thousands, an accountant's minus, or a multiplier.
_DOUBTFUL_AMOUNT = re.compile(r"(?<![\d,])[1-9]\d{0,2}\.\d{3}(?!\d)|[(−]|-$|\d ?(?:[kKMB万]|bn)$")
# What an input mask puts between the digits of a date, a telephone number or a card.
_MASK = re.compile(r"[\s()/.:_-]")
_PLACEHOLDER = re.compile(
    r"[\W_]*(?:(?:loading|please wait|searching|fetching|calculating|one moment|加载中|请稍候)\b.{0,24}"
    r"|\w+ing(?: \w+){0,2} ?(?:…|\.\.\.))?[\W_]*",
    re.IGNORECASE,
)


def holds(held: str, typed: str) -> bool:
    held, typed = normal(held), normal(typed)
    if held in (typed, typed.upper(), typed.lower()):
        return True
    given, now = _AMOUNT.fullmatch(typed), _AMOUNT.fullmatch(held)
    if given and now:
        # A leading zero makes it a code, such as a postcode.
        is_code = re.match(r"0\d", given["number"]) and not now["number"].startswith(given["number"])
        same_unit = not given["unit"] or given["unit"].strip() == now["unit"].strip()
        return _amount(given) == _amount(now) and same_unit and not is_code
    bare = _MASK.sub("", typed).casefold()
    return any(letter.isdigit() for letter in bare) and bare == _MASK.sub("", held).casefold()


def may_be_misread(seen: str, meant: str, room: float = math.inf) -> bool:
    """Whether OCR may have made the one of the other, in a field with room for so many letters.

    A letter too few is never forgiven, since a VNC server drops keys. A text with no letters may be a password's dots.
    """
    if seen and not words(seen):
        return True
    seen, meant = folded(seen), folded(meant)
    if any(not letter.isascii() and not "\u3400" <= letter <= "\u9fff" for letter in meant):
        return True  # It cannot read that script.
    is_clipped = len(meant) > room and 2 * len(seen) > min(room, _SHORTEST_CLIPPED) and seen[1:-1] in meant
    return seen == meant or is_clipped


def folded(text: str) -> str:
    """Without what OCR cannot be trusted with: spaces, punctuation, case, accents and lookalikes."""
    letters = unicodedata.normalize("NFKD", "".join(words(text)))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).translate(_LOOKALIKES)


def is_converted(held: str, typed: str) -> bool:
    """Whether the field has turned a measure into its own unit."""
    given, now = _AMOUNT.fullmatch(normal(typed)), _AMOUNT.fullmatch(normal(held))
    return bool(given and now and given["unit"] and now["unit"] and given["unit"].strip() != now["unit"].strip())


def number_of(text: str) -> Decimal:
    """Of an amount such as `$1,200.50` or `3 kg`. One that could be read in two ways is refused."""
    found = _AMOUNT.fullmatch(normal(text))
    if not found or _DOUBTFUL_AMOUNT.search(normal(text)):
        raise BadValue(f'"{text}" is not plainly a number.', "A number is written like 1200.5 or $1,200.50.")
    return _amount(found)


def is_placeholder(text: str) -> bool:
    """Such as `Loading…`, or only dashes."""
    return bool(_PLACEHOLDER.fullmatch(text))


def has_chosen(control: Element, elements: Sequence[Element], option: str, others: Sequence[str]) -> bool:
    """Where several can be chosen, the field is emptied, and each choice stands beside it."""
    if choice := choice_of(control, elements):
        return shows_option(choice, option, others)
    near = (e for e in elements if e.box.intersection(control.box.grown(ONE_LINE_HEIGHT)).area and not e.selected)
    return any(is_within(option, shown(element)) for element in near)


def undecorated(choice: str) -> str:
    return choice.strip("×✕ ")


def shows_option(choice: str, option: str, others: Sequence[str]) -> bool:
    """A control may add to its option, as a cross to clear it. It must not show another option that holds this one."""
    bare = undecorated(choice)
    if matches(option, bare, any_case=True):
        return True
    return is_within(option, bare) and not any(normal(other) == normal(bare) for other in others)


def opened(closed: Sequence[Element], now: Sequence[Element], controls: Sequence[Element]) -> list[Element]:
    """The options that have come up: new items of a list or a menu or, failing those, any new texts."""
    old = {(element.role, shown(element), element.box.left) for element in closed}
    new = [e for e in now if shown(e) and (e.role, shown(e), e.box.left) not in old and e.role not in FIELDS]
    new = [e for e in new if not any(contains(e, control) for control in controls)]
    new = [e for e in new if e.role in OPTIONS or not any(contains(control, e) for control in controls)]
    items = [e for e in new if e.role in OPTIONS | KINDS["cell"]]
    inside = [e for e in new if e not in items and any(contains(item, e) for item in items)]
    return items + inside or [e for e in new if e.role in KINDS["text"] | KINDS["link"] | KINDS["button"]]


def _amount(found: re.Match[str]) -> Decimal:
    return Decimal(found["number"].replace(",", ""))
