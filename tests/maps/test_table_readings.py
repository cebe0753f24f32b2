"""What a table is taken for, how that is said, and the options that settle it."""

import itertools
import re

import numpy as np
import pytest

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.files.spreadsheet import format_csv
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import GREAT_CIRCLE, PLAIN, TSPLIB_METRICS
from neurotour.engine.report.tables import city_rows

TOWNS = "Ayr,55.5,-4.6\nBude,50.8,-4.5\nDeal,51.2,1.4\n"
DISTANCES = [[0, 13, 29, 17], [13, 0, 11.5, 31], [29, 11.5, 0, 23], [17, 31, 23, 0]]
ROADS = [(*pair, DISTANCES[pair[0]][pair[1]]) for pair in itertools.combinations(range(4), 2)]


def pairs(template, labels="ABCD"):
    return "".join(template.format(labels[a], labels[b], far) + "\n" for a, b, far in ROADS)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("name,lat,lon\n" + TOWNS, "on the globe (name, lat, lon)."),
        (
            "Coast\n\nTown,X,Y (km)\n# 2024\n" + TOWNS + "\nSource: atlas\n",
            "on a plane (name in 'Town', x, y in 'Y (km)'); skipped lines 1, 4, 9.",
        ),
        (
            TOWNS,
            "on a plane (no header: name,x,y); for degrees, give --columns name,lat,lon "
            "or --columns name,lon,lat.",
        ),
        (
            "a\nb\n3\n151 -33\n139 35\n2 48\n",
            "on a plane (no header: x,y); skipped lines 1-3; for degrees, give --columns lon,lat.",
        ),
        (
            "id,town,x,y,load,\n1,A,0,0,5,\n2,B,1,5,6,late\n3,C,4,4,7,\n",
            "on a plane (name in 'town', x, y); did not use columns 'id', 'load', 6.",
        ),
        (
            "x,y" + ",a" * 30 + "".join(f"\n{x},{x * x}" + ",0" * 30 for x in range(3)),
            "on a plane (x, y); did not use columns 3-32.",
        ),
        (
            "A,Quay,0\nB,Mill,1,0\nC,Lock,2,3,0\n",
            "from a matrix of distances; did not use column 2.",
        ),
        ("p,q\n500,1\n2,700\n3,4\n", "on a plane (x in 'p', y in 'q')."),
        ("0,1,inf\n1,0,2\ninf,2,0\n", "from a matrix of distances; no road for 1 pair."),
        (
            "name,x,y\nSüd,1,2\nB,3,4\nC,5,7\n".encode("cp1252"),
            "on a plane (name, x, y); took the letters for cp1252, which --encoding changes.",
        ),
    ],
)
def test_one_line_says_how_the_file_was_read(load, text, reading):
    assert load(text).reading == f"Read 3 cities {reading}"


@pytest.mark.parametrize("line", ["# 1 Depot,9,9", "Total,157.5,-7.7"])
def test_a_skipped_line_that_could_be_a_city_gets_a_note(load, line):
    assert "line 5" in load(f"name,x,y\n{TOWNS}{line}\n").warning
    assert not load(f"name,x,y\n{TOWNS}# the end\n").warning


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("town,north,east\n" + TOWNS, ["name,x,y", "name,lat,lon", "name,lon,lat"]),
        ("town,Längengrad,B\n" + TOWNS, ["name,x,y", "name,lon,lat"]),
        ("x;y;Länge;Breite\n100;200;10;5\n400;100;12;6\n700;800;8;4\n", ["-,-,lon,lat", "x,y"]),
        (
            "0 3.5 1.5\n10 4.5 2.5\n25 1.5 9.5\n7 8.5 3.5\n",
            ["-,x,y", "x,y", "-,lat,lon", "-,lon,lat"],
        ),
        ("x,y,x\n1,2,3\n4,5,6\n7,8,9\n", ["x,y", "-,y,x"]),
        ("x,y,z\n1,2,3\n4,5,6\n7,8,9\n", ["x,y"]),
        (pairs("{},{},{},7"), ["from,to,distance", "from,to,-,distance"]),
        (
            "1 2 50\n1 3 70\n2 4 90\n3 4 40\n2 3 9\n",
            ["from,to,distance", "x,y", "-,x,y", "lat,lon", "lon,lat"],
        ),
        ("lat,lon,area\n19,72,West\n22,88,East\n23,73,West\n", ["lat,lon,ew", "lat,lon,name"]),
        ("A,48.5° N,2.5° E\nB,40.7° N,74.1° W\nC,33.9° S,151.2° E\n", ["name,lat,lon"]),
        ("5 9 9 8\n9 6 7 3\n9 7 2 1\n8 3 1 4\n", ["x,y", "-,x,y", "lat,lon", "lon,lat", "matrix"]),
    ],
)
def test_a_refusal_offers_columns_for_each_reading_and_they_work(load, text, offered):
    with pytest.raises(InputError) as refusal:
        load(text)
    assert re.findall(r"--columns (\S+) for", str(refusal.value)) == offered
    for columns in offered:
        cities = load(text, columns=columns)
        assert (cities.metric == GREAT_CIRCLE) == ("lat" in columns)
        assert cities.options.arguments == ["--columns", columns]


