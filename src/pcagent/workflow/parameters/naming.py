"""Names a parameter: by its field's label, by the task's word for it, or by what it looks like."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence

from pcagent.core.words import as_name, words
from pcagent.workflow import dates
from pcagent.workflow.parameters.wording import DETERMINERS, SMALL_WORDS, Context, is_a_name

_LONGEST_LABEL = 3
# Such a label says what its field does, and not what it holds.
_OF_NO_THING = {"search", "filter", "find", "select", "choose", "enter"}
_LINKING = {"called", "named", "titled", "to", "as"}
_SHAPES = {
    "time": dates.TIME,
    "date": dates.DATE,
    "number": re.compile(r"[-+]?[\d.,]+"),
    "email": re.compile(r"[^\s@]+@\S+"),
    "url": re.compile(r"https?://\S+"),
    "file": re.compile(r"\S+\.[a-z][a-z\d]{1,3}"),
    "cell": re.compile(r"[A-Z][1-9]\d{0,2}"),
    "id": re.compile(r"(?=.*\d)[\w#/-]+"),
}


def name_for(value: str, labels: Sequence[str], context: Context, is_first: bool, taken: Collection[str]) -> str:
    """The task's first word is its verb, so it matters whether this value `is_first`."""
    candidates = [*_from_labels(labels), *_nouns(value, context, is_first), _shape(value)]
    names = [name for name in candidates if name.isidentifier() and name != value.casefold()] or ["value"]
    numbered = (f"{names[0]}{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain(names[:1], numbered) if name not in taken)


def _from_labels(labels: Sequence[str]) -> Iterator[str]:
    for label in labels:
        name, said = as_name(label), words(label)
        # A Chinese word has about two characters.
        is_short = name.count("_") < _LONGEST_LABEL and len(said) <= 2 * _LONGEST_LABEL
        if is_short and _OF_NO_THING.isdisjoint(said) and name not in ("", "a"):
            yield name


def _nouns(value: str, context: Context, is_first: bool) -> Iterator[str]:
    """As in "the invoice INV-7", "a tag called Urgent", "the width to 5" and "2 adults"."""
    before = list(words(context.before)[1 if is_first else 0 :])
    link = before.pop() if before and before[-1] in _LINKING else None
    # "The sheet to Costs" says what Costs is, but "the parcel to Ada King" does not say what she is.
    if link == "to" and is_a_name(value) and " " in value:
        return
    is_a_verb = before[-2:-1] in (["and"], ["then"]) and not value[0].isdigit()
    if before and _is_a_noun(before[-1]) and not is_a_verb:
        yield before[-1]
    if value.isdigit() and not DETERMINERS.intersection(before[-1:]):
        yield from filter(_is_a_noun, words(context.after)[:1])


def _is_a_noun(word: str) -> bool:
    """In a script without spaces, each character counts as a word, and one alone names nothing."""
    return len(word) > 1 and word.isalpha() and word not in SMALL_WORDS


def _shape(value: str) -> str:
    if shape := next((shape for shape, pattern in _SHAPES.items() if pattern.fullmatch(value)), None):
        return shape
    if is_a_name(value):
        return "name"
    return "text" if " " in value else "value"
