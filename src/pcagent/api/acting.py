"""Performs single actions, and finds targets."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pcagent.agent.echoes import NO_ECHO, Echoes
from pcagent.agent.hands import Hands
from pcagent.agent.planner import Decision
from pcagent.api.desktops import Say, seat, unsaid
from pcagent.api.parts import grounder_factory
from pcagent.api.settings import Settings
from pcagent.core.action_text import parse_action
from pcagent.core.actions import Action, Type
from pcagent.core.errors import DesktopError, UserError
from pcagent.core.steps import Step
from pcagent.core.waiting import wait_for
from pcagent.desktop.pixels_only import IGNORED
from pcagent.desktop.protocols import Scene
from pcagent.grounding.picture import Picture
from pcagent.grounding.results import Found, NotFound

# How long a remote program may take to show that input has come.
ECHO_SECONDS = 5


def act(texts: Sequence[str], settings: Settings, say: Say) -> Iterator[Step | NotFound]:
    """Gives each action as it was performed, and stops at the first whose target is not there."""
    actions = [parse_action(text) for text in texts]
    make_grounder = grounder_factory(settings)
    with seat(None, unsaid, settings) as place:
        desktop, echoes = place.desktop, Echoes()
        hands, done = Hands(desktop, make_grounder(desktop), {}), list[Step]()
        for action in actions:
            prepared = hands.prepare(Decision("", action), None, done)
            if isinstance(prepared, NotFound):
                yield prepared
                return
            if prepared.input:
                echoes.sent(prepared.input, desktop.observe())
                desktop.perform(prepared.input)
                desktop.settle()
                if place.remote and (remark := _unechoed(prepared.input, echoes, desktop)):
                    say(remark)
            done.append(Step(len(done) + 1, None, prepared.grounded.action, value=prepared.value))
            yield done[-1]


def locate(description: str, settings: Settings, image: Path | None = None) -> Found | NotFound:
    if not description.strip():
        raise UserError("The description is empty.", 'Name the target: pcagent locate "the Save button"')
    make_grounder = grounder_factory(settings)
    if image:
        return make_grounder(Picture.open(image)).locate(description)
    with seat(None, unsaid, settings) as place:
        return make_grounder(place.desktop).locate(description)


def _unechoed(action: Action, echoes: Echoes, scene: Scene) -> str | None:
    """Text must appear, while a click or a chord may rightly have no effect."""
    if isinstance(action, Type) and action.text.strip():
        if not wait_for(lambda: not echoes.awaited(scene.observe().frame), ECHO_SECONDS):
            raise DesktopError("The text was sent, and did not appear on the screen.", IGNORED)
    elif not wait_for(lambda: not echoes.none_came(scene.observe().frame), ECHO_SECONDS):
        return f"{NO_ECHO} {IGNORED}"
    return None
