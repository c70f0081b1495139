"""Where putting a new value in an old one's place may do too much, or too little."""

import re
from collections.abc import Iterable, Sequence

from pcagent.agent.slots import Slots
from pcagent.core.words import WORD, standing_alone, words

# A value of so few bytes, such as a "1", turns up by chance.
SLIGHT = 2
# A text of more words is prose, not the contents of a field.
FIELD_WORDS = 5


def by_chance(old: str, text: str, texts: Sequence[str]) -> str | None:
    """Why `old` may mean something else in `text`, which is one of the demonstration's `texts`."""
    pattern = re.compile(standing_alone(old), re.IGNORECASE)
    if not (found := pattern.search(text)):
        return None
    holders = list(filter(pattern.search, texts))
    if len(holders) == 1:
        return None
    slight = len(old.encode()) <= SLIGHT and (text != old or holders.count(old) > 1)
    in_a_number = old.isdigit() and re.search(rf"\d[.,:]{old}|{old}(?:[.,:]\d|%)", text)
    plain_word = old.isalpha() and found[0] != old and found[0].islower() and " " in text
    if slight or in_a_number or plain_word:
        return f'"{old}" stands in {len(holders)} steps, and may mean something else here'
    return None


def left_over(old: str, new: str, text: str, slots: Iterable[str]) -> str | None:
    """Why `text` may still hold a part of `old`, as "Kay, Alan" does, once every slot in it has been replaced."""
    rest = words(Slots(dict.fromkeys(slots, " ")).fill(text))
    parts = [word for word in WORD.findall(old) if len(word) > SLIGHT and (old.islower() or not word.islower())]
    parts += ["".join(words(old))] * (len(parts) > 1)
    for part in parts if len(rest) <= FIELD_WORDS else ():
        joined = len(part) > 6 and any(part.casefold() in word for word in rest)
        if (joined or part.casefold() in rest) and part.casefold() not in "".join(words(new)):
            return f'it has "{part}" in it, from "{old}"'
    return None
