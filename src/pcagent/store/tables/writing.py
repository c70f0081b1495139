"""Writes a table in which every cell is text, whatever a spreadsheet would like to make of it."""

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from pcagent.core.errors import UserError
from pcagent.store.files import write_whole

MAX_CELL_LENGTH = 32_767  # Excel's limit.
MAX_COLUMN_WIDTH = 60

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Where lists are separated by semicolons, Excel also starts a cell at a semicolon or a line break inside our quotes.
_FORMULA_START = re.compile(r'(?:\A|(?<=[;\n]))(?=[ \t"]*[-+=@])')
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")
_ESCAPE_START = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


def check_writable(path: Path) -> None:
    """Refuses now what `write_table` would refuse once the work is done."""
    if path.suffix.lower() not in _ENCODERS:
        raise UserError(f"A table cannot be written as {path.name}.", "End its name in .csv or .xlsx.")
    if not (os.access(path.parent, os.W_OK | os.X_OK) and path.parent.is_dir()):
        raise UserError(f"Cannot write in {path.parent}.", "Name a folder that exists and that you can write to.")
    if path.is_dir():
        raise UserError(f"{path} is a folder.", "Name a file.")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    check_writable(path)
    table = [[_UNWRITABLE.sub("\ufffd", re.sub(r"\r\n?", "\n", text)) for text in row] for row in (header, *rows)]
    write_whole(path, _ENCODERS[path.suffix.lower()](table))


def _csv(table: list[list[str]]) -> bytes:
    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(_disarmed, row) for row in table)
    return file.getvalue().encode("utf-8-sig")  # Without the BOM, Excel assumes a legacy code page.


def _disarmed(text: str) -> str:
    return text if _NEGATIVE_NUMBER.fullmatch(text) else _FORMULA_START.sub("'", text)


def _xlsx(table: list[list[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book, file = Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    for down, row in enumerate(table, 1):
        for across, text in enumerate(row, 1):
            cell = sheet.cell(down, across, _storable(text))
            cell.data_type, cell.number_format = "s", "@"
    for column in sheet.iter_cols():
        column[0].font = Font(bold=True)
        longest = max(len(str(cell.value or "")) for cell in column)
        sheet.column_dimensions[column[0].coordinate.removesuffix("1")].width = min(longest + 2, MAX_COLUMN_WIDTH)
    sheet.freeze_panes = "A2"
    book.save(file)
    return file.getvalue()


def _storable(text: str) -> str:
    text = _ESCAPE_START.sub("_x005F_", text)
    return text if len(text) <= MAX_CELL_LENGTH else text[: MAX_CELL_LENGTH - 1] + "…"


_ENCODERS = {".csv": _csv, ".xlsx": _xlsx}
