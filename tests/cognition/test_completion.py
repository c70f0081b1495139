import base64
import io

import pytest
from PIL import Image

from pcagent.core.errors import UserError
from pcagent.core.steps import MASK
from pcagent.store.schema import RULES, Annotation, Maker
from tests.support.samples import element, recorded, screen
from tests.support.servers import completion, text_of
from tests.support.teacher import kind_of

BUTTONS = screen(("Cancel", 20, 20), ("Proceed", 200, 150))
PROCEED = (
    "click (230, 160)",
    {"frame": BUTTONS, "elements": (element("button", "Proceed", (195, 145), size=(90, 30)),)},
)


def asked(model, kind):
    return [text_of(request) for request in model.requests if kind_of(request) == kind]


def pictures(request):
    urls = [part["image_url"]["url"] for part in request["messages"][0]["content"] if "image_url" in part]
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB") for url in urls]


def has_red(picture):
    return any(r > 180 and g < 80 and b < 100 for _, (r, g, b) in picture.getcolors(1 << 20))


def first(library):
    return library.find("latest").annotated[0]


def test_a_target_is_described_from_marked_pictures_and_found_again_on_the_unmarked_one(library, model, annotate):
    recorded(library, "Go on", PROCEED)
    assert annotate(point=['<point x="72" y="80">']) == []
    entry, (describe, check, point, *_) = first(library), model.requests
    assert (entry.step.targets, entry.round_trip) == (("the button number 1",), "confirmed")
    assert (entry.targets_by.by, entry.targets_by.model, len(entry.targets_by.prompt_hash)) == ("model", "stand-in", 12)
    assert [has_red(picture) for picture in pictures(describe) + pictures(point)] == [True, False, False]
    assert 'the button "Proceed"' in text_of(describe)
    assert "the button number 1" in text_of(check)
    assert text_of(point) == "Point to the button number 1"


@pytest.mark.parametrize(
    ("check", "rewrite", "target", "verdict"),
    [
        ('The "Proceed" button.', "", 'the "Proceed" button', "confirmed"),
        ('the "Cancel" button', 'Description: the "Proceed" button', 'the "Proceed" button', "confirmed"),
        ('the "Cancel" button', '"Cancel" at the top left', '"Cancel" at the top left', "astray"),
        ("the cog icon", "", "the cog icon", "unchecked"),
    ],
)
def test_the_round_trip_by_ocr_confirms_rewrites_flags_or_cannot_tell(
    library, annotate, check, rewrite, target, verdict
):
    recorded(library, "Go on", PROCEED)
    assert annotate(ocr=True, check=[check], rewrite=[rewrite]) == []
    assert (first(library).step.targets, first(library).round_trip) == ((target,), verdict)


@pytest.mark.parametrize("answer", ["OK", "**ok.**", "Yes, that is right.", "The description is correct.", "正确"])
def test_an_approval_keeps_the_description(library, annotate, answer):
    recorded(library, "Go on", PROCEED)
    annotate(check=[answer])
    assert first(library).step.targets == ("the button number 1",)


@pytest.mark.parametrize("answer", ['"OK" button at the left', "OK button", '"Yes" in the dialog', "Correct All link"])
def test_a_correction_that_begins_like_an_approval_is_a_correction(library, annotate, answer):
    recorded(library, "Go on", PROCEED)
    annotate(check=[answer])
    assert first(library).step.targets == (answer,)


@pytest.mark.parametrize(
    "answer",
    [
        "Yes, but it is on the left.",
        "No, only the place is correct.",
        "OK\nThe label is wrong, though.",
        "Only the kind is right.",
        "The description is not accurate.",
        "Correct - except for the label",
        "是的，但位置不对。",
        "",
    ],
)
def test_a_verdict_with_a_reservation_is_neither_an_approval_nor_a_description(library, annotate, answer):
    recorded(library, "Go on", PROCEED)
    annotate(check=[answer, better := 'the "This is correct" box that is right of the list'])
    assert first(library).step.targets == (better,)


