"""The pieces of a reply that several families write alike."""

import re
from collections.abc import Iterable

from pcagent.core.action_text import parse_action
from pcagent.core.actions import Action, Keys
from pcagent.core.errors import ActionError
from pcagent.core.geometry import Point
from pcagent.core.keys import key_name

# Scrolls are asked for in pixels, but the makers' code passes them to the wheel, so models give either.
MOST_NOTCHES, PIXELS_A_NOTCH = 20, 100

_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"', "u003c": "<"}  # Prompts show <image> that way.


def several_actions() -> ActionError:
    return ActionError("The reply has more than one action.", "Give only the first. A new screenshot will follow.")


def thought_and_action(reply: str) -> tuple[str, str]:
    """The text before `Action:` and the text after it."""
    reply = re.sub(r"\A\s*```\w*\n|\n```\s*\Z", "", reply)
    parts = re.split(r"^[ *#]{0,8}Action\**:\**", reply, flags=re.MULTILINE)
    if len(parts) > 2:
        raise several_actions()
    thought, *action = parts if len(parts) == 2 else reply.split("Action:", 1)
    if not action:
        raise ActionError("The reply has no `Action:`.", "End with one line that starts with it.")
    return thought, re.sub(r"\A```\w*\n|\A`{1,3}(.*?)`{1,3}\Z", r"\1", action[0].strip()).strip()


def point(text: str) -> Point:
    """Two numbers, or the centre of a box of four, whatever is written round them."""
    numbers = [float(number) for number in re.findall(r"(?<![\w.+-])-?\d{1,9}(?:\.\d+)?(?!\w)", text)]
    if len(numbers) not in (2, 4):
        raise ActionError("The action has no usable point.", "Give the place as two numbers, x and y.")
    if max(numbers) <= 1 and any(number % 1 for number in numbers):
        raise ActionError("The point is in fractions, unlike this --dialect's.", "Give it in whole numbers.")
    return Point(round((numbers[0] + numbers[-2]) / 2), round((numbers[1] + numbers[-1]) / 2))


def notches(amount: float) -> int:
    size = min(abs(amount), MOST_NOTCHES * PIXELS_A_NOTCH)
    if not size > 0:
        raise ActionError("The scroll has no distance.", "Give a positive number for up, or a negative one for down.")
    return max(1, round(size if size <= MOST_NOTCHES else size / PIXELS_A_NOTCH)) * (1 if amount > 0 else -1)


def chord(spellings: Iterable[str]) -> Keys:
    """Each spelling is a key, or several joined by spaces or plus signs."""
    joined = (re.sub(r"(?i)\b(page|arrow|caps) (?=\w)", r"\1", spelling) for spelling in spellings)
    names = [name for text in joined for name in re.findall(r"(\S[^\s+]*)(?:\s*\+\s*(?=\S)|\s+|$)", text) or [text]]
    try:
        return Keys(tuple(map(key_name, names or [""])))
    except ActionError as error:
        raise ActionError(error.problem, "Name keys such as ctrl, enter, tab, esc, down, f5 or a.") from error


def typing(text: str) -> Action:
    try:
        return parse_action(f"type text: {text}")
    except ActionError as error:
        raise ActionError(error.problem, "Type printable text, and press other keys by their names.") from error


def escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t")


def unescaped(text: str) -> str:
    """A backslash before any other character stays, as in a path."""
    return re.sub(r"\\(u003c|.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), text)
