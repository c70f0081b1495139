"""Marks the steps that a planner should not learn. Nothing is deleted."""

import re
from collections.abc import Iterator

from pcagent.cognition.pictures import StepPictures
from pcagent.core.actions import Click, Drag, Finish, Keys, Type, Wait
from pcagent.core.keys import MODIFIERS
from pcagent.core.roles import Role
from pcagent.core.steps import Step
from pcagent.core.words import words
from pcagent.prompts.facts import missing, typed
from pcagent.store.episode import Episode
from pcagent.store.layers import PRACTICE
from pcagent.store.schema import RULES, Annotation
from pcagent.vision.likeness import identical

LAYER = "refinement"

# A screen caught sooner than this after a click may not show its effect yet.
EFFECT_SECONDS = 0.5
# Alone, these two open the start menu or the menu bar.
_MAY_OPEN_A_MENU = ("super", "alt")
_UNDO, _GOING_BACK = Keys(("ctrl", "z")), (Keys(("esc",)), Keys(("alt", "left")))
_UNDOING, _BACK = re.compile("undo|撤销", re.IGNORECASE), re.compile("back|cancel|后退|返回|取消", re.IGNORECASE)
_OPENERS = Role.LINK, Role.MENU, Role.COMBO_BOX
_WORKS_UNSEEN = re.compile(r"\b(copy|save|apply|refresh|reload)\b|复制|保存|应用|刷新", re.IGNORECASE)


def refine(episode: Episode) -> None:
    """Once for each episode. The layer has a row for every step, so that it exists even if nothing is marked."""
    if not episode.layer(LAYER):
        steps = [entry.step for entry in episode.annotated]
        episode.annotate(LAYER, *(Annotation(step.id, RULES, mark=mark) for step, mark in marks(episode, steps)))


def marks(episode: Episode, steps: list[Step]) -> Iterator[tuple[Step, str | None]]:
    """`steps` are the episode's, or a stretch of them, with the ending if there is one."""
    last_kept: Step | None = None
    undone = _undone(episode, steps)
    for step, following in zip(steps, [*steps[1:], None], strict=False):
        if not (isinstance(steps[-1].action, Finish) or episode.is_verified):  # To give up may have been right.
            mark: str | None = f"the episode ended as {episode.end.outcome}"
        elif step.command or step.continues or (episode.header.planner or "").startswith(PRACTICE):
            mark, last_kept = None, step
        elif step.id in undone:
            mark = "a mistake that the next step takes back, or that step"
        elif isinstance(step.action, Wait) and (last_kept is None or isinstance(last_kept.action, Wait)):
            mark = "a repeated wait" if last_kept else "a wait before anything was done"
        elif _is_lone_modifier(episode, step, following):
            mark = "a modifier key on its own"
        elif _should_show(step, following) and _changed_nothing(episode, step, following):
            mark = "a click that changed nothing"
        else:
            mark, last_kept = None, step
        yield step, mark


def _undone(episode: Episode, steps: list[Step]) -> set[int]:
    """Pairs that leave the screen as it was. To look at something and go back is none, if a value is typed later."""
    ids, task = set[int](), episode.task or ""
    last_new = max((step.id for step in steps if missing(words(typed(step)), task)), default=0)
    for step, undoing, following in zip(steps, steps[1:], steps[2:], strict=False):
        if step.id in ids or not isinstance(step.action, Click | Type | Keys | Drag):
            continue
        caption, clicked = (each.element.caption if each.element else "" for each in (undoing, step))
        is_a_look = last_new > undoing.id or _WORKS_UNSEEN.search(clicked)
        goes_back = undoing.action in _GOING_BACK or _BACK.fullmatch(caption)
        is_toggled = step.element and step.element.role == Role.CHECK_BOX and undoing.element and caption == clicked
        is_undone = step.action != _UNDO and (undoing.action == _UNDO or _UNDOING.fullmatch(caption))
        may_be_back = is_toggled or (goes_back and not is_a_look and _only_opens(step))
        if is_undone or (may_be_back and _changed_nothing(episode, step, following)):
            ids |= {step.id, undoing.id}
    return ids


def _only_opens(step: Step) -> bool:
    """A button may have done its work, and then only said so."""
    return isinstance(step.action, Click) and (
        step.action.button == "right" or (step.element is not None and step.element.role in _OPENERS)
    )


def _is_lone_modifier(episode: Episode, step: Step, following: Step | None) -> bool:
    if not isinstance(step.action, Keys) or not set(step.action.keys) <= {*MODIFIERS, "capslock"}:
        return False
    key, *others = step.action.keys
    if others or key not in _MAY_OPEN_A_MENU:
        return True
    begins_chord = following and isinstance(following.action, Keys) and key in following.action.keys[:-1]
    return bool(begins_chord) or _changed_nothing(episode, step, following)


def _should_show(step: Step, following: Step | None) -> bool:
    """A click may only give a field the keyboard, or take a while, or do work that is never drawn."""
    if not isinstance(step.action, Click) or following is None or isinstance(following.action, Type | Keys | Wait):
        return False
    if step.view and following.view and 0 < following.view.time - step.view.time < EFFECT_SECONDS:
        return False
    return not any(map(_WORKS_UNSEEN.search, [step.element.caption if step.element else "", *step.targets]))


def _changed_nothing(episode: Episode, step: Step, following: Step | None) -> bool:
    before, after = (s.view.frame if s and s.view and episode.has_frame(s.view) else None for s in (step, following))
    if before is None or after is None or episode.frames.surely_differ(before, after):
        return False
    return StepPictures(episode, step).apply(lambda frame: identical(frame, episode.frames[after]))
