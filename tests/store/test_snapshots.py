"""The elements that a recording has listed travel with it, and are redacted with it."""

from dataclasses import replace

import pytest

from pcagent.app.redacting import apply, preview
from pcagent.core.errors import StoreError
from pcagent.core.geometry import Box, Point
from pcagent.core.screen import MAX_TEXT, Snapshot
from pcagent.core.steps import MASK
from pcagent.store.episode import Episode
from pcagent.store.library import Library
from pcagent.store.packing import pack, unpack
from pcagent.store.schema import SNAPSHOTS_FILE
from pcagent.store.snapshots import write_snapshots
from pcagent.vision.ocr import Reader
from tests.support.samples import WINDOW, element, recorded
from tests.support.stored import stored_in

SECRET = "Zq7xKw"
SAVE = element("button", "Save", (200, 150), [("form", "Order")], path=(0, 3), focused=True, scrolls=True)


def with_snapshots(library, *listings, window=WINDOW):
    episode = recorded(library, "Order", f"type text: {SECRET}", "press key: enter")
    snapshots = [Snapshot(n + 2.5, n + 3, window, tuple(each), Point(n, 2)) for n, each in enumerate(listings)]
    write_snapshots(episode.folder / SNAPSHOTS_FILE, snapshots)
    return episode


def redacted(episode, **what):
    apply(preview(episode.id, **what))
    return Episode(episode.folder)


def test_snapshots_are_packed_and_unpacked_with_all_that_they_know(library, tmp_path):
    episode = with_snapshots(library, [SAVE], [replace(SAVE, focused=False)])
    pack(episode, tmp_path / "a.zip")
    copy, _ = unpack(tmp_path / "a.zip", Library(tmp_path / "other"))
    assert copy.snapshots() == episode.snapshots()
    assert [vars(snapshot.elements[0]) for snapshot in copy.snapshots()] == [
        vars(SAVE),
        vars(SAVE) | {"focused": False},
    ]


def test_damaged_snapshots_are_named_and_not_imported(library, tmp_path):
    episode = with_snapshots(library, [SAVE])
    path = episode.folder / SNAPSHOTS_FILE
    path.write_bytes(path.read_bytes()[:-20])
    pack(episode, tmp_path / "a.zip")
    with pytest.raises(StoreError, match=r"snapshots.json.gz is damaged"):
        unpack(tmp_path / "a.zip", Library(tmp_path / "other"))


@pytest.mark.parametrize("what", [{"texts": [SECRET]}, {"steps": frozenset({1})}])
def test_a_text_or_a_removed_steps_typing_is_in_no_element_afterwards(library, monkeypatch, what):
    monkeypatch.setattr(Reader, "read", lambda self, frame: [])  # The frames are blank.
    typing = [element("entry", "Code", text=SECRET[:4], editable=True), element("static", SECRET[:4]), SAVE]
    masked_words = [
        element("static", f"Code {SECRET.upper()} accepted", tip=SECRET),
        element("link", "Edit", inside=[("table row", f"{SECRET} Edit")], label=SECRET),
    ]
    cut = [element("paragraph", text=f"{'a' * (MAX_TEXT - 5)} {SECRET}"[:MAX_TEXT])] if "texts" in what else []
    episode = with_snapshots(library, typing, masked_words + cut, window=replace(WINDOW, title=f"{SECRET} - Editor"))
    assert SECRET.encode() in stored_in(episode.folder, SNAPSHOTS_FILE)
    first, second = redacted(episode, **what).snapshots()
    assert SECRET[:4].lower().encode() not in stored_in(episode.folder, "*.*").lower()
    assert (vars(first.elements[-1]), second.elements[0].name) == (vars(SAVE), f"Code {MASK} accepted")


def test_what_is_drawn_in_a_region_is_in_no_element_afterwards(library):
    page = element("document web", "Orders", (0, 0), size=(320, 200), text=f"{SECRET} Edit")
    row = element("table row", f"{SECRET} Edit", size=(200, 20))
    edit = element("link", "Edit", (100, 10), [("table row", row.name), ("document web", "Orders")], label=SECRET)
    episode = with_snapshots(library, [page, row, element("table cell", SECRET), edit, SAVE])
    [snapshot] = redacted(episode, regions=[Box(10, 10, 70, 30)]).snapshots()
    assert SECRET.encode() not in stored_in(episode.folder, SNAPSHOTS_FILE)
    assert [each.name for each in snapshot.elements] == ["Orders", "Edit", "Save"]


def test_a_removed_steps_screen_is_not_left_in_words(library):
    episode = with_snapshots(library, [element("static", "Balance 4,210")], [], [SAVE])
    assert [snapshot.elements for snapshot in redacted(episode, steps=[2]).snapshots()] == [(SAVE,)]
