"""Puts a fix into a workflow's file. Only the lines concerned change, so comments, quoting and layout stay."""

import codecs
import difflib
import json
import os
import re
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events

from pcagent.core.errors import UserError
from pcagent.store.files import writing_whole
from pcagent.workflow import files
from pcagent.workflow.documents import Where, one_line
from pcagent.workflow.fixes import Edit, Fix, Fork, Insert, Move, Remove, Replace, applied
from pcagent.workflow.outline import Outline
from pcagent.workflow.schema import If, Step, Workflow

_MARKS = {codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be", codecs.BOM_UTF8: "utf-8"}
_MARKS |= {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LONGEST_DIFF_LINE = 400  # A picture is one line of thousands of characters.


class WorkflowFile:
    """A file, and the workflow that it held when it was read or last written."""

    def __init__(self, path: Path) -> None:
        self.path, self._data = path, files.bytes_of(path)
        self.text = files.text_of(self._data, path)

    @cached_property
    def workflow(self) -> Workflow:
        return files.loads(self.text, str(self.path))

    def with_fix(self, fix: Fix) -> str:
        return edited(self.text, fix, str(self.path))

    def diff(self, text: str) -> str:
        old, new = (_LINE.findall(each.replace("\r\n", "\n")) for each in (self.text, text))
        lines = (line.rstrip("\n") for line in difflib.unified_diff(old, new, str(self.path), str(self.path)))
        return "\n".join(line[:_LONGEST_DIFF_LINE] + "…" * (len(line) > _LONGEST_DIFF_LINE) for line in lines)

    def write(self, text: str) -> None:
        """In the file's own encoding and with its permissions, and through a link."""
        mark = next((mark for mark in _MARKS if self._data.startswith(mark)), b"")
        data = mark + text.encode(_MARKS.get(mark) or json.detect_encoding(self._data))
        workflow, target = files.loads(files.text_of(data, self.path), str(self.path)), self.path.resolve()
        if not os.access(target, os.W_OK) and target.exists():
            raise UserError(f"{self.path} is read-only, and was not changed.", "Make that change by hand.")
        with writing_whole(target) as file:
            file.write(data)
            if files.bytes_of(self.path) != self._data:
                raise UserError(f"{self.path} has changed meanwhile, and was left as it is.", "Add the fix by hand.")
            Path(file.name).chmod(stat.S_IMODE(target.stat().st_mode))
        self._data, self.text, self.workflow = data, text, workflow


def edited(text: str, fix: Fix, name: str = "The workflow") -> str:
    """Refuses unless the result is a valid workflow, and is the old one with the fix and no other change."""
    workflow = files.loads(text, name)
    wanted, _ = applied(fix, workflow)
    files.loads(plain := files.dumps(wanted), f"With the fix, {name}")
    if text == files.dumps(workflow):
        return plain
    steps = {node.where: node.step for node in Outline(workflow).nodes}
    try:
        for edit in fix.backwards():
            text = _Text(text).with_edit(edit, steps)
        params = {name: each.model_dump(exclude_defaults=True) for name, each in fix.params.items()}
        for section, entries in ("params", params), ("pictures", fix.pictures):
            text = _Text(text).with_entries(section, entries) if entries else text
        is_as_wanted = files.dumps(files.loads(text, name)) == plain
    except (UserError, KeyError):  # A step that an alias stands for has no place of its own.
        is_as_wanted = False
    if not is_as_wanted:
        new = (line for edit in fix.edits for step in edit.steps for line in files.lines_of(step))
        raise _cannot_change(name, list(new))
    return text


def reworded(text: str, wanted: Workflow, name: str = "The workflow") -> str:
    """As `edited`, for a workflow that has the same outline, and other texts, keys, parameters or pictures."""
    workflow = files.loads(text, name)
    files.loads(plain := files.dumps(wanted), name)
    if text == files.dumps(workflow):
        return plain
    with suppress(UserError, KeyError):
        text = _Text(text).with_steps_of(workflow, wanted)
        for section in "params", "pictures":
            old, new = (each.model_dump(exclude_defaults=True).get(section, {}) for each in (workflow, wanted))
            text = text if list(old.items()) == list(new.items()) else _Text(text).with_other_entries(section, old, new)
        if files.dumps(files.loads(text, name)) == plain:
            return text
    raise _cannot_change(name, [])


def _cannot_change(name: str, lines: Sequence[str]) -> UserError:
    return UserError(
        f"{name} is laid out in a way that cannot be changed safely, as where an alias shares the step.",
        "\n".join(["Put these steps in by hand:", *lines]) if lines else "Make that change in the file.",
    )


@dataclass
class _Span:
    """Where a value is written. One that has a key starts with that."""

    start: int
    end: int
    column: int = 0  # Of a collection's keys or dashes.
    opening: int = 0  # After its bracket.
    is_flow: bool = False
    children: dict[str | int, "_Span"] = field(default_factory=dict)


class _Text:
    def __init__(self, text: str) -> None:
        self._text, self._newline = text, "\r\n" if "\r\n" in text else "\n"
        self._scalars: list[tuple[int, int]] = []
        self._events = YAML(typ="base", pure=True).parse(text)
        first = next(event for event in self._events if isinstance(event, events.CollectionStartEvent))
        self._root = self._read(first, 0)

    def with_edit(self, edit: Edit, steps: Mapping[Where, Step]) -> str:
        match edit:
            case Replace(where, step):
                return self._spliced(self._step_changes(self._span(where), steps[where], step))
            case Insert((str(section), _), new) if section not in self._root.children:
                return self._with_section(section, _lines(new), [files.keys_of(step) for step in new])
            case Insert(where, new):
                return self._with_items(self._span(where[:-1]), int(where[-1]), new)
            case Fork(where):
                return self._with_fork(self._span(where[:-1]), int(where[-1]), edit)
            case Remove(where) if len(self._span(where[:-1]).children) == 1:
                return self._without(self._span(where[:-2]), where[-2])
            case Remove(where):
                return self._without(self._span(where[:-1]), where[-1])
            case Move(where, to):
                return self._with_order(self._span(where[:-1]), int(where[-1]), to)

    def with_steps_of(self, old: Workflow, new: Workflow) -> str:
        """And with its task."""
        changes = list(self._changes(self._root, {"task": old.task}, {"task": new.task}))
        for was, now in zip(Outline(old).nodes, Outline(new).nodes, strict=True):
            step = now.step.with_blocks(was.step.blocks)
            if files.keys_of(step) != files.keys_of(was.step):
                changes += self._step_changes(self._span(was.where), was.step, step)
        return self._spliced(changes)

    def with_other_entries(self, section: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
        """Some are renamed in their places, or one kind is added or taken away."""
        if len(old) == len(new):
            pairs = zip(self._root.children[section].children.values(), old.items(), new.items(), strict=True)
            changed = ((span, *now) for span, was, now in pairs if was != now)
            return self._spliced([(s.start, s.end, f"{one_line(key)}: {one_line(entry)}") for s, key, entry in changed])
        if not new:
            return self._without(self._root, section)
        text = self._text
        for name in old.keys() - new.keys():
            current = _Text(text)
            text = current._without(current._root.children[section], name)
        more = {name: entry for name, entry in new.items() if name not in old}
        return _Text(text).with_entries(section, more) if more else text

    def with_entries(self, section: str, entries: Mapping[str, Any]) -> str:
        lines = [f"{one_line(name)}: {one_line(entry)}" for name, entry in entries.items()]
        if (span := self._root.children.get(section)) is None:
            return self._with_section(section, lines, dict(entries))
        return self._spliced([self._more_keys(span, lines)])

    def _read(self, event: Any, after: int) -> _Span:
        start, end = event.start_mark.index, event.end_mark.index
        if not isinstance(event, events.CollectionStartEvent):
            if isinstance(event, events.ScalarEvent) and not (event.value or event.style):
                start = end = after  # The parser places a text that is left out at whatever comes next.
            end = start + len(self._text[start:end].rstrip())
            is_a_block = getattr(event, "style", None) in ("|", ">")  # Its first line may have a comment.
            self._scalars.append((min(self._line_end(start), end) if is_a_block else start, end))
            return _Span(start, end)
        span = _Span(start, end, event.start_mark.column, end, bool(event.flow_style))
        while not isinstance(inner := next(self._events), events.CollectionEndEvent):
            child = self._read(inner, span.end)
            key: str | int = len(span.children)
            if isinstance(event, events.MappingStartEvent):
                span.column = span.column if span.children else inner.start_mark.column
                value = self._read(next(self._events), self._text.find(":", child.end) + 1)
                key, child = getattr(inner, "value", ""), replace(value, start=child.start)
            span.children[key] = child
            span.end = child.end
        if span.is_flow:
            span.end = inner.end_mark.index
        return span

    def _span(self, where: Where) -> _Span:
        span = self._root
        for part in where:
            span = span.children[part]
        return span

    def _step_changes(self, span: _Span, old: Step, new: Step) -> list[tuple[int, int, str]]:
        was, now = files.keys_of(old), files.keys_of(new)
        if was.keys() <= now.keys():
            changes = list(self._changes(span, was, now))
        elif span.is_flow:
            changes = [(span.start, span.end, one_line(now))]
        else:
            lines = (line[2:] for line in files.lines_of(new))
            changes = [(span.start, span.end, (self._newline + " " * span.column).join(lines))]
        # A comment inside what is replaced goes above the step.
        comments = [comment for start, end, _ in changes for comment in self._comments(start, end)]
        line = self._text.rfind("\n", 0, span.start) + 1
        indent = " " * (len(self._text[line : span.start]) - len(self._text[line : span.start].lstrip(" ")))
        return [(line, line, "".join(indent + each + self._newline for each in comments)), *changes]

    def _without(self, holder: _Span, key: str | int) -> str:
        spans, index = list(holder.children.values()), list(holder.children).index(key)
        if holder.is_flow:
            start, end = (spans[index - 1].end, spans[index].end) if index else (spans[0].start, spans[1].start)
        else:  # A comment above it stays, since it may be about the steps below too.
            start = self._text.rfind("\n", 0, spans[index].start) + 1
            start, end = max(0, start - len(self._newline)), self._line_end(spans[index].end)
        return self._spliced([(start, end, "")])

    def _with_order(self, block: _Span, index: int, to: int) -> str:
        """Each item takes the comments above it along."""
        places = [(span.start, span.end) for span in block.children.values()]
        if not block.is_flow:
            edges = [self._line_end(self._before(block, item)) for item in range(len(places) + 1)]
            places = list(pairwise(edges))
        texts = [self._text[start:end] for start, end in places]
        texts.insert(to, texts.pop(index))
        return self._spliced([(start, end, text) for (start, end), text in zip(places, texts, strict=True)])

    def _changes(self, span: _Span, was: dict[str, Any], now: dict[str, Any]) -> Iterator[tuple[int, int, str]]:
        for key, inner in span.children.items():
            old, new = was.get(str(key)), now.get(str(key))
            if old == new:
                continue
            if isinstance(old, dict) and isinstance(new, dict) and inner.children and old.keys() <= new.keys():
                yield from self._changes(inner, old, new)
            else:
                yield inner.start, inner.end, f"{key}: {one_line(new)}"
        if more := [f"{key}: {one_line(value)}" for key, value in now.items() if key not in span.children]:
            yield self._more_keys(span, more)

    def _more_keys(self, span: _Span, lines: Sequence[str]) -> tuple[int, int, str]:
        if span.is_flow:
            return self._more_in_flow(span, len(span.children), lines)
        return self._lines_after(span.end, span.column, lines)

    def _with_items(self, block: _Span, index: int, steps: Sequence[Step]) -> str:
        if block.is_flow:
            return self._spliced([self._more_in_flow(block, index, [one_line(files.keys_of(step)) for step in steps])])
        return self._spliced([self._lines_after(self._before(block, index), self._dash(block), _lines(steps))])

    def _with_fork(self, block: _Span, index: int, fork: Fork) -> str:
        keys = files.keys_of(If(condition=fork.condition, then=tuple(fork.steps)))
        head, end = f"if: {one_line(keys['if'])}", block.children[len(block.children) - 1].end
        if block.is_flow:
            start = block.children[index].start
            return self._spliced(
                [(start, start, f"{{{head}, then: ["), (end, end, f"], else: {one_line(keys['then'])}}}")]
            )
        dash = self._dash(block)
        start, _, opening = self._lines_after(self._before(block, index), dash, [f"- {head}", "  then:"])
        end, _, closing = self._lines_after(end, dash + 2, ["else:", *(f"  {line}" for line in _lines(fork.steps))])
        indented = re.sub(r"\n(?!\r?\n)", "\n    ", self._text[start:end])
        return self._spliced([(start, end, opening + indented + closing)])

    def _with_section(self, key: str, lines: Sequence[str], value: object) -> str:
        """In its usual place among the others."""
        root, order = self._root, list(Workflow.model_fields)
        if root.is_flow:
            return self._spliced([self._more_keys(root, [f"{key}: {one_line(value)}"])])
        end = max(span.end for name, span in root.children.items() if order.index(str(name)) < order.index(key))
        return self._spliced([self._lines_after(end, root.column, [f"{key}:", *(f"  {line}" for line in lines)])])

    def _before(self, block: _Span, index: int) -> int:
        """A place on the last line of what comes before that item, so that a comment above it stays with it."""
        return block.children[index - 1].end if index else block.start

    def _dash(self, block: _Span) -> int:
        """The column of a list's dashes. The parser's own is that of its anchor, if it has one."""
        found = re.compile(r"^ *(?=-)", re.MULTILINE).search(self._text, block.start + 1)
        assert found
        return len(found[0])

    def _more_in_flow(self, span: _Span, index: int, items: Sequence[str]) -> tuple[int, int, str]:
        children = list(span.children.values())
        at = children[index - 1].end if index else span.opening
        return at, at, ", " * bool(index) + ", ".join(items) + ", " * (bool(children) and not index)

    def _lines_after(self, place: int, column: int, lines: Sequence[str]) -> tuple[int, int, str]:
        end = self._line_end(place)
        return end, end, "".join(self._newline + " " * column + line for line in lines)

    def _line_end(self, place: int) -> int:
        found = re.compile(r"\r?\n|\Z").search(self._text, place)
        assert found
        return found.start()

    def _comments(self, start: int, end: int) -> list[str]:
        edges = [start, *(edge for scalar in self._scalars if start <= scalar[0] < end for edge in scalar), end]
        between = (self._text[one:other] for one, other in zip(edges[::2], edges[1::2], strict=True))
        return [comment.rstrip() for gap in between for comment in re.findall(r"#.*", gap)]

    def _spliced(self, changes: Sequence[tuple[int, int, str]]) -> str:
        text = self._text
        for start, end, new in sorted(changes, key=lambda change: change[0])[::-1]:
            text = text[:start] + new + text[end:]
        return text


def _lines(steps: Sequence[Step]) -> list[str]:
    return [line for step in steps for line in files.lines_of(step)]
