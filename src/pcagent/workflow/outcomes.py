"""Writes the `expect` steps: what a dialog asked before a commit, and what showed afterwards that it had worked."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from pcagent.agent.checks import COMPLAINT
from pcagent.agent.safety import agrees
from pcagent.core.locator import KINDS
from pcagent.core.patterns import ANY, MAX_WILDCARDS, NUMBER, escape, reads_as
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.core.words import standing_alone, words
from pcagent.desktop.pixels_only import parsed
from pcagent.grounding.locating import FIELDS, TEXTS, around, dialog_around, is_in_a_page
from pcagent.workflow.checks import passages
from pcagent.workflow.demonstration import Aim, Demonstration, Moment
from pcagent.workflow.driver import PATIENCE_SECONDS
from pcagent.workflow.intents import ENTRIES, Intent
from pcagent.workflow.parameters import Parameters
from pcagent.workflow.schema import Expect, Expectation
from pcagent.workflow.screen import focused_in
from pcagent.workflow.surroundings import COMMANDS, anchors_of, is_cut, peers_of
from pcagent.workflow.templates import Values, names_in
from pcagent.workflow.values import is_placeholder
from pcagent.workflow.windows import NUMBERS, any_numbers, title_pattern, with_any_folder, without_marks

# Icons and the print in thumbnails score under 0.9, and OCR takes many an icon for a letter or two.
SURE, SHORTEST = 0.93, 5
# A sign must be there in every run only if it is strong. A weak one may differ from record to record.
WEAK, STRONG = 1, 3
ALIKE = 75
_FOOT = 0.25  # Of the view.

_SUCCESS = re.compile(
    r"\b(?:success\w*|thanks?|thank you|completed?|done|saved|added|created|updated|changed|deleted|removed|sent"
    r"|submitted|imported|exported|uploaded|approved|granted|confirmed|registered|received|booked|published|welcome"
    r"|arrived|inserted|edited|ok)\b|成功|已|完成|谢谢",
    re.IGNORECASE,
)
_MESSAGES = frozenset({Role.ALERT, Role.NOTIFICATION, Role.STATUS_BAR, Role.INFO_BAR, Role.LOG})
_LISTED = KINDS["cell"] | KINDS["link"]
_SAYING = TEXTS | _LISTED | KINDS["item"] | {Role.SECTION}
_BEFORE_AN_ID = re.compile(
    r"(?:[#№(\w-]|\b(?:no|nr|id|number|ref|reference|issue|ticket|order|task|record|revision|version)\W{0,2})$",
    re.IGNORECASE,
)
# As in "delete Booking 2?", and not in "Imported 2 rows" or "Rows Imported 2".
_AFTER_A_KIND_OF_RECORD = re.compile(r"\w [A-Z][a-z]+(?<!ed) $")
_LONGEST_COUNT, _KEPT_OF_A_CUT_TEXT = 3, 100
_QUOTED = re.compile(r"([\"“])([^\"“”{}]+)([\"”])")
_FIELD_NAMES = re.compile(r"(?<= )[a-z_]+(?:, [a-z_]+)+(?= )")
_TALLY = re.compile(r"\d+ (?:of|out of) \d+|\d+ (?:\w+ )?(?:errors?|failed|failures?|skipped|rejected)", re.IGNORECASE)
_QUESTION = re.compile(r"[?？]")


@dataclass(frozen=True)
class _Candidate:
    score: float
    expectation: Expectation
    delay: float = 0

    @property
    def says_so(self) -> bool:
        return bool(_SUCCESS.search(self.expectation.shows or ""))


def timeout_for(waited: float) -> float | None:
    """Where the person was kept waiting, a run may be for longer."""
    return math.ceil(PATIENCE_SECONDS + 2 * waited) if waited > PATIENCE_SECONDS / 4 else None


class Outcomes:
    def __init__(self, demonstration: Demonstration, parameters: Parameters) -> None:
        self._demonstration, self._parameters = demonstration, parameters
        self._of_the_record: list[str] = []

    def note_record(self, aim: Aim) -> None:
        """A parameter has picked its row. What else that says is another for another record."""
        own = (a for a in anchors_of(aim) if a.is_one_of_many and a.element.role not in COMMANDS)
        texts = (a.text for a in own if (peers := peers_of(a.element, aim.scene)) and set(peers) != {a.text})
        self._of_the_record += (t for t in texts if len(t) > 2 and not names_in(self._parameters.message(t)))

    def question_before(self, intent: Intent, earlier: Intent | None, commits: bool) -> Iterator[Expect]:
        """A confirmation must ask what it asked in the demonstration, with the new values."""
        scene = intent.aims[0].scene if intent.aims else intent.first.found
        button = focused_in(scene) if intent.presses("enter") else intent.element
        was_brought_up = earlier and earlier.first.last_seen and earlier.verb not in (*ENTRIES, "type")
        if not (button and earlier and was_brought_up and (commits or agrees(button.caption))):
            return
        dialog = dialog_around(button, scene, intent.first.window)
        if any(element.role in FIELDS | KINDS["table"] for element in dialog):  # It is a form.
            return
        old = {text for text, _ in passages(earlier.first.last_seen)}
        new = [text for text, element in passages(dialog or scene) if element.role in TEXTS and text not in old]
        questions = [text for text in new if _QUESTION.search(text) and len(words(text)) > 1]
        about_a_value = [text for text in new if dialog and names_in(self._parameters.message(text))]
        if texts := [text for text in questions if text in about_a_value] or questions or about_a_value:
            yield Expect(expect=Expectation(shows=self.pattern(max(texts, key=len), old)))

    def after(self, intent: Intent, is_last: bool, reads: Sequence[Moment]) -> Iterator[Expect]:
        """The most telling of what the commit brought up, by the time that the person had done those `reads`."""
        before, after = intent.first.window, intent.last.window_after
        if not is_last and before and after and after.dialog and after.id != before.id:
            return  # It has only led to the next question.
        signs = list(self._titles(intent)) if is_last else []
        if intent.last.after:
            signs += self._texts(intent, reads)
        elif is_last and not any(sign.score >= STRONG for sign in signs):
            signs += self._drawn_texts(intent)
        best = max(signs, key=lambda sign: sign.score, default=None)
        if best is None or not (is_last or (best.score >= STRONG and best.says_so)):
            return
        tallies = [s for s in signs if s is not best and s.says_so and _TALLY.search(s.expectation.shows or "")]
        for sign in best, *tallies[:1]:
            yield Expect(expect=sign.expectation, optional=sign.score < STRONG, timeout=timeout_for(sign.delay))

    def _texts(self, intent: Intent, reads: Sequence[Moment]) -> Iterator[_Candidate]:
        start = intent.last.step.view.time if intent.last.step.view else 0
        earlier = [snapshot.elements for snapshot in self._demonstration.snapshots if snapshot.ended <= start]
        familiar = {text for elements in set(earlier) for text, _ in passages(elements)}
        snapshots = [snapshot for moment in (intent.last, *reads) for snapshot in moment.after]
        lasting = {text for snapshot in snapshots[-1:] for text, _ in passages(snapshot.elements)}
        # A dialog hides what was on the page when the step before brought it up.
        moments = [moment for moment in self._demonstration.moments if moment.step.id <= intent.first.step.id]
        old = [text for moment in moments[-2:] for text, _ in passages(moment.last_seen)]
        seen = set(old)
        for snapshot in snapshots:
            for text, element in passages(snapshot.elements):
                if text in seen or element.role not in _SAYING or is_placeholder(text) or _QUESTION.search(text):
                    continue
                seen.add(text)
                score = self._score(text, element, snapshot.elements)
                # What was there before is a page that has come back, and what has gone again was on its way.
                if text in familiar or text not in lasting:
                    score = score - 1 if _SUCCESS.search(text) and score >= STRONG + 1 else 0
                # "Last changed by…" with another date is a part of the page, and no message.
                elif process.extractOne(text, old, scorer=fuzz.ratio, score_cutoff=ALIKE):
                    score = min(score, STRONG - 1)
                # A program's status bar gives way to whatever the pointer is over.
                if not is_in_a_page(element) and any(above.role == Role.STATUS_BAR for above in element.ancestors):
                    score = min(score, STRONG - 1)
                # A sentence that was on the page all along may come into view as the rest moves.
                if score < WEAK + 1 and _is_at_the_foot(element, snapshot.elements):
                    continue
                if score >= WEAK:
                    yield _Candidate(score, Expectation(shows=self.pattern(text, familiar)), snapshot.began - start)

    def _drawn_texts(self, intent: Intent) -> Iterator[_Candidate]:
        """A line may have been cut in other places before, so it is sought in all the earlier text at once."""
        frame = self._demonstration.frame
        before, after = frame(intent.first.step.view), frame(self._demonstration.episode.end.view)
        if not (before and after):
            return
        old = "".join(_letters(line.text) for line in parsed(before).lines)
        for label in (
            Element(Role.SEEN_TEXT, line.text, line.box) for line in parsed(after).lines if line.score >= SURE
        ):
            letters, score = _letters(label.name), self._score(label.name, label, ())
            if len(letters) >= SHORTEST and letters not in old and score >= WEAK:
                score = score if _SUCCESS.search(label.name) else min(score, STRONG - 1)
                yield _Candidate(score, Expectation(shows=self.pattern(label.name, set())))

    def _titles(self, intent: Intent) -> Iterator[_Candidate]:
        before, after = intent.first.window, intent.last.window_after
        if not (before and after and after.title) or after.title == before.title:
            return
        windows = (moment.window for moment in self._demonstration.moments if moment.step.id <= intent.last.step.id)
        if [window.title for window in windows if window and window.id == after.id][-1:] == [after.title]:
            return  # A dialog has closed, as Cancel would do too.
        pattern = title_pattern(after.title, self._parameters)
        is_saved = before.id == after.id and without_marks(before.title) == after.title
        yield _Candidate((STRONG if names_in(pattern) or is_saved else 0) + 1.5, Expectation(title=pattern))

    def _score(self, text: str, element: Element, elements: Sequence[Element]) -> float:
        pattern, length = self._parameters.message(text), len(words(text))
        own_words = re.sub(r"\{[^{}]*\}", " ", pattern)
        if COMPLAINT.search(own_words) or not re.search(r"[^\W\d_]", text):
            return 0
        is_a_message = is_in_a_page(element) and around(element, elements, _MESSAGES) is not None
        # A line of a list may be out of view in another run, and its words may be any record's.
        says_so = _SUCCESS.search(own_words) and element.role not in _LISTED and (length > 1 or is_a_message)
        has_a_value = any(len(self._parameters.examples[name]) > 2 for name in names_in(pattern))
        is_a_sentence = length >= 3 and element.role in TEXTS
        hints = 2 * has_a_value + is_a_sentence + (element.role == Role.HEADING)
        return STRONG * bool(says_so) + STRONG * is_a_message + hints + min(length, 20) / 100

    def pattern(self, text: str, earlier: set[str]) -> str:
        """A count stays as it was, unless it was seen to count up. An id, a date or an amount may be any."""
        whole = text[:_KEPT_OF_A_CUT_TEXT].rpartition(" ")[0] if is_cut(text) else text
        pattern, examples = with_any_folder(whole.lstrip("•◦ "), self._parameters), self._parameters.examples
        if own := sorted(map(escape, self._of_the_record), key=len, reverse=True):
            one = "|".join(map(standing_alone, own))
            pattern = re.sub(rf"(?<![{{|])(?:{one})(?![}}|])", ANY, pattern, count=1)
        with_any_number = Values(examples, examples).fill(any_numbers(pattern))
        is_a_counter = any(reads_as(with_any_number, other) for other in earlier if other != text)

        def loosened(found: re.Match[str]) -> str:
            digits = found["number"] or ""
            is_a_count = digits.isdigit() and len(digits) <= _LONGEST_COUNT and not is_a_counter
            before, after = found.string[: found.start()], found.string[found.end() :]
            is_an_id = _BEFORE_AN_ID.search(before) or (_AFTER_A_KIND_OF_RECORD.search(before) and after[:1] in "?.,")
            return NUMBER if digits and (is_an_id or not is_a_count) else found[0]

        pattern = NUMBERS.sub(loosened, pattern)
        # What it quotes that is no value of the task is the record's own, and so is a list of what has changed.
        if not _QUESTION.search(text):
            pattern = _QUOTED.sub(rf"\1{ANY}\3", pattern, MAX_WILDCARDS - 2)
            pattern = _FIELD_NAMES.sub(ANY, pattern, 1)
        return pattern + ANY * is_cut(text)


def _is_at_the_foot(element: Element, elements: Sequence[Element]) -> bool:
    page = around(element, elements, frozenset({Role.DOCUMENT_WEB}))
    return page is not None and page.box.bottom - element.box.top < _FOOT * page.box.height


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))
