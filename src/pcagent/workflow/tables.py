"""Reads all rows of a table, or items of a list, and joins what each screen showed of them."""

from collections.abc import Sequence
from itertools import groupby

from pcagent.core.locator import KINDS, Locator
from pcagent.core.patterns import matches, unescape
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.core.steps import Record
from pcagent.grounding.locating import FIELDS, HEADERS, choice_of, contains, find_all, heading_of, shown
from pcagent.grounding.texts import text_at
from pcagent.workflow.driver import Driver, Failure, Moves, panes_of
from pcagent.workflow.lists import Listing
from pcagent.workflow.schema import ReadTable
from pcagent.workflow.screen import Look, Obstacle, nearest_of
from pcagent.workflow.surroundings import is_cut

_ITEM = "item"  # The one column of a list.


def tables_of(step: ReadTable, elements: Sequence[Element]) -> list[Element]:
    """Those that it names, and that show a cell of its first column. A page's menu may be a table too."""
    found = find_all(step.read_table, elements)
    if not step.columns:
        return found
    cells = find_all(Locator(role="cell", column=step.columns[0]), elements)
    return [table for table in found if any(contains(table, cell) for cell in cells)]


class TableReader:
    def __init__(self, driver: Driver, step: ReadTable) -> None:
        self._driver, self._step = driver, step
        self._rows: list[Record] = []
        self._view: list[Record] = []  # The rows of the last screen.
        self._columns: list[str] = []
        self.doubt: str | None = None

    def read(self) -> Moves[list[Record]]:
        def is_there(look: Look) -> bool | Obstacle:
            found = self._tables(look)
            if len(found) > 1:
                return Obstacle(f"{len(found)} elements match {self._step.read_table}, and it must be one")
            return bool(found) or Obstacle("it is not there", may_scroll=True)

        yield from self._driver.require(is_there, scrolling=True)
        yield from Listing(self._driver, self._cells, self._step.pages).read(self._take)
        return self._rows

    def _take(self, look: Look, goes_on: bool) -> bool:
        rows, last = self._rows_in(look), self._view if goes_on else []
        overlaps = [count for count in range(min(len(rows), len(last)), 0, -1) if rows[:count] == last[-count:]]
        if rows and last and not overlaps:
            # After scrolling back, it may show nothing that is new.
            return any(self._rows[at : at + len(rows)] == rows for at in range(len(self._rows))[-2 * len(last) :])
        if len(overlaps) > 1 and rows != last:
            self.doubt = "Some rows are alike in every column, and may have been miscounted."
        self._rows += rows[overlaps[0] if overlaps else 0 :]
        self._view = rows
        return True

    def _tables(self, look: Look) -> list[Element]:
        """Until a row has been read, one without that column will do: it may be empty, or the heading mistyped."""
        return tables_of(self._step, look.elements) or [
            table for table in find_all(self._step.read_table, look.elements) if not self._rows
        ]

    def _cells(self, look: Look) -> list[Element]:
        tables = self._tables(look)[:1]
        inside = [e for table in tables for e in look.elements if e is not table and contains(table, e)]
        cells = [element for element in inside if element.role in KINDS["cell"]]
        is_a_list = tables and tables[0].role not in KINDS["table"]
        return cells or [element for element in inside if element.role in KINDS["item"] and is_a_list]

    def _rows_in(self, look: Look) -> list[Record]:
        cells = self._cells(look)
        if not cells or cells[0].role in KINDS["item"]:
            return [((_ITEM, self._text(cell, look)),) for cell in cells]
        headers, rows = self._headers(look), []
        for _, group in groupby(sorted(cells, key=lambda cell: cell.box.top), lambda cell: cell.box.top):
            row = list(group)
            under = ([c for c in row if c.box.left <= header.box.centre.x < c.box.right] for header in headers)
            texts = [" ".join(self._text(cell, look) for cell in some) for some in under]
            rows.append(tuple(zip(self._columns, texts, strict=True)))
        return rows

    def _headers(self, look: Look) -> list[Element]:
        """Those of the wanted columns. One that only holds a box for ticking every row is none."""
        table, elements = self._tables(look)[0], look.elements
        boxes = [element for element in elements if element.role == Role.CHECK_BOX]
        own = (e for e in elements if e.role in HEADERS and (e.covered or contains(table, e)))
        own = (header for header in own if not any(contains(header, box) for box in boxes))
        headers = [(name, header) for header in own if (name := heading_of(header, elements))]
        if not (wanted := self._step.columns or self._columns):
            self._columns = _apart([name for name, _ in headers])
            if not headers:
                raise Failure("it has no headings to name its columns by")
            if any(
                pane.box.right <= table.box.right and pane is not table
                for pane in panes_of(look)
                if contains(pane, table)
            ):
                self.doubt = "The table may go on to the right. Name the columns that you need in `columns`."
            return [header for _, header in headers]
        by_name = dict(zip(_apart([name for name, _ in headers]), (header for _, header in headers), strict=True))
        found = []
        for column in wanted:
            fitting = (h for name, h in by_name.items() if name == column or matches(column, name, any_case=True))
            if (header := next(fitting, None)) is None:
                raise Failure(f'no column "{unescape(column)}" is in view{nearest_of(column, list(by_name))}')
            found.append(header)
        self._columns = self._columns or list(map(unescape, wanted))
        return found

    def _text(self, cell: Element, look: Look) -> str:
        """A cell that holds a control says what that does."""
        text = shown(cell)
        inner = [e for e in look.elements if e is not cell and contains(cell, e)]
        if control := next((e for e in inner if e.role in FIELDS | KINDS["checkbox"]), None):
            is_a_box = control.role == Role.CHECK_BOX
            return ("yes" if control.checked else "no") if is_a_box else choice_of(control, look.elements)
        text = text or " ".join(filter(None, map(shown, inner)))
        if is_cut(text):
            return text_at(self._driver.desktop, cell.box.centre, cell, "") or text
        return text


def _apart(names: Sequence[str]) -> list[str]:
    """Two columns may have one heading."""
    return [
        name if name not in names[:at] else f"{name} {names[: at + 1].count(name)}" for at, name in enumerate(names)
    ]
