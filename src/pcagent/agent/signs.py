"""Signs of success: the texts that a demonstration's last action brought up, and whether a screen shows them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image
from rapidfuzz import fuzz

from pcagent.core.screen import Window
from pcagent.core.words import words
from pcagent.desktop.protocols import Scene
from pcagent.grounding.reading import labels_of
from pcagent.vision.ocr import Reader

# OCR misreads a character here and there, and takes many an icon for a letter or two.
LIKENESS, SHORTEST = 85, 5
# A short sign must be a whole label: "Saved" is no part of "Not saved".
_FOUND_INSIDE_FROM = 20


def gist(text: str) -> list[str]:
    """Counters, folders and marks for unsaved changes differ from run to run, and say nothing."""
    return [word for word in words(re.sub(r"\S*[/\\]", "", text)) if not word.isdigit()]


@dataclass(frozen=True)
class Ending:
    """How a demonstration's last screen differed from its first and its last but one, and what work it showed."""

    signs: Sequence[str] = ()
    typed: Sequence[str] = ()

    @classmethod
    def of(cls, earlier: Sequence[Image.Image], last: Image.Image, title: str | None, typed: Sequence[str]) -> "Ending":
        """`title` is the window's, if it is a new one. OCR would misread it."""
        reader = Reader()
        before = [text for frame in earlier for text in read_off(frame, reader)]
        after = list(dict.fromkeys(read_off(last, reader)))
        new = [text for text in after if _is_telling(text) and not shows([*before, title or ""], text)]
        lines = (line for text in typed for line in re.split(r"[\n\t]", text))
        return cls([*filter(None, [title]), *new], [line for line in lines if _is_telling(line) and shows(after, line)])


def reported(scene: Scene, window: Window | None) -> list[str]:
    texts = (text for e in scene.elements() if not e.covered for text in dict.fromkeys((e.name, e.text)) if text)
    return [window.title if window else "", *texts]


def read_off(frame: Image.Image, reader: Reader) -> list[str]:
    return [label.name for line in reader.read(frame) for label in labels_of(line)]


def shows(texts: Sequence[str], sign: str) -> bool:
    wanted, shown = _squeezed(sign), [_squeezed(text) for text in texts]
    if not wanted or any(fuzz.ratio(wanted, text) >= LIKENESS for text in shown):
        return True
    whole = "".join(shown)
    return len(whole) >= len(wanted) >= _FOUND_INSIDE_FROM and fuzz.partial_ratio(wanted, whole) >= LIKENESS


def holds(texts: Sequence[str], phrase: str) -> bool:
    """Word for word, numbers included."""
    wanted = f" {' '.join(words(phrase))} "
    return wanted in f" {' '.join(word for text in texts for word in words(text))} "


def _is_telling(text: str) -> bool:
    return len(_squeezed(text).encode()) >= SHORTEST


def _squeezed(text: str) -> str:
    return "".join(gist(text))
