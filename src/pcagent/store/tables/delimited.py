"""Splits CSV and its kin into lines of cells."""

import csv
import io
import re
from pathlib import Path

from pcagent.core.errors import UserError
from pcagent.store.tables.lines import Fault, Line, Sheet

# With one column nothing was separated, so a comma is the cell's own. No text that gets this far holds a NUL.
_NONE = "\0"
_SEPARATORS = (_NONE, ",", ";", "\t", "|")
_DECLARED = re.compile(r'"?sep=([^\w"\n])"?[,;\t]*\n', re.IGNORECASE)
# How exporters keep Excel from dropping leading zeros.
_PROTECTED = re.compile(r'\A="([^"]*)"\Z')
# A table copied from a chat brings its code fence. The opening one passes for a title.
_CLOSING_FENCE = re.compile(r"\n```\s*\Z")


def readings(path: Path) -> list[Sheet]:
    """The file under each separator that it may have. Which one is right shows in the header."""
    not_text = UserError(f"{path} is not UTF-8 text.", "Save it as CSV UTF-8, or as .xlsx.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise not_text from error
    if _NONE in text:
        raise not_text
    text = _CLOSING_FENCE.sub("", text)
    if declared := _DECLARED.match(text):
        return [_lines(path, "\n" + text[declared.end() :], declared[1])]
    return [_lines(path, text, separator) for separator in _SEPARATORS]


def _lines(path: Path, text: str, separator: str) -> Sheet:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != " ", strict=True)
    while True:
        place = f"Line {reader.line_num + 1} of {path}"
        try:
            yield Line(place, [_PROTECTED.sub(r"\1", cell.strip()) for cell in next(reader)])
        except csv.Error as error:
            yield Line(place, [], Fault(f"is not valid CSV: {error}", "Check its quotes."))
        except StopIteration:
            return
