import csv
import re

import numpy as np
import pytest

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.files.tours import format_tour, read_tour
from neurotour.engine.reference.optimum import find_optimum

SQUARE = """NAME : square
TYPE : TSP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
NODE_COORD_SECTION
1 0 0
2 30 0
3 30 40
4 0 40
EOF
"""
MATRIX = "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {}\nEDGE_WEIGHT_SECTION\n{}"


def test_public_instances_load_and_their_tours_have_the_published_lengths(shared):
    with (shared / "tsplib/optima.csv").open() as file:
        published = list(csv.DictReader(file))
    measured = 0
    for row in published:
        cities = load_map(shared / "tsplib" / f"{row['name']}.tsp")
        assert (len(cities), cities.metric.name) == (int(row["cities"]), row["edge_weight_type"])
        assert cities.known_optimum in (None, float(row["optimum"]))
        measured += cities.known_optimum is not None
    assert (len(published), measured) == (113, 33)


def test_sample_inputs_give_their_expected_results(shared):
    with (shared / "inputs/expected.csv").open() as file:
        for row in csv.DictReader(file):
            path = shared / "inputs" / row["file"]
            if row["outcome"] == "error":
                with pytest.raises(InputError, match=re.escape(row["file"]) + r", line \d"):
                    load_map(path)
                continue
            cities = load_map(path)
            assert len(cities) == int(row["cities"])
            assert find_optimum(cities).length == pytest.approx(float(row["optimum"]), abs=1e-6)


@pytest.mark.parametrize(
    ("layout", "numbers"),
    [
        ("FULL_MATRIX", "9999 1 2 3\n1 9999 4 5\n2 4 9999 6\n3 5 6 9999"),
        ("UPPER_ROW", "1 2 3\n4 5\n6"),
        ("LOWER_ROW", "1\n2 4\n3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
    ],
)
def test_every_matrix_layout(load, layout, numbers):
    cities = load(MATRIX.format(layout, numbers))
    assert cities.matrix.tolist() == [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]
    assert (cities.coordinates, cities.drawing_note) == (None, "approximate embedding")


def test_a_long_matrix_is_read_whole_and_its_faults_are_found_by_line(load):
    upper = np.triu(np.random.default_rng(0).integers(1, 9000, (200, 200)), 1)
    rows = [" ".join(map(str, row)) for row in upper + upper.T]
    header = MATRIX.replace("4", "200").format("FULL_MATRIX", "{}")
    assert np.array_equal(load(header.format("\n".join(rows))).matrix, upper + upper.T)
    with pytest.raises(InputError, match="line 204: 'x' is not a number"):
        load(header.format("\n".join(rows).removesuffix("0") + "x"))
    with pytest.raises(InputError, match="takes 40,000 numbers, but there are more"):
        load(header.format("\n".join([*rows, "0"])))


def test_display_coordinates_only_draw(load):
    shown = "\nDISPLAY_DATA_SECTION\n1 0 0\n2 8 0\n3 8 4\n4 0 4\n"
    cities = load(MATRIX.format("UPPER_ROW", "1 2 3 4 5 6") + shown)
    assert (cities.coordinates, cities.drawing_note) == (None, "display coordinates")
    assert cities.points.tolist() == [[0, 0], [1, 0], [1, 0.5], [0, 0.5]]
    assert cities.unit_distances[0, 3] == 0.5


@pytest.mark.parametrize(
    ("metric", "there", "distance"),
    [
        ("EUC_2D", "2.5 0", 3),  # Not to the even neighbour.
        ("CEIL_2D", "2.1 0", 3),
        ("CEIL_2D", "3 4", 5),
        ("ATT", "10 0", 4),
        ("ATT", "30 10", 10),
        ("GEO", "-0.30 0", 56),  # Half a degree, with degrees truncated towards zero.
        ("EUC_2D", "3e200 4e200", pytest.approx(5e200)),
    ],
)
def test_rounding(load, metric, there, distance):
    cities = load(SQUARE.replace("EUC_2D", metric).replace("2 30 0", f"2 {there}"))
    assert cities.between(0, 1) == distance


def test_keywords_and_cities_in_any_order_and_case(load):
    text = "node_coord_section:\n3 30 40\n1\t0 0\n\n2 3e1 000\nedge_weight_type=x\n"
    cities = load(text.replace("=x", ": euc_2d") + "Comment: a: b\n  EOF \nignored 1 2\n")
    assert cities.coordinates.tolist() == [[0, 0], [30, 0], [30, 40]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SQUARE.replace(": TSP", ": ATSP"), "line 2: TYPE 'ATSP'"),
        (SQUARE.replace(": TSP", ": CVRP"), "line 2: TYPE 'CVRP'"),
        (SQUARE.replace("EUC_2D", "MAN_2D"), "line 4: .*MAN_2D.*EUC_2D, CEIL_2D"),
        (SQUARE.replace("EOF", "FIXED_EDGES_SECTION\n1 2\n-1"), "line 10: 'FIXED_EDGES_SECTION'"),
        (SQUARE.replace("EDGE_WEIGHT_TYPE", "COMMENT"), "line 1: .*Add the line"),
        (SQUARE.replace("NODE_COORD_SECTION\n", ""), "line 5: numbers outside any section"),
        (SQUARE.replace(": 4", ": 5"), "line 3: DIMENSION is 5, but .* 4"),
        (SQUARE.replace(": 4", ": 3"), "line 3: DIMENSION is 3, but .* more"),
        (SQUARE.replace(": 4", ": 4000000000"), "line 3: a map holds at most"),
        (SQUARE.replace("3 30 40", "2 30 40"), "line 8: '2' .*each once"),
        (SQUARE.replace("3 30 40", "0 30 40"), "line 8: '0' .*from 1 to 4"),
        (SQUARE.replace("3 30 40", "3 30 40 1"), "line 8: expected"),
        (SQUARE.replace("3 30 40", "3 30 inf"), "line 8: 'inf' is not a number"),
        (MATRIX.format("UPPER_ROW", "1 2 3\n4 5"), "line 4: .*takes 6 numbers, but there are 5"),
        (MATRIX.format("UPPER_ROW", "1 2 3\n4 x\n6"), "line 6: 'x' is not a number"),
        (MATRIX.format("LOWER_ROW", "1\n2 4\n3 -5 6"), "line 7: .*negative"),
        (
            MATRIX.format("FULL_MATRIX", "0 1 2 3\n1 0 4 5\n2 7 0 6\n3 5 6 0"),
            "line 6: .*asymmetric",
        ),
        (MATRIX.format("UPPER_ROW", "1").replace("4", "90000"), "line 1: a matrix holds at most"),
    ],
)
def test_refusals_name_the_file_line_and_cause(load, text, message):
    with pytest.raises(InputError, match=f"bad.tsp, {message}"):
        load(text, "bad.tsp")


