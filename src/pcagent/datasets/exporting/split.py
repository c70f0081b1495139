"""Sets episodes aside for validation. Steps of one episode are never parted."""

import hashlib
import math
from collections.abc import Iterable
from typing import Literal

from pcagent.core.errors import UserError
from pcagent.core.words import words
from pcagent.store.episode import Episode

SplitBy = Literal["episode", "task", "collector"]


def held_out(episodes: Iterable[Episode], share: float, by: SplitBy) -> set[str]:
    """The ids of that share of the groups. A hash picks them, so the order of the episodes does not matter."""
    if not share:
        return set()
    groups = {episode.id: _group(episode, by) for episode in episodes}
    ranked = sorted(set(groups.values()), key=lambda group: hashlib.sha256(group.encode()).digest())
    if len(ranked) == 1:
        raise UserError(f"There is only one {by}, so none can be set aside.", "Split another way, or not at all.")
    chosen = set(ranked[: min(math.ceil(round(share * len(ranked), 9)), len(ranked) - 1)])
    return {id for id, group in groups.items() if group in chosen}


def _group(episode: Episode, by: SplitBy) -> str:
    if by == "collector":
        return episode.header.collector or ""
    if by == "task" and episode.task:
        return " ".join(words(episode.task))
    return episode.header.parent or episode.id  # Stretches of one recording show the same screens.