@pytest.mark.parametrize("header", ["", "a b c d e\n", "no name size y x\n"])
def test_columns_overrule_titles_and_contents(load, header):
    text = header + "0 Ayr 500 55.5 -4.6\n1 Bude Bay 50 50.8 -4.5\n2 Deal 40 51.2 1.4\n"
    cities = load(text, columns=["-", "Name", "-", "lat", "longitude"])
    assert cities.names == ("Ayr", "Bude Bay", "Deal")
    assert cities.coordinates.tolist() == [[55.5, -4.6], [50.8, -4.5], [51.2, 1.4]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "name,lat,lom"}, "Did you mean lon"),
        ({"columns": "x,y,x"}, "each word once"),
        ({"columns": "name,x,lon"}, "x and y; lat and lon"),
        ({"columns": "matrix,name"}, "matrix, last"),
        ({"columns": "name,-,x,y"}, "line 1: in the y column, no value"),
        ({"columns": "x,y"}, "line 1: in the x column, 'Ayr' is not a number"),
        ({"columns": "name,matrix"}, "as many rows as columns"),
        ({"encoding": "klingon"}, "unknown encoding: klingon.*--encoding"),
        ({"encoding": "hex"}, "'hex' is not a text encoding"),
        ({"encoding": "ascii"}, "'ascii' codec can't decode.*--encoding"),
    ],
)
def test_bad_options(load, options, message):
    with pytest.raises(InputError, match=message):
        load(TOWNS.replace("Bude", "Büde"), **options)


def test_columns_are_only_for_tables(load):
    with pytest.raises(InputError, match="generated map"):
        load_map("circle:5", columns="x,y")
    with pytest.raises(InputError, match="TSPLIB file"):
        load("EDGE_WEIGHT_TYPE : EUC_2D\n", columns="x,y")


def test_an_encoding_gives_the_titles_and_names_their_letters(load):
    content = "城市,经度,纬度\n北京,116.4,39.9\n上海,121.5,31.2\n广州,113.3,23.1\n".encode("gbk")
    with pytest.raises(InputError, match="--encoding"):
        load(content)
    cities = load(content, encoding="gbk")
    assert (cities.names[0], cities.coordinates[0].tolist()) == ("北京", [39.9, 116.4])


