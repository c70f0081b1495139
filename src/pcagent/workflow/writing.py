"""Writes a step for each thing that was meant, with the windows and the checks that go with it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pcagent.core import actions
from pcagent.core.locator import Locator
from pcagent.core.patterns import escape
from pcagent.core.roles import Role
from pcagent.core.screen import Element, Window
from pcagent.core.words import as_name
from pcagent.desktop.pixels_only import is_pixels_only
from pcagent.grounding.locating import column_of, shown
from pcagent.workflow import schema
from pcagent.workflow.commits import commits_in, dismisses, is_a_search
from pcagent.workflow.demonstration import Demonstration
from pcagent.workflow.intents import ENTRIES, KEYBOARD, Intent
from pcagent.workflow.locators import Locators
from pcagent.workflow.outcomes import Outcomes, timeout_for
from pcagent.workflow.parameters import Parameters, Use
from pcagent.workflow.schema import Step
from pcagent.workflow.screen import focused_in
from pcagent.workflow.surroundings import label_of, peers_of, uses_at, value_of
from pcagent.workflow.templates import names_in
from pcagent.workflow.tidying import is_in_a_window_behind, only_starts
from pcagent.workflow.values import is_placeholder
from pcagent.workflow.windows import title_pattern, without_marks

WITH_TEXT = ("fill", "type", "choose", "upload")
_A_WHOLE_VALUE = re.compile(r"\{[^|{}]+(?:\|(?!word)[^|{}]*)*\}")
_LONGEST_NAME, _STEPS_AFTER_A_SEARCH = 40, 3
_INCIDENTAL = {"wait", "timeout", "commits", "optional", "fresh", "unless", "search", "doubt"}


@dataclass(frozen=True)
class Choices:
    """What a person, or a new task, has settled. `steps` has a template for the text of a demonstration's step."""

    template: str
    examples: dict[str, str]
    steps: Mapping[int, str] = field(default_factory=dict)
    secrets: Sequence[str] = ()
    own_check: bool = False  # The run brings its own --expect, in place of the last step's.
    for_pixels: bool = False


@dataclass(frozen=True)
class Line:
    """A step, and what it was written for."""

    step: Step
    intent: Intent
    is_outcome: bool = False  # It checks what the intent brought about.

    @property
    def gist(self) -> object:
        """What it does, whatever its timing was."""
        return _without_pictures(self.step.model_dump(exclude=_INCIDENTAL))

    def changed(self, **keys: Any) -> "Line":
        return replace(self, step=self.step.model_copy(update=keys))


