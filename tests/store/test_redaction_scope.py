"""A redaction says first what will go, reaches every copy, and takes nothing else."""

import base64
import io
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from pydantic import TypeAdapter

import pcagent as public
from pcagent.app import curating
from pcagent.app.redacting import Preview, apply, preview
from pcagent.app.redaction_text import preview_lines
from pcagent.cognition.stretches import cut
from pcagent.core.actions import Type
from pcagent.core.errors import UserError
from pcagent.core.geometry import Box, Size
from pcagent.core.home import home
from pcagent.core.screen import Snapshot
from pcagent.core.steps import MASK, End, Step, View
from pcagent.store import schema
from pcagent.store.episode import Episode
from pcagent.store.files import append_rows
from pcagent.store.items import ItemJournal
from pcagent.store.markdown import write_page
from pcagent.store.redaction.scrubbing import Scrubber
from pcagent.store.schema import RULES, Annotation, Edit
from pcagent.store.snapshots import write_snapshots
from pcagent.vision.ocr import Reader
from pcagent.workflow.library import remember
from tests.support.bench import PCAGENT, pcagent
from tests.support.samples import WINDOW, element, observation, recorded, screen
from tests.support.stored import stored_in

SECRET = "Zq7xKw"
REGION = Box(200, 150, 260, 180)
SAMPLE = Path(__file__).parents[3] / "shared/samples/pc-tracker"


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setattr(Reader, "read", lambda self, frame: [])


def read(frame):
    return [line.text for line in Reader().read(frame)]


def resumed(library, earlier, *texts):
    writer = library.create("agent", earlier.task, resumes=earlier.id)
    for id, text in enumerate(texts, len(writer.begin_with(earlier)) + 1):
        writer.add_steps([Step(id, writer.add_observation(observation()), Type(text))])
    return writer.close(End("stopped"))


def test_of_a_list_only_what_was_chosen_goes(library):
    rows = ["3 hours", "4 hours", "5 hours", "15 hours"]
    frame = screen(*((text, 20, 10 + 45 * n) for n, text in enumerate(rows)))
    episode = recorded(library, "Book 5 hours, not 15 hours", ("wait", {"frame": frame}), ("wait", {"frame": frame}))
    before = stored_in(episode.folder)
    shown = preview(episode.id, texts=["5 hours"])
    assert stored_in(episode.folder) == before
    assert [(match.text, match.sure) for match in shown.matches] == [
        *((text, text == "5 hours") for text in rows),
        ("15 hours", False),
        ("5 hours", True),
    ]
    assert [occurrence.steps for occurrence in shown.matches[2].occurrences] == [(1,), (2,)]
    adapter = TypeAdapter(Preview)
    apply(adapter.validate_json(adapter.dump_json(shown)), [1, *shown.sure])
    after = Episode(episode.folder)
    assert (read(after.frames[2]), after.task) == (["4 hours", "15 hours"], f"Book {MASK}, not 15 hours")


def test_text_is_followed_over_lines_and_its_neighbours_stay(library):
    frame = screen(("Please pay Nora", 20, 40), ("Quist by Friday", 20, 66))
    episode = recorded(library, "Pay", ("wait", {"frame": frame}))
    redaction = public.Redaction(public.Episode(episode.id), texts=["Nora Quist"])
    assert '"Nora Quist" in "Please pay Nora Quist by Friday", step 1' in str(redaction)
    assert read(redaction.apply().steps[0].screenshot()) == ["Please pay", "by Friday"]


@pytest.mark.skipif(not SAMPLE.exists(), reason="the sample is absent")
def test_a_wrapped_file_name_goes_from_a_real_desktop(library):
    assert pcagent("import", SAMPLE).returncode == 0
    real = library.find("latest")
    corner = real.frame(real.steps[7].view).crop((0, 600, 320, 900))
    episode = recorded(library, "Look", ("wait", {"frame": corner}))
    apply(preview(episode.id, texts=["Hello, world"]))
    assert read(Episode(episode.folder).frames[1]) == ["tmp"]


