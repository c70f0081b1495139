"""The records of the episode format that are not steps or events, and the names of its files."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Discriminator, TypeAdapter

from pcagent.core.events import Event
from pcagent.core.steps import End, Origin, Step

FORMAT = 1

HEADER_FILE = "episode.json"
EVENTS_FILE = "events.jsonl"
STEPS_FILE = "steps.jsonl"
EDITS_FILE = "edits.jsonl"
FRAMES_FOLDER = "frames"
LAYERS_FOLDER = "layers"


@dataclass(frozen=True)
class Versioned:
    """The part of a header that every format version has."""

    format: int


@dataclass(frozen=True)
class Header(Versioned):
    id: str
    created: datetime
    origin: Origin
    task: str | None
    platform: str
    planner: str | None = None  # Runs only: the model, or the demonstration that was followed.
    task_id: str | None = None  # Where the task came from a list.
    difficulty: str | None = None
    collector: str | None = None  # A pseudonym for the person.


@dataclass(frozen=True)
class Edit:
    """A person's correction, which wins over what was there. A field that is None is left as it was."""

    task: str | None = None
    difficulty: str | None = None


@dataclass(frozen=True)
class Maker:
    by: Literal["rules", "model", "person"]
    model: str | None = None
    prompt_hash: str | None = None


@dataclass(frozen=True)
class Annotation:
    """A row of a layer: what was derived for one step. Of two rows for a step, the later wins."""

    step: int
    maker: Maker
    targets: tuple[str, ...] | None = None
    thought: str | None = None


VERSIONED = TypeAdapter(Versioned)
HEADER = TypeAdapter(Header)
EVENT = TypeAdapter(Event)
STEP_OR_END: TypeAdapter[Step | End] = TypeAdapter(Annotated[Step | End, Discriminator("kind")])
EDIT = TypeAdapter(Edit)
ANNOTATION = TypeAdapter(Annotation)
