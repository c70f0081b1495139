"""What stands round a target of a demonstration, and could tell it from others: its labels, row, card and twins."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pcagent.core.locator import KINDS
from pcagent.core.roles import MENU_ITEMS, Role
from pcagent.core.screen import MAX_TEXT, Element
from pcagent.core.words import words
from pcagent.grounding.locating import (
    FIELDS,
    around,
    beside,
    caption,
    choice_of,
    column_of,
    contains,
    group_of,
    has_row,
    is_in_a_page,
    row_of,
    shown,
    texts_of,
)
from pcagent.workflow.demonstration import Aim
from pcagent.workflow.parameters import Use

# A card is no deeper and no taller, and a line of a search's results is lower still.
MAX_UP, MAX_UP_OUTSIDE_PAGES = 6, 2
TALLEST_CARD, TALLEST_RESULT = 400, 130

COMMANDS = KINDS["button"] | KINDS["menu"] | KINDS["tab"] | MENU_ITEMS | KINDS["column header"]
_OWN_LABEL = re.compile(r"([^\W\d][^:：\n]{0,30})(?::\s|：)\s*(\S.*)", re.DOTALL)


@dataclass(frozen=True)
class Anchor:
    """A text that may say whose row or card an element is in."""

    text: str
    element: Element
    up: int | None = None  # How many levels above the target the card is. None in a row.
    is_one_of_many: bool = True  # Whether the target has twins in other cards.
    is_a_result: bool = True  # Whether the card is as plain as the one result of a search.


def uses_at(aim: Aim, is_read: bool) -> Iterator[Use]:
    """The texts by which the target may have been told from others."""
    element = aim.element
    if element and is_read:
        labels = label_of(aim), column_of(element, aim.scene)
        yield from (Use(label, "named", is_data=False) for label in labels if label)
    elif element and element.role not in FIELDS:
        for text in filter(None, dict.fromkeys([element.name, shown(element)])):
            yield Use(text, "named", column_of(element, aim.scene), is_data=element.role not in COMMANDS)
    for anchor in anchors_of(aim):
        if (anchor.is_one_of_many or anchor.is_a_result) and anchor.element.role not in COMMANDS | {Role.LABEL}:
            yield Use(anchor.text, "beside", column_of(anchor.element, aim.scene), is_data=anchor.is_one_of_many)


def labels_of(aim: Aim) -> list[str]:
    """The surest first."""
    if (element := aim.element) is None:
        return []
    labels = []
    if element.role in FIELDS:
        choice = choice_of(element, aim.scene) if element.role == Role.COMBO_BOX else ""
        is_named_by_its_choice = choice and words(choice) == words(element.name)
        labels += [element.label] if is_named_by_its_choice else [element.name, element.label]
    elif element.role != Role.HEADING and (own := _OWN_LABEL.fullmatch(shown(element))):
        labels.append(own[1])
    if (left := beside(element, aim.scene, "left")) and not column_of(element, aim.scene):
        labels.append(shown(left))
    return list(dict.fromkeys(caption(label) for label in labels if words(label) and not is_cut(label)))


def label_of(aim: Aim) -> str:
    return next(iter(labels_of(aim)), "")


def value_of(aim: Aim, read: str | None) -> str:
    """What was read, without a label that is part of the same text."""
    text = read if read is not None else shown(aim.element) if aim.element else ""
    own = _OWN_LABEL.fullmatch(text)
    return own[2] if own and own[1] == label_of(aim) else text


def anchors_of(aim: Aim) -> Iterator[Anchor]:
    """The texts of its row or, where there is none, of ever larger groups round it."""
    element, scene = aim.element, aim.scene
    if element is None:
        level = [text for text in scene if text.box.top - 4 <= aim.point.y <= text.box.bottom + 4]
        yield from (Anchor(text, holder) for text, holder in texts_of(level))
        return
    in_toolbar = any(above.role == Role.TOOL_BAR for above in element.ancestors)
    if in_toolbar or element.role in MENU_ITEMS | KINDS["menu"] | KINDS["document"]:
        return
    if has_row(element, scene):
        yield from (Anchor(*text) for text in _other_texts(element, row_of(element, scene)))
        # An item of a card's own menu is known by the card.
        if around(element, scene, KINDS["row"] | KINDS["table"]) or not element.path:
            return
    seen, twins = set[str](), twins_of(element, scene)
    for up in range(1, 1 + (MAX_UP if is_in_a_page(element) else MAX_UP_OUTSIDE_PAGES)):
        group = group_of(element, scene, up)
        outside = [twin for twin in twins if twin not in group]
        is_the_list = bool(element.caption) and len(outside) < len(twins)
        if not group or is_the_list or _height(group) > TALLEST_CARD:
            return
        is_a_result = not twins and _height(group) <= TALLEST_RESULT and not any(map(_is_an_input, group))
        for text, holder in _other_texts(element, group):
            if text not in seen:
                seen.add(text)
                yield Anchor(text, holder, up, bool(outside), is_a_result)


def twins_of(element: Element, scene: list[Element]) -> list[Element]:
    def identity(each: Element) -> object:
        return each.role, each.name or each.label or shown(each), is_in_a_page(each)

    return [other for other in scene if other is not element and identity(other) == identity(element)]


def peers_of(element: Element, scene: list[Element]) -> list[str]:
    """What stands in its place in other rows."""
    alike = (other for other in scene if (other.role, other.box.left) == (element.role, element.box.left))
    return [other.name or shown(other) for other in alike if other is not element]


def is_cut(text: str) -> bool:
    """Whether a program has more of it than was reported."""
    return len(text) >= MAX_TEXT - 1


def _other_texts(element: Element, group: list[Element]) -> Iterator[tuple[str, Element]]:
    for text, holder in texts_of(group):
        is_its_own = contains(element, holder) or (
            contains(holder, element) and (text == shown(element) or _is_an_input(element))
        )
        if words(text) and not (is_its_own or is_cut(text)):
            yield text, holder


def _height(group: list[Element]) -> int:
    return max(element.box.bottom for element in group) - min(element.box.top for element in group)


def _is_an_input(element: Element) -> bool:
    return element.role in FIELDS | KINDS["checkbox"] | KINDS["radio"]
