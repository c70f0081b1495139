"""The rows of an exported training set, as a model's inputs."""

import copy
import itertools
import json
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from transformers import ProcessorMixin
from trl.trainer.sft_trainer import DataCollatorForVisionLanguageModeling

from pcagent.core.errors import UserError
from pcagent.models.decoding import common_length
from pcagent.models.local import text_only
from pcagent.models.weights import has_gpu

IGNORED = -100  # The label of a token that is not learnt.
GPU_PADDING = 128

Inputs = dict[str, Any]  # A batch of one, so nothing is spent on padding.


@dataclass(frozen=True, eq=False)
class Sample:
    picture: Path | None
    row: dict[str, Any]

    def inputs(self, processor: ProcessorMixin) -> Inputs:
        if self.picture is None:
            return self._tokens(processor)
        # cuDNN keeps a graph for each shape that attention meets.
        multiple = GPU_PADDING if has_gpu() else None
        collate = DataCollatorForVisionLanguageModeling(
            processor, completion_only_loss=True, pad_to_multiple_of=multiple
        )
        with Image.open(self.picture) as picture:
            return dict(collate([{**copy.deepcopy(self.row), "images": [picture.convert("RGB")]}]))

    def _tokens(self, tokenizer: ProcessorMixin) -> Inputs:
        chat, options = text_only(self.row["prompt"]), {"return_dict": True, "return_tensors": "pt"}
        asked = tokenizer.apply_chat_template(chat, add_generation_prompt=True, **options)["input_ids"].shape[1]
        tokens = tokenizer.apply_chat_template(chat + text_only(self.row["completion"]), **options)["input_ids"]
        labels = tokens.clone()
        labels[0, :asked] = IGNORED
        return {"input_ids": tokens, "labels": labels}

    def require_fits(self, inputs: Inputs, limit: int | None) -> None:
        """Cutting a sample short would cut off the reply, which is all that is learnt."""
        if limit and (length := inputs["input_ids"].shape[1]) > limit:
            raise UserError(
                f"Step {self.row['step']} of {self.row['episode']} takes {length:,} tokens; the limit is {limit:,}.",
                "Raise --max-length if the model allows it, or begin again with a smaller --screenshot.",
            )


def read_samples(split: Path) -> list[Sample]:
    table = split / "metadata.jsonl"
    rows = map(json.loads, table.read_bytes().splitlines() if table.exists() else [])
    return [Sample(next((split / name for name in row["file_names"]), None), row) for row in rows]


def grouped(samples: Sequence[Sample], size: int) -> list[list[Sample]]:
    """Steps of one episode, which share the beginning of their prompts. They come from all over it."""
    groups = []
    for _, steps in itertools.groupby(samples, lambda sample: sample.row["episode"]):
        own = list(steps)
        random.Random(own[0].row["episode"]).shuffle(own)
        count = math.ceil(len(own) / size)
        groups += [own[first::count] for first in range(count)]
    return groups


def joined(group: Sequence[Inputs]) -> Inputs:
    """The group's shared prefix, and then the rest of each, with `lengths` to part them."""
    asked = (int((each["labels"] == IGNORED).sum()) - 1 for each in group)
    shared = min(*asked, common_length(*(each["input_ids"][0].tolist() for each in group)))
    spans = [(group[0], slice(shared)), *((each, slice(shared, None)) for each in group)]
    parts = {name: [each[name][:, span] for each, span in spans] for name in ("input_ids", "labels")}
    lengths = [part.shape[1] for part in parts["input_ids"]]
    return {name: torch.cat(pieces, 1) for name, pieces in parts.items()} | {"lengths": lengths}