@pytest.mark.parametrize(
    "text",
    [
        "lat,NS,lon,EW\n33.9,S,18.4,E\n40.7,N,74,W\n0,,78.5,W\n",
        "lat,h,lon,h\n33.9,south,18.4,East\n40.7,North,74,WEST\n0,n,-78.5,\n",
        "lat,lon,N/S,E/W\n33.9,18.4,S,E\n40.7,74,N,W\n0,78.5,N,W\n",
        "lat,lon,lat_dir,lon_dir\n33.9,18.4,S,E\n40.7,74,N,W\n0,78.5,N,W\n",
        "lat,capital,lon\n-33.9,N,18.4\n40.7,N,-74\n0,Y,-78.5\n",
        "lat,capital,lon\n-33.9,N,18.4\n40.7,N,-74\n0,N,-78.5\n",
        "Y (latitude),X (longitude)\n-33.9,18.4\n40.7,-74\n0,-78.5\n",
    ],
)
def test_hemispheres(load, text):
    cities = load(text)
    assert cities.coordinates.tolist() == [[-33.9, 18.4], [40.7, -74], [0, -78.5]]
    assert cities.metric == GREAT_CIRCLE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lat,NS,lon\n33,S,18\n40,,74\n5,N,78\n", "line 3: '40' needs N or S beside it"),
        ("lat,NS,lon\n33,S,18\n40,Nrth,74\n5,N,78\n", "line 3: .* not 'Nrth'"),
        ("lat,NS,lon\n33,S,18\n-40,N,74\n5,N,78\n", "line 3: '-40' needs S beside it, not 'N'"),
        ("Paris,,\n" + TOWNS, "line 1: 'Paris' is neither"),
        ("Paris,?,?\n" + TOWNS, "line 1: .* is neither"),
        ("1,2\n-,-\n3,4\n5,6\n", "line 2: in the x column"),
        ("3\n1 2\n3 4\n5 6\n30\n", "line 5: in the y column, no value"),
        ('",1\n",3\n5,6\n7,8\n9,1\n', "line 1: a quotation mark"),
        ('",1,2\n",3,4\n' + TOWNS, "line 1: a quotation mark"),
        ("LatD,LatM,LonD,LonM\n41,5,80,39\n42,52,97,23\n46,35,120,30\n", "degrees and minutes"),
        ('"A,1,2\nB",3,4\n' + TOWNS, "line 1: a quotation mark"),
        ("A 1 2 B 3 4\nC 5 6\nD 7 8\nE 9 1\n", "line 1: 6 cells"),
        ('[{"x": 1, "y": 2}]', "this is JSON"),
        ("[[1, 2], [3, 4], [5, 6]]", "a row for each city"),
        (",A,B,C,D\nA,0\nB,13,0\nC,29,11,0\n", "line 1: the matrix has a column for 'D'"),
        ("5\n0\n13 0\n29 11 0\n17 31 23 0\n", "line 1: '5' is no part of the 4 × 4"),
        ("0,1,0,3\n1,0,4,5\n0,4,0,6\n3,5,6,0\n", "line 1: city 1 to city 3 is zero"),
        ("-1,1,-1,3\n1,-1,4,5\n-1,4,-1,6\n3,5,6,-1\n", "line 1: .*negative. Write inf"),
        ("0,1,,3\n1,0,4,5\n,4,0,6\n3,5,6,0\n", "line 1: in column 3, no value"),
        (pairs("{},{},{}") + "A,B,14\n", "line 1: 'A' to 'B' has another distance on line 7"),
        (pairs("{},{},{}") + "B,A,14\n", "line 1: 'A' to 'B' is 13 but the way back is 14"),
        (
            "from,to,km\n" + pairs("{},{},{}").replace("13", "far"),
            "line 2: .*'far' is not a number",
        ),
        ("A,B,C,D\n?,13,29,17\n13,0,11,31\n29,11,0,23\n17,31,23,0\n", "square matrix of distances"),
        ("A,B,C,D\n0,13,29,17\n13,0,11,31\n29,11,0,23\n", "square matrix of distances"),
        (",A,B,C,D\nB,,0,11,31\nC,,,0,23\nD,,,,0\n", "a column for 'A', but its row is missing"),
        ("from,to,km\nA,B,1\nB,,2\nA,C,3\n", "line 3: a pair needs two cities"),
    ],
)
def test_refusals(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("4\n-1 13 29 17\n13 -1 11.5 31\n29 11.5 -1 23\n17 31 23 -1\n", None),
        ("9999,13,29,17\n13,9999,11.5,31\n29,11.5,9999,23\n17,31,23,9999\n", None),
        (",13,29,17\n13,,11.5,31\n29,11.5,,23\n17,31,23,\n", None),
        (",1,2,3,4\n1,,13,29,17\n2,13,,11.5,31\n3,29,11.5,,23\n4,17,31,23,\n", None),
        (",,,\n13,,,\n29,11.5,,\n17,31,23,\n", None),
        ("4\n0,0\n1,13,0\n2,29,11.5,0\n3,17,31,23,0\n", None),
        ("4\n13\n29 11.5\n17 31 23\n", None),
        (",13,29,17\n,,11.5,31\n,,,23\n,,,\n", None),
        ("Distances between our towns in km\n0\n13 0\n29 11.5 0\n17 31 23 0\n", None),
        ("0,13,29,17\n0,0,11.5,31\n0,0,0,23\n0,0,0,0\n", None),
        ("A,B,C,D\n0,13,29,17\n13,0,11.5,31\n29,11.5,0,23\n17,31,23,0\n", "ABCD"),
        ("A,B,C,D\n-,-,-,-\n0\n13,0\n29,11.5,0\n17,31,23,0\n", "ABCD"),
        ("0\n13 0\n29 11.5 0\n17 31 23 0\n\nA\nB\nC\nD\n", "ABCD"),
        ("A,1 High St,0\nB,2 Low St,13,0\nC,Quay,29,11.5,0\nD,Mill,17,31,23,0\n", "ABCD"),
        ("1,A,0\n2,B,13,0\n3,C,29,11.5,0\n4,D,17,31,23,0\n", "ABCD"),
        ("A,\nB,13\nC,29,11.5\nD,17,31,23\n\nSource: atlas\n", "ABCD"),
        ("A,B,C,D,town\n0,13,29,17,A\n13,0,11.5,31,B\n29,11.5,0,23,C\n17,31,23,0,D\n", "ABCD"),
        (pairs("{} {} {}"), "ABCD"),
        (pairs("{}, {}, {}").replace("C, D", "c., Ｄ"), "ABCD"),
        (",A,B,C,D,note\nA,0,13,29,17,ok\nB,13,0,11.5,31\nC,29,11.5,0,23\nD,17,31,23,0\n", "ABCD"),
        (pairs("{} {} {}", "1234"), None),
        (pairs("{};{};{}").replace(".", ","), "ABCD"),
        ("city 1\tcity 2\tdistance\n" + pairs("{}\t{}\t{}"), "ABCD"),
        ("road,km,To,From\n" + pairs("M9,{2},{0},{1}").replace("A,B", "B,A"), "ABCD"),
        ("Roads\n\n" + pairs("{},{},{}") + pairs("{1},{0},{2}") + "A,A,0\n", "ABCD"),
    ],
)
def test_distances_in_many_shapes(load, text, names):
    cities = load(text)
    assert cities.matrix.tolist() == DISTANCES
    assert cities.names == (names and tuple(names))


