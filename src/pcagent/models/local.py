"""A model that runs in this process."""

import functools
import io
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from transformers import BatchFeature, PreTrainedConfig, ProcessorMixin

from pcagent.core.errors import ModelError
from pcagent.core.steps import Usage
from pcagent.models.decoding import DRAFTED, Decoder, can_share_prefixes
from pcagent.models.protocol import Jpeg, Message, Reply
from pcagent.models.sources import LOCAL, weights_version
from pcagent.models.weights import best_dtype, has_gpu, load_model, load_processor

# A CPU writes some 15 tokens a second, and an untrained small model may never stop.
MAX_TOKENS_ON_GPU, MAX_TOKENS_ON_CPU = 2048, 512


class LocalModel:
    """Threads take turns: neither the tokenizer nor the model may be used by two at once."""

    def __init__(self, source: str) -> None:
        self.name = LOCAL + (Path(source).name if Path(source).is_dir() else source)  # Episodes hold no paths.
        self._processor = load_processor(source)
        self._model = load_model(source, best_dtype(), "auto" if has_gpu() else None)
        self._options = {"do_sample": False, **({} if has_gpu() else drafting(self._model.config))}
        self._decoder = Decoder(self._model) if can_share_prefixes(self._model.config) else None
        self._turn = threading.Lock()

    def ask(self, messages: Sequence[Message]) -> Reply:
        most = MAX_TOKENS_ON_GPU if has_gpu() else MAX_TOKENS_ON_CPU
        with self._turn, torch.inference_mode():
            inputs = encode(self._processor, messages).to(self._model.device, self._model.dtype)
            prompt = inputs["input_ids"][0].tolist()
            try:
                if self._decoder:
                    tokens = self._decoder.reply(prompt, most)
                else:
                    tokens = self._model.generate(**inputs, max_new_tokens=most, **self._options)[0, len(prompt) :]
            except torch.OutOfMemoryError as error:
                raise ModelError(f"{self.name} ran out of memory.", "Free the GPU, or use a smaller model.") from error
            text = self._processor.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return Reply(text.strip(), Usage(len(prompt), len(tokens), calls=1), cut_off=len(tokens) >= most)


_loading = threading.Lock()


@functools.cache
def _loaded(source: str, _version: str | None) -> LocalModel:
    return LocalModel(source)


def local_model(source: str) -> LocalModel:
    """Loaded once, however many ask for it, and again after it has been retrained."""
    with _loading:
        return _loaded(source, weights_version(source))


def drafting(config: PreTrainedConfig) -> dict[str, object]:
    """The options for prompt lookup decoding. A draft must not copy the picture's tokens, which have no text."""
    picture = getattr(config, "image_token_id", None)
    return {} if picture is None else {"prompt_lookup_num_tokens": DRAFTED, "suppress_tokens": [picture]}


def encode(processor: ProcessorMixin, messages: Sequence[Message]) -> BatchFeature:
    chat = [{"role": message.role, "content": list(map(_part, message.parts))} for message in messages]
    options = {"add_generation_prompt": True, "tokenize": True, "return_dict": True, "return_tensors": "pt"}
    if hasattr(processor, "image_processor"):
        return processor.apply_chat_template(chat, **options)
    return BatchFeature(dict(processor.apply_chat_template(text_only(chat), **options)))


def text_only(chat: Sequence[Mapping[str, Any]]) -> list[dict[str, str]]:
    """As a tokenizer's chat template takes it."""
    if any(part["type"] != "text" for message in chat for part in message["content"]):
        raise ModelError("That model cannot see pictures.", "Name an image-text model, or train this one as a planner.")
    return [{"role": each["role"], "content": "".join(part["text"] for part in each["content"])} for each in chat]


def _part(part: str | Image.Image | Jpeg) -> dict[str, object]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image", "image": Image.open(io.BytesIO(part.data)) if isinstance(part, Jpeg) else part}
