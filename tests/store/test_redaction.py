import os
import subprocess
import sys

import pytest
from PIL import ImageDraw, ImageFont

from pcagent.core.actions import Finish
from pcagent.core.events import ButtonDown, ButtonUp, Event, KeyDown, KeyUp
from pcagent.core.geometry import Box, Point
from pcagent.core.merge import merge
from pcagent.core.steps import MASK, End
from pcagent.store.episode import Episode
from pcagent.store.markdown import write_page
from pcagent.store.schema import Annotation, Edit, Maker
from pcagent.vision.ocr import Reader
from tests.support.bench import pcagent
from tests.support.samples import element, observation, recorded
from tests.support.stored import stored_in

SECRET, RED = "Zq7xKw", (255, 0, 0)
PATCH = Box(200, 150, 260, 180)


def keys(text):
    return [event for key in text for event in (KeyDown(0, key.lower(), key), KeyUp(0, key.lower()))]


@pytest.fixture
def episode(library):
    """Steps: a click on the secret, typing it, Enter, other typing. It is on screen from step 3, as is a red patch."""
    writer, click = library.create("human", f"Enter the code {SECRET}"), Point(210, 160)
    stages = [[ButtonDown(0, click), ButtonUp(0, click)], keys(f"code {SECRET}"), [KeyDown(0, "enter")], keys("done")]
    events = []
    for stage, inputs in enumerate(stages, 1):
        seen = observation()
        draw = ImageDraw.Draw(seen.frame)
        draw.text((20, 20), f"Screen number {stage}", "black", ImageFont.load_default(20))
        if stage >= 3:
            draw.text((20, 90), f"code {SECRET}", "black", ImageFont.load_default(20))
            seen.frame.paste(RED, PATCH)
        view, clicked = (
            writer.add_observation(seen),
            element("link", f"See {SECRET}", (200, 150)) if stage == 1 else None,
        )
        events += [Event(len(events) + 1 + n, i, *((view, clicked) if n == 0 else ())) for n, i in enumerate(inputs)]
    for event in events:
        writer.add_event(event)
    writer.add_steps(merge(events))
    episode = writer.close(End("finished", writer.add_observation(seen)))
    episode.annotate("targets", Annotation(1, Maker("rules"), (f'the "See {SECRET}" link',)))
    episode.annotate("thoughts", Annotation(3, Maker("model"), thought=f"I have typed {SECRET.lower()}."))
    episode.edit(Edit(task=f"Type {SECRET}"))
    write_page(episode)
    return episode


def redacted(episode, *flags):
    result = pcagent("redact", episode.id, *flags)
    assert result.returncode == 0, result.stderr
    return Episode(episode.folder)


def frames(episode):
    return [episode.frames[number] for number in episode.frames.numbers]


def letters(episode):
    return {event.input.key for event in episode.events() if isinstance(event.input, KeyDown | KeyUp)}


def test_text_goes_from_every_file_and_every_frame(episode, library):
    after = redacted(episode, "--text", SECRET.upper())
    stored = stored_in(library.folder)
    assert SECRET.lower().encode() not in stored.lower()
    assert not letters(after) & set("zq7xkw")
    assert (after.task, after.steps[1].action.text, after.steps[1].flags) == (
        f"Type {MASK}",
        f"code {MASK}",
        ("masked",),
    )
    assert [step.id for step in after.steps] == [1, 2, 3, 4]
    read = [[line.text for line in Reader().read(frame)] for frame in frames(after)]
    assert read == [[f"Screen number {n}", *(["code"] if n > 2 else [])] for n in (1, 2, 3, 4, 4)]


def test_text_that_was_split_over_steps_or_erased_goes_too(episode):
    after = redacted(episode, "--text", "Zq7xKwdone")
    assert [step.action.text for step in after.steps if step.flags] == [MASK, MASK]
    assert letters(after) == {"enter"}


