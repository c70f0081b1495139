"""Actions and planner replies as text, and back. Text is only ever parsed, never evaluated."""

import json
import re
import unicodedata
from collections.abc import Callable
from typing import cast

from pcagent.core.actions import (
    Action,
    Button,
    Click,
    Drag,
    Fail,
    Finish,
    Keys,
    Launch,
    Read,
    Scroll,
    Target,
    Type,
    TypeValue,
    Wait,
)
from pcagent.core.errors import ActionError
from pcagent.core.geometry import Point
from pcagent.core.keys import MODIFIERS, in_order, key_name

MAX_ACTION_LENGTH = 100_000
MAX_DESCRIPTION_LENGTH = 1_000
MAX_REPEATS = 1_000
MAX_BATCH = 20
# Keys that are held cannot be broken off.
MAX_HOLD_SECONDS = 10

_MODEL_TOKEN = re.compile(r"<(?=(?:image|video|audio)>|\|\w{1,40}\|>|end_of_utterance>|(?:start|end)_of_turn>)")
_TYPING = re.compile(r'type (?:text|json):|type\(content|"text":', re.IGNORECASE)
_ANOTHER_ACTION = re.compile(r'\n.*(?:Action\**:|"action":)')
_COUNTS = {1: "", 2: "double ", 3: "triple "}
_FORMS = (
    "Write one of: `click element: DESCRIPTION` (or right, middle, double, triple click), `click (X, Y)`, "
    "`drag from element: A to element: B`, `scroll (0, -3)`, `press key: enter`, `hotkey (ctrl, s)`, "
    "`type text: TEXT`, `read element: DESCRIPTION as NAME`, `type value: NAME`, `launch: APPLICATION`, `wait`, "
    "`finish`, `fail`."
)


def format_action(action: Action) -> str:
    """One line, from which `parse_action` gives the same action."""
    match action:
        case Click(target, button, count, modifiers):
            return f"{_prefix(modifiers, button)}{_COUNTS[count]}click {_format_target(target)}"
        case Drag(start, end, button, modifiers):
            return f"{_prefix(modifiers, button)}drag from {_format_target(start)} to {_format_target(end)}"
        case Scroll(dx, dy, target, modifiers):
            where = "" if target is None else f" at {_format_target(target)}"
            return f"{_prefix(modifiers)}scroll ({dx}, {dy}){where}"
        case Keys(keys, times, seconds):
            chord = f"press key: {keys[0]}" if len(keys) == 1 else f"hotkey ({', '.join(keys)})"
            return f"{chord} for {seconds:g} s" if seconds else chord if times == 1 else f"{chord} x{times}"
        case Type(text) if text.isprintable() and text == text.strip():
            return f"type text: {text}"
        case Type(text):
            return _type_json(text)
        case Read(target, name):
            return f"read {_format_target(target)} as {name}"
        case TypeValue(name):
            return f"type value: {name}"
        case Launch(name):
            return f"launch: {' '.join(name.split())}"
        case Finish(answer) if answer:
            return f"finish: {' '.join(answer.split())}"
    return action.kind


def inert(text: str) -> str:
    """`text` with JSON's escape for each `<` that a model's processor would read as the start of its own token."""
    return _MODEL_TOKEN.sub(r"\\u003c", text)


def format_for_model(action: Action) -> str:
    """Like `format_action`, and typed text still parses back unchanged."""
    if isinstance(action, Type) and _MODEL_TOKEN.search(action.text):
        return inert(_type_json(action.text))
    return inert(format_action(action))


def parse_action(text: str) -> Action:
    if len(text) > MAX_ACTION_LENGTH:
        raise ActionError(f"The action is over {MAX_ACTION_LENGTH:,} characters long.", "Split it up.")
    if typed := re.match(r"\s*type text: ?", text, re.IGNORECASE):
        return _type(text[typed.end() :])
    if quoted := re.match(r"\s*type json:", text, re.IGNORECASE):
        return _type(_json_string(text[quoted.end() :]))
    line = " ".join(text.split())
    for pattern, build in _GRAMMAR:
        if match := pattern.fullmatch(line):
            return build(match)
    raise ActionError(f"{line[:200]!r} is not an action.", _FORMS)


