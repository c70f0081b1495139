"""Writes the thought behind a workflow's step by rule: what is done, what on the screen shows it, and what is next."""

from collections.abc import Mapping

from pcagent.core import actions
from pcagent.core.locator import KINDS
from pcagent.core.patterns import unescape
from pcagent.core.screen import Element
from pcagent.core.words import is_chinese
from pcagent.grounding.locating import TEXTS, caption, choice_of, content_of, shown
from pcagent.grounding.screen_text import name_of
from pcagent.prompts.memory import clipped
from pcagent.workflow import schema
from pcagent.workflow.screen import Look
from pcagent.workflow.templates import is_yes

LONGEST_QUOTE = 60

# In English, and in Chinese.
_PHRASES: Mapping[str, tuple[str, str]] = {
    "first": ("Nothing is done yet.", "还没有开始。"),
    "item": ("On {0}.", "正在处理{0}。"),
    "next item": ("{0} is done. On {1}.", "{0}已完成，接着处理{1}。"),
    "last item": ("{0} was the last.", "{0}是最后一项。"),
    "holds": ("{0} holds {1}.", "{0}里是{1}。"),
    "empty": ("{0} is empty.", "{0}是空的。"),
    "ticked": ("{0} is ticked.", "{0}已勾选。"),
    "unticked": ("{0} is not ticked.", "{0}未勾选。"),
    "clicked": ("I clicked {0}.", "我点击了{0}。"),
    "typed": ("I typed {0}.", "我输入了{0}。"),
    "pressed": ("I pressed {0}.", "我按了 {0}。"),
    "was read": ("I have read {0}.", "我已读取 {0}。"),
    "did": ("That step is done.", "上一步已完成。"),
    "shows": ("{0} has come up.", "出现了{0}。"),
    "listed": ("{0} is there.", "{0}在列表里。"),
    "unlisted": ("{0} is not there.", "{0}不在列表里。"),
    "mistake": ("That was a mistake.", "上一步做错了。"),
    "in the way": ("{0} is in the way.", "{0}挡住了。"),
    "fill": ("Next I fill {0}.", "接下来填写{0}。"),
    "choose": ("Next I choose in {0}.", "接下来在{0}里选择。"),
    "tick": ("Next I set {0}.", "接下来设置{0}。"),
    "click": ("Next I click {0}.", "接下来点击{0}。"),
    "type": ("Next I type {0}.", "接下来输入{0}。"),
    "press": ("Next I press {0}.", "接下来按 {0}。"),
    "read": ("Next I read {0}.", "接下来读取 {0}。"),
    "scroll": ("{0} is out of view.", "{0}不在视野内。"),
    "switch": ("Next I switch windows.", "接下来切换窗口。"),
    "other": ("Next: {0}.", "接下来：{0}。"),
    "go on": ("I go on with that.", "继续这一步。"),
    "finish": ("The task is done.", "任务已完成。"),
    "fail": ("It cannot be done: {0}.", "无法完成：{0}。"),
}


