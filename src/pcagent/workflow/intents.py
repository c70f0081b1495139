"""Finds what a person meant by their clicks and keys: fill this field, choose that option, tick that box."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from pcagent.core.actions import Click, Drag, Keys, Launch, Read, Scroll, Type, TypeValue, points_of
from pcagent.core.geometry import Box
from pcagent.core.locator import KINDS
from pcagent.core.patterns import escape
from pcagent.core.roles import Role
from pcagent.core.screen import MAX_TEXT, Element
from pcagent.core.steps import MASK
from pcagent.grounding.locating import around, choice_of, contains, is_in_a_page, shown
from pcagent.workflow import dates
from pcagent.workflow.calendars import day_of
from pcagent.workflow.demonstration import GROUND, Aim, Demonstration, Moment
from pcagent.workflow.keystrokes import Typing, edits_text, keys_of
from pcagent.workflow.screen import focused_in
from pcagent.workflow.values import (
    ONE_LINE_HEIGHT,
    OPTIONS,
    has_chosen,
    holds,
    is_converted,
    opened,
    shows_option,
    undecorated,
)

ENTRIES = ("fill", "choose", "tick", "upload")
KEYBOARD = ("type", "press")

_ENTER, _TAB = ("enter",), ("tab",)
_BOXES = KINDS["checkbox"] | KINDS["radio"]
_CHOOSER = re.compile(r"\b(?:open|upload|select|choose)\b|打开|上传|选择", re.IGNORECASE)
_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]:\\")
# An editor in a web page takes its keys through a field that is too small to see.
_SMALLEST_FIELD = 10
# A taller text area is a document, though a notice above it may pass for its label. Filling it would erase it.
_TALLEST_FIELD = 300
_LABEL_GAP = 24


@dataclass(frozen=True, eq=False)
class Intent:
    """One step of the workflow to be, still with the demonstration's own values."""

    verb: str
    moments: Sequence[Moment]
    aims: Sequence[Aim] = ()
    text: str = ""  # What is typed, chosen or uploaded, or the keys that are pressed.
    search: str | None = None  # What was typed to be offered the option.
    is_secret: bool = False
    append: bool = False
    ticked: bool = True

    @property
    def first(self) -> Moment:
        return self.moments[0]

    @property
    def last(self) -> Moment:
        return self.moments[-1]

    @property
    def element(self) -> Element | None:
        return self.aims[0].element if self.aims else None

    @property
    def role(self) -> Role | None:
        return self.element.role if self.element else None

    @property
    def caption(self) -> str:
        return self.element.caption if self.element else ""

    def presses(self, *keys: str) -> bool:
        return self.verb == "press" and self.text in keys


def same_control(control: Element, elements: Sequence[Element]) -> Element | None:
    """It may have been scrolled, and a drop-down list may be named by its choice."""
    kin = [e for e in elements if e.role == control.role and abs(e.box.left - control.box.left) <= ONE_LINE_HEIGHT]
    named = [e for e in kin if (e.name, e.label) == (control.name, control.label) and (e.name or e.label)]
    placed = (e for e in named or kin if abs(e.box.top - control.box.top) <= control.box.height / 2)
    return named[0] if len(named) == 1 else next(placed, None)


def intents_of(demonstration: Demonstration) -> list[Intent]:
    return list(_Reader(demonstration).read())


