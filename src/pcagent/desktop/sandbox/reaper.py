"""The parent of everything in a sandbox. When pcagent ends, however it ends, this ends the rest.

It reads commands to start, one JSON row a line, and answers each with a process id or an error. The end of
its input is the sign that pcagent has gone.
"""

import contextlib
import ctypes
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from pcagent.desktop.x11 import SANDBOX_VARIABLE

GRACE_SECONDS = 2
# A dying program may start another. One that outlives so many kills is stuck in the kernel, and is not waited for.
KILLS = 5

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def main(scratch: Path) -> None:
    prctl = ctypes.CDLL(None).prctl
    # Programs that detach themselves become our children rather than init's.
    prctl(_PR_SET_CHILD_SUBREAPER, 1)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        with (scratch / "log").open("ab") as log:
            for line in sys.stdin:
                request = json.loads(line)
                try:
                    child = subprocess.Popen(
                        request["command"],
                        env=request["environ"],
                        cwd=request["folder"],
                        stdin=subprocess.DEVNULL,
                        stdout=log,
                        stderr=log,
                        # Should the reaper be killed too, the X server goes, and its programs with it.
                        preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
                    )
                    print(child.pid, flush=True)
                except OSError as error:
                    print(error.strerror, flush=True)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _end_all(str(scratch))
        _rescue_files(scratch / "home")
        shutil.rmtree(scratch, ignore_errors=True)


def _end_all(mark: str) -> None:
    for ending in (signal.SIGTERM, *[signal.SIGKILL] * KILLS):
        if not (members := _members(mark)):
            return
        for process in members:
            with contextlib.suppress(psutil.Error):
                process.send_signal(ending)
        psutil.wait_procs(members, GRACE_SECONDS)


def _rescue_files(home: Path) -> None:
    """What was saved beside Documents, in the private HOME or its Desktop, is the user's work too."""
    documents = home / "Documents"
    for path in [*home.glob("[!.]*"), *home.glob("Desktop/*")]:
        if path not in (documents, home / "Desktop"):
            names = (path.name, *(f"{path.stem} ({copy}){path.suffix}" for copy in range(2, 1000)))
            shutil.move(path, next(documents / name for name in names if not (documents / name).exists()))


def _members(mark: str) -> list[psutil.Process]:
    marked = (p for p in psutil.process_iter(["environ"]) if (p.info["environ"] or {}).get(SANDBOX_VARIABLE) == mark)
    return list({*psutil.Process().children(recursive=True), *marked})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
