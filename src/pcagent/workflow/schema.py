"""What a workflow holds. The descriptions here are those that an editor shows, by way of the JSON Schema."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Discriminator, Field, PrivateAttr, Tag, model_validator

from pcagent.core.actions import Button
from pcagent.core.locator import Locator
from pcagent.core.patterns import unescape
from pcagent.workflow.templates import names_in

FORMAT = 1
MAX_STEPS = 2_000

M = TypeVar("M", bound=BaseModel)
Modifier = Literal["ctrl", "alt", "shift", "super"]
Notches = Annotated[int, Field(ge=-1000, le=1000)]

# The keys whose text may hold {parameters}. In the first, it is looked for, and may hold wildcards too.
SOUGHT = frozenset({"name", "label", "below", "column", "option", "title", "shows", "contains", "unless", "equals"})
_COMPARED = {"value", "more_than", "less_than"}
TEMPLATED = SOUGHT | _COMPARED | {"text", "type", "search", "file", "state", "launch", "end", "fail"}
TEMPLATED |= {"repeat", "files", "items", "columns"}


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, defer_build=True)


class Step(_Part):
    verb: ClassVar[str]

    optional: bool = Field(default=False, description="Go on without it if its target is not there.")
    commits: bool = Field(default=False, description="It saves or sends. What was entered is read again first.")
    wait: Literal["change"] | None = Field(
        default=None, description="Afterwards, wait until the window shows something else."
    )
    timeout: float | None = Field(
        default=None, gt=0, le=86_400, description="Seconds to wait for its target; by default 10."
    )
    doubt: str | None = Field(
        default=None, description="What the compiler could not decide. Mend the step, and delete this."
    )
    _line: int | None = PrivateAttr(None)

    @property
    def line(self) -> int | None:
        return self._line

    @property
    def target(self) -> Locator | None:
        subject = getattr(self, self.verb, None)
        return subject if isinstance(subject, Locator) else None

    @property
    def blocks(self) -> dict[str, tuple["Step", ...]]:
        """The steps inside it, by their keys."""
        return {}

    def with_blocks(self, blocks: Mapping[str, Sequence["Step"]]) -> Self:
        fields = {"else": "otherwise"}
        return self.model_copy(update={fields.get(key, key): tuple(steps) for key, steps in blocks.items()})

    def __str__(self) -> str:
        return f"{self.verb} {getattr(self, self.verb)}"


class Click(Step):
    """Click an element."""

    verb = "click"
    click: Locator
    button: Button = "left"
    count: int = Field(default=1, ge=1, le=3)
    holding: tuple[Modifier, ...] = ()

    def __str__(self) -> str:
        how: list[str] = [*self.holding]
        if self.button != "left":
            how.append(self.button)
        if self.count > 1:
            how.append("double" if self.count == 2 else "triple")
        return " ".join([*how, super().__str__()])


class Hover(Step):
    """Rest the pointer on an element, as to open a menu."""

    verb = "hover"
    hover: Locator


class Drag(Step):
    """Drag from one element to another."""

    verb = "drag"
    drag: Locator
    to: Locator
    button: Button = "left"
    holding: tuple[Modifier, ...] = ()

    def __str__(self) -> str:
        return f"drag {self.drag} to {self.to}"


class Scroll(Step):
    """Turn the wheel where that is the work itself. Other steps scroll to their targets unasked."""

    verb = "scroll"
    scroll: Locator
    by: tuple[Notches, Notches] = Field(description="Notches across and up; down is negative.")
    holding: tuple[Modifier, ...] = ()


class Fill(Step):
    """Put a text or a secret in a field, in place of what it holds, and read it back."""

    verb = "fill"
    fill: Locator
    text: str | None = None
    secret: str | None = Field(
        default=None, description="The variable that holds a password. A run needs --secret NAME."
    )
    append: bool = Field(default=False, description="Keep what the field holds, and type after it.")

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.secret is None):
            raise ValueError("fill takes either `text` or `secret`")
        return self

    def __str__(self) -> str:
        return f"fill {self.fill} with " + (f"the secret {self.secret}" if self.secret else _quoted(self.text))


class Type(Step):
    """Type wherever the caret is, as in a document."""

    verb = "type"
    type: str

    def __str__(self) -> str:
        return f"type {_quoted(self.type)}"


class TypeSecret(Step):
    """Type the password in this variable into the password field that has the keyboard."""

    verb = "type_secret"
    type_secret: str

    def __str__(self) -> str:
        return f"type the secret {self.type_secret}"


class Choose(Step):
    """Pick an option of a drop-down list, a list or a field that suggests."""

    verb = "choose"
    choose: Locator
    option: str
    search: str | None = Field(default=None, description="What to type so that the option is offered.")

    def __str__(self) -> str:
        return f"choose {_quoted(self.option)} in {self.choose}"


class Tick(Step):
    """Put a check box or a radio button in a state, or select one of several items of a list."""

    verb = "tick"
    tick: Locator
    state: str = Field(default="yes", validation_alias="to", serialization_alias="to", description="yes or no.")

    def __str__(self) -> str:
        return f"tick {self.tick}" if self.state == "yes" else f"tick {self.tick} to {unescape(self.state)}"


class Press(Step):
    """Press a key, or keys together, as in ctrl+s."""

    verb = "press"
    press: str
    times: int = Field(default=1, ge=1, le=1000)

    def __str__(self) -> str:
        return f"press {self.press}" if self.times == 1 else f"press {self.press} {self.times} times"


class Read(Step):
    """Take an element's text, for the results and for later steps."""

    verb = "read"
    read: Locator
    variable: str = Field(validation_alias="as", serialization_alias="as", description="Later steps use it as {name}.")
    fresh: bool = Field(
        default=False, description="The step before brings it up, so what stood there until then is not it."
    )
    unless: tuple[str, ...] = Field(
        default=(), description="Texts that only hold the value's place, besides the usual ones."
    )

    def __str__(self) -> str:
        return f"read {self.read} as {self.variable}"


