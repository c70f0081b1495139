"""A person's changes to a workflow, as changes to its text."""

import pytest

from pcagent.core.errors import UserError
from pcagent.workflow import files
from pcagent.workflow.illustrations import Illustration, key_of, matched
from pcagent.workflow.revising import MakeParameter, MakeText, MoveStep, RemoveStep, Rename, SetKeys

BLOCK = """format: 1
task: Move Nora Quist to {city}
params:
  city: {example: Oslo}  # Upper case on the form.
steps:
  # Find her.
  - click: {name: Nora Quist, nth: 1, of: 2}
  - fill: {label: City}
    text: "{city|upper}"
    optional: true  # Not for guests.
  - type: Dear Nora Quist
  - expect: {text: "Nora Quist is in {city}"}
"""
FLOW = (
    "{format: 1, task: Go, steps: [{press: a}, {if: {visible: X}, then: [{press: b}], else: [{press: c}]}, {press: d}]}"
)


def revised(text, revision):
    return revision.apply(text, files.loads(text))


def test_a_new_parameter_reaches_the_task_the_checks_and_no_other_wording():
    workflow = files.loads(revised(BLOCK, MakeParameter("parameter", 1, "Nora Quist", "who")))
    assert (workflow.task, workflow.examples["who"]) == ("Move {who} to {city}", "Nora Quist")
    assert (workflow.steps[0].click.name, workflow.steps[0].click.nth) == ("{who}", None)
    assert (workflow.steps[2].type, workflow.steps[3].expect.shows) == ("Dear Nora Quist", "{who} is in {city}")


def test_renaming_keeps_filters_and_comments_and_a_fixed_text_has_its_filter_applied():
    assert revised(BLOCK, Rename("rename", "city", "town")) == BLOCK.replace("{city", "{town").replace(
        "city:", "town:"
    ).replace("Move Nora Quist to {town}", '"Move Nora Quist to {town}"')
    fixed = files.loads(revised(BLOCK, MakeText("text", "city", "Bergen")))
    assert (fixed.params, fixed.task, fixed.steps[1].text) == ({}, "Move Nora Quist to Bergen", "BERGEN")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "revision",
    [MoveStep("move", 1, 4), MoveStep("move", 2, 1), RemoveStep("remove", 1), SetKeys("keys", 2, {"optional": None})],
)
def test_no_comment_is_lost(revision, newline):
    text = revised(BLOCK.replace("\n", newline), revision)
    assert (text.count("#"), text.count("\n")) == (3, text.count(newline))


@pytest.mark.parametrize(
    ("revision", "presses"),
    [(RemoveStep("remove", 1), "bcd"), (RemoveStep("remove", 4), "abd"), (MoveStep("move", 5, 1), "dabc")],
)
def test_a_file_on_one_line_is_revised_too(revision, presses):
    assert "".join(part[0] for part in revised(FLOW, revision).split("press: ")[1:]) == presses


@pytest.mark.parametrize(
    ("text", "revision", "problem"),
    [
        (FLOW, RemoveStep("remove", 3), "only one"),
        (FLOW, MoveStep("move", 3, 1), "own branch"),
        (FLOW, SetKeys("keys", 2, {"commits": True}), "cannot commit"),
        (BLOCK, SetKeys("keys", 2, {"text": "{town}"}), "neither a parameter"),
        (BLOCK, Rename("rename", "city", "1st"), "cannot be a name"),
        (BLOCK, MakeParameter("parameter", 3, "Nor", "who"), "stand alone"),
    ],
)
def test_what_would_spoil_it_is_refused(text, revision, problem):
    with pytest.raises(UserError, match=problem):
        revised(text, revision)


def test_a_step_keeps_its_own_picture_when_its_twin_is_deleted_or_its_text_becomes_a_parameter():
    text = "format: 1\ntask: Go\nsteps:\n  - click: Next\n  - click: Nora Quist\n  - click: Next\n"
    known = [Illustration(key_of(step, {}), "episode", n) for n, step in enumerate(files.loads(text).steps, 1)]
    text = revised(revised(text, RemoveStep("remove", 1)), MakeParameter("parameter", 1, "Nora Quist", "who"))
    assert [each.step for each in matched(files.loads(text), known)] == [2, 3]
