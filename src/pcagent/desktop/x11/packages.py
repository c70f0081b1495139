"""What pcagent needs of a Linux system, and the packages that bring it on Debian and Ubuntu."""

import ctypes
import os
import platform
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pcagent.core.errors import DesktopError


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

    def is_installed(self) -> bool:
        return self.path() is not None

    def require(self) -> str:
        if path := self.path():
            return path
        raise DesktopError(f"{self.packages.split()[0]} is not installed.", _remedy(self.packages))


@dataclass(frozen=True)
class SharedLibrary:
    name: str
    packages: str

    def is_installed(self) -> bool:
        with suppress(DesktopError):
            return bool(self.load())
        return False

    def load(self) -> ctypes.CDLL:
        try:
            return ctypes.CDLL(self.name)
        except OSError as error:
            raise DesktopError(f"The library {self.name} is missing.", _remedy(self.packages)) from error


@dataclass(frozen=True)
class Data:
    """Files, by a pattern below /usr/share."""

    pattern: str
    packages: str

    def is_installed(self) -> bool:
        return any(Path("/usr/share").glob(self.pattern))


Requirement = Program | SharedLibrary | Data

XVFB = Program(("Xvfb",), "xvfb")
XEPHYR = Program(("Xephyr",), "xserver-xephyr")
XVNC = Program(("Xtigervnc", "Xvnc"), "tigervnc-standalone-server")
XKBCOMP = Program(("xkbcomp",), "x11-xkb-utils")
DBUS = Program(("dbus-daemon",), "dbus-x11")
OPENBOX = Program(("openbox",), "openbox")
GIO = SharedLibrary("libgio-2.0.so.0", "libglib2.0-0")
# Its look-ups reach the two libraries that it links, libxkbcommon and libxcb.
XKBCOMMON = SharedLibrary("libxkbcommon-x11.so.0", "libxkbcommon-x11-0")

SYSTEM: tuple[Requirement, ...] = (
    *(XVFB, XEPHYR, XVNC, XKBCOMP, DBUS, OPENBOX, GIO, XKBCOMMON),
    *(SharedLibrary(f"libxcb-{part}.so.0", f"libxcb-{part}0") for part in ("randr", "shm", "xfixes")),  # For mss.
    Program(("soffice", "libreoffice"), "libreoffice-gtk3", "libvclplug_gtk3lo.so"),
    Data("dbus-1/services/org.a11y.Bus.service", "at-spi2-core"),
    Data("X11/locale/compose.dir", "libx11-data"),
    Data("icons/Adwaita/index.theme", "adwaita-icon-theme"),
    Data("fonts/**/DejaVuSans.ttf", "fonts-dejavu-core"),
    Data("fonts/**/LiberationSans-Regular.ttf", "fonts-liberation"),
    Data("fonts/**/NotoSansCJK*", "fonts-noto-cjk"),
)


def missing(requirements: Iterable[Requirement]) -> list[str]:
    """Ubuntu's Chromium is left out: it is a snap, which cannot run in a sandbox."""
    absent = (each.packages.split() for each in requirements if not each.is_installed())
    names = dict.fromkeys(name for packages in absent for name in packages)
    return [name for name in names if not (name == "chromium" and _is_ubuntu())]


def install_command(packages: Iterable[str]) -> str:
    sudo = "" if os.geteuid() == 0 else "sudo "
    return f"{sudo}apt-get update && {sudo}apt-get install --no-install-recommends {' '.join(packages)}"


def _remedy(packages: str) -> str:
    if packages == "chromium" and _is_ubuntu():
        return "Install Google Chrome. Ubuntu's own Chromium is a snap, which cannot run in a sandbox."
    return f"On Debian or Ubuntu: sudo apt-get install {packages}"


def _is_ubuntu() -> bool:
    with suppress(OSError):
        return platform.freedesktop_os_release()["ID"] == "ubuntu"
    return False
