"""Reads a list of tasks to demonstrate: PC Tracker's JSON, a CSV table, or one task a line."""

import csv
import hashlib
import io
import json
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from pcagent.core.errors import UserError

MAX_BYTES = 50 << 20
# A title and some notes may stand above a table's header.
MAX_ROWS_ABOVE_HEADER = 20

_TASK_COLUMNS = ("task", "tasks", "task description", "instruction", "description", "任务")
_SEPARATORS = ",;\t|"
_YES = ("true", "yes", "y", "1", "x", "done")

Row = dict[str, Any]


@dataclass(frozen=True)
class Task:
    """`id` comes from the text, so progress survives moving the file or reordering it."""

    id: str
    text: str
    level: str | None = None
    files: str | None = None  # What to have at hand before starting.
    finished: bool = False


def read_tasks(path: Path) -> list[Task]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is over {MAX_BYTES >> 20} MB.", "Split the list.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text.", "Save it as CSV UTF-8, JSON or plain UTF-8 text.") from error
    reader = {".json": _json_rows, ".csv": _table_rows, ".tsv": _table_rows}.get(path.suffix.lower(), _line_rows)
    tasks, seen = [], Counter[str]()
    for row in reader(text, path):
        if wording := str(row["task"]).strip():
            plain = " ".join(unicodedata.normalize("NFKC", wording).split())
            seen[plain] += 1
            id = hashlib.sha256(f"{seen[plain]} {plain}".encode(errors="replace")).hexdigest()[:16]
            level, files, finished = (str(row.get(key) or "").strip() for key in ("level", "file input", "finished"))
            tasks.append(Task(id, wording, level.lower() or None, files or None, finished.lower() in _YES))
    if not tasks:
        raise UserError(f"{path} holds no tasks.", "Write one task a line, or use a column named task.")
    return tasks


def _line_rows(text: str, path: Path) -> list[Row]:
    return [{"task": line} for line in text.split("\n")]


def _json_rows(text: str, path: Path) -> list[Row]:
    remedy = 'It should be a list such as [{"task": "…"}, …].'
    try:
        entries = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid JSON: {error}.", remedy) from error
    if not isinstance(entries, list):
        raise UserError(f"{path} is not a list of tasks.", remedy)
    rows = [_keyed(entry) if isinstance(entry, dict) else {"task": entry} for entry in entries]
    for number, row in enumerate(rows, 1):
        if not isinstance(row.get("task"), str):
            raise UserError(f"Entry {number} of {path} has no task.", remedy)
    return rows


def _table_rows(text: str, path: Path) -> list[Row]:
    """The header is the fullest early row that has a cell named task, under whichever separator gives one."""

    def rows(separator: str, strict: bool) -> Any:
        return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)

    try:
        headers = [
            (sum(map(bool, cells)), cells[0].strip().lower() == "task", -index, -order, cells)
            for order, separator in enumerate(_SEPARATORS)
            for index, cells in enumerate(islice(rows(separator, strict=False), MAX_ROWS_ABOVE_HEADER))
            if "task" in _keyed(dict.fromkeys(cells))
        ]
        if not headers:
            raise UserError(f"{path} has no column named task.", "Add a header, or name it .txt for one task a line.")
        _, _, index, order, header = max(headers)
        reader = rows(separator := _SEPARATORS[-order], strict=True)
        below = islice(reader, 1 - index, None)
        return [_table_row(header, cells, separator, f"Line {reader.line_num} of {path}") for cells in below]
    except csv.Error as error:
        raise UserError(f"{path} is not valid CSV: {error}.", "Check its quotes.") from error


def _table_row(header: list[str], cells: list[str], separator: str, where: str) -> Row:
    if len(header) == 1:  # With one column nothing was separated, so a comma is the task's own.
        return {"task": f"{separator} ".join(cells)}
    if any(cell.strip() for cell in cells[len(header) :]):
        raise UserError(f"{where} has more cells than the header.", f"Put a task that holds {separator!r} in quotes.")
    return {"task": ""} | _keyed(dict(zip(header, cells, strict=False)))


def _keyed(row: Row) -> Row:
    """With plain lower-case keys, and the task under `task`."""
    plain = {key.strip().lower().replace("_", " "): value for key, value in row.items()}
    return plain | next(({"task": plain[name]} for name in _TASK_COLUMNS if name in plain), {})