@pytest.mark.parametrize(
    ("text", "inputs"),
    [
        ("4111 1111", keys("41111111")),
        ("41111111", [*keys("4111"), KeyDown(0, "tab"), *keys("1111")]),
        ("qzv", [*keys("qx"), KeyDown(0, "backspace"), *keys("zv"), *[KeyDown(0, "backspace")] * 3]),
    ],
)
def test_text_goes_however_it_was_spaced_or_corrected(library, text, inputs):
    writer = library.create("human", "Task")
    events = [Event(number, input) for number, input in enumerate(inputs, 1)]
    for event in events:
        writer.add_event(event)
    writer.add_steps(merge(events))
    after = redacted(writer.close(End("finished")), "--text", text)
    assert letters(after) <= {"tab", "backspace"}
    assert {step.action.text for step in after.steps if step.action.kind == "type"} <= {MASK}


def test_a_word_of_the_format_itself_can_be_redacted(episode):
    assert [step.action.kind for step in redacted(episode, "--text", "type").steps] == ["click", "type", "keys", "type"]


def test_a_step_goes_with_its_events_its_frame_and_the_thoughts_that_knew_of_it(episode):
    kept = [episode.frame(step.view).tobytes() for step in episode.steps if step.id != 2]
    after = redacted(episode, "--step", "2")
    assert [step.id for step in after.steps] == [1, 3, 4]
    assert [after.frame(step.view).tobytes() for step in after.steps] == kept
    assert (after.frames.numbers, letters(after)) == ([1, 3, 4, 5], {"enter", *"done"})
    assert (after.steps[0].targets != (), after.steps[1].thought) == (True, None)
    assert not (after.folder / "pictures/2.webp").exists()


def test_a_region_goes_from_every_frame_and_nothing_else_changes(episode):
    expected = frames(episode)
    for frame in expected:
        frame.paste(0, PATCH)
    after = redacted(episode, "--region", ",".join(map(str, PATCH)))
    assert [frame.tobytes() for frame in frames(after)] == [frame.tobytes() for frame in expected]
    assert (after.steps[0].element, after.steps[0].targets, after.events()[0].element) == (None, (), None)


@pytest.mark.parametrize("flags", [["--step", "9"], ["--step", "4-2"], ["--region", "1,2,3"], ["--text", " "], []])
def test_a_bad_request_changes_nothing(episode, flags):
    assert pcagent("redact", episode.id, *flags).returncode == 2
    assert Episode(episode.folder).steps == episode.steps


DIE_AT_NTH_RENAME = """
import os, sys
from pcagent.app.redacting import apply, preview
from pcagent.core.geometry import Box
left = [int(sys.argv[1])]
def hook(event, _):
    if event in ("os.rename", "shutil.rmtree"):
        left[0] -= 1
        if left[0] == 0:
            os._exit(9)
sys.addaudithook(hook)
apply(preview("latest", [4], regions=[Box(200, 150, 260, 180)]))
"""


def test_a_crash_at_any_point_leaves_the_old_episode_or_the_new_one(episode, library):
    states = []
    while not states or states[-1] == (4, True):
        died = subprocess.run([sys.executable, "-c", DIE_AT_NTH_RENAME, str(len(states) + 1)], env=os.environ)
        assert died.returncode == 9
        found = library.find("latest")
        states.append((len(found.steps), any(frame.getpixel(PATCH.centre) == RED for frame in frames(found))))
        assert [path.name for path in library.folder.iterdir() if path.is_dir()] == [episode.id]
    assert (len(states) > 8, states[-1]) == (True, (3, False))


def test_a_thought_on_the_implied_finish_outlives_the_last_step(library):
    episode = recorded(library, "Write", "type text: a", "type text: b", "type text: c")
    episode.edit(Edit(step=4, thought="All is there."))
    last = redacted(episode, "--step", "3").annotated[-1].step
    assert (last.id, last.action, last.thought) == (3, Finish(), "All is there.")
