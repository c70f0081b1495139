"""How well a reading of a description names an element."""

import functools
import re
from enum import IntEnum

from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.core.words import words
from pcagent.grounding.clauses import Clause, clauses_of
from pcagent.grounding.description import Reading, Tokens, plain
from pcagent.grounding.remarks import serves, stems
from pcagent.grounding.vocabulary import (
    ALIASES,
    AREA,
    ARTICLES,
    DROPDOWN,
    FIELD,
    KINDS,
    MENU_ITEMS,
    NEGATIONS,
    PASSIVE,
    PREPOSITIONS,
    Words,
)

# An icon's name is not shown, so whoever guesses it may add or leave out words like these.
_FILLER = frozenset(words("insert directly toggl show display check align alignment"))
_SENTENCE_LABELLED = (Role.CHECK_BOX, Role.RADIO_BUTTON, Role.COMBO_BOX)
_ICONS = (Role.BUTTON, Role.TOGGLE_BUTTON)
_MAY_BE_BARE = {*_ICONS, *MENU_ITEMS, *PASSIVE, Role.LINK, Role.PAGE_TAB}
# Wider than this, a button shows its name, and is expected to be called by it.
_ICON_ASPECT = 1.8
# A long text is known by its beginning.
_OPENING_WORDS = 3


class Fit(IntEnum):
    KIND_ONLY = 1
    PARAPHRASE = 2
    PART = 3
    ALIAS = 4
    EXACT = 5


def fit(reading: Reading, element: Element) -> Fit | None:
    if element.role == Role.SEEN_TEXT:
        # Bare text may be a link, a tab or a flat button. A field or a tick box would have been seen as one.
        if reading.kind and reading.kind.roles.isdisjoint(_MAY_BE_BARE):
            return None
        return Fit.EXACT if reading.name and "".join(reading.name) == "".join(plain(element.name)) else None
    if not _may_be(reading, element):
        return None
    tip = element.tip if is_icon(element) or not element.caption else ""
    names = _names(element.name, element.label, element.text, tip)
    if not reading.name:
        if not is_of_kind(reading, element):
            return None
        return Fit.PARAPHRASE if _is_paraphrase(reading, element, names) else Fit.KIND_ONLY
    if reading.name in names:
        return Fit.EXACT
    if reading.name[0] in ARTICLES | PREPOSITIONS:
        return None
    if _is_alias(reading, element, names):
        return Fit.ALIAS
    if _is_part(reading, element, names):
        return Fit.PART
    # Words for an icon may be only its look, as in "the grid icon for inserting a table".
    looks = is_icon(element) and not reading.quoted and not any(reading.capitals[1:])
    if _is_shortened(reading, element, names) or (looks and _is_paraphrase(reading, element, names)):
        return Fit.PARAPHRASE
    return Fit.KIND_ONLY if _tells_only_the_kind(reading, element) else None


def is_of_kind(reading: Reading, element: Element) -> bool:
    return reading.kind is not None and _role(element) in reading.kind.roles


def is_icon(element: Element) -> bool:
    return element.role in (*_ICONS, Role.LINK) and element.box.width <= _ICON_ASPECT * element.box.height


def _role(element: Element) -> str:
    """GTK reports a drop-down list as a nameless toggle button."""
    return Role.COMBO_BOX if element.role == Role.TOGGLE_BUTTON and not element.name and element.label else element.role


def _is_paraphrase(reading: Reading, element: Element, names: frozenset[Words]) -> bool:
    return any(
        serves(element, name, purpose) and (purpose.relation == "purpose" or len(name) > 1 or not reading.name)
        for purpose in _purposes(reading.tail)
        for name in names
    )


@functools.lru_cache(64)
def _purposes(tail: Tokens) -> list[Clause]:
    return [clause for clause in clauses_of(tail) if clause.relation in ("purpose", "for")]


def _tells_only_the_kind(reading: Reading, element: Element) -> bool:
    """In "the last margin field", the word is its group's. In "the role dropdown for Ann", it has no name to differ."""
    if reading.quoted or any(reading.capitals) or not is_of_kind(reading, element):
        return False
    if (reading.ordinal is not None or reading.state or reading.tail) and stems(reading.name) <= _group(element):
        return True
    nameless = not (element.name or element.label) and (element.role == Role.COMBO_BOX or _takes_text(element))
    return nameless and any(clause.cites and not clause.is_remark for clause in clauses_of(reading.tail))