def test_somebodys_own_files_outlive_a_redaction_a_crash_and_rm(library, tmp_path):
    folder = Path(shutil.copytree(recorded(library, "Write", "type text: a", "type text: b").folder, tmp_path / "ep"))
    (folder / "drafts").mkdir()
    own = [folder / name for name in ("notes.txt", "drafts/a.txt", "frames/mine.png")]
    for path in own:
        path.write_text("Mine")
    assert len(preview(str(folder), [1]).foreign) == 3
    killed = (
        "import os, sys; from pcagent.app.redacting import apply, preview\n"
        "sys.addaudithook(lambda event, a: event == 'os.rename' and str(a[0]).endswith('.new') and os._exit(9))\n"
        "apply(preview(sys.argv[1], [1]))"
    )
    assert (subprocess.run([sys.executable, "-c", killed, folder]).returncode, folder.exists()) == (9, False)
    assert [step.id for step in library.find(str(folder)).steps] == [2]
    curating.remove(str(folder))
    assert {path: path.read_text() for path in folder.rglob("*") if path.is_file()} == dict.fromkeys(own, "Mine")


@pytest.mark.parametrize("name", ["", "Slides"])
def test_a_region_spares_corrections_and_marks(library, name):
    pane = element("panel", name, (0, 0), size=(320, 200))
    clicks = ((f"click {point}", {"elements": (pane,)}) for point in ("(50, 90)", "(210, 160)"))
    episode = recorded(library, "Draw", *clicks)
    episode.edit(Edit(step=1, targets=("the title",)), Edit(step=2, targets=("the PIN",)))
    episode.annotate("marks", Annotation(1, RULES, mark="a slip"), Annotation(2, RULES, mark="a slip"))
    [changes] = apply(preview(episode.id, regions=[REGION]))
    after = Episode(episode.folder).annotated[:2]
    assert [(entry.step.targets, entry.mark) for entry in after] == [(("the title",), "a slip"), ((), "a slip")]
    assert (changes.targets, after[0].step.element) == ((2,), None if name else pane)


def test_a_regions_words_go_from_titles_evidence_and_the_page(library):
    window = replace(WINDOW, title=f"{SECRET} - Editor")
    frame = screen(("Balance 4,210", 20, 40))
    step = "click (50, 150)", {"frame": frame, "thought": f"{SECRET} shows Balance 4,210."}
    episode = recorded(library, "Save", step, window=window, outcome="interrupted")
    end = End("finished", evidence=f'the title is "{window.title}"', records=((("sum", "Balance 4,210"),),))
    append_rows(episode.folder / schema.STEPS_FILE, schema.STEP_OR_END, [end])
    write_page(Episode(episode.folder))
    apply(preview(episode.id, regions=[REGION]))
    assert Episode(episode.folder).steps[0].view.window == window
    apply(preview(episode.id, regions=[Box(0, 0, 320, 80)]))
    assert [word for word in (SECRET, "4,210") if word.encode() in stored_in(episode.folder)] == []
    assert Episode(episode.folder).steps[0].thought == f"{MASK} shows {MASK}."


def test_a_text_that_is_added_to_the_format_is_covered():
    @dataclass(frozen=True)
    class Later(View):
        caption: str = ""

    view = Later(1, 0, Size(320, 200), caption=f'field "Code" = "{SECRET}"; tab "{SECRET[:5]}…"')
    assert Scrubber([SECRET]).record(view).caption == f'field "Code" = "{MASK}"; tab "{MASK}…"'


def test_other_fields_keep_what_they_hold(library, no_ocr):
    episode = recorded(library, "Order", f"type text: {SECRET}")
    fields = tuple(element("entry", text=text, editable=True) for text in (SECRET[:2], "Lyon"))
    write_snapshots(episode.folder / schema.SNAPSHOTS_FILE, [Snapshot(0, 1, WINDOW, fields)])
    apply(preview(episode.id, texts=[SECRET]))
    assert [field.text for field in episode.snapshots()[0].elements] == [MASK, "Lyon"]


def test_resumed_runs_lose_it_too_and_keep_their_own_steps(library):
    first = recorded(library, "Pay", f"type text: {SECRET}", "fail", outcome="failed")
    third = resumed(library, resumed(library, first, "own"), "more")
    assert len(apply(preview(first.id, [1, 2]))) == 3
    assert SECRET.encode() not in stored_in(library.folder)
    assert [step.action.text for step in Episode(third.folder).steps] == ["own", "more"]


def test_the_original_of_a_copy_is_offered(library, no_ocr):
    day = recorded(library, None, f"type text: {SECRET}", "press key: enter", "type text: b")
    [stretch] = cut(day, library)
    shown = preview(stretch.name, texts=[SECRET])
    assert (shown.originals, [each.episode for each in shown.changes]) == ((day.id,), [stretch.name])
    apply(preview(stretch.name, texts=[SECRET], originals=True))
    assert SECRET.encode() not in stored_in(library.folder)


