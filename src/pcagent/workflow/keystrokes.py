"""What a person's keys did to a field's text, as far as the keys alone tell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pcagent.core.actions import Click, Keys, Type
from pcagent.workflow.demonstration import Moment

_EDITING = {"backspace", "delete", "left", "right", "home", "end", "up", "down", "pageup", "pagedown"}


@dataclass(frozen=True)
class Typing:
    text: str = ""
    was_cleared: bool = False
    is_plain: bool = True  # The caret was never moved, so `text` is all that was entered.

    @classmethod
    def of(cls, moments: Sequence[Moment]) -> "Typing":
        typing = cls()
        for moment in moments:
            match moment.step.action:
                case Keys(("ctrl", "a")) | Click(count=3):
                    typing = cls(was_cleared=True)
                case Type(more):
                    typing = replace(typing, text=typing.text + more)
                case Keys(("backspace",), times) if times <= len(typing.text) or typing.was_cleared:
                    typing = replace(typing, text=typing.text[:-times])
                case Keys(("delete",)) if typing.was_cleared and not typing.text:
                    pass
                case Keys() | Click(count=2):
                    typing = replace(typing, is_plain=False)
                case Click() if typing.text:
                    typing = replace(typing, is_plain=False)
        return typing


def keys_of(moment: Moment) -> tuple[str, ...]:
    return moment.step.action.keys if isinstance(moment.step.action, Keys) else ()


def edits_text(moment: Moment) -> bool:
    keys = keys_of(moment)
    moves_the_caret = bool(keys) and keys[-1] in _EDITING and keys != ("alt", "left")
    return moves_the_caret or keys == ("ctrl", "a") or isinstance(moment.step.action, Type)
