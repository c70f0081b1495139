import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from pcagent.app.factories import grounder_for
from pcagent.core.action_text import parse_action
from pcagent.core.actions import points_of, targets_of
from pcagent.core.errors import UserError
from pcagent.core.geometry import Box, Point
from pcagent.evaluation.grounding import Score, Trial, trials
from pcagent.evaluation.scene import IN_CHECKOUT, BenchmarkScene, Case, scenes
from pcagent.grounding.picture import Picture
from tests.support.bench import pcagent


def dev_scene(name):
    return BenchmarkScene.load(IN_CHECKOUT / "dev" / f"{name}.toml")


def test_the_scenes_are_as_the_docs_describe_them():
    dev, test = scenes("dev"), scenes("test")
    assert [sum(len(scene.cases) for scene in split) for split in (dev, test)] == [1621, 404]
    assert [sum(not case.boxes for scene in split for case in scene.cases) for split in (dev, test)] == [410, 101]
    assert not {scene.application for scene in test} & {scene.application for scene in dev}
    for scene in dev + test:
        frozen = scene.frozen()
        assert frozen.size() == scene.size
        assert frozen.elements()
        assert all(Box(0, 0, *scene.size).encloses(box.grown(-1)) for case in scene.cases for box in case.boxes)
        assert all(targets_of(action) == points_of(action) for action in map(parse_action, scene.actions))


def test_a_click_beside_a_target_or_for_an_absent_one_is_wrong_and_a_refusal_is_not():
    present, absent = Case("a", (Box(0, 0, 10, 10),)), Case("b", ())
    outcomes = [(present, Point(5, 5)), (present, Point(10, 5)), (present, None), (absent, Point(5, 5)), (absent, None)]
    score = Score.of([Trial("g", None, case, point, "", 0, False) for case, point in outcomes])
    assert (score.cases, score.present, score.hits, score.wrong_clicks) == (5, 3, 1, 2)


def test_the_command_finds_every_target_of_a_frozen_dialog_by_accessibility(tmp_path):
    scene, folder = dev_scene("impress-dialog"), tmp_path / "dev"
    folder.mkdir()
    shutil.copy(scene.path, folder)
    shutil.copy(scene.report, folder)
    # With nothing to read, OCR takes no time and cannot make up for a fault.
    Image.new("RGB", scene.size, "white").save(folder / scene.screenshot.name, lossless=True)
    result = pcagent("eval", "grounding", "--scenes", tmp_path, "--split", "dev", "--scene", "impress", "--json")
    scores = json.loads(result.stdout)["scores"]
    counts = {name: (score["present"], score["hits"], score["wrong_clicks"]) for name, score in scores.items()}
    assert counts == {"no model": (15, 15, 0), "OCR alone": (15, 0, 0)}


def test_pixels_alone_hit_most_targets_and_hardly_ever_click_wrongly():
    """A GTK dialog, a dark web form and a Qt dialog at 200%."""
    chosen = [dev_scene(name) for name in ("writer-page-style", "django-invoices", "featherpad-preferences")]

    def by_pixels(screen):
        grounder = grounder_for(Picture(screen.observe().frame), None)
        return lambda case: grounder.locate(case.description)

    score = Score.of(list(trials(chosen, {"pixels": by_pixels}, print)))
    assert score.hits >= 0.6 * score.present
    assert score.wrong_clicks <= 1


def test_a_frozen_menu_is_in_front_of_the_cells_under_it():
    frozen = dev_scene("calc-format-menu").frozen()
    item = next(element for element in frozen.elements() if element.name.startswith("Page Style"))
    cell = next(cell for cell in frozen.cells() if item.box.encloses(cell.box))
    assert frozen.element_at(cell.box.centre) == item
    [clear] = frozen.cells((20, 0))
    assert frozen.element_at(clear.box.centre).name == "A21"


def test_a_frozen_scene_finds_whole_words():
    frozen = dev_scene("editor-find-bar-typed").frozen()
    [(first, last)] = frozen.find_text("meeting room")
    assert first.right <= last.left
    assert not frozen.find_text("meet")


def test_a_folder_without_scenes_is_answered_with_where_to_get_them(tmp_path):
    with pytest.raises(UserError, match="benchmarks/grounding/scenes with --scenes DIR"):
        scenes("test", tmp_path)


def test_a_live_scene_whose_program_is_missing_is_skipped():
    scene, said = replace(dev_scene("editor-replace"), open="no-such-program"), []
    assert not list(trials([scene], {"unused": None}, said.append, live=True))
    assert "Skipped: Cannot open 'no-such-program'" in said[-1]


@pytest.mark.parametrize(
    ("name", "by_pixels", "description"),
    [
        ("baobab-main", False, "the size of notes.py"),
        ("baobab-main", False, "the Photos folder"),
        ("fava-journal", False, "the date of the Travel Inc entry"),
        ("fava-journal", False, "the close button of the browser tab"),
        ("trac-admin", False, "the link to log in"),
        ("trac-admin", False, "the Roadmap tab"),
        ("xarchiver-main", False, "stock.py in the archive tree"),
        ("trac-admin", True, 'the Name field under "Add Priority"'),
    ],
)
def test_what_is_said_beside_a_name_or_is_not_reported_still_counts(name, by_pixels, description):
    scene = dev_scene(name)
    [case] = (case for case in scene.cases if case.description == description)
    found = grounder_for(Picture(scene.frame()) if by_pixels else scene.frozen(), None).locate(description)
    point = getattr(found, "point", None)
    assert any(point and box.contains(point) for box in case.boxes) if case.boxes else point is None
