"""Has a model describe what a step was aimed at: it writes, checks, and rewrites what leads the grounder astray."""

import re
from collections.abc import Callable
from functools import partial

from PIL import Image

from pcagent.cognition.asking import Objection, Teacher, picture, refuse_marks, sentence
from pcagent.cognition.round_trip import round_trip
from pcagent.core.actions import Drag, points_of
from pcagent.core.geometry import Point
from pcagent.core.screen import Element
from pcagent.core.steps import Step
from pcagent.grounding.grounder import Source
from pcagent.models.protocol import Jpeg
from pcagent.store.schema import RoundTrip
from pcagent.vision.marks import close_up, marked

TEMPLATES = ("target", "target_check", "target_rewrite", "target_advice", "again")
LONGEST = 300

_WORST_FIRST: tuple[RoundTrip, ...] = ("astray", "unchecked", "confirmed")
_APPROVAL = re.compile(
    r"\**(ok(ay)?|yes|correct|正确|是的?)\**($|[.,!，。！\n])|.{0,60}\bis (correct|right|accurate)\W*$", re.IGNORECASE
)


def describe_targets(
    teacher: Teacher, grounder: Source, frame: Callable[[], Image.Image], step: Step, task: str
) -> tuple[tuple[str, ...], RoundTrip]:
    """`frame` is a function so that no call waits with a decoded picture in hand."""
    ends = ("start", "end") if isinstance(step.action, Drag) else (None,)
    results = [
        _describe(teacher, grounder, frame, point, element, {"task": task, "kind": step.action.kind, "end": end})
        for point, element, end in zip(points_of(step.action), step.aimed_at, ends, strict=True)
    ]
    return tuple(text for text, _ in results), min((verdict for _, verdict in results), key=_WORST_FIRST.index)


def _describe(
    teacher: Teacher,
    grounder: Source,
    frame: Callable[[], Image.Image],
    point: Point,
    element: Element | None,
    facts: dict[str, str | None],
) -> tuple[str, RoundTrip]:
    ask = partial(teacher.ask, **facts, element=element if element and element.caption else None)
    read = partial(_description, own_words=f"{facts['task']} {element.caption if element else ''}")
    pictures = _pictures(frame(), point, element)
    draft = ask("target", pictures, read)
    text = ask("target_check", pictures, lambda said: draft if _APPROVAL.match(said) else read(said), description=draft)
    verdict, went = round_trip(grounder, frame(), text, point, element)
    if verdict == "astray" and went:
        elsewhere = Jpeg.of(close_up(marked(frame(), [went]), went, zoom=1)[1])
        text = ask("target_rewrite", [*pictures, elsewhere], read, description=text)
        verdict, _ = round_trip(grounder, frame(), text, point, element)
    return text, verdict


def _pictures(frame: Image.Image, point: Point, element: Element | None) -> list[Jpeg]:
    shown = marked(frame, [point], [element.box] if element else [])
    return [picture(shown), picture(close_up(shown, point, zoom=2)[1])]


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