def test_rm_offers_the_copies(library):
    first = recorded(library, "Pay", "type text: a", outcome="stopped")
    third = resumed(library, second := resumed(library, first))
    assert f"pcagent rm {first.id} {second.id}" in pcagent("rm", third.id).stderr
    public.remove(public.Episode(first.id), copies=True)
    assert not library.folders()


def test_workflows_and_journals_that_have_it_are_named_and_not_changed(library, tmp_path, no_ocr):
    frame = screen(("PIN", 210, 155), ("OK", 20, 90))
    episode = recorded(library, "Pay", (f"type text: {SECRET}", {"frame": frame}))
    for name, text, box in (("a", SECRET, (10, 80, 60, 120)), ("b", "x", REGION), ("c", "x", (10, 80, 60, 120))):
        frame.crop(box).convert("L").save(picture := io.BytesIO(), "PNG")
        workflow = {"format": 1, "task": text, "steps": [{"click": {"picture": "p"}}]}
        workflow["pictures"] = {"p": base64.b64encode(picture.getvalue()).decode()}
        (tmp_path / f"{name}.yaml").write_text(json.dumps(workflow))
        remember(home(), tmp_path / f"{name}.yaml")
    ItemJournal(home(), "a", {}).add((("loop", SECRET),))
    shown = preview(episode.id, texts=[SECRET], regions=[REGION])
    assert [path.name for path in shown.elsewhere] == ["b.yaml", "a.yaml", *os.listdir(home() / "loops")]  # noqa: PTH208


def test_a_run_that_was_given_it_is_named(library, no_ocr):
    episode = recorded(library, f"Pay {SECRET}", "type text: a")
    runs = [library.create("agent", task).close(End("stopped", None)) for task in (f"Pay {SECRET}", "Pay nobody")]
    assert preview(episode.id, texts=[SECRET]).elsewhere == (runs[0].folder,)


def test_edits_and_previews_from_before_or_during_a_redaction_are_refused(library, no_ocr):
    episode = recorded(library, f"Pay {SECRET}", "type text: a")
    first, second = (preview(episode.id, texts=[SECRET]) for _ in range(2))

    def edit(*_, opened=episode, revision=None):
        with pytest.raises(curating.Stale):
            curating.correct(opened, f"Send {SECRET}", revision=revision)
        with pytest.raises(curating.Stale):
            curating.correct_step(opened, Edit(step=1, thought=SECRET), revision)

    apply(first, progress=edit)
    edit()
    edit(opened=Episode(episode.folder), revision=0)
    with pytest.raises(curating.Stale):
        apply(second)
    write_page(episode)
    assert SECRET.encode() not in stored_in(library.folder)
    curating.correct(Episode(episode.folder), "Pay", revision=1)


def test_thoughts_that_will_go_are_named_first(library):
    episode = recorded(library, "Write", *(f"type text: {letter}" for letter in "abcdef"))
    episode.annotate("thoughts", *(Annotation(id, RULES, thought="So.") for id in range(1, 7)))
    assert "thoughts and branches of steps 2-4,6," in "\n".join(preview_lines(preview(episode.id, [5])))


def test_a_redaction_that_finds_nothing_or_is_misdirected_changes_nothing(library, no_ocr):
    episode = recorded(library, "Write", "type text: a")
    before = stored_in(library.folder)
    assert apply(preview(episode.id, texts=[SECRET])) == []
    with pytest.raises(UserError, match="covers nothing of the screen, which is 320x200"):
        preview(episode.id, regions=[Box(400, 0, 500, 50)])
    with pytest.raises(UserError, match="no match 7"):
        apply(preview(episode.id, [1]), [7])
    assert stored_in(library.folder) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("replies", "task"), [("\n", "Ann and Anna"), ("9\nall\ny\n", f"{MASK} and {MASK}a")])
def test_a_terminal_is_asked_first(library, replies, task):
    episode = recorded(library, "Ann and Anna", "wait")
    ours, theirs = os.openpty()
    os.write(ours, replies.encode())
    subprocess.run([*PCAGENT, "redact", episode.id, "--text", "Ann"], stdin=theirs, stderr=theirs, timeout=120)
    said = os.read(ours, 10_000).decode()
    os.close(ours)
    os.close(theirs)
    assert ("Remove for good, with matches 1?" in said, Episode(episode.folder).task) == (True, task)
