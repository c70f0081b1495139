"""Unattended work, on real applications, from scripted demonstrations.

python -m benchmarks.overnight [pace] [steps] [talks] [trouble] [--out DIR]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.overnight import pace, steps, talks, trouble

PARTS = {"pace": pace, "steps": steps, "talks": talks, "trouble": trouble}

parser = argparse.ArgumentParser("python -m benchmarks.overnight", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
parser.add_argument("--out", type=Path, metavar="DIR", help="keep the episodes and files here")
given = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    for name in given.parts or PARTS:
        for line in PARTS[name].measure((given.out or Path(scratch)).absolute()):
            print(line, flush=True)
