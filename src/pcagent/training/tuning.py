"""One run, from exported samples to saved weights. Under `accelerate launch`, every process goes through it."""

import shutil
from collections.abc import Callable, Sequence

import torch
from accelerate import PartialState
from transformers import PreTrainedModel, ProcessorMixin

from pcagent.core.errors import UserError
from pcagent.models.weights import best_dtype, has_gpu, load_model, load_processor
from pcagent.store.files import cannot_write
from pcagent.store.locking import replacement
from pcagent.training.card import card
from pcagent.training.features import Features
from pcagent.training.folder import Folder
from pcagent.training.progress import Countdown, Progress, logged
from pcagent.training.record import Recipe, Record
from pcagent.training.samples import Inputs, Sample, read_samples
from pcagent.training.trainer import PlannerTrainer

Say = Callable[[str], None]


def tune(recipe: Recipe, folder: Folder, processor: ProcessorMixin, max_length: int | None, say: Say) -> None:
    splits = {split: read_samples(folder.data / split) for split in ("train", "validation")}
    train, validation = splits.values()
    say(f"{len(train)} samples to learn from, and {len(validation)} to validate on.")
    # Small updates to bfloat16 weights are rounded away. PEFT keeps an adapter in float32 by itself.
    model = load_model((recipe.full and recipe.start) or recipe.base, torch.float32 if recipe.full else best_dtype())
    inputs_of = prepare([*train, *validation], model, processor, folder, max_length, say)
    if checkpoint := folder.last_checkpoint:
        say(f"Resuming from {checkpoint.name}.")
    try:
        trainer = PlannerTrainer(model, processor, recipe, (train, validation), inputs_of, folder.checkpoints)
        trainer.add_callback(Progress(say))
        trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
        trainer.save_result(folder.path)
    except torch.OutOfMemoryError as error:
        raise UserError("The GPU ran out of memory.", "Begin again with a smaller --screenshot or --base.") from error
    except OSError as error:
        raise cannot_write(folder.path, error) from error
    trainer.accelerator.wait_for_everyone()
    if trainer.is_world_process_zero():
        record = Record(recipe, logged(trainer.state, "loss"), logged(trainer.state, "eval_loss"))
        (folder.path / "training_args.bin").unlink(missing_ok=True)  # A pickle, with this machine's paths.
        folder.card.write_text(card(record, splits), encoding="utf-8")
        folder.finish(record)


def prepare(
    samples: Sequence[Sample],
    model: PreTrainedModel,
    processor: ProcessorMixin,
    folder: Folder,
    max_length: int | None,
    say: Say,
) -> Callable[[Sample], Inputs]:
    """Checks each sample's length, and runs the vision tower where that pays. The processes share the work."""
    context = getattr(model.config.get_text_config(), "max_position_embeddings", None)
    limit = min(filter(None, [max_length, context]), default=None)
    # A GPU's models are large: the tower is a small part of them, and its features take tens of megabytes a picture.
    features = Features(folder.features, model, processor) if not has_gpu() and Features.offered_by(model) else None
    state = PartialState()
    longest_first = sorted(samples, key=lambda sample: len(str(sample.row)), reverse=True)
    share = longest_first[state.process_index :: state.num_processes]
    countdown = Countdown(say, "Preparing sample", len(share))
    for done, sample in enumerate(share, 1):
        inputs = sample.inputs(processor)
        sample.require_fits(inputs, limit)
        if features:
            with torch.autocast("cpu", enabled=best_dtype() == torch.bfloat16):
                features.compute(sample, inputs)
        countdown.reach(done)
    state.wait_for_everyone()
    return features.inputs if features else lambda sample: sample.inputs(processor)


def merge(folder: Folder) -> None:
    """Writes the base with the adapter in it, as a model that any server loads."""
    with replacement(folder.merged) as new:
        load_model(str(folder.path), "auto").save_pretrained(new)
        load_processor(str(folder.path)).save_pretrained(new)
        for file in (folder.record, folder.card):
            shutil.copy(file, new)
