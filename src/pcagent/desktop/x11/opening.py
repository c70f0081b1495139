"""Works out which command opens a program, a file, a folder or a URL. No shell is involved."""

import codecs
import json
import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from rapidfuzz import fuzz, process

from pcagent.core.errors import UserError
from pcagent.core.screen import Window
from pcagent.desktop.x11 import entries
from pcagent.desktop.x11.applications import APPLICATIONS, Application
from pcagent.desktop.x11.entries import Entry
from pcagent.desktop.x11.starting import Launcher

_URLS = ("http://", "https://", "file://", "about:")
_SNIFFED_BYTES = 4096


@dataclass(frozen=True)
class Opening:
    now: Launcher
    again: Launcher  # For its button in the dock.


def resolve(what: str) -> Opening:
    if application := APPLICATIONS.get(what.lower()):
        return _with(application)
    if what.lower().startswith(_URLS):
        return _with(APPLICATIONS["chromium"], what)
    path = os.path.expanduser(what)  # noqa: PTH111 (pathlib's raises for an unknown user)
    if os.path.isfile(path):  # noqa: PTH113 (and for a name that is too long)
        return _file(Path(path).absolute())
    if entry := named(what, entries.installed()):
        return _with(entry)
    if os.path.isdir(path):  # noqa: PTH112
        return _folder(Path(path).resolve())
    return _command(what)


def named(name: str, among: Sequence[Entry]) -> Entry | None:
    """The one entry that has this name, or else this id or program, or else a name that starts with these words."""
    name, listed = " ".join(name.casefold().split()), [entry for entry in among if entry.listed]
    for found in (
        [entry for entry in listed if name in (entry.name.casefold(), entry.local_name.casefold())][:1],
        [entry for entry in listed if name in (entry.id.casefold(), entry.id.casefold().rpartition(".")[2])],
        [entry for entry in listed if _runs_plainly(entry) and name == Path(entry.words[0]).name.casefold()],
        [entry for entry in listed if entry.name.casefold().startswith(f"{name} ")],
    ):
        if len(found) == 1:
            return found[0]
    return None


def similar(name: str, among: Sequence[Entry]) -> list[str]:
    names = {entry.id: entry.name for entry in among if entry.listed} | {
        entry.name: entry.name for entry in among if entry.listed
    }
    close = process.extract(name[:100], list(names), scorer=fuzz.WRatio, processor=str.casefold, score_cutoff=80)
    return list(dict.fromkeys(names[found] for found, _, _ in close))


def launcher_of(entry: Entry, *documents: str) -> Launcher:
    classes = entry.window_class, entry.id, Path(entry.words[0]).name if _runs_plainly(entry) else ""
    return Launcher(entry.name, entry.command(*documents), [name.lower() for name in classes if name])


def for_a_sandbox(launcher: Launcher) -> Launcher:
    """Chromium and LibreOffice get their flags however they were named."""
    program, *arguments = launcher.command
    names = {Path(program).name, Path(shutil.which(program) or program).resolve().name}
    flags = next((known.arguments for known in APPLICATIONS.values() if names & set(known.program.names)), ())
    return replace(launcher, command=[program, *flags, *arguments])


def remember(environ: Mapping[str, str], window: Window, launcher: Launcher) -> None:
    """Keeps, for any process in that sandbox, what opened the window's program. It is needed after a crash."""
    if window.pid:
        with _record(environ, window.pid).open("a", encoding="utf-8") as record:
            print(json.dumps(asdict(launcher)), file=record)


def recall(environ: Mapping[str, str], pid: int) -> list[Launcher]:
    record = _record(environ, pid)
    lines = record.read_text(encoding="utf-8").splitlines() if record.exists() else []
    return [Launcher(**json.loads(line)) for line in dict.fromkeys(lines)]


def add_to_dock(environ: Mapping[str, str], launcher: Launcher) -> None:
    """Gives the program a button in that sandbox's dock, unless it has one."""
    # Opened for reading too, so that a dock that has gone cannot block us.
    with os.fdopen(os.open(dock_pipe(environ), os.O_RDWR | os.O_NONBLOCK), "w", encoding="utf-8") as pipe:
        print(json.dumps(asdict(launcher)), file=pipe)


def dock_pipe(environ: Mapping[str, str]) -> Path:
    return Path(environ["XDG_RUNTIME_DIR"], "pcagent-dock")


