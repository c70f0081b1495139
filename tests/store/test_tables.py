import csv
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcagent.core.errors import UserError
from pcagent.store.tables import Row, check_writable, read_table, reading, write_table

COLUMNS = ["full_name", "Zip"]
PEOPLE = [Row(1, {"full_name": "Kay, Alan", "Zip": "01234"}), Row(2, {"full_name": "姚\n期智", "Zip": ""})]


def saved(tmp_path, content, name="rows.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


def workbook(tmp_path, *sheets, number_format=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        if number_format:
            sheet["A2"].number_format = number_format
    book.save(tmp_path / "rows.xlsx")
    return tmp_path / "rows.xlsx"


def column(path, name="a"):
    return [row.cells[name] for row in read_table(path, [name])]


@pytest.mark.parametrize(
    "content",
    [
        'full_name,Zip\n"Kay, Alan",01234\n"姚\n期智"',
        '\ufeff ZIP ;Full Name\r\n01234;Kay, Alan\r\n;\r\n\r\n;"姚\r\n期智"\r\n',
        '```csv\nfull name,zip\n"Kay,\xa0Alan",01234\n"姚\n期智",\n```\n',
        'sep=;\nfull name;zip\nKay, Alan;="01234"\n"姚\n期智";\n',
        '"Best" people, 2024\n\n\tfull name\t\tzip\t\n\tKay, Alan\t\t01234\ta note\n\t"姚\n期智"\t\t\t\n',
        'full name, zip\r"Kay, Alan", 01234,,\rfull name, zip\r"姚\r期智",\r',
    ],
)
def test_text_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read_table(saved(tmp_path, content), COLUMNS) == PEOPLE


def test_with_one_column_a_separator_belongs_to_the_cell(tmp_path):
    assert column(saved(tmp_path, 'a\n1,5\nx; y\n"p, q"\na\n')) == ["1,5", "x; y", "p, q", "a"]


def test_the_first_sheet_with_the_columns_is_read(tmp_path):
    people = [
        ["Zip"],
        [],
        [None, "Full name", "ZIP"],
        [None, "Kay, Alan", "01234", "=1/0"],
        [],
        [None, "姚_x000D_\n期智"],
    ]
    path = workbook(tmp_path, [["Zip", "City"], [1, "Oslo"]], people, [COLUMNS, ["Other", 1]])
    assert read_table(path, COLUMNS) == PEOPLE


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (3.0, "0.0", "3"),
        (0.1 + 0.2, "General", "0.3"),
        (1e-7, "General", "0.0000001"),
        (4915112345678.0, "General", "4915112345678"),
        (1234.5, '#,##0.00 "€"', "1234.5"),
        (501, "00000", "00501"),
        (123456, "00000", "123456"),
        (12345678, r"00000\-0000", "01234-5678"),
        (7, '"No. "000', "No. 007"),
        (0.125, "0%", "13%"),
        (0.5, "0.0#%", "50.0%"),
        (5, '0"%"', "5"),
        (True, "General", "TRUE"),
        (date(2024, 2, 1), "dd/mm/yyyy", "2024-02-01"),
        (datetime(2024, 2, 1, 9, 30), "m/d/yy h:mm", "2024-02-01 09:30"),
        (time(9, 30, 5), "h:mm:ss", "09:30:05"),
        (timedelta(hours=26), "[h]:mm", "26:00:00"),
    ],
)
def test_a_typed_cell_reads_as_a_person_would_type_it(tmp_path, value, number_format, text):
    assert column(workbook(tmp_path, [["a"], [value]], number_format=number_format)) == [text]


@pytest.mark.parametrize(("kind", "value", "text"), [("n", "2", "2"), ("str", "two", "two"), ("str", "", "")])
def test_a_formula_reads_as_its_saved_value(tmp_path, kind, value, text):
    cell = f'<c r="A2" t="{kind}"><f>B2</f><v>{value}</v></c>'
    sheet = (
        '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'
        f'<row><c t="inlineStr"><is><t>a</t></is></c></row><row>{cell}<c><v>2</v></c></row></sheetData></worksheet>'
    )
    with zipfile.ZipFile(workbook(tmp_path)) as empty, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as book:
        for name in empty.namelist():
            book.writestr(name, sheet if name.endswith("sheet1.xml") else empty.read(name))
    assert column(tmp_path / "saved.xlsx") == [text]


