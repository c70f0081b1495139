"""Waits for targets, scrolls to them, and hands input to the agent's loop.

Whatever takes time is a generator. It yields each decision for the loop to approve, record and carry out, and None
while it waits, so that the loop can hear the person meanwhile.
"""

import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from typing import TypeVar

from pcagent.agent.planner import Decision, Located
from pcagent.core.actions import Action, Scroll
from pcagent.core.geometry import Box, Point
from pcagent.core.locator import KINDS, Locator
from pcagent.core.roles import Role
from pcagent.core.screen import Element, Window
from pcagent.core.steps import Miss, Step
from pcagent.grounding.locating import FIELDS, contains
from pcagent.grounding.ocr import OPAQUE
from pcagent.vision.likeness import changed_share, identical
from pcagent.workflow.screen import Look, Obstacle, Screen, Target

T = TypeVar("T")
Moves = Generator[Decision | None, None, T]
Probe = Callable[[Look], T | Obstacle]

PATIENCE_SECONDS = 10
# How long a program may take to report the effect of input.
EFFECT_SECONDS = 2
# Long enough for a program to finish drawing one change; whether it has read its input is asked, not timed.
BRIEF = 0.6, 0.05
# A target that is missing for so long from a quiet screen is not on its way.
BEFORE_SCROLLING_SECONDS = 0.5
# A longer time between two looks was a person's pause, or a question to them.
LONGEST_POLL_SECONDS = 0.5
# A notch of the wheel moves a browser by up to 120 pixels, and other programs by less.
NOTCH, SCROLLED_SHARE = 120, 0.9
# Some lists have no end.
MAX_SCROLLS = 1_000
MAX_MISSES = 3

# A pane that fills this share of another is the same one to the wheel.
_FILLS = 0.9
_PANES = KINDS["list"] | KINDS["table"]
# The wheel changes the value of these, or zooms them.
_TURNED_BY_THE_WHEEL = FIELDS - {Role.LIST_BOX} | {*OPAQUE, Role.PAGE_TAB, Role.SCROLL_BAR} - {Role.IMAGE}


class Failure(Exception):
    """A step cannot be done. A `final` one has seen a fault, or has sent its input, so no model may try instead."""

    def __init__(self, why: str, final: bool = False) -> None:
        super().__init__(why)
        self.why, self.final = why, final


@dataclass(frozen=True)
class Retry:
    """The last step's click. It is made once more if the next step is kept waiting, and the screen is as `before`."""

    before: Look
    again: Callable[[Look], Moves[None]]


