"""Checks what a workflow expects, and weighs what the checks found into a verdict."""

import re
import time
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from pathlib import Path

from pcagent.agent.checks import COMPLAINT, Verdict, denies, path_in, stamp, was_written
from pcagent.core.actions import Type
from pcagent.core.locator import KINDS
from pcagent.core.patterns import ANY, is_within, matches, reads_as, unescape
from pcagent.core.roles import Role
from pcagent.core.screen import MAX_TEXT, Element
from pcagent.grounding.locating import FIELDS, content_of, shown
from pcagent.workflow import schema
from pcagent.workflow.driver import Driver, Failure, Moves
from pcagent.workflow.screen import Look
from pcagent.workflow.values import folded
from pcagent.workflow.windows import has_marks

# How long the last run's confirmation must outlast a commit before it counts as this one's.
STALE_SECONDS = 1.5
# Once a complaint has come up, so long is left for what was expected.
COMPLAINT_SECONDS = 1.5
# OCR takes a second, and most of what programs report comes sooner.
BEFORE_OCR_SECONDS = 1.5

_RUNS = (KINDS["text"] | KINDS["link"]) - {Role.PARAGRAPH}
# What joining the runs of a line has put inside its quotation marks, and before its punctuation.
_GAPS = re.compile(r"(?<=[“(]) | (?=[”).,])")
_SAYING = KINDS["text"] | {Role.HEADING, Role.LIST_ITEM, Role.SECTION}
_QUOTED, _TOUCHING, _LONGEST_VALUE = 4, 8, 60


def passages(elements: Sequence[Element]) -> list[tuple[str, Element]]:
    """Each text, and each line that links or bold words cut into several. Fields' contents are none."""
    texts = [e for e in content_of(elements) if shown(e) and e.role not in KINDS["document"] and not e.covered]
    lines = []
    for parent, group in groupby(texts, lambda element: element.path[:-1] if element.role in _RUNS else None):
        if parent and len(runs := list(group)) > 1 and _flow_together(runs):
            lines.append((" ".join(map(shown, runs)), runs[0]))
    return [(_GAPS.sub("", text), element) for text, element in (*lines, *((shown(e), e) for e in texts))]


