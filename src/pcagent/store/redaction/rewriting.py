"""Works out what remains of an episode's records after a redaction, and writes that with its frames."""

import itertools
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pcagent.core.actions import Read, Type
from pcagent.core.events import ButtonDown, Event, KeyDown, KeyUp, Marked
from pcagent.core.geometry import Box
from pcagent.core.screen import Element, Snapshot
from pcagent.core.steps import MASK, Attempt, End, Miss, Step
from pcagent.store import schema
from pcagent.store.episode import Episode
from pcagent.store.files import encode, encode_rows, read_rows, write_whole
from pcagent.store.foreign import carry_over
from pcagent.store.frames import FrameWriter
from pcagent.store.redaction.regions import Regions
from pcagent.store.redaction.scrubbing import BREAK, SHORTEST, Scrubber, is_part_of
from pcagent.store.schema import Annotation, Edit
from pcagent.store.snapshots import masked, write_snapshots

_LONGEST_ERASED = 500


@dataclass(frozen=True)
class Redaction:
    steps: frozenset[int] = frozenset()
    texts: Sequence[str] = ()
    regions: Sequence[Box] = ()
    read: Sequence[str] = ()  # What OCR has read in the regions.
    choices: Mapping[str, bool] = field(default_factory=dict)  # Whether each form of a text goes.
    boxes: Mapping[int, Sequence[Box]] = field(default_factory=dict)  # Where frames show the texts, by number.


@dataclass(frozen=True)
class Changes:
    """What a redaction does to one episode."""

    episode: str
    steps: tuple[int, ...]  # Those that are removed.
    mentions: int  # Stored texts in which something is masked.
    frames: tuple[int, ...]  # Those in which something is blackened.
    thoughts: tuple[int, ...]  # The remaining steps that lose a thought or a branch which a model or a rule wrote.
    targets: tuple[int, ...]  # The remaining steps that lose a target's description.
    elements: tuple[int, ...]  # The remaining steps that lose the element which they aimed at.
    values: tuple[int, ...]  # The remaining steps that lose the text that they read.
    removed_words: tuple[str, ...]  # Of a step or a region. They are masked in titles, thoughts and the like.
    authored: tuple[str, ...]  # Those of them that stay in the task, in typing or in a person's corrections.
    task: bool  # Whether a task that was written in hindsight goes.
    answers: bool  # Whether models' saved replies go.


