"""Proposes a loop, where a task speaks of every item and the demonstration did the same for the first two."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pcagent.core.locator import KINDS, Locator, kind_of
from pcagent.core.patterns import escape, is_within
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.core.words import as_name, words
from pcagent.grounding.locating import around, column_of, contains, find_all, is_in_a_page, shown
from pcagent.workflow import schema
from pcagent.workflow.demonstration import Aim
from pcagent.workflow.intents import ENTRIES, Intent
from pcagent.workflow.parameters import Parameters
from pcagent.workflow.parameters.wording import SMALL_WORDS
from pcagent.workflow.screen import focused_in
from pcagent.workflow.surroundings import COMMANDS, Anchor, anchors_of, is_cut, peers_of
from pcagent.workflow.tables import tables_of
from pcagent.workflow.tidying import only_starts
from pcagent.workflow.writing import Line, Writer

NO_LOOP = (
    "The task speaks of every item, and the steps do only those that were shown. For a loop, show the first two "
    "of a list, in the same way; or write a `for_each`."
)
UNLIKE = "Two items were shown in different ways, so there is no loop. Record again, or write a `for_each`"

_EVERY = re.compile(r"\b(?:every|each(?: of)?|all(?: of)?)\b(?: the)?|每一?[个条行位]?|所有|全部", re.IGNORECASE)
# The words that say which items are meant end here, and a condition on them begins with one of these.
_END_OF_PHRASE = re.compile(r"[,.;:，。]|\b(?:and|as|to|into|in|on|of|then)\b|$")
_RESTRICTING = re.compile(
    r"\b(?:that|which|whose|who|where|with|without|from|under|over|above|below|older|newer|before|after|since|except"
    r"|but|if|unless|than|only)\b[^,.;]*",
    re.IGNORECASE,
)


def names_every_item(task: str) -> bool:
    """ "Select all" is a command, so "all" alone is too little to remark on."""
    return any(not found[0].lower().startswith("all") for found in _EVERY.finditer(task))


@dataclass(frozen=True)
class Iteration:
    """`keys` has the element by which each of the two items is known."""

    task: str
    before: Sequence[Intent]
    first: Sequence[Intent]
    second: Sequence[Intent]
    after: Sequence[Intent]
    keys: tuple[Element, Element]
    taken: Sequence[str]  # The names of the task's parameters.

    def lines(self, writer: Callable[[Mapping[str, str]], Writer], parameters: Parameters) -> list[Line] | None:
        """None unless the two items come out as the same steps, and one locator finds them first in their list."""
        name, copied = self._name(self._column(self.keys[0])), self._copied()
        values = [
            {name: shown(self.keys[n]), **{each: cells[n] for each, (_, cells) in copied.items()}} for n in (0, 1)
        ]
        returns = dict.fromkeys(self.after[:1], self.first[0].first.window)
        whole = writer(values[0]).write([*self.before, *self.first, *self.after], returns)
        other = writer(values[1]).write([*self.before, *self.second])
        own = [line for line in whole if line.intent in self.first]
        start = whole.index(own[0]) + isinstance(own[0].step, schema.Window)
        end = whole.index(own[-1]) + 1
        again = [line for line in other if line.intent in self.second]
        body, twin = [_for_any_item(line, again) for line in whole[start:end]], _acting(again)
        is_used_outside = any(set(values[0]) & set(schema.names_of(line.step)) for line in whole[:start] + whole[end:])
        is_keyed = any({name, *copied} & set(schema.names_of(line.step)) for line in body)
        locator = self._locator(parameters)
        if is_used_outside or not (is_keyed and locator) or _acting(body)[: len(twin)] != twin:
            return None
        row = Locator(role="row", has=(Locator(name=f"{{{name}}}", column=locator.column),))
        cells = (
            (each, Locator(role="cell", column=escape(column), within=row)) for each, (column, _) in copied.items()
        )
        reads = [schema.Read(read=cell, variable=each) for each, cell in cells]
        steps = [*self._open_question(locator), *reads, *(line.step for line in _leading_on(body))]
        loop = self._as_a_table(locator, steps) or schema.ForEach(for_each=name, shown=locator, do=tuple(steps))
        return [*_leading_on(whole[:start]), Line(loop, self.first[0]), *whole[end:]]

    @property
    def _aims(self) -> tuple[Aim, Aim]:
        return self.first[0].aims[0], self.second[0].aims[0]

    def _column(self, element: Element, item: int = 0) -> str:
        return column_of(element, self._aims[item].scene)

    def _name(self, column: str) -> str:
        name = as_name(column)
        name = name if name.isidentifier() else "item"
        return f"each_{name}" if name in self.taken else name

    def _cells(self) -> Iterator[tuple[str, tuple[str, str]]]:
        """Each column, with the two items' texts in it."""
        rows = [{self._column(a.element, n): a.text for a in _texts_at(self._aims[n])} for n in (0, 1)]
        return ((column, (text, rows[1][column])) for column, text in rows[0].items() if column and column in rows[1])

    def _copied(self) -> dict[str, tuple[str, tuple[str, str]]]:
        """The cells that the person typed elsewhere by eye, by the names that they will be read as."""
        pairs = list(zip((each for each in self.first if not only_starts(each)), self.second, strict=False))
        read = {intent.first.step.value for intent in self.first}
        return {
            self._name(column): (column, texts)
            for column, texts in self._cells()
            if texts[0] not in (texts[1], shown(self.keys[0]), *read)
            and any(all(is_within(escape(t), i.text) for t, i in zip(texts, pair, strict=True)) for pair in pairs)
        }

    def _locator(self, parameters: Parameters) -> Locator | None:
        (aim, _), key = self._aims, self.keys[0]
        same = ((column, one) for column, (one, other) in self._cells() if one == other and words(one))
        named = [(column, text) for column, text in same if is_within(escape(text), self.task[1:])]
        has = tuple(Locator(name=parameters.sought(text), column=escape(column)) for column, text in named)
        for locator in _candidates(key, aim, has):
            found = find_all(schema.with_texts(locator, lambda _, text: parameters.filled(text)), aim.scene)
            if [shown(element) for element in found if shown(element)][:2] == list(map(shown, self.keys)):
                return locator
        return None

    def _open_question(self, locator: Locator) -> list[schema.Step]:
        """Two items cannot show what "over $100" means, and to do them all would be wrong."""
        every = _EVERY.search(self.task)
        rest = self.task[every.end() :] if every else ""
        phrase = rest[
            : min(found.start() for found in (_END_OF_PHRASE.search(rest), _RESTRICTING.search(rest)) if found)
        ]
        condition = _RESTRICTING.match(rest[len(phrase) :])
        window, scene = self.first[0].first.window, self._aims[0].scene
        known = [
            window.title if window else "",
            *(shown(e) for e in scene if e.role in KINDS["column header"] | {Role.HEADING}),
        ]
        known += [text for intent in (*self.before, *self.first) for text in (intent.caption, intent.text)]
        known += [text for column, pair in self._cells() if pair[0] == pair[1] and locator.within for text in pair]
        said = [*words(phrase)[:-1], *(words(condition[0])[1:] if condition else ())] if rest.isascii() else []
        explained = {word.removesuffix("s") for text in known for word in words(text)}
        if all(word in SMALL_WORDS | {"are"} or word.removesuffix("s") in explained for word in said):
            return []
        which = f"{phrase} {condition[0] if condition else ''}".split()
        why = f'Two items do not show what "{" ".join(which)}" means. Narrow the loop, and delete this step'
        return [schema.Fail(fail=escape(why))]

    def _as_a_table(self, key: Locator, steps: Sequence[schema.Step]) -> schema.Step | None:
        """To read some cells of every row, nothing need be looked for by its key."""
        columns = [step.read.column if isinstance(step, schema.Read) and step.read.within else None for step in steps]
        if key.within or not (key.column and all(columns)):
            return None
        headings = tuple(dict.fromkeys(filter(None, [key.column, *columns])))
        step = schema.ReadTable(read_table=Locator(role="table"), columns=headings)
        return step if len(tables_of(step, self._aims[0].scene)) == 1 else None