class Writer:
    """`pictures` gains those that its locators need."""

    def __init__(
        self, demonstration: Demonstration, choices: Choices, uses: Sequence[Use], pictures: dict[str, str]
    ) -> None:
        self._demonstration, self._choices = demonstration, choices
        self.parameters = Parameters(choices.template, choices.examples, uses)
        self.locators = Locators(demonstration, self.parameters, choices.for_pixels, pictures)
        self.lost: list[Locator] = []  # Those that do not find their elements again.
        self.written: list[Line] = []  # Also those that a loop or a branch has taken in since.
        self._outcomes = Outcomes(demonstration, self.parameters)
        self._intents: Sequence[Intent] = ()
        self._lines: list[Line] = []
        self._windows: list[Window] = []  # As each window step saw its own.
        self._names = set(choices.examples)
        self._secrets = 0

    def write(self, intents: Sequence[Intent], returns: Mapping[Intent, Window | None] | None = None) -> list[Line]:
        """Before an intent in `returns`, a run will have gone back to that window."""
        self._intents, self._lines, self._windows, commits = intents, [], [], commits_in(intents)
        lines, last_commit = self._lines, next((intent for intent in reversed(intents) if intent in commits), None)
        for index, intent in enumerate(intents):
            earlier, later = intents[index - 1] if index else None, intents[index + 1 :]
            self._windows += filter(None, [(returns or {}).get(intent)])
            lines += [Line(step, intent) for step in self._window_for(intent, earlier)]
            lines += [Line(step, intent) for step in self._outcomes.question_before(intent, earlier, intent in commits)]
            step = self._step(intent, earlier)
            if step.target and schema.names_of(step.target) and intent.verb == "click":
                self._outcomes.note_record(intent.aims[0])
            if earlier and lines[-1].step.verb == earlier.verb and self._could_come_too_soon(earlier, intent, step):
                lines[-1] = lines[-1].changed(wait="change")
            is_optional = (bool(later) and only_starts(intent)) or dismisses(intent, intents[:index])
            marks = {"commits": intent in commits, "optional": is_optional}
            lines.append(Line(step, intent).changed(**marks, timeout=timeout_for(intent.first.waited)))
            if intent in commits and not (intent is last_commit and self._choices.own_check):
                reads = [each.first for each in later] if all(each.verb == "read" for each in later) else []
                lines += [
                    Line(each, intent, True) for each in self._outcomes.after(intent, intent is last_commit, reads)
                ]
        self.written += lines
        return lines

    def _window_for(self, intent: Intent, earlier: Intent | None) -> Iterator[Step]:
        window = intent.last.window_after if is_in_a_window_behind(intent) else intent.first.window
        needs_none = intent.verb == "launch" or only_starts(intent)
        if window is None or is_pixels_only(window) or needs_none:
            return
        title, held = without_marks(window.title), self._windows[-1] if self._windows else None
        if held and held.id == window.id:
            yield from self._record_opened(window, earlier)
            return
        own = {each.id for each in self._windows if each.application == window.application and not each.dialog}
        is_back = own == {window.id}
        self._windows.append(window)
        pattern = title_pattern(title, self.parameters) if title and not is_back else None
        yield schema.Window(window=schema.WindowLocator(app=window.application, title=pattern, dialog=window.dialog))

    def _record_opened(self, window: Window, earlier: Intent | None) -> Iterator[Step]:
        """Where the title says whose record a click has opened, a run makes sure of it before it changes anything."""
        opener, title = self._lines[-1].step.target, without_marks(window.title)
        if earlier and earlier.first.window and earlier.first.window.title != window.title and opener:
            pattern = self.parameters.sought(title)
            named = set(schema.names_of(opener))
            if named & set(names_in(pattern)):
                yield schema.Window(
                    window=schema.WindowLocator(app=window.application, title=pattern, dialog=window.dialog)
                )

    def _step(self, intent: Intent, earlier: Intent | None) -> Step:
        located = [self.locators.of(aim, intent.verb, only_starts(intent)) for aim in intent.aims]
        self.lost += [locator for locator, is_found in located if not is_found]
        locators, corrected = [locator for locator, _ in located], self._choices.steps
        settled = next((corrected[moment.step.id] for moment in intent.moments if moment.step.id in corrected), None)
        if intent.is_secret and settled is None:
            name = self._secret()
            return schema.Fill(fill=locators[0], secret=name) if locators else schema.TypeSecret(type_secret=name)
        if intent.verb in WITH_TEXT:
            return self._entry(intent, locators, settled)
        if intent.verb == "read":
            return self._read(intent, locators[0], earlier)
        if locators and settled is not None:
            locators[0] = Locator(role=locators[0].role, name=settled)
        keys: dict[str, Any] = {intent.verb: locators[0] if locators else intent.text}
        match intent.verb, intent.first.step.action:
            case "tick", _:
                answer = self.parameters.answer_for(intent.caption, intent.ticked)
                keys["state"] = f"{{{answer}}}" if answer else "yes" if intent.ticked else "no"
            case "click", actions.Click(_, button, count, held):
                keys |= {"button": button, "count": count, "holding": held}
            case "drag", actions.Drag(_, _, button, held):
                keys |= {"to": locators[1], "button": button, "holding": held}
            case "scroll", actions.Scroll(dx, dy, _, held):
                keys |= {"by": (dx, dy), "holding": held}
            case "press", actions.Keys(_, times):
                keys["times"] = times
            case "launch", _:
                keys["launch"] = escape(intent.text)
        return schema.STEPS[intent.verb].model_validate(keys)

    def _entry(self, intent: Intent, locators: list[Locator], settled: str | None) -> Step:
        label = label_of(intent.aims[0]) if intent.aims else ""
        text, doubt = self.parameters.entered(intent.text, label) if settled is None else (settled, None)
        is_open = settled is None and not _A_WHOLE_VALUE.fullmatch(text)
        if intent.verb == "choose":
            return self._choose(intent, locators[0], None if is_open else text, doubt, label)
        if is_open and (name := self._searched_for(intent)):
            text, doubt = f"{{{name}}}", None
        match intent.verb:
            case "fill":
                return schema.Fill(fill=locators[0], text=text, append=intent.append, doubt=_remedied(doubt, intent))
            case "upload":
                return schema.Upload(upload=locators[0], file=text, doubt=_remedied(doubt, intent))
        return schema.Type(type=text, doubt=_remedied(doubt, intent))

    def _choose(self, intent: Intent, locator: Locator, option: str | None, doubt: str | None, label: str) -> Step:
        if option is None:  # It is looked for, and what else it says of its record may differ.
            picked, offered = intent.last.step.element, list(intent.last.found)
            peers = [peer for peer in peers_of(picked, offered) if peer != intent.text] if picked else []
            option, doubt = self.parameters.sought(intent.text, peers), None
        search, doubt_of_search = self.parameters.entered(intent.search, label) if intent.search else (None, None)
        doubt = doubt or (None if names_in(option) else doubt_of_search)
        if search and names_in(option) and not _A_WHOLE_VALUE.fullmatch(search):  # A few letters did for that one.
            search = f"{{{names_in(option)[0]}}}"
        return schema.Choose(choose=locator, option=option, search=search, doubt=_remedied(doubt, intent))

    def _searched_for(self, intent: Intent) -> str | None:
        """The parameter of which it types a part, to find the record that a later step picks by the whole."""
        later = self._intents[self._intents.index(intent) + 1 :][:_STEPS_AFTER_A_SEARCH]
        picked = [use.text.casefold() for each in later for use in uses_of(each) if use.how != "entered"]
        part = intent.text.strip().casefold()
        if not (intent.aims and is_a_search(intent, later) and part):
            return None
        for name, example in self.parameters.examples.items():
            begins_a_word = re.search(rf"(?<![^\W_]){re.escape(part)}", example.casefold())
            if begins_a_word and any(example.casefold() in text for text in picked):
                return name
        return None

    def _read(self, intent: Intent, locator: Locator, earlier: Intent | None) -> Step:
        aim, moment = intent.aims[0], intent.first

        def text_in(elements: Sequence[Element]) -> str | None:
            found = self.locators.matches(locator, elements)
            return shown(found[0]) or found[0].text if len(found) == 1 else None

        final, trigger = text_in(aim.scene), earlier if earlier and earlier.verb in ("click", "press") else None
        before = text_in(trigger.first.found) if trigger else final
        passing = dict.fromkeys(text_in(snapshot.elements) for snapshot in moment.before)
        unless = (text for text in passing if text and text not in (before, final) and not is_placeholder(text))
        # A value in a row that a parameter names is that record's, even if it was in view before.
        was_only_out_of_view = before is None and schema.names_of(locator)
        is_fresh = trigger is not None and (before != final or not aim.is_known) and not was_only_out_of_view
        name = self._name_for(intent, locator)
        self.parameters.learn(name, value_of(aim, moment.step.value))
        return schema.Read(read=locator, variable=name, fresh=is_fresh, unless=tuple(map(escape, unless)))

    def _name_for(self, read: Intent, locator: Locator) -> str:
        """Its label, or else the name that it was recorded under."""
        aim, action = read.aims[0], read.first.step.action
        assert isinstance(action, actions.Read)
        label = label_of(aim) or (column_of(aim.element, aim.scene) if aim.element else "") or locator.below or ""
        name = as_name(label)[:_LONGEST_NAME]
        was_chosen = self._demonstration.episode.header.origin == "agent"
        if was_chosen or not name.isidentifier() or name in self._names or names_in(locator.label or ""):
            name = action.name
        while name in self._names:
            name += "_read"
        self._names.add(name)
        return name

    def _secret(self) -> str:
        names, self._secrets = self._choices.secrets, self._secrets + 1
        return names[(self._secrets - 1) % len(names)] if names else f"PASSWORD{self._secrets}".removesuffix("1")

    def _could_come_too_soon(self, earlier: Intent, intent: Intent, step: Step) -> bool:
        """Whether the step could be taken on the screen as it was before the earlier one had its effect."""
        if earlier.verb not in ("click", "press") or (isinstance(step, schema.Read) and step.fresh):
            return False
        # Keys wait their turn in the program's queue, so a caret need not have been drawn.
        holders = (focused_in(elements) for elements in (earlier.first.found, earlier.last.left))
        is_typing_on = earlier.presses("enter", "tab", "ctrl+a", "end", "home") and intent.verb in KEYBOARD
        is_in_a_field = earlier.element is not None and earlier.element.editable
        if is_in_a_field or (is_typing_on and all(holder and holder.editable for holder in holders)):
            return False
        before = earlier.first.found
        # Another run's record may be in the list before it is searched, and gone from its place a moment later.
        may_be_there = (
            not (step.target and before) or schema.names_of(step.target) or self.locators.matches(step.target, before)
        )
        return bool(may_be_there) and self._demonstration.has_effect(earlier.first, earlier.last)


def uses_of(intent: Intent) -> Iterator[Use]:
    label = label_of(intent.aims[0]) if intent.aims and intent.verb in ENTRIES else ""
    if intent.verb in WITH_TEXT and not intent.is_secret:
        parts = re.split(r"[/\\]", intent.text)[-1:] if intent.verb == "upload" else re.split(r"[\n\t]", intent.text)
        texts = dict.fromkeys(text.strip() for text in (intent.text, *parts))
        yield from (Use(text, "entered", label) for text in texts if text)
    if intent.verb == "tick" and intent.role == Role.CHECK_BOX:
        yield Use("", "ticked", intent.caption)
    for aim in intent.aims if intent.verb != "scroll" else ():
        yield from uses_at(aim, intent.verb == "read")


def _remedied(doubt: str | None, intent: Intent) -> str | None:
    typing = next((moment for moment in intent.moments if isinstance(moment.step.action, actions.Type)), intent.last)
    return doubt and f'{doubt} Say what is meant with --bind "step {typing.step.id}=TEXT".'


def _without_pictures(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: bool(value) if key == "picture" else _without_pictures(value) for key, value in part.items()}
    return part
