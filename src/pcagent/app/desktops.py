"""Chooses where the work is done: on this screen, in a sandbox, or on a VNC server."""

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pcagent.app.settings import CREDENTIALS, THIS_SCREEN, Settings, parse_size
from pcagent.core.errors import UserError
from pcagent.core.geometry import Size
from pcagent.core.home import HOME_VARIABLE, home
from pcagent.core.progress import Say
from pcagent.desktop import ON_WINDOWS, open_desktop, require_linux
from pcagent.desktop.excluding import ExcludingDesktop
from pcagent.desktop.exclusions import PASSWORD_MANAGERS, Exclusions
from pcagent.desktop.session import Session
from pcagent.desktop.vnc.address import Address
from pcagent.store.files import cannot_write

DEFAULT_SIZE, SMALLEST = Size(1920, 1080), Size(640, 480)
VIEWED_SIZE = Size(1440, 900)  # Fits on a common screen, with room for its own frame.


@dataclass(frozen=True)
class SandboxOptions:
    size: str | None = None
    open: Sequence[str] = ()
    files: Path | None = None
    profile: Path | None = None
    view: bool = False
    withheld: Sequence[str] = CREDENTIALS  # Variables that its programs do not get.
    streams: Path | None = None  # The folder for its VNC socket, if the page is to show it.


@contextmanager
def desktop_environ(sandbox: SandboxOptions | None, say: Say) -> Iterator[Mapping[str, str]]:
    """The environment that puts a program on the chosen desktop."""
    if sandbox is None:
        yield os.environ
        return
    require_linux()
    from pcagent.desktop.sandbox.sandbox import Sandbox
    from pcagent.desktop.x11.opening import resolve

    size = parse_size(sandbox.size, SMALLEST) if sandbox.size else VIEWED_SIZE if sandbox.view else DEFAULT_SIZE
    for what in sandbox.open:
        resolve(what)
    with (
        files_folder(sandbox.files, say) as files,
        closing(Sandbox(size, files, sandbox.profile, sandbox.view, sandbox.withheld, sandbox.streams)) as started,
    ):
        say(f"A private desktop of {size} is up on display {started.environ['DISPLAY']}.")
        for what in sandbox.open:
            say(f"Opening {what}")
            started.open(what)
        # So that `pcagent` there is this pcagent, with this library, and works on this screen.
        path = os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])
        yield started.environ | {HOME_VARIABLE: str(home()), "PATH": path, "PCAGENT_DESKTOP": THIS_SCREEN}


def exclusions(settings: Settings) -> Exclusions:
    return Exclusions([*settings.exclude, *(PASSWORD_MANAGERS if settings.exclude_password_managers else ())])


def remote_address(sandbox: SandboxOptions | None, settings: Settings) -> Address | None:
    """A sandbox is asked for each time, so it wins over the settings' desktop."""
    return None if sandbox or settings.desktop == THIS_SCREEN else Address.parse(settings.desktop)


@contextmanager
def open_session(
    sandbox: SandboxOptions | None, say: Say, settings: Settings, secrets: Sequence[str] = ()
) -> Iterator[Session]:
    """With no sandbox, the desktop that the settings name; with neither, this screen.

    No program that is started there gets the variables that `secrets` names.
    """
    if address := remote_address(sandbox, settings):
        from pcagent.desktop.vnc.desktop import VncDesktop

        if settings.exclude:
            raise UserError(
                "Windows cannot be excluded over VNC, which does not say where they are.",
                "Close them there, and leave out --exclude. To override config.toml, set PCAGENT_EXCLUDE to [].",
            )
        password = settings.vnc_password.get_secret_value() if settings.vnc_password else None
        with closing(VncDesktop(address, password)) as remote:
            say(f"Connected to {address}, a screen of {remote.size()}.")
            yield Session(remote, Path.cwd(), shared=False, remote=True)
        return
    # Windows ignores the case of a name, and Python lists it there in capitals.
    withheld = *CREDENTIALS, *(name.upper() if ON_WINDOWS else name for name in secrets)
    with (
        files_folder(sandbox.files, say) if sandbox else nullcontext(Path.cwd()) as files,
        desktop_environ(sandbox and replace(sandbox, files=files, withheld=withheld), say) as environ,
        closing(open_desktop({name: environ[name] for name in environ if name not in withheld})) as desktop,
    ):
        is_shared = sandbox is None or sandbox.view
        yield Session(ExcludingDesktop(desktop, exclusions(settings)), files.absolute(), is_shared, environ=environ)


@contextmanager
def files_folder(named: Path | None, say: Say) -> Iterator[Path]:
    """With none named, a new one in the home folder, which is kept if anything was saved in it."""
    parent = named or home() / "files"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        folder = named or Path(tempfile.mkdtemp(dir=parent, prefix="sandbox-"))
    except OSError as error:
        raise cannot_write(parent, error) from error
    try:
        yield folder
    finally:
        if not named:
            with suppress(OSError):
                folder.rmdir()
            if folder.exists():
                say(f"The files saved in the sandbox are in {folder}")
