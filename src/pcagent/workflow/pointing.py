"""What else a step could have aimed at or checked, on the screen as its demonstration met it."""

from dataclasses import replace

from pcagent.core.errors import UserError
from pcagent.core.locator import KINDS
from pcagent.core.screen import Element
from pcagent.grounding.locating import CONTROLS, FIELDS, content_of, shown
from pcagent.workflow import schema
from pcagent.workflow.checks import passages
from pcagent.workflow.compiler import Compiler
from pcagent.workflow.demonstration import GROUND, Aim, Demonstration
from pcagent.workflow.illustrations import Illustration, key_of
from pcagent.workflow.locators import Locators
from pcagent.workflow.outcomes import Outcomes
from pcagent.workflow.parameters import Parameters

_ROLES = {"fill": FIELDS, "choose": FIELDS | KINDS["list"], "tick": KINDS["checkbox"] | KINDS["radio"] | KINDS["item"]}
_HOLDERS = GROUND | KINDS["document"] | KINDS["window"] | KINDS["row"] | KINDS["group"]
MAX_TEXTS = 30


class Pointing:
    def __init__(self, workflow: schema.Workflow, demonstration: Demonstration, picture: Illustration) -> None:
        self._workflow, self._demonstration, self._picture = workflow, demonstration, picture
        self._parameters = Parameters(workflow.task, workflow.examples, Compiler(demonstration).proposal.uses)
        moment = next((each for each in demonstration.moments if each.step.id == picture.step), None)
        if moment is None:
            raise UserError("That step is no longer in the recording.", "Show it again.")
        self._moment = moment

    def targets(self, step: schema.Step) -> list[Element]:
        """Those that such a step can work on."""
        elements = (e for e in self._scene() if e.box.area and not e.covered and e.role not in _HOLDERS)
        roles = _ROLES.get(step.verb)
        return [e for e in elements if (e.role in roles if roles else e.role in CONTROLS or shown(e))]

    def aimed(self, step: schema.Step, index: int) -> tuple[schema.Step, dict[str, str], Illustration]:
        """The step with that one of its `targets`, the pictures that it then needs, and where it can be seen."""
        if not (step.target and 0 <= index < len(targets := self.targets(step))):
            raise UserError("There is no such target.", "Open the workflow again.")
        element, pictures = targets[index], dict(self._workflow.pictures)
        aim = Aim(self._moment, element.box.centre, element, self._scene(), is_known=True)
        locator, is_found = Locators(self._demonstration, self._parameters, False, pictures).of(aim, step.verb)
        if not is_found:
            raise UserError("Nothing tells that from others like it.", "Point at something that has a name of its own.")
        new = step.model_copy(update={step.verb: locator})
        key = key_of(new, self._workflow.examples)
        return new, pictures, replace(self._picture, key=key, box=element.box, point=aim.point, is_lost=False)

    def texts(self) -> list[str]:
        """Patterns for what the screen said after the step, the new ones first."""
        moments = [each for each in self._demonstration.moments if each.step.id >= self._picture.step]
        after = next((each.left for each in moments if each.left), ())
        old = {text for text, _ in passages(self._moment.last_seen)}
        texts = sorted((text for text, _ in passages(content_of(after))), key=lambda text: (text in old, -len(text)))
        outcomes = Outcomes(self._demonstration, self._parameters)
        return list(dict.fromkeys(outcomes.pattern(text, set()) for text in texts if text.strip()))[:MAX_TEXTS]

    def _scene(self) -> list[Element]:
        step = self._moment.step
        aim = self._demonstration.aim(self._moment) if step.aimed_at else None
        return aim.scene if aim and aim.is_known else list(self._moment.last_seen)
