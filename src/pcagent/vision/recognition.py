"""Reads pictures of single lines with RapidOCR's bundled recogniser, and remembers each by the hash of its pixels."""

import functools
import hashlib
import importlib.util
import os
import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pcagent.core.errors import UserError

# The model takes lines of this height, and gives one guess for each so many columns.
HEIGHT, _STRIDE = 48, 8
_REMEMBERED = 20_000
_MOST_THREADS = 4

_LOADING, _REMEMBERING = threading.Lock(), threading.Lock()


class Character(NamedTuple):
    text: str
    across: float  # Where it stands in its picture, from 0 to 1.
    score: float  # The model's confidence, from 0 to 1.


_known = OrderedDict[bytes, tuple[Character, ...]]()


def recognise(lines: Sequence[tuple[NDArray[np.uint8], int]]) -> list[tuple[Character, ...]]:
    """Each line is a picture, grey or RGB, and the width at which to read it. The time taken goes by that width."""
    keys = [hashlib.blake2b(b"%a%b" % ((line.shape, width), line.tobytes())).digest()[:16] for line, width in lines]
    with _REMEMBERING:
        found = {key: _known[key] for key in keys if key in _known}
    if new := {key: line for key, line in zip(keys, lines, strict=True) if key not in found}:
        # Lines are small, so a thread for each is quicker than all threads on one.
        with ThreadPoolExecutor(threads(), "ocr") as pool:
            found |= zip(new, pool.map(lambda line: _read(*line), new.values()), strict=True)
    with _REMEMBERING:
        for key, characters in found.items():
            _known[key] = characters
            _known.move_to_end(key)
        while len(_known) > _REMEMBERED:
            _known.popitem(last=False)
    return [found[key] for key in keys]


def forget() -> None:
    with _REMEMBERING:
        _known.clear()


def load_in_background() -> None:
    """For a caller that will soon read, and has something else to wait for first."""

    def load() -> None:
        with suppress(UserError), _LOADING:  # The first reading meets the same fault, and reports it.
            _model()

    threading.Thread(target=load, name="ocr-load").start()


def threads() -> int:
    """`OMP_NUM_THREADS` limits them, as it does for other numerical libraries."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(int(limit) if limit.isdecimal() else _MOST_THREADS, os.cpu_count() or 1))


def _read(line: NDArray[np.uint8], width: int) -> tuple[Character, ...]:
    with _LOADING:
        session, alphabet = _model()
    steps = max(2, round(width / _STRIDE))
    resized = Image.fromarray(line).resize((steps * _STRIDE, HEIGHT), Image.Resampling.BICUBIC).convert("RGB")
    planes = np.asarray(resized, np.float32).transpose(2, 0, 1)[None, ::-1] / 127.5 - 1
    scores = session.run(None, {"x": planes})[0][0]
    best = scores.argmax(axis=1)
    # A character is guessed once or several times in a row, and 0 stands between characters.
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    return tuple(
        Character(
            alphabet[best[start]], float(start + end) / 2 / len(best), float(scores[start:end, best[start]].max())
        )
        for start, end in zip(starts, [*starts[1:], len(best)], strict=True)
        if best[start]
    )


@functools.cache
def _model() -> tuple[Any, list[str]]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    package = importlib.util.find_spec("rapidocr")
    files = sorted(Path(package.origin).parent.glob("models/*_rec_*.onnx")) if package and package.origin else []
    if not files:
        raise UserError("The OCR model is missing.", "Install it again: pip install --force-reinstall rapidocr")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_cpu_mem_arena, options.log_severity_level = 1, False, 3
    session = onnxruntime.InferenceSession(str(files[0]), options, providers=["CPUExecutionProvider"])
    return session, ["", *session.get_modelmeta().custom_metadata_map["character"].removesuffix("\n").split("\n"), " "]
