"""Makes controls of phrases, signs and the panels round them: buttons, fields, drop-down lists and tick boxes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.vision.parsing.phrases import Phrase
from pcagent.vision.parsing.segments import Colour, Panel, Segments, bounds, distance, is_level, rows_of
from pcagent.vision.parsing.shapes import Shape, mark_of
from pcagent.vision.parsing.signs import Sign

FIELDS = frozenset({Role.ENTRY, Role.TEXT, Role.COMBO_BOX, Role.SPIN_BUTTON})
COLONS = ":", "："
# What Chromium calls it, so that a step that was recorded there finds it.
ADDRESS_BAR = "Address and search bar"

_ADDRESS = re.compile(r"(?:https?|file):/+\S+|about:\S+|(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+|/)\S*|/\S+\.html?\S*")
_TICKED = {Shape.TICK_BOX: Role.CHECK_BOX, Shape.RADIO: Role.RADIO_BUTTON, Shape.SWITCH: Role.TOGGLE_BUTTON}
# Of the contrast of the usual text on such a ground. Toolkits grey a label to about half, and a prompt to two thirds.
_GREYED, _GREYED_ICON, _PROMPT = 0.6, 0.45, 0.72
# In units: the height of a control with one line in it, and how far its label may stand.
_ONE_LINE, _LABEL_REACH = 4.8, 30


class Controls:
    """`elements` are the controls that were found, and `loose` the phrases that belong to none."""

    def __init__(self, segments: Segments, phrases: Sequence[Phrase], signs: Sequence[Sign]) -> None:
        self._segments, self._unit, self._phrases = segments, segments.unit, phrases
        self.loose, self._signs = dict.fromkeys(phrases), dict.fromkeys(signs)
        self._usual = dict[Colour, float]()
        self._phrases_in = defaultdict[Panel | None, list[Phrase]](list)
        self._signs_in = defaultdict[Panel | None, list[Sign]](list)
        for phrase in sorted(phrases, key=lambda phrase: phrase.box.left):
            self._phrases_in[segments.panel_around(phrase.box)].append(phrase)
        for sign in signs:
            self._signs_in[segments.panel_around(sign.box)].append(sign)
        self.labels, self.elements = set[Phrase](), list[Element]()
        self.elements += list(self._ticks())
        for panel in segments.panels:
            self.elements += self._framed(panel)
        self.elements += list(self._underlined_fields())
        self.elements = [self._labelled(element) if element.role in FIELDS else element for element in self.elements]
        self.arrows = [sign.box for sign in self._signs if sign.shape == Shape.RIGHT]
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

    def _take(self, phrases: Sequence[Phrase] = (), signs: Sequence[Sign] = ()) -> None:
        for phrase in phrases:
            self.loose.pop(phrase, None)
        for sign in signs:
            self._signs.pop(sign, None)

    def _ticks(self) -> Iterator[Element]:
        """A box or a radio button is named by the text after it, and a switch by that or by the start of its row."""
        around = self._segments.panel_around
        for sign in list(self._signs):
            if not (sign.mark and sign.mark.shape in _TICKED):
                continue
            box, role = sign.box, _TICKED[sign.mark.shape]
            after = (p for p in self.loose if is_level(p.box, box) and 0 <= p.box.left - box.right <= 1.6 * self._unit)
            after = (phrase for phrase in after if around(phrase.box) is around(box))
            element = Element(role, "", box.grown(1), checked=sign.mark.is_on)
            if role == Role.RADIO_BUTTON and not self._has_a_twin(sign):
                self._signs[Sign(sign.blob)] = self._signs.pop(sign)
                continue
            if name := min(after, key=lambda phrase: phrase.box.left, default=None):
                element = replace(element, name=name.text, box=box.union(name.box), enabled=not self.is_greyed(name))
                self._take([name])
            elif role == Role.TOGGLE_BUTTON and (name := self._start_of_row(box)):
                element = replace(element, name=name.text, enabled=not self.is_greyed(name))
                self.labels.add(name)
            elif self._is_among_icons(sign):
                self._signs[Sign(sign.blob)] = self._signs.pop(sign)
                continue
            elif (label := self._before(box)) and (label.text.endswith(COLONS) or around(label.box) is around(box)):
                element = replace(element, label=label.text)
                self.labels.update([label] if label.text.endswith(COLONS) else [])
            self._take(signs=[sign])
            yield element

    def _start_of_row(self, box: Box) -> Phrase | None:
        """Its title, which may have a second line under it."""
        own = self._phrases_in[self._segments.panel_around(box)]
        before = [p for p in own if p.box.right <= box.left and p.box.bottom > box.top and p.box.top < box.bottom]
        return min(before, key=lambda p: ((box.left - p.box.left) // self._unit, p.box.top), default=None)

    def _is_among_icons(self, sign: Sign) -> bool:
        near = sign.box.grown(2 * self._unit)
        return any(not o.mark and is_level(o.box, sign.box) and near.intersection(o.box).area for o in self._signs)

    def _has_a_twin(self, sign: Sign) -> bool:
        """A radio button is never alone."""
        others = (other for signs in self._signs_in.values() for other in signs if other is not sign)
        alike = (o.box for o in others if o.shape == sign.shape and abs(o.box.width - sign.box.width) <= 2)
        return any(abs(box.left - sign.box.left) <= 1 or is_level(box, sign.box) for box in alike)

    def _framed(self, panel: Panel) -> list[Element]:
        box, unit, phrases = panel.box, self._unit, self._phrases_in[panel]
        signs = [sign for sign in self._signs_in[panel] if sign in self._signs]
        address = next((phrase for phrase in phrases if _ADDRESS.fullmatch(phrase.text)), None)
        if address and box.height <= _ONE_LINE * unit and box.top < 16 * unit and self._is_an_address_bar(box):
            self._take([address])
            return [Element(Role.ENTRY, ADDRESS_BAR, box, text=address.text, editable=True)]
        if any(phrase not in self.loose for phrase in phrases) or box.width >= self._segments.whole.width - 2:
            return []
        if box.height < 1.25 * unit or self._is_in_a_grid(panel):
            return []
        if any(o is not panel and box.encloses(o.box) and self._is_big(o) for o in self._segments.panels_touching(box)):
            return []
        if box.height > _ONE_LINE * unit or len(rows_of(phrases)) > 1:
            return self._text_area(panel, phrases, signs)
        is_spread = any(right.box.left - left.box.right > 1.5 * unit for left, right in pairwise(phrases))
        if is_spread or (phrases and abs(bounds(phrases).centre.y - box.centre.y) > max(0.6 * unit, box.height / 6)):
            return self._text_area(panel, phrases, signs) if box.height > 3 * unit and not is_spread else []
        text, is_greyed = (
            " ".join(phrase.text for phrase in phrases),
            bool(phrases) and all(map(self.is_greyed, phrases)),
        )
        start = max([box.right - 3.2 * unit, *(phrase.box.right for phrase in phrases)])
        arrows = [sign for sign in signs if sign.shape in (Shape.DOWN, Shape.UP) and sign.box.left >= start]
        if not phrases and box.width < 1.8 * box.height:
            return []
        if any(arrow.shape == Shape.DOWN for arrow in arrows):
            self._take(phrases, arrows)
            spins = len(arrows) > 1 and re.match(r"[-\d]", text) is not None
            role = Role.SPIN_BUTTON if spins else Role.COMBO_BOX
            # As GTK has it, a list is named by its choice. That also suits a button that opens a menu.
            return [
                Element(role, "" if spins else text, box.grown(1), text=text, enabled=not is_greyed, editable=spins)
            ]
        ending = self._ending(box)
        if phrases and self._is_centred(box, phrases, signs) and not (ending and ending[0] == Role.SPIN_BUTTON):
            self._take(phrases, [sign for sign in signs if sign.box.left < phrases[-1].box.right + unit])
            return [Element(Role.BUTTON, text, box.grown(1), enabled=not is_greyed)]
        if not (field := self._field(panel, phrases, signs)):
            return []
        if ending is None:
            return [field]
        role, end = ending
        self._take(signs=[sign for sign in self._signs if end.contains(sign.box.centre)])
        whole = replace(field, role=role, box=field.box.union(end))
        # As GTK reports it, a list that can be typed in holds a field.
        return [replace(whole, editable=False), field] if role == Role.COMBO_BOX else [whole]

    def _is_big(self, inner: Panel) -> bool:
        """Whether it makes a group of the frame round it, as a field does and a text's highlight does not."""
        box, unit = inner.box, self._unit
        return box.height > 2.2 * unit or (box.height > 1.6 * unit and box.width > 8 * unit and self._has_border(inner))

    def _is_an_address_bar(self, box: Box) -> bool:
        """It is long, and has the buttons for going back and reloading before it."""
        before = [s for s in self._signs if is_level(s.box, box) and 0 <= box.left - s.box.right < 24 * self._unit]
        return box.width > 20 * self._unit and len(before) >= 2

    def _is_centred(self, box: Box, phrases: Sequence[Phrase], signs: Sequence[Sign]) -> bool:
        """With or without its icon."""
        words, contents = bounds(phrases), bounds([*phrases, *signs])
        options = (words, contents) if contents.width - words.width < 4 * self._unit else (words,)
        return any(
            abs((each.left - box.left) - (box.right - each.right)) <= max(4, 0.45 * self._unit) for each in options
        )

    def _field(self, panel: Panel, phrases: Sequence[Phrase], signs: Sequence[Sign]) -> Element | None:
        box, unit = panel.box, self._unit
        inner = [sign for sign in signs if box.left + 3.5 * unit < sign.box.centre.x < box.right - 7 * unit]
        margins = (phrases[0].box.left - box.left, box.right - phrases[-1].box.right) if phrases else (0, 0)
        if (margins[0] > 5 * unit and margins[1] > 4 * unit) or (inner and not phrases) or box.height < 1.4 * unit:
            return None
        if phrases and any(
            self._is_its_neighbour(other, panel) for other in self._segments.panels_touching(box.grown(4))
        ):
            return None
        text, has_border = " ".join(phrase.text for phrase in phrases), self._has_border(panel)
        is_faint = bool(phrases) and all(self.is_greyed(phrase, _PROMPT) for phrase in phrases)
        outside = self._segments.colour_at(box.left - max(4, unit // 3), box.centre.y)
        if not has_border and (distance(panel.colour, outside) > 50 or self._is_in_a_list(box, phrases)):
            return None
        if not (has_border or is_faint or self._label_of(box) or (signs and box.width > 12 * unit)):
            return None
        if phrases and max(panel.colour) - min(panel.colour) > 16 and not (self._label_of(box) or is_faint):
            return None  # A message in a coloured banner.
        self._take(phrases)
        field = Element(Role.ENTRY, "", box.grown(1), text=text, editable=True)
        if not is_faint:
            return field
        # A field that takes no input has the window's own grey. In any other, faint text is a prompt.
        is_dead = (
            has_border
            and not text.endswith("...")
            and distance(panel.colour, outside) <= 10
            and 200 < min(panel.colour) < 252
        )
        return replace(field, enabled=False) if is_dead else replace(field, name=text, text="")

    def _is_in_a_list(self, box: Box, phrases: Sequence[Phrase]) -> bool:
        """The current entry of a side bar has a fill of its own, and its text is flush with the others."""
        near = (
            other
            for other in self.loose
            if other not in phrases and abs(other.box.centre.y - box.centre.y) < 2.5 * box.height
        )
        return bool(phrases) and any(abs(other.box.left - phrases[0].box.left) <= 2 for other in near)

    def _is_its_neighbour(self, other: Panel, panel: Panel) -> bool:
        """As the headings of columns are."""
        is_alike = distance(other.colour, panel.colour) <= 3 and other.box[1::2] == panel.box[1::2]
        return other is not panel and is_alike and bool(self._phrases_in[other])

    def _ending(self, box: Box) -> tuple[Role, Box] | None:
        """The arrows, or the minus and the plus, that are built on to a field's right end."""
        segments, side = self._segments, box.height + 2
        for width in side, round(0.7 * side):
            end = Box(box.right + 1, box.top - 1, box.right + 1 + width, box.bottom + 1)
            if not (blob := segments.blob_in(end.grown(-max(3, side // 8)))) or blob.contrast < 30:
                continue
            mark = mark_of(blob, segments.pixels, self._unit)
            if mark and mark.shape == Shape.DOWN and not self._is_apart(box):
                return Role.COMBO_BOX, end
            is_a_minus = blob.box.height <= 3 + self._unit // 12 and 0.5 <= blob.box.width / self._unit <= 1.3
            if is_a_minus and (plus := segments.blob_in(end.moved(width, 0).grown(-max(3, side // 8)))):
                is_a_cross = abs(plus.box.width - plus.box.height) <= 1 and abs(plus.box.width - blob.box.width) <= 2
                return (Role.SPIN_BUTTON, end._replace(right=end.right + width)) if is_a_cross else None
        end = Box(box.right + 1, box.top - 1, box.right + 1 + round(0.65 * side), box.bottom + 1)
        lower = segments.blob_in(end._replace(top=box.centre.y - 1).grown(-2))
        mark = mark_of(lower, segments.pixels, self._unit) if lower else None
        return (Role.SPIN_BUTTON, end) if mark and mark.shape == Shape.DOWN and not self._is_apart(box) else None

    def _is_apart(self, box: Box) -> bool:
        """Whether its top edge ends with it, and does not run on over something that is built on."""
        x, at = box.right + 3, self._segments.colour_at
        return all(distance(at(x, y), at(x, y + 1)) <= 4 for y in range(box.top - 4, box.top + 1))

    def _text_area(self, panel: Panel, phrases: Sequence[Phrase], signs: Sequence[Sign]) -> list[Element]:
        """It is known from a card or a group by its label, and by its text's beginning in its corner."""
        box, unit, lines = panel.box, self._unit, rows_of(phrases)
        is_plain = len(signs) <= 1 and all(line[0].box.left < box.left + 1.6 * unit for line in lines)
        if (
            not is_plain
            or (lines and lines[0][0].box.top > box.top + 1.6 * unit)
            or box.width < max(10 * unit, box.height)
        ):
            return []
        if not (self._has_border(panel) and self._label_of(box)):
            return []
        self._take(phrases, signs)
        text = "\n".join(" ".join(phrase.text for phrase in line) for line in lines)
        return [Element(Role.TEXT, "", box.grown(1), text=text, editable=True)]

    def _underlined_fields(self) -> Iterator[Element]:
        """Material Design draws only a strong line, with a faint label on it or above its value."""
        unit, at = self._unit, self._segments.colour_at
        for rule in (rule for rule in self._segments.rules if 10 * unit <= rule.width <= 60 * unit):
            x, room = rule.centre.x, Box(rule.left - 2, rule.top - 4 * unit, rule.right, rule.top)
            above = at(x, rule.top - 1)
            if distance(at(x, rule.top + 1), above) < 45 or distance(at(x, rule.top + 4), above) > 4:
                continue
            lines = rows_of(phrase for phrase in self.loose if room.encloses(phrase.box))
            if not 1 <= len(lines) <= 2 or any(line[1:] for line in lines):
                continue
            label, *value = (line[0] for line in lines)
            is_flush = all(abs(each.box.left - rule.left) <= 3 for each in (label, *value))
            is_faint = self.is_greyed(label, 0.8) or max(label.tint) - min(label.tint) > 0.3
            if is_flush and is_faint and label.box.width < 0.8 * rule.width and rule.top - lines[-1][0].box.bottom > 3:
                box = room._replace(top=label.box.top - 2, bottom=rule.bottom)
                inside = (sign for sign in self._signs if box.contains(sign.box.centre))
                arrows = [sign for sign in inside if sign.shape in (Shape.DOWN, Shape.UP)]
                self._take([label, *value], arrows)
                role = (Role.ENTRY, Role.COMBO_BOX, Role.SPIN_BUTTON)[min(len(arrows), 2)]
                text = "".join(each.text for each in value)
                yield Element(role, label.text, box, text=text, editable=role != Role.COMBO_BOX)

    def _has_border(self, panel: Panel) -> bool:
        """A line on its left and along its foot, of a colour that is neither its own nor the one outside."""
        box, at, reach = panel.box, self._segments.colour_at, max(4, self._unit // 3)
        left = [at(box.left - n, box.centre.y) for n in range(1, reach + 1)]
        below = [at(box.centre.x, box.bottom + n) for n in range(reach)]
        return all(
            any(min(distance(colour, panel.colour), distance(colour, side[-1])) > 6 for colour in side[:-1])
            for side in (left, below)
        )

    def _is_in_a_grid(self, panel: Panel) -> bool:
        """A row of a list, a highlight in a menu, a cell and a column's heading all touch others."""
        box, unit = panel.box, self._unit
        for other in self._segments.panels_touching(box.grown(3)):
            there = other.box
            if other is panel:
                continue
            is_as_wide = abs(there.left - box.left) <= 3 and abs(there.right - box.right) <= 3
            if there.encloses(box):
                if is_as_wide and there.height > 2 * box.height:
                    return True
                continue
            gap = max(there.top - box.bottom, box.top - there.bottom)
            if 0 <= gap <= 2 and is_as_wide and not (self._phrases_in[panel] and self._ending(box)):
                return True
            if 0 <= there.top - box.bottom <= 1 and there.left <= box.left + 2 and there.right >= box.right - 2:
                held = self._phrases_in[panel]
                if held and held[0].box.left - box.left < 2 * unit and not self._is_centred(box, held, ()):
                    return True
        return False

    def _labelled(self, field: Element) -> Element:
        if field.name == ADDRESS_BAR or not (label := self._label_of(field.box)):
            return field
        self.labels.add(label)
        is_dead = self.is_greyed(label) and label.text.endswith(COLONS) and not field.text
        return replace(field, label=label.text, enabled=field.enabled and not is_dead)

    def _label_of(self, box: Box) -> Phrase | None:
        """The text before it or the text above it. A colon or nearness decides between them."""
        unit, before = self._unit, self._before(box)
        over = (
            phrase
            for phrase in self.loose
            if -1 <= box.top - phrase.box.bottom <= 1.7 * unit and abs(phrase.box.left - box.left) <= unit
        )
        above = max(over, key=lambda phrase: phrase.box.bottom, default=None)
        if not (before and above):
            return before or above
        is_sure = before.text.endswith(COLONS) and not above.text.endswith(COLONS)
        return before if is_sure or box.left - before.box.right <= 1.5 * unit else above

    def _before(self, box: Box) -> Phrase | None:
        unit = self._unit
        line = box._replace(bottom=min(box.bottom, box.top + round(_ONE_LINE * unit)))
        level = (phrase for phrase in self.loose if is_level(phrase.box, line) and phrase.box.right <= box.left + 1)
        if (nearest := max(level, key=lambda phrase: phrase.box.right, default=None)) is None:
            return None
        between, own = (
            nearest.box._replace(left=nearest.box.right, right=box.left - 2),
            self._segments.panel_around(nearest.box),
        )
        others = (e.box for e in self.elements if e.name or e.role != Role.CHECK_BOX)
        # A side bar's entry is no label for the field that happens to be level with it.
        if (own and own.box.right < box.left - 2 * unit) or any(between.intersection(other).area for other in others):
            return None
        is_near = between.width <= _LABEL_REACH * unit or (own is not None and own.box.height < 8 * unit)
        return nearest if is_near and re.search(r"[^\W\d]", nearest.text) else None

    def _icons(self) -> list[Element]:
        """One that stands just before a text is a part of that."""
        unit, icons = self._unit, []
        for sign in self._signs:
            box, blob = sign.box, sign.blob
            if any(0 <= p.box.left - box.right <= 0.75 * unit and is_level(p.box, box) for p in self.loose):
                continue
            panel = self._segments.panel_around(box)
            if panel and max(panel.box.width, panel.box.height) <= 5 * unit and len(self._signs_in[panel]) == 1:
                box = panel.box
            across, down = (max(1, (round(1.2 * unit) - side) // 2) for side in (box.width, box.height))
            box = Box(box.left - across, box.top - down, box.right + across, box.bottom + down)
            is_greyed = blob.contrast < _GREYED_ICON * self._usual_contrast(blob.ground)
            icons.append(Element(Role.BUTTON, "", box, enabled=not is_greyed))
        return icons
