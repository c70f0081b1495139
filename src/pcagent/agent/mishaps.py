"""Steps of a run that may not have done what they were meant to, as its own record shows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from pcagent.agent.demonstration import Demonstration
from pcagent.core.actions import Read, points_of
from pcagent.core.steps import Step, View


def mishaps(history: Sequence[Step], demonstration: Demonstration) -> Iterator[str]:
    """A window can move or open in the moment between a step's check and its input."""
    steps = demonstration.steps
    moves = {step.id for index, step in enumerate(steps) if _moved(step.view, demonstration.view_at(index + 1))}
    for step, following in pairwise(history):
        before, after = (each.view.window if each.view else None for each in (step, following))
        if isinstance(step.action, Read):
            if "uncertain" in step.flags:
                yield f"Step {step.id} read a text that had not changed, and may be an earlier answer."
        elif step.followed is None:
            continue
        elif points_of(step.action):
            if step.followed not in moves and _moved(step.view, following.view):
                yield f"The window moved during step {step.id}, which may have missed its target."
        elif following.followed is None and following.misses and before and after and before.id != after.id:
            yield f'"{after.title}" came to the front during step {step.id}, and may have taken its keys.'


def _moved(earlier: View | None, later: View | None) -> bool:
    one, other = (view.window if view else None for view in (earlier, later))
    return bool(one and other and one.id == other.id and one.box[:2] != other.box[:2])
