"""A stand-in pointing model against the real editor."""

import json

import pytest

from pcagent.core.geometry import Size
from pcagent.grounding.dialects import DIALECTS


def molmo(point):
    return f'<point x="{point.x / 12.8:.1f}" y="{point.y / 8:.1f}" alt="it">it</point>'


def locate(editor, model, text):
    result = editor.pcagent("locate", text, "--json", "--grounder-url", model.url, "--grounder-model", model.name)
    found = json.loads(result.stdout)
    assert result.returncode == (not found["found"])
    return found


@pytest.mark.parametrize(
    ("reply", "points"),
    [
        ('<point x="23.5" y="51.2" alt="L">L</point>', [(451, 552)]),
        ('<points x1=" 10.0" y1="10.0" x2="100.0" y2="100" alt="L">L</points>', [(192, 108), (1919, 1079)]),
        ('<point x="235" y="512" alt="L">L</point>', []),
        ("There are none.", []),
    ],
)
def test_molmo_replies(reply, points):
    assert DIALECTS["molmo"].points(reply, Size(1920, 1080)) == points


def test_a_wrong_point_is_rejected_and_the_next_is_tried(editor, model):
    wrong, right = editor.point("the Help menu"), editor.point("the File menu")
    model.replies += [molmo(wrong), "No.", molmo(right), "Yes."]
    found = locate(editor, model, "the word that opens documents")
    assert right.distance((found["x"], found["y"])) <= 2
    assert 'the menu "Help"' in model.said(1)


def test_a_point_on_something_of_another_name_is_rejected_by_rule(editor, model):
    model.replies += [molmo(editor.point("the Help menu"))] * 3
    assert not locate(editor, model, 'the "Export" menu')["found"]
    assert [model.said(index).strip() for index in range(len(model.requests))] == ['Point to the "Export" menu'] * 3


@pytest.mark.parametrize("verdict", ["", "Maybe yes", "<point>"])
def test_an_unreadable_verdict_is_a_rejection(editor, model, verdict):
    model.replies += [molmo(editor.point("the File menu")), verdict, "There are none."]
    assert not locate(editor, model, "the word that opens documents")["found"]
