"""Performs single actions, and finds targets."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pcagent.agent.checks import NO_EFFECT, InputCheck
from pcagent.agent.executor import Executor, Prepared
from pcagent.agent.planner import Decision
from pcagent.agent.supervisor import Supervisor
from pcagent.app.desktops import open_session
from pcagent.app.factories import grounder_factory
from pcagent.app.settings import Settings
from pcagent.core.action_text import parse_action
from pcagent.core.actions import Action, Type
from pcagent.core.errors import DesktopError, UserError
from pcagent.core.progress import Say, unsaid
from pcagent.core.steps import Step
from pcagent.core.waiting import wait_for
from pcagent.desktop.pixels_only import IGNORED
from pcagent.desktop.protocols import Scene
from pcagent.desktop.session import Session
from pcagent.grounding.grounder import Grounder
from pcagent.grounding.picture import Picture
from pcagent.grounding.results import Found, NotFound

__all__ = ["Actor", "Found", "NotFound", "act", "locate"]

# How long a remote program may take to show that input has come.
ECHO_SECONDS = 5
_STALE = "The person has been at the screen meanwhile. Look again."


class Actor:
    """Performs actions that were planned elsewhere. It remembers what they read, and writes no episode."""

    def __init__(self, session: Session, grounder: Grounder, say: Say) -> None:
        self._session, self._say, self._input_check = session, say, InputCheck()
        self._executor, self._done = Executor(session.desktop, grounder, {}), list[Step]()

    def do(self, action: Action, supervisor: Supervisor | None = None) -> Step | NotFound:
        desktop, decision = self._session.desktop, Decision("", action)
        prepared = self._cleared(decision, supervisor) if supervisor else self._prepare(decision)
        if isinstance(prepared, NotFound):
            return prepared
        if prepared.input:
            self._input_check.sent(prepared.input, desktop.observe())
            desktop.perform(prepared.input)
            desktop.settle()
            if self._session.remote and (remark := _without_effect(prepared.input, self._input_check, desktop)):
                self._say(remark)
        grounded = prepared.grounded
        self._done.append(Step(len(self._done) + 1, None, grounded.action, grounded.elements, value=prepared.value))
        return self._done[-1]

    def _prepare(self, decision: Decision) -> Prepared | NotFound:
        return self._executor.prepare(decision, None, self._done)

    def _cleared(self, decision: Decision, supervisor: Supervisor) -> Prepared | NotFound:
        window, prepared = self._session.desktop.observe().window, self._prepare(decision)
        if supervisor.pause_if_needed():
            return NotFound("absent", _STALE)
        if isinstance(prepared, NotFound) or not supervisor.approve(self._executor.reach(decision, prepared, window)):
            return prepared
        if window:
            self._session.desktop.activate(window)
        again = self._prepare(decision)
        return (
            NotFound("absent", _STALE) if isinstance(again, NotFound) or again.captions != prepared.captions else again
        )


def act(texts: Sequence[str], settings: Settings, say: Say) -> Iterator[Step | NotFound]:
    """Gives each action as it was performed, and stops at the first whose target is not there."""
    actions = [parse_action(text) for text in texts]
    make_grounder = grounder_factory(settings)
    with open_session(None, unsaid, settings) as session:
        actor = Actor(session, make_grounder(session.desktop), say)
        for action in actions:
            yield (result := actor.do(action))
            if isinstance(result, NotFound):
                return


def locate(description: str, settings: Settings, image: Path | None = None) -> Found | NotFound:
    if not description.strip():
        raise UserError("The description is empty.", 'Name the target: pcagent locate "the Save button"')
    make_grounder = grounder_factory(settings)
    if image:
        if (picture := Picture.open(image)).is_blank:
            return NotFound("absent", f"{image} is blank: all of it has one colour.")
        return make_grounder(picture).locate(description)
    with open_session(None, unsaid, settings) as session:
        return make_grounder(session.desktop).locate(description)


def _without_effect(action: Action, input_check: InputCheck, scene: Scene) -> str | None:
    """Text must appear, while a click or a chord may rightly have no effect."""
    if isinstance(action, Type) and action.text.strip():
        if not wait_for(lambda: not input_check.awaited(scene.observe().frame), ECHO_SECONDS):
            raise DesktopError("The text was sent, and did not appear on the screen.", IGNORED)
    elif not wait_for(lambda: not input_check.none_came(scene.observe().frame), ECHO_SECONDS):
        return f"{NO_EFFECT} {IGNORED}"
    return None
