"""Narrows candidates by what the tail of a description says of its target."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import inf

from pcagent.core.geometry import Size
from pcagent.core.screen import Element
from pcagent.grounding.clauses import Clause, clauses_of
from pcagent.grounding.description import Quote, Tokens, kind_at, plain, words_of
from pcagent.grounding.layout import MARGIN, NEAR, gap, in_reading_order, is_between, least, section_under
from pcagent.grounding.remarks import explained, shows, stems, telling
from pcagent.grounding.vocabulary import ARTICLES, DIALOGS, MENU_ITEMS, ORDINALS, PLACES, SEEN_TEXT, STATES

_ROLE_WORDS = {"toolbar": {"tool bar"}, "dialog": DIALOGS, "menu": {"menu"}, "status": {"statusbar"}}
_ROLE_WORDS |= {"submenu": {"menu"}}
_ROLE_WORDS |= {"page": {"document web"}, "form": {"document web"}, "tab": {"page tab", "page tab list"}}
# Their labels are part of them, so "the box next to Bold" is the one named Bold.
_SELF_LABELLED = ("check box", "radio button", "check menu item", "radio menu item")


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
    narrowed = Narrowed(candidates)
    # A value is as good as a label. Other remarks come last: once a relation has picked the element, they only add.
    for clause in sorted(clauses_of(tail), key=lambda clause: (not clause.gives_value, clause.is_remark)):
        if clause.is_remark:
            step = _remarked(narrowed.elements, clause, everything, Known.BY_LABEL if narrowed.anchored else known)
        elif clause.relation == "in" and not (clause.tokens[-1:] == ("row",) and clause.name):
            step = _contained(narrowed.elements, clause, everything, known)
        else:
            step = _placed(narrowed.elements, clause, everything, known)
        if not step.elements:
            return Narrowed([], objection=" ".join(words_of(clause.tokens)))
        if clause.gives_value and step.anchored:
            known = Known.BY_LABEL
        narrowed = Narrowed(step.elements, narrowed.anchored or step.anchored)
    return narrowed


def furthest(candidates: list[Element], tail: Tokens, screen: Size) -> list[Element]:
    """Those that lie furthest the way that words such as "top right" point."""
    pulls = [PLACES[t] for clause in clauses_of(tail) if clause.relation == "in" for t in clause.tokens if t in PLACES]
    across, down = sum(pull[0] for pull in pulls), sum(pull[1] for pull in pulls) * screen.width / screen.height
    return least(candidates, lambda element: -across * element.box.centre.x - down * element.box.centre.y)


def _remarked(candidates: list[Element], clause: Clause, everything: Sequence[Element], known: Known) -> Narrowed:
    if clause.gives_value:
        if showing := [element for element in candidates if shows(element, clause)]:
            return Narrowed(showing, anchored=True)
        unknown = [element for element in candidates if shows(element, clause) is None]
        return Narrowed(unknown if known is not Known.BY_KIND else [])
    if not telling(clause) or set(clause.tokens) - {"is", "currently"} <= STATES.keys():
        return Narrowed(candidates)
    if known is Known.BY_KIND:
        return Narrowed([])
    best = least(candidates, lambda element: -2 * MARGIN * explained(element, clause, everything))
    doubted = known is Known.BY_GUESS and clause.relation == "purpose"
    return Narrowed([element for element in best if not doubted or explained(element, clause, everything)])


def _contained(candidates: list[Element], clause: Clause, everything: Sequence[Element], known: Known) -> Narrowed:
    inside = _inside(candidates, clause)
    if not clause.name or set(clause.tokens) & _ROLE_WORDS.keys():
        return Narrowed(inside)
    members = _members(clause, everything)
    if held := [e for e in inside if e in members or (known is Known.BY_KIND and plain(e.text) == clause.name)]:
        return Narrowed(held, anchored=True)
    if members and clause.cites:
        return Narrowed([])
    # A section may be only a caption above its contents, and a row only one beside them.
    if len(inside) > 1 and (near := _related(inside, replace(clause, relation="for"), everything)):
        inside = near
    if known is Known.BY_KIND:
        return Narrowed(_related(inside, replace(clause, relation="row"), everything) or [], anchored=True)
    if clause.quotes and not _anchors(clause, everything):
        return Narrowed([])
    return Narrowed([e for e in inside if known is Known.BY_LABEL or explained(e, clause, everything)])


def _placed(candidates: list[Element], clause: Clause, everything: Sequence[Element], known: Known) -> Narrowed:
    related = _related(candidates, clause, everything)
    if related is not None:
        return Narrowed(related, anchored=True)
    if clause.relation == "for" and known is Known.BY_GUESS:
        return _remarked(candidates, replace(clause, relation="purpose"), everything, known)
    return Narrowed([] if known is Known.BY_KIND else candidates)


def _members(clause: Clause, everything: Sequence[Element]) -> set[Element]:
    """All that lies in a group of the clause's name, or under a heading of that name."""
    if not (wanted := stems(clause.name)):
        return set()
    groups = {above for element in everything for above in element.ancestors[:-1]}
    named = {group for group in groups if wanted <= stems(plain(group.name))}
    headings = (element for element in everything if wanted == stems(plain(element.name)))
    under = (element for heading in headings for element in section_under(heading, everything))
    return {element for element in everything if not named.isdisjoint(element.ancestors[:-1])}.union(under)


