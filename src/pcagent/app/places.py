"""Where the page has work done: on this screen, or in a private desktop with programs that are chosen from a list."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pcagent.core.errors import UserError
from pcagent.core.home import home

if TYPE_CHECKING:
    from pcagent.app.desktops import SandboxOptions

_URL = re.compile(r"https?://\S+")


@dataclass(frozen=True)
class Place:
    private: bool = True
    open: tuple[str, ...] = ()  # Programs by their ids, web addresses, and sample sites by their names.
    size: Literal["1280x800", "1600x900", "1920x1080"] = "1280x800"
    keeps_sign_ins: bool = False

    def check(self, samples: Mapping[str, str]) -> None:
        """Unlike --open, it names no path and no command."""
        unlisted = [what for what in self.open if what not in samples and not _URL.fullmatch(what)]
        if self.private and (unknown := [what for what in unlisted if what not in programs()]):
            raise UserError(f"{unknown[0]!r} is neither an installed program nor a web address.", "Choose another.")

    def sandbox(
        self, samples: Mapping[str, str], streams: Path | None = None, files: Path | None = None
    ) -> "SandboxOptions | None":
        from pcagent.app.desktops import SandboxOptions

        if not self.private:
            return None
        self.check(samples)
        profile = workflows_folder() / "profile" if self.keeps_sign_ins else None
        opened = [samples.get(what, what) for what in self.open]
        return SandboxOptions(self.size, opened, files, profile, streams=streams)


def workflows_folder() -> Path:
    return home() / "workflows"


def programs() -> dict[str, str]:
    """The name of each that a private desktop can open, by its id."""
    if sys.platform != "linux":
        return {}
    from pcagent.desktop.x11.applications import APPLICATIONS
    from pcagent.desktop.x11.entries import installed

    usual = {id: each.label for id, each in APPLICATIONS.items() if each.program.path()}
    classes = {name for id in usual for name in APPLICATIONS[id].window_classes}
    others = {each.id: each.name for each in installed() if each.listed and each.id.lower() not in classes}
    return usual | dict(sorted(others.items(), key=lambda pair: pair[1].casefold()))


def program_of(application: str) -> str | None:
    """The one whose windows are of that application."""

    def bare(name: str) -> str:
        return re.sub(r"\W|libreoffice", "", name.casefold().replace("mousepad", "editor"))

    found = (id for id, name in programs().items() if bare(application) in (bare(name), bare(id.rpartition(".")[2])))
    return next(found, None) if bare(application) else None


def can_stream() -> bool:
    """Whether a private desktop can be worked in from the page."""
    if sys.platform != "linux":
        return False
    from pcagent.desktop.x11.packages import XVNC

    return XVNC.path() is not None


def type_into(stream: Path, text: str) -> None:
    from pcagent.desktop.sandbox.streaming import type_text

    type_text(stream, text)
