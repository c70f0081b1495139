"""Tells the files that somebody has put into an episode's folder from the episode's own, and keeps them."""

import os
import re
import shutil
from pathlib import Path

_OWN = re.compile(
    r"episode\.json|snapshots\.json\.gz|README\.md|(events|steps|edits|answers|layers/[^/]+)\.jsonl"
    r"|frames/\d+(\+\d+\+\d+)?\.webp|pictures/((\d+|end)\.webp|matches\.png)"
    r"|((frames|layers|pictures)/)?\.[^/]+\.(json|gz|md|jsonl|webp|png)\.partial"
)
_OWN_FOLDERS = "frames", "layers", "pictures"


def foreign_in(folder: Path) -> list[Path]:
    """A foreign folder stands for all that it holds."""
    inner = [folder / name for name in _OWN_FOLDERS if (folder / name).is_dir()]
    paths = (path for parent in (folder, *inner) for path in parent.iterdir() if path not in inner)
    return sorted(path for path in paths if not _OWN.fullmatch(path.relative_to(folder).as_posix()))


def carry_over(folder: Path, new: Path) -> None:
    """They stay in `folder` too, so a crash before `new` has taken its place loses none."""
    for path in foreign_in(folder):
        target = new / path.relative_to(folder)
        target.parent.mkdir(mode=0o700, exist_ok=True)
        if path.is_symlink():
            target.symlink_to(path.readlink())
        elif path.is_dir():
            shutil.copytree(path, target, symlinks=True, copy_function=_link)
        else:
            _link(path, target)


def _link(source: str | Path, target: str | Path) -> None:
    """A link takes no space, and a program that has the file open goes on writing to the same one."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