@pytest.mark.parametrize("box", [{"at": (0, 0), "size": (320, 200)}, {"at": (230, 160), "size": (1, 1)}])
def test_a_box_that_is_vast_or_unknown_is_not_drawn_and_convicts_no_description(library, model, annotate, box):
    recorded(library, "Go on", ("click (230, 160)", {"elements": (element("panel", **box),)}))
    annotate(point=['<point x="78" y="80">'])
    assert first(library).round_trip == "unchecked"
    assert not has_red(pictures(model.requests[0])[0].crop((0, 0, 200, 200)))


def test_both_ends_of_a_drag_are_described(library, model, annotate):
    recorded(library, "Move it", "drag from (10, 10) to (200, 100)")
    annotate(target=["the ball", "the basket"])
    assert first(library).step.targets == ("the ball", "the basket")
    assert ["start of a drag" in text for text in asked(model, "target")] == [True, False]


def test_thoughts_come_in_order_from_the_past_and_the_next_few_and_include_the_ending(library, model, annotate):
    recorded(library, "Count", "press key: shift", *(f"type text: t{n}" for n in range(1, 7)))
    annotate(thought=[f"Idea {n}." for n in range(1, 8)])
    third = asked(model, "thought")[2]
    assert all(text in third for text in ("Idea 1.", "Idea 2.", "Your next action: type text: t3", "t6"))
    assert "shift" not in third
    assert "t5" not in asked(model, "thought")[0]
    entries = library.find("latest").annotated
    assert [entry.step.thought for entry in entries] == [None, *(f"Idea {n}." for n in range(1, 8))]
    assert entries[-1].step.action.kind == "finish"


def test_the_look_ahead_hides_labels_that_have_not_come_up_and_never_shows_the_ending(library, model, annotate):
    recorded(library, "Print the map", "press key: tab", "click (5, 5)", "click (9, 9)")
    annotate(target=['the "Print" button', 'the "Collate" box in the dialog'])
    start, _, last, _ = asked(model, "thought")
    assert '- click element: the "Print" button\n- click element: the "…" box in the dialog\n\n' in start
    assert "come after it" not in last


def test_a_note_is_invited_only_while_something_that_the_task_does_not_give_is_still_to_be_typed(
    library, model, annotate
):
    recorded(library, "Write Total and the total", "press key: tab", "type text: 48", "type text: Total")
    annotate()
    assert ["Note:" in text for text in asked(model, "thought")] == [True, False, False, False]


@pytest.mark.parametrize(
    ("bad", "objection"),
    [
        ("I click where the red circle is.", "red circle"),
        ("The button is marked in red.", "marked in red"),
        ("我点击红框里的按钮。", "红框"),
        ("The subsequent actions show that it is a search.", "later step"),
        ("The user clicks Proceed.", "as the person"),
        ("I click at (230, 160).", "pixels"),
        ("It will show that the total is 48213.", "appears only later"),
        ("I'm sorry, but I can't help with that.", "refused"),
        ((200, completion(None, "content_filter")), "refused"),
        ((200, completion("I see the", "length")), "cut off"),
        ("<think>Hm.</think> ", "empty"),
    ],
)
def test_a_thought_that_the_person_could_not_have_had_is_asked_again(library, model, annotate, bad, objection):
    recorded(library, "Copy the total", PROCEED, "type text: 48213")
    assert annotate(thought=[bad, "Thought: I go on.\nAction: finish"]) == []
    assert first(library).step.thought == "I go on."
    assert objection in asked(model, "thought")[1]


def test_a_fact_that_is_on_the_screen_or_a_mark_that_is_in_the_task_may_be_spoken_of(library, annotate):
    shown = ("press key: tab", {"frame": screen(("Total: 48213", 20, 20))})
    recorded(library, "Copy the total into the red box", shown, "type text: 48213")
    annotate(thought=[thought := "I read 48213, which goes into the red box."])
    assert first(library).step.thought == f"{thought} Note: 48213"


def test_the_language_follows_the_task(library, annotate):
    recorded(library, "把总数写下来", "press key: tab")
    annotate(with_model=False)
    assert first(library).step.thought == "当前窗口“Untitled 1 - Editor”。我按 tab。"
    annotate(thought=["I press tab.", "我按 Tab 键。"])
    assert first(library).step.thought == "我按 Tab 键。"


