"""Candidates from the names and roles that programs report."""

from collections.abc import Iterator

from pcagent.grounding.choice import choose
from pcagent.grounding.parts import Part
from pcagent.grounding.results import Candidate, NotFound, Search

# The centre first; the others are for an element whose centre is under something else.
_SPOTS = ((0.5, 0.5), (0.15, 0.5), (0.85, 0.5), (0.5, 0.15), (0.5, 0.85))


class AccessibilitySource:
    name = "accessibility"

    def propose(self, search: Search) -> Iterator[Candidate | NotFound]:
        hint, part = search.hint, search.part
        if hint and not hint.element:
            return
        if part and part.text:
            yield _in_text(search, part, part.text)
            return
        chosen = choose(search.description, search.elements, search.size, hint.element if hint else None)
        if isinstance(chosen, NotFound):
            yield chosen
        elif part:
            yield Candidate(part.of(chosen.box), chosen)
        else:
            spots = (hint.element.box.fractions(hint.point), *_SPOTS) if hint and hint.element else _SPOTS
            yield from (Candidate(chosen.box.point_at(*spot), chosen) for spot in spots)


def _in_text(search: Search, part: Part, text: str) -> Candidate | NotFound:
    places = search.scene.find_text(text)
    if len(places) > 1:
        return NotFound("ambiguous", f'"{text}" stands in {len(places)} places. Quote more of the text.')
    if not places:
        return NotFound("absent", f'No program reports the text "{text}".')
    return Candidate(part.of(*places[0]), evidence=f'the program reports "{text}" there')
