"""How fast does the page open a large library, episode, workflow and table, and step through the episode?

    python -m benchmarks.ui

The episodes are made up from the grounding benchmark's screenshots: a new screen every tenth step, and a line of text
at the others. The baseline is the command line reading the same data. CPU is the browser's and the server's together.
"""

import os
import shutil
import statistics
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import psutil
from PIL import Image, ImageDraw

from pcagent.app.home import library
from pcagent.app.workflow_tables import WorkflowTable
from pcagent.app.workflows import SavedWorkflow
from pcagent.batch.history import History
from pcagent.core.actions import Click, Type
from pcagent.core.geometry import Point, Size
from pcagent.core.steps import End, Step, View
from pcagent.evaluation.scene import scenes
from pcagent.store import schema
from pcagent.store.frames import WHOLE_EVERY, FrameWriter
from pcagent.store.library import new_id
from pcagent.store.tables import write_table
from tests.support.bench import pcagent
from tests.support.samples import WINDOW, element
from tests.support.ui import chromium, serving, tab

EPISODES, USUAL, LONG, SIZE = 1330, 30, 2000, Size(1920, 1080)
WORKFLOW, ROWS = 200, 10_000
TRIES, STEPS, PAUSE_MS, READING_MS = 5, 60, 150, 500
THOUGHT = (
    "The dialog is open and the name is in its field, so what is left is to confirm it and look at the result. " * 2
)

THERE = "(selector) => document.querySelector(selector) && performance.now()"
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


def add_workflow(length):
    fields = "".join(f'  - fill: {{label: Field {n}}}\n    text: "{{name}} of {{city}}"\n' for n in range(1, length))
    params = "params:\n  name: {example: Nora}\n  city: {example: Oslo}\n"
    save = "  - click: {role: button, name: Save}\n    commits: true\n"
    return SavedWorkflow.create(
        f"format: 1\ntask: Add {{name}} of {{city}} in {length}\n{params}steps:\n{fields}{save}"
    )


def add_table(saved, path):
    """Half of it is done."""
    write_table(path, ["Name", "City", "Note"], [[f"Customer {n}", f"City {n % 97}", "None"] for n in range(ROWS)])
    WorkflowTable.upload(saved, path.name, path.read_bytes())
    table = WorkflowTable.of(saved).table
    with (history := History(table)).held():
        history.journal.add(*(replace(table.entry(row), outcome="finished") for row in table.rows[: ROWS // 2]))


def cpu_ms():
    seconds = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:2]) if child.name() != "node" else 0  # That is Playwright's driver.
    return 1000 * seconds


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


def opening(page, url, *selectors):
    """Wall and CPU time from the start of navigation until each is there."""
    page.goto("about:blank")
    before = cpu_ms()
    page.goto(url, wait_until="commit")
    return [(page.wait_for_function(THERE, arg=selector).json_value(), cpu_ms() - before) for selector in selectors]


def following(page, route, selector):
    """The same for a link in the page."""
    before = cpu_ms()
    began = page.evaluate("(route) => (location.hash = route, performance.now())", route)
    return page.wait_for_function(THERE, arg=selector).json_value() - began, cpu_ms() - before


def stepping(page, key, frames):
    times = []
    for frame in frames:
        page.wait_for_timeout(PAUSE_MS)
        times.append(page.evaluate(STEP, [key, frame]))
    return times


def report(what, times):
    print(f"{what}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms, of {len(times)}", flush=True)


def report_medians(what, timings):
    wall, cpu = map(statistics.median, zip(*timings, strict=True))
    print(f"{what}: median {wall:.0f} ms, CPU {cpu:.0f} ms, of {len(timings)}", flush=True)


def report_library():
    starts = []
    for _ in range(1 + TRIES):
        with serving() as server:
            starts.append(opening(page, f"{server.url}#/library", ".card", ".totals"))
    for when, some in ("first", starts[:1]), ("later", starts[1:]):
        for what, timings in zip(("cards", "totals"), zip(*some, strict=True), strict=True):
            report_medians(f"The library's {what}, at the server's {when} start", timings)


def report_view(what, route, selector):
    first, again = [], []
    for _ in range(TRIES):
        with serving() as server:
            opening(page, server.url, ".card")
            page.wait_for_timeout(READING_MS)
            first.append(following(page, route, selector))
            again += opening(page, f"{server.url}#{route}", selector)
    report_medians(f"{what}, first opened from the front page", first)
    report_medians(f"{what}, reloaded", again)


with tempfile.TemporaryDirectory() as scratch, chromium() as browser, tab(browser) as page:
    os.environ["PCAGENT_HOME"] = scratch
    files = draw_frames(Path(scratch) / "frames")
    first, long = add_episode("usual", USUAL, files), add_episode("long", LONG, files)
    for number in range(EPISODES - 2):
        shutil.copytree(first.folder, f"{first.folder}{number}", copy_function=os.link)
    report("Baseline, pcagent ls", [timed(pcagent, "ls")])
    report("Baseline, pcagent show --json", [timed(pcagent, "show", long.id, "--json")])
    workflow, short = add_workflow(WORKFLOW), add_workflow(5)
    add_table(short, Path(scratch, "customers.xlsx"))
    report_library()
    report_view("The workflow", f"/workflow/{workflow.id}", ".step")
    report_view("The table", f"/workflow/{short.id}/table", ".rows tbody tr")
    report_view("The long episode", f"/episode/{long.id}/1000", "[data-frame]")
    with serving() as server:
        opening(page, url := f"{server.url}#/episode/{long.id}/1000", "[data-frame]")
        report("A step forward", stepping(page, "ArrowRight", range(1001, 1001 + STEPS)))
        opening(page, url, "[data-frame]")
        report("A step back", stepping(page, "ArrowLeft", range(999, 999 - STEPS, -1)))
        report("Ten steps on", stepping(page, "PageDown", range(1010 - STEPS, 1210 - STEPS, 10)))
