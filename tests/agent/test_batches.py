"""Several actions in one reply of pcagent's own planner, with stand-ins for the model and the desktop."""

from dataclasses import replace

import pytest

from pcagent.core.screen import Crash
from tests.support.servers import pictures_in
from tests.support.stand_in_desktop import DIALOG, StandInDesktop


@pytest.fixture
def desktop():
    return StandInDesktop()


def batch(*actions):
    return "Thought: I see it all.\n" + "\n".join(f"Action: {action}" for action in actions)


def run(desktop, model, **options):
    return desktop.run(options=options, base_url=model.url, model=model.name, coordinates="pixels")


def test_a_batch_that_ends_in_finish_is_looked_at_once(desktop, model):
    model.replies += [batch("click (100, 50)", "type text: Ada", "finish"), batch("finish")]
    episode = run(desktop, model)
    assert (desktop.done, episode.end.outcome) == (["click (100, 50)", "type text: Ada"], "finished")
    assert (len(model.requests), "Did: type text: Ada" in model.said(1)) == (2, True)


@pytest.mark.parametrize(
    "replies", [[batch("hotkey (ctrl, s)", "finish")], [batch("hotkey (ctrl, s)"), batch("finish")]]
)
def test_no_second_look_is_asked_for_where_what_is_expected_holds(desktop, model, tmp_path, replies):
    desktop.effects["hotkey (ctrl, s)"] = lambda: (tmp_path / "saved").write_text("it")
    model.replies += replies
    episode = run(desktop, model, expects=[f"file:{tmp_path / 'saved'}"])
    assert (episode.end.evidence, len(model.requests)) == ("saved was written", len(replies))


@pytest.mark.parametrize(
    ("effect", "second", "why"),
    [
        (StandInDesktop.open_dialog, "type text: Ada", 'Another dialog has come to the front: "Are you sure?"'),
        (lambda desktop: desktop.paint((280, 40, 320, 60)), "click (300, 50)", "has changed at that point"),
        (lambda desktop: None, "type value: missing", "There is no value named missing"),
    ],
)
def test_a_batch_stops_at_the_first_action_that_fails_or_meets_a_surprise(desktop, model, effect, second, why):
    desktop.effects["click (100, 50)"] = lambda: effect(desktop)
    model.replies += [batch("click (100, 50)", second, "press key: enter"), batch("fail")]
    run(desktop, model)
    assert (desktop.done, why in model.said(1)) == (["click (100, 50)"], True)


def test_a_batch_goes_on_where_it_has_just_typed_and_after_a_dialog_has_closed(desktop, model):
    main = desktop.window
    desktop.open_dialog()
    desktop.effects["type text: Ada"] = lambda: desktop.paint((80, 40, 120, 60))
    desktop.effects["press key: enter"] = lambda: setattr(desktop, "window", main)
    actions = ["click (100, 50)", "type text: Ada", "triple click (101, 50)", "press key: enter", "type text: more"]
    model.replies += [batch(*actions), batch("fail")]
    run(desktop, model)
    assert desktop.done == actions


@pytest.mark.parametrize(("title", "goes_on"), [("are you sure...", True), ("Rename", False)])
def test_a_batch_goes_on_only_in_the_dialog_that_it_waits_for(desktop, model, monkeypatch, title, goes_on):
    monkeypatch.setattr("pcagent.workflow.commands.WINDOW_SECONDS", 0.1)
    desktop.effects["press key: f2"] = desktop.open_dialog
    desktop.effects["type text: Ada"] = lambda: setattr(desktop, "window", replace(DIALOG, id=3))
    actions = ["press key: f2", f'wait for "{title}"', "type text: Ada", "press key: enter"]
    model.replies += [batch(*actions), batch("fail")]
    run(desktop, model)
    assert desktop.done == ["press key: f2", "type text: Ada"][: 1 + goes_on]
    assert "add its point" not in model.said(1)


@pytest.mark.parametrize("was_there", [True, False])
def test_a_batch_goes_on_in_the_dialog_that_another_goes_back_to(desktop, model, was_there):
    desktop.window, desktop.behind = replace(DIALOG, id=3), [DIALOG] if was_there else []
    desktop.effects["press key: enter"] = desktop.open_dialog
    model.replies += [batch("press key: enter", "type text: Ada"), batch("fail")]
    run(desktop, model)
    assert ("type text: Ada" in desktop.done) == was_there


def test_a_program_that_keeps_crashing_is_not_opened_for_ever(desktop, model):
    crash, reopened = Crash("Editor", desktop.window.pid), []
    desktop.effects["press key: enter"] = lambda: desktop.crashed.extend([Crash("Unused", 99), crash])
    desktop.reopen = lambda it: reopened.append(it) or desktop.crashed.append(it) or True
    model.replies += [batch("press key: enter", "type text: Ada"), batch("fail")]
    run(desktop, model)
    assert (reopened, desktop.done) == ([crash] * 3, ["press key: enter"])
    assert "does so no more" in model.said(1)


def test_a_point_is_not_clicked_in_a_window_that_came_while_the_model_was_thinking(desktop, model):
    model.replies += [lambda _: desktop.open_dialog() or batch("click (100, 50)"), batch("fail")]
    run(desktop, model)
    assert (desktop.done, "has come to the front" in model.said(1)) == ([], True)


def test_nothing_of_a_batch_is_done_unless_all_of_it_can_be_read(desktop, model):
    model.replies += [
        batch("type text: a", "jump"),
        batch("type text: b\nThought: It is done.", "finish"),
        batch("fail"),
    ]
    run(desktop, model)
    assert desktop.done == []


def test_a_zoom_is_answered_with_the_frames_own_pixels_and_sends_no_input(model):
    desktop = StandInDesktop((3840, 2160))
    desktop.paint((200, 200, 299, 299), "red")
    model.replies += [batch("zoom (9000, 1) to (9001, 2)"), batch("zoom (100, 100) to (200, 150)"), batch("fail")]
    episode = run(desktop, model)
    zoomed = pictures_in(model.requests[2])[-1]
    assert ("No part of the screen" in model.said(1), zoomed.size, len(episode.steps)) == (True, (1280, 640), 1)
    assert [zoomed.getpixel((x, 320))[1] < 50 for x in (620, 660)] == [True, False]
