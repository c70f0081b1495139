"""Reads the visible sheets of an xlsx workbook as lines of cells."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pcagent.core.errors import UserError
from pcagent.store.tables.lines import Fault, Line, Sheet
from pcagent.store.tables.values import as_text

MAX_UNPACKED_BYTES = 200 << 20

_NOT_CALCULATED = Fault("is a formula with no saved value", "Open the file in Excel or LibreOffice, and save it.")
# The escapes that openpyxl leaves in: a carriage return, and an underscore that would itself start an escape.
_ESCAPE = re.compile(r"_x(000D|005F)_")


def sheets(path: Path) -> list[Sheet]:
    import openpyxl

    data = path.read_bytes()
    with _understood(path):
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
            raise UserError(f"{path} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB.", "Save the rows in a new file.")
        # openpyxl gives either a cell's saved value or its formula, and only the two tell an empty cell from a fault.
        saved, written = (
            openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=values).worksheets
            for values in (True, False)
        )
    return [_lines(path, *pair) for pair in zip(saved, written, strict=True) if pair[0].sheet_state == "visible"]


@contextmanager
def _understood(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # They tell of what would be lost by saving.
            yield
    except UserError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise.
        remedy = "Open it in Excel or LibreOffice, and save it as .xlsx with no password."
        raise UserError(f"{path} cannot be read as an xlsx workbook.", remedy) from error


def _lines(path: Path, saved: Any, written: Any) -> Sheet:
    for sheet in (saved, written):
        sheet.reset_dimensions()  # Some programs state a size that is too small.
    rows = enumerate(zip(saved.iter_rows(), written.iter_rows(), strict=True), 1)
    while True:
        with _understood(path):
            if (row := next(rows, None)) is None:
                return
            line = Line(f"Row {row[0]} of sheet {saved.title!r} in {path}", list(map(_cell, *row[1])))
        yield line


def _cell(saved: Any, written: Any) -> str | Fault:
    if saved.data_type == "e":
        return Fault(f"holds the error {saved.value}", "Mend the cell, or empty it.")
    if saved.value is None:
        return _NOT_CALCULATED if written.data_type == "f" and saved.data_type != "str" else ""
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), as_text(saved.value, saved.number_format))
    return re.sub(r"\r\n?", "\n", text).strip()
