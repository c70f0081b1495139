"""The sandbox's applications: how each is started, and how its window is known."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from pcagent.core.errors import DesktopError, UserError


@dataclass(frozen=True)
class Program:
    """Something that must be on PATH, under one of its names."""

    names: tuple[str, ...]
    packages: str
    companion: str | None = None  # A file beside the program that the package adds to it.

    def path(self) -> str | None:
        path = next(filter(None, map(shutil.which, self.names)), None)
        return (
            path if path and (not self.companion or Path(path).resolve().with_name(self.companion).exists()) else None
        )

    def require(self) -> str:
        if path := self.path():
            return path
        raise DesktopError(
            f"{self.packages.split()[0]} is not installed.",
            f"On Debian or Ubuntu: sudo apt-get install {self.packages}",
        )


XVFB = Program(("Xvfb",), "xvfb")
XEPHYR = Program(("Xephyr",), "xserver-xephyr")
XKBCOMP = Program(("xkbcomp",), "x11-xkb-utils")
DBUS = Program(("dbus-daemon",), "dbus-daemon at-spi2-core")
OPENBOX = Program(("openbox",), "openbox")


@dataclass(frozen=True)
class Application:
    label: str
    program: Program
    window_class: str  # Part of its windows' WM_CLASS, in lower case.
    arguments: tuple[str, ...]
    blank: str | None  # The argument that opens it with nothing in it.
    suffixes: tuple[str, ...] = ()

    def command(self, document: str | None = None) -> list[str]:
        return [self.program.require(), *self.arguments, *filter(None, [document or self.blank])]


def _office(part: str, library: str, *suffixes: str) -> Application:
    program = Program(("soffice", "libreoffice"), f"libreoffice-{part} libreoffice-gtk3", library)
    return Application(part.title(), program, f"libreoffice-{part}", ("--nologo", "--norestore"), f"--{part}", suffixes)


_CHROMIUM_FLAGS = (
    "--force-renderer-accessibility",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--test-type",  # Hides the bar that warns about flags.
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--hide-crash-restore-bubble",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
)

APPLICATIONS = {
    "impress": _office("impress", "libsdlo.so", ".pptx", ".ppt", ".odp", ".fodp", ".otp", ".potx"),
    "calc": _office("calc", "libsclo.so", ".xlsx", ".xls", ".ods", ".fods", ".csv"),
    "writer": _office("writer", "libswlo.so", ".docx", ".doc", ".odt", ".fodt", ".rtf"),
    "chromium": Application(
        "Chromium",
        Program(("chromium", "google-chrome"), "chromium"),
        "chrom",
        _CHROMIUM_FLAGS,
        "about:blank",
        (".html", ".htm", ".pdf", ".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp"),
    ),
    "editor": Application("Editor", Program(("mousepad",), "mousepad"), "mousepad", (), None),
}


def resolve(what: str) -> tuple[Application, str | None]:
    """The application for a name, a URL or a file, and the document to give it."""
    if application := APPLICATIONS.get(what.lower()):
        return application, None
    if what.lower().startswith(("http://", "https://", "file://", "about:")):
        return APPLICATIONS["chromium"], what
    path = Path(what).expanduser()
    if not path.is_file():
        raise UserError(
            f"Cannot open {what!r}.", f"Name one of {', '.join(APPLICATIONS)}, a file that exists, or a URL."
        )
    suited = (application for application in APPLICATIONS.values() if path.suffix.lower() in application.suffixes)
    return next(suited, APPLICATIONS["editor"]), str(path.resolve())
