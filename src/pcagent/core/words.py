"""Splits text into comparable words, in scripts with spaces and without."""

import re
import unicodedata

# Chinese and Japanese put no spaces between words, so each character counts as one.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# A letter or digit of a script that does. Folding the case of so wide a class makes it slow to compile.
SPACED = rf"(?-i:[^\W_{UNSPACED}])"

WORD = re.compile(rf"[{UNSPACED}]|{SPACED}+(?:['’]{SPACED}+)*")

_LETTER = rf"[^\W\d_{UNSPACED}]"
_INSIDE_A_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}|(?<=\d)[.,]?\d|(?<=\d[.,])\d")
_TELLING_LENGTH = 8


def words(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'")))


def as_name(text: str) -> str:
    """Its words with underscores between them, but for where the script has no spaces."""
    return re.sub(rf"(?<=[{UNSPACED}])_(?=[{UNSPACED}])", "", "_".join(words(text)))


def is_chinese(text: str) -> bool:
    """By most of its words, so that one name in another script decides nothing."""
    found = words(text)
    han = sum("\u3400" <= word[0] <= "\u9fff" for word in found)
    return han > len(found) / 2 and not re.search("[\u3040-\u30ff]", text)


def standing_alone(text: str) -> str:
    """A pattern for `text` where it is not part of a longer word or number."""
    before = f"(?<!{SPACED})" if re.match(SPACED, text) else ""
    after = f"(?!{SPACED})" if re.match(SPACED, text[-1]) else ""
    return before + re.escape(text) + after


def whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """Widens a part of `text` to the words or numbers that it cuts: `5 hours` may be part of `1.5 hours`."""

    def is_inside(at: int) -> bool:
        return _INSIDE_A_WORD.match(text, at) is not None

    while is_inside(start):
        start -= 1
    while is_inside(end):
        end += 1
    return start, end


def is_telling(text: str) -> bool:
    """Whether it is too long to be part of another word or number by chance."""
    return sum(map(str.isalnum, text)) >= _TELLING_LENGTH