def _record(environ: Mapping[str, str], pid: int) -> Path:
    return Path(environ["XDG_RUNTIME_DIR"], f"pcagent-opened-{pid}")


def _with(application: Application | Entry, *documents: str) -> Opening:
    if isinstance(application, Application):
        return Opening(application.launcher(*documents), application.launcher())
    return Opening(for_a_sandbox(launcher_of(application, *documents)), for_a_sandbox(launcher_of(application)))


def _command(what: str) -> Opening:
    try:
        name, *arguments = shlex.split(what) or [""]
    except ValueError:
        raise UserError(f"Cannot open {what!r}: there is no such file.", "In a command, close each quote.") from None
    arguments, installed = [_from_here(argument) for argument in arguments], entries.installed()
    if application := APPLICATIONS.get(name.lower()):
        return _with(application, *arguments)
    if path := shutil.which(os.path.expanduser(name)):  # noqa: PTH111
        return _program(Path(path).absolute(), arguments)
    if entry := named(name, installed):
        return _with(entry, *arguments)
    suggestions = "".join(f' Did you mean "{other}"?' for other in similar(what, installed)[:1])
    raise UserError(
        f"Cannot open {what!r}: there is no such program, file or folder.{suggestions}",
        f"Name an installed program, one of {', '.join(APPLICATIONS)}, a file or folder that exists, or a URL.",
    )


def _program(path: Path, arguments: Sequence[str] = ()) -> Opening:
    entry = _entry_for(path)
    classes = [path.name.lower(), *(launcher_of(entry).window_classes if entry else ())]
    launcher = for_a_sandbox(Launcher(entry.name if entry else path.name, [str(path), *arguments], classes))
    return Opening(launcher, launcher)


def _file(path: Path) -> Opening:
    if known := next((each for each in APPLICATIONS.values() if path.suffix.lower() in each.suffixes), None):
        return _with(known, str(path.resolve()))
    try:
        with path.open("rb") as file:
            start = file.read(_SNIFFED_BYTES)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.", "Name a file that you can read.") from error
    if _is_program(path, start):
        return _program(path)
    type = entries.type_of(path, start)
    if _is_text(start) or entries.is_a(type, "text/plain"):
        return _with(APPLICATIONS["editor"], str(path.resolve()))
    for entry in entries.for_type(type):
        return _with(entry, str(path.resolve()))
    raise UserError(
        f"No installed program opens {path.name}, which is of the type {type}.",
        f"Install one, or name it: --open {shlex.quote('PROGRAM ' + shlex.quote(str(path)))}",
    )


def _folder(path: Path) -> Opening:
    """Editors and disk analysers claim folders too."""
    for entry in entries.for_type("inode/directory"):
        if "FileManager" in entry.categories:
            return _with(entry, str(path))
    if APPLICATIONS["chromium"].program.path():
        return _with(APPLICATIONS["chromium"], f"{path.as_uri()}/")
    raise UserError(
        f"No installed program opens the folder {path}.", "On Debian or Ubuntu: sudo apt-get install pcmanfm"
    )


def _is_program(path: Path, start: bytes) -> bool:
    """A script such as deploy.sh is a document unless it is installed: running it by mistake could do harm."""
    if not os.access(path, os.X_OK):
        return False
    if start.startswith(b"#!"):
        return not path.suffix or shutil.which(path.name) == str(path) or _entry_for(path) is not None
    return start.startswith(b"\x7fELF")


def _is_text(start: bytes) -> bool:
    try:
        return "\0" not in codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        return False


def _entry_for(program: Path) -> Entry | None:
    plain = (entry for entry in entries.installed() if entry.listed and _runs_plainly(entry))
    return next((e for e in plain if Path(shutil.which(e.words[0]) or "").resolve() == program.resolve()), None)


def _runs_plainly(entry: Entry) -> bool:
    """Whether it stands for its program as a whole, unlike `libreoffice --draw` or `flatpak run …`."""
    return len(entry.command()) == 1


def _from_here(argument: str) -> str:
    """Programs start in the sandbox's documents folder and with its HOME, where the user's paths would be wrong."""
    path = os.path.expanduser(argument)  # noqa: PTH111
    return str(Path(path).absolute()) if os.path.lexists(path) else path
