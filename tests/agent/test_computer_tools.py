"""The makers' computer tools: their real SDKs and the real loop, between stand-ins for their servers and a desktop."""

import json
from dataclasses import dataclass

import pytest

from pcagent.app import running
from pcagent.core.errors import UserError
from pcagent.models import computer, remote
from pcagent.models.anthropic import NOT_EXECUTED
from tests.support.makers import MAKERS, Anthropic, Gemini, OpenAI
from tests.support.stand_in_desktop import StandInDesktop


@dataclass
class Words:
    """The same actions in each maker's words, on a screen of 1000x500."""

    provider: str

    def click(self, x, y, **more):
        return {
            "anthropic": ("left_click", {"coordinate": [x, y]}),
            "openai": ("click", {"x": x, "y": y, "button": "left", **more}),
            "gemini": ("click", {"x": x, "y": 2 * y, **more}),
        }[self.provider]

    def type(self, text):
        return "type", {"text": text}

    @property
    def screenshot(self):
        return "take_screenshot" if self.provider == "gemini" else "screenshot", {}


@pytest.fixture(params=MAKERS)
def maker(request, monkeypatch):
    with request.param().named_in(monkeypatch) as server:
        server.words = Words(server.provider)
        yield server


def only(*makers):
    return pytest.mark.parametrize("maker", makers, indirect=True)


@pytest.fixture
def desktop():
    return StandInDesktop()


def is_marked(picture, count):
    """Whether it shows the effect of that many inputs, and of no more."""
    marks = [picture.convert("L").getpixel((20 * number + 6, 493)) < 128 for number in (count, count + 1)]
    return marks == [count > 0, False]


def test_a_batch_costs_one_call_and_is_answered_with_the_screen_after_it(maker, desktop):
    say = maker.words
    maker.replies += [["I fill it in.", say.click(100, 50), say.type("Ada"), say.click(300, 200)], "DONE: It is 42."]
    episode = desktop.run("Fill it", model=maker.model, prices={maker.model: {"input": 1000, "output": 0}})

    assert desktop.done == ["click (100, 50)", "type text: Ada", "click (300, 200)"]
    assert (episode.end.outcome, episode.answer, episode.steps[0].thought) == ("finished", "It is 42.", "I fill it in.")
    assert ("Task: Fill it" in maker.said(0), is_marked(maker.pictures(0)[0], 0)) == (True, True)
    assert is_marked(maker.pictures(1)[-1], 3)
    [spent] = episode.end.spent
    assert (spent.usage.calls, spent.usage.cached_tokens, spent.cost) == (2, 120, 0.2)
    assert f"{maker.model}: 2 calls, 200 tokens in (120 cached) and 20 out; cost 0.2000." in desktop.said[-1]


@pytest.mark.parametrize(
    ("maker", "calls", "done"),
    [
        (
            Anthropic,
            [
                ("triple_click", {"coordinate": [10, 20], "text": "shift+Control_L"}),
                ("mouse_move", {"coordinate": [30, 40]}),
                ("right_click", {}),
                ("left_mouse_down", {}),
                ("mouse_move", {"coordinate": [50, 60]}),
                ("left_mouse_up", {}),
                ("left_click_drag", {"start_coordinate": [1, 2], "coordinate": [3, 4]}),
                ("scroll", {"scroll_direction": "down", "scroll_amount": 3, "text": "ctrl"}),
                ("key", {"text": "ctrl+Page_Down", "repeat": 2}),
                ("key", {"text": "KP_Add"}),
                ("hold_key", {"text": "Down", "duration": 2}),
                ("wait", {"duration": 0}),
            ],
            "ctrl+shift+triple click (10, 20); scroll (0, 0) at (30, 40); right click (30, 40); "
            "drag from (30, 40) to (50, 60); drag from (1, 2) to (3, 4); ctrl+scroll (0, -3) at (3, 4); "
            "hotkey (ctrl, pagedown) x2; press key: +; press key: down for 2 s; wait",
        ),
        (
            OpenAI,
            [
                ("click", {"x": 10, "y": 20, "button": "wheel", "keys": ["CTRL"]}),
                ("click", {"x": 10, "y": 20, "button": "back"}),
                ("double_click", {"x": 30, "y": 40, "keys": None}),
                ("move", {"x": 50, "y": 60}),
                ("drag", {"path": [{"x": 1, "y": 2}, {"x": 9, "y": 9}, {"x": 3, "y": 4}]}),
                ("scroll", {"x": 5, "y": 6, "scroll_x": -10, "scroll_y": 600}),
                ("keypress", {"keys": ["SHIFT", "CTRL", "ARROWDOWN"]}),
                ("wait", {}),
            ],
            "ctrl+middle click (10, 20); hotkey (alt, left); double click (30, 40); scroll (0, 0) at (50, 60); "
            "drag from (1, 2) to (3, 4); scroll (-1, -6) at (5, 6); hotkey (ctrl, shift, down); wait",
        ),
        (
            Gemini,
            [
                ("key_down", {"key": "Shift"}),
                ("click", {"x": 999, "y": 500}),
                ("key_up", {"key": "Shift"}),
                ("key_down", {"key": "ArrowLeft"}),
                ("wait", {"seconds": 3}),
                ("key_up", {"key": "ArrowLeft"}),
                ("mouse_down", {"x": 10, "y": 20}),
                ("mouse_up", {"x": 30, "y": 40}),
                ("drag_and_drop", {"start_x": 1, "start_y": 2, "end_x": 3, "end_y": 4}),
                ("drag_and_drop", {"x": 5, "y": 6, "destination_x": 7, "destination_y": 8}),
                ("scroll", {"x": 5, "y": 6, "direction": "up"}),
                ("type", {"text": " a", "press_enter": True}),
                ("hotkey", {"keys": ["Control", "+"]}),
            ],
            "shift+click (999, 250); press key: left for 3 s; drag from (10, 10) to (30, 20); "
            "drag from (1, 1) to (3, 2); drag from (5, 3) to (7, 4); scroll (0, 3) at (5, 3); "
            'type json: " a"; press key: enter; hotkey (ctrl, +)',
        ),
    ],
    indirect=["maker"],
)
def test_each_of_a_makers_actions_is_carried_out(maker, desktop, calls, done):
    maker.replies += [calls, "DONE"]
    assert desktop.run(model=maker.model).end.outcome == "finished"
    assert "; ".join(desktop.done) == done


