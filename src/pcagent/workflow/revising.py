"""The changes that a person makes to a workflow without writing YAML. Each takes the file's text, and gives the new."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pcagent.core.errors import UserError
from pcagent.core.locator import Locator
from pcagent.workflow import files, schema
from pcagent.workflow.documents import one_line
from pcagent.workflow.editing import edited, reworded
from pcagent.workflow.fixes import Fix, Insert, Move, Remove
from pcagent.workflow.outline import Node, Outline, every_step
from pcagent.workflow.schema import Parameter, Step, Workflow
from pcagent.workflow.templates import Values, names_in, with_name_as, with_text_as

# A shorter text that another step enters too may be the same by chance.
_TELLING_LENGTH = 4


@dataclass(frozen=True)
class Retitle:
    kind: Literal["task"]
    task: str

    def apply(self, text: str, workflow: Workflow) -> str:
        return reworded(text, workflow.model_copy(update={"task": self.task}))


@dataclass(frozen=True)
class Rename:
    kind: Literal["rename"]
    name: str
    to: str

    def apply(self, text: str, workflow: Workflow) -> str:
        _check_known(self.name, workflow)
        new = _new_name(self.to, workflow)

        def renamed(template: str) -> str:
            return with_name_as(template, self.name, lambda token: token.replace(self.name, new, 1))

        def change(step: Step) -> Step:
            doubt = step.doubt and step.doubt.replace(f"{{{self.name}}}", f"{{{new}}}")
            return schema.with_texts(step, lambda _, each: renamed(each)).model_copy(update={"doubt": doubt})

        params = {new if name == self.name else name: each for name, each in workflow.params.items()}
        return reworded(text, _with_steps(workflow, change, task=renamed(workflow.task), params=params))


@dataclass(frozen=True)
class MakeParameter:
    """Of a text in that step. Checks and locators that have the text follow, or they would name the old record."""

    kind: Literal["parameter"]
    step: int
    text: str
    name: str

    def apply(self, text: str, workflow: Workflow) -> str:
        own, is_known = _node(workflow, self.step).step, self.name in workflow.params
        name = self.name if is_known else _new_name(self.name, workflow)
        if not (value := self.text.strip()):
            raise UserError("No text is chosen.", "Select the part that differs from row to row.")

        def templated(template: str) -> str:
            return with_text_as(template, value, f"{{{name}}}")

        def if_whole(_: str, template: str) -> str:
            return new if (new := templated(template)) == f"{{{name}}}" else template

        def change(step: Step) -> Step:
            if step is own:
                step = schema.with_texts(step, lambda _, each: templated(each)).model_copy(update={"doubt": None})
            elif isinstance(step, schema.Expect | schema.Window):
                step = schema.with_texts(step, lambda _, each: templated(each))
            elif len(value) >= _TELLING_LENGTH:
                step = schema.with_texts(step, if_whole)
            return _naming_one_thing(step)

        if name not in schema.names_of(change(own)):
            raise UserError(f'"{value}" does not stand alone in step {self.step}.', "Select whole words or numbers.")
        params = workflow.params if is_known else workflow.params | {name: Parameter(example=value)}
        return reworded(text, _with_steps(workflow, change, task=templated(workflow.task), params=params))


@dataclass(frozen=True)
class MakeText:
    """Puts a parameter's value in its place, everywhere."""

    kind: Literal["text"]
    name: str
    value: str

    def apply(self, text: str, workflow: Workflow) -> str:
        _check_known(self.name, workflow)
        values = Values({self.name: self.value}, workflow.examples)

        def fixed(template: str) -> str:
            return with_name_as(template, self.name, values.fill)

        def change(step: Step) -> Step:
            doubted = set(re.findall(r"\{(\w+)\}", step.doubt or ""))
            doubt = None if doubted == {self.name} else step.doubt
            return schema.with_texts(step, lambda _, each: fixed(each)).model_copy(update={"doubt": doubt})

        params = {name: each for name, each in workflow.params.items() if name != self.name}
        return reworded(text, _with_steps(workflow, change, task=fixed(workflow.task), params=params))


@dataclass(frozen=True)
class SetKeys:
    """As they are written in the file. None takes a key away."""

    kind: Literal["keys"]
    step: int
    keys: dict[str, Any]

    def apply(self, text: str, workflow: Workflow) -> str:
        own = _node(workflow, self.step).step
        stand_ins = {key: [{"press": "enter"}] for key in own.blocks}
        keys = {key: value for key, value in (files.keys_of(own) | self.keys | stand_ins).items() if value is not None}
        return with_step(text, workflow, self.step, _step_of(keys, workflow).with_blocks(own.blocks))


@dataclass(frozen=True)
class AddStep:
    kind: Literal["add"]
    after: int
    keys: dict[str, Any]

    def apply(self, text: str, workflow: Workflow) -> str:
        *block, index = _node(workflow, self.after).where
        return edited(text, Fix([Insert((*block, int(index) + 1), [_step_of(self.keys, workflow)])]))


