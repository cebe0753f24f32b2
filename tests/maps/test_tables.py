import gzip
import io
import sys

import numpy as np
import pytest

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map

PLACES = [[1.5, 2.25], [1400.75, -3.0], [16.0, 12.5]]
NAMES = ("Mühle", "Alter Hof", "Süd")
NAMED = "name,x,y\nMühle,1.5,2.25\nAlter Hof,1400.75,-3\nSüd,16,12.5\n"
DISTANCES = [[0, 13, 29, 17], [13, 0, 11.5, 31], [29, 11.5, 0, 23], [17, 31, 23, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2.25\n1400.75,-3\n16,12.5",
        "1.5 2.25\r1400.75\t-3\r  16   12.5\r",
        "1,5 2,25\n1400,75 -3\n16 12,5\n",
        "1,5;2,25\n1.400,75;-3\n16;12,5\n",
        "1,5;2,25\n1\u00a0400,75;−3\n１６;12,5\n",
        '1.5,2.25\n"1,400.75",-3\n1.6e1,12.5\n',
        "3\n1.5 2.25\n1400.75 -3\n16 12.5\n",
        "1 1.5 2.25\n2 1400.75 -3\n3 16 12.5\nEOF\n",
        "1.5,2.25,0\n1400.75,-3,1\n16,12.5,2\n",
        "[(1.5, 2.25),\n (1400.75, -3),\n (16, 12.5)]\n",
        "# x y\n1.5 2.25\n# 7 7\n1400.75 -3 # far\n16 12.5\n",
        "# x y\n1 1.5 2.25\n2 1400.75 -3\n3 16 12.5\n",
        "# x y of every city\n1 1.5 2.25\n2 1400.75 -3\n3 16 12.5\n",
        ",x,y\n0,1.5,2.25\n1,1400.75,-3\n2,16,12.5\n",
        "Y (km),demand,posX\n2.25,1,1.5\n-3,2,1400.75\n12.5,3,16\n",
        "10,1.5,2.25\n20,1400.75,-3\n30,16,12.5\n\nSource: survey\n",
        "x\t\ty\n1.5\t\t2.25\n1400.75\t-3\n16\t\t12.5\n",
        "a,b\n1.5,2.25,\n,,\n\n1400.75,-3,\n16,12.5,\n,,\n",
        '"x" "y"\n"1" 1.5 2.25\n"2" 1400.75 -3\n"3" 16 12.5\n',
        ",0,1\n0,1.5,2.25\n1,1400.75,-3\n2,16,12.5\n",
        "[\n  [1.5, 2.25],\n  [1400.75, -3],\n  [16, 12.5]\n]\n",
        "{{1.5, 2.25},\n{1400.75, -3},\n{16, 12.5}};\n",
        "x,y\nkm,km\n1.5,2.25\nx,y\n1400.75,-3\n16,12.5\n",
    ],
)
def test_plain_lists_in_many_spellings(load, text):
    cities = load(text)
    assert (cities.coordinates.tolist(), cities.names) == (PLACES, None)


