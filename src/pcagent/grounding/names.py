"""What an element is called, and what kind of thing people take it for."""

import functools
import html
import re
from dataclasses import dataclass

from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.grounding.description import essence
from pcagent.grounding.lexicon import Words, is_unspaced, likeness, terms
from pcagent.grounding.tokens import Token, plain
from pcagent.grounding.vocabulary import (
    BUTTON,
    CHECKBOX,
    DROPDOWN,
    FIELD,
    ITEM,
    KINDS,
    MENU,
    MENU_ITEM,
    MENU_ITEMS,
    TAB,
    Kind,
)

_MAY_BE_ICONS = {Role.BUTTON, Role.TOGGLE_BUTTON, Role.LINK, Role.CHECK_BOX, Role.RADIO_BUTTON, Role.PAGE_TAB}
_MAY_BE_ICONS |= {Role.IMAGE, Role.ICON}
# On a picture, any of these may be no more than its text.
_BARE = {*BUTTON.roles, *MENU_ITEMS, Role.LINK, Role.PAGE_TAB, Role.SEEN_TEXT, Role.HEADING, Role.LABEL}
_BARE |= {Role.TABLE_CELL, Role.COLUMN_HEADER, Role.TABLE_COLUMN_HEADER, Role.LIST_ITEM}
_MARKED = {Role.CHECK_BOX, Role.RADIO_BUTTON}
# Wider than this, a button shows its name, and is expected to be called by it.
_ICON_ASPECT = 1.8
# A plus before a name, and a mnemonic, a shortcut or a remark after it.
_ADDITIONS = re.compile(r"^\+ |\s*[(（][A-Z][)）][.…:：]*$|\s+(\(.*\)?|(Ctrl|Alt|Shift)\+.+|F\d+)$")
_BREAK = re.compile(r"[:：] | [-–—/|·•] |[.,] ")
_LOOKALIKES = str.maketrans("i1|0", "lllo")
# Impress reports a slide's placeholders by names that it never shows.
_PLACEHOLDERS = {
    "PresentationTitle": ("Title", "Slide title"),
    "PresentationSubtitle": ("Subtitle",),
    "PresentationOutliner": ("Content", "Body", "Outline"),
}
# A longer text is prose, whose words say less of what it is than a name's do.
_LONGEST_NAME = 12


@dataclass(frozen=True)
class Names:
    whole: frozenset[Words]
    openings: frozenset[Words]  # Up to a colon, a dash or a full stop, as in "Zoom Tool: Adjust the zoom level".
    terms: tuple[Words, ...]  # Of each of those.
    hints: frozenset[str]  # The terms of its tooltip, and of whatever else it says.


def names_of(element: Element) -> Names:
    is_named_by_tip = is_icon(element) or not (element.name or element.label)
    named = element.name, element.label, element.text, element.tip if is_named_by_tip else ""
    return names_in((*named, *_PLACEHOLDERS.get(element.name, ())), element.tip)


@functools.lru_cache(8192)
def names_in(captions: tuple[str, ...], hint: str = "") -> Names:
    texts = [_without_markup(caption) for caption in captions if caption]
    bare = [_ADDITIONS.sub("", text) for text in texts]
    whole = frozenset(filter(None, map(plain, (*texts, *bare))))
    parted = (re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _BREAK.split(text)[0]) for text in bare)
    openings = frozenset(filter(None, map(plain, parted))) - whole
    short = sorted(name for name in {*filter(None, map(plain, bare)), *openings} if len(terms(name)) <= _LONGEST_NAME)
    hints = (term for text in (*texts, _without_markup(hint)) for term in terms(plain(text)))
    return Names(whole, openings, tuple(terms(essence(name)) for name in short), frozenset(hints))


@functools.lru_cache(65536)
def bears(names: Names, token: Token) -> float:
    """How surely a word, or a run of words, is that name or a part of it."""
    if token.words in names.whole:
        return 1
    if token.words in names.openings:
        return 0.95
    said = terms(essence(token.words))
    if any(holds(name, token.words) for name in names.whole) or (len(said) == 1 and said[0] in names.hints):
        return 0.95 if said in names.terms else 0.8
    best = 0.0
    for name in names.terms:
        # What is cited is written so on the screen, unless that is in another language.
        if not token.cited or is_unspaced(name[0]) != is_unspaced(said[0]):
            alike = min(max(likeness(term, own) for own in name) for term in said)
            best = max(best, alike * (0.9 if len(name) <= len(said) else 0.8))
    return best


