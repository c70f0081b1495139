from dataclasses import replace

import pytest

from pcagent.app import curating, redacting, running
from pcagent.app.options import RunOptions
from pcagent.app.settings import Settings
from pcagent.cognition.stretches import stretches
from pcagent.store.episode import Episode
from tests.support.samples import WINDOW, element, recorded
from tests.support.stored import stored_in

BROWSER = {"window": replace(WINDOW, title="News", application="browser")}
DIALOG = {"window": replace(WINDOW, title="Save As", dialog=True)}
WORK = ["type text: a", "press key: tab", "type text: b"]
SAVE_AS = ("click (5, 5)", {"elements": (element("menu item", "Save As..."),)})


def browsing(*actions):
    return [(action, BROWSER) for action in actions]


@pytest.mark.parametrize(
    ("steps", "lengths"),
    [
        ([*WORK, ("type text: c", {"after": 200}), *WORK], [3, 4]),
        ([*WORK, "hotkey (ctrl, s)", *WORK], [4, 3]),
        ([*WORK, SAVE_AS, ("type text: a.txt", DIALOG), ("press key: enter", DIALOG), *WORK], [6, 3]),
        ([*WORK, "hotkey (alt, tab)", *browsing(*WORK)], [3, 4]),
        ([*browsing(*WORK, "hotkey (ctrl, c)", "hotkey (alt, tab)"), "hotkey (ctrl, v)", *WORK], [9]),
        (WORK * 40, [100, 20]),
    ],
    ids=["idle", "save", "save and its dialog", "another application", "copy and paste", "endless"],
)
def test_where_a_recording_is_cut(library, steps, lengths):
    assert [len(stretch) for stretch in stretches(recorded(library, None, *steps).steps)] == lengths


@pytest.fixture
def day(library):
    first = ["type text: Dear Lyon office", "press key: enter", "type text: Thanks", "hotkey (ctrl, s)"]
    return recorded(library, None, *first, *WORK, ("press key: tab", {"after": 500}), collector="p1")


def parts(library, day):
    return [Episode(folder) for folder in library.stretches_of(day.id)]


def test_stretches_become_episodes_with_a_task_their_own_frames_and_thoughts(library, annotate, day):
    assert annotate(task=["Request: Thank the Lyon office."] * 2) == []
    letter, second = parts(library, day)
    assert (letter.task, letter.hindsight.maker.model) == ("Thank the Lyon office.", "stand-in")
    assert (second.header.parent, second.header.collector, second.end.outcome) == (day.id, "p1", "finished")
    assert all(step.thought and second.frame(step.view) == day.frame(step.view) for step in second.steps)
    assert library.find(day.id).annotated[7].mark == "too short a stretch to be a task"


def test_with_no_model_the_task_spells_out_what_was_typed_and_can_be_followed(library, annotate, day):
    annotate(with_model=False)
    letter = parts(library, day)[0]
    assert letter.task == 'In editor, type "Dear Lyon office", then type "Thanks"'
    assignment = running.assign('In editor, type "Dear Oslo office", then type "Thanks"', RunOptions(), Settings())
    assert 'type "Dear Oslo office"' in map(str, assignment.workflow.steps())


def test_cutting_again_adds_nothing_and_does_not_bring_back_what_was_removed(library, annotate, day):
    annotate(with_model=False)
    curating.remove(parts(library, day)[0].id)
    annotate(with_model=False)
    assert len(parts(library, day)) == 1


def test_the_last_stretch_of_an_interrupted_recording_is_no_success(library, annotate):
    day = recorded(library, None, *WORK, "hotkey (ctrl, s)", *WORK, outcome="interrupted")
    annotate(with_model=False)
    assert [part.end.outcome for part in parts(library, day)] == ["finished", "interrupted"]


def test_no_stretch_spans_a_gap(library, annotate):
    day = recorded(library, None, *WORK, ("wait", {"flags": ("gap",)}), *WORK)
    annotate(with_model=False)
    assert [(len(part.steps), part.gaps) for part in parts(library, day)] == [(len(WORK), [])] * 2


def test_redacting_a_recording_reaches_its_stretches_and_all_that_was_derived(library, annotate):
    day = recorded(library, None, "type text: Dear Lyon office", *WORK)
    annotate(boost=1, task=["Greet the Lyon office."], thought=["I greet Lyon."] * 2 + [""] * 3)
    assert list(library.folder.rglob("answers.jsonl"))
    redacting.apply(redacting.preview(day.id, steps=[1]))
    assert b"Lyon" not in stored_in(library.folder)