@dataclass(frozen=True)
class RemoveStep:
    kind: Literal["remove"]
    step: int

    def apply(self, text: str, workflow: Workflow) -> str:
        node = _node(workflow, self.step)
        if len(node.siblings) == 1 and node.where[-2] in ("steps", "then", "do"):
            holder = f"Delete step {node.parent.number}, which holds it." if node.parent else "Delete the workflow."
            raise UserError(f"Step {self.step} is the only one there.", holder)
        text = edited(text, Fix([Remove(node.where)]))
        return reworded(text, _with_steps(files.loads(text), lambda step: step)) if workflow.pictures else text


@dataclass(frozen=True)
class MoveStep:
    kind: Literal["move"]
    step: int
    to: int  # The step whose place it takes.

    def apply(self, text: str, workflow: Workflow) -> str:
        node, other = _node(workflow, self.step), _node(workflow, self.to)
        if other.siblings[0].number != node.siblings[0].number:
            raise UserError("A step moves only within its own branch or loop.", "Make that change in the file.")
        return edited(text, Fix([Move(node.where, int(other.where[-1]))]))


Revision = Retitle | Rename | MakeParameter | MakeText | SetKeys | AddStep | RemoveStep | MoveStep


def with_step(text: str, workflow: Workflow, number: int, new: Step, pictures: Mapping[str, str] | None = None) -> str:
    own = _node(workflow, number).step
    more = {**workflow.pictures, **(pictures or {})}
    return reworded(text, _with_steps(workflow, lambda step: new if step is own else step, pictures=more))


def readings_of(step: Step, workflow: Workflow) -> tuple[str, list[str]] | None:
    """For a step in doubt, the key of what it enters, and each thing that this may have meant."""
    key = next((key for key in ("text", "type", "option", "file") if getattr(step, key, None)), None)
    if not (step.doubt and key):
        return None
    examples, template = workflow.examples, getattr(step, key)
    if not set(names_in(template)) <= set(examples):
        return key, [template]
    literal = Values(examples, examples).fill(template)
    names = [name for name in re.findall(r"\{(\w+)\}", step.doubt) if examples.get(name)]
    others = (with_text_as(each, examples[name], f"{{{name}}}") for name in names for each in (template, literal))
    return key, list(dict.fromkeys([template, *others, literal]))


def _node(workflow: Workflow, number: int) -> Node:
    if not 1 <= number <= len((outline := Outline(workflow)).nodes):
        raise UserError(f"There is no step {number}.", "Open the workflow again.")
    return outline[number]


def _check_known(name: str, workflow: Workflow) -> None:
    if name not in workflow.params:
        raise UserError(f"There is no parameter `{name}`.", "Open the workflow again.")


def _new_name(wanted: str, workflow: Workflow) -> str:
    name = "_".join(wanted.split())
    if not name.isidentifier():
        raise UserError(f"`{wanted}` cannot be a name.", "Begin with a letter, and use letters, digits and spaces.")
    if name in workflow.params:
        raise UserError(f"There is a parameter `{name}` already.", "Choose another name.")
    return name


def _step_of(keys: Mapping[str, Any], workflow: Workflow) -> Step:
    """By way of a file, so that a mistake is explained as it is there. Where it will stand is checked later."""
    names = [*workflow.params, *(name for step in every_step(workflow) for name in _given_by(step))]
    own = {keys.get("as"), keys.get("for_each")}
    params = {name: {"example": ""} for name in names if name not in own}
    whole = {"format": 1, "task": "-", "params": params, "steps": [dict(keys)], "pictures": workflow.pictures}
    return files.loads(one_line(whole)).steps[0]


def _given_by(step: Step) -> list[str]:
    return [name for key in ("variable", "for_each") if (name := getattr(step, key, None))]


def _naming_one_thing(step: Step) -> Step:
    """A locator with a parameter takes no ordinal and no picture."""
    if step.target is None or not any(map(names_in, step.target.texts)):
        return step
    return step.model_copy(update={step.verb: step.target.model_copy(update=dict.fromkeys(("nth", "of", "picture")))})


def _with_steps(workflow: Workflow, change: Callable[[Step], Step], **more: Any) -> Workflow:
    """With each step changed, and without the pictures that none needs any longer."""

    def changed(steps: Sequence[Step]) -> tuple[Step, ...]:
        return tuple(change(s).with_blocks({key: changed(inner) for key, inner in s.blocks.items()}) for s in steps)

    new = workflow.model_copy(update={key: changed(steps) for key, steps in workflow.blocks.items()} | more)
    used = {part.picture for step in every_step(new) for part in schema.parts_of(step) if isinstance(part, Locator)}
    return new.model_copy(update={"pictures": {name: each for name, each in new.pictures.items() if name in used}})
