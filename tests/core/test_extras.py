import json
import sys
from types import SimpleNamespace

import pytest

from pcagent.core import extras

FROM_GIT = {"url": "https://example.org/pcagent", "vcs_info": {"vcs": "git"}}
FROM_A_WHEEL = {"url": "file:///tmp/pcagent.whl", "archive_info": {}}


@pytest.mark.parametrize(
    ("receipt", "origin", "command"),
    [
        ("uv-receipt.toml", FROM_GIT, "uv tool install --force 'pcagent[ray] @ git+https://example.org/pcagent'"),
        ("pipx_metadata.json", FROM_A_WHEEL, "pipx install --force 'pcagent[ray] @ file:///tmp/pcagent.whl'"),
        ("pyvenv.cfg", FROM_GIT, "pip install '.[ray]'"),
    ],
)
def test_an_extra_is_added_with_the_tool_that_installed_pcagent(receipt, origin, command, tmp_path, monkeypatch):
    (tmp_path / receipt).touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(extras, "distribution", lambda _: SimpleNamespace(read_text=lambda _: json.dumps(origin)))
    assert extras.how_to_install("ray").endswith(command)
