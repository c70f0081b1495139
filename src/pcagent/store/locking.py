"""Locks an episode's folder, and replaces or removes it so that a crash leaves no mixture."""

import glob
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pcagent.core.errors import StoreError
from pcagent.store.files import cannot_write, move

_NEW, _OLD = ".new", ".old"


@contextmanager
def locked(folder: Path, name: str | None = None) -> Iterator[None]:
    """Held while an episode is written, rewritten or removed. The system lets go of it if we die."""
    path = _beside(folder, ".lock")
    lock = FileLock(path, timeout=0, mode=0o600, thread_local=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise StoreError(
            f"{name or folder.name} is being written by another pcagent.", "Let it finish first."
        ) from error
    except OSError as error:
        raise cannot_write(path, error) from error
    try:
        _finish(folder)
        yield
    finally:
        # filelock notices a file that was unlinked under it, and on Windows removes the file itself.
        with suppress(OSError):
            path.unlink()
        lock.release()


@contextmanager
def journal_locked(path: Path, name: str) -> Iterator[None]:
    """Its folder is made if this is the first journal."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error
    with locked(path, name):
        yield


def is_locked(folder: Path) -> bool:
    """A crash leaves the lock's file behind, so only trying it tells."""
    if not _beside(folder, ".lock").exists():
        return False
    with suppress(StoreError), locked(folder):
        return False
    return True


def is_being_replaced(folder: Path) -> bool:
    return _beside(folder, _NEW).exists() and is_locked(folder)


@contextmanager
def replacement(folder: Path) -> Iterator[Path]:
    """An empty folder to fill, which then takes the place of `folder`. `folder` must be locked."""
    new = _beside(folder, _NEW)
    try:
        new.mkdir(mode=0o700)
        yield new
        if folder.exists():
            move(folder, _beside(folder, _OLD))
        move(new, folder)
    except OSError as error:
        raise cannot_write(folder, error) from error
    finally:
        _finish(folder)


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A folder that goes when the block ends. If we are killed first, the next `recover` of `parent` removes it."""
    with locked(name := parent / f"scratch-{secrets.token_hex(4)}"):
        folder = _beside(name, _NEW)
        try:
            folder.mkdir(mode=0o700)
        except OSError as error:
            raise cannot_write(folder, error) from error
        try:
            yield folder
        finally:
            _finish(name)


def remove(folder: Path) -> None:
    with locked(folder):
        try:
            move(folder, _beside(folder, _OLD))
        except OSError as error:
            raise cannot_write(folder, error) from error
        _finish(folder)


def recover(parent: Path, name: str | None = None) -> None:
    """Completes or undoes what a crash left half done among the episodes in `parent`, or in the one of that name."""
    for suffix in (_OLD, _NEW):
        for leftover in parent.glob(f".{glob.escape(name) if name else '*'}{suffix}"):
            try:
                with locked(parent / leftover.name[1:].removesuffix(suffix)):
                    pass
            except StoreError:
                continue  # It is no leftover: its owner is at work.


def _finish(folder: Path) -> None:
    new, old = _beside(folder, _NEW), _beside(folder, _OLD)
    try:
        # The old folder is moved aside only once the new one is whole.
        if old.exists() and new.exists() and not folder.exists():
            move(new, folder)
        for leftover in (new, old):
            if leftover.exists():
                shutil.rmtree(leftover)
    except OSError as error:
        raise cannot_write(Path(error.filename or folder), error) from error


def _beside(folder: Path, suffix: str) -> Path:
    return folder.with_name(f".{folder.name}{suffix}")
