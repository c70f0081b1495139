"""Where in an episode each step of a workflow can be seen. A step is known by what it does, so it may be edited."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher

from pcagent.core import actions
from pcagent.core.errors import UserError
from pcagent.core.geometry import Box, Point
from pcagent.core.locator import Locator
from pcagent.core.patterns import reads_as
from pcagent.store.episode import Episode
from pcagent.store.journal import digest
from pcagent.workflow import schema
from pcagent.workflow.checks import passages
from pcagent.workflow.outline import every_step
from pcagent.workflow.templates import Values
from pcagent.workflow.writing import Line


@dataclass(frozen=True)
class Illustration:
    """It holds no text and no pixels, so nothing in it outlives a redaction."""

    key: str
    episode: str
    step: int  # The episode's.
    is_after: bool = False  # The screen is the one that followed that step.
    box: Box | None = None
    point: Point | None = None
    is_lost: bool = False  # The locator does not find its element on that screen.


def key_of(step: schema.Step, examples: Mapping[str, str]) -> str:
    """The same whatever is entered into its target, and whichever of its texts are parameters."""
    step = _filled(step, examples)
    return digest(step.verb, str(step.target or step))


def of_lines(
    episode: str, lines: Iterable[Line], examples: Mapping[str, str], lost: Sequence[Locator]
) -> list[Illustration]:
    found = []
    for line in lines:
        key, intent = key_of(line.step, examples), line.intent
        if line.is_outcome:
            box = _place_of(_filled(line.step, examples), line)
            found.append(Illustration(key, episode, intent.last.step.id, True, box))
        elif line.step.target and intent.aims:
            aim, is_lost = intent.aims[0], line.step.target in lost
            box = aim.element.box if aim.element else None
            found.append(Illustration(key, episode, aim.moment.step.id, False, box, aim.point, is_lost))
        else:
            found.append(Illustration(key, episode, intent.first.step.id))
    return list(dict.fromkeys(found))


def of_run(workflow: schema.Workflow, run: Episode, numbers: Iterable[int]) -> list[Illustration]:
    """For those of the workflow's steps that the run has got past."""
    steps, found = every_step(workflow), []
    done = [step for step in run.recorded_steps if step.followed and not isinstance(step.action, actions.Scroll)]
    for number in numbers:
        later = next((step for step in done if (step.followed or 0) >= number), None)
        wanted = steps[number - 1]
        if later is None or wanted.blocks or isinstance(later.action, actions.Fail):
            continue
        key, point = key_of(wanted, workflow.examples), next(iter(actions.points_of(later.action)), None)
        if later.followed == number:
            box = later.element.box if later.element else None
            found.append(Illustration(key, run.id, later.id, False, box, point))
        elif isinstance(wanted, schema.Expect | schema.Window):
            found.append(Illustration(key, run.id, later.id))
    return found


def matched(workflow: schema.Workflow, known: Sequence[Illustration]) -> list[Illustration | None]:
    """For each step. Steps that are alike are told apart by their neighbours."""
    keys = [key_of(step, workflow.examples) for step in every_step(workflow)]
    first = {each.key: each for each in reversed(known)}
    found = [first.get(key) for key in keys]
    for old, new, length in SequenceMatcher(None, [each.key for each in known], keys, False).get_matching_blocks():
        found[new : new + length] = known[old : old + length]
    return found


def _filled(step: schema.Step, examples: Mapping[str, str]) -> schema.Step:
    with suppress(UserError):  # A filter may refuse an example that was edited.
        return schema.with_texts(step, lambda _, text: Values(examples, examples).fill(text))
    return step


def _place_of(check: schema.Step, line: Line) -> Box | None:
    if not (isinstance(check, schema.Expect) and check.expect.shows):
        return None
    return next((e.box for text, e in passages(line.intent.last.left) if reads_as(check.expect.shows, text)), None)
