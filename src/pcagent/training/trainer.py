"""TRL's trainer, set up to tune the language model alone, on the reply alone."""

import inspect
import logging
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from datasets import Dataset
from peft import LoraConfig
from peft.helpers import disable_input_dtype_casting
from transformers import PreTrainedModel, PrinterCallback, ProcessorMixin, TrainerCallback, TrainerControl, TrainerState
from trl import SFTConfig, SFTTrainer

from pcagent.models.weights import best_dtype, has_gpu
from pcagent.training.record import Recipe
from pcagent.training.samples import Inputs, Sample

RANK = 16
UPDATES_PER_WARMUP = 30
CHECKPOINTS, FEWEST_UPDATES_BETWEEN = 20, 20
IGNORED = -100  # The label of a token that is not learnt.


class PlannerTrainer(SFTTrainer):  # type: ignore[misc]
    def __init__(
        self,
        model: PreTrainedModel,
        processor: ProcessorMixin,
        recipe: Recipe,
        splits: tuple[Sequence[Sample], Sequence[Sample]],
        inputs_of: Callable[[Sample], Inputs],
        checkpoints: Path,
    ) -> None:
        train, validation = splits
        samples = [*train, *validation]
        self._keeps_logits = "logits_to_keep" in inspect.signature(model.forward).parameters
        if recipe.full:
            model.requires_grad_(False)
            model.get_decoder().requires_grad_(True)
            model.get_output_embeddings().requires_grad_(True)
        super().__init__(
            model,
            configuration(recipe, len(train), bool(validation), checkpoints),
            data_collator=lambda batch: inputs_of(samples[batch[0]["sample"]]),
            train_dataset=Dataset.from_dict({"sample": range(len(train))}),
            eval_dataset=Dataset.from_dict({"sample": range(len(train), len(samples))}) if validation else None,
            processing_class=processor,
            peft_config=None if recipe.full else lora(model),
        )
        # It would warn that it has copied the tokenizer's special tokens into the model's configuration.
        logging.getLogger("transformers.trainer_utils").setLevel(logging.ERROR)
        self.remove_callback(PrinterCallback)
        self.add_callback(_NoLastCheckpoint())

    def train(self, *args: Any, **options: Any) -> Any:
        """PEFT would copy each layer's input to the adapter's float32, only for autocast to copy it back."""
        with disable_input_dtype_casting(self.model, active=not has_gpu()):
            return super().train(*args, **options)

    def compute_loss(
        self, model: torch.nn.Module, inputs: Inputs, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        """On a GPU, TRL itself projects only the reply onto the vocabulary. On a CPU it projects every token."""
        if has_gpu() or not self._keeps_logits or self.aux_loss_enabled or return_outputs:
            return super().compute_loss(model, inputs, return_outputs, num_items_in_batch)
        inputs = dict(inputs)
        following = inputs.pop("labels")[0, 1:]
        # Positions, not a count: that would make a strided slice, for which torch copies the whole output matrix.
        [positions] = torch.where(following != IGNORED)
        reply = following[positions]
        logits = model(**inputs, logits_to_keep=positions, use_cache=False).logits[0]
        total = torch.nn.functional.cross_entropy(logits.float(), reply, reduction="sum")
        if num_items_in_batch is None:
            return total / len(reply)
        # The count is of all processes' tokens, and their gradients are averaged.
        return total / num_items_in_batch * self.accelerator.num_processes

    def floating_point_ops(self, inputs: Inputs) -> int:
        """A statistic that we do not show, for which the trainer would count the parameters anew at each sample."""
        return 0


class _NoLastCheckpoint(TrainerCallback):  # type: ignore[misc]
    """The result is saved a moment later, and the checkpoints are then deleted."""

    def on_step_end(self, args: object, state: TrainerState, control: TrainerControl, **_: object) -> None:
        control.should_save &= state.global_step < state.max_steps


def lora(model: PreTrainedModel) -> LoraConfig:
    """On each linear layer of the language model. The vision tower's have the same names, hence the whole path."""
    decoder = model.get_decoder()
    path = next(name for name, module in model.named_modules() if module is decoder)
    names = {name.rpartition(".")[2] for name, module in decoder.named_modules() if isinstance(module, torch.nn.Linear)}
    pattern = rf"{re.escape(path)}\..*\.({'|'.join(sorted(names))})"
    return LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules=pattern)


def configuration(recipe: Recipe, samples: int, validates: bool, checkpoints: Path) -> SFTConfig:
    processes = PartialState().num_processes
    turns = math.ceil(recipe.batch_size / processes)
    updates = math.ceil(recipe.epochs * samples / (turns * processes))
    return SFTConfig(
        str(checkpoints),
        num_train_epochs=recipe.epochs,
        learning_rate=recipe.learning_rate,
        warmup_steps=updates // UPDATES_PER_WARMUP,
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        gradient_accumulation_steps=turns,
        use_cpu=not has_gpu(),
        bf16=best_dtype() == torch.bfloat16,
        activation_checkpointing=has_gpu(),
        dataloader_pin_memory=has_gpu(),
        ddp_find_unused_parameters=False,
        eval_strategy="epoch" if validates else "no",
        save_steps=max(FEWEST_UPDATES_BETWEEN, updates // CHECKPOINTS),
        save_total_limit=1,
        logging_steps=1,
        disable_tqdm=True,
        report_to="none",
        remove_unused_columns=False,
        dataset_kwargs={"skip_prepare_dataset": True},
    )
