"""What can be said of a recording with no model: only what was recorded, or can be read off its frames."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pcagent.core.actions import Type, points_of
from pcagent.core.geometry import Point
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.core.steps import Step
from pcagent.core.words import is_chinese
from pcagent.grounding.describe import describe
from pcagent.grounding.ocr import labels_near
from pcagent.prompts.render import Prompts
from pcagent.store.episode import Episode

# How far from a label a point may lie.
_SLACK = 8
_TYPED_IN_A_TASK = 8


def targets(episode: Episode, step: Step) -> tuple[str, ...] | None:
    """None unless each of the step's points can be named."""
    names = [_name(episode, step, *aim) for aim in zip(points_of(step.action), step.aimed_at, strict=True)]
    return tuple(filter(None, names)) if all(names) else None


def note(prompts: Prompts, task: str, step: Step, before: Step | None) -> str:
    """Stands in for the thought."""
    window, earlier = (s.view.window if s and s.view else None for s in (step, before))
    return prompts.render(
        "note",
        chinese=is_chinese(task),
        window=window.title if window else None,
        arrived=bool(window and earlier and window.id != earlier.id),
        action=step.described,
        targets=[str(target) for target in step.targets or points_of(step.action)],
    )


def task(steps: Sequence[Step]) -> str:
    """Spells out what was typed, so that those values are parameters when the episode is followed."""
    windows = [step.view.window for step in steps if step.view and step.view.window]
    places = dict.fromkeys(window.application for window in windows if window.application and not window.dialog)
    typed = [step.action.text for step in steps if isinstance(step.action, Type) and not step.flags]
    clicked = [step.element.caption for step in steps if step.element and step.element.caption]
    deeds = [f'type "{" ".join(text.split())}"' for text in typed[:_TYPED_IN_A_TASK]]
    deeds = deeds or [f'use "{caption}"' for caption in clicked[-1:]] or [f"repeat {len(steps)} recorded steps"]
    sentence = (f"in {' and '.join(places)}, " if places else "") + ", then ".join(deeds)
    return sentence[0].upper() + sentence[1:]


def _name(episode: Episode, step: Step, point: Point, element: Element | None) -> str | None:
    if element and (element.caption or element.editable):
        return describe(element)
    if frame := episode.frame(step.view):
        for label in labels_near(frame, point):
            # OCR takes many an icon for one stray character.
            if label.box.grown(_SLACK).contains(point) and re.search(r"\w\w", label.name):
                return describe(replace(label, role=Role.STATIC))
    return describe(element) if element and element.role != Role.ELEMENT else None
