"""Narrows candidates by where a description says that its target is."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace

from pcagent.core.geometry import Box, Size
from pcagent.core.screen import Element
from pcagent.grounding.description import Capitalised, Quote, Tokens, kind_at, plain, words_of
from pcagent.grounding.vocabulary import ARTICLES, DIALOGS, LOOKS, MENU_ITEMS, ORDINALS, PLACES, SEEN_TEXT, Words

# Of two candidates, one must be this many pixels nearer, or further that way, to be the one that is meant.
MARGIN = 8
# Further than this, nothing is "next to" anything.
NEAR = 420

_OPENERS = {
    **dict.fromkeys([("to", "the", "right", "of"), ("right", "of"), ("after",)], "right"),
    **dict.fromkeys([("to", "the", "left", "of"), ("left", "of"), ("before",)], "left"),
    **dict.fromkeys([("in", "the", "row", "of"), ("in", "the", "row", "for"), ("in", "the", "row", "with")], "row"),
    **dict.fromkeys([("in", "the", "same", "row", "as"), ("on", "the", "row", "of"), ("in", "row")], "row"),
    **dict.fromkeys([("next", "to"), ("beside",), ("near",), ("by",)], "beside"),
    **dict.fromkeys([("below",), ("under",), ("beneath",)], "below"),
    ("above",): "above",
    ("for",): "for",
    **dict.fromkeys([("in",), ("on",), ("at",), ("of",), ("inside",), ("within",), ("from",)], "in"),
    **dict.fromkeys([("that",), ("which",), ("to",), ("with",), ("showing",), ("between",), ("used",)], "aside"),
}
_ROLE_WORDS = {"toolbar": {"tool bar"}, "dialog": DIALOGS, "menu": {"menu"}, "status": {"statusbar"}}
_ROLE_WORDS |= {"submenu": {"menu"}}
_ROLE_WORDS |= {"page": {"document web"}, "form": {"document web"}, "tab": {"page tab", "page tab list"}}
_VAGUE = ARTICLES | LOOKS | PLACES.keys() | {"open", "opened", "context", "dropdown", "popup", "confirmation", "box"}
_VAGUE |= {"dialog", "window", "menu", "submenu", "section", "group", "card", "panel", "pane", "area", "row", "click"}
_VAGUE |= {"list", "corner", "screen", "side", "far", "start", "end", "middle", "center", "just", "directly", "bar"}


@dataclass(frozen=True)
class _Clause:
    relation: str
    tokens: Tokens

    @property
    def name(self) -> Words:
        """What it names: its quote, or its words without those that could describe anything."""
        quotes = tuple(token for token in self.tokens if isinstance(token, Quote))
        return words_of(quotes[:1] or tuple(token for token in self.tokens if token not in _VAGUE))


@dataclass(frozen=True)
class Narrowed:
    """`anchored` says that a relation to another element picked them, which is as good as a name."""

    elements: list[Element]
    anchored: bool = False
    objection: str = ""


def narrow(candidates: list[Element], tail: Tokens, everything: Sequence[Element], strict: bool) -> Narrowed:
    """With no name to go by, be `strict`: whatever the tail names must be on the screen and bear the candidate out."""
    narrowed = Narrowed(candidates)
    # Remarks come last: once a relation has picked the element, they only add to it.
    for clause in sorted(_clauses(tail), key=lambda clause: clause.relation == "aside"):
        kept, anchors = _apply(
            clause, narrowed.elements, everything, strict and not (narrowed.anchored and clause.relation == "aside")
        )
        if not kept:
            return Narrowed([], objection=" ".join(words_of(clause.tokens)))
        narrowed = Narrowed(kept, narrowed.anchored or anchors)
    return narrowed


def _apply(
    clause: _Clause, candidates: list[Element], everything: Sequence[Element], strict: bool
) -> tuple[list[Element], bool]:
    """The candidates that one clause leaves, and whether it tied them to another element."""
    names_a_row = clause.tokens[-1:] == ("row",) and bool(clause.name)
    if clause.relation == "in" and not names_a_row:
        inside = _inside(candidates, clause, everything)
        if not strict or not clause.name or set(clause.tokens) & _ROLE_WORDS.keys():
            return inside, False
        return _held_by(inside, clause) or _related(inside, replace(clause, relation="row"), everything) or [], True
    related = None if clause.relation == "aside" else _related(candidates, clause, everything)
    if related is None:
        return ([] if strict else candidates), False
    return related, True


def _names_it(clause: _Clause, name: str) -> bool:
    return bool(clause.name) and set(clause.name) <= set(plain(name))


def _held_by(candidates: list[Element], clause: _Clause) -> list[Element]:
    return [e for e in candidates if any(_names_it(clause, above.name) for above in e.ancestors[:-1])]


def furthest(candidates: list[Element], tail: Tokens, screen: Size) -> list[Element]:
    """Those that lie furthest the way that words such as "top right" point."""
    pulls = [PLACES[t] for clause in _clauses(tail) if clause.relation == "in" for t in clause.tokens if t in PLACES]
    across, down = sum(pull[0] for pull in pulls), sum(pull[1] for pull in pulls) * screen.width / screen.height
    return _least(candidates, lambda element: -across * element.box.centre.x - down * element.box.centre.y)


def in_reading_order(elements: Sequence[Element]) -> list[Element]:
    ordered = sorted(elements, key=lambda element: element.box.top)
    line_tops = {e: next(other.box.top for other in ordered if _level(other.box, e.box)) for e in ordered}
    return sorted(ordered, key=lambda element: (line_tops[element], element.box.left))


def _clauses(tail: Tokens) -> Iterator[_Clause]:
    relation, start, index = "in", 0, 0
    while index < len(tail):
        opener = next((words for words in _OPENERS if tail[index : index + len(words)] == words), None)
        if opener is None or isinstance(tail[index], Quote | Capitalised):
            index += 1
            continue
        yield _Clause(relation, tail[start:index])
        relation, start = _OPENERS[opener], (index := index + len(opener))
    yield _Clause(relation, tail[start:])


def _inside(candidates: list[Element], clause: _Clause, everything: Sequence[Element]) -> list[Element]:
    if len(candidates) > 1 and _says_open_menu(clause):
        candidates = [e for e in candidates if not e.ancestors or e.ancestors[0].role != "menu bar"]
    possible = [element for element in candidates if _may_be_in(element, clause)]
    kept = _least(possible, lambda element: -2 * MARGIN * _kinship(element, clause))
    # A section is often only a heading above its contents.
    if len(kept) > 1 and clause.name and not _ROLE_WORDS.keys() & set(clause.tokens):
        return _related(kept, replace(clause, relation="for"), everything) or kept
    return kept


def _may_be_in(element: Element, clause: _Clause) -> bool:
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
    return not ("toolbar" in clause.tokens and element.role in MENU_ITEMS - {"menu"})


def _kinship(element: Element, clause: _Clause) -> int:
    """How many of the clause's words fit something that holds the element."""
    names = {word for above in element.ancestors[:-1] for word in plain(above.name)}
    said = set(clause.tokens)
    return (
        len(set(clause.name) & names)
        + sum(bool(_holders(element, roles)) for word, roles in _ROLE_WORDS.items() if word in said)
        + ("submenu" in said and len(_holders(element, {"menu"})) > 1)
        + ({"menu", "bar"} <= said and bool(_holders(element, {"menu bar"})))
        + ("sidebar" in said and "properties" in names)  # LibreOffice names its sidebar after its first deck.
    )


