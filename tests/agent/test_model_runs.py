"""`pcagent run` with a scripted stand-in for the model, on real applications."""

import base64
import io
import json
import signal
import subprocess
import threading

from PIL import Image
from pptx import Presentation

from pcagent.vision.ocr import Reader
from tests.support.bench import PCAGENT, eventually, pcagent
from tests.support.servers import completion


def test_a_poster_is_made_although_one_target_is_not_there(model, tmp_path):
    model.plan(
        "click element: the title placeholder",
        "type text: Barbara Liskov",
        'click element: the "Add Trophy" button',
        'click element: "Click to add Text"',
        'type json: "teh \\"best\\" -- 1/2 (c)\\n图灵奖 2008"',
        "hotkey (ctrl, s)",
        "type text: poster.pptx",
        "click element: the Save button in the dialog",
        "press key: enter",
        "finish",
    )
    result = pcagent(
        "run", "Make a poster", *model.flags, "--sandbox", "--open", "impress", "--files", tmp_path, "--json"
    )

    assert result.returncode == 0, result.stderr
    [slide] = Presentation(tmp_path / "poster.pptx").slides
    assert [shape.text for shape in slide.shapes] == ["Barbara Liskov", 'teh "best" -- 1/2 (c)\n图灵奖 2008']
    assert 'Add Trophy" button`, and it was NOT done' in model.said(3)
    assert "NOT done" not in model.said(4)
    assert "Did: type text: Barbara Liskov" in model.said(4)
    run = json.loads(result.stdout)
    assert (run["origin"], run["outcome"], len(run["steps"])) == ("agent", "finished", 9)
    assert run["steps"][0]["action"].startswith("click (")
    assert (run["steps"][0]["target"], run["steps"][0]["thought"]) == ("the title placeholder", "Next comes step 1.")
    assert json.loads(pcagent("show", "latest", "--json").stdout) == run


def test_an_unusable_reply_is_asked_again_with_the_error(editor, model):
    model.replies += ["Action: click (here)", (200, completion("Action: type text: cut o", "length"))]
    model.plan("type text: whole", "finish")
    assert editor.pcagent("run", "Write", *model.flags).returncode == 0
    assert "'click (here)' is not an action" in model.said(1)
    assert editor.saved_text() == "whole"


def test_an_exported_step_has_the_very_messages_that_the_live_planner_got(editor, model, tmp_path):
    absent = "click element: Export to PDF"
    model.plan(
        "type text: <image>", "click (900, 500)", "click element: the File menu", absent, "press key: esc", "finish"
    )
    assert editor.pcagent("run", "Write\non two lines", *model.flags, "--screenshot", "1000x1000").returncode == 0
    assert pcagent("export", "--include-marked", "--screenshot", "1000x1000", "--out", tmp_path / "set").returncode == 0
    rows = map(json.loads, (tmp_path / "set/train/metadata.jsonl").read_text().splitlines())
    row = next(row for row in rows if row["step"] == 4)
    (system, user), (live_system, live_user) = row["prompt"], model.requests[4]["messages"]
    assert (system["content"][0]["text"], user["content"][1]) == (live_system["content"], live_user["content"][1])
    assert "Did: click (900, 500)" in model.said(4)
    sent = base64.b64decode(live_user["content"][0]["image_url"]["url"].partition(",")[2])
    assert Image.open(io.BytesIO(sent)).tobytes() == Image.open(tmp_path / "set/train" / row["file_names"][0]).tobytes()


def test_asking_again_is_bounded(editor, model, library):
    model.replies += ["I cannot say."] * 10
    assert editor.pcagent("run", "Write", *model.flags).returncode == 1
    assert (len(model.requests), library.find("latest").end.outcome) == (3, "failed")


def test_a_planner_that_keeps_missing_ends_as_stuck_with_no_click(editor, model, library):
    model.plan(*["click element: Export to PDF", "click (5000, 5000)"] * 5)
    assert editor.pcagent("run", "Export", *model.flags).returncode == 1
    episode = library.find("latest")
    assert (episode.end.outcome, episode.steps, len(episode.end.misses)) == ("stuck", [], 5)


def test_the_step_limit_ends_a_run(editor, model, library):
    model.plan(*["type text: a"] * 5)
    assert editor.pcagent("run", "Write", *model.flags, "--max-steps", 2).returncode == 1
    assert (library.find("latest").end.outcome, editor.saved_text()) == ("stuck", "aa")


def test_a_target_that_went_while_the_model_was_thinking_is_not_clicked(editor, model, library):
    def close_the_menu_first(_):
        editor.do("press key: esc")
        return "Action: click element: the New Window menu item"

    model.plan("click element: the File menu")
    model.replies += [close_the_menu_first, "Action: fail"]
    editor.pcagent("run", "Open a window", *model.flags)
    assert [step.action.kind for step in library.find("latest").steps] == ["click", "fail"]


def test_ctrl_c_leaves_a_whole_episode(editor, model, library):
    thinking = threading.Event()
    model.plan("type text: a")
    model.replies.append(lambda _: thinking.wait(30) and "")
    with subprocess.Popen([*PCAGENT, "run", "Write", *model.flags], env=editor.environ, stderr=subprocess.PIPE) as run:
        eventually(lambda: len(model.requests) == 2)
        run.send_signal(signal.SIGINT)
        assert b"Traceback" not in run.communicate(timeout=30)[1]
    thinking.set()
    episode = library.find("latest")
    assert (run.returncode, episode.end.outcome, len(episode.steps)) == (1, "stopped", 1)
    assert episode.frame(episode.end.view).size == episode.frame(episode.steps[0].view).size == (1280, 800)


def test_a_server_that_fails_in_mid_run_leaves_a_whole_episode(editor, model, library):
    model.plan("type text: a")
    model.replies.append((401, {}))
    assert editor.pcagent("run", "Write", *model.flags).returncode == 2
    assert (library.find("latest").end.outcome, len(library.find("latest").steps)) == ("stopped", 1)


def test_a_title_typed_in_impress_is_drawn_before_the_planner_looks(bench, model, library):
    bench.sandbox.open("impress")
    point, words = bench.point("the title placeholder"), ("Quarterly", " results", " to date")
    model.plan(f"click {point}", *(f"type text: {word}" for word in words), "finish")
    assert bench.pcagent("run", "Write a title", *model.flags).returncode == 0
    episode, row = library.find("latest"), (point.x - 350, point.y - 60, point.x + 350, point.y + 60)
    looks = [episode.frame(step.view).crop(row) for step in episode.steps[2:]]
    for count, look in enumerate(looks, 1):
        assert words[count - 1].split()[-1] in " ".join(line.text for line in Reader().read(look))