def test_two_rows_for_one_place_may_be_no_distance_apart(load):
    assert load("0,0,3,4\n0,0,3,4\n3,3,0,5\n4,4,5,0\n").matrix[0].tolist() == [0, 0, 3, 4]


def test_a_one_way_matrix_is_refused_by_name_or_averaged(load):
    text = ",Ayr,Bude,Deal\nAyr,0,10,30\nBude,13,0,20\nDeal,30,22,0\n"
    with pytest.raises(InputError, match=r"'Ayr' to 'Bude' is 10 .* 13.*--average"):
        load(text)
    cities = load(text, average=True)
    assert cities.matrix.tolist() == [[0, 11.5, 30], [11.5, 0, 21], [30, 21, 0]]
    assert "mean of the two directions" in cities.reading


def test_names_come_from_the_column_that_tells_the_cities_apart(load):
    rows = "".join(f"Upton,{row}\n" for row in TOWNS.splitlines())
    assert load("city,stop,x,y\n" + rows).names == ("Ayr", "Bude", "Deal")


@pytest.mark.parametrize("metric", [PLAIN, GREAT_CIRCLE, TSPLIB_METRICS["GEO"]])
@pytest.mark.parametrize("names", [None, ("=A", "# 2", "Total")])
def test_a_reports_cities_load_as_the_same_map(load, metric, names):
    cities = CityMap("map", np.array([[38.24, 20.42], [39.57, 26.15], [-4.5, 0]]), metric, names)
    loaded = load(format_csv(city_rows(cities)))
    assert (loaded.metric, loaded.names) == (metric, names or ("A", "B", "C"))
    assert np.array_equal(loaded.coordinates, cities.coordinates)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("#0.5 0.5\n0.1 0.2\n0.3 0.9\n0.7 0.4\n", 1),
        ("name,lat,lon\n#Rome,41.9,\n" + TOWNS, 2),
        ("name,lat,lon\n# Rome,41.9,12.5\n" + TOWNS, 2),
    ],
)
def test_a_line_that_is_commented_out_is_skipped_and_named(load, text, line):
    cities = load(text)
    assert len(cities) == 3 and cities.warning.startswith(f"Skipped line {line},")


