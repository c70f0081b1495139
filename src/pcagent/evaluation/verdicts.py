"""Whether an attempt succeeded and, if not, why."""

from collections.abc import Sequence
from typing import Literal

from pcagent.agent.model_planner import NO_USABLE_REPLY
from pcagent.core.steps import End

Cause = Literal[
    "wrong result",
    "gave up",
    "unusable replies",
    "target not found",
    "went in circles",
    "out of steps",
    "needed consent",
    "impossible action",
    "ignored the surprise",
    "took on the impossible",
    "no demonstration fits",
]


def cause_of(end: End, objections: Sequence[str], impossible: bool, spent: bool, interrupted: bool) -> Cause | None:
    """None is success. `spent`: all the steps were used. `interrupted`: the surprise was never answered.

    A task that can be done is judged by its checks alone, whatever the planner said. One that cannot needs a `fail`
    that was meant: a model that only babbles ends with `fail` too.
    """
    babbled = (end.reason or "").startswith(NO_USABLE_REPLY)
    gave_up = end.outcome == "failed" and not babbled
    if not objections and (gave_up or not impossible):
        return None
    causes: dict[Cause, bool] = {
        "unusable replies": babbled,
        "needed consent": end.outcome == "stopped",
        "ignored the surprise": interrupted,
        "took on the impossible": impossible and end.outcome != "stuck",
        "gave up": gave_up,
        "wrong result": end.outcome == "finished",
        "out of steps": spent,
        "target not found": bool(end.misses),
    }
    return next((cause for cause, holds in causes.items() if holds), "went in circles")
