"""Does a loop's steps once for each item, whatever becomes of the list, and collects what they read."""

import glob
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pcagent.agent.checks import path_in
from pcagent.core.actions import Type
from pcagent.core.locator import KINDS, Locator
from pcagent.core.patterns import escape, is_within, normal, unescape
from pcagent.core.screen import Element
from pcagent.core.steps import Record, values_read
from pcagent.grounding.locating import around, find_all, shown
from pcagent.store.items import ItemJournal, Place
from pcagent.workflow import schema
from pcagent.workflow.checks import Checks
from pcagent.workflow.conditions import has_loaded
from pcagent.workflow.driver import Driver, Failure, Moves
from pcagent.workflow.lists import Listing
from pcagent.workflow.outline import Node, Outline
from pcagent.workflow.performer import Performer
from pcagent.workflow.screen import Look, Obstacle
from pcagent.workflow.surroundings import is_cut
from pcagent.workflow.tables import TableReader
from pcagent.workflow.templates import count_of, items_of
from pcagent.workflow.windows import any_numbers, without_marks

# How long a list that has been emptied is given to show more.
REFILL_SECONDS = 2
_NAMED = 5

Body = Callable[[], Moves[None]]


@dataclass
class _Loop:
    """It outlasts a handler's interruption, after which the loop's step is begun again."""

    name: str
    step: schema.ForEach | schema.Repeat
    outer: Place
    listing: Listing | None = None
    pending: list[str] | None = None  # Of the keys that were on the screen.
    tried: set[str] = field(default_factory=set)
    committed: list[str] = field(default_factory=list)
    unproved: list[str] = field(default_factory=list)
    has_read: bool = False