def test_a_whole_city_whose_name_starts_with_a_hash_is_read_with_a_note(load):
    cities = load("name,lat,lon\n#Rome,41.9,12.5\n" + TOWNS)
    assert cities.names[0] == "#Rome" and "# and a space" in cities.warning
    numbered = load(pairs("#{},#{},{}"))
    assert numbered.matrix.tolist() == DISTANCES and not numbered.warning


@pytest.mark.parametrize("lost", range(4))
@pytest.mark.parametrize("labels", ["ABCD", "WXYZ"])
def test_a_matrix_that_lacks_a_row_names_it(load, labels, lost):
    rows = [[label, *row] for label, row in zip(labels, DISTANCES, strict=True)]
    del rows[lost]
    with pytest.raises(InputError, match=f"column for '{labels[lost]}', but its row is missing"):
        load(format_csv([["", *labels], *rows]))


@pytest.mark.parametrize("form", ["{} km", "0:{}", "{}km"])
@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize(("top", "left"), [(0, 0), (1, 0), (1, 1)])
def test_a_matrix_of_cells_that_are_no_numbers_is_refused(load, form, separator, top, left):
    rows = [[form.format(round(far)) if far else "0" for far in row] for row in DISTANCES]
    rows = [[label] * left + row for label, row in zip("ABCD", rows, strict=True)]
    rows = [[""] * left + [*"ABCD"]] * top + rows
    with pytest.raises(InputError, match=f"square matrix|'{form.format('1[23]')}' is not a number"):
        load("\n".join(map(separator.join, rows)))


def test_a_table_of_no_known_shape_is_shown_as_it_was_split(load):
    with pytest.raises(InputError) as refusal:
        load("Survey\nof towns\nTown;Height\nAyr;12\nBude;7\nDeal;30\n")
    assert str(refusal.value).endswith(
        "map.csv: cannot tell what this table holds. It needs a row for each city (name,x,y), "
        "a row for each pair (from,to,km), or a square matrix of distances. "
        "Line 3: [1] 'Town' [2] 'Height'. Line 4: [1] 'Ayr' [2] '12'. Line 5: [1] 'Bude' [2] '7'."
    )


@pytest.mark.parametrize(
    "text",
    [
        "13 29 17 8\n11 31 9\n23 40\n6\n",
        "0.6 0.4 0.5 0.1 0.3 0.9 0.1 0.2",
        "Dear all,\nthe tour is due.\nSee you in\nroom 12 at 9\n",
        ",,A,B,C\n1,A,0,5,7\n2,B,5,0,6\n3,C,7,6,0\n\n,Order,Leg\n1,A,5\n2,B,6\n3,C,7\n,Total,18\n",
        "x,y,,,0,1\n308,160,,0,0,17\n15,112,,1,17,0\n100,206\n313,333\n",
    ],
)
def test_no_columns_are_offered_that_would_not_read(load, text):
    with pytest.raises(InputError, match="cannot tell what this table holds") as refusal:
        load(text)
    assert "--columns" not in str(refusal.value)


def test_a_bad_cell_is_named_before_a_choice_that_it_would_spoil(load):
    with pytest.raises(InputError, match="line 3: in the y column, 'far' is not a number"):
        load("x,y,z\n1,2,3\n4,far,6\n7,8,9\n")