def iteration_in(intents: Sequence[Intent], task: str, examples: Mapping[str, str]) -> Iteration | None:
    """The last item may lack the way back to the list, and there may be more than two."""
    if not _EVERY.search(task):
        return None
    work = [intent for intent in intents if not only_starts(intent)]  # A program is started for the first item only.
    shapes, found = [(intent.verb, intent.role) for intent in work], list[Iteration]()
    for start in range(len(work)):
        for second in (index for index in range(start + 1, len(work)) if shapes[index] == shapes[start]):
            length, end = second - start, second
            while end < len(work) and shapes[end] == shapes[end - length]:
                end += 1
            lacking = work[start + (end - second) : second]
            if any(each.verb in (*ENTRIES, "type", "read") for each in lacking) or 2 * len(lacking) > length:
                continue
            if (keys := _keys_of(work[start], work[second])) and not any(shown(key) in task for key in keys):
                end -= (end - second) % length if end - second > length and end < len(work) else 0
                opening, middle = intents.index(work[start]), intents.index(work[second])
                after = intents[intents.index(work[end - 1]) + 1 :] if end < len(work) else []
                parts = intents[:opening], intents[opening:middle], work[second : min(end, second + length)], after
                found.append(Iteration(task, *parts, keys, list(examples)))
        if found:
            return min(found, key=lambda each: (len(each.after), len(each.first)))
    return None


