"""The rows of an exported training set, as a model's inputs."""

import copy
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image
from transformers import ProcessorMixin
from trl.trainer.sft_trainer import DataCollatorForVisionLanguageModeling

from pcagent.core.errors import UserError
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
