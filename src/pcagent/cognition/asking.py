"""Asks a model until its answer can be used."""

import re
from collections.abc import Callable
from typing import TypeVar

from pcagent.cognition.answers import Remembered
from pcagent.core.errors import ModelError, UserError
from pcagent.models.protocol import Jpeg, Message, Reply
from pcagent.prompts.render import Prompts

T = TypeVar("T")

MAX_ASKS = 3

_REFUSAL = re.compile(
    r"(I['’]?m sorry|I am sorry|Sorry,|I apologi[sz]e|As an AI\b)|I (can['’]?t|cannot|am unable to|['’]m unable to) "
    r"(help|assist|comply|provide|fulfil)|(很)?抱歉|对不起|我无法(协助|帮助|提供)",
    re.IGNORECASE,
)
_MARKS = re.compile(
    r"\bred[- ](ring|circle|dot|box|rectangle|outline|frame|border|square|mark\w*|line|arrow)|\b(circled|ringed)\b"
    r"|\b(marked|highlighted|outlined|boxed) (in|with|by) (a |the )?red|\bthe (marked|red-marked) |\bthe marker\b"
    r"|\b(close-up|second picture)\b|红色?的?(圆?[圈环点]|方?框|矩形|标[记注]|箭头)",
    re.IGNORECASE,
)


class Objection(UserError):
    """What is wrong with an answer, in words for the model that gave it."""


class NoUsableAnswer(ModelError):
    pass


class Annotator:
    """The annotating model, at work on one step."""

    def __init__(self, model: Remembered, prompts: Prompts) -> None:
        self._model, self._prompts = model, prompts

    def ask(self, template: str, pictures: list[Jpeg], read: Callable[[str], T], /, **values: object) -> T:
        """`read` takes the answer from the reply's text, or raises what it has against it."""
        messages = [Message("user", (*pictures, self._prompts.render(template, **values)))]
        for _ in range(MAX_ASKS):
            reply = self._model.ask(messages)
            try:
                return read(_text(reply))
            except UserError as error:
                problem = error.problem
                again = self._prompts.render("again", error=str(error))
                messages += [Message("assistant", (reply.text or "(nothing)",)), Message("user", (again,))]
        self._model.forget_last(MAX_ASKS)
        raise NoUsableAnswer(f"No usable answer in {MAX_ASKS} tries. {problem}", "Run it again, or try another model.")


def sentence(text: str, label: str, longest: int) -> str:
    """The answer on one line, without the label or the fence that models like to put round it."""
    text = re.split(rf"(?:^|\n)[ *#]*{label}\**[:：]\**", text, flags=re.IGNORECASE)[-1]
    text = " ".join(text.split()).strip("`* ")
    if not text:
        raise Objection("The answer is empty.", "Write it out.")
    if len(text) > longest:
        raise Objection(f"The answer is {len(text)} characters long.", f"Keep it under {longest // 2}.")
    return text


def refuse_marks(text: str, own_words: str) -> None:
    """A task may itself be about a red circle; `own_words` are those that belong to the work."""
    for found in _MARKS.finditer(text):
        if found[0].casefold() not in own_words.casefold():
            raise Objection(f'It says "{found[0].strip()}".', "The marks are not on the real screen; leave them out.")


def _text(reply: Reply) -> str:
    text = reply.text.rpartition("</think>")[2].strip()
    if reply.refused or _REFUSAL.match(text):
        raise Objection("The model refused.", "This is a recording that its owner asked to have described.")
    if reply.cut_off:
        raise Objection("The answer was cut off at the length limit.", "Keep it short.")
    return text
