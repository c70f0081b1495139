"""What the page asks a worker to do. These are the bodies of its requests too."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field, StringConstraints

from pcagent.app.places import Place
from pcagent.app.settings import Settings
from pcagent.core.geometry import Box

MAX_TEXT, MAX_JOBS = 20_000, 16

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT)]
Value = Annotated[str, StringConstraints(max_length=MAX_TEXT)]
Count = Annotated[int, Field(ge=1)]


@dataclass(frozen=True)
class JobEnvironment:
    settings: Settings
    place: Place
    samples: Mapping[str, str]  # The sample sites' addresses, which are new at each start.


@dataclass(frozen=True)
class RecordRequest:
    """With no task, it is described afterwards, unless it is `endless`."""

    task: Text | None = None
    task_id: str | None = None  # In the task list.
    level: str | None = None
    endless: bool = False
    for_a_workflow: bool = False
    place: Place = Place(private=False)  # noqa: RUF009 (frozen)


@dataclass(frozen=True)
class TaskRequest:
    task: Text
    like: str | None = None
    confirm: bool = False
    place: Place = Place()  # noqa: RUF009 (frozen)


@dataclass(frozen=True)
class WithSecrets:
    """They go from the request to the worker's memory, and nowhere else."""

    secrets: dict[str, Value] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class TryRequest(WithSecrets):
    values: dict[str, Value] = field(default_factory=dict)
    stepwise: bool = False
    stop_before_commit: bool = True


@dataclass(frozen=True)
class TableRequest(WithSecrets):
    jobs: Annotated[int, Field(ge=1, le=MAX_JOBS)] = 1
    limit: Count | None = None
    retry_failed: bool = False
    only: Annotated[list[int], Field(min_length=1)] | None = None
    again: bool = False  # Those of `only`, or else all, whatever became of them.


@dataclass(frozen=True)
class TeachRequest(WithSecrets):
    """For a row of the table, or else for `values`. With no step named, the one that fails is taught."""

    row: Count | None = None
    values: dict[str, Value] = field(default_factory=dict)
    step: Count | None = None
    after: Count | None = None
    to_the_end: bool = False
    stop_before_commit: bool = False


@dataclass(frozen=True)
class RedactRequest:
    revision: int
    steps: list[int] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    regions: list[Box] = field(default_factory=list)
    originals: bool = False