class Driver:
    def __init__(self, screen: Screen) -> None:
        self.screen, self.desktop = screen, screen.desktop
        self.history: Sequence[Step] = ()
        self.misses: Sequence[Miss] = ()
        self.window: Window | None = None  # The one that must be in front.
        self.number, self.thought, self.seconds = 0, "", 0.0  # Of the step under way.
        self.scrolls = 0
        self.seeks_a_record = False  # A value names the step's target, which may then have a twin out of view.
        self.retry: Retry | None = None
        self.before_commit: Callable[[], None] | None = None  # Set while the step is one that saves or sends.
        self.watch: Callable[[Look], None] = lambda _: None  # Is shown each screen that keeps a step waiting.
        self.go_back_to: Callable[[Window], Moves[None]] = self._activate

    def _activate(self, window: Window) -> Moves[None]:
        self.desktop.activate(window)
        yield from ()

    def until(self, probe: Probe[T], seconds: float, scrolling: bool = False) -> Moves[T | Obstacle]:
        """The first result that is no obstacle, or the last obstacle. The time spent scrolling does not count."""
        waited, searched, look = 0.0, None, self.screen.look(again=False)
        while True:
            began = time.monotonic()
            if not isinstance(result := probe(look), Obstacle):
                return result
            self.watch(look)
            retry = self.retry if self.retry and self.retry.before.state == look.state else None
            is_due = scrolling and not retry and result.may_scroll and waited >= min(seconds, BEFORE_SCROLLING_SECONDS)
            if is_due and look.state != searched and (self.desktop.settle(0.5, 0.2) or searched is None):
                if not isinstance(found := (yield from self.search(probe, panes_of)), Obstacle):
                    return found
                searched = (look := self.screen.look()).state
                waited += BEFORE_SCROLLING_SECONDS
                continue
            if waited >= seconds and not (retry and scrolling):
                return result
            if retry and waited >= self.seconds / 4:
                self.retry = None
                yield from retry.again(look)
            paused = time.monotonic()
            yield None
            resumed, look = time.monotonic(), self.screen.look()
            waited += paused - began + min(resumed - paused, LONGEST_POLL_SECONDS) + time.monotonic() - resumed

    def comes_true(self, condition: Callable[[Look], object], seconds: float) -> Moves[bool]:
        return (yield from self.until(lambda look: bool(condition(look)) or Obstacle(""), seconds)) is True

    def await_window(self) -> Moves[None]:
        yield from self.require(lambda _: True)

    def require(self, probe: Probe[T], scrolling: bool = False) -> Moves[T]:
        """In the window that must be in front, and within the step's time."""
        result = yield from self.until(lambda look: self.wrong_window(look) or probe(look), self.seconds, scrolling)
        if isinstance(result, Obstacle):
            raise Failure(result.why)
        return result

    def locate(self, locator: Locator, to_read: bool = False) -> Moves[Target]:
        target = yield from self.require(lambda look: self.screen.aim(locator, look, to_read), scrolling=True)
        if self.seeks_a_record and target.element and target.is_reported:
            self.seeks_a_record = False
            if twins := self.screen.twins(locator, target.element, self.screen.look(again=False)):
                raise Failure(f"{1 + twins} rows match {locator}, and it must be one", final=True)
        return target

    def wrong_window(self, look: Look) -> Obstacle | None:
        if self.window is None or (look.window and look.window.id == self.window.id):
            return None
        return Obstacle(f'"{self.window.title}" should be in front, and it is {look}')

    def send(self, action: Action, *targets: Target, value: str | None = None) -> Moves[bool]:
        """False if it was not carried out, as after a question or a pause. The screen must then be checked again."""
        count, elements = len(self.history), tuple(target.element for target in targets)
        commits = self.before_commit is not None and not isinstance(action, Scroll)
        if commits and self.before_commit:
            self.before_commit()
        yield Decision(self.thought, action, located=Located(self.number, elements, value, commits))
        self.screen.forget()
        self.retry = None
        if len(self.misses) >= MAX_MISSES:
            raise Failure(self.misses[-1].reason.rstrip("."))
        return len(self.history) > count

    def point(
        self, find: Callable[[], Moves[Target]], action: Callable[[Point], Action], found: Target | None = None
    ) -> Moves[Target]:
        """`found` is what `find` has just given."""
        while True:
            target, found = found or (yield from find()), None
            if (yield from self.send(action(target.point), target)):
                self.desktop.settle(*BRIEF)
                return target

    def keys(self, action: Action, is_ready: Probe[bool] | None = None) -> Moves[None]:
        while True:
            seen = self.desktop.observe()
            if is_ready or self.wrong_window(Look(seen.frame, seen.window, ())):
                yield from self.require(is_ready or (lambda _: True))
            if (yield from self.send(action)):
                return

    def search(self, probe: Probe[T], panes: Callable[[Look], list[Element]]) -> Moves[T | Obstacle]:
        """Scrolls each pane to its end and then to its start. The first is the outermost, and may uncover others."""
        searched: set[object] = set()

        def through(outer: Element | None) -> Moves[T | Obstacle]:
            result: T | Obstacle = Obstacle("it is in no pane that scrolls")
            while True:
                every = panes(self.screen.look(again=False))
                inner = [p for p in every if _key(p, every) not in searched]
                inner = [p for p in inner if outer is None or outer.box.encloses(p.box)]
                if not inner:
                    return result
                searched.add(_key(pane := inner[-1], every))
                for way in -1, 1:
                    for _ in range(MAX_SCROLLS):
                        if not (yield from self.scroll(pane, way, panes)):
                            break
                        result = probe(self.screen.look(again=False))
                        if isinstance(result, Obstacle) and not result.may_scroll:
                            result = yield from self.until(probe, BEFORE_SCROLLING_SECONDS)
                        if not (isinstance(result, Obstacle) and result.may_scroll):
                            return result
                        box, pane = pane.box, _now(pane, panes(self.screen.look(again=False)))
                        if pane.scrolls and pane.box != box and len(every) > 1:
                            break  # It is at its end, and has handed the wheel on to the pane round it.
                        if not isinstance(within := (yield from through(pane)), Obstacle):
                            return within

        return (yield from through(None))

    def scroll(self, pane: Element, screens: float, panes: Callable[[Look], list[Element]]) -> Moves[bool]:
        """Up, or down if negative. Returns whether that has shown anything new, once two reports agree."""
        before = self.screen.look(again=False)
        pane = _now(pane, every := panes(before))
        if self.wrong_window(before) or (spot := wheel_spot(pane, before, every)) is None:
            return False
        notches = max(1, int(pane.box.height * abs(screens) * SCROLLED_SHARE / NOTCH))
        while not (yield from self.send(Scroll(0, notches if screens > 0 else -notches, spot), Target(spot))):
            pass
        self.desktop.settle(1, 0.1)
        if identical(before.frame.crop(pane.box), self.desktop.observe().frame.crop(pane.box)):
            self.desktop.settle(1, 0.15)
        previous, deadline = before, time.monotonic() + 0.6
        while True:
            look = self.screen.look()
            moved = _places(look, pane) != _places(before, pane)
            if moved and _places(look, pane) == _places(previous, pane):
                break
            share = changed_share(before.frame.crop(pane.box), look.frame.crop(pane.box))
            if not (moved or share) or time.monotonic() > deadline:
                moved = moved or share > 0.1  # Part of a tall picture has no element of its own.
                break
            previous = look
        self.scrolls += moved
        return moved