@pytest.fixture
def tour_of_square(load, tmp_path):
    def read(text):
        (tmp_path / "a.tour").write_text(text)
        return read_tour(tmp_path / "a.tour", load(SQUARE)).tolist()

    return read


def test_tours_in_and_out(load, tour_of_square):
    written = format_tour(load(SQUARE), np.array([2, 0, 1, 3]))
    for text in (written, "TOUR_SECTION\n3 1\n2 4 -1\n-1\n", "[3, 1, 2, 4]", "3 1 2 4 3"):
        assert tour_of_square(text) == [2, 0, 1, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("TOUR_SECTION\n1\n2\n4\n-1", "line 4: the tour misses city 3"),
        ("TOUR_SECTION\n1\n2\n2\n4\n-1", "line 4: city 2 is visited twice"),
        ("TOUR_SECTION\n0 1 2 4\n-1", "line 2: '0' is not a city"),
        ("TOUR_SECTION\n1 2 3 4 -1\n4 3 2 1 -1", "line 2: '-1' is not a city"),
        ("DIMENSION : 5\nTOUR_SECTION\n1 2 3 4 5\n-1", "line 1: DIMENSION is 5"),
        (SQUARE, "not a tour file"),
    ],
)
def test_bad_tours(tour_of_square, text, message):
    with pytest.raises(InputError, match=message):
        tour_of_square(text)


@pytest.mark.parametrize(
    ("tour", "optimum", "warning"),
    [("1 2 3 4", 140, "^$"), ("1 3 2 4", None, "shorter tour"), ("1 2 3", None, "misses city 4")],
)
def test_a_tour_beside_the_file_is_the_optimum_unless_stale(tmp_path, tour, optimum, warning):
    (tmp_path / "square.tsp").write_text(SQUARE)
    (tmp_path / "square.opt.tour").write_text(f"TOUR_SECTION\n{tour}\n-1\n")
    cities = load_map(tmp_path / "square.tsp")
    assert cities.known_optimum == optimum
    assert re.search(warning, cities.warning)


@pytest.mark.parametrize("joint", [" : ", ":", " = ", " ", "\t"])
def test_keywords_are_honoured_with_or_without_a_colon(load, joint):
    def text(kind, size):
        header = [("NAME", "three"), ("TYPE", kind), ("DIMENSION", size)]
        lines = map(joint.join, [*header, ("EDGE_WEIGHT_TYPE", "CEIL_2D")])
        return "\n".join([*lines, "NODE_COORD_SECTION", "1 0 0", "2 1 1", "3 0 4"])

    assert load(text("TSP", "3")).between(0, 1) == 2
    with pytest.raises(InputError, match="line 2: TYPE 'ATSP'"):
        load(text("ATSP", "3"))
    with pytest.raises(InputError, match="line 3: DIMENSION is 4"):
        load(text("TSP", "4"))
