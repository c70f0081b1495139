"""Notes each value that is typed later at the last step that showed it, however far ahead it is needed."""

from collections.abc import Iterator

from pcagent.core.actions import Read
from pcagent.core.steps import Step
from pcagent.core.words import words
from pcagent.prompts.facts import Screens, missing, typed
from pcagent.store.episode import Episode
from pcagent.store.schema import RULES, Annotation

LAYER = "notes"
LONGEST = 1000


def take_notes(episode: Episode) -> None:
    """Once for each episode, since it may take OCR of every frame. So the layer has a row even with nothing noted."""
    steps = [entry.step for entry in episode.annotated if not entry.mark or entry.step.thought]
    if steps and episode.task and not episode.layer(LAYER):
        rows = [Annotation(step.id, RULES, note=note) for step, note in _notes(episode, steps)]
        episode.annotate(LAYER, *rows or [Annotation(steps[0].id, RULES)])


def _notes(episode: Episode, steps: list[Step]) -> Iterator[tuple[Step, str]]:
    screens, known = Screens(episode), [episode.task or ""]
    for index, step in enumerate(steps):
        text = typed(step)
        new = missing(words(text), " ".join(known)) if len(text) <= LONGEST else []
        if new and index and missing(new, screens.text(step)):
            earlier = (each for each in reversed(steps[:index]) if not each.continues)
            if source := next((each for each in earlier if not missing(new, screens.text(each))), None):
                known.append(text)
                yield source, " ".join(text.split())
        known += [step.value or ""] if isinstance(step.action, Read) else []
