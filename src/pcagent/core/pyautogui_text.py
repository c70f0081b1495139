"""Reads pyautogui calls with 0-1 coordinates as actions. The text is only ever parsed, never run."""

import ast
import re
import warnings
from dataclasses import dataclass, replace

from pcagent.core.action_text import MAX_ACTION_LENGTH, MAX_REPEATS, parse_action
from pcagent.core.actions import Action, Button, Click, Drag, Fail, Finish, Keys, Scroll, Wait, points_of
from pcagent.core.errors import ActionError
from pcagent.core.geometry import Point, Size
from pcagent.core.keys import key_name

MAX_CALLS = 100

_CLICKS: dict[str, tuple[Button, int]] = {
    "click": ("left", 1),
    "leftclick": ("left", 1),
    "middleclick": ("middle", 1),
    "rightclick": ("right", 1),
    "doubleclick": ("left", 2),
    "tripleclick": ("left", 3),
}
_BUTTONS: dict[str, Button] = {
    "left": "left",
    "primary": "left",
    "middle": "middle",
    "right": "right",
    "secondary": "right",
}
# The parameters that may be given by position, in pyautogui's order.
_PARAMETERS = {
    **dict.fromkeys([*_CLICKS, "moveto"], ("x", "y")),
    "click": ("x", "y", "clicks", "interval", "button"),
    "dragto": ("x", "y", "duration", "tween", "button"),
    **dict.fromkeys(["scroll", "vscroll", "hscroll"], ("clicks", "x", "y")),
    **dict.fromkeys(["write", "typewrite"], ("message",)),
    "press": ("keys", "presses"),
    "terminate": ("status",),
}


def parse_pyautogui(code: str, size: Size, pointer: Point | None = None) -> tuple[list[Action], Point | None]:
    """The actions on a frame of `size`, and where they leave the pointer. A move alone is no action."""
    actions: list[Action] = []
    moved_to = None
    for call in _calls(code):
        if call.name == "moveto":
            moved_to = pointer = call.point(size, pointer)
            continue
        for action in _actions(call, size, pointer):
            if isinstance(action, Scroll) and action.target is None:
                action = replace(action, target=moved_to)
            actions.append(action)
            if points := points_of(action):
                moved_to = pointer = points[-1]
    return actions, pointer


@dataclass(frozen=True)
class _Call:
    name: str
    positional: list[object]
    arguments: dict[str, object]

    def point(self, size: Size, pointer: Point | None) -> Point:
        match self.arguments.get("x"), self.arguments.get("y"):
            case None, None if pointer:
                return pointer
            case (int() | float() as x, int() | float() as y) if 0 <= x <= 1 and 0 <= y <= 1:
                width, height = size
                return Point(min(round(x * width), width - 1), min(round(y * height), height - 1))
        raise self.needs("an x and a y from 0 to 1")

    def whole(self, name: str, least: int, most: int, default: int | None = None) -> int:
        value = self.arguments.get(name, default)
        if isinstance(value, int | float) and least <= value <= most and value == int(value):
            return int(value)
        raise self.needs(f"a whole number of {name} from {least:,} to {most:,}")

    def button(self, default: Button) -> Button:
        if button := _BUTTONS.get(str(self.arguments.get("button", default)).lower()):
            return button
        raise self.needs("the left, middle or right button")

    def keys(self, value: object) -> tuple[str, ...]:
        names = value if isinstance(value, list) else [value]
        if not names or not all(isinstance(name, str) for name in names):
            raise self.needs("the names of keys")
        return tuple(_key(str(name)) for name in names)

    def needs(self, what: str) -> ActionError:
        return _refused(f"`{self.name}` needs {what}")


def _actions(call: _Call, size: Size, pointer: Point | None) -> list[Action]:
    given = call.arguments
    match call.name:
        case name if name in _CLICKS:
            button, count = _CLICKS[name]
            return [Click(call.point(size, pointer), call.button(button), call.whole("clicks", 1, 3, count))]
        case "dragto":
            if pointer is None:
                raise call.needs("a `moveTo` before it")
            return [Drag(pointer, call.point(size, None), call.button("left"))]
        case "scroll" | "vscroll" | "hscroll":
            notches = call.whole("clicks", -MAX_REPEATS, MAX_REPEATS)
            target = None if given.get("x") is None else call.point(size, None)
            return [Scroll(notches, 0, target) if call.name == "hscroll" else Scroll(0, notches, target)]
        case "write" | "typewrite" if isinstance(text := given.get("message"), str):
            return [parse_action(f"type text: {text}")] if text else []
        case "write" | "typewrite":
            return [Keys((key,)) for key in call.keys(given.get("message"))]
        case "press":
            keys, times = call.keys(given.get("keys")), call.whole("presses", 1, MAX_REPEATS, 1)
            if len(keys) > 1 and times > 1:
                raise call.needs("one key to press several times")
            return [Keys((key,), times) for key in keys]
        case "hotkey":
            listed = call.positional[0] if len(call.positional) == 1 else call.positional
            return [Keys(call.keys(given.get("keys", listed)))]
        case "wait" | "sleep":
            return [Wait()]
        case "terminate" if given.get("status") in ("success", "failure", "fail"):
            return [Finish() if given["status"] == "success" else Fail()]
        case "terminate":
            raise call.needs("a status of success or failure")
    raise _refused(f"`{call.name[:40]}` is no action that pcagent has")


def _key(name: str) -> str:
    either_side = re.sub(r"(?i)^(ctrl|alt|shift|win|option)(left|right)$", r"\1", name)
    return key_name({"\n": "enter", "\t": "tab"}.get(name, either_side))


def _calls(code: str) -> list[_Call]:
    if len(code) > MAX_ACTION_LENGTH:
        raise _refused(f"it is over {MAX_ACTION_LENGTH:,} characters long")
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of a typed backslash, as in 'a\d'.
            statements = ast.parse(code.strip()).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:  # The last two: nested too deeply.
        raise _refused("it is not valid Python") from error
    if not 0 < len(statements) <= MAX_CALLS:
        raise _refused(f"it must have from 1 to {MAX_CALLS} calls")
    return [_call(statement) for statement in statements if not isinstance(statement, ast.Import)]


def _call(statement: ast.stmt) -> _Call:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("pyautogui" | "computer" | "time"), spelling), args, keywords)):
            name = spelling.replace("_", "").lower()
            positional = [_value(node) for node in args]
            named = {keyword.arg or "": _value(keyword.value) for keyword in keywords}
            return _Call(name, positional, dict(zip(_PARAMETERS.get(name, ()), positional, strict=False)) | named)
    raise _refused(f"its line {statement.lineno} is not a pyautogui call")


def _value(node: ast.expr, in_list: bool = False) -> object:
    match node:
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.List(items) | ast.Tuple(items) if not in_list:
            return [_value(item, in_list=True) for item in items]
    raise _refused("an argument is not a number, a string or a flat list")


def _refused(why: str) -> ActionError:
    return ActionError(f"The code cannot be read: {why}.", "Write plain calls, like pyautogui.click(x=0.5, y=0.25).")
