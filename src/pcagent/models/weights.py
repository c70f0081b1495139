"""Loads an image-text model and its processor with transformers, in the form that suits this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
import transformers
from peft import PeftConfig, PeftModel
from safetensors import SafetensorError
from transformers import AutoModelForImageTextToText, AutoProcessor, PreTrainedModel, ProcessorMixin
from transformers.utils import find_adapter_config_file

from pcagent.core.errors import ModelError
from pcagent.models.sources import trained_file


def has_gpu() -> bool:
    return bool(torch.cuda.is_available())


def best_dtype() -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if has_gpu():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


def load_processor(source: str) -> ProcessorMixin:
    with _loading(source):
        processor = AutoProcessor.from_pretrained(source)
    if not hasattr(processor, "image_processor") or not processor.chat_template:
        raise ModelError(f"{source} cannot chat about pictures.", "Name an instruction-tuned image-text model.")
    # SmolVLM would cut a screenshot into 13 tiles, each as slow as the whole. A trained one keeps what it learnt with.
    if not has_gpu() and hasattr(processor.image_processor, "do_image_splitting") and not trained_file(source):
        processor.image_processor.do_image_splitting = False
    return processor


def load_model(source: str, dtype: torch.dtype | str, device_map: str | None = None) -> PreTrainedModel:
    """An adapter comes merged into its base."""
    transformers.logging.disable_progress_bar()
    with _loading(source):
        if not find_adapter_config_file(source):
            return AutoModelForImageTextToText.from_pretrained(source, dtype=dtype, device_map=device_map)
        base = load_model(PeftConfig.from_pretrained(source).base_model_name_or_path, dtype, device_map)
        return PeftModel.from_pretrained(base, source).merge_and_unload()


@contextmanager
def _loading(source: str) -> Iterator[None]:
    if Path(source).is_dir() and not any(Path(source).glob("*config.json")):
        raise ModelError(f"{source} holds no model.", "If its training was interrupted, run that command again.")
    try:
        yield
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        said = " ".join(str(error).split())
        if "torchvision" in said.lower():
            raise ModelError(f"{source} needs torchvision.", "In pcagent's folder: pip install '.[train]'") from error
        raise ModelError(
            f"Cannot load {source}: {said[:300].rstrip('.')}.",
            "Name a folder or a Hub id with an image-text model that transformers knows; a gated one needs HF_TOKEN.",
        ) from error