def _texts_at(aim: Aim) -> list[Anchor]:
    """Of its row or its card, from left to right, with its own."""
    own = [Anchor(shown(aim.element), aim.element)] if aim.element and shown(aim.element) else []
    whole = (anchor for anchor in anchors_of(aim) if anchor.text == shown(anchor.element) and anchor.is_one_of_many)
    return sorted([*own, *whole], key=lambda anchor: (anchor.up or 0, anchor.element.box.left))


def _keys_of(one: Intent, other: Intent) -> tuple[Element, Element] | None:
    """The first text that differs, and that no other item in view has. A link that was clicked comes before all."""
    if not (one.aims and other.aims):
        return None
    texts = sorted(_texts_at(one.aims[0]), key=lambda a: not (a.element is one.element and one.role == Role.LINK))
    for anchor in texts:
        key, scene = anchor.element, one.aims[0].scene
        peers = peers_of(key, scene)
        if (
            key.role in COMMANDS | KINDS["checkbox"]
            or anchor.text in peers
            or is_cut(anchor.text)
            or _holds_a_box(key, scene)
        ):
            continue
        for twin in (each.element for each in _texts_at(other.aims[0])):
            if twin.role == key.role and shown(twin) in peers and shown(twin) != anchor.text:
                return key, twin
    return None


def _holds_a_box(cell: Element, scene: Sequence[Element]) -> bool:
    return any(each.role in KINDS["checkbox"] | KINDS["button"] and contains(cell, each) for each in scene)


def _candidates(key: Element, aim: Aim, has: tuple[Locator, ...]) -> Iterator[Locator]:
    """A role alone would also match what lies further down the page, so each says more."""
    role, row = kind_of(key.role), Locator(role="row", has=has) if has else None
    if column := column_of(key, aim.scene):
        yield Locator(role=role, column=escape(column), within=row)
        return
    anchors = anchors_of(Aim(aim.moment, key.box.centre, key, aim.scene, aim.is_known))
    for anchor in anchors:
        if anchor.text in peers_of(anchor.element, aim.scene):  # Such as the button that each item has.
            holder = Locator(
                role="group" if anchor.up else "row", has=(Locator(name=escape(anchor.text)),), up=anchor.up
            )
            yield Locator(role=role, within=holder)
    whole = around(key, aim.scene, KINDS["list"] | KINDS["table"])
    if whole:
        yield Locator(role=role, within=Locator(role=kind_of(whole.role), name=escape(whole.name) or None))


def _acting(lines: Sequence[Line]) -> list[object]:
    acting = (line for line in lines if not isinstance(line.step, schema.Window | schema.Expect))
    return [line.gist for line in acting if not only_starts(line.intent)]


def _for_any_item(line: Line, again: Sequence[Line]) -> Line:
    """Another program's window may be titled by the item before."""
    step = line.step
    if not isinstance(step, schema.Window) or step.window.dialog or schema.names_of(step):
        return line
    is_as_before = any(other.gist == line.gist for other in again)
    return line if is_as_before else line.changed(window=schema.WindowLocator(app=step.window.app))


def _leading_on(lines: list[Line]) -> list[Line]:
    """The list must not be read while the last click or key is still on its way."""
    if lines and isinstance(lines[-1].step, schema.Click | schema.Press) and _changes_the_screen(lines[-1].intent):
        return [*lines[:-1], lines[-1].changed(wait="change")]
    return lines


def _changes_the_screen(intent: Intent) -> bool:
    holder = focused_in(intent.last.left)
    return intent.verb == "click" or not (
        holder and (holder.editable or holder.role in KINDS["cell"]) and not is_in_a_page(holder)
    )
