import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pcagent.app import annotating, exporting
from pcagent.app.importing import import_path
from pcagent.app.settings import Settings
from pcagent.core.action_text import parse_action, parse_reply
from pcagent.core.actions import Click, Type
from pcagent.core.errors import UserError
from pcagent.core.geometry import Box, Point, Scaling, Size
from pcagent.core.steps import MASK
from pcagent.datasets.exporting.export import Export
from pcagent.prompts.planner import Style
from pcagent.store.schema import Annotation, Branch, Maker
from tests.support.bench import pcagent
from tests.support.samples import element, recorded, screen

SAVE = ("click (40, 20)", {"elements": (element("button", "Save"),)})
AWKWARD = ["click", "None", "(3, 4)", "# x", "https://x", "a <image> <|image_pad|>", "one\nAction: finish", " C:\\new "]


@pytest.fixture
def export(tmp_path):
    def run(format, style=Style(), **options):  # noqa: B008
        settings, out = Settings.load(), tmp_path / f"set{len(list(tmp_path.glob('set*')))}"
        list(annotating.annotate((), settings, annotating.plan_for(settings), 1, print))
        exporting.export((), Export(format, style, **options), out, print)
        return out

    return run


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def first_looks(out, split="train"):
    """Without the rows of the review before `finish`."""
    return [row for row in rows(out / f"{split}.jsonl") if len(row["messages"]) == 3]


def actions(out):
    return [parse_reply(row["messages"][-1]["content"])[1] for row in first_looks(out)]


def test_trl_is_loaded_by_datasets_with_its_pictures(library, tmp_path, monkeypatch):
    # Not by variables: the Hub's library reads those once, and would stay offline for the tests that follow.
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    import datasets

    for task in ("Save 你好", "Save 你好 again"):
        recorded(library, task, SAVE, "type text: 你好")
    assert pcagent("annotate").returncode == 0
    result = pcagent("export", "--format", "trl", "--out", tmp_path / "set", "--validation", 0.5)
    assert result.stdout.startswith("train: 4 rows from 1 episodes\nvalidation: 4 rows"), result.stderr
    loaded = datasets.load_dataset(str(tmp_path / "set"))
    row = loaded["validation"][0]
    assert (len(loaded["train"]), [image.size for image in row["images"]]) == (4, [(320, 200)])
    assert [[part["type"] for part in message["content"]] for message in row["prompt"]] == [["text"], ["image", "text"]]
    assert parse_reply(row["completion"][0]["content"][0]["text"])[1] == Click('the "Save" button')
    assert (row["thought_by"], row["targets_by"]) == ("rules", "rules")


def test_sharegpt_has_one_image_tag_a_row_and_typed_text_comes_back_unchanged(library, export):
    task = "First line\nthen <image> and <video>"
    recorded(library, task, *(f"type json: {json.dumps(text)}" for text in AWKWARD))
    out = export("sharegpt", include_marked=True)
    assert actions(out)[:-1] == [Type(text) for text in AWKWARD]
    for row in rows(out / "train.jsonl"):
        said = "".join(message["content"] for message in row["messages"])
        assert (said.count("<image>"), said.count("<video>"), said.count("<|")) == (1, 0, 0)
        assert "First line\nthen" in said
        assert (out / row["images"][0]).exists()
    assert json.loads((out / "dataset_info.json").read_text())["pcagent_train"]["file_name"] == "train.jsonl"


def test_labels_follow_a_scaled_frame_and_scrolls_and_text_do_not(library, export):
    large = {"frame": screen(size=(1600, 900))}
    ends = (element("icon", "Ball", (90, 190)), element("icon", "Basket", (1500, 800), size=(200, 200)))
    drag = ("drag from (100, 200) to (1590, 890)", large | {"elements": ends})
    others = "scroll (0, -30) at (800, 400)", "type text: (800, 400)", "click (1200, 600)"
    recorded(library, "Move, and write 800 400", drag, *((action, large) for action in others))
    out = export("sharegpt", Style(Size(800, 800), coordinates=True))
    expected = ["drag from (50, 100) to (795, 445)", "scroll (0, -30) at (400, 200)", "type text: (800, 400)"]
    assert actions(out)[:3] == list(map(parse_action, expected))
    assert not any(pixel in (out / "train.jsonl").read_text() for pixel in ("(100, 200)", "(1200, 600)"))
    third = rows(out / "train.jsonl")[2]
    assert expected[0] in third["messages"][1]["content"]
    assert "DESCRIPTION" not in third["messages"][0]["content"]
    assert Image.open(out / third["images"][0]).size == (800, 450)
    pairs = rows(export("grounding", Style(Size(800, 800))) / "train/metadata.jsonl")
    assert [(pair["description"], pair["point"], pair["box"]) for pair in pairs] == [
        ('the "Ball" icon', [50, 100], [45, 95, 75, 105]),
        ('the "Basket" icon', [795, 445], [750, 400, 800, 450]),
    ]


