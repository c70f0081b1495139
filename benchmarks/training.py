"""`pcagent train` on a CPU, against a plain SFTTrainer on the same samples.

    python -m benchmarks.training [--pictures] [--prompt full] [--batched] [--practice DIR]

The samples are one epoch of practice: a long task and two short ones, or those in DIR. Each side is a fresh process,
timed from start to saved adapter. They share the model, LoRA layers, precision and schedule. The baseline is spared the
export, and TRL's slow defaults are switched off for it: image splitting, padding, and activation checkpointing.
It takes one sample at a time or, with --batched, several of like length. --pictures trains SmolVLM for three epochs.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pcagent.app.exporting import export
from pcagent.app.practising import practise
from pcagent.app.settings import Settings
from pcagent.app.training import ON_CPU, SEEING_ON_CPU, Options
from pcagent.datasets.exporting.export import Export
from pcagent.evaluation.sources import draws
from pcagent.models.sources import require_torch
from tests.support.bench import PCAGENT


def recipe_for(given):
    usual = SEEING_ON_CPU if given.pictures else ON_CPU
    options = Options(epochs=3 if given.pictures else 1, brief=given.prompt == "brief")
    return options.recipe((), usual, lambda _: given.pictures)


def plain(folder, given):
    import torch
    from datasets import Dataset, load_dataset
    from trl import SFTConfig, SFTTrainer

    from pcagent.models.local import text_only
    from pcagent.models.weights import best_dtype, load_model, load_processor
    from pcagent.training.samples import read_samples
    from pcagent.training.trainer import UPDATES_PER_WARMUP, lora

    recipe = recipe_for(given)
    model, together = load_model(recipe.base, best_dtype()), recipe.batch_size if given.batched else 1
    if given.pictures:
        samples = load_dataset(str(folder / "data"), split="train", cache_dir=str(folder / "cache"))
    else:
        rows = (sample.row for sample in read_samples(folder / "data/train"))
        samples = Dataset.from_list([{key: text_only(row[key]) for key in ("prompt", "completion")} for row in rows])
    config = SFTConfig(
        str(folder / "plain"),
        num_train_epochs=recipe.epochs,
        learning_rate=recipe.learning_rate,
        warmup_steps=int(recipe.epochs * len(samples)) // recipe.batch_size // UPDATES_PER_WARMUP,
        per_device_train_batch_size=together,
        gradient_accumulation_steps=recipe.batch_size // together,
        train_sampling_strategy="group_by_length" if given.batched else "random",
        use_cpu=True,
        bf16=best_dtype() == torch.bfloat16,
        max_length=None,
        save_strategy="no",
        logging_steps=1,
        disable_tqdm=True,
        report_to="none",
        pad_to_multiple_of=None,
        activation_checkpointing=False,
    )
    trainer = SFTTrainer(model, config, None, samples, None, load_processor(recipe.base), peft_config=lora(model))
    trainer.train()
    trainer.save_model()
    trainer.save_state()


def timed(*command):
    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    wall, used = time.monotonic(), cpu()
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    if result.returncode:
        sys.exit(result.stderr)
    return time.monotonic() - wall, cpu() - used


def main(folder, given):
    from pcagent.models.weights import load_model

    os.environ["PCAGENT_HOME"] = str(folder / "home")
    practice, recipe = given.practice or folder / "practice", recipe_for(given)
    if not given.practice:
        tasks = ["web-booking", "web-expense", *([] if given.pictures else ["web-stocktake"])]
        practise(draws(tasks, [0]), Settings(), practice, print)
    card, _ = export([str(practice)], Export("trl", recipe.style), folder / "data", print)
    load_model(recipe.base, "auto")  # Neither side pays for the download.

    flags = "--base", recipe.base, "--epochs", str(recipe.epochs), "--prompt", given.prompt, "--validation", "0"
    ours = timed(*PCAGENT, "train", practice, "--out", folder / "ours", *flags)
    theirs = timed(sys.executable, "-m", "benchmarks.training", "--plain", folder, *sys.argv[1:])

    history = json.loads((folder / "plain/trainer_state.json").read_bytes())["log_history"]
    losses = json.loads((folder / "ours/pcagent.json").read_bytes())["losses"]
    count = card.rows["train"]
    print(f"{count} samples of {history[-2]['num_tokens'] / recipe.epochs / count:.0f} tokens on average")
    print("| | Wall, s | CPU, s | First loss | Last loss |\n|---|---|---|---|---|")
    for name, (wall, cpu), curve in (
        ("Plain SFTTrainer", theirs, [entry["loss"] for entry in history[:-1]]),
        ("`pcagent train`", ours, losses),
    ):
        print(f"| {name} | {wall:.0f} | {cpu:.0f} | {curve[0]:.3f} | {curve[-1]:.3f} |")
    print(f"| Times faster | {theirs[0] / ours[0]:.2f} | {theirs[1] / ours[1]:.2f} | | |")


if __name__ == "__main__":
    require_torch()
    parser = argparse.ArgumentParser("python -m benchmarks.training", description=__doc__)
    parser.add_argument("--pictures", action="store_true")
    parser.add_argument("--prompt", choices=("brief", "full"), default="brief")
    parser.add_argument("--batched", action="store_true")
    parser.add_argument("--practice", type=Path, metavar="DIR")
    parser.add_argument("--plain", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.plain:
        plain(given.plain, given)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch), given)
