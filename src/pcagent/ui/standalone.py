"""An episode as one HTML file, with the viewer and its frames inside. It is for others, so dropped steps stay out."""

import base64
import hashlib
import json
import tempfile
from itertools import groupby
from pathlib import Path

from pydantic_core import to_json

from pcagent.app.curating import check_revision
from pcagent.app.home import Episode
from pcagent.app.page.lookup import frame_file
from pcagent.app.page.trace import Json, trace
from pcagent.core.errors import UserError
from pcagent.ui import STATIC

# In base64 it stays well under the longest string that browsers hold, which is 512 MB.
MAX_FRAME_BYTES = 250 << 20

# Modules import each other by bare names, which an import map can point at data: addresses as well as at files.
_MODULES = "lib/*.js", "viewer/*.js", "chinese/*.js", "vendor/htm/*.js", "vendor/lucide/*.js", "vendor/preact/*.js"
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src data: '{digest}'; \
style-src data:; img-src data:; connect-src data:; base-uri 'none'; form-action 'none'">
<title>pcagent</title>
<link rel="icon" href="{icon}">
{styles}
<script type="importmap">{imports}</script>
<script type="application/json" id="episode">{episode}</script>
<script type="module" src="{entry}"></script>
<div id="root"></div>
</html>
"""


def page(episode: Episode) -> bytes:
    check_revision(episode)
    files = [frame_file(episode.folder, name) for name in episode.frames.names]
    if sum(file.stat().st_size for file in files) > MAX_FRAME_BYTES:
        raise UserError(f"{episode.id} has over {MAX_FRAME_BYTES >> 20} MB of frames.", "Send it with `pcagent pack`.")
    shown = trace(episode)
    with tempfile.TemporaryDirectory() as scratch:
        if any(step["dropped"] for step in shown["steps"]):
            shown = _without_the_dropped(shown)
            files = _frames_of(shown, episode, Path(scratch))
        pictures = {file.name: _address("image/webp", file.read_bytes()) for file in files}
    # With no `<` in it, no text can end its element.
    data = to_json({"trace": shown | {"frames": list(pictures)}, "pictures": pictures}).decode().replace("<", "\\u003c")
    check_revision(episode)
    names = sorted(path.relative_to(STATIC).as_posix() for pattern in _MODULES for path in STATIC.glob(pattern))
    modules = {f"ui/{name}": _static("text/javascript", name) for name in names}
    modules["preact"] = modules.pop("ui/vendor/preact/preact.js")
    imports = json.dumps({"imports": modules})
    styles = (_static("text/css", f"styles/{name}.css") for name in ("base", "viewer"))
    return _PAGE.format(
        digest=script_hash(imports),
        icon=_static("image/svg+xml", "icon.svg"),
        styles="\n".join(f'<link rel="stylesheet" href="{address}">' for address in styles),
        imports=imports,
        episode=data,
        entry=_static("text/javascript", "standalone.js"),
    ).encode()


def script_hash(script: str) -> str:
    """As a Content Security Policy names an inline script."""
    return f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}"


def _without_the_dropped(whole: Json) -> Json:
    steps = whole["steps"]
    length = sum(not step["dropped"] for step in steps[: whole["length"]])
    return whole | {"steps": [step for step in steps if not step["dropped"]], "length": length}


def _frames_of(shown: Json, episode: Episode, folder: Path) -> list[Path]:
    """A frame is stored as a patch on the one before, so each that follows a gap is written whole."""
    wanted = {view.get("frame") for view in (*shown["steps"], shown["end"])}
    for is_wanted, numbers in groupby(episode.frames.numbers, wanted.__contains__):
        if is_wanted:
            run = list(numbers)
            episode.frames.copy(run[0], run[-1], folder)
    return sorted(folder.glob("*.webp"))


def _static(kind: str, name: str) -> str:
    return _address(kind, (STATIC / name).read_bytes())


def _address(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
