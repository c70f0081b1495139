"""Candidates from the names and roles that programs report."""

import re
from collections.abc import Iterator
from string import ascii_uppercase

from pcagent.core.geometry import Box, Point
from pcagent.core.roles import Role
from pcagent.core.screen import Element, cell_address
from pcagent.grounding.choice import choose
from pcagent.grounding.description import Description
from pcagent.grounding.parts import Part
from pcagent.grounding.results import Candidate, NotFound, Search
from pcagent.grounding.vocabulary import BUTTON, CELLS, TEXT
from pcagent.vision.icons import ink_of

# For an element of which some part is under something else.
SPOTS = ((0.5, 0.5), (0.15, 0.5), (0.85, 0.5), (0.5, 0.15), (0.5, 0.85))
_HEADER_REACH = 9
_TALLEST_LINE = 34
# For its height, the arrow of a split button is narrower than the first; with its button, wider than the second.
_ARROW_ASPECT, _SPLIT_ASPECT = 0.75, 1.2
_GRIPPED_AT_LEFT = (Role.CHECK_BOX, Role.RADIO_BUTTON, Role.TOGGLE_BUTTON, Role.SPIN_BUTTON)
_MORE = r"plus|increases?|increments?|raises?|\+|up arrow"
_LESS = r"minus|decreases?|decrements?|lowers?|reduces?|[-−]|down arrow"
_STEPPER = re.compile(
    rf"""(?:the )?(?:button (?:that|to) )?["“]?(?:(?P<more>{_MORE})|{_LESS})["”]?(?: \(.\))?(?: sign)?(?: button)? """
    rf"(?:(?:of|for|in|on|next to|beside|to the right of|(?:that|to) (?:{_MORE}|{_LESS})) )?"
    r"(?P<owner>.+?)(?: row| value)?",
    re.IGNORECASE,
)

_LEAST_SHARE = 0.15

_CORNER_CELL = re.compile(
    r"(?:the )?(?:empty )?(?P<which>first|last|(?:top|upper|bottom|lower)[ -](?:left|right)) (?:table )?cell"
    r"(?: (?:of|in) the (?:new |empty )?table)?(?: on the slide)?",
    re.IGNORECASE,
)
# Nearer its edge, a press takes hold of a table's border.
_INTO_A_CELL = 10


class AccessibilitySource:
    name = "accessibility"

    def propose(self, search: Search) -> Iterator[Candidate | NotFound]:
        part = search.part
        if part and part.text:
            yield _in_text(search, part, part.text)
            return
        chosen = choose(search.description, search.elements, search.size, search.looks)
        is_a_button = isinstance(chosen, Element) and chosen.role in BUTTON.roles
        if not is_a_button and (unreported := unreported_part(search)):
            yield unreported
        elif isinstance(chosen, NotFound):
            yield _passage(search, chosen) or _behind_dialog(search, chosen)
        elif part and part.arrow:
            yield _arrow_of(chosen, part, search)
        elif part:
            yield Candidate(part.of(chosen.box), chosen)
        else:
            yield from _on_its_words(chosen, search)
            yield from (Candidate(chosen.box.point_at(*spot), chosen) for spot in (grip(chosen), *SPOTS))


def unreported_part(search: Search) -> Candidate | None:
    """What its program does not report, but whose place follows from something that it does."""
    return _header(search) or _stepper(search) or _corner_of_table(search)


def grip(element: Element) -> tuple[float, float]:
    """Where a click is surest. A check box's row runs on past its label, and an expander's box holds its contents."""
    box = element.box
    if element.role in _GRIPPED_AT_LEFT and box.width > 3 * box.height:
        reach = min(box.height, _TALLEST_LINE) / 2
        return reach / box.width, reach / box.height
    if element.role == Role.TABLE_COLUMN_HEADER and box.height > _TALLEST_LINE:  # It may hold a filter under its name.
        return 0.5, 0.3
    return 0.5, 0.5


def _on_its_words(element: Element, search: Search) -> Iterator[Candidate]:
    """The box of a paragraph runs on past its text, and that of a text box holds other lines too.

    In the middle of an empty placeholder, Impress has buttons that it does not report.
    """
    prompt = element.text if element.role == Role.TEXT_BOX else ""
    text = search.description.quotation or prompt
    if element.role in (Role.PARAGRAPH, Role.HEADING, Role.TEXT_BOX) and element.editable and text:
        points = (Part("").of(*ends) for ends in search.scene.find_text(text))
        yield from (Candidate(point, element) for point in points if element.box.contains(point))