def is_misread(name: Words, said: Words) -> bool:
    """Whether they differ only in letters that OCR takes for each other."""
    return "".join(name).translate(_LOOKALIKES) == "".join(said).translate(_LOOKALIKES)


def holds(words: Words, phrase: Words) -> bool:
    return bool(phrase) and any(words[at : at + len(phrase)] == phrase for at in range(len(words) - len(phrase) + 1))


def is_icon(element: Element) -> bool:
    """Whether it shows no name, though it may report one."""
    if element.drawn and (element.name or element.role in CHECKBOX.roles | {Role.RADIO_BUTTON}):
        return element.role in BUTTON.roles and len(element.name) == 1
    return element.role in _MAY_BE_ICONS and element.box.width <= _ICON_ASPECT * element.box.height


def role_of(element: Element) -> Role:
    """GTK reports a drop-down list as a nameless toggle button, and Qt a tool that stays down as a check box."""
    if element.role == Role.CHECK_BOX and is_icon(element) and any(a.role == Role.TOOL_BAR for a in element.ancestors):
        return Role.TOGGLE_BUTTON
    is_a_list = element.role == Role.TOGGLE_BUTTON and not element.name and element.label and not is_icon(element)
    return Role.COMBO_BOX if is_a_list else element.role


def is_of_kind(kind: Kind | None, element: Element) -> bool:
    return kind is not None and role_of(element) in kind.roles


def passes_for(kind: Kind, element: Element) -> bool:
    """Whether anybody would call it that, given how toolkits build their controls."""
    role, holders = role_of(element), {above.role for above in element.ancestors}
    if role in kind.roles or role in kind.tolerated:
        return True
    if element.drawn and (role == Role.MENU_ITEM or (kind is TAB and role == Role.BUTTON)):
        return kind in (ITEM, CHECKBOX)  # Its menu, or its frame, leaves no doubt of what it is.
    if element.drawn and element.name and role in _BARE:  # A field or a tick box would have been seen as one.
        return kind is ITEM or (not kind.roles.isdisjoint(_BARE) and kind.roles.isdisjoint(_MARKED))
    is_a_button = role in BUTTON.roles
    is_an_empty_cell = role == Role.TABLE_CELL and not element.caption  # Qt does not report a control in a cell.
    if kind is MENU:  # Outside a menu bar, a button opens a menu.
        return (is_a_button or role == Role.LINK) and (is_icon(element) or Role.DOCUMENT_WEB in holders)
    if kind is MENU_ITEM:  # A pop-up panel makes its menu of buttons.
        return role in BUTTON.roles | CHECKBOX.roles | {Role.LINK, Role.LIST_ITEM} and is_in_a_popup(element)
    if kind is DROPDOWN:
        return is_an_empty_cell or (role == Role.TEXT and bool(element.label))
    if kind is CHECKBOX:
        return is_an_empty_cell or role == Role.MENU_ITEM
    if kind is ITEM:
        return role in (Role.LABEL, Role.STATIC, Role.TABLE_ROW, Role.HEADING)
    return kind is FIELD and element.editable and role != Role.TABLE_CELL


def is_in_a_popup(element: Element) -> bool:
    """GTK 4 reports a popover inside the button that opened it."""
    holders = MENU_ITEMS | {Role.POPUP_MENU, Role.BUTTON, Role.TOGGLE_BUTTON}
    return any(above.role in holders for above in element.ancestors) or element.role in MENU_ITEMS - {Role.MENU}


@functools.cache
def kind_terms(role: Role) -> frozenset[str]:
    """The words that say only what kind of thing has that role."""
    phrases = (phrase for phrase, kind in KINDS.items() if role in kind.roles and phrase[0] not in ("file", "folder"))
    return frozenset(terms((*plain(role), *(phrase[0] for phrase in phrases if len(phrase) == 1))))


def _without_markup(text: str) -> str:
    """Qt's tooltips are HTML."""
    return html.unescape(re.sub(r"<[^>]*(>|$)", " ", text)).strip() if re.match(r"<\w+[ >]", text) else text
