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
from pcagent.store.schema import RoundTrip

TEMPLATES = ("target", "target_check", "target_rewrite", "target_advice", "again")
LONGEST = 300

_WORST_FIRST: tuple[RoundTrip, ...] = ("astray", "unchecked", "confirmed")
_APPROVAL = re.compile(
    r"\**(ok(ay)?|yes|correct|正确|是的?)\**($|[.,!，。！\n])|.{0,60}\bis (correct|right|accurate)\W*$", re.IGNORECASE
)


def describe_targets(
    teacher: Teacher, find: Finder, shot: Shot, step: Step, task: str
) -> tuple[tuple[str, ...], RoundTrip]:
    """A drag's verdict is the worse of its two ends'."""

    def describe(point: Point, element: Element | None, end: str | None) -> tuple[str, RoundTrip]:
        hint = element if element and element.caption else None
        ask = partial(teacher.ask, task=task, kind=step.action.kind, end=end, element=hint)
        read = partial(_description, own_words=f"{task} {hint.caption if hint else ''}")
        pictures = list(shot.at(point, element))
        draft = ask("target", pictures, read)
        text = ask(
            "target_check", pictures, lambda said: draft if _APPROVAL.match(said) else read(said), description=draft
        )
        went = find(shot, text)
        if went and judge(went, point, element, shot.size) == "astray":
            text = ask("target_rewrite", [*pictures, shot.at(went)[1]], read, description=text)
            went = find(shot, text)
        return text, judge(went, point, element, shot.size)

    ends = ("start", "end") if isinstance(step.action, Drag) else (None,)
    texts, verdicts = zip(*map(describe, points_of(step.action), step.aimed_at, ends), strict=True)
    return texts, min(verdicts, key=_WORST_FIRST.index)


def _description(answer: str, own_words: str) -> str:
    text = sentence(answer, "(?:corrected )?(?:description|描述)", LONGEST).rstrip(".。")
    if wrapped := re.fullmatch(r'["“]((?:the|a|an) [^"“”]*)["”]', text, re.IGNORECASE):
        text = wrapped[1]
    refuse_marks(text, own_words)
    if re.search(r"\(\s*\d+\s*,\s*\d+\s*\)", text) and text not in own_words:
        raise Objection("It gives coordinates.", "Say in words what the thing is, and where.")
    if re.fullmatch(r"\W*(no|yes|none|unknown|否|不是)?\W*", text, re.IGNORECASE) or "element:" in text:
        raise Objection("That is no description.", "Write only the phrase that names the target.")
    return re.sub(r"^(The|An?)\b", lambda article: article[0].lower(), text)
