"""Tells which steps of a demonstration save or send, and which only clear a notice out of the way."""

import re
from collections.abc import Sequence

from pcagent.agent.safety import agrees
from pcagent.core.locator import KINDS
from pcagent.core.roles import MENU_ITEMS, Role
from pcagent.core.screen import Element
from pcagent.grounding.locating import content_of, shown
from pcagent.workflow.intents import ENTRIES, Intent
from pcagent.workflow.surroundings import label_of

_COMMITTING = re.compile(
    r"\b(?:save|submit|send|confirm|delete|remove|approve|reject|accept|pay|buy|order|publish|post|export|import"
    r"|upload|update|write|commit|register|book|archive|finish|complete)\b|保存|提交|发送|删除|确认|支付",
    re.IGNORECASE,
)
# These use up what was entered, and change nothing.
_ASKING = re.compile(
    r"search|find|filter|look ?up|\bgo\b|log ?in|sign ?in|address|cancel|搜索|查找|登录", re.IGNORECASE
)
# After these the form goes on.
_LEADING_ON = re.compile(r"next|back|previous|close|browse|show|more|preview|another|下一步", re.IGNORECASE)
_NOTICE = re.compile(r"cookie|consent|newsletter|privacy", re.IGNORECASE)
_DECLINING = re.compile(r"dismiss|got it|no,? thanks|not now|maybe later", re.IGNORECASE)
_DISMISSING = re.compile(rf"{_DECLINING.pattern}|close|×", re.IGNORECASE)
_SIGNING_IN = re.compile(r"(?:log|sign) ?(?:in|on)|登录", re.IGNORECASE)
_BUTTONS = KINDS["button"] | {Role.SEEN_TEXT}


def commits_in(intents: Sequence[Intent]) -> set[Intent]:
    """By their words, or because they are what the entries before them led up to. In doubt, a step commits."""
    commits, entered = set[Intent](), list[Intent]()
    for index, intent in enumerate(intents):
        following = intents[index + 1] if index + 1 < len(intents) else None
        if _enters(intent):
            entered.append(intent)
        elif intent.verb in ("click", "press", "drag") and not dismisses(intent, intents[:index]):
            words = _words_of(intent, entered)
            is_last = following is None and bool(entered or not commits or _is_neutral_button(intent))
            if is_last or _says_so(intent, following, entered) or _ends_a_form(intent, following, entered, words):
                commits.add(intent)
            if intent in commits or _ASKING.search(words):
                entered = []
    return commits


def says_it_commits(intent: Intent, earlier: Intent | None) -> bool:
    """For a piece of a job, where a step does not commit just because it is the last."""
    if intent.presses("enter"):
        return not (earlier and _enters(earlier) and _ASKING.search(_words_of(intent, [earlier])))
    return intent.verb in ("click", "press") and _says_so(intent, None, [intent])


def may_commit(intent: Intent, earlier: Intent | None) -> bool:
    return says_it_commits(intent, earlier) or (intent.verb == "click" and _is_neutral_button(intent))


def dismisses(intent: Intent, earlier: Sequence[Intent]) -> bool:
    """A notice about cookies, or the like, that stood in the way. It may not come a second time."""
    if intent.verb != "click" or not intent.last.left:
        return False
    before, after = ({shown(e) for e in content_of(elements)} for elements in (intent.first.found, intent.last.left))
    gone = before - after
    is_only_closed = after <= before and _DISMISSING.fullmatch(intent.caption)
    if any(map(_enters, earlier)):  # A form may speak of a newsletter too, and its button is no dismissal.
        is_a_dismissal = _DECLINING.fullmatch(intent.caption) or "cookie" in intent.caption.lower()
        return intent.caption in gone and after <= before and bool(is_a_dismissal)
    return intent.caption in gone and bool(is_only_closed or any(map(_NOTICE.search, gone)))


def sign_in_of(intents: Sequence[Intent]) -> tuple[int, Element] | None:
    """How many of the first intents sign in, and the control that asks for that and is not seen again afterwards."""
    secret = next((index for index, intent in enumerate(intents) if intent.is_secret and intent.aims), len(intents))
    count = next((index + 1 for index, intent in enumerate(intents) if index > secret and not _enters(intent)), 0)
    part, rest = intents[:count], intents[count:]
    if not (count and rest) or len({intent.first.window and intent.first.window.id for intent in part}) > 1:
        return None
    first = next(intent for index, intent in enumerate(part) if not dismisses(intent, part[:index]))
    controls = content_of(first.aims[0].scene) if _enters(first) and first.aims else filter(None, [first.element])
    signs = [e for e in controls if e.role in KINDS["button"] | KINDS["link"] and _SIGNING_IN.fullmatch(e.name.strip())]
    sign = min(signs, key=lambda each: each.role == Role.LINK, default=None)
    later = (element for intent in rest for element in content_of(intent.last.left or intent.first.found))
    return None if sign is None or any((e.role, e.name) == (sign.role, sign.name) for e in later) else (count, sign)


def is_a_search(intent: Intent, later: Sequence[Intent]) -> bool:
    """Whether the field or the next button says so, or the field has no label at all, as many a filter has not."""
    label = label_of(intent.aims[0]) if intent.aims else ""
    if any(each.role == Role.LIST_ITEM for each in later[:1]):  # It has narrowed the list that is picked from.
        return True
    return not label or any(_ASKING.search(text) for text in (label, *(each.caption for each in later[:1])))


def _enters(intent: Intent) -> bool:
    return intent.verb in (*ENTRIES, "type")


def _words_of(intent: Intent, entered: Sequence[Intent]) -> str:
    """Enter has those of the field that it is pressed in."""
    if not (intent.presses("enter") and entered and entered[-1].aims):
        return intent.caption
    return "sign in" if entered[-1].is_secret else label_of(entered[-1].aims[0])


def _is_neutral_button(intent: Intent) -> bool:
    return intent.role in _BUTTONS and not (_ASKING.search(intent.caption) or _LEADING_ON.search(intent.caption))


def _says_so(intent: Intent, following: Intent | None, entered: Sequence[Intent]) -> bool:
    if _is_neutral_button(intent) and agrees(intent.caption):
        return True
    before, after = intent.first.window, intent.last.window_after
    if intent.presses("enter") and not entered and before and after and before.dialog and before.id != after.id:
        return True  # It has pressed the dialog's default button.
    is_a_command = intent.role in _BUTTONS | MENU_ITEMS | KINDS["link"] and _COMMITTING.search(intent.caption)
    if not (is_a_command or intent.presses("ctrl+s", "ctrl+enter")) or intent.caption.endswith(("…", "...")):
        return False
    # "Export" may only open the form for it.
    opens_a_dialog = bool(before and after and after.dialog and before.id != after.id)
    is_followed_by_a_form = following is not None and (_enters(following) or following.presses("ctrl+a"))
    return not (is_followed_by_a_form and (opens_a_dialog or not entered))


def _ends_a_form(intent: Intent, following: Intent | None, entered: Sequence[Intent], words: str) -> bool:
    if not entered or _ASKING.search(words) or _LEADING_ON.search(words):
        return False
    if following and _enters(following) and following.first.window == intent.first.window:
        return False
    before, after = intent.first.window, intent.last.window_after
    in_a_dialog = before is not None and before.dialog
    closes_it = before is not None and after is not None and before.id != after.id
    return intent.role in _BUTTONS or (
        intent.presses("enter") and (closes_it if in_a_dialog else entered[-1].verb != "type")
    )