class Thoughts:
    """For one run. Only the last thought may be in a small planner's prompt, so each names the item under way."""

    def __init__(self, task: str) -> None:
        self._language = int(is_chinese(task))
        self._done, self._item, self._has_erred = self._say("first"), "", False
        self._before: Look | None = None  # The screen on which the last step was taken, if it may have changed that.
        self._found = ""

    def before(self, step: schema.Step, element: Element | None, look: Look, item: str) -> str:
        state = self._state(step, element, look) if isinstance(step, schema.Fill | schema.Tick) else ""
        return self._whole(look, item, state, self._plan(step, element))

    def of(self, kind: str, look: Look, item: str, about: str = "") -> str:
        """`kind` is scroll, switch, finish or fail."""
        return self._whole(look, item, "", self._say(kind, self._quoted(about) if kind == "scroll" else about))

    def of_a_dialog(self, step: schema.Step, element: Element | None, look: Look, item: str) -> str:
        """It hands on what is done, for the thought after it."""
        obstacle = self._say("in the way", self._quoted(look.window.title if look.window else ""))
        return self._joined(self._done, self._progress(item), obstacle, self._plan(step, element))

    def going_on(self, action: actions.Action, item: str) -> str:
        """For a later input of one step."""
        plan = self._say("type", self._quoted(action.text)) if isinstance(action, actions.Type) else self._say("go on")
        return self._joined(self._progress(item), plan)

    def after(self, step: schema.Step | None, element: Element | None, look: Look, item: str) -> None:
        """`look` is the screen before it. With no step, none was done whole, or only windows were switched."""
        name, self._has_erred, self._found = self._name(step, element) if step else "", False, ""
        self._item, self._before = item, None if isinstance(step, schema.Fill | schema.Choose | schema.Type) else look
        match step:
            case schema.Fill(text=str(text)) | schema.Choose(option=text):
                self._done = self._say("holds", name, self._quoted(unescape(text)))
            case schema.Tick(state=state):
                self._done = self._say("ticked" if is_yes(unescape(state)) else "unticked", name)
            case schema.Click():
                self._done = self._say("clicked", name)
            case schema.Type(type=text):
                self._done = self._say("typed", self._quoted(unescape(text)))
            case schema.Press(press=keys):
                self._done = self._say("pressed", keys)
            case schema.Read(variable=variable):
                self._done = self._say("was read", variable)
            case _:
                self._done = self._say("did") if step else ""

    def after_looking(self, name: str, is_there: bool) -> None:
        """A small model can tell whether a name is on the screen only once it has written that name."""
        self._found = self._say("listed" if is_there else "unlisted", self._quoted(name))

    def after_a_mistake(self, step: schema.Step) -> None:
        """What a control holds will be said by the step that mends it."""
        self._done, self._has_erred = self._done if isinstance(step, schema.Click) else "", True

    def _whole(self, look: Look, item: str, state: str, plan: str) -> str:
        """What the screen shows comes before the verdict on it, as a model must write them."""
        if self._has_erred:
            return self._joined(self._done, self._news(look), state, self._say("mistake"), self._progress(item), plan)
        return self._joined(self._done, self._news(look), self._progress(item), self._found, state, plan)

    def _progress(self, item: str) -> str:
        if self._item and item != self._item:
            return self._say("next item", self._item, item) if item else self._say("last item", self._item)
        return self._say("item", item) if item else ""

    def _news(self, look: Look) -> str:
        """The window that the last step has brought up, or else its first new text."""
        if self._before is None:
            return ""
        old = {shown(element) for element in self._before.elements}
        texts = (shown(element) for element in content_of(look.elements) if element.role in TEXTS)
        new = next((text for text in texts if caption(text) and text not in old), "")
        if look.window and self._before.window and look.window.id != self._before.window.id:
            new = look.window.title if look.window.dialog else look.window.application
        return self._say("shows", self._quoted(new)) if new else ""

    def _state(self, step: schema.Fill | schema.Tick, element: Element | None, look: Look) -> str:
        if element is None:
            return ""
        name = self._name(step, element)
        if isinstance(step, schema.Tick):
            return self._say("ticked" if element.checked else "unticked", name)
        held = choice_of(element, look.elements) if element.role in KINDS["dropdown"] else element.text
        return self._say("holds", name, self._quoted(held)) if held else self._say("empty", name)

    def _plan(self, step: schema.Step, element: Element | None) -> str:
        match step:
            case schema.Fill() | schema.Tick() if element:  # What it holds has just been said.
                return self._say(step.verb, ("it", "它")[self._language])
            case schema.Fill() | schema.Tick() | schema.Choose() | schema.Click():
                return self._say(step.verb, self._name(step, element))
            case schema.Type(type=text):
                return self._say("type", self._quoted(unescape(text)))
            case schema.Press(press=about) | schema.Read(variable=about):
                return self._say(step.verb, about)
        return self._say("other", str(step))

    def _name(self, step: schema.Step, element: Element | None) -> str:
        sought = unescape(step.target.label or step.target.name or "") if step.target else ""
        name = (element and name_of(element)) or caption(sought)
        return self._quoted(name) if name else ("the control", "该控件")[self._language]

    def _quoted(self, text: str) -> str:
        return ('"{}"', "“{}”")[self._language].format(clipped(text, LONGEST_QUOTE))

    def _say(self, phrase: str, *parts: str) -> str:
        return _PHRASES[phrase][self._language].format(*parts)

    def _joined(self, *sentences: str) -> str:
        return (" ", "")[self._language].join(each[:1].upper() + each[1:] for each in sentences if each)
