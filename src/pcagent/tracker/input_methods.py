"""Notices when an input method turned the keys into other text."""

import unicodedata
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from pcagent.core.events import Input, KeyDown
from pcagent.core.merge import types_text
from pcagent.desktop.protocols import FieldNotice, Notice
from pcagent.tracker.timeline import HOLD_SECONDS

# Far more than anyone types while input is held back.
_KEPT = 1000


class InputMethodDetector:
    """Compares what the keys gave with what programs say that their fields took in."""

    def __init__(self, has_input_method: Callable[[], bool]) -> None:
        self._has_input_method = has_input_method
        self._convertible: deque[KeyDown] = deque(maxlen=_KEPT)
        self._keys: deque[KeyDown] = deque(maxlen=_KEPT)
        self._insertions: deque[FieldNotice] = deque(maxlen=_KEPT)
        self._converted: deque[tuple[KeyDown, str]] = deque(maxlen=_KEPT)

    def hear(self, heard: Input | Notice) -> None:
        if isinstance(heard, KeyDown):
            self._keys.append(heard)
            if heard.text and self._has_input_method():
                self._convertible.append(heard)
        elif isinstance(heard, FieldNotice) and heard.inserted:
            self._insertions.append(heard)
            # Letters with no case, as in Chinese, Japanese and Korean. Accents come from autocorrection too.
            foreign = {letter for letter in heard.inserted if unicodedata.category(letter) == "Lo"}
            if not foreign:
                return
            recent = [key for key in self._keys if key.time > heard.time - HOLD_SECONDS]
            foreign -= {letter for key in self._keys for letter in key.text}
            # After a chord it may have been pasted.
            if foreign and recent and all(types_text(key) or key.key in ("shift", "backspace") for key in recent):
                self._converted.append((next(filter(types_text, reversed(recent)), recent[-1]), heard.inserted))

    def checked(self, input: Input) -> Input:
        if not isinstance(input, KeyDown) or not input.text:
            return input
        if text := "".join(text for key, text in self._converted if key is input):
            return replace(input, converted=text)
        if input in self._convertible and not any(
            abs(notice.time - input.time) <= HOLD_SECONDS and input.text in notice.inserted
            for notice in self._insertions
        ):
            return replace(input, converted="")
        return input
