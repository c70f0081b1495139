"""Candidates from the names and roles that programs report."""

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process, utils

from pcagent.core.geometry import Size
from pcagent.core.screen import Element, Observation
from pcagent.desktop.protocols import Scene
from pcagent.grounding.describe import describe
from pcagent.grounding.description import Description, Reading, pull
from pcagent.grounding.results import Candidate, Hint, NotFound
from pcagent.grounding.vocabulary import ORDINALS

# The centre first; the others are for an element whose centre is under something else.
_SPOTS = ((0.5, 0.5), (0.15, 0.5), (0.85, 0.5), (0.5, 0.15), (0.5, 0.85))
_NEAREST = 5
_ADVICE = " Quote its label, or for an icon the name that its tooltip would show."


class AccessibilitySource:
    name = "accessibility"

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def propose(self, description: Description, seen: Observation, hint: Hint | None) -> Iterator[Candidate | NotFound]:
        cell = description.cell and self._scene.cell(*description.cell)
        chosen = cell or choose(description, self._scene.elements(), seen.size, hint)
        if isinstance(chosen, NotFound):
            yield chosen
            return
        if hint:
            yield Candidate(chosen.box.point_at(*hint.element.box.fractions(hint.point)), chosen)
        for spot in _SPOTS:
            yield Candidate(chosen.box.point_at(*spot), chosen)


def choose(
    description: Description, elements: Sequence[Element], screen: Size, hint: Hint | None
) -> Element | NotFound:
    """The one element that the description means."""
    readings = {element: reading for element in elements if (reading := description.read(element))}
    if hint:
        readings = {element: reading for element, reading in readings.items() if element.role == hint.element.role}
    if not readings:
        return NotFound("absent", f"Nothing on the screen fits that description.{_nearest(description, elements)}")
    best_name = max(reading.named for reading in readings.values())
    named = [element for element, reading in readings.items() if reading.named == best_name]
    exposed = [element for element in named if not element.covered]
    if not exposed:
        return NotFound("unusable", f"{_capital(named[0])} is behind another window or a dialog.")

    def rank(element: Element) -> tuple[float, ...]:
        kin = len(set(element.ancestors) & set(hint.element.ancestors)) if hint else 0
        return (*readings[element].rank, kin, _placement(element, readings[element], screen))

    top = max(map(rank, exposed))
    best = _innermost([element for element in exposed if rank(element) == top])
    best.sort(key=lambda element: (element.box.top, element.box.left))
    if (ordinal := readings[best[0]].ordinal) is not None:
        if ordinal >= len(best):
            return NotFound("absent", f"Only {len(best)} of those can be seen.")
        best = [best[ordinal]]
    if len(best) > 1:
        options = "; ".join(
            f"the {nth}{_whereabouts(element)}" for nth, element in zip(ORDINALS, best[:_NEAREST], strict=False)
        )
        example = describe(best[1]).replace("the", "the second", 1)
        return NotFound("ambiguous", f"That fits {len(best)} elements: {options}. Say which, such as: {example}.")
    if not best[0].enabled:
        return NotFound("unusable", f"{_capital(best[0])} is disabled.")
    return best[0]


def _placement(element: Element, reading: Reading, screen: Size) -> float:
    across, down = pull(reading.rest)
    return across * element.box.centre.x / screen.width + down * element.box.centre.y / screen.height


def _innermost(elements: list[Element]) -> list[Element]:
    """Of a link and the heading that holds nothing but it, a click on the inner one does for both."""
    by_box = {element.box: element for element in elements}
    return [e for box, e in by_box.items() if not any(box != other and box.encloses(other) for other in by_box)]


def _nearest(description: Description, elements: Sequence[Element]) -> str:
    captions = {str(element): element.caption for element in elements if element.caption and not element.covered}
    wanted = description.quoted_name or description.text
    near = process.extract(
        wanted, captions, scorer=fuzz.token_set_ratio, processor=utils.default_process, limit=_NEAREST, score_cutoff=50
    )
    return f" The nearest names: {'; '.join(label for _, _, label in near)}." if near else _ADVICE


def _whereabouts(element: Element) -> str:
    holder = next((ancestor for ancestor in element.ancestors if ancestor.name not in ("", element.name)), None)
    return (f' in "{holder.name}"' if holder else "") + f" at {element.box.centre}"


def _capital(element: Element) -> str:
    return str(element)[0].upper() + str(element)[1:]
