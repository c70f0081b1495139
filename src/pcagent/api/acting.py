"""Performs single actions, and finds targets."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from pcagent.agent.hands import Hands
from pcagent.agent.planner import Decision
from pcagent.api.parts import grounder_factory
from pcagent.api.settings import Settings
from pcagent.core.action_text import parse_action
from pcagent.core.errors import UserError
from pcagent.core.steps import Step
from pcagent.desktop import open_desktop
from pcagent.grounding.picture import Picture
from pcagent.grounding.results import Found, NotFound


def act(texts: Sequence[str], settings: Settings) -> Iterator[Step | NotFound]:
    """Gives each action as it was performed, and stops at the first whose target is not there."""
    actions = [parse_action(text) for text in texts]
    make_grounder = grounder_factory(settings)
    with closing(open_desktop(os.environ)) as desktop:
        hands, done = Hands(desktop, make_grounder(desktop), {}), list[Step]()
        for action in actions:
            prepared = hands.prepare(Decision("", action), None, done)
            if isinstance(prepared, NotFound):
                yield prepared
                return
            if prepared.input:
                desktop.perform(prepared.input)
                desktop.settle()
            done.append(Step(len(done) + 1, None, prepared.grounded.action, value=prepared.value))
            yield done[-1]


def locate(description: str, settings: Settings, image: Path | None = None) -> Found | NotFound:
    if not description.strip():
        raise UserError("The description is empty.", 'Name the target: pcagent locate "the Save button"')
    make_grounder = grounder_factory(settings)
    if image:
        return make_grounder(Picture.open(image)).locate(description)
    with closing(open_desktop(os.environ)) as desktop:
        return make_grounder(desktop).locate(description)