def _inside(candidates: list[Element], clause: Clause) -> list[Element]:
    if _says_open_menu(clause) and (len(candidates) > 1 or {"context", "click", "open"} & set(clause.tokens)):
        candidates = [e for e in candidates if not e.ancestors or e.ancestors[0].role != "menu bar"]
    possible = [element for element in candidates if _may_be_in(element, clause)]
    return least(possible, lambda element: -2 * MARGIN * _kinship(element, clause))


def _may_be_in(element: Element, clause: Clause) -> bool:
    """A dialog or a menu that is named must be there. Other containers go by too many names to insist on."""

    def bear_the_name(titles: list[str]) -> bool:
        return not clause.name or not any(titles) or bool(set(clause.name) & set(plain(" ".join(titles))))

    if element.role == SEEN_TEXT:
        return True
    if "dialog" in clause.tokens:
        titles = _holders(element, DIALOGS)
        return bool(titles) and bear_the_name(titles)
    if _says_open_menu(clause) and element.role in MENU_ITEMS:
        return bear_the_name(_holders(element, {"menu"}))
    if _says_open_menu(clause) and "dropdown" not in clause.tokens:
        return bool(_holders(element, {"document web"}))  # Only web pages make menus of other things.
    if {"toolbar", "sidebar", "status"} & set(clause.tokens) and not _holders(element, {"document web"}):
        return element.role not in MENU_ITEMS - {"menu"}
    return True


def _kinship(element: Element, clause: Clause) -> int:
    """How many of the clause's words fit something that holds the element."""
    names = {word for above in element.ancestors[:-1] for word in plain(above.name)}
    said, menus = set(clause.tokens), _holders(element, {"menu"})
    return (
        len(set(clause.name) & names)
        + sum(bool(_holders(element, roles)) for word, roles in _ROLE_WORDS.items() if word in said)
        + ("submenu" in said and len(menus) > 1)
        + bool(_says_open_menu(clause) and menus and clause.name and plain(menus[0]) == clause.name)
        + 2 * ({"menu", "bar"} <= said and not menus and bool(_holders(element, {"menu bar"})))
        + ("sidebar" in said and "properties" in names)  # LibreOffice names its sidebar after its first deck.
    )


def _holders(element: Element, roles: Set[str]) -> list[str]:
    return [above.name for above in element.ancestors if above.role in roles]


def _says_open_menu(clause: Clause) -> bool:
    return bool({"menu", "submenu"} & set(clause.tokens)) and "bar" not in clause.tokens


def _related(candidates: list[Element], clause: Clause, everything: Sequence[Element]) -> list[Element] | None:
    """Those nearest the element that the clause names. None if it names nothing that can be checked."""
    relation = "row" if clause.relation == "in" else clause.relation
    if relation == "between":
        return _between(candidates, clause.tokens, everything)
    if relation == "row" and (nth := next((ORDINALS[t] for t in clause.tokens if t in ORDINALS), None)) is not None:
        return in_reading_order(candidates)[nth:][:1] if len(candidates) > 1 else None
    members = _members(clause, everything) if relation in ("below", "for") else ()
    if grouped := [element for element in candidates if element in members]:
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
        return min((gap(relation, element.box, anchor.box) for anchor in anchors if anchor is not element), default=inf)

    placed = [element for element in candidates if distance(element) < inf]
    if not placed and relation != "row" and len(candidates) == 1 and not clause.cites:
        return None  # Its name is enough, and people are loose about what is next to what.
    return least(placed, distance)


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
    names = [name for name in (clause.name, words_of(tokens), words_of(kindless)) if name]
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
