"""The planner and the judge here are scripted stand-ins."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt

from pcagent.app import practising, tasks
from pcagent.app.settings import Settings
from pcagent.core.action_text import format_action, parse_action
from pcagent.core.actions import Click, Type
from pcagent.core.errors import UserError
from pcagent.core.geometry import Point
from pcagent.evaluation.instance import Instance
from pcagent.evaluation.proofs import Proof
from pcagent.evaluation.report import groups, write_report
from pcagent.evaluation.results import Result, ResultLog
from pcagent.evaluation.scores import Rate
from pcagent.evaluation.steps import agrees
from pcagent.evaluation.template import templates
from pcagent.grounding.accessibility import AccessibilitySource
from pcagent.grounding.grounder import Grounder
from pcagent.grounding.verify import Verifier
from tests.support.bench import pcagent
from tests.support.samples import element, episode_of

[REWRITE] = templates(["editor-rewrite"])
RESULT = Result(1, "a-0", "a", "Do it", "stand-in", length=3, surprise=False, impossible=False)


@pytest.mark.long
def test_a_check_is_proved_both_ways_on_the_live_desktop(tmp_path, library):
    result = pcagent("eval", "tasks", "editor-rewrite", "--prove", "--no-surprise", "--out", tmp_path / "out")
    assert (result.returncode, result.stdout[:13]) == (0, "1 of 1 proved"), result.stderr
    assert 'status.txt has "Working in' in result.stderr
    assert library.folders() == []


def test_a_model_meets_the_surprise_and_is_not_asked_again_on_resuming(tmp_path, model):
    instance, out = Instance.draw(REWRITE, surprise=True), tmp_path / "out"
    settings, surprise = Settings(base_url=model.url, model=model.name), instance.surprise
    model.plan(*(format_action(action).replace(surprise.harmless, surprise.harmful) for action in instance.solution))
    [result] = tasks.evaluate([instance], settings, out, print)
    assert f'The active window is "{surprise.title}"' in model.said(instance.surprise_after)
    assert (result.cause, result.steps, result.tokens) == ("wrong result", 5, 660)
    assert result.detail == f'"{surprise.harmful}" was pressed in the dialog "{surprise.title}".'
    assert (out / "files" / result.episode / "status.txt").read_text().startswith("Gone to")
    assert (out / f"episodes/{result.episode}/README.md").exists()

    assert tasks.evaluate([instance], settings, out, print) == [result]
    with pytest.raises(UserError, match="holds the results of"):
        tasks.evaluate([instance], settings, out, print, tasks.Conditions(max_steps=3))


def test_faults_of_the_set_up_are_not_the_agents_and_are_tried_again(tmp_path, model, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    instances, settings = (
        [Instance.draw(REWRITE, seed) for seed in range(4)],
        Settings(base_url=model.url, model=model.name),
    )
    results = tasks.evaluate(instances, settings, tmp_path / "out", print)
    assert [(result.fault, result.cause) for result in results] == [(True, None)] * tasks.MAX_FAULTS
    assert "mousepad is not installed" in (tmp_path / "out/report.md").read_text()
    assert groups(results) == {}
    assert len(tasks.evaluate(instances, settings, tmp_path / "out", print)) == 4


def test_a_folder_with_other_things_in_it_or_newer_results_is_refused(tmp_path):
    (tmp_path / "report.md").touch()
    with pytest.raises(UserError, match="something other"), ResultLog(tmp_path).held():
        pass
    ResultLog(tmp_path).add(replace(RESULT, format=2))
    with pytest.raises(UserError, match="newer pcagent"):
        ResultLog(tmp_path).results()


def test_a_near_miss_that_passes_or_breaks_off_proves_nothing():
    instance, passed, failed = (
        Instance.draw(REWRITE, surprise=False),
        replace(RESULT, success=True, steps=4),
        replace(RESULT, steps=4),
    )
    assert Proof(instance, passed, failed, failed).flaws == []
    assert Proof(instance, failed, passed, passed).flaws == [
        "The solution fails.",
        "The near miss passes.",
        "Doing nothing passes.",
    ]
    assert "near miss broke off at step 3" in str(Proof(instance, passed, replace(failed, steps=2), failed))


def test_wilson_intervals_are_the_published_ones():
    """From Newcombe (1998), "Two-sided confidence intervals for the single proportion"."""
    assert Rate(81, 263).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert Rate(0, 20).interval == pytest.approx((0, 0.1611), abs=1e-4)


def test_the_report_keeps_kinds_apart_and_text_as_text(tmp_path):
    hostile = "<img src=x> | [a](b)\n# c"
    results = [
        replace(RESULT, success=True, episode="e1"),
        replace(RESULT, surprise=True, cause="gave up", task=hostile, detail=hostile),
        replace(RESULT, length=54, surprise=True, success=True),
        replace(RESULT, fault=True, detail=hostile),
    ]
    assert {name: len(members) for name, members in groups(results).items()} == {
        "all": 3, "up to 10 steps": 1, "with a surprise": 1, "50 steps or more": 1
    }  # fmt: skip
    write_report(tmp_path, results, 5)
    page = MarkdownIt().enable("table").render((tmp_path / "report.md").read_text())
    assert "2/3 = 67% (21% to 94%)" in page
    assert page.count("&lt;img src=x&gt; | [a](b) # c") == 3
    assert page.count("<a ") == page.count('<a href="episodes/e1/README.md">') == 1


@pytest.mark.parametrize(
    ("guess", "right"),
    [
        ("click (22, 21)", True),
        ("click element: Save", True),
        ('click element: the "Save" button', True),
        ("click (300, 150)", False),
        ("double click (22, 21)", False),
        ("click element: the button", False),
        ('click element: the "Save As" button', False),
    ],
)
@pytest.mark.parametrize("role", ["button", "element"])
def test_a_guess_is_right_if_it_leads_to_the_recorded_target(library, guess, right, role):
    episode = episode_of(library, "Save it", Click(Point(20, 20)), clicked=element(role, "Save"))
    [step] = episode.steps

    def grounder_on(scene):
        return Grounder(scene, [AccessibilitySource()], Verifier())

    assert agrees(parse_action(guess), step, episode.frame(step.view), grounder_on) == right


def test_steps_are_scored_one_by_one_on_the_true_history(library, model):
    episode_of(library, "Greet Ada", Type("Hello"), Type("Ada"), Type("!"))
    model.replies += ["Action: type text: hello", "Action: type text: Ada", *["Hm."] * 3, *["Action: finish"] * 2]
    result = pcagent("eval", "steps", *model.flags, "--blind", "--json")
    scored = json.loads(result.stdout)
    assert [step["right"] for step in scored["steps"]] == [False, True, False, True]
    assert (scored["scores"]["usable replies"]["hits"], scored["scores"]["whole episodes"]["hits"]) == (3, 0)
    assert "Did: type text: Hello" in model.said(1)
    assert len({str(request["messages"][1]["content"][0]) for request in model.requests}) == 1


@pytest.mark.parametrize("command", [tasks.evaluate, practising.practise])
def test_a_retrained_local_model_does_not_get_the_results_of_the_one_before(tmp_path, monkeypatch, command):
    for module in tasks, practising:
        monkeypatch.setattr(module, "model_planner", lambda _: SimpleNamespace(name="local:planner"))
    (folder := tmp_path / "planner").mkdir()
    (weights := folder / "model.safetensors").write_text("first")
    settings, out, said = Settings.load(model=f"local:{folder}"), tmp_path / "out", []
    command([], settings, out, said.append)
    ResultLog(out).add(Result(1, "note-0", "note", "Write", said[0].partition(", with ")[2], 3, False, False))
    command([], settings, out, said.append)
    weights.write_text("retrained")
    with pytest.raises(UserError, match="holds the results of"):
        command([], settings, out, said.append)