class Rewriting:
    """Making one changes nothing. Step ids stay."""

    def __init__(self, episode: Episode, what: Redaction) -> None:
        self.episode, self._what, self._regions = episode, what, Regions(what.regions)
        self._old_events, self._old_snapshots = episode.events(), episode.snapshots()
        self._removed = what.steps & {step.id for step in episode.recorded_steps}
        self._thoughts, self._targets, self._elements, self._values = (set[int]() for _ in range(4))
        self._loses_task = self._loses_more = False
        self._typed = self._removed_lines()
        self.scrubber = scrubber = Scrubber(what.texts, self._removed_words(), what.choices)

        steps, events = self._steps_and_events()
        # An implied `finish` has the id after the last step's, and what was said of it goes where that goes.
        self._moved = {episode.recorded_steps[-1].id + 1: steps[-1].id + 1} if steps else {}
        ends = [self._end(steps)] if episode.end.outcome != "interrupted" else []
        self._header = scrubber.record(replace(episode.header, revision=episode.header.revision + 1))
        self._rows: list[Step | End] = scrubber.record([*steps, *ends])
        self._events = scrubber.record(events)
        self._snapshots = scrubber.record(list(map(self._snapshot, self._kept_snapshots())))
        self._edits = scrubber.record(list(self._kept_edits()))
        self._layers = {
            path.name: scrubber.record(list(self._kept_rows(path.stem, read_rows(path, schema.ANNOTATION))))
            for path in (episode.folder / schema.LAYERS_FOLDER).glob("*.jsonl")
        }
        views = [row.view for row in self._rows] + [event.view for event in self._events]
        self._sizes = {view.frame: view.size for view in views if view and view.frame is not None}
        self.frames = [number for number in episode.frames.numbers if number in self._sizes]

    def boxes_in(self, frame: int) -> list[Box]:
        whole = Box(0, 0, *self._sizes[frame])
        return [box for box in (*self._what.regions, *self._what.boxes.get(frame, ())) if box.intersection(whole).area]

    def changes(self) -> Changes | None:
        """None if the episode holds nothing of what is to go."""
        answers = self.episode.folder / schema.ANSWERS_FILE
        frames = tuple(number for number in self.frames if self.boxes_in(number))
        is_answered = answers.exists() and self.scrubber.finds(answers.read_text(encoding="utf-8", errors="replace"))
        if not (self._removed or frames or self.scrubber.masked or self._loses_more or is_answered):
            return None
        return Changes(
            self.episode.id,
            tuple(sorted(self._removed)),
            self.scrubber.masked,
            frames,
            tuple(sorted(self._thoughts)),
            tuple(sorted(self._targets)),
            tuple(sorted(self._elements)),
            tuple(sorted(self._values)),
            tuple(sorted(self.scrubber.masked_words)),
            tuple(sorted(self.scrubber.authored)),
            self._loses_task,
            answers.exists(),
        )

    def write(self, new: Path, written: Callable[[], None]) -> None:
        """Every frame is encoded again, since each holds only what changed since the one before."""
        write_whole(new / schema.HEADER_FILE, encode(schema.HEADER, self._header, indent=2))
        write_whole(new / schema.STEPS_FILE, encode_rows(schema.STEP_OR_END, self._rows))
        write_whole(new / schema.EVENTS_FILE, encode_rows(schema.EVENT, self._events))
        write_whole(new / schema.EDITS_FILE, encode_rows(schema.EDIT, self._edits))
        write_snapshots(new / schema.SNAPSHOTS_FILE, self._snapshots)
        for name, rows in self._layers.items():
            write_whole(new / schema.LAYERS_FOLDER / name, encode_rows(schema.ANNOTATION, rows))
        writer = FrameWriter(new / schema.FRAMES_FOLDER)
        for number in self.frames:
            frame = self.episode.frames[number]
            for box in self.boxes_in(number):
                frame.paste(0, box.intersection(Box(0, 0, *frame.size)))
            writer.write(number, frame)
            written()
        carry_over(self.episode.folder, new)

    def _removed_lines(self) -> set[str]:
        """What the removed steps typed or read, and no other step did."""
        lines: dict[bool, set[str]] = {True: set(), False: set()}
        for step in self.episode.recorded_steps:
            text = step.action.text if isinstance(step.action, Type) else step.value or ""
            lines[step.id in self._removed] |= {line.strip() for line in re.split(r"[\n\t]", text)}
        return lines[True] - lines[False] - {"", MASK}

    def _removed_words(self) -> set[str]:
        words = set(self._typed)
        if self._what.regions:
            steps, regions = self.episode.recorded_steps, self._regions
            attempts = [a for step in steps for each in (step, *step.misses) for a in each.attempts]  # type: ignore[attr-defined]
            shown = [
                *(element for step in steps for element in step.elements),
                *(attempt.element for attempt in attempts),
                *(event.element for event in self._old_events),
                *(element for snapshot in self._old_snapshots for element in snapshot.elements),
            ]
            elements = list({id(element): element for element in shown if element}.values())
            views = [*(s.view for s in steps), *(e.view for e in self._old_events), self.episode.end.view]
            windows = [view.window for view in views if view] + [snapshot.window for snapshot in self._old_snapshots]
            values = [step.value for step in steps if step.value and self._reads_a_region(step)]
            words |= regions.titles(filter(None, windows), elements)
            words |= regions.words(elements, [*self._what.read, *values])
        return {text for text in words if len(text) >= SHORTEST and text != MASK}

    def _steps_and_events(self) -> tuple[list[Step], list[Event]]:
        events, spelling = self._old_events, self._events_that_spell_it()
        steps, dropped, after = [], set(spelling), 0
        self._loses_more = bool(spelling)
        for last, group in itertools.groupby(self.episode.recorded_steps, lambda step: step.last_event or 0):
            own, after = set(range(after + 1, last + 1)), last
            for step in group:
                text = step.action.text if isinstance(step.action, Type) else ""
                typed = bool(list(self.scrubber.spans(text, counted=False)))
                if step.id in self._removed or typed or own & spelling:
                    dropped |= own
                if step.id not in self._removed:
                    steps.append(self._step(step, typed, spelt_here=bool(own & spelling)))
        # Typing that was erased again after the last step goes with that step.
        if any(step.id in self._removed for step in self.episode.recorded_steps[-1:]):
            dropped |= {event.number for event in events if event.number > after}
        # A key's release names it too, and may come after its step has ended.
        kept, down = [], set[str]()
        for event in events:
            if event.number in dropped or (isinstance(event.input, KeyUp) and event.input.key not in down):
                continue
            if isinstance(event.input, KeyDown | KeyUp):
                (down.add if isinstance(event.input, KeyDown) else down.discard)(event.input.key)
            kept.append(self._event(event))
        return steps, kept

    def _events_that_spell_it(self) -> set[int]:
        """Keys hold a letter each, so the text may be there although it was erased again or split over steps."""
        struck: list[tuple[int, str]] = []
        corrected: list[tuple[int, str]] = []
        streams, keys = [struck, corrected], set()
        for event in self._old_events if self._what.texts else ():
            key = event.input
            if isinstance(key, ButtonDown) or (isinstance(key, KeyDown) and key.key in ("tab", "enter")):
                text = BREAK
            elif isinstance(key, KeyDown):
                text = key.converted or key.text
                if text:
                    keys.add(event.number)
                if key.key == "backspace":
                    streams.append(corrected[-_LONGEST_ERASED:])
                    del corrected[-1:]
            else:
                continue
            struck += [(event.number, letter) for letter in text]
            corrected += [(event.number, letter) for letter in text]
        found = set()
        for letters in streams:
            for start, end in self.scrubber.spans("".join(letter for _, letter in letters), counted=False):
                found |= set(range(letters[start][0], letters[end - 1][0] + 1))
        return found & keys

    def _step(self, step: Step, typed_whole: bool, spelt_here: bool) -> Step:
        if isinstance(step.action, Type) and (typed_whole or spelt_here):
            self.scrubber.masked += not typed_whole
            flags = step.flags if "masked" in step.flags else (*step.flags, "masked")
            step = replace(step, action=step.action if typed_whole else Type(MASK), flags=flags)
        if step.targets and self._describes_a_region(step):
            self._targets.add(step.id)
            step = replace(step, targets=())
        if any(map(self._regions.hide, step.elements)):
            self._elements.add(step.id)
        if step.value and self._reads_a_region(step):
            self._values.add(step.id)
            step = replace(step, value=None)
        return replace(
            step,
            elements=tuple(map(self._regions.cleared, step.elements)),
            attempts=self._attempts(step.attempts),
            misses=self._misses(step.misses),
        )

    def _event(self, event: Event) -> Event:
        if isinstance(mark := event.input, Marked):
            place = event.element.box if event.element else Box.at(*mark.point, 1, 1)
            event = replace(event, input=replace(mark, text=None)) if self._regions.touch(place) else event
        return replace(event, element=self._regions.cleared(event.element))

    def _end(self, steps: Sequence[Step]) -> End:
        """A loop's results repeat what its steps read, however short."""
        end, kept = self.episode.end, {step.id: step.value for step in steps}
        gone = {step.value for step in self.episode.recorded_steps if step.value and kept.get(step.id) is None}
        records = (tuple((name, MASK if text in gone else text) for name, text in record) for record in end.records)
        return replace(end, misses=self._misses(end.misses), records=tuple(records))

    def _misses(self, misses: Sequence[Miss]) -> tuple[Miss, ...]:
        return tuple(replace(miss, attempts=self._attempts(miss.attempts)) for miss in misses)

    def _attempts(self, attempts: Sequence[Attempt]) -> tuple[Attempt, ...]:
        kept = (attempt for attempt in attempts if not self._regions.hide(attempt.element))
        return tuple(replace(attempt, element=self._regions.cleared(attempt.element)) for attempt in kept)

    def _kept_snapshots(self) -> Iterator[Snapshot]:
        """One tells of the screen before the next step, and goes with that screen."""
        times = [(step.view.time, step.id) for step in self.episode.recorded_steps if step.view]
        for snapshot in self._old_snapshots:
            following = bisect_left(times, (snapshot.began,))
            if following == len(times) or times[following][1] not in self._removed:
                yield snapshot

    def _snapshot(self, snapshot: Snapshot) -> Snapshot:
        """A field may have been listed while it held only the start of a text."""
        elements: list[Element] = list(filter(None, map(self._regions.cleared, snapshot.elements)))
        spared = {form for form, goes in self._what.choices.items() if not goes}
        texts = [*self._typed, *(text for text in self._what.texts if "".join(text.casefold().split()) not in spared)]
        fields = [e for e in elements if e.holds_input and e.text and is_part_of(e.text, texts)]
        self._loses_more |= bool(fields)
        return replace(snapshot, elements=tuple(masked(elements, fields) if fields else elements))

    def _kept_edits(self) -> Iterator[Edit]:
        """A person's description goes only if it is of the very place that is hidden."""
        hidden = {step.id for step in self.episode.recorded_steps if self._regions.are_aimed_at(step)}
        for edit in self.episode.edits:
            if edit.step in self._removed:
                continue
            if edit.step in hidden and edit.targets:
                self._targets.add(edit.step)
                edit = replace(edit, targets=None)
            yield replace(edit, step=edit.step and self._moved.get(edit.step, edit.step))

    def _kept_rows(self, layer: str, rows: Sequence[Annotation]) -> Iterator[Annotation]:
        """Marks and the verdict of checks always stay. Notes are taken again, from what is left."""
        # A thought is written from the steps before it and the next few, so those that knew a removed step go too.
        first_informed = min(self._removed, default=float("inf")) - schema.LOOK_AHEAD
        hidden = {step.id for step in self.episode.recorded_steps if self._describes_a_region(step)}
        for row in (row for row in rows if not row.note):
            if layer == schema.CHECKS_LAYER:
                yield row
            elif row.task and self._removed:
                self._loses_task = True
            elif row.step not in self._removed:
                if row.step in hidden and row.targets:
                    self._targets.add(row.step)
                    row = replace(row, targets=None, round_trip=None)
                is_informed = row.step in hidden or row.step >= first_informed
                row = replace(row, step=self._moved.get(row.step, row.step))
                if is_informed and (row.thought or row.branch) and row.maker.by != "person":
                    self._thoughts.add(row.step)
                    row = replace(row, thought=None, branch=None)
                yield row

    def _describes_a_region(self, step: Step) -> bool:
        return self._regions.are_aimed_at(step) or any(map(self._regions.hide, step.elements))

    def _reads_a_region(self, step: Step) -> bool:
        return isinstance(step.action, Read) and self._describes_a_region(step)
