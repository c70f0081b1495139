"""Greedy decoding of text on a CPU. The library's `generate` cannot both draft and go on from a cached prefix."""

from collections import deque
from collections.abc import Collection, Sequence
from itertools import takewhile

import torch
from transformers import DynamicCache, PreTrainedConfig, PreTrainedModel

from pcagent.models.weights import has_gpu

# A reply repeats much of its prompt, and a CPU checks this many tokens copied from there in about the time of two.
DRAFTED = 8
LONGEST_CUE = 4
# Of so many prompts, since several runs may take turns.
PREFIXES = 4
REMEMBERED_TOKENS = 2000


def can_share_prefixes(config: PreTrainedConfig) -> bool:
    """Pictures come before the text that is shared, and a sliding window or a recurrent layer cannot be cut back."""
    is_plain = set(getattr(config, "layer_types", None) or ()) <= {"full_attention"}
    return is_plain and not (hasattr(config, "vision_config") or getattr(config, "sliding_window", None) or has_gpu())


def common_length(*sequences: Sequence[int]) -> int:
    columns = zip(*sequences, strict=False)
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))


class Decoder:
    """What a prompt shares with an earlier one is not read again. Drafts come from it and from earlier replies."""

    def __init__(self, model: PreTrainedModel) -> None:
        self._model, ends = model, model.generation_config.eos_token_id
        self._ends: Collection[int] = ends if isinstance(ends, list) else [ends]
        self._prefixes = deque[tuple[list[int], DynamicCache]](maxlen=PREFIXES)
        self._replies: list[int] = []

    def reply(self, prompt: list[int], most: int) -> list[int]:
        cache, reply = self._cache_for(prompt), list[int]()
        while len(reply) < most and not (reply and reply[-1] in self._ends):
            known = prompt + reply
            draft = _draft(self._replies + known)[: most - len(reply) - 1]
            fresh = torch.tensor([known[cache.get_seq_length() :] + draft])
            logits = self._model(input_ids=fresh, cache=cache, use_cache=True, logits_to_keep=len(draft) + 1).logits
            chosen = logits[0].argmax(-1).tolist()
            accepted = chosen[: common_length(chosen, draft) + 1]
            ended = next((index + 1 for index, token in enumerate(accepted) if token in self._ends), len(accepted))
            reply += accepted[:ended]
            _cut(cache, len(prompt) + len(reply) - 1)
        self._prefixes.append((prompt, cache))
        self._replies = (self._replies + prompt[-LONGEST_CUE:] + reply)[-REMEMBERED_TOKENS:]
        return reply

    def _cache_for(self, prompt: list[int]) -> DynamicCache:
        """The last token is always read, for its logits."""
        shared = [(common_length(prompt[:-1], earlier), cache) for earlier, cache in self._prefixes]
        length, earlier = max(shared, key=lambda each: each[0], default=(0, None))
        if not (length and earlier):
            return DynamicCache()
        return DynamicCache([(layer.keys[:, :, :length], layer.values[:, :, :length]) for layer in earlier.layers])


def _draft(tokens: list[int]) -> list[int]:
    """What followed the last tokens the last time that they came."""
    places = [place for place in range(LONGEST_CUE, len(tokens)) if tokens[place - 1] == tokens[-1]]
    cue = tokens[: -LONGEST_CUE - 1 : -1]
    best = max(reversed(places), key=lambda at: common_length(tokens[at - LONGEST_CUE : at][::-1], cue), default=None)
    return [] if best is None else tokens[best : best + DRAFTED]


def _cut(cache: DynamicCache, length: int) -> None:
    if surplus := cache.get_seq_length() - length:
        cache.crop(-surplus)
