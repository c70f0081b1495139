"""A trained folder's README: what the planner is, and what it learnt from."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pcagent.store.markdown import literal
from pcagent.training.progress import curve, smoothed
from pcagent.training.record import Record
from pcagent.training.samples import Sample


def card(record: Record, splits: Mapping[str, Sequence[Sample]]) -> str:
    return "\n".join(_lines(record, splits)) + "\n"


def _lines(record: Record, splits: Mapping[str, Sequence[Sample]]) -> Iterator[str]:
    recipe, style, losses = record.recipe, record.recipe.style, smoothed(record.losses)
    thinkers = Counter(sample.row["thought_by"] for sample in splits["train"])
    length = f"updates {recipe.updates}" if recipe.updates else f"epochs {recipe.epochs:g}"
    facts = {
        "Base": literal(recipe.base),
        "Tuned": "the whole language model" if recipe.full else "a LoRA adapter on the language model",
        "Schedule": f"{length}, batch size {recipe.batch_size}, learning rate {recipe.learning_rate:g}",
        "Prompt": "brief" if style.brief else "full",
        "Targets": "coordinates" if style.coordinates else "descriptions",
        "Screenshots": f"scaled to fit {style.largest}" if style.pictures else "none",
        "Screen as text": f"up to {style.screen_items} controls and texts" if style.screen_items else "none",
        "Thoughts": "none" if style.thoughtless else ", ".join(f"{n} by {literal(by)}" for by, n in thinkers.items()),
        "Loss": f"{losses[0]:.3f} {curve(losses)} {losses[-1]:.3f}",
        "Validation loss, by epoch": ", ".join(f"{loss:.3f}" for loss in record.validation_losses) or "not measured",
    }
    yield "# A planner for pcagent\n"
    yield 'Use it with `pcagent run "…" --model local:FOLDER`. It can repeat text from the episodes below.\n'
    yield "| | |\n|---|---|"
    yield from (f"| {name} | {value} |" for name, value in facts.items())
    yield "\n| Episode | Split | Samples |\n|---|---|---|"
    for split, samples in splits.items():
        for episode, count in Counter(sample.row["episode"] for sample in samples).items():
            yield f"| {episode} | {split} | {count} |"
