"""The local page: a server on loopback, and plain JavaScript modules in `static/`."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
# Every view's title ends so. It is how the recorder and the agent know the page's window.
TITLE = "· pcagent"
