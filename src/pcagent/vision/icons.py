"""Says what an icon shows, such as a magnifier or a left arrow, with a small network that comes with pcagent."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pcagent.core.geometry import Box

NETWORK = Path(__file__).with_name("icons.onnx")
SIDE = 24

Ink = NDArray[np.float32]

# A colour that differs from the background by less than this is a shadow or a gradient.
_FAINT = 32
# So much of a ring just inside a box has one colour when the box is a button round its icon, and not the icon itself.
_PLAIN_RING = 0.85
# A mark at the right that is less than this share of the height is a drop-down arrow, and no part of the icon.
_ARROW_HEIGHT = 0.45
_LEAST_SHARE = 0.01


def name_icon(frame: Image.Image, box: Box) -> Mapping[str, float]:
    """Words for the icon in that box, each with its share of the network's belief. Empty if the box is blank."""
    ink = ink_of(frame, box)
    return {} if ink is None else _words(squared(ink, SIDE).tobytes())


def ink_of(frame: Image.Image, box: Box) -> Ink | None:
    """How far each pixel of the icon is from its background, from 0 to 1. This is the same in any theme."""
    inset = max(2, min(box.width, box.height) // 12)
    for region, plainness in (box.grown(-inset), _PLAIN_RING), (box.grown(2), 0):
        region = region.intersection(Box(0, 0, *frame.size))
        if min(region.width, region.height) < 4:
            continue
        pixels = np.asarray(frame.crop(region).convert("RGB"), np.float32)
        ring = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
        background = np.median(ring, axis=0)
        ink = np.abs(pixels - background).max(axis=2)
        if (np.abs(ring - background).max(axis=1) < _FAINT).mean() >= plainness and ink.max() > _FAINT:
            return _trimmed(_without_frame(ink))
    return None


def squared(ink: Ink, side: int) -> Ink:
    height, width = ink.shape
    longest = max(height, width)
    top, left = (longest - height) // 2, (longest - width) // 2
    square = np.pad(ink, ((top, longest - height - top), (left, longest - width - left)))
    return np.asarray(Image.fromarray(square).resize((side, side), Image.Resampling.BILINEAR), np.float32)


def _without_frame(ink: Ink) -> Ink:
    """What reaches the edge and not the middle is the corner of a button's frame, or a piece of a neighbour."""
    marked = ink > _FAINT / 2
    outer = np.pad(np.zeros_like(marked[1:-1, 1:-1]), 1, constant_values=True) & marked
    while True:
        around = np.pad(outer, 1)
        grown = marked & (outer | around[2:, 1:-1] | around[:-2, 1:-1] | around[1:-1, 2:] | around[1:-1, :-2])
        if (grown == outer).all():
            break
        outer = grown
    down, across = (side // 4 for side in ink.shape)
    inner = np.where(outer, 0, ink)
    kept = inner if inner.max() > _FAINT and not outer[down:-down, across:-across].any() else ink
    return np.asarray(kept / kept.max(), np.float32)


def _trimmed(ink: Ink) -> Ink:
    marked = ink > 0.2
    columns = np.flatnonzero(marked.any(axis=0))
    rows = np.flatnonzero(marked.any(axis=1))
    height = rows[-1] - rows[0] + 1
    gaps = np.flatnonzero(np.diff(columns) > 2)
    if len(gaps) and columns[-1] - columns[0] > 1.3 * height:
        last = marked[:, columns[gaps[-1] + 1] :]
        if last.any(axis=1).sum() < _ARROW_HEIGHT * height:
            columns = columns[: gaps[-1] + 1]
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


@functools.lru_cache(1024)
def _words(ink: bytes) -> Mapping[str, float]:
    session, vocabulary = _network()
    [[shares]] = session.run(None, {"ink": np.frombuffer(ink, np.float32).reshape(1, 1, SIDE, SIDE)})
    return {vocabulary[at]: float(shares[at]) for at in np.argsort(-shares) if shares[at] >= _LEAST_SHARE}


@functools.cache
def _network() -> tuple[Any, list[str]]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # An icon takes a third of a millisecond, and idle threads spin.
    session = onnxruntime.InferenceSession(NETWORK, options, providers=["CPUExecutionProvider"])
    return session, session.get_modelmeta().custom_metadata_map["words"].split()
