"""Finds and opens the files that a recording names, and only those inside its own folder."""

import hashlib
import os
import re
from functools import cached_property
from pathlib import Path

from PIL import Image

from pcagent.core.errors import UserError
from pcagent.core.geometry import Size
from pcagent.datasets.importing.recording import Picture

MAX_PICTURE_SIDE = 16_383  # The most that WebP can store.
MAX_PATH_LENGTH = 1_000

_FORMATS = ["PNG", "JPEG", "WEBP", "BMP"]
_UNREADABLE = (OSError, SyntaxError, ValueError, Image.DecompressionBombError)
_PUT_BACK = "Put a good copy beside the recording, or in its `images` or `screenshot` folder, and import again."


class SourceFolder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._listings: dict[Path, dict[str, str]] = {}

    def find(self, *parts: str) -> Path | None:
        """In any letter case, as on the systems that these recordings come from."""
        path = self._path
        for part in parts:
            names = self._listing(path)
            if (name := names.get(part) or names.get(part.casefold())) is None:
                return None
            path /= name
        if not Path(os.path.realpath(path)).is_relative_to(self._path.resolve()):
            raise UserError(f"{path} is a link that leads out of {self._path}.", "Copy the file there instead.")
        return path if path.is_file() else None

    def picture(self, name: str | None) -> Picture:
        path = self._find_picture(name)
        try:
            with path.open("rb") as file:
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
                size = Size(*Image.open(file, formats=_FORMATS).size)
        except _UNREADABLE as error:
            raise _damaged(path) from error
        if max(size) > MAX_PICTURE_SIDE:
            raise UserError(f"The picture {path} is over {MAX_PICTURE_SIDE:,} pixels long.", _PUT_BACK)
        return Picture(path, size, sha256)

    def _find_picture(self, name: str | None) -> Path:
        if not name or len(name) > MAX_PATH_LENGTH:
            raise UserError("No picture is named.", "Give its file's name, and import again.")
        parts = [part for part in re.split(r"[\\/]", name) if part not in ("", ".")]
        if ".." in parts:
            raise UserError(f"The picture {name} is not inside {self._path}.", _PUT_BACK)
        # A path starts wherever its maker's program ran, so only its end need match.
        for start in range(len(parts)):
            for below in [(), *((folder,) for folder in self._picture_folders)]:
                if path := self.find(*below, *parts[start:]):
                    return path
        raise UserError(f"The picture {name} is missing.", _PUT_BACK)

    @cached_property
    def _picture_folders(self) -> list[str]:
        names = set(self._listing(self._path).values())
        return sorted(name for name in names if name.casefold().endswith(("images", "screenshot", "screenshots")))

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            try:
                names = [path.name for path in folder.iterdir()]
            except OSError:
                names = []
            self._listings[folder] = {name.casefold(): name for name in names} | {name: name for name in names}
        return self._listings[folder]


def load(picture: Picture) -> Image.Image:
    try:
        with Image.open(picture.path, formats=_FORMATS) as image:
            return image.convert("RGB")
    except _UNREADABLE as error:
        raise _damaged(picture.path) from error


def _damaged(path: Path) -> UserError:
    return UserError(f"The picture {path} cannot be read.", _PUT_BACK)
