import pytest
from PIL import ImageDraw

from pcagent.cognition.refine import refine
from pcagent.store import schema
from tests.support.samples import element, recorded, screen

STILL = {"frame": screen(("Hello", 20, 20), colour=(200, 200, 200))}


def marks(episode):
    refine(episode)
    return {entry.step.id: entry.mark for entry in episode.annotated if entry.mark}


def test_lone_modifiers_and_leading_and_repeated_waits_are_marked_and_kept(library):
    actions = ["wait", "press key: shift", "wait", "type text: a", "wait", "press key: ctrl", "wait", "press key: tab"]
    episode = recorded(library, "Task", *actions)
    before = (episode.folder / schema.STEPS_FILE).read_bytes()
    assert marks(episode) == {
        1: "a wait before anything was done",
        2: "a modifier key on its own",
        3: "a wait before anything was done",
        6: "a modifier key on its own",
        7: "a repeated wait",
    }
    assert (episode.folder / schema.STEPS_FILE).read_bytes() == before
    assert len(library.find(episode.id).steps) == len(actions)


def test_a_modifier_that_opened_a_menu_is_kept_unless_it_began_a_chord(library):
    steps = ["press key: super", ("press key: alt", STILL), ("wait", STILL), "press key: alt", "hotkey (alt, tab)"]
    assert set(marks(recorded(library, "Task", *steps))) == {2, 4}


def test_a_click_that_changed_nothing_but_a_caret_is_marked(library):
    caret = STILL["frame"].copy()
    ImageDraw.Draw(caret).line((100, 20, 100, 40), "black")
    episode = recorded(library, "Task", ("click (5, 5)", STILL), ("click (9, 9)", {"frame": caret}))
    assert marks(episode) == {1: "a click that changed nothing"}


@pytest.mark.parametrize(
    ("click", "following"),
    [
        ({}, ("click (9, 9)", {"frame": screen(("Hello", 20, 20), colour=(201, 201, 201))})),
        ({}, ("type text: it gave the field the keyboard", STILL)),
        ({}, ("wait", STILL)),
        ({}, ("click (9, 9)", STILL | {"after": 0.2})),
        ({"elements": (element("button", "Copy"),)}, ("click (9, 9)", STILL)),
    ],
    ids=["only brighter", "typing", "slow", "too soon to tell", "works unseen"],
)
def test_a_click_that_may_have_done_something_is_kept(library, click, following):
    assert marks(recorded(library, "Task", ("click (5, 5)", STILL | click), following)) == {}


@pytest.mark.parametrize("outcome", ["failed", "stuck", "interrupted"])
def test_an_episode_that_did_not_finish_is_marked_whole_and_stays_what_it_was(library, outcome):
    episode = recorded(library, "Task", "type text: a", "press key: enter", outcome=outcome)
    assert all(marks(episode)[entry.step.id] == f"the episode ended as {outcome}" for entry in episode.annotated)
    assert "finish" not in [entry.step.action.kind for entry in episode.annotated]
    assert library.find(episode.id).end.outcome == outcome