def format_reply(thought: str, action: Action | str) -> str:
    """A planner's reply, with an action or its line. The thought is kept to one line, so that none passes for that."""
    line = action if isinstance(action, str) else format_for_model(action)
    return f"Thought: {inert(' '.join(thought.split()))}\nAction: {line}"


def without_reasoning(reply: str) -> str:
    """Some chat templates open the <think> themselves, so only its end is in the reply. Typed text may hold one too."""
    reasoning, tag, answer = reply.partition("</think>")
    if reply.lstrip().startswith("<think>"):
        return answer
    is_typed = _TYPING.search(reasoning.rpartition("\n")[2]) and not _ANOTHER_ACTION.search(answer)
    return answer if tag and not is_typed else reply


def parse_reply(reply: str) -> tuple[str, Action]:
    """The thought and the one action in a planner's reply."""
    thought, (line, *more) = split_reply(reply)
    if more:
        raise ActionError("The reply has more than one line that starts with `Action:`.", "End with exactly one.")
    return thought, parse_action(line)


def split_reply(reply: str) -> tuple[str, list[str]]:
    """The thought, and the text of each action that follows it."""
    thought, *texts = re.split(r"(?im)^[ *#]{0,8}Action\**:\**", reply := without_reasoning(reply))
    if not texts:
        thought, *texts = re.split(r"\bAction:", reply, maxsplit=1)
    if not 0 < len(texts) <= MAX_BATCH:
        problem = f"has more than {MAX_BATCH} lines that start with" if texts else "has no"
        raise ActionError(f"The reply {problem} `Action:`.", "End with a line `Action: …`.")
    thought = re.sub(r"\A[\s*#]*Thought\**:\**", "", thought, flags=re.IGNORECASE)
    return thought.strip(), list(map(_line, texts))


def _line(text: str) -> str:
    lines = [line for line in re.split(r"\r?\n", text.strip()) if not _is_fence(line)]
    if len(lines) > 1:
        raise ActionError(
            "The action runs over several lines.",
            'Write nothing after the action\'s line. For text with line breaks, use `type json: "one\\ntwo"`.',
        )
    line = "".join(lines)
    return line.strip("`") if line.startswith("`") and line.endswith("`") else line


