"""The talk ten times, over three screen sizes, with a core kept busy in every other run."""

import subprocess
import sys
from contextlib import contextmanager

from examples import talk

SIZES, RUNS = ("1920x1080", "1366x768", "1280x1024"), 10


@contextmanager
def _cores_busy(count):
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def measure(out):
    right = 0
    with talk.staged(out / "talk") as stage:
        like = stage.demonstration(talk.SHOWN.task, talk.SHOWN.script)
        for number in range(RUNS):
            size, busy, files = SIZES[number % len(SIZES)], number % 2, stage.new_folder()
            with _cores_busy(busy):
                run = stage.run(talk.ASKED.task, like, files, f"--size={size}")
            faults = talk.ASKED.faults(files)
            right += run["outcome"] == "finished" and not faults
            claim = "verified" if run["evidence"] else run["outcome"]
            yield f"{size}{', a core busy' * busy}: {claim}; {faults[0] if faults else 'the deck is right'}"
    yield f"The talk: {right} of {RUNS} right"
