"""Narrows elements that fit the same words by what else is said of the target: its state, value, place and order."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

from pcagent.core.geometry import Size
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.grounding.description import Phrase, Target
from pcagent.grounding.evidence import Features
from pcagent.grounding.layout import ADJACENT, MARGIN, gap, in_reading_order, innermost, is_between, least, level
from pcagent.grounding.lexicon import terms
from pcagent.grounding.names import bears, holds, is_icon, is_in_a_popup, is_of_kind, names_in, names_of, passes_for
from pcagent.grounding.surroundings import Surroundings, dialog_of, surface
from pcagent.grounding.tokens import Token, plain, words_of
from pcagent.grounding.vocabulary import AREA, BUTTON, CELL, DIALOGS, LISTS, MENU_ITEMS, PASSIVE, TAB, Region

# Their labels are part of them, so "the box next to Bold" is the one named Bold.
_SELF_LABELLED = (Role.CHECK_BOX, Role.RADIO_BUTTON, Role.CHECK_MENU_ITEM, Role.RADIO_MENU_ITEM)
_CHECKABLE = {Role.CHECK_BOX, Role.RADIO_BUTTON, Role.TOGGLE_BUTTON, Role.TABLE_CELL, *MENU_ITEMS}
# What lies within this share of one side of its window is not at the other.
_FAR_SIDE = 0.25
# With this share of all that could be called an area, it is the main one.
_MAIN_SHARE = 0.8
_SUPPORTED, _ABOUT_AS_GOOD, _AS_GOOD = 0.45, 0.15, 0.01
_WHOLE = {Region.DIALOG, Region.PAGE, Region.SIDEBAR}


class Contradicted(Exception):
    """None of the elements is as that part of the description says."""


class Narrowing:
    """Of the `elements` that are left, `features` says how far the description bore them out."""

    def __init__(
        self, target: Target, around: Surroundings, screen: Size, elements: list[Element], named: bool
    ) -> None:
        self._target, self._around, self._screen, self._named = target, around, screen, named
        self.elements = elements
        self.features: Features = {}

    def run(self, is_counted: bool) -> None:
        target, self._nth = self._target, self._target.ordinal if is_counted else None
        self._by_state()
        self._by_side()
        said, denied = _until_denial(target.clauses)
        for clause in denied:
            self._prefer(lambda element, clause=clause: self._support(clause, element) <= 0)  # type: ignore[misc]
        # What is nearest is asked last, of those that are otherwise as described.
        for clause in said:
            if clause.relation in ("value", "shortcut"):
                self._by_value(clause)
            elif clause.relation == "in":
                self._by_holder(clause)
            elif clause.relation == "row":
                self._by_anchor(clause)
        self._prefer_controls()
        for clause in said:
            if clause.relation in ("beside", "left", "right", "above", "below", "between"):
                self._by_anchor(clause)
        self.elements = innermost(self.elements)
        if self._nth is not None:
            self._by_order(self._nth)
        else:
            self._by_prominence()

    def _keep(self, kept: list[Element], said: object) -> None:
        if not kept:
            raise Contradicted(str(said))
        self.elements = kept

    def _prefer(self, is_better: Callable[[Element], bool]) -> None:
        self.elements = list(filter(is_better, self.elements)) or self.elements

    def _prefer_controls(self) -> None:
        """One of the very kind comes before one that may pass for it, and a control before its caption."""
        self._prefer(lambda element: is_of_kind(self._target.head.kind, element))
        if self._named and self._nth is not None and not self._target.head.cites:  # What is counted is one sort.
            [(commonest, _)] = Counter(element.role for element in innermost(self.elements)).most_common(1)
            self._prefer(lambda element: element.role == commonest)
        elif self._named:
            self._prefer(lambda element: element.role not in PASSIVE)

    def _note(self, feature: str, amount: float = 1) -> None:
        self.features[feature] = max(self.features.get(feature, 0), amount)

    def _by_state(self) -> None:
        if not (state := self._target.state):
            return
        in_state = [element for element in self.elements if _is_in_state(element, state)]
        # Menus do not always report their ticks, but a check box does.
        has_ticks = all(element.role in (Role.CHECK_BOX, Role.RADIO_BUTTON) for element in self.elements)
        is_all_it_has = not self._named or (state in ("selected", "highlighted") and not self._target.head.cites)
        if in_state or is_all_it_has or (has_ticks and state in ("checked", "unchecked")):
            self._keep(in_state, state)
        self._note("in its state" if in_state else "state unknown")

    def _by_value(self, clause: Phrase) -> None:
        showing = {element: _shows(element, clause) for element in self.elements}
        if any(showing.values()):
            best = max(strength or 0 for strength in showing.values())
            self.elements = [element for element, strength in showing.items() if strength == best]
            self._note("shows the value", best)
        elif clause.content:
            if not self._target.head.words or not self._named or any(shown is not None for shown in showing.values()):
                raise Contradicted(str(clause))
            self._note("value unknown")

    def _by_side(self) -> None:
        """A side is that of the window, unless something smaller is named."""
        places = self._target.having("in")
        pulls = [pull for clause in places for pull in clause.sides]
        if not pulls or any(clause.content or clause.regions - _WHOLE for clause in places) or self._counts_from_a_side:
            return

        def astray(element: Element) -> float:
            shares = self._around.place_of(element) if not is_in_a_popup(element) else (None, None)
            found = ((pull[axis], share) for pull in pulls for axis, share in enumerate(shares) if pull[axis])
            return max((0.5 - pull * (share - 0.5) for pull, share in found if share is not None), default=0.3)

        self._keep([element for element in self.elements if astray(element) < 1 - _FAR_SIDE], places[0])
        self._note("off its side", min(map(astray, self.elements)))

    @property
    def _counts_from_a_side(self) -> bool:
        return self._nth is not None and any(str(clause).startswith("from") for clause in self._target.having("in"))

    def _by_holder(self, clause: Phrase) -> None:
        around = self._around
        # In "the Slide menu", a word for a region is the name of another.
        for region in clause.regions if clause.content or len(clause.regions) < 2 else clause.regions - {Region.PAGE}:
            inside = {element: around.is_in(element, region) for element in self.elements}
            if region is Region.MENU and not clause.content and str(clause) == "the menu":
                inside = {e: None if e.role == Role.MENU and not is_in else is_in for e, is_in in inside.items()}
            self._keep([element for element, is_in in inside.items() if is_in is not False], clause)
            self._prefer(lambda element, inside=inside: bool(inside[element]))  # type: ignore[misc]
            self._note("in its region" if inside[self.elements[0]] else "region unknown")
        if clause.ordinal is not None and clause.kind is TAB:
            self._keep(in_reading_order(self.elements)[clause.ordinal :][:1], clause)
        holders = [above for element in self.elements for above in element.ancestors if above.role != Role.FRAME]
        if not clause.content or (Region.MENU in clause.regions and not any(above.name for above in holders)):
            return
        supports = {element: self._support(clause, element) for element in self.elements}
        best = max(supports.values())
        self.elements = [element for element, support in supports.items() if support >= best - _ABOUT_AS_GOOD]
        self._prefer_controls()
        if not self._named:  # Of all that "the row for Lyon" holds, its name is the surest to click.
            self._prefer(lambda element: all(bears(names_of(element), token) == 1 for token in clause.content))
        best = max(supports[element] for element in self.elements)
        if self._nth is None:  # A series is not cut short by how far each is from its caption.
            self._prefer(lambda element: supports[element] >= best - _AS_GOOD)
        is_in_doubt = not clause.regions if not self._named else is_icon(self.elements[0]) and not clause.is_vague
        if is_in_doubt and best < _SUPPORTED / 2 and not self.is_anchored:
            raise Contradicted(str(clause))  # It was to say which, as in "the close button of the cookie banner".
        self._note("holder", best)
        if best > 1 - _ABOUT_AS_GOOD * 2:  # What the region is called then matters little.
            self.features.pop("region unknown", None)
        for token in clause.content:
            least_support = 0.3 if Region.PAGE in clause.regions or "window" in str(clause) else _SUPPORTED
            if max(self._token_support(token, element) for element in self.elements) < least_support:
                if self._is_surely_elsewhere(token, clause, best):
                    raise Contradicted(str(clause))
                self._note("cited holder missing" if token.cited else "holder missing", 1 if token.cited else 1 - best)
                self._note("holder elsewhere", any(strength > 0.7 for _, strength in around.bearers(token)))

    def _is_surely_elsewhere(self, token: Token, clause: Phrase, support: float) -> bool:
        """Of a word of the clause that nothing round the elements bears out. `support` is for the whole clause."""
        is_on_the_screen = any(strength > 0.9 for _, strength in self._around.bearers(token))
        if is_on_the_screen and (token.cited or token.words[1:]) and is_icon(self.elements[0]):
            return True
        if not clause.is_vague and support < _SUPPORTED / 2 and (is_on_the_screen or token.cited):
            return True  # It names a record, as in "the date of Rent Ltd".
        if token.quote or not token.cited:
            return bool(token.quote)
        # A dialog or a menu that is named must be the one. Other holders go by too many names to insist on.
        titled = {Region.DIALOG: DIALOGS, Region.MENU: {Role.MENU}, Region.SUBMENU: {Role.MENU}}
        roles = {role for region in clause.regions for role in titled.get(region, ())}
        is_titled = any(above.role in roles for element in self.elements for above in element.ancestors)
        none_fits = not any(
            self._token_support(other, e) >= _SUPPORTED for other in clause.content for e in self.elements
        )
        return (is_titled and none_fits) or self._around.is_a_group(token) or token.words[0][0].isdigit()

    def _support(self, clause: Phrase, element: Element) -> float:
        if not clause.content:
            return sum(bool(self._around.is_in(element, region)) for region in clause.regions)
        support = sum(self._token_support(token, element) for token in clause.content) / len(clause.content)
        if Region.MENU in clause.regions or Region.SUBMENU in clause.regions:  # It is rather not in a submenu of that.
            support += 0.2 * any(
                bears(names_in((element.ancestors[0].name,)), t) > 0.7 for t in clause.content if element.ancestors
            )
        return support

    def _token_support(self, token: Token, element: Element) -> float:
        # In "the last slide in the Slides pane", the pane is not borne out by a thing's being named Slide.
        repeats_the_head = {word.term for word in self._target.head.words}.issuperset(terms(token.words))
        support = max(0 if repeats_the_head else bears(names_of(element), token), self._around.support(token, element))
        if not support and (dialog := surface(element)) and dialog.role in DIALOGS and not dialog.name:
            # Its title is just text in it.
            return 0.6 * any(surface(other) == dialog for other, _ in self._around.bearers(token))
        return support

    def _by_anchor(self, clause: Phrase) -> None:
        relation, around = clause.relation, self._around
        if relation == "row" and not clause.content and (clause.ordinal is not None or clause.sides):
            return self._by_row(clause)
        if relation == "between":
            return self._by_two_anchors(clause)
        if relation == "below" and clause.content:  # "Under" may mean "in the group of".
            members = [e for e in self.elements if all(around.is_in_group(token, e) for token in clause.content)]
            if members or any(token.cited and around.is_a_group(token) for token in clause.content):
                self._keep(members, clause)
                return self._note("anchored")
        anchors, strength = _anchors(clause, around)
        if not anchors:
            if clause.cites or not self._named:
                raise Contradicted(str(clause))
            return self._note("anchor unknown")
        is_its_label = relation in ("beside", "right") and not clause.kind
        if own := [
            e
            for e in self.elements
            if e in anchors
            and (relation in ("beside", "left") if e.role in _SELF_LABELLED else is_its_label and e.label)
        ]:
            self.elements = own
            return self._note("anchored")

        def distance(element: Element) -> float:
            others = (a for a in anchors if a is not element and dialog_of(a) == dialog_of(element))
            if relation == "row":
                return 0 if any(around.share_a_row(element, anchor) for anchor in others) else inf
            return min((gap(relation, element.box, anchor.box) for anchor in others), default=inf)

        placed = [element for element in self.elements if distance(element) < inf]
        if not placed and relation != "row" and self._named and not clause.cites:
            return self._note("anchor astray")  # People are loose about what is next to what.
        self._keep(placed if self._nth is not None else least(placed, distance), clause)
        nearest = min(map(distance, self.elements))
        controls = (e for e in around.visible if e.role not in PASSIVE and e not in anchors and e.caption)
        self._note("anchored", strength)
        if relation != "row":
            self._note("anchor far", min(1, nearest / (3 * ADJACENT)))
            self._note("anchor has a nearer", any(distance(e) < nearest - ADJACENT / 4 for e in controls))
            self._note("anchor adjacent, unnamed", not self._named and nearest < ADJACENT)
        return None

    def _by_row(self, clause: Phrase) -> None:
        """Where there is no table, each element is taken to have a row of its own."""
        nth = clause.ordinal if clause.ordinal is not None else -1 if clause.sides[0][1] > 0 else 0
        listed = [element for element in self.elements if self._around.header_of(element)] or self.elements
        lines = self._lines(listed)
        table = {self._around.list_of(element) for element in listed}
        rows = [e.box for e in self._around.visible if e.role == Role.TABLE_ROW and self._around.list_of(e) in table]
        headers = [e.box.centre for e in self._around.visible if e.role == Role.COLUMN_HEADER]
        if rows := sorted((row for row in rows if not any(map(row.contains, headers))), key=lambda row: row.top):
            lines = [[element for element in listed if row.contains(element.box.centre)] for row in rows]
        if len(lines) > 1 or len(listed) > 1:
            self._keep(lines[nth] if -len(lines) <= nth < len(lines) else [], clause)
            self._note("anchored")
        elif listed[0].role not in BUTTON.roles:
            raise Contradicted(str(clause))

    def _lines(self, elements: list[Element]) -> list[list[Element]]:
        lines: list[list[Element]] = []
        for element in in_reading_order(elements):
            if line := next((line for line in lines[-2:] if self._around.share_a_row(line[0], element)), None):
                line.append(element)
            else:
                lines.append([element])
        return lines

    def _by_two_anchors(self, clause: Phrase) -> None:
        """A name may hold "and" itself, so each is tried as the one that parts the two."""
        for at in (at for at, token in enumerate(clause.tokens) if token.word == "and"):
            halves = clause.tokens[:at], clause.tokens[at + 1 :]
            ones, others = (_anchors(replace(clause, tokens=half), self._around)[0] for half in halves)
            pairs = [(one.box, other.box) for one in ones for other in others]
            # The same names may stand elsewhere too, so the two that are closest together are taken.
            for pair in sorted(pairs, key=lambda pair: pair[0].centre.distance(pair[1].centre)):
                if between := [e for e in self.elements if e.box not in pair and is_between(e.box, *pair)]:
                    self.elements = between
                    return self._note("anchored")
        raise Contradicted(str(clause))

    def _by_order(self, nth: int) -> None:
        if self._target.head.kind is not CELL and all(element.role == Role.TABLE_CELL for element in self.elements):
            self._prefer(lambda element: bool(element.caption))  # What is counted is rows, each by its first text.
            self.elements = [line[0] for line in self._lines(self.elements)]
        if not self._named:
            self._prefer(is_in_a_popup)
            series_of = {(e.ancestors, e.role in PASSIVE and self._around.list_of(e)) for e in self.elements}
            if len(series_of) > 1 and not self.is_anchored:
                return  # They are not one series, so there is no counting them.
        series = in_reading_order(self.elements)
        first = series[0].box
        is_in_line = all(level(first, e.box) for e in series) or all(
            abs(first.left - e.box.left) <= MARGIN for e in series
        )
        if any(element.role == Role.SEEN_TEXT for element in series) and not is_in_line:
            return  # Bare texts are a series only if they stand like one.
        # The third slide is the one named "Slide 3", however far its list is scrolled.
        numbered = {name[-1]: e for e in series if (name := plain(e.name))[:-1] and self._is_said(name[:-1])}
        self._note("counted")
        self._note("counted alone", len(series) == 1)
        if len(series) == 1 and self._named and not self._target.head.cites and not any(map(str.isdecimal, numbered)):
            raise Contradicted(str(self._target.head))  # "The last slide" is not the one menu named Slide.
        if nth >= 0 and len(numbered) == len(series) and all(map(str.isdecimal, numbered)):
            self._keep([element for number, element in numbered.items() if int(number) == nth + 1], self._target.head)
        else:
            self._keep([series[nth]] if -len(series) <= nth < len(series) else [], self._target.head)

    def _is_said(self, name: Sequence[str]) -> bool:
        return self._named and len(name) == 1 and len(self._target.head.words) == 1

    @property
    def is_anchored(self) -> bool:
        return bool(self.features.get("anchored") or self.features.get("holder", 0) > _SUPPORTED)

    def _by_prominence(self) -> None:
        target, count = self._target, len(self.elements)
        across = sum(pull[0] for pull in target.sides)
        down = sum(pull[1] for pull in target.sides) * self._screen.width / self._screen.height
        self.elements = least(self.elements, lambda e: -across * e.box.centre.x - down * e.box.centre.y)
        if len(self.elements) < count:
            is_extreme = any(
                token.word.endswith("most") for phrase in (target.head, *target.clauses) for token in phrase.tokens
            )
            self._note("at the extreme" if is_extreme or (across and down) else "towards the side")
        if self._named or self.is_anchored:
            # While a menu or a dialog is open, that is where the work is.
            self._prefer(lambda element: element.role in MENU_ITEMS - {Role.MENU})
            self._prefer(lambda element: dialog_of(element) is not None)
            if len({element.ancestors[-1:] for element in self.elements}) == len(self.elements):
                self._prefer(lambda element: element.enabled)  # One dialog may grey out another.
        elif target.head.kind is AREA:
            total = sum(element.box.area for element in self.elements)
            self._prefer(lambda element: element.box.area > _MAIN_SHARE * total)


def _until_denial(clauses: Sequence[Phrase]) -> tuple[Sequence[Phrase], Sequence[Phrase]]:
    """What is said of the target, and what of the one that it is not."""
    at = next((at for at, clause in enumerate(clauses) if clause.relation == "not"), len(clauses))
    return clauses[:at], clauses[at + 1 :]


def _anchors(clause: Phrase, around: Surroundings) -> tuple[list[Element], float]:
    """The elements that the clause names best, and how well."""
    tokens = [token for token in clause.content if token.cited] or clause.content
    if not tokens:
        roles = LISTS if Region.LIST in clause.regions else clause.kind.roles if clause.kind else ()
        return [element for element in around.visible if element.role in roles], 0.5
    strengths = {
        element: sum(bears(names_of(element), token) for token in tokens) / len(tokens)
        for element, _ in around.bearers(tokens[0]) + around.bearers(tokens[-1])
        if element.box.height < 3 * ADJACENT or element.role in LISTS
        if not clause.cites or all(bears(names_of(element), token) > 0.7 for token in tokens)
    }
    best = max(strengths.values(), default=0)
    # The row of "Cedar Foods East" is not that of "Cedar Foods".
    if best < (0.9 if clause.quote and clause.relation == "row" else _SUPPORTED):
        return [], 0
    anchors = [element for element, strength in strengths.items() if strength > best - 0.01]
    kind = clause.kind if clause.relation != "row" else None
    of_the_kind = [e for e in anchors if is_of_kind(kind, e)] or [e for e in anchors if kind and passes_for(kind, e)]
    return of_the_kind or anchors, best


def _is_in_state(element: Element, state: str) -> bool:
    match state:
        case "checked":
            return element.checked
        case "unchecked":
            return element.role in _CHECKABLE and not element.checked
        case "highlighted":
            return element.selected or (element.checked and element.role == Role.TOGGLE_BUTTON)
        case "empty":
            return not element.text and (element.editable or not element.name)
    return element.checked or (
        element.selected and element.role not in _SELF_LABELLED and element.role not in MENU_ITEMS
    )


def _shows(element: Element, clause: Phrase) -> float | None:
    """How fully it holds the value, or has the shortcut, that the clause gives. None if it reports none."""
    if clause.relation == "shortcut":
        return set(plain(element.shortcut)) == set(words_of(clause.tokens)) if element.shortcut else None
    value = clause.quote.words if clause.quote else words_of(clause.content)
    own = [plain(text) for text in (element.text, element.name) if text]
    if any(holds(text, value) or terms(text) == terms(value) for text in own):
        return 1 if value in own else 0.8
    return 0 if element.text and clause.cites else None
