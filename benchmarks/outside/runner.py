"""Records a job's demonstration, and has pcagent do its rows. Everything is kept in the job's folder."""

import csv
import json
import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.outside.job import BrokenJob, Job, Place, Row, call, listens
from benchmarks.outside.judge import Verdict, judge
from benchmarks.outside.person import Person
from pcagent.core.geometry import Size
from pcagent.core.waiting import wait_for
from pcagent.desktop import open_desktop
from pcagent.desktop.sandbox.sandbox import Sandbox
from tests.support import vnc

PCAGENT = (sys.executable, "-m", "pcagent")
SIZE = Size(1280, 800)
MINUTES_A_ROW = 5
# Below the ports that the system gives to outgoing connections, so that a recording's port stays free.
PORTS = range(20000, 30000)


@dataclass(frozen=True)
class Recording:
    episode: str
    port: int
    actions: list[str]


def attempt(job: Job, folder: Path, rows: Sequence[Row] | None = None) -> list[Verdict]:
    """Does those rows, or all, from the folder's recording. It records one if there is none."""
    return run(job, folder, recording_in(folder) or record(job, folder), job.rows if rows is None else rows)


def recording_in(folder: Path) -> Recording | None:
    path = folder / "recording.json"
    return Recording(**json.loads(path.read_text(encoding="utf-8"))) if path.exists() else None


def verdicts_in(folder: Path, over_vnc: bool = False) -> list[Verdict]:
    path = folder / ("vnc" if over_vnc else "run") / "verdicts.json"
    return [Verdict(**each) for each in json.loads(path.read_text(encoding="utf-8"))] if path.exists() else []


def record(job: Job, folder: Path) -> Recording:
    """The demonstration is judged like a row, which shows that the job and its judge are fair."""
    (folder / "recording.json").unlink(missing_ok=True)
    for earlier in "recording", "run", "vnc":
        shutil.rmtree(folder / earlier, ignore_errors=True)
    application, home = job.application, {"PCAGENT_HOME": str(folder / "recording")}
    place = _place(folder, next(port for port in random.SystemRandom().sample(PORTS, 50) if not listens(port)))
    with application.started(place), closing(Sandbox(SIZE, place.files)) as sandbox:
        before = application.snapshot(place)
        for what in application.opens(place):
            sandbox.open(what)
        with closing(open_desktop(sandbox.environ)) as desktop:
            person = Person(desktop, sandbox.environ, job.name)
            try:
                with recorder(job.task.format(**job.shown), sandbox.environ | home, folder / "record.log"):
                    job.demonstrate(person, **job.shown)
                    desktop.settle()
                    time.sleep(1)
            finally:
                desktop.observe().frame.save(folder / "last-screen.png")
                seen = (f"{e.role} {e.name!r} {e.label!r} {e.text!r} {tuple(e.box)}\n" for e in desktop.elements())
                (folder / "last-screen.txt").write_text("".join(seen), encoding="utf-8")
        result = {"outcome": "finished", "values": dict(enumerate(person.read_texts))}
        verdict = judge(job, Row(tuple(job.shown.values())), before, application.snapshot(place), result)
    if verdict.verdict != "right":
        raise BrokenJob(f"The demonstration did not do its task: {verdict}")
    episode = json.loads(call(*PCAGENT, "show", "latest", "--json", env=os.environ | home))
    if any(secret in json.dumps(episode) for secret in job.secrets.values()):
        raise BrokenJob("The recording holds the password.")
    actions = [step["action"] for step in episode["steps"] if step["action"].split()[0] not in ("wait", "finish")]
    recording = Recording(episode["id"], place.port, actions)
    _save(folder / "recording.json", asdict(recording))
    return recording


def run(job: Job, folder: Path, recording: Recording, rows: Sequence[Row]) -> list[Verdict]:
    """One `pcagent run` does all the rows, in a copy of the recording's library."""
    out, place = folder / "run", _place(folder, recording.port)
    shutil.rmtree(out, ignore_errors=True)
    shutil.copytree(folder / "recording", out / "home")
    with (out / "rows.csv").open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows([job.shown, *(row.cells for row in rows)])
    with job.application.started(place):
        untouched = job.application.snapshot(place)
        spans = _watch(job, place, _command(job, place, recording, out / "rows.csv"), out)
    refusal = {"outcome": "refused", "reason": " ".join((out / "stderr.txt").read_text(encoding="utf-8").split())}
    results = json.loads((out / "stdout.json").read_text(encoding="utf-8") or "null") or [refusal] * len(rows)
    verdicts = [
        judge(job, row, *spans.get(number, (untouched, untouched)), result)
        for number, (row, result) in enumerate(zip(rows, results, strict=True), 1)
    ]
    _save(out / "verdicts.json", [asdict(verdict) for verdict in verdicts])
    return verdicts


def run_over_vnc(job: Job, folder: Path, recording: Recording, rows: Sequence[Row]) -> list[Verdict]:
    """pcagent cannot open anything there, so each row is a run of its own, on a desktop that is opened for it."""
    out, place, verdicts = folder / "vnc", _place(folder, recording.port), []
    shutil.rmtree(out, ignore_errors=True)
    shutil.copytree(folder / "recording", out / "home")
    with job.application.started(place):
        for number, row in enumerate(rows, 1):
            with (table := out / f"row-{number}.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([job.shown, row.cells])
            port, before = vnc.free_port(), job.application.snapshot(place)
            command = [*PCAGENT, "run", job.task, "--rows", table, "--like", recording.episode, "--json"]
            command += ["--max-minutes", MINUTES_A_ROW, "--desktop", f"vnc://127.0.0.1:{port}"]
            command += [word for allowed in job.allow for word in ("--allow", allowed)]
            environ = os.environ | {"PCAGENT_HOME": str(out / "home"), "PCAGENT_VNC_PASSWORD": vnc.PASSWORD}
            with closing(vnc.served_sandbox(out, port)(SIZE, place.files)) as sandbox:
                for what in job.application.opens(place):
                    sandbox.open(what)
                done = subprocess.run(
                    list(map(str, command)), env=environ, stdin=subprocess.DEVNULL, capture_output=True, text=True
                )
                after = job.application.snapshot(place)
            (out / f"stderr-{number}.txt").write_text(done.stderr, encoding="utf-8")
            [result] = json.loads(done.stdout or "null") or [{"outcome": "refused", "reason": done.stderr[-500:]}]
            verdicts.append(judge(job, row, before, after, result))
    _save(out / "verdicts.json", [asdict(verdict) for verdict in verdicts])
    return verdicts


def _command(job: Job, place: Place, recording: Recording, table: Path) -> list[str]:
    command = [*PCAGENT, "run", job.task, "--rows", table, "--like", recording.episode, "--json"]
    command += ["--max-minutes", MINUTES_A_ROW, "--sandbox", "--size", SIZE, "--files", place.files]
    for flag, values in ("--open", job.application.opens(place)), ("--allow", job.allow), ("--secret", job.secrets):
        command += [word for value in values for word in (flag, value)]
    return list(map(str, command))


def _watch(job: Job, place: Place, command: list[str], out: Path) -> dict[int, list[sqlite3.Connection]]:
    """Gives the snapshots before and after each row that ran. What changes after the last is put down to that."""
    spans, before = {}, job.application.snapshot(place)
    environ = os.environ | {"PCAGENT_HOME": str(out / "home"), **job.secrets}
    with (
        (out / "stdout.json").open("w") as stdout,
        (out / "stderr.txt").open("w", encoding="utf-8", buffering=1) as stderr,
        subprocess.Popen(
            command, env=environ, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE, text=True
        ) as process,
    ):
        for line in process.stderr:
            stderr.write(line)
            if ended := re.match(r"row (\d+), ", line):
                after = job.application.snapshot(place)
                spans.setdefault(int(ended[1]), [before, after])[1] = before = after
    spans.setdefault(max(spans, default=1), [before, before])[1] = job.application.snapshot(place)
    return spans


@contextmanager
def recorder(task: str, environ: dict[str, str], log: Path) -> Iterator[None]:
    def said() -> str:
        return log.read_text(encoding="utf-8")

    command = [*PCAGENT, "record", "--task", task]
    with (
        log.open("w") as file,
        subprocess.Popen(command, env=environ, stdin=subprocess.DEVNULL, stdout=file, stderr=file) as process,
    ):
        try:
            wait_for(lambda: "Recording" in said() or process.poll() is not None, 60)
            if "Recording" not in said():
                raise BrokenJob(f"The recorder did not start: {said()}")
            yield
            process.send_signal(signal.SIGINT)
            if process.wait(120):
                raise BrokenJob(f"The recorder failed: {said()[-500:]}")
        finally:
            process.kill()


def _place(folder: Path, port: int) -> Place:
    return Place(folder / "data", folder / "files", port)


def _save(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False), encoding="utf-8")
