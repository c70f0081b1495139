"""Compiles what somebody did where a run stood still, with the run's own values as the parameters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from pcagent.core.locator import KINDS, Locator
from pcagent.core.patterns import unescape
from pcagent.core.roles import Role
from pcagent.core.screen import Element, Window
from pcagent.grounding.locating import TEXTS, contains, content_of, dialog_around, find_all, shown
from pcagent.workflow import schema
from pcagent.workflow.binding import Bound
from pcagent.workflow.commits import may_commit, says_it_commits
from pcagent.workflow.demonstration import Demonstration
from pcagent.workflow.intents import ENTRIES, Intent, intents_of
from pcagent.workflow.outcomes import Outcomes
from pcagent.workflow.outline import Node
from pcagent.workflow.parameters import Parameters, Use
from pcagent.workflow.schema import Condition, Step
from pcagent.workflow.screen import Look
from pcagent.workflow.surroundings import is_cut
from pcagent.workflow.tidying import is_outside, tidied
from pcagent.workflow.windows import any_numbers
from pcagent.workflow.writing import Choices, Writer, uses_of


@dataclass(frozen=True)
class Halt:
    """Where a run stands still, and what it has seen."""

    bound: Bound
    variables: Mapping[str, str]
    node: Node
    look: Look
    window: Window | None  # The one that it is held to.
    sent: Node | None  # The last step that gave input, if that was a click or a key.
    before_sending: Look | None

    @property
    def values(self) -> dict[str, str]:
        params = self.bound.workflow.params
        defaults = {name: each.default for name, each in params.items() if each.default is not None}
        return {**self.variables, **defaults, **self.bound.values}

    def filled(self, node: Node) -> Step:
        return self.bound.step(node.number, self.variables)

    def shows(self, node: Node) -> bool:
        """Whether that step's target is on the screen, even if it is covered."""
        target = self.filled(node).target
        return bool(target and find_all(target, self.look.elements))


@dataclass(frozen=True, eq=False)
class Act:
    """One thing that they did: its step, with the windows and checks that go before and after that."""

    intent: Intent
    step: Step
    leading: Sequence[Step]
    outcomes: Sequence[Step]
    says_it_commits: bool
    may_commit: bool

    @property
    def is_an_entry(self) -> bool:
        return self.intent.verb in ENTRIES

    @property
    def scene(self) -> Sequence[Element]:
        return self.intent.aims[0].scene if self.intent.aims else self.intent.first.found

    @property
    def dialog(self) -> list[Element]:
        """What is in the dialog that holds its target."""
        element = self.intent.element
        return dialog_around(element, self.scene, self.intent.first.window) if element else []

    @property
    def has_gone(self) -> bool:
        """Whether its target left the screen with it."""
        element, moment = self.intent.element, self.intent.last
        if element is None or not moment.left:
            return bool(moment.window and moment.window_after and moment.window.id != moment.window_after.id)
        return not any((e.role, e.name, e.box) == (element.role, element.name, element.box) for e in moment.left)

    @property
    def in_view(self) -> Condition:
        """That its target is there or, for keys, its window."""
        if self.step.target:
            return Condition(visible=self.step.target)
        window = self.intent.first.window
        return Condition(window=locator_of(window) if window else schema.WindowLocator(dialog=True))

    def does(self, step: Step) -> bool:
        """Whether it works on the very element of that step, which has its values filled in."""
        own, element = self.step, self.intent.element
        if isinstance(step, schema.Press | schema.Type | schema.TypeSecret | schema.Launch):
            return step.verb == own.verb and (not isinstance(step, schema.Press) or step.press == self.intent.text)
        is_alike = step.verb == own.verb or (step.verb in ENTRIES and self.is_an_entry)
        if not (is_alike and step.target and element):
            return False
        found = find_all(step.target, self.scene)
        is_a_part = len(found) == 1 and element.role not in KINDS["document"] and contains(element, found[0])
        return len(found) == 1 and (contains(found[0], element) or is_a_part)


