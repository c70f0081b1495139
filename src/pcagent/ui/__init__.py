"""The local page: a server on loopback, and plain JavaScript modules in `static/`."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
