"""How well a reading of a description names an element."""

import functools
import re
from enum import IntEnum

from pcagent.core.screen import Element
from pcagent.core.words import words
from pcagent.grounding.description import Reading, plain, words_of
from pcagent.grounding.vocabulary import (
    ALIASES,
    AREA,
    ARTICLES,
    DROPDOWN,
    FIELD,
    KINDS,
    MENU_ITEMS,
    PASSIVE,
    PREPOSITIONS,
    SEEN_TEXT,
    Words,
)

# An icon's name is not shown, so whoever guesses it may add or leave out words like these.
_FILLER = frozenset(words("insert directly toggl show display check format align alignment"))
_GLUE = frozenset(words("the a an as to and of this for in on"))
_NEGATIONS = frozenset(words("not no don't never without"))
_PURPOSE = words("to for that which")
_SENTENCE_LABELLED = ("check box", "radio button", "combo box")
_ICONS = ("button", "toggle button")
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
    if element.role == SEEN_TEXT:
        return Fit.EXACT if reading.name and "".join(reading.name) == "".join(plain(element.name)) else None
    if not _may_be(reading, element):
        return None
    tip = element.tip if _is_icon(element) or not element.caption else ""
    names = _names(element.name, element.label, element.text, tip)
    if not reading.name:
        if _is_paraphrase(_stems(words_of(reading.tail)), names) and reading.tail[0] in _PURPOSE:
            return Fit.PARAPHRASE
        return Fit.KIND_ONLY if is_of_kind(reading, element) else None
    if reading.name in names:
        return Fit.EXACT
    if reading.name[0] in ARTICLES | PREPOSITIONS:
        return None
    if _is_alias(reading, element, names):
        return Fit.ALIAS
    if _is_part(reading, element, names):
        return Fit.PART
    return Fit.PARAPHRASE if _is_shortened(reading, element, names) else None


def is_of_kind(reading: Reading, element: Element) -> bool:
    # GTK reports a drop-down list as a nameless toggle button.
    bare_toggle = element.role == "toggle button" and not element.name and bool(element.label)
    if reading.kind is DROPDOWN and bare_toggle:
        return True
    return reading.kind is not None and element.role in reading.kind.roles and not bare_toggle


def _is_paraphrase(said: frozenset[str], names: frozenset[Words]) -> bool:
    """Whether a purpose, such as "that makes negative numbers red", uses all the words of a name of several."""
    return any(
        len(stems := _stems(name) - PREPOSITIONS) > 1 and stems <= said and said & _NEGATIONS <= stems for name in names
    )


def _may_be(reading: Reading, element: Element) -> bool:
    kind = reading.kind
    if kind is None or element.role in kind.roles | kind.tolerated:
        return True
    # Outside a menu bar, a menu is opened by a button: on a web page, or by one that shows only dots.
    opens_menu = element.role in _ICONS and (reading.name in ALIASES or any("web" in a.role for a in element.ancestors))
    # GTK reports a combo box that can be typed in as a field, and some menus' check boxes as plain items.
    typed_in = kind is DROPDOWN and element.role == "text" and bool(element.label)
    ticked = (
        element.role == "menu item" and bool(kind.roles & MENU_ITEMS) and bool({"menu", "submenu"} & set(reading.tail))
    )
    return typed_in or ticked or (kind is FIELD and _takes_text(element)) or (kind is KINDS["menu",] and opens_menu)


@functools.lru_cache(4096)
def _names(*captions: str) -> frozenset[Words]:
    """Each caption whole, and without a plus before it, or a shortcut or a remark after it."""
    bare = (re.sub(r"^\+ |\s+(\(.*\)|(Ctrl|Alt|Shift)\+.+|F\d+)$", "", caption) for caption in captions)
    return frozenset(plain(caption) for caption in (*captions, *bare) if caption)


def _takes_text(element: Element) -> bool:
    return element.editable and element.role != "table cell"


def _is_icon(element: Element) -> bool:
    return element.role in (*_ICONS, "link") and element.box.width <= _ICON_ASPECT * element.box.height


def _meanings(name: Words) -> set[Words]:
    return {name, *ALIASES.get(name, ())}


def _is_alias(reading: Reading, element: Element, names: frozenset[Words]) -> bool:
    name = tuple(word for word in reading.name if word != "shaped")
    meant = {meaning for own in names for meaning in (_meanings(own) if not own[0].isascii() else {own})}
    shows_no_name = _is_icon(element) or _takes_text(element) or element.role in ("combo box", "check box")
    if name and (shows_no_name or not name[0].isascii()) and _meanings(name) & meant:
        return True
    if not _is_icon(element):
        return False
    # "The magnifying glass search button" says it twice.
    if not reading.quoted and any(
        all(_meanings(half) & meant for half in (name[:n], name[n:])) for n in range(1, len(name))
    ):
        return True
    return bool(essence := _stems(name) - _FILLER) and any(essence == _stems(own) - _FILLER for own in names)


@functools.lru_cache(4096)
def _stems(name: Words) -> frozenset[str]:
    """A small word at the end tells names apart, as in "Save As"."""
    kept = (*(word for word in name[:-1] if word not in _GLUE), *name[-1:])
    return frozenset(re.sub(r"(?<=\w{3})(ing|es|s|e)$", "", word) for word in kept)


def _is_part(reading: Reading, element: Element, names: frozenset[Words]) -> bool:
    opens = any(name[: len(reading.name)] == reading.name for name in names)
    if element.role in (*PASSIVE, "text box", "text", "image", "page tab") and opens:
        # Chromium adds to the names of tabs and images.
        without_addition = plain(re.split(r" - |\. ", element.name)[0]) == reading.name
        if len(reading.name) >= _OPENING_WORDS or (element.role in ("image", "page tab") and without_addition):
            return True
    # "The search box" is enough for a field named "Address and search bar". A quote is a claim about the label.
    if reading.quoted or reading.kind is None or not (_takes_text(element) or reading.kind is AREA):
        return False
    own = {*plain(element.label), *plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", element.name))}
    # "The left margin field" is the one labelled Left in the group Margins.
    label, group = _stems(plain(element.label)), _stems(plain(" ".join(above.name for above in element.ancestors[:-1])))
    in_group = bool(label) and label <= _stems(reading.name) <= label | group
    return in_group or any(set(meaning) <= own for meaning in _meanings(reading.name))


def _is_shortened(reading: Reading, element: Element, names: frozenset[Words]) -> bool:
    """People shorten a long label, as in "the gift wrap checkbox". But commands differ by a word, so not theirs."""
    said, claims_label = _stems(reading.name), all(reading.capitals[1:] or [False])
    if len(said) < 2 or reading.kind is None or claims_label or element.role not in _SENTENCE_LABELLED:
        return False
    return any(
        said < _stems(name) and not _stems(name) & _NEGATIONS and not (reading.quoted and name[:2] == reading.name[:2])
        for name in names
    )
