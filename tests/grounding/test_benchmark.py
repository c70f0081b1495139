import json

import pytest

from pcagent.core.action_text import parse_action
from pcagent.core.actions import points_of, targets_of
from pcagent.core.geometry import Box, Point
from pcagent.evaluation.grounding import Score, Trial
from pcagent.evaluation.scene import Case, scenes
from tests.support.bench import pcagent


def test_the_scenes_are_as_the_docs_describe_them():
    dev, test = scenes("dev"), scenes("test")
    assert [sum(len(scene.cases) for scene in split) for split in (dev, test)] == [670, 300]
    assert sum(not case.boxes for scene in test for case in scene.cases) == 76
    assert {scene.application for scene in test} - {scene.application for scene in dev} == {"writer"}
    for scene in dev + test:
        assert scene.thumbnail.exists()
        assert all(Box(0, 0, *scene.size).encloses(box.grown(-1)) for case in scene.cases for box in case.boxes)
        assert all(targets_of(action) == points_of(action) for action in map(parse_action, scene.actions))


def test_a_click_beside_a_target_or_for_an_absent_one_is_wrong_and_a_refusal_is_not():
    present, absent = Case("a", (Box(0, 0, 10, 10),)), Case("b", ())
    outcomes = [(present, Point(5, 5)), (present, Point(10, 5)), (present, None), (absent, Point(5, 5)), (absent, None)]
    score = Score.of([Trial("g", None, case, point, "", 0, False) for case, point in outcomes])
    assert (score.cases, score.present, score.hits, score.wrong_clicks) == (5, 3, 1, 2)


def test_the_command_scores_a_live_scene():
    result = pcagent("eval", "grounding", "--split", "dev", "--scene", "impress-dialog", "--json")
    if "Skipped" in result.stderr:
        pytest.skip("LibreOffice looks different here")
    scores = json.loads(result.stdout)["scores"]
    assert scores["no model"]["cases"] == scores["OCR alone"]["cases"] == 20
    assert min(scores["no model"]["hits"], scores["OCR alone"]["hits"]) > 0
