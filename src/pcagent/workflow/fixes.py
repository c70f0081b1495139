"""A fix: changes to a workflow's steps, as values. Each is placed by where its step was before any of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pcagent.workflow.documents import Where
from pcagent.workflow.files import keys_of
from pcagent.workflow.outline import Outline
from pcagent.workflow.schema import Condition, If, Parameter, Step, Workflow


@dataclass(frozen=True)
class Replace:
    """For a step that has no steps inside it."""

    where: Where
    step: Step

    @property
    def steps(self) -> Sequence[Step]:
        return [self.step]


@dataclass(frozen=True)
class Insert:
    """Before the step that is there, or at the end of its block."""

    where: Where
    steps: Sequence[Step]


@dataclass(frozen=True)
class Fork:
    """That step and the rest of its block are done only if the condition holds, and `steps` if it does not."""

    where: Where
    condition: Condition
    steps: Sequence[Step]


@dataclass(frozen=True)
class Remove:
    """With the steps inside it."""

    where: Where
    steps: Sequence[Step] = ()


@dataclass(frozen=True)
class Move:
    """To another place in its block. It is a fix's only edit."""

    where: Where
    to: int
    steps: Sequence[Step] = ()


Edit = Replace | Insert | Fork | Remove | Move


@dataclass(frozen=True)
class Fix:
    edits: Sequence[Edit] = ()
    params: Mapping[str, Parameter] = field(default_factory=dict)
    pictures: Mapping[str, str] = field(default_factory=dict)

    def backwards(self) -> list[Edit]:
        """In this order, none moves the place of those that are still to come."""
        return sorted(self.edits, key=lambda edit: (edit.where, not isinstance(edit, Insert)))[::-1]


def applied(fix: Fix, workflow: Workflow) -> tuple[Workflow, dict[int, int]]:
    """The workflow with the fix, and the new number of each old step that stays, and of the place after the last."""
    tree = workflow.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    old = list(_steps_in(tree, workflow))
    for edit in fix.backwards():
        *path, key, index = edit.where
        block, at = _at(tree, path).setdefault(key, []), int(index)
        match edit:
            case Replace(step=step):
                block[at].clear()
                block[at].update(keys_of(step))
            case Insert(steps=steps):
                block[at:at] = map(keys_of, steps)
            case Fork(condition=condition, steps=steps):
                block[at:] = [keys_of(If(condition=condition, then=tuple(steps))) | {"then": block[at:]}]
                block[at]["else"] = list(map(keys_of, steps))
            case Remove():
                del block[at]
            case Move(to=to):
                block.insert(to, block.pop(at))
    tree |= {"params": {**workflow.params, **fix.params}, "pictures": {**workflow.pictures, **fix.pictures}}
    fixed = Workflow.model_validate(tree)
    numbers = {id(step): number for number, step in enumerate(_steps_in(tree, fixed), 1)}
    moved = {number: numbers[id(step)] for number, step in enumerate(old, 1) if id(step) in numbers}
    return fixed, moved | {len(old) + 1: len(numbers) + 1}


def _steps_in(tree: dict[str, Any], workflow: Workflow) -> Iterator[Any]:
    return (_at(tree, node.where) for node in Outline(workflow).nodes)


def _at(tree: Any, where: Sequence[str | int]) -> Any:
    for part in where:
        tree = tree[part]
    return tree
