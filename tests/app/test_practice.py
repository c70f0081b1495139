"""Practice on the live desktop. The planner that is corrected is a scripted stand-in."""

from dataclasses import replace

import pytest

from pcagent.app import improving, practising, training
from pcagent.app.settings import Settings
from pcagent.core.errors import UserError
from pcagent.datasets.exporting.samples import Needs, Samples
from pcagent.evaluation.instance import Instance
from pcagent.evaluation.results import Result
from pcagent.evaluation.sources import draws
from pcagent.evaluation.template import templates
from pcagent.prompts.planner import Style, situation
from pcagent.store.episode import Episode
from pcagent.training.record import Record
from tests.support.bench import pcagent

READER = Style(brief=True, screen_items=40, pictures=False, recent=3)


def taught(out, result, style=READER):
    samples = Samples(Episode(out / "episodes" / result.episode), style, Needs(thought=True, description=True))
    return list(samples.build())


def lines(samples):
    return [READER.line(sample.entry.step) for sample in samples]


def test_a_loop_across_two_programs_is_taught_with_its_dialog_and_only_done_once(tmp_path, library, monkeypatch):
    monkeypatch.setattr("pcagent.workflow.mistakes.SLIP_SHARE", 0)
    [template] = templates(["cross-phones"])
    drawn = (Instance.draw(template, seed, surprise=True, shortened=True) for seed in range(99))
    draw = replace(next(each for each in drawn if each.values["staff"] == "2"), surprise_after=2)
    [result] = practising.practise([draw], Settings(), tmp_path, print)
    assert result.success, result.detail

    def person(n):
        name, phone = draw.values[f"staff_{n}_name"], draw.values[f"staff_{n}_phone"]
        looking = f'click element: the "{name}" link', 'read element: the text after "Phone" as phone'
        writing = "hotkey (alt, tab)", f"type text: {phone}", "press key: enter", "hotkey (alt, tab)"
        return [*looking, 'click element: the "All staff" link', *writing]

    samples, dismissal = taught(tmp_path, result), f'click element: the "{draw.surprise.harmless}" button'
    assert lines(samples).count(dismissal) == 1
    rest = [line for line in lines(samples) if line != dismissal]
    assert rest == [*person(1), *person(2), "hotkey (alt, tab)", "hotkey (ctrl, s)", "finish"]
    during, after = (sample.entry.step.thought for sample in samples[lines(samples).index(dismissal) :][:2])
    assert during.partition(". ")[0] == after.partition(". ")[0]
    thoughts = " ".join(sample.entry.step.thought for sample in samples)
    assert f'"{draw.values["staff_1_name"]}" is done. On "{draw.values["staff_2_name"]}".' in thoughts
    assert practising.practise([draw], Settings(), tmp_path, print) == [result]
    assert (library.folders(), len(library.choose([str(tmp_path)]))) == ([], 1)


def test_a_planner_is_corrected_where_it_strays_and_may_not_send_the_form_early(tmp_path, model):
    [draw] = draws(["web-sign-up"], [1], surprise=False)
    name, city, subscribe = draw.values["name"], draw.values["city"], 'click element: the "Subscribe" button'
    model.replies += [f"Thought: Hm.\nAction: {line}" for line in (f'fill "Name" with: {name}', subscribe)]
    model.replies += [f'Thought: Hm.\nAction: fill "Name" with: {city}', *["Thought: Hm.\nAction: finish"] * 2]
    settings = Settings(base_url=model.url, model=model.name, controls=40)
    [result] = practising.practise([draw], settings, tmp_path, print)

    assert (result.success, result.detail) == (True, "2 of 4 decisions were corrected.")
    samples = taught(tmp_path, result, style := Style(screen_items=40))
    assert lines(samples) == [f'fill "City" with: {city}', f'fill "Name" with: {name}', subscribe]
    assert samples[1].entry.step.thought.startswith(f'"Name" holds "{city}". That was a mistake.')
    assert situation(style, samples[0].briefing) in model.said(1)


def test_miniwob_words_the_task_and_rewards_it(tmp_path, model):
    [result] = practising.practise(draws(["miniwob/click-test-2"], [1]), Settings(), tmp_path / "practice", print)
    assert (result.success, result.task) == (True, "Click button ONE.")
    model.plan('click element: the "TWO" button')
    scored = pcagent("eval", "tasks", "miniwob/click-test-2", *model.flags, "--out", tmp_path / "scores")
    assert "wrong result. The page gave the reward -1." in scored.stderr
    assert len(model.requests) == 1


def test_a_workflow_is_practised_only_on_a_test_system(tmp_path):
    refused = pcagent("practise", "job.yaml", "--rows", "rows.csv", "--open", "editor", "--out", tmp_path / "out")
    assert (refused.returncode, "--test-system" in refused.stderr, (tmp_path / "out").exists()) == (2, True, False)


def test_a_new_planner_is_kept_only_if_it_is_better_and_a_round_resumes(tmp_path, monkeypatch):
    """Stand-ins do the hours of work."""
    scores, scored, practised = {"round-1": 1, "round-2": 1, "round-3": 2}, [], []

    def results(drawn, successes):
        return [Result(1, each.id, "", "", "", 1, False, False, n < successes) for n, each in enumerate(drawn)]

    def practise(drawn, settings, *_):
        practised.extend(draw.seed for draw in drawn)
        return results(drawn, 9)

    def train(episodes, out, options, say):
        out.mkdir(parents=True, exist_ok=True)
        Record(options.recipe(episodes, training.ON_CPU)).write(out / "pcagent.json")

    def evaluate(drawn, settings, *_):
        scored.append([draw.seed for draw in drawn])
        whole = results(drawn, scores[settings.model.split("/")[-2]])
        return whole[:1] if len(scored) == 1 else whole

    monkeypatch.setattr(practising, "practise", practise)
    monkeypatch.setattr(training, "train", train)
    monkeypatch.setattr("pcagent.app.tasks.evaluate", evaluate)

    def improve():
        effort = improving.Effort(draws=2, held_out=2)
        return improving.improve(["web-search"], tmp_path / "out", effort, training.Options(), Settings(), print)

    with pytest.raises(UserError, match="same command"):
        improve()
    assert [(each.number, each.kept) for each in (improve(), improve(), improve())] == [
        (1, True),
        (2, False),
        (3, True),
    ]
    assert Record.read(tmp_path / "out/planner/pcagent.json").recipe.start.endswith("round-1/planner")
    assert scored[2] == scored[3] != scored[4]
    assert not set(practised) & {seed for seeds in scored for seed in seeds}
