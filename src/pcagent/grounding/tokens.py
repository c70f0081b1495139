"""Cuts a description into words, and keeps together those that are quoted or that stand together on the screen."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from pcagent.core.words import UNSPACED, WORD, words
from pcagent.grounding.lexicon import Words, is_unspaced, segment
from pcagent.grounding.vocabulary import ADJECTIVES, ARTICLES, KINDS, ORDINALS, REGIONS

MAX_TOKENS = 200
MARKS = ("(", ")", ",")

_QUOTED = re.compile(
    r"""(?<![A-Za-z0-9])"([^"]+)"|“([^”]+)”|「([^」]+)」|(?<![A-Za-z0-9])['‘](.+?)['’](?![A-Za-z0-9])"""
)
_FILE_NAME = re.compile(r"[\w-]{2,80}\.[a-z][a-z0-9]{1,3}\b", re.ASCII)
_PIECE = re.compile(rf"[{UNSPACED}]+|{WORD.pattern}|[()（），]|,(?!\d)")
_SYMBOLS = {
    r"(?<!\w)[-−](?=\d|\s*$|\))|−|(?<=the )-(?= )": "minus",
    r"\+": "plus",
    r"(?<=\w)#": "sharp",
    "&": "and",
    r"(?<![\d%])(?<!\d )%": "percent",
    r"(?<!\d)(?<!\d )[×✕✖]": "x",
}
_SPELLINGS = {"colour": "color", "centre": "center", "grey": "gray"}
_OPENING_GRAMMAR = ADJECTIVES | ORDINALS.keys()
_LONGEST_CAPTION = 14


@dataclass(frozen=True)
class Token:
    words: Words
    cited: bool = False  # It is written as on the screen: in quotes, with a capital or a digit, or as a file.
    quote: str = ""  # As it was written, if it stood in quotes.

    @property
    def word(self) -> str:
        """What grammar may make of it. A cited word is a name, whatever else it could be."""
        return "" if self.cited else "".join(self.words)


@lru_cache(8192)
def plain(text: str) -> Words:
    """The words by which names are compared. A name with no letters, such as an arrow, is its own word."""
    found = tuple(_SPELLINGS.get(word, word) for word in words(_spelt_out(text)))
    return found or tuple(text.split()[:1])


def tokens_of(text: str, grammar: Container[str] = ()) -> list[Token]:
    """`grammar` has Chinese words that the lexicon may lack."""
    tokens, position = list[Token](), 0
    for found in _QUOTED.finditer(text):
        quote = next(filter(None, found.groups()))
        tokens += [*_unquoted(text[position : found.start()], grammar), Token(plain(quote), True, quote)]
        position = found.end()
    tokens = [token for token in (*tokens, *_unquoted(text[position:], grammar)) if token.words][:MAX_TOKENS]
    # A sentence begins with a capital too.
    first = tokens[0].words[0] if len(tokens) > 1 and not tokens[0].quote else ""
    if first in ARTICLES or (first in _OPENING_GRAMMAR and not tokens[1].cited):
        tokens[0] = Token(tokens[0].words)
    return tokens


def joined(tokens: Sequence[Token], captions: Container[Words]) -> list[Token]:
    """Names hold prepositions and nouns of their own, as "Start from First Slide" does, so the screen decides."""
    result, start = list[Token](), 0
    while start < len(tokens):
        ends = range(min(len(tokens), start + _LONGEST_CAPTION), start + 1, -1)
        end = next((end for end in ends if _is_caption(tokens[start:end], captions)), start + 1)
        run = tokens[start:end]
        if len(run) == 1 and (compound := _compound(tokens[start : start + 2], captions)):
            run, end = [compound], start + 2
        result.append(Token(words_of(run), any(token.cited for token in run)) if len(run) > 1 else run[0])
        start = end
        if sum((token.word == "(") - (token.word == ")") for token in run) > 0 and len(run) > 1:
            start += any(token.word == ")" for token in tokens[end : end + 1])
    return result


def words_of(tokens: Sequence[Token]) -> Words:
    return tuple(word for token in tokens if token.word not in MARKS for word in token.words)


def _is_caption(run: Sequence[Token], captions: Container[Words]) -> bool:
    if run[0].word in MARKS or run[-1].word in MARKS or any(token.quote for token in run):
        return False
    grammar = tuple(token.word for token in run)
    return words_of(run) in captions and grammar not in KINDS and grammar not in REGIONS


def _compound(pair: Sequence[Token], captions: Container[Words]) -> Token | None:
    """The screen may spell "log in" as Login."""
    name = ("".join(token.word for token in pair),)
    are_words = len(pair) == 2 and all(token.word.isalpha() and token.word.isascii() for token in pair)
    return Token(name) if are_words and name in captions and name not in KINDS and name not in REGIONS else None


def _spelt_out(text: str) -> str:
    """Symbols that tell names apart, as in C++ and C#, or +10% and -10%."""
    for symbol, word in _SYMBOLS.items() if not text.replace(" ", "").isalnum() else ():
        text = re.sub(symbol, f" {word} ", text)
    return text


def _unquoted(text: str, grammar: Container[str]) -> Iterator[Token]:
    of_files = {word for name in _FILE_NAME.findall(text) for word in WORD.findall(name)}
    for piece in _PIECE.findall(_spelt_out(text)):
        if mark := {"（": "(", "）": ")", "，": ","}.get(piece, piece if piece in MARKS else ""):
            yield Token((mark,))
        elif is_unspaced(piece):
            yield from (Token(plain(word)) for word in segment(piece, grammar))
        else:
            numbered = any(map(str.isdigit, piece)) and piece not in ORDINALS
            # Nobody means the letter by "the X".
            yield Token(plain(piece), numbered or piece in of_files or (piece[0].isupper() and piece != "X"))
