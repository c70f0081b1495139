"""What the frozen vision tower makes of each picture, computed once instead of once an epoch."""

import hashlib
import inspect
import os
from pathlib import Path

import torch
from transformers import PreTrainedModel, ProcessorMixin

from pcagent.training.samples import Inputs, Sample


class Features:
    """Kept on disk under the picture's hash, so a resumed run and a repeated screen cost nothing."""

    def __init__(self, folder: Path, model: PreTrainedModel, processor: ProcessorMixin) -> None:
        self._folder, self._owner, self._processor = folder, model.base_model, processor
        self._tokens: dict[Sample, Inputs] = {}
        folder.mkdir(exist_ok=True)

    @staticmethod
    def offered_by(model: PreTrainedModel) -> bool:
        """This is also the way by which `generate` hands a model its pictures."""
        takes = inspect.signature(model.forward).parameters
        return {"mm_encoder_outputs", "pixel_values"} <= set(takes) and hasattr(model.base_model, "get_image_features")

    def compute(self, sample: Sample, inputs: Inputs) -> None:
        # All but the pixels stays: Qwen-VL takes the tokens' positions from the picture's grid.
        self._tokens[sample] = {name: value for name, value in inputs.items() if not name.startswith("pixel_")}
        if (file := self._file(sample)).exists():
            return
        encoder = self._owner.get_image_features
        wanted = {name: inputs[name] for name in inspect.signature(encoder).parameters if name in inputs}
        with torch.no_grad():
            output = encoder(**wanted, return_dict=True)
        partial = file.with_suffix(f".{os.getpid()}")
        torch.save((type(output).__name__, dict(output)), partial)  # Plain values, which load without running code.
        partial.replace(file)

    def inputs(self, sample: Sample) -> Inputs:
        """Like the sample's own, with features in place of pixels."""
        if sample not in self._tokens:  # Another process prepared it.
            self.compute(sample, sample.inputs(self._processor))
        kind, fields = torch.load(self._file(sample))
        output = getattr(inspect.getmodule(self._owner), kind)(**fields)
        return {**self._tokens[sample], "mm_encoder_outputs": {"image": output}}

    def _file(self, sample: Sample) -> Path:
        assert sample.picture
        return self._folder / f"{hashlib.sha256(sample.picture.read_bytes()).hexdigest()}.pt"
