"""Puts a workflow's step in a planner's words, and a planner's reply in a workflow's."""

from collections.abc import Iterator

from pcagent.agent.commands import Command, parse_move
from pcagent.core.action_text import inert
from pcagent.core.errors import ActionError
from pcagent.core.geometry import Point
from pcagent.core.locator import Locator, kind_of
from pcagent.core.patterns import unescape
from pcagent.core.screen import Element
from pcagent.grounding.describe import describe, quoted
from pcagent.grounding.grounder import Grounder
from pcagent.grounding.locating import caption, content_of, find_all, is_in_a_page, is_sheet_cell
from pcagent.grounding.results import Found
from pcagent.grounding.screen_text import name_of
from pcagent.workflow import schema
from pcagent.workflow.commands import ENTERING, step_for
from pcagent.workflow.controls import Entering
from pcagent.workflow.screen import Look, Obstacle
from pcagent.workflow.templates import is_yes

_KIND_WORDS = {"radio": "radio button", "password": "field"}
_ORDINALS = "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"


def command_for(step: schema.Step, element: Element | None, look: Look) -> Command | None:
    """The command that does the same, if its control has a label of its own. `element` is that control, if in view."""
    if not isinstance(step, Entering) or not step.target or (isinstance(step, schema.Fill) and step.append):
        return None
    named = "" if step.target.within or step.target.nth else unescape(step.target.label or step.target.name or "")
    label = caption(named or (name_of(element) if element else ""))
    if isinstance(step, schema.Tick):
        line = f'{"tick" if is_yes(unescape(step.state)) else "untick"} "{label}"'
    elif isinstance(step, schema.Choose):
        line = f'choose "{unescape(step.option)}" in "{label}"'
    else:
        line = f'fill "{label}" with: {unescape(step.text)}' if step.text is not None else ""
    command = command_in(line)
    return command if command and (element is None or control_of(command, look) == element) else None


def command_in(line: str) -> Command | None:
    """None unless a model could write that line, and have it read back as it is."""
    try:
        move = parse_move(line) if line.isprintable() and inert(line) == line else None
    except ActionError:
        return None
    return move if isinstance(move, Command) else None


def control_of(command: Command, look: Look) -> Element | None:
    if command.verb not in ENTERING or isinstance(step := step_for(command, look), Obstacle):
        return None
    found = find_all(step.target or Locator(), look.elements)
    return found[0] if len(found) == 1 else None


def description_of(
    locator: Locator | None, element: Element, point: Point, look: Look, grounder: Grounder, to_read: bool
) -> str | None:
    """The plainest that the grounder leads back to that element."""
    for text in dict.fromkeys(_descriptions(locator or Locator(), element, look, to_read)):
        found = grounder.locate(text)
        if isinstance(found, Found) and element.box.contains(found.point) and element.box.contains(point):
            return text
    return None


def _descriptions(locator: Locator, element: Element, look: Look, to_read: bool) -> Iterator[str]:
    keys = [quoted(unescape(each.name)) for each in (locator.within.has if locator.within else ()) if each.name]
    rows = [f" in the row of {key}" for key in keys]
    if is_sheet_cell(element):
        yield f"cell {element.name}"
    if to_read:  # What is read differs from run to run, so it is known by what stands near it.
        if locator.label:
            yield f"the text after {quoted(caption(unescape(locator.label)))}"
        if locator.below:
            yield f"the text under {quoted(unescape(locator.below))}"
        yield from (f"the {quoted(unescape(locator.column))} cell{row}" for row in rows if locator.column)
    kind, is_named = kind_of(element.role), bool(name_of(element))
    plain = describe(element, with_place=False) if is_named else f"the {_KIND_WORDS.get(kind, kind)}"
    yield from (plain + row for row in rows)
    twins = [e for e in content_of(look.elements) if kind_of(e.role) == kind]
    twins = [e for e in twins if not is_named or name_of(e) == name_of(element)]
    if len(twins) > 1 and element in twins[: len(_ORDINALS)]:
        plain = plain.replace("the", f"the {_ORDINALS[twins.index(element)]}", 1)
    in_a_page = [f"{plain} in the page"] if is_in_a_page(element) else []  # A browser has fields of its own.
    yield from [plain, *in_a_page] if is_named else [*in_a_page, plain]
    yield describe(element)
