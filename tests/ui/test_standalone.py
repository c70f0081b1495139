"""What the single file holds."""

import base64
import json
import re

from pcagent.store.frames import Frames
from pcagent.store.schema import Edit
from pcagent.ui.standalone import page
from tests.support.samples import recorded


def test_a_dropped_step_and_its_screenshot_are_left_out(library, tmp_path):
    episode = recorded(library, "Write", "type text: Dear", "type text: my diary", "press key: enter")
    episode.edit(Edit(step=2, dropped=True))
    data = re.search(r'id="episode">(.*?)</script>', page(episode).decode())[1]
    assert "my diary" not in data
    trace, pictures = json.loads(data).values()
    assert ([step["id"] for step in trace["steps"]], trace["length"]) == ([1, 3, 4], 2)
    for name in trace["frames"]:
        (tmp_path / name).write_bytes(base64.b64decode(pictures.pop(name).partition(",")[2]))
    frames = Frames(tmp_path)
    assert (frames.numbers, pictures) == ([1, 3, 4], {})
    assert all(frames[number].tobytes() == episode.frames[number].tobytes() for number in frames.numbers)
