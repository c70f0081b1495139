"""Fills fields, picks options and ticks boxes, and reads each back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PIL.Image import Image

from pcagent.core import actions
from pcagent.core.actions import Keys
from pcagent.core.locator import KINDS, Locator
from pcagent.core.patterns import escape, is_within, matches, normal, unescape
from pcagent.core.roles import Role
from pcagent.core.screen import MAX_TEXT, Element
from pcagent.core.words import words
from pcagent.desktop.pixels_only import IGNORED, is_pixels_only
from pcagent.grounding.locating import FIELDS, choice_of, find_all
from pcagent.vision.likeness import identical
from pcagent.workflow import dates, schema
from pcagent.workflow.choosing import Chooser
from pcagent.workflow.driver import BRIEF, EFFECT_SECONDS, Driver, Failure, Moves
from pcagent.workflow.screen import Look, Obstacle, Target
from pcagent.workflow.templates import is_yes
from pcagent.workflow.values import (
    ONE_LINE_HEIGHT,
    OPTIONS,
    folded,
    has_chosen,
    holds,
    is_converted,
    may_be_misread,
    undecorated,
)
from pcagent.workflow.windows import without_marks

TRIES = 2
_LOWER_THAN_TWO_LINES = 36
# GTK's file chooser enables its button a moment after the last letter.
CHOOSER_QUIET = 1, 0.3

SELECT_ALL, DELETE = Keys(("ctrl", "a")), Keys(("delete",))

_TICKED = KINDS["checkbox"] | KINDS["radio"] | {Role.TOGGLE_BUTTON, Role.CHECK_MENU_ITEM, Role.RADIO_MENU_ITEM}

Entering = schema.Fill | schema.Choose | schema.Tick


@dataclass(frozen=True)
class Entry:
    """What was entered in a control, to be read again before it is committed."""

    number: int  # The step's.
    locator: Locator
    fault: Callable[[Element, Look], str | None]
    title: str
    scrolls: int


class Controls:
    def __init__(self, driver: Driver) -> None:
        self._driver, self._screen = driver, driver.screen
        self.entries: list[Entry] = []
        self.unchecked: list[int] = []  # The steps whose effect could not be read back.

    def enter(self, step: Entering) -> Moves[None]:
        if isinstance(step, schema.Fill):
            return self.fill(step)
        return self.choose(step) if isinstance(step, schema.Choose) else self.tick(step)

    def fill(self, step: schema.Fill) -> Moves[None]:
        text = unescape(step.text or "")
        for tries_left in reversed(range(1 if step.append else TRIES)):
            target = yield from self._focus(step.fill)
            _refuse_breaks(text, target.element)
            yield from self._make_room(target, step.append, is_empty=not (text or step.secret))
            if step.secret:
                yield from self._driver.keys(actions.TypeValue(step.secret), self._has_keyboard(step.fill, target))
                return
            before = self._driver.desktop.observe().frame
            if text:
                yield from self._driver.keys(actions.Type(text), self._has_keyboard(step.fill, target))
            if not target.is_reported:
                yield from self._await_echo(text, before)
            if target.element is None or (target.element.drawn and target.element.role not in FIELDS):
                return self._look_for(text)
            fault = partial(self._text_fault, self._driver.number, text, step.append)
            if not (why := (yield from self._read_back(step.fill, fault))):
                return self._note(step.fill, fault)
            if (focused := self._screen.look(again=False).focused) and _is_completed(focused.text, text):
                yield from self._driver.keys(DELETE)
                if not (yield from self._read_back(step.fill, fault)):
                    return self._note(step.fill, fault)
            if not tries_left:
                raise Failure(why, final=True)

    def type(self, text: str, may_be_a_formula: bool) -> Moves[None]:
        """Where no field is named, the text must turn up in whatever has the keyboard."""
        yield from self._driver.await_window()
        look = self._screen.look(again=False)
        _refuse_breaks(text, look.focused)
        self.forget(look.focused)
        in_a_sheet = any(element.role == Role.DOCUMENT_SPREADSHEET for element in look.elements)
        # After an apostrophe, a spreadsheet takes it for text.
        is_defused = in_a_sheet and text.startswith("=") and not may_be_a_formula
        yield from self._driver.keys(actions.Type("'" * is_defused + text))
        if not (wanted := "".join(words(text.splitlines()[-1]))):
            return None
        if not look.is_reported:
            return (yield from self._read_back_by_pixels(text, look.frame))

        def has_arrived(now: Look) -> Element | Obstacle:
            places = [e for e in now.elements if e.editable or e.focused]
            fresh = [e for e in places if e.text and (e not in look.elements or len(e.text) >= MAX_TEXT - 1)]
            found = (e for e in fresh if wanted in "".join(words(self._held(e) or "")))
            return next(found, None) or Obstacle("")

        self._driver.desktop.settle(*BRIEF)
        holder = yield from self._driver.until(has_arrived, EFFECT_SECONDS)
        now = self._screen.look(again=False)
        if isinstance(holder, Obstacle):
            if now.focused and now.focused.editable and (held := self._held(now.focused)) is not None:
                if not holds(held, text):
                    raise Failure(f'"{text}" was typed, and {now.focused.role} holds "{held[-MAX_TEXT:]}"', final=True)
            elif not (now.focused and now.focused.role in OPTIONS | KINDS["list"] | KINDS["dropdown"]):
                yield from self._read_back_by_pixels(text, look.frame)
        elif _is_completed(holder.text, text) and in_a_sheet:
            yield from self._driver.keys(DELETE)
        return None

    def choose(self, step: schema.Choose) -> Moves[None]:
        driver, offered, number = self._driver, list[str](), self._driver.number
        option = unescape(step.option)
        days = dates.days_of(option)  # Of two readings, the field will show which is meant.

        def fault(control: Element, look: Look) -> str | None:
            if has_chosen(control, look.elements, step.option, offered):
                return None
            if (
                control.drawn
                and control.text not in offered
                and may_be_misread(control.text, option, _room_in(control))
            ):
                self.unchecked.append(number)
                return None
            return f'it shows "{choice_of(control, look.elements)}", and "{unescape(step.option)}" was chosen'

        for tries_left in reversed(range(TRIES)):
            target = yield from driver.locate(step.choose)
            look, control = self._screen.look(again=False), target.element
            choice = undecorated(choice_of(control, look.elements)) if control and not control.editable else ""
            if choice and matches(step.option, choice):
                return self._note(step.choose, fault)
            day = days[-1 if tries_left else 0] if days else None
            yield from (chooser := Chooser(driver, step, target, self._search)).pick(day)
            offered += chooser.offered
            if control is None or (control.drawn and control.role not in FIELDS):
                return self.unchecked.append(driver.number)
            if not (why := (yield from self._read_back(step.choose, fault))):
                return self._note(step.choose, fault)
            if not tries_left:
                raise Failure(why, final=True)

    def tick(self, step: schema.Tick) -> Moves[None]:
        wanted, number = is_yes(unescape(step.state)), self._driver.number

        def fault(box: Element, _: Look) -> str | None:
            if box.drawn and box.role not in _TICKED:  # A highlight under the pointer may hide its shape.
                self.unchecked.append(number)
                return None
            return None if _is_ticked(box) == wanted else f"it is {'not ' if wanted else ''}ticked"

        for tries_left in reversed(range(TRIES)):
            target = yield from self._driver.locate(step.tick)
            if target.element is None or (target.element.drawn and target.element.role not in _TICKED):
                raise Failure("neither its program nor its look says whether it is ticked; use `click`")
            if _is_ticked(target.element) != wanted:
                click = partial(actions.Click, modifiers=("ctrl",) if target.element.role in KINDS["item"] else ())
                yield from self._driver.point(partial(self._driver.locate, step.tick), click, target)
            if not (why := (yield from self._read_back(step.tick, fault))):
                return self._note(step.tick, fault)
            if not tries_left:
                raise Failure(why, final=True)

    def upload(self, step: schema.Upload, path: Path) -> Moves[None]:
        driver, page = self._driver, self._driver.desktop.observe().window
        if not (path.is_file() or is_pixels_only(page)):
            raise Failure(f"there is no file {path}", final=True)
        _refuse_breaks(str(path), None, in_one_line=True)
        yield from driver.point(partial(driver.locate, step.upload), actions.Click)

        def in_front(is_page: bool, look: Look) -> Look | Obstacle:
            if look.window and page and (look.window.id == page.id) == is_page:
                return look
            return Obstacle("the file chooser has not closed" if is_page else "no file chooser has opened")

        held, driver.window = driver.window, None
        driver.window = (yield from driver.require(partial(in_front, False))).window
        driver.desktop.settle()
        # Windows' chooser starts in its name field. GTK's shows one for a text that begins with a slash.
        yield from driver.keys(actions.Type(str(path)))
        driver.desktop.settle(*CHOOSER_QUIET)
        # Enter closes Chromium's chooser with nothing chosen.
        yield from driver.keys(Keys(("alt", "o")))
        driver.window = None
        yield from driver.require(partial(in_front, True))
        driver.window = held

        def is_shown(look: Look) -> bool:
            return any(is_within(escape(path.name), element.name or element.text) for element in look.elements)

        if not (yield from driver.comes_true(is_shown, EFFECT_SECONDS)):
            self.unchecked.append(driver.number)

    def read_again(self, scrolling: bool) -> Moves[None]:
        """A later step may have changed a field, as when picking a country clears the town."""
        for entry in self.entries:
            look = self._screen.look(again=False)
            if not look.window or without_marks(look.window.title) != entry.title:
                continue

            def control(now: Look, entry: Entry = entry) -> Element | Obstacle:
                found = find_all(entry.locator, now.elements)
                return found[0] if len(found) == 1 else Obstacle("", may_scroll=not found)

            found = yield from self._driver.until(control, 0, scrolling and self._driver.scrolls != entry.scrolls)
            is_suspect = isinstance(found, Element) and entry.fault(found, self._screen.look(again=False))
            if is_suspect and (why := (yield from self._read_back(entry.locator, entry.fault))):
                raise Failure(f"since step {entry.number} {entry.locator} has changed: {why}", final=True)

    def forget(self, control: Element | None) -> None:
        """Its text is about to be changed on purpose."""
        elements = self._screen.look(again=False).elements if control and self.entries else ()
        self.entries = [e for e in self.entries if not (control and control in find_all(e.locator, elements))]

    def _note(self, locator: Locator, fault: Callable[[Element, Look], str | None]) -> None:
        window, driver = self._screen.look(again=False).window, self._driver
        entry = Entry(driver.number, locator, fault, without_marks(window.title) if window else "", driver.scrolls)
        # Another radio button of the group may be ticked later.
        kept = (e for e in self.entries if e.locator != locator and not e.locator.role == locator.role == "radio")
        self.entries = [*kept, entry]

    def _read_back(self, locator: Locator, fault: Callable[[Element, Look], str | None]) -> Moves[str | None]:
        """What is wrong with the control. One that has gone, or is no longer known by its name, cannot be checked."""

        def check(look: Look) -> bool | Obstacle:
            found = find_all(locator, look.elements)
            control = found[0] if len(found) == 1 else look.focused if look.focused and look.focused.editable else None
            why = fault(control, look) if control else ""
            return True if why is None else Obstacle(why)

        self._driver.desktop.settle(*BRIEF)
        result = yield from self._driver.until(check, EFFECT_SECONDS)
        if isinstance(result, Obstacle) and not result.why:
            self.unchecked.append(self._driver.number)
        return result.why if isinstance(result, Obstacle) else None

    def _read_back_by_pixels(self, text: str, before: Image) -> Moves[None]:
        yield from self._await_echo(text, before)
        self._look_for(text)

    def _await_echo(self, text: str, before: Image) -> Moves[None]:
        def has_changed(look: Look) -> bool:
            return not (text.strip() and identical(before, look.frame))

        if not (yield from self._driver.comes_true(has_changed, self._driver.seconds / 2)):
            remote = is_pixels_only(self._driver.desktop.observe().window)
            raise Failure("the text did not appear on the screen" + f". {IGNORED[:-1]}" * remote, final=True)
        self._driver.desktop.settle(*CHOOSER_QUIET)

    def _look_for(self, text: str) -> None:
        seen = self._driver.desktop.observe()
        drawn = self._screen.drawn(Look(seen.frame, seen.window, ()))
        letters = "".join(folded(each.text or each.name) for each in drawn)
        if folded(text) in letters:
            return
        plain = folded(text.encode("ascii", "ignore").decode())
        if 2 * len(plain) > len(folded(text)) and plain in letters:
            raise Failure("the text is on the screen without its special characters", final=True)
        self.unchecked.append(self._driver.number)

    def _held(self, field: Element) -> str | None:
        """All that it holds; None if its program withholds that."""
        if field.drawn or 0 < len(field.text) < MAX_TEXT - 1 or field.role == Role.DATE_EDITOR:
            return field.text
        return self._driver.desktop.text_at(field.box.centre)

    def _text_fault(self, number: int, text: str, appended: bool, field: Element, _: Look) -> str | None:
        held = self._held(field)
        if held is None or is_converted(held, text):
            self.unchecked.append(number)
            return None
        if holds(held, text) or (appended and normal(held).endswith(normal(text))):
            return None
        if field.drawn and may_be_misread(held or field.name, text, _room_in(field)):
            self.unchecked.append(number)
            return None
        return f'it holds "{held[:MAX_TEXT]}", and "{text[:MAX_TEXT]}" was typed'

    def _focus(self, locator: Locator) -> Moves[Target]:
        driver = self._driver
        for _ in range(TRIES):
            target = yield from driver.locate(locator)
            field = target.element
            # A date field is typed from its first part.
            if not (field and field.focused and field.role != Role.DATE_EDITOR):
                target = yield from driver.point(partial(driver.locate, locator), actions.Click, target)
            result = yield from driver.until(self._has_keyboard(locator, target), EFFECT_SECONDS)
            if not isinstance(result, Obstacle):
                return target
            why = result.why
        raise Failure(why)

    def _has_keyboard(self, locator: Locator, target: Target) -> Callable[[Look], bool | Obstacle]:
        def probe(look: Look) -> bool | Obstacle:
            if not (target.is_reported and target.element):
                return True
            holder = look.focused or self._driver.desktop.focused()
            fields = [*find_all(locator, look.elements), target.element]
            if holder is None or (holder.role not in KINDS["document"] and _overlaps(holder, fields)):
                return True
            return Obstacle(f"the keyboard is with {holder}, and not with {locator}")

        return probe

    def _make_room(self, target: Target, append: bool, is_empty: bool) -> Moves[None]:
        field = target.element if target.is_reported else None
        # Elsewhere a field may hold a text that its program withholds, or reports in parts.
        is_clear = field and field.role == Role.ENTRY and not field.text and field.box.height <= ONE_LINE_HEIGHT
        if is_clear or (field and field.role == Role.DATE_EDITOR):
            return
        yield from self._driver.keys(Keys(("ctrl", "end")) if append else SELECT_ALL)
        if is_empty and not append:
            yield from self._driver.keys(Keys(("backspace",)))

    def _search(self, field: Target, text: str) -> Moves[None]:
        _refuse_breaks(text, None, in_one_line=True)
        yield from self._make_room(field, append=False, is_empty=False)
        yield from self._driver.keys(actions.Type(text))


def _room_in(field: Element) -> float:
    """For how many letters, at the least."""
    return field.box.width / (min(field.box.height, ONE_LINE_HEIGHT) / 3)


def _is_ticked(element: Element) -> bool:
    return element.selected if element.role in KINDS["item"] else element.checked


def _is_completed(held: str, typed: str) -> bool:
    """A field or a cell may offer the rest of an earlier entry. That is selected, so Delete removes it."""
    return 0 < len(typed) < len(held) and held.casefold().startswith(typed.casefold())


def _overlaps(holder: Element, fields: Sequence[Element]) -> bool:
    return any(field.box.contains(holder.box.centre) or holder.box.contains(field.box.centre) for field in fields)


def _refuse_breaks(text: str, field: Element | None, in_one_line: bool = False) -> None:
    """In a field of one line, a line break submits the form. A tab moves on from any field."""
    is_field = field is not None and field.role in FIELDS | KINDS["cell"]
    is_low = in_one_line or (field is not None and is_field and field.box.height <= _LOWER_THAN_TWO_LINES)
    if (is_low and ("\n" in text or "\r" in text)) or ("\t" in text and (is_low or is_field)):
        raise Failure("the value has a line break or a tab, which would leave the field", final=True)
