"""How well a reading of a description names an element."""

import functools
import re
from enum import IntEnum

from pcagent.core.screen import Element
from pcagent.grounding.description import Reading, plain
from pcagent.grounding.vocabulary import ALIASES, AREA, DROPDOWN, FIELD, PASSIVE, SEEN_TEXT, Words

# An icon's name is not shown, so whoever guesses it may add or leave out words like these.
_FILLER = {"insert", "the", "a", "as", "to", "and", "directly", "toggle", "show", "display", "check", "this", "format"}
_ICONS = ("button", "toggle button")
# Wider than this, a button shows its name, and is expected to be called by it.
_ICON_ASPECT = 1.8
# A long text is known by its beginning.
_OPENING_WORDS = 3


class Fit(IntEnum):
    KIND_ONLY = 1
    PART = 2
    ALIAS = 3
    EXACT = 4


def fit(reading: Reading, element: Element) -> Fit | None:
    kind = reading.kind
    if element.role == SEEN_TEXT:
        return Fit.EXACT if "".join(reading.name) == "".join(plain(element.name)) else None
    if kind and element.role not in kind.roles | kind.tolerated and not (kind is FIELD and _takes_text(element)):
        return None
    if not reading.name:
        return Fit.KIND_ONLY if is_of_kind(reading, element) else None
    names = _names(element.name, element.label, element.text, element.tip if _is_icon(element) else "")
    if reading.name in names:
        return Fit.EXACT
    if _is_alias(reading, element, names):
        return Fit.ALIAS
    return Fit.PART if _is_part(reading, element, names) else None


def is_of_kind(reading: Reading, element: Element) -> bool:
    # GTK reports a drop-down list as a nameless toggle button.
    bare_toggle = element.role == "toggle button" and not element.name and bool(element.label)
    if reading.kind is DROPDOWN and bare_toggle:
        return True
    return reading.kind is not None and element.role in reading.kind.roles and not bare_toggle


@functools.lru_cache(4096)
def _names(*captions: str) -> frozenset[Words]:
    """Each caption whole, and without a shortcut or a remark after it."""
    bare = (re.sub(r"\s+(\(.*\)|(Ctrl|Alt|Shift)\+\S+|F\d+)$", "", caption) for caption in captions)
    return frozenset(plain(caption) for caption in (*captions, *bare) if caption)


def _takes_text(element: Element) -> bool:
    return element.editable and element.role != "table cell"


def _is_icon(element: Element) -> bool:
    return element.role in _ICONS and element.box.width <= _ICON_ASPECT * element.box.height


def _is_alias(reading: Reading, element: Element, names: frozenset[Words]) -> bool:
    shows_no_name = _is_icon(element) or _takes_text(element) or element.role == "combo box"
    translated = not reading.name[0].isascii()
    if (shows_no_name or translated) and ALIASES.get(reading.name, set()) & names:
        return True
    # "The bold B icon" says it twice.
    if _is_icon(element) and not reading.quoted:
        for cut in range(1, len(reading.name)):
            halves = reading.name[:cut], reading.name[cut:]
            if all(half in names or ALIASES.get(half, set()) & names for half in halves):
                return True
    essence = _essence(reading.name)
    return _is_icon(element) and bool(essence) and any(essence == _essence(name) for name in names)


def _essence(name: Words) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in name if word not in _FILLER)


def _is_part(reading: Reading, element: Element, names: frozenset[Words]) -> bool:
    opens = any(name[: len(reading.name)] == reading.name for name in names)
    if element.role in (*PASSIVE, "text box", "image", "page tab") and opens:
        # Chromium adds to the names of tabs and images.
        appended = re.split(r" - |\. ", element.name)[0]
        return len(reading.name) >= _OPENING_WORDS or (
            element.role in ("image", "page tab") and plain(appended) == reading.name
        )
    # "The search box" is enough for a field named "Address and search bar". A quote is a claim about the label.
    if reading.quoted or reading.kind is None or not (_takes_text(element) or reading.kind is AREA):
        return False
    own = {*plain(element.label), *plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", element.name))}
    return set(reading.name) <= own or any(set(alias) <= own for alias in ALIASES.get(reading.name, ()))