@pytest.mark.parametrize(
    ("text", "first_city"),
    [
        ("21,8,4\n24,44,6\n22,19,2\n27,30,7\n25,11,5\n", None),
        ("21,8,4\n22,44,6\n24,19,2\n25,30,7\n26,11,5\n", None),
        ("23,8,4\n21,44,6\n24,19,2\n22,30,7\n25,11,5\n", None),
        ("1,8,4\n2,44,6\n4,19,2\n5,30,7\n6,11,5\n", [8, 4]),
        ("3,8,4\n1,44,6\n4,19,2\n2,30,7\n5,11,5\n", [8, 4]),
        ("101,8,4\n102,44,6\n103,19,2\n104,30,7\n", [8, 4]),
        ("21,A,8,4\n74,B,44,6\n22,C,19,2\n57,D,30,7\n", [8, 4]),
    ],
)
def test_distinct_whole_numbers_are_not_city_numbers_for_that_alone(load, text, first_city):
    if first_city:
        assert load(text).coordinates[0].tolist() == first_city
    else:
        with pytest.raises(InputError, match="--columns x,y for"):
            load(text)


@pytest.mark.parametrize("header", ["from,to,km,minutes", "origin,destination,distance_m,toll"])
def test_a_title_does_not_choose_between_two_measures(load, header):
    with pytest.raises(InputError, match=r"several measures.*from,to,-,distance"):
        load(f"{header}\n" + pairs("{},{},{},7"))


def test_pairs_with_other_columns_between_them_get_their_columns(load):
    text = pairs("{},Fife,{},Kent,{}")
    with pytest.raises(InputError, match="Give --columns from,-,to,-,distance for"):
        load(text)
    assert load(text, columns="from,-,to,-,distance").matrix.tolist() == DISTANCES


@pytest.mark.parametrize("counts", ["4\n", "6\n", "4\n6\n", "4 6\n"])
@pytest.mark.parametrize("labels", ["ABCD", "0123", "1234"])
def test_counts_above_pairs_are_skipped(load, counts, labels):
    cities = load(counts + pairs("{} {} {}", labels))
    assert cities.matrix.tolist() == DISTANCES and "skipped line" in cities.reading


def test_two_counts_do_not_let_a_ring_of_roads_pass_for_numbered_cities(load):
    with pytest.raises(InputError, match="line 1: '4 4'"):
        load("4 4\n1 2 5\n2 3 9\n3 4 7\n4 1 2\n")


@pytest.mark.parametrize("header", ["", "from,to,km\n", "a,b,c\n"])
@pytest.mark.parametrize(("cell", "fault"), [("", "no value"), ("far", "'far' is not a number")])
@pytest.mark.parametrize("first", ["A,B", "Z,B"])
def test_a_bad_first_pair_gets_the_message_of_any_other(load, header, cell, fault, first):
    line = header.count("\n") + 1
    with pytest.raises(InputError, match=f"line {line}: in the distance column, {fault}"):
        load(f"{header}{first},{cell}\nB,C,40\nA,C,50\nC,D,60\nD,A,10\n")


def test_the_hint_for_degrees_heeds_every_row(load):
    rows = "".join(f"{city % 80}.5,{city % 70}.5\n" for city in range(500))
    assert load(rows + "3,170\n4,5\n").reading.endswith("give --columns lat,lon.")
    assert "degrees" not in load(rows + "3,400\n4,5\n").reading


def test_numbered_labels_need_no_corner(load):
    assert load("11,14,17\n11,,79,43\n14,79,,90\n17,43,90,\n").names == ("11", "14", "17")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('<?xml version="1.0"?>\n<gpx version="1.1">\n<wpt lat="1" lon="2"/>', "GPX"),
        ('<?xml version="1.0"?>\n<kml>', "KML"),
        ('<?xml version="1.0"?>\n<graph>', "XML"),
        ("<!DOCTYPE html>\n<html>", "a web page"),
        (b"MATLAB 5.0 MAT-file\0\0\0\0", "a MATLAB file"),
        (b"\x93NUMPY\x01\0", "a NumPy array"),
        (b"%PDF-1.7\n1 0 obj\n2 0 obj\n3 0 obj\n", "a PDF"),
        (bytes(range(256)) + bytes(9), "binary data"),
    ],
)
def test_a_file_that_is_no_table_is_named_for_what_it_is(load, content, kind):
    with pytest.raises(InputError, match=f"map.csv: this is {kind}"):
        load(content)