class Upload(Step):
    """Click an element, and give the file chooser that opens a file."""

    verb = "upload"
    upload: Locator
    file: str = Field(description="A path, which may be relative to --files.")

    def __str__(self) -> str:
        return f"upload {_quoted(self.file)} with {self.upload}"


class Launch(Step):
    """Start an installed application by its name."""

    verb = "launch"
    launch: str


class WindowLocator(_Part):
    app: str | None = None
    title: str | None = Field(default=None, description="Marks for unsaved changes do not count.")
    dialog: bool = False

    def __str__(self) -> str:
        title = f" {_quoted(self.title)}" if self.title else ""
        app = f" of {self.app}" if self.app else ""
        return f"the {'dialog' if self.dialog else 'window'}{title}{app}"


class Window(Step):
    """Wait for a window, and bring it to the front. It must stay there until the next such step."""

    verb = "window"
    window: WindowLocator

    def __str__(self) -> str:
        return f"switch to {self.window}"


class Expectation(_Part):
    shows: str | None = Field(
        default=None, validation_alias="text", serialization_alias="text", description="A whole text of the window."
    )
    contains: str | None = Field(default=None, description="Words anywhere in the window.")
    title: str | None = Field(default=None, description="The window's title.")
    file: str | None = Field(
        default=None, description="A file that the run has written. It may be relative to --files."
    )

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if sum(bool(text and text.strip()) for text in (self.shows, self.contains, self.title, self.file)) != 1:
            raise ValueError("expect takes one of `text`, `contains`, `title` and `file`")
        return self

    def __str__(self) -> str:
        what = "file" if self.file else "title" if self.title else "text"
        return f"the {what} {_quoted(self.shows or self.contains or self.title or self.file)}"


class Expect(Step):
    """Wait until this is so, and fail if it never is. After the last commit, it is the run's evidence."""

    verb = "expect"
    expect: Expectation


