"""Trains a planner on episodes."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from pcagent.app import exporting
from pcagent.app.home import library
from pcagent.core.errors import UserError
from pcagent.core.geometry import Size
from pcagent.core.progress import Say, unsaid
from pcagent.datasets.exporting.export import Export
from pcagent.models.sources import require_torch, resolved
from pcagent.prompts.planner import Style
from pcagent.store.files import cannot_write
from pcagent.store.locking import locked
from pcagent.training.folder import Folder
from pcagent.training.record import Recipe, Record

if TYPE_CHECKING:
    from accelerate import PartialState


@dataclass(frozen=True)
class Defaults:
    base: str
    screenshot: Size
    brief: bool
    learning_rate: float
    batch_size: int
    screen_items: int = 0


ON_GPU = Defaults("Qwen/Qwen3-VL-8B-Instruct", Style().largest, brief=False, learning_rate=1e-4, batch_size=8)
# By the gigabytes that a GPU must have: about one and a half times the weights, and more for the smallest.
SMALLER_ON_GPU = {30: ON_GPU.base, 15: "Qwen/Qwen3-VL-4B-Instruct", 0: "Qwen/Qwen3-VL-2B-Instruct"}
SEEING_ON_CPU = Defaults("HuggingFaceTB/SmolVLM-256M-Instruct", Size(1024, 640), True, learning_rate=1e-3, batch_size=2)
# What a CPU can train cannot make out a screenshot, but it can read the screen as text.
ON_CPU = replace(
    SEEING_ON_CPU, base="HuggingFaceTB/SmolLM2-135M-Instruct", learning_rate=5e-4, batch_size=4, screen_items=40
)
# With the screen's text and its last thought, a small planner needs few of its earlier steps.
RECENT_STEPS = 3
FULL_LEARNING_RATE = 1e-5
VALIDATION = 0.1


@dataclass(frozen=True)
class Options:
    """What is None is chosen for this machine."""

    base: str | None = None
    full: bool = False
    epochs: float = 3
    learning_rate: float | None = None
    batch_size: int | None = None
    validation: float | None = None
    include_marked: bool = False
    screenshot: Size | None = None
    coordinates: bool = False
    brief: bool | None = None
    thoughtless: bool = False
    max_length: int | None = None
    merge: bool = False
    screen_items: int | None = None
    start: Path | None = None  # A trained planner to go on from.
    updates: int | None = None

    def recipe(self, episodes: Sequence[str], usual: Defaults, sees: Callable[[str], bool] = lambda _: True) -> Recipe:
        for flag, number in (("--epochs", self.epochs), ("--learning-rate", self.learning_rate)):
            if number is not None and not 0 < number < float("inf"):
                raise UserError(f"{flag} cannot be {number:g}.", "Give a number above 0.")
        base = resolved(usual.base if self.base is None else self.base)
        brief, pictures = usual.brief if self.brief is None else self.brief, sees(base)
        usual_items = usual.screen_items if pictures or usual.screen_items else ON_CPU.screen_items
        items = usual_items if self.screen_items is None else self.screen_items
        if self.coordinates and not pictures:
            raise UserError(f"{base} sees no pictures, so it cannot give coordinates.", "Name another --base.")
        recent = RECENT_STEPS if brief and (items or not pictures) else None
        return Recipe(
            base,
            Style(
                self.screenshot or usual.screenshot, self.coordinates, brief, self.thoughtless, items, pictures, recent
            ),
            self.full,
            self.epochs,
            self.learning_rate or (FULL_LEARNING_RATE if self.full else usual.learning_rate),
            self.batch_size or usual.batch_size,
            self.validation,
            self.include_marked,
            tuple(episodes),
            str(self.start.resolve()) if self.start else None,
            self.updates,
        )


def _recipe(episodes: Sequence[str], folder: Folder, options: Options) -> Recipe:
    """What is not given is as in the run that is resumed or gone on from, or else as suits this machine."""
    from pcagent.models.weights import gpu_gigabytes, has_gpu, sees

    if options.start and not Folder(options.start).finished:
        raise UserError(f"{options.start} holds no trained planner.", "Name a folder that `pcagent train` finished.")
    start = Folder(options.start).recipe if options.start else None
    if old := folder.recipe or start:
        style = old.style
        usual = Defaults(old.base, style.largest, style.brief, old.learning_rate, old.batch_size, style.screen_items)
    elif has_gpu():
        usual = replace(ON_GPU, base=next(base for least, base in SMALLER_ON_GPU.items() if gpu_gigabytes() >= least))
    else:
        wants_pictures = options.coordinates or options.screenshot or (options.base and sees(resolved(options.base)))
        usual = SEEING_ON_CPU if wants_pictures else ON_CPU
    recipe = options.recipe(episodes, usual, sees)
    if start and (start.base, start.full) != (recipe.base, recipe.full):
        raise UserError(f"{options.start} was trained in another way.", "Give its --base and --full, or neither.")
    return recipe


def train(episodes: Sequence[str], out: Path, options: Options, say: Say) -> Record | None:
    """Does what is missing in `out`, so the same call resumes a run. Only the first of several processes answers."""
    require_torch()
    from pcagent.models.weights import has_gpu, load_processor, why_no_gpu
    from pcagent.training import tuning

    folder, processes = Folder(out), _processes()
    recipe, first = _recipe(episodes, folder, options), processes.is_main_process
    say = say if first else unsaid
    if why := why_no_gpu():
        say(f"The GPU is not used: {why}.")
    try:
        folder.path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(folder.path, error) from error
    with locked(folder.path) if first else nullcontext():
        processor = None if folder.finished else load_processor(recipe.base)
        if first:
            _begin(recipe, folder, say)
        processes.wait_for_everyone()
        if processor:
            say(f"Training {recipe.base} on the {'GPU' if has_gpu() else 'CPU'}. If it stops, this command resumes it.")
            tuning.tune(recipe, folder, processor, options.max_length, say)
        else:
            say(f"{folder.path} is trained already. To learn from newer episodes, name a new folder.")
        if first and options.merge and not folder.merged.exists():
            tuning.merge(folder)
    return Record.read(folder.record) if first else None


def _processes() -> "PartialState":
    import torch
    from accelerate import PartialState

    # The others wait while the first exports the episodes.
    state = PartialState(cpu=not torch.cuda.is_available(), timeout=timedelta(hours=6))
    if state.num_processes == 1 and torch.cuda.device_count() > 1:
        raise UserError(
            "There are several GPUs, and one process can use only one.",
            "Start with `accelerate launch --multi_gpu -m pcagent train …`, or set CUDA_VISIBLE_DEVICES=0.",
        )
    return state


def _begin(recipe: Recipe, folder: Folder, say: Say) -> None:
    """The samples are an export, made once: a resumed run learns from the same ones, whatever was recorded since."""
    folder.begin(recipe)
    if folder.finished or folder.data.exists():
        return
    try:
        share = recipe.validation
        if share is None:
            share = VALIDATION if len(library().with_stretches(recipe.episodes)) * VALIDATION >= 1 else 0
        how = Export("trl", recipe.style, share, include_marked=recipe.include_marked)
        card, _ = exporting.export(recipe.episodes, how, folder.data, say)
    except UserError:
        folder.clear_work()
        raise
    for reason, count in card.left_out.most_common():
        say(f"Left out: {count}, because {reason}")
