"""The formats with one row for each sample."""

import json
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from pcagent.core.action_text import format_reply
from pcagent.core.actions import Finish, points_of
from pcagent.core.geometry import Box
from pcagent.datasets.exporting.samples import Sample, Samples
from pcagent.models.protocol import Message
from pcagent.prompts.planner import planner_messages, review

Row = dict[str, object]


def trl(samples: Samples, folder: Path) -> Iterator[Row]:
    """`datasets` opens the pictures that `file_names` lists, and calls that column `images`."""

    def sample(message: Message) -> Row:
        parts = (
            {"type": "text", "text": part} if isinstance(part, str) else {"type": "image"} for part in message.parts
        )
        return {"role": message.role, "content": list(parts)}

    for prompt, reply, pictures, origin in _dialogues(samples, folder):
        yield {"prompt": list(map(sample, prompt)), "completion": [sample(reply)], "file_names": pictures, **origin}


def sharegpt(samples: Samples, folder: Path) -> Iterator[Row]:
    def sample(message: Message) -> Row:
        return {"role": message.role, "content": "".join(p if isinstance(p, str) else "<image>" for p in message.parts)}

    for prompt, reply, pictures, origin in _dialogues(samples, folder):
        images = [f"{folder.name}/{picture}" for picture in pictures]
        yield {"messages": list(map(sample, [*prompt, reply])), "images": images, **origin}


def sharegpt_index(splits: list[str]) -> str:
    """LLaMA-Factory's dataset_info.json."""
    roles = {f"{role}_tag": role for role in ("user", "assistant", "system")}
    entry = {
        "formatting": "sharegpt",
        "columns": {"messages": "messages", "images": "images"},
        "tags": {"role_tag": "role", "content_tag": "content", **roles},
    }
    return json.dumps({f"pcagent_{split}": {"file_name": f"{split}.jsonl", **entry} for split in splits}, indent=2)


def grounding(samples: Samples, folder: Path) -> Iterator[Row]:
    for sample in samples.build():
        step, whole = sample.entry.step, Box(0, 0, *sample.briefing.frame.size)
        scaling = samples.style.scaling(sample.briefing.size)
        picture = _save(samples.style.screenshot(sample.briefing.frame), samples, sample, folder)
        for description, point, element in zip(step.targets, points_of(step.action), step.aimed_at, strict=True):
            yield {
                "file_name": picture,
                "description": description,
                "point": scaling.point(point),
                "box": scaling.box(element.box.intersection(whole)) if element else [],
                "size": scaling.after,
                "round_trip": sample.entry.round_trip or "unchecked",
                **_origin(samples, sample),
            }


def _dialogues(samples: Samples, folder: Path) -> Iterator[tuple[list[Message], Message, list[str], Row]]:
    for sample in samples.build():
        prompt = planner_messages(samples.style, sample.briefing)
        parts = (part for message in prompt for part in message.parts)
        pictures = [_save(part, samples, sample, folder) for part in parts if isinstance(part, Image.Image)]
        for answer in samples.answers(sample.entry):
            origin = _origin(samples, sample) | {"thought_by": str(answer.maker), "branch": answer.branch}
            if not samples.style.pictures:
                origin["values"] = samples.values
            if answer.branch:
                origin["targets_by"] = str(answer.maker)
            reply = samples.style.spaced(format_reply("" if samples.style.thoughtless else answer.thought, answer.line))
            yield prompt, Message("assistant", (reply,)), pictures, origin
            # A live planner is asked to look once more, unless it is too small for instructions.
            if isinstance(sample.entry.step.action, Finish) and not (answer.branch or samples.style.brief):
                yield prompt + review(reply, sample.briefing.task), Message("assistant", (reply,)), pictures, origin


def _origin(samples: Samples, sample: Sample) -> Row:
    """With no nulls: Arrow takes a column's type from the first rows."""
    return {
        "episode": samples.episode.id,
        "step": sample.entry.step.id,
        "targets_by": str(sample.entry.targets_by or ""),
    }


def _save(screenshot: Image.Image, samples: Samples, sample: Sample, folder: Path) -> str:
    name = f"{samples.episode.id}-{sample.entry.step.id}.png"
    screenshot.save(folder / name, compress_level=3)
    return name