class Checks:
    """Made before the first step. What stood on the screen before the last commit proves nothing about it."""

    def __init__(self, driver: Driver, folder: Path, steps: Iterable[schema.Step]) -> None:
        self._driver, self._folder = driver, folder
        files = (step.expect.file for step in steps if isinstance(step, schema.Expect) and step.expect.file)
        self._began = time.time_ns()
        self._stamps = {path: stamp(path) for path in (path_in(folder, unescape(file)) for file in files)}
        self._before: Look | None = None
        self._old: set[str] = set()  # Its passages.
        self.has_committed = self._is_firm = False
        self._evidence: list[str] = []
        self._doubts: list[str] = []

    def before_input(self, look: Look, commits: bool) -> None:
        if commits or not self.has_committed:
            self.has_committed, self._evidence, self._is_firm = commits, [], False
            self._begin_with(look)

    def note_read(self, name: str, text: str, is_old: bool) -> None:
        if is_old:
            self._doubts.append(f"Step {self._driver.number} read a text that had not changed, and may be an old one.")
        elif text:
            self._evidence.append(f'{name} was read as "{text[:_LONGEST_VALUE]}"')

    def expect(self, step: schema.Expect) -> Moves[None]:
        wanted, driver = step.expect, self._driver
        if wanted.file:
            path = path_in(self._folder, unescape(wanted.file))
            is_met = yield from driver.comes_true(lambda _: self._was_written(path), driver.seconds)
            self._conclude(step, f"{path.name} was written" if is_met else None, f"{path} was not written")
        elif (text := (yield from self._await(wanted))) is None:
            self._conclude(step, None, f"it is not there. {self._instead(wanted)}")
        elif self._before and self._find(wanted, self._before):
            yield from self._weigh_stale(step, text)
        else:
            self._conclude(step, f'the {"title is" if wanted.title else "screen shows"} "{text}"')

    def verdict(self, unchecked: Sequence[int]) -> Verdict:
        """Only an `expect` that had to be met outweighs a complaint."""
        complaint = None if self._is_firm else self._complaint(self._driver.screen.look(again=False))
        numbers = ", ".join(map(str, dict.fromkeys(unchecked)))
        return Verdict(
            None if complaint else "; ".join(dict.fromkeys(self._evidence)) or None,
            complaint and f'The screen shows "{complaint}".',
            " ".join(self._doubts) or None,
            f"The effect of step {numbers} could not be read back." if numbers else None,
        )

    def note_loop(self, evidence: str | None, doubt: str | None = None) -> None:
        """What holds for all of its items takes the place of what the last one showed."""
        self._evidence, self._is_firm = list(filter(None, [evidence])), True
        self._doubts += filter(None, [doubt])

    def _was_written(self, path: Path) -> bool:
        if path in self._stamps:
            return was_written(path, self._stamps[path])
        now = stamp(path)  # Its name was not known at the start.
        return now is not None and now[0] >= self._began

    def _begin_with(self, look: Look) -> None:
        self._before, self._old = look, {text for text, _ in passages(look.elements)}

    def _conclude(self, step: schema.Expect, evidence: str | None, otherwise: str = "") -> None:
        if evidence:
            self._evidence.append(evidence)
            self._is_firm |= not step.optional
        elif not step.optional:
            raise Failure(otherwise, final=True)

    def _await(self, wanted: schema.Expectation) -> Moves[str | None]:
        """The text that meets it."""
        driver, found = self._driver, None

        def is_met(look: Look, by_ocr: bool = False) -> bool:
            nonlocal found
            return (found := self._find(wanted, look, by_ocr)) is not None

        def is_settled(look: Look) -> bool:
            return is_met(look) or self._complaint(look) is not None

        for seconds in min(driver.seconds, BEFORE_OCR_SECONDS), driver.seconds - BEFORE_OCR_SECONDS:
            has_complained = (yield from driver.comes_true(is_settled, seconds)) and found is None
            if has_complained:
                yield from driver.comes_true(is_met, COMPLAINT_SECONDS)
            if found is not None or is_met(driver.screen.look(), by_ocr=True) or has_complained:
                break
        return found

    def _weigh_stale(self, step: schema.Expect, text: str) -> Moves[None]:
        """It counts if it goes and comes back, or if the form is taken and it stays."""
        driver, before = self._driver, self._before
        if not (self.has_committed and before):
            return
        if (yield from driver.comes_true(lambda look: self._find(step.expect, look) is None, STALE_SECONDS)):
            self._begin_with(driver.screen.look(again=False))
            yield from self.expect(step)
            return
        now = driver.screen.look(again=False)
        filled = [element for element in content_of(before.elements) if element.editable and element.text]
        if filled and not {field.text for field in filled} & {e.text for e in now.elements if e.editable}:
            self._evidence.append(f'the form was emptied, and the screen still shows "{text}"')

    def _find(self, wanted: schema.Expectation, look: Look, by_ocr: bool = False) -> str | None:
        title = look.window.title if look.window else ""
        is_unsaved = has_marks(title) and not has_marks((wanted.title or "").replace(ANY, ""))
        if wanted.title and matches(wanted.title, title, any_case=True) and not is_unsaved:
            return title
        if wanted.title and (look.is_reported or not by_ocr):  # With pixels alone, it may be read in its bar.
            return None
        texts = self._texts(look, by_ocr)
        if wanted.contains:
            found = (text for text in (title, *texts) if is_within(wanted.contains, text))
            found = (text for text in found if not denies(text, wanted.contains))
            return next((text if len(text) <= MAX_TEXT else unescape(wanted.contains) for text in found), None)
        return next((text for text in texts if reads_as(wanted.shows or wanted.title or "", text)), None)

    def _texts(self, look: Look, by_ocr: bool) -> list[str]:
        screen, found = self._driver.screen, passages(look.elements)
        cut = [element for text, element in found if len(shown(element)) >= MAX_TEXT - 1 and text not in self._old]
        whole = (screen.desktop.text_at(element.box.centre) or "" for element in cut[:_QUOTED])
        drawn = screen.drawn(look) if by_ocr or (look is self._before and not look.is_reported) else []
        # A message in a plain box looks like a field with no label.
        typed = [folded(step.action.text) for step in self._driver.history if isinstance(step.action, Type)]
        boxed = (e.text for e in drawn if e.text and not e.label and not any(folded(e.text) in text for text in typed))
        return [*(text for text, _ in found), *whole, *(e.name for e in drawn if e.role not in FIELDS), *boxed]

    def _news(self, look: Look) -> list[str]:
        said = (text for text, element in passages(look.elements) if element.role in _SAYING)
        return list(dict.fromkeys(text for text in said if text not in self._old))

    def _complaint(self, look: Look) -> str | None:
        """A word such as "error" in a record's own text is none, so it must not be in a table or have been entered."""
        if not (self.has_committed and self._before):
            return None
        entered = [element.text for element in self._before.elements if element.editable and element.text]
        complaints = (text for text in self._news(look) if COMPLAINT.search(text))
        return next((text for text in complaints if not any(COMPLAINT.search(e) and e in text for e in entered)), None)

    def _instead(self, wanted: schema.Expectation) -> str:
        look = self._driver.screen.look(again=False)
        news = sorted(self._news(look), key=lambda text: (not COMPLAINT.search(text), -len(text)))[:_QUOTED]
        title = f'The title is "{look.window.title}". ' if wanted.title and look.window else ""
        return title + (
            "The screen shows " + ", ".join(f'"{text}"' for text in news) if news else "Nothing new came up"
        )


def _flow_together(runs: Sequence[Element]) -> bool:
    """Links alone are a menu, and runs that do not touch are separate texts."""
    touching = (one.box.grown(_TOUCHING).intersection(other.box).area for one, other in pairwise(runs))
    return any(run.role != Role.LINK for run in runs) and all(touching)