@pytest.mark.parametrize(
    "content",
    [
        *(NAMED.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        NAMED.replace("ü", "u\u0308"),
        NAMED.replace(",", "\t"),
        NAMED.replace(",", " "),
        NAMED.replace(",", ", ").partition("\n")[2],
        NAMED.replace(",", " ").partition("\n")[2],
        "sep=;\r\n" + NAMED.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        "Depots of 2024\nRows,3\n\n" + NAMED + "Total,1418.25,11.75\n",
        NAMED.replace("Alter Hof", '"\x1b[31mAlter\nHof\x00"'),
        "Y,ID,City,X\n2.25,7,Mühle,1.5\n-3,8,Alter Hof,1400.75\n12.5,9,Süd,16\n",
        "|name|x|y|\n|---|---|---|\n|Mühle|1.5|2.25|\n|Alter Hof|1400.75|-3|\n|Süd|16|12.5|\n",
    ],
)
def test_named_cities_in_many_spellings(load, content):
    cities = load(content)
    assert (cities.coordinates.tolist(), cities.names) == (PLACES, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        "Longitude,Latitude\n2.352,48.857\n-74.006,40.713\n151.209,-33.869\n",
        "lat\tlng\n48,857\t2,352\n40,713\t-74,006\n-33,869\t151,209\n",
        "lat,NS,lon,EW\n48.857,N,2.352,E\n40.713,N,74.006,W\n33.869,S,151.209,E\n",
        "Широта;Долгота\nN48,857;E2,352\nN40,713;W74,006\nS33,869;E151,209\n",
        "lat (deg) lon (deg)\n48.857 2.352\n40.713 -74.006\n-33.869 151.209\n",
        "LAT,LON\n48.857° N,2.352° E\n40.713 N,74.006 W\n33.869S,151.209°\n",
    ],
)
def test_lat_and_lon_mean_kilometres(load, text):
    cities = load(text)
    assert cities.coordinates.tolist() == [[48.857, 2.352], [40.713, -74.006], [-33.869, 151.209]]
    assert cities.between(0, 1) == pytest.approx(5837, abs=1)  # Paris to New York


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("0,13,29,17\n13,0,11.5,31\n29,11.5,0,23\n17,31,23,0\n", False),
        ("inf 13 29 17\n13 inf 11.5 31\n29 11.5 inf 23\n17 31 23 inf\n", False),
        ("0\n13 0\n29 11.5 0\n17 31 23 0\n", False),
        (",0,1,2,3\n0,0,13,29,17\n1,13,0,11.5,31\n2,29,11.5,0,23\n3,17,31,23,0\n", False),
        (";A;B;C;D\nA;-;13;29;17\nB;;-;11,5;31\nC;;;-;23\nD;;;;-\n", True),
        ("A B C D\nA 0 13 29 17\nB 13 0 11.5 31\nC 29 11.5 0 23\nD 17 31 23 0\n", True),
        (",D,C,B,A\nA,17,29,13,0\nB,31,11.5,0,13\nC,23,0,11.5,29\nD,0,23,31,17\n", True),
    ],
)
def test_tables_of_distances(load, text, named):
    cities = load(text)
    assert cities.coordinates is None
    assert cities.matrix.tolist() == DISTANCES
    assert cities.names == (tuple("ABCD") if named else None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("name,x,y\n", "line 1: there are no cities under the header"),
        ("1,2\n3,4\n", "line 2: a tour needs at least 3"),
        ("x,y\n1,2\n3,n/a\n5,6\n", "line 3: in the y column, 'n/a' is not a number"),
        ("x,y\n1,2\n3,nan\n5,6\n", "line 3: .*'nan' is not a number"),
        ("x,y\n1,2\n3,1e999\n5,6\n", "line 3: .*beyond the limit"),
        ("name,x,y\nA,1,2\nB\nC,5,6\nD,7,8\n", "line 3: .*no value"),
        ("n/a,2\n3,4\n5,6\n7,8\n", "line 1: .*neither a city nor a header"),
        ("#N/A,#N/A\n3,4\n5,6\n7,8\n", "line 1: .*neither a city nor a header"),
        ("5\n3,4\n5,6\n7,8\n", "line 1: .*neither a city nor a header"),
        ("id,x\n1,2\n2,4\n3,6\n", "cannot tell what .* 'id'"),
        ("x,y\n1,5,2,5\n3,4\n5,6\n", "line 2: 4 cells, where 2"),
        ("x;y\n1.234;5\n3;4\n5;6\n", "line 2: .*could be 1.234 or 1234"),
        ("10 20 5\n70 40 3\n30 90 8\n", "cannot tell what this table holds"),
        ("city name lat lon\nA 1 2\nB 3 4\nC 5 6\n", "Give --columns name,x,y for"),
        ("name\tx\ty\nA\tabout 1\t2\nB\t3\t4\nC\t5\t6\n", "line 2: .*'about 1' is not"),
        ("x,y,x\n1,2,3\n4,5,6\n7,8,9\n", "several columns could be the same"),
        ("x,y,z\n1,2,3\n4,5,6\n7,8,9\n", "three-dimensional"),
        ("x,1,3,5,7\ny,2,4,9,1\n", r"Line 1: \[1\] 'x' \[2\] '1'"),
        ("0,1\n1.5,2.5\n3.1,4.2\n5.5,9.1\n", "first row, 0,1, could be a city, or a header"),
        ("lat,lon\n1,2\n3°75′N,4\n5,6\n", "line 3: in the latitude column"),
        ("lat,lon\n1,2\n3 E,4\n5,6\n", "line 3: in the latitude column"),
        ("lat,lon\n1,2\n95,4\n5,6\n", "line 3: latitude 95"),
        ('x,y,name\n1,2,A\n3,4,B\n5,6,"C\n7,8,D\n', "line 4: a quotation mark"),
        ("0,1,2,3\n1,0,4,5\n2,4,0,6\n3,5,7,0\n", "line 3: .*asymmetric"),
        (b"PK\x03\x04", "cannot be read as a workbook"),
        (
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x03\xd8\0\0\x02\xdc\x08\x06\0\0\0\x81\x8d",
            "not text",
        ),
    ],
)
def test_bad_tables_name_the_file_line_and_cause(load, content, message):
    with pytest.raises(InputError, match=f"map.csv.*{message}"):
        load(content)


def test_distances_between_cities_called_x_and_y_are_not_coordinates(load):
    cities = load(",W,X,Y\nW,0,1,2\nX,1,0,3\nY,2,3,0\n")
    assert cities.matrix.tolist() == [[0, 1, 2], [1, 0, 3], [2, 3, 0]]


def test_too_many_cities_stop_the_reading_early(load):
    with pytest.raises(InputError, match="line 200051: a table holds at most 200,000 rows"):
        load("1,2\n" * 1_000_000)


def test_standard_input_and_gzip(load, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(NAMED.encode())))
    piped, packed = load_map("-"), load(gzip.compress(NAMED.encode()), "towns.csv.gz")
    assert (piped.source, piped.names) == (None, NAMES)
    assert packed.name == "towns"
    assert np.array_equal(packed.coordinates, piped.coordinates)


@pytest.mark.parametrize(
    ("source", "message"),
    [("absent.csv", "No such file"), (".", "directory"), ("randon:20", "Did you mean random")],
)
def test_sources_that_cannot_be_opened(source, message):
    with pytest.raises(InputError, match=message):
        load_map(source)


def test_degrees_minutes_and_seconds(load):
    cities = load("lat,lon\n48°51′36″N,2°21′E\n40° 30' 18\" S,74°W\n-0°30',0º45'W\n")
    assert cities.coordinates.ravel() == pytest.approx([48.86, 2.35, -40.505, -74, -0.5, -0.75])