class _Reader:
    def __init__(self, demonstration: Demonstration) -> None:
        self._demonstration, self._moments = demonstration, demonstration.moments
        self._aims: dict[Moment, Aim] = {}
        self._letters = Counter[str]()  # All that have been typed into fields so far.
        self._index = 0

    def read(self) -> Iterator[Intent]:
        while rest := self._moments[self._index :]:
            intents = self._upload(rest) or self._picked_day(rest) or self._entry(rest) or [self._single(rest[0])]
            yield from intents
            self._index += sum(len(intent.moments) for intent in intents)

    @property
    def _was_tabbed_to(self) -> bool:
        return self._index > 0 and keys_of(self._moments[self._index - 1])[-1:] == _TAB

    def _aim(self, moment: Moment) -> Aim:
        if moment not in self._aims:
            self._aims[moment] = self._demonstration.aim(moment)
        return self._aims[moment]

    def _focus(self, moment: Moment, at_its_start: bool = False) -> Aim | None:
        """What had the keyboard."""
        snapshots = moment.before[-1:] if at_its_start else [*moment.during, *moment.before[-1:], *moment.after[:1]]
        for snapshot in snapshots:
            if (holder := focused_in(snapshot.elements)) and holder.role not in KINDS["document"]:
                whole = around(holder, snapshot.elements, frozenset({Role.LIST_BOX})) or holder
                return self._demonstration.aim_at(moment, whole.box.centre, whole, snapshot)
        return None

    def _single(self, moment: Moment) -> Intent:
        holder = self._focus(moment, at_its_start=True)
        is_pressable = holder and holder.element and holder.element.role in KINDS["button"] | KINDS["link"]
        match action := moment.step.action:
            case Click(button="left", count=1, modifiers=()) if tick := self._tick(moment, self._aim(moment)):
                return tick
            case Click(button="left", count=1) if self._selects_one_of_several(moment):
                return Intent("tick", [moment], [self._aim(moment)])
            case Type(" ") if holder and (tick := self._tick(moment, holder)):
                return tick
            case Type(" ") | Keys(("enter",), 1) if holder and is_pressable and self._was_tabbed_to:
                return Intent("click", [moment], [holder])
            case Type(text):
                return Intent("type", [moment], text=text, is_secret="masked" in moment.step.flags)
            case TypeValue(name):  # In a model's run.
                reads = (m.step for m in self._moments if isinstance(m.step.action, Read))
                value = next((step.value for step in reads if getattr(step.action, "name", "") == name), None)
                return Intent("type", [moment], text=value or MASK, is_secret=value is None)
            case Keys(keys):
                return Intent("press", [moment], text="+".join(keys))
            case Launch(name):
                return Intent("launch", [moment], text=name)
            case Drag():
                return Intent("drag", [moment], [self._aim(moment), self._demonstration.aim(moment, 1)])
            case Scroll(0, 0) if points_of(action):
                return Intent("hover", [moment], [self._aim(moment)])
        return Intent(action.kind, [moment], [self._aim(moment)] if points_of(action) else [])

    def _selects_one_of_several(self, moment: Moment) -> bool:
        """With Ctrl held, or as the first of such clicks in a list that had no selection to lose."""

        def adds(each: Moment) -> bool:
            action = each.step.action
            item = self._aim(each).element if isinstance(action, Click) and action.modifiers == ("ctrl",) else None
            now = next((e for e in each.left if item and (e.role, e.name) == (Role.LIST_ITEM, item.name)), None)
            return now is not None and now.selected

        later = (m for m in self._moments[self._moments.index(moment) + 1 :] if not isinstance(m.step.action, Scroll))
        item, following = self._aim(moment).element, next(later, None)
        if not (item and item.role == Role.LIST_ITEM):
            return False
        had_none = not any(element.selected for element in moment.found if element.role == Role.LIST_ITEM)
        return adds(moment) or (had_none and following is not None and adds(following))

    def _tick(self, moment: Moment, aim: Aim) -> Intent | None:
        box = aim.element
        if box is None or box.role in KINDS["text"] | GROUND:  # It may be a box's label, which a browser leaves out.
            line = (box.box if box and box.role in KINDS["text"] else Box(*aim.point, *aim.point)).grown(_LABEL_GAP)
            level = (e for e in moment.found if e.role in _BOXES and line.top < e.box.centre.y < line.bottom)
            changed = [e for e in level if (now := same_control(e, moment.left)) and now.checked != e.checked]
            # A radio button that is ticked clears another.
            changed = [e for e in changed if e.role == Role.CHECK_BOX or not e.checked]
            box = changed[0] if len(changed) == 1 else None
            aim = replace(aim, scene=list(moment.found), is_known=True) if box else aim
        if box is None or box.role not in _BOXES:
            return None
        before, now = same_control(box, moment.found) or box, same_control(box, moment.left)
        if box.role == Role.CHECK_BOX and now and now.checked == before.checked:
            return None  # Its program does not say.
        ticked = box.role == Role.RADIO_BUTTON or not before.checked
        return Intent("tick", [moment], [replace(aim, element=box)], ticked=ticked)

    def _entry(self, rest: Sequence[Moment]) -> list[Intent]:
        """The steps that a person spent on one field or list, if `rest` begins with such."""
        first = rest[0]
        is_clicked = isinstance(first.step.action, Click) and first.step.action.button == "left"
        aim = self._aim(first) if is_clicked else self._focus(first) if edits_text(first) else None
        if not (aim and (field := aim.element) and _is_a_field(field)):
            return []
        # A nameless field that a program has given the keyboard, as a cell's editor, is not there to be clicked.
        if not (is_clicked or self._was_tabbed_to or field.name or field.label):
            return []
        work = [first, *takewhile(lambda moment: self._goes_on(field, moment), rest[1:])]
        closer = rest[len(work)] if len(work) < len(rest) else None
        if intent := self._choice(aim, field, work, closer):
            return [intent]
        while isinstance(work[-1].step.action, Scroll):
            work.pop()
        intent = self._fill(aim, field, work) if field.editable or field.role == Role.PASSWORD_TEXT else None
        return [intent] if intent else [self._single(moment) for moment in work]

    def _goes_on(self, field: Element, moment: Moment) -> bool:
        action = moment.step.action
        if isinstance(action, Scroll):
            return not action.modifiers
        if isinstance(action, Click):
            there = self._aim(moment).element
            if there is None or action.button != "left":
                return False
            is_its_search = there.editable and there.focused and not field.editable
            return is_its_search or there.role == Role.SCROLL_BAR or (field.editable and there.box == field.box)
        return edits_text(moment) and not (field.editable and self._has_passed_on(field, moment))

    def _has_passed_on(self, field: Element, moment: Moment) -> bool:
        """Some fields give the keyboard to the next when they are full."""
        holder = self._focus(moment, at_its_start=True)
        if not (holder and holder.element and holder.element.editable and _is_a_field(holder.element)):
            return False
        now = same_control(field, holder.scene)
        return now is not None and not contains(now, holder.element)

    def _choice(self, aim: Aim, field: Element, work: list[Moment], closer: Moment | None) -> Intent | None:
        """`closer` is the step after the work, which may be the pick."""
        offered = _offered(field, work)
        names, option = [shown(element) for element in offered], None
        was_clicked_open = (
            not field.editable and field.role == Role.COMBO_BOX and isinstance(work[0].step.action, Click)
        )
        is_open = was_clicked_open or any(element.role in OPTIONS for element in offered)
        picked = self._aim(closer).element if closer and isinstance(closer.step.action, Click) else None
        if closer and picked and (shown(picked) in names or _is_an_unseen_option(picked, field, closer)):
            work, option = [*work, closer], shown(picked)
            if field.editable and is_in_a_page(field) and not is_in_a_page(picked):  # The browser remembered it.
                return Intent("fill", work, [aim], option)
        elif closer and is_open and keys_of(closer) in (_ENTER, _TAB):
            work = [*work, closer]
        elif field.editable or not any(map(edits_text, work)):
            return None
        if field.editable and is_in_a_page(field) and not (option or any(map(is_in_a_page, offered))):
            return None
        before, after = work[0].window, work[-1].window_after
        if field.editable and before and after and before.title != after.title:
            return None  # The suggestion was a link, or Enter has sent the form.
        later = self._later(field, work[-1])
        option = option or _picked_by_keys(field, choice_of(*later) if later else "", offered)
        is_borne_out = has_chosen(*later, escape(option), ()) if later and option else not field.editable
        if not (option and is_borne_out) or option == MASK:
            # The keys themselves would take whatever the list offers first, so what was typed must be an option.
            option = Typing.of(work).text if field.role == Role.COMBO_BOX and not field.editable else None
        if not option or option == MASK:
            return None
        focused = (focused_in(s.elements) for moment in work[:-1] for s in (*moment.during, *moment.after))
        has_a_search = field.editable or any(holder and holder.editable for holder in focused)
        return Intent("choose", work, [aim], option, Typing.of(work).text or None if has_a_search else None)

    def _fill(self, aim: Aim, field: Element, work: list[Moment]) -> Intent | None:
        """None where the keys must be pressed as they were, since the field's text is not known to come of them."""
        keys = [moment.step for moment in work if edits_text(moment)]
        if any("masked" in step.flags for step in keys):
            is_whole = field.role == Role.PASSWORD_TEXT or len(keys) == 1
            return Intent("fill", work, [aim], MASK, is_secret=True) if is_whole else None
        if not keys:
            return None
        typing, later = Typing.of(work), self._later(field, work[-1])
        self._letters.update("".join(step.action.text for step in keys if isinstance(step.action, Type)).casefold())
        held = later[0].text if later and len(later[0].text) < MAX_TEXT - 1 else ""
        fill = Intent("fill", work, [aim], typing.text)
        if held and (holds(held, typing.text) or is_converted(held, typing.text)):
            return fill
        if not typing.is_plain:
            is_all_typed = held not in ("", MASK) and Counter(filter(str.isalnum, held.casefold())) <= self._letters
            return replace(fill, text=held) if is_all_typed else None
        before = same_control(field, work[0].found)
        if before is None and self._demonstration.episode.header.origin == "agent":
            # A run stores what it clicked with the text that it held. The recorder leaves that text out.
            before = same_control(field, list(filter(None, work[0].step.elements)))
        was_empty = before is not None and not before.text and field.role != Role.TEXT  # That may withhold its text.
        # A planner's `fill` means to replace, though it clears no field that is empty already.
        replaces = typing.was_cleared or (work[0].step.command or "").lower().startswith("fill ")
        if replaces or was_empty or self._was_tabbed_to or field.role == Role.DATE_EDITOR:
            return fill
        is_clicked = isinstance(work[0].step.action, Click)
        return replace(fill, append=True) if is_clicked and field.role == Role.ENTRY else None

    def _later(self, field: Element, last: Moment) -> tuple[Element, Sequence[Element]] | None:
        """The control as it was left, or as soon after as it was seen, and the elements round it."""
        following = self._moments[self._moments.index(last) + 1 :][:2]
        harmless = takewhile(lambda m: keys_of(m)[-1:] == _TAB or isinstance(m.step.action, Scroll | Type), following)
        for snapshot in (*last.after[-1:], *(s for moment in harmless for s in (*moment.during, *moment.after))):
            if control := same_control(field, snapshot.elements):
                return control, snapshot.elements
        return None

    def _picked_day(self, rest: Sequence[Moment]) -> list[Intent]:
        """A click on a field or its icon, any clicks in the calendar, and one on a day that the field then holds."""
        clicks = list(takewhile(lambda moment: isinstance(moment.step.action, Click | Scroll), rest))
        if len(clicks) < 2 or not isinstance(clicks[0].step.action, Click):
            return []
        opener, found = self._aim(clicks[0]), clicks[0].found
        level = (e for e in found if _is_a_field(e) and e.box.top <= opener.point.y < e.box.bottom)
        field = max((e for e in level if e.box.left <= opener.point.x), key=lambda e: e.box.left, default=None)
        if field is None or (field.role == Role.COMBO_BOX and not field.editable):
            return []
        for count, moment in enumerate(clicks, 1):
            if (now := same_control(field, moment.left)) and now.text != field.text:
                picked = self._aim(moment).element if isinstance(moment.step.action, Click) and count > 1 else None
                if not (picked and day_of(picked) in [day.day for day in dates.days_of(now.text)]):
                    return []
                # A calendar that opens with its field would stay open after typing.
                is_typed = field.editable and (field.role == Role.DATE_EDITOR or not field.box.contains(opener.point))
                aim = replace(opener, element=field, scene=list(found), point=field.box.centre)
                return [Intent("fill" if is_typed else "choose", clicks[:count], [aim], now.text)]
            if moment.window_after != moment.window:
                break
        return []

    def _upload(self, rest: Sequence[Moment]) -> list[Intent]:
        """A click on a web page that opens a file chooser, in which the person types a path or picks what it shows."""
        first, page, chooser = rest[0], rest[0].window, rest[0].window_after
        if not (isinstance(first.step.action, Click) and page and chooser and chooser.id != page.id):
            return []
        control = self._aim(first).element
        inside = list(takewhile(lambda moment: moment.window and moment.window.id == chooser.id, rest[1:]))
        has_closed = inside and inside[-1].window_after and inside[-1].window_after.id == page.id
        if not (control and is_in_a_page(control) and _CHOOSER.search(chooser.title) and has_closed):
            return []
        file, clicks = Typing.of(inside).text, [m for m in inside if isinstance(m.step.action, Click)]
        if not _ABSOLUTE.match(file):
            picked = self._aim(clicks[0]).element if clicks else None
            file = file or (shown(picked) if picked else "")
            if "." not in file or len(clicks) > 2:  # A name alone does only if no other folder was opened.
                return []
        return [Intent("upload", [first, *inside], [self._aim(first)], file)]


