"""Candidates from a model that points at pictures."""

from collections.abc import Iterator

from PIL import ImageDraw

from pcagent.core.screen import Observation
from pcagent.grounding.description import Description
from pcagent.grounding.dialects import Dialect
from pcagent.grounding.results import Candidate, Hint, NotFound
from pcagent.models.protocol import Message, Model

MAX_CALLS = 3
BLOT_RADIUS = 20


class PointingSource:
    name = "pointing model"

    def __init__(self, model: Model, dialect: Dialect) -> None:
        self._model, self._dialect = model, dialect

    def propose(self, description: Description, seen: Observation, hint: Hint | None) -> Iterator[Candidate | NotFound]:
        picture = seen.frame.copy()
        prompt = self._dialect.prompt.format(description=description.text)
        for _ in range(MAX_CALLS):
            points = self._dialect.points(self._model.ask([Message("user", (picture, prompt))]).text, seen.size)
            if not points:
                yield NotFound("absent", "The pointing model does not see it.")
                return
            for point in points:
                yield Candidate(point)
                # Being asked for more means that it was rejected. Painted out, it will not be chosen again.
                picture = picture.copy()
                ImageDraw.Draw(picture).circle(point, BLOT_RADIUS, fill="grey")
