"""The records of the episode format that are not steps or events, and the names of its files."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Final, Literal

from pydantic import Discriminator, TypeAdapter

from pcagent.core.actions import Action
from pcagent.core.events import Event
from pcagent.core.steps import End, Origin, Step

FORMAT = 2

HEADER_FILE = "episode.json"
EVENTS_FILE = "events.jsonl"
STEPS_FILE = "steps.jsonl"
EDITS_FILE = "edits.jsonl"
SNAPSHOTS_FILE = "snapshots.json.gz"
ANSWERS_FILE = "answers.jsonl"
PAGE_FILE = "README.md"
PICTURES_FOLDER = "pictures"
FRAMES_FOLDER = "frames"
LAYERS_FOLDER = "layers"
TASK_LAYER = "task"
MARKS_LAYER = "marks"  # Those that an import or a script came with.
CHECKS_LAYER = "checks"  # What a task's own checks found, after the run.

# How many step ids ahead the writer of a thought may see.
LOOK_AHEAD = 3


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
    source: str | None = None  # Imports only: the format and the name that it had.
    parent: str | None = None  # The recording from which it was cut.
    resumes: str | None = None  # The run whose steps it begins with.
    corrects: tuple[str, int] | None = None  # The run in which a person showed these steps, and after how many of its.
    demonstration: str | None = None  # The episode that a run followed, or had as a guide.
    secrets: tuple[str, ...] = ()  # The names of those that a run was given.
    revision: int = 0  # How many times it has been redacted.


@dataclass(frozen=True)
class Edit:
    """A person's correction, which wins over what was there. A field that is None is left as it was."""

    task: str | None = None
    difficulty: str | None = None
    step: int | None = None  # The fields below are about this one.
    targets: tuple[str, ...] | None = None
    thought: str | None = None
    dropped: bool | None = None  # False also lifts a mark.


@dataclass(frozen=True)
class Maker:
    """`source` is whoever made an imported episode, and `workflow` what taught one of practice."""

    by: Literal["rules", "workflow", "model", "source", "person"]
    model: str | None = None
    prompt_hash: str | None = None

    @property
    def rank(self) -> int:
        return {"rules": 0, "person": 2}.get(self.by, 1)

    def __str__(self) -> str:
        details = ", ".join(filter(None, [self.model, self.prompt_hash and f"prompt {self.prompt_hash}"]))
        return f"{self.by} ({details})" if details else self.by


RULES, WORKFLOW, PERSON = Maker("rules"), Maker("workflow"), Maker("person")

# Where the grounder went, given only the description and the frame: back to the target, elsewhere, or nowhere.
RoundTrip = Literal["confirmed", "astray", "unchecked"]
# The grounder took the description to another element. This is the format's word for that.
MISMATCH: Final = "astray"


@dataclass(frozen=True)
class Branch:
    """What else could sensibly have been done at a step. It never happened, and enters no history."""

    thought: str
    action: Action


@dataclass(frozen=True)
class Annotation:
    """A row of a layer: what was derived for one step."""

    step: int
    maker: Maker
    targets: tuple[str, ...] | None = None
    thought: str | None = None
    round_trip: RoundTrip | None = None
    mark: str | None = None  # Why the step should not be learnt.
    branch: Branch | None = None
    task: str | None = None  # What the steps from this one on achieved, in hindsight.
    note: str | None = None  # What its screen shows, and a later step types.
    evidence: str | None = None  # What shows that the episode did its task.


VERSIONED = TypeAdapter(Versioned)
HEADER = TypeAdapter(Header)
EVENT = TypeAdapter(Event)
STEP_OR_END: TypeAdapter[Step | End] = TypeAdapter(Annotated[Step | End, Discriminator("kind")])
EDIT = TypeAdapter(Edit)
ANNOTATION = TypeAdapter(Annotation)
