import pytest

from pcagent.core.actions import Click, Type
from pcagent.core.errors import UserError
from pcagent.evaluation.checks import FinalState
from pcagent.evaluation.instance import Instance
from pcagent.evaluation.template import load, templates
from pcagent.evaluation.values import Sum

SHIPPED = templates()
NOTE = """
format = 1
wordings = ["Write {word}", "Note {word} down"]
open = ["note.txt"]
solution = "type text: {word}\\nhotkey (ctrl, s)"
near_miss = { instead_of = "hotkey (ctrl, s)", do = "" }
values.word = "things"
files."note.txt" = ""
checks = [{ file = "note.txt", text = "{word}" }]
"""


@pytest.fixture
def task(tmp_path):
    def written(old="", new=""):
        assert old in NOTE
        (path := tmp_path / "note.toml").write_text(NOTE.replace(old, new, 1), encoding="utf-8-sig")
        return load(path)

    return written


@pytest.mark.parametrize("template", SHIPPED, ids=lambda template: template.name)
def test_a_shipped_task_as_it_starts_fails_its_checks_unless_it_is_impossible(template, tmp_path):
    instance = Instance.draw(template)
    untouched = FinalState(tmp_path, originals=instance.lay_out(tmp_path))
    objections = [objection for check in instance.checks for objection in check.objections(untouched)]
    assert bool(objections) != instance.impossible
    assert not any("cannot be read" in objection for objection in objections)


def test_no_value_is_in_both_pools_whatever_the_task():
    def is_sum(instance, name):
        return isinstance(instance.template.values[name], Sum)

    def values(pool):
        drawn = (Instance.draw(template, seed, pool) for template in SHIPPED for seed in range(8))
        return {value.casefold() for each in drawn for name, value in each.values.items() if not is_sum(each, name)}

    shown, unseen = values("shown"), values("unseen")
    assert min(len(shown), len(unseen)) > 200
    assert not shown & unseen


def test_wording_and_surprise_can_be_chosen_and_leave_the_values_alone(task):
    plain, other = (
        Instance.draw(task(), 3, wording=0, surprise=False),
        Instance.draw(task(), 3, wording=1, surprise=True),
    )
    word = plain.values["word"]
    assert (plain.task, other.task) == (f"Write {word}", f"Note {word} down")
    assert other.solution == [Click(f'the "{other.surprise.harmless}" button'), *plain.solution]
    assert plain.id != other.id


def test_an_edited_task_has_another_id(task):
    assert Instance.draw(task()).id == Instance.draw(task()).id != Instance.draw(task('text = "', 'text = "a ')).id


def test_a_value_stays_text_in_pages_and_actions(task):
    value = '<b>"{word}" \\1'
    instance = Instance.draw(task('"things"', f"['{value}']\npages.a = '<p>{{word}} {{{{word}}}}'"), surprise=False)
    assert instance.pages == {"a": "<p>&lt;b&gt;&quot;{word}&quot; \\1 {word}"}
    assert instance.solution[0] == Type(value)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("format = 1", "format = 3", "format version 3"),
        ("format = 1", "format =", "Cannot read"),
        ("wordings", "wording", "wording: there is no such key"),
        ("Write {word}", "Write {wrod}", "{wrod} is not under"),
        ('"things"', '"thing"', "no list 'thing'"),
        ('"things"', "[1, 2]", "word must be a list of strings"),
        ('"things"', "[]", "needs values"),
        ('"things"', '{ sum = ["word"] }', "no number"),
        ('"things"', '["a"]\nvalues.other = ["ab"]', "No value is left for {other}"),
        ("type text", "write", "is not an action"),
        ("type text", "finish\\ntype text", "comes before the last"),
        ('instead_of = "hotkey', 'instead_of = "press', "exactly once"),
        ('do = ""', 'do = "hotkey (ctrl, s)"', "same as the solution"),
        ("checks =", 'files."../a.txt" = ""\nchecks =', "not in the documents folder"),
        ('file = "note.txt"', 'file = "/note.txt"', "not in the documents folder"),
        ('"note.txt" = ""', '"note.txt" = { copy_of = "gone.txt" }', "gone.txt, which is not there"),
        ('open = ["note.txt"]', 'open = ["notes.txt"]', "notes.txt"),
        ('file = "note.txt", ', "", "checks.1: it does not say which `file`"),
        ('{ file = "note.txt", text = "{word}" }', "{}", "asks for nothing"),
        ('text = "{word}" }', 'cells.A1 = "1" }', "need an .xlsx"),
    ],
)
def test_a_faulty_task_file_is_refused_by_name_and_with_the_reason(task, old, new, problem):
    with pytest.raises(UserError) as refusal:
        Instance.draw(task(old, new))
    assert problem in refusal.value.problem
    assert "note.toml" in refusal.value.problem


def test_tasks_are_chosen_by_file_folder_or_the_start_of_a_name(task, tmp_path):
    path = task().path
    names = [template.name for template in templates([str(tmp_path), str(path), "web-se", "web-si"])]
    assert names == ["note", "web-search", "web-sign-up"]
    with pytest.raises(UserError, match="no task 'excel'"):
        templates(["excel"])


LIST = """
format = 2
wordings = ["Write {each guests}{name}{between}, {/each}"]
open = ["note.txt"]
solution = "press key: down\\ntype text: {total} in {guests}"
near_miss = { instead_of = "down", do = "up" }
files."note.txt" = "{mix}a{and}b{and}c{/mix} {{mix}}"
[values]
guests = { rows = [1, 4], of = { name = ["{total}", "<b>", "\\"", "Bo"], age = { between = [10, 99] } } }
total = { sum = ["age", 100] }
[[checks]]
submitted = [
    # {each guests}
    { name = "{name}", age = "{age}" },
    # {/each}
]
"""


def test_lengths_and_orders_are_drawn_and_every_part_of_the_file_agrees(task, tmp_path):
    template, lengths, orders = task(NOTE, LIST), set(), set()
    for seed in range(40):
        instance = Instance.draw(template, seed, surprise=False)
        forms = instance.checks[0].submitted
        assert instance.task == "Write " + ", ".join(form["name"] for form in forms)
        assert instance.solution[1] == Type(f"{sum(int(form['age']) for form in forms) + 100} in {len(forms)}")
        assert instance.id == Instance.draw(template, seed, surprise=False).id
        lengths.add(len(forms))
        orders.add(instance.lay_out(tmp_path)["note.txt"])
    assert (lengths, len(orders), b"abc {mix}" in {order.strip() for order in orders}) == ({1, 2, 3, 4}, 6, True)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [("{each guests}{name}", "{each gusts}{name}", "names no list"), ("c{/mix}", "c", "{mix} is out of place")],
)
def test_a_faulty_list_is_refused(task, old, new, problem):
    with pytest.raises(UserError, match=r"note\.toml") as refusal:
        task(NOTE, LIST.replace(old, new))
    assert problem in refusal.value.problem


def test_the_long_families_take_fifty_steps_in_every_draw_and_each_workflow_fits_its_task():
    draws = [Instance.draw(template, seed) for template in SHIPPED for seed in range(6)]
    short = {draw.name for draw in draws if draw.length < 50}
    assert len({draw.name for draw in draws} - short) == 6
    taught = {draw.name for draw in draws if draw.workflow(draw.task)}
    assert taught == {path.stem for path in SHIPPED[0].path.parent.glob("*.yaml")}


def test_a_task_of_format_1_is_drawn_as_it_was_released(task):
    """Otherwise its stored results would no longer be its own."""
    assert Instance.draw(task(), 3).id == "note-3-2fa9a0"
