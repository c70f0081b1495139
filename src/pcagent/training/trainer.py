"""TRL's trainer, set up to tune the language model alone, on the reply alone."""

import inspect
import logging
import math
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from datasets import Dataset
from peft import LoraConfig, PeftModel, load_peft_weights, set_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from torch.distributed.checkpoint.state_dict import StateDictOptions, get_model_state_dict
from transformers import (
    PreTrainedModel,
    PrinterCallback,
    ProcessorMixin,
    Trainer,
    TrainerCallback,
    TrainerControl,
    TrainerState,
)
from trl import SFTConfig, SFTTrainer

from pcagent.models.decoding import can_share_prefixes
from pcagent.models.weights import best_dtype, has_gpu
from pcagent.training.packing import accept_packed, grouped, packed
from pcagent.training.record import Recipe
from pcagent.training.samples import IGNORED, Inputs, Sample
from pcagent.training.variation import Variation

RANK = 16
UPDATES_PER_WARMUP = 30
CHECKPOINTS, FEWEST_UPDATES_BETWEEN = 20, 20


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
        shares = can_share_prefixes(model.config) and PartialState().num_processes == 1
        train, validation = (grouped(split, recipe.batch_size) if shares else [[s] for s in split] for split in splits)
        groups = [*train, *validation]
        variation = Variation(splits[0], processor) if all("values" in each.row for each in splits[0]) else None

        def collate(batch: list[dict[str, int]]) -> Inputs:
            steps = groups[index := batch[0]["sample"]]
            if variation and index < len(train):  # By the epoch, so that a resumed run draws the same.
                steps = variation.of(steps, random.Random(f"{index} {int(self.state.epoch or 0)}"))
            return packed(list(map(inputs_of, steps))) if shares else inputs_of(steps[0])

        if shares:
            accept_packed(model)
        self._keeps_logits = "logits_to_keep" in inspect.signature(model.forward).parameters
        if recipe.full:
            model.requires_grad_(False)
            model.get_decoder().requires_grad_(True)
            model.get_output_embeddings().requires_grad_(True)
        super().__init__(
            model,
            configuration(
                replace(recipe, batch_size=1) if shares else recipe, len(train), bool(validation), checkpoints
            ),
            data_collator=collate,
            train_dataset=Dataset.from_dict({"sample": range(len(train))}),
            eval_dataset=Dataset.from_dict({"sample": range(len(train), len(groups))}) if validation else None,
            processing_class=processor,
            peft_config=None if recipe.full else lora(model),
        )
        if recipe.start and not recipe.full:
            set_peft_model_state_dict(self.model, load_peft_weights(recipe.start))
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
        """Only the reply is projected onto the vocabulary. TRL's own way to that needs a C compiler on a GPU."""
        if not self._keeps_logits or self.aux_loss_enabled:
            return Trainer.compute_loss(self, model, inputs, return_outputs, num_items_in_batch)
        total = _reply_loss(model, **inputs, use_cache=False)
        if num_items_in_batch is None:
            loss = total / (inputs["labels"] != IGNORED).sum()
        else:  # The count is of all processes' tokens, and their gradients are averaged.
            loss = total / num_items_in_batch * self.accelerator.num_processes
        return (loss, {}) if return_outputs else loss

    def save_result(self, folder: Path) -> None:
        """Under FSDP, checkpoints stay in shards. The result must load anywhere, and an adapter is gathered alone."""
        if not self.is_fsdp_enabled:
            self.save_model(str(folder))
            return
        is_adapter = isinstance(self.model, PeftModel)
        options = StateDictOptions(full_state_dict=True, cpu_offload=True, ignore_frozen_params=is_adapter)
        weights = get_model_state_dict(self.model, options=options)
        if self.is_world_process_zero():
            self.model.save_pretrained(folder, state_dict=weights)
            self.processing_class.save_pretrained(folder)

    def floating_point_ops(self, inputs: Inputs) -> int:
        """A statistic that we do not show, for which the trainer would count the parameters anew at each sample."""
        return 0


def _reply_loss(model: torch.nn.Module, labels: torch.Tensor, **inputs: Any) -> torch.Tensor:
    following = labels[0, 1:]
    # Positions, not a count: that would make a strided slice, for which torch copies the whole output matrix.
    [positions] = torch.where(following != IGNORED)
    logits = model(**inputs, logits_to_keep=positions).logits[0]
    return torch.nn.functional.cross_entropy(logits.float(), following[positions], reduction="sum")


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
    updates = recipe.updates or math.ceil(recipe.epochs * samples / (turns * processes))
    return SFTConfig(
        str(checkpoints),
        num_train_epochs=recipe.epochs,
        max_steps=recipe.updates or -1,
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
