"""How fast does the page open a library of 1,330 episodes and an episode of 2,000 steps, and step through it?

    python -m benchmarks.ui

The episodes are made up from the grounding benchmark's screenshots: a new screen every tenth step, and a line of text
at the others. The baseline is the command line reading the same data.
"""

import os
import shutil
import statistics
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from PIL import Image, ImageDraw

from pcagent.app.home import library
from pcagent.core.actions import Click, Type
from pcagent.core.geometry import Point, Size
from pcagent.core.steps import End, Step, View
from pcagent.evaluation.scene import scenes
from pcagent.store import schema
from pcagent.store.frames import WHOLE_EVERY, FrameWriter
from pcagent.store.library import new_id
from tests.support.bench import pcagent
from tests.support.samples import WINDOW, element
from tests.support.ui import chromium, serving, tab

EPISODES, USUAL, LONG, SIZE = 1330, 30, 2000, Size(1920, 1080)
TRIES, STEPS, PAUSE_MS = 5, 60, 150
THOUGHT = (
    "The dialog is open and the name is in its field, so what is left is to confirm it and look at the result. " * 2
)

# From the key to the frame in which the browser draws the step's picture.
STEP = """async ([key, frame]) => {
  const began = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  while (document.querySelector(".screen").dataset.frame != frame) await new Promise(requestAnimationFrame);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - began;
}"""


def draw_frames(folder):
    writer, pictures = FrameWriter(folder), [scene.screenshot for scene in scenes("dev")]
    for number in range(WHOLE_EVERY):
        if number % 10 == 0:
            frame = Image.open(pictures[number]).convert("RGB").resize(SIZE, Image.Resampling.NEAREST)
        frame = frame.copy()
        ImageDraw.Draw(frame).text((400, 300 + 40 * (number % 10)), f"Line {number} of the text", "black", font_size=28)
        writer.write(number + 1, frame)
    return sorted(folder.iterdir())


def add_episode(name, length, files):
    def fill(frames):
        frames.mkdir()
        for index in range(length):
            file = files[index % len(files)]
            os.link(file, frames / f"{index + 1:06}{file.name[6:]}")
        button, steps = element("button", "OK", inside=[("panel", ""), ("dialog", "Save")] * 2), []
        for id in range(1, length + 1):
            aim = (Click(Point(40, 20)), (button,)) if id % 2 else (Type("Some text"),)
            steps.append(Step(id, View(id, 2.0 * id, SIZE, WINDOW), *aim))
        return [*steps, End("finished", steps[-1].view)]

    now = datetime.now(UTC)
    episode = library().add(
        schema.Header(schema.FORMAT, new_id(now, name), now, "human", f"Task {name}", "linux"), fill
    )
    row = schema.Annotation(0, schema.Maker("model", "made-up", "0" * 12))
    ids = range(1, length + 1)
    episode.annotate("thoughts", *(replace(row, step=id, thought=THOUGHT) for id in ids))
    episode.annotate("targets", *(replace(row, step=id, targets=("the OK button",)) for id in ids[::2]))
    return episode


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


def opening(page, url, *selectors):
    """From the start of navigation until each is there."""
    page.goto("about:blank")
    page.goto(url, wait_until="commit")
    script = "(selector) => document.querySelector(selector) && performance.now()"
    return [page.wait_for_function(script, arg=selector).json_value() for selector in selectors]


def stepping(page, key, frames):
    times = []
    for frame in frames:
        page.wait_for_timeout(PAUSE_MS)
        times.append(page.evaluate(STEP, [key, frame]))
    return times


def report(what, times):
    print(f"{what}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms, of {len(times)}", flush=True)


with tempfile.TemporaryDirectory() as scratch, chromium() as browser, tab(browser) as page:
    os.environ["PCAGENT_HOME"] = scratch
    files = draw_frames(Path(scratch) / "frames")
    first, long = add_episode("usual", USUAL, files), add_episode("long", LONG, files)
    for number in range(EPISODES - 2):
        shutil.copytree(first.folder, f"{first.folder}{number}", copy_function=os.link)
    report("Baseline, pcagent ls", [timed(pcagent, "ls")])
    report("Baseline, pcagent show --json", [timed(pcagent, "show", long.id, "--json")])
    with serving() as server:
        cards, totals = opening(page, server.url, ".card", ".totals")
        print(f"The library as the server starts: cards after {cards:.0f} ms, totals and search after {totals:.0f} ms")
        report("The library, all of it", [opening(page, server.url, ".totals")[0] for _ in range(TRIES)])
        url = f"{server.url}#/episode/{long.id}/1000"
        report("The long episode, with its picture", [opening(page, url, "[data-frame]")[0] for _ in range(TRIES)])
        report("A step forward", stepping(page, "ArrowRight", range(1001, 1001 + STEPS)))
        opening(page, url, "[data-frame]")
        report("A step back", stepping(page, "ArrowLeft", range(999, 999 - STEPS, -1)))
        report("Ten steps on", stepping(page, "PageDown", range(1010 - STEPS, 1210 - STEPS, 10)))
