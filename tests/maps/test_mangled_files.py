import re

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from neurotour.engine.errors import InputError

SAMPLES = [
    b"name;lat;lon\nA;1,5;2\nB c;14;3,5\nD;16;12\nE;7;17\n",
    b"Title\n1 A 0 0\n2 B c 90 0\n3 D 90 120\n4 E 5 5\n",
    b",A,B,C,D\nA,0,1,2,3\nB,1,0,4,5\nC,2,4,0,6\nD,3,5,6,0\n",
    b"TYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n3 9 1\nEOF",
    b"DIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\n"
    b"EDGE_WEIGHT_SECTION\n1 2\n3\nDISPLAY_DATA_SECTION\n1 0 0\n2 3 4\n3 9 1\n",
]
SCRAPS = [*(bytes([byte]) for byte in b'\n\t ,;:."#-0(\x00\x1b\xff'), b"", b"nan", b"e300", b"EOF"]
edits = st.tuples(st.integers(0, 160), st.integers(0, 6), st.sampled_from(SCRAPS) | st.binary())


@settings(max_examples=400)
@given(st.sampled_from(SAMPLES), st.lists(edits, min_size=1, max_size=4))
def test_a_mangled_file_gives_a_usable_map_or_our_error(load, content, edits):
    for place, removed, inserted in edits:
        place %= len(content) + 1
        content = content[:place] + inserted + content[place + removed :]
    try:
        cities = load(content)
    except InputError as error:
        assert "map.csv" in str(error)
        assert str(error).isprintable()
    else:
        assert np.isfinite(cities.points).all()
        assert np.isfinite(cities.tour_length(np.arange(len(cities))))


CITIES = [("Ayr", 55.5, -4.6), ("Bude", 50.8, -4.5), ("Deal", 51.2, 1.4), ("Ely", 52.4, 0.3)]
CITIES += [("Hull", 53.7, -0.3), ("Looe", 50.4, -4.4)]
NAMES = [name for name, *_ in CITIES]
SQUARE = [[abs(a - b) * 7 + (a != b) * (a + b) for b in range(6)] for a in range(6)]
LABELLED = [[name, *row] for name, row in zip(NAMES, SQUARE, strict=True)]
TABLES = [  # the header, and a row for each city
    (["name", "lat", "lon"], CITIES),
    (["x", "y", "name"], [(x, y, name) for name, x, y in CITIES]),
    (None, CITIES),
    (None, [place for _, *place in CITIES]),
    (None, [(number, *place) for number, (_, *place) in enumerate(CITIES, 1)]),
    (None, SQUARE),
    (None, [row[: city + 1] for city, row in enumerate(SQUARE)]),
    (["km", *NAMES], LABELLED),
    (["km", *NAMES], [row[: city + 2] for city, row in enumerate(LABELLED)]),
]
ODD_CELLS = ["", "?", "n/a", "-", "x", "y", "lat", "Total", "# 1", "#", "%", '"', '"a', 'b"', "1o"]
ODD_CELLS += ["0", "6", "inf", "km", "--", "[", "EOF", "1 2", "\x00"]
cell_edits = st.tuples(st.integers(0, 5), st.integers(0, 7), st.sampled_from(ODD_CELLS))


def lines_named(reading):
    listed = re.search(r"skipped lines? ([\d, -]+)", reading)
    stretches = re.findall(r"(\d+)(?:-(\d+))?", listed[1] if listed else "")
    return {line for low, high in stretches for line in range(int(low), int(high or low) + 1)}


@settings(max_examples=1000)
@given(
    st.sampled_from(TABLES),
    st.sampled_from(",;\t "),
    st.lists(cell_edits, min_size=1, max_size=4),
    st.sets(st.integers(0, 5), max_size=1),
)
def test_no_mangled_table_loses_a_city_without_saying_so(load, table, separator, edits, gaps):
    header, rows = table[0], [list(map(str, row)) for row in table[1]]
    for city, column, cell in edits:
        rows[city][column % len(rows[city])] = cell
    lines, city_lines = [separator.join(header)] if header else [], set()
    for city, row in enumerate(rows):
        lines += [""] * (city in gaps) + [separator.join(row)]
        if re.search(r"[^\W_]", lines[-1].replace("EOF", "")):  # Otherwise no city is left of it.
            city_lines.add(len(lines))
    try:
        cities = load("\n".join(lines))
    except InputError:
        return
    # The first line may now pass for a header, and then its titles or its number are given.
    sign = "labels on line" if cities.coordinates is None else r"\((?!no header)"
    as_header = not header and bool(re.search(sign, cities.reading))
    assert len(cities) + len(lines_named(cities.reading) & city_lines) + as_header >= len(
        city_lines
    )