class Loops:
    def __init__(
        self, driver: Driver, checks: Checks, performer: Performer, folder: Path, journal: ItemJournal | None
    ) -> None:
        self._driver, self._checks, self._performer, self._folder = driver, checks, performer, folder
        self._journal, self._earlier = journal, journal.items() if journal else {}
        self.records: list[Record] = [record for item in self._earlier.values() for record in item.records]
        self._journaled = len(self.records)
        self._loops: dict[tuple[str, Place], _Loop] = {}
        self._place: Place = ()
        self._columns: Record = ()  # The keys of the items under way.
        self._commits = 0
        self._unsettled: list[str] = []

    @property
    def current(self) -> str:
        return _listed(key for _, key in self._place)

    @property
    def objection(self) -> str | None:
        if not self._unsettled:
            return None
        return (
            f"An earlier run was cut off after it had sent {_listed(self._unsettled)}, which may have been done. Look. "
            f'If it was not, add --redo "{self._unsettled[0]}" to a run without --rows. '
            "To forget that run, add --redo all."
        )

    def note_commit(self) -> None:
        """Before its input is sent."""
        self._commits += 1
        if self._place and self._journal:
            self._journal.add(self._place)

    def read_table(self, step: schema.ReadTable) -> Moves[None]:
        rows = yield from (reader := TableReader(self._driver, step)).read()
        self.records += (self._columns + row for row in rows)
        self._checks.note_loop(f"{len(rows):,} rows were read", reader.doubt)

    def run(self, node: Node, step: schema.ForEach | schema.Repeat, body: Body, outline: Outline) -> Moves[None]:
        name = _name_of(node, outline)
        loop = self._loops.setdefault((name, self._place), _Loop(name, step, self._place))
        if isinstance(step, schema.ForEach) and step.shown:
            yield from self._over_the_screen(loop, step, step.shown, body)
        else:
            for key, value in self._keys(step).items():
                yield from self._do(loop, key, value, body)
        self._conclude(loop)
        del self._loops[name, self._place]

    def _keys(self, step: schema.ForEach | schema.Repeat) -> dict[str, str]:
        """With each one's value. A list may have a text twice."""
        if isinstance(step, schema.Repeat):
            return {str(number): "" for number in range(1, count_of(step.repeat) + 1)}
        if step.files:
            pattern = str(path_in(Path(), unescape(step.files)))
            names = glob.glob(pattern, root_dir=self._folder, recursive=True)  # noqa: PTH207 (it may be absolute)
            paths = [self._folder / name for name in sorted(names)]
            return {str(path): str(path) for path in paths if path.is_file()}
        counts, keys = Counter[str](), {}
        for item in items_of(unescape(step.items or ""), step.split):
            counts[item] += 1
            keys[item if counts[item] == 1 else f"{item} ({counts[item]})"] = item
        return keys

    def _over_the_screen(self, loop: _Loop, step: schema.ForEach, locator: Locator, body: Body) -> Moves[None]:
        """All keys are read first. Each is then looked for by its text, wherever it has moved."""
        driver, start = self._driver, len(self._driver.history)
        is_one_list = locator.within is not None and locator.within.role == "list"

        def items(look: Look) -> list[Element]:
            return [element for element in find_all(locator, look.elements) if shown(element)]

        def next_one(look: Look) -> str | Obstacle:
            keys = (key for key in map(_key_of, items(look)) if key in pending)
            return next(keys, None) or Obstacle("", may_scroll=True)

        def has_items(look: Look) -> bool | Obstacle:
            return driver.wrong_window(look) or bool(items(look)) or Obstacle("", may_scroll=True)

        yield from driver.await_window()
        listing = loop.listing = loop.listing or Listing(driver, items, step.pages)
        window = driver.screen.look(again=False).window
        if loop.pending is None:
            yield from driver.until(has_items, REFILL_SECONDS if step.optional else driver.seconds, scrolling=True)
            loop.pending = yield from self._all_keys(listing, items, is_one_list)
        while loop.pending:
            pending, commits = {key for key in loop.pending if not self._was_tried(loop, key)}, self._commits
            if pending and next_one(driver.screen.look(again=False)) != next(k for k in loop.pending if k in pending):
                yield from listing.return_to_the_start()  # So that they are done in the list's order.
            while pending:
                yield from driver.until(has_items, REFILL_SECONDS, scrolling=True)
                if isinstance(key := (yield from listing.find(next_one)), Obstacle):
                    missing = _listed(key for key in loop.pending if key in pending)
                    raise Failure(f"the list had {missing}, and now has not. The last step must lead back to it", True)
                yield from self._do(loop, key, key, body)
                pending.remove(key)
                if window and (driver.window is None or driver.window.id != window.id):
                    yield from driver.go_back_to(window)
                    driver.window = window
            loop.pending = []
            yield from driver.await_window()
            now = driver.screen.look(again=False).window
            if self._commits == commits or not (window and now and _is_alike(window.title, now.title)):
                break
            # A list that shows only so many may have more now. A key that the steps have typed is no new item.
            yield from driver.until(has_items, REFILL_SECONDS)
            keys = yield from self._all_keys(listing, items, is_one_list)
            typed = {step.action.text for step in driver.history[start:] if isinstance(step.action, Type)}
            loop.pending = [k for k in keys if k not in loop.tried and not any(is_within(escape(t), k) for t in typed)]
            if not loop.pending:
                loop.unproved = [key for key in loop.unproved if key in keys]  # The others have left the list.

    def _all_keys(
        self, listing: Listing, items: Callable[[Look], list[Element]], is_one_list: bool
    ) -> Moves[list[str]]:
        keys, last = dict[str, None](), list[str]()

        def take(look: Look, goes_on: bool) -> bool:
            nonlocal last
            now = list(map(_key_of, items(look)))
            still = last if goes_on else []
            twice = (key for key, count in Counter(now).items() if count > 1 or (key in keys and key not in still))
            if key := next(twice, None):
                raise Failure(f'two items have the key "{key}". Name an element that differs for each', final=True)
            # A page's menus and its footer are lists of links too.
            lists = {around(item, look.elements, KINDS["list"]) for item in items(look)} if is_one_list else ()
            if len(lists) > 1 or (lists and keys and goes_on and not keys.keys() & now):
                raise Failure("more than one list matches. Narrow `shown`", final=True)
            keys.update(dict.fromkeys(last := now))
            return True

        yield from self._driver.require(has_loaded)
        yield from listing.read(take)
        return list(keys)

    def _was_tried(self, loop: _Loop, key: str) -> bool:
        """By this run, or as far as its commit by an earlier one."""
        earlier = self._earlier.get((*loop.outer, (loop.name, key)))
        if earlier and not earlier.done and key not in loop.tried:
            self._unsettled.append(key)
        if earlier:
            loop.tried.add(key)
        return key in loop.tried

    def _do(self, loop: _Loop, key: str, value: str, body: Body) -> Moves[None]:
        if self._was_tried(loop, key):
            return
        step, performer, columns = loop.step, self._performer, self._columns
        outer, commits, count = dict(performer.variables), self._commits, len(self.records)
        own = {step.for_each: value} if isinstance(step, schema.ForEach) else {}
        self._place, self._columns = (*loop.outer, (loop.name, key)), (*columns, *own.items())
        performer.variables |= own
        loop.tried.add(key)
        began = len(self._driver.history)
        yield from body()
        read = {
            name: text
            for name, text in values_read(self._driver.history[began:]).items()
            if name in performer.variables
        }
        is_a_record = read or (isinstance(step, schema.ForEach) and step.items is None)
        if is_a_record and len(self.records) == count:
            self.records.append((*self._columns, *read.items()))
        loop.has_read |= bool(read) or len(self.records) > count + 1
        place, self._place, self._columns, performer.variables = self._place, loop.outer, columns, outer
        if self._commits > commits and self._journal:
            if performer.is_unsettled:
                self._driver.desktop.settle()
            if (verdict := self._checks.verdict(())).objection:
                raise Failure(f'after "{key}": {verdict.objection.rstrip(".")}', final=True)
            self._journal.add(place, True, tuple(self.records[max(count, self._journaled) :]))
            self._journaled = len(self.records)
            loop.committed.append(key)
            loop.unproved += [] if verdict.evidence else [key]

    def _conclude(self, loop: _Loop) -> None:
        step = loop.step
        earlier = sum(place[:-1] == loop.outer and place[-1][0] == loop.name for place in self._earlier)
        before = f", after {earlier:,} in an earlier run" if earlier else ""
        if loop.committed or earlier:
            said = f"{len(loop.committed):,} items were done{before}, and each was confirmed or left the list"
            self._checks.note_loop(None if loop.unproved else said)
            self._checks.has_committed = True
        elif loop.has_read:
            self._checks.note_loop(f"{len(loop.tried):,} items were read")
        elif not loop.tried and isinstance(step, schema.ForEach) and step.items is None:
            nothing = f"Step {self._driver.number} found no item"
            self._checks.note_loop(nothing.lower(), None if step.optional else f"{nothing}.")


def _name_of(node: Node, outline: Outline) -> str:
    """Not its number, which changes when a step is added before it."""

    def name(each: Node) -> str:
        return each.step.for_each if isinstance(each.step, schema.ForEach) else each.step.verb

    return f"{name(node)} {sum(name(each) == name(node) for each in outline.nodes[: node.number])}"


def _key_of(element: Element) -> str:
    if is_cut(text := shown(element)):
        raise Failure(f'"{text[:40]}…" is too long for a key. Name a shorter text of each item', final=True)
    return normal(text)


def _is_alike(one: str, other: str) -> bool:
    return any_numbers(escape(without_marks(one))) == any_numbers(escape(without_marks(other)))


def _listed(keys: Iterable[str]) -> str:
    every: Sequence[str] = list(keys)
    more = f" and {len(every) - _NAMED:,} more" if len(every) > _NAMED else ""
    return ", ".join(f'"{key}"' for key in every[:_NAMED]) + more
