"""Several samples as one sequence, in which the beginning of their prompts stands once. The loss is the same."""

import itertools
import math
import random
from collections.abc import Sequence

import torch
from transformers import AttentionInterface, PreTrainedModel

from pcagent.models.decoding import common_length
from pcagent.training.samples import IGNORED, Inputs, Sample

_ATTENTION = "shared_prefix"


def grouped(samples: Sequence[Sample], size: int) -> list[list[Sample]]:
    """Steps of one episode, which share the beginning of their prompts. They come from all over it."""
    groups = []
    for _, steps in itertools.groupby(samples, lambda sample: sample.row["episode"]):
        own = list(steps)
        random.Random(own[0].row["episode"]).shuffle(own)
        count = math.ceil(len(own) / size)
        groups += [own[first::count] for first in range(count)]
    return groups


def packed(group: Sequence[Inputs]) -> Inputs:
    """The group's shared prefix, and then the rest of each, with `lengths` to part them."""
    asked = (int((each["labels"] == IGNORED).sum()) - 1 for each in group)
    shared = min(*asked, common_length(*(each["input_ids"][0].tolist() for each in group)))
    placed = [each | {"position_ids": torch.arange(each["input_ids"].shape[1])[None]} for each in group]
    spans = [(placed[0], slice(shared)), *((each, slice(shared, None)) for each in placed)]
    parts = {name: [each[name][:, span] for each, span in spans] for name in placed[0]}
    lengths = [part.shape[1] for part in parts["input_ids"]]
    return {name: torch.cat(pieces, 1) for name, pieces in parts.items()} | {"lengths": lengths}


def accept_packed(model: PreTrainedModel) -> None:
    AttentionInterface.register(_ATTENTION, _attention)
    model.set_attn_implementation(_ATTENTION)


def _attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    scaling: float,
    lengths: list[int],
    **_: object,
) -> tuple[torch.Tensor, None]:
    """Each part attends to the prefix and to itself. On a CPU, plain products beat torch's kernel in bfloat16."""
    # The queries that share a head of keys stand one after the other, so that no key is copied for them.
    queries = (query[0] * scaling).unflatten(0, (key.shape[1], -1)).split(lengths, 2)
    keys, values, outputs = key[0].split(lengths, 1), value[0].split(lengths, 1), []
    for part, own in enumerate(queries):
        seen_keys, seen_values = (torch.cat([each[0], each[part]], 1) if part else each[0] for each in (keys, values))
        count, seen = lengths[part], seen_keys.shape[1]
        later = torch.full((count, seen), -math.inf, dtype=value.dtype).triu(seen - count + 1)
        scores = (own.flatten(1, 2) @ seen_keys.mT).unflatten(1, (-1, count)) + later
        outputs.append((scores.softmax(-1).flatten(1, 2) @ seen_values).unflatten(1, (-1, count)))
    return torch.cat(outputs, 2).flatten(0, 1).transpose(0, 1)[None], None