@pytest.mark.parametrize(
    ("maker", "model", "tool", "sent"),
    [
        (Anthropic, "claude-opus-5-6", "computer_toolset_20260801", (1920, 1080)),
        (Anthropic, "claude-sonnet-4-6", "computer_20251124", (1366, 768)),
        (Anthropic, "claude-haiku-4-5", "computer_20250124", (1366, 768)),
        (OpenAI, "gpt-6-sol", "computer", (1600, 900)),
        (OpenAI, "computer-use-preview", "computer_use_preview", (1600, 900)),
    ],
    indirect=["maker"],
)
def test_a_models_name_chooses_its_tool_and_the_size_of_its_pictures(maker, model, tool, sent):
    desktop = StandInDesktop((2560, 1440))
    maker.replies += [[maker.words.click(sent[0] // 2, sent[1] // 2)], "DONE"]
    desktop.run(model=f"{maker.provider}:{model}")
    assert (maker.requests[0]["tools"][0]["type"], maker.pictures(0)[0].size) == (tool, sent)
    assert desktop.done == ["click (1280, 720)"]


def test_a_model_that_is_not_in_the_table_gets_the_tool_only_on_request(maker, desktop):
    maker.replies += ["Action: fail", "FAILED: It is not there."]
    desktop.run(model=f"{maker.provider}:new")
    end = desktop.run(model=f"{maker.provider}:new", dialect="native").end
    assert ["tools" in request for request in maker.requests] == [False, True]
    assert (end.outcome, end.reason) == ("failed", "FAILED: It is not there.")
    with pytest.raises(UserError, match="anthropic:"):
        desktop.run(model="ollama:new", dialect="native")


@pytest.mark.parametrize("trouble", ["Are you sure?", "outside the screen"])
def test_a_batch_stops_at_a_dialog_or_a_bad_point_and_the_model_is_told(maker, desktop, trouble):
    say = maker.words
    second = say.click(5000, 50) if "outside" in trouble else say.type("Ada")
    desktop.effects["click (100, 50)"] = desktop.open_dialog
    maker.replies += [[say.click(100, 50), second, say.type("Lovelace")], "FAILED: No."]
    desktop.run(model=maker.model)
    assert (desktop.done, trouble in maker.said(1)) == (["click (100, 50)"], True)
    assert (NOT_EXECUTED if maker.provider == "anthropic" else "Not done") in maker.said(1)
    assert is_marked(maker.pictures(1)[-1], 1)


def test_a_cut_off_batch_is_not_begun_and_a_refusal_ends_the_run(maker, desktop):
    def refuse(_):
        maker.ending = maker.refusal
        return "That is not allowed."

    maker.replies, maker.ending = (
        [[maker.words.type("Dear Bar")], [maker.words.type("Dear Barbara")], refuse],
        maker.cut_off,
    )
    end = desktop.run(model=maker.model).end
    assert (desktop.done, "cut off" in maker.said(1)) == (["type text: Dear Barbara"], True)
    assert (end.outcome, "It refused" in end.reason, end.spent[0].usage.calls) == ("failed", True, 3)


@only(Anthropic)
def test_a_zoom_shows_the_frames_own_pixels_and_is_no_step(maker):
    desktop = StandInDesktop((3840, 2160))
    desktop.paint((200, 200, 299, 299), "red")
    maker.replies += [[("zoom", {"region": [100, 100, 200, 150]})], "DONE"]
    episode = desktop.run(model=maker.model)
    [zoomed] = maker.pictures(1)
    assert (zoomed.size, len(episode.steps)) == ((1920, 960), 1)
    assert [zoomed.getpixel((x, 480))[1] < 50 for x in (930, 990)] == [True, False]


def test_a_screenshot_is_taken_afresh_and_looking_for_ever_ends_the_run(maker, desktop):
    maker.replies += [lambda _: desktop.paint((0, 0, 50, 50)) or [maker.words.screenshot]] * 20
    episode = desktop.run(model=maker.model)
    assert [maker.pictures(index)[0].getpixel((9, 9))[0] < 50 for index in (0, 1)] == [False, True]
    assert (episode.end.outcome, episode.steps, len(maker.requests)) == ("stuck", [], 12)


@only(OpenAI, Gemini)
@pytest.mark.parametrize(("answers", "done"), [("y\n", ["click (100, 50)"]), ("n\n", []), (None, [])])
def test_a_makers_safety_check_is_put_to_the_person_and_acknowledged_only_on_a_yes(maker, desktop, answers, done):
    maker.replies += [[maker.words.click(100, 50, warning="This accepts the terms.")], "DONE"]
    end = desktop.run(answers=answers, options={"allow": ["", "terms"]}, model=maker.model).end
    assert (desktop.done, end.outcome) == (done, "finished" if done else "stopped")
    assert "This accepts the terms." in (desktop.said[0] if answers else end.reason)
    assert ["acknowledge" in json.dumps(request) for request in maker.requests] == [False, *[True] * len(done)]


@only(Gemini)
def test_a_safety_check_that_never_came_up_is_not_acknowledged(maker, desktop):
    desktop.effects["click (100, 50)"] = desktop.open_dialog
    maker.replies += [[maker.words.click(100, 50), maker.words.click(300, 50, warning="It pays.")], "DONE"]
    assert desktop.run(answers="y\n", model=maker.model).end.outcome == "finished"
    assert ("acknowledge" in json.dumps(maker.requests), "was NOT done" in maker.said(1)) == (False, True)


@only(Anthropic)
def test_a_question_in_words_goes_to_the_person_and_other_words_finish_nothing(maker, desktop):
    maker.replies += ["CONFIRM: May I accept the cookies?", *["I would rather not."] * 3]
    end = desktop.run(answers="y\n", model=maker.model).end
    assert ("May I accept the cookies?" in desktop.said[0], "The person agrees" in maker.said(1)) == (True, True)
    assert (end.outcome, "I would rather not." in end.reason) == ("failed", True)


@only(Anthropic)
def test_consent_and_secrets_hold_inside_a_batch(maker, desktop, monkeypatch):
    monkeypatch.setenv("PIN", "hunter2")
    desktop.label = "Delete"
    maker.replies += [[maker.words.type("{{PIN}}")], [maker.words.type("a"), maker.words.click(100, 50)]]
    end = desktop.run(options={"secrets": ["PIN"]}, model=maker.model).end
    assert (desktop.done, '--allow "delete"' in end.reason) == (["type text: hunter2", "type text: a"], True)
    assert ("{{PIN}}" in maker.said(0), "hunter2" in json.dumps(maker.requests)) == (True, False)


def test_a_conversation_only_grows_until_it_begins_again_from_the_models_note(maker, desktop, monkeypatch):
    monkeypatch.setattr(computer, "MAX_PICTURES", 3)
    maker.replies += [[maker.words.type(f"word{number}")] for number in range(3)]
    maker.replies += [["Note: the code is 4711.", maker.words.type("word3")], "DONE"]
    assert desktop.run(model=maker.model).end.outcome == "finished"
    assert [len(maker.pictures(index, new=False)) for index in range(5)] == [1, 2, 3, 4, 1]
    assert ["will be dropped" in maker.said(index) for index in range(5)] == [False, False, False, True, False]
    assert all(text in maker.said(4) for text in ("Task: Go", "- the code is 4711.", "type text: word0"))
    if maker.provider == "anthropic":
        marked = ["cache_control" in message["content"][-1] for message in maker.requests[2]["messages"]]
        assert marked == [False, False, True, False, True]


def test_an_outage_is_sat_out_and_a_spent_budget_is_resumed(maker, desktop, monkeypatch):
    monkeypatch.setattr(remote, "RETRIES", 0)
    monkeypatch.setattr("pcagent.agent.loop.OUTAGE_POLL_SECONDS", 0)
    say = maker.words
    maker.replies += [[say.type("one")], (503, {}), [say.type("two"), say.type("never")], [say.type("three")], "DONE"]
    assert desktop.run(options={"max_steps": 2}, model=maker.model).end.outcome == "stuck"
    episode = desktop.run(resumes=running.resumable("Go"), model=maker.model)
    assert (episode.end.outcome, desktop.done) == ("finished", [f"type text: {n}" for n in ("one", "two", "three")])
    assert all(text in maker.said(3) for text in ("type text: two", "has been resumed"))