@pytest.mark.parametrize(("value", "complaint"), [("=1+1", "no saved value"), ("#N/A", "the error #N/A")])
def test_a_wanted_cell_with_no_value_is_refused(tmp_path, value, complaint):
    with pytest.raises(UserError, match=f"Row 2 .* under a, .*{complaint}"):
        column(workbook(tmp_path, [["a"], [value]]))


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        (
            "a.csv",
            "People, all, 2024\nFullname;Zip\nx;1",
            "named full_name.* 'Fullname', 'Zip'. Did you mean 'Fullname'",
        ),
        ("a.csv", "full name,zip,ZIP\nx,1,2", "2 columns named Zip"),
        ("a.csv", "full name,zip,\nx,1,\nKay, Alan,1,", "Line 3 .* more cells"),
        ("a.csv", 'full name,zip\n"x,1\ny,2\n', "Line 2 .* Check its quotes"),
        ("a.csv", "full name,zip\nRené,1".encode("cp1252"), "not UTF-8"),
        ("a.csv", "full name,zip".encode("utf-16-le"), "not UTF-8"),
        ("a.csv", "full name,zip,paid\nx,1,5\nTotal,,5\n", "Line 3 .* a total"),
        ("a.csv", "\n \n", "no table"),
        ("a.xls", "", "Save it as .xlsx"),
        ("a.ods", "", "Save it as .xlsx"),
        ("a.xlsx", "full name,zip", "cannot be read as an xlsx"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(tmp_path, name, content, complaint):
    with pytest.raises(UserError, match=complaint):
        read_table(saved(tmp_path, content, name), COLUMNS)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_BYTES"])
def test_a_table_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(reading, limit, 2)
    with pytest.raises(UserError, match="Split it"):
        column(saved(tmp_path, "a\n1\n2\n3"))


def test_no_written_text_becomes_a_formula(tmp_path):
    texts = ["=1+1", " @SUM(A1)", "+49 30", "x;=1", "-5", "007", "#N/A", "_x000D_"]
    for name in ("out.csv", "out.xlsx"):
        write_table(tmp_path / name, ["a"], [[text] for text in texts])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [row["a"] for row in csv.DictReader(file)] == ["'=1+1", "' @SUM(A1)", "'+49 30", "x;'=1", *texts[4:]]
    assert {cell.data_type for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]} == {"s"}
    assert column(tmp_path / "out.xlsx") == [text.strip() for text in texts]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_control_characters_are_written_as_a_mark(tmp_path, name):
    write_table(tmp_path / name, ["a"], [["a\0\x1b\ud800b\r\nc"]])
    assert column(tmp_path / name) == ["a\ufffd\ufffd\ufffdb\nc"]


@pytest.mark.parametrize(("name", "complaint"), [("out.txt", ".csv or .xlsx"), ("absent/out.csv", "Cannot write in")])
def test_a_place_that_cannot_be_written_is_refused_beforehand(tmp_path, name, complaint):
    with pytest.raises(UserError, match=complaint):
        check_writable(tmp_path / name)


@pytest.mark.parametrize(("name", "signs"), [("out.csv", ""), ("out.xlsx", "=+-@")])
@settings(max_examples=30)
@given(data=st.data())
def test_what_is_written_reads_back(tmp_path, name, signs, data):
    text = st.text(f"ab01 ,;|\t\n\"'<&_é姚😀{signs}", max_size=12).map(str.strip)
    rows = data.draw(st.lists(st.tuples(text, text), max_size=5))
    write_table(tmp_path / name, COLUMNS, rows)
    assert [tuple(row.cells.values()) for row in read_table(tmp_path / name, COLUMNS)] == [r for r in rows if any(r)]
