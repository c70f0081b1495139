"""These tests use the whole screen, so they run only on the private display of `scripts/test-windows`."""

import os
from contextlib import closing

import pytest

from pcagent.desktop import open_desktop

if os.environ.get("PRIVATE_WINE_DISPLAY"):
    from tests.support.wine import Notepad, Person
else:
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture
def desktop():
    with closing(open_desktop(os.environ)) as opened:
        yield opened


@pytest.fixture
def notepad(desktop, tmp_path):
    with closing(Notepad(tmp_path / "note.txt", desktop)) as started:
        yield started


@pytest.fixture
def person(tmp_path):
    return Person(tmp_path)
