"""What a planner may ask for besides single actions: a workflow's steps, a page's text and a closer look."""

import re
from dataclasses import dataclass
from typing import Literal, cast

from pcagent.core.action_text import parse_action
from pcagent.core.actions import Action, Click, Wait
from pcagent.core.errors import ActionError
from pcagent.core.geometry import Box

Verb = Literal["fill", "choose", "tick", "untick", "scroll to", "read page", "wait for"]

_LABEL = r'["“](?P<label>.{1,200}?)["”]'
_FORMS: dict[Verb, str] = {
    "fill": rf"fill {_LABEL} with: ?(?P<text>.*)",
    "choose": rf'choose ["“](?P<text>.{{1,200}}?)["”] in {_LABEL}',
    "tick": rf"tick {_LABEL}",
    "untick": rf"untick {_LABEL}",
    "scroll to": rf"scroll to {_LABEL}",
    "read page": r"read page",
    "wait for": rf"wait for (?:the )?(?:window |dialog )?{_LABEL}(?: window| dialog)?",
}
_ZOOM = re.compile(r"zoom (?:from )?\((\d{1,6}), ?(\d{1,6})\) to \((\d{1,6}), ?(\d{1,6})\)", re.IGNORECASE)
_USAGE = (
    'Write one of: `fill "LABEL" with: TEXT`, `choose "OPTION" in "LABEL"`, `tick "LABEL"`, `untick "LABEL"`, '
    '`scroll to "TEXT"`, `read page`, `wait for "TITLE"`, `zoom (X1, Y1) to (X2, Y2)`.'
)


@dataclass(frozen=True)
class Command:
    """It is carried out as the actions that it takes, and only those are recorded."""

    written: str
    verb: Verb
    label: str = ""
    text: str = ""

    @property
    def nominal(self) -> Action:
        """The action that it would begin with, for where there is no desktop to carry it out on."""
        return Wait() if self.verb in ("scroll to", "read page", "wait for") else Click(f'"{self.label}"')


@dataclass(frozen=True)
class Zoom:
    region: Box


Move = Action | Command | Zoom


def parse_move(line: str) -> Move:
    for verb, form in _FORMS.items():
        if found := re.fullmatch(form, line, re.IGNORECASE):
            if text := cast(str, found.groupdict().get("text", "")):
                parse_action(f"type text: {text}")  # Refuses what cannot be typed.
            return Command(line, verb, found.groupdict().get("label", ""), text)
    if found := _ZOOM.fullmatch(line):
        return Zoom(Box(*map(int, found.groups())))
    if re.match(r"(?:fill|choose|tick|untick|scroll to|zoom)\b", line, re.IGNORECASE):
        raise ActionError(f"{line[:200]!r} is not an action.", _USAGE)
    return parse_action(line)