def _type_json(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return "type json: " + "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in quoted)


def _is_fence(line: str) -> bool:
    return re.fullmatch(r"(```\w*)?", line.strip()) is not None


def _prefix(modifiers: tuple[str, ...], button: Button = "left") -> str:
    return "".join(f"{name}+" for name in modifiers) + ("" if button == "left" else f"{button} ")


def _format_target(target: Target) -> str:
    return f"element: {' '.join(target.split())}" if isinstance(target, str) else str(target)


def _target(text: str) -> Target:
    if text.startswith("("):
        x, y = (round(float(number)) for number in text.strip("()").split(","))
        return Point(x, y)
    return text.partition(":")[2].strip()


def _modifiers(match: re.Match[str]) -> tuple[str, ...]:
    names = [key_name(name.strip()) for name in match["modifiers"].split("+")[:-1]]
    if not set(names) <= set(MODIFIERS):
        raise ActionError(f"{match['modifiers']!r} is not a modifier.", f"Use {', '.join(MODIFIERS)}.")
    return in_order(names)


def _button(match: re.Match[str]) -> Button:
    return cast(Button, (match["button"] or "left").lower())


def _amount(digits: str) -> int:
    if abs(int(digits)) > MAX_REPEATS:
        raise ActionError(f"{digits} is too many repeats or notches.", f"Use at most {MAX_REPEATS:,}.")
    return int(digits)


def _click(match: re.Match[str]) -> Click:
    count = {"double": 2, "triple": 3}.get((match["count"] or "").lower(), 1)
    return Click(_target(match["target"]), _button(match), count, _modifiers(match))


def _drag(match: re.Match[str]) -> Drag:
    return Drag(_target(match["start"]), _target(match["end"]), _button(match), _modifiers(match))


def _scroll(match: re.Match[str]) -> Scroll:
    target = _target(match["target"]) if match["target"] else None
    return Scroll(_amount(match["dx"]), _amount(match["dy"]), target, _modifiers(match))


def _keys(match: re.Match[str]) -> Keys:
    # A separator follows a key, so the second sign in `ctrl++` or `ctrl, ,` is a key itself.
    names = re.findall(r"(\S[^,+]*)(?:[,+] ?|$)", match["keys"])
    bare = (re.sub(r"""^(['"])(.+)\1$""", r"\2", name.strip()) for name in names)
    if (seconds := float(match["seconds"] or 0)) > MAX_HOLD_SECONDS:
        raise ActionError(f"{seconds:g} s is too long to hold a key.", f"Use at most {MAX_HOLD_SECONDS}.")
    return Keys(tuple(key_name(name) for name in bare), _amount(match["times"] or "1"), seconds)


def _launch(match: re.Match[str]) -> Launch:
    name = re.sub(r"""^(['"])(.+)\1$""", r"\2", match["name"])
    if not name.isprintable():
        raise ActionError(f"{name!r} is not the name of an application.", "Write it as a menu would show it.")
    return Launch(name)


def _json_string(source: str) -> str:
    try:
        if source.lstrip().startswith('"'):
            return cast(str, json.loads(source))
    except ValueError:
        pass
    raise ActionError("`type json:` needs one JSON string.", 'For example: type json: "one\\ntwo"')


def _type(text: str) -> Type:
    text = text.replace("\r\n", "\n")
    if not text:
        raise ActionError("There is no text to type.", "Put it after the colon.")
    for character in text:
        if character not in "\n\t" and unicodedata.category(character) in ("Cc", "Cs"):
            raise ActionError(f"{character!r} cannot be typed.", "Use `press key: …` for control keys.")
    return Type(text)


_NUMBER = r" ?-?\d{1,6}(?:\.\d+)? ?"
_TARGET = rf"\({_NUMBER},{_NUMBER}\)|element: ?\S.{{0,{MAX_DESCRIPTION_LENGTH - 1}}}?"
_HELD = r"(?P<modifiers>(?:\w{1,10} ?\+ ?){0,4})"
_BUTTON = r"(?:(?P<button>left|middle|right)[ _-])?"
_NAME = r"(?P<name>\w[\w-]{0,63})"
_TIMES = r"(?: x(?P<times>[1-9]\d{0,5})| for (?P<seconds>\d{1,6}(?:\.\d+)?) ?s)?"

_RULES: tuple[tuple[str, Callable[[re.Match[str]], Action]], ...] = (
    (rf"{_HELD}{_BUTTON}(?:(?P<count>double|triple)[ _-])?click ?(?P<target>{_TARGET})", _click),
    (rf"{_HELD}{_BUTTON}drag from (?P<start>{_TARGET}) to (?P<end>{_TARGET})", _drag),
    (
        rf"{_HELD}scroll ?\( ?(?P<dx>[-+]?\d{{1,6}}), ?(?P<dy>[-+]?\d{{1,6}}) ?\)(?: at (?P<target>{_TARGET}))?",
        _scroll,
    ),
    (rf"hover(?: over| at)? ?(?P<target>{_TARGET})", lambda match: Scroll(0, 0, _target(match["target"]))),
    (rf"press key(?:: ?| )(?P<keys>\S.{{0,80}}?){_TIMES}", _keys),
    (rf"hotkey ?\( ?(?P<keys>\S.{{0,80}}?) ?\){_TIMES}", _keys),
    (rf"read (?P<target>{_TARGET}) as {_NAME}", lambda match: Read(_target(match["target"]), match["name"])),
    (rf"type value: ?{_NAME}", lambda match: TypeValue(match["name"])),
    (r"launch(?:: ?| )(?P<name>[^\s:].{0,99})", _launch),
    (r"wait\.?", lambda _: Wait()),
    (r"finish(?:\.|: ?(?P<answer>.*))?", lambda match: Finish(match["answer"] or None)),
    (r"fail\.?", lambda _: Fail()),
)
_GRAMMAR = tuple((re.compile(pattern, re.IGNORECASE), build) for pattern, build in _RULES)
