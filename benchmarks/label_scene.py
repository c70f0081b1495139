"""Freezes a scene of the grounding benchmark, and helps to label it from its picture alone.

    python -m benchmarks.label_scene freeze SCENE.toml       stages it, and saves its screenshot and its report
    python -m benchmarks.label_scene report SCENE.toml       saves only its report, if it looks as it was labelled
    python -m benchmarks.label_scene check SCENE.toml DIR    draws its numbered boxes on that screenshot

A picture wider than 1300 pixels is also saved as quarters, each named after its top left corner.
"""

import sys
from dataclasses import replace
from pathlib import Path
from unittest import mock

from PIL import ImageDraw

from pcagent.core.geometry import Box
from pcagent.desktop.x11 import accessibility, texts
from pcagent.evaluation.frozen import TOKEN, FrozenScene, Report
from pcagent.evaluation.scene import BenchmarkScene

# Each takes as long as listing a small window.
MAX_PROBES = 100
MAX_CHARACTERS = 3_000


def freeze(scene, desktop):
    save_report(scene, desktop).frame.save(scene.screenshot, lossless=True, quality=80)


def save_report(scene, desktop):
    seen = desktop.observe()
    listed = desktop.elements(), desktop.elements(blocked=True), desktop.cells()
    report = Report(seen.window, desktop.windows(), *listed, tokens(desktop), probes=[])
    unprobed = FrozenScene(seen.frame, report)
    centres = (element.box.centre for element in report.elements if not element.covered)
    places = {unprobed.innermost(point): point for point in centres}
    doubtful = [point for innermost, point in places.items() if len(innermost) > 1][:MAX_PROBES]
    replace(report, probes=[(point, desktop.element_at(point)) for point in doubtful]).write(scene.report)
    return seen


def tokens(desktop):
    """A desktop searches for one text at a time. This makes one search find every word, and keeps those in view."""
    words = {}

    def locate_all(bus, root, _):
        searched = (node for node in root.walk() if node.role in texts._SEARCHED)
        holders = dict.fromkeys(node.parent if node.run and node.parent else node for node in searched)
        for node, text in texts._texts(bus, list(holders), MAX_CHARACTERS):
            found = list(TOKEN.finditer(text))
            offsets = [at for token in found for at in (token.start(), token.end() - 1)]
            calls = [
                texts.method(node.ref, "Text.GetCharacterExtents", "iu", at, texts.coordinates(node)) for at in offsets
            ]
            boxes = [node.placement.on_screen(Box.at(*box)) if box else None for box in bus.ask(calls)]
            for token, first, last in zip(found, boxes[::2], boxes[1::2], strict=True):
                if first and last:
                    words[first, last] = token[0]
                    yield node, first, last

    with mock.patch.object(accessibility, "locate_text", locate_all):
        return [(words[place], *place) for place in desktop.find_text("")]


def check(scene, folder):
    picture, name = scene.frame(), scene.path.stem
    draw = ImageDraw.Draw(picture)
    for number, case in enumerate(scene.cases, 1):
        for box in case.boxes:
            draw.rectangle(box, outline="red")
            draw.text((box.left + 1, box.top), str(number), fill="blue", stroke_width=1, stroke_fill="white")
    folder.mkdir(parents=True, exist_ok=True)
    picture.save(folder / f"{name}.png")
    if picture.width > 1300:
        width, height = picture.width // 2, picture.height // 2
        for left, top in [(0, 0), (width, 0), (0, height), (width, height)]:
            picture.crop((left, top, left + width, top + height)).save(folder / f"{name}+{left}+{top}.png")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["freeze", path]:
            with (scene := BenchmarkScene.load(Path(path))).staged() as desktop:
                freeze(scene, desktop)
        case ["report", path]:
            with (scene := BenchmarkScene.load(Path(path))).staged() as desktop:
                if not scene.looks_as_labelled(desktop.observe().frame):
                    sys.exit(f"{path} does not look here as it did when it was labelled. Its report is unchanged.")
                save_report(scene, desktop)
        case ["check", path, folder]:
            check(BenchmarkScene.load(Path(path)), Path(folder))
        case _:
            sys.exit(__doc__)
