"""Tests a description: given only that and the unmarked frame, does the grounder come back to the target?"""

from PIL import Image

from pcagent.core.geometry import Point
from pcagent.core.screen import Element
from pcagent.grounding.grounder import Source
from pcagent.grounding.picture import Picture
from pcagent.grounding.results import Candidate, Search
from pcagent.store.schema import RoundTrip

# With no box to go by, these shares of the frame's width are surely the same place, and surely another.
NEAR, FAR = 0.025, 0.25
# A box over this share of the frame is a window or a page, and says nothing about what was hit inside it.
VAST = 0.5
_SLACK = 4


def round_trip(
    source: Source, frame: Image.Image, description: str, clicked: Point, element: Element | None
) -> tuple[RoundTrip, Point | None]:
    """The verdict, and where the grounder went. Its first proposal is taken unverified: the truth is known."""
    proposal = next(source.propose(Search(Picture(frame), description)), None)
    if not isinstance(proposal, Candidate):
        return "unchecked", None
    point, distance = proposal.point, proposal.point.distance(clicked) / frame.width
    inside = element is not None and element.box.grown(_SLACK).contains(point)
    if element and element.box.contains(clicked) and element.box.area <= VAST * frame.width * frame.height:
        return "confirmed" if inside else "astray", point
    return "confirmed" if distance <= NEAR else "astray" if distance > FAR and not inside else "unchecked", point
