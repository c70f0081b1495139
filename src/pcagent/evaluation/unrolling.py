"""Spells out the parts of a task file whose length or order is drawn. Only names are put in, never values."""

import random
import re
from collections.abc import Mapping, Sequence

from pcagent.core.errors import UserError

# The names of a list's values, by row and then by field.
Rows = Sequence[Mapping[str, str]]

_WORDS = r"\{(?:each \w+(?: shuffled)?|/each|between|mix|and|/mix)\}"
# A directive may have a line to itself, as a comment where TOML would not take it otherwise.
_ON_ITS_OWN_LINE = re.compile(rf"^[ \t]*(?:# *)?({_WORDS})[ \t]*\n", re.MULTILINE)
_EACH = re.compile(r"\{each (\w+)( shuffled)?\}((?:(?!\{each ).)*?)\{/each\}", re.DOTALL)
_MIX = re.compile(r"\{mix\}((?:(?!\{mix\}).)*?)\{/mix\}", re.DOTALL)
_FIELD = re.compile(r"(?<!\{)\{(\w+)\}")


def unrolled(text: str, lists: Mapping[str, Rows], chance: random.Random) -> str:
    def each(block: re.Match[str]) -> str:
        if block[1] not in lists:
            raise UserError(f"{{each {block[1]}}} names no list.", "Give it `rows` and `of` under [values].")
        body, _, between = block[3].partition("{between}")
        rows = chance.sample(lists[block[1]], len(lists[block[1]])) if block[2] else lists[block[1]]
        return between.join(_renamed(body, row) for row in rows)

    def mix(block: re.Match[str]) -> str:
        parts = block[1].split("{and}")
        return "".join(chance.sample(parts, len(parts)))

    text = _MIX.sub(mix, _EACH.sub(each, _ON_ITS_OWN_LINE.sub(r"\1", text)))
    if stray := re.search(rf"(?<!\{{){_WORDS}", text):
        raise UserError(f"{stray[0]} is out of place.", "Write {each LIST}…{/each} or {mix}…{and}…{/mix}, unnested.")
    return text


def _renamed(body: str, row: Mapping[str, str]) -> str:
    return _FIELD.sub(lambda field: f"{{{row.get(field[1], field[1])}}}", body)
