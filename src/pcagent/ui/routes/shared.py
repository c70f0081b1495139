"""What the routes share."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Body, Depends, Response
from fastapi.responses import FileResponse
from pydantic_core import to_json
from starlette.requests import HTTPConnection

from pcagent.app.page.requests import JobEnvironment
from pcagent.app.page.versions import Versions
from pcagent.app.page.workers import Workers
from pcagent.app.places import Place
from pcagent.app.settings import THIS_SCREEN, Settings

_BYTES = "application/octet-stream"


@dataclass(frozen=True)
class Context:
    settings: Settings
    workers: Workers
    samples: Mapping[str, str]
    versions: defaultdict[str, Versions] = field(default_factory=lambda: defaultdict(Versions))  # By workflow.

    def environment_for(self, place: Place) -> JobEnvironment:
        place.check(self.samples)
        return JobEnvironment(self.settings.model_copy(update={"desktop": THIS_SCREEN}), place, self.samples)


def _context(connection: HTTPConnection) -> Any:
    return connection.app.state.context


TheContext = Annotated[Context, Depends(_context)]
Uploaded = Annotated[bytes, Body(media_type=_BYTES)]


def reply(value: object) -> Response:
    """FastAPI's own encoder is written in Python, and takes longer over a long episode than reading it does."""
    return Response(to_json(value), media_type="application/json")


def download(name: str, data: bytes | Path) -> Response:
    """Always as bytes to save: a page that a run has saved must not open with this page's rights."""
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name, safe='', errors='replace')}"}
    if isinstance(data, Path):
        return FileResponse(data, headers=headers, media_type=_BYTES)
    return Response(data, headers=headers, media_type=_BYTES)
