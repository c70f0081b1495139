"""Completes one episode: targets, then its task if it has none, then thoughts in order, then branches."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from pcagent.cognition import rules
from pcagent.cognition.answers import Answers, Remembered
from pcagent.cognition.asking import Annotator, NoUsableAnswer, sentence
from pcagent.cognition.branches import write_branch
from pcagent.cognition.notes import take_notes
from pcagent.cognition.pictures import StepPictures
from pcagent.cognition.plan import Plan
from pcagent.cognition.refine import refine
from pcagent.cognition.targets import Finder, describe_targets, find_by_ocr, find_by_pointing
from pcagent.cognition.thoughts import write_thought
from pcagent.core.errors import ModelError
from pcagent.core.steps import Step
from pcagent.grounding.dialects import Dialect
from pcagent.models.protocol import Model
from pcagent.store.episode import Episode
from pcagent.store.layers import Annotated
from pcagent.store.schema import RULES, TASK_LAYER, Annotation

# After this many steps in a row on which the server failed, it is taken to be down.
MAX_FAULTS_IN_A_ROW = 3
LONGEST_TASK = 2000


@dataclass(frozen=True)
class Models:
    annotator: Model
    pointer: tuple[Model, Dialect] | None = None  # With none, OCR makes the round trips.


def complete(episode: Episode, plan: Plan, models: Models | None, problem: Callable[[str], None]) -> None:
    """Each result is written as it comes. A step that fails is reported, and the others go on."""
    refine(episode)
    if kept := plan.to_learn(episode.annotated):
        if models:
            _WithModel(episode, plan, models, problem).complete(kept)
        else:
            _complete_by_rule(episode, plan, kept)
        take_notes(episode)


def _complete_by_rule(episode: Episode, plan: Plan, kept: list[Annotated]) -> None:
    for entry in filter(plan.wants_targets, kept):
        if targets := rules.targets(episode, entry.step):
            episode.annotate("targets", Annotation(entry.step.id, RULES, targets))
    steps = [entry.step for entry in kept]
    if plan.wants_task(episode):
        episode.annotate(TASK_LAYER, Annotation(steps[0].id, RULES, task=rules.task(steps)))
    for entry, before in zip(kept, [None, *steps], strict=False):
        if entry.thought_by in (None, RULES) and not entry.step.continues:
            note = rules.note(plan.prompts, episode.task or "", entry.step, before)
            if note != (entry.step.thought or "").partition(" Note: ")[0]:
                episode.annotate("thoughts", Annotation(entry.step.id, RULES, thought=note))


class _WithModel:
    def __init__(self, episode: Episode, plan: Plan, models: Models, problem: Callable[[str], None]) -> None:
        self._episode, self._plan, self._models, self._problem = episode, plan, models, problem
        self._answers = Answers(episode.folder)
        self._faults_in_a_row = 0
        self._whole = True

    def complete(self, kept: list[Annotated]) -> None:
        episode, plan = self._episode, self._plan
        seen = [(index, entry) for index, entry in enumerate(kept) if plan.is_told(episode, entry)]
        for _, entry in seen:
            if plan.wants_targets(entry):
                self._describe(entry.step)
        if seen and plan.wants_task(episode):
            self._name_task([entry.step for entry in kept], seen[0][1].step, seen[-1][1].step)
        if not (task := episode.task):
            return
        for index, entry in seen:
            history = [done.step for done in kept[:index]]
            if plan.wants("thoughts", entry.thought_by):
                self._think(task, history, entry.step, [later.step for later in kept[index + 1 :]])
            if entry.step.thought and plan.branches_wanted(entry):
                self._branch(task, history, entry)
        if self._whole:
            self._answers.clear()

    def _describe(self, step: Step) -> None:
        with self._working_on(step, "target") as annotator:
            pictures, task = StepPictures(self._episode, step), self._episode.task or ""
            targets, verdict = describe_targets(annotator, self._finder(step), pictures, step, task)
            self._episode.annotate(
                "targets", Annotation(step.id, self._plan.makers["targets"], targets, round_trip=verdict)
            )

    def _name_task(self, steps: list[Step], first: Step, last: Step) -> None:
        with self._working_on(first, "task") as annotator:
            pictures = [StepPictures(self._episode, step).plain() for step in (first, last)]
            read = partial(sentence, label="(?:request|task)", longest=LONGEST_TASK)
            task = annotator.ask("hindsight", pictures, read, steps=steps)
            self._episode.annotate(TASK_LAYER, Annotation(first.id, self._plan.makers["task"], task=task))

    def _think(self, task: str, history: list[Step], step: Step, later: list[Step]) -> None:
        with self._working_on(step, "thought") as annotator:
            thought = write_thought(annotator, StepPictures(self._episode, step), task, history, step, later)
            self._episode.annotate("thoughts", Annotation(step.id, self._plan.makers["thoughts"], thought=thought))

    def _branch(self, task: str, history: list[Step], entry: Annotated) -> None:
        step = entry.step
        with self._working_on(step, "branch") as annotator:
            screenshot = StepPictures(self._episode, step).plain()
            for _ in range(self._plan.branches_wanted(entry)):
                branch = write_branch(
                    annotator, screenshot, task, history, step, [other for other, _ in entry.branches]
                )
                self._episode.annotate("branches", Annotation(step.id, self._plan.makers["branches"], branch=branch))

    def _finder(self, step: Step) -> Finder:
        if self._models.pointer is None:
            return find_by_ocr
        model, dialect = self._models.pointer
        return partial(find_by_pointing, Remembered(model, self._answers, step.id), dialect)

    @contextmanager
    def _working_on(self, step: Step, what: str) -> Iterator[Annotator]:
        try:
            yield Annotator(Remembered(self._models.annotator, self._answers, step.id), self._plan.prompts)
            self._faults_in_a_row = 0
        except ModelError as error:
            self._whole = False
            self._faults_in_a_row = 0 if isinstance(error, NoUsableAnswer) else self._faults_in_a_row + 1
            self._problem(f"step {step.id} has no {what}. {error.problem}")
            if self._faults_in_a_row == MAX_FAULTS_IN_A_ROW:
                raise ModelError("The server keeps failing, so the rest was left.", error.remedy) from error
