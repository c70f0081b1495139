"""Makes controls of phrases, signs and the panels round them: buttons, fields, drop-down lists and tick boxes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import pairwise

import numpy as np

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.vision.parsing.phrases import Phrase, Sign
from pcagent.vision.parsing.segments import Colour, Panel, Segments, distance, is_level
from pcagent.vision.parsing.shapes import Shape

FIELDS = frozenset({Role.ENTRY, Role.TEXT, Role.COMBO_BOX, Role.SPIN_BUTTON, Role.PASSWORD_TEXT})
_TICKED = {Shape.TICK_BOX: Role.CHECK_BOX, Shape.RADIO: Role.RADIO_BUTTON, Shape.SWITCH: Role.TOGGLE_BUTTON}
# Of the contrast of the usual text on such a ground. Toolkits grey a label to about half.
_GREYED, _GREYED_ICON, _PROMPT = 0.62, 0.45, 0.72
# In units: the height of a control with one line in it, and how far its label may stand.
_ONE_LINE, _LABEL_REACH = 4.6, 30
_COLONS = ":："


@dataclass
class _Contents:
    phrases: list[Phrase] = field(default_factory=list)
    signs: list[Sign] = field(default_factory=list)


class Controls:
    """`elements` are the controls that were found, and `loose` the phrases that belong to none."""

    def __init__(self, segments: Segments, phrases: Sequence[Phrase], signs: Sequence[Sign]) -> None:
        self._segments, self._unit, self._phrases = segments, segments.unit, phrases
        self.loose, self._signs = dict.fromkeys(phrases), dict.fromkeys(signs)
        self._usual: dict[Colour, float] = {}
        self._held = defaultdict[Panel | None, _Contents](_Contents)
        for phrase in phrases:
            self._held[segments.panel_around(phrase.box)].phrases.append(phrase)
        for sign in signs:
            self._held[segments.panel_around(sign.box)].signs.append(sign)
        self.labels = set[Phrase]()
        self.elements = list(self._ticks())
        framed = [control for panel in segments.panels if (control := self._framed(panel))]
        self.elements += filter(None, (self._labelled(control, framed) for control in framed))
        self.arrows = [sign for sign in self._signs if sign.shape == Shape.RIGHT]
        self.elements += self._icons()

    def is_greyed(self, phrase: Phrase, share: float = _GREYED) -> bool:
        """A coloured link is fainter than the black text round it, and is not greyed."""
        is_grey = max(phrase.tint) - min(phrase.tint) < 0.25 or phrase.contrast < 90
        return is_grey and phrase.contrast < share * self._usual_contrast(phrase.ground)

    def _usual_contrast(self, ground: Colour) -> float:
        if ground not in self._usual:
            alike = [phrase.contrast for phrase in self._phrases if distance(phrase.ground, ground) <= 40]
            self._usual[ground] = max(110.0, min(210.0, float(np.percentile(alike or [150], 85))))
        return self._usual[ground]

    def _take(self, *things: Phrase | Sign) -> None:
        for thing in things:
            self.loose.pop(thing, None) if isinstance(thing, Phrase) else self._signs.pop(thing, None)

    def _ticks(self) -> Iterator[Element]:
        """A box or a radio button is named by the text after it, and a switch by that or by the start of its row."""
        for sign in list(self._signs):
            if not (sign.mark and sign.mark.shape in _TICKED):
                continue
            box, role = sign.box, _TICKED[sign.mark.shape]
            level = [phrase for phrase in self.loose if is_level(phrase.box, box)]
            after = [p for p in level if 0 <= p.box.left - box.right <= 1.6 * self._unit]
            element = Element(role, "", box.grown(1), checked=sign.mark.is_on)
            if after:
                name = min(after, key=lambda phrase: phrase.box.left)
                element = replace(element, name=name.text, box=box.union(name.box), enabled=not self.is_greyed(name))
                self._take(name)
            elif role == Role.TOGGLE_BUTTON and (name := self._start_of_row(box)):  # type: ignore[assignment]
                element = replace(element, name=name.text, enabled=not self.is_greyed(name))
                self.labels.add(name)
            elif role == Role.RADIO_BUTTON or self._is_among_icons(sign):
                self._signs[Sign(sign.blob)] = self._signs.pop(sign)
                continue
            elif (label := self._before(box, ())) and label.text.endswith(tuple(_COLONS)):
                element = replace(element, label=label.text)
                self.labels.add(label)
            self._take(sign)
            yield element

    def _start_of_row(self, box: Box) -> Phrase | None:
        """Its title, which may have a second line under it."""
        own = self._held[self._segments.panel_around(box)].phrases
        before = [p for p in own if p.box.right <= box.left and p.box.bottom > box.top and p.box.top < box.bottom]
        return min(before, key=lambda p: ((box.left - p.box.left) // self._unit, p.box.top), default=None)

    def _is_among_icons(self, sign: Sign) -> bool:
        near = sign.box.grown(2 * self._unit)
        return any(not o.mark and is_level(o.box, sign.box) and near.intersection(o.box).area for o in self._signs)

    def _framed(self, panel: Panel) -> Element | None:
        box, unit, held = panel.box, self._unit, self._held[panel]
        phrases = sorted(held.phrases, key=lambda phrase: (phrase.box.top // unit, phrase.box.left))
        signs = [sign for sign in held.signs if sign in self._signs]
        if any(phrase not in self.loose for phrase in phrases) or box.width >= self._segments.whole.width - 2:
            return None
        if any(
            o is not panel and box.encloses(o.box)
            for o in self._segments.panels_touching(box)
            if o.box.height > unit * 2.2
        ):
            return None
        if box.height > _ONE_LINE * unit or (len(phrases) > 1 and not is_level(phrases[0].box, phrases[-1].box)):
            return self._text_area(panel, phrases, signs)
        if box.height < 1.25 * unit or self._is_stacked(panel, phrases):
            return None
        if any(right.box.left - left.box.right > 3 * unit for left, right in _pairs(phrases)):
            return None
        text = " ".join(phrase.text for phrase in sorted(phrases, key=lambda phrase: phrase.box.left))
        is_greyed = bool(phrases) and all(map(self.is_greyed, phrases))
        arrows = [s for s in signs if s.shape in (Shape.DOWN, Shape.UP) and s.box.left > box.right - 3.2 * unit]
        arrows = [arrow for arrow in arrows if all(phrase.box.right <= arrow.box.left for phrase in phrases)]
        if any(arrow.shape == Shape.DOWN for arrow in arrows) and (phrases or box.width > 1.8 * box.height):
            self._take(*phrases, *arrows)
            is_a_spinner = {arrow.shape for arrow in arrows} == {Shape.DOWN, Shape.UP} and re.match(r"[-\d]", text)
            role = Role.SPIN_BUTTON if is_a_spinner else Role.COMBO_BOX
            return Element(role, "", box.grown(1), text=text, enabled=not is_greyed, editable=bool(is_a_spinner))
        if not phrases and box.width < 1.8 * box.height:
            return None
        if phrases and self._is_a_button(panel, phrases, signs):
            self._take(*phrases, *(sign for sign in signs if sign.box.left < phrases[0].box.left))
            return Element(Role.BUTTON, text, box.grown(1), enabled=not is_greyed)
        return self._field(
            panel, phrases, signs, text, bool(phrases) and all(self.is_greyed(p, _PROMPT) for p in phrases)
        )

    def _is_a_button(self, panel: Panel, phrases: Sequence[Phrase], signs: Sequence[Sign]) -> bool:
        """What it holds is in its middle, with or without its icon."""
        box, words = panel.box, reduce(Box.union, (phrase.box for phrase in phrases))
        contents = reduce(Box.union, (sign.box for sign in signs), words)
        is_centred = any(
            abs((each.left - box.left) - (box.right - each.right)) <= max(4, 0.45 * self._unit)
            and each.left - box.left >= 3
            for each in ((words, contents) if contents.width - words.width < 4 * self._unit else (words,))
        )
        return is_centred and box.width < words.width + 30 * self._unit and not self._steppers(box)

    def _field(
        self, panel: Panel, phrases: Sequence[Phrase], signs: Sequence[Sign], text: str, is_greyed: bool
    ) -> Element | None:
        box, unit = panel.box, self._unit
        inner = [sign for sign in signs if box.left + 3.5 * unit < sign.box.centre.x < box.right - 7 * unit]
        is_at_a_side = (
            not phrases or phrases[0].box.left < box.left + 7 * unit or phrases[-1].box.right > box.right - 4 * unit
        )
        if not is_at_a_side or (len(inner) > 1 and not phrases) or box.height < 1.4 * unit:
            return None
        has_border = self._has_border(panel)
        if not (has_border or is_greyed or self._label_of(box, ())):
            return None
        element = Element(Role.ENTRY, "", box.grown(1), text=text, editable=True)
        if is_greyed:
            # A field that takes no input has the window's colour. In any other, grey text is a prompt.
            is_dead = has_border and distance(panel.colour, self._outside(box)) <= 6 and self._is_dull(panel.colour)
            element = replace(element, enabled=False) if is_dead else replace(element, name=text, text="")
        self._take(*phrases)
        steppers = self._steppers(box)
        if [sign.shape for sign in steppers] == [Shape.DOWN]:
            element = replace(element, role=Role.COMBO_BOX)
        elif steppers:
            element = replace(element, role=Role.SPIN_BUTTON)
        for sign in steppers:
            around = self._segments.panel_around(sign.box)
            right = around.box.right if around and around.box.height <= box.height + 4 else sign.box.right + 3
            element = replace(
                element, box=element.box._replace(right=max(element.box.right, min(right, sign.box.right + box.height)))
            )
        self._take(*steppers)
        return element

    @staticmethod
    def _is_dull(colour: Colour) -> bool:
        return 200 < min(colour) < 252

    def _steppers(self, box: Box) -> list[Sign]:
        """The arrows, or the minus and the plus, that are built on to a field's right end."""
        strip = Box(box.right, box.top - 1, box.right + round(2.2 * box.height), box.bottom + 1)
        near = sorted((sign for sign in self._signs if strip.encloses(sign.box)), key=lambda sign: sign.box.left)
        if not near or near[0].box.centre.x > box.right + 0.8 * box.height:
            return []
        first, around = near[0], self._segments.panel_around(near[0].box)
        if around and around.box.left > box.right + 3 and around.box.height < 2 * box.height:
            return []  # A button of its own.
        if first.shape in (Shape.DOWN, Shape.UP):
            return [sign for sign in near if sign.shape in (Shape.DOWN, Shape.UP) and sign.box.left < first.box.right]
        return near[:2] if first.box.width > 3 * first.box.height and len(near) > 1 else []

    def _text_area(self, panel: Panel, phrases: Sequence[Phrase], signs: Sequence[Sign]) -> Element | None:
        """It is known from a card or a group by its label, and by its text's beginning in its corner."""
        box, unit = panel.box, self._unit
        corner = Box.at(box.left, box.top, round(1.6 * unit), round(1.6 * unit))
        is_plain = len(signs) <= 1 and all(phrase.box.left < corner.right for phrase in phrases)
        if not is_plain or (phrases and phrases[0].box.top > corner.bottom) or box.width < max(10 * unit, box.height):
            return None
        if not (self._has_border(panel) and self._label_of(box, ())) or self._is_stacked(panel, phrases):
            return None
        return Element(Role.TEXT, "", box.grown(1), text="\n".join(phrase.text for phrase in phrases), editable=True)

    def _outside(self, box: Box) -> Colour:
        return self._segments.colour_at(box.left - max(4, self._unit // 3), box.centre.y)

    def _has_border(self, panel: Panel) -> bool:
        """A line on its left and along its foot, of a colour that is neither its own nor the one outside."""
        box, at = panel.box, self._segments.colour_at
        reach = max(4, self._unit // 3)
        left = [at(box.left - n, box.centre.y) for n in range(1, reach + 1)]
        below = [at(box.centre.x, box.bottom + n) for n in range(reach)]
        return all(
            any(min(distance(colour, panel.colour), distance(colour, side[-1])) > 6 for colour in side[:-1])
            for side in (left, below)
        )

    def _is_stacked(self, panel: Panel, phrases: Sequence[Phrase]) -> bool:
        """A row of a list, a highlight in a menu and a cell of a grid touch others of their width."""
        box = panel.box
        alike = [
            other
            for other in self._segments.panels_touching(Box(box.left, box.top - 3, box.right, box.bottom + 3))
            if other is not panel and abs(other.box.left - box.left) <= 3 and abs(other.box.right - box.right) <= 3
        ]
        if any(not other.box.encloses(box) for other in alike):
            return True
        below = self._segments.panel_around(Box.at(box.centre.x, box.bottom + 3, 1, 1))
        if (
            below
            and below.box.top >= box.bottom - 1
            and below.box.height < 2 * box.height
            and below.box.top <= box.bottom + 1
        ):
            return True
        outer = self._segments.panel_around(box.grown(3)._replace(left=box.left + 2, right=box.right - 2))
        return bool(outer and outer.box.width <= box.width + 4)

    def _labelled(self, control: Element, framed: Sequence[Element]) -> Element | None:
        if control.role not in FIELDS:
            return control
        if label := self._label_of(control.box, [other.box for other in framed if other is not control]):
            self.labels.add(label)
            return replace(
                control,
                label=label.text,
                enabled=control.enabled
                and not (self.is_greyed(label) and label.text.endswith(":") and not control.text),
            )
        return control

    def _label_of(self, box: Box, others: Sequence[Box]) -> Phrase | None:
        """The text before it or the text above it. A colon or nearness decides between them."""
        unit, before = self._unit, self._before(box, others)
        over = [
            phrase
            for phrase in self.loose
            if 0 <= box.top - phrase.box.bottom + 1 <= 1.7 * unit and abs(phrase.box.left - box.left) <= unit
        ]
        above = max(over, key=lambda phrase: phrase.box.bottom, default=None)
        if not (before and above):
            return before or above
        is_sure = before.text.endswith(tuple(_COLONS)) and not above.text.endswith(tuple(_COLONS))
        return before if is_sure or box.left - before.box.right <= 1.5 * unit else above

    def _before(self, box: Box, others: Sequence[Box]) -> Phrase | None:
        unit, around = self._unit, self._segments.panel_around
        line = box._replace(bottom=min(box.bottom, box.top + round(_ONE_LINE * unit)))
        level = (phrase for phrase in self.loose if is_level(phrase.box, line) and phrase.box.right <= box.left + 1)
        if (nearest := max(level, key=lambda phrase: phrase.box.right, default=None)) is None:
            return None
        between = Box(nearest.box.right, nearest.box.top, box.left - 2, nearest.box.bottom)
        is_blocked = any(
            between.intersection(other).area for other in (*others, *(e.box for e in getattr(self, "elements", ())))
        )
        own = around(nearest.box)
        # A side bar's entry is no label for the field that happens to be level with it.
        is_apart = own is not None and own.box.right < box.left - 2 * unit
        is_near = between.width <= _LABEL_REACH * unit or (own is not None and own.box.height < 8 * unit)
        return nearest if is_near and not (is_blocked or is_apart) and re.search(r"[^\W\d]", nearest.text) else None

    def _icons(self) -> Iterator[Element]:
        """One that stands just before a text is a part of that."""
        unit = self._unit
        for sign in self._signs:
            box, blob = sign.box, sign.blob
            if any(0 <= p.box.left - box.right <= 0.75 * unit and is_level(p.box, box) for p in self.loose):
                continue
            panel = self._segments.panel_around(box)
            if panel and max(panel.box.width, panel.box.height) <= 5 * unit and len(self._held[panel].signs) == 1:
                box = panel.box
            across, down = (max(1, (round(1.2 * unit) - side) // 2) for side in (box.width, box.height))
            box = Box(box.left - across, box.top - down, box.right + across, box.bottom + down)
            is_greyed = blob.contrast < _GREYED_ICON * self._usual_contrast(blob.ground)
            yield Element(Role.BUTTON, "", box, enabled=not is_greyed)


def _pairs(phrases: Sequence[Phrase]) -> Iterator[tuple[Phrase, Phrase]]:
    ordered = sorted(phrases, key=lambda phrase: phrase.box.left)
    return pairwise(ordered)
