"""What the talk and the posters share: a design to start from, moves in Impress, and the judging of a deck."""

import io
import itertools
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pptx
from PIL import Image, ImageChops, ImageStat
from pptx.shapes.base import BaseShape
from pptx.shapes.picture import Picture

from examples.showcase import render
from pcagent.app.demo import KEEP_POWERPOINT
from pcagent.core.actions import Action, Click, Keys, Type
from pcagent.desktop.x11.applications import APPLICATIONS

ENTER = Keys(("enter",))


def design(name: str, out: Path) -> str:
    """An Impress template. Opening it gives a new document, so no run can spoil it for the next."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, f"{name}.fodp")
        source.write_text(render(source.name).strip(), encoding="utf-8")
        office = [APPLICATIONS["impress"].program.require(), f"-env:UserInstallation={Path(scratch).as_uri()}"]
        subprocess.run([*office, "--convert-to", "otp", "--outdir", out, source], check=True, capture_output=True)
    return str(out / f"{name}.otp")


def copy_picture(target: str) -> list[Action]:
    return [Click(target, "right"), Click('the "Copy image" menu item')]


def layout(name: str) -> list[Action]:
    return [Click("the Slide menu"), Click("the Layout menu item"), Click(f'the "{name}" menu item')]


def fill(placeholder: str, *lines: str) -> list[Action]:
    typing = [action for line in lines for action in (ENTER, Type(line))][1:]
    return [Click(f"the {placeholder} placeholder"), *typing, Keys(("esc",), times=2)]


def paste_picture(x: float, y: float, width: float, height: float) -> list[Action]:
    """In centimetres. The size comes first, as the dialog keeps a picture of the present size from leaving the page."""
    return [
        Keys(("ctrl", "v")),
        Keys(("f4",)),
        *_set("Width", width),
        *_set("Height", height),
        *_set("Position X", x),
        *_set("Position Y", y),
        Click("the OK button"),
        Keys(("esc",)),
    ]


def _set(field: str, centimetres: float) -> list[Action]:
    return [Click(f'the "{field}" field', count=3), Type(f"{centimetres}cm")]


def save_as(name: str) -> list[Action]:
    return [Keys(("ctrl", "s")), Type(name), Click("the Save button"), KEEP_POWERPOINT]


@dataclass(frozen=True)
class Slide:
    """What a slide should hold."""

    lines: Sequence[str]
    picture: Image.Image | None = None


def faults(path: Path, expected: Sequence[Slide]) -> Iterator[str]:
    if not path.exists():
        yield f"{path.name} was not saved."
        return
    deck = pptx.Presentation(path)
    if len(deck.slides) != len(expected):
        yield f"{path.name} has {len(deck.slides)} slides, not {len(expected)}."
    for number, (slide, wanted) in enumerate(zip(deck.slides, expected, strict=False), 1):
        where = f"{path.name}, slide {number}"
        texts = [shape for shape in slide.shapes if shape.has_text_frame and shape.text_frame.text]
        pictures = [shape for shape in slide.shapes if isinstance(shape, Picture)]
        lines = [line for shape in texts for line in shape.text_frame.text.split("\n")]
        if lines != list(wanted.lines):
            yield f"{where} says {lines}, not {list(wanted.lines)}."
        if len(pictures) != (wanted.picture is not None):
            yield f"{where} has {len(pictures)} pictures."
        elif pictures and not _shows(pictures[0], wanted.picture):
            yield f"{where} has the wrong picture, or a stretched one."
        boxes = [_box(shape) for shape in texts + pictures]
        if any(min(box) < 0 or box[2] > deck.slide_width or box[3] > deck.slide_height for box in boxes):
            yield f"{where} has something that runs off the page."
        if any(_overlap(*pair) for pair in itertools.combinations(boxes, 2)):
            yield f"{where} has one thing on top of another."


def _shows(shape: Picture, wanted: Image.Image) -> bool:
    actual = Image.open(io.BytesIO(shape.image.blob)).convert("RGB").resize(wanted.size)
    difference = max(ImageStat.Stat(ImageChops.difference(actual, wanted)).mean)
    return difference < 1 and abs(shape.width / shape.height - wanted.width / wanted.height) < 0.02


def _box(shape: BaseShape) -> tuple[int, int, int, int]:
    return shape.left, shape.top, shape.left + shape.width, shape.top + shape.height


def _overlap(a: Sequence[int], b: Sequence[int]) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