def _is_a_field(element: Element) -> bool:
    """Not the text area of an editor, where the caret's place matters."""
    if min(element.box.width, element.box.height) < _SMALLEST_FIELD:
        return False
    if element.role == Role.TEXT:
        return element.editable and element.box.height <= (_TALLEST_FIELD if element.label else ONE_LINE_HEIGHT)
    return element.role in KINDS["field"] | KINDS["password"] | KINDS["dropdown"] | {Role.LIST_BOX}


def _offered(field: Element, work: Sequence[Moment]) -> list[Element]:
    """The options that the work has brought up."""
    now = work[-1].left or (work[-1].during[-1].elements if work[-1].during else ())
    if not work[0].found or field.role == Role.LIST_BOX:
        return []
    return opened(work[0].found, now, list(filter(None, [same_control(field, now)])))


def _is_an_unseen_option(picked: Element, field: Element, moment: Moment) -> bool:
    """With no snapshot, an item that is clicked after a drop-down list is taken for its option."""
    return picked.role in OPTIONS and field.role == Role.COMBO_BOX and not moment.before


def _picked_by_keys(field: Element, choice: str, offered: Sequence[Element]) -> str:
    names = [shown(element) for element in offered]
    if fitting := [name for name in names if shows_option(choice, escape(name), names)]:
        return fitting[0]
    if choice:
        return "" if field.editable else undecorated(choice)
    return next((shown(element) for element in offered if element.selected or element.focused), "")
