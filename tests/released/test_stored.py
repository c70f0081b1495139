"""What the first release stored opens whole, and means what it did."""

import json
import shutil
from pathlib import Path

import pytest

from pcagent.app.factories import live_style
from pcagent.app.settings import Settings
from pcagent.app.task_queue import TaskQueue
from pcagent.core.geometry import Size
from pcagent.prompts.planner import Style
from pcagent.store import schema
from pcagent.store.episode import Episode
from tests.support.bench import pcagent


@pytest.fixture
def released(tmp_path):
    """A copy, since commands write beside what they read."""
    return Path(shutil.copytree(Path(__file__).parent, tmp_path / "released"))


def folder_of(name, released):
    return released / "recording" if name == "recording" else next(released.glob("evaluation/episodes/2*"))


def as_in(old, new):
    """`new`, without the keys that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_in(old[key], new[key]) for key in old.keys() & new.keys()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_in, old, new))
    return new


def assert_prints(command, old):
    assert command.returncode == 0, command.stderr
    assert as_in(old, json.loads(command.stdout)) == old


@pytest.mark.parametrize("name", ["recording", "run"])
def test_no_key_or_value_of_an_episode_is_lost_in_reading(name, released):
    folder = folder_of(name, released)
    adapters = {"steps": schema.STEP_OR_END, "events": schema.EVENT, "edits": schema.EDIT}
    records = [(schema.HEADER, (folder / "episode.json").read_bytes())]
    for file in folder.rglob("*.jsonl"):
        records += [(adapters.get(file.stem, schema.ANNOTATION), line) for line in file.read_bytes().splitlines()]
    assert len(records) > 4
    for adapter, record in records:
        old = json.loads(record)
        assert as_in(old, adapter.dump_python(adapter.validate_json(record), mode="json")) == old


@pytest.mark.parametrize("name", ["recording", "run"])
def test_an_episode_is_shown_as_it_was_and_has_every_frame(name, released):
    episode = Episode(folder_of(name, released))
    shown = json.loads((released / f"{name}.json").read_bytes())
    if name == "run":  # The one change: a description that a run has grounded now counts as tested.
        shown["steps"][0]["round_trip"] = "confirmed"
    assert_prints(pcagent("show", episode.folder, "--json"), shown)
    assert [episode.frame(step.view).size for step in episode.steps] == [step.view.size for step in episode.steps]


def test_a_pack_is_imported_whole(released, library):
    assert pcagent("import", released / "recording.pcagent.zip").returncode == 0
    copy, original = library.find("latest"), Episode(released / "recording")
    assert (copy.task, copy.annotated, copy.events()) == (original.task, original.annotated, original.events())
    assert copy.frame(copy.end.view).tobytes() == original.frame(original.end.view).tobytes()


def test_a_list_of_tasks_goes_on_where_it_was_left(released, library):
    library.prepare()
    shutil.copy(released / "progress.jsonl", library.folder.parent)
    queue = TaskQueue(released / "tasks.txt")
    assert [state for _, state in queue.listing()] == ["bad", "finished", None]
    assert queue.current.text == "Water the plants"


def test_a_trained_planner_is_prompted_as_it_was_trained(released):
    style = live_style(Settings.load(base_url="http://127.0.0.1:1/v1", model=str(released / "planner")))
    assert style == Style(Size(1024, 640), brief=True, screen_items=0, pictures=True, recent=None)


def test_an_evaluation_knows_its_task_and_does_not_do_it_again(released, model):
    flags = "--out", "evaluation", "--no-surprise", "--size", "800x600", "--json", *model.flags
    scored = json.loads((released / "evaluation.json").read_bytes())
    assert_prints(pcagent("eval", "tasks", "task.toml", *flags, cwd=released), scored)
    assert not model.requests
