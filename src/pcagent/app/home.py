"""The library of episodes in pcagent's home folder."""

from pcagent.core.home import home
from pcagent.store.episode import Episode
from pcagent.store.library import Library

__all__ = ["Episode", "library"]


def library() -> Library:
    return Library(home())
