"""The formats with one row for each sample."""

import json
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from pcagent.core.action_text import format_reply
from pcagent.core.actions import Finish, points_of
from pcagent.core.geometry import Box
from pcagent.datasets.exporting.lesson import Lesson, Turn
from pcagent.models.protocol import Message
from pcagent.prompts.planner import planner_messages, review

Row = dict[str, object]


def trl(lesson: Lesson, folder: Path) -> Iterator[Row]:
    """`datasets` opens the pictures that `file_names` lists, and calls that column `images`."""

    def turn(message: Message) -> Row:
        parts = (
            {"type": "text", "text": part} if isinstance(part, str) else {"type": "image"} for part in message.parts
        )
        return {"role": message.role, "content": list(parts)}

    for prompt, reply, pictures, origin in _dialogues(lesson, folder):
        yield {"prompt": list(map(turn, prompt)), "completion": [turn(reply)], "file_names": pictures, **origin}


def sharegpt(lesson: Lesson, folder: Path) -> Iterator[Row]:
    def turn(message: Message) -> Row:
        return {"role": message.role, "content": "".join(p if isinstance(p, str) else "<image>" for p in message.parts)}

    for prompt, reply, pictures, origin in _dialogues(lesson, folder):
        images = [f"{folder.name}/{picture}" for picture in pictures]
        yield {"messages": list(map(turn, [*prompt, reply])), "images": images, **origin}


def sharegpt_index(splits: list[str]) -> str:
    """LLaMA-Factory's dataset_info.json."""
    roles = {f"{role}_tag": role for role in ("user", "assistant", "system")}
    entry = {
        "formatting": "sharegpt",
        "columns": {"messages": "messages", "images": "images"},
        "tags": {"role_tag": "role", "content_tag": "content", **roles},
    }
    return json.dumps({f"pcagent_{split}": {"file_name": f"{split}.jsonl", **entry} for split in splits}, indent=2)


def grounding(lesson: Lesson, folder: Path) -> Iterator[Row]:
    for turn in lesson.turns():
        step, whole = turn.entry.step, Box(0, 0, *turn.briefing.frame.size)
        scaling = lesson.style.scaling(turn.briefing.size)
        picture = _save(lesson.style.screenshot(turn.briefing.frame), lesson, turn, folder)
        for description, point, element in zip(step.targets, points_of(step.action), step.aimed_at, strict=True):
            yield {
                "file_name": picture,
                "description": description,
                "point": scaling.point(point),
                "box": scaling.box(element.box.intersection(whole)) if element else [],
                "size": scaling.after,
                "round_trip": turn.entry.round_trip or "unchecked",
                **_origin(lesson, turn),
            }


def _dialogues(lesson: Lesson, folder: Path) -> Iterator[tuple[list[Message], Message, list[str], Row]]:
    for turn in lesson.turns():
        prompt = planner_messages(lesson.style, turn.briefing)
        parts = (part for message in prompt for part in message.parts)
        pictures = [_save(part, lesson, turn, folder) for part in parts if isinstance(part, Image.Image)]
        for answer in lesson.answers(turn.entry):
            origin = _origin(lesson, turn) | {"thought_by": str(answer.maker), "branch": answer.branch}
            if answer.branch:
                origin["targets_by"] = str(answer.maker)
            reply = format_reply("" if lesson.style.thoughtless else answer.thought, answer.line)
            yield prompt, Message("assistant", (reply,)), pictures, origin
            # A live planner is asked to look once more, unless it is too small for instructions.
            if isinstance(turn.entry.step.action, Finish) and not (answer.branch or lesson.style.brief):
                yield prompt + review(reply, turn.briefing.task), Message("assistant", (reply,)), pictures, origin


def _origin(lesson: Lesson, turn: Turn) -> Row:
    """With no nulls: Arrow takes a column's type from the first rows."""
    return {"episode": lesson.episode.id, "step": turn.entry.step.id, "targets_by": str(turn.entry.targets_by or "")}


def _save(screenshot: Image.Image, lesson: Lesson, turn: Turn, folder: Path) -> str:
    name = f"{lesson.episode.id}-{turn.entry.step.id}.png"
    screenshot.save(folder / name, compress_level=3)
    return name
