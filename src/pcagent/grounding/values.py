"""Reads off the pixels what drop-down lists and thumbnails show, since their programs do not report it."""

from dataclasses import replace
from itertools import accumulate

from PIL import Image

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.grounding.names import is_of_kind
from pcagent.grounding.results import Search
from pcagent.grounding.vocabulary import DROPDOWN, THUMBNAIL
from pcagent.vision.ocr import Reader

# The title on a slide's thumbnail is about 7 pixels high.
_ENLARGED = 2
_MOST = 32


def with_values(search: Search) -> list[Element] | None:
    """The screen's elements, with the first line that each shows as its text. None if the description needs none."""
    kind = search.description.head.kind
    mute = [e for e in search.elements if not (e.text or e.covered) and is_of_kind(kind, e)]
    if kind not in (DROPDOWN, THUMBNAIL) or not mute or len(mute) > _MOST:
        return None
    crops = [search.seen.frame.crop(_face(element)) for element in mute]
    bottoms = list(accumulate(_ENLARGED * crop.height for crop in crops))
    sheet = Image.new("RGB", (_ENLARGED * max(crop.width for crop in crops), bottoms[-1]), "white")
    for crop, bottom in zip(crops, bottoms, strict=True):
        size = _ENLARGED * crop.width, _ENLARGED * crop.height
        sheet.paste(crop.resize(size, Image.Resampling.LANCZOS), (0, bottom - size[1]))
    shown: dict[Element, str] = {}
    for line in sorted(Reader().read(sheet), key=lambda line: line.box.top):
        shown.setdefault(mute[sum(bottom <= line.box.centre.y for bottom in bottoms[:-1])], line.text)
    return [replace(element, text=shown.get(element, element.text)) for element in search.elements]


def _face(element: Element) -> Box:
    """Without the arrow at the end of a drop-down list, which would be read as a letter."""
    box = element.box
    return box if element.role == Role.LIST_ITEM else box._replace(right=max(box.left + 1, box.right - box.height // 2))
