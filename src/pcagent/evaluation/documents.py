"""Office files as plain text and back, so that a task can spell out what it starts with and what it expects.

A workbook is its first sheet as CSV. A deck has `# Title` for each slide, then the slide's lines, with `[picture]` for
each picture. A document has a line for each paragraph, with `# ` before a heading and `**` round what is bold.
"""

import csv
import io
import itertools
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import openpyxl
import pptx
from PIL import Image, ImageDraw
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

PICTURE = "[picture]"

_SCHEMAS = "http://schemas.openxmlformats.org"
_WORD = f"{_SCHEMAS}/wordprocessingml/2006/main"
_DOCX_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Override PartName="/word/document.xml" '
    'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships"><Relationship Id="rId1" '
    f'Type="{_SCHEMAS}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>',
}


class Unreadable(Exception):
    """The file is not what its name says. It is the agent's work, so this is a finding and no error."""


def write(path: Path, text: str) -> None:
    if writer := _WRITERS.get(path.suffix.lower()):
        writer(path, text)
    else:
        path.write_text(text, encoding="utf-8")


def read(path: Path) -> str:
    try:
        reader = _READERS.get(path.suffix.lower())
        return "\n".join(reader(path)) if reader else path.read_text(encoding="utf-8-sig")
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise Unreadable(f"{path.name} cannot be read as {path.suffix or 'text'}") from error


def sheet(path: Path, formulas: bool = False) -> Any:
    return openpyxl.load_workbook(path, data_only=not formulas).worksheets[0]


def shown(value: object) -> str:
    """A cell's value. Fifteen digits are all that a spreadsheet keeps."""
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def shapes_of(holder: Any) -> Iterator[Any]:
    for shape in holder.shapes:
        yield from shapes_of(shape) if isinstance(shape, GroupShape) else [shape]


def _write_workbook(path: Path, text: str) -> None:
    book = openpyxl.Workbook()
    page = book.worksheets[0]
    for row in csv.reader(text.splitlines()):
        page.append([float(cell) if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", cell) else cell or None for cell in row])
    page.sheet_format.defaultColWidth = 16
    book.save(path)


def _read_workbook(path: Path) -> Iterator[str]:
    for row in sheet(path).iter_rows(values_only=True):
        line = io.StringIO()
        csv.writer(line).writerow(map(shown, row))
        yield line.getvalue().rstrip("\r\n").rstrip(",")


def _write_deck(path: Path, text: str) -> None:
    deck = pptx.Presentation()
    for part in re.split(r"^# ?", text.strip(), flags=re.MULTILINE)[text.lstrip().startswith("#") :]:
        title, _, body = part.partition("\n")
        slide = deck.slides.add_slide(deck.slide_layouts[1 if body.strip() else 5])  # With content, or a title only.
        for placeholder, words in zip(slide.placeholders, (title, body.strip()), strict=False):
            placeholder.text = words
    deck.save(str(path))


def _read_deck(path: Path) -> Iterator[str]:
    for slide in pptx.Presentation(str(path)).slides:
        title = slide.shapes.title
        yield f"# {title.text if title else ''}"
        others = [shape for shape in shapes_of(slide) if shape != title]
        yield from (shape.text_frame.text.replace("\v", "\n") for shape in others if shape.has_text_frame)
        yield from (PICTURE for shape in others if isinstance(shape, Picture))


def _write_document(path: Path, text: str) -> None:
    def paragraph(line: str) -> str:
        style = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>' * line.startswith("# ")
        runs = (
            f'<w:r>{"<w:rPr><w:b/></w:rPr>" * (index % 2)}<w:t xml:space="preserve">{escape(words)}</w:t></w:r>'
            for index, words in enumerate(line.removeprefix("# ").split("**"))
        )
        return f"<w:p>{style}{''.join(runs)}</w:p>"

    body = f'<w:document xmlns:w="{_WORD}"><w:body>{"".join(map(paragraph, text.splitlines()))}</w:body></w:document>'
    with zipfile.ZipFile(path, "w") as package:
        for name, part in {**_DOCX_PARTS, "word/document.xml": body}.items():
            package.writestr(name, f'<?xml version="1.0" encoding="UTF-8"?>{part}')


def _read_document(path: Path) -> Iterator[str]:
    def setting(element: ElementTree.Element, name: str) -> str:
        found = element.find(name)
        return "" if found is None else found.get(f"{{{_WORD}}}val", "true")

    with zipfile.ZipFile(path) as package:
        body = ElementTree.fromstring(package.read("word/document.xml"))
    for paragraph in body.iterfind(".//{*}p"):
        line = "# " * setting(paragraph, "{*}pPr/{*}pStyle").startswith("Heading")
        runs = paragraph.iterfind(".//{*}r")
        for bold, alike in itertools.groupby(runs, lambda run: setting(run, "{*}rPr/{*}b") in ("true", "1")):
            words = "".join(text.text or "" for run in alike for text in run.iterfind("{*}t"))
            line += words.replace(words.strip(), f"**{words.strip()}**") if bold and words.strip() else words
        yield line


def _write_picture(path: Path, caption: str) -> None:
    picture = Image.new("RGB", (480, 240), "#1c4e80")
    ImageDraw.Draw(picture).text((240, 120), caption.strip(), "white", anchor="mm", font_size=48)
    picture.save(path)


_WRITERS: dict[str, Callable[[Path, str], None]] = {
    ".xlsx": _write_workbook,
    ".pptx": _write_deck,
    ".docx": _write_document,
    ".png": _write_picture,
}
_READERS: dict[str, Callable[[Path], Iterator[str]]] = {
    ".xlsx": _read_workbook,
    ".pptx": _read_deck,
    ".docx": _read_document,
}
