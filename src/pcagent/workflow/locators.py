"""Writes the locator for a target of a demonstration, and narrows it until it matches that element alone."""

import base64
import io
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from PIL import Image

from pcagent.core.geometry import Box, Point
from pcagent.core.locator import KINDS, ROLE_WORDS, Locator, kind_of
from pcagent.core.patterns import ANY, NUMBER, escape
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.core.words import words
from pcagent.grounding.locating import (
    FIELDS,
    around,
    beside,
    caption,
    column_of,
    contains,
    find_all,
    has_row,
    is_in_a_page,
    is_sheet_cell,
    root_of,
    shown,
)
from pcagent.grounding.ocr import OPAQUE
from pcagent.workflow import schema
from pcagent.workflow.demonstration import GROUND, Aim, Demonstration
from pcagent.workflow.parameters import Parameters
from pcagent.workflow.screen import is_blank
from pcagent.workflow.surroundings import COMMANDS, Anchor, anchors_of, is_cut, labels_of, peers_of, twins_of
from pcagent.workflow.templates import names_in

# Half the width and height of a picture. The larger ones are for a place that is blank, or has a twin.
_REACHES = (32, 16), (80, 32), (160, 80)
# In a row, the picture must show nothing of the record.
_ICON_REACH = 12, 8
_FIELD_INSET, _KEPT_OF_A_CUT_NAME, _LONGEST_ANCHOR, _ANCHORS_TRIED = 12, 100, 60, 6
# In these, it matters where the pointer goes.
_POSITIONAL = {*OPAQUE, Role.SLIDER, Role.SCROLL_BAR, Role.TERMINAL, Role.VIEWPORT, *KINDS["document"]} - {Role.IMAGE}
_PLACES = {role for kind in ("dialog", "toolbar", "menu", "list", "group", "tab", "table") for role in KINDS[kind]}
_PLACES |= KINDS["document"] - {Role.DOCUMENT_WEB}
_ICONS = KINDS["button"] | KINDS["link"] | KINDS["image"]