def _holders(element: Element, roles: Set[str]) -> list[str]:
    return [above.name for above in element.ancestors if above.role in roles]


def _says_open_menu(clause: _Clause) -> bool:
    return bool({"menu", "submenu"} & set(clause.tokens)) and "bar" not in clause.tokens


def _related(candidates: list[Element], clause: _Clause, everything: Sequence[Element]) -> list[Element] | None:
    """Those nearest the element that the clause names. None if it names nothing that can be checked."""
    relation = "row" if clause.relation == "in" else clause.relation
    if relation == "row" and (nth := next((ORDINALS[t] for t in clause.tokens if t in ORDINALS), None)) is not None:
        return in_reading_order(candidates)[nth:][:1] if len(candidates) > 1 else None
    if relation in ("below", "for") and (grouped := _held_by(candidates, clause)):
        return grouped
    anchors = _anchors(clause, everything)
    if not anchors:
        claimed = relation == "row" or (len(candidates) > 1 and bool(clause.name))
        return [] if claimed and clause.relation != "for" else None

    def distance(element: Element) -> float:
        gaps = (_gap(relation, element.box, anchor.box) for anchor in anchors if anchor is not element)
        return min(gaps, default=float("inf"))

    placed = [element for element in candidates if distance(element) < float("inf")]
    if not placed and relation != "row" and len(candidates) == 1:
        return None  # Its name is enough, and people are loose about what is next to what.
    return _least(placed, distance)


def _anchors(clause: _Clause, everything: Sequence[Element]) -> list[Element]:
    """The elements of that name or, failing that, those whose names hold it."""
    tokens = tuple(token for token in clause.tokens if isinstance(token, Quote) or token not in ARTICLES)
    kindless = next((tokens[:end] for end in range(1, len(tokens)) if kind_at(tokens, end)[0]), tokens)
    names = [name for name in (clause.name, words_of(tokens), words_of(kindless)) if name]
    names += [name[1:] for name in names if len(name) > 2]  # Without "shipment" in "shipment SH-2042".
    names += [(*name[:-1], name[-1].removesuffix("'s")) for name in names]
    captions = ((e, caption) for e in everything if not e.covered for caption in (e.name, e.text) if caption)
    visible = [(element, plain(caption)) for element, caption in captions]
    return [element for element, caption in visible if caption in names] or [
        element
        for element, caption in visible
        if any(caption[at : at + len(name)] == name for name in names for at in range(len(caption)))
        and element.box.height < NEAR / 4
    ]


def _gap(relation: str, box: Box, anchor: Box) -> float:
    """How far `box` is from `anchor` in that relation; infinite if it does not stand in it."""
    right, left, down, up = (
        box.left - anchor.right,
        anchor.left - box.right,
        box.top - anchor.bottom,
        anchor.top - box.bottom,
    )
    across, level, never = max(right, left, 0), _level(box, anchor), float("inf")
    match relation:
        case "row":
            return 0 if level else never
        case "right":
            return across if level and box.centre.x > anchor.centre.x else never
        case "left":
            return across if level and box.centre.x < anchor.centre.x else never
        case "below":
            return down + 2 * across if box.centre.y > anchor.bottom else never
        case "above":
            return up + 2 * across if box.centre.y < anchor.top else never
    # A caption comes before its control, or above it.
    if level and (across <= NEAR or relation == "for"):
        return across / (1 if relation == "beside" else 10) + (2 * MARGIN if box.centre.x < anchor.centre.x else 0)
    return NEAR / 4 + max(down, 0) + 2 * across if box.centre.y > anchor.centre.y and down <= NEAR else never


def _level(one: Box, other: Box) -> bool:
    return one.top <= other.centre.y < one.bottom or other.top <= one.centre.y < other.bottom


def _least(candidates: list[Element], cost: Callable[[Element], float]) -> list[Element]:
    costs = [cost(element) for element in candidates]
    return [element for element, value in zip(candidates, costs, strict=True) if value < min(costs) + MARGIN]
