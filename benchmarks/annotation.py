"""Annotation at scale, against a stand-in server on loopback that takes one second a call.

    python -m benchmarks.annotation [EPISODES] [--ocr]

One scripted episode of 30 steps is made in Impress at 1920x1080, and copied. The stand-in also points for the round
trips; with --ocr, OCR makes them. The baseline is the ideal: the calls made, 32 at a time, with no time between them.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from pcagent.core.action_text import parse_action
from pcagent.core.geometry import Size
from pcagent.core.steps import End, Step
from pcagent.store.library import Library
from tests.support.bench import PCAGENT, Bench
from tests.support.servers import completion

SECONDS_A_CALL, AT_A_TIME, LISTED = 1, 32, 1330
A_SLIDE = [
    "click element: the Slide menu",
    "click element: the New Slide menu item",
    "click element: the title placeholder",
    "type text: A title",
    "press key: esc x2",
]


class StandIn(BaseHTTPRequestHandler):
    """Does not parse the request, so that it takes little of the two cores."""

    protocol_version = "HTTP/1.1"
    calls = 0

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        StandIn.calls += 1
        time.sleep(SECONDS_A_CALL)
        answers = {b"Point to": "There are none.", b"Someone has described": "OK", b"aimed the": 'the "Slide" menu'}
        text = next((text for words, text in answers.items() if words in body), "I see the slide, and go on. " * 8)
        data = json.dumps(completion(text)).encode()
        head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n"
        self.wfile.write(head.encode() + data)  # In one piece: a second would wait 40 ms for an acknowledgement.

    def log_message(self, *_):
        pass


def make_episode(scratch):
    with closing(Bench(scratch / "files", Size(1920, 1080))) as bench:
        bench.sandbox.open("impress")
        writer = Library(scratch).create("human", "Add six slides")
        for number, text in enumerate(A_SLIDE * 6, 1):
            grounded = bench.grounder.ground(parse_action(text))
            view = writer.add_observation(bench.desktop.observe())
            writer.add_steps([Step(number, view, grounded.action, grounded.elements)])
            bench.desktop.perform(grounded.action)
            bench.desktop.settle()
        return writer.close(End("finished", writer.add_observation(bench.desktop.observe())))


def copy(episode, home, count):
    for number in range(count):
        folder = shutil.copytree(episode.folder, home / "episodes" / f"{number:05}", copy_function=os.link)
        header = (folder / "episode.json").read_text().replace(episode.id, folder.name)
        (folder / "episode.json").unlink()
        (folder / "episode.json").write_text(header)


def timed(home, *arguments):
    """Seconds, and the peak of resident memory in megabytes."""
    began, environ = time.monotonic(), os.environ | {"PCAGENT_HOME": str(home)}
    process = subprocess.Popen([*PCAGENT, *arguments], env=environ, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.monotonic() - began, usage.ru_maxrss / 1024


def main(count, ocr):
    ThreadingHTTPServer.request_queue_size = 4 * AT_A_TIME
    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/v1"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        episode = make_episode(scratch)
        copy(episode, scratch / "many", LISTED)
        listing, help = (statistics.median(timed(scratch / "many", what)[0] for _ in range(5)) for what in ("ls", "-h"))
        print(f"ls on {LISTED} episodes: {listing:.2f} s; --help: {help:.2f} s", flush=True)
        copy(episode, scratch / "some", count)
        pointer = [] if ocr else ["--grounder-url", url, "--grounder-model", "stand-in"]
        flags = ["--base-url", url, "--model", "stand-in", *pointer, "--jobs", str(AT_A_TIME)]
        seconds, megabytes = timed(scratch / "some", "annotate", *flags)
    ideal = StandIn.calls * SECONDS_A_CALL / AT_A_TIME
    print(
        f"{count} episodes, {StandIn.calls} calls: {seconds:.0f} s, {seconds / ideal:.2f} times the ideal {ideal:.0f} s"
    )
    print(f"Peak memory: {megabytes:.0f} MB")


if __name__ == "__main__":
    main(next((int(word) for word in sys.argv[1:] if word.isdigit()), 133), "--ocr" in sys.argv)
