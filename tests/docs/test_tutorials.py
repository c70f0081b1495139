"""Each tutorial's own commands, in order. The person is scripted, and the paid model is a stand-in."""

import csv
import json
import os
import re
from contextlib import closing
from urllib.request import urlopen

import pytest
from PIL import ImageOps

from pcagent.vision.ocr import read_line
from tests.docs.reader import Reader
from tests.support.bench import pcagent
from tests.support.makers import KEY, Anthropic
from tests.support.servers import red_dot_in


def customers(reader):
    """As the sample site lists them, oldest first."""
    with urlopen(f"http://127.0.0.1:{reader.port}/en") as page:
        return re.findall(r"<tr><td>(.*?)</td><td>(.*?)</td><td>(.*?)</td>", page.read().decode())[::-1]


@pytest.mark.long
def test_a_job_is_shown_once_and_repeated_for_a_table(bench, tmp_path):
    with closing(Reader("repeat-a-job.md", tmp_path, bench.environ)) as reader:
        reader.run()
        with reader.recording() as do:
            do("click element: the Name field", "type text: Nora Quist")
            do("click element: the Company field", "type text: Hooli")
            do("click element: the Country dropdown", "click element: the Canada option")
            do("click element: the Save button")
        reader.run()
        reader.run(status=1)
        assert customers(reader) == [("Nora Quist", "Hooli", "Canada")]

        reader.save_as("customers.csv")
        reader.run(status=1)
        table = reader.folder / "customers.csv"
        table.write_text(table.read_text().replace("Portugal", "Brazil"))
        reader.run()
        assert customers(reader)[1:] == [
            ("Ada King", "Globex", "Peru"),
            ("Hana Sato", "Acme", "Japan"),
            ("Rui Matos", "Wonka", "Brazil"),
        ]
        results = csv.DictReader((reader.folder / "results.csv").read_text(encoding="utf-8-sig").splitlines())
        assert [row["outcome"] for row in results] == ["finished"] * 3
        reader.run()
        assert reader.is_at_the_end


def test_a_models_run_becomes_a_workflow_that_needs_no_model_and_a_training_set(tmp_path, library):
    def read_the_number(_):
        [picture] = claude.pictures(-1)
        return read_line(ImageOps.expand(picture.crop(ImageOps.invert(picture).getbbox()), 20, "white"))

    def click_the_dot(_):
        return [("left_click", {"coordinate": list(red_dot_in(*claude.pictures(-1)))})]

    def fill_in_the_form(_):
        with reader.sandbox() as (_, grounder):
            name, company, save = (
                ("left_click", {"coordinate": list(grounder.locate(target).point)})
                for target in ("the Name field", "the Company field", "the Save button")
            )
        typing = [("type", {"text": text}) for text in ("Priya Okafor", "Umbrella")]
        return ["I fill in the form and save it.", name, typing[0], company, typing[1], save]

    claude = Anthropic()
    claude.replies += [read_the_number, click_the_dot, read_the_number, fill_in_the_form, "DONE"]
    environ = os.environ | {claude.url_variable: claude.root}
    with closing(claude), closing(Reader("give-a-task-to-a-model.md", tmp_path, environ, {"YOUR_KEY": KEY})) as reader:
        reader.run()
        doctor = reader.run()
        assert "ok   Sandbox: types any script" in doctor
        assert "no   This screen: There is no display" in doctor
        for _ in range(4):
            reader.run()
        assert customers(reader) == [("Priya Okafor", "Umbrella", ""), ("Lars Whitlock", "Initech", "")]
        assert (len(claude.requests), "Priya Okafor" in (reader.folder / "run.html").read_text()) == (5, True)
        reader.run()
        assert reader.is_at_the_end

    by_the_model = library.folders()[0]
    pcagent("annotate", by_the_model, check=True)
    pcagent("export", by_the_model, "--out", tmp_path / "set", check=True)
    rows = map(json.loads, (tmp_path / "set/train/metadata.jsonl").read_text().splitlines())
    actions = [row["completion"][0]["content"][0]["text"].partition("Action: ")[2] for row in rows]
    assert actions[:5] == [
        *('click element: the "Name" field', "type text: Priya Okafor"),
        *('click element: the "Company" field', "type text: Umbrella"),
        'click element: the "Save" button',
    ]
    assert set(actions[5:]) == {"finish"}


@pytest.mark.long
def test_a_planner_trained_from_one_recording_types_names_that_it_never_saw(bench, tmp_path):
    """With the real base model."""
    environ = bench.environ | {"HOME": os.environ["HOME"]}  # For the cache of models.
    with closing(Reader("train-a-planner.md", tmp_path, environ)) as reader:
        reader.run()
        reader.save_as("guests.toml")
        with reader.recording() as do:
            name = re.search(r"Your task: Put the name (.*) on the guest list", reader.output)[1]
            do("hotkey (ctrl, end)", f"type text: {name}", "hotkey (ctrl, s)")
        while not reader.is_at_the_end:
            reader.run()

    def results(folder):
        return list(map(json.loads, (reader.folder / folder / "results.jsonl").read_text().splitlines()))

    assert [result["success"] for result in results("practice")] == [True] * 6
    assert not {result["task"] for result in results("practice")} & {result["task"] for result in results("scores")}
    assert sum(result["success"] for result in results("scores")) >= 2