def panes_of(look: Look) -> list[Element]:
    """What the wheel can scroll, the largest first."""
    pages = [e for e in look.elements if e.role == Role.DOCUMENT_WEB]

    def scrolls(element: Element) -> bool:
        if element.scrolls or element.role in (Role.DOCUMENT_WEB, Role.DOCUMENT_SPREADSHEET, Role.LIST_BOX):
            return True
        in_pane = any(contains(other, element) for other in look.elements if other.scrolls or other in pages)
        in_sheet = any(above.role == Role.DOCUMENT_SPREADSHEET for above in element.ancestors)
        return element.role in _PANES and not (in_pane or in_sheet)

    candidates = (e for e in look.elements if e.scrolls or e.role in _PANES | KINDS["document"])
    panes: list[Element] = []
    for pane in sorted(filter(scrolls, candidates), key=lambda pane: -pane.box.area):
        if not any(pane.box.intersection(outer.box).area >= _FILLS * outer.box.area for outer in panes):
            panes.append(pane)
    return panes


def pane_of(options: Sequence[Element]) -> list[Element]:
    """The list that shows these. Toolkits give a pop-up list no box, or a false one."""
    if not options:
        return []
    box = reduce(Box.union, (option.box for option in options))
    return [replace(options[0], role=Role.LIST, name="", box=box._replace(right=min(o.box.right for o in options)))]


def _key(pane: Element, panes: Sequence[Element]) -> object:
    """Its height tells it from others like it, unless the edge of a pane round it cuts it short."""
    outer = (other.box for other in panes if other is not pane and other.box.encloses(pane.box))
    is_cut = any(box.top == pane.box.top or box.bottom == pane.box.bottom for box in outer)
    return pane.role, pane.name, pane.box.left, pane.box.height if pane.scrolls and not is_cut else None


def _now(pane: Element, panes: Sequence[Element]) -> Element:
    """It may have moved."""
    alike = (
        other for other in panes if (other.role, other.name, other.box.left) == (pane.role, pane.name, pane.box.left)
    )
    return min(alike, key=lambda other: sum(abs(a - b) for a, b in zip(other.box, pane.box, strict=True)), default=pane)


def _places(look: Look, pane: Element) -> list[object]:
    return [(e.role, e.name, e.text, e.box) for e in look.elements if e.box.intersection(pane.box).area]


def wheel_spot(pane: Element, look: Look, panes: Sequence[Element]) -> Point | None:
    """Where the wheel scrolls it, and no pane or control inside it."""
    box = pane.box
    avoided = [e.box.grown(4) for e in look.elements if e.role in _TURNED_BY_THE_WHEEL and not e.box.encloses(box)]
    avoided += [other.box for other in panes if other is not pane and box.encloses(other.box)]
    spots = (box.point_at(across, down) for across, down in product((0.6, 0.9, 0.3, 0.02), (0.5, 0.8, 0.2)))
    return next((spot for spot in spots if not any(other.contains(spot) for other in avoided)), None)
