"""Candidates from the names and roles that programs report."""

from collections.abc import Iterator
from string import ascii_uppercase

from pcagent.core.geometry import Point
from pcagent.core.screen import cell_address
from pcagent.grounding.choice import choose
from pcagent.grounding.parts import Part
from pcagent.grounding.results import Candidate, NotFound, Search

# The centre first; the others are for an element whose centre is under something else.
_SPOTS: tuple[tuple[float, float], ...] = ((0.5, 0.5), (0.15, 0.5), (0.85, 0.5), (0.5, 0.15), (0.5, 0.85))
_HEADER_REACH = 9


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
            yield _header(search) or _behind_dialog(search, chosen)
        elif part:
            yield Candidate(part.of(chosen.box), chosen)
        else:
            spots = _SPOTS[1:] if chosen.role == "spin button" else _SPOTS  # Its centre may be its minus button.
            if hint and hint.element:
                spots = (hint.element.box.fractions(hint.point), *spots)
            yield from (Candidate(chosen.box.point_at(*spot), chosen) for spot in spots)


def _behind_dialog(search: Search, refusal: NotFound) -> NotFound:
    """Windows that take no input are read only to give the reason."""
    if refusal.verdict == "absent" and (blocked := search.scene.elements(blocked=True)):
        there = choose(search.description, blocked, search.size)
        if isinstance(there, NotFound) and there.verdict == "unusable":
            return NotFound("absent", f"{refusal.reason} {there.reason}")
    return refusal


def _header(search: Search) -> Candidate | None:
    """Calc does not report the headers of its rows and columns, but they adjoin the cells."""
    column, row = search.description.header
    cells = [cell for cell in search.elements if cell.role == "table cell" and cell_address(cell.name)]
    for cell in cells if (column or row) and not any(cell.covered for cell in cells) else ():
        if cell.name.rstrip("0123456789") == column:
            return Candidate(
                Point(cell.box.centre.x, cell.box.top - _HEADER_REACH), evidence=f"it is above {cell.name}"
            )
        if cell.name.lstrip(ascii_uppercase) == row:
            return Candidate(
                Point(cell.box.left - _HEADER_REACH, cell.box.centre.y), evidence=f"it is beside {cell.name}"
            )
    return None


def _in_text(search: Search, part: Part, text: str) -> Candidate | NotFound:
    places = search.scene.find_text(text)
    if len(places) > 1:
        return NotFound("ambiguous", f'"{text}" stands in {len(places)} places. Quote more of the text.')
    if not places:
        return NotFound("absent", f'No program reports the text "{text}".')
    return Candidate(part.of(*places[0]), evidence=f'the program reports "{text}" there')
