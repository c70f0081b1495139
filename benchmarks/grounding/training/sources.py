"""Fetches the public icon sets and dictionaries that the grounder's small models are made from."""

import json
import subprocess
import sys
import tarfile
from pathlib import Path


def npm_json(folder: Path, package: str, member: str):
    """`package` has its version, as in lucide-static@1.94.0."""
    archive = folder / f"{package.lstrip('@').replace('/', '-').replace('@', '-')}.tgz"
    if not archive.exists():
        subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True)
    with tarfile.open(archive) as tar:
        return json.load(tar.extractfile(f"package/{member}"))


def wheel(folder: Path, package: str, version: str) -> Path:
    pattern = f"{package}-{version}-*.whl"
    if not any(folder.glob(pattern)):
        command = [sys.executable, "-m", "pip", "download", "--no-deps", f"{package}=={version}"]
        subprocess.run(command, cwd=folder, check=True)
    return next(folder.glob(pattern))


def debian(folder: Path, package: str) -> Path:
    """The root of the package's files."""
    if not (root := folder / package).exists():
        subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", next(folder.glob(f"{package}_*.deb")), root], check=True)
    return root
