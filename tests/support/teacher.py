"""A scripted stand-in for the annotating model, which knows each prompt by its words."""

import itertools

from tests.support.servers import text_of

_KINDS = {
    "What is the target": "target",
    "Someone has described": "check",
    "chose the wrong place": "rewrite",
    "Write down what you are thinking": "thought",
    "These answers have been given": "branch",
    "nobody wrote down the task": "task",
    "Point to": "point",
}


def kind_of(request):
    return next(kind for words, kind in _KINDS.items() if words in text_of(request, 0))


def teacher(**scripts):
    """For each kind of prompt, `scripts` may list the first answers."""
    numbers = itertools.count(1)
    usual = {
        "target": "The button number {}.",
        "check": "OK",
        "rewrite": "the rewritten button",
        "thought": "I see the editor, and this is thought {}.",
        "branch": "Thought: Another way, number {}.\nAction: click element: the other button",
        "task": "Write a note.",
        "point": "There are none.",
    }

    def answer(request):
        kind = kind_of(request)
        return scripts[kind].pop(0) if scripts.get(kind) else usual[kind].format(next(numbers))

    return answer
