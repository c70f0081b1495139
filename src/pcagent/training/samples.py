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

Inputs = dict[str, Any]  # A batch of one, so nothing is spent on padding.


@dataclass(frozen=True, eq=False)
class Sample:
    picture: Path
    row: dict[str, Any]

    def inputs(self, processor: ProcessorMixin) -> Inputs:
        collate = DataCollatorForVisionLanguageModeling(processor, completion_only_loss=True)
        with Image.open(self.picture) as picture:
            return dict(collate([{**copy.deepcopy(self.row), "images": [picture.convert("RGB")]}]))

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
    return [Sample(split / row["file_names"][0], row) for row in rows]
