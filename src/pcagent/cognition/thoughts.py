"""Has a model write the thought behind a step, and refuses one that the person could not have had."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from pcagent.cognition.asking import Annotator, Objection, refuse_marks, sentence
from pcagent.cognition.pictures import StepPictures
from pcagent.core.actions import Action, Type, points_of, with_targets
from pcagent.core.steps import Step
from pcagent.core.words import is_chinese, words
from pcagent.store.schema import LOOK_AHEAD
from pcagent.vision.ocr import Reader

TEMPLATES = ("thought", "again")
# Each thought says how far the task has come, so the latest carry the gist of those before them.
REMEMBERED = 20
LONGEST = 1500

_OCR_LIKENESS = 85
_QUOTED = re.compile('["“](.+?)["”]')
_TALKS_OF_THE_RECORDING = re.compile(
    r"\b(subsequent|future|upcoming|later|following|next few|given|provided|recorded) (actions?|steps?) "
    r"(shows?|suggests?|indicates?|reveals?|tells?)|\b(according to|based on|judging by) the (subsequent|future|"
    r"upcoming|later|next|given|provided|recorded) (actions?|steps?)|\bthe (user|person) (click|typ|press|scroll|drag)"
    r"|根据(后续|接下来|给出)的?(操作|步骤|动作)",
    re.IGNORECASE,
)


def write_thought(
    annotator: Annotator,
    pictures: StepPictures,
    task: str,
    history: Sequence[Step],
    step: Step,
    later: Sequence[Step],
) -> str:
    recent = history[-REMEMBERED:]
    upcoming = [near for near in later[:LOOK_AHEAD] if near.id <= step.id + LOOK_AHEAD]
    known = " ".join([task, *(text for done in (*recent, step) for text in _facts(done))])

    def read(answer: str) -> str:
        thought = sentence(re.split(r"\n[ *#]*Action\**:", answer)[0], "(?:thought|思考|想法)", LONGEST)
        refuse_marks(thought, known)
        if found := _TALKS_OF_THE_RECORDING.search(thought):
            raise Objection(
                f'It says "{found[0]}".', "Write as the person, who knows of no recording and no later step."
            )
        if any(str(point) in thought for point in points_of(step.action)):
            raise Objection("It gives the action's pixels.", "Say in words what is there.")
        if fact := _foreseen(thought, known, upcoming, pictures):
            raise Objection(f'It knows "{fact}", which appears only later.', "Keep to what can be known now.")
        if is_chinese(task) and not re.search("[\u3400-\u9fff]", thought):
            raise Objection("It is not in the task's language.", "Write it in Chinese.")
        return thought

    values = {"task": task, "skipped": len(history) - len(recent), "history": recent, "step": step}
    return annotator.ask(
        "thought",
        [pictures.with_action()],
        read,
        **values,
        marked=bool(points_of(step.action)),
        upcoming=[_masked(near, known) for near in upcoming if near.action.kind != "finish"],
        will_need_facts=any(_types_something_new(far, task) for far in later),
    )


def _masked(step: Step, known: str) -> Action:
    """A later action without the labels that have not come up yet. Typed text stays: it was in the person's mind."""

    def mask(label: re.Match[str]) -> str:
        return label[0] if _spaced(label[1]) in _spaced(known) else '"…"'

    return with_targets(step.action, [_QUOTED.sub(mask, target) for target in step.targets])


def _types_something_new(step: Step, task: str) -> bool:
    return isinstance(step.action, Type) and not step.flags and _spaced(step.action.text) not in _spaced(task)


def _facts(step: Step) -> Iterator[str]:
    """The texts that the step shows to be on the screen, or in the person's mind."""
    if isinstance(step.action, Type):
        yield from step.action.text.splitlines()
    if step.view and step.view.window:
        yield step.view.window.title
    yield from (element.caption for element in step.elements if element)
    yield from (quoted for target in step.targets for quoted in _QUOTED.findall(target))


def _foreseen(thought: str, known: str, upcoming: Sequence[Step], pictures: StepPictures) -> str | None:
    """Anyone may expect a "Save As" dialog. A long phrase or a number must be in the task, past or screen."""
    said, known = _spaced(thought), _spaced(known)
    particular = (
        fact for step in upcoming for fact in _facts(step) if len(words(fact)) > 3 or re.search(r"\d{3}", fact)
    )
    suspects = [fact for fact in particular if _spaced(fact) in said and _spaced(fact) not in known]
    visible = _spaced(" ".join(line.text for line in pictures.apply(Reader().read))) if suspects else ""
    return next((fact for fact in suspects if not _is_legible(_spaced(fact), visible)), None)


def _is_legible(fact: str, visible: str) -> bool:
    return len(visible) >= len(fact) and fuzz.partial_ratio(fact, visible) >= _OCR_LIKENESS


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "
