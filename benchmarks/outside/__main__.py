"""The benchmark's command line, and its report."""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks import outside
from benchmarks.outside import runner
from benchmarks.outside.job import BrokenJob, Job
from benchmarks.outside.jobs import JOBS
from benchmarks.outside.judge import Verdict
from benchmarks.outside.split import SPLITS


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.outside", None, outside.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="keeps the recordings and the results")
    parser.add_argument("names", nargs="*", metavar="JOB", help="jobs or applications; by default all of the split")
    parser.add_argument("--split", choices=SPLITS, default="tune", help="by default, tune")
    parser.add_argument("--record", action="store_true", help="record again, even if there is a recording")
    parser.add_argument("--record-only", action="store_true", help="run no rows")
    parser.add_argument("--again", action="store_true", help="run the rows again, even if there are results")
    parser.add_argument("--vnc", action="store_true", help="run the rows over VNC, by pixels alone")
    options = parser.parse_intermixed_args()
    jobs = [job for job in JOBS.values() if job.application.name in SPLITS[options.split]]
    if unknown := set(options.names) - {name for job in jobs for name in (job.name, job.application.name)}:
        parser.error(f"no job {min(unknown)} in the {options.split} split: {', '.join(job.name for job in jobs)}")
    verdicts, broken = [], 0
    for job in jobs:
        if not options.names or {job.name, job.application.name} & set(options.names):
            try:
                verdicts += _do(job, options.folder.resolve() / job.name, options)
            except BrokenJob as error:
                print(f"broken  {job.name}: {error}", flush=True)
                broken += 1
    if verdicts:
        print(_totals(verdicts))
    if broken:
        print(f"Broken jobs, which are not counted: {broken}")
    sys.exit(bool(broken or any(each.verdict == "wrong" for each in verdicts)))


def _do(job: Job, folder: Path, options: argparse.Namespace) -> list[Verdict]:
    start, recording = time.monotonic(), runner.recording_in(folder)
    if options.record or not recording:
        recording = runner.record(job, folder)
        print(f"{job.name}: recorded {len(recording.actions)} steps in {time.monotonic() - start:.0f} s", flush=True)
    if options.record_only:
        return []
    start, verdicts = time.monotonic(), runner.verdicts_in(folder, options.vnc)
    if options.again or not verdicts:
        verdicts = (runner.run_over_vnc if options.vnc else runner.run)(job, folder, recording, job.rows)
        print(f"{job.name}: ran {len(verdicts)} rows in {time.monotonic() - start:.0f} s")
    for each in verdicts:
        read = f"; read {each.read}" if each.read else ""
        print(f"{each.verdict:8}{job.name}, {each.kind}: {', '.join(each.values.values())}{read}")
        print(f"{'':8}{each.outcome}: {each.reason}", flush=True)
        if each.verdict == "wrong":
            for heading, records in ("not asked for", each.unasked), ("missing", each.missing):
                print("".join(f"{'':8}{heading}: {record[:300]}\n" for record in records[:6]), end="", flush=True)
    return verdicts


def _totals(verdicts: list[Verdict]) -> str:
    counts = Counter(each.verdict for each in verdicts)
    unverified = Counter(each.done for each in verdicts if each.outcome == "unverified")
    kinds = Counter(each.kind for each in verdicts)
    right = Counter(each.kind for each in verdicts if each.verdict == "right")
    return (
        f"{len(verdicts)} rows: {counts['right']} right ({counts['right'] / len(verdicts):.0%}), "
        f"{counts['stopped']} stopped, {counts['wrong']} wrong\n"
        f"Right: {', '.join(f'{right[kind]} of {count} {kind}' for kind, count in kinds.items())}\n"
        f"Called unverified: {unverified[True]} that were done, {unverified[False]} that were not"
    )


main()
