"""Words how to add one of pcagent's extras, for the way in which this copy was installed."""

import json
import sys
from importlib.metadata import distribution
from pathlib import Path

# The file that each leaves in an environment of its making, which has no pip to run.
_INSTALLERS = {"uv-receipt.toml": "uv tool install", "pipx_metadata.json": "pipx install"}


def how_to_install(extra: str) -> str:
    installer = next((command for file, command in _INSTALLERS.items() if Path(sys.prefix, file).exists()), None)
    if installer is None:
        return f"In pcagent's folder, run: pip install '.[{extra}]'"
    origin = json.loads(distribution("pcagent").read_text("direct_url.json") or "{}")
    source = ("git+" if "vcs_info" in origin else "") + origin.get("url", "URL")
    return f"Install it again, with any extras that you have already: {installer} --force 'pcagent[{extra}] @ {source}'"
