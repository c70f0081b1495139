"""What a training set must not teach, and what it must."""

import json
from dataclasses import replace

import pytest

from pcagent.app import annotating, exporting
from pcagent.app.settings import Settings
from pcagent.core.action_text import parse_action
from pcagent.core.actions import Click
from pcagent.core.steps import End, Miss, Step
from pcagent.datasets.exporting.export import Export
from pcagent.grounding.screen_text import ScreenText
from pcagent.prompts.planner import Style
from pcagent.store import corrections
from pcagent.store.library import Library
from tests.support.samples import WINDOW, element, observation, recorded, screen

READER = Style(brief=True, screen_items=40, pictures=False, recent=3)


@pytest.fixture
def export(tmp_path):
    """Gives each row as its prompt and its reply, and what was left out."""

    def run(style=Style(brief=True), annotate=True, **options):  # noqa: B008
        settings, out = Settings.load(), tmp_path / f"set{len(list(tmp_path.glob('set*')))}"
        if annotate:
            list(annotating.annotate((), settings, annotating.plan_for(settings), 1, print))
        card, _ = exporting.export((), Export("sharegpt", style, **options), out, print)
        rows = [json.loads(line)["messages"] for line in (out / "train.jsonl").read_bytes().splitlines()]
        pairs = [tuple(style.unspaced(message["content"]) for message in row[-2:]) for row in rows]
        return pairs, dict(card.left_out), str(card)

    return run


def run_of(library, task, *steps, evidence="Saved", listed=None, planner="big"):
    writer = library.create("agent", task, planner=planner)
    for number, (text, fields) in enumerate([*steps, ("finish", {})], 1):
        view = writer.add_observation(replace(observation((number, 9, 9)), time=writer.started + number), listed)
        writer.add_steps([Step(number, view, parse_action(text), **{"thought": "Now.", **fields})])
    return writer.close(End("finished", view, evidence=evidence))


def lines(rows):
    return [reply.partition("Action: ")[2] for _, reply in rows]


def test_only_a_verified_run_is_exported_and_a_replay_needs_thoughts(library, export):
    run_of(library, "Claimed", ("press key: a", {}), evidence=None)
    run_of(library, "Proved", ("press key: b", {}))
    replayed = {"thought": "Following the demonstration, step 3.", "followed": 3}
    run_of(library, "Replayed", ("press key: c", replayed), planner="demonstration x")
    rows, left_out, _ = export(annotate=False)
    assert [line for line in lines(rows) if line != "finish"] == ["press key: b"]
    assert left_out == {"its run was not verified": 2, "it has no thought": 1}
    assert "press key: a" in lines(export(include_marked=True)[0])
    assert not any("Following the" in prompt + reply for prompt, reply in export()[0])


def test_a_point_that_was_given_after_a_refusal_stays_a_point(library, export):
    refused = Miss("That one.", Click('the "Blue" tile'), "It is not there.")
    by_point = {"elements": (element("button", "Blue"),), "misses": (refused,)}
    run_of(library, "Pick blue", ("click (40, 20)", by_point), ("click (9, 9)", {"targets": ('the "OK" button',)}))
    rows, _, card = export()
    assert lines(rows) == ["click (40, 20)", 'click element: the "OK" button', "finish"]
    assert "Descriptions by model (big), confirmed | 1" in card
    assert export(READER)[1] == {"it needs a picture": 1}


def test_a_value_is_noted_where_it_was_seen_however_far_ahead_and_none_is_made_up(library, export):
    seen = ("press key: tab", {"frame": screen(("Total: 48213", 20, 20))})
    typing = "type text: 48213", "type text: 77102", "type text: =SUM(B2:B4)"
    recorded(library, "Copy the total", seen, *["press key: down", "press key: up"] * 10, *typing)
    rows, left_out, _ = export()
    assert rows[0][1].splitlines()[0].endswith("Note: 48213")
    assert lines(rows)[-3:] == ["type text: 48213", "type text: =SUM(B2:B4)", "finish"]
    assert "- 48213" in rows[-3][0]
    assert left_out == {"it types what is in neither its prompt nor its picture": 1}


def test_a_mistake_that_is_taken_back_and_a_picture_that_came_too_early_are_not_learnt(library, export):
    form, menu = {"frame": screen(("Form", 9, 9))}, {"frame": screen(("Menu", 9, 9))}
    file, send = ({"elements": (element(*each),)} for each in [("menu", "File"), ("button", "Send")])
    steps = [("click (20, 20)", form | file), ("press key: esc", menu), ("click (20, 20)", form | send)]
    steps += [("press key: esc", menu), ("press key: delete", form), "hotkey (ctrl, z)"]
    recorded(library, "Write Ada", *steps, ("type text: Ada", form), ("press key: enter", form))
    rows, left_out, _ = export()
    assert lines(rows) == ['click element: the "Send" button', "press key: esc", "type text: Ada", "finish"]
    assert sorted(left_out.values()) == [1, 4]


def test_the_review_before_finish_has_a_row(library, export):
    recorded(library, "Press it", "press key: tab")
    [_, (_, finish), (review, again)] = export(Style())[0]
    assert (review.startswith("Before that is accepted"), again) == (True, finish)


def test_a_command_is_one_row_and_its_prompt_has_the_screen_as_the_planner_was_told_it(library, export):
    listed = [
        element("heading", "Sign <image> up", (10, 0)),
        element("static", "Name:", (10, 30)),
        element("entry", "", (80, 30), label="Name:", text="old", editable=True),
        element("check box", "Urgent", (10, 60), checked=True),
        element("button", "Bold", (10, 90), inside=[("tool bar", "Format")]),
    ]
    filling = ("click (90, 40)", {"command": 'fill "Name" with: Ada'}), ("type text: Ada", {"continues": True})
    run_of(library, "Sign Ada up", *filling, listed=listed)
    rows, left_out, _ = export(READER)
    assert (lines(rows), left_out) == (['fill "Name" with: Ada', "finish"], {})
    assert rows[1][0].count("Ada") == 2
    assert rows[0][0].endswith('On the screen:\nSign \\u003cimage> up\nfield "Name": old\ncheckbox "Urgent": ticked')
    bounded = ScreenText(Style(screen_items=2)).of(screen(), WINDOW, listed)
    assert bounded[1:] == ['field "Name": old', 'checkbox "Urgent": ticked', "and 2 more"]


def test_a_recording_with_no_controls_has_its_screen_read_from_the_frames(library, export):
    recorded(library, "Go on", ("press key: tab", {"frame": screen(("Total: 48213", 20, 20))}))
    assert export(READER)[0][0][0].endswith("On the screen:\nTotal: 48213")


def test_what_a_person_showed_in_a_run_is_learnt_after_that_runs_steps_and_is_no_ending(library, export, tmp_path):
    run = run_of(library, "Save it", ("press key: a", {}), ("wait", {}), evidence=None)
    corrections.keep(library, recorded(Library(tmp_path / "aside"), "Save it", "hotkey (ctrl, s)"), run.id, 1)
    [(prompt, reply)] = export()[0]
    assert ("1. press key: a" in prompt, "wait" in prompt, reply.endswith("hotkey (ctrl, s)")) == (True, False, True)