class Condition(_Part):
    visible: Locator | None = Field(default=None, description="It is there. With a parameter, it is scrolled to.")
    window: WindowLocator | None = Field(default=None, description="It is in front.")
    value: str | None = Field(default=None, description="A parameter or what was read. Alone, it must say yes.")
    equals: str | None = Field(
        default=None, validation_alias="is", serialization_alias="is", description="What `value` is, in any case."
    )
    more_than: str | None = None
    less_than: str | None = None
    opposite: "Condition | None" = Field(default=None, validation_alias="not", serialization_alias="not")

    @model_validator(mode="before")
    @classmethod
    def _a_text_is_a_value(cls, given: Any) -> Any:
        return {"value": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if sum(part is not None for part in (self.visible, self.window, self.value, self.opposite)) != 1:
            raise ValueError("a condition takes one of `visible`, `window`, `value` and `not`")
        if self.value is None and (self.equals, self.more_than, self.less_than) != (None, None, None):
            raise ValueError("`is`, `more_than` and `less_than` go with `value`")
        return self

    @property
    def negated(self) -> "Condition":
        return self.opposite or Condition(opposite=self)

    def __str__(self) -> str:
        return self._said(holds=True)

    def _said(self, holds: bool) -> str:
        if self.opposite:
            return self.opposite._said(not holds)
        verb = "is" if holds else "is not"
        if self.value is None:
            return f"{self.visible} {verb} visible" if self.visible else f"{self.window} {verb} in front"
        tests = ("", self.equals), ("more than ", self.more_than), ("less than ", self.less_than)
        said = " and ".join(how + _quoted(what) for how, what in tests if what is not None)
        return f"{_quoted(self.value)} {verb} {said or 'yes'}"


class If(Step):
    """Do some steps only if a condition holds, and others if it does not."""

    verb = "if"
    condition: Condition = Field(validation_alias="if", serialization_alias="if")
    then: tuple["AnyStep", ...] = Field(min_length=1)
    otherwise: tuple["AnyStep", ...] = Field(default=(), validation_alias="else", serialization_alias="else")

    @property
    def blocks(self) -> dict[str, tuple[Step, ...]]:
        return {"then": self.then, "else": self.otherwise}

    @property
    def is_about_the_screen(self) -> bool:
        return bool(self.condition.visible or self.condition.window)

    def __str__(self) -> str:
        return f"if {self.condition}"


class Pages(_Part):
    """A list's links or buttons for its other pages, if they are not called Next and Previous, or by numbers."""

    next: Locator
    previous: Locator | None = None


class ForEach(Step):
    """Do some steps once for each item: on the screen, in a folder or in a list."""

    verb = "for_each"
    for_each: str = Field(description="A name. In the steps, {name} is the item's text or path, which is its key.")
    shown: Locator | None = Field(default=None, description="Matches one element of each item.")
    files: str | None = Field(default=None, description="As in scans/*.pdf. It may be relative to --files.")
    items: str | None = Field(
        default=None, validation_alias="list", serialization_alias="list", description="As in {tags}."
    )
    split: tuple[Annotated[str, Field(min_length=1)], ...] = Field(
        default=(), description="What parts `list`. By default line breaks, or else semicolons, or else commas."
    )
    pages: Pages | None = None
    do: tuple["AnyStep", ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if sum(part is not None for part in (self.shown, self.files, self.items)) != 1:
            raise ValueError("for_each takes one of `shown`, `files` and `list`")
        if (self.pages and not self.shown) or (self.split and self.items is None):
            raise ValueError("`pages` goes with `shown`, and `split` with `list`")
        return self

    @property
    def blocks(self) -> dict[str, tuple[Step, ...]]:
        return {"do": self.do}

    def __str__(self) -> str:
        source = self.shown or (f"the files {_quoted(self.files)}" if self.files else _quoted(self.items))
        return f"for each {self.for_each} of {source}"


class Repeat(Step):
    """Do some steps a number of times."""

    verb = "repeat"
    repeat: str = Field(description="A whole number, or a parameter that holds one.")
    do: tuple["AnyStep", ...] = Field(min_length=1)

    @property
    def blocks(self) -> dict[str, tuple[Step, ...]]:
        return {"do": self.do}

    def __str__(self) -> str:
        return f"repeat {unescape(self.repeat)} times"


class ReadTable(Step):
    """Take every row of a table, or item of a list, for the results: through scrolling, and across pages."""

    verb = "read_table"
    read_table: Locator
    columns: tuple[str, ...] = Field(default=(), description="Their headings. By default, all that have one.")
    pages: Pages | None = None

    def __str__(self) -> str:
        return f"read all of {self.read_table}"


class End(Step):
    """End the run here, with an answer such as "not found". That is no failure."""

    verb = "end"
    end: str = Field(min_length=1)

    def __str__(self) -> str:
        return f"end with {_quoted(self.end)}"


class Fail(Step):
    """Fail here, for this reason."""

    verb = "fail"
    fail: str = Field(min_length=1)

    def __str__(self) -> str:
        return "fail"


STEPS: dict[str, type[Step]] = {step.verb: step for step in Step.__subclasses__()}


def verb_of(step: Any) -> str | None:
    if isinstance(step, Step):
        return step.verb
    return next((key for key in step if key in STEPS), None) if isinstance(step, dict) else None


if TYPE_CHECKING:
    AnyStep = Step
else:
    AnyStep = Annotated[
        Annotated[Click, Tag("click")]
        | Annotated[Hover, Tag("hover")]
        | Annotated[Drag, Tag("drag")]
        | Annotated[Scroll, Tag("scroll")]
        | Annotated[Fill, Tag("fill")]
        | Annotated[Type, Tag("type")]
        | Annotated[TypeSecret, Tag("type_secret")]
        | Annotated[Choose, Tag("choose")]
        | Annotated[Tick, Tag("tick")]
        | Annotated[Press, Tag("press")]
        | Annotated[Read, Tag("read")]
        | Annotated[Upload, Tag("upload")]
        | Annotated[Launch, Tag("launch")]
        | Annotated[Window, Tag("window")]
        | Annotated[Expect, Tag("expect")]
        | Annotated[If, Tag("if")]
        | Annotated[ForEach, Tag("for_each")]
        | Annotated[Repeat, Tag("repeat")]
        | Annotated[ReadTable, Tag("read_table")]
        | Annotated[End, Tag("end")]
        | Annotated[Fail, Tag("fail")],
        Discriminator(verb_of),
    ]


class Parameter(_Part):
    example: str | None = Field(default=None, description="Its value in the demonstration. A run never uses it.")
    default: str | None = Field(default=None, description="Its value when a run gives none.")

    @model_validator(mode="before")
    @classmethod
    def _a_name_is_enough(cls, given: Any) -> Any:
        return {} if given == "" else given


class Workflow(_Part):
    """A job for pcagent: parameters, and steps that say what is meant."""

    format: int = Field(ge=1, le=FORMAT)
    task: str = Field(min_length=1, description="The job in plain words, with its {parameters}.")
    params: dict[str, Parameter] = {}
    setup: tuple[AnyStep, ...] = Field(
        default=(), description="Done once on each desktop. An `if` here on what is visible is a handler too."
    )
    steps: tuple[AnyStep, ...] = Field(min_length=1, max_length=MAX_STEPS)
    handlers: tuple[AnyStep, ...] = Field(default=(), description="Each an `if`, for what may turn up at any time.")
    lookup: tuple[AnyStep, ...] = Field(
        default=(), description="For a row that was cut off. They end with `end: done` or `end: not done`."
    )
    pictures: dict[str, str] = Field(default={}, max_length=MAX_STEPS, description="PNG files in Base64, by name.")

    @property
    def blocks(self) -> dict[str, tuple[Step, ...]]:
        return {"setup": self.setup, "steps": self.steps, "handlers": self.handlers, "lookup": self.lookup}

    @property
    def examples(self) -> dict[str, str]:
        return {name: parameter.example or "" for name, parameter in self.params.items()}


def with_texts(part: M, change: Callable[[str, str], str]) -> M:
    """A copy in which each templated text has been changed, but for the steps inside it. `change` gets the key too."""

    def changed(key: str, value: Any) -> Any:
        if isinstance(value, BaseModel) and not isinstance(value, Step):
            return with_texts(value, change)
        if isinstance(value, tuple):
            return tuple(changed(key, item) for item in value)
        return change(key, value) if isinstance(value, str) and key in TEMPLATED else value

    return part.model_copy(update={key: changed(key, value) for key, value in vars(part).items() if value})


def parts_of(part: BaseModel) -> Iterator[BaseModel]:
    """Itself, and its locators and theirs."""
    yield part
    for value in vars(part).values():
        for item in value if isinstance(value, tuple) else (value,):
            if isinstance(item, BaseModel) and not isinstance(item, Step):
                yield from parts_of(item)


def texts_of(part: BaseModel) -> Iterator[tuple[str, str]]:
    """Each templated text, with its key."""
    for each in parts_of(part):
        for key, value in vars(each).items():
            texts = value if isinstance(value, tuple) else (value,)
            yield from ((key, text) for text in texts if key in TEMPLATED and isinstance(text, str))


def names_of(part: BaseModel) -> list[str]:
    """The parameters, and the values read, that its texts hold."""
    return [name for _, text in texts_of(part) for name in names_in(text)]


def _quoted(pattern: str | None) -> str:
    return f'"{unescape(pattern or "")}"'
