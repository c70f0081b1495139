"""Turns a decision into input that is known to be possible, without sending it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pcagent.agent.planner import Decision, Located
from pcagent.agent.safety import Reach, agrees, goes_to_active_window, may_press, presses_focus
from pcagent.core.actions import Action, Finish, Keys, Launch, Read, Type, TypeValue, places_of, points_of
from pcagent.core.errors import ActionError
from pcagent.core.roles import Role
from pcagent.core.screen import Element, Window
from pcagent.core.steps import MASK, Step, values_read
from pcagent.desktop.protocols import Desktop
from pcagent.grounding.grounder import Grounded, Grounder
from pcagent.grounding.locating import TEXTS, dialog_around, shown
from pcagent.grounding.results import NotFound
from pcagent.grounding.texts import label_for, text_at

_SWITCHES = ("alt", "tab"), ("alt", "shift", "tab")
_EXCLUDED = (
    "That window is excluded by the setting `exclude` or `exclude_password_managers`, so it is black and takes no "
    "input. Bring another to the front, as with `hotkey (alt, tab)`."
)


@dataclass(frozen=True)
class Prepared:
    grounded: Grounded
    input: Action | None = None  # What the desktop is given. It may hold a secret, and is never stored.
    value: str | None = None  # What was read.

    @property
    def captions(self) -> list[str | None]:
        return [element.caption if element else None for element in self.grounded.elements]


class Executor:
    def __init__(self, desktop: Desktop, grounder: Grounder, secrets: Mapping[str, str]) -> None:
        self._desktop, self._grounder, self._secrets = desktop, grounder, secrets
        self.secret_names = list(secrets)

    def prepare(self, decision: Decision, window: Window | None, history: Sequence[Step]) -> Prepared | NotFound:
        """`window` was in front when the decision was made."""
        action, located = decision.action, decision.located
        if isinstance(action, Launch):
            try:
                self._desktop.application(action.name)
            except ActionError as error:
                return NotFound("absent", str(error))
        # A described target is looked for afresh. A model's point, like its keys, is meant for the window that it saw.
        if goes_to_active_window(action) or (not located and (isinstance(action, Finish) or places_of(action))):
            now = self._desktop.observe().window
            if window and now and _recipient(window) != _recipient(now):
                return NotFound("absent", f'Meanwhile the window "{now.title}" has come to the front.')
        grounded = Grounded(action, located.elements, ()) if located else self._grounder.ground(action)
        if isinstance(grounded, NotFound):
            return grounded
        if self._reaches_excluded(grounded.action):
            return NotFound("absent", _EXCLUDED, grounded.attempts)
        if isinstance(action, Read):
            return self._read(action, grounded, located)
        if isinstance(action, TypeValue):
            return self._value(action.name, grounded, history)
        return Prepared(grounded, grounded.action)

    def reach(self, decision: Decision, prepared: Prepared, window: Window | None) -> Reach:
        return replace(self._reach(decision.action, prepared.grounded, window), warnings=decision.warnings)

    def _reach(self, action: Action, grounded: Grounded, window: Window | None) -> Reach:
        if isinstance(action, Launch):
            return Reach(action, [], [], starts=self._desktop.application(action.name))
        if goes_to_active_window(action):
            pressed = [self._desktop.focused()] if presses_focus(action) else []
            deletes = isinstance(action, Keys) and action.keys == ("delete",) and not self._is_in_a_text()
            return Reach(action, pressed, [window], self._question(pressed, window), deletes=deletes)
        points = points_of(grounded.action)
        aims = zip(points, grounded.elements, strict=True)
        # What was taken for a field may be a button.
        unreported = [point for point, e in aims if e is None or (e.drawn and (e.editable or not e.caption))]
        drawn = (label_for(self._desktop.observe().frame, point) for point in unreported if may_press(action))
        texts = [*filter(None, drawn), *self._question(grounded.elements, window)]
        return Reach(action, grounded.elements, list(map(self._desktop.window_at, points)), texts)

    def _is_in_a_text(self) -> bool:
        focused = self._desktop.focused()
        return focused is not None and focused.holds_input

    def _question(self, pressed: Sequence[Element | None], window: Window | None) -> list[str]:
        """What a dialog asks, if that button would agree to it."""
        button = pressed[0] if pressed else None
        if button is None or not agrees(button.caption):
            return []
        return [shown(e) for e in dialog_around(button, self._desktop.elements(), window) if e.role in TEXTS]

    def _reaches_excluded(self, action: Action) -> bool:
        """Input there would be blind, and could copy what the window holds to where it can be seen."""
        windows = [self._desktop.window_at(point) for point in points_of(action)]
        if goes_to_active_window(action) and not (isinstance(action, Keys) and action.keys in _SWITCHES):
            windows.append(self._desktop.observe().window)
        return any(window and window.excluded for window in windows)

    def _read(self, action: Read, grounded: Grounded, located: Located | None) -> Prepared | NotFound:
        if action.name in self._secrets:
            return NotFound("absent", f"{action.name} is the name of a secret. Choose another.")
        point, element = points_of(grounded.action)[0], grounded.elements[0]
        text = located.value if located else text_at(self._desktop, point, element, str(action.target))
        if text is None:
            return NotFound("absent", "There is no text there that can be read.", grounded.attempts)
        for secret in self._secrets.values():
            text = text.replace(secret, MASK)
        return Prepared(grounded, value=text)

    def _value(self, name: str, grounded: Grounded, history: Sequence[Step]) -> Prepared | NotFound:
        if name in self._secrets:
            # Anywhere else it would be drawn, and so reach the next screenshot.
            if (field := self._desktop.focused()) is None or field.role != Role.PASSWORD_TEXT:
                return NotFound("absent", "A secret is typed only into a password field. Click that field first.")
            return Prepared(grounded, Type(self._secrets[name]))
        values = values_read(history)
        if name not in values:
            known = ", ".join([*values, *self._secrets]) or "none"
            return NotFound("absent", f"There is no value named {name}. The names are: {known}.")
        return Prepared(grounded, Type(values[name]))


def _recipient(window: Window) -> tuple[str, int | None, bool]:
    """Who gets the keys. Each dialog counts by itself: Enter for one would answer the question that follows it."""
    return window.application, window.id if window.dialog else None, window.launcher
