"""Has a model describe what a step was aimed at, and tests that the grounder comes back to it from those words."""

import re
from collections.abc import Callable
from functools import partial

from pcagent.cognition.asking import Annotator, Objection, refuse_marks, sentence
from pcagent.cognition.pictures import StepPictures
from pcagent.core.actions import Drag, points_of
from pcagent.core.errors import ModelError
from pcagent.core.geometry import Point
from pcagent.core.screen import Element
from pcagent.core.steps import Step
from pcagent.core.words import words
from pcagent.grounding.accessibility import AccessibilitySource
from pcagent.grounding.dialects import Dialect, OutOfRange
from pcagent.grounding.picture import Picture
from pcagent.grounding.pointing import question
from pcagent.grounding.results import Candidate, Search
from pcagent.models.protocol import Jpeg, Message, Model
from pcagent.store.schema import MISMATCH, RoundTrip

TEMPLATES = ("target", "target_check", "target_rewrite", "target_advice", "again")
LONGEST = 300

_WORST_FIRST: tuple[RoundTrip, ...] = (MISMATCH, "unchecked", "confirmed")
# All of an answer's words, run together. Whatever else it says may be a reservation.
_APPROVAL = re.compile(
    r"(ok(ay)?|yes|是的?)*((it|that|this|all|everything|thedescription)(is|'s|looks)|描述)?(correct|right|accurate|正确)?"
)
_VERDICT = re.compile(
    r"^\W*(ok(ay)?|yes|no|(in)?correct|wrong|not quite|almost|不?正确|不?是的?|不对?|否)"
    r"\**([,.!:;，。！：]| ?[–—]| -| but\b)"
    r"|\b(is|are)(n['’]t| not)? ((in)?correct|(in)?accurate|wrong|right(?! \w))\b",
    re.IGNORECASE,
)

# The grounder's first proposal. It needs no verifying, since here the truth is known.
Finder = Callable[[StepPictures, str], Point | None]

# With no box to go by, these shares of the frame's width are surely the same place, and surely another.
NEAR, FAR = 0.025, 0.25
_SLACK = 4


def describe_targets(
    annotator: Annotator, find: Finder, pictures: StepPictures, step: Step, task: str
) -> tuple[tuple[str, ...], RoundTrip]:
    """A drag's verdict is the worse of its two ends'."""

    def describe(point: Point, element: Element | None, end: str | None) -> tuple[str, RoundTrip]:
        hint = element if element and element.caption and not pictures.is_vast(element) else None
        ask = partial(annotator.ask, task=task, kind=step.action.kind, end=end, element=hint)
        read = partial(_description, own_words=f"{task} {hint.caption if hint else ''}")
        shown = list(pictures.at(point, pictures.outline(element)))
        draft = ask("target", shown, read)
        text = ask("target_check", shown, lambda said: draft if _approves(said) else read(said), description=draft)
        went = find(pictures, text)
        if went and judge(went, point, element, pictures) == MISMATCH:
            text = ask("target_rewrite", [*shown, pictures.at(went)[0]], read, description=text)
            went = find(pictures, text)
        return text, judge(went, point, element, pictures)

    ends = ("start", "end") if isinstance(step.action, Drag) else (None,)
    texts, verdicts = zip(*map(describe, points_of(step.action), step.aimed_at, ends), strict=True)
    return texts, min(verdicts, key=_WORST_FIRST.index)


def _approves(answer: str) -> bool:
    said = "".join(words(answer))
    return bool(said and _APPROVAL.fullmatch(said))


def _description(answer: str, own_words: str) -> str:
    text = sentence(answer, "(?:corrected )?(?:description|描述)", LONGEST).rstrip(".。")
    if wrapped := re.fullmatch(r'["“]((?:the|a|an) [^"“”]*)["”]', text, re.IGNORECASE):
        text = wrapped[1]
    refuse_marks(text, own_words)
    if re.search(r"\(\s*\d+\s*,\s*\d+\s*\)", text) and text not in own_words:
        raise Objection("It gives coordinates.", "Say in words what the thing is, and where.")
    if _VERDICT.search(re.sub('["“].*?["”]', "label", text)):
        raise Objection("That is a verdict.", "Give one of the answers that were asked for, and nothing beside it.")
    if re.fullmatch(r"\W*(no|yes|none|unknown|否|不是)?\W*", text, re.IGNORECASE) or "element:" in text:
        raise Objection("That is no description.", "Write only the phrase that names the target.")
    return re.sub(r"^(The|An?)\b", lambda article: article[0].lower(), text)


def find_by_ocr(pictures: StepPictures, description: str) -> Point | None:
    proposal = pictures.apply(
        lambda frame: next(AccessibilitySource().propose(Search(Picture(frame), description)), None)
    )
    return proposal.point if isinstance(proposal, Candidate) else None


def find_by_pointing(model: Model, dialect: Dialect, pictures: StepPictures, description: str) -> Point | None:
    picture = pictures.apply(lambda frame: Jpeg.of(frame.resize(dialect.fitted(pictures.size))))
    reply = model.ask([Message("user", (picture, question(dialect, description, pictures.size)))])
    try:
        return next(iter(dialect.points(reply.answer, pictures.size)), None)
    except OutOfRange as error:
        raise ModelError(error.problem, error.remedy) from error


def judge(went: Point | None, clicked: Point, element: Element | None, pictures: StepPictures) -> RoundTrip:
    if went is None:
        return "unchecked"
    inside = element is not None and element.box.grown(_SLACK).contains(went)
    if (box := pictures.outline(element)) and box.contains(clicked):
        return "confirmed" if inside else MISMATCH
    distance = went.distance(clicked) / pictures.size.width
    return "confirmed" if distance <= NEAR else MISMATCH if distance > FAR and not inside else "unchecked"