def _group(element: Element) -> frozenset[str]:
    groups = (above for above in element.ancestors[:-1] if above.role != Role.DOCUMENT_WEB)
    return stems(plain(" ".join(above.name for above in groups)))


def _may_be(reading: Reading, element: Element) -> bool:
    kind = reading.kind
    if kind is None or _role(element) in kind.roles or _role(element) in kind.tolerated:
        return True
    # Outside a menu bar, a menu is opened by a button: on a web page, or by one that shows only dots.
    opens_menu = element.role in _ICONS and (reading.name in ALIASES or any("web" in a.role for a in element.ancestors))
    # GTK reports a combo box that can be typed in as a field, and some menus' check boxes as plain items.
    typed_in = kind is DROPDOWN and element.role == Role.TEXT and bool(element.label)
    ticked = (
        element.role == Role.MENU_ITEM
        and bool(kind.roles & MENU_ITEMS)
        and bool({"menu", "submenu"} & set(reading.tail))
    )
    return typed_in or ticked or (kind is FIELD and _takes_text(element)) or (kind is KINDS["menu",] and opens_menu)


@functools.lru_cache(4096)
def _names(*captions: str) -> frozenset[Words]:
    """Each caption whole, and without a plus before it, or a shortcut or a remark after it."""
    bare = (re.sub(r"^\+ |\s+(\(.*\)|(Ctrl|Alt|Shift)\+.+|F\d+)$", "", caption) for caption in captions)
    return frozenset(plain(caption) for caption in (*captions, *bare) if caption)


def _takes_text(element: Element) -> bool:
    return element.editable and element.role != Role.TABLE_CELL


def _meanings(name: Words) -> set[Words]:
    return {name, *ALIASES.get(name, ())}


def _is_alias(reading: Reading, element: Element, names: frozenset[Words]) -> bool:
    name = tuple(word for word in reading.name if word != "shaped")
    meant = {meaning for own in names for meaning in (_meanings(own) if not own[0].isascii() else {own})}
    shows_no_name = is_icon(element) or _takes_text(element) or element.role in (Role.COMBO_BOX, Role.CHECK_BOX)
    if name and (shows_no_name or not name[0].isascii()) and _meanings(name) & meant:
        return True
    if not is_icon(element):
        return False
    # "The magnifying glass search button" says it twice.
    if not reading.quoted and any(
        all(_meanings(half) & meant for half in (name[:n], name[n:])) for n in range(1, len(name))
    ):
        return True
    return bool(essence := stems(name) - _FILLER) and any(essence == stems(own) - _FILLER for own in names)


def _is_part(reading: Reading, element: Element, names: frozenset[Words]) -> bool:
    opens = any(name[: len(reading.name)] == reading.name for name in names)
    if element.role in (*PASSIVE, Role.TEXT_BOX, Role.TEXT, Role.IMAGE, Role.PAGE_TAB) and opens:
        # Chromium adds to the names of tabs and images.
        without_addition = plain(re.split(r" - |\. ", element.name)[0]) == reading.name
        if len(reading.name) >= _OPENING_WORDS or (element.role in (Role.IMAGE, Role.PAGE_TAB) and without_addition):
            return True
    if reading.quoted or reading.kind is None:  # A quote is a claim about the label.
        return False
    # "The left margin field" is the one labelled Left in the group Margins.
    label = stems(plain(element.label or element.name))
    if label and label <= stems(reading.name) <= label | _group(element) and element.role not in MENU_ITEMS:
        return True
    # "The search box" is enough for a field named "Address and search bar".
    own = {*plain(element.label), *plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", element.name))}
    return (_takes_text(element) or reading.kind is AREA) and any(set(m) <= own for m in _meanings(reading.name))


def _is_shortened(reading: Reading, element: Element, names: frozenset[Words]) -> bool:
    """People shorten a long label, as in "the gift wrap checkbox". But commands differ by a word, so not theirs."""
    said, claims_label = stems(reading.name), all(reading.capitals[1:] or [False])
    if len(said) < 2 or reading.kind is None or claims_label or element.role not in _SENTENCE_LABELLED:
        return False
    return any(
        said < stems(name) and not stems(name) & NEGATIONS and not (reading.quoted and name[:2] == reading.name[:2])
        for name in names
    )
