import csv
import io

import numpy as np
import pytest

from neurotour.engine.errors import InputError
from neurotour.engine.files.spreadsheet import format_csv, unguard
from neurotour.engine.files.starting_state import read_starting_state


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "state.csv").write_text(text, encoding="utf-8")
        return tmp_path / "state.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "0.5,1e-10\n-2,3.125\n",
        "\ufeff0,5;1E-10\r\n\r\n−2;3,125\r\n",
        "Start\na b\n0.5  1e-10\n# note\n-2\t3.125",
        "0.5, 1e-10,\n-2, 3.125,\n",
    ],
)
def test_matrices_in_many_spellings(file, text):
    assert read_starting_state(file(text)).tolist() == [[0.5, 1e-10], [-2, 3.125]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n3\n", "line 2: 1 numbers"),
        ("1,2\n3,x\n", "line 2: in column 2, 'x'"),
        ("1,2\n3,inf\n", "line 2: in column 2, 'inf' is not a number"),
        ("a,b\n", "no rows of numbers"),
    ],
)
def test_bad_matrices(file, text, message):
    with pytest.raises(InputError, match=message):
        read_starting_state(file(text))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "'=1"])
def test_formulas_are_written_as_text(text):
    [[cell]] = csv.reader(io.StringIO(format_csv([[text]])))
    assert (cell, unguard(cell)) == ("'" + text, text)


def test_other_cells_are_written_as_they_are():
    row = [-0.1, np.float64(1 / 3), None, "-2.5", "a\r=b", "it's"]
    assert format_csv([row]) == '-0.1,0.3333333333333333,,-2.5,"a\n=b",it\'s\n'
