"""Narrows candidates by what the tail of a description says of its target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import inf

from pcagent.core.geometry import Size
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.grounding.clauses import Clause, clauses_of
from pcagent.grounding.containers import ROLE_WORDS, dialog_of, inside, is_on_the_other_side, members
from pcagent.grounding.description import Capitalised, Quote, Tokens, kind_at, plain, words_of
from pcagent.grounding.layout import MARGIN, NEAR, gap, in_reading_order, is_between, least
from pcagent.grounding.names import is_icon
from pcagent.grounding.remarks import explained, shows, telling
from pcagent.grounding.tables import rows_of
from pcagent.grounding.vocabulary import ARTICLES, PLACES, STATES

# Their labels are part of them, so "the box next to Bold" is the one named Bold.
_SELF_LABELLED = (Role.CHECK_BOX, Role.RADIO_BUTTON, Role.CHECK_MENU_ITEM, Role.RADIO_MENU_ITEM)


class Known(Enum):
    """What the candidates are known by. The less that is, the more of the tail must bear them out."""

    BY_LABEL = auto()  # The tail must not contradict them.
    BY_GUESS = auto()  # As an icon is by its look: what the tail names must have something to do with them.
    BY_KIND = auto()  # Whatever the tail names must be on the screen, and pick them out.


@dataclass(frozen=True)
class Narrowed:
    """`anchored` says that a relation to another element picked them, which is as good as a name."""

    elements: list[Element]
    anchored: bool = False
    objection: str = ""


def narrow(candidates: list[Element], tail: Tokens, everything: Sequence[Element], known: Known) -> Narrowed:
    if "not" in tail and tail[(at := tail.index("not")) + 1 :][:2] == ("the", "one"):
        others = narrow(candidates, tail[at + 3 :], everything, known).elements
        return narrow([e for e in candidates if e not in others], tail[:at], everything, known)
    clauses = list(clauses_of(tail))
    narrowed = Narrowed([e for e in candidates if not is_on_the_other_side(e, clauses, everything)])
    # A value is as good as a label. Other remarks come last: once a relation has picked the element, they only add.
    for clause in sorted(clauses, key=lambda clause: (not clause.gives_value, clause.is_remark)):
        if clause.is_remark:
            step = _remarked(narrowed.elements, clause, everything, Known.BY_LABEL if narrowed.anchored else known)
        elif known is Known.BY_KIND and (numbered := _numbered(narrowed.elements, clause)):
            step, known = Narrowed(numbered, anchored=True), Known.BY_LABEL
        elif clause.relation == "in" and not (clause.tokens[-1:] == ("row",) and clause.name):
            step = _contained(narrowed.elements, clause, everything, known)
        else:
            step = _placed(narrowed.elements, clause, everything, known)
        if not step.elements:
            return Narrowed([], objection=" ".join(words_of(clause.tokens if narrowed.elements else tail)))
        if clause.gives_value and step.anchored:
            known = Known.BY_LABEL
        narrowed = Narrowed(step.elements, narrowed.anchored or step.anchored)
    return narrowed


def furthest(candidates: list[Element], tail: Tokens, screen: Size) -> list[Element]:
    """Those that lie furthest the way that words such as "top right" point."""
    pulls = [PLACES[t] for clause in clauses_of(tail) if clause.relation == "in" for t in clause.tokens if t in PLACES]
    across, down = sum(pull[0] for pull in pulls), sum(pull[1] for pull in pulls) * screen.width / screen.height
    return least(candidates, lambda element: -across * element.box.centre.x - down * element.box.centre.y)


def _numbered(candidates: list[Element], clause: Clause) -> list[Element]:
    """ "The thumbnail of slide 3" is the one that is named "Slide 3"."""
    said = words_of(clause.tokens)
    if clause.relation not in ("in", "for") or len(said) < 2 or not said[-1].isdecimal():
        return []
    return [element for element in candidates if plain(element.name) == said]


def _remarked(candidates: list[Element], clause: Clause, everything: Sequence[Element], known: Known) -> Narrowed:
    if clause.gives_value:
        if showing := [element for element in candidates if shows(element, clause)]:
            return Narrowed(showing, anchored=True)
        unreported = all(shows(element, clause) is None for element in candidates)
        return Narrowed(candidates if unreported and known is not Known.BY_KIND else [])
    if not telling(clause) or set(clause.tokens) - {"is", "currently"} <= STATES.keys():
        return Narrowed(candidates)
    if known is Known.BY_KIND:
        return Narrowed([])
    best = least(candidates, lambda element: -2 * MARGIN * explained(element, clause, everything))
    if known is not Known.BY_GUESS or clause.relation != "purpose":
        return Narrowed(best)
    cited = replace(clause, tokens=tuple(token for token in clause.tokens if isinstance(token, Quote | Capitalised)))
    needed = cited if telling(cited) else clause
    return Narrowed([element for element in best if explained(element, needed, everything)])


def _contained(candidates: list[Element], clause: Clause, everything: Sequence[Element], known: Known) -> Narrowed:
    kept = inside(candidates, clause, everything)
    if clause.ordinal is not None and "tab" in clause.tokens:
        return Narrowed(in_reading_order(kept)[clause.ordinal :][:1])
    if not clause.name or set(clause.tokens) & ROLE_WORDS.keys():
        return Narrowed(kept)
    group = members(clause, everything)
    if held := [e for e in kept if e in group or (known is Known.BY_KIND and plain(e.text) == clause.name)]:
        return Narrowed(held, anchored=True)
    if (group and clause.cites) or (clause.quotes and not _anchors(clause, everything)):
        return Narrowed([])
    # A section may be only a caption above its contents, and a row only one beside them.
    if len(kept) > 1 and (near := _related(kept, replace(clause, relation="for"), everything)):
        kept = near
    elif known is Known.BY_LABEL and (len(kept) > 1 or all(map(is_icon, kept))):
        known = Known.BY_GUESS  # The place was to say which, as in "the Close button of the cookie banner".
    if known is Known.BY_KIND:
        return Narrowed(_related(kept, replace(clause, relation="row"), everything) or [], anchored=True)
    return Narrowed([e for e in kept if known is Known.BY_LABEL or explained(e, clause, everything)])


def _placed(candidates: list[Element], clause: Clause, everything: Sequence[Element], known: Known) -> Narrowed:
    related = _related(candidates, clause, everything)
    if related is not None:
        return Narrowed(related, anchored=True)
    if clause.relation == "for" and known is Known.BY_GUESS:
        return _remarked(candidates, replace(clause, relation="purpose"), everything, known)
    return Narrowed([] if known is Known.BY_KIND else candidates)


def _related(candidates: list[Element], clause: Clause, everything: Sequence[Element]) -> list[Element] | None:
    """Those nearest the element that the clause names. None if it names nothing that can be checked."""
    relation = "row" if clause.relation == "in" else clause.relation
    if relation == "between":
        return _between(candidates, clause.tokens, everything)
    if relation == "row" and clause.ordinal is not None:
        return _in_row(candidates, clause.ordinal, everything)
    group = members(clause, everything) if relation in ("below", "for") else ()
    if (grouped := [e for e in candidates if e in group]) or (group and relation == "below" and clause.cites):
        return grouped
    anchors = _anchors(clause, everything)
    if not anchors:
        unsettled = len(candidates) > 1 and bool(clause.name) and relation != "for"
        return [] if relation == "row" or clause.cites or unsettled else None
    if relation in ("beside", "for", "left") and (
        own := [e for e in candidates if e in anchors and e.role in _SELF_LABELLED]
    ):
        return own if relation != "left" else None

    def distance(element: Element) -> float:
        others = (anchor for anchor in anchors if anchor is not element and dialog_of(anchor) == dialog_of(element))
        return min((gap(relation, element.box, anchor.box) for anchor in others), default=inf)

    placed = [element for element in candidates if distance(element) < inf]
    if not placed and relation != "row" and len(candidates) == 1 and not clause.cites:
        return None  # Its name is enough, and people are loose about what is next to what.
    return least(placed, distance)


def _in_row(candidates: list[Element], nth: int, everything: Sequence[Element]) -> list[Element] | None:
    """Where there is no table, each candidate is taken to have a row of its own."""
    rows = rows_of(everything)
    if rows:
        return [e for e in candidates for row in rows[nth:][:1] if row.contains(e.box.centre)]
    return in_reading_order(candidates)[nth:][:1] if len(candidates) > 1 else None


def _between(candidates: list[Element], tokens: Tokens, everything: Sequence[Element]) -> list[Element] | None:
    """A name may hold "and" itself, so each is tried as the one that parts the two."""
    for at in (at for at, token in enumerate(tokens) if token == "and"):
        ones, others = (_anchors(Clause("between", half), everything) for half in (tokens[:at], tokens[at + 1 :]))
        pairs = [(one.box, other.box) for one in ones for other in others]
        # The same names may stand elsewhere too, so the two that are closest together are taken.
        for pair in sorted(pairs, key=lambda pair: pair[0].centre.distance(pair[1].centre)):
            if between := [e for e in candidates if e.box not in pair and is_between(e.box, *pair)]:
                return between
        if pairs:
            return []
    return None


def _anchors(clause: Clause, everything: Sequence[Element]) -> list[Element]:
    """The elements of that name or, failing that, those whose names hold it."""
    tokens = tuple(token for token in clause.tokens if isinstance(token, Quote) or token not in ARTICLES)
    kindless = next((tokens[:end] for end in range(1, len(tokens)) if kind_at(tokens, end)[0]), tokens)
    after_kind = tokens[kind_at(tokens, 0)[1] :]
    names = [name for name in (clause.name, *map(words_of, (tokens, kindless, after_kind))) if name]
    # Without "shipment" in "shipment SH-2042", or "number" in "the number 80".
    names += [name[1:] for name in names if not clause.quotes and (len(name) > 2 or (name[1:] and name[1].isdigit()))]
    names += [(*name[:-1], name[-1].removesuffix("'s")) for name in names]
    captions = ((e, caption) for e in everything if not e.covered for caption in (e.name, e.text) if caption)
    visible = [(element, plain(caption)) for element, caption in captions]
    return [element for element, caption in visible if caption in names] or [
        element
        for element, caption in visible
        if any(caption[at : at + len(name)] == name for name in names for at in range(len(caption)))
        and element.box.height < NEAR / 4
    ]