class Locators:
    """With `for_pixels`, each target that has no parameter gets a picture too, for a desktop that reports nothing."""

    def __init__(
        self, demonstration: Demonstration, parameters: Parameters, for_pixels: bool, pictures: dict[str, str]
    ) -> None:
        self._demonstration, self._parameters, self._for_pixels = demonstration, parameters, for_pixels
        self._pictures = pictures
        self._given = set(parameters.examples)  # Those of the task, and not those that are read later.
        self._placed: set[str] = set()  # The parameters that earlier locators hold.

    def matches(self, locator: Locator, scene: Sequence[Element]) -> list[Element]:
        """With the demonstration's own values."""
        return find_all(schema.with_texts(locator, lambda _, text: self._parameters.filled(text)), scene)

    def of(self, aim: Aim, verb: str, is_outside: bool = False) -> tuple[Locator, bool]:
        """Also gives whether it finds the target again, on the screen as it was."""
        if (element := aim.element) is None:
            return self._by_picture_alone(aim)
        options = list(self._options(aim, element, verb))
        found = next((option for option in options if self._finds(option, element, aim.scene)), None)
        locator = found or options[0]
        if is_outside:
            locator = _with(options[0], within=Locator(role="window", name=escape(root_of(element))))
        if _is_positional(element, verb):
            locator = _with(locator, at=_percent(element.box, aim.point))
        self._placed.update(schema.names_of(locator))
        is_drawn = element.role == Role.SEEN_TEXT
        # Among named twins, a picture would pick the one beside the demonstration's value.
        may_mislead = bool(self._parameters.examples and element.caption) and not is_drawn
        may_have_twins = not (aim.is_known or is_outside or may_mislead)
        if verb != "read" and (self._for_pixels or may_have_twins) and not _has_parameter(locator):
            locator = self._with_a_picture(locator, aim)
        return locator, found is not None or is_outside

    def _finds(self, locator: Locator, element: Element, scene: list[Element]) -> bool:
        found = self.matches(locator, scene)
        return len(found) == 1 and (found[0] is element or contains(element, found[0]))

    def _options(self, aim: Aim, element: Element, verb: str) -> Iterator[Locator]:
        """The most telling first. Once a parameter says whose the element is, no option goes without it."""
        bases = list(self._bases(aim, element, verb))
        identities: list[Locator | None] = list(self._identities(aim, element))
        if named := [base for base in bases if _has_parameter(base) and not base.below]:
            bases, identities = named, [None, *identities]
        elif identities:
            bases = [*self._by_column(aim, element, verb), *bases]
        narrowed = [_with(base, within=identity) for identity in identities or [None] for base in bases]
        narrowings = list(self._narrowings(aim, element))
        yield from narrowed
        for more in narrowings:
            yield from (_with(each, **more) for each in narrowed if not ("within" in more and each.within))
        for each in () if named else narrowed:
            places = (more["within"] for more in narrowings if "within" in more and not each.within)
            placed = [_with(each, within=place) for place in places if not place.has]
            for counted in (*placed[:1], each):
                found = self.matches(counted, aim.scene)
                yield from (_with(counted, nth=n, of=len(found)) for n, e in enumerate(found, 1) if e is element)

    def _bases(self, aim: Aim, element: Element, verb: str) -> Iterator[Locator]:
        """What it is called, whoever's it is."""
        sought, kind = self._parameters.sought, kind_of(element.role)
        role = None if element.role == Role.SEEN_TEXT or kind not in ROLE_WORDS else kind
        name = element.name or shown(element) or element.tip
        if is_sheet_cell(element):
            names = (element.name,) if verb == "read" else (element.name, element.text)
            yield from (Locator(role=role, name=sought(text)) for text in names if text)
        elif element.role in FIELDS or verb == "read":
            yield from self._by_label(aim, element, role, is_read=verb == "read")
        elif name and element.role not in KINDS["document"]:
            yield from (Locator(role=role, name=pattern) for pattern in self._names(aim, element, name))
        else:
            yield from [Locator(role=role, label=sought(caption(element.label)))] * bool(element.label)
            yield Locator(role=role or "text", name="" if element.role in _ICONS else None)

    def _by_label(self, aim: Aim, element: Element, role: str | None, is_read: bool) -> Iterator[Locator]:
        """A field or a value is never known by what it holds."""
        sought, is_field = self._parameters.sought, element.role in FIELDS
        # A value may be plain text in one record, and a link in the next.
        loose = role if is_field or role == "cell" else None
        yield from (Locator(role=loose, label=sought(label)) for label in labels_of(aim))
        if is_field or element.role == Role.HEADING:
            yield Locator(role=role)
        if (above := beside(element, aim.scene, "above")) and words(shown(above)):
            pattern = sought(caption(shown(above)))
            yield from [Locator(role=loose, below=pattern)] * (is_read or not names_in(pattern))
        yield Locator(role=role or "text")

    def _names(self, aim: Aim, element: Element, name: str) -> Iterator[str]:
        if is_cut(name):
            yield self._parameters.sought(name[:_KEPT_OF_A_CUT_NAME]) + ANY
            return
        pattern = self._parameters.sought(name, peers_of(element, aim.scene))
        # A count, as in "Inbox (3)", is another the next time. So is the number in a heading that is not the task's.
        counts = r"(?<=\()\d+(?=\))" if element.role == Role.LINK else r"(?<=\()\d+(?=\))|(?<=\w #)\d+$"
        yield from dict.fromkeys([re.sub(counts, NUMBER, pattern), pattern])

    def _by_column(self, aim: Aim, element: Element, verb: str) -> Iterator[Locator]:
        """In a row that a parameter names, a text that differs from row to row is known by its column."""
        column, text, peers = column_of(element, aim.scene), shown(element), peers_of(element, aim.scene)
        is_shared = text in peers if peers else not re.search(r"\d", text)
        is_data = element.role in KINDS["cell"] or bool(text and element.role not in COMMANDS and not is_shared)
        is_nameless_input = element.role in FIELDS | KINDS["checkbox"] and not element.name
        if column and (verb == "read" or is_data or is_nameless_input):
            role = "cell" if verb == "read" and element.role not in FIELDS else kind_of(element.role)
            yield Locator(role=role, column=self._parameters.sought(column))
        elif is_data and verb != "read":
            yield Locator(role=kind_of(element.role))

    def _identities(self, aim: Aim, element: Element) -> Iterator[Locator]:
        """Its row or its card, by the parameters that stand in it."""
        if around(element, aim.scene, KINDS["dialog"]) and not twins_of(element, aim.scene):
            return  # What a confirmation says is an `expect` step.
        if element.role in FIELDS and not (twins_of(element, aim.scene) or column_of(element, aim.scene)):
            return
        parameters, held = self._parameters, dict[int | None, dict[str, tuple[str, Anchor]]]()
        for anchor in anchors_of(aim):
            pattern = parameters.sought(anchor.text, peers_of(anchor.element, aim.scene))
            for name in names_in(pattern)[:1]:
                if anchor.element.role == Role.SEEN_TEXT != element.role:  # OCR runs neighbouring cells together.
                    pattern = f"{{{name}}}"
                is_whole = pattern == f"{{{name}}}"
                is_its_only_use = not (parameters.is_entered(name) or name in self._placed)
                tells = anchor.is_one_of_many or (is_whole and (anchor.is_a_result or is_its_only_use))
                if tells and not (anchor.up and anchor.element.role in COMMANDS):
                    anchors = held.setdefault(anchor.up, {})
                    anchors |= {name: (pattern, anchor)} if is_whole or name not in anchors else {}
        for up, anchors in held.items():
            # A value that is to be entered may be in the row by chance.
            given = [name for name in anchors if name in self._given] or list(anchors)
            names = [name for name in given if not parameters.is_entered(name)]
            chosen = [anchors[name] for name in names or [max(given, key=lambda n: len(parameters.examples[n]))]]
            in_columns = (Locator(name=p, column=escape(column_of(a.element, aim.scene)) or None) for p, a in chosen)
            for has in tuple(in_columns), tuple(Locator(name=pattern) for pattern, _ in chosen):
                yield Locator(role="group" if up else "row", has=has, up=up)

    def _narrowings(self, aim: Aim, element: Element) -> Iterator[dict[str, Any]]:
        sought = self._parameters.sought
        for above in element.ancestors[:-1]:
            if above.name and above.role in _PLACES and not is_cut(above.name):
                yield {"within": Locator(role=kind_of(above.role), name=sought(above.name))}
        if not is_in_a_page(element) and around(element, aim.scene, KINDS["toolbar"]):
            yield {"within": Locator(role="toolbar")}
        if element.role not in FIELDS and not has_row(element, aim.scene):
            yield from ({"label": sought(label)} for label in labels_of(aim)[-1:])
        steady = [a for a in anchors_of(aim) if len(a.text) < _LONGEST_ANCHOR and sought(a.text) == escape(a.text)]
        steady.sort(
            key=lambda a: (
                a.up or 0,
                bool(re.search(r"\d", a.text)),
                contains(a.element, element),
                a.element.role in COMMANDS,
            )
        )
        for anchor in (each for each in steady[:_ANCHORS_TRIED] if each.is_one_of_many):
            has = (Locator(name=escape(anchor.text)),)
            yield {"within": Locator(role="group" if anchor.up else "row", has=has, up=anchor.up)}
        if column := column_of(element, aim.scene):
            yield {"column": escape(column)}
        headings = [e for e in aim.scene if e.role == Role.HEADING and e.box.bottom <= element.box.top and shown(e)]
        if headings and (element.caption or element.role in FIELDS):
            yield {"below": sought(caption(shown(max(headings, key=lambda heading: heading.box.top))))}

    def _by_picture_alone(self, aim: Aim) -> tuple[Locator, bool]:
        patterns = (self._parameters.sought(anchor.text) for anchor in anchors_of(aim))
        if pattern := next(filter(names_in, patterns), None):
            row = Locator(role="row", has=(Locator(name=pattern),))
            return Locator(within=row, picture=self._keep(self._crop(aim, aim.point, _ICON_REACH))), True
        if (locator := self._with_a_picture(Locator(), aim)) != Locator():
            return locator, True
        return Locator(picture=self._keep(self._crop(aim, aim.point, _REACHES[-1]))), False

    def _with_a_picture(self, locator: Locator, aim: Aim) -> Locator:
        """The smallest that shows one place alone. A click on a blank has only its window to be known by."""
        from pcagent.vision.matching import find_spot  # OpenCV is slow to load.

        frame, element, point = self._demonstration.frame(aim.moment.step.view), aim.element, aim.point
        is_an_icon = element is not None and element.role in _ICONS and element.box.width < 2 * element.box.height
        if frame is None or (locator.within and locator.within.has and locator.name and not is_an_icon):
            return locator
        if locator.within and locator.within.has:
            return _with(locator, picture=self._keep(self._crop(aim, point, _ICON_REACH)))
        if element and element.role != Role.SEEN_TEXT and not self._for_pixels:  # It only tells twins apart.
            return _with(locator, picture=self._keep(self._crop(aim, point, _REACHES[-1])))
        if element and element.role in FIELDS and not locator.at:  # Its middle is blank, and its label is at its start.
            point = Point(min(element.box.left + _FIELD_INSET, point.x), element.box.centre.y)
        for reach in _REACHES:
            picture = self._crop(aim, point, reach)
            found = find_spot(picture, Point(picture.width // 2, picture.height // 2), frame)
            if found and found[0].distance(point) <= 2:
                return _with(locator, picture=self._keep(picture))
        if (window := aim.moment.window) and is_blank(frame, aim.point) and not (locator.name or locator.label):
            return Locator(role="window", at=_percent(window.box, aim.point))
        return locator

    def _crop(self, aim: Aim, point: Point, reach: tuple[int, int]) -> Image.Image:
        """With the point in its middle."""
        frame = self._demonstration.frame(aim.moment.step.view)
        assert frame
        across = max(1, min(reach[0], point.x, frame.width - point.x))
        down = max(1, min(reach[1], point.y, frame.height - point.y))
        return frame.crop(Box(point.x - across, point.y - down, point.x + across, point.y + down)).convert("L")

    def _keep(self, picture: Image.Image) -> str:
        picture.save(file := io.BytesIO(), "PNG")
        name = next(f"picture{n}" for n in count(1) if f"picture{n}" not in self._pictures)
        self._pictures[name] = base64.b64encode(file.getvalue()).decode()
        return name


def _with(locator: Locator, **keys: Any) -> Locator:
    return locator.model_copy(update=keys)


def _percent(box: Box, point: Point) -> tuple[float, float]:
    across, down = box.fractions(point)
    return round(100 * across, 1), round(100 * down, 1)


def _is_positional(element: Element, verb: str) -> bool:
    if element.role == Role.SEEN_TEXT or verb not in ("click", "drag", "hover", "scroll"):
        return False
    takes_a_caret = element.editable and element.role != Role.ENTRY and not is_sheet_cell(element)
    is_bare = element.role in GROUND and not element.caption
    return verb == "drag" or element.role in _POSITIONAL or takes_a_caret or is_bare


def _has_parameter(locator: Locator) -> bool:
    """In its own texts, and not only in those of its row."""
    return any(names_in(text) for text in (locator.name, locator.label, locator.below, locator.column) if text)
