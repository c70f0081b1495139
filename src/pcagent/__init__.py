"""Show a computer how you work, then leave the work to it.

The public interface is the `pcagent` command, the episode and workflow formats, and the names in `__all__`. Every
module in this package is private: its names may change in any release.
"""

import importlib
import typing

if typing.TYPE_CHECKING:
    from pcagent.app.public.benchmarks import OSWorldAgent, WindowsAgentArenaAgent
    from pcagent.app.public.episodes import Episode, Step, episodes
    from pcagent.app.public.options import Model, Sandbox
    from pcagent.app.public.removing import Redaction, remove
    from pcagent.app.public.working import annotate, compile, record, run, teach
    from pcagent.core.errors import UserError
else:  # Hidden from type checkers, which would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        """Each is loaded on first use, since every command imports this file."""
        for module, names in _MODULES.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


_MODULES = {
    "app.public.benchmarks": ("OSWorldAgent", "WindowsAgentArenaAgent"),
    "app.public.options": ("Model", "Sandbox"),
    "app.public.episodes": ("Episode", "Step", "episodes"),
    "app.public.removing": ("Redaction", "remove"),
    "app.public.working": ("annotate", "compile", "record", "run", "teach"),
    "core.errors": ("UserError",),
}

__all__ = [
    "Episode",
    "Model",
    "OSWorldAgent",
    "Redaction",
    "Sandbox",
    "Step",
    "UserError",
    "WindowsAgentArenaAgent",
    "annotate",
    "compile",
    "episodes",
    "record",
    "remove",
    "run",
    "teach",
]
