"""A model that runs in this process."""

import functools
import io
import threading
from collections.abc import Sequence

import torch
from PIL import Image
from transformers import BatchFeature, ProcessorMixin

from pcagent.core.errors import ModelError
from pcagent.core.steps import Usage
from pcagent.models.protocol import Jpeg, Message, Reply
from pcagent.models.sources import LOCAL
from pcagent.models.weights import best_dtype, has_gpu, load_model, load_processor

# A CPU writes some 15 tokens a second, and an untrained small model may never stop.
MAX_TOKENS_ON_GPU, MAX_TOKENS_ON_CPU = 2048, 512


class LocalModel:
    """Threads take turns: neither the tokenizer nor the model may be used by two at once."""

    def __init__(self, source: str) -> None:
        self.name = LOCAL + source
        self._processor = load_processor(source)
        self._model = load_model(source, best_dtype(), "auto" if has_gpu() else None)
        self._turn = threading.Lock()

    def ask(self, messages: Sequence[Message]) -> Reply:
        most = MAX_TOKENS_ON_GPU if has_gpu() else MAX_TOKENS_ON_CPU
        with self._turn, torch.inference_mode():
            inputs = encode(self._processor, messages).to(self._model.device, self._model.dtype)
            asked = inputs["input_ids"].shape[1]
            try:
                tokens = self._model.generate(**inputs, max_new_tokens=most, do_sample=False)[0, asked:]
            except torch.OutOfMemoryError as error:
                raise ModelError(f"{self.name} ran out of memory.", "Free the GPU, or use a smaller model.") from error
            text = self._processor.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return Reply(text.strip(), Usage(asked, len(tokens)), cut_off=len(tokens) == most)


_loading, _loaded = threading.Lock(), functools.cache(LocalModel)


def local_model(source: str) -> LocalModel:
    """Loaded once, however many ask for it."""
    with _loading:
        return _loaded(source)


def encode(processor: ProcessorMixin, messages: Sequence[Message]) -> BatchFeature:
    chat = [{"role": message.role, "content": list(map(_part, message.parts))} for message in messages]
    return processor.apply_chat_template(
        chat, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
    )


def _part(part: str | Image.Image | Jpeg) -> dict[str, object]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image", "image": Image.open(io.BytesIO(part.data)) if isinstance(part, Jpeg) else part}