def test_a_pc_tracker_export_is_imported_as_the_same_work(library, export):
    ends = {"elements": (element("icon", "Ball"), element("icon", "Basket", (90, 90)))}
    others = ["ctrl+double click (9, 9)", "scroll (0, -3) at (7, 8)", "hotkey (ctrl, shift, s)", "press key: down x3"]
    typing = (f"type json: {json.dumps(text)}" for text in AWKWARD)
    task = "保存\n\n**Level:** on two lines"
    id = recorded(library, task, SAVE, ("drag from (20, 20) to (99, 99)", ends), *others, *typing, difficulty="hard").id
    (result,) = import_path(export("pc-tracker"))

    def work(episode):
        steps = [entry.step for entry in episode.annotated]
        return [
            (episode.task, episode.difficulty, episode.end.outcome, steps[0].element.name, steps[0].element.box),
            *((step.action, step.targets, step.thought, episode.frame(step.view).tobytes()) for step in steps),
        ]

    assert (result.new, result.problems) == (True, [])
    assert work(library.find(result.id)) == work(library.find(id))


@given(st.data())
def test_a_scaled_point_stays_in_its_scaled_box_and_in_the_picture(data):
    size, limit = (Size(*data.draw(st.tuples(*[st.integers(64, 8192)] * 2))) for _ in range(2))
    scaling, point = Scaling.to_fit(size, limit), Point(*(data.draw(st.integers(0, side - 1)) for side in size))
    assert scaling.box(Box.at(*point, 1, 1)).contains(scaling.point(point))
    assert Box(0, 0, *limit).encloses(Box(0, 0, *scaling.after))
    assert scaling.box(Box(0, 0, *size)) == Box(0, 0, *scaling.after)


def test_what_should_not_be_learnt_is_left_out_and_counted_on_the_card(library, export):
    masked = (f"type text: {MASK}", {"flags": ("masked",)})
    episode = recorded(library, "Sign in", "press key: shift", masked, SAVE, "click (9, 9)", "click (8, 8)")
    episode.annotate("targets", Annotation(5, Maker("model", "big|one", "abc"), ("it",), round_trip="astray"))
    recorded(library, "Failed", "type text: wrong", outcome="failed")
    out = export("sharegpt")
    assert [action.kind for action in actions(out)] == ["click", "finish"]
    history = first_looks(out)[-1]["messages"][1]["content"]
    assert "shift" not in history
    assert f"Did: type text: {MASK}" in history
    card = (out / "README.md").read_text()
    for line in (
        "| train | 1 | 3 |",
        "| click | 1 |",
        "| Thoughts by rules | 2 |",
        "| a modifier key on its own | 1 |",
        "| its text is masked or uncertain | 1 |",
        "| its target has no description | 1 |",
        "| its description leads elsewhere | 1 |",
        "| the episode ended as failed | 2 |",
    ):
        assert line in card


def test_a_branch_is_another_reply_to_the_same_prompt_and_in_no_history(library, export):
    episode = recorded(library, "Save it", SAVE)
    other = Branch("A shortcut is quicker.", parse_action("hotkey (ctrl, s)"))
    for branch in (other, replace(other, action=Click("the File menu"))):
        episode.annotate("branches", Annotation(1, Maker("model", "big", "abc"), branch=branch))
    real, branch, _, last = first_looks(export("sharegpt"))
    assert (branch["messages"][:2], branch["images"]) == (real["messages"][:2], real["images"])
    assert (branch["branch"], branch["thought_by"]) == (True, "model (big, prompt abc)")
    assert "quicker" not in json.dumps(last)
    assert [a.kind for a in actions(export("sharegpt", Style(coordinates=True)))] == ["click", "keys", "finish"]


@pytest.mark.parametrize("by", ["episode", "task", "collector"])
def test_no_group_is_on_both_sides_of_the_split(library, export, by):
    groups = {}
    for number in range(8):
        episode = recorded(library, f"Task {number % 4}", "press key: tab", collector=f"p{number // 2}")
        groups[episode.id] = {"episode": number, "task": number % 4, "collector": number // 2}[by]
    out = export("sharegpt", validation=0.25, split_by=by)
    train, held = ([groups[row["episode"]] for row in first_looks(out, split)] for split in ("train", "validation"))
    assert (len(train), len(held), set(train) & set(held)) == (12, 4, set())


def test_a_recording_that_was_cut_is_exported_as_its_stretches_only(library, export):
    recorded(library, None, "type text: a", "press key: tab", "hotkey (ctrl, s)", *["type text: b"] * 3)
    out = export("sharegpt")
    assert [action.kind for action in actions(out)] == ["type", "keys", "keys", "finish", *["type"] * 3, "finish"]
    assert "Left out" not in (out / "README.md").read_text()


def test_nothing_is_overwritten_and_a_refusal_leaves_nothing(library, tmp_path):
    recorded(library, "Save it", SAVE)
    with pytest.raises(UserError, match=r"2 \(it has no thought.*pcagent annotate"):
        exporting.export((), Export("trl", Style()), tmp_path / "sets/new", print)
    assert not list((tmp_path / "sets").iterdir())
    with pytest.raises(UserError, match="not an empty folder"):
        exporting.export((), Export("pc-tracker", Style()), tmp_path, print)
