"""Draws a task's values, from one of two pools that share none."""

import random
import tomllib
import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from pcagent.core.errors import UserError

Pool = Literal["all", "shown", "unseen"]

_Bound = Annotated[int, Field(ge=-(10**9), le=10**9)]
_Count = Annotated[int, Field(ge=0, le=100)]
_TRIES = 1000


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Between(Strict):
    between: tuple[_Bound, _Bound]


class Sum(Strict):
    sum: list[str | _Bound]


# A string names one of the vocabulary's lists.
Source = str | list[str] | Between | Sum


class Rows(Strict):
    """A list of between so many rows. As a value, it is their number."""

    rows: tuple[_Count, _Count]
    of: dict[str, str | list[str] | Between] = Field(min_length=1)


@cache
def vocabulary() -> dict[str, list[str]]:
    lists = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
    return {name: text.split() for name, text in lists.items()}


def pool_of(value: str) -> Pool:
    """By the value alone, so that it is in the same pool in every list and every task. A third are unseen."""
    return "shown" if zlib.crc32(value.casefold().encode()) % 3 else "unseen"


def draw(sources: Mapping[str, Source], pool: Pool, chance: random.Random) -> dict[str, str]:
    """No value is part of another, so that a check which looks for one cannot be content with the other."""
    values: dict[str, str] = {}
    for name, source in sources.items():
        if isinstance(source, Sum):
            values[name] = str(sum(term if isinstance(term, int) else int(values[term]) for term in source.sum))
            continue
        choices, taken = _choices(source), [value.casefold() for value in values.values()]
        for value in map(str, chance.sample(choices, min(len(choices), _TRIES))):
            folded = value.casefold()
            if pool in ("all", pool_of(value)) and not any(folded in other or other in folded for other in taken):
                values[name] = value
                break
        else:
            raise UserError(
                f"No value is left for {{{name}}} in the pool `{pool}`.",
                "Give it more to choose from. No value may be part of another one of the same task.",
            )
    return values


def _choices(source: str | list[str] | Between) -> Sequence[str | int]:
    if isinstance(source, Between):
        return range(min(source.between), max(source.between) + 1)
    return vocabulary()[source] if isinstance(source, str) else source
