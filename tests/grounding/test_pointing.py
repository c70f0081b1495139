"""A scripted stand-in for the pointing model, against the real editor."""

import base64
import io
import json

import pytest
from PIL import Image

from pcagent.core.geometry import Point

VAGUE = "the word that opens documents"
NONE = "There are none."


def molmo(point):
    return f'<point x="{point.x / 12.8:.2f}" y="{point.y / 8:.2f}" alt="it">it</point>'


def locate(editor, model, text, *flags):
    result = editor.pcagent(
        "locate", text, "--json", "--grounder-url", model.url, "--grounder-model", model.name, *flags
    )
    found = json.loads(result.stdout)
    assert result.returncode == (not found["found"])
    return found


def picture(request):
    url = request["messages"][0]["content"][0]["image_url"]["url"]
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


def test_a_near_miss_is_rejected_and_mended_on_the_close_up(editor, model):
    wrong, right = editor.point("the Edit menu"), editor.point("the File menu")
    # The close-up is the top left third of the screen, enlarged three times.
    model.replies += [molmo(wrong), "No.", molmo(Point(right.x * 3, right.y * 3)), "Yes."]
    found = locate(editor, model, VAGUE)
    assert right.distance((found["x"], found["y"])) <= 2
    assert 'the menu "Edit"' in model.said(1)


def test_a_rejected_point_is_painted_out_and_not_checked_again_and_attempts_are_bounded(editor, model):
    wrong = editor.point("the Help menu")
    model.replies += [molmo(wrong), "no", NONE, molmo(wrong), NONE]
    assert not locate(editor, model, VAGUE)["found"]
    assert len(model.requests) == 5
    assert picture(model.requests[3]).getpixel(wrong) == (128, 128, 128)


def test_a_point_on_a_control_of_another_name_is_rejected_by_rule(editor, model):
    editor.do("click element: the File menu")
    model.replies += [molmo(editor.point("New Window")), NONE, NONE]
    found = locate(editor, model, 'the "Export" menu item')
    editor.do("press key: esc")
    assert not found["found"]
    assert {model.said(index).strip() for index in range(3)} == {'Point to the "Export" menu item'}


@pytest.mark.parametrize("verdict", ["", "Maybe yes"])
def test_an_unreadable_verdict_is_a_rejection(editor, model, verdict):
    model.replies += [molmo(editor.point("the File menu")), verdict, NONE, NONE]
    assert not locate(editor, model, VAGUE)["found"]


def test_the_client_resizes_the_picture_and_maps_the_answer_back(editor, model):
    right = editor.point("the Help menu")
    model.replies += [f"({round(right.x * 1288 / 1280)}, {round(right.y * 812 / 800)})", "yes"]
    found = locate(editor, model, VAGUE, "--grounder-dialect", "ui-tars-1.5")
    assert picture(model.requests[0]).size == (1288, 812)
    assert right.distance((found["x"], found["y"])) <= 1.5


def test_an_answer_in_another_dialect_is_refused_with_a_hint(editor, model):
    model.replies.append("(1200, 700)")
    assert "--grounder-dialect" in locate(editor, model, VAGUE, "--grounder-dialect", "qwen3-vl")["reason"]
