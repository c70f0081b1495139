"""Has a model describe what a step was aimed at: it writes, checks, and rewrites what leads the grounder astray."""

import re
from functools import partial

from pcagent.cognition.asking import Objection, Teacher, refuse_marks, sentence
from pcagent.cognition.round_trip import Finder, judge
from pcagent.cognition.shot import Shot
from pcagent.core.actions import Drag, points_of
from pcagent.core.geometry import Point
from pcagent.core.screen import Element
from pcagent.core.steps import Step
from pcagent.core.words import words
from pcagent.store.schema import RoundTrip

TEMPLATES = ("target", "target_check", "target_rewrite", "target_advice", "again")
LONGEST = 300

_WORST_FIRST: tuple[RoundTrip, ...] = ("astray", "unchecked", "confirmed")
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


def describe_targets(
    teacher: Teacher, find: Finder, shot: Shot, step: Step, task: str
) -> tuple[tuple[str, ...], RoundTrip]:
    """A drag's verdict is the worse of its two ends'."""

    def describe(point: Point, element: Element | None, end: str | None) -> tuple[str, RoundTrip]:
        hint = element if element and element.caption and not shot.is_vast(element) else None
        ask = partial(teacher.ask, task=task, kind=step.action.kind, end=end, element=hint)
        read = partial(_description, own_words=f"{task} {hint.caption if hint else ''}")
        pictures = list(shot.at(point, shot.outline(element)))
        draft = ask("target", pictures, read)
        text = ask("target_check", pictures, lambda said: draft if _approves(said) else read(said), description=draft)
        went = find(shot, text)
        if went and judge(went, point, element, shot) == "astray":
            text = ask("target_rewrite", [*pictures, shot.at(went)[0]], read, description=text)
            went = find(shot, text)
        return text, judge(went, point, element, shot)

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
