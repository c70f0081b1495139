"""Times grounding by pixels beside one full RapidOCR pass, on the dev scenes of 1920x1080. The models are loaded.

python -m benchmarks.pixel_speed [--every N]
"""

import argparse
import os
import re
import resource
import statistics
import time
from collections.abc import Callable
from functools import partial

from PIL import Image, ImageDraw

from pcagent.app.factories import grounder_for
from pcagent.core.geometry import Box
from pcagent.evaluation.scene import BenchmarkScene, scenes
from pcagent.grounding.picture import Picture
from pcagent.grounding.results import Found
from pcagent.vision import recognition
from pcagent.vision.parsing import screens

Seconds = tuple[float, float]


def timed(work: Callable[[], object]) -> Seconds:
    """By the clock, and of the processor."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def locate(frame: Image.Image, description: str) -> bool:
    return isinstance(grounder_for(Picture(frame), None).locate(description), Found)


def text_target(scene: BenchmarkScene) -> str | None:
    """The first label that a case quotes and that is found, as the description of a target."""
    frame = scene.frame()
    quoted = (found[0] for case in scene.cases if case.boxes and (found := re.search(r'"[^"]+"', case.description)))
    return next((description for description in quoted if locate(frame, description)), None)


def changed_a_little(frame: Image.Image) -> Image.Image:
    """With a tooltip."""
    changed, box = frame.copy(), Box.at(frame.width - 330, frame.height - 200, 300, 28)
    ImageDraw.Draw(changed).rectangle(box, "#ffffe0", "black")
    ImageDraw.Draw(changed).text((box.left + 8, box.top + 6), "Saved a moment ago as draft 7", "black", font_size=14)
    return changed


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.pixel_speed", description=__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth scene")
    chosen = [scene for scene in scenes("dev") if scene.size == (1920, 1080)][:: parser.parse_args().every]
    fresh, whole, again = dict[str, Seconds](), dict[str, Seconds](), dict[str, Seconds]()
    for scene in chosen:
        if description := text_target(scene):
            frame = scene.frame()
            recognition.forget()
            screens.forget()
            fresh[scene.path.stem] = timed(partial(locate, frame, description))
            recognition.forget()
            screens.forget()
            whole[scene.path.stem] = timed(partial(screens.parse, frame))
            # The words after the label have all of the screen parsed, as a step of a workflow does.
            again[scene.path.stem] = timed(partial(locate, changed_a_little(frame), f"{description} on the screen"))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024

    from rapidocr import RapidOCR

    threads = recognition.threads()
    options = {"Global.use_cls": False, "EngineConfig.onnxruntime.intra_op_num_threads": threads}
    engine = RapidOCR(params={"Global.log_level": "critical", **options})
    engine(chosen[0].frame().crop((0, 0, 800, 800)))
    full = {s.path.stem: timed(partial(engine, s.frame())) for s in chosen if s.path.stem in fresh}

    print(f"{threads} of {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}. Seconds by the clock, and of the CPU.")
    print(f"{'':28}{'RapidOCR':>16}{'a quoted label':>16}{'all elements':>16}{'a small change':>16}")
    for name in fresh:
        print(f"{name:28}" + "".join(f"{t[name][0]:10.2f}{t[name][1]:6.2f}" for t in (full, fresh, whole, again)))
    for index, clock in enumerate(("clock", "CPU")):
        for what, times in ("a quoted label", fresh), ("all elements", whole):
            gains = [full[name][index] / times[name][index] for name in fresh]
            median = statistics.median(gains)
            print(f"By the {clock}, {what}: {median:.1f} times as fast ({min(gains):.1f} to {max(gains):.1f})")
        print(f"By the {clock}, after a small change: {statistics.median(s[index] for s in again.values()):.2f} s")
    print(f"Peak memory, before RapidOCR was loaded: {megabytes} MB")


if __name__ == "__main__":
    main()
