"""Wrong steps that practice lets happen, so that the way back from them is learnt: a planner's own, and made-up slips.

Only those that can be taken back are made. Whatever might save, send or delete is not.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from pcagent.agent.commands import Command
from pcagent.agent.planner import Decision
from pcagent.agent.safety import Reach, Safety
from pcagent.core import actions
from pcagent.core.locator import KINDS, Locator, kind_of
from pcagent.core.patterns import escape, unescape
from pcagent.core.screen import Element
from pcagent.core.words import words
from pcagent.grounding.grounder import Grounded, Grounder
from pcagent.grounding.locating import FIELDS, choice_of, content_of, find_all, is_in_a_page
from pcagent.workflow import schema
from pcagent.workflow.commands import step_for
from pcagent.workflow.controls import Entering
from pcagent.workflow.phrasing import command_for, control_of
from pcagent.workflow.preview import actions_of
from pcagent.workflow.screen import Look, Obstacle

SLIP_SHARE = 0.07


@dataclass(frozen=True)
class Turn:
    """A step that is due, and the screen on which it is to be taken."""

    step: schema.Step
    element: Element | None  # Its target, if that is in view.
    command: Command | None
    look: Look
    entered: Sequence[Element]  # The controls in view that earlier steps have set.
    safety: Safety


def agrees(reply: Decision, turn: Turn, grounder: Grounder) -> bool:
    """Whether a planner's reply would begin that step."""
    if reply.command:
        ours, theirs = turn.command, reply.command
        is_same = ours is not None and (ours.verb, ours.text) == (theirs.verb, theirs.text)
        return is_same and ours is not None and (ours.label == theirs.label or _is_at(theirs, turn))
    first = next(actions_of(turn.step), None)
    if not actions.targets_of(reply.action):
        return reply.action == first
    grounded = grounder.ground(reply.action)
    if not (isinstance(grounded, Grounded) and first and turn.element):
        return False
    points = actions.points_of(grounded.action)
    return turn.element.box.contains(points[0]) and actions.with_targets(first, points) == grounded.action


def mistake_of(reply: Decision, turn: Turn, grounder: Grounder) -> schema.Step | None:
    """What a reply that does not agree would do, if that can be taken back."""
    if reply.command:
        control = control_of(reply.command, turn.look)
        step = step_for(reply.command, turn.look) if control else None
        return step if control and not isinstance(step, Obstacle) and _can_be_reset(control, turn) else None
    grounded = grounder.ground(reply.action) if isinstance(reply.action, actions.Click) else None
    link = grounded.elements[0] if isinstance(grounded, Grounded) else None
    return _following(link, turn) if link else None


def slip(turn: Turn, chance: random.Random) -> schema.Step | None:
    """Now and then: a misspelt text, a text in the field before, another box ticked, or another link followed."""
    if chance.random() >= SLIP_SHARE or turn.element is None:
        return None
    step, content, slips = turn.step, content_of(turn.look.elements), list[schema.Step | None]()
    if isinstance(step, schema.Fill) and turn.command and (text := unescape(step.text or "")):
        at = chance.randrange(len(text))
        typo = text[:at] + chance.choice(["", text[at] * 2]) + text[at + 1 :]
        slips.append(step.model_copy(update={"text": escape(typo)}))
        fields = (e for e in turn.entered[-1:] if e.role in KINDS["field"])
        slips += (schema.Fill(fill=_locator(field), text=step.text) for field in fields)
    elif isinstance(step, schema.Tick):
        boxes = (e for e in content if e.role in KINDS["checkbox"] and e != turn.element and not e.checked)
        slips += (schema.Tick(tick=_locator(box)) for box in boxes)
    elif turn.element.role in KINDS["link"]:
        slips += (_following(link, turn) for link in content if link != turn.element)
    possible = [each for each in slips if each and each.target and len(find_all(each.target, turn.look.elements)) == 1]
    return chance.choice(possible) if possible else None


def mending(turn: Turn, now: Look) -> schema.Step | None:
    """The next step back to the screen as it was. The step that is due will set its own control."""
    before = turn.look
    if now.window and before.window and now.window.id != before.window.id:
        return schema.Press(press="esc" if now.window.dialog else "alt+tab")
    controls = [(old, find_all(_locator(old), now.elements)) for old in content_of(before.elements) if _is_named(old)]
    is_retitled = now.window and before.window and now.window.title != before.window.title
    is_gone = turn.step.target and not find_all(turn.step.target, now.elements)
    if (is_retitled or is_gone) and any(map(is_in_a_page, now.elements)):
        return schema.Press(press="alt+left")
    for old, found in controls:
        step = _setting(old, before)
        is_changed = len(found) == 1 and old != turn.element and step != _setting(found[0], now)
        if is_changed and command_for(step, found[0], now):
            return step
    return None


def _is_at(command: Command, turn: Turn) -> bool:
    return turn.element is not None and control_of(command, turn.look) == turn.element


def _can_be_reset(control: Element, turn: Turn) -> bool:
    """A field that is still to come may be only early, which is no mistake."""
    return control == turn.element or control in turn.entered or control.role in KINDS["checkbox"]


def _following(link: Element, turn: Turn) -> schema.Step | None:
    if link.role not in KINDS["link"] or not (is_in_a_page(link) and words(link.name)) or turn.step.commits:
        return None
    if turn.safety.concerns(Reach(actions.Click(link.box.centre), [link], [])):
        return None
    twins = find_all(locator := _locator(link), turn.look.elements)
    if link not in twins:
        return None
    return schema.Click(click=locator.model_copy(update={"nth": twins.index(link) + 1 if len(twins) > 1 else None}))


def _is_named(element: Element) -> bool:
    is_set = element.role in (FIELDS - KINDS["password"]) | KINDS["checkbox"]
    return is_set and bool(element.name or element.label)


def _locator(element: Element) -> Locator:
    key = "label" if element.role in FIELDS else "name"
    return Locator.model_validate({"role": kind_of(element.role), key: escape(element.name or element.label)})


def _setting(control: Element, look: Look) -> Entering:
    """The step that would leave it as it is."""
    if control.role in KINDS["checkbox"]:
        return schema.Tick.model_validate({"tick": _locator(control), "to": "yes" if control.checked else "no"})
    if control.role in KINDS["field"]:
        return schema.Fill(fill=_locator(control), text=escape(control.text))
    return schema.Choose(choose=_locator(control), option=escape(choice_of(control, look.elements)))
