"""What a row leaves behind, on the screen and in the folder."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pcagent.agent.evidence import expected_files
from pcagent.core.actions import Type
from pcagent.desktop.protocols import Scene
from pcagent.store.episode import Episode


def screen_state(scene: Scene) -> object:
    """Enough to tell whether a row would start as the first did. A toolbar's fields, like an address, are no part."""
    window = scene.observe().window
    inputs = (e for e in scene.elements() if e.editable or e.checked or e.role == "combo box")
    filled = (e for e in inputs if all(above.role != "tool bar" for above in e.ancestors))
    return window and window.title, [(e.role, e.name, e.text, e.checked) for e in filled]


class FolderWatch:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._before = self._stamps()

    def files_of(self, episode: Episode, expects: Sequence[str], alone: bool) -> tuple[str, ...]:
        """Where others save there too, only those whose names the episode typed, or was expected to write."""
        changed = [name for name, stamp in self._stamps().items() if self._before.get(name) != stamp]
        typed = {step.action.text.strip() for step in episode.recorded_steps if isinstance(step.action, Type)}
        own = [self._folder / name for name in changed if alone or typed & {name, Path(name).stem}]
        expected = expected_files(expects, self._folder) if episode.end.evidence else []
        return tuple(dict.fromkeys(map(str, [*own, *expected])))

    def _stamps(self) -> dict[str, int]:
        stamps = {}
        for entry in os.scandir(self._folder):
            with suppress(OSError):
                if entry.is_file() and not entry.name.startswith("."):
                    stamps[entry.name] = entry.stat().st_mtime_ns
        return stamps
