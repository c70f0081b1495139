"""Joins several demonstrations of one job: what differs in value is a parameter, and the rest a branch."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

from pcagent.core.errors import UserError
from pcagent.core.locator import KINDS, Locator
from pcagent.core.patterns import ANY, escape, unescape
from pcagent.core.screen import Element
from pcagent.core.words import as_name, words
from pcagent.grounding.locating import TEXTS, around, content_of, shown
from pcagent.workflow import schema
from pcagent.workflow.compiler import Draft
from pcagent.workflow.schema import Condition, Parameter, Step
from pcagent.workflow.templates import names_in, truth_of
from pcagent.workflow.windows import any_numbers, is_window
from pcagent.workflow.writing import Line

# The key that holds the value of each step that enters one.
_VALUES = {"fill": "text", "type": "type", "choose": "option", "upload": "file", "tick": "state"}
# A text that a branch may rest on speaks of the state of things. Any other may differ by chance.
_SAYS_HOW_IT_IS = re.compile(
    r"\b(?:no|not|none|nothing|already|out of|empty|missing|locked|expired)\b|没有|已", re.IGNORECASE
)


class Irreconcilable(UserError):
    pass


@dataclass(frozen=True, eq=False)
class Track:
    """One demonstration. `values` are those of its task."""

    name: str
    draft: Draft
    values: Mapping[str, str]


@dataclass(frozen=True)
class _Part:
    """Its lines from `start` to before `end`."""

    track: Track
    start: int
    end: int

    @property
    def lines(self) -> list[Line]:
        return self.track.draft.lines[self.start : self.end]

    @property
    def head(self) -> Line | None:
        return self.track.draft.lines[self.start] if self.start < self.end else None

    @property
    def rest(self) -> "_Part":
        return replace(self, start=self.start + 1)

    @property
    def scene(self) -> Sequence[Element]:
        """What was on the screen when it came to its first line."""
        lines = self.track.draft.lines
        left = lines[self.start - 1].intent.last.left if self.start else ()
        following = (line.intent for line in lines[self.start : self.start + 1] if not line.is_outcome)
        return next((each.aims[0].scene if each.aims else each.first.last_seen for each in following), left)

    def shows(self, condition: Condition) -> bool:
        writer, lines = self.track.draft.writer, self.track.draft.lines
        if condition.value:
            return bool(truth_of(writer.parameters.filled(condition.value)))
        if condition.window:
            window = (
                lines[self.start].intent.first.window if lines[self.start :] else lines[-1].intent.last.window_after
            )
            return is_window(window, schema.with_texts(condition.window, lambda _, t: writer.parameters.filled(t)))
        return condition.visible is not None and bool(writer.locators.matches(condition.visible, self.scene))


Parts = tuple[_Part, ...]
Joined = tuple[list[Step], dict[str, Parameter]]  # With the parameters that they bring.


def aligned(tracks: Sequence[Track], taken: Sequence[str]) -> Joined:
    """A difference is first put down to a branch. Only if none explains it is a check loosened, or a step left open."""
    parts = tuple(_Part(track, 0, len(track.draft.lines)) for track in tracks)
    with suppress(Irreconcilable):
        return _Aligner(taken, is_lenient=False).join(parts)
    return _Aligner(taken, is_lenient=True).join(parts)


class _Aligner:
    def __init__(self, taken: Sequence[str], is_lenient: bool) -> None:
        self._taken, self._is_lenient = taken, is_lenient
        self._refused: dict[Parts, Irreconcilable] = {}
        self._names: dict[object, str] = {}

    def join(self, parts: Parts) -> Joined:
        steps, params = list[Step](), dict[str, Parameter]()
        while any(part.head for part in parts):
            if (common := self._common(parts)) is None:
                more, brought = self._diverging(parts)
                return steps + more, params | brought
            (more, brought), parts = common
            steps, params = steps + more, params | brought
        return steps, params

    def _common(self, parts: Parts) -> tuple[Joined, Parts] | None:
        """One step that does for all of them, and what is left of each."""
        heads = [part.head for part in parts if part.head]
        if len(heads) == len(parts) and (joined := self._as_one(heads)):
            return joined, tuple(part.rest for part in parts)
        for line in heads:
            others = tuple(part.rest if part.head and part.head.gist == line.gist else part for part in parts)
            if line.step.optional and not line.is_outcome:
                return ([line.step], {}), others
        return None

    def _as_one(self, lines: Sequence[Line]) -> Joined | None:
        first, steps = lines[0], [line.step for line in lines]
        marks = {
            "commits": any(step.commits for step in steps),
            "optional": any(step.optional for step in steps),
            "wait": next((step.wait for step in steps if step.wait), None),
            "timeout": max(step.timeout or 0 for step in steps) or None,
        }
        if _are_alike(lines):
            return [first.changed(**marks).step], {}
        if any(step.verb != first.step.verb for step in steps):
            return None
        if isinstance(first.step, schema.Expect | schema.Window):
            loose = _loosened(lines, self._is_lenient)
            return ([loose.changed(**marks).step], {}) if loose else None
        if key := _VALUES.get(first.step.verb):
            texts = [getattr(step, key) for step in steps]
            if None in texts or any(map(names_in, texts)) or not _are_alike([e.changed(**{key: ""}) for e in lines]):
                return None
            name = self._name_for(first)
            search = {"search": f"{{{name}}}"} if getattr(first.step, "search", None) else {}
            step = first.changed(**marks, **search, **{key: f"{{{name}}}"}).step
            return [step], {name: Parameter(example=unescape(texts[0]))}
        return self._one_of_a_kind(lines, marks)

    def _one_of_a_kind(self, lines: Sequence[Line], marks: Mapping[str, object]) -> Joined | None:
        """Each clicked another record, or option, of one list. Two commands are no values."""
        first, targets = lines[0], [line.step.target for line in lines]
        if not (isinstance(first.step, schema.Click) and all(each and each.name for each in targets)):
            return None
        name = self._name_for(first)

        def with_a_parameter(line: Line) -> Line:
            assert line.step.target
            return line.changed(click=line.step.target.model_copy(update={"name": f"{{{name}}}"}))

        is_listed = all(
            e.intent.element and around(e.intent.element, e.intent.aims[0].scene, KINDS["row"] | KINDS["item"])
            for e in lines
        )
        is_data = is_listed and not any(schema.names_of(e.step) or e.intent.role in KINDS["button"] for e in lines)
        if not (is_data and self._is_lenient and _are_alike(list(map(with_a_parameter, lines)))):
            return None
        return [with_a_parameter(first).changed(**marks).step], {name: Parameter(example=first.intent.caption)}

    def _diverging(self, parts: Parts) -> Joined:
        """The shortest branch after which the rest can be joined."""
        if parts in self._refused:
            raise self._refused[parts]
        refusals: list[Irreconcilable] = []
        for ends in _meetings(parts):
            try:
                branch, params = self._branch(tuple(replace(p, end=e) for p, e in zip(parts, ends, strict=True)))
                rest, more = self.join(tuple(replace(p, start=e) for p, e in zip(parts, ends, strict=True)))
            except Irreconcilable as refusal:
                refusals.append(refusal)
            else:
                return branch + rest, params | more
        self._refused[parts] = refusals[0]
        raise refusals[0]

    def _branch(self, parts: Parts) -> Joined:
        for condition in _conditions(parts):
            sides = [tuple(part for part in parts if part.shows(condition) == side) for side in (True, False)]
            if not all(sides) or any(_begin_alike(one, other) for one in sides[0] for other in sides[1]):
                continue
            (then, params), (otherwise, more) = map(self.join, sides)
            if not then:
                condition, then, otherwise = condition.negated, otherwise, []
            only = then[0] if len(then) == 1 and not otherwise else None
            if (
                isinstance(only, schema.Click)
                and only.click == condition.visible
                and not (only.commits or schema.names_of(only))
            ):
                return [only.model_copy(update={"optional": True})], params
            return [schema.If(condition=condition, then=tuple(then), otherwise=tuple(otherwise))], params | more
        if self._is_lenient and (left_open := self._left_open(parts)):
            return left_open
        raise _refusal(parts)

    def _left_open(self, parts: Parts) -> Joined | None:
        """A field that only some filled is left alone unless a value is given. A check of only some is optional."""
        steps, params = list[Step](), dict[str, Parameter]()
        for line in {str(line.gist): line for part in parts for line in part.lines}.values():
            key = _VALUES.get(line.step.verb, "")
            if isinstance(line.step, schema.Expect) and line.is_outcome:
                steps.append(line.changed(optional=True).step)
            elif key in ("text", "option", "file") and (text := getattr(line.step, key)):
                name = next(iter(names_in(text)), None) or self._name_for(line)
                steps.append(line.step if names_in(text) else line.changed(**{key: f"{{{name}}}"}).step)
                params[name] = Parameter(example=line.intent.text, default="")
            else:
                return None
        return steps, params

    def _name_for(self, line: Line) -> str:
        """The same for a step however often it is joined."""
        target = line.step.target
        label = (target.label or (target.name if line.step.verb == "tick" else target.role)) if target else None
        name = as_name(label or "")
        name = name if name.isidentifier() else "value"
        while line.intent not in self._names and name in (*self._taken, *self._names.values()):
            name += "_"
        return self._names.setdefault(line.intent, name)


def _are_alike(lines: Sequence[Line]) -> bool:
    return all(line.gist == lines[0].gist for line in lines)


def _begin_alike(one: _Part, other: _Part) -> bool:
    return _are_alike([one.head, other.head]) if one.head and other.head else one.head is other.head


def _loosened(lines: Sequence[Line], any_words: bool) -> Line | None:
    """A title or a message that all fit: with any numbers or, if allowed, with anything where their words differ."""
    numberless = [replace(line, step=schema.with_texts(line.step, lambda _, t: any_numbers(t))) for line in lines]
    if isinstance(lines[0].step, schema.Window) and _are_alike(numberless):
        return numberless[0]
    blank = [replace(line, step=schema.with_texts(line.step, lambda *_: "")) for line in lines]
    if not (any_words and _are_alike(blank)):
        return None
    texts = [[word for _, text in schema.texts_of(line.step) for word in text.split(" ")] for line in lines]
    start = _common_start(texts)
    end = _common_start([text[len(start) :][::-1] for text in texts])[::-1]
    pattern = " ".join([*start, ANY, *end])
    is_telling = 2 * (len(start) + len(end)) >= max(map(len, texts)) and pattern.count("{") == pattern.count("}")
    return replace(lines[0], step=schema.with_texts(lines[0].step, lambda *_: pattern)) if is_telling else None


def _common_start(texts: Sequence[list[str]]) -> list[str]:
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))]


def _meetings(parts: Parts) -> list[tuple[int, ...]]:
    """The places at which all go on alike, the nearest first, and then their ends."""
    places = []
    for line in parts[0].lines:
        found = ([p.start + n for n, own in enumerate(p.lines) if _is_its_like(own, line)][:1] for p in parts)
        if len(ends := tuple(index for each in found for index in each)) == len(parts):
            places.append(ends)
    starts = tuple(part.start for part in parts)
    return [*sorted(set(places) - {starts}, key=sum), tuple(part.end for part in parts)]


def _is_its_like(one: Line, other: Line) -> bool:
    is_the_same_field = (
        one.step.verb == other.step.verb and one.step.verb in _VALUES and one.step.target == other.step.target
    )
    return one.gist == other.gist or is_the_same_field


def _conditions(parts: Parts) -> Iterator[Condition]:
    """What a person may have gone by, the likeliest first. None of them is a record's own text."""
    firsts = [next((line for line in part.lines if not isinstance(line.step, schema.Expect)), None) for part in parts]
    if any(part.head and part.head.is_outcome for part in parts):
        return
    own = [(part, line.step) for part, line in zip(parts, firsts, strict=True) if line]
    for part, step in sorted(own, key=lambda each: not schema.names_of(each[1].target or Locator())):
        condition = Condition(window=step.window) if isinstance(step, schema.Window) else None
        if step.target:
            condition = Condition(visible=step.target)
        if condition and part.shows(condition):
            yield condition
    values = [part.track.values for part in parts]
    for name in values[0]:
        if all(truth_of(each.get(name, "?")) is not None and not each[name].isdigit() for each in values):
            yield Condition(value=f"{{{name}}}")
    for part in parts:
        scene, parameters = content_of(part.scene), part.track.draft.writer.parameters
        for element in (e for e in scene if e.role in TEXTS and len(words(shown(e))) > 1):
            text = shown(element)
            is_plain = parameters.message(text) == escape(text) == any_numbers(escape(text))
            if is_plain and _SAYS_HOW_IT_IS.search(text) and not around(element, scene, KINDS["row"]):
                yield Condition(visible=Locator(name=escape(text)))


def _refusal(parts: Parts) -> Irreconcilable:
    def what(part: _Part) -> str:
        line = next(iter(part.track.draft.lines[part.start :]), None)
        place = f"at its step {line.intent.first.step.id}, `{line.step}`" if line else "has ended"
        return f"{part.track.name} {'has, ' if line else ''}{place}"

    return Irreconcilable(
        f"The demonstrations cannot be reconciled: {'; '.join(map(what, parts))}. Nothing on the screen tells why.",
        "Record one again in the other's way; or compile each, and join them with an `if`.",
    )
