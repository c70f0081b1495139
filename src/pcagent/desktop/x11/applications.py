"""The applications that are known by a short name, and that every sandbox's dock offers."""

import os
from dataclasses import dataclass

from pcagent.desktop.x11.packages import Program
from pcagent.desktop.x11.starting import Launcher


@dataclass(frozen=True)
class Application:
    label: str
    program: Program
    window_classes: tuple[str, ...]
    arguments: tuple[str, ...]  # Only for a sandbox's profile.
    blank: str | None  # The argument that opens it with nothing in it.
    suffixes: tuple[str, ...] = ()

    def launcher(self, *arguments: str) -> Launcher:
        command = [self.program.require(), *self.arguments, *(arguments or filter(None, [self.blank]))]
        return Launcher(self.label, command, self.window_classes)


def _office(part: str, library: str, *suffixes: str) -> Application:
    program = Program(("soffice", "libreoffice"), f"libreoffice-{part} libreoffice-gtk3", library)
    return Application(part.title(), program, (f"libreoffice-{part}",), ("--nologo",), f"--{part}", suffixes)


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
    # The two flags above leave these on. Autofill describes each form to Google.
    "--disable-features=AutofillServerCommunication,NetworkTimeServiceQuerying,OptimizationHints",
    "--component-updater=url-source=data:,",
    '--gaia-config-contents={"urls":{"list_accounts_url":{"url":"data:,"}}}',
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
        ("chromium", "google-chrome"),
        _CHROMIUM_FLAGS,
        "about:blank",
        (".html", ".htm", ".pdf", ".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp"),
    ),
    "editor": Application("Editor", Program(("mousepad",), "mousepad"), ("mousepad", "org.xfce.mousepad"), (), None),
}
