"""Descriptions of a part of something: an edge, a corner, or a piece of text and its ends."""

import re
from dataclasses import dataclass

from pcagent.core.geometry import Box, Point
from pcagent.grounding.layout import level

_SIDE = r"(?:top|upper|bottom|lower|left|right)"
_EDGE = re.compile(
    rf"(?:the )?({_SIDE}(?:[ -]{_SIDE})?)(?:[ -]hand)? (?:edge|corner|border|side|handle|end) of (.+)", re.I
)
_END = re.compile(r"(?:the |just )?(start of|beginning of|end of|before|after) (.+)", re.I)
_TEXT = re.compile(
    r"""(?:the )?(?:(word|words|phrase|text|sentence|line|text line|line of text|bullet|bullet point) )?"""
    r"""["“'‘](.+)["”'’](?: (?:in|on) (?:the )?[\w ]+)?""",
    re.I,
)
# Split buttons and combo boxes are reported whole, with their arrow at the right.
_ARROW = re.compile(
    r"(?:the )?(?:(?:small|little|tiny|drop-?down|down) )+(?:arrow|triangle)(?: button)? "
    r"(?:of|on|for|next to|beside|(?:to the |on the )?right of|at the right end of) (.+)",
    re.I,
)
_ARROW_ACROSS = 0.93
_CHINESE = {
    "左上角": "top left corner",
    "右上角": "top right corner",
    "左下角": "bottom left corner",
    "右下角": "bottom right corner",
    "左边缘": "left edge",
    "右边缘": "right edge",
    "上边缘": "top edge",
    "下边缘": "bottom edge",
    "开头": "start",
    "末尾": "end",
    "结尾": "end",
}


@dataclass(frozen=True)
class Part:
    """A place on the thing that `whole` describes. Where that is a piece of running text, `text` is its wording."""

    whole: str
    across: float = 0.5
    down: float = 0.5
    text: str | None = None
    arrow: bool = False

    def of(self, first: Box, last: Box | None = None) -> Point:
        """Text may wrap, so it has a box for its first character and one for its last."""
        if last is None or self.across == 0:
            return first.point_at(self.across, self.down)
        box = last if self.across == 1 else first.union(last) if level(first, last) else first
        return box.point_at(self.across, self.down)


def part_of(description: str) -> Part | None:
    """None for a description of a whole element."""
    if (chinese := re.fullmatch(f"(.+?)的?({'|'.join(_CHINESE)})", description)) and not description.isascii():
        description = f"the {_CHINESE[chinese[2]]} of {chinese[1]}"
    if edge := _EDGE.fullmatch(description):
        sides = edge[1].lower()
        across = 0 if "left" in sides else 1 if "right" in sides else 0.5
        return Part(
            edge[2], across, 0 if re.search("top|upper", sides) else 1 if re.search("bottom|lower", sides) else 0.5
        )
    if arrow := _ARROW.fullmatch(description):
        return Part(arrow[1], _ARROW_ACROSS, arrow=True)
    if end := _END.fullmatch(description):
        text = _TEXT.fullmatch(end[2])
        across = 1 if end[1].lower() in ("end of", "after") else 0
        # With a capital, it begins a label: "the End of line button".
        is_part = text or end[1] in ("start of", "beginning of", "end of")
        return Part(end[2], across, text=text[2] if text else None) if is_part else None
    text = _TEXT.fullmatch(description)
    return Part(description, text=text[2]) if text and (text[1] or "text").lower() != "text" else None