def _arrow_of(owner: Element, part: Part, search: Search) -> Candidate | NotFound:
    """It may be reported apart, just past its owner. If not, it is the owner's right end, but a square has none."""
    point = Point(owner.box.right + owner.box.height // (2 if owner.editable else 4), owner.box.centre.y)
    for element in search.elements:
        is_arrow = owner.editable or element.box.width < _ARROW_ASPECT * element.box.height
        if element.role in (Role.TOGGLE_BUTTON, Role.COMBO_BOX) and is_arrow and element.box.contains(point):
            return Candidate(point, element)
    if owner.editable or owner.box.width < _SPLIT_ASPECT * owner.box.height:
        return NotFound("absent", f"No arrow is reported beside {owner}.")
    return Candidate(part.of(owner.box), owner)


def _stepper(search: Search) -> Candidate | None:
    """A spin button is reported whole. Its buttons are two squares at its end, or two arrows one above the other."""
    if not (found := _STEPPER.fullmatch(search.text)):
        return None
    spinners = [element for element in search.elements if element.role == Role.SPIN_BUTTON or not element.editable]
    owner = choose(
        Description(found["owner"] + " spinner" * (not Description(found["owner"]).head.kind)), spinners, search.size
    )
    if isinstance(owner, NotFound) or owner.role != Role.SPIN_BUTTON:
        return None
    box, more = owner.box, bool(found["more"])
    if box.height > box.width:
        return Candidate(box.point_at(0.5, 0.12 if more else 0.88), owner)
    plus = box._replace(left=box.right - box.height)
    minus = plus.moved(-box.height, 0)
    if any(search.looks(square).get(sign, 0) > _LEAST_SHARE for square, sign in ((plus, "plus"), (minus, "minus"))):
        return Candidate((plus if more else minus).centre, owner)
    arrows = Box(box.right - box.height // 2, box.top, box.right, box.bottom)
    return (
        Candidate(arrows.point_at(0.4, 0.28 if more else 0.72), owner)
        if ink_of(search.seen.frame, arrows) is not None
        else None
    )


def _passage(search: Search, refusal: NotFound) -> Candidate | None:
    """A line that is quoted may be one of many in an element, or lie further in than its text is reported."""
    if refusal.verdict != "absent" or not (quotation := search.description.quotation):
        return None
    target = search.description.parsed()
    if target.head.kind is TEXT and " " in quotation and not any(clause.cites for clause in target.clauses):
        points = [Part("").of(*ends) for ends in search.scene.find_text(quotation)]
        holders = [e for e in search.elements if e.editable and len(points) == 1 and e.box.contains(points[0])]
        if holders:
            return Candidate(points[0], min(holders, key=lambda holder: holder.box.area))
    return None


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
    cells = [cell for cell in search.elements if cell.role == Role.TABLE_CELL and cell_address(cell.name)]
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


def _corner_of_table(search: Search) -> Candidate | None:
    """Impress reports a table in a placeholder as one object, with no cells."""
    tables = [e for e in search.elements if _is_table(e) and not e.covered]
    if not (found := _CORNER_CELL.fullmatch(search.text)) or len(tables) != 1:
        return None
    which, inner = found["which"].lower(), tables[0].box.grown(-_INTO_A_CELL)
    across, down = bool(re.search("right|last", which)), bool(re.search("bottom|lower|last", which))
    corner = inner.point_at(across, down)
    cells = [e for e in search.elements if e.role in CELLS and tables[0].box.contains(e.box.centre)]
    if not cells:
        return Candidate(corner, tables[0]) if tables[0].role == Role.EMBEDDED else None
    cell = min(cells, key=lambda cell: cell.box.point_at(across, down).distance(corner))
    return Candidate(cell.box.centre, cell)


def _is_table(element: Element) -> bool:
    return element.role == Role.TABLE or (element.role == Role.EMBEDDED and element.name.endswith("Table"))


def _in_text(search: Search, part: Part, text: str) -> Candidate | NotFound:
    places = search.scene.find_text(text)
    if len(places) > 1:
        return NotFound("ambiguous", f'"{text}" stands in {len(places)} places. Quote more of the text.')
    if not places:
        return NotFound("absent", f'No program reports the text "{text}".')
    return Candidate(part.of(*places[0]), evidence=f'the program reports "{text}" there')
