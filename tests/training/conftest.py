import gc
import importlib

import pytest

from pcagent.app import annotating
from pcagent.app.settings import Settings
from pcagent.models.sources import require_torch
from tests.support.samples import element, recorded, screen


@pytest.fixture(scope="package", autouse=True)
def _light_on_the_cpu():
    require_torch()
    import torch

    importlib.import_module("pcagent.training.tuning")
    torch.set_num_threads(1)  # Other tests run beside these, and torch's threads wait for each other by spinning.
    gc.freeze()  # Each run collects garbage, and would walk through all that these libraries have defined.
    yield
    gc.unfreeze()


@pytest.fixture(scope="package")
def stand_in(tmp_path_factory):
    """The folder of a tiny random model."""
    from tests.support import tiny_models

    folder = tmp_path_factory.mktemp("stand-in")
    for part in tiny_models.smolvlm():
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="package")
def reader(tmp_path_factory):
    """The folder of one that takes no pictures."""
    from tests.support import tiny_models

    folder = tmp_path_factory.mktemp("reader")
    for part in tiny_models.llama():
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture
def demonstrate(library):
    """Records and annotates an episode for each name: a click, the name typed, and the finish."""

    def record(*names):
        for name in names:
            click = ("click (40, 20)", {"elements": (element("button", "New"),), "frame": screen(("New", 20, 10))})
            recorded(library, f"Greet {name}", click, (f"type text: {name}", {"frame": screen((name, 9, 90))}))
        settings = Settings.load()
        list(annotating.annotate((), settings, annotating.plan_for(settings), 1, print))
        return [library.find(str(folder)) for folder in library.folders()]

    return record
