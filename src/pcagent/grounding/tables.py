"""The rows of a table, and the cell where a column and a row cross."""

from collections.abc import Sequence
from itertools import permutations

from pcagent.core.geometry import Box
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.core.words import words
from pcagent.grounding.description import Description, plain, tokens_of, words_of
from pcagent.grounding.layout import level
from pcagent.grounding.vocabulary import GLUE, PREPOSITIONS, REGIONS, VAGUE, Words

CELLS = (Role.TABLE_CELL, Role.COLUMN_HEADER, Role.ROW_HEADER, Role.TABLE_COLUMN_HEADER)
_FRAMING = (
    VAGUE | REGIONS | GLUE | PREPOSITIONS | set(words("cell value amount figure blank with where meets intersection"))
)


def crossing(description: Description, elements: Sequence[Element]) -> Element | None:
    """As in "the Stock cell in the row of Lamps". The two headings must be all that the description names."""
    if not description.speaks_of_cells:
        return None
    said = tuple(word.removesuffix("'s") for word in words_of(tokens_of(description.text)))
    if {"below", "above", "beside", "left", "right", "next"} & set(said):
        return None
    cells = [element for element in elements if element.role in CELLS and not element.covered]
    named = [cell for cell in cells if _holds(said, _contents(cell))]
    found = {
        cell
        for column, row in permutations(named, 2)
        if column.box.centre.y < row.box.top and set(said) <= {*_contents(column), *_contents(row), *_FRAMING}
        for cell in cells
        if cell is not row and level(cell.box, row.box) and column.box.left <= cell.box.centre.x < column.box.right
    }
    return found.pop() if len(found) == 1 else None


def rows_of(elements: Sequence[Element]) -> list[Box]:
    """From the top, without the row of headings."""
    headings = [element.box.centre for element in elements if element.role == Role.COLUMN_HEADER]
    rows = (element.box for element in elements if element.role == Role.TABLE_ROW and not element.covered)
    return sorted((row for row in rows if not any(map(row.contains, headings))), key=lambda row: row.top)


def _contents(cell: Element) -> Words:
    """A spreadsheet's cell is named by its address; a web page's, by what it holds."""
    return plain(cell.text if cell.editable else cell.text or cell.name)


def _holds(said: Words, phrase: Words) -> bool:
    return bool(phrase) and any(said[at : at + len(phrase)] == phrase for at in range(len(said)))
