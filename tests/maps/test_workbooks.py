import gzip
import io
import sys
import zipfile

import pytest
from driving import open_app
from hypothesis import given, settings
from hypothesis import strategies as st
from maps.workbooks import workbook

from neurotour.engine.batch.sources import gather
from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.files.optima import read_optima

NAMES = ("Mühle; Nord", "Alter Hof, 2", 'The "Turm"')
PLACES = [[1.234, 2.0], [1400.75, -1e-7], [16.0, 1 / 3]]
CITIES = [["Town", "x", "y"], *([name, *at] for name, at in zip(NAMES, PLACES, strict=True))]


def test_the_first_visible_sheet_that_holds_anything_is_read_exactly(load):
    sheets = {"Blank": [], "Secret": [[1, 2]], "Towns": CITIES, "Notes": [["none"]]}
    cities = load(workbook(sheets, hidden=["Secret"]), "a.xlsx")
    assert (cities.name, cities.names, cities.coordinates.tolist()) == ("a", NAMES, PLACES)
    assert cities.reading.endswith("(name in 'Town', x, y); took the sheet 'Towns'.")


def test_a_matrix_may_stand_anywhere_on_its_sheet(load):
    matrix = [[None, "A", "B", "C"], ["A", None, 3, 4], ["B", None, None, 5], ["C"]]
    rows = [[], [], *([None] * 5 + row for row in matrix)]
    cities = load(workbook({"Roads": rows}))
    assert cities.matrix.tolist() == [[0, 3, 4], [3, 0, 5], [4, 5, 0]]
    assert "labels on line 3" in cities.reading


@pytest.mark.parametrize(("cell", "fault"), [("#N/A", "'#N/A' is not a"), (None, "no value")])
def test_a_bad_cell_is_named_by_its_sheet_and_row(load, cell, fault):
    rows = [[], *CITIES, ["Two\nlines", 1, 2], ["Ely", cell, 4]]
    with pytest.raises(InputError, match=f"sheet 'Towns', line 7: in the x column, {fault}"):
        load(workbook({"Towns": rows}))


def test_a_workbook_takes_columns_and_may_be_packed_or_piped(load, monkeypatch):
    content = workbook({"Towns": CITIES})
    assert load(content, columns="-,y,x").coordinates[0].tolist() == [2, 1.234]
    assert load(gzip.compress(content), "a.xlsx.gz").names == NAMES
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert load_map("-").names == NAMES


def test_a_study_reads_workbooks_of_cities_and_of_optima(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(workbook({"Towns": CITIES}))
    (tmp_path / "best.xlsx").write_bytes(workbook({"Best": [["name", "optimum"], ["a", 2.5]]}))
    [cities], [skipped] = gather([tmp_path])
    assert cities.names == NAMES and "lists optima" in skipped.reason
    assert read_optima(tmp_path / "best.xlsx") == {"a": 2.5}


async def test_the_app_loads_a_workbook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.xlsx").write_bytes(workbook({"Towns": CITIES}))
    async with open_app() as app:
        await app.press("l", "ctrl+u", *"a.xlsx", "enter")
        await app.until("Read 3 cities")
        assert app.session.cities.names == NAMES


def archive(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: workbook({"Blank": []}), "the workbook is empty"),
        (lambda: archive("word/document.xml", "<a/>"), "cannot be read as a workbook"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be read as a workbook"),
        (lambda: archive("xl/worksheets/sheet1.xml", bytes(65 << 20)), "limit of 64 MB"),
        (lambda: workbook({"A": CITIES}, extent="A1:XFD5000"), "5,000 rows and 16,384 columns"),
        (lambda: workbook({"A": [[1]] + [[]] * 160_000 + [[1] * 26]}), "160,002 rows and 26"),
    ],
)
def test_workbooks_that_are_refused(load, make, message):
    with pytest.raises(InputError, match=message):
        load(make())


@settings(max_examples=200)
@given(st.integers(4, 1500), st.binary(max_size=3))
def test_a_damaged_workbook_is_read_or_refused(load, at, scrap):
    content = workbook({"Towns": CITIES})
    try:
        assert len(load(content[:at] + scrap + content[at + max(1, len(scrap)) :])) == 3
    except InputError as error:
        assert "map.csv" in str(error) and str(error).isprintable()
