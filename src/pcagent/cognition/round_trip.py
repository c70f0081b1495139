"""Tests a description: given only that and the unmarked frame, does the grounder come back to the target?"""

from collections.abc import Callable

from pcagent.cognition.pictures import StepPictures
from pcagent.core.errors import ModelError
from pcagent.core.geometry import Point
from pcagent.core.screen import Element
from pcagent.grounding.dialects import Dialect, OutOfRange
from pcagent.grounding.ocr import OcrSource
from pcagent.grounding.picture import Picture
from pcagent.grounding.pointing import question
from pcagent.grounding.results import Candidate, Search
from pcagent.models.protocol import Jpeg, Message, Model
from pcagent.store.schema import MISMATCH, RoundTrip

# The grounder's first proposal. It needs no verifying, since here the truth is known.
Finder = Callable[[StepPictures, str], Point | None]

# With no box to go by, these shares of the frame's width are surely the same place, and surely another.
NEAR, FAR = 0.025, 0.25
_SLACK = 4


def find_by_ocr(source: OcrSource, pictures: StepPictures, description: str) -> Point | None:
    proposal = pictures.apply(lambda frame: next(source.propose(Search(Picture(frame), description)), None))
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
