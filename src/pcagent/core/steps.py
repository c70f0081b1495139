"""Steps and endings: what an episode is made of, whoever did the work."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from typing import Literal

from pcagent.core.actions import Action, Read, points_of, with_targets
from pcagent.core.geometry import Point, Size
from pcagent.core.screen import Element, Window

Origin = Literal["human", "agent", "imported"]

# finished and failed are the word of the person or planner. stuck: a run hit one of its limits.
# stopped: ended from outside before the task was done. interrupted: no ending was written, as when a recorder is
# killed or loses its terminal.
Outcome = Literal["finished", "failed", "stuck", "stopped", "interrupted"]

# masked: its text is a password, was not shown on the screen, or was redacted.
# uncertain: an input method may have entered other text, or what was read may have been left from before.
# gap: this wait stands for whatever the person did while the recording was paused.
Flag = Literal["masked", "uncertain", "gap"]
MASK = "********"

# A line of results, as pairs of a column and a text.
Record = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class View:
    """An observation as stored: `frame` is a number in the episode's frames, `time` is seconds since its start."""

    frame: int | None
    time: float
    size: Size
    window: Window | None = None
    origin: Point = Point(0, 0)  # noqa: RUF009 (a tuple)
    scale: float = 1.0


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    calls: int = 0
    cached_tokens: int = 0  # Those of the input that were read from the server's cache,
    cache_write_tokens: int = 0  # and those that were written to it.

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        calls = "1 call" if self.calls == 1 else f"{self.calls:,} calls"
        cached = f" ({self.cached_tokens:,} cached)" if self.cached_tokens else ""
        return f"{calls}, {self.input_tokens:,} tokens in{cached} and {self.output_tokens:,} out"


@dataclass(frozen=True)
class Spending:
    """What a run used of one model. The cost is in the currency of the user's prices, if they gave any."""

    model: str
    usage: Usage
    cost: float | None = None

    def __str__(self) -> str:
        return f"{self.model}: {self.usage}" + ("." if self.cost is None else f"; cost {self.cost:.4f}.")


@dataclass(frozen=True)
class Attempt:
    """One point that the grounder considered, what the system reported there, and the verdict."""

    source: str
    point: Point | None
    element: Element | None
    accepted: bool
    reason: str


@dataclass(frozen=True)
class Miss:
    """A decision that was not carried out, and what the planner was told."""

    thought: str
    action: Action
    reason: str
    attempts: tuple[Attempt, ...] = ()
    usage: Usage | None = None
    command: str | None = None  # As the planner wrote it, if it asked for more than that action.


@dataclass(frozen=True)
class Step:
    """One action, and the screen before it. `elements` and `targets` have one entry for each point of the action."""

    kind: Literal["step"] = field(default="step", kw_only=True, repr=False)
    id: int
    view: View | None
    action: Action
    elements: tuple[Element | None, ...] = ()
    targets: tuple[str, ...] = ()
    thought: str | None = None
    flags: tuple[Flag, ...] = ()
    last_event: int | None = None  # Recordings only: the last raw event merged into it.
    value: str | None = None  # The text that a read took.
    attempts: tuple[Attempt, ...] = ()  # Runs only, like all below.
    misses: tuple[Miss, ...] = ()
    usage: Usage | None = None
    feedback: tuple[str, ...] = ()  # What the planner was told about the steps before.
    followed: int | None = None  # The workflow's step that it is part of; in format 1, the demonstration's.
    commits: bool = False  # It is the input of a workflow's step that saves or sends.
    command: str | None = None  # The planner's command that begins with it, such as `fill "City" with: Oslo`.
    continues: bool = False  # It is a later action of a command, and so was no decision of its own.

    @property
    def element(self) -> Element | None:
        return self.elements[0] if self.elements else None

    @property
    def aimed_at(self) -> tuple[Element | None, ...]:
        """`elements`, with an entry for each point even if none was recorded."""
        return self.elements or (None,) * len(points_of(self.action))

    @property
    def described(self) -> Action:
        """The action as a planner says it: with descriptions in place of points, where there are any."""
        return with_targets(self.action, self.targets)


@dataclass(frozen=True)
class End:
    kind: Literal["end"] = field(default="end", kw_only=True, repr=False)
    outcome: Outcome
    view: View | None = None
    reason: str | None = None
    misses: tuple[Miss, ...] = ()
    evidence: str | None = None  # What shows that a run's task was done. With none, `finished` is only a claim.
    torn: bool = False  # The run was stopped while the input of its last step was being sent.
    next_step: int | None = None  # The first step of its workflow that was not done.
    records: tuple[Record, ...] = ()  # What its workflow's loops and tables collected.
    spent: tuple[Spending, ...] = ()


def values_read(steps: Iterable[Step]) -> dict[str, str]:
    return {step.action.name: step.value or "" for step in steps if isinstance(step.action, Read)}
