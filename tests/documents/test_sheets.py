import csv
import io
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.base.errors import InvalidInput
from plugins.files.encoding import decode
from plugins.files.sheets import read_sheets
from tests.documents import files

SPANISH = "¿Cuál es el límite, señor Muñoz?\nDepende del país.\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman", "cp850"]
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_text_reads_the_same_however_it_was_saved(encoding, end):
    assert decode(SPANISH.replace("\n", end).encode(encoding)) == SPANISH


@pytest.mark.parametrize(
    "text", ["45 €", "It’s the team’s “cap” – 5 £", "JOSÉ MUÑOZ;jose@example.com\nMARÍA PEÑA", "café", "Nº 3", "20°"]
)
def test_short_windows_text(text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    "text",
    [
        'Name,Limit\n"Ruiz, Ana","1,5"\n',
        "Name;Limit\nRuiz, Ana;1,5\n",
        "sep=;\nName;Limit\nRuiz, Ana;1,5",
        "Name\tLimit\t\nRuiz, Ana\t1,5\t\n",
        "Limits, 2026;\n;\nName ; Limit\n\n Ruiz, Ana ;1,5\n;\n",
        ";Name;Limit\n;Ruiz, Ana;1,5\n;Name;Limit\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    [sheet] = read_sheets("a.csv", text.encode())
    assert (sheet.header, sheet.rows) == (("Name", "Limit"), (("Ruiz, Ana", "1,5"),))


def test_titles_and_line_numbers_are_kept():
    [sheet] = read_sheets("a.csv", b'Staff\nExported,today\n\nName,Note,Office\nAna,"two\nlines",Madrid\nLuis,,Lima\n')
    assert (sheet.titles, sheet.lines) == (("Staff", "Exported today"), (5, 7))


@pytest.mark.parametrize(
    ("text", "header"),
    [
        (
            "City,Hotel,,Meals,\n,Min,Max,Min,Max\nLima,1,2,3,4",
            ("City", "Hotel Min", "Hotel Max", "Meals Min", "Meals Max"),
        ),
        ("Place,,Amounts\nCity,Country,Limit\nLima,Peru,1", ("City", "Country", "Limit")),
        ("City,Limit\n,EUR\nLima,1", ("City", "Limit (EUR)")),
        (",2025,2026\nLima,1,2", ("", "2025", "2026")),
        ("Lima,140", ("", "")),
    ],
)
def test_headers_of_other_shapes(text, header):
    [sheet] = read_sheets("a.csv", text.encode())
    assert (sheet.header, [row[0] for row in sheet.rows]) == (header, ["Lima"])


def test_an_open_quote_is_reported_with_its_line():
    with pytest.raises(InvalidInput, match="line 2"):
        read_sheets("a.csv", b'Name,Office\nAna,"Madrid\nLuis,Lima\n')


def test_a_workbook_reads_as_it_is_shown():
    def fill(book):
        tab = book.active
        rows = [["Límites"], [], ["Zona", "Desde", "Tope", "IVA"], ["Europa", date(2026, 1, 2), 140.5, 0.21]]
        for row in [*rows, [None, None, 0.1 + 0.2], [], ["Otra tabla"], ["Nivel", "Días"], ["Alto", 3]]:
            tab.append(row)
        tab["C4"].number_format, tab["D4"].number_format = "#,##0.00 [$€-C0A]", "0%"
        tab.merge_cells("A4:A5")
        book.create_sheet("Secret").append(["hidden"])
        book["Secret"].sheet_state = "hidden"

    first, second = read_sheets("a.xlsx", files.workbook(fill))
    assert first.titles == ("Límites",)
    assert first.rows == (("Europa", "2026-01-02", "140.5 €", "21%"), ("Europa", "", "0.3", ""))
    assert (second.titles, second.header, second.rows) == (("Otra tabla",), ("Nivel", "Días"), (("Alto", "3"),))


cells = st.text('abcñ,;"1 ', min_size=1, max_size=8).map(lambda text: " ".join(f"x{text}".split()))


@given(st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_what_a_spreadsheet_writes_is_read_back(rows, delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows([("One", "Two", "Three"), *rows])
    [sheet] = read_sheets("a.csv", buffer.getvalue().encode())
    assert sheet.rows == tuple(rows)
