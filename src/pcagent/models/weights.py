"""Loads a chat model and its processor with transformers, in the form that suits this machine."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
import transformers
from peft import PeftConfig, PeftModel
from safetensors import SafetensorError
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoProcessor,
    PreTrainedModel,
    ProcessorMixin,
)
from transformers.utils import find_adapter_config_file

from pcagent.core.errors import ModelError
from pcagent.core.extras import how_to_install
from pcagent.models.sources import trained_file


def has_gpu() -> bool:
    return bool(torch.cuda.is_available())


def why_no_gpu() -> str | None:
    """If the machine has one that torch cannot use."""
    if has_gpu() or not shutil.which("nvidia-smi") or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return None
    if torch.version.cuda is None:
        return "this build of torch is for CPUs only. pytorch.org has the command that installs one for CUDA"
    try:
        torch.cuda.init()
    except RuntimeError as error:
        return " ".join(str(error).split())[:300].rstrip(".")
    return None


def gpu_gigabytes() -> float:
    return float(torch.cuda.get_device_properties(0).total_memory) / 2**30


def sees(source: str) -> bool:
    """Whether it takes pictures, or only text."""
    with _loading(source):
        if find_adapter_config_file(source):
            return sees(PeftConfig.from_pretrained(source).base_model_name_or_path)
        return type(AutoConfig.from_pretrained(source)) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING


def best_dtype() -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if has_gpu():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


def load_processor(source: str) -> ProcessorMixin:
    """For a model that only reads, that is its tokenizer."""
    with _loading(source):
        processor = AutoProcessor.from_pretrained(source)
    if not processor.chat_template:
        raise ModelError(f"{source} has no chat template.", "Name an instruction-tuned model.")
    pictures = getattr(processor, "image_processor", None)
    # SmolVLM would cut a screenshot into 13 tiles, each as slow as the whole. A trained one keeps what it learnt with.
    if not has_gpu() and hasattr(pictures, "do_image_splitting") and not trained_file(source):
        processor.image_processor.do_image_splitting = False
    return processor


def load_model(source: str, dtype: torch.dtype | str, device_map: str | None = None) -> PreTrainedModel:
    """An adapter comes merged into its base."""
    transformers.logging.disable_progress_bar()
    with _loading(source):
        if not find_adapter_config_file(source):
            kind = AutoModelForImageTextToText if sees(source) else AutoModelForCausalLM
            return kind.from_pretrained(source, dtype=dtype, device_map=device_map)
        base = load_model(PeftConfig.from_pretrained(source).base_model_name_or_path, dtype, device_map)
        return PeftModel.from_pretrained(base, source).merge_and_unload()


@contextmanager
def _loading(source: str) -> Iterator[None]:
    if Path(source).is_dir() and not any(Path(source).glob("*config.json")):
        raise ModelError(f"{source} holds no model.", "If its training was interrupted, run that command again.")
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise ModelError(
            f"{source} does not fit in the GPU's memory.", "Free the GPU, or name a smaller model."
        ) from error
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        said = " ".join(str(error).split())
        if "torchvision" in said.lower():
            raise ModelError(f"{source} needs torchvision.", how_to_install("train")) from error
        raise ModelError(
            f"Cannot load {source}: {said[:300].rstrip('.')}.",
            "Name a folder or a Hub id with a chat model that transformers knows; a gated one needs HF_TOKEN.",
        ) from error
