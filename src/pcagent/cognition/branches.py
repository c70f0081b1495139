"""Has a model think of other sensible things to do at a step."""

from collections.abc import Sequence

from pcagent.cognition.asking import Annotator, Objection
from pcagent.cognition.thoughts import REMEMBERED
from pcagent.core.action_text import parse_reply
from pcagent.core.actions import Fail, Finish, points_of
from pcagent.core.steps import Step
from pcagent.models.protocol import Jpeg
from pcagent.store.schema import Branch

TEMPLATES = ("branch", "planner_system", "again")


def write_branch(
    annotator: Annotator, screenshot: Jpeg, task: str, history: Sequence[Step], step: Step, others: Sequence[Branch]
) -> Branch:
    """Servers differ in whether they can sample several answers, so each branch is shown those before it."""
    taken = [Branch(step.thought or "", step.described), *others]

    def read(answer: str) -> Branch:
        branch = Branch(*parse_reply(answer))
        if not branch.thought:
            raise Objection("There is no thought.", "Begin with `Thought: …`.")
        if branch in taken:
            raise Objection("That is one of those that were given.", "Think it through afresh.")
        if points_of(branch.action):
            raise Objection("It gives coordinates.", "Describe the target: `element: DESCRIPTION`.")
        if isinstance(branch.action, Finish | Fail) and branch.action.kind != step.action.kind:
            raise Objection("The task does not end here.", "Choose an action that takes it further.")
        return branch

    recent = history[-REMEMBERED:]
    values = {"task": task, "skipped": len(history) - len(recent), "history": recent, "step": step}
    return annotator.ask(
        "branch", [screenshot], read, **values, taken=taken, coordinates=False, span=None, planning=False
    )
