"""An episode, laid out for the compiler: each step with what was reported before and after it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

from PIL import Image

from pcagent.agent.checks import COMPLAINT
from pcagent.core.action_text import format_action
from pcagent.core.actions import Click, Fail, Finish, Keys, Read, Type, Wait, points_of
from pcagent.core.errors import UserError
from pcagent.core.geometry import Box, Point
from pcagent.core.locator import KINDS
from pcagent.core.roles import Role
from pcagent.core.screen import Element, Snapshot, Window
from pcagent.core.steps import Step, View
from pcagent.grounding.locating import CONTROLS, HEADERS, around, contains, content_of, innermost, is_in_a_page, shown
from pcagent.grounding.ocr import labels_near
from pcagent.store.episode import Episode
from pcagent.vision.likeness import identical, plainly_changed_tiles
from pcagent.workflow.screen import DRAWN, state_of, with_headers
from pcagent.workflow.values import OPTIONS

# A hover highlight, a focus ring or a tooltip changes fewer tiles.
SLIGHT_CHANGE = 16
# Where a click does nothing, as a rule.
GROUND = frozenset(role for kind in ("group", "list", "table", "toolbar", "dialog", "row") for role in KINDS[kind])
GROUND |= {Role.DOCUMENT_WEB, Role.PARAGRAPH, Role.HEADER, Role.FOOTER, Role.ARTICLE, Role.STATUS_BAR, Role.FILLER}
GROUND |= {Role.SCROLL_PANE, Role.INTERNAL_FRAME, Role.MENU_BAR, Role.PAGE_TAB_LIST, Role.DESCRIPTION_LIST}
# How far a line that can be clicked reaches beyond its text.
_LINE_ACROSS, _LINE_DOWN, _INDENT = 400, 12, 40
# Where they are twins, only their rows tell these apart.
_IN_ROWS = KINDS["button"] | KINDS["link"] | KINDS["image"] | KINDS["checkbox"]


@dataclass(frozen=True, eq=False)
class Moment:
    """A recorded step. `before` are the snapshots since the step before it, and `after` those until the next."""

    step: Step
    before: list[Snapshot]
    during: list[Snapshot]
    after: list[Snapshot]
    earlier: Snapshot | None  # The last before it, however old, if only typing has come between.
    latest: Snapshot | None  # The last before it, whatever has come between.
    across: Snapshot | None  # One that was under way when it began.
    view_after: View | None
    waited: float  # For how long the screen kept the person waiting for it.

    @property
    def window(self) -> Window | None:
        return self.step.view.window if self.step.view else None

    @property
    def window_after(self) -> Window | None:
        return self.view_after.window if self.view_after else None

    @property
    def found(self) -> tuple[Element, ...]:
        """The elements that it found on the screen."""
        return self.earlier.elements if self.earlier else ()

    @property
    def last_seen(self) -> tuple[Element, ...]:
        """Those that were last reported before it, which may be older."""
        return self.latest.elements if self.latest else ()

    @property
    def left(self) -> tuple[Element, ...]:
        """The elements that it left there."""
        return self.after[-1].elements if self.after else ()


@dataclass(frozen=True, eq=False)
class Aim:
    """Where the pointer or the keys went. Unless it `is_known`, the scene has only the element and what OCR read."""

    moment: Moment
    point: Point
    element: Element | None
    scene: list[Element]
    is_known: bool


class Demonstration:
    def __init__(self, episode: Episode) -> None:
        self.episode, self.id, self.task = episode, episode.id, (episode.task or "").strip()
        kept = (entry.step for entry in episode.annotated if not entry.dropped)
        self.steps = [step for step in kept if not isinstance(step.action, Finish | Fail | Wait)]
        self._check()

    @cached_property
    def snapshots(self) -> list[Snapshot]:
        return [snapshot for snapshot in self.episode.snapshots() if snapshot.window]

    @cached_property
    def moments(self) -> list[Moment]:
        """A step that a person has dropped still happened, so it parts the snapshots like any other."""
        snapshots, kept = self.snapshots, {step.id for step in self.steps}
        times = {event.number: event.input.time for event in self.episode.events()} if snapshots else {}
        every = [step for step in self.episode.steps if not isinstance(step.action, Finish | Fail | Wait)]
        waits = {step.id + 1: step.view.time for step in self.episode.steps if step.action == Wait() and step.view}
        views = [*(step.view for step in every), self.episode.end.view]
        starts = [view.time if view else float("inf") for view in views[:-1]] + [float("inf")]
        began, ended = [s.began for s in snapshots], [s.ended for s in snapshots]

        def between(start: float, end: float) -> list[Snapshot]:
            return snapshots[bisect_left(began, start) : bisect_right(ended, end)]

        moments, last_end = [], -float("inf")
        before, earlier = between(last_end, starts[0]), None
        for index, step in enumerate(every):
            start, following = starts[index : index + 2]
            end, earlier = times.get(step.last_event or 0, start), before[-1] if before else earlier
            after = between(end, following)
            during = [snapshot for snapshot in between(start, following) if snapshot.began < end]
            waited = start - waits[step.id] if step.id in waits and step.view else 0
            done = bisect_right(ended, start)
            latest = snapshots[done - 1] if done else None
            across = next((s for s in snapshots[done : done + 1] if last_end <= s.began < start), None)
            if step.id in kept:
                moments.append(Moment(step, before, during, after, earlier, latest, across, views[index + 1], waited))
            last_end = end
            before, earlier = after, earlier if isinstance(step.action, Type | Read) else None
        return moments

    def frame(self, view: View | None) -> Image.Image | None:
        return self.episode.frame(view)

    def aim(self, moment: Moment, index: int = 0) -> Aim:
        point, element = points_of(moment.step.action)[index], moment.step.aimed_at[index]
        if moment.before and element is None:  # Its look-up came too late.
            hits = innermost([e for e in moment.found if e.box.contains(point) and (e.caption or e.role in CONTROLS)])
            element = min(hits, key=lambda hit: hit.box.area, default=None)
        if element and element.role in KINDS["list"] and isinstance(moment.step.action, Click):
            items = (e for e in moment.found if e.role in KINDS["item"] and e.name and e.box.contains(point))
            element = next(items, element)  # A busy browser answers a hit test with the whole list.
        if element and _is_bare(element) and isinstance(moment.step.action, Click):
            page = next((e for e in moment.found if e.role == Role.DOCUMENT_WEB and e.box.contains(point)), None)
            element = _meant_by_a_blank(moment, point, self.has_effect(moment, moment)) or page or element
        if element is None:
            return self._aim_by_pixels(moment, point, None)
        element = self._closed_list(moment, point, element) or element
        for snapshot in self._showing(moment, element):
            return self.aim_at(moment, point, _found_in(snapshot, element)[-1], snapshot)
        if moment.before and element.role not in DRAWN:
            return Aim(moment, point, element, [*(replace(e, path=()) for e in moment.found), element], is_known=True)
        return self._aim_by_pixels(moment, point, element)

    def _showing(self, moment: Moment, element: Element) -> Iterator[Snapshot]:
        """The snapshots that have the element as the step met it, the surest first."""
        sure = filter(None, (moment.earlier, *reversed(moment.before), moment.across))
        yield from (snapshot for snapshot in sure if _found_in(snapshot, element))
        start = moment.step.view.time if moment.step.view else 0
        later = next((snapshot for snapshot in self.snapshots if snapshot.began > start), None)
        if later and _found_in(later, element):
            # A button may have removed its row, and a twin have moved into its place.
            twins = [e for e in later.elements if (e.role, e.name) == (element.role, element.name)]
            has_stayed = moment.latest and _level_with(element, moment.latest) == _level_with(element, later)
            if len(twins) == 1 or element.role not in _IN_ROWS - KINDS["checkbox"] or has_stayed:
                yield later

    def _closed_list(self, moment: Moment, point: Point, element: Element) -> Element | None:
        """A drop-down list that opens over itself may have done so before the look-up."""
        if element.role not in OPTIONS or _found_in(moment.latest, element) or _found_in(moment.across, element):
            return None
        earlier = [other.step for other in self.moments if other.step.id < moment.step.id][-1:]
        if any(step.element is None or step.element.role == Role.COMBO_BOX for step in earlier):
            return None
        around_it = (e for snapshot in moment.after[:1] for e in snapshot.elements if e.box.contains(point))
        return next((each for each in around_it if each.role == Role.COMBO_BOX), None)

    def aim_at(self, moment: Moment, point: Point, element: Element, snapshot: Snapshot) -> Aim:
        """A part of a drop-down list or of a date field stands for the whole."""
        earlier = (s for s in reversed(self.snapshots) if s.began < snapshot.began and s.window == snapshot.window)
        headed = next((s.elements for s in earlier if any(e.role in HEADERS for e in s.elements)), ())
        scene = with_headers(snapshot.elements, headed)
        if element.role in KINDS["cell"] and isinstance(moment.step.action, Click):
            # A busy browser's hit test may stop at the cell, though its link took the click.
            links = (e for e in scene if e.role == Role.LINK and contains(element, e) and e.box.contains(point))
            element = next(links, element)
        whole = around(element, scene, frozenset({Role.COMBO_BOX, Role.DATE_EDITOR}))
        if whole and whole.box.grown(4).encloses(element.box):
            is_its_own = element.role == Role.BUTTON if whole.role == Role.DATE_EDITOR else element.editable
            element = element if is_its_own else whole
        if element.role in DRAWN and not element.caption and (label := self._label_at(moment, point)).element:
            return label
        return Aim(moment, point, element, scene, is_known=True)

    def has_effect(self, first: Moment, last: Moment) -> bool:
        """Whether the screen says anything else after these steps than before them."""
        if _identity(first.window) != _identity(last.window_after):
            return True
        is_reported = bool(first.found and last.left)
        if is_reported and state_of(first.found) == state_of(last.left):
            return False
        # A snapshot may be older than what the person saw, and a frame never is.
        before, after = self.frame(first.step.view), self.frame(last.view_after)
        if not (before and after):
            return True
        return not identical(before, after) if is_reported else plainly_changed_tiles(before, after) >= SLIGHT_CHANGE

    def _aim_by_pixels(self, moment: Moment, point: Point, element: Element | None) -> Aim:
        element = None if element and element.drawn else element  # By itself it does not say whose row it is in.
        if element is None or (element.role in DRAWN and not element.caption):
            label = self._label_at(moment, point)
            return (
                label
                if label.element or element is None
                else replace(label, element=element, scene=[*label.scene, element])
            )
        needs_line = isinstance(moment.step.action, Read) or (is_in_a_page(element) and element.role in _IN_ROWS)
        texts = self._texts_near(moment, point) if needs_line else []
        others = [text for text in texts if not element.box.contains(text.box.centre)]
        return Aim(moment, point, element, [*others, element], is_known=False)

    def _label_at(self, moment: Moment, point: Point) -> Aim:
        texts = self._texts_near(moment, point)
        return Aim(moment, point, next((t for t in texts if t.box.grown(4).contains(point)), None), texts, False)

    def _texts_near(self, moment: Moment, point: Point) -> list[Element]:
        frame = self.frame(moment.step.view)
        return labels_near(frame, point, across=frame.width) if frame else []

    def _check(self) -> None:
        again = "Record it again, or name another with --like; `pcagent ls` lists them."
        if (outcome := self.episode.end.outcome) != "finished":
            raise UserError(f"The episode {self.id} did not finish: it is {outcome}.", again)
        if gaps := self.episode.gaps:
            raise UserError(
                f"The episode {self.id} has a gap at step {gaps[0]}: something was done while it was paused.",
                "Record it again without pausing. If that was no part of the task, drop the step in `pcagent ui`.",
            )
        if not self.steps:
            raise UserError(f"The episode {self.id} has no steps.", again)
        if not self.task:
            raise UserError(
                f"The episode {self.id} has no task to take parameters from.", "`pcagent edit` gives it one."
            )
        for step in self.steps:
            if isinstance(step.action, Keys) and step.action.seconds:
                raise UserError(f"Step {step.id} of {self.id} holds a key down, which no workflow can.", again)
            if None in step.aimed_at and not self.episode.has_frame(step.view):
                raise UserError(
                    f"Step {step.id} of the demonstration, `{format_action(step.action)}`, has no element or picture "
                    "to look for, and bare coordinates are never replayed.",
                    "Record it again, resting the pointer for a moment before that click, or using the keyboard there.",
                )


def _found_in(snapshot: Snapshot | None, wanted: Element) -> list[Element]:
    elements = snapshot.elements if snapshot else ()
    return [e for e in elements if (e.role, e.name, e.box) == (wanted.role, wanted.name, wanted.box)]


def _level_with(element: Element, snapshot: Snapshot) -> list[str]:
    level = (e for e in snapshot.elements if e.box.top <= element.box.centre.y < e.box.bottom and is_in_a_page(e))
    return [shown(each) for each in level]


def _is_bare(element: Element) -> bool:
    is_ground = element.role in GROUND | {Role.MENU} and not (element.caption or element.editable)
    return is_ground or element.role == Role.DOCUMENT_WEB


def _meant_by_a_blank(moment: Moment, point: Point, has_effect: bool) -> Element | None:
    """A line of a list or a menu takes a click beside its text too."""

    def said(elements: Sequence[Element]) -> dict[tuple[Role, str], Element]:
        return {(e.role, shown(e)): e for e in content_of(elements) if shown(e) and e.role not in GROUND}

    def gaps(box: Box) -> tuple[int, int]:
        return max(box.top - point.y, point.y - box.bottom, 0), max(box.left - point.x, point.x - box.right, 0)

    before, after = said(moment.found), said(moment.left)
    gone = [element.box for text, element in before.items() if text not in after]
    has_brought_news = any(not COMPLAINT.search(text) for _, text in after.keys() - before.keys())
    was_in_a_menu = bool(after and gone) and reduce(Box.union, gone).grown(_LINE_DOWN).contains(point)
    texts = (e for e in content_of(moment.found) if shown(e) and e.role in KINDS["text"] | KINDS["item"])
    near = [e for e in texts if gaps(e.box)[0] <= _LINE_DOWN and gaps(e.box)[1] <= _LINE_ACROSS]
    near = [e for e in near if e.box.left - point.x <= _INDENT]
    # A busy browser answers a hit test with a guess.
    controls = [e for e in moment.found if e.role in CONTROLS and e.box.contains(point)]
    if controls and moment.before and (has_brought_news or not gone or not after or controls[-1].role in OPTIONS):
        return min(controls, key=lambda element: element.box.area)
    is_meant = has_effect and (has_brought_news or was_in_a_menu)
    return min(near, key=lambda element: gaps(element.box), default=None) if is_meant else None


def _identity(window: Window | None) -> object:
    return window and (window.id, window.title)