class Shown:
    """`new_values` are for parameters that the workflow does not have yet."""

    def __init__(
        self,
        demonstration: Demonstration | None,
        halt: Halt,
        new_values: Mapping[str, str],
        secrets: Sequence[str],
        new_pictures: Mapping[str, str] | None = None,
    ) -> None:
        self.acts: list[Act] = []
        self.whole: list[Step] = []  # As a compiler has them, for which their last step is the job's last.
        self._before = halt.look
        self.new_values, self.pictures = new_values, {**halt.bound.workflow.pictures, **(new_pictures or {})}
        intents = _meant(demonstration) if demonstration else []
        if not (demonstration and intents):
            return
        uses = [*_entered_by(halt), *(use for intent in intents for use in uses_of(intent))]
        # A secret that the workflow types already is another field's.
        secrets = [name for name in secrets if name not in halt.bound.secrets] or secrets
        choices = Choices(halt.bound.workflow.task, {**halt.values, **new_values}, secrets=secrets)
        writer = Writer(demonstration, choices, uses, self.pictures)
        self.parameters = writer.parameters
        # The writer's own would take a confirmation that they point at for the value that was read there.
        self.outcomes = Outcomes(demonstration, Parameters(choices.template, choices.examples, uses))
        lines, first = writer.write(intents), intents[0].first.window
        if isinstance(lines[0].step, schema.Window) and (halt.window is None or (first and first.id == halt.window.id)):
            del lines[0]
        self.whole = [_without_remedy(line.step) for line in lines]
        for earlier, intent in zip([None, *intents], intents, strict=False):
            *leading, step = (line.step for line in lines if line.intent is intent and not line.is_outcome)
            outcomes = [line.step for line in lines if line.intent is intent and line.is_outcome]
            says_so, may = says_it_commits(intent, earlier), may_commit(intent, earlier)
            commits = says_so or (may and step.commits and intent is not intents[-1])
            step = _without_remedy(step).model_copy(update={"commits": commits})
            self.acts.append(Act(intent, step, leading, outcomes, says_so, may))

    def filled(self, part: schema.M) -> schema.M:
        return schema.with_texts(part, lambda _, text: self.parameters.filled(text))

    def finds(self, locator: Locator | None, elements: Sequence[Element]) -> bool:
        return bool(locator and find_all(self.filled(locator), elements))

    def sign(self, acts: Sequence[Act], now: Look, only_questions: bool = False) -> Condition | None:
        """The most telling text that stood there until they had done that. An OK button may be any dialog's."""

        def weight(element: Element) -> tuple[bool, bool, int]:
            return len(shown(element).split()) > 2, element.role == Role.HEADING, len(shown(element))

        later = {shown(element) for element in acts[-1].intent.last.left or now.elements}
        said = [e for e in acts[0].dialog or content_of(self._before.elements) if e.role in TEXTS and shown(e)]
        gone = [e for e in said if shown(e) not in later and not is_cut(shown(e))]
        questions = [e for e in gone if re.search("[?？]", shown(e))]
        if best := max(questions if questions or only_questions else gone, key=weight, default=None):
            return Condition(visible=Locator(name=any_numbers(self.parameters.message(shown(best)))))
        return None


def closing_a_dialog(acts: list[Act]) -> list[Act]:
    """The first of them, if they are in a dialog that the last of those closes."""
    if acts and acts[0].intent.presses("esc"):
        return acts[:1]
    inside = list(takewhile(lambda act: act.dialog, acts))
    return inside[: next((n for n, act in enumerate(inside, 1) if act.has_gone and not act.is_an_entry), 0)]


def locator_of(window: Window) -> schema.WindowLocator:
    return schema.WindowLocator(app=window.application, dialog=window.dialog)


def _meant(demonstration: Demonstration) -> list[Intent]:
    """Without what only leads on at the end: to the next field, down the page, or back to the terminal."""
    intents = tidied(intents_of(demonstration), demonstration)
    while intents and (
        intents[-1].verb == "scroll"
        or intents[-1].presses("tab", "shift+tab", "alt+tab", "alt+shift+tab")
        or (is_outside(intents[-1]) and intents[-1].last.window_after is None)
    ):
        intents.pop()
    return intents


def _entered_by(halt: Halt) -> list[Use]:
    """A value that the workflow enters does not also name a row, wherever it stands on the screen."""
    steps = halt.bound.steps(halt.variables)
    texts = (getattr(step, key, None) for step in steps for key in ("text", "option", "type"))
    return [Use(unescape(text), "entered") for text in dict.fromkeys(texts) if text]


def _without_remedy(step: Step) -> Step:
    """--bind corrects a demonstration, and there is none."""
    return step.model_copy(update={"doubt": step.doubt and step.doubt.split(" Say ")[0]})
