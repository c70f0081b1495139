"""What a step types, and where that could have been seen. A planner must not be taught to make values up."""

from collections.abc import Sequence
from functools import cached_property

from pcagent.core.actions import Type
from pcagent.core.screen import Element
from pcagent.core.steps import Step
from pcagent.core.words import words
from pcagent.store.episode import Episode
from pcagent.vision.ocr import Reader

# OCR runs words together, so one of this length counts wherever its letters stand in a row.
_DISTINCT = 4


def typed(step: Step) -> str:
    """A formula is worked out, and not taken from anywhere."""
    text = step.command.partition(" with: ")[2] if step.command else ""
    text = step.action.text if isinstance(step.action, Type) and not (step.command or step.continues) else text
    return "" if step.flags or text.startswith("=") else text


def missing(wanted: Sequence[str], text: str) -> list[str]:
    """Those of the words that are not in the text."""
    there = words(text)
    whole, run_together = set(there), "".join(there)
    return [word for word in wanted if word not in whole and not (len(word) >= _DISTINCT and word in run_together)]


class Screens:
    """The screen before each step of an episode."""

    def __init__(self, episode: Episode) -> None:
        self._episode, self._reader, self._texts = episode, Reader(), dict[int, str]()

    def elements(self, step: Step) -> Sequence[Element]:
        """Empty unless they were listed since the step before."""
        return self._listed.get(step.id, ())

    def text(self, step: Step) -> str:
        """All that it shows: as its program reported it, or else as OCR reads it."""
        if step.id not in self._texts:
            texts = [text for element in self.elements(step) for text in (element.name, element.text)]
            frame = None if texts else self._episode.frame(step.view)
            self._texts[step.id] = " ".join([line.text for line in self._reader.read(frame)] if frame else texts)
        return self._texts[step.id]

    @cached_property
    def _listed(self) -> dict[int, Sequence[Element]]:
        snapshots, listed, since = self._episode.snapshots()[::-1], {}, -float("inf")
        for step in (entry.step for entry in self._episode.annotated):
            while step.view and snapshots and snapshots[-1].ended <= step.view.time:
                snapshot = snapshots.pop()
                if snapshot.began >= since and snapshot.window == step.view.window:
                    listed[step.id] = snapshot.elements
            since = step.view.time if step.view else since
        return dict(listed)
