"""Where a model that runs in this process comes from: a folder, or an id on the Hugging Face Hub."""

import hashlib
import os
from importlib.util import find_spec
from pathlib import Path

from pcagent.core.errors import ModelError
from pcagent.core.extras import how_to_install

LOCAL = "local:"
TRAINED = "pcagent.json"  # What makes a folder one that `pcagent train` has finished.


def require_torch() -> None:
    """Comes before the first import of any module that needs the extra."""
    if missing := [name for name in ("torch", "transformers", "peft", "trl", "accelerate") if not find_spec(name)]:
        raise ModelError(
            f"Training and local models need the extra pcagent[train]; {missing[0]} is not installed.",
            how_to_install("train"),
        )
    # TRL would report each training run to the Hub.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def local_source(model: str | None) -> str | None:
    return resolved(model.removeprefix(LOCAL)) if model and model.startswith(LOCAL) else None


def resolved(source: str) -> str:
    """A folder's absolute path, and anything else as it is."""
    if not source:
        raise ModelError("The model's name is empty.", "Give a folder, or an id on the Hugging Face Hub.")
    folder = os.path.expanduser(source)  # noqa: PTH111 (Path's raises on an unknown user)
    if Path(folder).is_dir():
        return str(Path(folder).resolve())
    if source.count("/") != 1 or source[0] in "./~":
        raise ModelError(f"There is no folder {source}.", "Name one, or a Hub id such as Qwen/Qwen3-VL-8B-Instruct.")
    return source


def weights_version(source: str) -> str | None:
    """Changes when a folder's weights are written or replaced. Their contents would take minutes to read."""
    if not Path(source).is_dir():
        return None
    files = sorted(path for path in Path(source).iterdir() if path.suffix in (".safetensors", ".bin") and path.exists())
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:8]


def trained_file(source: str) -> Path | None:
    if Path(source).is_dir():
        return file if (file := Path(source, TRAINED)).is_file() else None
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(source, TRAINED))
    except (errors.EntryNotFoundError, OSError, ValueError):
        return None  # If the whole repository is out of reach, loading the weights says so.
