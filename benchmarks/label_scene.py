"""Helps to label a scene of the grounding benchmark, from its picture alone.

    python -m benchmarks.label_scene shoot SCENE.toml DIR    stages it, and saves its thumbnail and its picture
    python -m benchmarks.label_scene check SCENE.toml DIR    draws its numbered boxes on that picture

A picture wider than 1300 pixels is also saved as quarters, each named after its top left corner.
"""

import sys
from pathlib import Path

from PIL import Image, ImageDraw

from pcagent.evaluation.scene import BenchmarkScene, thumbnail_of


def save(picture, folder, name):
    picture.save(folder / f"{name}.png")
    print(folder / f"{name}.png")
    if picture.width > 1300:
        width, height = picture.width // 2, picture.height // 2
        for left, top in [(0, 0), (width, 0), (0, height), (width, height)]:
            picture.crop((left, top, left + width, top + height)).save(path := folder / f"{name}+{left}+{top}.png")
            print(path)


def shoot(scene, folder):
    with scene.staged() as desktop:
        frame = desktop.observe().frame
    thumbnail_of(frame).save(scene.thumbnail, lossless=True)
    save(frame, folder, scene.path.stem)


def check(scene, folder):
    picture = Image.open(folder / f"{scene.path.stem}.png")
    draw = ImageDraw.Draw(picture)
    for number, case in enumerate(scene.cases, 1):
        for box in case.boxes:
            draw.rectangle(box, outline="red")
            draw.text((box.left + 1, box.top), str(number), fill="blue", stroke_width=1, stroke_fill="white")
    save(picture, folder, f"{scene.path.stem}-checked")


if __name__ == "__main__":
    command, path, folder = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    {"shoot": shoot, "check": check}[command](BenchmarkScene.load(Path(path)), Path(folder))
