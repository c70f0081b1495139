"""Candidates for a text that is known only by its label: the text after "Phone", the text under "Address"."""

import re
from collections.abc import Iterator, Sequence

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.core.words import words
from pcagent.desktop.pixels_only import parsed
from pcagent.grounding.layout import innermost
from pcagent.grounding.results import Candidate, NotFound, Search

LINE_HEIGHT = 30
# How far a value may stand from its label.
_ACROSS, _DOWN, _OVERLAP = 380, 48, 8
_DESCRIPTION = re.compile(r'the (?:text|value|paragraph) (?P<way>after|under) ["“](?P<label>.+)["”]', re.IGNORECASE)


class ValueSource:
    name = "its label"

    def propose(self, search: Search) -> Iterator[Candidate | NotFound]:
        if not (asked := _DESCRIPTION.fullmatch(search.text)):
            return
        way, label = asked["way"].lower(), asked["label"]
        reported = [e for e in search.elements if (e.name or e.text or e.editable) and not e.covered]
        values = _values(way, label, reported)
        if way == "under":
            values = [_paragraph_of(value, label, reported) for value in values]
        if not values and not reported:
            values = _values(way, label, [e for e in parsed(search.seen.frame).elements if e.caption or e.editable])
        if len(values) != 1:
            count = "no text" if not values else f"{len(values)} texts"
            # No later source may offer the label in its value's place.
            yield NotFound("unusable", f'There is {count} {way} "{label}".')
        else:
            box = values[0].box
            first_line = box._replace(bottom=min(box.bottom, box.top + LINE_HEIGHT))
            point = first_line.point_at(0.5 if box.height <= LINE_HEIGHT else 0.9, 0.5)
            reportedly = values[0] in reported
            yield Candidate(point, values[0]) if reportedly else Candidate(point, evidence=f"it stands {way} the label")


def neighbour(box: Box, way: str, others: Sequence[Element], backwards: bool = False) -> Element | None:
    """The nearest that comes after or under the box or, `backwards`, that the box comes after or under."""

    def gap(other: Element) -> float:
        label, value = (other.box, box) if backwards else (box, other.box)
        if way == "after":
            level = value.top - _OVERLAP <= label.centre.y <= value.bottom
            distance, reach = value.left - label.right, _ACROSS
        else:
            level = value.left < label.right and label.left < value.right
            distance, reach = value.top - label.bottom, _DOWN
        return distance if level and -_OVERLAP <= distance <= reach else float("inf")

    nearest = min(others, key=lambda other: (gap(other), other.box.area), default=None)
    return nearest if nearest and gap(nearest) < float("inf") else None


def without_label(description: str, text: str) -> str:
    """A label and its value may be one piece of text."""
    asked = _DESCRIPTION.fullmatch(description)
    return text[len(asked["label"]) :].strip() if asked and _begins(text, asked["label"]) else text


def _values(way: str, label: str, elements: list[Element]) -> list[Element]:
    captions = innermost([e for e in elements if not e.editable and words(e.name or e.text) == words(label)])
    beside = [found for caption in captions if (found := neighbour(caption.box, way, elements))]
    inline = [e for e in elements if way == "after" and not captions and _begins(e.name or e.text, label)]
    return innermost([*beside, *inline])


def _paragraph_of(value: Element, label: str, elements: list[Element]) -> Element:
    """The nearest text may be only the link that a paragraph begins with."""
    paragraphs = (e for e in elements if e.role == Role.PARAGRAPH and e.box.contains(value.box.centre))
    whole = next((e for e in paragraphs if not e.text.casefold().startswith(label.casefold())), value)
    return whole if value.role == Role.LINK else value


def _begins(text: str, label: str) -> bool:
    return label.endswith((":", "：")) and text.casefold().startswith(label.casefold())
