"""Tells how far a run has come, with the loss so far as a curve."""

import math
import time
from collections.abc import Callable, Sequence
from statistics import fmean

from transformers import TrainerCallback, TrainerState

BARS = "▁▂▃▄▅▆▇█"
CURVE_WIDTH = 30
SECONDS_BETWEEN_LINES = 15


class Countdown:
    """Says the first count, the last, and one now and then, with the time that the rest will take."""

    def __init__(self, say: Callable[[str], None], unit: str, total: int, done: int = 0) -> None:
        self._say, self._unit, self._total, self._before = say, unit, total, done
        self._began, self._said = time.monotonic(), -math.inf

    def reach(self, done: int, remark: str = "") -> None:
        now = time.monotonic()
        if done == self._total or now - self._said >= SECONDS_BETWEEN_LINES:
            left = (now - self._began) / (done - self._before) * (self._total - done)
            parts = [
                f"{self._unit} {done} of {self._total}",
                remark,
                f"{math.ceil(left / 60)} min left" if left else "",
            ]
            self._say("  ".join(filter(None, parts)))
            self._said = now


class Progress(TrainerCallback):  # type: ignore[misc]
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say

    def on_train_begin(self, args: object, state: TrainerState, control: object, **_: object) -> None:
        self._countdown = Countdown(self._say, "Update", state.max_steps, state.global_step)

    def on_log(self, args: object, state: TrainerState, control: object, logs: dict[str, float], **_: object) -> None:
        if "loss" in logs:
            losses = smoothed(logged(state, "loss"))
            self._countdown.reach(state.global_step, f"loss {losses[-1]:.3f} {curve(losses)}")
        if "eval_loss" in logs:
            self._say(f"Validation loss after epoch {state.epoch:.3g}: {logs['eval_loss']:.3f}")


def logged(state: TrainerState, name: str) -> tuple[float, ...]:
    return tuple(round(entry[name], 5) for entry in state.log_history if name in entry)


def smoothed(losses: Sequence[float]) -> list[float]:
    """The means of at most `CURVE_WIDTH` equal stretches."""
    count = min(len(losses), CURVE_WIDTH)
    return [fmean(losses[at * len(losses) // count : (at + 1) * len(losses) // count]) for at in range(count)]


def curve(values: Sequence[float]) -> str:
    top = max(values) or 1
    return "".join(BARS[round(value / top * (len(BARS) - 1))] for value in values)
