"""Drops what a person did on the way and did not mean, and adds the hovers that they did not notice making."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from pcagent.core.actions import Click, Scroll
from pcagent.core.geometry import Box
from pcagent.core.locator import KINDS
from pcagent.core.roles import MENU_ITEMS, Role
from pcagent.core.screen import Element, Snapshot
from pcagent.grounding.locating import CONTROLS, FIELDS, around, content_of, root_of, shown
from pcagent.grounding.ocr import OPAQUE
from pcagent.vision.likeness import identical
from pcagent.workflow.demonstration import GROUND, Aim, Demonstration
from pcagent.workflow.intents import ENTRIES, KEYBOARD, Intent, same_control
from pcagent.workflow.screen import focused_in, is_blank
from pcagent.workflow.surroundings import twins_of

_PASSIVE = GROUND | KINDS["text"] | KINDS["cell"] | KINDS["image"] | {Role.HEADING, Role.LIST_ITEM, Role.CAPTION}
_TURNED_BY_THE_WHEEL = Role.SPIN_BUTTON, Role.SLIDER, Role.CANVAS, Role.DRAWING_AREA
_UNDOING = re.compile(r"cancel|back|go back|close|no|取消|返回", re.IGNORECASE)
_SCROLL_BAR, _TITLE_BAR, _POPUP_GAP, _RESTING, _TALLEST_FIELD = 20, 32, 60, 20, 100
_LONGEST_DETOUR = 4


def tidied(intents: list[Intent], demonstration: Demonstration) -> list[Intent]:
    intents = _without_detours(intents, demonstration)
    kept: list[Intent] = []  # From the end, since whether one is needed depends on what follows it.
    for index, intent in reversed(list(enumerate(intents))):
        following = kept[-1] if kept else None
        only_switches = following and _only_switches(intent, intents[:index])
        if not (only_switches or _is_a_means(intent, following) or _is_stray(intent, following, demonstration)):
            kept.append(intent)
    kept = _without_corrected(kept[::-1])
    pairs = zip([None, *kept], kept, strict=False)
    return [each for last, intent in pairs for each in (*_hovers(last, intent, demonstration), intent)]


def is_outside(intent: Intent) -> bool:
    """Whether it aims at another window than the one in front, such as a dock."""
    window, root = intent.first.window, root_of(intent.element) if intent.element else ""
    if root and window is None and (after := intent.last.window_after):  # They came from the recorder's own window.
        return root == after.title or not after.box.contains(intent.aims[0].point)
    if not (window and root) or window.dialog or window.box.contains(intent.aims[0].point):
        return False
    return root not in {window.title, *(root_of(e) for e in intent.first.found if window.box.contains(e.box.centre))}


def is_in_a_window_behind(intent: Intent) -> bool:
    """Whether its click both brought that window to the front, and worked in it."""
    after = intent.last.window_after
    return bool(is_outside(intent) and intent.element and after and root_of(intent.element) == after.title)


def only_starts(intent: Intent) -> bool:
    """Whether it is a click in a dock, which is needed only if that window is not there yet."""
    return is_outside(intent) and not is_in_a_window_behind(intent)


def _only_switches(intent: Intent, earlier: Sequence[Intent]) -> bool:
    """Alt+Tab, or a click on a title bar or a dock. The next step will ask for its window itself."""
    before, after = intent.first.window, intent.last.window_after
    if intent.presses("alt+tab", "alt+shift+tab"):
        return True
    if intent.verb != "click" or after is None or (before and (before.id == after.id or before.dialog)):
        return False
    point = intent.aims[0].point
    title_bar = after.box._replace(bottom=after.box.top + _TITLE_BAR)
    is_beside = before is None or not before.box.contains(point)
    if title_bar.contains(point) and is_beside and intent.role in (None, Role.SEEN_TEXT):
        return True
    # For a window that has not been seen, the click may be what starts its program.
    was_seen = any(each.first.window and each.first.window.id == after.id for each in earlier)
    return was_seen and only_starts(intent)


def _is_a_means(intent: Intent, following: Intent | None) -> bool:
    """Scrolling and tabbing only lead to the next target, and a run finds its own way to one that is reported."""
    is_reported = following is not None and following.role not in (None, Role.SEEN_TEXT)
    element, moment = intent.element, intent.first
    if intent.verb == "scroll":
        leads_to_pixels = following is not None and bool(following.aims) and not is_reported
        return not intent.aims or not (leads_to_pixels or _is_work(intent))
    if not is_reported:
        return False
    holder = focused_in(moment.found)
    if intent.presses("tab", "shift+tab"):
        closes_a_popup = 0 < len(content_of(moment.left)) < len(content_of(moment.found))
        return not (closes_a_popup or _takes_tabs(holder, following))
    if intent.presses("pagedown", "pageup", "down", "up", "end", "home"):
        return holder is not None and holder.role == Role.DOCUMENT_WEB
    if intent.verb in ("click", "drag") and element:
        is_a_pane = element.scrolls or element.role == Role.DOCUMENT_WEB
        is_at_its_edge = intent.aims[0].point.x >= element.box.right - _SCROLL_BAR
        return element.role == Role.SCROLL_BAR or (is_a_pane and is_at_its_edge)
    return False


def _is_work(scroll: Intent) -> bool:
    """The wheel also zooms, changes numbers and turns slides."""
    action, element = scroll.first.step.action, scroll.element
    roles = (element.role, *(above.role for above in element.ancestors)) if element else ()
    is_held = isinstance(action, Scroll) and bool(action.modifiers)
    return is_held or scroll.role in _TURNED_BY_THE_WHEEL or Role.DOCUMENT_PRESENTATION in roles


def _takes_tabs(holder: Element | None, following: Intent | None) -> bool:
    """In a document Tab is typed, and in a cell it ends the editing."""
    if holder is None:
        return following is None or following.verb not in ENTRIES
    is_an_editor = holder.role == Role.TEXT and holder.box.height > _TALLEST_FIELD
    return holder.editable and (holder.role not in FIELDS or is_an_editor)


def _is_stray(intent: Intent, following: Intent | None, demonstration: Demonstration) -> bool:
    action, element, moment = intent.first.step.action, intent.element, intent.first
    if intent.verb != "click" or not isinstance(action, Click) or action.button != "left" or action.modifiers:
        return False
    is_a_field = intent.role in KINDS["field"]
    is_passive = element is None or (element.role in _PASSIVE and not element.editable)
    # It may have given the keys their place.
    if (following and following.verb in KEYBOARD) or not (is_a_field or is_passive):
        return False
    if demonstration.has_effect(moment, moment):
        return False
    if is_a_field or intent.role == Role.DOCUMENT_WEB or (element and element.role in GROUND and not element.name):
        return True
    # A program may show that something is selected, and not report it.
    before, after = demonstration.frame(moment.step.view), demonstration.frame(moment.view_after)
    if not (before and after) or (element and shown(element) and shown(element) in demonstration.task):
        return False
    if element is None or element.role in OPAQUE:
        return is_blank(before, intent.aims[0].point) and identical(before, after)
    return identical(before.crop(element.box), after.crop(element.box))


def _without_detours(intents: list[Intent], demonstration: Demonstration) -> list[Intent]:
    """A menu that was opened and closed again, or a wrong link and the way back, leave the screen as it was."""

    def undoes(intent: Intent, opener: Intent) -> bool:
        is_the_same_kind = intent.role == opener.role and intent.role in (Role.MENU, Role.PAGE_TAB, Role.COMBO_BOX)
        is_beside_a_list = intent.role in GROUND and opener.role in (Role.MENU, Role.COMBO_BOX)
        is_click = intent.verb == "click" and (
            is_the_same_kind or is_beside_a_list or _UNDOING.fullmatch(intent.caption)
        )
        return bool(is_click) or intent.presses("esc", "alt+left")

    def length(opener: Intent, later: Sequence[Intent]) -> int:
        if opener.verb != "click" or not opener.first.found or not demonstration.has_effect(opener.first, opener.last):
            return 0
        for count, intent in enumerate(later, 2):
            if undoes(intent, opener) and not demonstration.has_effect(opener.first, intent.last):
                return count
            if intent.verb != "scroll" and not (intent.verb == "click" and intent.role in {*GROUND, Role.MENU}):
                break
        return 0

    kept, index = [], 0
    while index < len(intents):
        if not (skipped := length(intents[index], intents[index + 1 : index + 1 + _LONGEST_DETOUR])):
            kept.append(intents[index])
        index += skipped or 1
    return kept


def _without_corrected(intents: list[Intent]) -> list[Intent]:
    """Of several entries in one control of a form, the last counts. A box ticked and unticked was never meant."""
    kept: list[Intent] = []
    form: list[Intent] = []
    for intent in intents:
        if intent.verb not in ENTRIES:
            kept, form = [*kept, *form, intent], []
            continue
        corrected = [earlier for earlier in form if _corrects(intent, earlier)]
        form = [earlier for earlier in form if earlier not in corrected]
        if not (corrected and intent.role == Role.CHECK_BOX):
            form.append(intent)
    return kept + form


def _corrects(intent: Intent, earlier: Intent) -> bool:
    if not (intent.element and earlier.element) or intent.append:
        return False
    if intent.role == earlier.role == Role.RADIO_BUTTON:
        left = same_control(earlier.element, intent.last.left)
        return left is not None and not left.checked
    # A twin in another row may have been scrolled into its place.
    scene = earlier.aims[0].scene
    has_twins = twins_of(earlier.element, scene) or around(earlier.element, scene, KINDS["row"])
    has_stayed = earlier.element.path == intent.element.path and earlier.element.box == intent.element.box
    return same_control(earlier.element, intent.aims[0].scene) is intent.element and (has_stayed or not has_twins)


def _hovers(last: Intent | None, intent: Intent, demonstration: Demonstration) -> Iterator[Intent]:
    if intent.verb != "click" or not (target := intent.element):
        return
    if target.role in MENU_ITEMS | {Role.MENU} and last and last.role == Role.MENU:
        yield from (Intent("hover", [intent.first], [aim]) for aim in _submenus(last.caption, target, intent.aims[0]))
        return
    openers: list[Aim] = []
    while (opener := _opener(target, intent, demonstration)) and opener.element:
        openers.insert(0, opener)
        target = opener.element
    yield from (Intent("hover", [intent.first], [opener]) for opener in openers)


def _submenus(clicked: str, item: Element, aim: Aim) -> Iterator[Aim]:
    """Those between the menu that was clicked and the item."""
    names = [above.name for above in item.ancestors if above.role == Role.MENU and above.name]
    for name in reversed(names[: names.index(clicked)] if clicked in names else []):
        if menu := next((e for e in aim.scene if (e.role, e.name) == (Role.MENU, name)), None):
            yield replace(aim, point=menu.box.centre, element=menu)
        else:
            menu = replace(item, role=Role.MENU, name=name, text="", ancestors=item.ancestors[-1:])
            yield replace(aim, element=menu, scene=[menu], is_known=True)


def _opener(target: Element, intent: Intent, demonstration: Demonstration) -> Aim | None:
    """What the pointer came to rest on just before the target appeared beside it, with no input between."""
    snapshots = intent.first.before
    appearances = (pair for pair in pairwise(snapshots) if _has(pair[1], target) and not _has(pair[0], target))
    without, present = next(reversed(list(appearances)), (None, None))
    if not (without and present and (pointer := present.pointer)) or without.window != present.window:
        return None
    earlier = snapshots[: snapshots.index(present)]
    has_come = any(snapshot.pointer is None or snapshot.pointer.distance(pointer) > _RESTING for snapshot in earlier)
    has_only_moved = any((e.role, e.name, e.path) == (target.role, target.name, target.path) for e in without.elements)
    stayed = [element for element in content_of(without.elements) if _has(present, element)]
    is_a_new_page = 2 * len(stayed) <= len(content_of(without.elements))
    under = [element for element in stayed if element.box.contains(pointer) and _can_open(element)]
    if not (has_come and under) or is_a_new_page or (has_only_moved and target.name):
        return None
    opener = min(under, key=lambda element: (not element.caption, element.box.area))
    new = (e.box for e in content_of(present.elements) if e.caption and not _has(without, e))
    is_beside = reduce(Box.union, new, target.box).intersection(opener.box.grown(_POPUP_GAP)).area
    return demonstration.aim_at(intent.first, pointer, opener, without) if is_beside else None


def _can_open(element: Element) -> bool:
    is_a_thing = element.caption or element.role in CONTROLS | KINDS["row"] | KINDS["image"]
    return bool(is_a_thing) and element.role not in FIELDS | KINDS["document"] | KINDS["table"]


def _has(snapshot: Snapshot, wanted: Element) -> bool:
    return any((e.role, e.name, e.box) == (wanted.role, wanted.name, wanted.box) for e in snapshot.elements)
