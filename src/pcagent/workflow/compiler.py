"""Compiles a demonstration into a workflow. It guesses once, and writes each guess where a person can change it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pcagent.core.errors import UserError
from pcagent.core.locator import Locator, kind_of
from pcagent.core.patterns import escape
from pcagent.workflow import schema
from pcagent.workflow.commits import sign_in_of
from pcagent.workflow.demonstration import Demonstration
from pcagent.workflow.illustrations import Illustration, of_lines
from pcagent.workflow.intents import Intent, intents_of
from pcagent.workflow.iteration import NO_LOOP, UNLIKE, iteration_in, names_every_item
from pcagent.workflow.outline import every_step
from pcagent.workflow.parameters import Proposal, Use, propose
from pcagent.workflow.repeating import counts_in, lists_in, with_counts, with_lists
from pcagent.workflow.schema import FORMAT, Parameter, Step, Workflow
from pcagent.workflow.templates import names_in
from pcagent.workflow.tidying import tidied
from pcagent.workflow.writing import WITH_TEXT, Choices, Line, Writer, uses_of


@dataclass(frozen=True)
class Draft:
    """One demonstration's steps, before they are joined with any other's."""

    writer: Writer
    setup: list[Step]
    lines: list[Line]
    remarks: list[str]
    illustrations: list[Illustration]


@dataclass(frozen=True)
class Compiled:
    workflow: Workflow
    lost: list[Locator]  # Those that do not find their elements again.
    remarks: list[str]
    illustrations: list[Illustration]

    @classmethod
    def of(
        cls,
        task: str,
        params: dict[str, Parameter],
        steps: Sequence[Step],
        drafts: Sequence[Draft],
        pictures: dict[str, str],
    ) -> "Compiled":
        setup = next((draft.setup for draft in drafts if draft.setup), [])
        workflow = Workflow.model_validate(
            {"format": FORMAT, "task": task, "params": params, "setup": setup, "steps": steps}
        )
        parts = (part for step in every_step(workflow) for part in schema.parts_of(step))
        used = {part.picture for part in parts if isinstance(part, Locator)}
        workflow = workflow.model_copy(update={"pictures": {name: pictures[name] for name in pictures if name in used}})
        lost = [locator for draft in drafts for locator in draft.writer.lost]
        remarks = list(dict.fromkeys(remark for draft in drafts for remark in draft.remarks))
        return cls(workflow, lost, remarks, [each for draft in drafts for each in draft.illustrations])

    @property
    def unused(self) -> list[str]:
        steps = every_step(self.workflow)
        used = {
            name
            for step in steps
            if not isinstance(step, schema.Expect | schema.Window)
            for name in schema.names_of(step)
        }
        doubts = " ".join(step.doubt or "" for step in steps)
        return [name for name in self.workflow.params if name not in used and f"{{{name}}}" not in doubts]


class Compiler:
    def __init__(self, demonstration: Demonstration) -> None:
        self.demonstration = demonstration

    @cached_property
    def intents(self) -> list[Intent]:
        return tidied(intents_of(self.demonstration), self.demonstration)

    @cached_property
    def proposal(self) -> Proposal:
        task, lists = self.demonstration.task, lists_in(self.intents, self.demonstration.task)
        listed = {intent for each in lists for intent in each.intents}
        uses = [use for intent in self.intents if intent not in listed for use in uses_of(intent)]
        uses += [Use(each.text, "entered") for each in lists]
        uses += [Use(count, "entered") for count in counts_in(self.intents, task, uses)]
        # A search for "Costa" is no value of its own, if the record that is then picked is the task's "Alice Costa".
        picked = [
            use.text.casefold()
            for use in uses
            if use.how != "entered" and use.is_data and use.text and use.text in task
        ]

        def is_a_part(use: Use) -> bool:
            text = use.text.casefold()
            return use.how == "entered" and any(text in whole and text != whole for whole in picked)

        def as_meant(use: Use) -> Use:
            """In "…and open it", Open is a command, whatever it was clicked as."""
            is_wording = use.how == "named" and use.text.isalpha() and use.text not in task and use.text.lower() in task
            return replace(use, is_data=False) if is_wording else use

        return propose(task, [as_meant(use) for use in uses if not is_a_part(use)])

    def likely(self) -> Choices:
        """The parameters that the demonstration suggests, without any that no step would use."""
        spans = [*self.proposal.certain, *self.proposal.likely]
        template, examples = self.proposal.template(spans)
        unused = {examples[name] for name in self.compile(Choices(template, examples, own_check=True)).unused}
        return Choices(*self.proposal.template([s for s in spans if self.demonstration.task[slice(*s)] not in unused]))

    def compile(self, choices: Choices) -> Compiled:
        draft = self.draft(choices, pictures := dict[str, str]())
        params = {name: Parameter(example=example) for name, example in choices.examples.items()}
        return Compiled.of(choices.template, params, [line.step for line in draft.lines], [draft], pictures)

    def draft(self, choices: Choices, pictures: dict[str, str]) -> Draft:
        with_text = (intent for intent in self.intents if intent.verb in WITH_TEXT or intent.caption)
        if unknown := set(choices.steps) - {moment.step.id for intent in with_text for moment in intent.moments}:
            raise UserError(f"Step {min(unknown)} types nothing and clicks no name.", "`pcagent show` lists the steps.")
        if not self.intents:
            raise UserError(f"No step of {self.demonstration.id} has any effect.", "Record it again.")

        def writer(more: Mapping[str, str]) -> Writer:
            with_more = replace(choices, examples={**choices.examples, **more})
            writers.append(Writer(self.demonstration, with_more, self.proposal.uses, pictures))
            return writers[-1]

        writers: list[Writer] = []
        task, (setup, intents) = self.demonstration.task, self._set_up(plain := writer({}))
        iteration = iteration_in(intents, task, choices.examples)
        lines = iteration.lines(writer, plain.parameters) if iteration else None
        remarks = [NO_LOOP] if lines is None and names_every_item(task) else []
        if lines is None:  # To do those two again, and call it done, would be wrong.
            refusal = [Line(schema.Fail(fail=UNLIKE), iteration.first[0])] if iteration and remarks else []
            lines = refusal + plain.write(intents)
        lines = with_lists(lines, lists_in(intents, task), choices.examples)
        written = [line for each in writers for line in each.written]
        shown = of_lines(self.demonstration.id, written, choices.examples, plain.lost)
        return Draft(plain, setup, with_counts(lines, choices.examples), remarks, shown)

    def _set_up(self, writer: Writer) -> tuple[list[Step], list[Intent]]:
        """Signing in, unless the job says who is to; and the intents that are left."""
        if (sign_in := sign_in_of(self.intents)) is None:
            return [], self.intents
        count, sign = sign_in
        if any(names_in(writer.parameters.entered(i.text, "")[0]) for i in self.intents[:count] if not i.is_secret):
            return [], self.intents
        window = self.intents[0].first.window
        lines = [
            line
            for line in writer.write(self.intents[:count])
            if not isinstance(line.step, schema.Window | schema.Expect)
        ]
        steps = [line.changed(commits=False).step for line in lines]
        asks = schema.Condition(visible=Locator(role=kind_of(sign.role), name=escape(sign.name)))
        first = [schema.Window(window=schema.WindowLocator(app=window.application))] if window else []
        return [*first, schema.If(condition=asks, then=tuple(steps))], self.intents[count:]