def test_a_step_with_no_usable_answer_is_reported_and_is_all_that_a_second_run_asks(library, model, annotate):
    recorded(library, "Write", "type text: a", "type text: b")
    (problem,) = annotate(thought=["Fine.", "", "", ""])
    assert "step 2 has no thought" in problem
    assert [bool(entry.step.thought) for entry in library.find("latest").annotated] == [True, False, True]
    model.requests.clear()
    assert annotate() == []
    assert len(model.requests) == 1
    assert not list(library.folder.rglob("answers.jsonl"))


def test_branches_are_added_up_to_the_number_asked_and_enter_no_history(library, model, annotate):
    recorded(library, "Write", "type text: a", "type text: b")
    annotate(boost=1, branch=["Thought: Done already.\nAction: finish", "Thought: There.\nAction: click (5, 5)"])
    annotate(boost=2)
    entries = library.find("latest").annotated
    assert [len(entry.branches) for entry in entries] == [2, 2, 2]
    assert {branch.action.target for branch, _ in entries[0].branches} == {"the other button"}
    assert not any("Another way" in text for text in asked(model, "thought"))
    assert all("Did: click" not in text for text in asked(model, "branch"))


def test_with_no_model_targets_come_from_elements_and_ocr_and_notes_from_the_facts(library, model, annotate):
    recorded(library, "Go on", PROCEED, ("click (50, 32)", {"frame": BUTTONS, "after": 0.2}), "click (300, 10)")
    annotate(with_model=False)
    entries = library.find("latest").annotated
    assert [entry.step.targets for entry in entries] == [('the "Proceed" button',), ('the "Cancel" text',), (), ()]
    assert entries[0].step.thought == '"Untitled 1 - Editor" is in front. I click the "Proceed" button.'
    assert {entry.thought_by for entry in entries} == {RULES}
    assert not model.requests


def test_a_model_replaces_rules_rules_never_replace_a_model_and_nothing_replaces_a_person(library, annotate):
    episode = recorded(library, "Go on", PROCEED, "type text: a")
    episode.annotate("thoughts", Annotation(2, Maker("person"), thought="Mine."))
    for with_model in (False, True, False):
        annotate(with_model=with_model, redo=True)
    entries = library.find("latest").annotated
    assert [entry.thought_by.by for entry in entries] == ["model", "person", "model"]
    assert entries[0].step.targets == ("the button number 1",)


def test_an_overridden_prompt_is_used_and_named_and_redo_replaces_only_its_work(library, model, annotate, tmp_path):
    recorded(library, "Go on", PROCEED)
    annotate()
    before = first(library)
    (tmp_path / "thought.txt").write_text("Write down what you are thinking about {{ task }}, briefly.")
    model.requests.clear()
    annotate(prompts=tmp_path)
    assert not model.requests
    annotate(prompts=tmp_path, redo=True)
    assert [text_of(request) for request in model.requests] == [
        "Write down what you are thinking about Go on, briefly."
    ] * 2
    assert first(library).thought_by.prompt_hash != before.thought_by.prompt_hash
    assert first(library).targets_by == before.targets_by


@pytest.mark.parametrize(("name", "problem"), [("thought.txt", "cannot be used"), ("thouhgt.txt", "not a prompt's")])
def test_a_broken_or_misnamed_prompt_is_refused_before_any_call(library, model, annotate, tmp_path, name, problem):
    recorded(library, "Go on", PROCEED)
    (tmp_path / name).write_text("{% if %}")
    with pytest.raises(UserError, match=problem):
        annotate(prompts=tmp_path)
    assert not model.requests


def test_text_stays_text_in_a_prompt(library, model, annotate):
    recorded(library, "Type {{ 7 * 7 }}\nand <image>", (f"type text: {MASK}", {"flags": ("masked",)}))
    annotate()
    assert "Type {{ 7 * 7 }}\nand \\u003cimage>" in asked(model, "thought")[0]
