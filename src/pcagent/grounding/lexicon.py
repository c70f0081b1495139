"""How alike two words are, in English or Chinese, by a table that comes with pcagent."""

import functools
import gzip
import re
from collections.abc import Container, Iterator, Mapping
from itertools import groupby
from pathlib import Path

from snowballstemmer import stemmer

from pcagent.core.words import UNSPACED
from pcagent.grounding.vocabulary import GLUE, OPPOSITES

FILE = Path(__file__).with_name("data") / "lexicon.tsv.gz"

Words = tuple[str, ...]

_UNSPACED = re.compile(f"[{UNSPACED}]")
_MEANS, _DEPICTS = 0, 1
_HALF, _TRANSLATED, _BOTH_HALVES = 0.5, 0.65, 0.9
_LONGEST_CHINESE_WORD = 6
# "menu" is a part of "menubar", and "filter" of "autofilter". A shorter prefix may turn a word round, as "un" does.
_PART, _LEAST_PART, _LEAST_PREFIX = 0.7, 4, 3


@functools.lru_cache(16384)
def stem(word: str) -> str:
    return str(stemmer("english").stemWord(word))  # A stemmer has state, so threads cannot share one.


def is_unspaced(word: str) -> bool:
    return _UNSPACED.match(word) is not None


@functools.lru_cache(8192)
def terms(words: Words) -> Words:
    """The lexicon's entries for them: stems, and Chinese characters joined into words."""
    runs = groupby(words, is_unspaced)
    return tuple(term for unspaced, run in runs for term in (segment("".join(run)) if unspaced else map(stem, run)))


def segment(text: str, more: Container[str] = ()) -> list[str]:
    """Cuts Chinese into the longest known words, from its end, where the head of a phrase is."""
    found: list[str] = []
    while text:
        endings = (text[-length:] for length in range(min(len(text), _LONGEST_CHINESE_WORD), 1, -1))
        found.append(next((ending for ending in endings if ending in more or ending in _table()), text[-1]))
        text = text.removesuffix(found[-1])
    return found[::-1]


@functools.lru_cache(65536)
def likeness(one: str, other: str) -> float:
    """From 0 to 1, where only the same term has 1."""
    if one == other:
        return 1
    short, long = sorted((one, other), key=len)
    if is_unspaced(short):
        is_part = len(short) > 1 and short in long
    else:
        joined = long.startswith(short) or (long.endswith(short) and len(long) - len(short) >= _LEAST_PREFIX)
        is_part = joined and len(short) >= _LEAST_PART and long.isalpha()
    return max(_listed(one, other, _MEANS), _PART if is_part else 0)


@functools.lru_cache(65536)
def depiction(one: str, other: str) -> float:
    """As `likeness`, but an icon of the one may also stand for the other, as scissors do for cutting."""
    direct = max(likeness(one, other), _listed(one, other, _DEPICTS))
    translated = (strength * _listed(word, to, _DEPICTS) for word, strength, to in _translations(one, other))
    return max(direct, max(translated, default=0))


@functools.lru_cache(65536)
def aligned(said: Words, name: Words, of_an_icon: bool) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """How far the name has each term that is said, and how far each of its own terms is said."""
    alike = depiction if of_an_icon else likeness
    # A term that is itself in the name cannot stand for another of its terms too, and a small word for none.
    table = [
        [one == other if one in name or one in GLUE or other in GLUE else alike(one, other) for other in name]
        for one in said
    ]
    for one, row in zip(said, table, strict=True):  # One Chinese word may be two English ones, as 全选 is "select all".
        parts = [
            at
            for at, other in enumerate(name)
            if is_unspaced(one) > is_unspaced(other) and likeness(one, other) >= _HALF
        ]
        for at in parts if len(parts) > 1 else ():
            row[at] = max(row[at], _BOTH_HALVES)
    for at, other in enumerate(name):
        rows = [
            row
            for one, row in zip(said, table, strict=True)
            if is_unspaced(other) > is_unspaced(one) and likeness(one, other) >= _HALF
        ]
        for row in rows if len(rows) > 1 else ():
            row[at] = max(row[at], _BOTH_HALVES)
    columns = zip(*table, strict=True) if table else [(0,)] * len(name)
    return tuple(max(row, default=0) for row in table), tuple(map(max, columns))


@functools.lru_cache(4096)
def poles(said: Words) -> frozenset[str]:
    """Those words of the `OPPOSITES` that are said, in either language."""
    every = (pole for pair in OPPOSITES for pole in pair)
    return frozenset(
        p for p in every if any(t == stem(p) or (is_unspaced(t) and likeness(t, stem(p)) >= _TRANSLATED) for t in said)
    )


def are_opposed(ones: frozenset[str], others: frozenset[str]) -> bool:
    differing = (ones - others, others - ones)
    return all(differing) and any(
        (a in differing[0] and b in differing[1]) for pair in OPPOSITES for a, b in (pair, pair[::-1])
    )


def _translations(one: str, other: str) -> Iterator[tuple[str, float, str]]:
    """Most icons are tagged only in English."""
    for chinese, english in (one, other), (other, one):
        if is_unspaced(chinese) and not is_unspaced(english):
            yield from (
                (word, strength, english) for word, strength in _related(chinese, _MEANS).items() if word.isascii()
            )


def _listed(one: str, other: str, column: int) -> float:
    """A pair is listed once, under the term that sorts last."""
    return _related(max(one, other), column).get(min(one, other), 0)


@functools.lru_cache(8192)
def _related(term: str, column: int) -> Mapping[str, float]:
    entries = _table().get(term, "\t").split("\t")[column].split()
    return {entry[:-2]: int(entry[-1]) / 10 for entry in entries}


@functools.cache
def _table() -> dict[str, str]:
    """A line has a term, the terms that mean the same, and those that it depicts, each with tenths of likeness."""
    lines = gzip.decompress(FILE.read_bytes()).decode().splitlines()
    return {term: rest for term, _, rest in (line.partition("\t") for line in lines)}
